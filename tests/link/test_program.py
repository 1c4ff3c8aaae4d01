"""`shadeloom.link`: sources, bindings, pruning, feedback, and what the targets get."""

import pickle
import re

import pytest

import shadeloom
from shadeloom.api.options import ReadOptions, WriteOptions
from shadeloom.api.variant_bindings import link_variant, make_table
from tools.oracles.jobs import Buffer, Draw, Slot
from tools.pictures.programs import links_on_mesa

VERTEX = """#version 330
in vec3 position;
uniform mat4 transform;
uniform float time = 2.0;
uniform sampler2D heights;
layout(std140) uniform Camera { vec4 eye; } camera;
out vec3 spare;
out vec2 uv;
void main() {
    spare = position;
    uv = position.xy * time;
    gl_Position = transform * vec4(position, textureLod(heights, position.xy, 0.0).x) + camera.eye;
}
"""
FRAGMENT = """#version 330
struct Material { sampler2D bumps; vec3 tint; };
uniform sampler2D maps[3];
uniform Material material;
uniform sampler2D heights;
uniform float time;
layout(std140) uniform Camera { vec4 eye; } camera;
in vec2 uv;
out vec4 color;
void main() {
    color = texture(maps[2], uv) + texture(heights, uv) * time + texture(material.bumps, material.tint.xy) + camera.eye;
}
"""
DEFAULT = "gl_DefaultUniformBlock"
GATHERING = ["spirv", "vkglsl", "hlsl", "msl", "wgsl"]


def places(reflection):
    groups = {"block": reflection.blocks, "texture": reflection.textures, "sampler": reflection.samplers}
    found = {}
    for kind, group in groups.items():
        for each in group.values():
            found.setdefault((kind, each.source_name), (each.set or 0, each.binding))
    return found


def codes(error):
    return [each.code for each in error.value.diagnostics]


def test_every_kind_of_source(tmp_path):
    (tmp_path / "a.vert").write_text(VERTEX)
    (tmp_path / "a.frag").write_text(FRAGMENT)
    programs = [
        shadeloom.link(tmp_path / "a.frag", tmp_path / "a.vert"),
        shadeloom.link(VERTEX, FRAGMENT.encode()),
        shadeloom.link(vertex=VERTEX, frag=[FRAGMENT]),
        shadeloom.link({"frag": FRAGMENT}, shadeloom.load(VERTEX)),
    ]
    results = [{stage: out.code for stage, out in program.compile("essl:300").items()} for program in programs]
    assert list(results[0]) == ["vert", "frag"]
    assert all(result == results[0] for result in results)


def test_an_error_shows_both_files(tmp_path):
    (tmp_path / "a.vert").write_text(VERTEX)
    (tmp_path / "a.frag").write_text(
        FRAGMENT.replace("in vec2 uv;", "#define IN(x) in x\nIN(vec2 uv[1]);\n#define uv uv[0]")
    )
    with pytest.raises(shadeloom.CompileError) as error:
        shadeloom.link(shadeloom.load(tmp_path / "a.vert"), shadeloom.load(tmp_path / "a.frag"))
    assert [(each.file, each.line) for each in error.value.diagnostics] == [(str(tmp_path / "a.frag"), 9)]
    assert "a.vert:8" in str(error.value)
    assert "out vec2 uv;" in str(error.value)


def test_a_file_of_functions_serves_the_stages_that_call_it():
    program = shadeloom.link(
        "#version 330\nfloat one(); void main() { gl_Position = vec4(one()); }",
        "#version 330\nfloat one(); out vec4 c; void main() { c = vec4(one()); }",
        "#version 330\nfloat one() { return ONE; }",
        header="#define ONE 1.5",
    )
    assert all("return 1.5;" in out.code for out in program.compile("glsl").values())


@pytest.mark.parametrize("target", GATHERING)
def test_one_table_and_one_default_block(target):
    program = shadeloom.link(VERTEX, FRAGMENT)
    table = {DEFAULT: (0, 0), "heights": (0, 1), "Camera": (0, 2), "maps": (0, 3), "material.bumps": (0, 6)}
    assert program.bindings == table
    vertex, fragment = (out.reflection for out in program.compile(target).values())
    assert places(vertex).items() <= places(fragment).items()
    assert {name: place for (kind, name), place in places(fragment).items() if kind != "sampler"} == table
    for block in (vertex.blocks[DEFAULT], fragment.blocks[DEFAULT]):
        assert [(each.source_name, each.offset) for each in block.members] == [
            ("transform", 0),
            ("time", 64),
            ("material", 80),
        ]
        assert block.members["time"].default == 2.0


