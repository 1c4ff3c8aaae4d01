"""Subgroup operations, as wave intrinsics. A subgroup is a wave, and its invocations are lanes.

HLSL has reductions, exclusive sums and products, and a read of any lane. The rest is built from those:

    an inclusive sum or product       the exclusive one, and then the lane's own value
    other scans, and clusters         a loop in which all lanes read each lane, and take the active ones in their range
    shuffles and rotations            a read of the lane whose number is worked out
    masks, and what reads ballots     `passes.polyfills.ballots`

Only a shader that has derivatives uses the quad intrinsics. In the others, Vulkan's quad is four lanes in a row.
"""

from __future__ import annotations

import math
from collections.abc import Callable
from typing import Final, final

from shadeloom.hlsl.extended.flow import builder_for, counting, invocation_count, only_if
from shadeloom.hlsl.models import Model
from shadeloom.ir import ops
from shadeloom.ir.builder import Builder
from shadeloom.ir.module import Function, Inst, Module, Parameter, Variable, default_of
from shadeloom.ir.op import CONVERGENT, Op
from shadeloom.passes.polyfills.ballots import BALLOT, bit_of
from shadeloom.passes.polyfills.terms import Term
from shadeloom.passes.rewrite import Rule
from shadeloom.passes.stage_io import builtin_variable
from shadeloom.text.intrinsics import intrinsic
from shadeloom.types.constants import Constant, constant, zero
from shadeloom.types.core import BOOL, I32, U32, U64, VOID, Kind, Space, Specialized, Type, Value, array
from shadeloom.types.decorations import Decorations

_WORD_BITS: Final = 32
_LANE: Final = intrinsic("WaveGetLaneIndex()")
_LANE_COUNT: Final = intrinsic("WaveGetLaneCount()")

_PLAIN_CALLS: Final = {
    ops.SUBGROUP_ELECT: "WaveIsFirstLane",
    ops.SUBGROUP_BALLOT: "WaveActiveBallot",
    ops.SUBGROUP_BROADCAST: "WaveReadLaneAt",
    ops.SUBGROUP_SHUFFLE: "WaveReadLaneAt",
    ops.SUBGROUP_BROADCAST_FIRST: "WaveReadLaneFirst",
    ops.QUAD_ALL: "QuadAll",
    ops.QUAD_ANY: "QuadAny",
}
_RELATIVE_SHUFFLES: Final = {
    ops.SUBGROUP_SHUFFLE_XOR: ops.BIT_XOR,
    ops.SUBGROUP_SHUFFLE_UP: ops.SUB,
    ops.SUBGROUP_SHUFFLE_DOWN: ops.ADD,
}
# The op that combines two values, and what the intrinsics call it.
_REDUCTIONS: Final = {
    ops.SUBGROUP_ADD: (ops.ADD, "Sum"),
    ops.SUBGROUP_MUL: (ops.MUL, "Product"),
    ops.SUBGROUP_MIN: (ops.MIN, "Min"),
    ops.SUBGROUP_MAX: (ops.MAX, "Max"),
    ops.SUBGROUP_AND: (ops.BIT_AND, "BitAnd"),
    ops.SUBGROUP_OR: (ops.BIT_OR, "BitOr"),
    ops.SUBGROUP_XOR: (ops.BIT_XOR, "BitXor"),
}
_QUAD_SWAPS: Final = ("QuadReadAcrossX", "QuadReadAcrossY", "QuadReadAcrossDiagonal")

_Formula = Callable[[Builder, Inst, list[Term]], Term]


