"""Atomics and barriers.

Metal's atomics work only on atomic types, so the address of the plain number is cast. They order no other memory, and
their compare-exchange may fail for no reason, so it is tried in a loop. What Metal cannot do to a float is done
to its bits in such a loop.

Before MSL 3.2 nothing orders memory without also waiting for the whole threadgroup, which is right only where all its
threads arrive. So a memory barrier joins a control barrier that it stands beside, or becomes one if it is sure to be
reached. Any other needs a fence.
"""

from __future__ import annotations

from collections.abc import Callable
from typing import Final, final

from shadeloom.ir import ops
from shadeloom.ir.builder import Builder, access_type, pointee_of
from shadeloom.ir.module import Inst, Module, Region, Stage
from shadeloom.ir.op import CONVERGENT, READS, WRITES, Op
from shadeloom.ir.pointers import chain_of
from shadeloom.ir.walk import instructions
from shadeloom.msl.textures import texel_arguments
from shadeloom.msl.versions import Version
from shadeloom.passes.raw_buffers import ATOMIC_OPS
from shadeloom.passes.rewrite import Rule, rewrite
from shadeloom.passes.search import OpSet
from shadeloom.text.intrinsics import intrinsic
from shadeloom.types.core import BOOL, F32, U32, U64, VOID, Kind, Pointer, Space, Type, Value, vector

BARRIERS: Final = (ops.CONTROL_BARRIER, ops.MEMORY_BARRIER)

_METHODS: Final = {
    ops.ATOMIC_LOAD: "load",
    ops.ATOMIC_STORE: "store",
    ops.ATOMIC_EXCHANGE: "exchange",
    ops.ATOMIC_COMPARE_EXCHANGE: "compare_exchange_weak",
}
_FLOAT_ARITHMETIC: Final = {
    ops.ATOMIC_ADD: ops.ADD,
    ops.ATOMIC_SUB: ops.SUB,
    ops.ATOMIC_MIN: ops.NUMBER_MIN,
    ops.ATOMIC_MAX: ops.NUMBER_MAX,
}
_FLAGS: Final = {
    "mem_device": ops.BUFFER_MEMORY | ops.GLOBAL_MEMORY | ops.COUNTER_MEMORY,
    "mem_threadgroup": ops.WORKGROUP_MEMORY,
    "mem_texture": ops.IMAGE_MEMORY,
}
_SCOPES: Final = {ops.SCOPE_WORKGROUP: "threadgroup", ops.SCOPE_SUBGROUP: "simdgroup"}
_RELAXED: Final = ", memory_order_relaxed"
_VOTES: Final = (ops.VOTE_ANY, ops.VOTE_ALL, ops.VOTE_EQUAL)
SYNCHRONIZING_OPS: Final = OpSet([*ATOMIC_OPS, *_VOTES, *BARRIERS])


def lower_synchronization(module: Module, version: Version) -> None:
    entry = module.entry_points[0]
    lowering = _Lowering(version, entry.stage is Stage.COMP)
    rules: dict[Op, Rule] = {
        **dict.fromkeys(ATOMIC_OPS, lowering.atomic),
        **dict.fromkeys(_VOTES, lowering.vote),
        ops.CONTROL_BARRIER: lowering.control_barrier,
        ops.MEMORY_BARRIER: lowering.memory_barrier,
    }
    for function in module.functions:
        _join_barriers(function.body)
        if function is entry.function and entry.stage is Stage.COMP:
            _wait_where_all_arrive(function.body)
        rewrite(function, rules)


def _join_barriers(region: Region) -> None:
    kept: list[Inst] = []
    for inst in region.insts:
        for inner in inst.regions:
            _join_barriers(inner)
        last = kept[-1] if kept else None
        if last is None or last.op not in BARRIERS or inst.op not in BARRIERS:
            kept.append(inst)
        elif last.op is inst.op is ops.CONTROL_BARRIER:
            kept.append(inst)
        else:
            joined = kept[-1] = inst if inst.op is ops.CONTROL_BARRIER else last
            scope = min(last.literals[-2], inst.literals[-2])  # the wider one
            joined.literals = (*joined.literals[:-2], scope, last.literals[-1] | inst.literals[-1])
    region.insts = kept


def _wait_where_all_arrive(body: Region) -> None:
    for inst in body.insts:
        if inst.op is ops.MEMORY_BARRIER:
            inst.op = ops.CONTROL_BARRIER
            inst.literals = (ops.SCOPE_WORKGROUP, *inst.literals)
        elif any(each.op is ops.RETURN for region in inst.regions for each in instructions(region)):
            return


