"""The two ways in which a run stops early."""

from __future__ import annotations

from collections.abc import Iterable
from typing import Final

from shadeloom.diagnostics import Report, suggest

_MOST_LISTED: Final = 12
_MOST_NOTES: Final = 8


class BadArgument(Exception):
    """What the caller gave does not fit the shader."""

    def __init__(self, message: str, hint: str = "") -> None:
        super().__init__(message)
        self.message = message
        self.hint = hint


class Fault(Exception):
    """An invocation went wrong. `lane` counts within its tile, and `notes` have a position and a text."""

    def __init__(self, code: str, pos: int, message: str, lane: int, hint: str = "") -> None:
        super().__init__(message)
        self.code = code
        self.pos = pos
        self.message = message
        self.lane = lane
        self.hint = hint
        self.notes: list[tuple[int, str]] = []

    def add_to(self, report: Report) -> None:
        error = report.error(self.code, self.pos, self.message)
        for pos, text in self.notes[:_MOST_NOTES]:
            error.note(pos, text)
        if self.hint:
            error.hint(self.hint)


def unknown_name(what: str, name: object, known: Iterable[str], owner: str = "the shader") -> BadArgument:
    names = list(dict.fromkeys(each for each in known if each))
    similar = suggest(str(name), names)
    listed = ", ".join(names[:_MOST_LISTED]) + (", ..." if len(names) > _MOST_LISTED else "")
    hint = f"did you mean '{similar}'?" if similar else f"it has {listed or 'none'}"
    return BadArgument(f"{owner} has no {what} {name!r}", hint)
