"""Tells whether a run of bindings or registers is free. Only its ends are kept, so its size costs nothing."""

from __future__ import annotations

from bisect import bisect_right
from typing import final


@final
class Spans:
    """Runs that do not overlap, in order. An end is the first number past its run."""

    def __init__(self) -> None:
        self.starts: list[int] = []
        self.ends: list[int] = []

    def claim(self, start: int, end: int) -> bool:
        """Add the run, if it overlaps none that is here."""
        place = bisect_right(self.ends, start)
        if place < len(self.starts) and self.starts[place] < end:
            return False
        self.starts.insert(place, start)
        self.ends.insert(place, end)
        return True
