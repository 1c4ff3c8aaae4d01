"""From what a caller passed as a source (a path, text or bytes) to its name and its content."""

import os

from shadeloom.diagnostics.errors import CompileError
from shadeloom.diagnostics.files import read_descriptor, read_file, refuse_large_input
from shadeloom.diagnostics.limits import MAX_INPUT_BYTES
from shadeloom.diagnostics.report import Report, error_without_source
from shadeloom.diagnostics.sources import NO_POS, SourceMap


class StandardInput:
    """The source that the command line calls `-`."""


class TypedPath(os.PathLike[str]):
    """A path as it was typed. `pathlib` would tidy it, and is slow to import."""

    def __init__(self, text: str) -> None:
        self._text = text

    def __fspath__(self) -> str:
        return self._text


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
    if not hasattr(source, "__fspath__") and not isinstance(source, StandardInput):
        raise TypeError(f"a source is a path, a str or bytes, not {type(source).__name__}")
    name = "<stdin>" if isinstance(source, StandardInput) else os.fsdecode(source)
    report = _report_without_text(name)
    try:
        if isinstance(source, StandardInput):
            return name, read_descriptor(0, name, report, NO_POS)
        return name, read_file(name, report, NO_POS)
    except OSError as problem:
        message = f"cannot read '{name}': {problem.strerror}"
        raise CompileError([error_without_source("unreadable-file", name, message)]) from problem


def _report_without_text(name: str) -> Report:
    report = Report(SourceMap())
    report.sources.add(name, "")
    return report
