"""The shaders of an effect: each with its constant table and its preshader, and with the parameters as defaults."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

from shadeloom.d3d9 import constant_table, tokens
from shadeloom.d3d9 import registers as rg
from shadeloom.d3d9.constant_table import TableEntry
from shadeloom.d3d9.effects import preshader as pre
from shadeloom.d3d9.effects.embedded import open_part
from shadeloom.d3d9.effects.evaluate import evaluate
from shadeloom.d3d9.effects.reader import Embedded
from shadeloom.d3d9.effects.records import Named, Parameter
from shadeloom.d3d9.effects.values import Register, find_part, registers_of, set_defaults
from shadeloom.diagnostics import Report, SourceMap

if TYPE_CHECKING:
    from shadeloom.ir import Module


@dataclass
class EffectShader:
    program: tokens.Program
    entries: list[TableEntry]
    preshader: pre.Preshader | None
    sources: SourceMap

    def lift(self, report: Report, sampler_types: dict[int, str], *, fold: bool) -> Module:
        from shadeloom.d3d9.effects.fold import Folding
        from shadeloom.d3d9.effects.sharing import share_parameters
        from shadeloom.d3d9.reader import read_d3d9

        if self.preshader is None or not fold:
            return read_d3d9(self.program, report, sampler_types, entries=self.entries)[0]
        shared = share_parameters(self.entries, self.preshader)
        folding = Folding(shared.preshader, self.program.profile, self.program.pos)
        module, block = read_d3d9(self.program, report, sampler_types, folding.outputs, shared.entries)
        if block is not None:
            folding.borrow(block, shared.borrowed)
        folding.add_to(module)
        return module

    def registers(self, parameters: Named[Parameter], changed: Mapping[str, Any]) -> dict[str, Register]:
        """What an engine uploads: the constants, and then what the preshader makes of the parameters."""
        found = {}
        for entry in self.entries:
            if entry.kind != rg.SAMPLER:
                values = registers_of(entry, find_part(parameters, entry.name, changed))
                found.update({register_name(entry.kind, n): value for n, value in enumerate(values, entry.first)})
        if self.preshader is not None:
            for (table, number), value in evaluate(self.preshader, parameters, changed).items():
                found[register_name(pre.OUTPUT_KINDS[table], number)] = value
        return found


def register_name(kind: int, number: int) -> str:
    return f"{rg.PREFIXES[kind]}{number}"


def decode_shader(embedded: Embedded, parameters: Named[Parameter]) -> EffectShader:
    code = embedded.code
    data, pos, report = open_part(code)
    program = tokens.decode(data, pos, report)
    table, comment = program.comment(constant_table.TAG), program.comment(pre.TAG)
    entries = constant_table.read_constant_table(table, report) if table else []
    code.spend(sum(entry.count for entry in entries))
    set_defaults(entries, parameters)
    preshader = None
    if comment is not None and comment.data:
        blob = code.window(comment.pos - pos, len(comment.data), f"the preshader of {code.what}", code.start)
        preshader = pre.read_preshader(blob)
        set_defaults(preshader.inputs, parameters)
    return EffectShader(program, entries, preshader, report.sources)
