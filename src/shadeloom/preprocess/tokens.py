"""Tokens, as the preprocessor hands them to a parser.

Kinds are literal integers below 64: compiled code compares them without a look-up, and a set of kinds fits one word.
Keywords are IDENT, since they depend on the language and its version. A NUMBER is raw text with any suffix, for the
parser to evaluate. INVALID stands where an error has been reported already, so a parser recovers from it in silence.
"""

from typing import Final, final

from shadeloom._native import i64, mypyc_attr

EOF: Final = 0
IDENT: Final = 1
NUMBER: Final = 2
STRING: Final = 3
INVALID: Final = 4
LPAREN: Final = 5
RPAREN: Final = 6
LBRACKET: Final = 7
RBRACKET: Final = 8
LBRACE: Final = 9
RBRACE: Final = 10
DOT: Final = 11
COMMA: Final = 12
SEMICOLON: Final = 13
COLON: Final = 14
QUESTION: Final = 15
PLUS: Final = 16
MINUS: Final = 17
STAR: Final = 18
SLASH: Final = 19
PERCENT: Final = 20
TILDE: Final = 21
BANG: Final = 22
AMP: Final = 23
PIPE: Final = 24
CARET: Final = 25
SHL: Final = 26
SHR: Final = 27
LT: Final = 28
GT: Final = 29
LE: Final = 30
GE: Final = 31
EQ: Final = 32
NE: Final = 33
AND_AND: Final = 34
OR_OR: Final = 35
XOR_XOR: Final = 36
INC: Final = 37
DEC: Final = 38
ASSIGN: Final = 39
PLUS_ASSIGN: Final = 40
MINUS_ASSIGN: Final = 41
STAR_ASSIGN: Final = 42
SLASH_ASSIGN: Final = 43
PERCENT_ASSIGN: Final = 44
SHL_ASSIGN: Final = 45
SHR_ASSIGN: Final = 46
AMP_ASSIGN: Final = 47
PIPE_ASSIGN: Final = 48
CARET_ASSIGN: Final = 49
HASH: Final = 50
HASH_HASH: Final = 51

# These never leave the preprocessor. Every kind from HASH on needs its attention, which one comparison finds out.
BLOCKED_IDENT: Final = 52  # a macro's name that was met inside its own expansion, and may never be expanded
STRAY: Final = 53  # characters that make no token, which are an error in the output unless the dialect keeps them
DIRECTIVE: Final = 54  # a '#' that starts a line
END_OF_MACRO: Final = 55  # follows a macro's replacement while that is being rescanned
END: Final = 56  # the end of a file, of a directive's line, or of an argument


@final
@mypyc_attr(acyclic=True)
class Token:
    """One token, and whether white space comes before it. Tokens are shared, and never changed."""

    __slots__ = ("kind", "pos", "spaced", "text")

    def __init__(self, kind: i64, text: str, pos: int, spaced: bool = True) -> None:
        self.kind = kind
        self.text = text
        self.pos = pos
        self.spaced = spaced


def join_tokens(tokens: list[Token]) -> str:
    """The text of tokens from one line, with a space wherever the source has white space."""
    return "".join([" " + token.text if token.spaced else token.text for token in tokens]).lstrip()
