"""The entry point's inputs and outputs: which built-ins WGSL has, and the attributes that declare them."""

from __future__ import annotations

from typing import Final, final

from shadeloom.diagnostics import Report
from shadeloom.ir import ops
from shadeloom.ir.builder import Builder
from shadeloom.ir.module import Inst, Module, Stage, Variable
from shadeloom.ir.walk import instructions
from shadeloom.passes.prune import remove_dead_code
from shadeloom.passes.rewrite import rewrite
from shadeloom.passes.stage_io import Hooks, Member, Place, Wrapped, builtin_variable, wrap_entry_point
from shadeloom.types.core import F32, U32, Array, Space, Type, Value, vector, with_scalar
from shadeloom.types.decorations import CENTROID, FLAT, INVARIANT, NOPERSPECTIVE, SAMPLE, Decorations
from shadeloom.wgsl.refusals import lacks
from shadeloom.wgsl.resources import written_resource

_BUILTINS: Final = {
    (Space.INPUT, "VertexId"): "vertex_index",
    (Space.INPUT, "VertexIndex"): "vertex_index",
    (Space.INPUT, "InstanceId"): "instance_index",
    (Space.INPUT, "InstanceIndex"): "instance_index",
    (Space.OUTPUT, "Position"): "position",
    (Space.OUTPUT, "ClipDistance"): "clip_distances",
    (Space.INPUT, "FragCoord"): "position",
    (Space.INPUT, "FrontFacing"): "front_facing",
    (Space.INPUT, "PrimitiveId"): "primitive_index",
    (Space.INPUT, "SampleId"): "sample_index",
    (Space.INPUT, "SampleMask"): "sample_mask",
    (Space.OUTPUT, "SampleMask"): "sample_mask",
    (Space.OUTPUT, "FragDepth"): "frag_depth",
    (Space.INPUT, "LocalInvocationId"): "local_invocation_id",
    (Space.INPUT, "LocalInvocationIndex"): "local_invocation_index",
    (Space.INPUT, "GlobalInvocationId"): "global_invocation_id",
    (Space.INPUT, "WorkgroupId"): "workgroup_id",
    (Space.INPUT, "NumWorkgroups"): "num_workgroups",
    (Space.INPUT, "SubgroupSize"): "subgroup_size",
    (Space.INPUT, "SubgroupLocalInvocationId"): "subgroup_invocation_id",
    (Space.INPUT, "SubgroupId"): "subgroup_id",
    (Space.INPUT, "NumSubgroups"): "num_subgroups",
}
ENABLE_SUBGROUPS: Final = "enable subgroups;"
_DIRECTIVES: Final = {
    "ClipDistance": ["enable clip_distances;"],
    "PrimitiveId": ["enable primitive_index;"],
    "SubgroupSize": [ENABLE_SUBGROUPS],
    "SubgroupLocalInvocationId": [ENABLE_SUBGROUPS],
    "SubgroupId": [ENABLE_SUBGROUPS, "requires subgroup_id;"],
    "NumSubgroups": [ENABLE_SUBGROUPS, "requires subgroup_id;"],
}
_MOST_CLIP_DISTANCES: Final = 8

# Each index, and the built-in that says where the draw starts it.
_BASES: Final = {"InstanceIndex": "BaseInstance", "VertexIndex": "BaseVertex"}
# The modes that change nothing in WGSL, or that the hooks and the printer see to.
_KNOWN_MODES: Final = """
    OriginUpperLeft OriginLowerLeft DepthReplacing DepthGreater DepthLess DepthUnchanged EarlyFragmentTests Xfb
"""


def wrap_interface(module: Module, report: Report) -> Wrapped:
    entry = module.entry_points[0]
    if entry.stage is Stage.VERT:
        builtin_variable(module, Space.OUTPUT, "Position", vector(F32, 4))
        _count_from_zero(module, report)
    _check_modes(module, report)
    return wrap_entry_point(module, report, _Hooks(report, entry.stage))


def _count_from_zero(module: Module, report: Report) -> None:
    """OpenGL's and Direct3D's instance numbers are the index less its base, and WGSL cannot read the base."""

    def subtract(builder: Builder, inst: Inst) -> Value | None:
        index = _loaded_builtin(inst.args[0])
        if index not in _BASES or _loaded_builtin(inst.args[1]) != _BASES[index]:
            return None
        _warn_of_base(report, inst.pos, index)
        return inst.args[0]

    if any(variable.decorations.builtin in _BASES.values() for variable in module.entry_points[0].interface):
        for function in module.functions:
            rewrite(function, {ops.SUB: subtract})
            remove_dead_code(function)


