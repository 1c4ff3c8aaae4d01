"""The ops that work on one component at a time.

Operands have the op's own dtype, and NumPy keeps it when they meet a Python number, so nothing is ever widened by
accident. Where a result is undefined, it is what constant folding gives.
"""

from __future__ import annotations

import math
import operator
from collections.abc import Callable
from functools import partial
from typing import Final

import numpy as np

from shadeloom.ir import ops
from shadeloom.ir.op import Op
from shadeloom.run.lanes import Lane, select, varies

_LEAST_NORMAL_HALF: Final = 2.0**-14
_WIDEST_EXPONENT: Final = 4096


def unsigned(x: Lane) -> Lane:
    """The same bits."""
    return x.view(f"u{x.itemsize}")


def _bits(x: Lane) -> int:
    return int(x.itemsize * 8)


def _truncating_div(x: Lane, y: Lane) -> Lane:
    return x // y if x.dtype.kind == "u" else (x - np.fmod(x, y)) // y


def _integer_rem(x: Lane, y: Lane) -> Lane:
    return x - y * _truncating_div(x, y)


def _mul_high(x: Lane, y: Lane) -> Lane:
    if x.itemsize < 8:
        wide = f"{x.dtype.kind}8"
        return (x.astype(wide) * y.astype(wide) >> _bits(x)).astype(x.dtype)
    low = (1 << 32) - 1
    a, b = unsigned(x), unsigned(y)
    middle = (a >> 32) * (b & low) + ((a & low) * (b & low) >> 32)
    high = (a >> 32) * (b >> 32) + (middle >> 32) + ((a & low) * (b >> 32) + (middle & low) >> 32)
    return high if x.dtype.kind == "u" else high.view(x.dtype) - (y & x >> 63) - (x & y >> 63)


def _distance_of_shift(x: Lane, count: Lane) -> Lane:
    return (count & (_bits(x) - 1)).astype(x.dtype)


def _bit_count(x: Lane) -> Lane:
    return np.bitwise_count(unsigned(x)).astype(np.int32)


def _bit_reverse(x: Lane) -> Lane:
    bits, ones, width = unsigned(x), (1 << _bits(x)) - 1, 1
    while width < _bits(x):
        lower_halves = ones // ((1 << width) + 1)
        bits = (bits & lower_halves) << width | bits >> width & lower_halves
        width *= 2
    return bits.view(x.dtype)


def find_lsb(x: Lane) -> Lane:
    return select(x == 0, np.int32(-1), _bit_count(~x & (x - 1)))


def find_msb(x: Lane) -> Lane:
    bits = unsigned(x ^ x >> (_bits(x) - 1) if x.dtype.kind == "i" else x)
    for power in range(_bits(x).bit_length() - 1):
        bits = bits | bits >> (1 << power)
    return _bit_count(bits) - 1


def _quantize_half(x: Lane) -> Lane:
    half = x.astype(np.float16).astype(x.dtype)
    return select(abs(half) < _LEAST_NORMAL_HALF, np.copysign(x.dtype.type(0), x), half)


def _ldexp(x: Lane, exponent: Lane) -> Lane:
    return np.ldexp(x, np.clip(exponent.astype(np.int64), -_WIDEST_EXPONENT, _WIDEST_EXPONENT).astype(np.int32))


def _fma(x: Lane, y: Lane, z: Lane) -> Lane:
    """A double holds the product of two floats exactly."""
    return (x.astype(np.float64) * y + z).astype(x.dtype)


def _smoothstep(low: Lane, high: Lane, x: Lane) -> Lane:
    t = _clamp((x - low) / (high - low), x.dtype.type(0), x.dtype.type(1))
    return t * t * (3 - 2 * t)


def _extreme(choose: np.ufunc, x: Lane, y: Lane) -> Lane:
    """NumPy compares two arrays three times as fast as an array and a scalar."""
    if type(x) is type(y):
        return choose(x, y)
    array, scalar = (x, y) if type(x) is np.ndarray else (y, x)
    result = np.empty(len(array), array.dtype)
    result.fill(scalar)
    return choose(array, result, out=result)


_minimum: Final = partial(_extreme, np.fmin)
_maximum: Final = partial(_extreme, np.fmax)


def _clamp(x: Lane, low: Lane, high: Lane) -> Lane:
    return _minimum(_maximum(x, low), high)


def _and(x: Lane, y: Lane) -> Lane:
    """Between bools, NumPy is slower still with a scalar."""
    return select(x, y, x) if not varies(x) else select(y, x, y) if not varies(y) else x & y


