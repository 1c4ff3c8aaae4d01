"""The inputs and outputs of a stage: which built-ins Metal has, and the attributes of each member and parameter."""

from __future__ import annotations

from functools import cache
from typing import Final, final

from shadeloom.ir import ops
from shadeloom.ir.builder import Builder
from shadeloom.ir.module import Inst, Module, Stage, Variable
from shadeloom.ir.op import READS
from shadeloom.ir.walk import reached_globals
from shadeloom.msl.versions import Version
from shadeloom.passes.stage_io import Hooks, Member, Place, builtin_variable, split_builtin_blocks, wrap_entry_point
from shadeloom.text.intrinsics import intrinsic
from shadeloom.types.constants import constant
from shadeloom.types.core import (
    BOOL,
    F32,
    I32,
    U32,
    Array,
    Kind,
    Space,
    Struct,
    Type,
    Value,
    pointer,
    vector,
    without_arrays,
)
from shadeloom.types.decorations import CENTROID, FLAT, INVARIANT, NOPERSPECTIVE, SAMPLE, Decorations

# By SPIR-V's name: the attribute, and after `@` the first version that has it.
_BUILTINS: Final = {
    (Stage.VERT, Space.INPUT): """VertexIndex=vertex_id VertexId=vertex_id InstanceIndex=instance_id
        BaseVertex=base_vertex BaseInstance=base_instance ViewIndex=amplification_id@2.3""",
    (Stage.VERT, Space.OUTPUT): """Position=position PointSize=point_size ClipDistance=clip_distance
        Layer=render_target_array_index ViewportIndex=viewport_array_index""",
    (Stage.FRAG, Space.INPUT): """FragCoord=position FrontFacing=front_facing PointCoord=point_coord SampleId=sample_id
        SampleMask=sample_mask Layer=render_target_array_index ViewportIndex=viewport_array_index
        PrimitiveId=primitive_id@2.2 BaryCoordKHR=barycentric_coord@2.2 ViewIndex=amplification_id@2.3
        BaryCoordNoPerspKHR=barycentric_coord@2.2 SubgroupSize=threads_per_simdgroup@2.2
        SubgroupLocalInvocationId=thread_index_in_simdgroup@2.2""",
    (Stage.FRAG, Space.OUTPUT): "FragDepth=depth SampleMask=sample_mask FragStencilRefEXT=stencil@2.1",
    (Stage.COMP, Space.INPUT): """GlobalInvocationId=thread_position_in_grid NumWorkgroups=threadgroups_per_grid
        LocalInvocationId=thread_position_in_threadgroup LocalInvocationIndex=thread_index_in_threadgroup
        WorkgroupId=threadgroup_position_in_grid SubgroupSize=threads_per_simdgroup
        SubgroupLocalInvocationId=thread_index_in_simdgroup NumSubgroups=simdgroups_per_threadgroup
        SubgroupId=simdgroup_index_in_threadgroup""",
}
_DEPTH_MODES: Final = {"DepthGreater": "greater", "DepthLess": "less"}
_LOCATIONS: Final = {(Stage.VERT, Space.INPUT): ("attribute", 31), (Stage.FRAG, Space.OUTPUT): ("color", 8)}

# Metal measures an offset from the pixel's corner, in sixteenths. This is the last step before the centre.
_PIXEL_CENTRE: Final = 0.4375
_SAMPLE_POSITION: Final = intrinsic("get_sample_position({0})")
_IS_HELPER: Final = intrinsic("simd_is_helper_thread()", READS)
_COMPUTED: Final = frozenset(["InstanceId", "SamplePosition", "HelperInvocation", "DeviceIndex"])


@cache
def _builtin_rows(stage: Stage, space: Space) -> dict[str, list[str]]:
    pairs = [row.split("=") for row in _BUILTINS.get((stage, space), "").split()]
    return {name: attribute.split("@") for name, attribute in pairs}


