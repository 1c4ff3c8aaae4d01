"""`Shader.function`."""

from pathlib import Path

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

import shadeloom
from shadeloom.run import control, launch

pytestmark = pytest.mark.filterwarnings("error")

LIBRARY = """#version 450
struct Ray { vec3 origin; vec3 direction; };
struct Hit { bool found; float at[2]; Ray ray; };
uniform float gain = 2.0;
uniform Tuning { vec2 shift; mat2 turn; } tuning;
float seeded = gain + 1.0;
vec3 fresnel(float cosine, vec3 f0) { return f0 + (1.0 - f0) * pow(1.0 - cosine, 5.0); }
uint hash(uint x) { return (x ^ (x >> 16)) * 0x7feb352du; }
float absorbed(float x) { return (x + 1e8) - 1e8; }
float size(float x) { return 1.0; }
float size(int x) { return -1.0; }
float size(vec2 x) { return 2.0; }
float size(vec3 x) { return 3.0; }
Hit cast_ray(Ray r, float t) { return Hit(t > 0.0, float[](t, -t), Ray(r.origin + t * r.direction, r.direction)); }
bool split(float x, out float whole, inout int calls) { calls++; whole = floor(x); return x > 0.0; }
vec2 apply(mat3x2 m, vec3 v) { return m * v; }
float total(Ray rays[2], float weights[3]) { return rays[1].origin.y * weights[2]; }
vec2 tuned(vec2 v) { return tuning.turn * v * gain + tuning.shift + seeded; }
vec4 look(sampler2D map, vec2 uv) { return texture(map, uv); }
float unused(float x) { return 0.0; }
"""


@pytest.fixture(scope="module")
def library():
    return shadeloom.load(LIBRARY, stage="frag")


def test_arguments_broadcast(library):
    cosines, f0 = np.linspace(0, 1, 5)[:, None], np.array([[0.04] * 3, [1, 0.7, 0.3]])
    result = library.function("fresnel")(cosines, f0)
    assert (result.shape, result.dtype) == ((5, 2, 3), np.float32)
    assert_allclose(result, f0 + (1 - f0) * (1 - cosines[..., None]) ** 5, rtol=1e-5)
    assert library.function("fresnel")(f0=0.5, cosine=1).tolist() == [0.5] * 3
    assert library.function("fresnel")([], [1, 1, 1]).shape == (0, 3)
    assert library.function("unused")(np.ones(4)).shape == (4,)


def test_numbers_have_32_bits(library):
    numbers = [0, 5, 2**32 - 1, 123456789]
    assert library.function("hash")(numbers).tolist() == [(x ^ x >> 16) * 0x7FEB352D % 2**32 for x in numbers]
    assert library.function("absorbed")(np.float64(1)) == 0


def test_overloads_go_by_shape_and_kind(library):
    size = library.function("size")
    assert [size(0.5), size(1), size([1, 2]), size(np.ones(3))] == [1, -1, 2, 3]
    assert size(np.ones(7)).tolist() == [1] * 7
    assert library.function("size(float)")(np.ones(3)).tolist() == [1] * 3


def test_structs_go_in_and_come_out(library):
    hit = library.function("cast_ray")({"origin": [0, 1, 0], "direction": np.eye(3)}, [1, -2, 3])
    assert hit["found"].tolist() == [True, False, True]
    assert hit["at"].tolist() == [[1, -1], [-2, 2], [3, -3]]
    again = library.function("cast_ray")(hit["ray"], 1)
    assert again["ray"]["origin"].tolist() == [[2, 1, 0], [0, 0, 0], [0, 1, 4]]
    assert library.function("total")([hit["ray"], ((0, 5, 0), 0)], [1, 2, 3]).tolist() == [15] * 3


def test_outputs_follow_the_result(library):
    calls = np.array([1, 5], np.int32)
    for arguments in [([1.5, -1.5], calls), ([1.5, -1.5], None, calls)]:
        found = library.function("split")(*arguments)
        assert [each.tolist() for each in found] == [[True, False], [1, -2], [2, 6]]
    assert calls.tolist() == [1, 5]


def test_a_matrix_is_a_list_of_columns(library):
    assert library.function("apply")([[1, 2], [3, 4], [5, 6]], [1, 0, 10]).tolist() == [51, 62]


