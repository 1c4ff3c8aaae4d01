"""Starts every variable at zero, for sources that rely on WebGL doing so. One that is set before any use is left alone.

Before:
    private @seed: float
    %sum = var float
After:
    private @seed: float = 0.0
    %sum = var float
    store %sum, 0.0
"""

from __future__ import annotations

from shadeloom.ir import ops
from shadeloom.ir.builder import Builder, pointee_of
from shadeloom.ir.module import Module, Region
from shadeloom.types.constants import zero
from shadeloom.types.core import Space, Value


def zero_variables(module: Module) -> None:
    for variable in module.variables:
        if variable.space is Space.PRIVATE and variable.initializer is None:
            variable.initializer = zero(variable.pointee)
    for function in module.functions:
        _zero_locals(function.body, set())


def _zero_locals(region: Region, used: set[Value]) -> None:
    """`used` gains every operand, in order."""
    declared: set[Value] = set()
    set_first: set[Value] = set()
    for inst in region.insts:
        if inst.op is ops.VAR:
            declared.add(inst)
        elif inst.op is ops.STORE and inst.args[0] in declared and inst.args[0] not in used:
            set_first.add(inst.args[0])
        used.update(inst.args)
        for inner in inst.regions:
            _zero_locals(inner, used)
    insts, region.insts = region.insts, []
    b = Builder(region)
    for inst in insts:
        region.insts.append(inst)
        if inst in declared and inst not in set_first:
            b.pos = inst.pos
            b.store(inst, zero(pointee_of(inst)))
