"""Finding and reading the files that `#include` names.

A file is read once, and known by its device and inode, so `#pragma once` holds under every path that leads to it.
Files that each include the next one twice ask for exponential work, so text that is included again is counted.
"""

import os
from collections.abc import Hashable, Sequence
from typing import Final, final

from shadeloom.diagnostics import NO_POS, Report, suggest
from shadeloom.diagnostics.disk import Disk
from shadeloom.diagnostics.files import as_path
from shadeloom.diagnostics.limits import MAX_REINCLUDED_BYTES

_COST_OF_AN_INCLUDE: Final = 128


@final
class Header:
    """What is known of one file."""

    def __init__(self) -> None:
        self.text: str | None = None
        self.is_once_only = False
        self.guard = ""  # the macro of an #ifndef around the whole file


@final
class IncludeFinder:
    def __init__(self, include_dirs: Sequence[str], report: Report) -> None:
        self._include_dirs = include_dirs
        self._report = report
        self._headers: dict[Hashable, Header] = {}
        self._reincluded_bytes = 0

    @property
    def _disk(self) -> Disk:
        sources = self._report.sources
        if sources.disk is None:
            sources.disk = Disk()
        return sources.disk

    def find(self, name: str, is_angled: bool, including_path: str, pos: int) -> str | None:
        """The path of the file: beside the including file, then in the include folders, or for `<name>` the reverse."""
        beside = os.path.dirname(including_path)
        folders = [*self._include_dirs, beside] if is_angled else [beside, *self._include_dirs]
        paths = [os.path.join(folder, as_path(name.replace("\\", "/"))) for folder in folders]
        for path in paths:
            if self.header_at(path) is not None:
                return path
        self._report_missing(name, folders, paths, pos)
        return None

    def header_at(self, path: str) -> Header | None:
        """The record of the ordinary file at this path, if there is one."""
        identity = self._disk.identify(path)
        return None if identity is None else self._headers.setdefault(identity, Header())

    def read(self, header: Header, path: str, pos: int) -> str | None:
        if header.text is not None:
            self._reincluded_bytes += len(header.text) + _COST_OF_AN_INCLUDE
            if self._reincluded_bytes > MAX_REINCLUDED_BYTES:
                message = (
                    f"files included more than once add up to more than the limit of {MAX_REINCLUDED_BYTES >> 20} MiB"
                )
                self._report.limit(pos, message)
            return header.text
        try:
            header.text = self._disk.read(path, self._report, pos)
        except OSError as problem:
            self._report.error("unreadable-file", pos, f"cannot read '{path}': {problem.strerror}")
        return header.text

    def _report_missing(self, name: str, folders: list[str], paths: list[str], pos: int) -> None:
        disk = self._disk
        if not any(disk.allows(path) for path in paths):
            reason = "it is outside the folders that are allowed" if disk.roots else "#include is turned off"
            self._report.error("include-forbidden", pos, f"cannot include '{name}': {reason}")
            return
        if any(disk.exists(path) for path in paths):
            self._report.error("unreadable-file", pos, f"cannot include '{name}': it is not an ordinary file")
            return
        error = self._report.error("include-not-found", pos, f"cannot find '{name}'")
        error.note(NO_POS, "looked in " + ", ".join([f"'{folder or os.curdir}'" for folder in folders]))
        neighbours = [each for path in paths for each in disk.names_in(os.path.dirname(path) or os.curdir)]
        similar = suggest(os.path.basename(name), neighbours)
        if similar is not None:
            error.hint(f"did you mean '{os.path.join(os.path.dirname(name), similar)}'?")
        else:
            error.hint("add its folder with -I, or to include_dirs")
