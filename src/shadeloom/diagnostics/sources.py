"""Positions: one integer says where a token came from.

Tokens, tree nodes and instructions all need a position, and almost none is ever shown. So a position is a plain
integer, and the work of turning it into a file, a line and a trail waits until a message needs it.

Each file owns a range of integers, from its `base`. A file included twice is added twice, so that a position also
tells through which `#include` it was reached. A token made by a macro has a virtual position:

    expansion number << 36 | position of the token in the macro's definition

and the map remembers, for each expansion, where the macro was used. That position may be virtual in turn.

A binary file has no lines. It has a position for each word or byte, and a message names that and the
instruction that it is part of.
"""

from __future__ import annotations

from bisect import bisect_right
from typing import TYPE_CHECKING, Final, final

if TYPE_CHECKING:
    from collections.abc import Callable

    from shadeloom.diagnostics.disk import Disk

NO_POS: Final = -1

_SPELLING_BITS: Final = 36
FIRST_VIRTUAL_POS: Final = 1 << 36
_BLOCK_SIZE: Final = 256


def without_end_marks(text: str) -> str:
    """A text ends in a NUL if it was saved from a C string, and in Ctrl-Z if DOS saved it. An editor may add a line."""
    end = len(text)
    while end > 0 and text[end - 1] in "\r\n":
        end -= 1
    return text[:end].rstrip("\0\x1a") if end > 0 and text[end - 1] in "\0\x1a" else text


@final
class Location:
    """A place as people name it. Lines and columns count from 1, and columns count characters."""

    def __init__(self, file: str, line: int, column: int) -> None:
        self.file = file
        self.line = line
        self.column = column


@final
class SourceFile:
    """One text, whose character at `offset` has the position `base + offset`."""

    def __init__(self, name: str, text: str, base: int, included_at: int) -> None:
        self.name = name
        self.text = text
        self.base = base
        self.included_at = included_at
        self.unit = ""  # what the offsets of a binary file count: "word" or "byte"
        self.spirv = b""  # a binary module, which may say what source it was compiled from
        # The line, and its start, at each block of text. An entry for every line could dwarf the text itself.
        self._block_lines: list[int] = [1]
        self._block_line_starts: list[int] = [0]
        # What each #line did: from which offset, what to add to the line number, and the file's name.
        self._mark_offsets: list[int] = []
        self._mark_shifts: list[int] = []
        self._mark_names: list[str] = []
        # In a binary file: the word at which each part starts, and what that part is called.
        self._part_offsets: list[int] = []
        self._part_names: list[str] = []
        # Instead of calling `start_part` for each, a reader may give what names the part at an offset.
        self.name_part: Callable[[int], str] | None = None

    def start_part(self, offset: int, name: str) -> None:
        """Name the part of a binary file that starts at the word `offset`. Offsets must rise."""
        self._part_offsets.append(offset)
        self._part_names.append(name)

    def describe_word(self, offset: int) -> str:
        """Such as "word 57 (OpLoad)" in a binary file. In a text it is empty."""
        if self.name_part is not None:
            return f"{self.unit} {offset} ({self.name_part(offset)})"
        part = bisect_right(self._part_offsets, offset) - 1
        if part < 0:
            return f"byte {offset}" if self.unit == "byte" else ""
        return f"{self.unit} {offset} ({self._part_names[part]})"

    def renumber(self, offset: int, line: int, name: str | None) -> None:
        """Give the line that starts at `offset` a new number, and perhaps a new file name. Offsets must rise."""
        if name is None:
            name = self._mark_names[-1] if self._mark_names else self.name
        self._mark_offsets.append(offset)
        self._mark_shifts.append(line - self._physical_line(offset))
        self._mark_names.append(name)

    def locate(self, offset: int) -> Location:
        line = self._physical_line(offset)
        column = offset - self.line_start(offset) + 1
        if self._mark_offsets:
            mark = bisect_right(self._mark_offsets, offset) - 1
            if mark >= 0:
                return Location(self._mark_names[mark], line + self._mark_shifts[mark], column)
        return Location(self.name, line, column)

    def line_start(self, offset: int) -> int:
        block = self._index_through(offset)
        newline = self.text.rfind("\n", block * _BLOCK_SIZE, offset)
        return newline + 1 if newline >= 0 else self._block_line_starts[block]

    def _physical_line(self, offset: int) -> int:
        block = self._index_through(offset)
        return self._block_lines[block] + self.text.count("\n", block * _BLOCK_SIZE, offset)

    def _index_through(self, offset: int) -> int:
        """Extend the index of lines to the block that holds `offset`, and return that block's number."""
        block = offset // _BLOCK_SIZE
        # Entries are assigned by index, so that threads that share a loaded shader can only write the same values.
        while len(self._block_lines) <= block:
            known = len(self._block_lines)
            end = known * _BLOCK_SIZE
            newline = self.text.rfind("\n", end - _BLOCK_SIZE, end)
            line_start = newline + 1 if newline >= 0 else self._block_line_starts[known - 1]
            line = self._block_lines[known - 1] + self.text.count("\n", end - _BLOCK_SIZE, end)
            self._block_line_starts[known : known + 1] = [line_start]
            self._block_lines[known : known + 1] = [line]
        return block


