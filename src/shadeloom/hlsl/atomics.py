"""Atomics and barriers.

HLSL's atomics are statements, which put the old value in a variable. On a byte-address buffer they are methods that
take an offset and work on uints. DXC's back ends differ on a signed minimum or maximum there, so those are loops, as
arithmetic on floats is.

Before:
    %old = atomic_sub @count, 1
After:
    %old = var int
    InterlockedAdd(@count, -1, %old)
"""

from __future__ import annotations

from functools import partial
from typing import Final, final

from shadeloom.hlsl.models import Model
from shadeloom.ir import ops
from shadeloom.ir.builder import Builder, pointee_of
from shadeloom.ir.module import WORKGROUP_STAGES, Inst, Module, Stage
from shadeloom.ir.op import CONVERGENT, READS, WRITES
from shadeloom.ir.walk import instructions
from shadeloom.passes.raw_buffers import ATOMIC_OPS, reinterpret
from shadeloom.passes.rewrite import rewrite_ops
from shadeloom.passes.search import OpSet, find_ops, has_op, holds_op
from shadeloom.text.atomic_names import ATOMIC_WORDS
from shadeloom.text.intrinsics import intrinsic
from shadeloom.types.constants import zero
from shadeloom.types.core import F32, I32, U32, VOID, Value

GROUP_BARRIER: Final = intrinsic("GroupMemoryBarrierWithGroupSync()", READS | WRITES | CONVERGENT)

_NAMES: Final = ATOMIC_WORDS | {ops.ATOMIC_COMPARE_EXCHANGE: "CompareExchange"}
_ORDERING: Final = {ops.ATOMIC_MIN: ops.MIN, ops.ATOMIC_MAX: ops.MAX}
_ARITHMETIC: Final = {ops.ATOMIC_ADD: ops.ADD, **_ORDERING}
_DEVICE_MEMORY: Final = ops.BUFFER_MEMORY | ops.GLOBAL_MEMORY | ops.COUNTER_MEMORY | ops.IMAGE_MEMORY
_ATOMICS: Final = OpSet(ATOMIC_OPS)
_ORDERED: Final = OpSet([*ATOMIC_OPS, ops.CONTROL_BARRIER, ops.MEMORY_BARRIER])


def order_memory(module: Module) -> set[Value]:
    """Spells out barriers, and leaves atomics that order nothing. Gives the atomics whose results are used."""
    if not has_op(module, _ORDERED):
        return set()
    used = {arg for function in module.functions for inst in instructions(function.body) for arg in inst.args}
    ordering = _Ordering(module.entry_points[0].stage)
    for function in module.functions:
        rewrite_ops(function, _ORDERED, ordering.lower)
    return used.intersection(find_ops(module, _ATOMICS))


def lower_atomics(module: Module, model: Model, used: set[Value]) -> None:
    """Those that are not on buffers. `used` is what `order_memory` gave."""
    for function in module.functions:
        if holds_op(function.body, _ATOMICS):
            rewrite_ops(function, _ATOMICS, partial(_lower_in_place, model, used))


def _lower_in_place(model: Model, used: set[Value], builder: Builder, inst: Inst) -> Value:
    return lower_atomic(builder, inst, inst.args[:1], model, inst in used)


def lower_atomic(builder: Builder, inst: Inst, address: list[Value], model: Model, is_used: bool) -> Value:
    """`address` is a pointer, or a byte-address buffer and an offset."""
    type = pointee_of(inst.args[0])
    in_buffer = len(address) == 2
    if type.bit_size == 64 and type.is_integer:
        model.require(66, inst.pos, "a 64-bit atomic")
    elif type.bit_size != 32 or (type is F32 and not in_buffer):
        model.refuse("unsupported-op", inst.pos, f"{inst.op.name} of {type.name} here")
        return inst
    if in_buffer and ((type is I32 and inst.op in _ORDERING) or (type is F32 and inst.op in _ARITHMETIC)):
        return _retry_until_unchanged(builder, inst, address)
    carrier = U32 if in_buffer and type.bit_size == 32 else type
    values = [reinterpret(builder, value, carrier) for value in inst.args[1:]] or [zero(carrier)]
    if inst.op is ops.ATOMIC_SUB:
        values = [builder.unary(ops.NEG, values[0])]
    name = _NAMES[inst.op]
    if not is_used and not name.endswith("Exchange"):
        return _interlocked(builder, name, address, values)
    old = builder.var(carrier, "old")
    _interlocked(builder, name, address, [*values, old])
    return reinterpret(builder, builder.load(old), type)


def _interlocked(builder: Builder, name: str, address: list[Value], values: list[Value]) -> Inst:
    args = address + values
    operands = [f"{{{index}}}" for index in range(len(args))]
    function = f"Interlocked{name}"
    if len(address) == 2:
        function = f"{operands.pop(0)}.{function}{'64' if values[0].type.bit_size == 64 else ''}"
    return builder.add(intrinsic(f"{function}({', '.join(operands)})", READS | WRITES), VOID, args)


def _retry_until_unchanged(builder: Builder, inst: Inst, address: list[Value]) -> Value:
    """Any operation on a word of a buffer, as compare-exchanges until no other invocation comes between."""
    outside = builder.region
    old, expected = builder.var(U32, "old"), builder.var(U32, "expected")
    _interlocked(builder, "Or", address, [zero(U32), old])
    _, builder.region, continuing = builder.control(ops.LOOP, [], 3).regions
    builder.store(expected, builder.load(old))
    new = builder.binary(_ARITHMETIC[inst.op], reinterpret(builder, builder.load(expected), inst.type), inst.args[1])
    _interlocked(builder, "CompareExchange", address, [builder.load(expected), reinterpret(builder, new, U32), old])
    builder.region = continuing
    builder.add(ops.WHILE, VOID, [builder.compare(ops.NE, builder.load(old), builder.load(expected))])
    builder.region = outside
    return reinterpret(builder, builder.load(old), inst.type)


@final
class _Ordering:
    def __init__(self, stage: Stage) -> None:
        self.stage = stage

    def lower(self, builder: Builder, inst: Inst) -> Value | None:
        return self._fence(builder, inst) if inst.op in _ATOMICS else self._barrier(builder, inst)

    def _fence(self, builder: Builder, inst: Inst) -> Value | None:
        """An atomic that orders other memory stands between two barriers."""
        if not inst.literals or not inst.literals[1] & ops.ORDERINGS:
            return None
        self._add_barrier(builder, inst.literals[1], False)
        builder.region.insts.append(inst)
        self._add_barrier(builder, inst.literals[1], False)
        return inst

    def _barrier(self, builder: Builder, inst: Inst) -> Value | None:
        """The wait of a tessellation control shader stays, for the pass that makes a hull shader of it."""
        waits = inst.op is ops.CONTROL_BARRIER and inst.literals[0] == ops.SCOPE_WORKGROUP
        self._add_barrier(builder, inst.literals[-1], waits)
        return None if waits and self.stage is Stage.TESC else inst

    def _add_barrier(self, builder: Builder, semantics: int, waits: bool) -> None:
        has_group = self.stage in WORKGROUP_STAGES
        on_group = has_group and semantics & ops.WORKGROUP_MEMORY != 0
        on_device = semantics & _DEVICE_MEMORY != 0
        waits = waits and has_group
        if on_group or on_device or waits:
            memory = "Group" if not on_device else "All" if on_group else "Device"
            call = f"{memory}MemoryBarrier{'WithGroupSync' if waits else ''}()"
            builder.add(intrinsic(call, READS | WRITES | CONVERGENT), VOID, [])
