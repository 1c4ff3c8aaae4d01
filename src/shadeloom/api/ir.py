"""The IR's text form as a source and as a target."""

from __future__ import annotations

from typing import TYPE_CHECKING

from shadeloom.api.entry_points import choose_entry_point
from shadeloom.api.options import ReadOptions, WriteOptions, unsupported_option
from shadeloom.diagnostics import Report
from shadeloom.ir.module import Module

if TYPE_CHECKING:
    from shadeloom.api.inputs import Input


def read(source: Input, options: ReadOptions) -> Module:
    import shadeloom.ir.parser

    module = shadeloom.ir.parser.parse_module(source.add_text(), source.report)
    return choose_entry_point(module, source.report, options)


def write(module: Module, report: Report, env: str, options: WriteOptions) -> str:
    import shadeloom.ir.printer

    if options.debug:
        raise unsupported_option("the target 'ir' cannot hold line information")
    if options.strip:
        import shadeloom.passes.strip

        shadeloom.passes.strip.strip_names(module)
    return shadeloom.ir.printer.print_module(module)
