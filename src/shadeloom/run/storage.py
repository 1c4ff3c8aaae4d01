"""Where variables keep their values.

A small variable is a `Cell`: a tuple of lane values, so a load costs nothing and what is uniform stays a scalar. All
else is `Memory`, which lanes reach by address: buffers, uniforms, shared variables and large local arrays.

Through an index that is out of range, loads give zero and stores do nothing.
"""

from __future__ import annotations

from typing import Final, TypeAlias

import numpy as np

from shadeloom.run.lanes import ALL, NONE, Dense, Lane, Mask, Parts, both, distinct, merge, select, varies
from shadeloom.run.shapes import BOOL, DType, Shape, stored_dtype
from shadeloom.types.core import HAS_64_BITS, HAS_OPAQUE, Kind, Type, without_arrays

MOST_LEAVES_IN_CELL: Final = 64
BLOCK_STRIDE: Final = 1 << 40  # between the offsets of the blocks in an array of them


class Cell:
    """`shadow` is for the checked mode: storage of the same shape, which says what has been written.

    A cell that collects a result `is_blank` until some lanes give theirs, which they can do without a mask.
    """

    __slots__ = ("is_blank", "parts", "shadow")

    def __init__(self, parts: Parts, is_blank: bool = False) -> None:
        self.parts = parts
        self.is_blank = is_blank
        self.shadow: Cell | None = None

    def load(self, offset: Lane, shape: Shape, mask: Mask) -> Parts:
        if type(offset) is int:
            return self.parts[offset : offset + shape.count]
        if not any(map(varies, self.parts)):
            return tuple([self._table(dtype).take(offset + leaf) for dtype, leaf in shape.leaves])
        found = shape.zeros
        for start, lanes in distinct(offset, mask):
            found = merge(lanes, self.parts[start : start + shape.count], found)
        return found

    def store(self, offset: Lane, shape: Shape, value: Parts, mask: Mask) -> None:
        if type(offset) is not int:
            for start, lanes in distinct(offset, mask):
                self.store(start, shape, value, lanes)
            return
        old, end = self.parts, offset + shape.count
        self.parts = old[:offset] + (value if mask is ALL else merge(mask, value, old[offset:end])) + old[end:]

    def _table(self, dtype: DType) -> Dense:
        return np.array([leaf if leaf.dtype == dtype else 0 for leaf in self.parts], dtype)


class Memory:
    """Bytes, of which an offset counts `unit` at a time. Helper invocations write only what is private to them."""

    def __init__(self, data: Dense, unit: int = 1, is_private: bool = False) -> None:
        self.data = data
        self.unit = unit
        self.is_private = is_private
        self.shadow: Memory | None = None
        self._views: dict[DType, Dense] = {}

    @staticmethod
    def of_leaves(type: Type, count: int, is_private: bool = False) -> Memory:
        """Zeros, with room for `count` leaves of that type."""
        is_wide = type.contents & (HAS_64_BITS | HAS_OPAQUE) and without_arrays(type).kind is not Kind.ATOMIC_UINT
        unit = 8 if is_wide else 4
        return Memory(np.zeros(count * unit, np.uint8), unit, is_private)

    def locate(self, dtype: DType, offset: Lane) -> tuple[Dense, Lane]:
        """The memory as an array of such leaves, and the index in it of an offset."""
        view = self._views.get(dtype)
        if view is None:
            stored = stored_dtype(dtype)
            whole = self.data[: len(self.data) - len(self.data) % stored.itemsize].view(stored)
            view = self._views[dtype] = whole[:: max(self.unit // stored.itemsize, 1)]
        return view, offset >> (view.itemsize.bit_length() - 1) if self.unit == 1 else offset

    def make_room(self, size: int) -> None:
        """Before a run: have at least so many bytes, and let them be written."""
        if size > len(self.data) or not self.data.flags.writeable:
            self.data = np.concatenate([self.data, np.zeros(max(size - len(self.data), 0), np.uint8)])
            self._views = {}

    def size_at(self, offset: Lane) -> Lane:
        """How many bytes there are from an offset on."""
        return len(self.data) - offset

    def load(self, offset: Lane, shape: Shape, mask: Mask) -> Parts:
        found = []
        for dtype, start in shape.leaves:
            view, index = self.locate(dtype, offset + start if start else offset)
            leaf = view[index]
            found.append(leaf != 0 if dtype is BOOL else leaf)
        return tuple(found)

    def store(self, offset: Lane, shape: Shape, value: Parts, mask: Mask) -> None:
        """Where lanes write to one place, the last of them wins."""
        if mask is not ALL:
            offset = offset[mask] if varies(offset) else offset
            value = tuple([leaf[mask] if varies(leaf) else leaf for leaf in value])
        for (dtype, start), leaf in zip(shape.leaves, value, strict=True):
            view, index = self.locate(dtype, offset + start if start else offset)
            view[index] = leaf[-1] if varies(leaf) and not varies(index) else leaf


class Blocks:
    """An array of blocks, each with memory of its own."""

    is_private = False
    shadow = None

    def __init__(self, members: list[Memory]) -> None:
        self.members = members

    def split(self, offset: Lane, mask: Mask) -> list[tuple[Memory, Lane, Mask]]:
        """Each block that lanes point into, with their offsets in it, and those lanes."""
        within = offset % BLOCK_STRIDE
        return [
            (self.members[number], select(lanes, within, 0), lanes)
            for number, lanes in distinct(offset // BLOCK_STRIDE, mask)
        ]

    def size_at(self, offset: Lane) -> Lane:
        sizes = np.array([len(member.data) for member in self.members])
        return sizes[offset // BLOCK_STRIDE] - offset % BLOCK_STRIDE

    def load(self, offset: Lane, shape: Shape, mask: Mask) -> Parts:
        found = shape.zeros
        for member, within, lanes in self.split(offset, mask):
            found = merge(lanes, member.load(within, shape, lanes), found)
        return found

    def store(self, offset: Lane, shape: Shape, value: Parts, mask: Mask) -> None:
        for member, within, lanes in self.split(offset, mask):
            member.store(within, shape, value, lanes)


Storage: TypeAlias = Cell | Memory | Blocks


class Place:
    """A pointer. `offset` is an int or an array. Where `valid` is false an index was out of range, and counted as 0."""

    __slots__ = ("offset", "storage", "valid")

    def __init__(self, storage: Storage, offset: Lane = 0, valid: Mask = ALL) -> None:
        self.storage = storage
        self.offset = offset
        self.valid = valid

    def load(self, shape: Shape, mask: Mask) -> Parts:
        if self.valid is ALL:
            return self.storage.load(self.offset, shape, mask)
        mask = both(mask, self.valid)
        if mask is NONE:
            return shape.zeros
        return merge(self.valid, self.storage.load(self.offset, shape, mask), shape.zeros)

    def store(self, shape: Shape, value: Parts, mask: Mask) -> None:
        if self.valid is not ALL:
            mask = both(mask, self.valid)
        if mask is not NONE:
            self.storage.store(self.offset, shape, value, mask)


def lane_variable(type: Type, leaves: int, zeros: Parts | None, count: int) -> Place:
    """A variable of which each of `count` lanes has its own. `zeros` is given if it is small enough for a cell."""
    if zeros is not None:
        return Place(Cell(zeros))
    return Place(Memory.of_leaves(type, leaves * count, True), np.arange(count) * leaves if count > 1 else 0)
