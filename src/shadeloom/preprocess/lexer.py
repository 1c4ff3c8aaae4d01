"""Characters to tokens. This is the compiler's hottest loop.

A backslash at the end of a line may split anything, even a token. Rather than have every rule look for one, the lexer
reads a copy of the text without them, and adds their length back to each position as it passes where they were. The
copy ends with a line feed, so only a line feed needs a check for the end, and looking one character ahead is safe.
"""

from typing import Final, final

from shadeloom._native import i64
from shadeloom.preprocess import tokens as tk
from shadeloom.preprocess.dialect import Dialect
from shadeloom.preprocess.tokens import Token

_SPLICE: Final = "\\\n"
_NO_SPLICE: Final = 1 << 40

# Character codes, as literals so that compiled code compares them directly.
_TAB: Final = 9
_LINE_FEED: Final = 10
_FORM_FEED: Final = 12
_SPACE: Final = 32
_QUOTE: Final = 34
_STAR: Final = 42
_PLUS: Final = 43
_MINUS: Final = 45
_DOT: Final = 46
_SLASH: Final = 47
_ZERO: Final = 48
_NINE: Final = 57
_EQUALS: Final = 61
_UPPER_A: Final = 65
_UPPER_Z: Final = 90
_UNDERSCORE: Final = 95
_LOWER_A: Final = 97
_LOWER_E: Final = 101
_LOWER_Z: Final = 122
_LAST_ASCII: Final = 127
_CASE_BIT: Final = 32

# In the order of their kinds, from LPAREN on.
_PUNCTUATION: Final = (
    "( ) [ ] { } . , ; : ? + - * / % ~ ! & | ^ << >> < > <= >= == != && || ^^ ++ -- "
    "= += -= *= /= %= <<= >>= &= |= ^= # ##"
)
_SPELLINGS: Final = [""] * tk.LPAREN + _PUNCTUATION.split()
_KINDS: Final = {spelling: kind for kind, spelling in enumerate(_SPELLINGS) if spelling}
_KIND_OF_CHARACTER: Final = bytes([_KINDS.get(chr(code), tk.STRAY) for code in range(_LAST_ASCII + 1)])


