"""Removes the values, variables and functions that lead to no effect.

The lifter gives a variable to every lane that a branch or a loop writes, since it cannot know what will be read later.
Here a store to a local variable counts only once something is found to load it.
"""

from __future__ import annotations

from shadeloom.ir import ops
from shadeloom.ir.module import Function, Inst, Module, Region
from shadeloom.ir.walk import instructions, reached_globals
from shadeloom.types.core import VOID, Value


def remove_unused(module: Module, main: Function) -> None:
    pending: list[Inst] = []
    stores: dict[Value, list[Inst]] = {}
    for inst in instructions(main.body):
        inst.mark = 0
        if inst.type is VOID:
            address = inst.args[0] if inst.op is ops.STORE else None
            if isinstance(address, Inst) and address.op is ops.VAR:
                stores.setdefault(address, []).append(inst)
            else:
                pending.append(inst)
    while pending:
        inst = pending.pop()
        inst.mark = 1
        if inst.op is ops.VAR:
            pending.extend(stores.pop(inst, []))
        for arg in inst.args:
            if arg.mark == 0 and isinstance(arg, Inst):
                pending.append(arg)
    _sweep(main.body)
    if len(module.functions) > 1:
        reached = reached_globals(main)
        module.functions = [function for function in module.functions if function in reached]


def _sweep(region: Region) -> None:
    region.insts = [inst for inst in region.insts if inst.mark != 0]
    for inst in region.insts:
        inst.mark = 0
        for inner in inst.regions:
            _sweep(inner)