def _flags(semantics: int) -> str:
    return (
        " | ".join(f"mem_flags::{name}" for name, bits in _FLAGS.items() if semantics & bits) or "mem_flags::mem_none"
    )


@final
class _Lowering:
    def __init__(self, version: Version, is_kernel: bool) -> None:
        self._version = version
        self._is_kernel = is_kernel

    def vote(self, builder: Builder, inst: Inst) -> None:
        self._version.need("2.1", inst.pos, "votes")

    def control_barrier(self, builder: Builder, inst: Inst) -> Value:
        if not self._is_kernel:
            self._version.refuse("unsupported-op", inst.pos, "barriers outside a compute shader")
        return _barrier(builder, inst.literals[0], inst.literals[2])

    def memory_barrier(self, builder: Builder, inst: Inst) -> Value:
        scope, semantics = inst.literals
        if self._version.allows("3.2") or not self._is_kernel:
            return self._fence(builder, scope, semantics)
        message = f"in MSL {self._version.number} a memory barrier also waits, so the whole threadgroup must reach it"
        self._version.report.warning("barrier-waits", inst.pos, message).hint("the target 'msl:3.2' has fences")
        return _barrier(builder, ops.SCOPE_WORKGROUP, semantics)

    def _fence(self, builder: Builder, scope: int, semantics: int) -> Value:
        self._version.need("3.2", builder.pos, "fences")
        arguments = f"{_flags(semantics)}, memory_order_seq_cst, thread_scope_{_SCOPES.get(scope, 'device')}"
        return builder.add(intrinsic(f"atomic_thread_fence({arguments})", READS | WRITES), VOID, [])

    def atomic(self, builder: Builder, inst: Inst) -> Value:
        scope, semantics = inst.literals[:2] if inst.literals else (0, 0)
        is_ordered = semantics & ops.ORDERINGS and semantics & ops.MEMORY_KINDS
        if is_ordered and semantics & ops.ORDERINGS != ops.ACQUIRE:
            self._fence(builder, scope, semantics)
        address = inst.args[0]
        assert isinstance(address.type, Pointer)
        self._check_atomic(inst, address.type)
        if isinstance(address, Inst) and address.op is ops.TEXEL_POINTER:
            result = _on_texel(builder, inst, address, _method(inst.op))
        elif _needs_bits(inst, address.type):
            result = _on_bits(builder, inst)
        else:
            result = _on_memory(builder, inst)
        if is_ordered and semantics & ops.ORDERINGS != ops.RELEASE:
            self._fence(builder, scope, semantics)
        return result

    def _check_atomic(self, inst: Inst, address: Pointer) -> None:
        type = address.pointee
        is_float = type.kind is Kind.FLOAT
        if type is U64 and (inst.op is ops.ATOMIC_MIN or inst.op is ops.ATOMIC_MAX):
            refusal = self._version.report.unsupported(
                "unsupported-op", inst.pos, f"this release cannot write {inst.op.name} of {type.name} as MSL"
            )
            refusal.hint("Metal has it only on some GPUs, and there it gives no result")
        elif type.bit_size != 32 or not type.is_scalar:
            self._version.refuse("unsupported-op", inst.pos, f"{inst.op.name} of {type.name}")
        elif is_float and address.space is Space.TEXEL:
            self._version.refuse("unsupported-op", inst.pos, "atomics on textures of floats")
        elif address.space is Space.TEXEL:
            self._version.need("3.1", inst.pos, "atomics on textures")
        elif is_float and not _needs_bits(inst, address):
            self._version.need("3.0", inst.pos, "atomics on floats")


def _barrier(builder: Builder, scope: int, semantics: int) -> Value:
    group = _SCOPES.get(scope, "threadgroup")
    return builder.add(intrinsic(f"{group}_barrier({_flags(semantics)})", READS | WRITES | CONVERGENT), VOID, [])


def _method(op: Op) -> str:
    return _METHODS.get(op) or op.name.replace("atomic", "fetch")


def _on_memory(builder: Builder, inst: Inst) -> Value:
    address, values = inst.args[0], inst.args[1:]
    type = pointee_of(address)
    if inst.op is ops.ATOMIC_COMPARE_EXCHANGE:
        return _retry(builder, values[0], lambda old: _call(builder, inst.op, address, type, [old, values[1]]))
    return _call(builder, inst.op, address, type, values)


