"""What the records say. Offsets are worked out from the std140 and std430 rules."""

import json
import math
import pickle
from pathlib import Path

import pytest

import shadeloom
from shadeloom import types
from shadeloom.reflect.merge import merge_reflections
from shadeloom.reflect.records import Reflection

DATA = Path(__file__).parent / "data"
TARGETS = ["spirv", "spvasm", "glsl:450", "essl:310", "vkglsl", "hlsl", "msl", "wgsl"]
SOURCE = """#version 450
struct Light { vec3 at; bool on; };
layout(binding = 0) uniform Params { bvec2 flags; layout(row_major) mat2x3 skew; Light lights[2]; float idle; } params;
layout(binding = 1) uniform Idle { float never; };
layout(binding = 2) uniform sampler2DShadow shadow;
layout(binding = 3, rgba8) writeonly uniform image2D canvas;
uniform bool fog = true;
layout(location = 0) flat in ivec2 cell;
layout(location = 0) out vec3 color;
void uncalled() { color = vec3(never); }
void main() {
    color = params.skew * vec2(texture(shadow, params.lights[1].at));
    if (fog && params.flags.y) imageStore(canvas, cell, vec4(1));
}
"""


def load(source, stage="frag"):
    return shadeloom.load(source, stage=stage)


@pytest.mark.parametrize("target", TARGETS)
def test_every_target_tells_the_same(target):
    output = load(SOURCE).compile(target)
    reflection = output.reflection
    members = reflection.blocks["Params"].members
    assert [str(member.type) for member in members] == ["bvec2", "mat2x3", "Light[2]", "float"]
    assert members["lights"].members["on"].type == types.BOOL
    assert [(each.offset, each.size, each.array_stride, each.matrix_stride, each.row_major) for each in members] == [
        (0, 8, None, None, False),
        (16, 48, None, 16, True),
        (64, 32, 16, None, False),
        (96, 4, None, None, False),
    ]
    assert [member.stages for member in members] == [("frag",), ("frag",), ("frag",), ()]
    assert (reflection.blocks["Params"].stages, reflection.blocks["Idle"].stages) == (("frag",), ())

    fog = reflection.uniforms.get("fog") or reflection.blocks["gl_DefaultUniformBlock"].members["fog"]
    assert fog.type == types.BOOL and fog.default is True
    shadow, canvas, cell = reflection.textures["shadow"], reflection.images["canvas"], reflection.inputs["cell"]
    assert (shadow.dim, shadow.sample_type, shadow.shadow, shadow.stages) == ("2D", "float", True, ("frag",))
    assert shadow.sampler is reflection.samplers.get("shadow")
    assert (shadow.sampler is not None and shadow.sampler.shadow) == (target in ("hlsl", "msl", "wgsl"))
    assert (canvas.format, canvas.access) == ("rgba8", "write")
    assert (cell.interpolation, cell.stages) == ("flat", ("frag",))
    assert str(cell.type) == ("ivec4" if target == "hlsl" else "ivec2")  # HLSL passes whole vectors between stages
    assert [(entry.name, entry.stage) for entry in reflection.entry_points] == [(output.entry, "frag")]
    assert (
        Reflection.from_json(json.dumps(reflection.to_json())) == reflection == pickle.loads(pickle.dumps(reflection))
    )


@pytest.mark.parametrize("target", [None, "spirv", "vkglsl", "hlsl", "msl", "wgsl"])
def test_constants_and_the_workgroup_size(target):
    source = """#version 450
    layout(local_size_x = 8, local_size_y = 2) in;
    layout(constant_id = 4) const bool FAST = true;
    layout(constant_id = 5) const int HALF = -3;
    layout(constant_id = 6) const float IDLE = 0.5;
    const int WHOLE = HALF * 2;
    layout(push_constant) uniform Push { int scale; };
    layout(binding = 0) buffer Out { int result; };
    void main() { if (FAST) result = WHOLE * scale; }
    """
    shader = load(source, "comp")
    reflection = shader.compile(target).reflection if target else shader.reflection
    assert [(each.id, str(each.type), each.default, each.stages) for each in reflection.constants.values()] == [
        (4, "bool", True, ("comp",)),
        (5, "int", -3, ("comp",)),
        (6, "float", 0.5, ()),
    ]
    assert reflection.workgroup_size == (8, 2, 1)
    assert reflection.blocks["Out"].access == "read_write"
    assert ("Push" in reflection.push_constants) == (target != "wgsl")


def test_a_constant_can_size_the_workgroup():
    shader = load("#version 450\nlayout(local_size_x_id = 9, local_size_y = 4) in; void main() {}", "comp")
    assert shader.reflection.entry_points[0].workgroup_size_ids == (9, None, None)
    assert shader.compile(constants={9: 32}).reflection.workgroup_size == (32, 4, 1)


@pytest.mark.parametrize("target", [None, "spirv", "glsl"])
def test_transform_feedback(target):
    source = """#version 450
    layout(xfb_buffer = 0, xfb_stride = 32) out gl_PerVertex { layout(xfb_offset = 16) vec4 gl_Position; };
    layout(location = 0, xfb_buffer = 1, xfb_offset = 0) out Extra { double age; float mass; } extra;
    layout(location = 2) out float plain;
    void main() { gl_Position = vec4(0); }
    """
    shader = load(source, "vert")
    reflection = shader.compile(target).reflection if target else shader.reflection
    assert [(each.source_name, each.buffer, each.offset, each.stride) for each in reflection.feedback.values()] == [
        ("gl_Position", 0, 16, 32),
        ("extra.age", 1, 0, 16),
        ("extra.mass", 1, 8, 16),
    ]


