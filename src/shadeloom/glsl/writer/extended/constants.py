"""Computes the constants that only SPIR-V has: those of references and cooperative matrices, and of what holds them.

Before:
    foreign @ones: coopmat<float, 3, 16, 16, 2> [OpConstantComposite(1.0)]
    store %sum, @ones
After:
    %ones: coopmat<float, 3, 16, 16, 2> = cooperative_splat 1.0
    store %sum, %ones
"""

from __future__ import annotations

from typing import Final

from shadeloom.ir import ops
from shadeloom.ir.builder import Builder
from shadeloom.ir.module import Inst, Module, Region
from shadeloom.types.constants import ForeignConstant, zero
from shadeloom.types.core import (
    HAS_FOREIGN,
    HAS_NO_CONSTANTS,
    HAS_RAY_QUERY,
    HAS_SPECIALIZED_LENGTH,
    U32,
    CooperativeMatrix,
    Reference,
    Space,
    Type,
    Value,
    part_count,
    part_type,
    vector,
)

_MOST_PARTS: Final = 256  # a larger constant stays as it is, and is refused


def compute_foreign_constants(module: Module) -> None:
    for function in module.functions:
        _compute_in(function.body)
    builder = Builder(Region())
    for variable in module.variables:
        if isinstance(variable.initializer, ForeignConstant) and variable.space is Space.PRIVATE:
            builder.pos = variable.pos
            builder.store(variable, _computed(builder, variable.initializer))
            variable.initializer = None
    body = module.entry_points[0].function.body
    body.insts = builder.region.insts + body.insts


def replicate(builder: Builder, inst: Inst) -> Value | None:
    """Of the foreign instruction that makes a composite of one part."""
    type = inst.type
    if inst.foreign[0].name != "OpCompositeConstructReplicateEXT" or not _is_computable(type):
        return None
    return _composite(builder, type, inst.args * max(part_count(type), 1))


def _is_computable(type: Type) -> bool:
    return type.locations <= _MOST_PARTS and not type.contents & (HAS_FOREIGN | HAS_RAY_QUERY | HAS_SPECIALIZED_LENGTH)


def _composite(builder: Builder, type: Type, parts: list[Value]) -> Value:
    return builder.add(ops.COOPERATIVE_SPLAT if isinstance(type, CooperativeMatrix) else ops.CONSTRUCT, type, parts)


def _compute_in(region: Region) -> None:
    builder = Builder(region)
    insts, region.insts = region.insts, []
    for inst in insts:
        builder.pos = inst.pos
        inst.args = [_computed(builder, arg) for arg in inst.args]
        for inner in inst.regions:
            _compute_in(inner)
        region.insts.append(inst)


def _computed(builder: Builder, value: Value) -> Value:
    type = value.type
    if not isinstance(value, ForeignConstant) or not _is_computable(type):
        return value
    item = value.foreign[0]
    if item.name in ("OpConstantNull", "OpUndef"):
        return _null(builder, type)
    if "ConstantComposite" not in item.name:
        return value
    parts = [_computed(builder, part) for part in item.operands if isinstance(part, Value)]
    return _composite(builder, type, parts * max(part_count(type), 1) if "Replicate" in item.name else parts)


def _null(builder: Builder, type: Type) -> Value:
    if not type.contents & HAS_NO_CONSTANTS:
        return zero(type)
    if isinstance(type, CooperativeMatrix):
        return builder.add(ops.COOPERATIVE_SPLAT, type, [zero(type.element)])
    if isinstance(type, Reference):
        return builder.add(ops.BITCAST, type, [zero(vector(U32, 2))])
    return builder.add(ops.CONSTRUCT, type, [_null(builder, part_type(type, each)) for each in range(part_count(type))])
