"""The operators, constructors and intrinsics that SDL's language and its bytecode share, built as IR.

Both spread a scalar over a vector, where the IR wants equal shapes. What the IR's own rules then refuse raises
`Mismatch`, so nothing built here is invalid. Where a matrix is taken, so is an array of columns.
"""

from __future__ import annotations

from typing import Final

from shadeloom.ir import ops
from shadeloom.ir.builder import Builder
from shadeloom.ir.op import BY_NAME, Op
from shadeloom.ir.signatures import Mismatch, result_type
from shadeloom.types.constants import constant, int_constant
from shadeloom.types.core import (
    Array,
    Kind,
    Pointer,
    Type,
    Value,
    part_count,
    part_type,
    vector,
    with_scalar,
    without_arrays,
)

_SAME_NAME: Final = (
    "all any round trunc abs sign floor ceil fract radians degrees sin cos tan asin acos atan sinh cosh tanh asinh "
    "acosh atanh atan2 pow exp log exp2 log2 sqrt min max clamp mix step smoothstep ldexp distance dot cross normalize "
    "reflect refract transpose"
)
# By the names of their tags, in lower case. FREXP has two results, and so no one op.
INTRINSICS: Final = {name: BY_NAME[name] for name in _SAME_NAME.split()} | {
    "roundeven": ops.ROUND_EVEN,
    "mod": ops.FLOOR_MOD,
    "rsqrt": ops.INVERSE_SQRT,
    "mad": ops.FMA,
    "len": ops.LENGTH,
    "faceforward": ops.FACE_FORWARD,
}
_SPREADING: Final = frozenset([ops.MIN, ops.MAX, ops.CLAMP, ops.MIX, ops.STEP, ops.SMOOTHSTEP, ops.FLOOR_MOD, ops.FMA])


def checked(b: Builder, op: Op, args: list[Value], literals: tuple[int, ...] = (), type: Type | None = None) -> Value:
    return b.emit(op, result_type(op, args, literals, type), args, literals)


def spread(b: Builder, value: Value, model: Type) -> Value:
    """A scalar in every component of the model's shape. Any other value stays as it is."""
    if not value.type.is_scalar:
        return value
    if model.is_scalar_or_vector:
        return b.splat(value, model.rows)
    column = b.splat(value, part_type(model, 0).rows)
    type = model.with_element(column.type) if isinstance(model, Array) else with_scalar(model, value.type)
    return checked(b, ops.CONSTRUCT, [column] * part_count(model), type=type)


def per_component(b: Builder, op: Op, args: list[Value]) -> Value:
    model = next((arg.type for arg in args if not arg.type.is_scalar), args[0].type)
    if not isinstance(model, Array):
        return checked(b, op, [spread(b, arg, model) for arg in args])
    columns = [
        per_component(b, op, [arg if arg.type.is_scalar else b.extract(arg, index) for arg in args])
        for index in range(model.length)
    ]
    return b.emit(ops.CONSTRUCT, model, columns)


def multiply(b: Builder, left: Value, right: Value) -> Value:
    """With a matrix, this is the product of linear algebra."""
    if left.type.is_scalar != right.type.is_scalar and left.type.kind is Kind.FLOAT:
        return checked(b, ops.SCALE, [right, left] if left.type.is_scalar else [left, right])
    if left.type.is_scalar or right.type.is_scalar or (left.type.is_vector and right.type.is_vector):
        return per_component(b, ops.MUL, [left, right])
    if isinstance(left.type, Array) or isinstance(right.type, Array):
        return _integer_product(b, left, right)
    return checked(b, ops.MATMUL, [left, right])


def _integer_product(b: Builder, left: Value, right: Value) -> Value:
    if isinstance(right.type, Array):
        parts = [_integer_product(b, left, column) for column in _parts(b, right)]
        part = parts[0].type
        type = vector(part, len(parts)) if part.is_scalar else right.type.with_element(part)
        return b.emit(ops.CONSTRUCT, type, parts)
    terms = [per_component(b, ops.MUL, [x, y]) for x, y in zip(_parts(b, left), _parts(b, right), strict=True)]
    total = terms[0]
    for term in terms[1:]:
        total = b.binary(ops.ADD, total, term)
    return total


def _parts(b: Builder, whole: Value) -> list[Value]:
    return [b.extract(whole, index) for index in range(part_count(whole.type))]


