"""A type as the flat list of its *leaves*: the scalars and handles in it, in order, matrices column by column.

In a buffer, offsets count bytes and follow the type's layout. Everywhere else they count leaves.
"""

from __future__ import annotations

from collections.abc import Sequence
from itertools import accumulate
from typing import Any, Final, TypeAlias

import numpy as np

from shadeloom.run.lanes import Lane, Parts
from shadeloom.types.constants import Constant
from shadeloom.types.core import Array, Kind, Matrix, Struct, Type, part_count, part_type

DType: TypeAlias = np.dtype[Any]

HANDLE: Final = np.dtype(np.int64)
BOOL: Final = np.dtype(np.bool_)
_LETTERS: Final = {Kind.INT: "i", Kind.UINT: "u", Kind.FLOAT: "f"}


def dtype_of(type: Type) -> DType:
    """Of each leaf of a scalar, vector, matrix or opaque type."""
    if type.kind in _LETTERS:
        return np.dtype(f"{_LETTERS[type.kind]}{type.bit_size // 8}")
    if type.kind is Kind.ATOMIC_UINT:
        return np.dtype(np.uint32)
    return BOOL if type.kind is Kind.BOOL else HANDLE


def stored_dtype(dtype: DType) -> DType:
    """In memory a bool is a word."""
    return np.dtype(np.uint32) if dtype == BOOL else dtype


class Shape:
    """The dtype of each leaf, and its offset from the start of the value."""

    def __init__(self, leaves: list[tuple[DType, int]]) -> None:
        self.leaves = leaves
        self.count = len(leaves)
        self.zeros: Parts = tuple([dtype.type(0) for dtype, _ in leaves])

    def fit(self, numbers: Sequence[Lane]) -> Parts:
        """As a value with these dtypes. Leaves that are missing are zero, and those that are spare are dropped."""
        given = [np.asarray(leaf).astype(zero.dtype)[()] for leaf, zero in zip(numbers, self.zeros, strict=False)]
        return (*given, *self.zeros[len(given) :])


class Shapes:
    """Works out each type once."""

    def __init__(self) -> None:
        self._counts: dict[Type, int] = {}
        self._starts: dict[Struct, list[int]] = {}  # the first leaf of each member
        self._shapes: dict[tuple[Type, bool, int], Shape] = {}

    def count(self, type: Type) -> int:
        """How many leaves it has."""
        if type not in self._counts:
            if isinstance(type, Struct):
                self._counts[type] = sum(self.count(field.type) for field in type.fields)
            elif isinstance(type, Array):
                self._counts[type] = type.length * self.count(type.element)
            else:
                self._counts[type] = 0 if type.kind is Kind.VOID else max(type.components, 1)
        return self._counts[type]

    def of(self, type: Type, in_bytes: bool = False, spacing: int = 0) -> Shape:
        key = (type, in_bytes, spacing)
        if key not in self._shapes:
            leaves: list[tuple[DType, int]] = []
            self._list_leaves(type, in_bytes, spacing, 0, leaves)
            self._shapes[key] = Shape(leaves)
        return self._shapes[key]

    def offset(self, whole: Type, index: int, in_bytes: bool = False, spacing: int = 0) -> int:
        """Of a part. `spacing` is the bytes between the components of a vector, if they are not side by side."""
        if isinstance(whole, Struct):
            if in_bytes:
                return whole.fields[index].offset or 0
            if whole not in self._starts:
                self._starts[whole] = [0, *accumulate(self.count(field.type) for field in whole.fields)]
            return self._starts[whole][index]
        if not in_bytes:
            return index * self.count(part_type(whole, 0))
        if isinstance(whole, Array) or (isinstance(whole, Matrix) and not whole.row_major):
            return index * whole.stride
        return index * (spacing or stored_dtype(dtype_of(whole)).itemsize)

    def byte_size(self, type: Type, spacing: int = 0) -> int:
        """Up to the end of the last leaf of a laid-out type. A runtime-sized array has none."""
        count = part_count(type)
        if type.is_scalar:
            return stored_dtype(dtype_of(type)).itemsize
        indices = range(count) if isinstance(type, Struct) else range(count)[-1:]
        ends = [
            self.offset(type, index, True, spacing) + size
            for index in indices
            if (size := self.byte_size(part_type(type, index), spacing_of_parts(type)))
        ]
        return max(ends, default=0)

    def parts_of(self, value: Constant) -> Parts:
        if value.numbers:
            return tuple(map(dtype_of(value.type).type, value.numbers))
        if value.is_null:
            return self.of(value.type).zeros
        return tuple([leaf for item in value.items for leaf in self.parts_of(item)])

    def _list_leaves(self, type: Type, in_bytes: bool, spacing: int, at: int, found: list[tuple[DType, int]]) -> None:
        if isinstance(type, Struct | Array) or type.components > 1:
            for index in range(part_count(type)):
                offset = at + self.offset(type, index, in_bytes, spacing)
                self._list_leaves(part_type(type, index), in_bytes, spacing_of_parts(type), offset, found)
        elif type.kind is not Kind.VOID:
            found.append((dtype_of(type), at))


def spacing_of_parts(whole: Type) -> int:
    """The components of a row-major matrix's column lie a stride apart."""
    return whole.stride if isinstance(whole, Matrix) and whole.row_major else 0


def span_of(shapes: Shapes, whole: Type, path: tuple[int, ...]) -> slice:
    """The leaves of the part that some indices lead to."""
    start = 0
    for index in path:
        start += shapes.offset(whole, index)
        whole = part_type(whole, index)
    return slice(start, start + shapes.count(whole))
