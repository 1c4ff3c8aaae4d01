"""Where a language's preprocessor may differ from C's. The defaults are C's rules."""

from __future__ import annotations

from typing import TYPE_CHECKING

from shadeloom.diagnostics import Draft, Report
from shadeloom.diagnostics.limits import MAX_NESTING
from shadeloom.preprocess.tokens import Token

if TYPE_CHECKING:
    from shadeloom.preprocess.preprocessor import Preprocessor


class Dialect:
    """The hooks of one language, for one compile. No hook is called for an ordinary token."""

    def __init__(self, report: Report) -> None:
        self.report = report

    def prepare(self, text: str) -> str:
        """The text to read in place of a file's. Offsets must stay as they are."""
        return text

    def directive_names(self) -> list[str]:
        """The directives that the language adds."""
        return []

    def run_directive(self, preprocessor: Preprocessor, name: Token, line: list[Token]) -> None:
        """Carry out one of `directive_names`. The line follows the name, is not expanded, and ends with END."""

    def nonstandard(self, code: str, pos: int, message: str) -> Draft:
        """Report a break of the rules whose meaning is clear, and that many compilers let pass."""
        return self.report.error(code, pos, message)

    def check_line_continuation(self, pos: int) -> None:
        """A backslash joins two lines of code."""

    def continues_comment(self, pos: int) -> bool:
        """Whether the backslash that ends a `//` comment carries it on to the next line."""
        return True

    def may_change_macro(self, name: Token) -> bool:
        """Whether the name may be defined or undefined. If not, say why."""
        return True

    def may_redefine(self, name: Token, first_pos: int) -> bool:
        """Whether a second definition takes the place of the first. If not, say why."""
        return True

    def may_undefine(self, name: Token) -> bool:
        """Whether a macro that exists may be undefined. If not, say why."""
        return True

    def may_include(self, name: str, written: Token) -> bool:
        """Whether this file may be included. If not, say why. `written` is the first token after `#include`."""
        return True

    def check_empty_directive(self, pos: int) -> None:
        """A line holds only `#`."""

    def keeps_stray(self, token: Token) -> bool:
        """Whether the language has a use for these characters, which then reach its parser as STRAY."""
        return False

    def has_strings(self) -> bool:
        """Whether a macro that is defined here may make a string with `#`."""
        return self.has_textual_macros()

    def has_textual_macros(self) -> bool:
        """Whether macros work as on text: `##` leaves side by side what it cannot join.

        Each token of a replacement then also says exactly whether a space is printed before it.
        """
        return False

    def deepest_condition(self) -> int:
        """How deeply the expression of an `#if` may nest."""
        return MAX_NESTING

    def check_paste(self, operator: Token) -> None:
        """A macro's definition holds `##`."""

    def check_undefined_name(self, name: Token) -> None:
        """A condition evaluates a name that is no macro, and takes it for 0."""

    def check_line_file_name(self, name: Token) -> None:
        """`#line` names a file."""

    def line_directive_names_itself(self) -> bool:
        """Whether `#line` gives the number of its own line, rather than that of the next."""
        return False
