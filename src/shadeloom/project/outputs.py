"""The output folder: files that are named by their content, and the manifest that says which is which.

No file ever changes its content, and the manifest is replaced last and at once. So whenever a build stops, the folder
has a manifest that is true, or none yet. Builds into one folder take turns.
"""

from __future__ import annotations

import json
import os
import re
import sys
import tempfile
from collections.abc import Iterator
from contextlib import ExitStack, suppress
from typing import IO, Any, Final

import shadeloom
from shadeloom.diagnostics.saving import TEMPORARY_NAME, unwritable, write_file, write_if_changed
from shadeloom.project.digests import digest

MANIFEST_NAME: Final = "manifest.json"
MANIFEST_VERSION: Final = 1

_HASH_LENGTH: Final = 16
_LONGEST_STEM: Final = 80
_OUTPUT_NAME: Final = re.compile(rf".+\.([0-9a-f]{{{_HASH_LENGTH}}})\.\w+")


class OutputFolder(ExitStack):
    """Entries wait in temporary files, so that memory does not grow with their number."""

    def __init__(self, path: str) -> None:
        super().__init__()
        self.path = path
        self.manifest = os.path.join(path, MANIFEST_NAME)
        self.written = 0
        self._affixes: dict[int, tuple[str, str]] = {}  # by hash: how the name of that file starts and ends
        self._interned: dict[tuple[str, str], tuple[str, str]] = {}
        try:
            os.makedirs(path, exist_ok=True)
            self._lock()
            self._lists = {name: self._spool() for name in ("outputs", "failures")}
        except OSError as problem:
            self.close()
            raise unwritable(path, problem) from problem

    def store(self, stem: str, extension: str, content: bytes) -> str:
        """The name of the one file that has this content."""
        hash = digest(content)[:_HASH_LENGTH]
        is_new = int(hash, 16) not in self._affixes
        if is_new:
            affixes = (re.sub(r"[^\w.-]", "_", stem[-_LONGEST_STEM:], flags=re.ASCII).lstrip(".-") or "_", extension)
            self._affixes[int(hash, 16)] = self._interned.setdefault(affixes, affixes)
        name = self._name_of(hash)
        if is_new and self.read(name) != content:
            write_file(os.path.join(self.path, name), content)
            self.written += 1
        return name

    def read(self, name: str) -> bytes | None:
        try:
            with open(os.path.join(self.path, name), "rb") as stream:
                return stream.read()
        except OSError:
            return None

    def add(self, list_name: str, entry: dict[str, Any]) -> None:
        line = json.dumps(entry).encode() + b"\n"
        try:
            while line:  # A disk that is nearly full takes only a part, and refuses the next write.
                line = line[self._lists[list_name].write(line) :]
        except OSError as problem:
            raise unwritable(self.manifest, problem) from problem

    def entries(self) -> Iterator[dict[str, Any]]:
        return map(json.loads, self._lines("outputs"))

    def write_manifest(self) -> None:
        write_if_changed(self.manifest, self._manifest_text)

    def sweep(self) -> None:
        """Delete the outputs of earlier builds. A file is ours only if its name has the hash of its content."""
        for entry in os.scandir(self.path):
            if named := _OUTPUT_NAME.fullmatch(entry.name):
                hash = named[1]
                is_current = int(hash, 16) in self._affixes and self._name_of(hash) == entry.name
                is_stale = not is_current and digest(self.read(entry.name) or b"").startswith(hash)
            else:
                is_stale = re.fullmatch(TEMPORARY_NAME, entry.name) is not None
            if is_stale:
                with suppress(OSError):
                    os.unlink(entry.path)

    def _name_of(self, hash: str) -> str:
        stem, extension = self._affixes[int(hash, 16)]
        return f"{stem}.{hash}{extension}"

    def _lock(self) -> None:
        """The system releases it however the process ends. Windows cannot lock a folder, so it locks a file."""
        if sys.platform == "win32":
            import msvcrt

            descriptor = os.open(os.path.join(self.path, ".lock"), os.O_CREAT | os.O_RDWR)
            self.callback(os.close, descriptor)
            while True:
                with suppress(OSError):  # It gives up every ten seconds.
                    return msvcrt.locking(descriptor, msvcrt.LK_LOCK, 1)
        else:
            import fcntl

            descriptor = os.open(self.path, os.O_RDONLY)
            self.callback(os.close, descriptor)
            with suppress(OSError):  # Some network file systems have no locks.
                fcntl.flock(descriptor, fcntl.LOCK_EX)

    def _spool(self) -> IO[bytes]:
        """Unbuffered, so that a full disk is noticed at the write, and not when it is closed."""
        return self.enter_context(tempfile.TemporaryFile(buffering=0))

    def _lines(self, list_name: str) -> Iterator[bytes]:
        spool = self._lists[list_name]
        spool.seek(0)
        with open(spool.fileno(), "rb", closefd=False) as stream:
            yield from stream

    def _manifest_text(self) -> Iterator[bytes]:
        """An entry a line, so that a change reads well as a diff."""
        yield f'{{\n"version": {MANIFEST_VERSION},\n"generator": "shadeloom {shadeloom.__version__}"'.encode()
        for list_name in self._lists:
            yield f',\n"{list_name}": ['.encode()
            for index, line in enumerate(self._lines(list_name)):
                yield (b",\n" if index else b"\n") + line[:-1]
            yield b"\n]"
        yield b"\n}\n"
