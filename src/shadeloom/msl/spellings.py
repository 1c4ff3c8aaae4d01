"""The ops that are one call of Metal's library. `text.intrinsics` explains the templates."""

from __future__ import annotations

from typing import Final

from shadeloom.ir import ops
from shadeloom.ir.op import BY_NAME, Op

_SAME_NAME: Final = """abs sign min max clamp any all floor ceil trunc fract fma mix step smoothstep sin cos tan asin
    acos atan atan2 sinh cosh tanh asinh acosh atanh pow exp exp2 log log2 sqrt dot cross length distance normalize
    reflect refract transpose determinant ldexp fwidth"""

SPELLINGS: Final[dict[Op, str]] = {BY_NAME[name]: name for name in _SAME_NAME.split()} | {
    ops.BITCAST: "as_type<{type}>({0})",
    ops.SELECT: "select({2}, {1}, {0})",
    ops.MUL_HIGH: "mulhi",
    ops.NUMBER_MIN: "fmin",
    ops.NUMBER_MAX: "fmax",
    ops.IS_NAN: "isnan",
    ops.IS_INF: "isinf",
    ops.BIT_REVERSE: "reverse_bits",
    ops.BITFIELD_EXTRACT: "extract_bits",
    ops.BITFIELD_INSERT: "insert_bits",
    ops.ROUND: "rint",
    ops.ROUND_EVEN: "rint",
    ops.INVERSE_SQRT: "rsqrt",
    ops.FACE_FORWARD: "faceforward",
    ops.PACK_UNORM_2X16: "pack_float_to_unorm2x16",
    ops.PACK_SNORM_2X16: "pack_float_to_snorm2x16",
    ops.PACK_UNORM_4X8: "pack_float_to_unorm4x8",
    ops.PACK_SNORM_4X8: "pack_float_to_snorm4x8",
    ops.UNPACK_UNORM_2X16: "unpack_unorm2x16_to_float",
    ops.UNPACK_SNORM_2X16: "unpack_snorm2x16_to_float",
    ops.UNPACK_UNORM_4X8: "unpack_unorm4x8_to_float",
    ops.UNPACK_SNORM_4X8: "unpack_snorm4x8_to_float",
    ops.DDX: "dfdx",
    ops.DDX_FINE: "dfdx",
    ops.DDX_COARSE: "dfdx",
    ops.DDY: "dfdy",
    ops.DDY_FINE: "dfdy",
    ops.DDY_COARSE: "dfdy",
    ops.FWIDTH_FINE: "fwidth",
    ops.FWIDTH_COARSE: "fwidth",
    ops.VOTE_ANY: "simd_any",
    ops.VOTE_ALL: "simd_all",
    ops.DEMOTE: "discard_fragment",
    ops.IS_HELPER: "simd_is_helper_thread",
}

# The methods of an input that is declared as an `interpolant`.
INTERPOLATIONS: Final = {
    ops.INTERPOLATE_AT_CENTROID: "interpolate_at_centroid",
    ops.INTERPOLATE_AT_SAMPLE: "interpolate_at_sample",
    ops.INTERPOLATE_AT_OFFSET: "interpolate_at_offset",
}
