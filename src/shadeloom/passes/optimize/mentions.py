"""Keeps naming the interface that only dead code used, so that reflection says the same with and without optimising.

The names stand in a branch that never runs, and that no writer prints. A text writer does not count a load
that nothing reads as a use, so what only such loads named gets a second branch, which `prune` takes away.

Before, where the only load of @scale has been removed:
    fn @main() { ... }
After:
    fn @main() {
      if false { %0 = load @scale }
      ...
    }
"""

from __future__ import annotations

from typing import Final, final

from shadeloom.ir import ops
from shadeloom.ir.builder import Builder
from shadeloom.ir.dependencies import Node, unseen_dependencies
from shadeloom.ir.interface import WHOLE, Usage
from shadeloom.ir.module import EntryPoint, Inst, Module, Region, Variable
from shadeloom.ir.op import ENDS_REGION, READS, WRITES
from shadeloom.types.constants import Constant, int_constant
from shadeloom.types.core import BOOL, VOID, Array, Kind, Space, Struct, Value

# These very objects tell the branches from any that a source has.
_NEVER: Final = Constant(BOOL, [0])
_NEVER_READ: Final = Constant(BOOL, [0])


@final
class Mentions:
    """Made before the passes. It removes the values that nothing reads, to see what only they use."""

    def __init__(self, module: Module, has_volatile: bool) -> None:
        self._module = module
        self._kept_effects = WRITES | ENDS_REGION | (READS if has_volatile else 0)
        self._has_swept = False
        self._named = _survey(module)
        for function in module.functions:
            self._sweep(function.body, set())
        self._read = _survey(module) if self._has_swept else self._named

    def add(self) -> None:
        """Called after the passes."""
        module = self._module
        for index, left in enumerate(_survey(module)):
            entry = module.entry_points[index]
            _mention(module, entry, self._named[index], self._read[index], _NEVER_READ)
            _mention(module, entry, self._read[index], left, _NEVER)

    def _sweep(self, region: Region, used: set[Value]) -> None:
        kept: list[Inst] = []
        for inst in reversed(region.insts):
            for inner in reversed(inst.regions):
                self._sweep(inner, used)
            if inst in used or inst.foreign or inst.op.effects & self._kept_effects:
                used.update(inst.args)
                kept.append(inst)
            else:
                self._has_swept = True
        kept.reverse()
        region.insts = kept


def is_mention(inst: Inst) -> bool:
    """Whether it is the branch that must last until the module is printed."""
    return inst.op is ops.IF and inst.args[0] is _NEVER


def is_unprinted(inst: Inst) -> bool:
    """Whether it is either branch."""
    return inst.op is ops.IF and (inst.args[0] is _NEVER or inst.args[0] is _NEVER_READ)


def _survey(module: Module) -> list[Usage]:
    return [Usage(entry, len(module.spec_constants) > 0) for entry in module.entry_points]


def _mention(module: Module, entry: EntryPoint, before: Usage, after: Usage, condition: Constant) -> None:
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
        branch = Inst(ops.IF, VOID, [condition], (), builder.pos)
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
