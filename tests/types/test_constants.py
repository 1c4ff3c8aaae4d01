"""Expected values follow from two's complement and IEEE 754."""

import math

import numpy as np
import pytest

from shadeloom.types.constants import Constant, fit, from_bits, to_bits
from shadeloom.types.core import BOOL, F16, F32, F64, I8, I32, I64, U32, U64, matrix, vector


@pytest.mark.parametrize(
    ("number", "scalar", "expected"),
    [
        (2**31, I32, -(2**31)),
        (-1, U32, 2**32 - 1),
        (200, I8, -56),
        (2**64 + 5, U64, 5),
        (-1.9, I32, -1),
        (1e30, I32, 2**31 - 1),
        (-math.inf, I64, -(2**63)),
        (math.nan, U32, 0),
        (0.25, BOOL, 1),
        (-0.0, BOOL, 0),
        (2**24 + 1, F32, 2.0**24),
        (2**24 + 3, F32, 2.0**24 + 4),
        (0.1, F32, 13421773 / 2**27),
        (1e39, F32, math.inf),
        (2.0**-150, F32, 0.0),
        (65519.0, F16, 65504.0),
        (-65520.0, F16, -math.inf),
        (0.1, F64, 0.1),
    ],
)
def test_fit(number, scalar, expected):
    result = fit(number, scalar)
    assert (result, type(result)) == (expected, type(expected))


@pytest.mark.parametrize(
    ("number", "scalar", "bits"),
    [(1.0, F32, 0x3F800000), (-2.0, F16, 0xC000), (math.inf, F64, 0x7FF << 52), (-0.0, F32, 1 << 31), (-1, I8, 0xFF)],
)
def test_bits(number, scalar, bits):
    assert to_bits(number, scalar) == bits
    assert repr(from_bits(bits, scalar)) == repr(number)


def test_a_matrix_is_held_by_columns():
    column = Constant(matrix(F32, 2, 3), [1.0, 2.0, 3.0, 4.0, 5.0, 6.0]).part(1)
    assert (column.type, column.numbers) == (vector(F32, 3), [4.0, 5.0, 6.0])


def test_rounding_to_a_single_agrees_with_numpy():
    chance = np.random.default_rng(5)
    singles = chance.integers(0, 0x7F800000, 2000, dtype=np.uint32).view(np.float32).astype(np.float64)
    ties = (singles + np.nextafter(singles.astype(np.float32), np.float32(0))) / 2
    doubles = np.concatenate([singles, ties, np.nextafter(singles, 0), singles * 2.0**-20, singles * 2.0**20])
    with np.errstate(over="ignore"):
        expected = doubles.astype(np.float32)
    assert [fit(-float(number), F32) for number in doubles] == (-expected).tolist()
