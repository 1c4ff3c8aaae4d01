"""Reading files safely, and decoding them as people save them.

Shading languages are ASCII outside comments, so the encoding matters in only two ways: a quoted line should look
right, and no byte of a wide character may pass for punctuation. The second is real: many Shift-JIS characters end in
the byte of a backslash, which at the end of a comment would swallow the next line.
"""

import errno
import os
import sys
from typing import Final, NoReturn

from shadeloom.diagnostics.limits import MAX_INPUT_BYTES
from shadeloom.diagnostics.report import Report

_CHUNK_BYTES: Final = 1 << 16
# Without O_NONBLOCK, opening a pipe that nobody writes to would wait for ever.
_OPEN_FLAGS: Final[int] = os.O_RDONLY | getattr(os, "O_NONBLOCK", 0) | getattr(os, "O_BINARY", 0)
_SHIFT_JIS_LEAD_BYTES: Final = bytes(range(0x81, 0xA0))


def read_file(path: str, report: Report, pos: int) -> bytes:
    """Read a whole file or pipe. Raises OSError if that cannot be done, and stops the compile if it is too large."""
    if "\0" in path:
        raise OSError(errno.EINVAL, "the name holds a null character")
    descriptor = os.open(path, _OPEN_FLAGS)
    try:
        return read_descriptor(descriptor, path, report, pos)
    except IsADirectoryError:
        raise OSError(errno.EISDIR, "it is a folder") from None
    finally:
        os.close(descriptor)


def read_descriptor(descriptor: int, name: str, report: Report, pos: int) -> bytes:
    """Read an open file to its end, which a pipe or a device may never reach."""
    chunks: list[bytes] = []
    size = 0
    while True:
        try:
            chunk = os.read(descriptor, _CHUNK_BYTES)
        except BlockingIOError:  # a pipe whose writer is slow
            os.set_blocking(descriptor, True)
            continue
        if not chunk:
            return b"".join(chunks)
        size += len(chunk)
        if size > MAX_INPUT_BYTES:
            refuse_large_input(name, report, pos)
        chunks.append(chunk)


def refuse_large_input(name: str, report: Report, pos: int) -> NoReturn:
    report.limit(pos, f"'{name}' is larger than the limit of {MAX_INPUT_BYTES >> 20} MiB for one input")


def as_path(name: str) -> str:
    """A file name from a text, as the system takes it. In an ASCII locale, the names on disk are taken for UTF-8."""
    if name.isascii() or sys.getfilesystemencoding() != "ascii":
        return name
    return os.fsdecode(name.encode("utf-8", "surrogateescape"))


def as_name(path: str) -> str:
    """The reverse of `as_path`, with `/` between the parts: a path as it is stored, the same on every system."""
    name = path.replace(os.sep, "/")
    return os.fsencode(name).decode("utf-8", "surrogateescape") if sys.getfilesystemencoding() == "ascii" else name


def wide_encoding(data: bytes) -> str:
    """The kind of UTF-16 that this is, if any. Without a byte-order mark it shows, since a source starts in ASCII."""
    if data.startswith((b"\xff\xfe", b"\xfe\xff")):
        return "utf-16"
    if len(data) >= 2 and min(data[0], data[1]) == 0 and 0x09 <= max(data[0], data[1]) < 0x7F:
        return "utf-16-le" if data[0] else "utf-16-be"
    return ""


def decode_text(data: bytes) -> str:
    """Decode UTF-8, UTF-16, Shift-JIS or a Western code page. It never fails."""
    if encoding := wide_encoding(data):
        return data.decode(encoding, "replace")
    data = data.removeprefix(b"\xef\xbb\xbf")
    try:
        return data.decode("utf-8")
    except UnicodeDecodeError:
        return _decode_legacy(data)


def _decode_legacy(data: bytes) -> str:
    # Accented Latin letters are often valid Shift-JIS too, but Latin-1 has no use for these lead bytes.
    if len(data.translate(None, _SHIFT_JIS_LEAD_BYTES)) < len(data):
        try:
            return data.decode("cp932")
        except UnicodeDecodeError:
            pass
    import re

    # It may still be Shift-JIS, or GBK or Big5, where such a backslash is half of the character that ends a comment.
    return re.sub(rb"[\x81-\xfe]\\(?=[\r\n])", b"?", data).decode("cp1252", "replace")
