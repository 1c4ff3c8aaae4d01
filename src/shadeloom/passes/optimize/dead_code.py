"""Removes all that no effect depends on: values, stores to local variables, and whole branches and loops.

Everything is dead until shown to be needed, so a counter that only feeds itself goes too. What is needed needs its
operands and the control flow around it. A loop, switch or block needs its exits, and a load needs the stores that may
come before it.

Before:
    %unused = mul %x, %x
    if %c {
      store %never_read, %unused
    }
    store @out, %x
After:
    store @out, %x
"""

from __future__ import annotations

from typing import final

from shadeloom.ir import ops
from shadeloom.ir.module import Function, Inst, Region
from shadeloom.ir.op import ENDS_REGION, READS, WRITES
from shadeloom.ir.pointers import is_local_pointer, is_store, root_of
from shadeloom.passes.optimize.memory import Globals
from shadeloom.types.core import VOID, Value


def remove_dead_code(function: Function, globals: Globals) -> None:
    liveness = _Liveness(globals)
    liveness.survey(function.body, None, None)
    liveness.spread()
    liveness.sweep(function.body)


@final
class _Liveness:
    """An instruction's `mark` is its number in the order of the text."""

    def __init__(self, globals: Globals) -> None:
        self.globals = globals
        self.count = 0
        self.live: set[Inst] = set()
        self.pending: list[Inst] = []
        self.owners: dict[Inst, Inst] = {}
        self.exits: dict[Inst, list[Inst]] = {}  # for an `if`, its yields
        self.used_ifs: set[Inst] = set()
        # For each variable, the stores that are not yet needed, with the number from which a load may see each.
        self.stores: dict[Value, list[tuple[int, Inst]]] = {}

    def survey(self, region: Region, owner: Inst | None, outermost_loop: Inst | None) -> None:
        for inst in region.insts:
            self.count += 1
            inst.mark = self.count
            op = inst.op
            if owner is not None:
                self.owners[inst] = owner
            if inst.foreign and op is not ops.VAR:
                self.need(inst)
            if inst.regions:
                for inner in inst.regions:
                    self.survey(inner, inst, outermost_loop or (inst if op is ops.LOOP else None))
            elif inst.target is not None or op is ops.WHILE or op is ops.YIELD:
                left = inst.target or owner
                assert left is not None
                self.exits.setdefault(left, []).append(inst)
            elif is_store(inst) and _is_variable(root_of(inst.args[0])):
                self.stores.setdefault(root_of(inst.args[0]), []).append(((outermost_loop or inst).mark, inst))
            elif op.effects & (WRITES | ENDS_REGION):
                self.need(inst)
            elif op.effects & READS and self._must_read(inst, outermost_loop is not None):
                self.need(inst)

    def _must_read(self, inst: Inst, is_in_loop: bool) -> bool:
        """Whether it is volatile, or may be how a loop waits for another invocation."""
        source = inst.args[0] if inst.args else inst
        if isinstance(source, Inst) and source.op is ops.LOAD:
            source = source.args[0]  # an image
        root = root_of(source)
        globals = self.globals
        if root in globals.volatile:
            return True
        if not is_in_loop or is_local_pointer(root):
            return False
        return inst.op is not ops.LOAD or not (root in globals.fixed or root in globals.own or root in globals.buffers)

    def need(self, inst: Inst) -> None:
        if inst not in self.live:
            self.live.add(inst)
            self.pending.append(inst)

    def spread(self) -> None:
        for stores in self.stores.values():
            stores.reverse()
        while self.pending:
            inst = self.pending.pop()
            owner = self.owners.get(inst)
            if owner is not None:
                self.need(owner)
            if inst.regions and inst.op is not ops.IF:
                self._need_exits(inst)
            for arg in inst.args:
                if isinstance(arg, Inst):
                    self._need_operand(inst, arg)

    def _need_operand(self, user: Inst, arg: Inst) -> None:
        self.need(arg)
        if arg.op is ops.IF:
            self.used_ifs.add(arg)
            self._need_exits(arg)
        elif is_local_pointer(arg) and user.op is not ops.ACCESS and not is_store(user):
            # Anything but a load may keep the pointer, and read through it later.
            last = user.mark if user.op is ops.LOAD else self.count
            stores = self.stores.get(root_of(arg))
            while stores and stores[-1][0] <= last:
                self.need(stores.pop()[1])

    def _need_exits(self, inst: Inst) -> None:
        for exit in self.exits.pop(inst, []):
            self.need(exit)

    def sweep(self, region: Region) -> None:
        region.insts = [inst for inst in region.insts if inst in self.live]
        for inst in region.insts:
            if inst.op is ops.IF and inst not in self.used_ifs:
                inst.type = VOID
            for inner in inst.regions:
                self.sweep(inner)


def _is_variable(root: Value) -> bool:
    return isinstance(root, Inst) and root.op is ops.VAR
