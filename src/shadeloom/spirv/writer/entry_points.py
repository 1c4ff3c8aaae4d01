"""Writes entry points: their interfaces, their execution modes and the size of a workgroup."""

from __future__ import annotations

from typing import Final

from shadeloom.ir.builder import Builder
from shadeloom.ir.module import RAY_STAGES, EntryPoint, Function, Module, Region, Stage, Variable, default_of
from shadeloom.ir.walk import reached_globals
from shadeloom.spirv.numbering import EXECUTION_MODELS
from shadeloom.spirv.tables import capabilities, decorations, opcodes, rows
from shadeloom.spirv.writer.annotations import WHOLE
from shadeloom.spirv.writer.binary import Binary, append_string
from shadeloom.spirv.writer.built_ins import declare_built_in
from shadeloom.spirv.writer.declarations import Declarations
from shadeloom.types.constants import Constant
from shadeloom.types.core import U32, Space, vector
from shadeloom.types.decorations import IN_HEAP, UNSET
from shadeloom.types.foreign import EXECUTION_MODEL

# The capability of each stage, but for those of ray tracing.
_CAPABILITIES: Final = {
    Stage.VERT: capabilities.SHADER,
    Stage.TESC: capabilities.TESSELLATION,
    Stage.TESE: capabilities.TESSELLATION,
    Stage.GEOM: capabilities.GEOMETRY,
    Stage.FRAG: capabilities.SHADER,
    Stage.COMP: capabilities.SHADER,
    Stage.TASK: capabilities.MESH_SHADING_EXT,
    Stage.MESH: capabilities.MESH_SHADING_EXT,
}


def require_stages(binary: Binary, module: Module) -> None:
    """This comes first, since what a built-in or a mode needs depends on the capabilities so far."""
    if not module.entry_points and not binary.has(capabilities.LINKAGE):
        binary.refuse("a SPIR-V shader needs an entry point")
    for entry in module.entry_points:
        binary.pos = entry.function.pos
        if module.spirv_version == UNSET:
            binary.require(_CAPABILITIES.get(entry.stage, capabilities.RAY_TRACING_KHR))


def write_entry_points(declarations: Declarations, module: Module) -> None:
    with_modes: set[Function] = set()
    for entry in module.entry_points:
        _declare(declarations, module, entry)
        if entry.function not in with_modes:  # they belong to the function, which entry points may share
            with_modes.add(entry.function)
            _write_modes(declarations.binary, entry)
            declarations.write_modes(entry.function.mark, entry.foreign)
            if entry.workgroup_size:
                _write_workgroup_size(declarations, module, entry)


def _declare(declarations: Declarations, module: Module, entry: EntryPoint) -> None:
    binary = declarations.binary
    binary.pos = entry.function.pos
    model = declarations.optional_operands(entry.foreign, EXECUTION_MODEL) or [EXECUTION_MODELS[entry.stage]]
    operands = [*model, entry.function.mark]
    append_string(operands, entry.name)
    for variable in entry.interface:
        operands.append(variable.mark)
    if binary.version >= 4:
        for variable in _listed_variables(module, entry):
            is_listed = variable.space is Space.INPUT or variable.space is Space.OUTPUT
            if not is_listed and not variable.decorations.flags & IN_HEAP:
                operands.append(variable.mark)
        operands.extend(declarations.heaps.values())
    binary.put(binary.entry_points, opcodes.ENTRY_POINT, operands)


def _listed_variables(module: Module, entry: EntryPoint) -> list[Variable]:
    if len(module.entry_points) == 1 and module.spirv_version == UNSET and entry.stage not in RAY_STAGES:
        return module.variables
    listed = reached_globals(entry.function).union(entry.resources)
    return [variable for variable in module.variables if variable in listed]


def _write_modes(binary: Binary, entry: EntryPoint) -> None:
    if entry.stage is Stage.FRAG:
        is_upper_left = binary.vulkan or "OriginUpperLeft" in entry.modes
        _write_mode(
            binary, opcodes.EXECUTION_MODE, entry, "OriginUpperLeft" if is_upper_left else "OriginLowerLeft", []
        )
    for name, literals in entry.modes.items():
        if name != "OriginUpperLeft" and name != "OriginLowerLeft":
            _write_mode(binary, opcodes.EXECUTION_MODE, entry, name, list(literals))


def _write_mode(binary: Binary, opcode: int, entry: EntryPoint, name: str, operands: list[int]) -> None:
    mode = binary.enumerant(rows.EXECUTION_MODES, name, "execution mode")
    binary.put(binary.modes, opcode, [entry.function.mark, mode, *operands])


def _write_workgroup_size(declarations: Declarations, module: Module, entry: EntryPoint) -> None:
    """A specialised size needs LocalSizeId, which Vulkan has from 1.3 on, or else a constant for the whole module."""
    binary = declarations.binary
    defaults: list[int] = []
    is_specialized = False
    for size in entry.workgroup_size:
        default = default_of(size)
        assert default is not None
        defaults.append(default.integer)
        is_specialized = is_specialized or not isinstance(size, Constant)
    if is_specialized:
        builder = Builder(Region())
        sizes = [declarations.value_id(builder.convert(size, U32)) for size in entry.workgroup_size]
        is_shared = all(other.workgroup_size in ([], entry.workgroup_size) for other in module.entry_points)
        if binary.version >= 6 or (binary.as_declared and binary.version >= 2 and not is_shared):
            _write_mode(binary, opcodes.EXECUTION_MODE_ID, entry, "LocalSizeId", sizes)
            return
        if not is_shared:
            binary.refuse("before Vulkan 1.3, a specialised workgroup size would apply to every entry point")
        if not declarations.workgroup_size:
            whole = declarations.workgroup_size = declarations.spec_composite(vector(U32, 3), sizes)
            binary.annotate(whole, WHOLE, decorations.BUILT_IN, declare_built_in(binary, "WorkgroupSize", entry.stage))
    _write_mode(binary, opcodes.EXECUTION_MODE, entry, "LocalSize", defaults)
