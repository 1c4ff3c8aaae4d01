"""A specialised value may go through a type that no variable or instruction has, as `int(int8_t(n))` does."""

from __future__ import annotations

from shadeloom.ir.dependencies import Node, unseen_dependencies
from shadeloom.ir.module import Module, SpecOp
from shadeloom.ir.walk import instructions
from shadeloom.types.core import Type


def specialized_types(module: Module) -> dict[Type, int]:
    """The types in the specialised expressions that the module uses, each with the position of the first use."""
    found: dict[Type, int] = {}
    if not module.spec_constants:
        return found
    uses = [(variable.initializer, variable.pos) for variable in module.variables]
    for function in module.functions:
        for inst in instructions(function.body):
            for arg in inst.args:
                if isinstance(arg, SpecOp):
                    uses.append((arg, inst.pos))
    seen: set[Node] = set()
    for value, pos in uses:
        if isinstance(value, SpecOp):
            for node in unseen_dependencies(value, seen):
                if isinstance(node, Type):
                    found[node] = pos
    return found
