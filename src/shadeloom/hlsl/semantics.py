"""The semantics of stage variables, and the order in which a struct declares them.

Direct3D links two stages by the registers of their signatures, which a compiler hands out in order of declaration, and
packs where it can. So that stages compiled apart still link, a struct that passes between stages always starts with
SV_Position, and then has four components for each location up to its last, used or not. Other system values follow.
A patch's constants start with the tessellation levels instead.
"""

from __future__ import annotations

from typing import Final, final

from shadeloom.ir.module import EntryPoint, Stage
from shadeloom.passes.stage_io.members import Member
from shadeloom.types.core import BOOL, F32, U32, Kind, Space, Type, array, vector
from shadeloom.types.decorations import (
    CENTROID,
    FLAT,
    INVARIANT,
    NOPERSPECTIVE,
    PATCH,
    PER_PRIMITIVE,
    PRECISE,
    SAMPLE,
    UNINTERPOLATED,
    Decorations,
)

REGISTERS: Final = 32  # in a signature
MOST_CONTROL_POINTS: Final = 32


@final
class SystemValue:
    """`stages` has those that can read it and those that can write it. Without a `type`, it is an array of floats."""

    def __init__(self, semantic: str, type: Type | None, readers: str, writers: str = "", model: int = 50) -> None:
        self.semantic = semantic
        self.type = type
        self.stages = {Space.INPUT: readers.split(), Space.OUTPUT: writers.split()}
        self.model = model


@final
class Domain:
    """What a patch is cut up as: HLSL's word, and the counts of outer and inner tessellation levels."""

    def __init__(self, name: str, edges: int, insides: int) -> None:
        self.name = name
        self.edges = edges
        self.insides = insides


# By execution mode.
DOMAINS: Final = {"Triangles": Domain("tri", 3, 1), "Quads": Domain("quad", 4, 2), "Isolines": Domain("isoline", 2, 0)}

_LAST_STAGES: Final = "vert tese geom mesh"  # before the rasteriser
_GROUP_STAGES: Final = "comp task mesh"

# By SPIR-V's names, in the order of a signature: what a stage passes on comes before what the rasteriser adds.
SYSTEM_VALUES: Final = {
    "TessLevelOuter": SystemValue("SV_TessFactor", array(F32, 4), "tese", "tesc"),
    "TessLevelInner": SystemValue("SV_InsideTessFactor", array(F32, 2), "tese", "tesc"),
    "Position": SystemValue("SV_Position", vector(F32, 4), "tesc tese geom", f"tesc {_LAST_STAGES}"),
    "FragCoord": SystemValue("SV_Position", vector(F32, 4), "frag"),
    "ClipDistance": SystemValue("SV_ClipDistance", None, "tesc tese geom frag", f"tesc {_LAST_STAGES}"),
    "CullDistance": SystemValue("SV_CullDistance", None, "tesc tese geom frag", f"tesc {_LAST_STAGES}"),
    "Layer": SystemValue("SV_RenderTargetArrayIndex", U32, "frag", _LAST_STAGES),
    "ViewportIndex": SystemValue("SV_ViewportArrayIndex", U32, "frag", _LAST_STAGES),
    "PrimitiveId": SystemValue("SV_PrimitiveID", U32, "tesc tese geom frag", "geom mesh"),
    "CullPrimitiveEXT": SystemValue("SV_CullPrimitive", BOOL, "", "mesh"),
    "PrimitiveShadingRateKHR": SystemValue("SV_ShadingRate", U32, "", "vert geom mesh", 64),
    "ShadingRateKHR": SystemValue("SV_ShadingRate", U32, "frag", "", 64),
    "VertexIndex": SystemValue("SV_VertexID", U32, "vert"),
    "VertexId": SystemValue("SV_VertexID", U32, "vert"),
    "InstanceIndex": SystemValue("SV_InstanceID", U32, "vert"),
    "InstanceId": SystemValue("SV_InstanceID", U32, "vert"),
    "InvocationId": SystemValue("SV_GSInstanceID", U32, "geom"),
    "ViewIndex": SystemValue("SV_ViewID", U32, "vert tesc tese geom mesh frag", "", 61),
    "TessCoord": SystemValue("SV_DomainLocation", vector(F32, 3), "tese"),
    "BaryCoordKHR": SystemValue("SV_Barycentrics", vector(F32, 3), "frag", "", 61),
    "BaryCoordNoPerspKHR": SystemValue("SV_Barycentrics1", vector(F32, 3), "frag", "", 61),
    "FrontFacing": SystemValue("SV_IsFrontFace", BOOL, "frag"),
    "SampleId": SystemValue("SV_SampleIndex", U32, "frag"),
    "SampleMask": SystemValue("SV_Coverage", U32, "frag", "frag"),
    "FragDepth": SystemValue("SV_Depth", F32, "", "frag"),
    "FragStencilRefEXT": SystemValue("SV_StencilRef", U32, "", "frag", 51),
    "WorkgroupId": SystemValue("SV_GroupID", vector(U32, 3), _GROUP_STAGES),
    "LocalInvocationId": SystemValue("SV_GroupThreadID", vector(U32, 3), _GROUP_STAGES),
    "GlobalInvocationId": SystemValue("SV_DispatchThreadID", vector(U32, 3), _GROUP_STAGES),
    "LocalInvocationIndex": SystemValue("SV_GroupIndex", U32, _GROUP_STAGES),
}

