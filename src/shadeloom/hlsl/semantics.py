"""The semantics of stage variables, and the order in which a struct declares them.

Direct3D links two stages by the registers of their signatures, which a compiler hands out in order of declaration, and
packs where it can. So that stages compiled apart still link, a struct that passes between stages always starts with
SV_Position, and then has four components for each location up to its last, used or not. Other system values follow.
"""

from __future__ import annotations

from typing import Final, final

from shadeloom.ir.module import Stage
from shadeloom.passes.stage_io import Member
from shadeloom.types.core import BOOL, F32, U32, Kind, Space, Type, vector
from shadeloom.types.decorations import CENTROID, FLAT, INVARIANT, NOPERSPECTIVE, PRECISE, SAMPLE, Decorations

REGISTERS: Final = 32  # in a signature


@final
class SystemValue:
    """`stages` has those that can read it and those that can write it. Without a `type`, it is an array of floats."""

    def __init__(self, semantic: str, type: Type | None, readers: str, writers: str = "", model: int = 50) -> None:
        self.semantic = semantic
        self.type = type
        self.stages = {Space.INPUT: readers.split(), Space.OUTPUT: writers.split()}
        self.model = model


# By SPIR-V's names, in the order of a signature: what a stage passes on comes before what the rasteriser adds.
SYSTEM_VALUES: Final = {
    "Position": SystemValue("SV_Position", vector(F32, 4), "geom", "vert geom"),
    "FragCoord": SystemValue("SV_Position", vector(F32, 4), "frag"),
    "ClipDistance": SystemValue("SV_ClipDistance", None, "geom frag", "vert geom"),
    "CullDistance": SystemValue("SV_CullDistance", None, "geom frag", "vert geom"),
    "Layer": SystemValue("SV_RenderTargetArrayIndex", U32, "frag", "vert geom"),
    "ViewportIndex": SystemValue("SV_ViewportArrayIndex", U32, "frag", "vert geom"),
    "PrimitiveId": SystemValue("SV_PrimitiveID", U32, "geom frag", "geom"),
    "PrimitiveShadingRateKHR": SystemValue("SV_ShadingRate", U32, "", "vert geom", 64),
    "ShadingRateKHR": SystemValue("SV_ShadingRate", U32, "frag", "", 64),
    "VertexIndex": SystemValue("SV_VertexID", U32, "vert"),
    "VertexId": SystemValue("SV_VertexID", U32, "vert"),
    "InstanceIndex": SystemValue("SV_InstanceID", U32, "vert"),
    "InstanceId": SystemValue("SV_InstanceID", U32, "vert"),
    "InvocationId": SystemValue("SV_GSInstanceID", U32, "geom"),
    "ViewIndex": SystemValue("SV_ViewID", U32, "vert geom frag", "", 61),
    "FrontFacing": SystemValue("SV_IsFrontFace", BOOL, "frag"),
    "SampleId": SystemValue("SV_SampleIndex", U32, "frag"),
    "SampleMask": SystemValue("SV_Coverage", U32, "frag", "frag"),
    "FragDepth": SystemValue("SV_Depth", F32, "", "frag"),
    "FragStencilRefEXT": SystemValue("SV_StencilRef", U32, "", "frag", 51),
    "WorkgroupId": SystemValue("SV_GroupID", vector(U32, 3), "comp"),
    "LocalInvocationId": SystemValue("SV_GroupThreadID", vector(U32, 3), "comp"),
    "GlobalInvocationId": SystemValue("SV_DispatchThreadID", vector(U32, 3), "comp"),
    "LocalInvocationIndex": SystemValue("SV_GroupIndex", U32, "comp"),
}

# What takes a register in a signature, so that the next stage must declare it to find what follows.
PASSED_ON: Final = ("ClipDistance", "CullDistance", "Layer", "ViewportIndex")

_INTERPOLATION: Final = {NOPERSPECTIVE: "noperspective ", CENTROID: "centroid ", SAMPLE: "sample "}


def is_between_stages(stage: Stage, space: Space) -> bool:
    return stage is Stage.GEOM or (stage, space) in ((Stage.VERT, Space.OUTPUT), (Stage.FRAG, Space.INPUT))


def semantic(stage: Stage, space: Space, decorations: Decorations, part: int = 0) -> str:
    if decorations.builtin:
        value = SYSTEM_VALUES[decorations.builtin]
        return value.semantic + (str(part) if value.type is None else "")
    if stage is Stage.FRAG and space is Space.OUTPUT:
        return f"SV_Target{decorations.location + max(decorations.index, 0)}"
    return f"TEXCOORD{decorations.location}"


def qualifiers(stage: Stage, member: Member) -> str:
    """With a space after each."""
    flags = member.decorations.flags
    text = "precise " if member.space is Space.OUTPUT and flags & (INVARIANT | PRECISE) else ""
    if not is_between_stages(stage, member.space):
        return text
    if not member.decorations.builtin and (flags & FLAT or member.type.kind is not Kind.FLOAT):
        return text + "nointerpolation "
    if member.type.kind is not Kind.FLOAT:
        return text
    if flags & SAMPLE:
        flags &= ~CENTROID
    return text + "".join([word for flag, word in _INTERPOLATION.items() if flags & flag])


def signature(stage: Stage, members: list[Member]) -> list[Member | int]:
    """The members of one struct in their order. A number stands for a location that only takes its register."""
    order = list(SYSTEM_VALUES)
    located = [member for member in members if not member.decorations.builtin]
    system = [member for member in members if member.decorations.builtin]
    system.sort(key=lambda member: order.index(member.decorations.builtin))
    if not is_between_stages(stage, members[0].space):
        return [*located, *system]
    first = [member for member in system if SYSTEM_VALUES[member.decorations.builtin].semantic == "SV_Position"]
    by_location = {member.decorations.location: member for member in located}
    count = max(by_location, default=-1) + 1
    middle = [by_location.get(location, location) for location in range(count)]
    return [*first, *(middle if count + len(system) <= REGISTERS else located), *system[len(first) :]]
