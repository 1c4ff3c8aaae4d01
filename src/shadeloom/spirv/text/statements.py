"""Divides assembly into statements. Lines mean nothing: a statement lasts until an opcode or a `%result =` comes."""

from __future__ import annotations

import re
from collections.abc import Iterator
from typing import Final, NamedTuple

from shadeloom.diagnostics import Report, SourceFile
from shadeloom.diagnostics.characters import report_foreign_character
from shadeloom.diagnostics.files import decode_text, wide_encoding
from shadeloom.diagnostics.sources import without_end_marks

# In order: a comment, a string (which may lack its end), an opcode given by number, and any other word.
_TOKEN: Final = re.compile(r';[^\n]*|"(?:[^"\\]++|\\.)*+"?|OpUnknown\s*\([\w\s,]*\)|[^\s;"]+', re.DOTALL | re.ASCII)
_OPCODE: Final = re.compile(r"Op[A-Z]")


class Token(NamedTuple):
    text: str
    pos: int


class Statement(NamedTuple):
    """`tokens` start with the opcode, if the text is right."""

    result: Token | None
    tokens: list[Token]


def add_assembly(name: str, content: str | bytes, report: Report) -> tuple[str, SourceFile]:
    """The text to assemble, and its file among the report's sources, in which each character has the same offset.

    A string may hold a whole source file, whose bytes and line ends should survive. So line ends are changed only when
    they are all alike, which shows that an editor chose them.
    """
    if not isinstance(content, str):
        content = decode_text(content) if wide_encoding(content) else content.decode("utf-8", "surrogateescape")
    text = without_end_marks(content.removeprefix("\ufeff"))
    if "\n" not in text:
        text = text.replace("\r", "\n")
    elif text.count("\r\n") == text.count("\n"):
        text = text.replace("\r\n", "\n")
    file = report.sources.add(name, text.replace("\r", " "))
    if not text.isascii():
        _refuse_foreign_characters(text, file.base, report)
    return text, file


def _refuse_foreign_characters(text: str, base: int, report: Report) -> None:
    for match in _TOKEN.finditer(text):
        if not match[0].isascii() and match[0][0] not in ';"':
            report_foreign_character(report, match[0], base + match.start())
    report.finish()


def statements(text: str, base: int) -> Iterator[Statement]:
    result: Token | None = None
    tokens: list[Token] = []
    for match in _TOKEN.finditer(text):
        word = match[0]
        if word.startswith(";"):
            continue
        if word == "=" and tokens and tokens[-1].text.startswith("%"):
            named = tokens.pop()
            if tokens or result:
                yield Statement(result, tokens)
            result, tokens = named, []
            continue
        if tokens and _OPCODE.match(word):
            yield Statement(result, tokens)
            result, tokens = None, []
        tokens.append(Token(word, base + match.start()))
    if tokens or result:
        yield Statement(result, tokens)
