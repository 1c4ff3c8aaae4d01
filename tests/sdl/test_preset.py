"""The preset "sdl3". Expected numbers are from the tables in SDL_gpu.h, and SDL itself confirms them for Vulkan."""

import json
import os
import re
import subprocess
import sys
from pathlib import Path

import pytest

import shadeloom

HERE = Path(__file__).parent

VERTEX = """#version 430
in vec2 place;
uniform float shift;
buffer Steps { float step; };
void main() { gl_Position = vec4(place.x + shift + step + float(gl_InstanceID), place.y, 0, 1); }
"""
FRAGMENT = """#version 450
layout(location = 0) out vec4 color;
layout(push_constant) uniform Push { float list[2]; };
layout(set = 1, binding = 0) uniform Second { float second; };
layout(set = 0, binding = 9) uniform First { float first; };
layout(binding = 0) readonly buffer Data { float data; };
layout(binding = 1, rgba8) uniform readonly image2D stored;
layout(binding = 7) uniform texture2D lone;
layout(binding = 2) uniform sampler shared_sampler;
layout(binding = 3) uniform sampler2D maps[2];
float red(sampler2D map) { return texture(map, vec2(0.5)).r; }
void main() {
    color.r = red(maps[int(first)]) + 3.0 * texture(sampler2D(lone, shared_sampler), vec2(0.5)).r;
    color.g = imageLoad(stored, imageSize(stored) - 1).r;
    color.ba = vec2(data, first + 10.0 * second + 50.0 * list[1]) / 255.0;
}
"""
COMPUTE = """#version 430
layout(local_size_x = 1, local_size_y = 2) in;
layout(binding = 0) buffer Results { float results[]; };
layout(binding = 0, rgba8) uniform writeonly image2D painted;
layout(binding = 1) readonly buffer Part { float value; } parts[2];
layout(binding = 1, rgba8) uniform readonly image2D stored;
uniform sampler2D map;
uniform float scale;
void main() {
    results[0] = round(255.0 * textureLod(map, vec2(0.5), 0.0).r);
    results[1] = round(255.0 * imageLoad(stored, ivec2(0)).r);
    results[2 + gl_LocalInvocationID.y] = parts[gl_LocalInvocationID.y].value;
    results[4] = scale;
    imageStore(painted, ivec2(0), vec4(0, 1, 0, 1));
}
"""
# For each resource: SPIR-V's set and binding, HLSL's register, whose space is that set, and MSL's index.
PLACES = {
    "vert": {"Steps": (0, 0, "t0", "buffer1"), "gl_DefaultUniformBlock": (1, 0, "b0", "buffer0")},
    "frag": {
        "maps_0": (2, 0, "t0", "texture0"),
        "maps_1": (2, 1, "t1", "texture1"),
        "lone": (2, 2, "t2", "texture2"),
        "stored": (2, 3, "t3", "texture3"),
        "Data": (2, 4, "t4", "buffer3"),
        "First": (3, 0, "b0", "buffer0"),
        "Second": (3, 1, "b1", "buffer1"),
        "Push": (3, 2, "b2", "buffer2"),
    },
    "comp": {
        "map": (0, 0, "t0", "texture0"),
        "stored": (0, 1, "t1", "texture1"),
        "painted": (1, 0, "u0", "texture2"),
        "Results": (1, 1, "u1", "buffer3"),
        "gl_DefaultUniformBlock": (2, 0, "b0", "buffer0"),
    },
}
SOURCES = {"vert": VERTEX, "frag": FRAGMENT, "comp": COMPUTE}


def preset(source, target="spirv", **options):
    return shadeloom.compile(source, target, preset="sdl3", **options)


def resources(output):
    found = output.reflection
    return {each.source_name: each for group in (found.blocks, found.textures, found.images) for each in group.values()}


@pytest.mark.parametrize("stage", SOURCES)
def test_places(stage, spirv_val):
    outputs = {target: preset(SOURCES[stage], target, stage=stage) for target in ("spirv", "hlsl", "msl")}
    assert spirv_val.validate(outputs["spirv"].code, "vulkan1.0") is None
    spirv, hlsl, msl = map(resources, outputs.values())
    for name, (set, binding, register, index) in PLACES[stage].items():
        assert (spirv[name].set, spirv[name].binding) == (set, binding)
        assert (hlsl[name].set, f"{hlsl[name].slot_kind}{hlsl[name].binding}") == (set, register)
        assert f"register({register}, space{set})" in outputs["hlsl"].code
        assert f"{msl[name].slot_kind}{msl[name].binding}" == index
        assert re.sub(r"(\d)", r"(\1)]]", index) in outputs["msl"].code
    count = outputs["hlsl"].sdl_counts["num_samplers"]
    for target in ("hlsl", "msl"):
        assert sorted(each.binding for each in outputs[target].reflection.samplers.values()) == list(range(count))
    assert outputs["msl"].entry == "main0"


