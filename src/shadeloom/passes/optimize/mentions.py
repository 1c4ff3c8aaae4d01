"""Keeps naming the interface that only dead code used, so that reflection says the same with and without optimising.

The names stand in a branch that never runs, and that no writer prints.

Before, where the only load of @scale has been removed:
    fn @main() { ... }
After:
    fn @main() {
      if false { %0 = load @scale }
      ...
    }
"""

from __future__ import annotations

from typing import Final

from shadeloom.ir import ops
from shadeloom.ir.builder import Builder
from shadeloom.ir.dependencies import Node, unseen_dependencies
from shadeloom.ir.interface import WHOLE, Usage
from shadeloom.ir.module import EntryPoint, Inst, Module, Region, Variable
from shadeloom.types.constants import Constant, int_constant
from shadeloom.types.core import BOOL, VOID, Array, Kind, Space, Struct, Value

_NEVER: Final = Constant(BOOL, [0])  # this very object tells the branch from any that a source has


def survey_uses(module: Module) -> list[Usage]:
    return [Usage(entry, len(module.spec_constants) > 0) for entry in module.entry_points]


def mention_lost_uses(module: Module, before: list[Usage]) -> None:
    for index, after in enumerate(survey_uses(module)):
        _mention(module, module.entry_points[index], before[index], after)


def is_mention(inst: Inst) -> bool:
    return inst.op is ops.IF and inst.args[0] is _NEVER


def _mention(module: Module, entry: EntryPoint, before: Usage, after: Usage) -> None:
    builder = Builder(Region())
    builder.pos = entry.function.pos
    for variable, members in before.members.items():
        if variable.space is not Space.PRIVATE and variable.space is not Space.WORKGROUP:
            for member in sorted(members - after.members.get(variable, set())):
                _mention_variable(builder, variable, member)
    if before.specialized != after.specialized:
        lost = _needs(before) - _needs(after)
        for constant in module.spec_constants:
            if constant in lost:
                builder.add(ops.COPY, constant.type, [constant])
    if builder.region.insts:
        branch = Inst(ops.IF, VOID, [_NEVER], (), builder.pos)
        branch.regions = (builder.region, Region())
        entry.function.body.insts.insert(0, branch)


def _needs(usage: Usage) -> set[Node]:
    seen: set[Node] = set()
    for root in usage.specialized:
        unseen_dependencies(root, seen)
    return seen


def _mention_variable(builder: Builder, variable: Variable, member: int) -> None:
    type = variable.pointee
    indices: list[Value] = []
    while isinstance(type, Array):
        indices.append(int_constant(0))
        type = type.element
    if variable.decorations.builtin or variable.space is Space.COUNTER:
        return
    if not isinstance(type, Struct):
        builder.load(builder.access(variable, indices))
        return
    for index in range(len(type.fields)) if member == WHOLE else range(member, member + 1):
        field = type.fields[index]
        if not field.decorations.builtin:
            address = builder.access(variable, [*indices, int_constant(index)])
            if field.type.kind is Kind.SAMPLED_TEXTURE:
                builder.load(address)  # only a load keeps it in use when it leaves its struct
