"""The path of every compile: open the source, read it, run the passes that were asked for, and write it.

For a small shader this is a fair share of the time, so unlike the public classes it is compiled.
"""

from __future__ import annotations

from typing import TYPE_CHECKING

from shadeloom.api.formats import LANGUAGES, Target, translate
from shadeloom.api.inputs import Input
from shadeloom.api.interpreter import COMPILE_SETTINGS
from shadeloom.api.options import ReadOptions, WriteOptions
from shadeloom.api.output import Output
from shadeloom.api.pipeline import apply_options, apply_preset, count_instructions
from shadeloom.diagnostics import NO_POS, Diagnostic, Error, Report, SourceMap
from shadeloom.diagnostics.opening import Source, StandardInput

if TYPE_CHECKING:
    from shadeloom.ir.module import Module


def open_input(source: Source | StandardInput, language: object, options: ReadOptions) -> Input:
    is_plain = options.disk is None and options.include_roots is None  # then the first `#include` opens the disk
    return Input(source, language, SourceMap(None if is_plain else options.open_disk()))


def compile_source(
    source: Source | StandardInput, language: object, options: ReadOptions, target: Target, writing: WriteOptions
) -> Output:
    return compile_input(open_input(source, language, options), options, target, writing)


def compile_input(opened: Input, options: ReadOptions, target: Target, writing: WriteOptions) -> Output:
    with COMPILE_SETTINGS:
        module = LANGUAGES[opened.language].read(opened, options)
        return write_module(module, opened.report.sources, options.env, opened.report.finish(), target, writing)


def write_module(
    module: Module, sources: SourceMap, env: str, warnings: list[Diagnostic], target: Target, options: WriteOptions
) -> Output:
    """The module is used up. `warnings` are those from reading it."""
    report = Report(sources)
    try:
        if module.stage is not None and not module.entry_points:
            report.stop("entry-point", NO_POS, "this file has functions to run, but no `void main()` to compile")
        apply_options(module, report, options)
        statistics = count_instructions(module) if options.statistics else None
        sdl_counts = apply_preset(module, report, target) if options.preset else None
        output = _emit(module, report, env, target, options)
        output.warnings = warnings + report.finish()
    except Error as error:
        error.warnings[:0] = warnings
        raise
    output.statistics, output.sdl_counts = statistics, sdl_counts
    return output


def _emit(module: Module, report: Report, env: str, target: Target, options: WriteOptions) -> Output:
    if target.write is None:
        written = translate(module, report, target, options)
        return Output(written.code, written.entry, [], written.notes)
    from shadeloom.ir.interface import Interface

    if options.preset and not env.startswith("vulkan"):
        env = "vulkan1.0"  # SDL's version
    code = target.write(module, report, env, options)
    return Output(code, module.entry_points[0].name if module.entry_points else "", [], Interface(module))