# What takes a register in a signature, so that the next stage must declare it to find what follows.
PASSED_ON: Final = ("ClipDistance", "CullDistance", "Layer", "ViewportIndex")

_RANKS: Final = {builtin: rank for rank, builtin in enumerate(SYSTEM_VALUES)}

_LEADING: Final = ("SV_Position", "SV_TessFactor", "SV_InsideTessFactor")
_NOT_INTERPOLATED: Final = FLAT | PER_PRIMITIVE | UNINTERPOLATED
_INTERPOLATION: Final = {NOPERSPECTIVE: "noperspective ", CENTROID: "centroid ", SAMPLE: "sample "}


def domain_of(entry: EntryPoint) -> str:
    """The mode of a tessellation stage that is in DOMAINS, or nothing."""
    return next((mode for mode in entry.modes if mode in DOMAINS), "")


def is_between_stages(stage: Stage, space: Space) -> bool:
    if stage is Stage.VERT or stage is Stage.MESH:
        return space is Space.OUTPUT
    return space is Space.INPUT if stage is Stage.FRAG else stage is not Stage.COMP and stage is not Stage.TASK


def semantic(stage: Stage, space: Space, decorations: Decorations, part: int = 0) -> str:
    if decorations.builtin:
        value = SYSTEM_VALUES[decorations.builtin]
        return value.semantic + (str(part) if value.type is None else "")
    if stage is Stage.FRAG and space is Space.OUTPUT:
        return f"SV_Target{decorations.location + max(decorations.index, 0)}"
    return f"{located_semantic(decorations)}{decorations.location}"


def located_semantic(decorations: Decorations) -> str:
    return "PATCH" if decorations.flags & PATCH else "TEXCOORD"


def qualifiers(stage: Stage, member: Member) -> str:
    """With a space after each."""
    flags = member.decorations.flags
    text = "precise " if member.space is Space.OUTPUT and flags & (INVARIANT | PRECISE) else ""
    if not is_between_stages(stage, member.space) or flags & PATCH or member.decorations.builtin == "TessCoord":
        return text
    if member.decorations.builtin == "BaryCoordNoPerspKHR":
        flags |= NOPERSPECTIVE
    if not member.decorations.builtin and (flags & _NOT_INTERPOLATED or member.type.kind is not Kind.FLOAT):
        return text + "nointerpolation "
    if member.type.kind is not Kind.FLOAT:
        return text
    if flags & SAMPLE:
        flags &= ~CENTROID
    if not flags & (NOPERSPECTIVE | CENTROID | SAMPLE):
        return text
    return text + "".join([word for flag, word in _INTERPOLATION.items() if flags & flag])


def signature(stage: Stage, members: list[Member]) -> list[Member | int]:
    """The members of one struct in their order. A number stands for a location that only takes its register."""
    located = [member for member in members if not member.decorations.builtin]
    system = [member for member in members if member.decorations.builtin]
    if len(system) > 1:
        system.sort(key=_rank)
    is_primitive = stage is Stage.MESH and members[0].decorations.flags & PER_PRIMITIVE != 0
    if is_primitive or not is_between_stages(stage, members[0].space):
        return [*located, *system]
    first = [member for member in system if SYSTEM_VALUES[member.decorations.builtin].semantic in _LEADING]
    count = 0
    for member in located:
        count = max(count, member.decorations.location + 1)
    if count + sum(member.type.locations for member in system) > REGISTERS:
        return [*first, *located, *system[len(first) :]]
    middle: list[Member | int] = list(range(count))
    for member in located:
        middle[member.decorations.location] = member
    return [*first, *middle, *system[len(first) :]]


def _rank(member: Member) -> int:
    return _RANKS[member.decorations.builtin]
