"""The rows of SDL's formats in the table of formats. Each imports its own part of `sdl` when it is called."""

from __future__ import annotations

from typing import TYPE_CHECKING

from shadeloom.api.entry_points import choose_entry_point
from shadeloom.api.options import ReadOptions, WriteOptions, unsupported_option
from shadeloom.diagnostics import Report, SourceMap

if TYPE_CHECKING:
    from shadeloom.api.inputs import Input
    from shadeloom.api.shader import Shader
    from shadeloom.ir import Module


def read_source(source: Input, options: ReadOptions) -> Module:
    from shadeloom.sdl.language.reader import read_sdl

    module = read_sdl(source.add_text(), source.report, defines=options.defines, include_dirs=options.include_dirs)
    return choose_entry_point(module, source.report, options)


def preprocess(source: Input, options: ReadOptions) -> str:
    from shadeloom.sdl.language import preprocessing

    result = preprocessing.preprocess(source.add_text(), source.report, options.defines, options.include_dirs)
    source.report.finish()
    return preprocessing.print_preprocessed(result, source.report)


def read_bytecode(source: Input, options: ReadOptions) -> Module:
    from shadeloom.sdl.bytecode.reader import read_sdlbc
    from shadeloom.sdl.bytecode.records import decode

    module = read_sdlbc(decode(source.data, source.name, source.report), source.report)
    return choose_entry_point(module, source.report, options)


def write_bytecode(module: Module, report: Report, env: str, options: WriteOptions) -> bytes:
    from shadeloom.sdl.bytecode.writer import write_sdlbc

    if options.debug:
        raise unsupported_option("the target 'sdlbc' cannot hold line information")
    return write_sdlbc(module, report, with_names=not options.strip)


def disassemble(data: bytes, name: str) -> str:
    from shadeloom.sdl.bytecode.listing import list_file
    from shadeloom.sdl.bytecode.records import decode

    return list_file(decode(data, name, Report(SourceMap())), name)


def shadercross_json(shader: Shader) -> str:
    """One line, without its line feed."""
    from shadeloom.api.interpreter import COMPILE_SETTINGS
    from shadeloom.ir.clone import clone
    from shadeloom.sdl.shadercross import describe

    with COMPILE_SETTINGS:
        return describe(clone(shader._module), Report(shader._sources))
