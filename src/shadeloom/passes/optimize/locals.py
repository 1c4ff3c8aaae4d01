"""How a function uses its local variables: which can be held as values, and where those are written.

A variable is *promotable* if it is only loaded and stored: whole, or at constant places of a vector or matrix. Where
paths meet, each variable that was written on the way needs a look, so `written` lists them for each `if`, `switch`,
`loop` and `block`. Those lists could grow with the square of a function's size, so they have a budget: the
variables of a list that does not fit in it are not promoted.
"""

from __future__ import annotations

from typing import Final, final

from shadeloom.ir import ops
from shadeloom.ir.builder import pointee_of
from shadeloom.ir.module import Function, Inst, Region
from shadeloom.ir.pointers import chain_of, is_local_pointer, is_store, root_of
from shadeloom.ir.walk import instructions
from shadeloom.types.constants import Constant
from shadeloom.types.core import (
    HAS_ENCODED_FLOAT,
    HAS_NO_CONSTANTS,
    HAS_OPAQUE,
    HAS_SPECIALIZED_LENGTH,
    Value,
    part_count,
    part_type,
)
from shadeloom.types.decorations import VOLATILE

UNUSUAL_TYPES: Final = HAS_NO_CONSTANTS | HAS_ENCODED_FLOAT | HAS_OPAQUE | HAS_SPECIALIZED_LENGTH
MOST_LEAVES: Final = 64  # scalars, vectors and columns in a variable whose parts are ever spelled out

_MOST_PATHS: Final = 16_000  # into one join: an OpPhi has two words for each
_WORK_PER_INSTRUCTION: Final = 4  # real shaders take less than 1
_FREE_WORK: Final = 4_000


def is_plain_use(inst: Inst) -> bool:
    """Whether all that it can do with a pointer is load, store or find a part."""
    return not inst.foreign and (inst.op is ops.LOAD or inst.op is ops.ACCESS or is_store(inst))


def is_plain_variable(variable: Inst) -> bool:
    """Whether its type can be taken apart, and nothing unusual is said of it."""
    is_unusual = pointee_of(variable).contents & UNUSUAL_TYPES != 0
    return not (is_unusual or variable.foreign or variable.flags & VOLATILE)


def has_fixed_indices(access: Inst) -> bool:
    """Whether each index is a constant, and in range."""
    type = pointee_of(access.args[0])
    for index in access.args[1:]:
        if not isinstance(index, Constant) or not 0 <= index.integer < part_count(type):
            return False
        type = part_type(type, index.integer)
    return True


def path_of(address: Value) -> tuple[int, ...]:
    """The indices that lead from a promotable variable to this part of it."""
    return tuple([index.integer for index in chain_of(address)[1] if isinstance(index, Constant)])


@final
class Locals:
    """`contained` has the variables that only loads and stores can reach, at any index."""

    def __init__(self, function: Function) -> None:
        self.contained: set[Value] = set()
        self.promotable: set[Value] = set()
        self.written: dict[Inst, list[Inst]] = {}
        self._exits: dict[Inst, int] = {}
        insts = instructions(function.body)
        for inst in insts:
            self._classify(inst)
        self._work_left = _FREE_WORK + _WORK_PER_INSTRUCTION * len(insts)
        self._collect(function.body, {}, False)

    def _classify(self, inst: Inst) -> None:
        if inst.op is ops.VAR and is_plain_variable(inst):
            self.contained.add(inst)
            self.promotable.add(inst)
        elif inst.target is not None:
            self._exits[inst.target] = self._exits.get(inst.target, 0) + 1
        elif not is_plain_use(inst):
            for arg in inst.args:
                if is_local_pointer(arg):
                    self.contained.discard(root_of(arg))
                    self.promotable.discard(root_of(arg))
        elif inst.op is ops.ACCESS and is_local_pointer(inst):
            if not pointee_of(inst.args[0]).components or not has_fixed_indices(inst):
                self.promotable.discard(root_of(inst))

    def _collect(self, region: Region, found: dict[Inst, None], is_test: bool) -> None:
        """Add what the region writes and does not declare. A test's variables live on through the rest of its loop."""
        for inst in region.insts:
            if is_store(inst):
                root = root_of(inst.args[0])
                if isinstance(root, Inst) and root in self.promotable:
                    found[root] = None
            elif inst.regions:
                inner: dict[Inst, None] = {}
                for index, each in enumerate(inst.regions):
                    self._collect(each, inner, index == 0 and inst.op is ops.LOOP)
                self.written[inst] = self._afford(inner, len(inst.regions) + self._exits.get(inst, 0))
                if self.written[inst]:
                    _forget_declared(inst.regions[0], inner)
                    found.update(inner)
        if not is_test:
            _forget_declared(region, found)

    def _afford(self, variables: dict[Inst, None], paths: int) -> list[Inst]:
        """All of them, or none if following them along so many paths would cost too much."""
        work = len(variables) * paths
        if work > self._work_left or paths > _MOST_PATHS:
            self.promotable.difference_update(variables)
            return []
        self._work_left -= work
        return list(variables)


def _forget_declared(region: Region, found: dict[Inst, None]) -> None:
    for inst in region.insts:
        if inst.op is ops.VAR:
            found.pop(inst, None)
