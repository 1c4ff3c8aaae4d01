"""Works out the built-in inputs for which Direct3D has no system value.

What only the host knows comes from a constant buffer, which a shader has only if it reads one of its members:

    cbuffer DispatchValues { uint3 num_workgroups; }            and then `int draw_index` in the mesh stages
    cbuffer DrawValues { int base_vertex; int base_instance; int draw_index; }

SV_VertexID and SV_InstanceID count from 0, where Vulkan's indices count from the bases. A shader that reads a base has
it added to the index, so that the two agree.
"""

from __future__ import annotations

from typing import Final, final

from shadeloom.hlsl.models import Model
from shadeloom.hlsl.registers import SYSTEM_VALUE_REGISTER
from shadeloom.ir import ops
from shadeloom.ir.builder import Builder
from shadeloom.ir.module import WORKGROUP_STAGES, Inst, Module, Region, Stage, Variable
from shadeloom.ir.pointers import root_of
from shadeloom.ir.walk import instructions, reached_globals
from shadeloom.passes.resources.moves import Move, apply_moves
from shadeloom.passes.stage_io import builtin_variable, split_builtin_blocks
from shadeloom.passes.stage_io.values import regroup
from shadeloom.text.intrinsics import intrinsic
from shadeloom.types.constants import constant
from shadeloom.types.core import F32, I32, U32, Field, Space, Struct, Value, array, vector
from shadeloom.types.decorations import SAMPLE, Decorations
from shadeloom.types.layouts import Layouts, Rule

_DISPATCH_VALUES: Final = {"NumWorkgroups": ("num_workgroups", vector(U32, 3))}
_MESH_VALUES: Final = {**_DISPATCH_VALUES, "DrawIndex": ("draw_index", I32)}
_DRAW_VALUES: Final = {
    "BaseVertex": ("base_vertex", I32),
    "BaseInstance": ("base_instance", I32),
    "DrawIndex": ("draw_index", I32),
}
_BASES: Final = {"VertexIndex": "BaseVertex", "VertexId": "BaseVertex", "InstanceIndex": "BaseInstance"}
_WAVE_CALLS: Final = {"SubgroupSize": "WaveGetLaneCount()", "SubgroupLocalInvocationId": "WaveGetLaneIndex()"}
_WAVE_NUMBERS: Final = ("SubgroupId", "NumSubgroups")
_FROM_OTHERS: Final = ("HelperInvocation", "SamplePosition", "PointCoord")
_INTERPOLATIONS: Final = (ops.INTERPOLATE_AT_CENTROID, ops.INTERPOLATE_AT_SAMPLE, ops.INTERPOLATE_AT_OFFSET)
_COMPUTED: Final = frozenset([*_MESH_VALUES, *_DRAW_VALUES, *_WAVE_CALLS, *_WAVE_NUMBERS, *_FROM_OTHERS])


def compute_built_ins(module: Module, model: Model) -> None:
    """Each becomes a private variable, which the entry function sets first."""
    split_builtin_blocks(module)
    entry = module.entry_points[0]
    if _COMPUTED.isdisjoint([variable.decorations.builtin for variable in entry.interface]):
        return
    reached = reached_globals(entry.function)
    inputs = [each for each in entry.interface if each.space is Space.INPUT and each in reached]
    sources = _Sources(module, model, {variable.decorations.builtin for variable in inputs})
    prologue = Builder(Region())
    homes: dict[Variable, Variable] = {}
    for variable in inputs:
        prologue.pos = variable.pos
        value = sources.value(prologue, variable)
        if value is not None:
            name = variable.name or variable.decorations.builtin
            homes[variable] = Variable(name, Space.PRIVATE, variable.pointee, Decorations(), variable.pos)
            prologue.store(homes[variable], regroup(prologue, [value], [variable.pointee])[0])
    _refuse_interpolating(module, model, homes)
    apply_moves(module, {variable: _Into(home) for variable, home in homes.items()}, {})
    still_read = {arg for inst in prologue.region.insts for arg in inst.args}
    module.variables += [*homes.values(), *[variable for variable in homes if variable in still_read]]
    entry.interface = [variable for variable in entry.interface if variable not in homes or variable in still_read]
    entry.function.body.insts[:0] = prologue.region.insts


