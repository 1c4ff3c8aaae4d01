"""The instruction for each op that belongs to a feature. Both the reader and the writer go by these rows.

A row has the op, a letter for each of the instruction's operands, and the instruction's name without its `Op`. Where
that depends on the first operand, a common start comes first, and then the ends for floats, ints, uints and bools.

    _   the op's next operand        #   its next literal                     S   the scope of a subgroup
    *   all its other operands       $   the same, as the id of a constant    M   optional memory operands
"""

from __future__ import annotations

from functools import cache
from typing import Final, final

from shadeloom.ir.op import BY_NAME, Op
from shadeloom.types.core import CooperativeMatrix, Kind, Value

_ROWS: Final = """
subgroup_elect             S      GroupNonUniformElect
subgroup_all_equal         S*     GroupNonUniformAllEqual
subgroup_broadcast         S*     GroupNonUniformBroadcast
subgroup_broadcast_first   S*     GroupNonUniformBroadcastFirst
subgroup_ballot            S*     GroupNonUniformBallot
subgroup_inverse_ballot    S*     GroupNonUniformInverseBallot
ballot_bit                 S*     GroupNonUniformBallotBitExtract
ballot_count               S#*    GroupNonUniformBallotBitCount
ballot_find_lsb            S*     GroupNonUniformBallotFindLSB
ballot_find_msb            S*     GroupNonUniformBallotFindMSB
subgroup_shuffle           S*     GroupNonUniformShuffle
subgroup_shuffle_xor       S*     GroupNonUniformShuffleXor
subgroup_shuffle_up        S*     GroupNonUniformShuffleUp
subgroup_shuffle_down      S*     GroupNonUniformShuffleDown
subgroup_rotate            S*     GroupNonUniformRotateKHR
subgroup_add               S#*    GroupNonUniform FAdd IAdd IAdd -
subgroup_mul               S#*    GroupNonUniform FMul IMul IMul -
subgroup_min               S#*    GroupNonUniform FMin SMin UMin -
subgroup_max               S#*    GroupNonUniform FMax SMax UMax -
subgroup_and               S#*    GroupNonUniform - BitwiseAnd BitwiseAnd LogicalAnd
subgroup_or                S#*    GroupNonUniform - BitwiseOr BitwiseOr LogicalOr
subgroup_xor               S#*    GroupNonUniform - BitwiseXor BitwiseXor LogicalXor
quad_broadcast             S*     GroupNonUniformQuadBroadcast
quad_swap                  S_$    GroupNonUniformQuadSwap
quad_all                   *      GroupNonUniformQuadAllKHR
quad_any                   *      GroupNonUniformQuadAnyKHR
set_mesh_outputs           *      SetMeshOutputsEXT
emit_mesh_tasks            *      EmitMeshTasksEXT
acceleration_structure_at  *      ConvertUToAccelerationStructureKHR
trace_ray                  *      TraceRayKHR
execute_callable           *      ExecuteCallableKHR
report_intersection        *      ReportIntersectionKHR
ignore_intersection        *      IgnoreIntersectionKHR
terminate_ray              *      TerminateRayKHR
ray_query_initialize       *      RayQueryInitializeKHR
ray_query_proceed          *      RayQueryProceedKHR
ray_query_terminate        *      RayQueryTerminateKHR
ray_query_generate         *      RayQueryGenerateIntersectionKHR
ray_query_confirm          *      RayQueryConfirmIntersectionKHR
ray_query_t_min            *      RayQueryGetRayTMinKHR
ray_query_flags            *      RayQueryGetRayFlagsKHR
ray_query_world_origin     *      RayQueryGetWorldRayOriginKHR
ray_query_world_direction  *      RayQueryGetWorldRayDirectionKHR
ray_query_box_is_opaque    *      RayQueryGetIntersectionCandidateAABBOpaqueKHR
ray_query_type             _$     RayQueryGetIntersectionTypeKHR
ray_query_t                _$     RayQueryGetIntersectionTKHR
ray_query_custom_index     _$     RayQueryGetIntersectionInstanceCustomIndexKHR
ray_query_instance         _$     RayQueryGetIntersectionInstanceIdKHR
ray_query_record_offset    _$     RayQueryGetIntersectionInstanceShaderBindingTableRecordOffsetKHR
ray_query_geometry         _$     RayQueryGetIntersectionGeometryIndexKHR
ray_query_primitive        _$     RayQueryGetIntersectionPrimitiveIndexKHR
ray_query_barycentrics     _$     RayQueryGetIntersectionBarycentricsKHR
ray_query_front_face       _$     RayQueryGetIntersectionFrontFaceKHR
ray_query_object_origin    _$     RayQueryGetIntersectionObjectRayOriginKHR
ray_query_object_direction _$     RayQueryGetIntersectionObjectRayDirectionKHR
ray_query_object_to_world  _$     RayQueryGetIntersectionObjectToWorldKHR
ray_query_world_to_object  _$     RayQueryGetIntersectionWorldToObjectKHR
ray_query_positions        _$     RayQueryGetIntersectionTriangleVertexPositionsKHR
demote                     *      DemoteToHelperInvocation
is_helper                  *      IsHelperInvocationEXT
begin_interlock            *      BeginInvocationInterlockEXT
end_interlock              *      EndInvocationInterlockEXT
tile_color                 *      ColorAttachmentReadEXT
tile_depth                 *      DepthAttachmentReadEXT
tile_stencil               *      StencilAttachmentReadEXT
is_resident                *      ImageSparseTexelsResident
read_clock                 $      ReadClockKHR
assume                     *      AssumeTrueKHR
expect                     *      ExpectKHR
barrier_arrive             $$$    ControlBarrierArriveINTEL
barrier_wait               $$$    ControlBarrierWaitINTEL
cooperative_splat          *      CompositeConstruct
cooperative_bitcast        *      Bitcast
cooperative_neg            *      - FNegate SNegate SNegate -
cooperative_add            *      - FAdd IAdd IAdd -
cooperative_sub            *      - FSub ISub ISub -
cooperative_mul            *      - FMul IMul IMul -
cooperative_div            *      - FDiv SDiv UDiv -
cooperative_scale          *      MatrixTimesScalar
cooperative_load           ___M   CooperativeMatrixLoadKHR
cooperative_store          ____M  CooperativeMatrixStoreKHR
cooperative_mul_add        ___#   CooperativeMatrixMulAddKHR
"""

