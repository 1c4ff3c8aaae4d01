"""Calls of constructors, of the file's functions, and of the built-in ones, which the file's own hide."""

from __future__ import annotations

from collections.abc import Callable
from typing import Final

from shadeloom.diagnostics import suggest
from shadeloom.ir import ops
from shadeloom.ir.op import INTEGERS, Op
from shadeloom.ir.signatures import Mismatch
from shadeloom.sdl.language import tree
from shadeloom.sdl.language.body import INVALID, Body, Operand
from shadeloom.sdl.language.datatypes import ERROR, Datatype, shaped
from shadeloom.sdl.language.declarations import Signature
from shadeloom.sdl.operations import INTRINSICS, assemble, checked, intrinsic
from shadeloom.types.core import Pointer, Space, Value
from shadeloom.types.opaque import Texture

_BUILT_IN: Final = INTRINSICS | {"length": ops.LENGTH, "frexp": ops.FREXP_FRACT, "sample": ops.SAMPLE}


def assignable(f: Body, target: Operand, pos: int) -> Operand:
    pointer = target.value.type
    if target.type is ERROR:
        return INVALID
    if not isinstance(pointer, Pointer):
        return f.error("not-assignable", pos, "only a variable, or a part of one, can be assigned")
    if pointer.space is not Space.FUNCTION:
        return f.error("read-only", pos, "buffers and textures cannot be assigned")
    if len(set(target.swizzle)) < len(target.swizzle):
        return f.error("swizzle", pos, "a swizzle that is assigned cannot repeat a component")
    return target


def apply_call(f: Body, call: tree.Call, evaluate: Callable[[Body, tree.Expr], Operand]) -> Operand:
    name = call.name.text
    is_type = name in f.declarations.types or bool(call.lengths)
    signature = f.declarations.functions.get(name)
    if name == "frexp" and not is_type and signature is None and len(call.arguments) == 2:
        return _frexp(f, call, f.read(evaluate(f, call.arguments[0])), evaluate(f, call.arguments[1]))
    arguments = [f.read(evaluate(f, argument)) for argument in call.arguments]
    f.b.pos = call.pos
    if is_type:
        return _construct(f, call, f.declarations.data_type(call.name, call.lengths), arguments)
    if signature is not None:
        return _call_function(f, call, signature, arguments)
    if name not in _BUILT_IN:
        return _unknown(f, call)
    if any(argument.type is ERROR for argument in arguments):
        return INVALID
    if name == "sample":
        return _sample(f, call, arguments)
    return _intrinsic(f, call, ops.ATAN2 if name == "atan" and len(arguments) == 2 else _BUILT_IN[name], arguments)


def _unknown(f: Body, call: tree.Call) -> Operand:
    name = call.name.text
    if name in f.variables:
        return f.error("not-a-function", call.pos, f"'{name}' is a variable, not a function")
    if name in f.undefined:
        return INVALID
    f.undefined.add(name)
    similar = suggest(name, [*f.declarations.functions, *f.declarations.types, *_BUILT_IN])
    hint = f"did you mean '{similar}'?" if similar else ""
    return f.error("undeclared", call.pos, f"there is no function '{name}'", hint)


def _pass(f: Body, call: tree.Call, types: list[Datatype], arguments: list[Operand]) -> list[Value] | None:
    """The values of arguments that must have these types, or None after an error."""
    values = [
        f.value_as(argument, type, expr.pos, f"argument {number} of '{call.name.text}'")
        for number, (argument, type, expr) in enumerate(zip(arguments, types, call.arguments, strict=True), 1)
    ]
    return None if None in values else [value for value in values if value is not None]


def _has_count(f: Body, call: tree.Call, wanted: int) -> bool:
    given = len(call.arguments)
    if given != wanted:
        f.error("arguments", call.pos, f"'{call.name.text}' takes {wanted} argument{'s' * (wanted != 1)}, not {given}")
    return given == wanted


def _call_function(f: Body, call: tree.Call, callee: Signature, arguments: list[Operand]) -> Operand:
    if any(parameter.use for parameter in callee.parameters):
        return f.error("entry-point", call.pos, "an entry point that takes buffers or textures cannot be called")
    f.calls.setdefault(callee, call.pos)
    if not _has_count(f, call, len(callee.parameters)):
        return INVALID
    values = _pass(f, call, [parameter.type for parameter in callee.parameters], arguments)
    if values is None:
        return INVALID
    return Operand(callee.result, f.b.add(ops.CALL, callee.result.ir, [callee.function, *values]))


