"""What features ask of the reader as a whole. Their rules are in `rules/features.test`."""

import math
import subprocess
import sys

import pytest

import shadeloom
from shadeloom.spirv.numbering import FLOAT_ENCODINGS
from shadeloom.types.encoded_floats import decode, encode

HEAP = """#version 460
#extension GL_EXT_descriptor_heap : require
#extension GL_EXT_nonuniform_qualifier : require
layout(descriptor_heap) uniform texture2D textures[];
layout(descriptor_heap) uniform sampler samplers[];
layout(descriptor_heap) buffer Data { int pick; vec2 at[]; } data[];
layout(location = 0) out vec4 colour;
void main() { colour = texture(sampler2D(textures[data[0].pick], samplers[1]), data[2].at[1]); }
"""


def test_a_shader_without_features_loads_none_of_their_code():
    script = (
        "import sys, shadeloom\n"
        "shadeloom.compile('#version 450\\nvoid main() { gl_Position = vec4(sin(gl_VertexIndex)); }', stage='vert')\n"
        "print([name for name in sys.modules if '.extended' in name])"
    )
    assert subprocess.run([sys.executable, "-c", script], capture_output=True, text=True).stdout == "[]\n"


@pytest.mark.parametrize(
    ("extension", "behaviour", "use"),
    [
        ("GL_NV_shader_subgroup_partitioned", "require", ""),
        ("GL_AMD_shader_trinary_minmax", "enable", "min3(1.0, 2.0, 3.0);"),
    ],
)
def test_a_vendors_extension_is_refused_by_name(extension, behaviour, use):
    with pytest.raises(shadeloom.UnsupportedError, match=extension):
        shadeloom.compile(f"#version 460\n#extension {extension} : {behaviour}\nvoid main() {{ {use} }}", stage="vert")


def test_a_descriptor_heap_is_read_back_from_spirv(spirv_val):
    code = shadeloom.compile(HEAP, stage="frag", env="vulkan1.3").code
    assert shadeloom.compile(code, "ir").code.count("descriptor_heap") >= 3
    assert spirv_val.validate(shadeloom.compile(code).code, "vulkan1.3") is None


@pytest.mark.parametrize("scalar", FLOAT_ENCODINGS, ids=lambda scalar: scalar.name)
def test_an_encoded_float_keeps_its_bits(scalar):
    for bits in range(0, 1 << scalar.bit_size, 1 if scalar.bit_size == 8 else 61):
        value = decode(bits, scalar)
        assert math.isnan(value) or encode(value, scalar) == bits


@pytest.mark.parametrize("type", ["int8_t", "uint8_t", "int16_t", "uint16_t", "int64_t", "uint64_t"])
def test_extended_products_and_bit_fields_of_sized_integers(type):
    is_signed, bits = type.startswith("int"), int(type.strip("uint_"))
    least = -(1 << bits - 1) if is_signed else 0
    shader = shadeloom.load(
        "#version 460\n#extension GL_EXT_shader_explicit_arithmetic_types : require\n"
        f"#define T {type}\n"
        f"T upper(T x, T y) {{ T high, low; {'i' if is_signed else 'u'}mulExtended(x, y, high, low); return high; }}\n"
        + (f"T field(T x) {{ return bitfieldExtract(x, int{bits}_t(2), int{bits}_t(5)); }}\n" if bits < 64 else "")
        + ("" if is_signed else "T carry(T x, T y) { T over; uaddCarry(x, y, over); return over; }\n"),
        stage="comp",
    )
    numbers = [least + (seed >> 64 - bits) for seed in (0, 0x9E3779B97F4A7C15, 0x7FFFFFFF00000001, (1 << 64) - 1)]
    for x in numbers:
        if bits < 64:
            field = x >> 2 & 31
            assert shader.function("field")(x) == (field - 32 if is_signed and field > 15 else field)
        for y in numbers:
            assert shader.function("upper")(x, y) == x * y >> bits
            assert is_signed or shader.function("carry")(x, y) == x + y >> bits
