"""Sources that are not GLSL. tests/execution runs SPIR-V."""

import numpy as np
from numpy.testing import assert_allclose

import shadeloom

TEXELS = np.random.default_rng(0).uniform(0.2, 1, (3, 5, 4))


def test_direct3d_9():
    source = """ps_2_0
    dcl t0.xy
    dcl v0
    dcl_2d s0
    texld r0, t0, s0
    mul r0, r0, v0
    mad r0, r0, c1, c2.x
    mov oC0, r0
    """
    shader = shadeloom.load(source, language="d3dasm")
    uniforms, inputs = {"c1": [1, 2, 3, 4], "c2": 10}, {"COLOR0": 0.5}
    picture = shader.render(5, 3, uniforms, {"s0": TEXELS}, inputs=inputs, checked=True)
    assert_allclose(picture, TEXELS * [0.5, 1, 1.5, 2] + 10, rtol=1e-5)


def test_sdl():
    source = """struct Passed { float4 clip @position; float2 uv; };
    struct Look { float gain; };
    function float twice(float x) { return 2.0 * x; }
    function @fragment float4 paint(Passed p @inputs, Look look @uniform(0), texture2d map @texture(0)) {
        return sample(map, p.uv) * twice(look.gain);
    }
    """
    shader = shadeloom.load(source, language="sdl")
    assert_allclose(shader.render(5, 3, {"gain": 2}, {"map": TEXELS}, checked=True), TEXELS * 4, rtol=1e-5)
    assert shader.function("twice")([1, 2]).tolist() == [2, 4]
