"""What a module needs for extensions, once all its functions have been lowered."""

from __future__ import annotations

from typing import Final

from shadeloom.glsl.qualifiers import Storage
from shadeloom.glsl.symbols import FunctionSymbol, VariableSymbol
from shadeloom.glsl.unit import Unit
from shadeloom.ir import ops
from shadeloom.ir.module import EntryPoint, Module, Stage
from shadeloom.ir.walk import instructions
from shadeloom.passes.buffer_bools import store_referenced_bools_as_uints
from shadeloom.passes.pointer_parameters import bind_pointer_parameters
from shadeloom.types.core import HAS_RAY_QUERY, Pointer, Space
from shadeloom.types.foreign import CAPABILITY, EXTENSION, MEMORY_MODEL, Foreign

_ATTRIBUTE_MODES: Final = {
    "subgroup_uniform_control_flow": "SubgroupUniformControlFlowKHR",
    "maximally_reconverges": "MaximallyReconvergesKHR",
}
_VULKAN_MEMORY_MODEL: Final[list[object]] = [0, 3]  # SPIR-V's numbers for logical addresses and for that model


def finish_module(unit: Unit, module: Module, entry: EntryPoint, main: FunctionSymbol | None) -> None:
    for attribute in main.attributes if main is not None else []:
        if attribute in _ATTRIBUTE_MODES:
            entry.modes[_ATTRIBUTE_MODES[attribute]] = ()
    _state_needs(unit, module, entry)
    store_referenced_bools_as_uints(module, list(unit.referenced_blocks))
    if unit.stage is Stage.TASK:
        _pass_payload(module)
    shared_blocks = [
        each for each in module.variables if each.space is Space.WORKGROUP and each.pointee.plain is not each.pointee
    ]
    for block in shared_blocks if len(shared_blocks) > 1 else []:
        block.decorations.foreign += (Foreign("Aliased", []),)
    parameters = [parameter.type for function in module.functions for parameter in function.parameters]
    if any(isinstance(type, Pointer) and type.pointee.contents & HAS_RAY_QUERY for type in parameters):
        bind_pointer_parameters(module, unit.report, passes_parts=True)  # a query is passed itself, wherever it is


def _state_needs(unit: Unit, module: Module, entry: EntryPoint) -> None:
    """As the items that a SPIR-V source would have."""
    needs = list(unit.needs)
    if (Storage.NONE, "primitive_culling") in unit.settings:
        needs.append("RayTraversalPrimitiveCullingKHR")
    items = [Foreign(EXTENSION if name.startswith("SPV_") else CAPABILITY, [name]) for name in dict.fromkeys(needs)]
    if unit.uses_memory_model:
        items.append(Foreign(MEMORY_MODEL, _VULKAN_MEMORY_MODEL))
    module.foreign += tuple(items)
    micromaps = unit.scopes.visible.get("gl_EnableOpacityMicromapEXT")
    if isinstance(micromaps, VariableSymbol):
        entry.foreign += (Foreign("OpacityMicromapIdKHR", [micromaps.value]),)


def _pass_payload(module: Module) -> None:
    payloads = [variable for variable in module.variables if variable.space is Space.TASK_PAYLOAD]
    for function in module.functions:
        for inst in instructions(function.body):
            if inst.op is ops.EMIT_MESH_TASKS:
                inst.args += payloads
