"""`Shader.render` and `shadeloom render`."""

from pathlib import Path

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from PIL import Image, ImageSequence

import shadeloom
from shadeloom.cli.program import main
from shadeloom.run import launch
from tools.benchmark import executor as benchmark
from tools.conformance.executor import compare
from tools.pictures.comparison import Verdict

pytestmark = pytest.mark.filterwarnings("error")

EXAMPLE = Path(__file__).parents[2] / "examples" / "raymarch.glsl"
COPYING_TOY = "void mainImage(out vec4 c, in vec2 p) { c = texture(iChannel0, p / iResolution.xy); }"
NOISE = np.random.default_rng(0).integers(0, 256, (5, 7, 4), np.uint8)


def load(declarations, body):
    return shadeloom.load(f"#version 450\nout vec4 colour;\n{declarations}\nvoid main() {{ {body} }}", stage="frag")


@pytest.mark.parametrize(
    ("declaration", "rows"),
    [
        ("", [2.5, 1.5, 0.5]),
        ("layout(origin_upper_left, pixel_center_integer) in vec4 gl_FragCoord;", [0, 1, 2]),
        ("layout(push_constant) uniform Vulkan { int unused; };", [0.5, 1.5, 2.5]),
    ],
)
def test_the_top_row_is_first_whatever_the_origin(declaration, rows):
    source = f"#version 450\n{declaration}\nlayout(location = 0) out vec2 c;\nvoid main() {{ c = gl_FragCoord.xy; }}"
    picture = shadeloom.load(source, stage="frag").render(2, 3)
    assert (picture.shape, picture.dtype) == ((3, 2, 4), np.float32)
    assert picture[:, 0, 1:].tolist() == [[y, 0, 1] for y in rows]


@pytest.mark.parametrize("size", [(1, 1), (7, 3), (2, 41), (33, 19)])
def test_derivatives_reach_across_edges_tiles_and_discards(size, monkeypatch):
    monkeypatch.setattr(launch, "_TILE_LANES", 36)
    body = """vec2 p = uv * size;
    while (true) { if (int(p.x) % 4 == 1) discard; else if (p.x > 0) break; }
    if (size.x > 0) p *= 3;
    colour = vec4(dFdx(p.x), dFdy(p.y), dFdy(p.x), 1);"""
    picture = load("in vec2 uv; uniform vec2 size;", body).render(*size, uniforms={"size": size})
    is_kept = np.arange(size[0])[:, None] % 4 != 1
    assert_allclose(picture, np.broadcast_to([3, 3, 0, 1] * is_kept, picture.shape), atol=1e-4)


def test_helpers_have_no_effects():
    body = "if (gl_FragCoord.x < 1) discard; atomicAdd(count, 1); colour = dFdx(gl_FragCoord);"
    count = np.zeros(1, np.uint32)
    load("layout(binding = 0) buffer B { uint count; };", body).render(3, 3, buffers={"B": count})
    assert count[0] == 6


def test_varyings_have_defaults_and_can_be_given():
    shader = load("in vec2 uv; in vec4 tint; flat in int kind;", "colour = vec4(uv, kind, 1) * tint;")
    assert shader.render(2, 2)[0].tolist() == [[0.25, 0.75, 0, 1], [0.75, 0.75, 0, 1]]
    picture = shader.render(7, 5, inputs={"uv": NOISE[..., :2], "kind": 3, "tint": [1, 1, 2, 0]})
    assert_array_equal(picture, NOISE * [1, 1, 0, 0] + [0, 0, 6, 0])


def test_a_toy_gets_its_uniforms():
    toy = shadeloom.load("""void mainImage(out vec4 c, vec2 p) {
        c = vec4(iResolution.xy, iTime, iChannelResolution[1].x) + 0. * texture(iChannel1, p);
    }""")
    assert toy.render(3, 2, time=1.5, textures={"iChannel1": NOISE, "iChannel2": NOISE})[0, 0].tolist() == [
        3,
        2,
        1.5,
        7,
    ]
    assert toy.render(3, 2, uniforms={"iTime": 4, "iResolution": (9, 8)})[0, 0].tolist() == [9, 8, 4, 0]


def test_a_picture_stays_upright(tmp_path):
    Image.fromarray(NOISE).save(tmp_path / "noise.png")
    for given in (NOISE, NOISE / 255, tmp_path / "noise.png", Image.fromarray(NOISE), (NOISE / 255).tolist()):
        assert_allclose(shadeloom.load(COPYING_TOY).render(7, 5, textures={"iChannel0": given}), NOISE / 255, atol=1e-5)


