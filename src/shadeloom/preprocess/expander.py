"""Replacing macros, by the rules of C++.

A replacement is pushed onto a stack of pending tokens, above an END_OF_MACRO mark, and rescanned from there. Until the
mark is popped the macro is expanding, and its name, if met, becomes a BLOCKED_IDENT for good. So ordinary tokens carry
no record of macros, and a chain of macros of any length needs no recursion. Only arguments recurse, since each is
expanded by itself before it is put in place.

A few lines can ask for exponential work, so all of it is counted, including tokens that a later step throws away.
"""

from typing import Final, NoReturn, final

from shadeloom.diagnostics import Report
from shadeloom.diagnostics.limits import MAX_EXPANSION_TOKENS, MAX_NESTING, MAX_PASTED_LENGTH
from shadeloom.preprocess import tokens as tk
from shadeloom.preprocess.lexer import Lexer
from shadeloom.preprocess.macros import (
    FILE_NAME,
    FILE_NUMBER,
    FUNCTION_LIKE,
    LINE_NUMBER,
    NOT_A_PARAMETER,
    OBJECT_LIKE,
    Macro,
    expansion_size,
)
from shadeloom.preprocess.tokens import Token

_END_OF_MACRO: Final = Token(tk.END_OF_MACRO, "", -1)
_END_OF_ARGUMENT: Final = Token(tk.END, "", -1)
_PASTED_CHARACTERS_PER_TOKEN: Final = 4
_TOKENS_BETWEEN_REVIEWS: Final = 100_000


