"""Readies a module that uses features: settles the version and the memory model, and adds what no one op asks for."""

from __future__ import annotations

from typing import Final

from shadeloom.diagnostics import NO_POS
from shadeloom.ir import features, ops
from shadeloom.ir.builder import is_constant
from shadeloom.ir.feature_survey import SCOPE_COUNTS, features_used, needs_memory_model, references_in
from shadeloom.ir.module import RAY_STAGES, Inst, Module, Parameter, Stage
from shadeloom.ir.walk import instructions
from shadeloom.passes.pointer_parameters import bind_parameters
from shadeloom.spirv.extended.memory_model import add_memory_operands
from shadeloom.spirv.extended.meshes import fit_mesh_outputs
from shadeloom.spirv.extended.narrow import allow_narrow_storage
from shadeloom.spirv.extended.refusals import refuse_the_inexpressible
from shadeloom.spirv.extended.scopes import FIRST_WITH_SUBGROUPS, fit_scopes, join_split_barriers
from shadeloom.spirv.tables import capabilities, enums
from shadeloom.spirv.writer.binary import Binary
from shadeloom.types.core import Pointer, Reference, Space, Type, without_arrays
from shadeloom.types.decorations import RESTRICT, UNSET, VOLATILE
from shadeloom.types.foreign import CAPABILITY, MEMORY_MODEL, Foreign, Items

# The minor version of SPIR-V that each needs. The rest have an extension for every version.
_VERSIONS: Final = {
    features.MEMORY_MODEL: 3,
    features.COOPERATIVE_MATRICES: 3,
    features.DESCRIPTOR_HEAPS: 3,
    features.LONG_VECTORS: 3,
    features.MESH_SHADING: 4,
    features.RAY_TRACING: 4,
    features.SHARED_BLOCKS: 4,
}
_FIRST_WITH_VARIABLE_QUADS: Final = 5
_MODE_EXTENSIONS: Final = {
    "SubgroupUniformControlFlowKHR": "SPV_KHR_subgroup_uniform_control_flow",
    "MaximallyReconvergesKHR": "SPV_KHR_maximal_reconvergence",
}


def prepare(binary: Binary, module: Module) -> None:
    """A SPIR-V source has settled all this itself, but for the alignments of the accesses that passes have added."""
    if module.spirv_version != UNSET:
        add_memory_operands(binary, module)
        return
    used = features_used(module)
    if features.DESCRIPTOR_HEAPS in used:  # a pointer into a heap has no type that a parameter could have
        bind_parameters(module, binary.report, lambda type: isinstance(type, Pointer) and type.space is Space.LOOSE)
    if features.SPLIT_BARRIERS in used:
        join_split_barriers(module)
    for entry in module.entry_points:
        if entry.stage in RAY_STAGES:
            used.setdefault(features.RAY_TRACING, entry.function.pos)
        elif entry.stage is Stage.TASK or entry.stage is Stage.MESH:
            used.setdefault(features.MESH_SHADING, entry.function.pos)
        if entry.stage is Stage.MESH:
            fit_mesh_outputs(binary, module, entry)
    code = [inst for function in module.functions for inst in instructions(function.body)]
    if not _needs_memory_model(module, code):
        used.pop(features.MEMORY_MODEL, None)
    elif features.MEMORY_MODEL not in used:
        used[features.MEMORY_MODEL] = NO_POS
    _settle_version(binary, module, code, used)
    if features.MEMORY_MODEL in used:
        binary.require(capabilities.VULKAN_MEMORY_MODEL)
        binary.memory_model[1] = enums.MEMORY_MODEL_VULKAN
        binary.states_coherence_on_access = True
    fit_scopes(binary, module, code)
    refuse_the_inexpressible(binary, module, code, used)
    _declare_interface(binary, module, used)
    references = references_in(module) if features.BUFFER_REFERENCES in used else []
    if references:
        _mark_aliasing(module, code)
    add_memory_operands(binary, module)
    allow_narrow_storage(binary, module, references)


