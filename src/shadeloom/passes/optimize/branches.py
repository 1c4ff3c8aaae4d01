"""Takes away control flow that decides nothing, and turns the smallest branches into `select`.

A loop that cannot repeat becomes a block. An exit to where its region ends anyway is dropped. What follows an early
exit moves into the other arm, so that most blocks, such as those of inlined functions, lose all their exits and go.

Before:
    %b = block {
      if %c { store %r, %x; break %b }
      store %r, %y
    }
After:
    %0 = select %c, %x, %y
    store %r, %0
"""

from __future__ import annotations

from typing import Final, final

from shadeloom.ir import ops
from shadeloom.ir.module import DONT_FLATTEN, Function, Inst, Region
from shadeloom.ir.op import Op
from shadeloom.types.constants import Constant
from shadeloom.types.core import BOOL, VOID, Value
from shadeloom.types.decorations import NONUNIFORM, PRECISE, RELAXED

# No pass nests regions deeper than this: compilers of the text targets have limits of their own.
DEEPEST_NESTING: Final = 48

_MOST_NEW_LEVELS: Final = 8
_MOST_SPECULATED: Final = 2  # instructions in each arm
_CHEAP_OPS: Final = frozenset(
    [
        *(ops.EXTRACT, ops.SWIZZLE, ops.CONSTRUCT, ops.SPLAT, ops.NEG, ops.ADD, ops.SUB, ops.MUL, ops.SCALE),
        *(ops.EQ, ops.NE, ops.LT, ops.LE, ops.GT, ops.GE, ops.NOT, ops.AND, ops.OR, ops.BIT_AND, ops.BIT_OR),
    ]
)


def simplify_branches(function: Function) -> bool:
    """Whether values came into sight that were not, so that another round may find more."""
    branches = _Branches()
    branches.region(function.body, 0)
    return branches.has_opened


@final
class _Branches:
    def __init__(self) -> None:
        self.has_opened = False
        self.exits: dict[Inst, set[Inst]] = {}

    def region(self, region: Region, depth: int) -> int:
        """Gives a bound on how deep regions nest within it."""
        height = 0
        insts = region.insts
        region.insts = []
        for inst in insts:
            if not inst.regions:
                if inst.target is not None:
                    self.exits.setdefault(inst.target, set()).add(inst)
                region.insts.append(inst)
                continue
            within = 0
            for inner in inst.regions:
                within = max(within, self.region(inner, depth + 1))
            if inst.op is ops.LOOP and not inst.foreign:
                self._loop(inst)
            if inst.op is ops.BLOCK:
                room = min(_MOST_NEW_LEVELS, DEEPEST_NESTING - depth - within)
                within += self._drop_last_exits(inst.regions[0], ops.BREAK, inst, room)
            height = max(height, within + 1)
            self._place(inst, region)
            if region.is_ended:
                break
        return height

    def _place(self, inst: Inst, region: Region) -> None:
        if inst.op is ops.BLOCK and not self.exits.get(inst):
            self.has_opened = True
            region.insts.extend(inst.regions[0].insts)
        elif inst.op is ops.IF and _flatten(inst, region):
            self.has_opened = True
        else:
            if inst.op is ops.IF and not inst.regions[0].insts and inst.regions[1].insts:
                region.insts.append(Inst(ops.NOT, BOOL, inst.args, (), inst.pos))
                inst.args = [region.insts[-1]]
                inst.regions = (inst.regions[1], inst.regions[0])
            region.insts.append(inst)

    def _loop(self, loop: Inst) -> None:
        test, body, continuing = loop.regions
        self._drop_last_exits(body, ops.CONTINUE, loop, 0)
        for region in (test, continuing):
            if _ends_in_while(region, True):
                region.insts.pop()
        exits = self.exits.get(loop, set())
        if _ends_in_while(test, False):
            test.insts.pop()
            exits.clear()
            _make_block(loop, test.insts)
        elif test.is_ended:
            return
        elif _ends_in_while(continuing, False) and len(continuing.insts) == 1:
            for exit in exits:
                exit.op = ops.BREAK
            _make_block(loop, test.insts + body.insts)
        elif body.is_ended and not [exit for exit in exits if exit.op is ops.CONTINUE]:
            _make_block(loop, test.insts + body.insts)

    def _drop_last_exits(self, region: Region, op: Op, target: Inst, room: int) -> int:
        """Running off this region does what such an exit does. Gives how many levels were added, `room` at most."""
        if _ends_in(region, op, target):
            self.exits[target].discard(region.insts.pop())
        added = 1 if room > 0 and _move_rest_into_arm(region, op, target) else 0
        deeper = 0
        if region.insts and region.insts[-1].op is ops.IF and region.insts[-1].type is VOID:
            for arm in region.insts[-1].regions:
                deeper = max(deeper, self._drop_last_exits(arm, op, target, room - added))
        return added + deeper


def _ends_in(region: Region, op: Op, target: Inst) -> bool:
    return len(region.insts) > 0 and region.insts[-1].op is op and region.insts[-1].target is target


def _ends_in_while(region: Region, holds: bool) -> bool:
    condition = region.insts[-1].args[0] if region.is_ended else None
    return isinstance(condition, Constant) and (condition.integer != 0) == holds


def _make_block(loop: Inst, insts: list[Inst]) -> None:
    loop.op = ops.BLOCK
    loop.flags = 0
    loop.regions = (Region(),)
    loop.regions[0].insts = insts


def _move_rest_into_arm(region: Region, op: Op, target: Inst) -> bool:
    """At the first `if` that has such an exit at the end of one arm, and whose other arm runs on."""
    for index in range(len(region.insts) - 1):
        inst = region.insts[index]
        if inst.op is ops.IF and inst.type is VOID:
            for side in range(2):
                other = inst.regions[1 - side]
                if _ends_in(inst.regions[side], op, target) and not other.is_ended:
                    other.insts.extend(region.insts[index + 1 :])
                    del region.insts[index + 1 :]
                    return True
    return False


def _flatten(branch: Inst, region: Region) -> bool:
    """If both arms cheaply give a value, or store one in the same local variable, append them and a `select`."""
    then, otherwise = branch.regions
    if branch.flags & DONT_FLATTEN or branch.foreign or not _is_cheap(then) or not _is_cheap(otherwise):
        return False
    first, second = then.insts[-1], otherwise.insts[-1]
    if first.op is not second.op or first.foreign or second.foreign:
        return False
    variable = first.args[0] if first.op is ops.STORE and first.args[0] is second.args[0] else None
    if first.op is not ops.YIELD and not (isinstance(variable, Inst) and variable.op is ops.VAR):
        return False
    operands: list[Value] = [branch.args[0], first.args[-1], second.args[-1]]
    if not operands[1].type.is_scalar_or_vector:
        return False
    region.insts.extend(then.insts[:-1] + otherwise.insts[:-1])
    branch.flags = (variable if isinstance(variable, Inst) else branch).flags & (RELAXED | PRECISE | NONUNIFORM)
    branch.op, branch.type, branch.args, branch.regions = ops.SELECT, operands[1].type, operands, ()
    region.insts.append(branch)
    if variable is not None:
        first.args[1] = branch
        region.insts.append(first)
    return True


def _is_cheap(arm: Region) -> bool:
    if not 0 < len(arm.insts) <= _MOST_SPECULATED + 1:
        return False
    for inst in arm.insts[:-1]:
        if inst.op not in _CHEAP_OPS or inst.foreign:
            return False
    return True
