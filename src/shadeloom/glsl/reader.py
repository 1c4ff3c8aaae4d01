"""From GLSL text to the IR: preprocess, parse and check in one pass, and lower the typed tree."""

from __future__ import annotations

from typing import Final

from shadeloom.diagnostics import NO_POS, CompileError, Report
from shadeloom.glsl.check.whole_unit import finish_unit
from shadeloom.glsl.directives import Preprocessed
from shadeloom.glsl.lower.module import lower_unit
from shadeloom.glsl.parse.statements import translation_unit
from shadeloom.glsl.stage_evidence import find_stage
from shadeloom.glsl.unit import Unit
from shadeloom.ir.module import Module, Stage

# The errors that using an extension which we lack would cause.
_UNKNOWN_WORD_CODES: Final = (
    *("undeclared", "no-overload", "no-member", "syntax", "reserved", "number"),
    *("layout", "qualifier", "interface", "redeclaration", "version", "stage"),
)


def read_glsl(
    source: Preprocessed, report: Report, *, stage: Stage | None, entry: str | None, env: str, library: bool = False
) -> Module:
    """Raises through the report if the source has errors.

    `entry` names the module's entry point. That runs the function of this name if there is one, and else `main`.
    `ir.Module` says what a library is.
    """
    start = source.start
    if source.incomplete:
        report.finish()
    stage = stage or find_stage(source, report, start)
    if stage is None:
        report.finish()
    assert stage is not None
    unit = Unit(source, stage, env, report)
    try:
        translation_unit(unit)
        main = finish_unit(unit, entry or "main", start, library)
        report.finish()
    except CompileError as error:
        if source.lacking and error.diagnostics[0].code in _UNKNOWN_WORD_CODES:
            _blame_lacking_extensions(source, report, error)
        raise
    all_invariant = any(words == ["STDGL", "invariant", "(", "all", ")"] for _, words in source.pragmas)
    return lower_unit(unit, main, entry or "main", all_invariant, library)


def _blame_lacking_extensions(source: Preprocessed, report: Report, error: CompileError) -> None:
    """The source may well be valid with the extensions that it enables, so it is unsupported rather than wrong."""
    first = error.diagnostics[0]
    fresh = Report(report.sources)
    for pos, name in source.lacking:
        draft = fresh.unsupported("extension", pos, f"this release does not support the extension {name}")
        draft.note(NO_POS, f"without it, line {first.line} of {first.file} has an error: {first.message}")
    fresh.finish()
