"""The floats that are not IEEE 754's: bfloat16, and the two of 8 bits.

Each has a sign, an exponent and a fraction. E4M3 has no infinities, and uses all but the last of their patterns for
finite numbers.
"""

from __future__ import annotations

import math
from typing import Final

from shadeloom.types.core import BF16, E4M3, E5M2, Type

_FRACTION_BITS: Final[dict[Type, int]] = {BF16: 7, E5M2: 2, E4M3: 3}


def _format(scalar: Type) -> tuple[int, int, int]:
    """The bits of the fraction, the exponent of the least normal number, and the first pattern that is not finite."""
    fraction = _FRACTION_BITS[scalar]
    exponent = scalar.bit_size - 1 - fraction
    every_bit = (1 << scalar.bit_size - 1) - 1
    return fraction, 2 - (1 << exponent - 1), every_bit if scalar is E4M3 else every_bit >> fraction << fraction


def largest(scalar: Type) -> float:
    return decode(_format(scalar)[2] - 1, scalar)


def encode(value: float, scalar: Type) -> int:
    """The bits of the nearest number, with ties to even. What is too large is an infinity, or in E4M3 a NaN."""
    fraction, least_exponent, beyond = _format(scalar)
    sign = 1 << scalar.bit_size - 1 if math.copysign(1.0, value) < 0 else 0
    if math.isnan(value):
        return sign | beyond | 1 << fraction - 1
    if math.isinf(value):
        return sign | beyond
    exponent = max(math.frexp(value)[1] - 1, least_exponent) if value else least_exponent
    steps = round(math.ldexp(abs(value), fraction - exponent))
    return sign | min((exponent - least_exponent << fraction) + steps, beyond)


def decode(bits: int, scalar: Type) -> float:
    fraction, least_exponent, beyond = _format(scalar)
    is_negative, magnitude = divmod(bits, 1 << scalar.bit_size - 1)
    if magnitude >= beyond:
        value = math.inf if magnitude == beyond and scalar is not E4M3 else math.nan
    else:
        doublings = max((magnitude >> fraction) - 1, 0)
        value = math.ldexp(magnitude - (doublings << fraction), least_exponent + doublings - fraction)
    return -value if is_negative else value
