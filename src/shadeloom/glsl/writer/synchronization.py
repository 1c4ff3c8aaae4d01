"""Turns atomics, barriers and a geometry shader's output into calls."""

from __future__ import annotations

from typing import Final, final

from shadeloom.glsl.features import gate
from shadeloom.glsl.writer.calls import call, call_by_name
from shadeloom.glsl.writer.target import Target
from shadeloom.ir import ops
from shadeloom.ir.builder import Builder, pointee_of
from shadeloom.ir.feature_survey import needs_memory_model
from shadeloom.ir.module import WORKGROUP_STAGES, Inst, Module
from shadeloom.ir.op import READS, WRITES, Op
from shadeloom.passes.rewrite import Rule, rewrite
from shadeloom.passes.search import OpSet
from shadeloom.text.atomic_names import ATOMIC_WORDS
from shadeloom.types.constants import Constant, uint_constant, zero
from shadeloom.types.core import ATOMIC_UINT, I32, U32, VOID, Kind, Type, Value
from shadeloom.types.opaque import Texture

_WIDE_ATOMICS: Final = gate("EXT_shader_atomic_int64@440")
_PLAIN_BARRIERS: Final = (  # the literals of `barrier()`, in a compute shader and in a tessellation control shader
    (ops.SCOPE_WORKGROUP, ops.SCOPE_WORKGROUP, ops.ACQUIRE_RELEASE | ops.WORKGROUP_MEMORY),
    (ops.SCOPE_WORKGROUP, ops.SCOPE_INVOCATION, 0),
)

# What follows `atomic`, `imageAtomic` or `atomicCounter` in a function's name.
_ATOMICS: Final = ATOMIC_WORDS | {ops.ATOMIC_COMPARE_EXCHANGE: "CompSwap"}
_BARRIERS: Final = {
    ops.BUFFER_MEMORY: "memoryBarrierBuffer",
    ops.WORKGROUP_MEMORY: "memoryBarrierShared",
    ops.COUNTER_MEMORY: "memoryBarrierAtomicCounter",
    ops.IMAGE_MEMORY: "memoryBarrierImage",
}
_GEOMETRY: Final = {
    ops.EMIT_VERTEX: ("EmitVertex", "EmitStreamVertex"),
    ops.END_PRIMITIVE: ("EndPrimitive", "EndStreamPrimitive"),
}
SYNCHRONIZING_OPS: Final = OpSet([*_ATOMICS, *_GEOMETRY, ops.CONTROL_BARRIER, ops.MEMORY_BARRIER])


def lower_synchronization(module: Module, target: Target) -> None:
    rules = _Lowering(target).rules()
    for function in module.functions:
        rewrite(function, rules)


def _is_one(value: Value) -> bool:
    return isinstance(value, Constant) and value.numbers == [1]


