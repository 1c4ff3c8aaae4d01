"""The rows of Direct3D 9's formats in the table of formats. Each imports the parts that only it needs."""

from __future__ import annotations

from typing import TYPE_CHECKING

from shadeloom.api.options import ReadOptions, WriteOptions, bad_option, is_name, unsupported_option
from shadeloom.d3d9.tokens import Program, decode, encode
from shadeloom.diagnostics import NO_POS, Report, SourceMap

if TYPE_CHECKING:
    from shadeloom.api.inputs import Input
    from shadeloom.ir import Module


def read_bytecode(source: Input, options: ReadOptions) -> Module:
    return _lift(_decode(source.data, source.name, source.report), source.report, options)


def read_assembly(source: Input, options: ReadOptions) -> Module:
    from shadeloom.d3d9 import assembler

    result = assembler.preprocess(source.add_text(), source.report, options.defines, options.include_dirs)
    return _lift(assembler.assemble(result.tokens, source.report), source.report, options)


def preprocess(source: Input, options: ReadOptions) -> str:
    from shadeloom.d3d9 import assembler
    from shadeloom.preprocess.printer import print_tokens

    result = assembler.preprocess(source.add_text(), source.report, options.defines, options.include_dirs)
    return print_tokens(result.tokens, result.kept, source.report, False)


def write_bytecode(module: Module, report: Report, env: str, options: WriteOptions) -> bytes:
    """The source as it is. `strip` leaves out its comments, and so its constant table."""
    if not module.bytecode:
        error = report.unsupported("unsupported-target", NO_POS, "only a Direct3D 9 source can be written as one")
        error.hint("for Direct3D 9 from other sources, there is no target; 'hlsl' serves Direct3D 11 and 12")
        report.finish()
    if options.has_conventions or options.preset or options.debug:
        raise unsupported_option("Direct3D 9 code is passed through, so no option can change it")
    return encode(_decode(module.bytecode, "<output>", Report(SourceMap()))) if options.strip else module.bytecode


def write_assembly(module: Module, report: Report, env: str, options: WriteOptions) -> str:
    return disassemble(write_bytecode(module, report, env, options), "<output>")


def disassemble(data: bytes, name: str) -> str:
    from shadeloom.d3d9 import disassembler

    report = Report(SourceMap())
    return disassembler.disassemble(_decode(data, name, report), report)


def _decode(data: bytes, name: str, report: Report) -> Program:
    return decode(data, report.sources.add_binary(name, len(data), "byte").base, report)


def _lift(program: Program, report: Report, options: ReadOptions) -> Module:
    """The one entry point has no name in the source, so `entry` gives it one."""
    from shadeloom.d3d9.reader import read_d3d9

    if options.entry is not None and not is_name(options.entry):
        raise bad_option(f"{options.entry!r} cannot be the name of an entry point")
    module, _ = read_d3d9(program, report, options.sampler_types)
    entry = module.entry_points[0]
    if options.stage not in (None, entry.stage):
        message = f"this is a {program.profile.name} shader, so there is no {options.stage} entry point"
        report.error("no-entry-point", program.pos, message)
    entry.name = entry.function.name = options.entry or entry.name
    return module
