"""A container as JSON, and as text for people. The text is made from the JSON, so that both show the same."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any, Final

from shadeloom.container import codes
from shadeloom.container.code import Code
from shadeloom.container.debug import ENTRY_KINDS, Debug
from shadeloom.container.flags import show_flags
from shadeloom.container.layouts import Record
from shadeloom.container.reader import Content, Decoded
from shadeloom.container.reflection import Tables
from shadeloom.container.sections import Section
from shadeloom.diagnostics.render import printable

JSON_VERSION: Final = 1

_HIDDEN_FIELDS: Final = ("nameOffset", "nameLength")
_WIDEST_COLUMN: Final = 48
_INDENT: Final = "  "


def container_json(container: Decoded) -> dict[str, Any]:
    shell = container.shell
    return {
        "version": JSON_VERSION,
        "format": "glslc",
        "shadeloomFormat": shell.own_version,
        "header": _fields(shell.header),
        "optionFlags": show_flags(shell.header["optionFlags"]),
        "sections": [_section(*pair) for pair in zip(shell.sections, container.contents, strict=True)],
    }


def _section(section: Section, content: Content) -> dict[str, Any]:
    shown = {**_fields(section.header), "type": codes.name_of(section.header["type"], codes.SECTION_TYPES)}
    if isinstance(content, Code):
        shown["codeFormat"] = content.format
        if content.details is not None:
            shown["control"] = _fields(content.details)
    elif isinstance(content, Tables):
        shown["workGroupSize"] = content.workgroup_size and list(content.workgroup_size)
        for table, entries in content.entries.items():
            shown[table] = [{"name": name, **_fields(record)} for name, record in entries]
    elif isinstance(content, Debug):
        shown["hash"] = f"0x{content.hash:016x}"
        shown["entries"] = [{"kind": codes.name_of(kind, ENTRY_KINDS), "size": len(it)} for kind, it in content.entries]
        shown["sources"] = [
            {"name": source.name, "isIncluded": source.is_included, "size": len(source.content)}
            for source in content.sources
        ]
    return shown


def _fields(record: Record) -> dict[str, Any]:
    return {name: _field(name, value) for name, value in record.values.items() if name not in _HIDDEN_FIELDS}


def _field(name: str, value: Any) -> Any:
    match name:
        case "type":
            return codes.type_names().get(value, value)
        case "kind":
            return "INVALID" if value == codes.INVALID else codes.name_of(value, codes.UNIFORM_KINDS)
        case "stage":
            return codes.name_of(value, codes.STAGES)
        case "stages":
            return codes.stage_names(value)
        case "bindings":
            return {stage: binding for stage, binding in zip(codes.STAGES, value, strict=True) if binding != -1}
        case "buildId":
            return value.hex()
        case "magic":
            return f"0x{value:08x}"
        case "optionFlags" | "debugHash":  # As text, since many readers of JSON hold only 53 bits.
            return f"0x{value:016x}"
    return bool(value) if name.startswith("is") else value


def container_text(container: Decoded, *, with_listings: bool) -> str:
    """`with_listings` adds the assembly text and the statistics."""
    shown = container_json(container)
    lines = ["GLSLC container"]
    if (version := shown["shadeloomFormat"]) is not None:
        lines[0] += f", written by shadeloom in format {version}: its code is SPIR-V, not console machine code"
    lines += ["", "header", *_block(shown["header"], _INDENT), "", "option flags"]
    lines += _block(shown["optionFlags"], _INDENT)
    for index, (section, fields) in enumerate(zip(container.shell.sections, shown["sections"], strict=True)):
        lines += ["", f"section {index}: {fields.pop('type')}", *_block(fields, _INDENT)]
        if with_listings and (text := text_of(section)):
            lines += ["", *(_INDENT + line for line in text.replace("\r\n", "\n").rstrip("\n").split("\n"))]
    return "".join(printable(line).rstrip() + "\n" for line in lines)


def text_of(section: Section) -> str | None:
    """The payload of assembly or statistics, if it is text. What a console's compiler puts there is not known."""
    if section.header["type"] not in (codes.ASM_DUMP, codes.PERF_STATS):
        return None
    text = section.payload.rstrip(b"\0").decode("utf-8", "replace")
    is_binary = "\0" in text or (section.header["type"] == codes.PERF_STATS and "\ufffd" in text)
    return None if is_binary else text


def _block(fields: dict[str, Any], indent: str) -> Iterator[str]:
    width = max(map(len, fields))
    for name, value in fields.items():
        if isinstance(value, dict):
            yield indent + name
            yield from _block(value, indent + _INDENT)
        elif isinstance(value, list) and value and isinstance(value[0], dict):
            yield indent + name
            yield from _table(value, indent + _INDENT)
        else:
            yield f"{indent}{name:{width}}  {_cell(value)}"


def _table(records: list[dict[str, Any]], indent: str) -> Iterator[str]:
    rows = [list(records[0]), *([_cell(value) for value in record.values()] for record in records)]
    widths = [min(max(map(len, column)), _WIDEST_COLUMN) for column in zip(*rows, strict=True)]
    for row in rows:
        yield indent + "  ".join(cell.ljust(width) for cell, width in zip(row, widths, strict=True))


def _cell(value: Any) -> str:
    if isinstance(value, bool):
        return "yes" if value else "no"
    if isinstance(value, dict):
        value = [f"{key}={item}" for key, item in value.items()]
    if isinstance(value, list):
        return ",".join(map(str, value)) or "-"
    return "-" if value is None else printable(str(value))
