"""The REFLECTION payload: seven tables of named records, a pool of names, and the workgroup size."""

from __future__ import annotations

from dataclasses import dataclass, field
from typing import Final

from shadeloom.container import codes
from shadeloom.container.layouts import SHADER_INFO, TABLES, Record
from shadeloom.container.sections import Section
from shadeloom.diagnostics import Diagnostic
from shadeloom.diagnostics.cursor import Cursor

# Some readers take offset 0 to mean "missing", so the payload and its pool each start with empty bytes.
_LEAD: Final = bytes(8)

Entry = tuple[str, Record]


@dataclass
class Tables:
    """`entries` has a list for each of `layouts.TABLES`."""

    entries: dict[str, list[Entry]] = field(default_factory=lambda: {table: [] for table in TABLES})
    workgroup_size: tuple[int, ...] | None = None


def read_tables(header: Record, payload: Cursor, warnings: list[Diagnostic]) -> Tables:
    tables = Tables()
    pool = _part(header, payload, "stringPool", header["stringPoolSize"])
    parts = [pool]
    for table, layout in TABLES.items():
        parts.append(part := _part(header, payload, table, header[f"{table}Count"] * layout.size))
        while part.left:
            record = layout.read(part)
            tables.entries[table].append((_name(record, pool), record))
    offset, named_at = header["shaderInfoOffset"], header.place_of("shaderInfoOffset")
    if offset and not payload.holds(offset, SHADER_INFO.size):
        message = "the shader info is not where it is thought to be, so the workgroup size is unknown"
        warnings.append(payload.diagnostic("warning", "unknown-layout", message, named_at))
    elif offset or _has_room_at_start(payload, parts):
        info = SHADER_INFO.read(payload.window(offset, SHADER_INFO.size, "the shader info", named_at))
        tables.workgroup_size = info["workGroupSize"]
    return tables


def _part(header: Record, payload: Cursor, name: str, size: int) -> Cursor:
    """The offset of an empty part means nothing."""
    offset = header[f"{name}Offset"] if size else 0
    return payload.window(offset, size, f"{name} of {payload.what}", header.place_of(f"{name}Offset"))


def _has_room_at_start(payload: Cursor, parts: list[Cursor]) -> bool:
    """Shader info has no count. At offset 0 it is there only if nothing else is."""
    end = payload.start + SHADER_INFO.size
    return end <= payload.end and all(part.start >= end for part in parts if part.size)


def _name(record: Record, pool: Cursor) -> str:
    length = record["nameLength"]
    text = pool.window(record["nameOffset"] if length else 0, length, "a name", record.at).take(length)
    return text.removesuffix(b"\0").decode("utf-8", "replace")


def reflection_section(tables: Tables) -> Section:
    payload, pool = bytearray(_LEAD), bytearray(_LEAD)
    fields = {}
    for table, entries in tables.entries.items():
        fields[f"{table}Count"], fields[f"{table}Offset"] = len(entries), len(payload)
        for name, record in entries:
            text = name.encode("utf-8", "replace")
            record.values.update(nameOffset=len(pool), nameLength=len(text))
            pool += text + b"\0"
            payload += record.to_bytes()
    fields["shaderInfoOffset"] = len(payload)
    payload += SHADER_INFO.new(workGroupSize=tables.workgroup_size or (0, 0, 0)).to_bytes()
    return Section.new(
        codes.REFLECTION, bytes(payload + pool), stringPoolSize=len(pool), stringPoolOffset=len(payload), **fields
    )
