"""`Shader.dispatch`: how it takes its arguments, and work that spans tiles. tests/execution has the language."""

import array

import numpy as np
import pytest
from numpy.testing import assert_array_equal

import shadeloom

pytestmark = pytest.mark.filterwarnings("error")


def load(declarations, body, size=64):
    head = f"#version 450\nlayout(local_size_x = {size}) in;\n"
    return shadeloom.load(
        f"{head}{declarations}\nvoid main() {{ uint i = gl_GlobalInvocationID.x; {body} }}", stage="comp"
    )


@pytest.fixture(scope="module")
def scale():
    declarations = """layout(binding = 0) uniform Params { float factor; vec3 offset; } params;
    layout(binding = 1) readonly buffer In { float source[]; };
    layout(binding = 2) buffer Out { uint count; float target[]; };
    layout(constant_id = 3) const float EXTRA = 0.0;"""
    return load(
        declarations, "count = target.length(); target[i] = source[i] * params.factor + params.offset.z + EXTRA;"
    )


def test_any_array_is_the_blocks_bytes(scale):
    params = np.zeros((), scale.reflection.blocks["Params"].dtype)
    params["factor"], params["offset"] = 2, (0, 0, 1)
    source = np.arange(5, dtype=np.float32)
    for target in [np.zeros(3, np.float64), np.zeros((2, 12), np.uint8), bytearray(24), array.array("i", [0] * 6)]:
        scale.dispatch((1, 1, 1), buffers={"Params": params, "In": source.tobytes(), "Out": target})
        assert bytes(target) == np.uint32(5).tobytes() + (source * 2 + 1).tobytes()


@pytest.mark.parametrize(
    "keywords",
    [
        {"uniforms": {"factor": 2, "offset": [0, 0, 1]}},
        {"uniforms": {"Params": {"factor": 2.0, "offset": 1}}},
        {"uniforms": {"params.factor": np.float64(2), "Params.offset[2]": 1}},
        {"uniforms": {"factor": 2}, "constants": {"EXTRA": 1}},
    ],
)
def test_uniforms_go_by_member_or_by_block(scale, keywords):
    target = np.zeros(4, np.float32)
    scale.dispatch(1, {"In": [1, 2], "Out": target}, **keywords)
    assert target[1:].tolist() == [3, 5, 1]  # past the end of `source`, it reads zero


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"Out": None}, "the buffer 'Out' is missing"),
        ({"Params": None}, "the buffer 'Params' is missing"),
        ({"Params": bytes(8)}, "'Params' is too short: it has 8 bytes, and needs 28"),
        ({"Out": bytes(8)}, "read-only"),
        ({"Out": np.zeros(8)[::2]}, "must be contiguous"),
        ({"Out": [1, [2]]}, "writes the buffer 'Out'"),
        ({"Oup": bytes(4)}, "did you mean 'Out'"),
        ({"In": "text"}, "needs an array"),
    ],
)
def test_wrong_buffers_are_explained(scale, change, message):
    buffers = {"Params": bytes(32), "In": bytes(4), "Out": bytearray(8)} | change
    with pytest.raises(shadeloom.Error, match=message):
        scale.dispatch(1, {name: value for name, value in buffers.items() if value is not None})


def test_stripped_spirv_goes_by_binding(scale):
    stripped, target = shadeloom.load(scale.compile(strip=True).code), np.zeros(2, np.float32)
    stripped.dispatch(1, {0: np.ones(8, np.float32), (0, 1): np.float32([4]), 2: target})
    assert target[1] == 5
    with pytest.raises(shadeloom.Error, match=r"the buffer \(0, 2\) is missing"):
        stripped.dispatch(1, {0: bytes(32), 1: bytes(4)})


@pytest.mark.parametrize("groups", [-1, (), (1, 1, 1, 1), 1.5, "2"])
def test_wrong_groups_are_explained(scale, groups):
    with pytest.raises(shadeloom.Error, match="groups must be"):
        scale.dispatch(groups)


def test_only_a_compute_shader_is_dispatched():
    with pytest.raises(shadeloom.CompileError, match="takes a compute shader, but this file is a 'vert' shader"):
        shadeloom.load("#version 450\nvoid main() {}", stage="vert").dispatch(1)