@final
class _Lowering:
    def __init__(self, target: Target) -> None:
        self._target = target
        self._decremented: dict[Value, Value] = {}  # a counter's value after a decrement, by its value before

    def rules(self) -> dict[Op, Rule]:
        rules: dict[Op, Rule] = dict.fromkeys(_ATOMICS, self._atomic)
        rules.update(dict.fromkeys(_GEOMETRY, self._geometry))
        return rules | {
            ops.CONTROL_BARRIER: self._control_barrier,
            ops.MEMORY_BARRIER: self._memory_barrier,
            ops.SUB: lambda builder, inst: self._decremented.get(inst.args[0]) if _is_one(inst.args[1]) else None,
        }

    def _call(self, builder: Builder, names: str, type: Type, args: list[Value]) -> Value:
        return call(builder, self._target, names, type, args, READS | WRITES)

    def _geometry(self, builder: Builder, inst: Inst) -> Value:
        streams = [builder.convert(stream, I32) for stream in inst.args]
        return self._call(builder, _GEOMETRY[inst.op][len(streams)], VOID, streams)

    def _atomic(self, builder: Builder, inst: Inst) -> Value:
        """GLSL's plain atomics order nothing else, so in OpenGL barriers go around one that must."""
        is_float_load = inst.op is ops.ATOMIC_LOAD and inst.type.kind is Kind.FLOAT
        if self._target.vulkan and (inst.literals or is_float_load):
            from shadeloom.glsl.writer.extended.scopes import scoped_atomic

            return scoped_atomic(builder, self._target, inst, self._memory_operands(builder, inst))
        scope, semantics = inst.literals[:2] if inst.literals else (0, 0)
        if semantics & ops.ORDERINGS & ~ops.ACQUIRE:
            self._fence(builder, scope, semantics)
        is_counter = pointee_of(inst.args[0]) is ATOMIC_UINT
        result = self._on_counter(builder, inst) if is_counter else self._on_memory(builder, inst)
        if semantics & ops.ORDERINGS & ~ops.RELEASE:
            self._fence(builder, scope, semantics)
        return result

    def _on_memory(self, builder: Builder, inst: Inst) -> Value:
        type, args = pointee_of(inst.args[0]), self._memory_operands(builder, inst)
        if inst.op is ops.ATOMIC_LOAD:
            args.append(zero(type))
        return self._call(
            builder, ("atomic" if args[0] is inst.args[0] else "imageAtomic") + _ATOMICS[inst.op], type, args
        )

    def _memory_operands(self, builder: Builder, inst: Inst) -> list[Value]:
        """The memory, or else an image and a place in it, and then the values."""
        address, type = inst.args[0], pointee_of(inst.args[0])
        values = [builder.unary(ops.NEG, inst.args[1])] if inst.op is ops.ATOMIC_SUB else inst.args[1:]
        if type.bit_size == 64 and type.is_integer:
            self._target.need(_WIDE_ATOMICS, inst.pos, "an atomic operation on 64 bits")
        if not isinstance(address, Inst) or address.op is not ops.TEXEL_POINTER:
            return [address, *values]
        image = pointee_of(address.args[0])
        assert isinstance(image, Texture)
        place = [builder.convert(part, I32) for part in address.args[1 : 3 if image.multisampled else 2]]
        return [address.args[0], *place, *values]

    def _on_counter(self, builder: Builder, inst: Inst) -> Value:
        counter = inst.args[:1]
        if inst.op is ops.ATOMIC_LOAD:
            return self._call(builder, "atomicCounter", U32, counter)
        if inst.op is ops.ATOMIC_ADD and _is_one(inst.args[1]):
            return self._call(builder, "atomicCounterIncrement", U32, counter)
        if inst.op is ops.ATOMIC_SUB and _is_one(inst.args[1]):
            after = self._call(builder, "atomicCounterDecrement", U32, counter)
            before = builder.binary(ops.ADD, after, uint_constant(1))
            self._decremented[before] = after
            return before
        name = "atomicCounter" + ("Subtract" if inst.op is ops.ATOMIC_SUB else _ATOMICS[inst.op])
        return self._call(builder, f"{name} {name}ARB", U32, inst.args)

    def _control_barrier(self, builder: Builder, inst: Inst) -> Value:
        """`barrier` itself orders shared memory, and a tessellation control shader's outputs."""
        waiting, scope, semantics = inst.literals
        if waiting != ops.SCOPE_WORKGROUP or (self._states_scopes(inst) and inst.literals not in _PLAIN_BARRIERS):
            return self._scoped_barrier(builder, inst)
        self._fence(builder, scope, semantics & ~ops.WORKGROUP_MEMORY)
        return self._call(builder, "barrier", VOID, [])

    def _memory_barrier(self, builder: Builder, inst: Inst) -> Value:
        if inst.literals[0] == ops.SCOPE_SUBGROUP or self._states_scopes(inst):
            return self._scoped_barrier(builder, inst)
        self._fence(builder, *inst.literals)
        return inst

    def _states_scopes(self, barrier: Inst) -> bool:
        return self._target.has_memory_model or needs_memory_model(barrier)

    def _scoped_barrier(self, builder: Builder, inst: Inst) -> Value:
        from shadeloom.glsl.writer.extended.scopes import scoped_barrier

        return scoped_barrier(builder, self._target, inst)

    def _fence(self, builder: Builder, scope: int, semantics: int) -> None:
        """The narrowest function that orders at least this much."""
        target = self._target
        is_compute = target.stage in WORKGROUP_STAGES
        if semantics & ops.GLOBAL_MEMORY or (target.vulkan and semantics & ops.COUNTER_MEMORY):
            semantics = semantics & ~ops.COUNTER_MEMORY | ops.BUFFER_MEMORY
        if not is_compute:
            semantics &= ~ops.WORKGROUP_MEMORY
        names = [name for kind, name in _BARRIERS.items() if semantics & kind]
        if len(names) == 1 and (is_compute or target.has(gate("430 310es"))):
            call_by_name(builder, target, names[0], VOID, [], READS | WRITES)
        elif names:
            is_local = is_compute and scope >= ops.SCOPE_WORKGROUP and scope <= ops.SCOPE_INVOCATION
            self._call(builder, "groupMemoryBarrier" if is_local else "memoryBarrier", VOID, [])
