"""LZX, as XNA compresses XNB files: a 64 KiB window, cut into frames.

The output is a series of *blocks*, each stored or coded with Huffman codes of its own. Apart from that, the input is
cut into *frames* that unpack to 32 KiB each. A frame starts a new stream of bits, and all else carries over: the block
that is under way, the code lengths (which each block gives as changes), and the three latest match distances.
"""

from typing import Final

from shadeloom.d3d9.effects.lz4 import copy_match
from shadeloom.diagnostics.cursor import Cursor

_FRAME_SIZE: Final = 32768
_SIZED_FRAME: Final = b"\xff"
_VERBATIM, _ALIGNED, _STORED = 1, 2, 3
_LITERALS: Final = 256
_MAIN_SYMBOLS: Final = 512
_LENGTH_SYMBOLS: Final = 249
_SHORTEST_MATCH: Final = 2


class _Bits:
    """A frame as bits: little-endian 16-bit units, each from its highest bit. None is fetched before it is needed."""

    def __init__(self, frame: Cursor) -> None:
        self.frame = frame
        self._buffer = 0
        self._count = 0

    def read(self, count: int) -> int:
        while self._count < count:
            low, high = self.frame.take(2)
            self._buffer = self._buffer << 16 | high << 8 | low
            self._count += 16
        self._count -= count
        value = self._buffer >> self._count
        self._buffer -= value << self._count
        return value

    def peek(self, count: int) -> int:
        """At most 16 bits, with zeros after the frame's end."""
        if self._count >= count:
            return self._buffer >> self._count - count
        return (self._buffer << 16 | int.from_bytes(self.frame.peek(2), "little")) >> self._count + 16 - count

    def align(self) -> None:
        """Skip to the next unit, which is a whole one if none is begun."""
        self.read(self._count or 16)


class _Code:
    """A canonical Huffman code. Codes of one length count up, so each length has one range of 16-bit patterns."""

    def __init__(self, lengths: list[int], frame: Cursor) -> None:
        by_length: dict[int, list[int]] = {}
        for symbol, length in enumerate(lengths):
            if length:
                by_length.setdefault(length, []).append(symbol)
        self._ranges: list[tuple[int, int, int, list[int]]] = []
        start = 0
        for length, symbols in sorted(by_length.items()):
            end = start + (len(symbols) << 16 - length)
            self._ranges.append((start, end, length, symbols))
            start = end
        if start > 1 << 16:
            frame.fail("a Huffman code has more symbols than its lengths allow")

    def read(self, bits: _Bits) -> int:
        pattern = bits.peek(16)
        for start, end, length, symbols in self._ranges:
            if pattern < end:
                bits.read(length)
                return symbols[pattern - start >> 16 - length]
        bits.frame.fail("these bits are no symbol of the Huffman code")


class _Decoder:
    def __init__(self, packed: Cursor) -> None:
        self.out = bytearray()
        self._recent = [1, 1, 1]
        self._main_lengths = [0] * _MAIN_SYMBOLS
        self._length_lengths = [0] * _LENGTH_SYMBOLS
        self._main = self._length = self._aligned = _Code([], packed)
        self._block_type = 0
        self._block_left = 0
        self._owes_pad = False

    def unpack_frame(self, frame: Cursor, size: int) -> None:
        bits = _Bits(frame)
        if not self.out and bits.read(1):
            frame.refuse("LZX with translation of x86 calls is not read", frame.start)
        end = len(self.out) + size
        while len(self.out) < end:
            if not self._block_left:
                self._skip_pad(frame)
                self._start_block(bits)
            run = min(self._block_left, end - len(self.out))
            if self._block_type == _STORED:
                self.out += frame.take(run)
            else:
                self._decode(bits, len(self.out) + run)
            self._block_left -= run
        if not self._block_left and frame.left:
            self._skip_pad(frame)

    def _skip_pad(self, frame: Cursor) -> None:
        frame.take(int(self._owes_pad))
        self._owes_pad = False

    def _start_block(self, bits: _Bits) -> None:
        self._block_type, self._block_left = bits.read(3), bits.read(24)
        if self._block_type not in (_VERBATIM, _ALIGNED, _STORED):
            bits.frame.fail(f"there is no block type {self._block_type}")
        if self._block_type == _STORED:
            bits.align()
            self._recent = list(bits.frame.unpack("<3I"))
            self._owes_pad = self._block_left % 2 == 1
            return
        if self._block_type == _ALIGNED:
            self._aligned = _Code([bits.read(3) for _ in range(8)], bits.frame)
        _change_lengths(bits, self._main_lengths, 0, _LITERALS)
        _change_lengths(bits, self._main_lengths, _LITERALS, _MAIN_SYMBOLS)
        _change_lengths(bits, self._length_lengths, 0, _LENGTH_SYMBOLS)
        self._main, self._length = _Code(self._main_lengths, bits.frame), _Code(self._length_lengths, bits.frame)

    def _decode(self, bits: _Bits, end: int) -> None:
        out = self.out
        while len(out) < end:
            symbol = self._main.read(bits)
            if symbol < _LITERALS:
                out.append(symbol)
                continue
            slot, length = divmod(symbol - _LITERALS, 8)
            length += _SHORTEST_MATCH + (self._length.read(bits) if length == 7 else 0)
            distance = self._distance(bits, slot)
            if len(out) + length > end:
                bits.frame.fail("a match runs past the end of its block or frame")
            if not copy_match(out, distance, length):
                bits.frame.fail(f"a match starts {distance} bytes back, after only {len(out)}")

    def _distance(self, bits: _Bits, slot: int) -> int:
        recent = self._recent
        if slot < len(recent):
            recent[0], recent[slot] = recent[slot], recent[0]
            return recent[0]
        extra_bits = slot // 2 - 1
        if self._block_type == _ALIGNED and extra_bits >= 3:
            extra = bits.read(extra_bits - 3) * 8 + self._aligned.read(bits)
        else:
            extra = bits.read(extra_bits)
        distance = (2 + slot % 2 << extra_bits) - 2 + extra
        self._recent = [distance, recent[0], recent[1]]
        return distance


def _change_lengths(bits: _Bits, lengths: list[int], at: int, end: int) -> None:
    """Read new code lengths for the symbols from `at` to `end`. They are coded too, with a small code of their own."""
    code = _Code([bits.read(4) for _ in range(20)], bits.frame)
    while at < end:
        symbol, count = code.read(bits), 1
        if symbol in (17, 18):
            count, length = 4 + bits.read(4) if symbol == 17 else 20 + bits.read(5), 0
        else:
            if symbol == 19:
                count, symbol = 4 + bits.read(1), code.read(bits)
            length = (lengths[at] - symbol) % 17
        if at + count > end:
            bits.frame.fail("a run of code lengths goes past the last symbol")
        lengths[at : at + count] = [length] * count
        at += count


def decompress_lzx(packed: Cursor, size: int) -> bytes:
    decoder = _Decoder(packed)
    while left := size - len(decoder.out):
        frame_at = packed.at
        if packed.peek(1) == _SIZED_FRAME:
            frame_size, packed_size = packed.unpack(">xHH")
        else:
            frame_size, (packed_size,) = min(_FRAME_SIZE, left), packed.unpack(">H")
        if not 0 < frame_size <= left:
            packed.fail(f"a frame unpacks to {frame_size} bytes, where the header leaves {left}", frame_at)
        decoder.unpack_frame(packed.part(packed_size, "an LZX frame"), frame_size)
    return bytes(decoder.out)