@pytest.mark.parametrize(
    ("settings", "expected"),
    [
        ({"wrap": "repeat"}, [2, 1, 2, 1.5]),
        ({"wrap": "clamp"}, [1, 2, 2, 2]),
        ({"wrap": ("mirror", "clamp")}, [1, 2, 1, 2]),
        ({"wrap": "border"}, [0, 0, 0, 1]),
        ({"filter": "nearest"}, [2, 1, 2, 1]),
    ],
)
def test_wrapping_and_filtering(settings, expected):
    lookups = ", ".join(f"texture(map, vec2({u}, 0.5)).r" for u in (-0.25, 1.25, 1.75, 1.0))
    picture = load("uniform sampler2D map;", f"colour = vec4({lookups});").render(
        1, 1, textures={"map": {"data": [[1.0, 2.0]], **settings}}
    )
    assert picture[0, 0].tolist() == expected


def test_mipmaps_are_made_and_blended():
    stripes = np.tile([1.0, 0, 0, 0], (8, 2))
    body = "colour = vec4(texture(map, uv).r, textureLod(map, vec2(1 / 16.), 0.5).r, textureQueryLevels(map), 0);"
    shader = load("uniform sampler2D map; in vec2 uv;", body)
    assert shader.render(2, 2, textures={"map": stripes})[0, 0].tolist() == [0.25, (1 + 0.375) / 2, 4, 0]
    assert shader.render(2, 2, textures={"map": {"data": stripes, "mipmaps": False}})[0, 0].tolist() == [0, 1, 1, 0]


def test_each_lane_chooses_its_texture_and_a_cube_has_no_seams():
    body = "colour = vec4(texture(maps[int(gl_FragCoord.x)], vec2(0)).r, texture(sky, vec3(1, 1, 0)).r, 0, 0);"
    body += "colour.b = texture(sky, vec3(1)).r;"
    textures = {"maps": [[[5.0]], [[6.0]]], "sky": np.arange(6.0)[:, None, None] * np.ones((2, 2))}
    picture = load("uniform sampler2D maps[2]; uniform samplerCube sky;", body).render(3, 1, textures=textures)
    assert picture[0, :, :3].tolist() == [[5, 1, 2], [6, 1, 2], [0, 1, 2]]


@pytest.mark.parametrize(
    ("keywords", "message"),
    [
        ({"width": 0}, "whole numbers from 1"),
        ({"width": 10**9}, "past the limit"),
        ({"uniforms": {"tnit": 1}}, "did you mean 'tint'"),
        ({"uniforms": {"tint": [1, 2]}}, "must end in"),
        ({"uniforms": {"tint": np.ones((2, 4))}}, "is given several"),
        ({"uniforms": [1]}, "must be a mapping"),
        ({"textures": {"map": np.ones((2, 2, 5))}}, r"shape \(height, width, channels\)"),
        ({"textures": {"map": "absent.png"}}, "cannot read the picture 'absent.png'"),
        ({"textures": {"map": {"data": [[1]], "wrap": "wrap"}}}, "the choices are repeat"),
        ({"inputs": {"vu": 1}}, "no input 'vu'"),
        ({"inputs": {"uv": np.ones((3, 3, 2))}}, "one for each of"),
        ({"max_steps": 0}, "positive"),
    ],
)
def test_wrong_arguments_are_explained(keywords, message):
    shader = load("uniform sampler2D map; uniform vec4 tint; in vec2 uv;", "colour = tint * texture(map, uv);")
    with pytest.raises(shadeloom.Error, match=message):
        shader.render(**{"width": 2, "height": 2, **keywords})


def test_the_example_is_drawn_as_llvmpipe_draws_it(llvmpipe):
    verdict, detail = compare(EXAMPLE, is_vulkan=False, is_toy=True)
    assert verdict in (Verdict.SAME, Verdict.CLOSE), detail


@pytest.mark.parametrize("stops", [True, False])
def test_the_benchmark_compares_like_with_like(stops):
    assert_allclose(benchmark.draw_in_executor(32, 18, stops), benchmark.draw_directly(32, 18, stops), atol=0.01)


def render(tmp_path, source, *arguments):
    (tmp_path / "shader.glsl").write_text(source)
    return main(["render", str(tmp_path / "shader.glsl"), *map(str, arguments)])


