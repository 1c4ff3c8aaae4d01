"""The files that `#include` can see.

A disk remembers every answer, so a source that is read twice is the same both times, and a build can tell afterwards
which paths mattered: those that were read, and those where a new file would have been found first.
"""

import os
import stat
from collections.abc import Hashable, Sequence

from shadeloom.diagnostics.files import decode_text, read_file
from shadeloom.diagnostics.report import Report


class Disk:
    """With `roots`, nothing outside those folders exists, wherever links and `..` lead.

    Attributes:
        probed: Each path that was asked for, with the identity of the ordinary file there, or None.
        texts: The text of each path that was read.
    """

    def __init__(self, roots: Sequence[str] | None = None) -> None:
        self.roots = None if roots is None else [os.path.join(os.path.realpath(root), "") for root in roots]
        self.probed: dict[str, Hashable | None] = {}
        self.texts: dict[str, str] = {}

    def identify(self, path: str) -> Hashable | None:
        """Something that is equal for all paths to one ordinary file, or None if there is no such file."""
        if path not in self.probed:
            status = self._status(path)
            is_file = status is not None and stat.S_ISREG(status.st_mode)
            self.probed[path] = (status.st_dev, status.st_ino) if status and is_file else None
        return self.probed[path]

    def read(self, path: str, report: Report, pos: int) -> str:
        """The text of a file that `identify` has found. Raises OSError."""
        if path not in self.texts:
            self.texts[path] = decode_text(read_file(path, report, pos))
        return self.texts[path]

    def exists(self, path: str) -> bool:
        return self._status(path) is not None

    def names_in(self, folder: str) -> list[str]:
        try:
            return os.listdir(folder) if self.exists(folder) else []
        except OSError:
            return []

    def allows(self, path: str) -> bool:
        if self.roots is None:
            return True
        return "\0" not in path and os.path.join(os.path.realpath(path), "").startswith(tuple(self.roots))

    def _status(self, path: str) -> os.stat_result | None:
        try:
            return os.stat(path) if self.allows(path) else None
        except (OSError, ValueError):
            return None
