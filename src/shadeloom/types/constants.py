"""Constant values, held exactly as their type would hold them: integers wrapped, floats rounded."""

from __future__ import annotations

import math
import struct
from typing import Final, final

from shadeloom.types.core import BOOL, HAS_ENCODED_FLOAT, I32, U32, Kind, Type, Value, part_type
from shadeloom.types.foreign import Items

Number = int | float

_HALF: Final = struct.Struct("<e")
_SINGLE: Final = struct.Struct("<f")
_DOUBLE: Final = struct.Struct("<d")
_SPLITTER: Final = 536870913.0  # 2**29 + 1
_LEAST_SINGLE: Final = 1.1754943508222875e-38
_GREATEST_SINGLE: Final = 3.4028234663852886e38


@final
class Constant(Value):
    """An immutable value that is known now. Equal constants need not be the same object.

    A scalar, vector or matrix has its `numbers`, column by column: a float for each floating component, else an int
    (0 or 1 for a bool). An array or struct has `items` instead, or none if it is zero throughout: see `is_null`.
    """

    def __init__(self, type: Type, numbers: list[Number], items: list[Constant] | None = None) -> None:
        super().__init__(type)
        self.numbers = numbers
        self.items = items if items is not None else _NO_ITEMS

    @property
    def integer(self) -> int:
        """The value of an integer or bool scalar."""
        number = self.numbers[0]
        assert isinstance(number, int)
        return number

    @property
    def is_null(self) -> bool:
        """Whether it is an array or struct of zeros that lists no items, however long its type is."""
        return not self.numbers and not self.items

    def part(self, index: int) -> Constant:
        """A component, column, element or member."""
        if self.items:
            return self.items[index]
        type = part_type(self.type, index)
        if not self.numbers:
            return zero(type)
        size = type.components
        return Constant(type, self.numbers[index * size : (index + 1) * size])


_NO_ITEMS: Final[list[Constant]] = []


@final
class ForeignConstant(Value):
    """A constant that only SPIR-V can express. Nothing folds it. It is shared as other constants are."""

    def __init__(self, type: Type, foreign: Items) -> None:
        super().__init__(type)
        self.foreign = foreign


def round_float(value: float, bit_size: int) -> float:
    """The nearest float of that size; an infinity if there is none."""
    if bit_size == 64 or (bit_size == 32 and _is_single(value)):
        return value
    format = _float_format(bit_size)
    try:
        rounded: float = format.unpack(format.pack(value))[0]
    except OverflowError:
        return math.copysign(math.inf, value)
    return rounded


def _is_single(value: float) -> bool:
    """Whether it is zero, or a normal float of at most 24 significant bits. Veltkamp's splitting keeps just those."""
    scaled = value * _SPLITTER
    return value == 0.0 or (_LEAST_SINGLE <= abs(value) <= _GREATEST_SINGLE and scaled - (scaled - value) == value)


def fit(number: Number, scalar: Type) -> Number:
    """Convert as a shader would. A float that an integer cannot hold, which is undefined there, saturates."""
    if scalar.kind is Kind.FLOAT:
        if scalar.contents & HAS_ENCODED_FLOAT:
            return from_bits(to_bits(float(number), scalar), scalar)
        return round_float(float(number), scalar.bit_size)
    if scalar.kind is Kind.BOOL:
        return 1 if number else 0
    span = 1 << scalar.bit_size
    lowest = -(span >> 1) if scalar.kind is Kind.INT else 0
    if isinstance(number, int):
        return (number - lowest) % span + lowest
    if math.isnan(number):
        return 0
    if number <= float(lowest):
        return lowest
    return lowest + span - 1 if number >= float(lowest + span) else int(number)


def constant(type: Type, number: Number) -> Constant:
    """The scalar, vector or matrix that has `number` in every component."""
    return Constant(type, [fit(number, type.scalar)] * type.components)


def zero(type: Type) -> Constant:
    """Of any type that is made of numbers and bools."""
    return constant(type, 0) if type.components else Constant(type, [])


def int_constant(value: int) -> Constant:
    """An `int` that is known to be in range."""
    return Constant(I32, [value])


def uint_constant(value: int) -> Constant:
    """A `uint` that is known to be in range."""
    return Constant(U32, [value])


def to_bits(number: Number, scalar: Type) -> int:
    """The bit pattern of one component, as an unsigned integer."""
    if isinstance(number, int):
        return number & ((1 << scalar.bit_size) - 1)
    if scalar.contents & HAS_ENCODED_FLOAT:
        from shadeloom.types.encoded_floats import encode

        return encode(number, scalar)
    bits = 0
    packed = _float_format(scalar.bit_size).pack(number)
    for index in range(len(packed)):
        bits |= packed[index] << 8 * index
    return bits


def from_bits(bits: int, scalar: Type) -> Number:
    if scalar.kind is not Kind.FLOAT:
        return fit(bits, scalar)
    if scalar.contents & HAS_ENCODED_FLOAT:
        from shadeloom.types.encoded_floats import decode

        return decode(bits, scalar)
    number: float = _float_format(scalar.bit_size).unpack(bits.to_bytes(scalar.bit_size // 8, "little"))[0]
    return number


def _float_format(bit_size: int) -> struct.Struct:
    return _SINGLE if bit_size == 32 else _DOUBLE if bit_size == 64 else _HALF


FALSE: Final = Constant(BOOL, [0])
TRUE: Final = Constant(BOOL, [1])
