"""GLSL as a source: whole shaders, and files of functions."""

from __future__ import annotations

from collections.abc import Mapping
from typing import TYPE_CHECKING, Final

from shadeloom.api.options import ReadOptions, bad_option, is_name
from shadeloom.api.stages import has_stage_pragma, stage_of_file_name
from shadeloom.diagnostics import Report, SourceFile
from shadeloom.diagnostics.files import decode_text
from shadeloom.glsl.directives import Preprocessed, preprocess_glsl, print_preprocessed
from shadeloom.glsl.reader import read_glsl
from shadeloom.glsl.stage_evidence import stages_shown
from shadeloom.ir.module import Module, Stage

if TYPE_CHECKING:
    from shadeloom.api.inputs import Input

# A file of functions is written to be included, so it seldom says which version it needs.
_VERSION_OF_FUNCTIONS: Final = 460
_STAGES: Final = {stage.value: stage for stage in Stage}


def read(source: Input, options: ReadOptions) -> Module:
    if options.entry is not None and not is_name(options.entry):
        raise bad_option(f"{options.entry!r} cannot be the name of an entry point")
    file, report = source.add_text(), source.report
    if "mainImage" in file.text:
        from shadeloom.api.shadertoy import read_toy

        if (toy := read_toy(file, report, options)) is not None:
            return toy
    tokens = preprocess_file(file, report, options, options.defines)
    return read_glsl(
        tokens, report, stage=_stage(file, options), entry=options.entry, env=options.env, library=options.library
    )


def read_functions(source: Input, options: ReadOptions) -> Module | None:
    """A library with no entry point, or None if the source has one."""
    file, report = source.add_text(), source.report
    tokens = preprocess_file(file, report, options, options.defines, _VERSION_OF_FUNCTIONS)
    words = [token.text for token in tokens.tokens]
    if "mainImage" in words or not {"main", options.entry}.isdisjoint(words):
        return None
    stage = _stage(file, options)
    if stage is None and not has_stage_pragma(file.text):
        stage = next(iter(stages_shown(tokens)), Stage.FRAG)
    return read_glsl(tokens, report, stage=stage, entry=None, env=options.env, library=True)


def read_tokens(source: Input, options: ReadOptions) -> Preprocessed | None:
    """None for a Shadertoy file, whose tokens depend on which version turns out to suit it."""
    file = source.add_text()
    return None if "mainImage" in file.text else preprocess_file(file, source.report, options, options.defines)


def read_outline(source: Input, tokens: Preprocessed, stage: Stage | None, options: ReadOptions) -> Module:
    """The module of tokens that have lost the bodies of their functions, and with them the evidence of the `stage`."""
    report = Report(source.report.sources)
    stage = _stage(report.sources.files[0], options) or (None if has_stage_pragma(source.text) else stage)
    return read_glsl(tokens, report, stage=stage, entry=options.entry, env=options.env)


def preprocess(source: Input, options: ReadOptions) -> str:
    tokens = preprocess_file(source.add_text(), source.report, options, options.defines)
    source.report.finish()
    return print_preprocessed(tokens, source.report)


def _stage(file: SourceFile, options: ReadOptions) -> Stage | None:
    stage = options.stage
    if stage is None and not has_stage_pragma(file.text):
        stage = stage_of_file_name(file.name)
    return None if stage is None else _STAGES[stage]


def preprocess_file(
    file: SourceFile, report: Report, options: ReadOptions, defines: Mapping[str, str], default_version: int = 0
) -> Preprocessed:
    header = None
    if options.header is not None:
        name, content = options.header
        header = report.sources.add(name, content if isinstance(content, str) else decode_text(content))
    return preprocess_glsl(
        file,
        report,
        env=options.env,
        defines=defines,
        include_dirs=options.include_dirs,
        header=header,
        default_version=default_version,
        forced_version=options.forced_version,
    )