@pytest.mark.parametrize("stage", SOURCES)
def test_hlsl_is_valid(stage, dxc):
    output = preset(SOURCES[stage], "hlsl:6.0", stage=stage)
    assert dxc.validate(output.code, stage, entry=output.entry) is None


def test_counts():
    assert shadeloom.compile(FRAGMENT, stage="frag").sdl_counts is None
    output = preset(FRAGMENT, stage="frag")
    assert [warning.code for warning in output.warnings] == ["layout-changed"]
    assert output.sdl_counts == {
        "num_samplers": 3,
        "num_storage_textures": 1,
        "num_storage_buffers": 1,
        "num_uniform_buffers": 3,
    }


def test_sdl_draws_with_every_kind_of_resource(sdl3):
    outputs = preset(VERTEX, stage="vert"), preset(FRAGMENT, stage="frag")
    assert sdl3.child().call("tests.sdl.sdl_jobs:draw", *outputs) == [110, 40, 50, 221]


def test_sdl_dispatches_with_every_kind_of_resource(sdl3):
    result = sdl3.child().call("tests.sdl.sdl_jobs:dispatch", preset(COMPUTE, stage="comp"))
    assert result == ([0, 255, 0, 255], [10, 20, 30, 40, 7])


def test_example(sdl3):
    """The right angle starts at the lower left, where the texture is magenta, and turns to the lower right."""
    command = [sys.executable, HERE.parents[1] / "examples" / "sdl3" / "run.py"]
    done = subprocess.run(command, env=os.environ | sdl3.environment(), capture_output=True, text=True, check=True)
    *rows, numbers = done.stdout.splitlines()
    assert rows == [(("G" if count <= 4 else "R") * count).rjust(8, ".") for count in range(1, 9)]
    assert json.loads(numbers) == [2.5 * number for number in range(8)]


def test_spirv_of_a_later_version_becomes_spirv_1_0(glslang, spirv_val):
    output = preset(glslang.compile(FRAGMENT, "frag", "vulkan1.2"))
    assert spirv_val.validate(output.code, "vulkan1.0") is None
    assert output.sdl_counts == preset(FRAGMENT, stage="frag").sdl_counts


@pytest.mark.parametrize("stage", SOURCES)
def test_what_follows_sdl_already_stays_where_it_is(stage):
    once = preset(SOURCES[stage], stage=stage)
    twice = preset(once.code)
    assert twice.sdl_counts == once.sdl_counts
    places = [{name: (each.set, each.binding) for name, each in resources(out).items()} for out in (once, twice)]
    assert places[0] == places[1]


def test_in_sdl_sets_the_set_says_what_is_writable():
    source = """#version 450
    layout(local_size_x_id = 0) in;
    layout(set = 0, binding = 0) buffer A { int a; };
    layout(set = 1, binding = 0) readonly buffer B { int b; };
    layout(set = 1, binding = 1) buffer C { int c; };
    void main() { c = a + b; }"""
    output = preset(source, "hlsl", stage="comp", constants={0: 32})
    assert {name: (each.slot_kind, each.binding) for name, each in resources(output).items()} == {
        "A": ("t", 0),
        "B": ("u", 0),
        "C": ("u", 1),
    }
    assert output.sdl_counts["threadcount_x"] == 32


def test_views_of_one_buffer_share_a_slot():
    source = """#version 450
    layout(local_size_x = 1) in;
    layout(binding = 4) readonly buffer Bits { uint bits; };
    layout(binding = 4) buffer Number { float number; };
    layout(binding = 2) buffer Other { uint other; };
    void main() { number = 1.0; other = bits; }"""
    output = preset(source, stage="comp")
    places = {name: (each.set, each.binding) for name, each in resources(output).items()}
    assert places == {"Other": (1, 0), "Bits": (1, 1), "Number": (1, 1)}
    with pytest.raises(shadeloom.UnsupportedError, match="shares its binding"):
        preset(source, "msl", stage="comp")


def test_unused_resources_keep_their_slots():
    source = "#version 330\nuniform sampler2D unused, used; out vec4 c;\nvoid main() { c = texture(used, vec2(0)); }"
    for target in ("spirv", "hlsl", "msl"):
        output = preset(source, target, stage="frag")
        assert (output.reflection.textures["used"].binding, output.sdl_counts["num_samplers"]) == (1, 2)


def test_the_slots_of_sdl_sources_stay():
    source = "function @fragment float4 f(texture2d t @texture(2), float4 s @storage(0)) { return sample(t, 0) + s; }"
    for form in (source, shadeloom.compile(source, "sdlbc").code):
        output = preset(form)
        assert {name: each.binding for name, each in resources(output).items()} == {"t": 2, "s": 3}
        assert (output.sdl_counts["num_samplers"], output.warnings[0].code) == (3, "slot-gap")


