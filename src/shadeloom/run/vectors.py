"""The ops that mix the components of their operands: geometry, linear algebra, bit fields and packing."""

from __future__ import annotations

import math
import operator
from collections.abc import Callable
from functools import partial, reduce
from typing import Final, TypeAlias

import numpy as np

from shadeloom.ir import ops
from shadeloom.ir.module import Inst
from shadeloom.ir.op import Op
from shadeloom.run.arithmetic import unsigned
from shadeloom.run.lanes import Lane, Parts, select
from shadeloom.run.shapes import DType, dtype_of

Kernel: TypeAlias = Callable[..., Parts]

_WORD: Final = np.dtype(np.uint32)


def _dot(xs: Parts, ys: Parts) -> Lane:
    total = xs[0] * ys[0]
    for index in range(1, len(xs)):
        total += xs[index] * ys[index]
    return total


def _length(xs: Parts) -> Parts:
    return (abs(xs[0]) if len(xs) == 1 else np.sqrt(_dot(xs, xs)),)


def _normalize(xs: Parts) -> Parts:
    (length,) = _length(xs)
    return tuple([x / length for x in xs])


def _cross(a: Parts, b: Parts) -> Parts:
    return a[1] * b[2] - b[1] * a[2], a[2] * b[0] - b[2] * a[0], a[0] * b[1] - b[0] * a[1]


def _face_forward(normal: Parts, incident: Parts, reference: Parts) -> Parts:
    is_facing = _dot(reference, incident) < 0
    return tuple([select(is_facing, x, -x) for x in normal])


def _reflect(incident: Parts, normal: Parts) -> Parts:
    twice = 2 * _dot(normal, incident)
    return tuple([i - twice * n for i, n in zip(incident, normal, strict=True)])


def _refract(incident: Parts, normal: Parts, ratio: Parts) -> Parts:
    eta, cosine = ratio[0], _dot(normal, incident)
    k = 1 - eta * eta * (1 - cosine * cosine)
    along_normal, is_reflected, zero = eta * cosine + np.sqrt(k), k < 0, eta.dtype.type(0)
    return tuple(
        [select(is_reflected, zero, eta * i - along_normal * n) for i, n in zip(incident, normal, strict=True)]
    )


def _matmul(inner: int, left: Parts, right: Parts) -> Parts:
    rows = len(left) // inner
    columns = [right[start : start + inner] for start in range(0, len(right), inner)]
    return tuple([_dot(left[row::rows], column) for column in columns for row in range(rows)])


def _transpose(rows: int, matrix: Parts) -> Parts:
    return tuple([leaf for row in range(rows) for leaf in matrix[row::rows]])


