"""Macros, and reading the line of a `#define`.

What can be worked out once is worked out here, so that expansion never compares a name with the parameters.
"""

from typing import Final, final

from shadeloom.diagnostics import NO_POS
from shadeloom.diagnostics.limits import MAX_NESTING
from shadeloom.preprocess import tokens as tk
from shadeloom.preprocess.dialect import Dialect
from shadeloom.preprocess.tokens import Token
from shadeloom.preprocess.unexpected import report_expected

NOT_A_PARAMETER: Final = -1
UNKNOWN_SIZE: Final = -1

# Forms of macro.
OBJECT_LIKE: Final = 0
FUNCTION_LIKE: Final = 1
CONSTANT: Final = 2  # a predefined number; never changed, so compiles can share it
DEFAULT: Final = 3  # a CONSTANT that the source is free to define in its own way
LINE_NUMBER: Final = 4
FILE_NUMBER: Final = 5
FILE_NAME: Final = 6


@final
class Macro:
    """A definition. `slots[i]` is the index of the parameter that `body[i]` names, or NOT_A_PARAMETER."""

    def __init__(self, name: str, pos: int, form: int, parameters: dict[str, int], body: list[Token]) -> None:
        self.name = name
        self.pos = pos
        self.form = form
        self.parameters = parameters
        self.body = body
        self.slots = [parameters.get(token.text, NOT_A_PARAMETER) for token in body]
        self.has_paste = any(token.kind == tk.HASH_HASH for token in body)
        self.is_expanding = False

    def same_as(self, other: "Macro") -> bool:
        """Whether one may redefine the other: the same parameters and tokens, and white space in the same places."""
        return (
            (self.form == FUNCTION_LIKE) == (other.form == FUNCTION_LIKE)
            and self.parameters == other.parameters
            and tk.join_tokens(self.body) == tk.join_tokens(other.body)
        )


def predefined(name: str, form: int, value: int) -> Macro:
    return Macro(name, NO_POS, form, {}, [Token(tk.NUMBER, str(value), NO_POS)])


def expansion_size(macro: Macro, macros: dict[str, Macro], known: dict[str, int], depth: int) -> int:
    """How many tokens expanding a macro makes at every level, or UNKNOWN_SIZE if a call, paste or cycle has a say."""
    if macro.name in known:
        return known[macro.name]
    known[macro.name] = UNKNOWN_SIZE
    if macro.form == FUNCTION_LIKE or macro.has_paste or depth > MAX_NESTING:
        return UNKNOWN_SIZE
    size = len(macro.body) if macro.form == OBJECT_LIKE else 0
    for token in macro.body:
        inner = macros.get(token.text)
        inner_size = 0 if inner is None else expansion_size(inner, macros, known, depth + 1)
        if inner_size == UNKNOWN_SIZE:
            return UNKNOWN_SIZE
        size += inner_size
    known[macro.name] = size
    return size


def read_definition(line: list[Token], dialect: Dialect) -> Macro:
    """Read a line that starts with the macro's name. A faulty macro expands to INVALID, so its uses add no errors."""
    name = line[0]
    parameters: dict[str, int] = {}
    form = FUNCTION_LIKE if line[1].kind == tk.LPAREN and not line[1].spaced else OBJECT_LIKE
    body_start = _read_parameters(line, parameters, dialect) if form == FUNCTION_LIKE else 1
    if body_start < 0:
        return Macro(name.text, name.pos, OBJECT_LIKE, {}, [Token(tk.INVALID, name.text, name.pos)])
    body = line[body_start:-1]
    if not _check_body(body, parameters if form == FUNCTION_LIKE else None, dialect):
        body = [Token(tk.INVALID, name.text, name.pos)]
    return Macro(name.text, name.pos, form, parameters, body)


def _read_parameters(line: list[Token], parameters: dict[str, int], dialect: Dialect) -> int:
    """Fill in the parameters. Returns the index at which the body starts, or -1 after an error."""
    index = 2
    if line[index].kind == tk.RPAREN:
        return index + 1
    while True:
        name = line[index]
        if name.kind == tk.DOT:
            dialect.report.error("bad-macro", name.pos, "a macro cannot take a variable number of arguments")
            return -1
        if name.kind != tk.IDENT:
            report_expected(dialect.report, "a parameter's name", name)
            return -1
        if name.text in parameters:
            dialect.report.error("bad-macro", name.pos, f"the macro has two parameters named '{name.text}'")
            return -1
        parameters[name.text] = len(parameters)
        separator = line[index + 1]
        index += 2
        if separator.kind == tk.RPAREN:
            return index
        if separator.kind != tk.COMMA:
            report_expected(dialect.report, "',' or ')'", separator)
            return -1


def _check_body(body: list[Token], parameters: dict[str, int] | None, dialect: Dialect) -> bool:
    for index, token in enumerate(body):
        if token.kind == tk.HASH and dialect.has_strings():
            if parameters is not None and (index == len(body) - 1 or body[index + 1].text not in parameters):
                dialect.report.error("bad-macro", token.pos, "'#' needs the name of a parameter after it")
                return False
        elif token.kind == tk.HASH:
            dialect.report.error(
                "bad-macro", token.pos, "a macro cannot hold '#': there is no operator that makes strings"
            )
            return False
        if token.kind == tk.HASH_HASH:
            if index == 0 or index == len(body) - 1 or body[index + 1].kind == tk.HASH_HASH:
                dialect.report.error("bad-macro", token.pos, "'##' needs a token on each side")
                return False
            dialect.check_paste(token)
    return True
