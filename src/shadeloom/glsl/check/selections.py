"""Parts of values: `a[i]`, `s.member`, `v.xyz`, and `.length()`."""

from __future__ import annotations

from typing import Final

from shadeloom.diagnostics import suggest
from shadeloom.glsl.check.builtin_variables import per_vertex_member
from shadeloom.glsl.check.conversions import as_literal, check_computable, read, with_components
from shadeloom.glsl.check.operators import ARRAY_VALUES
from shadeloom.glsl.check.resources import is_all_opaque
from shadeloom.glsl.features import Gate, gate
from shadeloom.glsl.precision import HIGHP, MEDIUMP, NO_PRECISION
from shadeloom.glsl.qualifiers import Storage
from shadeloom.glsl.symbols import INNER, OUTER, PER_VERTEX, RUNTIME_SIZED, VariableSymbol
from shadeloom.glsl.tree import Expr, Index, Invalid, Literal, Member, Name, RuntimeLength, Swizzle, Unary, variable_of
from shadeloom.glsl.unit import Unit
from shadeloom.ir import ops
from shadeloom.ir.module import SpecOp, Stage
from shadeloom.preprocess.tokens import Token
from shadeloom.types.constants import Constant, int_constant
from shadeloom.types.core import (
    ERROR,
    HAS_ENCODED_FLOAT,
    HAS_LONG_VECTOR,
    HAS_NARROW,
    I32,
    I64,
    U32,
    U64,
    UNSIZED,
    Array,
    Kind,
    Reference,
    Struct,
    Type,
    Value,
    part_count,
    part_type,
    vector,
    without_arrays,
)
from shadeloom.types.decorations import IN_HEAP, RELAXED

_SCALAR_SWIZZLE: Final = gate("420 ARB_shading_language_420pack")
_VECTOR_LENGTH: Final = gate("420 ARB_shading_language_420pack")
_DESCRIPTOR_ARRAYS: Final = gate("EXT_nonuniform_qualifier")
_DYNAMIC_RESOURCES: Final = gate("400 320es ARB_gpu_shader5 EXT_gpu_shader5 OES_gpu_shader5 drivers")
_DESKTOP_ONLY: Final = gate("110")
_COMPONENT_SETS: Final = ("xyzw", "rgba", "stpq")


def index(unit: Unit, pos: int, base: Expr, position: Expr) -> Expr:
    position = read(unit, position)
    type = base.type
    if type is ERROR or position.type is ERROR:
        return Invalid(pos)
    if isinstance(type, Reference):
        from shadeloom.glsl.extended.references import index_reference

        return index_reference(unit, pos, base, position)
    if not (isinstance(type, Array) or type.components > 1 or type.kind is Kind.COOPERATIVE_MATRIX):
        return unit.invalid("operands", pos, f"cannot index '{type.name}': it is no array, vector or matrix")
    if position.type.contents & HAS_NARROW and position.type.is_integer:
        position = with_components(unit, position, I32)  # SPIR-V would take an unsigned one for signed
    if position.type is not I32 and position.type is not U32:
        wanted = "an integer of at most 32 bits" if position.type in (I64, U64) else "an integer"
        message = f"an index must be {wanted}, but this is '{position.type.name}'"
        return unit.invalid("type-mismatch", position.pos, message)
    if not isinstance(position, Literal):
        _check_variable_index(unit, pos, base)
    elif isinstance(position.value, Constant):
        number = position.value.integer
        if not _check_range(unit, position.pos, base, number):
            return Invalid(pos)
        if type.is_vector:
            return _swizzle(unit, pos, base, (number,))
        if isinstance(base, Literal):
            return _part_of(base, unit.folder.extract(base.value, number), base.precision)
    elif isinstance(type, Array) and type.length == UNSIZED:
        _check_variable_index(unit, pos, base)
    owner = variable_of(base)
    if owner is not None and owner.is_parameter:
        owner.needs_address = True
    return Index(part_type(type, 0), pos, base, position)


def _part_of(whole: Literal, part: Value, precision: int) -> Literal:
    literal = Literal(part, whole.pos, precision)
    literal.symbol = whole.symbol
    return literal


