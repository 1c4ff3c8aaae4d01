"""Facts about a function that arranging needs: the order of its instructions, and what can change memory."""

from __future__ import annotations

from typing import Final, final

from shadeloom._native import i64
from shadeloom.ir import ops
from shadeloom.ir.module import Function, Inst, Module, Region
from shadeloom.ir.op import WRITES
from shadeloom.ir.pointers import is_store, root_of
from shadeloom.ir.walk import instructions
from shadeloom.types.core import Space, Value

READ_ONLY_SPACES: Final = (Space.INPUT, Space.UNIFORM, Space.PUSH_CONSTANT, Space.LOOSE)
NEVER: Final = 1 << 30  # later than any instruction


def local_variable(address: Value) -> Inst | None:
    """The `var` that a pointer leads into, if it leads into one."""
    root = root_of(address)
    return root if isinstance(root, Inst) and root.op is ops.VAR else None


def functions_with_effects(module: Module) -> set[Value]:
    """Those that change anything but their own variables, themselves or through calls. Only callees matter."""
    found: set[Value] = set()
    if len(module.functions) == 1:
        return found
    callers: dict[Value, list[Function]] = {}
    for function in module.functions:
        for inst in instructions(function.body):
            if inst.op is ops.CALL:
                callers.setdefault(inst.args[0], []).append(function)
            elif inst.op.effects & WRITES and not inst.regions:
                if not is_store(inst) or local_variable(inst.args[0]) is None:
                    found.add(function)
    pending = list(found)
    while pending:
        for caller in callers.get(pending.pop(), []):
            if caller not in found:
                found.add(caller)
                pending.append(caller)
    return found


@final
class Facts:
    """What is known of one instruction. Instructions are numbered in the order of `walk.instructions`."""

    def __init__(self, inst: Inst, number: i64, region: Region, owner: Facts | None, loop: Facts | None) -> None:
        self.inst = inst
        self.number = number
        self.end = number  # the last number within it
        self.region = region
        self.owner = owner  # of that region
        self.loop = loop  # the innermost around it
        self.is_continued = False  # of a loop: whether a `continue` refers to it

        # `inlining` finds the rest. An instruction is inlined, or a statement, or neither, if nothing needs it.
        self.is_inlined = False
        self.is_statement = False
        self.is_used = False
        # Where it is printed: by which statement at the latest, how often, and how deep within it.
        self.at: i64 = 0
        self.copies: i64 = 0
        self.depth: i64 = 0
        self.is_lazy = False  # in an operand that may be skipped
        self.next_event: i64 = NEVER  # the first write or exit after it
        # Of a variable: the first write after the instruction being placed, and what loads, stores or passes it.
        self.next_write: i64 = NEVER
        self.first_use: i64 = NEVER
        self.second_use: i64 = NEVER
        self.last_use: i64 = NEVER


def survey(function: Function) -> list[Facts]:
    """In order. Each instruction's `mark` becomes its number."""
    found: list[Facts] = []
    _visit(function.body, None, None, found)
    return found


def _visit(region: Region, owner: Facts | None, loop: Facts | None, found: list[Facts]) -> None:
    for inst in region.insts:
        inst.mark = len(found)
        facts = Facts(inst, len(found), region, owner, loop)
        found.append(facts)
        if inst.regions:
            for inner in inst.regions:
                _visit(inner, facts, facts if inst.op is ops.LOOP else loop, found)
            facts.end = len(found) - 1
        elif inst.op is ops.CONTINUE and inst.target is not None:
            found[inst.target.mark].is_continued = True