def _construct(f: Body, call: tree.Call, type: Datatype, arguments: list[Operand]) -> Operand:
    if type is ERROR or any(argument.type is ERROR for argument in arguments):
        return INVALID
    if not type.scalar:
        if not _has_count(f, call, type.length or len(type.fields)):
            return INVALID
        types = [type.element] * type.length if type.element else [field.type for field in type.fields.values()]
        values = _pass(f, call, types, arguments)
        return INVALID if values is None else Operand(type, f.b.emit(ops.CONSTRUCT, type.ir, values))
    if not arguments or not all(argument.type.scalar for argument in arguments):
        return f.error("arguments", call.pos, f"{type} is made from one or more scalars, vectors or matrices")
    scalars = [f.settle(f.adapt(argument, shaped(type.scalar), call.pos), call.pos) for argument in arguments]
    try:
        return Operand(type, assemble(f.b, type.ir, [argument.value for argument in scalars]))
    except Mismatch as mismatch:
        return f.error("arguments", call.pos, f"cannot make {type}: {mismatch}")


def _sample(f: Body, call: tree.Call, arguments: list[Operand]) -> Operand:
    if not _has_count(f, call, 2):
        return INVALID
    texture = arguments[0].type
    if not isinstance(texture.ir, Texture):
        return f.error("type", call.arguments[0].pos, f"argument 1 of 'sample' must be a texture, not {texture}")
    values = _pass(f, call, [texture, shaped("float", texture.ir.coordinate_count)], arguments)
    if values is None:
        return INVALID
    return Operand(shaped("float", 4), checked(f.b, ops.SAMPLE, [f.b.load(values[0]), values[1]], (0,)))


def _frexp(f: Body, call: tree.Call, number: Operand, exponent: Operand) -> Operand:
    """As in GLSL, the second argument receives the exponent."""
    number = f.adapt(number, shaped("float"), call.pos)
    exponent = assignable(f, exponent, call.arguments[1].pos)
    type = number.type
    if type is ERROR or exponent.type is ERROR:
        return INVALID
    if not type.is_floating or type.is_matrix or exponent.type is not shaped("int", type.rows):
        return _no_overload(f, call, [number, exponent])
    f.b.pos = call.pos
    f.write(exponent, checked(f.b, ops.FREXP_EXP, [number.value]))
    return Operand(type, checked(f.b, ops.FREXP_FRACT, [number.value]))


def _intrinsic(f: Body, call: tree.Call, op: Op, arguments: list[Operand]) -> Operand:
    model = _model(op, arguments)
    adapted = [f.adapt(each, _wanted(op, index, model), call.pos) for index, each in enumerate(arguments)]
    if any(each.type is ERROR for each in adapted):
        return INVALID
    kinds = {each.type.scalar for each in adapted}
    if "" in kinds or {"half", "float"} <= kinds or op is ops.FREXP_FRACT:
        return _no_overload(f, call, arguments)
    try:
        if op is ops.TRANSPOSE and len(adapted) == 1 and model.is_matrix and not model.is_floating:
            return _transpose_columns(f, adapted[0])
        result = intrinsic(f.b, op, [each.value for each in adapted])
    except Mismatch:
        return _no_overload(f, call, arguments)
    return Operand(shaped(adapted[0].type.scalar, result.type.rows, result.type.columns), result)


def _model(op: Op, arguments: list[Operand]) -> Datatype:
    """The type that the literals among the arguments take: that of the widest other number."""
    typed = arguments[:1] if op is ops.LDEXP else arguments
    numbers = [each.type for each in typed if each.literal is None and each.type.is_numeric]
    if numbers:
        return max(numbers, key=lambda type: type.rows)
    matrices = [each.type for each in arguments if each.type.is_matrix]
    if matrices:
        return matrices[0]
    are_integers = all(each.type.is_integer for each in arguments) and op is not ops.FLOOR_MOD
    scalar = "int" if are_integers and op.domain & INTEGERS else "float"
    return shaped(scalar, max([each.type.rows for each in arguments] + [1]))


def _wanted(op: Op, index: int, model: Datatype) -> Datatype:
    if op is ops.LDEXP and index == 1:
        return shaped("int", model.rows)
    return shaped(model.scalar) if op is ops.REFRACT and index == 2 else model


def _transpose_columns(f: Body, matrix: Operand) -> Operand:
    source = matrix.type
    type = shaped(source.scalar, source.columns, source.rows)
    columns = [f.b.extract(matrix.value, index) for index in range(source.columns)]
    components = [f.b.extract(column, row) for row in range(source.rows) for column in columns]
    return Operand(type, assemble(f.b, type.ir, components))


def _no_overload(f: Body, call: tree.Call, arguments: list[Operand]) -> Operand:
    types = ", ".join(argument.type.name for argument in arguments)
    return f.error("no-overload", call.pos, f"'{call.name.text}' does not take ({types})")
