"""Facts about a function that arranging needs: the order of its instructions, their users, and where memory changes."""

from __future__ import annotations

from bisect import bisect_right
from typing import Final, final

from shadeloom.ir import ops
from shadeloom.ir.module import Function, Inst, Module, Parameter, Region
from shadeloom.ir.op import ENDS_REGION, READS, WRITES
from shadeloom.ir.pointers import root_of
from shadeloom.ir.walk import instructions
from shadeloom.types.core import Pointer, Space, Value

READ_ONLY_SPACES: Final = (Space.INPUT, Space.UNIFORM, Space.PUSH_CONSTANT, Space.LOOSE)

# Memory is told apart by local variable, and otherwise only by space. FUNCTION stands for all pointer parameters.
Memory = Inst | Space


def memory_of(address: Value) -> Memory:
    root = root_of(address)
    if isinstance(root, Inst) and root.op is ops.VAR:
        return root
    assert isinstance(address.type, Pointer)
    space = address.type.space
    return Space.STORAGE if space is Space.PHYSICAL else space  # an address may lead into a bound buffer


def _is_store(inst: Inst) -> bool:
    return inst.op is ops.STORE or inst.op is ops.STORE_SWIZZLE


def functions_with_effects(module: Module) -> set[Value]:
    """Those that change anything but their own variables, themselves or through calls."""
    found: set[Value] = set()
    callers: dict[Value, list[Function]] = {}
    for function in module.functions:
        for inst in instructions(function.body):
            if inst.op is ops.CALL:
                callers.setdefault(inst.args[0], []).append(function)
            elif _is_store(inst):
                if isinstance(memory_of(inst.args[0]), Space):
                    found.add(function)
            elif inst.op.effects & WRITES and not inst.regions:
                found.add(function)
    pending = list(found)
    while pending:
        for caller in callers.get(pending.pop(), []):
            if caller not in found:
                found.add(caller)
                pending.append(caller)
    return found


@final
class Survey:
    """Instructions are numbered in the order of `walk.instructions`, and `end` is the last number within one."""

    def __init__(self, function: Function, with_effects: set[Value]) -> None:
        self.insts: list[Inst] = []
        self.order: dict[Inst, int] = {}
        self.end: dict[Inst, int] = {}
        self.region: dict[Inst, Region] = {}
        self.owner: dict[Region, Inst] = {}
        self.loop_around: dict[Inst, Inst] = {}  # the innermost, for what is in a loop
        self.users: dict[Value, list[Inst]] = {}
        self.continued: set[Inst] = set()  # the loops that a `continue` refers to
        self._with_effects = with_effects
        self._writes: dict[Memory, list[int]] = {}
        self._wild_writes: list[int] = []  # may change any global
        self._events: list[int] = []  # writes and exits
        self._touches: list[int] = []  # those, and reads of what can change
        self._visit(function.body, None)

    def has_effects(self, inst: Inst) -> bool:
        """Of an instruction without regions."""
        if inst.op is ops.CALL:
            return inst.args[0] in self._with_effects
        return inst.op.effects & WRITES != 0

    def is_written(self, memory: Memory, after: int, before: int) -> bool:
        if isinstance(memory, Space) and memory not in READ_ONLY_SPACES and _any(self._wild_writes, after, before):
            return True
        return _any(self._writes.get(memory, []), after, before)

    def has_event(self, after: int, before: int) -> bool:
        return _any(self._events, after, before)

    def is_touched(self, after: int, before: int) -> bool:
        return _any(self._touches, after, before)

    def _visit(self, region: Region, loop: Inst | None) -> None:
        for inst in region.insts:
            number = self.order[inst] = len(self.insts)
            self.insts.append(inst)
            self.region[inst] = region
            if loop is not None:
                self.loop_around[inst] = loop
            for arg in inst.args:
                if isinstance(arg, (Inst, Parameter)):
                    users = self.users.get(arg)
                    if users is None:
                        self.users[arg] = [inst]
                    else:
                        users.append(inst)
            if inst.op is ops.CONTINUE and inst.target is not None:
                self.continued.add(inst.target)
            if not inst.regions:
                self._note_effects(inst, number)
            for inner in inst.regions:
                self.owner[inner] = inst
                self._visit(inner, inst if inst.op is ops.LOOP else loop)
            self.end[inst] = len(self.insts) - 1

    def _note_effects(self, inst: Inst, number: int) -> None:
        if self.has_effects(inst):
            if not _is_store(inst):
                self._wild_writes.append(number)
            for arg in inst.args:
                if isinstance(arg.type, Pointer) and arg.type.space not in READ_ONLY_SPACES:
                    self._writes.setdefault(memory_of(arg), []).append(number)
        elif not inst.op.effects & ENDS_REGION or inst.op is ops.YIELD:
            is_fixed = inst.op is ops.LOAD and memory_of(inst.args[0]) in READ_ONLY_SPACES
            if inst.op.effects & READS and not is_fixed:
                self._touches.append(number)
            return
        self._events.append(number)
        self._touches.append(number)


def _any(numbers: list[int], after: int, before: int) -> bool:
    """Whether a sorted list has a number strictly between the two."""
    index = bisect_right(numbers, after)
    return index < len(numbers) and numbers[index] < before
