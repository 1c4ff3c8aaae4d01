"""Where in a block a long vector may lie.

It is aligned like a vector of four. Where that is less than 16 bytes, it may cross from one row of 16 into the next,
which Vulkan allows only in the scalar layout.
"""

from __future__ import annotations

from typing import Final

from shadeloom.glsl.unit import Unit
from shadeloom.types.core import HAS_LONG_VECTOR, Array, Struct, Type

_ROW: Final = 16


def check_placement(unit: Unit, pos: int, type: Type, offset: int) -> None:
    """Of a block's member, whose type has a layout."""
    pending, seen = [(type, offset % _ROW)], set()
    while pending:
        part, start = pending.pop()
        if (part, start) in seen or not part.contents & HAS_LONG_VECTOR:
            continue
        seen.add((part, start))
        if isinstance(part, Struct):
            pending += [(field.type, (start + (field.offset or 0)) % _ROW) for field in part.fields]
        elif isinstance(part, Array):
            count = 0 if part.element.is_vector else min(part.length or _ROW, _ROW)  # the rule is only for members
            pending += [(part.element, (start + index * part.stride) % _ROW) for index in range(count)]
        elif start and start + part.rows * part.bit_size // 8 > _ROW:
            error = unit.error("layout", pos, f"here a '{part.name}' would cross a boundary of {_ROW} bytes")
            error.hint("put it at a multiple of 16 bytes, or give the block `layout(scalar)`")
            return