def test_uniforms_have_initial_values_and_feed_globals(library):
    tuned = library.function("tuned", uniforms={"turn": np.eye(2)})
    assert tuned([1, 2]).tolist() == [5, 7]
    assert tuned([1, 2], uniforms={"gain": 1, "Tuning": {"turn": [0, 1, 1, 0]}, "tuning.shift": 10}).tolist() == [
        14,
        13,
    ]


def test_a_texture_is_an_argument(library):
    texels = np.array([[[0, 0, 0], [255, 51, 0]]], np.uint8)
    assert_allclose(library.function("look")(texels, [[0.75, 0.5], [0.5, 0.5]]), [[1, 0.2, 0, 1], [0.5, 0.1, 0, 1]])


@pytest.mark.parametrize(
    ("name", "arguments", "message"),
    [
        ("fresnal", (), "did you mean 'fresnel'"),
        ("size(mat2)", (), r"it has size\(float\)"),
        ("fresnel", (1,), "takes 2 arguments, not 1"),
        ("fresnel", (1, [1, 2]), r"'f0' is a vec3, so its shape must end in \(3,\)"),
        ("fresnel", ([1, 2], np.ones((4, 3))), "do not broadcast"),
        ("fresnel", ("one", 1), "needs numbers"),
        ("hash", (1.5,), "1.5 is none"),
        ("hash", (2**32,), "integers of 32 bits"),
        ("cast_ray", ({"origin": 0}, 1), "lacks the member 'direction'"),
        ("size", (1, 2), "no overload"),
    ],
)
def test_wrong_calls_are_explained(library, name, arguments, message):
    with pytest.raises(shadeloom.Error, match=message) as caught:
        library.function(name)(*arguments)
    assert isinstance(caught.value, ValueError)


def test_a_function_of_spirv(glslang):
    source = (
        "#version 450\nfloat f(float x, out float y) { y = x + 1; return 2 * x; }\nvoid main() { float y; f(1, y); }"
    )
    found = shadeloom.load(glslang.compile(source, "comp")).function("f")([1, 2])
    assert [each.tolist() for each in found] == [[2, 4], [2, 3]]


def tangled(n):
    """The same as `tangled.glsl`."""
    total, table, count = 0, [0] * 80, 0
    for i in range(n % 23):
        if (n + i) % 7 == 0:
            continue
        kind = (n + i) % 5
        if kind == 0:
            total += 3
        if kind in (0, 1):
            total += i
        elif kind == 2:
            for j in range(n % 11):
                count += 1
                if j * i > 40:
                    return -total - count
                table[(n + j) % 80] += j
        elif kind == 3:
            continue
        else:
            total += [5, 7, 11, 13][n % 4] if n % 3 else table[n % 80 // 2]
        if total > 90:
            break
    return total + 1000 * table[(n + 3) % 80] + 1_000_000 * count


@pytest.mark.parametrize("way", ["plain", "compacted", "sent ahead", "small tiles"])
def test_lanes_that_part_ways_agree_with_python(way, monkeypatch):
    if way == "compacted":
        for name, value in [("_CALL_LANES", -(10**6)), ("_FIXED_PASSES", 0.1), ("_PASSES_PER_INPUT", 0)]:
            monkeypatch.setattr(control, name, value)
    elif way == "sent ahead":
        monkeypatch.setattr(control, "_PATIENCE", 5)
    elif way == "small tiles":
        monkeypatch.setattr(launch, "_TILE_LANES", 333)
    function = shadeloom.load(Path(__file__).with_name("tangled.glsl"), stage="comp").function("tangled")
    for checked in (False, True):
        assert_array_equal(function(np.arange(1000), checked=checked), [tangled(n) for n in range(1000)])


def test_a_call_of_a_function_with_no_body_is_an_error():
    library = shadeloom.load("float missing(float); float f(float x) { return missing(x); } float g() { return 1.0; }")
    assert library.function("g")() == 1
    with pytest.raises(shadeloom.CompileError, match="'missing' is called, but has no body"):
        library.function("f")(1.0)


def test_an_output_of_our_own_spirv_may_be_left_out():
    text = "#version 450\nvoid twice(float x, out float y) { y = 2 * x; } void main() { twice(1, gl_FragDepth); }"
    assert shadeloom.load(shadeloom.compile(text, stage="frag").code).function("twice")(3.0) == 6
