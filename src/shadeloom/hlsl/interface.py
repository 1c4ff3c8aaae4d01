"""Gives the entry function its parameters and its result, and a geometry shader its stream."""

from __future__ import annotations

from typing import Final, final

from shadeloom.hlsl.heads import Heads
from shadeloom.hlsl.models import Model
from shadeloom.hlsl.refusals import check_signatures
from shadeloom.hlsl.semantics import (
    DOMAINS,
    PASSED_ON,
    SYSTEM_VALUES,
    domain_of,
    is_between_stages,
)
from shadeloom.ir import ops
from shadeloom.ir.builder import Builder
from shadeloom.ir.module import WORKGROUP_STAGES, EntryPoint, Function, Inst, Module, Parameter, Stage, Variable
from shadeloom.ir.op import READS, WRITES
from shadeloom.ir.walk import instructions, reached_globals
from shadeloom.passes.stage_io import Hooks, Place, Wrapped, builtin_variable, wrap_entry_point
from shadeloom.text.intrinsics import intrinsic
from shadeloom.types.constants import constant, uint_constant
from shadeloom.types.core import F32, I32, VOID, Array, Kind, Space, Type, Value, array, vector

# The type of the parameter that a geometry shader emits through.
STREAM: Final = Type(Kind.FOREIGN, "stream")

# By execution mode: the keyword, and the count of vertices.
INPUT_PRIMITIVES: Final = {
    "InputPoints": ("point", 1),
    "InputLines": ("line", 2),
    "InputLinesAdjacency": ("lineadj", 4),
    "Triangles": ("triangle", 3),
    "InputTrianglesAdjacency": ("triangleadj", 6),
}

_APPEND: Final = intrinsic("{1}.Append({0})", READS | WRITES)
_RESTART_STRIP: Final = intrinsic("{0}.RestartStrip()", WRITES)
_AT_VERTEX: Final = intrinsic("GetAttributeAtVertex({0}, {1})")
_INTERPOLATIONS: Final = {
    ops.INTERPOLATE_AT_CENTROID: intrinsic("EvaluateAttributeCentroid({0})"),
    ops.INTERPOLATE_AT_SAMPLE: intrinsic("EvaluateAttributeAtSample({0}, {1})"),
    ops.INTERPOLATE_AT_OFFSET: intrinsic("EvaluateAttributeSnapped({0}, {1})"),
}
_SNAPS_IN_A_PIXEL: Final = 16
_POSITION: Final = vector(F32, 4)
_REQUIRED: Final = ("Position", "FragCoord", "TessLevelOuter", "TessLevelInner")
_BETWEEN_STAGES: Final = {
    stage: tuple([side for side in (Space.INPUT, Space.OUTPUT) if is_between_stages(stage, side)]) for stage in Stage
}


def input_primitive(entry: EntryPoint) -> tuple[str, int]:
    return next((INPUT_PRIMITIVES[mode] for mode in entry.modes if mode in INPUT_PRIMITIVES), ("point", 1))


def wrap_interface(module: Module, model: Model, heads: Heads) -> Wrapped:
    entry = module.entry_points[0]
    if "Xfb" in entry.modes:
        message = "HLSL cannot say which outputs are captured: describe the stream output when making the pipeline"
        model.report.warning("transform-feedback", entry.function.pos, message)
    if entry.stage is Stage.TESC or entry.stage is Stage.TESE:
        from shadeloom.hlsl.extended.tessellation import wrap_tessellation

        wrapped = wrap_tessellation(module, model, heads)
    elif entry.stage is Stage.TASK or entry.stage is Stage.MESH:
        from shadeloom.hlsl.extended.meshes import wrap_mesh_stage

        wrapped = wrap_mesh_stage(module, model, heads)
    else:
        wrapped = wrap_entry_point(module, model.report, StageHooks(module, model))
    check_signatures(entry, wrapped, model)
    if entry.stage is Stage.GEOM:
        _pass_stream(module)
    return wrapped