def test_each_workgroup_has_its_own_shared_memory():
    body = """uint me = gl_LocalInvocationIndex;
    sums[me] = numbers[i];
    for (uint width = 1; width < 48; width *= 2) {
        barrier();
        uint other = me >= width ? sums[me - width] : 0;
        barrier();
        sums[me] += other;
    }
    numbers[i] = sums[me];"""
    numbers = np.random.default_rng(0).integers(0, 100, (2000, 48), np.uint32)
    expected = numbers.cumsum(axis=1)
    shader = load("layout(binding = 0) buffer B { uint numbers[]; }; shared uint sums[48];", body, 48)
    shader.dispatch(2000, {"B": numbers}, checked=True)
    assert_array_equal(numbers, expected)


def test_atomics_take_turns():
    body = """places[i] = atomicAdd(counts[i * i % 7], 1);
    uint seen = 0, before;
    if (i < 200) do { before = seen; seen = atomicCompSwap(sum, before, before + i); } while (seen != before);"""
    shader = load("layout(binding = 0) buffer B { uint sum, counts[7], places[]; };", body)
    data, bins = np.zeros(8 + 64 * 1100, np.uint32), np.arange(64 * 1100, dtype=np.uint32) ** 2 % 7
    shader.dispatch(1100, {"B": data})
    assert data[:8].tolist() == [sum(range(200)), *np.bincount(bins, minlength=7)]
    assert_array_equal(np.sort(data[8:][bins == 2]), np.arange(data[3]))


def test_a_lone_invocation_keeps_what_an_atomic_gives():
    body = "uint last = 0; if (i == 5) for (int k = 0; k < 300; k++) last = atomicAdd(count, 2); found[i] = last;"
    data = np.zeros(65, np.uint32)
    load("buffer B { uint count, found[]; };", body).dispatch(1, {"B": data})
    assert (data[0], data[6], data.sum()) == (600, 598, 1198)


def test_an_image_is_written_in_place():
    declarations = "layout(binding = 0, rgba8) uniform image2D picture;"
    shader = load(declarations, "imageStore(picture, ivec2(i, 1), imageLoad(picture, ivec2(i, 0)) * 2);")
    picture = np.zeros((2, 3, 4), np.uint8)
    picture[0] = [10, 100, 200, 0]
    shader.dispatch(1, textures={"picture": picture})
    assert picture[1].tolist() == [[20, 200, 255, 0]] * 3
    with pytest.raises(shadeloom.Error, match="the image 'picture' is missing"):
        shader.dispatch(1)
    with pytest.raises(shadeloom.Error, match="needs a writable NumPy array"):
        shader.dispatch(1, textures={"picture": picture.tolist()})


@pytest.mark.parametrize(("grouping", "slopes"), [("quads", [1, 4]), ("linear", [1, 2])])
def test_derivatives(grouping, slopes):
    shader = shadeloom.load(f"""#version 450
        #extension GL_KHR_compute_shader_derivatives : require
        layout(local_size_x = 4, local_size_y = 4) in;
        layout(derivative_group_{grouping}KHR) in;
        buffer Out {{ vec3 found[]; }};
        void main() {{
            float index = gl_LocalInvocationIndex;
            found[gl_WorkGroupID.x * 16 + gl_LocalInvocationIndex] = vec3(dFdx(index), dFdy(index), index);
        }}""")
    found = np.zeros((32, 4), np.float32)
    shader.dispatch(2, {"Out": found})
    assert found[:, :3].tolist() == [[*slopes, index % 16] for index in range(32)]


def test_a_lock_is_taken_by_each_invocation_in_turn():
    body = """for (bool done = false; !done;)
        if (atomicCompSwap(lock, 0, 1) == 0) { count++; atomicExchange(lock, 0); done = true; }"""
    words = np.zeros(2, np.int32)
    load("buffer Shared { int lock, count; };", body).dispatch(4, {"Shared": words})
    assert words.tolist() == [0, 256]


def test_integer_dot_products_saturate_at_both_ends():
    library = shadeloom.load("""#extension GL_EXT_integer_dot_product : require
        int mixed(int a, uint b, int c) { return dotPacked4x8AccSatEXT(a, b, c); }
        uint plain(uvec2 a, uint c) { return dotAccSatEXT(a, a, c); }""")
    found = library.function("mixed")([0xFF, 0xFF, 0x7F], 200, [5, 1 - 2**31, 2**31 - 2])
    assert found.tolist() == [-195, -(2**31), 2**31 - 1]
    assert library.function("plain")((3, 4), [1, 2**32 - 2]).tolist() == [26, 2**32 - 1]
