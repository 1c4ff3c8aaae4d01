"""Builds Vulkan's subgroup operations from the fewer that Metal and WebGPU both have.

What is left afterwards takes no bools but in votes, and no 64-bit numbers:

    votes for any or all, `subgroup_elect`, `subgroup_ballot`, `quad_all` and `quad_any`
    `subgroup_broadcast_first`, `subgroup_shuffle` and `quad_swap`
    the other broadcasts and shuffles, with a constant that is in range
    reductions of the whole subgroup, and scans of sums and products

Any other scan or cluster is a loop over the active lanes. That is slower than a tree of shuffles, but a tree is wrong
as soon as one lane is inactive.

Before:
    %r = subgroup_max %x, #inclusive
After, in a function:
    for each lane %other that (subgroup_ballot true) has:
        %theirs = subgroup_shuffle %x, %other
        %r = select (le %other, %lane), (max %r, %theirs), %r
"""

from __future__ import annotations

import math
from typing import Final, final

from shadeloom.ir import ops
from shadeloom.ir.builder import Builder
from shadeloom.ir.module import Function, Inst, Module, Parameter
from shadeloom.ir.op import Op
from shadeloom.ir.walk import instructions, reached_globals
from shadeloom.passes.elements import spill
from shadeloom.passes.polyfills.ballots import BALLOT, Ballots, bit_of
from shadeloom.passes.polyfills.terms import Term
from shadeloom.passes.rewrite import Rule, rewrite
from shadeloom.types.constants import TRUE, Constant, constant, uint_constant
from shadeloom.types.core import BOOL, U32, U64, VOID, Kind, Type, Value

_COMBINERS: Final = {
    ops.SUBGROUP_ADD: ops.ADD,
    ops.SUBGROUP_MUL: ops.MUL,
    ops.SUBGROUP_MIN: ops.MIN,
    ops.SUBGROUP_MAX: ops.MAX,
    ops.SUBGROUP_AND: ops.BIT_AND,
    ops.SUBGROUP_OR: ops.BIT_OR,
    ops.SUBGROUP_XOR: ops.BIT_XOR,
}
_SKIPPING_NANS: Final = {ops.MIN: ops.NUMBER_MIN, ops.MAX: ops.NUMBER_MAX}
_WAYS: Final = ("subgroup", "inclusive", "exclusive", "clustered")
# How each finds the lane to read from its own and its operand.
_RELATIVE: Final = {
    ops.SUBGROUP_SHUFFLE_XOR: ops.BIT_XOR,
    ops.SUBGROUP_SHUFFLE_UP: ops.SUB,
    ops.SUBGROUP_SHUFFLE_DOWN: ops.ADD,
}
_MOVES: Final = (
    *(ops.SUBGROUP_BROADCAST, ops.SUBGROUP_BROADCAST_FIRST, ops.SUBGROUP_SHUFFLE, ops.SUBGROUP_ROTATE),
    *(ops.QUAD_BROADCAST, ops.QUAD_SWAP, *_RELATIVE),
)
_MOST_LANES: Final = 128
_QUAD: Final = 4


def simplify_subgroups(module: Module) -> Ballots:
    """Runs before the entry point is wrapped. The result serves a target that has more to do with ballots."""
    ballots = Ballots(module)
    ballots.compute_masks(reached_globals(module.entry_points[0].function))
    simplifier = _Simplifier(module, ballots)
    rules: dict[Op, Rule] = {
        **ballots.rules(),
        **dict.fromkeys(_MOVES, simplifier.move),
        **dict.fromkeys(_COMBINERS, simplifier.combine),
        ops.SUBGROUP_ALL_EQUAL: _all_equal,
        ops.VOTE_EQUAL: _vote_equal,
    }
    for function in module.functions:  # grows as helpers are added
        while any(inst.op in rules and not _is_simple(inst) for inst in instructions(function.body)):
            rewrite(function, rules)
    return ballots


def _is_simple(inst: Inst) -> bool:
    op = inst.op
    if inst.type.kind is Kind.BOOL or inst.type.bit_size == 64:
        return False
    if op in _COMBINERS:
        way = inst.literals[0]
        return way == ops.REDUCE or (way != ops.CLUSTERED and op in (ops.SUBGROUP_ADD, ops.SUBGROUP_MUL))
    if op in _RELATIVE or op is ops.SUBGROUP_BROADCAST or op is ops.QUAD_BROADCAST:
        lane = inst.args[1]
        return isinstance(lane, Constant) and lane.integer < (_QUAD if op is ops.QUAD_BROADCAST else _MOST_LANES)
    return op in _MOVES and op is not ops.SUBGROUP_ROTATE


def _again(inst: Inst, value: Term) -> Term:
    """The same operation on another value."""
    return Term(value.builder, value.builder.add(inst.op, value.type, [value.value, *inst.args[1:]], inst.literals))


def _all_equal(builder: Builder, inst: Inst) -> Value:
    first = builder.unary(ops.SUBGROUP_BROADCAST_FIRST, inst.args[0])
    return builder.unary(ops.VOTE_ALL, builder.add(ops.SAME, BOOL, [inst.args[0], first]))


def _vote_equal(builder: Builder, inst: Inst) -> Value:
    return builder.compare(ops.EQ, builder.unary(ops.VOTE_ALL, inst.args[0]), builder.unary(ops.VOTE_ANY, inst.args[0]))