@pytest.mark.parametrize("target", [*GATHERING, "hlsl:5.0", "glsl:420", "essl:310"])
def test_stages_agree_where_a_target_must_renumber(target):
    program = shadeloom.link(VERTEX, FRAGMENT, bindings={"maps": 20, "heights": (1, 21), "camera": (2, 0)})
    vertex, fragment = (places(out.reflection) for out in program.compile(target).values())
    assert vertex.items() <= fragment.items()
    assert None not in [binding for _, binding in vertex.values()]


def test_both_stages_read_the_one_block(lavapipe):
    program = shadeloom.link(
        vert="""#version 330
            uniform float a; uniform vec2 b; out float x;
            void main() { x = a + b.y; gl_Position = vec4(gl_VertexID % 2 * 4 - 1, gl_VertexID / 2 * 4 - 1, 0, 1); }""",
        frag="""#version 330
            uniform float c = 5.0; uniform vec2 b; in float x; out vec4 o;
            void main() { o = vec4(x, b, c); }""",
        bindings={DEFAULT: (1, 4)},
    )
    outputs = program.compile()
    data = outputs["vert"].reflection.blocks[DEFAULT].pack(a=1, b=(2, 3))
    stages = {stage: out.code for stage, out in outputs.items()}
    job = Draw(stages=stages, size=(1, 1), resources={Slot(1, 4): Buffer(data, "uniform")})
    assert lavapipe.run(job).pixels == pytest.approx([4, 2, 3, 5])


def test_a_table_can_be_given_back():
    first = shadeloom.link(VERTEX, FRAGMENT, bindings={"heights": 0})
    assert first.bindings[DEFAULT] == (0, 1)
    assert shadeloom.link(VERTEX, FRAGMENT, bindings=first.bindings).bindings == first.bindings


@pytest.mark.parametrize(
    ("bindings", "words"), [({"height": 1}, "did you mean 'heights'"), ({"heights": 1, "Camera": (0, 1)}, "both at")]
)
def test_wrong_overrides(bindings, words):
    with pytest.raises(shadeloom.CompileError, match=words):
        shadeloom.link(VERTEX, FRAGMENT, bindings=bindings)


@pytest.mark.parametrize("options", [{"bindings": {"maps": value}} for value in (-1, "1", (1, 2, 3), True, 1.0)])
def test_meaningless_options(options):
    with pytest.raises(ValueError, match="is no binding"):
        shadeloom.link(VERTEX, FRAGMENT, **options)


@pytest.mark.parametrize("target", [*GATHERING, "glsl:420"])
def test_variants_share_their_numbers(target):
    source = """#version 450
        #if MORE
        layout(binding = 20) uniform sampler2D extra[2]; uniform sampler2D first;
        #endif
        layout(binding = 21) uniform sampler2D fixed_map; uniform sampler2D map; uniform vec2 at; out vec4 c;
        void main() {
            c = texture(map, at) + texture(fixed_map, at);
        #if MORE
            c += texture(extra[1], at) + texture(first, at);
        #endif
        }"""
    variants = [[shadeloom.load(source, stage="frag", defines={"MORE": more})] for more in (0, 1)]
    table = pickle.loads(pickle.dumps(make_table(variants, None, WriteOptions())))
    programs = [
        link_variant([source], None, ReadOptions("frag", defines={"MORE": more}), None, table) for more in (0, 1)
    ]
    less, more = (places(program.compile(target)["frag"].reflection) for program in programs)
    assert less.items() < more.items()


def test_unread_varyings_go_unless_separable():
    def outputs(**options):
        return list(shadeloom.link(VERTEX, FRAGMENT, **options).compile()["vert"].reflection.outputs)

    assert outputs() == ["uv"]
    assert outputs(separable=True) == outputs(feedback=["spare"]) == ["spare", "uv"]


def test_a_stage_compiles_as_its_program_does():
    program = shadeloom.link(VERTEX, FRAGMENT)
    assert program.shaders["frag"].compile("wgsl").code == program.compile("wgsl")["frag"].code
    assert program.reflection.textures["heights"].stages == ("vert", "frag")
    assert program.reflection.textures["maps"].stages == ("frag",)


def test_old_versions_take_no_extension_for_the_linkers_numbers():
    assert not any("#extension" in out.code for out in shadeloom.link(VERTEX, FRAGMENT).compile("glsl").values())


def test_a_uniform_has_one_name_in_all_stages():
    program = shadeloom.link(
        "#version 120\nuniform sampler2D texture; void main() { gl_Position = texture2DLod(texture, vec2(0), 0.0); }",
        "#version 120\nuniform sampler2D texture; void main() { gl_FragColor = texture2D(texture, vec2(0)); }",
    )
    assert len({out.reflection.textures["texture"].name for out in program.compile("glsl:330").values()}) == 1