# What SPV_KHR_shader_ballot offers before SPIR-V 1.3.
_EARLY_ROWS: Final = """
subgroup_ballot            *      SubgroupBallotKHR
subgroup_broadcast         *      SubgroupReadInvocationKHR
subgroup_broadcast_first   *      SubgroupFirstInvocationKHR
"""

_KINDS: Final = (Kind.FLOAT, Kind.INT, Kind.UINT, Kind.BOOL)
_FIRST_WITH_SUBGROUPS: Final = 3


@final
class OpRow:
    """`names` has one instruction, or one for each of floats, ints, uints and bools."""

    def __init__(self, line: str) -> None:
        name, self.letters, start, *ends = line.split()
        self.op = BY_NAME[name]
        self.names = [f"Op{start.strip('-')}{end}" for end in ends or [""]]

    def name_for(self, args: list[Value]) -> str:
        if len(self.names) == 1:
            return self.names[0]
        type = args[0].type
        return self.names[_KINDS.index((type.element if isinstance(type, CooperativeMatrix) else type).kind)]


@cache
def rows_by_op(version: int) -> dict[Op, OpRow]:
    """For a minor version of SPIR-V."""
    text = _ROWS + (_EARLY_ROWS if version < _FIRST_WITH_SUBGROUPS else "")
    rows = [OpRow(line) for line in text.splitlines() if line]
    return {row.op: row for row in rows}


@cache
def rows_by_instruction(version: int) -> dict[str, OpRow]:
    return {name: row for row in rows_by_op(version).values() for name in row.names}
