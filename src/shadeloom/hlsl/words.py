"""The names that HLSL keeps for itself, under FXC or DXC."""

from __future__ import annotations

import re
from functools import cache
from typing import Final

_KEYWORDS: Final = """
alignas alignof and and_eq asm_fragment attributes auto bitand bitor break case catch cbuffer center centroid char
class column_major compile compile_fragment compl const const_cast constexpr continue decltype default defined delete
discard do dynamic_cast else enum explicit export extern false for friend fxgroup globallycoherent goto groupshared if
in indices inline inout interface line lineadj linear long matrix mutable namespace new noexcept nointerpolation
noperspective not not_eq NULL nullptr operator or or_eq out packoffset payload pixelfragment point precise primitives
private protected public register reinterpret_cast reordercoherent return row_major sample sampler sampler1D sampler2D
sampler3D sampler_state samplerCUBE shared short signed sizeof snorm stateblock stateblock_state static static_assert
static_cast string struct switch tbuffer technique10 technique11 template texture this thread_local throw triangle
triangleadj true try typedef typeid typename typeof uniform union unorm unsigned using vector vertexfragment vertices
virtual void volatile while xor xor_eq dx hlsl std vk PATCH_PARTITIONING PATCH_TOPOLOGY PATCH_VERTICES
_Alignas _Alignof _Atomic _Bool _Complex _Decimal32 _Decimal64 _Decimal128 _Generic _Imaginary _Noreturn _Nonnull
_Nullable _Pragma _Static_assert _Thread_local
"""

_OBJECTS: Final = """
AppendStructuredBuffer BlendState Buffer BuiltInTriangleIntersectionAttributes ByteAddressBuffer CompileShader
ComputeShader ConstantBuffer ConsumeStructuredBuffer DepthStencilState DepthStencilView DomainShader FeedbackTexture2D
FeedbackTexture2DArray GeometryShader HullShader InputPatch LineStream OutputPatch PointStream RasterizerState RayDesc
RayQuery RaytracingAccelerationStructure RenderTargetView ResourceDescriptorHeap RWBuffer RWByteAddressBuffer
RWStructuredBuffer RWTexture1D RWTexture1DArray RWTexture2D RWTexture2DArray RWTexture2DMS RWTexture2DMSArray
RWTexture3D SamplerComparisonState SamplerDescriptorHeap SamplerState StructuredBuffer SubpassInput SubpassInputMS
Texture Texture1DArray Texture2DArray Texture2DMS Texture2DMSArray TextureBuffer TextureCubeArray TriangleStream
GlobalRootSignature LocalRootSignature ProceduralPrimitiveHitGroup RaytracingPipelineConfig RaytracingPipelineConfig1
RaytracingShaderConfig StateObjectConfig SubobjectToExportsAssociation TriangleHitGroup
"""

_INTRINSICS: Final = """
abort abs acos all any asdouble asfloat asfloat16 asin asint asint16 asuint asuint16 atan atan2 ceil clamp clip cos
cosh countbits cross ddx ddx_coarse ddx_fine ddy ddy_coarse ddy_fine degrees determinant distance dot dot2add
dot4add_i8packed dot4add_u8packed dst errorf exp exp2 f16tof32 f32tof16 faceforward firstbithigh firstbitlow floor fma
fmod frac frexp fwidth isfinite isinf isnan ldexp length lerp lit log log10 log2 mad max min modf msad4 mul noise
normalize pow printf radians rcp reflect refract reversebits round rsqrt saturate select sign sin sincos sinh
smoothstep sqrt step tan tanh transpose trunc AcceptHitAndEndSearch AddUint64 AllMemoryBarrier
AllMemoryBarrierWithGroupSync Barrier CallShader CheckAccessFullyMapped D3DCOLORtoUBYTE4 DeviceMemoryBarrier
DeviceMemoryBarrierWithGroupSync DispatchMesh DispatchRaysDimensions DispatchRaysIndex EvaluateAttributeAtSample
EvaluateAttributeCentroid EvaluateAttributeSnapped GeometryIndex GetAttributeAtVertex GetRenderTargetSampleCount
GetRenderTargetSamplePosition GroupMemoryBarrier GroupMemoryBarrierWithGroupSync HitKind IgnoreHit InstanceID
InstanceIndex IsHelperLane NonUniformResourceIndex ObjectRayDirection ObjectRayOrigin ObjectToWorld PrimitiveIndex
RayFlags RayTCurrent RayTMin ReportHit SetMeshOutputCounts TraceRay WorldRayDirection WorldRayOrigin WorldToObject
"""

# FXC takes these in any case, as its effects did.
_ANY_CASE: Final = frozenset(
    "asm decl pass pixelshader technique texture1d texture2d texture3d texturecube vertexshader".split()
)

_FAMILIES: Final = r"""
    (bool|dword|half|double|float(16_t|32_t|64_t)?|u?int(16_t|32_t|64_t)?|min1[026](float|u?int))([1-4](x[1-4])?)?
  | u?int8_t4_packed | (un)?pack_(clamp_)?[su]8\w* | tex(1D|2D|3D|CUBE)(bias|grad|lod|proj)?
  | (Wave(Active|Get|Is|Match|Multi|Prefix|Read)|Quad(Read|Any|All)|Interlocked|RasterizerOrdered)\w*
  | (RAY_FLAG|COMMITTED|CANDIDATE|HIT_KIND|SAMPLER_FEEDBACK|SPEC_CONSTANT)_\w*
"""
# Matching is slow, so it is tried only on a name whose first four letters are among these.
_FAMILY_STARTS: Final = frozenset(
    """bool dwor half doub floa int int1 int2 int3 int4 int6 int8 uint min1 pack unpa tex1 tex2 tex3 texC Wave Quad Inte
    Rast RAY_ COMM CAND HIT_ SAMP SPEC""".split()
)


LISTED_WORDS: Final = frozenset((_KEYWORDS + _OBJECTS + _INTRINSICS).split())


def is_reserved(name: str) -> bool:
    if name in LISTED_WORDS or name.lower() in _ANY_CASE:
        return True
    return name[:4] in _FAMILY_STARTS and _families().fullmatch(name) is not None


@cache
def _families() -> re.Pattern[str]:
    return re.compile(_FAMILIES, re.VERBOSE)