def test_the_command_writes_a_png(tmp_path, capsys):
    Image.fromarray(NOISE).save(tmp_path / "in.png")
    arguments = ["-o", tmp_path / "out.PNG", "--size", "7x5", "--texture", f"iChannel0={tmp_path / 'in.png'}"]
    assert render(tmp_path, COPYING_TOY, *arguments) == 0
    with Image.open(tmp_path / "out.PNG") as picture:
        assert_array_equal(picture, NOISE[..., :3])
    assert capsys.readouterr() == ("", "")


def test_the_command_takes_a_fragment_shader_and_keeps_its_alpha(tmp_path):
    source = "#version 330\nin vec2 shade;\nout vec4 c;\nvoid main() { c = vec4(2, -1, shade); }"
    assert render(tmp_path, source, "-o", tmp_path / "out.png", "--size", "1x1", "--input", "shade=0.2,0.4", "-O") == 0
    with Image.open(tmp_path / "out.png") as picture:
        assert picture.getpixel((0, 0)) == (255, 0, 51, 102)


def test_the_command_animates(tmp_path):
    source = "uniform vec2 tint;\nvoid mainImage(out vec4 c, vec2 p) { c = vec4(iTime, tint, 1); }"
    arguments = ["--size", "2x2", "--time", 0.2, "--frames", 3, "--fps", 5, "--set", "tint=vec2(1, 0.2)"]
    assert render(tmp_path, source, "-o", tmp_path / "out.gif", *arguments) == 0
    with Image.open(tmp_path / "out.gif") as animation:
        assert (animation.n_frames, animation.info["duration"]) == (3, 200)
        animation.seek(2)
        assert animation.convert("RGB").getpixel((0, 0)) == (153, 255, 51)


@pytest.mark.parametrize(
    ("arguments", "status", "message"),
    [
        (["--size", "big"], 2, "WIDTHxHEIGHT"),
        (["--set", "iTme=1"], 2, "did you mean 'iTime'"),
        (["--set", "iTime=soon"], 2, "not a value"),
        (["--frames", 0], 2, "frames"),
        (["--time", "nan"], 2, "seconds"),
        (["-o", "out.txt"], 2, ".png"),
        (["--texture", "iChannel0=absent.png"], 1, "cannot read"),
        (["--checked"], 1, "shader.glsl:1:"),
    ],
)
def test_the_command_explains_and_writes_nothing(arguments, status, message, tmp_path, capsys):
    source = "void mainImage(out vec4 c, vec2 p) { c = vec4(log(iTime)); }"
    assert render(tmp_path, source, "-o", tmp_path / "out.png", "--size", "2x2", *arguments) == status
    assert message in capsys.readouterr().err
    assert not (tmp_path / "out.png").exists()


@pytest.mark.parametrize(
    ("head", "value"),
    [
        ("", "iGlobalTime"),
        ("#version 450\nuniform Inputs { vec3 iResolution; float iTime; };", "iTime"),
        ("#ifdef STANDALONE\nvoid main() {}\n#endif", "iTime"),
    ],
)
def test_toys_for_other_players(head, value):
    toy = shadeloom.load(f"{head}\nvoid mainImage(out vec4 c, vec2 p) {{ c = vec4({value}); }}")
    assert toy.render(1, 1, time=3.0)[0, 0, 0] == 3


def test_a_channel_that_is_read_by_direction_is_a_cube():
    toy = shadeloom.load("""void mainImage(out vec4 c, vec2 p) {
        c = texture(iChannel0, vec3(0, 1, 0)) + texture(iChannel1, p) + textureLod(iChannel2, vec3(0, 0, 1), 0.);
    }""")
    faces = np.arange(6.0).reshape(6, 1, 1)
    assert toy.render(1, 1, textures={"iChannel0": faces, "iChannel1": [[0.5]], "iChannel2": faces})[0, 0, 0] == 6.5


@pytest.mark.parametrize(("rate", "delays"), [(30, [30, 40, 30]), (60, [20, 20, 20])])
def test_a_gif_keeps_time(tmp_path, rate, delays):
    source, output = tmp_path / "toy.glsl", tmp_path / "toy.gif"
    source.write_text("void mainImage(out vec4 c, vec2 p) { c = vec4(iTime * 9.); }")
    assert main(["render", str(source), "-o", str(output), "--size=2x2", "--frames=3", f"--fps={rate}"]) == 0
    with Image.open(output) as picture:
        assert [frame.info["duration"] for frame in ImageSequence.Iterator(picture)] == delays