def _call(builder: Builder, op: Op, address: Value, type: Type, values: list[Value]) -> Value:
    """One atomic function, which takes what is at the address to have that type."""
    assert isinstance(address.type, Pointer)
    space = "threadgroup" if address.type.space is Space.WORKGROUP else "device"
    target = f"({space} atomic_{type.name}*)&{{0}}"
    operands = [address]
    root, indices = chain_of(address)
    if _is_component(root, indices):  # which has no address of its own
        operands = [builder.access(root, indices[:-1]), indices[-1]]
        target += " + {1:p}"
    first = len(operands)
    result = VOID if op is ops.ATOMIC_STORE else type
    rest = f", {{{first}}}" if values else ""
    if op is ops.ATOMIC_COMPARE_EXCHANGE:
        result, rest = BOOL, f", &{{{first}}}, {{{first + 1}}}{_RELAXED}"
    call = intrinsic(f"atomic_{_method(op)}_explicit({target}{rest}{_RELAXED})", READS | WRITES)
    return builder.add(call, result, operands + values)


def _needs_bits(inst: Inst, address: Pointer) -> bool:
    """Metal's atomic floats are only in buffers, and have no minimum or maximum."""
    is_ordering = inst.op is ops.ATOMIC_MIN or inst.op is ops.ATOMIC_MAX
    return address.pointee is F32 and (is_ordering or address.space is Space.WORKGROUP)


def _on_bits(builder: Builder, inst: Inst) -> Value:
    address = inst.args[0]
    if inst.op not in _FLOAT_ARITHMETIC:
        values: list[Value] = [builder.add(ops.BITCAST, U32, [value]) for value in inst.args[1:]]
        bits = _call(builder, inst.op, address, U32, values)
        return bits if inst.type is VOID else builder.add(ops.BITCAST, F32, [bits])
    outside = builder.region
    old = builder.var(U32, "old")
    builder.store(old, _call(builder, ops.ATOMIC_LOAD, address, U32, []))
    loop = builder.control(ops.LOOP, [], 3)
    builder.region = loop.regions[1]
    new = builder.binary(_FLOAT_ARITHMETIC[inst.op], builder.add(ops.BITCAST, F32, [builder.load(old)]), inst.args[1])
    wanted = builder.add(ops.BITCAST, U32, [new])
    exchanged = _call(builder, ops.ATOMIC_COMPARE_EXCHANGE, address, U32, [old, wanted])
    builder.region = builder.control(ops.IF, [exchanged], 2).regions[0]
    builder.exit(ops.BREAK, loop)
    builder.region = outside
    return builder.add(ops.BITCAST, F32, [builder.load(old)])


def _is_component(root: Value, indices: list[Value]) -> bool:
    return bool(indices) and access_type([root, *indices[:-1]]).pointee.is_vector


def _on_texel(builder: Builder, inst: Inst, texel: Inst, method: str) -> Value:
    """A texture's atomics take and give four components."""
    call = texel_arguments(builder, builder.load(texel.args[0]), texel.args[1])
    values = [builder.splat(value, 4) for value in inst.args[1:]]
    if inst.op is ops.ATOMIC_COMPARE_EXCHANGE:

        def attempt(old: Value) -> Value:
            return call.add(old, "&{}").add(values[1]).emit(f"atomic_{method}", BOOL, READS | WRITES)

        return builder.extract(_retry(builder, values[0], attempt), 0)
    for value in values:
        call.add(value)
    if inst.type is VOID:
        return call.emit(f"atomic_{method}", VOID, READS | WRITES)
    return builder.extract(call.emit(f"atomic_{method}", vector(inst.type, 4), READS | WRITES), 0)


def _retry(builder: Builder, expected: Value, attempt: Callable[[Value], Value]) -> Value:
    """Attempt an exchange until it succeeds, or fails for a reason. Gives the value that was there."""
    outside = builder.region
    old = builder.var(expected.type, "old")
    builder.store(old, expected)
    loop = builder.control(ops.LOOP, [], 3)
    builder.region = loop.regions[1]
    if expected.type.is_vector:
        builder.store(old, expected)  # only the first component is sure to be kept
    succeeded = attempt(old)
    assert isinstance(succeeded, Inst)
    succeeded.name = "exchanged"
    differs = builder.compare(ops.NE, builder.slice(builder.load(old), 0, 1), builder.slice(expected, 0, 1))
    builder.region = builder.control(ops.IF, [builder.binary(ops.OR, succeeded, differs)], 2).regions[0]
    builder.exit(ops.BREAK, loop)
    builder.region = outside
    return builder.load(old)
