"""Vulkan forbids a mesh shader to read its outputs. So an output that is read gets a copy in shared memory.

Before:
    store @colors, %all
    %again = load @colors
After:
    store @copy, %all
    store @colors, %all
    %again = load @copy
"""

from __future__ import annotations

from shadeloom.ir import ops
from shadeloom.ir.builder import Builder, pointee_of
from shadeloom.ir.module import EntryPoint, Inst, Module, Variable
from shadeloom.ir.pointers import chain_of, root_of
from shadeloom.ir.walk import instructions
from shadeloom.passes.rewrite import rewrite
from shadeloom.spirv.writer.binary import Binary
from shadeloom.types.constants import Constant, uint_constant
from shadeloom.types.core import VOID, Field, Space, Struct, Type, Value, arrayed_like, without_arrays
from shadeloom.types.decorations import Decorations


def fit_mesh_outputs(binary: Binary, module: Module, entry: EntryPoint) -> None:
    outputs = {variable for variable in entry.interface if variable.space is Space.OUTPUT}
    has_shared_blocks = any(each.space is Space.WORKGROUP and _is_block(each.pointee) for each in module.variables)
    copies: dict[Value, Variable] = {}
    for inst in [inst for function in module.functions for inst in instructions(function.body)]:
        if inst.op is ops.SET_MESH_OUTPUTS:
            _clamp_counts(binary, entry, inst)
        output = root_of(inst.args[0]) if inst.op is ops.LOAD else None
        if isinstance(output, Variable) and output in outputs and output not in copies:
            if has_shared_blocks:
                binary.pos = inst.pos
                binary.refuse("in Vulkan, a mesh shader with shared blocks cannot read its outputs")
            copies[output] = Variable("", Space.WORKGROUP, _without_block(output.pointee), Decorations(), output.pos)

    def use_copy(builder: Builder, inst: Inst) -> Value | None:
        output, indices = chain_of(inst.args[0])
        if output not in copies:
            return None
        if _is_block(pointee_of(inst.args[0])):
            binary.pos = inst.pos
            binary.refuse("in Vulkan, a mesh shader that reads a block of outputs can access only its members")
        address = builder.access(copies[output], indices)
        if inst.op is ops.LOAD:
            return builder.load(address)
        builder.add(inst.op, VOID, [address, inst.args[1]], inst.literals)
        return None

    module.variables += copies.values()
    for function in module.functions if copies else []:
        rewrite(function, dict.fromkeys([ops.LOAD, ops.STORE, ops.STORE_SWIZZLE], use_copy))


def _is_block(type: Type) -> bool:
    element = without_arrays(type)
    return isinstance(element, Struct) and element.is_block


def _without_block(type: Type) -> Type:
    block = without_arrays(type)
    if not isinstance(block, Struct) or not block.is_block:
        return type
    return arrayed_like(Struct(block.name, [Field(field.name, field.type) for field in block.fields]), type)


def _clamp_counts(binary: Binary, entry: EntryPoint, inst: Inst) -> None:
    """To ask for more than the maximum is undefined, and invalid if by a constant. The call may never be reached."""
    for place, mode in enumerate(("OutputVertices", "OutputPrimitivesEXT")):
        count, limit = inst.args[place], entry.modes.get(mode)
        if limit and isinstance(count, Constant) and count.integer > limit[0]:
            binary.report.warning("out-of-range", inst.pos, f"{count.integer} is more than the maximum of {limit[0]}")
            inst.args[place] = uint_constant(limit[0])
