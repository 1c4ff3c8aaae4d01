"""The parser's place among the tokens, and how deep it has recursed."""

from __future__ import annotations

from typing import Final, NoReturn, final

from shadeloom._native import i64
from shadeloom.diagnostics import Report
from shadeloom.diagnostics.limits import MAX_NESTING
from shadeloom.preprocess import tokens as tk
from shadeloom.preprocess.tokens import Token

# Operators that wait for their right operand, as in `a ? b : c ? d : ...`, across all brackets.
MAX_OPEN_OPERATORS: Final = 1024

_CLOSERS: Final = {tk.RPAREN: "')'", tk.RBRACKET: "']'", tk.RBRACE: "'}'"}


class BadSyntax(Exception):
    """A syntax error has been reported. Whoever reads the statement or declaration skips the rest of it."""


class UnclosedFunction(Exception):
    """A missing brace has been reported, and the cursor is back at the start of the function that follows."""


@final
class Cursor:
    """`token` is the next one to read. At the end it stays EOF."""

    def __init__(self, tokens: list[Token], report: Report) -> None:
        self.tokens = tokens
        self.report = report
        self.index: i64 = 0
        self.token = tokens[0]
        self.brackets: i64 = 0
        self.operators: i64 = 0
        self.statements = 0
        self._complained_at = -1

    def advance(self) -> Token:
        token = self.token
        if token.kind != tk.EOF:
            self.index += 1
            self.token = self.tokens[self.index]
        return token

    def accept(self, kind: i64) -> bool:
        if self.token.kind != kind:
            return False
        self.advance()
        return True

    def peek(self, distance: i64) -> Token:
        index = self.index + distance
        return self.tokens[index] if index < len(self.tokens) else self.tokens[-1]

    def expect(self, kind: i64, what: str) -> Token:
        if self.token.kind != kind:
            self.fail(what)
        return self.advance()

    def open(self, kind: i64, what: str) -> Token:
        """Read an opening bracket."""
        opener = self.expect(kind, what)
        self.brackets += 1
        if self.brackets > MAX_NESTING:
            self.report.limit(opener.pos, f"brackets nest deeper than the limit of {MAX_NESTING}")
        return opener

    def close(self, kind: i64, opener: Token) -> None:
        if self.token.kind != kind:
            self.fail(_CLOSERS[kind], opener)
        self.advance()
        self.brackets -= 1

    def has_list_item(self, is_first: bool) -> bool:
        """Whether a list in round brackets goes on. This reads the comma, or the `void` of an empty list."""
        if not is_first:
            return self.accept(tk.COMMA)
        if self.token.text == "void" and self.peek(1).kind == tk.RPAREN:
            self.advance()
        return self.token.kind != tk.RPAREN

    def enter_operand(self) -> None:
        self.operators += 1
        if self.operators > MAX_OPEN_OPERATORS:
            self.report.limit(self.token.pos, f"operators nest deeper than the limit of {MAX_OPEN_OPERATORS}")

    def enter_statement(self) -> None:
        self.statements += 1
        if self.statements > MAX_NESTING:
            self.report.limit(self.token.pos, f"blocks nest deeper than the limit of {MAX_NESTING}")

    def end_statement(self) -> None:
        """Read a semicolon. Where one was just left off the end of a line, say so and go on as if it were there."""
        if self.accept(tk.SEMICOLON):
            return
        if not self._starts_afresh():
            self.fail("';'")
        last = self.tokens[self.index - 1]
        if self._complained_at != self.index:
            self.report.error("syntax", last.pos, f"expected ';' after '{last.text}'")
        self._complained_at = self.index

    def fail(self, expected: str, opener: Token | None = None) -> NoReturn:
        self.complain(expected, opener)
        raise BadSyntax

    def complain(self, expected: str, opener: Token | None = None) -> None:
        """Report that the next token does not fit, unless it has had its error."""
        token = self.token
        if token.kind == tk.INVALID or self._complained_at == self.index:
            return
        self._complained_at = self.index
        if token.kind == tk.EOF:
            pos = self.tokens[self.index - 1].pos if self.index else token.pos
            error = self.report.error("syntax", pos, f"expected {expected}, but the file ends")
        else:
            error = self.report.error("syntax", token.pos, f"expected {expected}, found '{token.text}'")
        if opener is not None:
            error.note(opener.pos, f"to match this '{opener.text}'")

    def skip_to(self, index: int) -> None:
        """Move on after an error. If that reaches the end of the file, what is still open there needs no error."""
        self.index = index
        self.token = self.tokens[index]
        if self.token.kind == tk.EOF:
            self._complained_at = index

    def lacks_closing_brace(self) -> bool:
        kinds = [token.kind for token in self.tokens]
        return kinds.count(tk.LBRACE) > kinds.count(tk.RBRACE)

    def starts_line(self, distance: int = 0) -> bool:
        """Whether the token that far ahead is the first on its line."""
        sources = self.report.sources
        here, before = sources.locate(self.peek(distance).pos), sources.locate(self.peek(distance - 1).pos)
        return here.line != before.line or here.file != before.file

    def _starts_afresh(self) -> bool:
        kind = self.token.kind
        return kind == tk.RBRACE or kind == tk.EOF or (kind == tk.IDENT and self.starts_line())