@pytest.mark.parametrize("strip", [False, True])
@pytest.mark.parametrize("target", ["glsl:330", "glsl:120", "essl"])
def test_vulkans_namesakes_stay_apart_in_opengl(strip, target, llvmpipe):
    sources = {
        "vert": """layout(binding = 0) uniform UBO { mat4 a; } ubo; layout(binding = 1) uniform More { vec4 b; };
            layout(binding = 2) uniform sampler2D map; layout(location = 0) in vec4 at;
            void main() { gl_Position = ubo.a * at + b + textureLod(map, at.xy, 0); }""",
        "frag": """layout(binding = 3) uniform UBO { vec2 a; } ubo; layout(binding = 4) uniform Other { vec3 b; };
            layout(binding = 5) uniform samplerCube map; layout(location = 0) out vec4 c;
            void main() { c = ubo.a.xyxy + texture(map, b); }""",
    }
    modules = [
        shadeloom.compile(f"#version 450\n{text}", stage=stage, env="vulkan1.0", strip=strip).code
        for stage, text in sources.items()
    ]
    assert links_on_mesa(*(out.code for out in shadeloom.link(*modules).compile(target).values()))


def test_hlsl_signatures_line_up():
    program = shadeloom.link(
        vert="""#version 450
            out vec2 a; out float b; out float gl_ClipDistance[1]; out float gl_CullDistance[1];
            void main() { a = vec2(b = 1.0); gl_ClipDistance[0] = gl_CullDistance[0] = 1.0; }""",
        frag="#version 450\nin vec2 a; out vec4 c; void main() { c = vec4(a, gl_CullDistance[0], 1); }",
        separable=True,
    )
    vertex, fragment = (out.code for out in program.compile("hlsl").values())
    sent = re.findall(r"(\w+) \w+ : (\w+);", vertex.partition("struct VertexOutput")[2].partition("}")[0])
    taken = re.findall(r"(\w+) \w+ : (\w+);", fragment.partition("struct FragmentInput")[2].partition("}")[0])
    assert len(sent) == 5
    assert sent == taken


def test_options_go_to_their_stages():
    program = shadeloom.link(
        vert="#version 450\nlayout(constant_id = 0) const float A = 1.0; void main() { gl_Position = vec4(A); }",
        geom="""#version 450
            layout(points) in; layout(points, max_vertices = 1) out;
            layout(constant_id = 1) const float B = 1.0;
            void main() { gl_Position = gl_in[0].gl_Position * B; EmitVertex(); }""",
    )
    plain = program.compile("vkglsl", constants={"A": 2, 1: 3})
    flipped = program.compile("vkglsl", constants={"A": 2, 1: 3}, flip_y=True)
    assert not any("constant_id" in out.code for out in plain.values())
    assert [plain[stage].code == flipped[stage].code for stage in plain] == [True, False]
    with pytest.raises(shadeloom.CompileError, match="'C'"):
        program.compile(constants={"C": 1})


def test_a_uniform_that_an_option_adds_moves_no_other():
    program = shadeloom.link(VERTEX, FRAGMENT.replace("time", "viewport_size"))
    plain, shifted = (
        program.compile(half_pixel=each)["frag"].reflection.blocks[DEFAULT].members for each in (False, True)
    )
    assert [(each.name, each.offset) for each in shifted[:-1]] == [(each.name, each.offset) for each in plain]


def test_direct3d_9_links_by_semantic(lavapipe):
    vertex = "vs_2_0\ndcl_position v0\ndef c0, 1, 2, 3, 4\nmov oPos, v0\nmov oT0, c0.w\nmov oT3, c0\n"
    pixel = "ps_2_0\ndcl t3\ndcl t5\nmov r0, t5\nadd r0, r0, t3\nmov oC0, r0\n"
    outputs = shadeloom.link(vertex, pixel, language="d3dasm").compile()
    assert len(outputs["vert"].reflection.outputs) == len(outputs["frag"].reflection.inputs) == 1
    (position,) = outputs["vert"].reflection.inputs.values()
    attributes = {position.location: [(-1, -1, 0, 1), (3, -1, 0, 1), (-1, 3, 0, 1)]}
    job = Draw(stages={stage: out.code for stage, out in outputs.items()}, size=(1, 1), attributes=attributes)
    assert lavapipe.run(job).pixels == pytest.approx([1, 2, 3, 4])


CAPTURING = """#version 400
struct S { float x; vec2 y; };
out vec3 speed; out float weights[3]; out Data { vec2 uv; } data; out S s; out double wide;
void main() { speed = vec3(1); weights[1] = 2.0; data.uv = vec2(3); s.y = vec2(4); gl_Position = vec4(5); }
"""


def captures(names, **options):
    found = shadeloom.link(vert=CAPTURING, feedback=names, **options).reflection.feedback.values()
    return {each.source_name: (each.buffer, each.offset, each.stride) for each in found}


