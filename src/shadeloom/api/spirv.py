"""SPIR-V, binary and text, as a source and as a target."""

from __future__ import annotations

from typing import TYPE_CHECKING

from shadeloom.api.entry_points import choose_entry_point
from shadeloom.api.options import ReadOptions, WriteOptions
from shadeloom.diagnostics import Report, SourceMap
from shadeloom.ir.module import Module
from shadeloom.types.decorations import UNSET

if TYPE_CHECKING:
    from shadeloom.api.inputs import Input
    from shadeloom.spirv.binary import FlatModule


def read_binary(source: Input, options: ReadOptions) -> Module:
    from shadeloom.spirv.binary import check_bound, decode

    flat = decode(source.data, source.name, source.report)
    check_bound(flat, source.report)
    return _lift_spirv(flat, source.report, options)


def read_assembly(source: Input, options: ReadOptions) -> Module:
    from shadeloom.spirv.text import assembler, statements, version

    text, file = statements.add_assembly(source.name, source.content, source.report)
    flat = assembler.read_assembly(text, file, source.report, version.ENV_VERSIONS[options.env])
    return _lift_spirv(flat, source.report, options)


def _lift_spirv(flat: FlatModule, report: Report, options: ReadOptions) -> Module:
    from shadeloom.spirv.reader import read_spirv

    return choose_entry_point(read_spirv(flat, report, options.env), report, options)


def write_binary(module: Module, report: Report, env: str, options: WriteOptions) -> bytes:
    from shadeloom.spirv.writer.module import write_spirv

    version = UNSET if options.spirv_version is None else options.spirv_version
    code = write_spirv(module, report, env=env, debug=options.debug, version=version)
    if options.strip:
        from shadeloom.spirv.strip import strip_spirv

        report.finish()
        return strip_spirv(code)
    return code


def write_assembly(module: Module, report: Report, env: str, options: WriteOptions) -> str:
    code = write_binary(module, report, env, options)
    report.finish()
    return disassemble(code, "<output>")


def disassemble(code: bytes, name: str, *, friendly_names: bool = True) -> str:
    from shadeloom.spirv import binary
    from shadeloom.spirv.text import disassembler

    return disassembler.disassemble(binary.decode(code, name, Report(SourceMap())), friendly_names=friendly_names)