def _cofactor(matrix: Parts, column: int, row: int) -> Lane:
    size = math.isqrt(len(matrix))
    minor = _determinant(tuple([x for at, x in enumerate(matrix) if at // size != column and at % size != row]))
    return -minor if (column + row) % 2 else minor


def _determinant(matrix: Parts) -> Lane:
    size = math.isqrt(len(matrix))
    return matrix[0] if size == 1 else _dot(matrix[:size], tuple([_cofactor(matrix, 0, row) for row in range(size)]))


def _inverse(matrix: Parts) -> Parts:
    size, whole = math.isqrt(len(matrix)), _determinant(matrix)
    return tuple([_cofactor(matrix, at % size, at // size) / whole for at in range(len(matrix))])


def _bit_range(model: Lane, offset: Parts, count: Parts) -> tuple[Lane, Lane]:
    """Clipped to the type of `model`. NumPy shifts all bits out where the distance is the whole width."""
    width = model.itemsize * 8
    first = np.clip(offset[0].astype(np.int64), 0, width)
    return first.astype(model.dtype), np.clip(count[0].astype(np.int64), 0, width - first).astype(model.dtype)


def _bitfield_extract(value: Parts, offset: Parts, count: Parts) -> Parts:
    first, length = _bit_range(value[0], offset, count)
    spare = value[0].itemsize * 8 - length
    return tuple([x >> first << spare >> spare for x in value])


def _bitfield_insert(base: Parts, field: Parts, offset: Parts, count: Parts) -> Parts:
    first, length = _bit_range(base[0], offset, count)
    mask = ~(~base[0].dtype.type(0) << length) << first
    return tuple([old & ~mask | new << first & mask for old, new in zip(base, field, strict=True)])


def recast(dtype: DType, value: Parts) -> Parts:
    """The same bits as other numbers. The first component has the lowest."""
    size, wanted = value[0].itemsize, dtype.itemsize
    if size == wanted:
        return tuple([x.view(dtype) for x in value])
    word = f"u{wanted}"
    if size > wanted:
        shifts = range(0, 8 * size, 8 * wanted)
        return tuple([(unsigned(x) >> shift).astype(word).view(dtype) for x in value for shift in shifts])
    group = wanted // size
    placed = [unsigned(x).astype(word) << (8 * size * (at % group)) for at, x in enumerate(value)]
    return tuple([reduce(operator.or_, placed[at : at + group]).view(dtype) for at in range(0, len(value), group)])


def _integer_dot(dtype: DType, left: Parts, right: Parts, addend: Parts = ()) -> Parts:
    """A scalar packs four bytes. Adding the addend saturates."""
    factors = [recast(np.dtype(f"{xs[0].dtype.kind}1"), xs) if len(xs) == 1 else xs for xs in (left, right)]
    total = _dot(*[tuple([x.astype(dtype) for x in xs]) for xs in factors])
    if not addend:
        return (total,)
    limits = np.iinfo(dtype)
    least, most = limits.min - np.minimum(addend[0], 0), limits.max - np.maximum(addend[0], 0)
    return (np.minimum(np.maximum(total, least), most) + addend[0],)


def to_normalized(dtype: DType, x: Lane) -> Lane:
    """A float as the integer of a unorm or snorm format."""
    clamped = np.clip(select(np.isnan(x), x.dtype.type(0), x), -1 if dtype.kind == "i" else 0, 1)
    return np.rint(clamped * np.iinfo(dtype).max).astype(dtype)


def from_normalized(x: Lane) -> Lane:
    return np.maximum(x.astype(np.float32) / np.iinfo(x.dtype).max, -1)


def _packing(field: str) -> Kernel:
    return lambda value: recast(_WORD, tuple([to_normalized(np.dtype(field), x) for x in value]))


def _unpacking(field: str) -> Kernel:
    return lambda value: tuple(map(from_normalized, recast(np.dtype(field), value)))


_KERNELS: Final[dict[Op, Kernel]] = {
    ops.ANY: lambda xs: (reduce(operator.or_, xs),),
    ops.ALL: lambda xs: (reduce(operator.and_, xs),),
    ops.SAME: lambda xs, ys: (reduce(operator.and_, map(operator.eq, xs, ys), np.True_),),
    ops.SCALE: lambda xs, factor: tuple([x * factor[0] for x in xs]),
    ops.DOT: lambda xs, ys: (_dot(xs, ys),),
    ops.CROSS: _cross,
    ops.LENGTH: _length,
    ops.DISTANCE: lambda xs, ys: _length(tuple(map(operator.sub, xs, ys))),
    ops.NORMALIZE: _normalize,
    ops.FACE_FORWARD: _face_forward,
    ops.REFLECT: _reflect,
    ops.REFRACT: _refract,
    ops.OUTER_PRODUCT: lambda column, row: tuple([x * y for y in row for x in column]),
    ops.DETERMINANT: lambda matrix: (_determinant(matrix),),
    ops.INVERSE: _inverse,
    ops.BITFIELD_EXTRACT: _bitfield_extract,
    ops.BITFIELD_INSERT: _bitfield_insert,
    ops.PACK_UNORM_2X16: _packing("u2"),
    ops.PACK_SNORM_2X16: _packing("i2"),
    ops.PACK_UNORM_4X8: _packing("u1"),
    ops.PACK_SNORM_4X8: _packing("i1"),
    ops.PACK_HALF_2X16: lambda value: recast(_WORD, tuple([x.astype(np.float16) for x in value])),
    ops.UNPACK_UNORM_2X16: _unpacking("u2"),
    ops.UNPACK_SNORM_2X16: _unpacking("i2"),
    ops.UNPACK_UNORM_4X8: _unpacking("u1"),
    ops.UNPACK_SNORM_4X8: _unpacking("i1"),
    ops.UNPACK_HALF_2X16: lambda value: tuple([x.astype(np.float32) for x in recast(np.dtype("f2"), value)]),
}
OPS: Final = frozenset([*_KERNELS, ops.MATMUL, ops.TRANSPOSE, ops.INTEGER_DOT])


def kernel_of(inst: Inst) -> Kernel:
    if inst.op is ops.MATMUL:
        return partial(_matmul, inst.args[1].type.rows)
    if inst.op is ops.TRANSPOSE:
        return partial(_transpose, inst.args[0].type.rows)
    if inst.op is ops.INTEGER_DOT:
        return partial(_integer_dot, dtype_of(inst.type))
    return _KERNELS[inst.op]
