"""What is worked out about the code before it runs: what each region needs, and which stores can ignore the mask."""

from __future__ import annotations

from dataclasses import dataclass, field
from typing import Final

from shadeloom.ir import ops
from shadeloom.ir.module import Function, Inst, Parameter, Region, Variable
from shadeloom.ir.op import CONVERGENT, WRITES
from shadeloom.ir.pointers import root_of
from shadeloom.types.core import Kind, Value

# These only move references about, so they cost no time for each lane.
MOVES: Final = frozenset(
    [ops.VAR, ops.LOAD, ops.STORE, ops.ACCESS, ops.COPY, ops.CONSTRUCT, ops.SPLAT, ops.EXTRACT, ops.SWIZZLE]
)
_ASSUMED_TURNS: Final = 8
_LOOKUP_WEIGHT: Final = 100
_HEAVIEST: Final = 1 << 20
_WEIGHTS: Final = {
    **dict.fromkeys([ops.SAMPLE, ops.GATHER], _LOOKUP_WEIGHT),
    **dict.fromkeys([ops.DOT, ops.LENGTH, ops.DISTANCE, ops.NORMALIZE, ops.MATMUL, ops.MIX, ops.SMOOTHSTEP], 5),
    **dict.fromkeys([ops.SIN, ops.COS, ops.TAN, ops.EXP, ops.EXP2, ops.LOG, ops.LOG2, ops.POW, ops.ATAN2], 10),
}


@dataclass
class Needs:
    """Of some code, with all that it calls.

    `inputs` is an ordered set of the values that it takes from outside. The result of an `if` or of a function counts
    as one where it is given. `weight` is roughly how many passes over an array the code makes.
    """

    inputs: dict[Value, None] = field(default_factory=dict)
    weight: int = 0
    is_convergent: bool = False
    may_discard: bool = False

    def add(self, other: Needs) -> None:
        self.inputs.update(other.inputs)
        self.weight = min(self.weight + other.weight, _HEAVIEST)
        self.is_convergent |= other.is_convergent
        self.may_discard |= other.may_discard


class Survey:
    """Covers the functions that have been added, and those that they call."""

    def __init__(self) -> None:
        self.functions: dict[Function, Needs] = {}
        self.regions: dict[Region, Needs] = {}
        self.loops: dict[Inst, Needs] = {}
        self.last_uses: dict[Inst, list[Inst]] = {}  # the values that are not needed after each instruction
        self.written: set[Value] = set()  # the variables and parameters that may change
        self.unmasked: set[Inst] = set()  # the stores to variables that no inactive lane will read again
        self.loop_variables: dict[Inst, list[Inst]] = {}  # those that are not read after their loop

    def add(self, function: Function) -> Needs:
        if function not in self.functions:
            inner = self._region(function.body, function, function)
            globals_: dict[Value, None] = {value: None for value in inner.inputs if isinstance(value, Variable)}
            self.functions[function] = Needs(globals_, inner.weight, inner.is_convergent, inner.may_discard)
        return self.functions[function]

    def _region(self, region: Region, owner: Value, function: Function, later: Needs | None = None) -> Needs:
        """`later` is the code outside the region that sees its values."""
        needs = Needs()
        last_users: dict[Value, Inst] = {}
        for inst in region.insts:
            own = self._instruction(inst, owner, function)
            needs.add(own)
            for value in own.inputs:
                last_users[value] = last_users[root_of(value)] = inst
        for value in later.inputs if later else ():
            last_users.pop(value, None)
            last_users.pop(root_of(value), None)
        for inst in region.insts:
            needs.inputs.pop(inst, None)
            if inst in last_users:
                self.last_uses.setdefault(last_users[inst], []).append(inst)
        self._find_unmasked(region)
        self.regions[region] = needs
        return needs

    def _instruction(self, inst: Inst, owner: Value, function: Function) -> Needs:
        op = inst.op
        needs = Needs({arg: None for arg in inst.args if isinstance(arg, Inst | Parameter | Variable)})
        if op not in MOVES:
            needs.weight = _WEIGHTS.get(op, 1) * max(inst.type.components, 1)
        if op is ops.CALL:
            self._call(inst, needs)
        elif op is ops.LOOP:
            needs.add(self._loop(inst, function))
        elif op is ops.YIELD or (op is ops.RETURN and inst.args):
            needs.inputs[owner if op is ops.YIELD else function] = None
        elif inst.regions:
            for region in inst.regions:
                needs.add(self._region(region, inst, function))
            needs.inputs.pop(inst, None)
        else:
            needs.is_convergent = op.effects & CONVERGENT != 0 or op is ops.INTERPOLATE_AT_OFFSET
            needs.may_discard = op is ops.DISCARD or op is ops.DEMOTE
            if op.effects & WRITES and op is not ops.ATOMIC_LOAD and inst.args:
                self.written.add(root_of(inst.args[0]))
        return needs

    def _call(self, inst: Inst, needs: Needs) -> None:
        callee = inst.args[0]
        assert isinstance(callee, Function)
        needs.add(self.add(callee))
        for parameter, arg in zip(callee.parameters, inst.args[1:], strict=True):
            if parameter in self.written and arg.type.kind is Kind.POINTER:
                self.written.add(root_of(arg))

    def _loop(self, inst: Inst, function: Function) -> Needs:
        test, body, continuing = inst.regions
        needs = Needs()
        needs.add(self._region(body, inst, function))
        needs.add(self._region(continuing, inst, function))
        needs.add(self._region(test, inst, function, needs))
        for value in test.insts:
            needs.inputs.pop(value, None)
        needs.weight *= _ASSUMED_TURNS
        self.loops[inst] = needs
        return needs

    def _find_unmasked(self, region: Region) -> None:
        """A lane that is inactive in a variable's own region has left it. So has one that a `for` no longer steps."""
        variables = {inst for inst in region.insts if inst.op is ops.VAR}
        self._mark_stores(region, variables)
        for inst in region.insts:
            if inst.op is ops.LOOP:
                inputs = self.loops[inst].inputs
                ending = [value for value in self.last_uses.get(inst, []) if value in variables and value in inputs]
                self.loop_variables[inst] = ending
                self._mark_stores(inst.regions[2], set(ending))

    def _mark_stores(self, region: Region, variables: set[Inst]) -> None:
        for inst in region.insts:
            if (inst.op is ops.STORE or inst.op is ops.STORE_SWIZZLE) and root_of(inst.args[0]) in variables:
                self.unmasked.add(inst)