@final
class Waves:
    """It adds the helper functions that it needs to the module."""

    def __init__(self, module: Module, model: Model) -> None:
        self._module = module
        self._model = model
        self._has_quads = module.entry_points[0].has_derivatives
        self._folders: dict[tuple[Op, Type], Function] = {}
        self._formulas: dict[Op, _Formula] = {
            **dict.fromkeys(_PLAIN_CALLS, _plain_call),
            **dict.fromkeys(_RELATIVE_SHUFFLES, _relative_shuffle),
            **dict.fromkeys(_REDUCTIONS, self._reduce),
            ops.SUBGROUP_ALL_EQUAL: _all_equal,
            ops.SUBGROUP_ROTATE: _rotate,
            ops.QUAD_BROADCAST: self._quad_broadcast,
            ops.QUAD_SWAP: self._quad_swap,
        }

    def rules(self) -> dict[Op, Rule]:
        return dict.fromkeys(self._formulas, self._lower)

    def _lower(self, builder: Builder, inst: Inst) -> Value:
        is_quad_vote = inst.op is ops.QUAD_ALL or inst.op is ops.QUAD_ANY
        if is_quad_vote and not self._has_quads:
            self._model.refuse("unsupported-op", inst.pos, f"{inst.op.name} in a shader without derivatives")
        self._model.require(67 if is_quad_vote else 60, inst.pos, f"the operation {inst.op.name}")
        result = self._formulas[inst.op](builder, inst, [Term(builder, arg) for arg in inst.args])
        return result.named(inst.name).value

    # Reductions.

    def _reduce(self, builder: Builder, inst: Inst, args: list[Term]) -> Term:
        op, name = _REDUCTIONS[inst.op]
        value, kind = args[0], inst.literals[0]
        if name.startswith("Bit"):  # those intrinsics take only uint and uint64_t
            value = value.convert(U64 if value.type.bit_size == 64 else U32)
        if kind == ops.REDUCE:
            result = _wave(builder, "WaveActive" + name, value.type, [value])
        elif kind != ops.CLUSTERED and op in (ops.ADD, ops.MUL):
            result = _wave(builder, "WavePrefix" + name, value.type, [value])
            result = result.apply(op, value) if kind == ops.INCLUSIVE_SCAN else result
        else:
            first, end = _range_of_lanes(builder, kind, args[1:])
            helper = self._folder(op, value.type, inst.pos)
            result = Term(builder, builder.add(ops.CALL, value.type, [helper, value.value, first.value, end.value]))
        return result.convert(inst.type.scalar)

    def _folder(self, op: Op, type: Type, pos: int) -> Function:
        """The function that combines the values of a range of lanes."""
        if (op, type) not in self._folders:
            parameters = [Parameter("value", type), Parameter("first", U32), Parameter("end", U32)]
            function = self._folders[op, type] = Function(f"{op.name}_of_lanes_{type.name}", type, parameters, pos)
            builder = builder_for(function)
            builder.add(ops.RETURN, VOID, [_fold(op, *[Term(builder, each) for each in parameters]).value])
            self._module.functions.append(function)
        return self._folders[op, type]

    # Quads.

    def _quad_broadcast(self, builder: Builder, inst: Inst, args: list[Term]) -> Term:
        if self._has_quads:
            return _wave(builder, "QuadReadLaneAt", inst.type, args)
        return _read_lane(args[0], _lane(builder) & ~3 | args[1])

    def _quad_swap(self, builder: Builder, inst: Inst, args: list[Term]) -> Term:
        if self._has_quads:
            return _wave(builder, _QUAD_SWAPS[inst.literals[0]], inst.type, args)
        return _read_lane(args[0], _lane(builder) ^ (inst.literals[0] + 1))


def _wave(builder: Builder, name: str, type: Type, args: list[Term]) -> Term:
    """An int literal is cast, since DXC would take it for 64 bits."""
    is_literal = [isinstance(arg.value, Constant) and arg.type is I32 for arg in args]
    operands = [f"int({{{index}}})" if cast else f"{{{index}}}" for index, cast in enumerate(is_literal)]
    op = intrinsic(f"{name}({', '.join(operands)})", CONVERGENT)
    return Term(builder, builder.add(op, type, [arg.value for arg in args]))


def _lane(builder: Builder) -> Term:
    return Term(builder, builder.add(_LANE, U32, []))


def _lane_count(builder: Builder) -> Term:
    return Term(builder, builder.add(_LANE_COUNT, U32, []))


def _read_lane(value: Term, lane: Term) -> Term:
    return _wave(value.builder, "WaveReadLaneAt", value.type, [value, lane])


def _plain_call(builder: Builder, inst: Inst, args: list[Term]) -> Term:
    return _wave(builder, _PLAIN_CALLS[inst.op], inst.type, args)


def _relative_shuffle(builder: Builder, inst: Inst, args: list[Term]) -> Term:
    return _read_lane(args[0], _lane(builder).apply(_RELATIVE_SHUFFLES[inst.op], args[1]))


def _rotate(builder: Builder, inst: Inst, args: list[Term]) -> Term:
    lane = _lane(builder).named("lane")
    within = (args[2] if len(args) > 2 else _lane_count(builder)) - 1
    return _read_lane(args[0], (lane + args[1]) & within | lane & ~within)


def _all_equal(builder: Builder, inst: Inst, args: list[Term]) -> Term:
    """By `==`, so that the two zeros are equal and a NaN equals nothing."""
    same = args[0].compare(ops.EQ, _wave(builder, "WaveReadLaneFirst", args[0].type, args))
    if same.type.is_vector:
        same = same.emit(ops.ALL, BOOL, [same])
    return _wave(builder, "WaveActiveAllTrue", BOOL, [same])


