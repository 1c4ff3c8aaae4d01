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
