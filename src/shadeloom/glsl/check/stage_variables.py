"""The types and qualifiers that inputs and outputs may have, as variables or as members of blocks."""

from __future__ import annotations

from typing import Final

from shadeloom.glsl.check.arrays import fit_to_vertices
from shadeloom.glsl.features import STAGE_NAMES, gate
from shadeloom.glsl.qualifiers import AUXILIARY_FLAGS, INTERPOLATION_FLAGS, RATE_FLAGS, Qualifiers, Storage, flag_name
from shadeloom.glsl.symbols import VariableSymbol
from shadeloom.glsl.unit import Unit
from shadeloom.ir.module import CLASSIC_STAGES, Stage
from shadeloom.types.core import (
    F64,
    HAS_64_BITS,
    HAS_ARRAY,
    HAS_BOOL,
    HAS_COOPERATIVE_MATRIX,
    HAS_ENCODED_FLOAT,
    HAS_INTEGER,
    HAS_LONG_VECTOR,
    HAS_RAY_QUERY,
    HAS_REFERENCE,
    HAS_STRUCT,
    Array,
    Struct,
    Type,
    without_arrays,
)
from shadeloom.types.decorations import FLAT, INVARIANT, PATCH, PER_PRIMITIVE, UNINTERPOLATED, UNSET, Decorations

_INTEGERS: Final = gate("130 300es")
_STRUCTS: Final = gate("150 300es")
_VERTEX_INPUT_ARRAYS: Final = gate("150")
_VERTEX_INPUT_DOUBLES: Final = gate("410 ARB_vertex_attrib_64bit")
_DESKTOP_ONLY: Final = gate("110")
_INVARIANT_INPUTS: Final = gate("110-410 100es-100es")


def _what(unit: Unit, storage: Storage) -> str:
    return f"a {STAGE_NAMES[unit.stage]} shader's {'input' if storage is Storage.IN else 'output'}"


def check_flags(unit: Unit, pos: int, storage: Storage, flags: int) -> None:
    """Interpolation, `patch` and `invariant`."""
    stage = unit.stage
    allowed = INTERPOLATION_FLAGS | AUXILIARY_FLAGS | INVARIANT
    if storage is Storage.IN and stage is Stage.VERT:
        allowed = 0
    elif storage is Storage.OUT and stage is Stage.FRAG:
        allowed = INVARIANT
    elif stage is not (Stage.TESE if storage is Storage.IN else Stage.TESC):
        allowed &= ~PATCH
    if stage is (Stage.FRAG if storage is Storage.IN else Stage.MESH):
        allowed |= RATE_FLAGS if storage is Storage.IN else PER_PRIMITIVE
    wrong = flags & (INTERPOLATION_FLAGS | AUXILIARY_FLAGS | INVARIANT | RATE_FLAGS) & ~allowed
    if wrong:
        unit.error("qualifier", pos, f"{_what(unit, storage)} cannot be '{flag_name(wrong)}'")
    elif flags & PATCH and flags & INTERPOLATION_FLAGS:
        unit.error("qualifier", pos, f"'patch' cannot go with '{flag_name(flags & INTERPOLATION_FLAGS)}'")
    elif flags & INVARIANT and storage is Storage.IN:
        unit.language.require(_INVARIANT_INPUTS, pos, "'invariant' on an input")


def check_member_type(unit: Unit, pos: int, storage: Storage, flags: int, type: Type) -> None:
    """The rules that hold for variables and members alike."""
    contents = type.contents
    if contents & HAS_BOOL:
        unit.error("interface", pos, f"{_what(unit, storage)} cannot be or hold a bool").hint("use an integer")
    elif contents & (HAS_LONG_VECTOR | HAS_RAY_QUERY | HAS_COOPERATIVE_MATRIX | HAS_ENCODED_FLOAT):
        unit.error("interface", pos, f"{_what(unit, storage)} cannot be '{type.name}'")
    elif contents & (HAS_INTEGER | HAS_64_BITS | HAS_REFERENCE):
        language = unit.language
        if not language.require(_INTEGERS, pos, "an input or output of integers") or flags & (FLAT | UNINTERPOLATED):
            return
        is_interpolated = storage is Storage.IN and unit.stage is Stage.FRAG
        if is_interpolated or (storage is Storage.OUT and unit.stage is Stage.VERT and language.version == 300):
            unit.error("interface", pos, f"{_what(unit, storage)} must be 'flat' if it holds integers or doubles")


