"""From what a caller passed as a source (a path, text or bytes) to its name and its content."""

import os
from typing import Any

from shadeloom._native import mypyc_attr
from shadeloom.diagnostics.errors import CompileError
from shadeloom.diagnostics.files import read_descriptor, read_file, refuse_large_input
from shadeloom.diagnostics.limits import MAX_INPUT_BYTES
from shadeloom.diagnostics.report import Report, error_without_source
from shadeloom.diagnostics.sources import NO_POS, SourceMap


@mypyc_attr(native_class=False)
class StandardInput:
    """The source that the command line calls `-`."""


@mypyc_attr(native_class=False)
class TypedPath(os.PathLike[str]):
    """A path as it was typed. `pathlib` would tidy it, and is slow to import."""

    def __init__(self, text: str) -> None:
        self._text = text

    def __fspath__(self) -> str:
        return self._text


@mypyc_attr(native_class=False)  # so that it can be pickled
class NamedSource:
    """A file that has been read already, perhaps on another machine."""

    def __init__(self, name: str, content: str | bytes) -> None:
        self.name = name
        self.content = content


BinarySource = bytes | bytearray | memoryview | os.PathLike[str]
Source = str | BinarySource | NamedSource


def open_source(source: Source | StandardInput, unnamed: str = "<source>") -> tuple[str, str | bytes]:
    """Raises CompileError if the source cannot be read, or is too large."""
    if isinstance(source, NamedSource):
        return source.name, source.content
    if isinstance(source, (str, bytes, bytearray, memoryview)):
        content = source if isinstance(source, str) else bytes(source)
        if len(content) > MAX_INPUT_BYTES:
            refuse_large_input(unnamed, _report_without_text(unnamed), NO_POS)
        return unnamed, content
    is_piped = isinstance(source, StandardInput)
    name = "<stdin>" if is_piped else _path_of(source)
    report = _report_without_text(name)
    try:
        return name, read_descriptor(0, name, report, NO_POS) if is_piped else read_file(name, report, NO_POS)
    except OSError as problem:
        message = f"cannot read '{name}': {problem.strerror}"
        raise CompileError([error_without_source("unreadable-file", name, message)]) from problem


def _path_of(source: Any) -> str:
    if not hasattr(source, "__fspath__"):
        raise TypeError(f"a source is a path, a str or bytes, not {type(source).__name__}")
    path = os.fspath(source)
    return path if isinstance(path, str) else os.fsdecode(path)


def _report_without_text(name: str) -> Report:
    report = Report(SourceMap())
    report.sources.add(name, "")
    return report
