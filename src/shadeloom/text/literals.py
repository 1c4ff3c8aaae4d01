"""Numbers as text."""

from __future__ import annotations

from shadeloom.types.constants import round_float


def float_text(value: float, bit_size: int) -> str:
    """The shortest text, with a point or an exponent and no suffix, that reads back as this finite float."""
    if bit_size >= 32 and abs(value) < 1000 and (value * 8).is_integer():  # Most are so, and have few digits.
        return repr(value)
    for digits in range(1, 18):
        shortest = float(f"{value:.{digits}g}")
        is_in_range = bit_size != 32 or abs(shortest) <= 3.4028234663852886e38  # WGSL rounds nothing down to that
        if round_float(shortest, bit_size) == value and is_in_range:
            return repr(shortest)
    return repr(value)


def integer_text(value: int) -> str:
    """Large values that look like masks come in hexadecimal."""
    digits = f"{value:X}"
    return f"0x{digits}" if value >= 0xFFFF and len(set(digits)) <= 3 and value % 1000 else str(value)
