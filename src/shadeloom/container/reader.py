"""Reading a whole container: its shell, and each payload whose layout is known."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass
from typing import Final

from shadeloom.container import codes
from shadeloom.container.code import Code, read_code
from shadeloom.container.debug import Debug, read_debug
from shadeloom.container.layouts import Record
from shadeloom.container.reflection import Tables, read_tables
from shadeloom.container.sections import FORMAT_VERSION, Shell, payload_cursor, read_shell
from shadeloom.diagnostics import Diagnostic
from shadeloom.diagnostics.cursor import BinaryFile, Cursor
from shadeloom.diagnostics.limits import MAX_WARNINGS

Content = Code | Tables | Debug | None

_READERS: Final[dict[int, Callable[[Record, Cursor, list[Diagnostic]], Content]]] = {
    codes.GPU_CODE: read_code,
    codes.REFLECTION: read_tables,
    codes.DEBUG_INFO: read_debug,
}


@dataclass
class Decoded:
    """`contents` has an item for each section: None where the payload is only bytes."""

    shell: Shell
    contents: list[Content]
    warnings: list[Diagnostic]


def read_container(name: str, data: bytes) -> Decoded:
    file = BinaryFile(name, data).cursor("the file")
    decoded = Decoded(read_shell(file), [], [])
    version = decoded.shell.own_version
    if version is not None and version > FORMAT_VERSION:
        message = f"a later shadeloom wrote this, in format {version}; it is read as format {FORMAT_VERSION}"
        decoded.warnings.append(
            file.diagnostic("warning", "unknown-layout", message, decoded.shell.header.place_of("package"))
        )
    for index, section in enumerate(decoded.shell.sections):
        read = _READERS.get(section.header["type"])
        payload = payload_cursor(file, section.header, index)
        decoded.contents.append(read(section.header, payload, decoded.warnings) if read else None)
    del decoded.warnings[MAX_WARNINGS:]
    return decoded
