"""The names that a declaration must not take."""

from __future__ import annotations

from functools import cache
from typing import Final

_KEYWORDS: Final = """
    _ alias break case const const_assert continue continuing default diagnostic discard else enable false fn for if
    let loop override requires return struct switch true var while
"""

_RESERVED: Final = """
    NULL Self abstract active alignas alignof as asm asm_fragment async attribute auto await become binding_array cast
    catch class co_await co_return co_yield coherent column_major common compile compile_fragment concept const_cast
    consteval constexpr constinit crate debugger decltype delete demote demote_to_helper do dynamic_cast enum explicit
    export extends extern external fallthrough filter final finally friend from fxgroup get goto groupshared highp impl
    implements import inline instanceof interface layout lowp macro macro_rules match mediump meta mod module move mut
    mutable namespace new nil noexcept noinline nointerpolation non_coherent noncoherent noperspective null nullptr of
    operator package packoffset partition pass patch pixelfragment precise precision premerge priv protected pub public
    readonly ref regardless register reinterpret_cast require resource restrict self set shared sizeof smooth snorm
    static static_assert static_cast std subroutine super target template this thread_local throw trait try type
    typedef typeid typename typeof union unless unorm unsafe unsized use using varying virtual volatile wgsl where with
    writeonly yield
"""

# A declaration may hide these, but then the output could not use them.
_PREDECLARED: Final = """
    array atomic bool f16 f32 f64 i32 i64 u32 u64 ptr sampler sampler_comparison
    function private workgroup uniform storage read write read_write
    texture_1d texture_2d texture_2d_array texture_3d texture_cube texture_cube_array texture_multisampled_2d
    texture_depth_2d texture_depth_2d_array texture_depth_cube texture_depth_cube_array texture_depth_multisampled_2d
    texture_storage_1d texture_storage_2d texture_storage_2d_array texture_storage_3d texture_external
    abs acos acosh all any arrayLength asin asinh atan atan2 atanh bitcast ceil clamp cos cosh countLeadingZeros
    countOneBits countTrailingZeros cross degrees determinant distance dot exp exp2 extractBits faceForward
    firstLeadingBit firstTrailingBit floor fma fract frexp insertBits inverseSqrt ldexp length log log2 max min mix modf
    normalize pow quantizeToF16 radians reflect refract reverseBits round saturate select sign sin sinh smoothstep sqrt
    step tan tanh transpose trunc
    dpdx dpdxCoarse dpdxFine dpdy dpdyCoarse dpdyFine fwidth fwidthCoarse fwidthFine
    atomicAdd atomicAnd atomicCompareExchangeWeak atomicExchange atomicLoad atomicMax atomicMin atomicOr atomicStore
    atomicSub atomicXor storageBarrier textureBarrier workgroupBarrier workgroupUniformLoad
    pack2x16float pack2x16snorm pack2x16unorm pack4x8snorm pack4x8unorm
    unpack2x16float unpack2x16snorm unpack2x16unorm unpack4x8snorm unpack4x8unorm
    textureDimensions textureGather textureGatherCompare textureLoad textureNumLayers textureNumLevels
    textureNumSamples textureSample textureSampleBias textureSampleCompare textureSampleCompareLevel textureSampleGrad
    textureSampleLevel textureStore
    dot4I8Packed dot4U8Packed quadBroadcast quadSwapDiagonal quadSwapX quadSwapY subgroupAdd subgroupAll subgroupAnd
    subgroupAny subgroupBallot subgroupBroadcast subgroupBroadcastFirst subgroupElect subgroupExclusiveAdd
    subgroupExclusiveMul subgroupInclusiveAdd subgroupInclusiveMul subgroupMax subgroupMin subgroupMul subgroupOr
    subgroupShuffle subgroupShuffleDown subgroupShuffleUp subgroupShuffleXor subgroupXor
"""

# The texel formats, by their names in GLSL. WebGPU has every one, some as optional features.
_FORMAT_SUFFIXES: Final = {"": "unorm", "_snorm": "snorm", "f": "float", "i": "sint", "ui": "uint"}
_PACKED_FORMATS: Final = {"r11f_g11f_b10f": "rg11b10ufloat", "rgb10_a2": "rgb10a2unorm", "rgb10_a2ui": "rgb10a2uint"}


@cache
def texel_formats() -> dict[str, str]:
    """WGSL's name for each of GLSL's."""
    formats = dict(_PACKED_FORMATS)
    for channels in ("r", "rg", "rgba"):
        for bits, suffixes in ((8, ("", "_snorm", "i", "ui")), (16, _FORMAT_SUFFIXES), (32, ("f", "i", "ui"))):
            formats.update({f"{channels}{bits}{end}": f"{channels}{bits}{_FORMAT_SUFFIXES[end]}" for end in suffixes})
    return formats


@cache
def keywords() -> frozenset[str]:
    """What nothing may be named, not even a member of a struct."""
    return frozenset((_KEYWORDS + _RESERVED).split())


@cache
def reserved_words() -> frozenset[str]:
    vectors = [f"vec{size}{scalar}" for size in "234" for scalar in ("", "f", "h", "i", "u")]
    matrices = [f"mat{columns}x{rows}{scalar}" for columns in "234" for rows in "234" for scalar in ("", "f", "h")]
    return keywords().union(_PREDECLARED.split(), vectors, matrices, texel_formats().values())
