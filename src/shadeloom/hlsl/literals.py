"""Scalars, vectors and matrices as HLSL's literals.

Every float has a suffix: without one DXC gives it a type of its own, and may compute with it as a double.
"""

from __future__ import annotations

import math
from typing import Final

from shadeloom.hlsl.type_names import builtin_type_name
from shadeloom.text.expression_printer import is_uniform
from shadeloom.text.literals import float_text, integer_text
from shadeloom.text.precedence import PREFIX, Expr, call, number
from shadeloom.types.constants import Constant, Number, to_bits
from shadeloom.types.core import F16, F32, F64, I32, I64, U32, U64, Kind, Type

_SUFFIXES: Final[dict[Type, str]] = {I32: "", U32: "u", I64: "ll", U64: "ull", F32: "f", F64: "L"}
_SMALLEST_NORMAL: Final = {16: 0.0, 32: 2.0**-126, 64: 2.0**-1022}


def literal(value: Constant) -> Expr:
    type = value.type
    first = _scalar(value.numbers[0], type.scalar)
    if type.is_scalar:
        return first
    name = builtin_type_name(type)
    if not is_uniform(value):
        return call(name, [first] + [_scalar(each, type.scalar) for each in value.numbers[1:]])
    return cast(name, first) if type.is_matrix or len(first.text) > 6 else call(name, [first] * type.components)


def cast(type_name: str, operand: Expr) -> Expr:
    """A scalar fills whatever it is cast to."""
    return Expr(f"({type_name}){operand.at_least(PREFIX)}", PREFIX)


def _scalar(value: Number, type: Type) -> Expr:
    if type.kind is Kind.BOOL:
        return Expr("true" if value else "false")
    if isinstance(value, int):
        if value == -(1 << (type.bit_size - 1)):  # its magnitude does not fit the type
            return call(builtin_type_name(type), [Expr(f"0x{-value:X}{'ull' if type is I64 else 'u'}")])
        text = integer_text(value)
    elif math.isfinite(value) and not 0 < abs(value) < _SMALLEST_NORMAL[type.bit_size]:
        text = float_text(value, type.bit_size)
    else:
        return _from_bits(to_bits(value, type), type)
    return number(text + _SUFFIXES[type]) if type in _SUFFIXES else call(builtin_type_name(type), [Expr(text)])


def _from_bits(bits: int, type: Type) -> Expr:
    if type is F64:
        return Expr(f"asdouble(0x{bits & 0xFFFFFFFF:X}u, 0x{bits >> 32:X}u)")
    return Expr(f"asfloat16(uint16_t(0x{bits:X}))" if type is F16 else f"asfloat(0x{bits:X}u)")
