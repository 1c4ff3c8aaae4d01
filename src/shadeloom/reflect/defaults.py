"""Constants as plain Python values."""

from __future__ import annotations

import math
from typing import Final

from shadeloom.ir.module import default_of
from shadeloom.reflect.records import PlainValue, unique_keys
from shadeloom.types.constants import Constant
from shadeloom.types.core import Array, Kind, Struct, Type, Value, part_count
from shadeloom.types.public.convert import Converter

# A few constants can stand for an array of any length, but no API takes a uniform of nearly this many numbers.
_MOST_DEFAULT_NUMBERS: Final = 1 << 20


def initial_value(value: Value | None, types: Converter) -> PlainValue | None:
    constant = None if value is None else default_of(value)
    if constant is None or types.of(constant.type).component_slots > _MOST_DEFAULT_NUMBERS:
        return None
    return plain_value(constant)


def plain_value(constant: Constant) -> PlainValue:
    type: Type = constant.type
    if type.is_scalar:
        number = constant.numbers[0]
        if type.kind is Kind.BOOL:
            return bool(number)
        return math.nan if math.isnan(number) else number  # the one NaN object, so that reflections can be equal
    count = part_count(type) if type.components or isinstance(type, Array | Struct) else 0
    parts = tuple(plain_value(constant.part(index)) for index in range(count))
    if isinstance(type, Struct):
        return dict(zip(unique_keys(field.name for field in type.fields), parts, strict=True))
    return parts