def _range_of_lanes(builder: Builder, kind: int, cluster: list[Term]) -> tuple[Term, Term]:
    """The first lane that a reduction takes, and the one after the last."""
    lane = _lane(builder)
    if kind == ops.CLUSTERED:
        first = (lane & ~(cluster[0] - 1)).named("first")
        return first, first + cluster[0]
    if kind == ops.REDUCE:
        return lane.like(0), _lane_count(builder)
    return lane.like(0), lane + 1 if kind == ops.INCLUSIVE_SCAN else lane


def _fold(op: Op, value: Term, first: Term, end: Term) -> Term:
    """Every lane makes every read, since a lane that has left the loop could not be read."""
    builder = value.builder
    active = _wave(builder, "WaveActiveBallot", BALLOT, [Term(builder, constant(BOOL, 1))]).named("active")
    result = builder.var(value.type, "result")
    builder.store(result, constant(value.type, _identity(op, value.type)))
    with counting(builder, _lane_count(builder).value) as index:
        lane = Term(builder, index)
        other = _read_lane(value, lane).named("other")
        with only_if(builder, (lane.compare(ops.GE, first) & lane.compare(ops.LT, end) & bit_of(active, lane)).value):
            builder.store(result, builder.binary(op, builder.load(result), other.value))
    return Term(builder, builder.load(result))


def _identity(op: Op, type: Type) -> float:
    if type.kind is Kind.FLOAT:
        least, most = -math.inf, math.inf
    else:
        least = -(1 << (type.bit_size - 1)) if type.kind is Kind.INT else 0
        most = least + (1 << type.bit_size) - 1
    return {ops.MUL: 1, ops.MIN: most, ops.MAX: least, ops.BIT_AND: most}.get(op, 0)


def number_waves(builder: Builder, module: Module) -> dict[str, Value]:
    """Direct3D does not say how a group is cut into waves. So each marks its lowest thread, and all count the marks.

    Gives the built-ins SubgroupId and NumSubgroups. `builder` adds to the start of the entry function.
    """
    threads = Term(builder, invocation_count(module.entry_points[0]))
    words = ((threads + (_WORD_BITS - 1)) / _WORD_BITS).value
    default = default_of(words)
    assert default is not None
    type = array(U32, default.integer, 0, words if isinstance(words, Specialized) else None)
    marks = Variable("wave_starts", Space.WORKGROUP, type, Decorations(), builder.pos)
    module.variables.append(marks)
    barrier = (ops.SCOPE_WORKGROUP, ops.SCOPE_WORKGROUP, ops.ACQUIRE_RELEASE | ops.WORKGROUP_MEMORY)

    thread_index = builtin_variable(module, Space.INPUT, "LocalInvocationIndex", U32)
    thread = Term(builder, builder.load(thread_index)).convert(U32)
    with only_if(builder, builder.compare(ops.LT, thread.value, words)):
        builder.store(builder.access(marks, [thread.value]), zero(U32))
    builder.add(ops.CONTROL_BARRIER, VOID, [], barrier)
    start = _wave(builder, "WaveActiveMin", U32, [thread]).named("wave_start")
    bit = (start.like(1) << (start & 31)).named("wave_bit")
    with only_if(builder, thread.compare(ops.EQ, start).value):
        builder.add(ops.ATOMIC_OR, U32, [builder.access(marks, [(start >> 5).value]), bit.value])
    builder.add(ops.CONTROL_BARRIER, VOID, [], barrier)

    before, everywhere = builder.var(U32, "waves_before"), builder.var(U32, "wave_count")
    builder.store(before, zero(U32))
    builder.store(everywhere, zero(U32))
    with counting(builder, words) as index:
        word = Term(builder, builder.load(builder.access(marks, [index]))).named("starts")
        own_word = start >> 5
        partly = own_word.compare(ops.EQ, Term(builder, index)).choose(word & (bit - 1), 0)
        earlier = own_word.compare(ops.GT, Term(builder, index)).choose(word, partly)
        for counter, bits in ((before, earlier), (everywhere, word)):
            count = bits.emit(ops.BIT_COUNT, I32, [bits]).convert(U32)
            builder.store(counter, builder.binary(ops.ADD, builder.load(counter), count.value))
    return {"SubgroupId": builder.load(before), "NumSubgroups": builder.load(everywhere)}
