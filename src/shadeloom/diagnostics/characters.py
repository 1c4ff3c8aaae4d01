"""Naming a character that has no place in code.

Code pasted from a web page or a word processor brings characters that look like ASCII and are not. To quote one is of
no help, since it looks right. So every reader names it, and offers its look-alike.
"""

from typing import Final

from shadeloom.diagnostics.report import Report

LOOK_ALIKES: Final = {
    "\u00a0": ("non-breaking space", "an ordinary space"),
    "\u00d7": ("multiplication sign", "'*'"),
    "\u200b": ("zero-width space", "nothing"),
    "\u2013": ("typographic dash", "'-'"),
    "\u2014": ("typographic dash", "'-'"),
    "\u2018": ("typographic quote", "a plain quote"),
    "\u2019": ("typographic quote", "a plain quote"),
    "\u201c": ("typographic quote", "a plain quote"),
    "\u201d": ("typographic quote", "a plain quote"),
    "\u202f": ("narrow non-breaking space", "an ordinary space"),
    "\u2212": ("typographic minus", "'-'"),
    "\u3000": ("full-width space", "an ordinary space"),
    "\ufeff": ("byte-order mark", "nothing"),
}


def report_foreign_character(report: Report, word: str, pos: int) -> None:
    """Name the first character outside ASCII in the word that starts at `pos`."""
    import unicodedata

    index = 0
    while word[index].isascii():
        index += 1
    char = word[index]
    if 0xDC80 <= ord(char) <= 0xDCFF:  # A byte that was not UTF-8, and has been kept.
        char = char.encode("ascii", "surrogateescape").decode("cp1252", "replace")
    name = unicodedata.name(char, "character").lower()
    plain = unicodedata.normalize("NFKC", char)
    replacement = f"'{plain}'" if plain.isascii() else ""
    if char in LOOK_ALIKES:
        name, replacement = LOOK_ALIKES[char]
    error = report.error("stray-character", pos + index, f"stray {name} (U+{ord(char):04X}) in the source")
    error.hint(f"replace it with {replacement}" if replacement else "only comments may hold characters outside ASCII")