def _needs_memory_model(module: Module, code: list[Inst]) -> bool:
    """Plain `coherent` serves for every narrower scope, so a qualifier alone does not call for it."""
    if any(item.name == MEMORY_MODEL for item in module.foreign):
        return True
    return any(inst.op.feature == features.COOPERATIVE_MATRICES or needs_memory_model(inst) for inst in code)


def _settle_version(binary: Binary, module: Module, code: list[Inst], used: dict[str, int]) -> None:
    for feature, pos in used.items():
        version = _VERSIONS.get(feature, 0)
        if binary.may_raise_version:
            binary.version = max(binary.version, version)
        elif binary.version < version:
            binary.pos = pos
            binary.refuse(f"SPIR-V 1.{binary.version} does not have {feature}, which came with 1.{version}")
    has_subgroup_barrier = any(ops.SCOPE_SUBGROUP in inst.literals[: SCOPE_COUNTS.get(inst.op, 0)] for inst in code)
    names = [variable.decorations.builtin for variable in module.variables]
    names += [str(item.operands[0]) for item in module.foreign if item.name == CAPABILITY]
    names += [mode for entry in module.entry_points for mode in entry.modes]
    is_named = any("Subgroup" in name or "GroupNonUniform" in name for name in names)
    if binary.may_raise_version and (features.SUBGROUPS in used or has_subgroup_barrier or is_named):
        has_variable_quad = any(inst.op is ops.QUAD_BROADCAST and not is_constant(inst.args[1]) for inst in code)
        binary.version = max(binary.version, _FIRST_WITH_VARIABLE_QUADS if has_variable_quad else FIRST_WITH_SUBGROUPS)
    if has_subgroup_barrier and binary.version >= FIRST_WITH_SUBGROUPS:
        binary.require(capabilities.GROUP_NON_UNIFORM)


def _declare_interface(binary: Binary, module: Module, used: dict[str, int]) -> None:
    """What variables and modes need, beyond the first capability that the grammar lists for them."""
    has_subgroups = binary.version >= FIRST_WITH_SUBGROUPS
    for variable in module.variables:
        given = variable.decorations
        if given.builtin.startswith("Subgroup") and given.builtin != "SubgroupId":
            if not has_subgroups:
                binary.require(capabilities.SUBGROUP_BALLOT_KHR)
            elif given.builtin.endswith("Mask"):
                binary.require(capabilities.GROUP_NON_UNIFORM_BALLOT)
        if given.builtin and given.flags & VOLATILE and not binary.states_coherence_on_access:
            given.foreign += (Foreign("Volatile", []),)
    for feature, capability in (
        (features.MESH_SHADING, capabilities.MESH_SHADING_EXT),
        (features.BARYCENTRICS, capabilities.FRAGMENT_BARYCENTRIC_KHR),
        (features.SHARED_BLOCKS, capabilities.WORKGROUP_MEMORY_EXPLICIT_LAYOUT_KHR),
    ):
        if feature in used:
            binary.require(capability)
    for entry in module.entry_points:
        for mode in entry.modes:
            if mode in _MODE_EXTENSIONS:
                binary.extend(_MODE_EXTENSIONS[mode])


def _mark_aliasing(module: Module, code: list[Inst]) -> None:
    """Whatever holds a reference must say whether others may lead to the same memory."""

    def item(type: Type, flags: int) -> Items:
        held = without_arrays(type.pointee) if isinstance(type, Pointer) else type
        if not isinstance(held, Reference):
            return ()
        stem = "Restrict" if flags & RESTRICT else "Aliased"
        return (Foreign(f"{stem}Pointer" if isinstance(type, Pointer) else stem, []),)

    for variable in module.variables:
        variable.decorations.foreign += item(variable.type, variable.decorations.flags)
    holders: list[Inst | Parameter] = [inst for inst in code if inst.op is ops.VAR]
    holders += [parameter for function in module.functions for parameter in function.parameters]
    for holder in holders:
        holder.foreign += item(holder.type, holder.flags)
