"""Reads ballots with plain arithmetic, for targets that can only make them.

A ballot is a uvec4 with a bit for each lane of the subgroup. Its bits beyond the subgroup's size must be ignored.

Before:
    %n = ballot_count %ballot, #exclusive
After:
    %counts = bit_count (bit_and %ballot, (call @lanes_below, (load @gl_SubgroupLocalInvocationId)))
    %n = the sum of their components
"""

from __future__ import annotations

from typing import Final, final

from shadeloom.ir import ops
from shadeloom.ir.builder import Builder
from shadeloom.ir.module import Function, Inst, Module, Parameter, Region, Variable
from shadeloom.ir.op import Op
from shadeloom.passes.polyfills.terms import Term, total
from shadeloom.passes.rewrite import Rule
from shadeloom.passes.stage_io import builtin_variable
from shadeloom.types.constants import Constant
from shadeloom.types.core import I32, U32, U64, VOID, Space, Value, pointer, vector
from shadeloom.types.decorations import Decorations

BALLOT: Final = vector(U32, 4)

_INTS: Final = vector(I32, 4)
_FIRST_LANES: Final = Constant(_INTS, [0, 32, 64, 96])  # of each component


@final
class Ballots:
    """Adds to the module the built-in inputs and the function that its results need."""

    def __init__(self, module: Module) -> None:
        self._module = module
        self._builtins: dict[str, Variable] = {}
        self._below: Function | None = None

    def rules(self) -> dict[Op, Rule]:
        return {
            ops.SUBGROUP_INVERSE_BALLOT: self._own_bit,
            ops.BALLOT_BIT: _any_bit,
            ops.BALLOT_COUNT: self._count,
            ops.BALLOT_FIND_LSB: self._find,
            ops.BALLOT_FIND_MSB: self._find,
        }

    def lane(self, builder: Builder) -> Term:
        return self._builtin(builder, "SubgroupLocalInvocationId")

    def size(self, builder: Builder) -> Term:
        return self._builtin(builder, "SubgroupSize")

    def below(self, lane: Term) -> Term:
        """The ballot of all the lanes before this one."""
        if self._below is None:
            self._below = _lanes_below(lane.builder.pos)
            self._module.functions.append(self._below)
        return Term(lane.builder, lane.builder.add(ops.CALL, BALLOT, [self._below, lane.value]))

    def compute_masks(self, used: set[Value]) -> None:
        """Built-ins such as SubgroupLtMask become private variables, which the entry point sets first."""
        entry = self._module.entry_points[0]
        builder = Builder(Region())
        for variable in entry.interface.copy():
            name = variable.decorations.builtin
            if variable in used and name.startswith("Subgroup") and "Mask" in name:
                builder.pos = variable.pos
                mask = self._mask(builder, name.removeprefix("Subgroup")[:2]).value
                if variable.pointee is U64:
                    mask = builder.add(ops.BITCAST, U64, [builder.slice(mask, 0, 2)])
                entry.interface.remove(variable)
                variable.type = pointer(Space.PRIVATE, variable.pointee)
                variable.decorations = Decorations()
                builder.store(variable, builder.convert(mask, variable.pointee.scalar))
        entry.function.body.insts[:0] = builder.region.insts

    def _mask(self, builder: Builder, relation: str) -> Term:
        lane = self.lane(builder)
        if relation in ("Lt", "Le"):
            return self.below(lane if relation == "Lt" else lane + 1)
        end = lane + 1 if relation == "Eq" else self.size(builder)
        return self.below(end) & ~self.below(lane + 1 if relation == "Gt" else lane)

    def _builtin(self, builder: Builder, name: str) -> Term:
        if name not in self._builtins:
            self._builtins[name] = builtin_variable(self._module, Space.INPUT, name, U32)
        return Term(builder, builder.load(self._builtins[name])).convert(U32)

    def _own_bit(self, builder: Builder, inst: Inst) -> Value:
        return bit_of(Term(builder, inst.args[0]), self.lane(builder)).value

    def _count(self, builder: Builder, inst: Inst) -> Value:
        way = inst.literals[0]
        end = self.size(builder) if way == ops.REDUCE else self.lane(builder)
        ballot = Term(builder, inst.args[0]) & self.below(end + 1 if way == ops.INCLUSIVE_SCAN else end)
        return _across(ops.ADD, ballot.emit(ops.BIT_COUNT, _INTS, [ballot]).convert(U32).named("counts")).value

    def _find(self, builder: Builder, inst: Inst) -> Value:
        """A component with no bit gives -1, which is the least of the ints and the greatest of the uints."""
        ballot = Term(builder, inst.args[0]) & self.below(self.size(builder))
        is_lowest = inst.op is ops.BALLOT_FIND_LSB
        lanes = ballot.emit(ops.FIND_LSB if is_lowest else ops.FIND_MSB, _INTS, [ballot]) | Term(builder, _FIRST_LANES)
        if is_lowest:
            return _across(ops.MIN, lanes.convert(U32).named("lanes")).value
        return _across(ops.MAX, lanes.named("lanes")).convert(U32).value


def bit_of(ballot: Term, lane: Term) -> Term:
    word = ballot.emit(ops.EXTRACT_DYNAMIC, U32, [ballot, (lane >> 5) & 3])
    return ((word >> (lane & 31)) & 1).compare(ops.NE, 0)


def _any_bit(builder: Builder, inst: Inst) -> Value:
    return bit_of(Term(builder, inst.args[0]), Term(builder, inst.args[1])).value


def _across(op: Op, components: Term) -> Term:
    return total(op, [components[index] for index in range(4)])


def _lanes_below(pos: int) -> Function:
    lane = Parameter("lane", U32)
    function = Function("lanes_below", BALLOT, [lane], pos)
    builder = Builder(function.body)
    builder.pos = pos
    first = Term(builder, _FIRST_LANES).convert(U32)
    counts = (first.apply(ops.MAX, Term(builder, lane)) - first).named("counts")
    partial = (counts.like(1) << (counts & 31)) - 1
    builder.add(ops.RETURN, VOID, [counts.compare(ops.LT, 32).choose(partial, 0xFFFFFFFF).value])
    return function
