"""Reading a binary file that is full of offsets and counts, any of which may be wrong.

A `Cursor` is a window on such a file. It checks each read against its own end before it allocates, and an error names
the byte and what was being read there:

    byte 76 (the header): 900 sections need 129600 bytes, but only 288 are left

Offsets also let a small file name the same bytes again and again, so that reading it takes far longer than its size
suggests. All windows on a file therefore draw on one allowance, which grows in line with that size.
"""

from __future__ import annotations

import struct
from typing import Any, Final, NoReturn

from shadeloom.diagnostics.errors import CompileError, UnsupportedError
from shadeloom.diagnostics.message import Diagnostic, Excerpt

_LEAST_ALLOWANCE: Final = 1 << 18
_LARGE_FILE: Final = 1 << 20
_LONGEST_QUOTE: Final = 80


class BinaryFile:
    """`origin` follows each offset in messages, where `data` is not the file itself: " of the unpacked body"."""

    def __init__(self, name: str, data: bytes, origin: str = "") -> None:
        self.name = name
        self.data = data
        self.origin = origin
        # A sound file is read two or three times over. A small one gets more, since that costs little.
        self.allowance = _LEAST_ALLOWANCE + 4 * len(data) + 12 * min(len(data), _LARGE_FILE)
        self.spent = 0

    def cursor(self, what: str) -> Cursor:
        return Cursor(self, 0, len(self.data), what)


class Cursor:
    """`start`, `end` and `at` count from the first byte of the file. `what` names the part, such as "the header"."""

    def __init__(self, file: BinaryFile, start: int, end: int, what: str) -> None:
        self.file = file
        self.start = start
        self.end = end
        self.at = start
        self.what = what

    @property
    def size(self) -> int:
        return self.end - self.start

    @property
    def left(self) -> int:
        return self.end - self.at

    def diagnostic(self, severity: str, code: str, message: str, at: int | None = None) -> Diagnostic:
        place = f"byte {self.at if at is None else at}{self.file.origin} ({self.what})"
        return Diagnostic(severity, code, f"{place}: {message}", Excerpt(self.file.name, 1, 1, "", 0, 0), [], [])

    def fail(self, message: str, at: int | None = None, code: str = "damaged-file") -> NoReturn:
        raise CompileError([self.diagnostic("error", code, message, at)])

    def refuse(self, message: str, at: int | None = None) -> NoReturn:
        """The file is valid, but of a kind that is not read."""
        raise UnsupportedError([self.diagnostic("error", "unsupported-file", message, at)])

    def spend(self, size: int) -> None:
        """Count work that is worth reading so many bytes."""
        self.file.spent += size
        if self.file.spent > self.file.allowance:
            message = f"its parts add up to more than the limit of {self.file.allowance} bytes for a file of this size"
            self.fail(message, code="limit")

    def take(self, size: int) -> bytes:
        if size > self.left:
            self.fail(f"it is cut short: {size} bytes are needed, but only {self.left} are left")
        self.spend(size)
        self.at += size
        return self.file.data[self.at - size : self.at]

    def peek(self, size: int) -> bytes:
        """The next bytes, or as many as there are."""
        return self.file.data[self.at : min(self.at + size, self.end)]

    def unpack(self, format: str) -> tuple[Any, ...]:
        return struct.unpack(format, self.take(struct.calcsize(format)))

    def byte(self) -> int:
        return self.take(1)[0]

    def word(self) -> int:
        """A little-endian u32."""
        return int.from_bytes(self.take(4), "little")

    def count(self, items: str, least_size: int) -> int:
        """A word that counts items, which must have room in what is left."""
        count = self.word()
        if count * least_size > self.left:
            self.fail(f"{count} {items} need {count * least_size} bytes, but only {self.left} are left", self.at - 4)
        return count

    def holds(self, offset: int, size: int) -> bool:
        return offset + size <= self.size

    def window(self, offset: int, size: int | None, what: str, named_at: int) -> Cursor:
        """The part at `offset` from `start`; without a size, up to the end. The byte `named_at` is what led there."""
        part = Cursor(self.file, self.start + offset, self.end if size is None else self.start + offset + size, what)
        if not self.holds(offset, size or 0):
            extent = f"offset {offset}" if size is None else f"offset {offset} with size {size}"
            part.fail(f"{extent} leads outside {self.what}, which has {self.size} bytes", named_at)
        return part

    def part(self, size: int, what: str) -> Cursor:
        """A window on the next bytes, which are passed over."""
        part = Cursor(self.file, self.at, self.at + size, what)
        if size > self.left:
            part.fail(f"it is cut short: {size} bytes are needed, but only {self.left} are left")
        self.at += size
        return part


def quoted(name: str) -> str:
    """A name from a file, short enough for a message."""
    return f"'{name}'" if len(name) <= _LONGEST_QUOTE else f"'{name[:_LONGEST_QUOTE]}...'"
