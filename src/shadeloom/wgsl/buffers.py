"""Declares each buffer so that WGSL's layout rules keep every offset: padded if that can do it, or else as raw words.

WebGPU refuses to bind one writable buffer twice. So blocks that share a binding, if any is written, become one
variable of raw words.
"""

from __future__ import annotations

from shadeloom.diagnostics import Report
from shadeloom.ir.module import Module, Variable
from shadeloom.ir.walk import instructions, reached_globals
from shadeloom.passes.buffer_bools import store_bools_as_uints
from shadeloom.passes.padding import can_pad, pad_buffers
from shadeloom.passes.padding_forms import WGSL_STORAGE, WGSL_UNIFORM, LayoutRules, Padding
from shadeloom.passes.raw_buffers import Words, lower_raw_buffers
from shadeloom.passes.rewrite import rewrite
from shadeloom.types.core import Space, Value
from shadeloom.types.decorations import READONLY, UNSET
from shadeloom.wgsl.atomics import lower_atomics
from shadeloom.wgsl.refusals import not_translated
from shadeloom.wgsl.resources import written_resource


def lower_buffers(module: Module, report: Report) -> Padding:
    store_bools_as_uints(module)
    views = overlaid_buffers(module)
    overlaid = {variable for group in views for variable in group}
    raw = [
        buffer for buffer, rules in _layout_rules(module).items() if buffer in overlaid or not can_pad(buffer, rules)
    ]
    lower_raw_buffers(module, raw, Words(report))
    for group in views:
        _merge(module, group)
    lower_atomics(module, report)
    padding = pad_buffers(module, _layout_rules(module))
    for buffer in padding.failed:
        not_translated(report, "buffer-layout", buffer.pos, "this buffer's layout")
    return padding


def overlaid_buffers(module: Module) -> list[list[Variable]]:
    """The groups of storage buffers in use that share a binding, and of which one is written."""
    used = reached_globals(module.entry_points[0].function)
    groups: dict[tuple[int, int], list[Variable]] = {}
    for variable in module.variables:
        decorations = variable.decorations
        if variable.space is Space.STORAGE and variable in used and decorations.binding != UNSET:
            groups.setdefault((decorations.set, decorations.binding), []).append(variable)
    written = {written_resource(inst) for function in module.functions for inst in instructions(function.body)}
    return [group for group in groups.values() if len(group) > 1 and not written.isdisjoint(group)]


def _layout_rules(module: Module) -> dict[Variable, LayoutRules]:
    rules = {Space.UNIFORM: WGSL_UNIFORM, Space.STORAGE: WGSL_STORAGE}
    return {variable: rules[variable.space] for variable in module.variables if variable.space in rules}


def _merge(module: Module, group: list[Variable]) -> None:
    first = group[0]
    first.decorations.flags &= ~READONLY
    replaced: dict[Value, Value] = dict.fromkeys(group[1:], first)
    module.variables = [variable for variable in module.variables if variable not in replaced]
    for function in module.functions:
        rewrite(function, {}, replaced)
