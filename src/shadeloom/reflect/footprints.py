"""How many bytes a laid-out public type takes. Its offsets and strides are given, so no layout rule is needed."""

from __future__ import annotations

from typing import Final

from shadeloom.reflect.sizes import UNIFORM_GRANULE
from shadeloom.types.layouts import round_up
from shadeloom.types.public import Array, Matrix, Type, Vector

_HANDLE_BYTES: Final = 8


def host_size(block: Type, *, is_uniform: bool) -> int:
    return round_up(footprint(block), UNIFORM_GRANULE if is_uniform else 1)


def footprint(type: Type, runtime_length: int = 0) -> int:
    """Up to the furthest end of any field, with a whole stride for each element of an array or vector of a matrix."""
    return _footprint(type, runtime_length, {})


def _footprint(type: Type, runtime_length: int, known: dict[Type, int]) -> int:
    if isinstance(type, Array):
        return (type.length or runtime_length) * (type.stride or _footprint(type.element, 0, known))
    if isinstance(type, Matrix):
        return (type.rows if type.row_major else type.columns) * type.stride or type.components * type.bit_size // 8
    if not type.has_fields:
        return type.rows * (4 if type.is_bool else type.bit_size // 8) or _HANDLE_BYTES
    if type not in known:
        ends = [(field.offset or 0) + _footprint(field.type, runtime_length, known) for field in type.fields]
        known[type] = max(ends, default=0)
    return known[type]


def stride_of(array: Array) -> int:
    return array.stride or footprint(array.element)


def as_vectors(matrix: Matrix) -> Array:
    """The array that a matrix is in memory: of its columns, or of its rows if it is row-major."""
    count, length = (matrix.rows, matrix.columns) if matrix.row_major else (matrix.columns, matrix.rows)
    return Array(Vector(matrix.scalar, length), count, matrix.stride)