@final
class SourceMap:
    """All the text and macro expansions of one compile. Its includes come from `disk`, by default the real one."""

    def __init__(self, disk: Disk | None = None) -> None:
        self.disk = disk
        self.files: list[SourceFile] = []
        self._bases: list[int] = []
        self._next_base = 0
        self._macro_names: list[str] = []
        self._macro_uses: list[int] = []

    def add(self, name: str, text: str, included_at: int = NO_POS) -> SourceFile:
        """Add a text. It loses the marks at both its ends, and every kind of line ending becomes a line feed."""
        text = without_end_marks(text)
        if not text.isascii():
            # Encoding drops lone surrogates, which no output could hold.
            text = text.removeprefix("\ufeff").encode("utf-8", "replace").decode("utf-8")
        if "\r" in text:
            text = text.replace("\r\n", "\n").replace("\r", "\n")
        file = SourceFile(name, text, self._next_base, included_at)
        self.files.append(file)
        self._bases.append(file.base)
        self._next_base += len(text) + 1
        return file

    def add_binary(self, name: str, size: int, unit: str = "word") -> SourceFile:
        """Add a binary file, whose word or byte at `offset` has the position `base + offset`."""
        file = self.add(name, "")
        file.unit = unit
        self._next_base += size
        return file

    def adopt(self, other: SourceMap) -> tuple[int, int]:
        """Add all that another map has. `moved` takes the result, and turns its positions into positions here."""
        shift = (self._next_base, len(self._macro_uses) << _SPELLING_BITS)
        for file in other.files:
            twin = SourceFile(file.name, file.text, file.base + shift[0], moved(file.included_at, shift))
            twin._mark_offsets = file._mark_offsets
            twin._mark_shifts = file._mark_shifts
            twin._mark_names = file._mark_names
            twin._part_offsets = file._part_offsets
            twin._part_names = file._part_names
            twin.name_part = file.name_part
            twin.unit = file.unit
            twin.spirv = file.spirv
            self.files.append(twin)
            self._bases.append(twin.base)
        self._next_base += other._next_base
        self._macro_names.extend(other._macro_names)
        self._macro_uses.extend([moved(pos, shift) for pos in other._macro_uses])
        return shift

    def add_expansion(self, macro_name: str, used_at: int) -> int:
        """Record one use of a macro. Adding the result to a position in its definition gives the virtual position."""
        self._macro_names.append(macro_name)
        self._macro_uses.append(used_at)
        return len(self._macro_uses) << _SPELLING_BITS

    def macro_name(self, virtual_pos: int) -> str:
        return self._macro_names[(virtual_pos >> _SPELLING_BITS) - 1]

    def macro_use(self, virtual_pos: int) -> int:
        return self._macro_uses[(virtual_pos >> _SPELLING_BITS) - 1]

    def spelling(self, pos: int) -> int:
        """Where the token's text is written: for a token made by a macro, in that macro's definition."""
        return pos & (FIRST_VIRTUAL_POS - 1)

    def origin(self, pos: int) -> int:
        """The position itself or, for a token made by a macro, where the outermost macro was used."""
        while pos >= FIRST_VIRTUAL_POS:
            pos = self.macro_use(pos)
        return pos

    def file_at(self, pos: int) -> SourceFile:
        return self.files[bisect_right(self._bases, self.origin(pos)) - 1]

    def locate(self, pos: int) -> Location:
        """The file, line and column of `origin(pos)`, after `#line`. No position means the start of the first file."""
        if pos < 0 or not self.files:
            return Location(self.files[0].name if self.files else "<source>", 1, 1)
        pos = self.origin(pos)
        file = self.file_at(pos)
        return file.locate(min(pos - file.base, len(file.text)))

    def reading_order(self, pos: int) -> list[int]:
        """A key that sorts positions as someone who follows each `#include` would meet them."""
        key: list[int] = []
        while pos >= 0 and self.files:
            pos = self.origin(pos)
            key.append(pos)
            pos = self.file_at(pos).included_at
        key.reverse()
        return key


def moved(pos: int, shift: tuple[int, int]) -> int:
    """A position of a map, in the map that adopted it."""
    if pos < 0:
        return pos
    return pos + shift[0] + (shift[1] if pos >= FIRST_VIRTUAL_POS else 0)