def _refuse_interpolating(module: Module, model: Model, computed: dict[Variable, Variable]) -> None:
    for function in module.functions if module.entry_points[0].stage is Stage.FRAG else []:
        for inst in instructions(function.body):
            if inst.op in _INTERPOLATIONS and root_of(inst.args[0]) in computed:
                model.refuse("unsupported-op", inst.pos, "interpolating a built-in that Direct3D lacks")


@final
class _Into(Move):
    def __init__(self, home: Variable) -> None:
        self.home = home

    def address(self, builder: Builder, indices: list[Value]) -> Value:
        return builder.access(self.home, indices)


@final
class _Sources:
    def __init__(self, module: Module, model: Model, read: set[str]) -> None:
        self.module = module
        self.model = model
        self.read = read
        self.stage = stage = module.entry_points[0].stage
        has_groups = stage in WORKGROUP_STAGES
        self.block_name = "DispatchValues" if has_groups else "DrawValues"
        self.members = _DISPATCH_VALUES if stage is Stage.COMP else _MESH_VALUES if has_groups else _DRAW_VALUES
        self.wave_numbers: dict[str, Value] = {}
        self.buffer: Variable | None = None

    def value(self, builder: Builder, variable: Variable) -> Value | None:
        """None if a system value gives it just as it is."""
        builtin = variable.decorations.builtin
        if builtin == "NumWorkgroups" and self.stage is Stage.MESH:
            if any(each.space is Space.TASK_PAYLOAD for each in self.module.variables):
                self.model.refuse("unsupported-builtin", variable.pos, "the count of workgroups that a task started")
        if builtin in self.members:
            return self._from_host(builder, builtin)
        if _BASES.get(builtin) in self.read:
            index = builder.convert(builder.load(variable), I32)
            return builder.binary(ops.ADD, index, self._from_host(builder, _BASES[builtin]))
        if builtin in _WAVE_CALLS or (builtin in _WAVE_NUMBERS and self.stage in WORKGROUP_STAGES):
            self.model.require(60, variable.pos, f"the built-in {builtin}")
            return self._from_wave(builder, builtin)
        if builtin == "HelperInvocation":
            mask = builtin_variable(self.module, Space.INPUT, "SampleMask", array(I32, 1))
            covered = builder.load(builder.member(mask, 0))
            return builder.compare(ops.EQ, covered, constant(covered.type, 0))
        if builtin == "SamplePosition":
            position = builtin_variable(self.module, Space.INPUT, "FragCoord", vector(F32, 4))
            position.decorations.flags |= SAMPLE
            return builder.unary(ops.FRACT, builder.slice(builder.load(position), 0, 2))
        if builtin == "PointCoord":
            message = "Direct3D draws a point as one pixel, so gl_PointCoord is always (0.5, 0.5)"
            self.model.report.warning("point-size", variable.pos, message).hint("draw a quad for each point")
            return constant(vector(F32, 2), 0.5)
        return None

    def _from_wave(self, builder: Builder, builtin: str) -> Value:
        if builtin in _WAVE_CALLS:
            return builder.add(intrinsic(_WAVE_CALLS[builtin]), U32, [])
        if not self.wave_numbers:
            from shadeloom.hlsl.extended.waves import number_waves

            self.wave_numbers = number_waves(builder, self.module)
        return self.wave_numbers[builtin]

    def _from_host(self, builder: Builder, builtin: str) -> Inst:
        if self.buffer is None:
            block = Struct(self.block_name, [Field(name, type) for name, type in self.members.values()], True)
            decorations = Decorations()
            decorations.binding = SYSTEM_VALUE_REGISTER
            self.buffer = Variable("", Space.UNIFORM, Layouts().of(block, Rule.STD140).type, decorations, builder.pos)
            self.module.variables.append(self.buffer)
        return builder.load(builder.member(self.buffer, list(self.members).index(builtin)))
