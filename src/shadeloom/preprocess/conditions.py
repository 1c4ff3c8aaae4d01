"""The integer expressions of `#if`, `#elif` and `#line`, evaluated as they are parsed.

Arithmetic is signed and wraps at 64 bits. The side of `&&` or `||` that is not needed is parsed, but neither a
division by zero nor an unknown name counts there.
"""

from typing import Final, final

from shadeloom.diagnostics.sources import FIRST_VIRTUAL_POS
from shadeloom.preprocess import tokens as tk
from shadeloom.preprocess.dialect import Dialect
from shadeloom.preprocess.macros import Macro
from shadeloom.preprocess.tokens import Token
from shadeloom.preprocess.unexpected import report_expected

_BITS: Final = 64
_MOST_DIGITS: Final = 22
_PRECEDENCE: Final = {
    tk.OR_OR: 1,
    tk.AND_AND: 2,
    tk.PIPE: 3,
    tk.CARET: 4,
    tk.AMP: 5,
    tk.EQ: 6,
    tk.NE: 6,
    tk.LT: 7,
    tk.GT: 7,
    tk.LE: 7,
    tk.GE: 7,
    tk.SHL: 8,
    tk.SHR: 8,
    tk.PLUS: 9,
    tk.MINUS: 9,
    tk.STAR: 10,
    tk.SLASH: 10,
    tk.PERCENT: 10,
}


@final
class Evaluator:
    """Reads expressions from an expanded line. After one error it sets `failed`, and stays at the line's END."""

    def __init__(self, line: list[Token], macros: dict[str, Macro], dialect: Dialect) -> None:
        self.failed = False
        self._line = line
        self._index = 0
        self._macros = macros
        self._dialect = dialect
        self._depth = 0

    def peek(self) -> Token:
        return self._line[self._index]

    def advance(self) -> Token:
        token = self.peek()
        if token.kind != tk.END:
            self._index += 1
        return token

    def expression(self) -> int:
        return self._binary(1, True)

    def _binary(self, lowest: int, is_needed: bool) -> int:
        left = self._unary(is_needed)
        while _PRECEDENCE.get(self.peek().kind, 0) >= lowest:
            operator = self.advance()
            is_decided = (operator.kind == tk.AND_AND and left == 0) or (operator.kind == tk.OR_OR and left != 0)
            right = self._binary(_PRECEDENCE[operator.kind] + 1, is_needed and not is_decided)
            left = self._apply(operator, left, right) if is_needed else 0
        return left

    def _apply(self, operator: Token, left: int, right: int) -> int:
        kind = operator.kind
        if kind in (tk.SLASH, tk.PERCENT) and right == 0:
            return self._fail(operator, "division by zero in a preprocessor expression")
        if kind in (tk.SHL, tk.SHR) and not 0 <= right < _BITS:
            return self._fail(operator, f"cannot shift by {right} bits in a preprocessor expression")
        if kind in (tk.OR_OR, tk.AND_AND, tk.EQ, tk.NE, tk.LT, tk.GT, tk.LE, tk.GE):
            return 1 if _compare(kind, left, right) else 0
        return _wrap(_calculate(kind, left, right))

    def _unary(self, is_needed: bool) -> int:
        token = self.advance()
        kind = token.kind
        if kind == tk.NUMBER:
            return self._number(token)
        if kind in (tk.IDENT, tk.BLOCKED_IDENT):
            if token.text == "defined":
                return self._defined(token)
            if is_needed:
                self._dialect.check_undefined_name(token)
            return 0
        if kind not in (tk.LPAREN, tk.PLUS, tk.MINUS, tk.TILDE, tk.BANG):
            return self._expected("an integer expression", token)
        self._depth += 1
        deepest = self._dialect.deepest_condition()
        if self._depth > deepest:
            self._dialect.report.limit(token.pos, f"this expression is nested deeper than the limit of {deepest}")
        value = self._binary(1, is_needed) if kind == tk.LPAREN else self._unary(is_needed)
        self._depth -= 1
        if kind == tk.LPAREN:
            self._close_bracket()
        return _apply_prefix(kind, value)

    def _defined(self, keyword: Token) -> int:
        if keyword.pos >= FIRST_VIRTUAL_POS:
            self._dialect.nonstandard("bad-condition", keyword.pos, "'defined' may not come from a macro")
        is_bracketed = self.peek().kind == tk.LPAREN
        if is_bracketed:
            self.advance()
        name = self.advance()
        if name.kind not in (tk.IDENT, tk.BLOCKED_IDENT):
            return self._expected("a macro's name after 'defined'", name)
        if is_bracketed:
            self._close_bracket()
        return 1 if name.text in self._macros else 0

    def _close_bracket(self) -> None:
        token = self.advance()
        if token.kind != tk.RPAREN:
            self._expected("')'", token)

    def _number(self, token: Token) -> int:
        text = token.text.lower().removesuffix("u")
        base = 16 if text.startswith("0x") else 8 if text.startswith("0") else 10
        digits = text.removeprefix("0x")
        if not digits or digits.strip("0123456789abcdef"[:base]):
            return self._fail(token, f"'{token.text}' is not an integer, and the preprocessor has no other numbers")
        digits = digits.lstrip("0") or "0"
        if len(digits) > _MOST_DIGITS or int(digits, base) >> _BITS:
            return self._fail(token, f"'{token.text}' does not fit in {_BITS} bits")
        return _wrap(int(digits, base))

    def _expected(self, what: str, found: Token) -> int:
        if not self.failed:
            report_expected(self._dialect.report, what, found)
        return self._stop()

    def _fail(self, token: Token, message: str) -> int:
        if not self.failed:
            self._dialect.report.error("bad-condition", token.pos, message)
        return self._stop()

    def _stop(self) -> int:
        self.failed = True
        self._index = len(self._line) - 1
        return 0


def _wrap(value: int) -> int:
    half = 1 << (_BITS - 1)
    return (value + half) % (2 * half) - half


def _apply_prefix(kind: int, value: int) -> int:
    if kind == tk.MINUS:
        return _wrap(-value)
    if kind == tk.TILDE:
        return ~value
    if kind == tk.BANG:
        return 0 if value else 1
    return value


def _compare(kind: int, left: int, right: int) -> bool:
    if kind == tk.OR_OR:
        return left != 0 or right != 0
    if kind == tk.AND_AND:
        return left != 0 and right != 0
    if left == right:
        return kind in (tk.EQ, tk.LE, tk.GE)
    if left < right:
        return kind in (tk.NE, tk.LT, tk.LE)
    return kind in (tk.NE, tk.GT, tk.GE)


def _calculate(kind: int, left: int, right: int) -> int:
    if kind == tk.PLUS:
        return left + right
    if kind == tk.MINUS:
        return left - right
    if kind == tk.STAR:
        return left * right
    if kind == tk.AMP:
        return left & right
    if kind == tk.PIPE:
        return left | right
    if kind == tk.CARET:
        return left ^ right
    if kind == tk.SHL:
        return left << right
    if kind == tk.SHR:
        return left >> right
    magnitude = abs(left) // abs(right)
    quotient = magnitude if (left < 0) == (right < 0) else -magnitude
    return quotient if kind == tk.SLASH else left - quotient * right
