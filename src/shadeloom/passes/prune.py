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

from typing import Final

from shadeloom.ir import ops
from shadeloom.ir.module import Function, Inst, Module, Region, Variable
from shadeloom.ir.op import ENDS_REGION, WRITES
from shadeloom.ir.walk import reached_globals
from shadeloom.passes.optimize.mentions import is_mention
from shadeloom.types.core import Space, Value

_USED: Final = -2  # a mark that only a sweep sets, and takes off again


def prune(module: Module) -> None:
    if len(module.functions) > 1 or not module.entry_points:
        reached = _reached(module)
        module.functions = [function for function in module.functions if function in reached]
    for function in module.functions:
        remove_dead_code(function)
    if any(_is_hidden(variable) for variable in module.variables):
        reached = _reached(module)
        module.variables = [each for each in module.variables if each in reached or not _is_hidden(each)]
    for entry in module.entry_points:
        if entry.resources:
            kept = set(module.variables)
            entry.resources = [variable for variable in entry.resources if variable in kept]


def remove_dead_code(function: Function) -> None:
    _sweep(function.body)


def _is_hidden(variable: Variable) -> bool:
    return variable.space in (Space.PRIVATE, Space.WORKGROUP)


def _reached(module: Module) -> set[Value]:
    return reached_globals(*[entry.function for entry in module.entry_points])


def _sweep(region: Region) -> None:
    """Walking backwards meets every use of a value before the value."""
    dead: set[Inst] | None = None
    for inst in reversed(region.insts):
        if inst.regions and not is_mention(inst):
            for inner in reversed(inst.regions):
                _sweep(inner)
        if inst.mark == _USED or _has_effect(inst):
            inst.mark = 0
            for arg in inst.args:
                if isinstance(arg, Inst):
                    arg.mark = _USED
        elif dead is None:
            dead = {inst}
        else:
            dead.add(inst)
    if dead is not None:
        region.insts = [inst for inst in region.insts if inst not in dead]


def _has_effect(inst: Inst) -> bool:
    if inst.op is ops.IF:
        return len(inst.regions[0].insts) > 0 or len(inst.regions[1].insts) > 0
    return inst.op.effects & (WRITES | ENDS_REGION) != 0
