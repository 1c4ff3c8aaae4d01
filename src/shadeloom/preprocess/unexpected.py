"""Messages for a token that should not be there."""

from shadeloom.diagnostics import Report
from shadeloom.preprocess import tokens as tk
from shadeloom.preprocess.tokens import Token


def report_expected(report: Report, what: str, found: Token) -> None:
    """Say that a directive needs `what` where it has `found`."""
    if found.kind == tk.STRAY:
        report_stray(report, found)
    elif found.kind != tk.INVALID:
        instead = "the end of the line" if found.kind == tk.END else f"'{found.text}'"
        report.error("bad-directive", found.pos, f"expected {what}, found {instead}")


def report_stray(report: Report, token: Token) -> None:
    char = token.text[0]
    if char == '"':
        report.error("unclosed-string", token.pos, "this string has no closing quote on its line")
    elif not token.text.isascii():
        from shadeloom.diagnostics.characters import report_foreign_character

        report_foreign_character(report, token.text, token.pos)
    else:
        shown = f"'{char}'" if char.isprintable() else f"control character U+{ord(char):04X}"
        error = report.error("stray-character", token.pos, f"stray {shown} in the source")
        if char == "#":
            error.hint("a directive must start its line, and cannot come from a macro")
        elif char == "\\":
            error.hint("to continue a line, the backslash must be its very last character")