@final
class Lexer:
    """Reads one text. Without a dialect it follows C's rules for line continuation."""

    def __init__(self, source: str, base: int, dialect: Dialect | None) -> None:
        self.is_skipping = False  # in a false group, where nothing is worth a message
        self.unclosed_comment_pos = -1
        self._source = source
        self._source_base = base
        self._dialect = dialect
        self._text = _without_splices(source)
        self._last: i64 = len(self._text) - 1
        self._offset: i64 = 0
        self._base: i64 = base  # grows with each splice passed
        first_splice = _find_splice(source, 0)
        self._next_splice: i64 = first_splice if first_splice >= 0 else _NO_SPLICE
        self._at_line_start = True
        self._in_directive = False

    def next(self) -> Token:
        """The next token, or END."""
        text = self._text
        start = self._offset
        char: i64 = ord(text[start])
        spaced = self._at_line_start
        while char <= _SPACE or char == _SLASH:
            if char == _SPACE:
                start += 1
            elif char == _LINE_FEED:
                if self._in_directive or start == self._last:
                    return self._end(start)
                self._at_line_start = True
                start += 1
            elif char == _SLASH:
                after = self._skip_comment(start)
                if after == start:
                    break
                if self._in_directive and self._at_line_start:
                    self._offset = after
                    return Token(tk.END, "", self._base + after - len(_SPLICE))
                start = after
            elif char >= _TAB and char <= _FORM_FEED:
                start += 1
            else:
                break
            spaced = True
            char = ord(text[start])
        if start >= self._next_splice:
            self._pass_splices(start, True)
        if _starts_word(char):
            return self._word(start, spaced)
        if _is_digit(char) or (char == _DOT and _is_digit(ord(text[start + 1]))):
            return self._take(tk.NUMBER, start, _end_of_number(text, start), spaced)
        return self._punctuation(char, start, spaced)

    def next_in_line(self) -> Token:
        """The next token of this line, or END at its end."""
        self._in_directive = True
        self._at_line_start = False
        token = self.next()
        self._in_directive = False
        return token

    def read_line(self) -> list[Token]:
        """The rest of this line, with END last."""
        line = [self.next_in_line()]
        while line[-1].kind != tk.END:
            line.append(self.next_in_line())
        return line

    def skip_line(self) -> None:
        """Pass the rest of this line. Unless it may hold a comment, there is no need to look at its tokens."""
        end = self._text.find("\n", self._offset)
        if self._next_splice > end and self._text.find("/", self._offset, end) < 0:
            self._offset = end
            return
        while self.next_in_line().kind != tk.END:
            pass

    def _take(self, kind: i64, start: i64, end: i64, spaced: bool) -> Token:
        self._offset = end
        self._at_line_start = False
        return Token(kind, self._text[start:end], self._base + start, spaced)

    def _end(self, offset: i64) -> Token:
        self._offset = offset
        if offset >= self._next_splice:
            self._pass_splices(offset, True)
        return Token(tk.END, "", self._base + offset)

    def _word(self, start: i64, spaced: bool) -> Token:
        text = self._text
        end = _end_of_word(text, start + 1)
        if ord(text[end]) > _LAST_ASCII:
            return self._take(tk.STRAY, start, _end_of_foreign_word(text, end), spaced)
        self._offset = end
        self._at_line_start = False
        return Token(tk.IDENT, text[start:end], self._base + start, spaced)

    def _punctuation(self, char: i64, start: i64, spaced: bool) -> Token:
        text = self._text
        kind: i64 = _KIND_OF_CHARACTER[char] if char <= _LAST_ASCII else tk.STRAY
        end = start + 1
        if kind >= tk.PLUS:
            if kind == tk.STRAY:
                return self._string_or_stray(char, start, spaced)
            if kind == tk.HASH and self._at_line_start:
                return self._take(tk.DIRECTIVE, start, end, spaced)
            # Every longer operator repeats its first character, ends with '=', or both.
            following: i64 = ord(text[end])
            while (following == char or following == _EQUALS) and text[start : end + 1] in _KINDS:
                end += 1
                kind = _KINDS[text[start:end]]
                following = ord(text[end])
        self._offset = end
        self._at_line_start = False
        return Token(kind, _SPELLINGS[kind], self._base + start, spaced)

    def _string_or_stray(self, char: i64, start: i64, spaced: bool) -> Token:
        text = self._text
        end = start + 1
        if char == _QUOTE:
            while text[end] != '"' and text[end] != "\n":
                end += 2 if text[end] == "\\" and text[end + 1] != "\n" else 1
            if text[end] == '"':
                return self._take(tk.STRING, start, end + 1, spaced)
        elif char > _LAST_ASCII:
            end = _end_of_foreign_word(text, end)
        else:
            while ord(text[end]) == char:
                end += 1
        return self._take(tk.STRAY, start, end, spaced)

    def _skip_comment(self, start: i64) -> i64:
        """The offset after the comment that starts here, or `start` if the slash opens none."""
        following = ord(self._text[start + 1])
        if following != _SLASH and following != _STAR:
            return start
        if start >= self._next_splice:
            self._pass_splices(start, True)
        if following == _SLASH:
            return self._skip_line_comment(start)
        end: i64 = self._text.find("*/", start + 2) + 2
        if end < 2:
            self.unclosed_comment_pos = self._base + start
            end = self._last
        if end > self._next_splice:
            self._pass_splices(end - 1, False)
        return end

    def _skip_line_comment(self, start: i64) -> i64:
        """Where a backslash does not continue the comment, the next line starts at that splice."""
        dialect = self._dialect
        offset = start + 1
        if offset >= self._next_splice:
            self._pass_splices(offset, True)
        while True:
            splice = self._next_splice
            end = self._text.find("\n", offset, splice)
            if end >= 0:
                return end
            is_continued = dialect is None or dialect.continues_comment(self._base + splice)
            self._pass_splices(splice, False)
            if not is_continued:
                self._at_line_start = True
                return splice
            offset = splice

    def _pass_splices(self, offset: i64, in_code: bool) -> None:
        """Account for each splice that came before the character at `offset`."""
        while self._next_splice <= offset:
            pos = self._base + self._next_splice
            if in_code and self._dialect is not None and not self.is_skipping:
                self._dialect.check_line_continuation(pos)
            self._base += len(_SPLICE)
            found = _find_splice(self._source, pos - self._source_base + len(_SPLICE))
            self._next_splice = found + self._source_base - self._base if found >= 0 else _NO_SPLICE


def _find_splice(source: str, start: i64) -> i64:
    """Or -1. Looking for one character is many times as fast as looking for two."""
    found: i64 = source.find("\\", start)
    while found >= 0 and source[found : found + len(_SPLICE)] != _SPLICE:
        found = source.find("\\", found + 1)
    return found


def _without_splices(source: str) -> str:
    pieces: list[str] = []
    start: i64 = 0
    while (splice := _find_splice(source, start)) >= 0:
        pieces.append(source[start:splice])
        start = splice + len(_SPLICE)
    pieces.append(source[start:])
    pieces.append("\n")
    return "".join(pieces)


def _is_digit(char: i64) -> bool:
    return char >= _ZERO and char <= _NINE


def _starts_word(char: i64) -> bool:
    return (char >= _LOWER_A and char <= _LOWER_Z) or (char >= _UPPER_A and char <= _UPPER_Z) or char == _UNDERSCORE


def _end_of_word(text: str, offset: i64) -> i64:
    while True:
        char: i64 = ord(text[offset])
        if not (_starts_word(char) or _is_digit(char)):
            return offset
        offset += 1


def _end_of_foreign_word(text: str, offset: i64) -> i64:
    """A word with characters outside ASCII is one stray token, so that it gives one error."""
    offset = _end_of_word(text, offset)
    while ord(text[offset]) > _LAST_ASCII:
        offset = _end_of_word(text, offset + 1)
    return offset


def _end_of_digits(text: str, offset: i64) -> i64:
    while _is_digit(ord(text[offset])):
        offset += 1
    return offset


def _end_of_number(text: str, start: i64) -> i64:
    """Digits, a fraction, an exponent, then any letters. Those take in a hexadecimal number, whose 'e' is a digit."""
    end = _end_of_digits(text, start)
    if ord(text[end]) == _DOT:
        end = _end_of_digits(text, end + 1)
    if ord(text[end]) | _CASE_BIT == _LOWER_E:
        sign = ord(text[end + 1])
        if (sign == _PLUS or sign == _MINUS) and _is_digit(ord(text[end + 2])):
            end += 2
    return _end_of_word(text, end)
