"""Writes foreign instructions, and the foreign items of a module."""

from __future__ import annotations

from typing import Final

from shadeloom.ir.module import Inst, Module, Variable
from shadeloom.spirv.tables import opcodes
from shadeloom.spirv.writer.annotations import WHOLE
from shadeloom.spirv.writer.binary import Binary
from shadeloom.spirv.writer.code import Code
from shadeloom.spirv.writer.declarations import Declarations
from shadeloom.spirv.writer.images import sampled_image
from shadeloom.spirv.writer.items import find_named
from shadeloom.types.decorations import UNSET
from shadeloom.types.foreign import CAPABILITY, EXTENSION, MEMORY_MODEL, Foreign

# The capabilities whose extensions need more than SPIR-V 1.0, which the grammar does not say.
_FIRST_VERSIONS: Final = {
    "VulkanMemoryModel": 3,
    "RayTracingKHR": 4,
    "MeshShadingEXT": 4,
    "WorkgroupMemoryExplicitLayoutKHR": 4,
}


def declare_environment(binary: Binary, module: Module) -> None:
    """The capabilities, the extensions and the memory model that the source had."""
    for item in module.foreign:
        names = [operand for operand in item.operands if isinstance(operand, str)]
        if item.name == MEMORY_MODEL and module.spirv_version != UNSET:
            binary.memory_model = [operand for operand in item.operands if isinstance(operand, int)]
        elif item.name == EXTENSION and names:
            binary.extend(names[0])
        elif item.name == CAPABILITY and names:
            row = find_named(binary, "Capability", names[0])
            if row is not None and binary.version < _FIRST_VERSIONS.get(row.name, 0) and not binary.as_declared:
                binary.refuse(f"SPIR-V 1.{binary.version} does not have the capability {row.name}")
            elif row is not None and (module.spirv_version == UNSET or binary.version < module.spirv_version):
                binary.require(row.number)
            elif row is not None:
                binary.declare(row.number)


def annotate_module(declarations: Declarations, module: Module) -> None:
    """The decorations by which one variable names another, as long as both are still there."""
    variables = set(module.variables)
    for item in module.foreign:
        named = [operand for operand in item.operands if isinstance(operand, Variable)]
        if named and variables.issuperset(named):
            declarations.annotate_items(named[0].mark, WHOLE, (Foreign(item.name, item.operands[1:]),))


def write_foreign(code: Code, inst: Inst) -> int:
    """Gives the result's id, or 0 if there is none."""
    declarations = code.declarations
    item = inst.foreign[0]
    row = find_named(code.binary, "", item.name)
    if row is None:
        return 0
    operands = declarations.words_of(item, [sampled_image(code, arg) for arg in inst.args])
    if not row.has_result:
        code.put(row.number, operands)
        return 0
    type = declarations.type_id(inst.type)
    is_cast = row.number == opcodes.ACCESS_CHAIN and len(operands) == len(inst.args) == 1
    if is_cast and type == declarations.type_id(inst.args[0].type):
        return operands[0]
    return code.compute_as(row.number, type, operands)