@final
class Interface(Hooks):
    """Wraps the entry point when it is made. `interpolants` has the inputs that the code interpolates itself."""

    required: tuple[str, ...] = ("Position",)
    keeps_unused_inputs = False
    clears_outputs = True

    def __init__(self, module: Module, version: Version) -> None:
        self._module = module
        self._entry = module.entry_points[0]
        self._version = version
        self.interpolants: set[int] = set()
        split_builtin_blocks(module)
        if not _COMPUTED.isdisjoint([variable.decorations.builtin for variable in self._entry.interface]):
            self._compute_builtins()
        if self._entry.stage is Stage.VERT and any(each.space is Space.OUTPUT for each in self._entry.interface):
            builtin_variable(module, Space.OUTPUT, "Position", vector(F32, 4))
        self.wrapped = wrap_entry_point(module, version.report, self)
        for member in self.wrapped.members:
            self._check(member)

    def _compute_builtins(self) -> None:
        """Those that Metal has no attribute for become private variables, which the entry point sets first."""
        main = self._entry.function
        reached = reached_globals(main)
        rest, main.body.insts = main.body.insts, []
        builder = Builder(main.body)
        builder.pos = main.pos
        for variable in [each for each in self._entry.interface if each in reached and each.space is Space.INPUT]:
            value = self._computed(builder, variable)
            if value is not None:
                self._entry.interface.remove(variable)
                variable.type = pointer(Space.PRIVATE, variable.pointee)
                variable.decorations = Decorations()
                builder.store(variable, value)
        main.body.insts += rest

    def _computed(self, builder: Builder, variable: Variable) -> Value | None:
        def builtin(name: str) -> Value:
            return builder.convert(builder.load(builtin_variable(self._module, Space.INPUT, name, I32)), U32)

        name = variable.decorations.builtin
        if name == "InstanceId":
            index = builder.binary(ops.SUB, builtin("InstanceIndex"), builtin("BaseInstance"))
            return builder.convert(index, variable.pointee)
        if name == "SamplePosition":
            return builder.add(_SAMPLE_POSITION, variable.pointee, [builtin("SampleId")])
        if name == "HelperInvocation":
            self._version.need("2.3", variable.pos, "way to tell a helper invocation")
            return builder.add(_IS_HELPER, BOOL, [])
        return constant(variable.pointee, 0) if name == "DeviceIndex" else None

    def _builtin(self, space: Space, name: str) -> list[str]:
        """The attribute and perhaps its version; empty if there is none."""
        return _builtin_rows(self._entry.stage, space).get(name, [])

    def place(self, variable: Variable) -> Place:
        name = variable.decorations.builtin
        row = self._builtin(variable.space, name)
        if not row:
            self._version.refuse("unsupported-builtin", variable.pos, f"{variable.space} like {name} in this stage")
            return Place.DROP
        if len(row) > 1:
            self._version.need(row[1], variable.pos, f"[[{row[0]}]]")
        if name == "FragDepth" and "EarlyFragmentTests" in self._entry.modes:
            return Place.DROP  # nothing reads it, and Metal would refuse it
        return Place.PARAMETER if variable.space is Space.INPUT else Place.MEMBER

    def carriers(self, variable: Variable, type: Type) -> list[Type]:
        if variable.decorations.builtin == "ClipDistance" and isinstance(type, Array):
            return [type.element] * type.length  # the printer joins them, in an array that is never a value
        element = without_arrays(type)
        return [vector(U32, element.rows) if element.is_integer else type]

    def interpolate(self, builder: Builder, inst: Inst, member: Value) -> Value | None:
        """The instruction gets the struct of inputs, and the member's index as its literal."""
        assert isinstance(member, Inst)
        inputs, index = member.args[0], member.literals[0]
        assert isinstance(inputs.type, Struct)
        if inputs.type.fields[index].decorations.flags & FLAT:
            return member
        self._version.need("2.3", inst.pos, "way to interpolate an input again")
        self.interpolants.add(index)
        where = inst.args[1:]
        if inst.op is ops.INTERPOLATE_AT_SAMPLE:
            where = [builder.convert(where[0], U32)]
        elif inst.op is ops.INTERPOLATE_AT_OFFSET:
            where = [builder.binary(ops.ADD, where[0], constant(where[0].type, _PIXEL_CENTRE))]
        if inputs.type.fields[index].decorations.flags & SAMPLE:
            self._version.refuse("unsupported-op", inst.pos, "way to interpolate a 'sample' input again")
        return builder.add(inst.op, member.type, [inputs, *where], (index,))

    def _check(self, member: Member) -> None:
        pos, decorations = member.variable.pos, member.decorations
        name, count = _LOCATIONS.get((self._entry.stage, member.space), ("", 0))
        if name and decorations.location >= count:
            self._version.refuse("unsupported-limit", pos, f"[[{name}]] above {count - 1}")
        elif member.type.bit_size == 64:
            self._version.refuse("unsupported-type", pos, "64-bit inputs or outputs")
        elif decorations.builtin == "Position" and decorations.flags & INVARIANT:
            self._version.need("2.1", pos, "[[invariant]]")

    def attributes(self, space: Space, type: Type, decorations: Decorations, is_interpolant: bool = False) -> str:
        """What stands between the double brackets."""
        if decorations.builtin:
            return self._builtin_attributes(space, decorations)
        location = decorations.location
        if (self._entry.stage, space) in _LOCATIONS:
            index = f", index({decorations.index})" if decorations.index > 0 else ""
            return f"{_LOCATIONS[self._entry.stage, space][0]}({location}){index}"
        interpolation = "" if space is Space.OUTPUT or is_interpolant else _interpolation(type, decorations.flags)
        return f"user(locn{location}){interpolation}"

    def _builtin_attributes(self, space: Space, decorations: Decorations) -> str:
        name = self._builtin(space, decorations.builtin)[0]
        if name == "depth":
            return f"depth({next((word for mode, word in _DEPTH_MODES.items() if mode in self._entry.modes), 'any')})"
        if name == "barycentric_coord":
            flags = decorations.flags | (NOPERSPECTIVE if decorations.builtin == "BaryCoordNoPerspKHR" else 0)
            return name + _interpolation(F32, flags & ~FLAT)
        return "position, invariant" if decorations.builtin == "Position" and decorations.flags & INVARIANT else name


def perspective(flags: int) -> str:
    return "no_perspective" if flags & NOPERSPECTIVE else "perspective"


def _interpolation(type: Type, flags: int) -> str:
    if flags & FLAT or type.kind is not Kind.FLOAT:
        return ", flat"
    if not flags & (SAMPLE | CENTROID | NOPERSPECTIVE):
        return ""
    return f", {'sample' if flags & SAMPLE else 'centroid' if flags & CENTROID else 'center'}_{perspective(flags)}"
