"""Numbers of an explicit size: their literals, and what the extensions for storage alone do not allow."""

from __future__ import annotations

import math
import re
from typing import Final

from shadeloom.glsl.extensions import arithmetic_extensions
from shadeloom.glsl.features import Gate, gate
from shadeloom.glsl.tree import Expr, Invalid, Literal
from shadeloom.glsl.unit import Unit
from shadeloom.preprocess.tokens import Token
from shadeloom.types.constants import constant
from shadeloom.types.core import (
    F16,
    F32,
    HAS_ENCODED_FLOAT,
    HAS_NARROW,
    I8,
    I16,
    I32,
    I64,
    U8,
    U16,
    U32,
    U64,
    Kind,
    Struct,
    Type,
    with_scalar,
    without_arrays,
)

_INTEGER: Final = re.compile(r"(0[xX][0-9a-fA-F]+|0[0-7]*|[1-9][0-9]*)([uU]?)([sSlL])")
_HALF: Final = re.compile(r"((?:[0-9]+\.[0-9]*|\.[0-9]+|[0-9]+(?=[eE]))(?:[eE][+-]?[0-9]+)?)(?:hf|HF)")
_MOST_DIGITS: Final = 22  # of a 64-bit number in any base
_SUFFIXES: Final = {"s": I16, "us": U16, "l": I64, "ul": U64}
_WIDE: Final = {Kind.FLOAT: F32, Kind.INT: I32, Kind.UINT: U32}


def _arithmetic_gate(scalar: Type) -> Gate:
    words = arithmetic_extensions(scalar.name.removeprefix("u").removesuffix("_t"))
    return gate(f"{words} ARB_gpu_shader_int64" if scalar.bit_size == 64 else words)


_GATES: Final[dict[Type, Gate]] = {scalar: _arithmetic_gate(scalar) for scalar in (I8, U8, I16, U16, I64, U64, F16)}


def sized_literal(unit: Unit, token: Token) -> Expr | None:
    """None unless it is a number with one of the suffixes s, us, l, ul and hf."""
    half, integer = _HALF.fullmatch(token.text), _INTEGER.fullmatch(token.text)
    if half is not None:
        value = constant(F16, float(half[1]))
        if math.isinf(value.numbers[0]):
            unit.report.warning("number", token.pos, "this number is too large for a float16_t, and becomes infinity")
    elif integer is not None:
        type = _SUFFIXES[(integer[2] + integer[3]).lower()]
        digits = integer[1].lower()
        base = 16 if digits.startswith("0x") else 8 if digits.startswith("0") else 10
        digits = digits.removeprefix("0x").lstrip("0") or "0"
        if len(digits) > _MOST_DIGITS or int(digits, base) >> type.bit_size:
            return unit.invalid("number", token.pos, f"this integer does not fit in {type.bit_size} bits")
        value = constant(type, int(digits, base))
    else:
        return None
    if not unit.language.require(_GATES[value.type.scalar], token.pos, f"a literal of type '{value.type.name}'"):
        return Invalid(token.pos)
    return Literal(value, token.pos)


def is_only_stored(unit: Unit, type: Type) -> bool:
    """Whether its components are narrow numbers that this unit cannot compute with."""
    if not (type.components and type.contents & HAS_NARROW):
        return False
    return type.contents & HAS_ENCODED_FLOAT != 0 or not unit.language.allows(_GATES[type.scalar])


def widened(type: Type) -> Type:
    return with_scalar(type, _WIDE[type.kind])


def require_arithmetic(unit: Unit, type: Type, pos: int, what: str) -> None:
    """`what` comes before the type's name in an error. Floats in other formats may be held, but not computed with."""
    pending, seen = [type], set()
    while pending:
        part = without_arrays(pending.pop())
        if part in seen or not part.contents & HAS_NARROW:
            continue
        seen.add(part)
        if isinstance(part, Struct):
            pending += [field.type for field in part.fields]
        elif part.scalar in _GATES and not unit.language.require(_GATES[part.scalar], pos, f"{what} '{type.name}'"):
            return
