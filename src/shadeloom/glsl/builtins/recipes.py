"""Calls that are more than one op on their arguments. Those of textures and images are in `texture_recipes`."""

from __future__ import annotations

from typing import Final

from shadeloom.glsl.builtins.overload import Overload
from shadeloom.ir import ops
from shadeloom.ir.builder import Builder
from shadeloom.ir.module import Stage
from shadeloom.types.constants import constant, uint_constant
from shadeloom.types.core import I32, U32, VOID, Value, with_scalar

_ALL_MEMORY: Final = ops.BUFFER_MEMORY | ops.WORKGROUP_MEMORY | ops.COUNTER_MEMORY | ops.IMAGE_MEMORY

# The scope of each memory barrier, and the memory that it orders.
_MEMORY_BARRIERS: Final = {
    "memoryBarrier": (ops.SCOPE_DEVICE, _ALL_MEMORY),
    "memoryBarrierAtomicCounter": (ops.SCOPE_DEVICE, ops.COUNTER_MEMORY),
    "memoryBarrierBuffer": (ops.SCOPE_DEVICE, ops.BUFFER_MEMORY),
    "memoryBarrierImage": (ops.SCOPE_DEVICE, ops.IMAGE_MEMORY),
    "memoryBarrierShared": (ops.SCOPE_DEVICE, ops.WORKGROUP_MEMORY),
    "groupMemoryBarrier": (ops.SCOPE_WORKGROUP, _ALL_MEMORY),
}


def splat(b: Builder, overload: Overload, args: list[Value], stage: Stage) -> Value | None:
    """The op, with scalar arguments widened to the result's size."""
    size = overload.result.components
    return b.emit(overload.main_op, overload.result, [b.splat(arg, size) for arg in args])


def statement(b: Builder, overload: Overload, args: list[Value], stage: Stage) -> Value | None:
    b.add(overload.main_op, VOID, args)
    return None


def choose(b: Builder, overload: Overload, args: list[Value], stage: Stage) -> Value | None:
    """`mix` with bools takes its second argument where they hold."""
    return b.emit(ops.SELECT, overload.result, [args[2], args[1], args[0]])


def zero(b: Builder, overload: Overload, args: list[Value], stage: Stage) -> Value | None:
    return constant(overload.result, 0)


def modf(b: Builder, overload: Overload, args: list[Value], stage: Stage) -> Value | None:
    b.store(args[1], b.unary(ops.TRUNC, args[0]))
    return b.unary(ops.MODF_FRACT, args[0])


def frexp(b: Builder, overload: Overload, args: list[Value], stage: Stage) -> Value | None:
    exponent = b.emit(ops.FREXP_EXP, with_scalar(overload.result, I32), [args[0]])
    b.store(args[1], b.convert(exponent, overload.params[1].scalar))
    return b.unary(ops.FREXP_FRACT, args[0])


def add_carry(b: Builder, overload: Overload, args: list[Value], stage: Stage) -> Value | None:
    total = b.binary(ops.ADD, args[0], args[1])
    b.store(args[2], b.convert(b.compare(ops.LT, total, args[0]), total.type.scalar))
    return total


def sub_borrow(b: Builder, overload: Overload, args: list[Value], stage: Stage) -> Value | None:
    b.store(args[2], b.convert(b.compare(ops.LT, args[0], args[1]), overload.result.scalar))
    return b.binary(ops.SUB, args[0], args[1])


def mul_extended(b: Builder, overload: Overload, args: list[Value], stage: Stage) -> Value | None:
    b.store(args[2], b.binary(ops.MUL_HIGH, args[0], args[1]))
    b.store(args[3], b.binary(ops.MUL, args[0], args[1]))
    return None


def increment(b: Builder, overload: Overload, args: list[Value], stage: Stage) -> Value | None:
    return b.emit(overload.main_op, U32, [args[0], uint_constant(1)])


def decrement(b: Builder, overload: Overload, args: list[Value], stage: Stage) -> Value | None:
    """Unlike every other atomic function, this gives the value after the change."""
    one = uint_constant(1)
    return b.binary(ops.SUB, b.emit(overload.main_op, U32, [args[0], one]), one)


def barrier(b: Builder, overload: Overload, args: list[Value], stage: Stage) -> Value | None:
    """A compute shader's also orders shared memory. A tessellation control shader's orders its outputs unasked."""
    if stage is Stage.TESC:
        b.add(ops.CONTROL_BARRIER, VOID, [], (ops.SCOPE_WORKGROUP, ops.SCOPE_INVOCATION, 0))
    else:
        semantics = ops.ACQUIRE_RELEASE | ops.WORKGROUP_MEMORY
        b.add(ops.CONTROL_BARRIER, VOID, [], (ops.SCOPE_WORKGROUP, ops.SCOPE_WORKGROUP, semantics))
    return None


def memory_barrier(b: Builder, overload: Overload, args: list[Value], stage: Stage) -> Value | None:
    scope, memory = _MEMORY_BARRIERS[overload.name]
    b.add(ops.MEMORY_BARRIER, VOID, [], (scope, ops.ACQUIRE_RELEASE | memory))
    return None
