"""Asks no more of a device than a module's 8- and 16-bit numbers need.

Keeping such numbers in a buffer is one capability for each kind of buffer, and computing with them is another, which
many devices lack. Without the second, a number can only be loaded, stored, and converted to another width. It cannot
even be a constant, so a constant that is stored is made wide and converted.

Before:
    store %p, float16_t(1.0)
After:
    %half: float16_t = convert 1.0
    store %p, %half
"""

from __future__ import annotations

from typing import Final, final

from shadeloom.ir import ops
from shadeloom.ir.builder import Builder, is_constant, pointee_of
from shadeloom.ir.dependencies import Node, unseen_dependencies
from shadeloom.ir.module import Inst, Module
from shadeloom.ir.walk import instructions
from shadeloom.passes.rewrite import rewrite
from shadeloom.spirv.tables import capabilities
from shadeloom.spirv.writer.binary import Binary
from shadeloom.types.constants import Constant
from shadeloom.types.core import (
    F16,
    F32,
    HAS_NARROW,
    I8,
    I16,
    I32,
    U8,
    U16,
    U32,
    CooperativeMatrix,
    Kind,
    Reference,
    Space,
    Specialized,
    Struct,
    Type,
    Value,
    without_arrays,
)

# By space and width.
_STORAGE_CAPABILITIES: Final = {
    **{
        (space, bits): capability
        for space in (Space.STORAGE, Space.PHYSICAL, Space.SHADER_RECORD)
        for bits, capability in (
            (8, capabilities.STORAGE_BUFFER8_BIT_ACCESS),
            (16, capabilities.STORAGE_BUFFER16_BIT_ACCESS),
        )
    },
    (Space.UNIFORM, 8): capabilities.UNIFORM_AND_STORAGE_BUFFER8_BIT_ACCESS,
    (Space.UNIFORM, 16): capabilities.UNIFORM_AND_STORAGE_BUFFER16_BIT_ACCESS,
    (Space.PUSH_CONSTANT, 8): capabilities.STORAGE_PUSH_CONSTANT8,
    (Space.PUSH_CONSTANT, 16): capabilities.STORAGE_PUSH_CONSTANT16,
    (Space.INPUT, 16): capabilities.STORAGE_INPUT_OUTPUT16,
    (Space.OUTPUT, 16): capabilities.STORAGE_INPUT_OUTPUT16,
}
_SHARED_CAPABILITIES: Final = {
    8: capabilities.WORKGROUP_MEMORY_EXPLICIT_LAYOUT8_BIT_ACCESS_KHR,
    16: capabilities.WORKGROUP_MEMORY_EXPLICIT_LAYOUT16_BIT_ACCESS_KHR,
}
_FAMILIES: Final[tuple[set[Type], ...]] = ({F16}, {I16, U16}, {I8, U8})  # those that one capability allows
_WIDE: Final = {Kind.FLOAT: F32, Kind.INT: I32, Kind.UINT: U32}


def allow_narrow_storage(binary: Binary, module: Module, references: list[Reference]) -> None:
    """Declare the capabilities for storage, and tell the writer which scalars need no other."""
    scalars = _Scalars()
    computed = _computed_with(module, scalars)
    stored = [(variable.space, variable.pointee) for variable in module.variables]
    stored += [(Space.PHYSICAL, reference.pointee) for reference in references]
    kept: set[Type] = set()
    for space, type in stored:
        for scalar in scalars.of(type):
            capability = _STORAGE_CAPABILITIES.get((space, scalar.bit_size))
            (computed if capability is None or space is Space.SHADER_RECORD else kept).add(scalar)
            if space is Space.WORKGROUP and type.plain is not type:
                capability = _SHARED_CAPABILITIES[scalar.bit_size]
            if capability is not None:
                binary.require(capability)
            if space is Space.STORAGE and scalar.bit_size == 8 and binary.version < 3:
                binary.extend("SPV_KHR_storage_buffer_storage_class")
    for family in _FAMILIES:
        if family & kept and not family & computed:
            binary.only_stored |= family
    if binary.only_stored:
        for function in module.functions:
            rewrite(function, {ops.STORE: lambda builder, inst: _widen_constant(builder, inst, binary.only_stored)})
            for inst in instructions(function.body) if module.is_optimized else []:
                if inst.type.scalar in binary.only_stored:
                    inst.name = ""  # even a name counts as a use


@final
class _Scalars:
    """The narrow scalars of each type, in order."""

    def __init__(self) -> None:
        self._known: dict[Type, list[Type]] = {}

    def of(self, type: Type) -> list[Type]:
        if not type.contents & HAS_NARROW:
            return []
        type = without_arrays(type)
        if not isinstance(type, Struct):
            return [type.element if isinstance(type, CooperativeMatrix) else type.scalar]
        if type not in self._known:
            self._known[type] = list({scalar: None for field in type.fields for scalar in self.of(field.type)})
        return self._known[type]


def _computed_with(module: Module, scalars: _Scalars) -> set[Type]:
    values: list[Value] = [*module.spec_constants, *module.functions]
    values += [variable.initializer for variable in module.variables if variable.initializer is not None]
    types: set[Type] = set()
    for function in module.functions:
        values += function.parameters
        for inst in instructions(function.body):
            if inst.op is ops.VAR:
                types.add(pointee_of(inst))
                values.append(inst)
            elif not _only_moves(inst):
                values += [inst, *inst.args]
    types.update(value.type for value in values)
    if module.spec_constants:  # what is worked out from them, even an array's length, may be narrow on the way
        seen: set[Node] = set()
        for root in {each if isinstance(each, Specialized) else each.type for each in [*module.variables, *values]}:
            for node in unseen_dependencies(root, seen):
                if isinstance(node, Specialized):
                    types.add(node.type)
    return {scalar for type in types for scalar in scalars.of(type)}


def _only_moves(inst: Inst) -> bool:
    if inst.op is ops.LOAD:
        return inst.type.components > 0
    if inst.op is ops.STORE:
        value = inst.args[1]
        return (
            value.type.is_scalar_or_vector
            if isinstance(value, Constant)
            else value.type.components > 0 and not is_constant(value)
        )
    if inst.op is not ops.CONVERT or is_constant(inst.args[0]):
        return False
    source, type = inst.args[0].type, inst.type
    is_widened_integer = source.is_integer and type.is_integer and type.bit_size >= 32
    return not type.is_matrix and (source.kind is type.kind or is_widened_integer)


def _widen_constant(builder: Builder, inst: Inst, only_stored: set[Type]) -> Value | None:
    value = inst.args[1]
    if value.type.scalar in only_stored and isinstance(value, Constant):
        wide = builder.convert(value, _WIDE[value.type.kind])
        inst.args[1] = builder.add(ops.CONVERT, value.type, [wide])
    return None
