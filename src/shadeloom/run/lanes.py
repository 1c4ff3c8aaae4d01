"""Numbers and masks that have a value in each lane.

A *lane value* is an array with an element for each lane, or a NumPy scalar if all lanes agree. It is never changed in
place, and never an array without dimensions. A shader's value is a flat tuple of these, one for each scalar in it.

A *mask* is a lane value of bools. An array that serves as one has some lane set: the empty mask is `NONE`.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator
from typing import Any, Final, TypeAlias

import numpy as np

Lane: TypeAlias = Any
Mask: TypeAlias = Any
Parts: TypeAlias = tuple[Lane, ...]
Dense: TypeAlias = np.ndarray[Any, Any]

ALL: Final = np.True_
NONE: Final = np.False_


def varies(value: object) -> bool:
    return type(value) is np.ndarray


def select(condition: Lane, if_true: Lane, if_false: Lane) -> Lane:
    if type(condition) is np.ndarray:
        return if_true if if_true is if_false else np.where(condition, if_true, if_false)
    return if_true if condition else if_false


def as_mask(condition: Lane) -> Mask:
    if not varies(condition):
        return ALL if condition else NONE
    count = np.count_nonzero(condition)
    return NONE if count == 0 else ALL if count == len(condition) else condition


def both(mask: Mask, condition: Lane) -> Mask:
    if not varies(condition):
        return mask if condition else NONE
    if not varies(mask):
        return as_mask(condition) if mask else NONE
    return as_mask(mask & condition)


def either(first: Mask, second: Mask) -> Mask:
    if first is NONE or second is ALL:
        return second
    if second is NONE or first is ALL:
        return first
    return as_mask(first | second)


def first_lane(mask: Mask) -> int:
    return int(mask.argmax()) if varies(mask) else 0


def at_lane(value: Lane, lane: Any) -> Lane:
    """The value in one lane, or in those that an array of indices or a mask picks."""
    return value[lane] if type(value) is np.ndarray else value


def spread(value: Lane, count: int) -> Dense:
    """As an array, whether or not it varies."""
    return value if type(value) is np.ndarray else np.full(count, value)


def positions(mask: Mask, count: int) -> Dense:
    return np.flatnonzero(mask) if varies(mask) else np.arange(count if mask else 0)


def distinct(value: Lane, mask: Mask) -> Iterator[tuple[int, Mask]]:
    """Each integer that some lane of the mask has, with those lanes."""
    if not varies(value):
        yield int(value), mask
    elif mask is not NONE:
        for number in np.unique(value[mask] if varies(mask) else value).tolist():
            yield number, both(mask, value == number)


def merge(mask: Mask, new: Parts, old: Parts) -> Parts:
    return tuple([select(mask, ours, theirs) for ours, theirs in zip(new, old, strict=True)])


class Runs:
    """The stretches of equal keys in a sorted array."""

    def __init__(self, keys: Dense) -> None:
        self.is_first = np.concatenate([[True], keys[1:] != keys[:-1]])
        self.firsts = np.flatnonzero(self.is_first)
        self.lasts = np.append(self.firsts[1:], len(keys)) - 1
        self.numbers = np.cumsum(self.is_first) - 1  # of the run that each element is in

    def scan(self, combine: Callable[[Lane, Lane], Lane], values: Dense) -> Dense:
        """Combine each value with those before it in its run, by doubling the distance that has been covered."""
        totals = values.copy()
        distance = 1
        longest = (self.lasts - self.firsts).max() + 1
        while distance < longest:
            is_same_run = self.numbers[distance:] == self.numbers[:-distance]
            combined = combine(totals[:-distance], totals[distance:])
            totals[distance:] = np.where(is_same_run, combined, totals[distance:])
            distance *= 2
        return totals
