"""What a module says about its source: the language and, when debugging, the files, their text and the lines."""

from __future__ import annotations

from typing import final

from shadeloom.diagnostics.files import as_name
from shadeloom.diagnostics.sources import Location, SourceFile
from shadeloom.ir.module import Module
from shadeloom.spirv.numbering import SOURCE_LANGUAGES
from shadeloom.spirv.tables import enums, opcodes
from shadeloom.spirv.writer.binary import WORD_MASK, Binary, append_piece, encode


@final
class Lines:
    """Writes an OpLine wherever the line changes."""

    def __init__(self, binary: Binary) -> None:
        self._binary = binary
        self._files: dict[str, int] = {}
        self._file = 0
        self._line = 0
        self._original_lines: dict[SourceFile, dict[int, Location]] = {}  # by the offset in a binary module

    def texts_of(self, file: SourceFile) -> dict[str, bytes]:
        """By name. A module that has lines of its own keeps those, and the files that they are in."""
        if file.spirv:
            from shadeloom.spirv.source_lines import SourceLines

            original = SourceLines(file.spirv)
            if original.locations:
                self._original_lines[file] = original.locations
                return original.texts
        return {file.name: encode(file.text)}

    def _locate(self, pos: int) -> Location | None:
        sources = self._binary.report.sources
        if self._original_lines:
            file = sources.file_at(pos)
            if file in self._original_lines:
                return self._original_lines[file].get(pos - file.base)
        return sources.locate(pos)

    def file_id(self, name: str) -> int:
        id = self._files.get(name, 0)
        if not id:
            id = self._files[name] = self._binary.new_id()
            self._binary.put_with_text(self._binary.sources, opcodes.STRING, [id], as_name(name))
        return id

    def put(self, section: list[int], pos: int) -> None:
        if pos < 0:
            return
        location = self._locate(pos)
        if location is None:
            self.end(section)
            return
        file = self.file_id(location.file)
        if file != self._file or location.line != self._line:
            self._file = file
            self._line = location.line
            self._binary.put(section, opcodes.LINE, [file, location.line & WORD_MASK, location.column])

    def forget(self) -> None:
        """An OpLine lasts only to the end of its block."""
        self._file = 0

    def end(self, section: list[int]) -> None:
        """Keep the last line from applying to what follows."""
        if self._file:
            self._binary.put(section, opcodes.NO_LINE, [])
            self.forget()


def write_source(binary: Binary, module: Module, debug: bool) -> Lines | None:
    """Gives what writes the lines, if they are wanted."""
    language = [SOURCE_LANGUAGES.get(module.language, enums.SOURCE_LANGUAGE_UNKNOWN), max(module.version, 0)]
    if not debug:
        binary.put(binary.sources, opcodes.SOURCE, language)
        return None
    lines = Lines(binary)
    written: set[str] = set()
    for file in binary.report.sources.files:
        for name, text in lines.texts_of(file).items():
            if name not in written:
                written.add(name)
                _write_text(binary, [*language, lines.file_id(name)], text)
    return lines


def _write_text(binary: Binary, operands: list[int], text: bytes) -> None:
    end = append_piece(operands, text, 0)
    binary.put(binary.sources, opcodes.SOURCE, operands)
    while end < len(text):
        operands = []
        end = append_piece(operands, text, end)
        binary.put(binary.sources, opcodes.SOURCE_CONTINUED, operands)
