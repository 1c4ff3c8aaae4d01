"""Changes the code that uses a built-in variable, where GLSL's has another type or counts from elsewhere."""

from __future__ import annotations

from typing import Final

from shadeloom.glsl.features import gate
from shadeloom.glsl.writer.target import Target
from shadeloom.ir import ops
from shadeloom.ir.builder import Builder, access_type, pointee_of
from shadeloom.ir.module import Inst, Module, Variable
from shadeloom.passes.prune import prune
from shadeloom.passes.recast import Recasts
from shadeloom.passes.rewrite import rewrite
from shadeloom.passes.stage_io.wrap import builtin_variable
from shadeloom.types.core import I32, Space, Type, Value, arrayed_like, pointer, with_scalar, without_arrays

_BASE_INSTANCES: Final = gate("440")  # the first in which compilers agree on gl_BaseInstanceARB


def change_sign(module: Module, variable: Variable, scalar: Type) -> None:
    """SPIR-V lets an integer built-in have either sign."""
    element = with_scalar(without_arrays(variable.pointee), scalar)
    variable.type = pointer(variable.space, arrayed_like(element, variable.pointee))
    recasts = Recasts(module)

    def access(builder: Builder, inst: Inst) -> None:
        inst.type = access_type(inst.args)

    def load(builder: Builder, inst: Inst) -> Value | None:
        if pointee_of(inst.args[0]).plain is inst.type:
            return None
        return recasts.recast(builder, builder.load(inst.args[0]), inst.type)

    def store(builder: Builder, inst: Inst) -> None:
        inst.args[1] = recasts.recast(builder, inst.args[1], pointee_of(inst.args[0]).plain)

    for function in list(module.functions):
        rewrite(function, {ops.ACCESS: access, ops.LOAD: load, ops.STORE: store})


def _is_load_of(value: Value, builtin: str) -> bool:
    address = value.args[0] if isinstance(value, Inst) and value.op is ops.LOAD else None
    return isinstance(address, Variable) and address.decorations.builtin == builtin


def count_instances(module: Module, target: Target, foreign: str) -> None:
    """OpenGL counts instances from 0, and Vulkan from the draw's first instance. `foreign` is the other's built-in."""
    op = ops.SUB if target.vulkan else ops.ADD
    adjusted: set[Value] = set()

    def cancel(builder: Builder, inst: Inst) -> Value | None:
        if target.vulkan or not (_is_load_of(inst.args[0], foreign) and _is_load_of(inst.args[1], "BaseInstance")):
            return None
        assert isinstance(inst.args[0], Inst)
        own = builder.load(inst.args[0].args[0])
        adjusted.add(own)
        return own

    def adjust(builder: Builder, inst: Inst) -> Value | None:
        if inst in adjusted or not _is_load_of(inst, foreign) or target.es:
            return None
        if not target.has(_BASE_INSTANCES):
            message = f"in {target.name}, the index of an instance leaves out the draw's first instance"
            target.warn("instance-base", inst.pos, message, "the target 'glsl:440' adds it")
            return None
        first = builtin_variable(module, Space.INPUT, "BaseInstance", I32)
        return builder.binary(op, builder.load(inst.args[0]), builder.convert(builder.load(first), inst.type))

    for rules in ({ops.SUB: cancel}, {ops.LOAD: adjust}):
        for function in module.functions:
            rewrite(function, dict(rules))
        prune(module)
