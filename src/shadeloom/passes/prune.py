"""Removes what nothing uses: functions that no entry point reaches, values that nothing reads, and then the private
and workgroup variables that nothing names.

Stores and calls stay, and so do inputs, outputs and resources: the host may look for those.

Before:
    private @unused: float
    fn @helper() { ... }
    fn @main() {
      %x = load @input
      %square = mul %x, %x
      store @output, %x
    }
After:
    fn @main() {
      %x = load @input
      store @output, %x
    }
"""

from __future__ import annotations

from shadeloom.ir import ops
from shadeloom.ir.module import Function, Inst, Module, Region
from shadeloom.ir.op import ENDS_REGION, WRITES
from shadeloom.ir.walk import reached_globals
from shadeloom.passes.optimize.mentions import is_mention
from shadeloom.types.core import Space, Value


def prune(module: Module) -> None:
    reached = _reached(module)
    module.functions = [function for function in module.functions if function in reached]
    for function in module.functions:
        remove_dead_code(function)
    reached = _reached(module)
    module.variables = [
        variable
        for variable in module.variables
        if variable in reached or variable.space not in (Space.PRIVATE, Space.WORKGROUP)
    ]
    kept = set(module.variables)
    for entry in module.entry_points:
        entry.resources = [variable for variable in entry.resources if variable in kept]


def remove_dead_code(function: Function) -> None:
    _sweep(function.body, set())


def _reached(module: Module) -> set[Value]:
    reached: set[Value] = set()
    for entry in module.entry_points:
        reached.update(reached_globals(entry.function))
    return reached


def _sweep(region: Region, used: set[Value]) -> None:
    """Walking backwards meets every use of a value before the value."""
    kept: list[Inst] = []
    for inst in reversed(region.insts):
        for inner in reversed(() if is_mention(inst) else inst.regions):
            _sweep(inner, used)
        if inst in used or _has_effect(inst):
            used.update(inst.args)
            kept.append(inst)
    kept.reverse()
    region.insts = kept


def _has_effect(inst: Inst) -> bool:
    if inst.op is ops.IF:
        return len(inst.regions[0].insts) > 0 or len(inst.regions[1].insts) > 0
    return inst.op.effects & (WRITES | ENDS_REGION) != 0
