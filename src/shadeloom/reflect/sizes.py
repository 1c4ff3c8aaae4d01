"""The size of a block in the compiler's own types, for writers with a limit on it. `footprints` serves the records."""

from __future__ import annotations

from typing import Final

from shadeloom.types.core import Array, Kind, Matrix, Struct, Type
from shadeloom.types.layouts import round_up

UNIFORM_GRANULE: Final = 16


def block_size(block: Struct, *, is_uniform: bool) -> int:
    """Up to the end of the last member. Every API reads a uniform block in whole rows of 16 bytes."""
    return round_up(_extent(block), UNIFORM_GRANULE if is_uniform else 1)


def _extent(type: Type) -> int:
    if isinstance(type, Struct):
        last = max(reversed(type.fields), key=lambda field: field.offset or 0, default=None)
        return 0 if last is None else (last.offset or 0) + _extent(last.type)
    if isinstance(type, Array):
        return type.length * (type.stride or _extent(type.element))
    if isinstance(type, Matrix) and type.stride:
        return type.stride * (type.rows if type.row_major else type.columns)
    return type.components * (4 if type.kind is Kind.BOOL else type.bit_size // 8) if type.components else 8
