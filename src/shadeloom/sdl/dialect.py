"""Where the preprocessor of SDL's shader language departs from C's."""

from __future__ import annotations

from typing import Final, final

from shadeloom.diagnostics import NO_POS, Draft
from shadeloom.preprocess import tokens as tk
from shadeloom.preprocess.dialect import Dialect
from shadeloom.preprocess.tokens import Token

_PREDEFINED: Final = ("__FILE__", "__LINE__")
_UNLESS_CONFINED: Final = ", unless --include-root or include_roots says which folders it may reach"
_DEEPEST_CONDITION: Final = 1024  # SDL's own tests nest past the limit that other brackets have


@final
class SdlDialect(Dialect):
    def nonstandard(self, code: str, pos: int, message: str) -> Draft:
        """A macro may expand to `defined`."""
        return Draft(code, pos, message) if code == "bad-condition" else self.report.error(code, pos, message)

    def may_redefine(self, name: Token, first_pos: int) -> bool:
        warning = self.report.warning("macro-redefined", name.pos, f"'{name.text}' is already defined")
        warning.note(first_pos, "this first definition stays" if first_pos != NO_POS else "it is predefined, and stays")
        warning.hint(f"to change it, put '#undef {name.text}' before this line")
        return False

    def may_undefine(self, name: Token) -> bool:
        if name.text in _PREDEFINED:
            self.report.warning("reserved-macro", name.pos, f"undefining the predefined macro '{name.text}'")
        return True

    def may_include(self, name: str, written: Token) -> bool:
        disk = self.report.sources.disk
        problem = _include_problem(name, written, is_confined=disk is not None and disk.roots is not None)
        if problem:
            self.report.error("include-refused", written.pos, problem)
        return not problem

    def check_empty_directive(self, pos: int) -> None:
        self.report.error("bad-directive", pos, "expected the name of a directive after '#'")

    def keeps_stray(self, token: Token) -> bool:
        return token.text == "@"

    def has_textual_macros(self) -> bool:
        return True

    def deepest_condition(self) -> int:
        return _DEEPEST_CONDITION


def _include_problem(name: str, written: Token, *, is_confined: bool) -> str:
    """Where the caller has confined `#include` to some folders, any path may lead into them."""
    if written.kind == tk.IDENT:
        return "the name in an #include cannot come from a macro"
    if "\\" in name:
        return "an #include cannot hold '\\': part folders with '/'"
    if is_confined:
        return ""
    if name.startswith("/") or name[1:2] == ":":
        return f"an #include cannot name an absolute path{_UNLESS_CONFINED}"
    if ".." in name.split("/"):
        return f"an #include cannot hold '..'{_UNLESS_CONFINED}"
    return ""
