"""Numbers as text."""

from __future__ import annotations

from typing import Final

from shadeloom.types.constants import round_float

_SMALLEST_NORMAL: Final = 2.0**-126  # of 32 bits
_LARGEST: Final = 3.4028234663852886e38  # WGSL rounds nothing down to that
_SAFE_DIGITS: Final = 6  # a normal float of 32 bits keeps so many, so fewer give no other number


def float_text(value: float, bit_size: int) -> str:
    """The shortest text, with a point or an exponent and no suffix, that reads back as this finite float."""
    size = abs(value)
    if bit_size == 64 or (bit_size == 32 and size < 1000 and value * 8 == int(value * 8)):  # Most have few digits.
        return repr(value)
    for digits in range(_SAFE_DIGITS if bit_size == 32 and size >= _SMALLEST_NORMAL else 1, 18):
        shortest = float(format(value, f".{digits}g"))
        if round_float(shortest, bit_size) == value and abs(shortest) <= _LARGEST:
            return repr(shortest)
    return repr(value)


def integer_text(value: int) -> str:
    """Large values that look like masks come in hexadecimal."""
    if value < 0xFFFF or value % 1000 == 0:
        return str(value)
    digits = f"{value:X}"
    return f"0x{digits}" if len(set(digits)) <= 3 else str(value)