@final
class StageHooks(Hooks):
    clears_outputs = True

    def __init__(self, module: Module, model: Model) -> None:
        self.model = model
        self.entry = entry = module.entry_points[0]
        self.widened = _BETWEEN_STAGES[entry.stage]
        self.required = _REQUIRED
        if entry.stage is Stage.FRAG:
            inputs = [variable.decorations.builtin for variable in entry.interface if variable.space is Space.INPUT]
            if inputs:
                builtin_variable(module, Space.INPUT, "FragCoord", _POSITION)
            self.required += tuple([name for name in inputs if name in PASSED_ON])
        if entry.stage is Stage.GEOM:
            builtin_variable(module, Space.INPUT, "Position", array(_POSITION, input_primitive(entry)[1]))
        if Space.OUTPUT in self.widened:
            builtin_variable(module, Space.OUTPUT, "Position", _POSITION)

    def place(self, variable: Variable) -> Place:
        builtin = variable.decorations.builtin
        value = SYSTEM_VALUES.get(builtin)
        if builtin == "PointSize" and variable.space is Space.OUTPUT:
            message = "Direct3D draws a point as one pixel, so gl_PointSize has no effect"
            self.model.report.warning("point-size", variable.pos, message).hint("draw a quad for each point")
            return Place.DROP
        if builtin == "FragDepth" and "EarlyFragmentTests" in self.entry.modes:
            return Place.DROP  # the depth has been written by then
        if builtin == "TessLevelInner" and "Isolines" in self.entry.modes:
            return Place.DROP
        if value is None or self.entry.stage not in value.stages[variable.space]:
            self.model.refuse("unsupported-builtin", variable.pos, f"the built-in {variable.space} {builtin}")
            return Place.DROP
        self.model.require(value.model, variable.pos, f"the built-in {builtin}")
        is_loose = self.entry.stage in WORKGROUP_STAGES or self.entry.stage is Stage.TESE
        return Place.PARAMETER if is_loose and variable.space is Space.INPUT else Place.MEMBER

    def carriers(self, variable: Variable, type: Type) -> list[Type]:
        builtin = variable.decorations.builtin
        if builtin.startswith("Tess"):
            return [_tessellation_carrier(builtin, domain_of(self.entry))]
        carrier = SYSTEM_VALUES[builtin].type
        if carrier is not None:
            return [carrier]
        assert isinstance(type, Array)
        return [vector(F32, min(type.length - start, 4)) for start in range(0, type.length, 4)]

    def arriving(self, builder: Builder, variable: Variable, value: Value) -> Value:
        """SV_Position has the clip-space w, and gl_FragCoord its reciprocal."""
        if variable.decorations.builtin != "FragCoord":
            return value
        reciprocal = builder.binary(ops.DIV, constant(F32, 1), builder.extract(value, 3))
        return builder.emit(ops.CONSTRUCT, value.type, [builder.slice(value, 0, 3), reciprocal])

    def interpolate(self, builder: Builder, inst: Inst, member: Value) -> Value:
        args = [member, *inst.args[1:]]
        if inst.op is ops.INTERPOLATE_AT_OFFSET:
            scaled = builder.binary(ops.MUL, args[1], constant(args[1].type, _SNAPS_IN_A_PIXEL))
            snapped = builder.convert(builder.unary(ops.FLOOR, scaled), I32)
            limits = [constant(snapped.type, limit) for limit in (-_SNAPS_IN_A_PIXEL // 2, _SNAPS_IN_A_PIXEL // 2 - 1)]
            args[1] = builder.emit(ops.CLAMP, snapped.type, [snapped, *limits])
        return builder.add(_INTERPOLATIONS[inst.op], member.type, args)

    def at_vertex(self, builder: Builder, member: Value, vertex: int) -> Value:
        self.model.require(61, builder.pos, "an input that is not interpolated")
        return builder.add(_AT_VERTEX, member.type, [member, uint_constant(vertex)])

    def emit(self, builder: Builder, inst: Inst, outputs: Value) -> None:
        builder.add(_APPEND, VOID, [outputs])


def _tessellation_carrier(builtin: str, mode: str) -> Type:
    if builtin == "TessCoord":
        return vector(F32, 3 if mode == "Triangles" else 2)
    count = DOMAINS[mode].edges if builtin == "TessLevelOuter" else DOMAINS[mode].insides
    return array(F32, count) if count > 1 else F32


def _pass_stream(module: Module) -> None:
    """Each function that emits, itself or through calls, takes the stream as its last parameter."""
    emitters: set[Value] = {module.entry_points[0].function}
    for function in module.functions:
        if any(inst.op is _APPEND or inst.op is ops.END_PRIMITIVE for inst in instructions(function.body)):
            emitters.add(function)
    takers: list[Function] = [function for function in module.functions if reached_globals(function) & emitters]
    for function in takers:
        stream = Parameter("stream", STREAM)
        function.parameters.append(stream)
        for inst in instructions(function.body):
            if inst.op is ops.END_PRIMITIVE:
                inst.op, inst.args = _RESTART_STRIP, [stream]
            elif inst.op is _APPEND or (inst.op is ops.CALL and inst.args[0] in takers):
                inst.args.append(stream)