def _check_range(unit: Unit, pos: int, base: Expr, number: int) -> bool:
    type = base.type
    count = part_count(type)
    if number >= 0 and type.kind is Kind.COOPERATIVE_MATRIX:
        return True
    if number >= 0 and count == UNSIZED:
        owner = variable_of(base)
        if owner is None:
            return False
        key = _extent_key(base)
        count = 0 if key == OUTER and owner.is_per_vertex else owner.max_length
        if not count or number < count:
            owner.extend(key, number + 1)
            return True
    if 0 <= number < count or (number >= 0 and _has_derived_length(type)):
        return True
    error = unit.error("out-of-range", pos, f"index {number} is out of range for '{type.name}'")
    if count:
        error.hint(f"the indices are 0 to {count - 1}")
    return False


def _has_derived_length(type: Type) -> bool:
    """Whether the length is calculated from specialisation constants, so that its default proves little."""
    return isinstance(type, Array) and isinstance(type.specialized, SpecOp)


def _extent_key(unsized: Expr) -> int:
    if isinstance(unsized, Member):
        return unsized.index
    return INNER if isinstance(unsized, Index) else OUTER


def _is_runtime_sized(expr: Expr) -> bool:
    """Whether an unsized array is the last member of a buffer block."""
    owner = variable_of(expr)
    if not isinstance(expr, Member) or owner is None or owner.storage is not Storage.BUFFER:
        return False
    return expr.index == part_count(expr.base.type) - 1


def _check_variable_index(unit: Unit, pos: int, base: Expr) -> None:
    type = base.type
    owner = variable_of(base)
    if not isinstance(type, Array) or owner is None:
        return
    element = without_arrays(type)
    is_block = isinstance(element, Struct) and element.is_block
    if type.length == UNSIZED and owner.acts_sized:
        owner.extend(OUTER, owner.max_length)
    elif type.length == UNSIZED and not _is_runtime_sized(base):
        if isinstance(base, Name) and _is_descriptor(owner, element):
            if not owner.flags & IN_HEAP:
                unit.language.require(_DESCRIPTOR_ARRAYS, pos, "indexing an unsized array of resources by a variable")
            owner.extend(OUTER, RUNTIME_SIZED)
        else:
            error = unit.error("array-size", pos, "an array without a size can only be indexed by constants")
            error.hint("declare it with a size first")
    needed = _variable_index_gate(unit, owner, element, is_block)
    if needed is not None:
        unit.language.require(needed, pos, f"indexing '{owner.name or type.name}' by a variable")


def _is_descriptor(owner: VariableSymbol, element: Type) -> bool:
    if owner.storage is not Storage.UNIFORM and owner.storage is not Storage.BUFFER:
        return False
    return owner.block is not None or is_all_opaque(element, set())


def _variable_index_gate(unit: Unit, owner: VariableSymbol, element: Type, is_block: bool) -> Gate | None:
    if is_block and owner.storage is Storage.UNIFORM:
        return _DYNAMIC_RESOURCES
    if is_block and owner.storage is Storage.BUFFER:
        return _DESKTOP_ONLY
    if owner.storage is Storage.OUT and unit.stage is Stage.FRAG and not owner.is_builtin:
        return _DESKTOP_ONLY
    if element.contains_opaque and element.kind is not Kind.ATOMIC_UINT and not isinstance(element, Struct):
        return _DYNAMIC_RESOURCES if unit.language.version >= 130 else None  # older versions allow a loop's index
    return None


