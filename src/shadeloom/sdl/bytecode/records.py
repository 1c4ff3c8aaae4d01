"""A file as a tree of records. Decoding checks the header and every length, and nothing of what the records mean.

An extension record is a NOP in the file, and here goes by its own name.
"""

from __future__ import annotations

import struct
import zlib
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Final, NoReturn

from shadeloom.diagnostics import NO_POS, Report
from shadeloom.ir.module import MAX_REGION_DEPTH
from shadeloom.sdl.bytecode.format import EXTENSION_MARK, EXTENSION_NAMES, MAGIC, OPERAND_COUNTS, TAG_NAMES, VERSION

INVALID: Final = "invalid-sdlbc"

_WORD: Final = 4
_VERSION_AT: Final = 3
_CRC_AT: Final = 4
_HEADER_WORDS: Final = 5
_TAGS: Final = {name: tag for tag, name in enumerate(TAG_NAMES)}
_EXTENSIONS: Final = {name: number for number, name in EXTENSION_NAMES.items()}
_OPERANDS_BEFORE_STRING: Final = {"FUNCTION": 1, "FUNC": 2, "NAME": 3}


@dataclass(slots=True)
class Record:
    """`operands` lacks the string, which is `text`, and the code, which is in `blocks`: two for an IF."""

    name: str
    operands: list[int]
    text: str = ""
    blocks: list[list[Record]] = field(default_factory=list)
    pos: int = NO_POS


@dataclass
class File:
    crc: int
    records: list[Record]


def walk(records: list[Record]) -> Iterator[Record]:
    """All of them at any depth, in the order of the file."""
    pending = records[::-1]
    while pending:
        record = pending.pop()
        yield record
        for block in reversed(record.blocks):
            pending += block[::-1]


def decode(data: bytes, name: str, report: Report) -> File:
    """Raises at the first fault, with the word where it is."""
    decoder = _Decoder(data, name, report)
    return File(decoder.header(data), decoder.top_level())


