"""Ray queries, as the methods of `RayQuery`. The numbers of flags and of kinds of intersection are Vulkan's too.

Before:
    ray_query_initialize %query, %scene, %flags, %mask, %origin, %least, %direction, %most
    %t = ray_query_t %query, #1
After:
    %ray = var RayDesc
    %ray.Origin = %origin ...
    %query.TraceRayInline(%scene, %flags, %mask, %ray)
    %t = %query.CommittedRayT()
"""

from __future__ import annotations

from typing import Final, final

from shadeloom.hlsl.models import Model
from shadeloom.hlsl.type_names import RAY_DESCRIPTION
from shadeloom.ir import ops
from shadeloom.ir.builder import Builder
from shadeloom.ir.module import Inst
from shadeloom.ir.op import READS, WRITES, Op
from shadeloom.passes.rewrite import Rule
from shadeloom.text.intrinsics import intrinsic
from shadeloom.types.core import I32, U32, VOID, Value

_RAY_MEMBERS: Final = ("Origin", "TMin", "Direction", "TMax")
_TRACE: Final = intrinsic("{0:p}.TraceRayInline({1}, {2}, {3}, {4})", READS | WRITES)


def _of_either(name: str) -> tuple[str, str]:
    return f"Candidate{name}()", f"Committed{name}()"


# An op with a literal has two methods: of the candidate intersection, and of the committed one.
_METHODS: Final[dict[Op, tuple[str, ...]]] = {
    ops.RAY_QUERY_PROCEED: ("Proceed()",),
    ops.RAY_QUERY_TERMINATE: ("Abort()",),
    ops.RAY_QUERY_GENERATE: ("CommitProceduralPrimitiveHit({1})",),
    ops.RAY_QUERY_CONFIRM: ("CommitNonOpaqueTriangleHit()",),
    ops.RAY_QUERY_T_MIN: ("RayTMin()",),
    ops.RAY_QUERY_FLAGS: ("RayFlags()",),
    ops.RAY_QUERY_WORLD_ORIGIN: ("WorldRayOrigin()",),
    ops.RAY_QUERY_WORLD_DIRECTION: ("WorldRayDirection()",),
    ops.RAY_QUERY_BOX_IS_OPAQUE: ("CandidateProceduralPrimitiveNonOpaque()",),
    ops.RAY_QUERY_TYPE: ("CandidateType()", "CommittedStatus()"),
    ops.RAY_QUERY_T: ("CandidateTriangleRayT()", "CommittedRayT()"),
    ops.RAY_QUERY_CUSTOM_INDEX: _of_either("InstanceID"),
    ops.RAY_QUERY_INSTANCE: _of_either("InstanceIndex"),
    ops.RAY_QUERY_RECORD_OFFSET: _of_either("InstanceContributionToHitGroupIndex"),
    ops.RAY_QUERY_GEOMETRY: _of_either("GeometryIndex"),
    ops.RAY_QUERY_PRIMITIVE: _of_either("PrimitiveIndex"),
    ops.RAY_QUERY_BARYCENTRICS: _of_either("TriangleBarycentrics"),
    ops.RAY_QUERY_FRONT_FACE: _of_either("TriangleFrontFace"),
    ops.RAY_QUERY_OBJECT_ORIGIN: _of_either("ObjectRayOrigin"),
    ops.RAY_QUERY_OBJECT_DIRECTION: _of_either("ObjectRayDirection"),
    ops.RAY_QUERY_OBJECT_TO_WORLD: _of_either("ObjectToWorld4x3"),
    ops.RAY_QUERY_WORLD_TO_OBJECT: _of_either("WorldToObject4x3"),
}
_LACKING: Final = {
    ops.RAY_QUERY_POSITIONS: "the positions of the triangle that a ray hits",
    ops.ACCELERATION_STRUCTURE_AT: "an acceleration structure that is reached by address",
}


@final
class RayQueries:
    """The types of a query and of an acceleration structure ask for the shader model."""

    def __init__(self, model: Model) -> None:
        self._model = model

    def rules(self) -> dict[Op, Rule]:
        rules: dict[Op, Rule] = dict.fromkeys(_METHODS, _call_method)
        return rules | dict.fromkeys(_LACKING, self._refuse) | {ops.RAY_QUERY_INITIALIZE: _initialize}

    def _refuse(self, builder: Builder, inst: Inst) -> None:
        self._model.refuse("unsupported-op", inst.pos, _LACKING[inst.op])


def _initialize(builder: Builder, inst: Inst) -> Value:
    ray = builder.var(RAY_DESCRIPTION, "ray")
    for member, value in zip(_RAY_MEMBERS, inst.args[4:], strict=True):
        builder.add(intrinsic(f"{{0}}.{member} = {{1}}", WRITES), VOID, [ray, value])
    return builder.add(_TRACE, VOID, [*inst.args[:4], ray])


def _call_method(builder: Builder, inst: Inst) -> Value:
    method = intrinsic("{0:p}." + _METHODS[inst.op][inst.literals[0] if inst.literals else 0], inst.op.effects)
    if inst.type is I32:
        return builder.convert(builder.add(method, U32, inst.args), I32)
    result = builder.add(method, inst.type, inst.args)
    return builder.unary(ops.NOT, result) if inst.op is ops.RAY_QUERY_BOX_IS_OPAQUE else result
