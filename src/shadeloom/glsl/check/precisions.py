"""The precision that a declaration has: its own, or the default for its type."""

from __future__ import annotations

from shadeloom.glsl.precision import HIGHP, LOWP, MEDIUMP, NO_PRECISION
from shadeloom.glsl.unit import Unit
from shadeloom.ir.module import Stage
from shadeloom.types.core import (
    ACCELERATION_STRUCTURE,
    ATOMIC_UINT,
    ERROR,
    F32,
    HAS_NARROW,
    I32,
    Kind,
    Struct,
    Type,
    without_arrays,
)
from shadeloom.types.decorations import RELAXED
from shadeloom.types.opaque import Dim, Texture


def relaxed_flag(precision: int) -> int:
    return RELAXED if precision == LOWP or precision == MEDIUMP else 0


def _default_key(type: Type) -> Type | None:
    """The type whose default precision this one takes; None if it has no precision."""
    element = without_arrays(type)
    if element.contents & HAS_NARROW or (element.is_integer and element.bit_size == 64):
        return None
    if element is ACCELERATION_STRUCTURE:
        return None
    if element.kind is Kind.FLOAT:
        return F32
    if element.is_integer:
        return I32
    return element if element.contains_opaque and not isinstance(element, Struct) else None


def set_default(unit: Unit, pos: int, precision: int, type: Type) -> None:
    if type is ERROR:
        return
    if _default_key(type) is not type:
        unit.error("precision", pos, f"only float, int and opaque types have a default precision, not '{type.name}'")
    else:
        _check_counter(unit, pos, precision, type)
        unit.set_default_precision(type, precision)


def resolve(unit: Unit, pos: int, precision: int, type: Type) -> int:
    """Desktop GLSL takes precision qualifiers, but only Vulkan gives them a meaning."""
    language = unit.language
    if precision == NO_PRECISION and not language.es and not unit.default_precisions:
        return HIGHP
    key = _default_key(type)
    if key is None:
        if precision != NO_PRECISION and type is not ERROR and (language.es or not language.opengl):
            unit.error("precision", pos, f"'{type.name}' cannot have a precision")
        return NO_PRECISION
    if not language.es and language.opengl:
        return HIGHP
    _check_counter(unit, pos, precision, key)
    precision = precision or unit.default_precisions.get(key, NO_PRECISION) or _predeclared(unit, key)
    if precision == NO_PRECISION and key not in unit.lacking_precision:
        unit.lacking_precision.add(key)
        error = unit.error("precision", pos, f"'{key.name}' has no default precision here")
        error.hint(f"put `precision mediump {key.name};` above, or give this declaration a precision")
    return precision


def _check_counter(unit: Unit, pos: int, precision: int, type: Type) -> None:
    if type is ATOMIC_UINT and relaxed_flag(precision):
        unit.error("precision", pos, "an atomic counter can only be highp")


def _predeclared(unit: Unit, key: Type) -> int:
    if not unit.language.es or key is ATOMIC_UINT:
        return HIGHP
    if key is F32:
        return NO_PRECISION if unit.stage is Stage.FRAG else HIGHP
    if key is I32:
        return MEDIUMP if unit.stage is Stage.FRAG else HIGHP
    if isinstance(key, Texture) and key.kind is not Kind.IMAGE and key.result is F32:
        is_basic = key.dim in (Dim.D2, Dim.CUBE, Dim.EXTERNAL) and not key.arrayed
        return LOWP if is_basic and (not key.shadow or unit.language.version == 100) else NO_PRECISION
    return NO_PRECISION
