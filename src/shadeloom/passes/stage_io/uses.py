"""Finds where the code uses stage variables, looking through `access`."""

from __future__ import annotations

from typing import final

from shadeloom.ir import ops
from shadeloom.ir.module import Function, Inst, Module, Region, Variable
from shadeloom.ir.pointers import chain_of, root_of
from shadeloom.types.core import Value


@final
class Use:
    """An instruction other than `access` that takes a pointer to what `indices` choose in a variable."""

    def __init__(self, function: Function, inst: Inst, indices: list[Value]) -> None:
        self.function = function
        self.inst = inst
        self.indices = indices


def find_uses(module: Module, variables: list[Variable]) -> dict[Variable, list[Use]]:
    uses: dict[Variable, list[Use]] = {variable: [] for variable in variables}
    for function in module.functions if variables else []:
        _add_uses(function, function.body, uses)
    return uses


def _add_uses(function: Function, region: Region, uses: dict[Variable, list[Use]]) -> None:
    for inst in region.insts:
        if inst.op is not ops.ACCESS:
            for arg in inst.args:
                root = root_of(arg)
                if isinstance(root, Variable) and root in uses:
                    uses[root].append(Use(function, inst, chain_of(arg)[1]))
        for inner in inst.regions:
            _add_uses(function, inner, uses)
