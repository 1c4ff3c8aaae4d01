import random
import struct

import pytest

import shadeloom
from shadeloom.hlsl import words
from shadeloom.ir.module import Module
from shadeloom.msl import reserved
from shadeloom.text.intrinsics import template
from shadeloom.text.literals import float_text
from shadeloom.text.names import Names
from shadeloom.text.precedence import Expr, binary


def test_floats_are_short_and_exact():
    assert [float_text(struct.unpack("f", struct.pack("f", x))[0], 32) for x in (0.1, 1.0, 1e20, -0.0)] == [
        "0.1",
        "1.0",
        "1e+20",
        "-0.0",
    ]
    generator = random.Random(1)
    for _ in range(2000):
        bits = struct.pack("I", generator.randrange(0x7F800000))
        assert struct.pack("f", float(float_text(struct.unpack("f", bits)[0], 32))) == bits


def test_names_become_distinct_identifiers():
    names = Names(Module(), lambda name: name == "new" or name.startswith("SV_"))
    hints = ["a", "a", "new", "new", "light.shadow", "a__b", "gl_Vertex", "2d", "*/ é", "SV_Thing"]
    assert [names.fresh(hint) for hint in hints] == [
        *("a", "a_1", "new_", "new_1", "light_shadow", "a_b"),
        *("glVertex", "_2d", "unnamed", "my_SV_Thing"),
    ]


def test_a_template_takes_operands_literals_and_the_type():
    operands = [binary(Expr("a"), "+", Expr("b")), Expr("c")]
    form = template('{type}({0:p}.x, {0}, {1}[{2}], "{{0}}")')
    assert form.fill(operands, (7,), "T").text == 'T((a + b).x, a + b, c[7], "{0}")'
    assert (form.repeats_an_operand, template("f({0}, {1}, {{1}})").repeats_an_operand) == (True, False)


def test_each_family_of_reserved_names_is_tried():
    in_hlsl = """bool2 dword half3x3 double float16_t int int1 int2 int32_t int4x4 int64_t int8_t4_packed uint4
    min16float pack_s8 unpack_u8u32 tex1D tex2Dlod tex3D texCUBE WaveActiveSum QuadAny InterlockedAdd
    RasterizerOrderedBuffer RAY_FLAG_NONE COMMITTED_NOTHING CANDIDATE_X HIT_KIND_X SAMPLER_FEEDBACK_X
    SPEC_CONSTANT_1"""
    in_msl = """packed_float3 simd_sum bool2 char uchar4 short ushort int uint8_t long ulong half bfloat float4x4 double
    texture2d depth2d atomic_int memory_order_relaxed thread_scope_device unpack_unorm4x8_to_float quad_sum METAL_X _X
    FLT_MAX HALF_MIN DBL_DIG CHAR_MAX SCHAR_MIN UCHAR_MAX SHRT_MAX USHRT_MAX INT_MAX UINT_MAX LONG_MAX ULONG_MAX
    M_E M_LN2 M_PI_F M_1_PI M_2_PI M_SQRT2 FP_ILOGB0"""
    assert [name for name in in_hlsl.split() if not words.is_reserved(name)] == []
    assert [name for name in in_msl.split() if not reserved.is_reserved(name)] == []
    assert not any(words.is_reserved(name) or reserved.is_reserved(name) for name in ("floating", "interior", "texel"))


@pytest.mark.parametrize("target", ["glsl", "hlsl", "msl", "wgsl"])
def test_a_constant_that_doubles_with_each_line_meets_a_limit(target):
    lines = ["#version 450", "struct S0 { float a; }; const S0 c0 = S0(1.0);"]
    lines += [f"struct S{i + 1} {{ S{i} a, b; }}; const S{i + 1} c{i + 1} = S{i + 1}(c{i}, c{i});" for i in range(60)]
    with pytest.raises(shadeloom.CompileError, match="limit of 1,000,000"):
        shadeloom.compile("\n".join([*lines, "void main() { S60 copy = c60; }"]), target, stage="frag")
