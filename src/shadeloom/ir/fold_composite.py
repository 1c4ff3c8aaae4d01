"""The value of each op that makes constants, takes them apart or changes their type."""

from __future__ import annotations

import math
from typing import Final

from shadeloom.ir.fold_scalar import eq
from shadeloom.types.constants import FALSE, TRUE, Constant, Number, fit, from_bits, to_bits
from shadeloom.types.core import Type, part_count

_MOST_COPIED_PARTS: Final = 64


def copy(type: Type, args: list[Constant], literals: tuple[int, ...]) -> Constant:
    return args[0]


def construct(type: Type, args: list[Constant], literals: tuple[int, ...]) -> Constant:
    if not type.components:
        return Constant(type, [], args)
    numbers: list[Number] = []
    for arg in args:
        numbers.extend(arg.numbers)
    return Constant(type, numbers)


def splat(type: Type, args: list[Constant], literals: tuple[int, ...]) -> Constant:
    return Constant(type, args[0].numbers * type.components)


def extract(type: Type, args: list[Constant], literals: tuple[int, ...]) -> Constant:
    part = args[0]
    for index in literals:
        part = part.part(index)
    return part


def insert(type: Type, args: list[Constant], literals: tuple[int, ...]) -> Constant | None:
    return _with_part(args[0], literals, args[1])


def _with_part(whole: Constant, path: tuple[int, ...], part: Constant) -> Constant | None:
    """None where the path goes through something long: a chain of inserts would copy all its items for each."""
    if not path:
        return part
    changed = None if part_count(whole.type) > _MOST_COPIED_PARTS else _with_part(whole.part(path[0]), path[1:], part)
    if changed is None:
        return None
    parts = [whole.part(index) for index in range(part_count(whole.type))]
    parts[path[0]] = changed
    return construct(whole.type, parts, ())


def insert_dynamic(type: Type, args: list[Constant], literals: tuple[int, ...]) -> Constant | None:
    index = args[2].integer
    return _with_part(args[0], (index,), args[1]) if 0 <= index < type.components else None


def extract_dynamic(type: Type, args: list[Constant], literals: tuple[int, ...]) -> Constant | None:
    index = args[1].integer
    return args[0].part(index) if 0 <= index < args[0].type.components else None


def swizzle(type: Type, args: list[Constant], literals: tuple[int, ...]) -> Constant:
    return Constant(type, [args[0].numbers[index] for index in literals])


def select(type: Type, args: list[Constant], literals: tuple[int, ...]) -> Constant:
    conditions = args[0].numbers
    if len(conditions) == 1:
        return args[1 if conditions[0] else 2]
    return Constant(type, [args[1 if conditions[i] else 2].numbers[i] for i in range(len(conditions))])


def convert(type: Type, args: list[Constant], literals: tuple[int, ...]) -> Constant:
    return Constant(type, [fit(number, type.scalar) for number in args[0].numbers])


def bitcast(type: Type, args: list[Constant], literals: tuple[int, ...]) -> Constant | None:
    if not type.components:
        return None  # a reference
    source = args[0].type.scalar
    bits = 0
    for place, number in enumerate(args[0].numbers):
        bits |= to_bits(number, source) << (place * source.bit_size)
    size = type.bit_size
    numbers = [from_bits((bits >> (place * size)) % (1 << size), type.scalar) for place in range(type.components)]
    for place, number in enumerate(numbers):
        if math.isnan(number) and to_bits(number, type.scalar) != (bits >> (place * size)) % (1 << size):
            return None  # a Python float could not keep this NaN's payload
    return Constant(type, numbers)


def same(type: Type, args: list[Constant], literals: tuple[int, ...]) -> Constant:
    return TRUE if _equal(args[0], args[1], set()) else FALSE


def _equal(left: Constant, right: Constant, known: set[tuple[Constant, Constant]]) -> bool:
    """`known` has the pairs found equal so far: constants share their parts, and may be exponentially large."""
    if (left, right) in known:
        return True
    for i in range(len(left.numbers)):
        if not eq(left.numbers[i], right.numbers[i]):
            return False
    for i in range(max(len(left.items), len(right.items))):
        if not _equal(left.part(i), right.part(i), known):
            return False
    known.add((left, right))
    return True
