"""A Shadertoy file as a source.

The file says neither its version nor which channels hold cube maps. The choice with the fewest errors is taken.
"""

from functools import cache

from shadeloom.api.glsl import preprocess_file
from shadeloom.api.options import ReadOptions
from shadeloom.diagnostics import CompileError, Report, SourceFile
from shadeloom.glsl import shadertoy
from shadeloom.glsl.directives import Preprocessed
from shadeloom.glsl.reader import read_glsl
from shadeloom.ir.module import Module, Stage


def read_toy(file: SourceFile, report: Report, options: ReadOptions) -> Module | None:
    """None if it is no Shadertoy file."""
    # The site's surroundings are loose uniforms, which a named Vulkan environment would refuse.
    lenient = options.replace(env="auto") if options.env.startswith("vulkan") else options

    def tokens_as(version: int, report: Report) -> Preprocessed:
        return preprocess_file(file, report, lenient, {**shadertoy.DEFINES, **options.defines}, version)

    def read_as(version: int, cubes: tuple[str, ...], report: Report) -> Module:
        tokens = tokens_as(version, report)
        shadertoy.surround(tokens, report, cubes)
        stage = Stage(options.stage or Stage.FRAG)
        return read_glsl(tokens, report, stage=stage, entry=options.entry, env=lenient.env, library=options.library)

    @cache
    def error_count(version: int, cubes: tuple[str, ...]) -> int:
        try:
            read_as(version, cubes, Report(report.sources))
        except CompileError as error:
            return len(error.diagnostics)
        return 0

    try:
        tokens = tokens_as(shadertoy.VERSIONS[0], Report(report.sources))
    except CompileError:
        return None
    if not shadertoy.is_toy(tokens):
        return None
    channels = sorted({token.text for token in tokens.tokens}.intersection(shadertoy.CHANNELS))
    choices = []
    for version in shadertoy.VERSIONS:
        cubes: tuple[str, ...] = ()
        for channel in channels:
            if error_count(version, cubes) and error_count(version, (*cubes, channel)) < error_count(version, cubes):
                cubes += (channel,)
        choices.append((version, cubes))
        if not error_count(version, cubes):
            break
    module = read_as(*min(choices, key=lambda choice: error_count(*choice)), report)
    module.is_shadertoy = True
    return module