def _identity(combiner: Op, type: Type) -> Constant:
    if combiner is ops.MIN or combiner is ops.MAX:
        if type.kind is Kind.FLOAT:
            return constant(type, math.inf if combiner is ops.MIN else -math.inf)
        lowest = -(1 << (type.bit_size - 1)) if type.kind is Kind.INT else 0
        return constant(type, lowest + (1 << type.bit_size) - 1 if combiner is ops.MIN else lowest)
    return constant(type, -1 if combiner is ops.BIT_AND else 1 if combiner is ops.MUL else 0)


@final
class _Simplifier:
    def __init__(self, module: Module, ballots: Ballots) -> None:
        self._module = module
        self._ballots = ballots
        self._loops: dict[tuple[Op, int, Type], Function] = {}

    def move(self, builder: Builder, inst: Inst) -> Value | None:
        if _is_simple(inst):
            return None
        value = Term(builder, inst.args[0])
        if inst.type.kind is Kind.BOOL:
            return _again(inst, value.convert(U32)).compare(ops.NE, 0).value
        if inst.type.bit_size == 64:
            bits = value.bitcast(U64)
            low, high = (_again(inst, half.convert(U32)).convert(U64) for half in (bits, bits >> 32))
            return (low | (high << 32)).bitcast(inst.type.scalar).value
        operand = Term(builder, inst.args[1])
        if inst.op is ops.QUAD_BROADCAST:
            return _from_quad(value, operand).value
        return value.emit(ops.SUBGROUP_SHUFFLE, inst.type, [value, self._source_lane(inst, operand)]).value

    def _source_lane(self, inst: Inst, operand: Term) -> Term:
        """A lane that does not exist gives any value in Vulkan, but must not be named in Metal."""
        builder = operand.builder
        if inst.op is ops.SUBGROUP_BROADCAST:
            return operand
        lane = self._ballots.lane(builder)
        is_clustered = len(inst.args) == 3
        last = (Term(builder, inst.args[2]) if is_clustered else self._ballots.size(builder)) - 1
        moved = lane.apply(_RELATIVE.get(inst.op, ops.ADD), operand) & last
        return moved | (lane & ~last) if is_clustered else moved

    def combine(self, builder: Builder, inst: Inst) -> Value | None:
        if _is_simple(inst):
            return None
        if inst.type.kind is Kind.BOOL:
            return _again(inst, Term(builder, inst.args[0]).convert(U32)).compare(ops.NE, 0).value
        key = (inst.op, inst.literals[0], inst.type)
        if key not in self._loops:
            self._loops[key] = self._loop(_COMBINERS[inst.op], inst.literals[0], inst.type, inst.pos)
            self._module.functions.append(self._loops[key])
        sizes = [builder.convert(size, U32) for size in inst.args[1:]]
        return builder.add(ops.CALL, inst.type, [self._loops[key], inst.args[0], *sizes])

    def _loop(self, combiner: Op, way: int, type: Type, pos: int) -> Function:
        """All the active lanes take each branch together, so none drops out of a shuffle."""
        parameters = [Parameter("value", type), *([Parameter("cluster", U32)] if way == ops.CLUSTERED else [])]
        function = Function(f"{_WAYS[way]}_{combiner.name}_{type.name}", type, parameters, pos)
        builder = Builder(function.body)
        builder.pos = pos
        active = Term(builder, builder.add(ops.SUBGROUP_BALLOT, BALLOT, [TRUE])).named("active")
        result = Term(builder, spill(builder, _identity(combiner, type))).named("result").value
        other = self._enter_lanes(builder)
        builder.region = builder.control(ops.IF, [bit_of(active, other).value], 2).regions[0]
        theirs = Term(builder, builder.add(ops.SUBGROUP_SHUFFLE, type, [parameters[0], other.value])).named("theirs")
        before = Term(builder, builder.load(result))
        after = before.apply(_SKIPPING_NANS.get(combiner, combiner) if type.kind is Kind.FLOAT else combiner, theirs)
        if way != ops.REDUCE:
            after = self._takes_part(other, way, parameters[-1]).choose(after, before)
        builder.store(result, after.value)
        builder.region = function.body
        builder.add(ops.RETURN, VOID, [builder.load(result)])
        return function

    def _enter_lanes(self, builder: Builder) -> Term:
        """Add a loop over the lanes, and give the lane. The builder is left in the loop's body."""
        counter = builder.var(U32, "other")
        builder.store(counter, uint_constant(0))
        test, body, continuing = builder.control(ops.LOOP, [], 3).regions
        builder.region = test
        other = Term(builder, builder.load(counter))
        builder.add(ops.WHILE, VOID, [other.compare(ops.LT, self._ballots.size(builder)).value])
        builder.region = continuing
        builder.store(counter, (Term(builder, builder.load(counter)) + 1).value)
        builder.region = body
        return Term(builder, builder.load(counter))

    def _takes_part(self, other: Term, way: int, cluster: Value) -> Term:
        lane = self._ballots.lane(other.builder)
        if way == ops.CLUSTERED:
            return (other ^ lane).compare(ops.LT, Term(other.builder, cluster))
        return other.compare(ops.LE if way == ops.INCLUSIVE_SCAN else ops.LT, lane)


def _from_quad(value: Term, index: Term) -> Term:
    """Choose among all four, since WGSL does not say which lanes make a quad."""
    four = [value.emit(ops.QUAD_BROADCAST, value.type, [value, index.like(each)]) for each in range(_QUAD)]
    chosen = four[0]
    for each in range(1, _QUAD):
        chosen = index.compare(ops.EQ, each).choose(four[each], chosen)
    return chosen
