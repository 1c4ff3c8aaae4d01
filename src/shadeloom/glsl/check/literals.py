"""Numbers as they are written."""

from __future__ import annotations

import math
from typing import Final

from shadeloom._native import i64
from shadeloom.glsl.features import gate
from shadeloom.glsl.keywords import DOUBLES
from shadeloom.glsl.tree import Expr, Literal
from shadeloom.glsl.unit import Unit
from shadeloom.preprocess.tokens import Token
from shadeloom.types.constants import Constant, constant, int_constant, round_float
from shadeloom.types.core import F32, F64, I32, U32

_UNSIGNED: Final = gate("130 300es")
_FLOAT_SUFFIX: Final = gate("120 300es drivers")
_DOUBLE_SUFFIX: Final = gate(DOUBLES)
_DIGITS: Final = {8: "01234567", 10: "0123456789", 16: "0123456789abcdefABCDEF"}
_MOST_DIGITS: Final = 11  # of a 32-bit number in any base
_MOST_PLAIN_DIGITS: Final = 9
_ZERO: Final = 48
_LARGEST_WORD: Final = 0xFFFFFFFF


def number(unit: Unit, token: Token) -> Expr:
    text = token.text
    plain = _plain_decimal(text)
    if plain >= 0:
        return Literal(int_constant(plain), token.pos)
    if text[:2] in ("0x", "0X"):
        return _integer(unit, token, text[2:], 16)
    if "." in text or "e" in text or "E" in text:
        return _float(unit, token)
    return _integer(unit, token, text, 8 if text.startswith("0") else 10)


def _plain_decimal(text: str) -> i64:
    """The value of a short decimal integer, which most numbers are. For any other number, -1."""
    length: i64 = len(text)
    if length > _MOST_PLAIN_DIGITS or (length > 1 and ord(text[0]) == _ZERO):
        return -1
    value: i64 = 0
    for index in range(length):
        digit: i64 = ord(text[index]) - _ZERO
        if digit < 0 or digit > 9:
            return -1
        value = value * 10 + digit
    return value


def _integer(unit: Unit, token: Token, digits: str, base: int) -> Expr:
    unsigned = digits.endswith(("u", "U"))
    if unsigned:
        digits = digits[:-1]
    if not digits or digits.strip(_DIGITS[base]):
        return _malformed(unit, token, digits)
    significant = digits.lstrip("0") or "0"
    if len(significant) > _MOST_DIGITS or int(significant, base) > _LARGEST_WORD:
        return unit.invalid("number", token.pos, "this integer does not fit in 32 bits")
    if unsigned:
        unit.language.require(_UNSIGNED, token.pos, "an unsigned literal")
    return Literal(constant(U32 if unsigned else I32, int(significant, base)), token.pos)


def _float(unit: Unit, token: Token) -> Expr:
    text = token.text
    type = F32
    if text.endswith(("f", "F")):
        if text.endswith(("lf", "LF")):
            unit.language.require(_DOUBLE_SUFFIX, token.pos, "the suffix 'lf'")
            text, type = text[:-2], F64
        else:
            unit.language.require(_FLOAT_SUFFIX, token.pos, "the suffix 'f'")
            text = text[:-1]
    try:
        value = round_float(float(text), type.bit_size)
    except ValueError:
        return _malformed(unit, token, text)
    if "_" in text:
        return _malformed(unit, token, text)
    if math.isinf(value):
        unit.report.warning("number", token.pos, f"this number is too large for a {type.name}, and becomes infinity")
    return Literal(Constant(type, [value]), token.pos)


def _malformed(unit: Unit, token: Token, digits: str) -> Expr:
    from shadeloom.glsl.extended.numbers import sized_literal

    sized = sized_literal(unit, token)
    if sized is not None:
        return sized
    if digits.isdigit():
        return unit.invalid("number", token.pos, "a number that starts with 0 is octal, and has no digits 8 and 9")
    if digits[:-1].isdigit() and digits[-1] in "fF":
        return unit.invalid("number", token.pos, f"a float needs a point: write '{digits[:-1]}.0'")
    return unit.invalid("number", token.pos, f"'{token.text}' is not a valid number")
