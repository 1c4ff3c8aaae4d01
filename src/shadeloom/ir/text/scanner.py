"""Splits the text form into tokens, one at a time. The first mistake ends the parse."""

from __future__ import annotations

import re
from collections.abc import Iterable
from typing import Final, NoReturn, final

from shadeloom.diagnostics import Report, SourceFile, suggest
from shadeloom.diagnostics.characters import report_foreign_character

_WORD: Final = r"[A-Za-z_]\w*"
_STRING: Final = r'"(?:[^"\\\n]|\\.)*+"'
_TOKEN: Final = re.compile(
    rf"""(?:[ \t\f\v]+|//.*)*+
    (?: (?P<name>[%@$](?:\d+|(?:{_WORD}|{_STRING})(?:\.\d+)?))
      | (?P<word>{_WORD})
      | (?P<number>-inf|-?\d(?:[eE][-+]|[\w.])*+)
      | (?P<string>{_STRING})
      | (?P<mark>->|.|\n)
      | (?P<end>) )""",
    re.VERBOSE | re.ASCII,
)
_BRACE: Final = re.compile(r'[{}]|//.*|"(?:[^"\\\n]|\\.)*+"?')
_ESCAPE: Final = re.compile(r"\\(?:u\{([0-9a-fA-F]{1,6})\}|(.))")

MAX_LITERAL: Final = (1 << 32) - 1
_LONGEST_QUOTE: Final = 40


@final
class Scanner:
    """The current token is `text`, at `pos`. Its `kind` is the name of a group of the pattern above."""

    def __init__(self, file: SourceFile, report: Report) -> None:
        self.file = file
        self.report = report
        self.kind = ""
        self.text = ""
        self.pos = file.base
        self.seek(file.base)

    def seek(self, pos: int) -> None:
        match = _TOKEN.match(self.file.text, pos - self.file.base)
        assert match is not None and match.lastgroup is not None
        self.kind = match.lastgroup
        self.text = match.group(self.kind)
        self.pos = self.file.base + match.start(self.kind)

    def advance(self) -> str:
        """Move on, and return the token that was current."""
        text = self.text
        self.seek(self.pos + len(text))
        return text

    def accept(self, text: str) -> bool:
        if self.text != text:
            return False
        self.advance()
        return True

    def expect(self, text: str) -> None:
        if not self.accept(text):
            self.expected(f"'{text}'")

    def at_name(self, sigil: str) -> bool:
        return self.kind == "name" and self.text[0] == sigil

    def at_line_end(self) -> bool:
        return self.text == "\n" or self.text == "}" or self.kind == "end"

    def end_line(self) -> None:
        if not self.at_line_end():
            self.expected("the end of the line")
        self.skip_blank_lines()

    def skip_blank_lines(self) -> None:
        while self.text == "\n":
            self.advance()

    def open_braces(self) -> None:
        self.expect("{")
        self.skip_blank_lines()

    def skip_braces(self) -> None:
        """Move past the current `{` and its partner."""
        if self.text != "{":
            self.expected("'{'")
        depth = 0
        for match in _BRACE.finditer(self.file.text, self.pos - self.file.base):
            found = match.group()
            depth += 1 if found == "{" else -1 if found == "}" else 0
            if depth == 0:
                self.seek(self.file.base + match.end())
                return
        self.fail("ir-syntax", self.pos, "this '{' is never closed")

    def word(self, what: str) -> str:
        """An identifier, or a string that stands for one."""
        if self.kind != "word" and self.kind != "string":
            self.expected(what)
        pos = self.pos
        return self._decode(self.advance(), pos)

    def choice(self, what: str, words: Iterable[str]) -> str:
        if self.kind != "word":
            self.expected(what)
        if self.text not in words:
            self.unknown(what, words)
        return self.advance()

    def hint(self) -> str:
        """What the current name says besides its sigil and its number."""
        text = self.text[1:]
        if text[0] == '"':
            return self._decode(text[: text.rindex('"') + 1], self.pos)
        return "" if text.isdigit() else text.partition(".")[0]

    def integer(self, lowest: int = 0, highest: int = MAX_LITERAL, suffix: str = "") -> int:
        text = self.text.removesuffix(suffix)
        try:
            value = int(text, 16 if "x" in text else 10)
        except ValueError:
            self.expected("an integer")
        if not lowest <= value <= highest:
            self.expected(f"an integer from {lowest} to {highest}")
        self.advance()
        return value

    def _decode(self, text: str, pos: int) -> str:
        if text[0] != '"':
            return text
        pieces = _ESCAPE.split(text[1:-1])
        decoded: list[str] = [pieces[0]]
        for index in range(1, len(pieces), 3):
            digits, character, rest = pieces[index : index + 3]
            code = int(digits, 16) if digits else ord(character) if character in '"\\' else -1
            if code < 0 or code > 0x10FFFF or 0xD800 <= code <= 0xDFFF:
                self.fail("ir-syntax", pos, "the escapes are \\\", \\\\ and \\u{...} with a character's number in hex")
            decoded.append(chr(code) + rest)
        return "".join(decoded)

    def quoted(self) -> str:
        """The current token, for a message."""
        if self.kind == "end":
            return "the end of the file"
        if self.text == "\n":
            return "the end of the line"
        return ascii(self.text if len(self.text) <= _LONGEST_QUOTE else self.text[:_LONGEST_QUOTE] + "...")

    def expected(self, what: str) -> NoReturn:
        self.fail("ir-syntax", self.pos, f"expected {what}, found {self.quoted()}")

    def unknown(self, what: str, known: Iterable[str]) -> NoReturn:
        closest = suggest(self.text, known)
        hint = f"did you mean '{closest}'?" if closest is not None else ""
        self.fail("ir-name", self.pos, f"{self.quoted()} is not {what}", hint)

    def fail(self, code: str, pos: int, message: str, hint: str = "") -> NoReturn:
        start = self.pos - self.file.base
        word = self.file.text[start : start + 2]  # A sigil may come first.
        if self.kind == "mark" and not word.isascii():
            report_foreign_character(self.report, word, self.pos)
        elif hint:
            self.report.error(code, pos, message).hint(hint)
        else:
            self.report.error(code, pos, message)
        self.report.finish()
        raise AssertionError("a report with an error raises")
