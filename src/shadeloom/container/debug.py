r"""The DEBUG_INFO payload: entries of text or machine code. The text may hold the original GLSL, a file to a line:

#MSDB: (blur.frag:0:0:SOURCE_FILE)"#version 450\nvoid main() {}\n"
"""

from __future__ import annotations

import hashlib
import re
from dataclasses import dataclass
from typing import Final

from shadeloom.container import codes
from shadeloom.container.layouts import DEBUG_ENTRY, DEBUG_HEADER, Record
from shadeloom.container.sections import Section
from shadeloom.diagnostics import Diagnostic
from shadeloom.diagnostics.cursor import Cursor

_MAGIC: Final = 0x65040891
ENTRY_KINDS: Final = ("assembly", "machine_code")
TEXT: Final = 0

_LINE_START: Final = b"#MSDB: ("
_AFTER_NAME: Final = re.compile(rb':-?\d+:-?\d+:(SOURCE|INCLUDED)_FILE\)"')
_ESCAPES: Final = {b"\\": rb"\\", b"\n": rb"\n", b"\r": rb"\r", b"\t": rb"\t", b'"': rb"\""}
_UNESCAPED: Final = {escape: byte for byte, escape in _ESCAPES.items()}


@dataclass(frozen=True)
class SourceText:
    name: str
    is_included: bool
    content: bytes


@dataclass
class Debug:
    """An entry is its kind and its bytes."""

    hash: int
    entries: list[tuple[int, bytes]]
    sources: list[SourceText]


def read_debug(header: Record, payload: Cursor, warnings: list[Diagnostic]) -> Debug | None:
    if payload.peek(4) != _MAGIC.to_bytes(4, "little"):
        warnings.append(payload.diagnostic("warning", "unknown-layout", "this kind of debug data is not known"))
        return None
    start = DEBUG_HEADER.read(payload)
    size = start["entryCount"] * DEBUG_ENTRY.size
    table = payload.window(DEBUG_HEADER.size, size, "the debug entries", start.place_of("entryCount"))
    debug = Debug(start["hash"], [], [])
    while table.left:
        entry = DEBUG_ENTRY.read(table)
        offset = entry["offset"] if entry["size"] else 0
        content = payload.window(offset, entry["size"], "a debug entry", entry.at).take(entry["size"])
        debug.entries.append((entry["kind"], content))
        if entry["kind"] == TEXT:
            debug.sources += filter(None, map(_source_of_line, content.split(b"\n")))
    return debug


def _source_of_line(line: bytes) -> SourceText | None:
    _, _, rest = line.partition(_LINE_START)
    match = _AFTER_NAME.search(rest)
    if match is None or (end := rest.rfind(b'"')) < match.end():
        return None
    content = re.sub(rb"\\.", lambda escape: _UNESCAPED.get(escape[0], escape[0]), rest[match.end() : end])
    return SourceText(rest[: match.start()].decode("utf-8", "replace"), match[1] == b"INCLUDED", content)


def _line_of_source(source: SourceText, number: int) -> bytes:
    # The format has no escapes for names, so what would end one cannot be kept.
    name = re.sub(r'["\x00-\x1f]', "_", source.name)
    content = source.content
    for byte, escape in _ESCAPES.items():
        content = content.replace(byte, escape)
    place = f"{name}:{number}:0:{'INCLUDED' if source.is_included else 'SOURCE'}_FILE"
    return _LINE_START + place.encode("utf-8", "replace") + b')"' + content + b'"\n'


def debug_section(sources: list[SourceText], code: bytes) -> Section:
    """The build id is a hash of the program's code, and the debug hash one of the sources too."""
    text = b"".join(_line_of_source(source, number) for number, source in enumerate(sources))
    build_id = hashlib.sha256(code).digest()[:16]
    debug_hash = int.from_bytes(hashlib.sha256(build_id + text).digest()[:8], "little")
    entry = DEBUG_ENTRY.new(size=len(text), offset=DEBUG_HEADER.size + DEBUG_ENTRY.size, kind=TEXT)
    rest = entry.to_bytes() + text if text else b""
    start = DEBUG_HEADER.new(magic=_MAGIC, hash=debug_hash, entryCount=bool(text), size=DEBUG_HEADER.size + len(rest))
    return Section.new(codes.DEBUG_INFO, start.to_bytes() + rest, buildId=build_id, debugHash=debug_hash)