def _or(x: Lane, y: Lane) -> Lane:
    return select(x, x, y) if not varies(x) else select(y, y, x) if not varies(y) else x | y


def _subtract(x: Lane, y: Lane) -> Lane:
    """Vectors are often moved along one axis only."""
    return x if type(y) is not np.ndarray and not y and math.copysign(1, y) > 0 else x - y


# Of a NaN and a number, `min`, `max` and `clamp` choose the number, as graphics processors do.
_ON_ANY: Final[dict[Op, Callable[..., Lane]]] = {
    ops.EXPECT: lambda x, likely: x,
    ops.NEG: operator.neg,
    ops.ADD: operator.add,
    ops.SUB: _subtract,
    ops.MUL: operator.mul,
    ops.DIV: operator.truediv,
    ops.REM: np.fmod,
    ops.FLOOR_MOD: lambda x, y: x - y * np.floor(x / y),
    ops.MUL_HIGH: _mul_high,
    ops.ABS: operator.abs,
    ops.SIGN: lambda x: (x > 0).astype(x.dtype) - (x < 0),
    ops.MIN: _minimum,
    ops.MAX: _maximum,
    ops.CLAMP: _clamp,
    ops.NUMBER_MIN: _minimum,
    ops.NUMBER_MAX: _maximum,
    ops.NUMBER_CLAMP: _clamp,
    ops.EQ: operator.eq,
    ops.NE: operator.ne,
    ops.ORDERED_NE: lambda x, y: (x < y) | (x > y),
    ops.LT: operator.lt,
    ops.LE: operator.le,
    ops.GT: operator.gt,
    ops.GE: operator.ge,
    ops.IS_NAN: np.isnan,
    ops.IS_INF: np.isinf,
    ops.NOT: operator.invert,
    ops.AND: _and,
    ops.OR: _or,
    ops.BIT_NOT: operator.invert,
    ops.BIT_AND: operator.and_,
    ops.BIT_OR: operator.or_,
    ops.BIT_XOR: operator.xor,
    ops.SHL: lambda x, count: x << _distance_of_shift(x, count),
    ops.SHR: lambda x, count: x >> _distance_of_shift(x, count),
    ops.BIT_COUNT: _bit_count,
    ops.BIT_REVERSE: _bit_reverse,
    ops.FIND_LSB: find_lsb,
    ops.FIND_MSB: find_msb,
    ops.FLOOR: np.floor,
    ops.CEIL: np.ceil,
    ops.TRUNC: np.trunc,
    ops.ROUND: np.rint,
    ops.ROUND_EVEN: np.rint,
    ops.FRACT: lambda x: x - np.floor(x),
    ops.MODF_FRACT: lambda x: np.modf(x)[0],
    ops.FREXP_FRACT: lambda x: np.frexp(x)[0],
    ops.FREXP_EXP: lambda x: np.frexp(x)[1],
    ops.LDEXP: _ldexp,
    ops.QUANTIZE_HALF: _quantize_half,
    ops.FMA: _fma,
    ops.MIX: lambda x, y, weight: x * (1 - weight) + y * weight,
    ops.STEP: lambda edge, x: (~(x < edge)).astype(x.dtype),
    ops.SMOOTHSTEP: _smoothstep,
    ops.RADIANS: lambda x: x * (math.pi / 180),
    ops.DEGREES: lambda x: x * (180 / math.pi),
    ops.SIN: np.sin,
    ops.COS: np.cos,
    ops.TAN: np.tan,
    ops.ASIN: np.arcsin,
    ops.ACOS: np.arccos,
    ops.ATAN: np.arctan,
    ops.ATAN2: np.arctan2,
    ops.SINH: np.sinh,
    ops.COSH: np.cosh,
    ops.TANH: np.tanh,
    ops.ASINH: np.arcsinh,
    ops.ACOSH: np.arccosh,
    ops.ATANH: np.arctanh,
    ops.POW: np.power,
    ops.EXP: np.exp,
    ops.EXP2: np.exp2,
    ops.LOG: np.log,
    ops.LOG2: np.log2,
    ops.SQRT: np.sqrt,
    ops.INVERSE_SQRT: lambda x: 1 / np.sqrt(x),
}
_ON_INTEGERS: Final[dict[Op, Callable[..., Lane]]] = {
    ops.DIV: _truncating_div,
    ops.REM: _integer_rem,
    ops.FLOOR_MOD: np.remainder,
}
OPS: Final = frozenset(_ON_ANY)


def component_function(op: Op, is_integer: bool) -> Callable[..., Lane]:
    return _ON_INTEGERS[op] if is_integer and op in _ON_INTEGERS else _ON_ANY[op]