def check_variable_type(unit: Unit, pos: int, storage: Storage, flags: int, type: Type) -> None:
    stage = unit.stage
    if stage is Stage.COMP or (stage not in CLASSIC_STAGES and (stage is not Stage.MESH or storage is Storage.IN)):
        what = "inputs" if stage is Stage.MESH else "inputs or outputs"
        unit.error("interface", pos, f"a {STAGE_NAMES[stage]} shader has no {what} of its own")
        return
    check_member_type(unit, pos, storage, flags, type)
    if type.is_scalar_or_vector and type.bit_size == 32:
        return
    if stage is Stage.VERT and storage is Storage.IN:
        _check_vertex_input(unit, pos, type)
    elif stage is Stage.FRAG and storage is Storage.OUT:
        _check_fragment_output(unit, pos, type)
    elif type.contents & HAS_STRUCT and not unit.language.require(_STRUCTS, pos, "a struct as an input or output"):
        return
    elif unit.language.es and (stage is Stage.VERT or stage is Stage.FRAG) and _is_nested(type):
        unit.error("interface", pos, f"in ESSL, {_what(unit, storage)} cannot nest arrays and structs")


def _is_nested(type: Type) -> bool:
    if isinstance(type, Struct):
        return any(field.type.contents & (HAS_ARRAY | HAS_STRUCT) for field in type.fields)
    return type.depth > 1


def _check_vertex_input(unit: Unit, pos: int, type: Type) -> None:
    if type.contents & HAS_STRUCT:
        unit.error("interface", pos, "a vertex shader's input cannot be a struct")
    elif isinstance(type, Array):
        unit.language.require(_VERTEX_INPUT_ARRAYS, pos, "an array as a vertex shader's input")
    if without_arrays(type).scalar is F64:
        unit.language.require(_VERTEX_INPUT_DOUBLES, pos, "a double as a vertex shader's input")


def _check_fragment_output(unit: Unit, pos: int, type: Type) -> None:
    element = without_arrays(type)
    if not element.is_scalar_or_vector or element.bit_size == 64:
        unit.error("interface", pos, f"a fragment shader's output cannot be '{element.name}'")
    elif type.depth > 1:
        unit.language.require(_DESKTOP_ONLY, pos, "an array of arrays as a fragment shader's output")


def check_per_vertex(unit: Unit, symbol: VariableSymbol) -> None:
    if not symbol.is_per_vertex:
        return
    if isinstance(symbol.type, Array):
        fit_to_vertices(unit, symbol.pos, symbol)
    else:
        unit.error("interface", symbol.pos, f"{_what(unit, symbol.storage)} must be an array, with an element a vertex")
        symbol.is_per_vertex = False


def place(unit: Unit, qualifiers: Qualifiers, type: Type, decorations: Decorations) -> None:
    """Record the location, component and index of a variable or member."""
    decorations.location = qualifiers.number("location")
    index, component = qualifiers.setting("index"), qualifiers.setting("component")
    if index is not None:
        if decorations.location == UNSET or index.value > 1:
            unit.error("layout", index.pos, "'index' must be 0 or 1, and needs a 'location'")
        decorations.index = index.value
    if component is None:
        return
    element = without_arrays(type)
    width = 2 if element.bit_size == 64 else 1
    if not element.is_scalar_or_vector:
        unit.error("layout", component.pos, f"'component' does not apply to '{element.name}'")
    elif component.value + element.rows * width > 4 or component.value % width:
        unit.error("layout", component.pos, f"'{element.name}' cannot start at component {component.value}")
    else:
        decorations.component = component.value


def require_location(unit: Unit, pos: int, qualifiers: Qualifiers, name: str) -> None:
    """Call for an input or output without a location. Only Vulkan's own rules forbid that."""
    if not unit.language.opengl and not qualifiers.layout_is_doubtful:
        error = unit.error("location", pos, f"'{name}' needs a location in GLSL for Vulkan")
        error.hint("add `layout(location = ...)`, or let the environment 'auto' assign one")
