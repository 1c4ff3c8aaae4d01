"""The files that `unpack` makes, under names that come from an archive and so cannot be trusted.

Every name is made one that means the same on Linux, macOS and Windows, and that stays inside the folder: no root, drive
or `..`, no device such as `NUL`, and no two that differ only in case.
"""

from __future__ import annotations

import json
import re
import unicodedata
from collections.abc import Callable
from typing import TYPE_CHECKING, Any, Final

from shadeloom.api.interpreter import COMPILE_SETTINGS
from shadeloom.diagnostics import Diagnostic, Error
from shadeloom.diagnostics.cursor import quoted
from shadeloom.diagnostics.limits import MAX_WARNINGS
from shadeloom.diagnostics.message import Excerpt

if TYPE_CHECKING:
    from shadeloom.api.output import Output

_MOST_FOLDERS: Final = 8
_LONGEST_PART: Final = 100  # in bytes
_DEVICE: Final = r"(?i)(con|prn|aux|nul|com\w|lpt\w) *(\.|$)"


class Unpacked:
    """`files` has contents by relative path, with `/` between the parts."""

    def __init__(self, archive_name: str) -> None:
        self.files: dict[str, str | bytes] = {}
        self.warnings: list[Diagnostic] = []
        self.errors: list[Error] = []
        self._archive_name = archive_name
        self._taken: set[str] = set()
        self._copies: dict[str, int] = {}
        self._folders: dict[str, str] = {}

    def add(self, name: str, content: str | bytes, folder: str = "") -> str:
        """Add a file below `folder`, which is trusted. Returns the path that it was given."""
        parts = [safe_part(part) for part in re.split(r"[/\\]", name) if part.strip(". ")] or ["unnamed"]
        path = folder
        for part in parts[-_MOST_FOLDERS - 1 : -1]:
            wanted = f"{path}{part}"
            if wanted not in self._folders:
                self._folders[wanted] = self._claim(path, part, name)
            path = self._folders[wanted] + "/"
        path = self._claim(path, parts[-1], name)
        self.files[path] = content
        return path

    def add_description(self, name: str, description: dict[str, Any]) -> None:
        with COMPILE_SETTINGS:
            self.add(name, json.dumps(description, indent=2) + "\n")

    def add_translation(self, name: str, translate: Callable[[], Output]) -> dict[str, Any]:
        """Add a shader's code, and return what describes it. If there is none, the error is kept for later."""
        try:
            output = translate()
        except Error as error:
            self.errors.append(error)
            return {"error": error.diagnostics[0].message}
        self.warnings += output.warnings
        return {"file": self.add(name, output.code), "entry": output.entry, "reflection": output.reflection.to_json()}

    def _claim(self, folder: str, part: str, name: str) -> str:
        path = wanted = folder + part
        stem, dot, extensions = part.partition(".")
        while _folded(path) in self._taken:
            self._copies[_folded(wanted)] = number = self._copies.get(_folded(wanted), 1) + 1
            path = f"{folder}{stem}-{number}{dot}{extensions}"
        self._taken.add(_folded(path))
        if path != wanted and len(self.warnings) < MAX_WARNINGS:
            message = f"{quoted(name)} is written to '{path}', since '{wanted}' is taken"
            place = Excerpt(self._archive_name, 1, 1, "", 0, 0)
            self.warnings.append(Diagnostic("warning", "name-taken", message, place, [], []))
        return path


def safe_part(name: str) -> str:
    """A name for one file or folder. A long one loses its middle, which keeps its extension."""
    part = "".join(char if char.isalnum() or char in "._-+ " else "_" for char in name).strip(". ")
    data = part.encode()
    if len(data) > _LONGEST_PART:
        part = (data[: _LONGEST_PART // 2] + data[-_LONGEST_PART // 2 :]).decode("utf-8", "ignore")
    return f"_{part}" if not part or part.startswith("-") or re.match(_DEVICE, part) else part


def _folded(path: str) -> str:
    return unicodedata.normalize("NFKD", path).upper().casefold()
