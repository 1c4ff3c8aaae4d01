"""The settings of a project as they were written, and errors that point at their keys."""

from __future__ import annotations

import os
import re
import tomllib
from collections.abc import Mapping
from typing import Any, Final

from shadeloom.diagnostics import NO_POS, CompileError, Draft, Report, SourceMap
from shadeloom.diagnostics.characters import report_foreign_character
from shadeloom.diagnostics.files import decode_text
from shadeloom.diagnostics.opening import TypedPath, open_source
from shadeloom.diagnostics.report import error_without_source
from shadeloom.project.toml_places import KeyPath, find_places

CONFIG_NAME: Final = "shadeloom.toml"
_PYPROJECT: Final = "pyproject.toml"
_TOOL: Final = ("tool", "shadeloom")


class Document:
    """`path` is None for settings that came as a mapping. Paths in `table` count from `folder`."""

    def __init__(self, config: str | os.PathLike[str] | Mapping[str, Any] | None) -> None:
        self.report = Report(SourceMap())
        self._prefix: KeyPath = ()
        self._places: dict[KeyPath, int] | None = None
        if isinstance(config, Mapping):
            self.path, self.folder, self.table = None, "", config
            self._file = self.report.sources.add("<config>", "")
            return
        self.path = find_config(config)
        self.folder = os.path.dirname(self.path)
        _, content = open_source(TypedPath(self.path))
        assert isinstance(content, bytes)
        self._file = self.report.sources.add(self.path, decode_text(content))
        self.table = self._parse()

    def error(self, path: KeyPath, message: str, code: str = "config") -> Draft:
        """At the key, or else at the nearest table that holds it."""
        if self.path is None:
            where = "".join(f"[{part}]" if isinstance(part, int) else f".{part}" for part in path)
            return self.report.error(code, NO_POS, f"{where[1:]}: {message}" if where else message)
        if self._places is None:
            self._places = find_places(self._file.text)
        path = self._prefix + path
        while path and path not in self._places:
            path = path[:-1]
        return self.report.error(code, self._file.base + self._places.get(path, 0), message)

    def _parse(self) -> Mapping[str, Any]:
        try:
            table = tomllib.loads(self._file.text)
        except RecursionError:
            self.report.limit(NO_POS, "arrays or tables nest too deeply")
        except ValueError as problem:
            pos, message = self._place_of(str(problem))
            culprit = self._file.text[pos - self._file.base :][:1]
            if not culprit.isascii():
                report_foreign_character(self.report, culprit, pos)
                self.report.finish()
            self.report.stop("config-syntax", pos, message)
        tools = table.get("tool")
        if isinstance(tools, dict) and isinstance(tools.get("shadeloom"), dict):
            self._prefix = _TOOL
            return dict(tools["shadeloom"])
        if os.path.basename(self._file.name).lower() == _PYPROJECT:
            self.report.stop("config", NO_POS, "this file has no [tool.shadeloom] table")
        return table

    def _place_of(self, complaint: str) -> tuple[int, str]:
        """`tomllib` gives the place only in its message."""
        text = self._file.text
        message, _, place = complaint.rpartition(" (at ")
        offset = len(text.rstrip())
        if numbers := re.fullmatch(r"line (\d+), column (\d+)\)", place):
            offset = sum(len(line) + 1 for line in text.split("\n")[: int(numbers[1]) - 1]) + int(numbers[2]) - 1
        message = message or complaint
        return self._file.base + offset, f"this is not TOML: {message[:1].lower()}{message[1:]}"


def find_config(config: str | os.PathLike[str] | None) -> str:
    """A file as it is named, or the settings of a folder, by default the current one."""
    folder = "" if config is None else os.fsdecode(config)
    if config is not None and not os.path.isdir(folder):
        return folder
    for name in (CONFIG_NAME, _PYPROJECT):
        if os.path.isfile(os.path.join(folder, name)):
            return os.path.join(folder, name)
    message = f"there is no {CONFIG_NAME} or {_PYPROJECT} in '{folder or os.curdir}'"
    raise CompileError([error_without_source("unreadable-file", CONFIG_NAME, message, "name the file, or write one")])
