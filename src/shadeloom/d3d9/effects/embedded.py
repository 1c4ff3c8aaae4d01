"""Handing a part of an effect to the readers of shaders, so that their messages count bytes in the whole file."""

from shadeloom.diagnostics import Report, SourceMap
from shadeloom.diagnostics.cursor import Cursor


def open_part(part: Cursor) -> tuple[bytes, int, Report]:
    """The part's bytes, the position of the first, and an empty report."""
    report = Report(SourceMap())
    file = report.sources.add_binary(part.file.name, len(part.file.data), "byte")
    file.start_part(0, part.what + part.file.origin)
    return part.file.data[part.start : part.end], file.base + part.start, report
