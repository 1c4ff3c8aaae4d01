"""One raw LZ4 block, as MonoGame compresses XNB files.

Each item is a byte that holds two lengths, some literal bytes, and a match: a copy of earlier output. The last item
stops after its literals.
"""

from typing import Final

from shadeloom.diagnostics.cursor import Cursor

_SHORTEST_MATCH: Final = 4


def decompress_lz4(packed: Cursor, size: int) -> bytes:
    out = bytearray()
    while len(out) < size:
        item_at = packed.at
        literals, match = divmod(packed.byte(), 16)
        out += packed.take(_extended(literals, packed))
        length = 0
        if len(out) < size:
            (distance,) = packed.unpack("<H")
            length = _extended(match, packed) + _SHORTEST_MATCH
        if len(out) + length > size:
            packed.fail(f"it unpacks to more than the {size} bytes that the header gives", item_at)
        if length and not copy_match(out, distance, length):
            packed.fail(f"a match starts {distance} bytes back, after only {len(out)}", item_at)
    return bytes(out)


def _extended(length: int, packed: Cursor) -> int:
    more = length == 15
    while more:
        extension = packed.byte()
        length += extension
        more = extension == 255
    return length


def copy_match(out: bytearray, distance: int, length: int) -> bool:
    """Append a copy of earlier output, which repeats if it overlaps itself. False if there is no such output."""
    start = len(out) - distance
    if start < 0 or distance == 0:
        return False
    if length <= distance:
        out += out[start : start + length]
    else:
        out += (out[start:] * (length // distance + 1))[:length]
    return True
