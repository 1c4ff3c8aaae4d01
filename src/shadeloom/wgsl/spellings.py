"""What WGSL calls the ops that are functions there, and its types."""

from __future__ import annotations

from typing import Final

from shadeloom.ir import ops
from shadeloom.ir.op import BY_NAME, Op
from shadeloom.types.core import BOOL, F16, F32, I32, U32, Kind, Type
from shadeloom.types.decorations import READONLY, WRITEONLY
from shadeloom.types.opaque import Dim, Texture
from shadeloom.wgsl.words import texel_formats

_SAME_NAMES: Final = """
    abs sign min max clamp any all floor ceil trunc round fract ldexp fma mix step smoothstep radians degrees
    sin cos tan asin acos atan atan2 sinh cosh tanh asinh acosh atanh pow exp exp2 log log2 sqrt
    dot cross length distance normalize reflect refract transpose determinant fwidth
"""

SPELLINGS: Final[dict[Op, str]] = {
    **{BY_NAME[name]: name for name in _SAME_NAMES.split()},
    ops.BITCAST: "bitcast<{type}>({0})",
    ops.SELECT: "select({2}, {1}, {0})",
    ops.ROUND_EVEN: "round",
    ops.INVERSE_SQRT: "inverseSqrt",
    ops.FACE_FORWARD: "faceForward",
    ops.MODF_FRACT: "modf({0}).fract",
    ops.FREXP_FRACT: "frexp({0}).fract",
    ops.FREXP_EXP: "frexp({0}).exp",
    ops.BIT_COUNT: "countOneBits",
    ops.BIT_REVERSE: "reverseBits",
    ops.FIND_LSB: "firstTrailingBit",
    ops.FIND_MSB: "firstLeadingBit",
    ops.BITFIELD_EXTRACT: "extractBits",
    ops.BITFIELD_INSERT: "insertBits",
    ops.PACK_UNORM_2X16: "pack2x16unorm",
    ops.PACK_SNORM_2X16: "pack2x16snorm",
    ops.PACK_UNORM_4X8: "pack4x8unorm",
    ops.PACK_SNORM_4X8: "pack4x8snorm",
    ops.PACK_HALF_2X16: "pack2x16float",
    ops.UNPACK_UNORM_2X16: "unpack2x16unorm",
    ops.UNPACK_SNORM_2X16: "unpack2x16snorm",
    ops.UNPACK_UNORM_4X8: "unpack4x8unorm",
    ops.UNPACK_SNORM_4X8: "unpack4x8snorm",
    ops.UNPACK_HALF_2X16: "unpack2x16float",
    ops.DDX: "dpdx",
    ops.DDY: "dpdy",
    ops.DDX_FINE: "dpdxFine",
    ops.DDY_FINE: "dpdyFine",
    ops.FWIDTH_FINE: "fwidthFine",
    ops.DDX_COARSE: "dpdxCoarse",
    ops.DDY_COARSE: "dpdyCoarse",
    ops.FWIDTH_COARSE: "fwidthCoarse",
    ops.VOTE_ANY: "subgroupAny",
    ops.VOTE_ALL: "subgroupAll",
    ops.SUBGROUP_ELECT: "subgroupElect",
    ops.SUBGROUP_BALLOT: "subgroupBallot",
    ops.SUBGROUP_BROADCAST: "subgroupBroadcast",
    ops.SUBGROUP_BROADCAST_FIRST: "subgroupBroadcastFirst",
    ops.SUBGROUP_SHUFFLE: "subgroupShuffle",
    ops.SUBGROUP_SHUFFLE_XOR: "subgroupShuffleXor",
    ops.SUBGROUP_SHUFFLE_UP: "subgroupShuffleUp",
    ops.SUBGROUP_SHUFFLE_DOWN: "subgroupShuffleDown",
    ops.SUBGROUP_MIN: "subgroupMin",
    ops.SUBGROUP_MAX: "subgroupMax",
    ops.SUBGROUP_AND: "subgroupAnd",
    ops.SUBGROUP_OR: "subgroupOr",
    ops.SUBGROUP_XOR: "subgroupXor",
    ops.QUAD_BROADCAST: "quadBroadcast",
}

_SCALARS: Final[dict[Type, str]] = {BOOL: "bool", I32: "i32", U32: "u32", F32: "f32", F16: "f16"}
_SUFFIXES: Final[dict[Type, str]] = {BOOL: "<bool>", I32: "i", U32: "u", F32: "f", F16: "h"}
_SHAPES: Final = {Dim.D1: "1d", Dim.D2: "2d", Dim.D3: "3d", Dim.CUBE: "cube", Dim.MULTISAMPLE: "multisampled_2d"}


def numeric_name(type: Type) -> str:
    """Of a scalar, vector or matrix. An atomic is a scalar that has its name in WGSL."""
    if type.is_scalar:
        return _SCALARS.get(type, type.name)
    shape = f"mat{type.columns}x{type.rows}" if type.is_matrix else f"vec{type.rows}"
    return shape + _SUFFIXES[type.scalar]


def texture_name(type: Texture, flags: int) -> str:
    """`flags` are those of the variable, for an image."""
    shape = _SHAPES[type.dim] + ("_array" if type.arrayed else "")
    if type.kind is Kind.IMAGE:
        access = "read" if flags & READONLY else "write" if flags & WRITEONLY else "read_write"
        return f"texture_storage_{shape}<{texel_formats()[type.format]}, {access}>"
    return f"texture_depth_{shape}" if type.shadow else f"texture_{shape}<{_SCALARS[type.result]}>"
