"""The names that a declaration cannot have: C++'s and Metal's keywords, and what `metal_stdlib` declares."""

from __future__ import annotations

import re
from typing import Final

ARRAY_TEMPLATE: Final = "Array"  # the struct that lets an array be a value

_WORDS: Final = frozenset(
    """
    alignas alignof and and_eq asm auto bitand bitor break case catch char8_t char16_t char32_t class co_await co_return
    co_yield compl concept const const_cast consteval constexpr constinit continue decltype default delete do
    dynamic_cast else enum explicit export extern false for friend goto if inline main mutable namespace new noexcept
    not not_eq nullptr operator or or_eq private protected public register reinterpret_cast requires restrict return
    signed sizeof static static_assert static_cast struct switch template this thread_local throw true try typedef
    typeid typename typeof union unsigned using virtual void volatile wchar_t while xor xor_eq

    coherent compute constant device fragment kernel object_data ray_data thread threadgroup threadgroup_imageblock
    vertex

    access address array array_ref atomic bias border_color compare_func component coord fast filter gradient2d
    gradient3d gradientcube imageblock interpolant interpolation level lod_clamp matrix max_anisotropy mem_flags mesh
    metal min_lod_clamp mip_filter numeric_limits packed_vec patch_control_point precise ptrdiff_t raytracing sampler
    simd size_t uniform vec

    abs absdiff acos acosh addsat all any as_type asin asinh assert atan atan2 atanh ceil clamp clz copysign cos cosh
    cospi cross ctz determinant dfdx dfdy discard_fragment distance distance_squared divide dot exp exp10 exp2
    extract_bits fabs faceforward fdim floor fma fmax fmax3 fmedian3 fmin fmin3 fmod fract frexp fwidth get_num_samples
    get_sample_position hadd ilogb insert_bits is_function_constant_defined is_null_texture isfinite isinf isnan
    isnormal isordered isunordered ldexp length length_squared log log10 log2 mad24 madhi madsat max max3 median3 min
    min3 mix modf mul24 mulhi nextafter normalize popcount pow powr reflect refract reverse_bits rhadd rint rotate round
    rsqrt saturate select sign signbit simdgroup_barrier sin sincos sinh sinpi smoothstep sqrt step subsat tan tanh
    tanpi threadgroup_barrier transpose trunc

    CHAR_BIT HUGE_VAL HUGE_VALF HUGE_VALH INFINITY MAXFLOAT MAXHALF NAN NULL
    """.split()
)

_PATTERN: Final = re.compile(
    r"""
    (packed_|simdgroup_)?(bool|u?char|u?short|u?int|u?long|half|bfloat|float|double)([2-4](x[2-4])?|8|16|8x8)?
    | u?int(8|16|32|64|ptr)_t
    | (texture|depth)(1d|2d|3d|cube|_buffer)(_ms)?(_array)?
    | atomic_(u?int|bool|float|ulong|fetch_.*|.*_explicit|thread_fence)
    | (memory_order|thread_scope|pack_(float|half)_to|unpack_[su]norm[0-9]+x|simd_|quad_|METAL_|_[A-Z]).*
    | (FLT|HALF|DBL)_(DIG|MANT_DIG|RADIX|EPSILON|DECIMAL_DIG|M(AX|IN)(_10_EXP|_EXP)?)
    | ([SU]?CHAR|U?SHRT|U?INT|U?LONG)_M(AX|IN)
    | M_(E|LOG2E|LOG10E|LN2|LN10|PI|PI_2|PI_4|1_PI|2_PI|2_SQRTPI|SQRT2|SQRT1_2)(_F|_H)?
    | FP_ILOGB(0|NAN)
    """,
    re.VERBOSE,
)
# Matching is slow, so it is tried only on a name whose first three letters are among these, or that starts with `_`.
_PATTERN_STARTS: Final = frozenset(
    """pac sim boo cha uch sho ush int uin lon ulo hal bfl flo dou tex dep ato mem thr unp qua MET FLT HAL DBL CHA SCH
    UCH SHR USH INT UIN LON ULO M_E M_L M_P M_1 M_2 M_S FP_""".split()
)


def is_reserved(name: str) -> bool:
    if name in _WORDS or name == ARRAY_TEMPLATE:
        return True
    return (name[:3] in _PATTERN_STARTS or name.startswith("_")) and _PATTERN.fullmatch(name) is not None
