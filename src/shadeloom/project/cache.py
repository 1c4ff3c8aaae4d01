"""A folder of entries, each named by the hash of all that it was made from.

It needs no lock. An entry is written under another name and then renamed, and it starts with a hash of its key and its
content, so one that is cut short, damaged or misplaced is only a miss. A cache that cannot be written is only slow.
"""

from __future__ import annotations

import os
import re
import time
from contextlib import suppress
from typing import Final

from shadeloom.diagnostics import CompileError, Diagnostic
from shadeloom.diagnostics.saving import TEMPORARY_NAME, write_file
from shadeloom.project.digests import digest

_FORMAT: Final = "v1"
_ENTRY_NAME: Final = re.compile(r"[0-9a-f]{32}")
_SEAL_LENGTH: Final = 32
_ABANDONED_SECONDS: Final = 3600


def default_folder() -> str:
    if chosen := os.environ.get("SHADELOOM_CACHE_DIR"):
        return chosen
    import platformdirs

    return platformdirs.user_cache_dir("shadeloom", appauthor=False)


class Cache:
    """With no folder it holds nothing. `warnings` says why an entry could not be written, if one could not."""

    def __init__(self, folder: str | None, most_bytes: int) -> None:
        self.warnings: list[Diagnostic] = []
        self._folder = None if folder is None else os.path.join(folder, _FORMAT)
        self._most_bytes = most_bytes
        self._added_bytes = 0

    def has(self, key: str) -> bool:
        """A guess, since the entry may be damaged."""
        return self._folder is not None and os.path.exists(os.path.join(self._folder, key))

    def get(self, key: str) -> bytes | None:
        if self._folder is None:
            return None
        path = os.path.join(self._folder, key)
        try:
            with open(path, "rb") as stream:
                seal, content = stream.read(_SEAL_LENGTH), stream.read()
        except OSError:
            return None
        if seal != digest(key, content).encode():
            return None
        with suppress(OSError):
            os.utime(path)
        return content

    def put(self, key: str, content: bytes) -> None:
        if self._folder is None:
            return
        try:
            write_file(os.path.join(self._folder, key), digest(key, content).encode() + content, make_folder=True)
        except CompileError as error:
            cause = error.diagnostics[0]
            message = f"the cache is not kept up: {cause.message}"
            self.warnings = self.warnings or [Diagnostic("warning", "cache", message, cause._excerpt, [], [])]
            return
        self._added_bytes += len(content)
        if self._added_bytes > self._most_bytes // 4:
            self.trim()

    def trim(self) -> None:
        """If it has grown, drop the entries that were used longest ago until it is within its bound."""
        if self._folder is None or not self._added_bytes:
            return
        self._added_bytes = 0
        entries = sorted(self._entries(self._folder))
        excess = sum(size for _, size, _ in entries) - self._most_bytes
        for _, size, name in entries:
            if excess <= 0:
                break
            excess -= size
            with suppress(OSError):
                os.unlink(os.path.join(self._folder, name))

    @staticmethod
    def _entries(folder: str) -> list[tuple[float, int, str]]:
        """The time of use, size and name of each. What a killed build left half-written goes on the way."""
        entries = []
        with suppress(OSError):
            for entry in os.scandir(folder):
                with suppress(OSError):  # Another build may be trimming too.
                    status = entry.stat()
                    if _ENTRY_NAME.fullmatch(entry.name):
                        entries.append((status.st_mtime, status.st_size, entry.name))
                    elif (
                        re.fullmatch(TEMPORARY_NAME, entry.name) and status.st_mtime < time.time() - _ABANDONED_SECONDS
                    ):
                        os.unlink(entry.path)
        return entries