@pytest.mark.parametrize(
    ("stage", "target", "text", "message"),
    [
        ("frag", "spirv", "uniform sampler2D maps[17];", "limit is 16"),
        ("frag", "msl", "uniform U { int a; } u[5];", "limit is 4"),
        ("vert", "hlsl", "buffer B { int a; } b[9];", "limit is 8"),
        ("frag", "spirv", "uniform sampler2D maps[100000];", "too few slots"),
        ("vert", "spirv", "uniform vec4 many[257];", "4096"),
        ("vert", "spirv", "layout(location = 13) in mat4 m;", "16 vertex attributes"),
        ("frag", "spirv", "layout(location = 8) out vec4 c;", "8 colour targets"),
        ("frag", "spirv", "uniform samplerBuffer texels;", "texel buffers"),
        ("frag", "spirv", "layout(input_attachment_index = 0) uniform subpassInput last;", "cannot bind"),
        ("frag", "spirv", "buffer B { int a; }; void run() { a++; }", "only a compute shader"),
        ("comp", "hlsl", "buffer B { uvec3 a; }; void run() { a = gl_NumWorkGroups; }", "NumWorkgroups"),
        ("comp", "msl", "buffer B { int a[]; }; void run() { a[0] = a.length(); }", "length of a buffer"),
    ],
)
def test_refusals_name_their_line(stage, target, text, message):
    size = "layout(local_size_x = 1) in;" * (stage == "comp")
    source = f"#version 450\n{size}{text}\nvoid main() {{ {'run();' * ('run' in text)} }}"
    with pytest.raises(shadeloom.UnsupportedError, match=message) as caught:
        preset(source, target, stage=stage)
    assert caught.value.diagnostics[0].line == 2


@pytest.mark.parametrize("target", ["wgsl", "glsl", "hlsl:5.0"])
def test_targets_that_sdl_does_not_load(target):
    with pytest.raises(shadeloom.UnsupportedError, match="not for the target"):
        preset(VERTEX, target, stage="vert")


def shadercross(tmp_path, name, source):
    (tmp_path / name).write_text(source)
    command = [sys.executable, "-m", "shadeloom", "reflect", tmp_path / name, "--format", "shadercross"]
    return subprocess.run(command, capture_output=True, text=True, check=True).stdout


def test_shadercross_json_of_graphics(tmp_path):
    source = """#version 450
    layout(set = 2, binding = 0) uniform texture2D a[3];
    layout(set = 2, binding = 3) uniform sampler s;
    layout(location = 1) flat in uvec3 id;
    layout(location = 0) in float t;
    void main() { if (texture(sampler2D(a[0], s), gl_FragCoord.xy).x > t) discard; }"""
    assert shadercross(tmp_path, "a.frag", source) == (
        '{ "samplers": 1, "storage_textures": 2, "storage_buffers": 0, "uniform_buffers": 0, "inputs": [{ "name": "t", '
        '"type": "float", "location": 0 }, { "name": "id", "type": "uint3", "location": 1 }], "outputs": [] }\n'
    )


def test_shadercross_json_of_compute(tmp_path):
    assert shadercross(tmp_path, "a.comp", COMPUTE) == (
        '{ "samplers": 1, "readonly_storage_textures": 1, "readonly_storage_buffers": 2, '
        '"readwrite_storage_textures": 1, "readwrite_storage_buffers": 1, "uniform_buffers": 1, "threadcount_x": 1, '
        '"threadcount_y": 2, "threadcount_z": 1 }\n'
    )


def test_attributes_may_share_a_location_but_no_component():
    def source(component):
        inputs = f"layout(location = 1) in vec2 a;\nlayout(location = 1, component = {component}) in vec2 b;"
        return f"#version 450\n{inputs}\nvoid main() {{ gl_Position = vec4(a, b); }}"

    shadeloom.compile(source(2), stage="vert", env="opengl", preset="sdl3")
    with pytest.raises(shadeloom.UnsupportedError, match="'b' shares location 1"):
        shadeloom.compile(source(0), stage="vert", env="opengl", preset="sdl3")


def test_push_constants_from_spirv_that_must_move_are_still_a_block():
    block = "layout(push_constant) uniform Push { float weights[2]; };"
    source = f"#version 450\n{block}\nvoid main() {{ gl_Position = vec4(weights[1]); }}"
    output = shadeloom.compile(shadeloom.compile(source, stage="vert").code, "ir", preset="sdl3")
    shadeloom.check(output.code)
    assert output.reflection.blocks["Push"].members["weights"].array_stride == 16