class _Decoder:
    def __init__(self, data: bytes, name: str, report: Report) -> None:
        self._words = struct.unpack_from(f"<{len(data) // _WORD}I", data)
        self._source = report.sources.add_binary(name, len(self._words))
        self._report = report

    def _fail(self, at: int, message: str, code: str = INVALID) -> NoReturn:
        self._report.stop(code, self._source.base + at, message)

    def header(self, data: bytes) -> int:
        words = self._words
        self._source.start_part(0, "header")
        if not data.startswith(MAGIC):
            self._fail(0, "this is not SDL bytecode, which starts with 'SDLSHADERBC'")
        if len(words) < _HEADER_WORDS:
            self._fail(len(words), "the file ends inside its header")
        if words[_VERSION_AT] != VERSION:
            message = f"the file has version {words[_VERSION_AT]} of the format, and this release reads {VERSION}"
            self._fail(_VERSION_AT, message, "sdlbc-version")
        crc = zlib.crc32(data[_HEADER_WORDS * _WORD :])
        if words[_CRC_AT] != crc:
            message = f"the file is damaged: its CRC-32 checksum is {crc:#010x}, not {words[_CRC_AT]:#010x} as stated"
            self._fail(_CRC_AT, message, "sdlbc-checksum")
        if len(data) % _WORD:
            self._source.start_part(len(words), "end")
            self._fail(len(words), "the file ends inside a word")
        return crc

    def top_level(self) -> list[Record]:
        records = self._block(_HEADER_WORDS, len(self._words), 0)
        is_past_functions = False
        for record in records:
            if record.name not in ("FUNCTION", "DEBUGTABLE", "NOP"):
                self._report.stop(INVALID, record.pos, "this record can only stand inside a function")
            if is_past_functions and record.name == "FUNCTION":
                self._report.stop(INVALID, record.pos, "a function cannot follow the debug table")
            is_past_functions = is_past_functions or record.name == "DEBUGTABLE"
        return records

    def _block(self, at: int, end: int, depth: int) -> list[Record]:
        records: list[Record] = []
        while at < end:
            tag = self._words[at]
            name = self._name(at, end)
            self._source.start_part(at, name)
            if name not in OPERAND_COUNTS:
                what = "has no defined form" if tag < len(TAG_NAMES) else "is unknown"
                self._fail(at, f"this kind of record {what}")
            length = self._words[at + 1] if at + 1 < end else 0
            if not 2 <= length <= end - at:
                self._fail(at, f"the record's length is {length} words, but must be 2 or more, and {end - at} are left")
            if depth and name in ("FUNCTION", "DEBUGTABLE"):
                self._fail(at, "this record cannot stand inside a function")
            if depth > MAX_REGION_DEPTH + 1:
                self._fail(at, f"branches and loops nest deeper than the limit of {MAX_REGION_DEPTH}", "limit")
            records.append(self._record(name, at, at + length, depth))
            at += length
        return records

    def _name(self, at: int, end: int) -> str:
        tag, *rest = self._words[at : min(at + 4, end)]
        if tag == _TAGS["NOP"] and len(rest) >= 2 and rest[0] >= 3 and rest[1] == EXTENSION_MARK:
            number = rest[2] if len(rest) == 3 and rest[0] >= 4 else 0
            return EXTENSION_NAMES.get(number, f"extension record {number}")
        return TAG_NAMES[tag] if tag < len(TAG_NAMES) else f"tag {tag}"

    def _record(self, name: str, start: int, end: int, depth: int) -> Record:
        at = start + (4 if name in _EXTENSIONS else 2)
        fewest, most = OPERAND_COUNTS[name]
        if not fewest <= end - at <= most:
            wanted = f"at least {fewest}" if end - at < fewest else f"at most {most}"
            self._fail(start, f"the record has {end - at} operands, but takes {wanted}")
        record = Record(name, [], pos=self._source.base + start)
        if name in _OPERANDS_BEFORE_STRING:
            record.operands += self._words[at : at + _OPERANDS_BEFORE_STRING[name]]
            record.text, at = self._string(at + len(record.operands), end)
        if name == "IF":
            record.operands.append(self._words[at])
            middle = at + 2 + self._words[at + 1]
            if middle > end:
                self._fail(at + 1, "the true branch is longer than the whole record")
            record.blocks = [self._block(at + 2, middle, depth + 1), self._block(middle, end, depth + 1)]
        elif name in ("FUNCTION", "LOOP"):
            record.blocks = [self._block(at, end, depth + 1)]
        else:
            record.operands += self._words[at:end]
        return record

    def _string(self, at: int, end: int) -> tuple[str, int]:
        """The string whose count is at this word, and the word after it."""
        count = self._words[at]
        after = at + 1 + count
        if after > end:
            self._fail(at, "the string is longer than its record")
        text, nul, _ = struct.pack(f"<{count}I", *self._words[at + 1 : after]).partition(b"\0")
        if count and not nul:
            self._fail(at, "the string does not end with a NUL")
        try:
            return text.decode(), after
        except UnicodeDecodeError:
            self._fail(at, "the string is not UTF-8")


def encode(records: list[Record]) -> bytes:
    words: list[int] = []
    _encode_block(records, words)
    body = struct.pack(f"<{len(words)}I", *words)
    return MAGIC + struct.pack("<II", VERSION, zlib.crc32(body)) + body


def _encode_block(records: list[Record], words: list[int]) -> None:
    for record in records:
        start = len(words)
        if record.name in _EXTENSIONS:
            words += [_TAGS["NOP"], 0, EXTENSION_MARK, _EXTENSIONS[record.name]]
        else:
            words += [_TAGS[record.name], 0]
        before = _OPERANDS_BEFORE_STRING.get(record.name)
        if before is None:
            words += record.operands
        else:
            words += [*record.operands[:before], *_string_words(record.text), *record.operands[before:]]
        blocks = record.blocks
        if record.name == "IF":
            words.append(0)
            true_start = len(words)
            _encode_block(blocks[0], words)
            words[true_start - 1] = len(words) - true_start
            blocks = blocks[1:]
        for block in blocks:
            _encode_block(block, words)
        words[start + 1] = len(words) - start


def _string_words(text: str) -> list[int]:
    data = text.encode("utf-8", "replace").replace(b"\0", b"")
    count = len(data) // _WORD + 1 if data else 0
    return [count, *struct.unpack(f"<{count}I", data.ljust(count * _WORD, b"\0"))]