@final
class Expander:
    def __init__(self, macros: dict[str, Macro], report: Report, is_textual: bool) -> None:
        self.file_number = 0
        self.padded: set[int] = set()  # with textual macros, the positions of tokens that an empty argument follows
        self._is_textual = is_textual
        self._macros = macros
        self._report = report
        self._sources = report.sources
        self._pending: list[Token] = []  # the next token is last
        self._expanding: list[Macro] = []  # one for each END_OF_MACRO in `_pending`
        self._lexer: Lexer | None = None
        self._in_condition = False
        self._depth = 0
        self._spent = 0
        self._next_review = _TOKENS_BETWEEN_REVIEWS

    def expand_use(self, name: Token, lexer: Lexer, output: list[Token]) -> Token:
        """Expand the macro whose name the lexer just gave, into `output`. Returns the first token that was not used."""
        self._lexer = lexer
        self._pending.append(name)
        unused = self._rescan(output)
        return lexer.next() if unused is None else unused

    def expand_line(self, line: list[Token], is_condition: bool) -> list[Token]:
        """Expand a directive's line, which ends with END. In a condition, the operand of `defined` is left alone."""
        output: list[Token] = []
        self._in_condition = is_condition
        self._push(line)
        self._rescan(output)
        self._in_condition = False
        output.append(line[-1])
        return output

    def _push(self, tokens: list[Token]) -> None:
        pending = self._pending
        for token in reversed(tokens):
            pending.append(token)

    def _rescan(self, output: list[Token]) -> Token | None:
        """Expand pending tokens until none is left, or until an END or a DIRECTIVE, which is returned."""
        pending = self._pending
        macros = self._macros
        while pending:
            token = pending.pop()
            kind = token.kind
            if kind == tk.IDENT:
                macro = macros.get(token.text)
                if macro is None:
                    output.append(token)
                    if self._in_condition and token.text == "defined":
                        self._protect_operand(output)
                elif macro.is_expanding:
                    output.append(_blocked(token))
                elif macro.form == OBJECT_LIKE:
                    self._replace_object(token, macro)
                elif macro.form == FUNCTION_LIKE:
                    self._replace_call(token, macro, output)
                else:
                    kind = tk.STRING if macro.form == FILE_NAME else tk.NUMBER
                    output.append(Token(kind, self._predefined_value(token, macro), token.pos))
            elif kind < tk.DIRECTIVE:
                output.append(token)
            elif kind == tk.END_OF_MACRO:
                self._expanding.pop().is_expanding = False
            else:
                return token
        return None

    def _next_unexpanded(self) -> Token:
        """The next pending token or, as a call may run on past the end of a replacement, the next in the file."""
        pending = self._pending
        while pending:
            token = pending.pop()
            if token.kind == tk.END_OF_MACRO:
                self._expanding.pop().is_expanding = False
                continue
            if token.kind == tk.IDENT:
                macro = self._macros.get(token.text)
                if macro is not None and macro.is_expanding:
                    return _blocked(token)
            return token
        assert self._lexer is not None
        return self._lexer.next()

    def _protect_operand(self, output: list[Token]) -> None:
        token = self._next_unexpanded()
        if token.kind == tk.LPAREN:
            output.append(token)
            token = self._next_unexpanded()
        self._pending.append(_blocked(token) if token.kind == tk.IDENT else token)

    def _predefined_value(self, name: Token, macro: Macro) -> str:
        if macro.form == LINE_NUMBER:
            return str(self._sources.locate(name.pos).line)
        if macro.form == FILE_NUMBER:
            return str(self.file_number)
        if macro.form == FILE_NAME:
            return _quoted(self._sources.locate(name.pos).file)
        return macro.body[0].text

    def _replace_object(self, name: Token, macro: Macro) -> None:
        body = macro.body
        if macro.has_paste or self._is_textual:
            self._replace(name, macro, [])
        elif body:
            self._spend(len(body), name)
            virtual = self._sources.add_expansion(macro.name, name.pos)
            pending = self._pending
            pending.append(_END_OF_MACRO)
            for token in reversed(body):
                pending.append(Token(token.kind, token.text, virtual + token.pos, token.spaced))
            self._expanding.append(macro)
            macro.is_expanding = True

    def _replace_call(self, name: Token, macro: Macro, output: list[Token]) -> None:
        following = self._next_unexpanded()
        if following.kind != tk.LPAREN:
            output.append(name)
            self._pending.append(following)
            return
        arguments = self._read_arguments(name)
        if arguments is not None and self._check_argument_count(name, macro, arguments):
            self._replace(name, macro, arguments)
        else:
            output.append(Token(tk.INVALID, name.text, name.pos))

    def _read_arguments(self, name: Token) -> list[list[Token]] | None:
        argument: list[Token] = []
        arguments = [argument]
        depth = 1
        while True:
            token = self._next_unexpanded()
            kind = token.kind
            if kind == tk.COMMA and depth == 1:
                argument = []
                arguments.append(argument)
                continue
            if kind == tk.LPAREN:
                depth += 1
                if depth > MAX_NESTING:
                    self._too_deep(token)
            elif kind == tk.RPAREN:
                depth -= 1
                if depth == 0:
                    return arguments
            elif kind >= tk.DIRECTIVE:
                self._report_unclosed_call(name, token)
                self._pending.append(token)
                return None
            argument.append(token)

    def _report_unclosed_call(self, name: Token, found: Token) -> None:
        if found.kind == tk.DIRECTIVE:
            message = f"a directive cannot stand among the arguments of macro '{name.text}'"
            self._report.error("bad-macro-call", found.pos, message).note(name.pos, "this call is still open")
        else:
            self._report.error("bad-macro-call", name.pos, f"this call of macro '{name.text}' has no closing ')'")

    def _check_argument_count(self, name: Token, macro: Macro, arguments: list[list[Token]]) -> bool:
        wanted = len(macro.parameters)
        if len(arguments) == wanted or (wanted == 0 and len(arguments) == 1 and not arguments[0]):
            return True
        given = len(arguments) if len(arguments) > 1 or arguments[0] else 0
        message = f"macro '{name.text}' takes {wanted} argument{'' if wanted == 1 else 's'}, not {given}"
        self._report.error("bad-macro-call", name.pos, message).note(macro.pos, "defined here")
        return False

    def _replace(self, name: Token, macro: Macro, arguments: list[list[Token]]) -> None:
        """Push the macro's body with its arguments in place. Those beside `##` go in as they were written."""
        body = macro.body
        self._spend(len(body), name)
        virtual = self._sources.add_expansion(macro.name, name.pos)
        makes_strings = macro.form == FUNCTION_LIKE
        expanded: dict[int, list[Token]] = {}
        result: list[Token] = []
        operand_start = 0  # where the left operand of a paste begins in `result`; it may be empty
        for index, token in enumerate(body):
            if token.kind == tk.HASH_HASH or (makes_strings and index > 0 and body[index - 1].kind == tk.HASH):
                continue
            is_right_operand = index > 0 and body[index - 1].kind == tk.HASH_HASH
            start = len(result)
            slot = macro.slots[index]
            if makes_strings and token.kind == tk.HASH:
                result.append(self._stringify(arguments[macro.slots[index + 1]], virtual + token.pos))
            elif slot == NOT_A_PARAMETER:
                result.append(Token(token.kind, token.text, virtual + token.pos, token.spaced))
            else:
                argument = arguments[slot]
                if not (is_right_operand or (index + 1 < len(body) and body[index + 1].kind == tk.HASH_HASH)):
                    if slot not in expanded:
                        expanded[slot] = self._expand_argument(argument, name)
                    argument = expanded[slot]
                self._spend(len(argument), name)
                result.extend(argument)
            if self._is_textual:
                self._space(result, start, name, is_right_operand)
            if not is_right_operand:
                operand_start = start
            elif operand_start < start < len(result) and self._must_paste(result[start - 1], result[start]):
                right = result.pop(start)
                result[start - 1] = self._paste(result[start - 1], right, virtual + body[index - 1].pos)
        self._pending.append(_END_OF_MACRO)
        self._push(result)
        self._expanding.append(macro)
        macro.is_expanding = True

    def _stringify(self, argument: list[Token], pos: int) -> Token:
        text = tk.join_tokens(argument)
        string = Token(tk.STRING, _quoted(text), pos)
        self._spend(len(text), string)
        return string

    def _space(self, result: list[Token], start: int, name: Token, is_right_operand: bool) -> None:
        """A replacement is spaced as the macro's name was, and a space parts the items in it, even empty ones."""
        if start < len(result):
            first = result[start]
            result[start] = Token(first.kind, first.text, first.pos, not is_right_operand if start else name.spaced)
        elif result and not is_right_operand:
            self.padded.add(result[-1].pos)

    def _must_paste(self, left: Token, right: Token) -> bool:
        if not self._is_textual:
            return True
        text = left.text + right.text
        return Lexer(text, 0, None).next().text == text

    def _expand_argument(self, argument: list[Token], name: Token) -> list[Token]:
        if not self._names_a_macro(argument):
            return argument
        self._depth += 1
        if self._depth > MAX_NESTING:
            self._too_deep(name)
        self._spend(len(argument), name)
        output: list[Token] = []
        self._pending.append(_END_OF_ARGUMENT)
        self._push(argument)
        self._rescan(output)
        self._depth -= 1
        return output

    def _names_a_macro(self, tokens: list[Token]) -> bool:
        for token in tokens:
            if token.kind == tk.IDENT and token.text in self._macros:
                return True
        return False

    def _paste(self, left: Token, right: Token, pos: int) -> Token:
        if left.kind == tk.INVALID or right.kind == tk.INVALID:
            return Token(tk.INVALID, left.text, pos)
        text = left.text + right.text
        if len(text) > MAX_PASTED_LENGTH:
            self._report.limit(pos, f"'##' makes a token longer than the limit of {MAX_PASTED_LENGTH} characters")
        self._spend(len(text) // _PASTED_CHARACTERS_PER_TOKEN, left)
        if text.isascii() and text.isidentifier():
            return Token(tk.IDENT, text, pos, left.spaced)
        pasted = Lexer(text, 0, None).next()
        if pasted.text == text and pasted.kind < tk.HASH:
            return Token(pasted.kind, text, pos, left.spaced)
        self._report.error("bad-paste", pos, f"pasting '{left.text}' and '{right.text}' does not make one token")
        return Token(tk.INVALID, text, pos)

    def _spend(self, count: int, name: Token) -> None:
        self._spent += count
        if self._spent <= self._next_review:
            return
        if self._spent > MAX_EXPANSION_TOKENS or self._is_bound_to_overrun():
            message = f"macro expansion makes more than the limit of {MAX_EXPANSION_TOKENS:,} tokens"
            self._report.limit(name.pos, message)
        self._next_review = min(self._spent + _TOKENS_BETWEEN_REVIEWS, MAX_EXPANSION_TOKENS)

    def _is_bound_to_overrun(self) -> bool:
        """Whether a macro that is being expanded passes the limit alone. Getting there would take seconds."""
        known: dict[str, int] = {}
        for macro in self._expanding:
            if expansion_size(macro, self._macros, known, 0) > MAX_EXPANSION_TOKENS:
                return True
        return False

    def _too_deep(self, token: Token) -> NoReturn:
        self._report.limit(token.pos, f"macro calls and brackets are nested deeper than the limit of {MAX_NESTING}")


def _quoted(text: str) -> str:
    return '"' + text.replace("\\", "\\\\").replace('"', '\\"') + '"'


def _blocked(name: Token) -> Token:
    return Token(tk.BLOCKED_IDENT, name.text, name.pos, name.spaced)
