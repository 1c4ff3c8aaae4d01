"""Finding the effect in what XNA wraps around it.

An XNB file holds one asset, perhaps compressed, after the names of the .NET classes that read it. XNA 4 also puts a
header of its own before the effect, in an XNB file or not.
"""

from typing import Final

from shadeloom.d3d9.effects.lz4 import decompress_lz4
from shadeloom.d3d9.effects.lzx import decompress_lzx
from shadeloom.diagnostics.cursor import BinaryFile, Cursor, quoted
from shadeloom.diagnostics.limits import MAX_INPUT_BYTES

_XNB: Final = b"XNB"
_XNA_4: Final = b"\xcf\x0b\xf0\xbc"
_EFFECT: Final = b"\x01\x09\xff\xfe"
_REFUSED: Final = {
    b"MGFX": "this is MonoGame's own effect format, which is not read",
    _XNA_4[::-1]: "this effect is for the Xbox 360, whose GPU code is not read",
    _EFFECT[::-1]: "this effect is for the Xbox 360, whose GPU code is not read",
}
_LZX: Final = 0x80
_LZ4: Final = 0x40
_EFFECT_READER: Final = "Microsoft.Xna.Framework.Content.EffectReader"


def find_effect(name: str, data: bytes) -> Cursor:
    """A cursor on the fx_2_0 effect, just after its magic number."""
    cursor = BinaryFile(name, data).cursor("the file")
    if data.startswith(_XNB):
        cursor = _asset(_body(cursor))
    if cursor.peek(4) == _XNA_4:
        _, offset = cursor.unpack("<2I")
        cursor = cursor.window(offset, None, "the effect", cursor.at - 4)
    magic = cursor.peek(4)
    if magic in _REFUSED:
        cursor.refuse(_REFUSED[magic])
    if magic != _EFFECT:
        cursor.fail("this is no compiled fx_2_0 effect: it does not start with the bytes 01 09 FF FE")
    cursor.take(4)
    return cursor


def _body(file: Cursor) -> Cursor:
    platform, version, flags, length = file.part(10, "the XNB header").unpack("<3xcBBI")
    if platform == b"x":
        file.refuse("this XNB file is for the Xbox 360, whose GPU code is not read", 3)
    if version not in (4, 5):
        file.refuse(f"XNB version {version} is not read, only 4 (XNA 3.1) and 5 (XNA 4)", 4)
    if not file.at <= length <= file.size:
        file.fail(f"the header gives a length of {length} bytes, but there are {file.size}", 6)
    body = file.part(length - file.at, "the XNB body")
    if not flags & (_LZX | _LZ4):
        return body
    size = body.word()
    if size > MAX_INPUT_BYTES:
        body.fail(f"it unpacks to {size} bytes, past the limit of {MAX_INPUT_BYTES >> 20} MiB", body.start, "limit")
    data = decompress_lzx(body, size) if flags & _LZX else decompress_lz4(body, size)
    return BinaryFile(file.file.name, data, " of the unpacked body").cursor(body.what)


def _asset(body: Cursor) -> Cursor:
    readers = []
    for _ in range(_varint(body)):
        readers.append(body.take(_varint(body)).partition(b",")[0].decode("utf-8", "replace"))
        body.word()  # The reader's version.
    _varint(body)  # How many shared resources follow the asset.
    number_at, number = body.at, _varint(body)
    if not 1 <= number <= len(readers):
        body.fail(f"the asset names reader {number}, but there are {len(readers)}", number_at)
    if readers[number - 1] != _EFFECT_READER:
        body.refuse(f"this XNB file holds no effect, but an asset for {quoted(readers[number - 1])}", number_at)
    return body.part(body.word(), "the effect")


def _varint(cursor: Cursor) -> int:
    """Seven bits a byte, the lowest first."""
    value = 0
    for shift in range(0, 35, 7):
        byte = cursor.byte()
        value |= (byte & 0x7F) << shift
        if byte < 0x80:
            return value
    cursor.fail("a number is longer than five bytes", cursor.at - 5)
