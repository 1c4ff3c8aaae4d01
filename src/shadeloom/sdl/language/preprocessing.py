"""Runs the shared preprocessor in SDL's dialect, and prints its tokens as SDL's own compiler does."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import Final

from shadeloom.diagnostics import Report, SourceFile
from shadeloom.diagnostics.limits import MAX_INPUT_BYTES
from shadeloom.preprocess import tokens as tk
from shadeloom.preprocess.macros import FILE_NAME, LINE_NUMBER, predefined
from shadeloom.preprocess.preprocessor import Preprocessor
from shadeloom.preprocess.tokens import Token
from shadeloom.sdl.dialect import SdlDialect

_MOST_BLANK_LINES: Final = 1000
_WIDEST_INDENT: Final = 80


def preprocess(
    file: SourceFile, report: Report, defines: Mapping[str, str], include_dirs: Sequence[str]
) -> Preprocessor:
    preprocessor = Preprocessor(SdlDialect(report), include_dirs)
    preprocessor.macros["__FILE__"] = predefined("__FILE__", FILE_NAME, 0)
    preprocessor.macros["__LINE__"] = predefined("__LINE__", LINE_NUMBER, 0)
    for name, value in defines.items():
        preprocessor.define(name, value)
    preprocessor.run(file)
    return preprocessor


def print_preprocessed(result: Preprocessor, report: Report) -> str:
    """The tokens and pragmas, line by line. There is no `#line` in it."""
    printer = _Printer(report)
    pragmas = result.kept[::-1]
    for index, token in enumerate(result.tokens):
        while pragmas and pragmas[-1].index == index:
            pragma = pragmas.pop()
            printer.move_to(pragma.name.pos)
            printer.write("#" + tk.join_tokens([pragma.name, *pragma.operands]))
        if token.kind != tk.EOF:
            printer.token(token, token.pos in result.padded)
    return "".join(printer.parts) + ("\n" if printer.parts else "")


class _Printer:
    def __init__(self, report: Report) -> None:
        self.parts: list[str] = []
        self._report = report
        self._size = 0
        self._file: SourceFile | None = None
        self._offset = 0  # the furthest reached in `_file`; a macro's arguments lie beyond the tokens that follow them
        self._previous: Token | None = None  # on this line

    def token(self, token: Token, is_padded: bool) -> None:
        self.move_to(token.pos)
        previous = self._previous
        if previous is None:
            self.write(self._indent())
        elif (token.spaced or _could_merge(previous, token)) and not self.parts[-1].endswith(" "):
            self.write(" ")
        self.write(token.text + " " * is_padded)
        self._previous = token

    def move_to(self, pos: int) -> None:
        sources = self._report.sources
        file = sources.file_at(pos)
        offset = sources.origin(pos) - file.base
        if file is not self._file and self._file is not None:
            lines = 1
        elif offset > self._offset:
            lines = file.text.count("\n", self._offset, offset)
        else:
            lines, offset = 0, self._offset
        self._file, self._offset = file, offset
        if lines:
            self.write("\n" * min(lines, _MOST_BLANK_LINES))
            self._previous = None

    def write(self, text: str) -> None:
        self._size += len(text)
        if self._size > MAX_INPUT_BYTES and self._file is not None:
            message = f"the preprocessed text is larger than the limit of {MAX_INPUT_BYTES >> 20} MiB"
            self._report.limit(self._file.base + self._offset, message)
        self.parts.append(text)

    def _indent(self) -> str:
        assert self._file is not None
        before = self._file.text[self._file.line_start(self._offset) : self._offset]
        return before[:_WIDEST_INDENT] if before.isspace() else ""


def _could_merge(left: Token, right: Token) -> bool:
    """Whether they are operators that a macro has brought together, as in `-` and `-x`."""
    return tk.PLUS <= left.kind < tk.HASH and tk.PLUS <= right.kind < tk.HASH and left.pos + len(left.text) != right.pos