def _warn_of_base(report: Report, pos: int, index: str) -> None:
    what = "instance" if index.startswith("Instance") else "vertex"
    warning = report.warning("draw-base", pos, f"in WGSL this number counts from the draw's first {what}, not from 0")
    warning.hint(f"draw with a first {what} of 0")


def _loaded_builtin(value: Value) -> str:
    if isinstance(value, Inst) and value.op is ops.LOAD and isinstance(value.args[0], Variable):
        return value.args[0].decorations.builtin
    return ""


def _check_modes(module: Module, report: Report) -> None:
    entry = module.entry_points[0]
    pos = entry.function.pos
    for mode in entry.modes:
        if mode not in _KNOWN_MODES.split():
            lacks(report, "mode", pos, f"execution mode like {mode}")
    if "Xfb" in entry.modes:
        report.warning("transform-feedback", pos, "WebGPU has no transform feedback, so these outputs are not captured")
    if "EarlyFragmentTests" in entry.modes and _shows_when_tests_run(module):
        lacks(report, "early-fragment-tests", pos, "way to force the depth and stencil tests to run before the shader")


def _shows_when_tests_run(module: Module) -> bool:
    if any(each.space is Space.OUTPUT and each.decorations.builtin for each in module.entry_points[0].interface):
        return True
    code = [inst for function in module.functions for inst in instructions(function.body)]
    return any(inst.op in (ops.DISCARD, ops.DEMOTE) or written_resource(inst) is not None for inst in code)


@final
class _Hooks(Hooks):
    required: tuple[str, ...] = ("Position",)
    keeps_unused_inputs = False

    def __init__(self, report: Report, stage: Stage) -> None:
        self._report = report
        self._stage = stage

    def place(self, variable: Variable) -> Place:
        builtin, type, pos = variable.decorations.builtin, variable.pointee, variable.pos
        if builtin == "PointSize":
            self._report.warning("point-size", pos, "WebGPU draws every point one pixel wide, whatever size is written")
            return Place.DROP
        if builtin.startswith("Subgroup") and self._stage is Stage.VERT:
            lacks(self._report, "subgroups", pos, "subgroups in vertex shaders")
        elif (variable.space, builtin) not in _BUILTINS:
            lacks(self._report, "built-in", pos, f"built-in {variable.space} like {builtin}")
        elif builtin == "ClipDistance" and isinstance(type, Array) and type.length > _MOST_CLIP_DISTANCES:
            lacks(self._report, "built-in", pos, f"more than {_MOST_CLIP_DISTANCES} clip distances")
        elif builtin == "InstanceId":
            _warn_of_base(self._report, pos, builtin)
        return Place.MEMBER if variable.space is Space.OUTPUT else Place.PARAMETER

    def carriers(self, variable: Variable, type: Type) -> list[Type]:
        if variable.decorations.builtin == "SampleMask":
            return [U32]
        return [with_scalar(type, U32) if type.is_integer else type]


def directives_of(wrapped: Wrapped) -> list[str]:
    """What the interface needs enabled."""
    everything = [*[member.decorations for member in wrapped.members], *wrapped.parameters.values()]
    lines = [line for each in everything for line in _DIRECTIVES.get(each.builtin, [])]
    return [*lines, "enable dual_source_blending;"] if blends_two_sources(wrapped) else lines


def blends_two_sources(wrapped: Wrapped) -> bool:
    return any(member.decorations.index > 0 for member in wrapped.members)


def builtin_attributes(space: Space, decorations: Decorations) -> str:
    is_invariant = decorations.builtin == "Position" and decorations.flags & INVARIANT
    return f"@builtin({_BUILTINS[space, decorations.builtin]})" + (" @invariant" if is_invariant else "")


def member_attributes(member: Member, stage: Stage, is_dual_source: bool) -> str:
    decorations = member.decorations
    if decorations.builtin:
        return builtin_attributes(member.space, decorations)
    location = f"@location({decorations.location})"
    if (stage is Stage.VERT) == (member.space is Space.OUTPUT):
        return location + _interpolation(decorations.flags, member.type)
    is_blended = is_dual_source and member.space is Space.OUTPUT
    return f"{location} @blend_src({max(decorations.index, 0)})" if is_blended else location


def _interpolation(flags: int, type: Type) -> str:
    if flags & FLAT or type.is_integer:
        return " @interpolate(flat)"
    sampling = ", sample" if flags & SAMPLE else ", centroid" if flags & CENTROID else ""
    if flags & NOPERSPECTIVE:
        return f" @interpolate(linear{sampling})"
    return f" @interpolate(perspective{sampling})" if sampling else ""