def intrinsic(b: Builder, op: Op, args: list[Value]) -> Value:
    """One of INTRINSICS, with the overloads that GLSL gives it."""
    if op is ops.MIX and len(args) == 3 and args[2].type.kind is Kind.BOOL:
        return checked(b, ops.SELECT, args[::-1])
    if op in (ops.ALL, ops.ANY) and len(args) == 1 and args[0].type.is_scalar and args[0].type.kind is Kind.BOOL:
        return args[0]
    if op in _SPREADING and args and all(arg.type.is_scalar_or_vector for arg in args):
        return per_component(b, op, args)
    return checked(b, op, args)


def assemble(b: Builder, type: Type, values: list[Value]) -> Value:
    """A scalar, vector or matrix from at least one of those, by the rules of GLSL's constructors."""
    scalar = without_arrays(type).scalar
    first = values[0]
    if len(values) == 1 and first.type.is_scalar and type.is_scalar_or_vector:
        return b.splat(b.convert(first, scalar), type.rows)
    if len(values) == 1 and not type.is_scalar_or_vector and not first.type.is_vector:
        return _from_diagonal_or_matrix(b, type, first)
    if type.is_scalar_or_vector:
        return _fill(b, [type], values)[0]
    if not all(value.type.is_scalar_or_vector for value in values):
        raise Mismatch("a matrix that is made from a matrix takes nothing else")
    return b.emit(ops.CONSTRUCT, type, _fill(b, [part_type(type, 0)] * part_count(type), values))


def _from_diagonal_or_matrix(b: Builder, type: Type, source: Value) -> Value:
    """What a smaller matrix lacks comes from the identity."""
    column_type = part_type(type, 0)
    scalar, rows = column_type.scalar, column_type.rows
    diagonal = b.convert(source, scalar) if source.type.is_scalar else constant(scalar, 1)
    given = [] if source.type.is_scalar else _parts(b, source)
    columns: list[Value] = []
    for index in range(part_count(type)):
        count = min(given[index].type.rows, rows) if index < len(given) else 0
        pieces = [b.convert(b.slice(given[index], 0, count), scalar)] if count else []
        pieces += [diagonal if row == index else constant(scalar, 0) for row in range(count, rows)]
        columns.append(_join(b, column_type, pieces))
    return b.emit(ops.CONSTRUCT, type, columns)


def _fill(b: Builder, types: list[Type], values: list[Value]) -> list[Value]:
    """Scalars or vectors from the components of `values`, in order. Only the last value may have some to spare."""
    supply = [
        (number, piece)
        for number, value in enumerate(values)
        for piece in ([value] if value.type.is_scalar_or_vector else _parts(b, value))
    ][::-1]
    given, wanted = sum(piece.type.rows for _, piece in supply), sum(type.rows for type in types)
    if given < wanted:
        raise Mismatch(f"it needs {wanted} components, not {given}")
    results: list[Value] = []
    number = 0
    for type in types:
        pieces: list[Value] = []
        missing = type.rows
        while missing:
            number, piece = supply.pop()
            if piece.type.rows > missing:
                supply.append((number, b.slice(piece, missing, piece.type.rows - missing)))
                piece = b.slice(piece, 0, missing)
            pieces.append(b.convert(piece, type.scalar))
            missing -= piece.type.rows
        results.append(_join(b, type, pieces))
    if number < len(values) - 1:
        raise Mismatch(f"it takes {wanted} component{'s' * (wanted > 1)}, not {given}")
    return results


def _join(b: Builder, type: Type, pieces: list[Value]) -> Value:
    return pieces[0] if len(pieces) == 1 else b.emit(ops.CONSTRUCT, type, pieces)


def addressable(b: Builder, value: Value) -> Value:
    """A pointer as it is, or else one to a copy of the value: only a pointer takes an index that varies."""
    if isinstance(value.type, Pointer):
        return value
    copy = b.var(value.type)
    b.store(copy, value)
    return copy


def load_as(b: Builder, address: Value, type: Type) -> Value:
    """A buffer's block is a type of its own, so the struct that it was declared with is read member by member."""
    assert isinstance(address.type, Pointer)
    if address.type.pointee.plain is type:
        return b.load(address)
    members: list[Value] = [b.load(b.access(address, [int_constant(index)])) for index in range(part_count(type))]
    return b.emit(ops.CONSTRUCT, type, members)