def test_feedback_by_name(spirv_val):
    names = ["weights[1]", "gl_SkipComponents2", "speed", "gl_NextBuffer", "Data.uv", "s.y", "gl_Position"]
    expected = {"weights[1]": (0, 0, 24), "speed": (0, 12, 24), "Data.uv": (1, 0, 32), "s.y": (1, 8, 32)}
    assert captures(names) == {**expected, "gl_Position": (1, 16, 32)}
    assert captures(["speed", "weights"], feedback_mode="separate") == {"speed": (0, 0, 12), "weights": (1, 0, 12)}
    program = shadeloom.link(vert=CAPTURING, feedback=names)
    assert spirv_val.validate(program.compile()["vert"].code, "auto") is None
    assert "xfb_offset = 12" in program.compile("glsl:440")["vert"].code
    assert program.compile("glsl")["vert"].code == shadeloom.link(vert=CAPTURING).compile("glsl")["vert"].code


@pytest.mark.parametrize(
    ("names", "words"),
    [
        (["sped"], "did you mean 'speed'"),
        (["data.uv"], "did you mean 'Data.uv'"),
        (["weights[3]"], r"has no '\[3\]'"),
        (["weights", "weights[0]"], "captured already"),
        (["s"], "each of its members"),
        (["speed", "wide"], "multiple of 8"),
        (["gl_NextBuffer"] * 4, "has 4 buffers"),
    ],
)
def test_wrong_feedback(names, words):
    with pytest.raises(shadeloom.CompileError, match=words) as error:
        captures(names)
    assert codes(error) == ["link-feedback"]


def test_opengl_spirv_has_one_location_for_a_uniform():
    outputs = shadeloom.link(
        VERTEX, FRAGMENT.replace("sampler2D bumps; ", "").replace("material.bumps", "heights"), env="opengl"
    ).compile()
    assert [out.reflection.uniforms["time"].location for out in outputs.values()] == [1, 1]


def test_files_of_one_stage_share_the_headers_functions(spirv_val):
    main = "#version 450\nvec4 f(); out vec4 color; void main() { color = f() * gain(); }"
    library = "#version 450\nvec4 f() { return vec4(gain()); }"
    program = shadeloom.link(frag=iter([main, library]), header="float gain() { return 2.0; }\n")
    assert spirv_val.validate(program.compile()["frag"].code, "auto") is None
    assert shadeloom.check(program.compile("glsl")["frag"].code, stage="frag") == []


@pytest.mark.parametrize(("member", "warnings"), [("vec4", []), ("ivec4", ["binding-shared"])])
def test_unlike_blocks_at_one_binding(member, warnings):
    vertex = "#version 450\nlayout(binding = 0) uniform A { vec4 a; }; void main() { gl_Position = a; }"
    fragment = f"#version 450\nlayout(binding = 0) uniform B {{ {member} b; }}; out vec4 c; void main() {{ c = b; }}"
    assert [each.code for each in shadeloom.link(vertex, fragment).warnings] == warnings


def test_a_uniform_array_without_a_length():
    vertex = "#version 120\nuniform vec4 k[%s]; void main() { gl_Position = k[0]; }"
    fragment = "#version 120\nuniform vec4 k[]; void main() { gl_FragColor = k[2]; }"
    for stated, length in (("", 3), ("5", 5)):
        assert shadeloom.link(vertex % stated, fragment).webgpu().uniform_block.members["k"].type.length == length
    with pytest.raises(shadeloom.CompileError, match="link-uniform"):
        shadeloom.link(vertex % "2", fragment)


def test_a_pointer_into_an_unread_input_goes_with_it(spirv_val):
    vertex = "#version 450\nlayout(location = 0) out vec4 a; void main() { gl_Position = a = vec4(1); }"
    fragment = """shadeloom-ir 1
    input @a: vec4 [location=0]
    fn @main() {
      %unused = access @a, 0
    }
    entry frag main = @main {
      interface @a
      mode OriginUpperLeft
    }
    """
    output = shadeloom.link(vert=vertex, frag=fragment).compile()["frag"]
    assert spirv_val.validate(output.code, "auto") is None
    assert not output.reflection.inputs


def test_one_stage_is_written_without_the_others():
    vertex = "#version 450\nin dvec4 position; uniform float gain; void main() { gl_Position = vec4(position * gain); }"
    fragment = "#version 450\nuniform vec4 tint; out vec4 c; void main() { c = tint; }"
    program = shadeloom.link(vert=vertex, frag=fragment)
    with pytest.raises(shadeloom.UnsupportedError):
        program.compile("wgsl")
    block = program.shaders["frag"].compile("wgsl").reflection.blocks["gl_DefaultUniformBlock"]
    assert block.members["tint"].offset == 16