@pytest.mark.parametrize("target", ["spirv", "glsl", "hlsl"])
def test_subroutines_survive(target):
    source = """#version 400
    subroutine float F(); subroutine(F) float one() { return 1.0; } subroutine(F) float two() { return 2.0; }
    subroutine uniform F f; out float c; void main() { c = f(); }
    """
    assert load(source).compile(target).reflection.subroutines["f"].functions == {"one": 0, "two": 1}


def test_what_only_newer_spirv_has(glslang):
    source = """#version 460
    #extension GL_EXT_buffer_reference : require
    #extension GL_EXT_ray_query : require
    #extension GL_EXT_shader_explicit_arithmetic_types : require
    layout(buffer_reference) buffer Node;
    layout(buffer_reference) buffer Node { Node next; };
    layout(binding = 0) buffer Roots { uint8_t depth; Node roots[2]; f16vec2 size; uint64_t mask; };
    layout(binding = 1) uniform accelerationStructureEXT scene;
    void main() { roots[0] = roots[1].next; }
    """
    reflection = shadeloom.load(glslang.compile(source, "comp", "vulkan1.2")).reflection
    roots = reflection.blocks["Roots"]
    assert [str(member.type) for member in roots.members] == ["uint8_t", "Node*[2]", "f16vec2", "uint64_t"]
    values = {"depth": 255, "roots": [2**64 - 1, 1], "size": [0.5, 2.0], "mask": 2**63 + 1}
    assert roots.unpack(roots.pack(values)) == values
    assert reflection.acceleration_structures["scene"].binding == 1
    assert Reflection.from_json(reflection.to_json()) == reflection


def test_stages_merge():
    shared = "#version 450\nlayout(binding = 0) uniform Shared { vec4 a, b; };\n"
    vertex = """layout(binding = 1) uniform Own { vec4 o; }; layout(push_constant) uniform Push { vec4 p; };
    layout(location = 0) in vec4 at; layout(location = 0) out vec4 v; void main() { v = a + at + o + p; }"""
    fragment = """layout(binding = 2) uniform Own { vec4 o; };
    layout(push_constant) uniform Push { layout(offset = 16) vec4 q; };
    layout(location = 0) in vec4 v; layout(location = 0) out vec4 c; void main() { c = a + b + v + q; }"""
    merged = merge_reflections([load(shared + fragment).reflection, load(shared + vertex, "vert").reflection])
    assert merged.stages == merged.blocks["Shared"].stages == ("vert", "frag")
    assert [member.stages for member in merged.blocks["Shared"].members] == [("vert", "frag"), ("frag",)]
    assert [block.binding for block in merged.blocks.values() if block.name == "Own"] == [1, 2]
    assert (merged.blocks["Push"].dtype.names, merged.blocks["Push"].size) == (("p", "q"), 32)
    assert (list(merged.inputs), list(merged.outputs)) == (["at"], ["c"])


def test_a_document_of_version_1_opens():
    """The file is never written anew: it stands for those that users have stored."""
    stored = Reflection.from_json((DATA / "version-1.json").read_bytes())
    assert stored == shadeloom.load(DATA / "everything.vert").reflection
    assert stored.blocks["Params"].dtype.itemsize == 224
    assert (stored.textures["shadows"].count, stored.textures["shadows"].arrayed) == (2, True)
    assert (stored.images["volume"].sample_type, stored.counters["hits"].offset) == ("uint", 8)
    assert stored.uniforms["tint"].default == (0.5, math.inf, math.nan)
    assert stored.uniforms["sun"].default == {"at": (0, 1, 0), "range": 8, "on": True}
    assert stored.subroutines["curve"].functions == {"linear": 2, "square": 0}
    assert (stored.feedback["cell"].buffer, stored.feedback["cell"].stride) == (1, 12)


@pytest.mark.parametrize(
    ("old", "new", "words"),
    [
        ('"version": 1', '"version": 2', "version 2"),
        ("shadeloom-reflection", "other", "no reflection document"),
        ('"offset"', '"offzet"', "lacks 'offset'|no qualifier 'offzet'"),
        ('"class": "Float"', '"class": "Rule"', "unknown class"),
        ('"scalar": 0', '"scalar": 99', "no type 99"),
        ('"blocks": [', '"blocks": [1, ', "damaged"),
        ("}", "", "Expecting"),
    ],
)
def test_a_damaged_document(old, new, words):
    with pytest.raises(ValueError, match=words):
        Reflection.from_json((DATA / "version-1.json").read_text().replace(old, new))


def test_exponentially_many_members():
    structs = "".join(f"struct S{level + 1} {{ S{level} a, b; }};" for level in range(24))
    reflection = load(
        f"#version 450\nstruct S0 {{ float x; }}; {structs} buffer B {{ S24 s; }}; void main() {{}}"
    ).reflection
    assert merge_reflections([reflection, reflection]).blocks["B"].size == 4 << 24
    with pytest.raises(ValueError, match="limit"):
        reflection.to_json()


def test_deep_structs_pickle():
    structs = "struct S0 { float x; };" + "".join(f"struct S{n + 1} {{ S{n} inner; }};" for n in range(250))
    source = f"#version 450\n{structs} uniform Deep {{ S250 outer; }}; void main() {{}}"
    member = pickle.loads(pickle.dumps(shadeloom.load(source, stage="vert").reflection)).blocks["Deep"].members[0]
    for _ in range(251):
        [member] = member.members
    assert member.name == "x"
