"""Where OpenGL's SPIR-V and Vulkan's differ. A module that is held to one API cannot use what only the other has.

What depends on the version, and what OpenGL lacks among resources, is left to the writer.
"""

from __future__ import annotations

from typing import Final

from shadeloom.diagnostics import NO_POS, Report
from shadeloom.ir.module import Module, Stage, Variable
from shadeloom.passes.resources.locations import needs_location
from shadeloom.types.core import Space, Struct, without_arrays
from shadeloom.types.decorations import IN_HEAP, UNSET
from shadeloom.types.foreign import CAPABILITY

_ERROR_CODE: Final = "wrong-api"
_ONLY_OPENGL: Final = (
    "VertexId",
    "OriginLowerLeft",
    "PixelCenterInteger",
    "Linkage",
    "AtomicStorage",
    "SampledRect",
    "ImageRect",
)
_ONLY_VULKAN: Final = ("VertexIndex", "InstanceIndex", "VulkanMemoryModel", "PhysicalStorageBufferAddresses")


def check_api_rules(module: Module, report: Report, env: str) -> None:
    is_vulkan = env != "opengl"
    api = "Vulkan" if is_vulkan else "OpenGL"
    lacking = _ONLY_OPENGL if is_vulkan else _ONLY_VULKAN
    used = [(str(item.operands[0]), NO_POS) for item in module.foreign if item.name == CAPABILITY]
    used += [(variable.decorations.builtin, variable.pos) for variable in module.variables]
    used += [(mode, entry.function.pos) for entry in module.entry_points for mode in entry.modes]
    for name, pos in used:
        if name in lacking:
            report.error(_ERROR_CODE, pos, f"{api} does not have {name}")
    if not is_vulkan:
        return
    for variable in module.variables:
        problem = _resource_problem(variable)
        if problem:
            report.error(_ERROR_CODE, variable.pos, problem)
    for entry in module.entry_points:
        for variable in entry.interface:
            if needs_location(variable):
                report.error(_ERROR_CODE, variable.pos, "Vulkan needs a location for each input and output")
            elif variable.decorations.builtin == "InstanceId" and entry.stage is Stage.VERT:
                report.error(_ERROR_CODE, variable.pos, "Vulkan does not have InstanceId in a vertex shader")


def _resource_problem(variable: Variable) -> str:
    space, type = variable.space, without_arrays(variable.pointee)
    if space is Space.LOOSE and (isinstance(type, Struct) or not type.contains_opaque):
        return "Vulkan has no uniforms outside blocks, but for images and samplers"
    is_bound = space is Space.LOOSE or space is Space.UNIFORM or space is Space.STORAGE
    given = variable.decorations
    if is_bound and not given.flags & IN_HEAP and (given.set == UNSET or given.binding == UNSET):
        return "Vulkan needs a descriptor set and a binding for each resource"
    return ""
