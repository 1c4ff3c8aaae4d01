"""LZX and LZ4, against streams that are written from the formats' descriptions."""

import contextlib
import random

import pytest

import shadeloom
from shadeloom.d3d9.effects.lz4 import decompress_lz4
from shadeloom.d3d9.effects.lzx import decompress_lzx
from shadeloom.diagnostics.cursor import BinaryFile
from tests.effects.compressor import ALIGNED, SMALL, VERBATIM, lzx_stream


def cursor(data):
    return BinaryFile("test", data).cursor("the stream")


@pytest.mark.parametrize(
    ("frame_size", "blocks"), [(100, SMALL), (32768, SMALL), (32768, [(VERBATIM, 40000), (ALIGNED, 70000), *SMALL])]
)
@pytest.mark.parametrize("seed", range(3))
def test_lzx(seed, frame_size, blocks):
    packed, plain = lzx_stream(seed, frame_size, blocks)
    assert decompress_lzx(cursor(packed), len(plain)) == plain


def test_lzx_with_call_translation_is_unsupported():
    with pytest.raises(shadeloom.UnsupportedError):
        decompress_lzx(cursor(b"\0\2\0\x80"), 1)


LZ4 = b"\x31abc\3\0" + b"\xff\x01" + b"0123456789ABCDEF" + b"\1\0\xff\x00" + b"\x00\x2a\1" + b"\x20yz"
LZ4_PLAIN = b"abcabcab" + b"0123456789ABCDEF" + b"F" * 274 + b"abca" + b"yz"


def test_lz4():
    assert decompress_lz4(cursor(LZ4), len(LZ4_PLAIN)) == LZ4_PLAIN


@pytest.mark.parametrize("data", [b"\x10a\0\0", b"\x10a\2\0", b"\x1fa\1\0" + b"\xff" * 99 + b"\0", b"\xf0\xff", b""])
def test_damaged_lz4(data):
    with pytest.raises(shadeloom.CompileError, match=r"byte \d+ "):
        decompress_lz4(cursor(data), 50)


@pytest.mark.parametrize(
    ("decompress", "packed", "plain"),
    [(decompress_lzx, *lzx_stream(0, 500, SMALL)), (decompress_lz4, LZ4, LZ4_PLAIN)],
    ids=["lzx", "lz4"],
)
def test_mutants_give_the_stated_size_or_an_error(decompress, packed, plain):
    chance = random.Random(0)
    for _ in range(200):
        data = bytearray(packed)
        data[chance.randrange(len(data))] = chance.randrange(256)
        with contextlib.suppress(shadeloom.Error):
            assert len(decompress(cursor(bytes(data)), len(plain))) == len(plain)
