"""Making a file that shows a fault small enough to read."""

from collections.abc import Callable
from typing import TypeVar

from tools.fuzz.reader import StillFails

_Piece = TypeVar("_Piece")


def fewest(pieces: list[_Piece], still_fails: Callable[[list[_Piece]], bool]) -> list[_Piece]:
    """Leave out ever shorter runs of pieces. It goes backwards, since uses follow what they use."""
    length = max(len(pieces) // 2, 1)
    while length:
        before = len(pieces)
        for start in reversed(range(0, before, length)):
            rest = pieces[:start] + pieces[start + length :]
            if still_fails(rest):
                pieces = rest
        if length > 1 or len(pieces) == before:
            length //= 2
    return pieces


def shrink_lines(data: bytes, still_fails: StillFails) -> bytes:
    lines = fewest(data.splitlines(keepends=True), lambda some: still_fails(b"".join(some)))
    return b"".join(lines)


def blank_words(data: bytes, still_fails: StillFails) -> bytes:
    """For a file with offsets, where nothing may move: what is not needed becomes zero."""

    def only(offsets: list[int]) -> bytes:
        blank = bytearray(len(data))
        for at in offsets:
            blank[at : at + 4] = data[at : at + 4]
        return bytes(blank)

    used = [at for at in range(0, len(data), 4) if any(data[at : at + 4])]
    return only(fewest(used, lambda offsets: still_fails(only(offsets))))