def field(unit: Unit, base: Expr, name: Token) -> Expr:
    type = base.type
    if type is ERROR:
        return Invalid(name.pos)
    if isinstance(type, Reference):
        from shadeloom.glsl.extended.references import dereference

        return field(unit, dereference(unit, base, name.pos), name)
    if type.is_scalar_or_vector and not type.contents & HAS_LONG_VECTOR:
        if len(name.text) > 1 and not type.contents & HAS_ENCODED_FLOAT:
            check_computable(unit, type, name.pos, "a swizzle of")
        if type.is_scalar and not unit.language.require(_SCALAR_SWIZZLE, name.pos, "a swizzle of a scalar"):
            return Invalid(name.pos)
        components = _components(unit, type, name)
        return _swizzle(unit, name.pos, base, components) if components else Invalid(name.pos)
    if type is PER_VERTEX:
        return per_vertex_member(unit, base, name)
    found = type.field_index(name.text) if isinstance(type, Struct) else None
    if found is not None:
        return member(unit, name.pos, base, found)
    error = unit.error("no-member", name.pos, f"'{type.name}' has no member '{name.text}'")
    guess = suggest(name.text, type.indices) if isinstance(type, Struct) else None
    if guess is not None:
        error.hint(f"did you mean '{guess}'?")
    elif isinstance(type, Array) or type.components:
        error.hint("write .length()" if name.text == "length" else "index it first")
    return Invalid(name.pos)


def member(unit: Unit, pos: int, base: Expr, position: int) -> Expr:
    struct = base.type
    assert isinstance(struct, Struct)
    selected = struct.fields[position]
    if selected.type is ERROR:
        return Invalid(pos)
    precision = MEDIUMP if selected.decorations.flags & RELAXED else HIGHP
    if isinstance(base, Literal):
        return _part_of(base, unit.folder.extract(base.value, position), precision)
    return Member(selected.type, pos, precision, base, position)


def _components(unit: Unit, type: Type, name: Token) -> tuple[int, ...]:
    """The indices that a swizzle names; none after an error."""
    text = name.text
    for letters in _COMPONENT_SETS:
        if text.strip(letters):
            continue
        components = tuple([letters.find(letter) for letter in text])
        if len(text) > 4:
            unit.error("swizzle", name.pos, f"the swizzle '{text}' has more than four components")
        elif text.strip(letters[: type.rows]):
            unit.error("swizzle", name.pos, f"'{type.name}' has no component '{letters[max(components)]}'")
        else:
            return components
        return ()
    error = unit.error("swizzle", name.pos, f"'{text}' is not a swizzle of '{type.name}'")
    error.hint("a swizzle takes its letters from one of xyzw, rgba and stpq")
    return ()


def _swizzle(unit: Unit, pos: int, base: Expr, components: tuple[int, ...]) -> Expr:
    if isinstance(base, Literal):
        return _part_of(base, unit.folder.swizzle(base.value, components), base.precision)
    return Swizzle(vector(base.type.scalar, len(components)), pos, base, components)


def length(unit: Unit, base: Expr, name: Token) -> Expr:
    type = base.type
    if type is ERROR:
        return Invalid(name.pos)
    if type.components > 1:
        unit.language.require(_VECTOR_LENGTH, name.pos, ".length() of a vector or matrix")
        return Literal(int_constant(part_count(type)), name.pos)
    if type.kind is Kind.COOPERATIVE_MATRIX:
        return Unary(ops.CONVERT, I32, name.pos, Unary(ops.COOPERATIVE_LENGTH, U32, name.pos, base))
    if not isinstance(type, Array):
        return unit.invalid("no-member", name.pos, f"'{type.name}' has no length")
    unit.language.require(ARRAY_VALUES, name.pos, ".length()")
    if type.specialized is not None:
        return as_literal(unit.folder.convert(type.specialized, I32), name.pos, NO_PRECISION) or Invalid(name.pos)
    if type.length != UNSIZED:
        return Literal(int_constant(type.length), name.pos)
    if isinstance(base, Member) and _is_runtime_sized(base):
        if isinstance(base.base, Name) and base.base.reference is not None:
            return unit.invalid("array-size", name.pos, "a reference does not tell how long this array is")
        return RuntimeLength(I32, name.pos, HIGHP, base)
    owner = variable_of(base)
    if owner is not None and owner.acts_sized:
        return Literal(int_constant(owner.max_length), name.pos)
    error = unit.error("array-size", name.pos, "this array has no size yet")
    if owner is not None and owner.is_per_vertex:
        error.hint("move the layout declaration that sizes it above this line")
    return Invalid(name.pos)
