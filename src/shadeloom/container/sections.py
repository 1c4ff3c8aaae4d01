"""The outer shell: a header, a header for each section, and payloads that may lie anywhere after those.

Nothing is known of the order or the alignment of payloads, so reading keeps each one's offset and whatever lies between
them. Writing puts every piece back in its place.
"""

from __future__ import annotations

from dataclasses import dataclass
from typing import Any, Final

from shadeloom.container.layouts import GENERIC_SECTION, HEADER, SECTION_HEADERS, Record
from shadeloom.diagnostics.cursor import Cursor

MAGIC: Final = 0x19866891

# A container of shadeloom's has this mark in the high half of `package`, and its format version in the low half.
_OWN_MARK: Final = 0x4C53
FORMAT_VERSION: Final = 1

_ALIGNMENT: Final = 16
_TYPE_OFFSET: Final = 8


@dataclass
class Section:
    header: Record
    payload: bytes

    @staticmethod
    def new(type: int, payload: bytes, **fields: Any) -> Section:
        return Section(SECTION_HEADERS[type].new(type=type, size=len(payload), **fields), payload)


@dataclass
class Shell:
    """`gaps` has the bytes that belong to no header and no payload, by offset."""

    header: Record
    sections: list[Section]
    gaps: dict[int, bytes]

    @property
    def own_version(self) -> int | None:
        """The format version, if shadeloom wrote this container."""
        mark, version = divmod(int(self.header["package"]), 1 << 16)
        return version if mark == _OWN_MARK else None


def read_shell(file: Cursor) -> Shell:
    header = HEADER.read(file.part(HEADER.size, "the header"))
    if header["magic"] != MAGIC:
        file.fail("this is no GLSLC container: it does not start with the bytes 91 68 86 19", 0)
    whole = file.window(0, header["size"], "the container", header.place_of("size"))
    table_size = header["numSections"] * GENERIC_SECTION.size
    table = whole.window(HEADER.size, table_size, "the table of sections", header.place_of("numSections"))
    sections = [_read_section(table, whole, index) for index in range(header["numSections"])]
    return Shell(header, sections, _gaps(file.file.data, table.end, sections))


def payload_cursor(whole: Cursor, header: Record, index: int) -> Cursor:
    offset = header["offset"] if header["size"] else 0
    return whole.window(offset, header["size"], f"section {index}", header.at)


def _read_section(table: Cursor, whole: Cursor, index: int) -> Section:
    type = int.from_bytes(table.peek(_TYPE_OFFSET + 4)[_TYPE_OFFSET:], "little")
    header = SECTION_HEADERS.get(type, GENERIC_SECTION).read(table)
    payload = payload_cursor(whole, header, index)
    return Section(header, payload.take(payload.size))


def _gaps(data: bytes, covered: int, sections: list[Section]) -> dict[int, bytes]:
    gaps = {}
    spans = sorted((section.header["offset"], len(section.payload)) for section in sections if section.payload)
    for offset, size in [*spans, (len(data), 0)]:
        if offset > covered:
            gaps[covered] = data[covered:offset]
        covered = max(covered, offset + size)
    return gaps


def write_shell(shell: Shell) -> bytes:
    pieces = list(shell.gaps.items())
    pieces += [(section.header["offset"], section.payload) for section in shell.sections if section.payload]
    pieces.append((0, shell.header.to_bytes() + b"".join(section.header.to_bytes() for section in shell.sections)))
    data = bytearray(max(shell.header["size"], *(offset + len(piece) for offset, piece in pieces)))
    for offset, piece in pieces:
        data[offset : offset + len(piece)] = piece
    return bytes(data)


def new_shell(option_flags: int, sections: list[Section]) -> Shell:
    """Place the sections in order. The GPU code version stays 0.0, which is older than any that a driver takes."""
    start = end = HEADER.size + GENERIC_SECTION.size * len(sections)
    for section in sections:
        section.header.values["offset"] = offset = end + -end % _ALIGNMENT
        end = offset + len(section.payload)
    header = HEADER.new(
        magic=MAGIC,
        optionFlags=option_flags,
        package=_OWN_MARK << 16 | FORMAT_VERSION,
        size=end,
        dataOffset=start,
        numSections=len(sections),
    )
    return Shell(header, sections, {})
