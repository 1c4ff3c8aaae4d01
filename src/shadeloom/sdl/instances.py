"""Gives an entry point its own copy of each function whose meaning depends on who calls it.

In SDL's formats, several entry points share plain functions. But a vertex shader has no derivatives, so there `sample`
reads level 0; and in the bytecode a function names a stage variable or a resource only by its slot, which each entry
point fills in its own way.
"""

from __future__ import annotations

from collections.abc import Callable
from typing import Final

from shadeloom.diagnostics import Report
from shadeloom.ir import ops
from shadeloom.ir.clone import copy_region
from shadeloom.ir.module import Function, Inst, Module, Parameter, Stage
from shadeloom.ir.walk import instructions
from shadeloom.passes.pointer_parameters import MAX_COPIED_INSTRUCTIONS
from shadeloom.types.constants import constant
from shadeloom.types.core import F32, Value

_LEVEL_OPTIONS: Final = ops.WITH_BIAS | ops.WITH_LOD | ops.WITH_GRADIENTS


def needs_derivatives(inst: Inst) -> bool:
    """Whether it is a lookup that leaves the choice of level to the stage."""
    return inst.op is ops.SAMPLE and not inst.literals[0] & _LEVEL_OPTIONS


class Instances:
    """`functions` has callees first. Those for which `is_bound` holds are copied, and so are all their callers."""

    def __init__(self, functions: list[Function], is_bound: Callable[[Function], bool], report: Report) -> None:
        self._report = report
        self._order = {function: index for index, function in enumerate(functions)}
        self._copied = 0
        self.callees: dict[Function, list[Function]] = {}  # has only what must be copied
        for function in functions:
            called = [inst.args[0] for inst in instructions(function.body) if inst.op is ops.CALL]
            callees = [callee for callee in called if isinstance(callee, Function) and callee in self.callees]
            if callees or is_bound(function):
                self.callees[function] = callees

    def reached(self, root: Function) -> list[Function]:
        """The functions that must be copied for this one, callees first."""
        pending = [root] if root in self.callees else []
        found = set(pending)
        while pending:
            new = set(self.callees[pending.pop()]) - found
            found |= new
            pending += new
        return sorted(found, key=self._order.__getitem__)

    def copy(self, module: Module, root: Function, stage: Stage, variables: dict[Value, Value]) -> Function:
        """Add the copies to the module, with `variables` replaced in them, and return what stands for `root`."""
        copies = dict(variables)
        result = root
        for function in self.reached(root):
            parameters = [Parameter(parameter.name, parameter.type) for parameter in function.parameters]
            copies.update(zip(function.parameters, parameters, strict=True))
            copies[function] = result = Function(function.name, function.type, parameters, function.pos)
            copy_region(function.body, result.body, copies)
            self._adapt(result, stage)
            module.functions.append(result)
        return result

    def _adapt(self, copy: Function, stage: Stage) -> None:
        insts = instructions(copy.body)
        self._copied += len(insts) + 1
        if self._copied > MAX_COPIED_INSTRUCTIONS:
            limit = f"the limit of {MAX_COPIED_INSTRUCTIONS:,} instructions"
            self._report.limit(copy.pos, f"copying functions for each entry point that calls them goes past {limit}")
        for inst in insts:
            if stage is Stage.VERT and needs_derivatives(inst):
                inst.args.append(constant(F32, 0))
                inst.literals = (inst.literals[0] | ops.WITH_LOD,)
