from pathlib import Path

import numpy as np
import pytest

import shadeloom

lighting = shadeloom.load(Path(__file__).with_name("lighting.glsl"))


def test_fresnel_falls_from_one_to_f0():
    reflected = lighting.function("fresnel")(np.linspace(0, 1, 1000), 0.04)
    assert reflected[[0, -1]] == pytest.approx([1.0, 0.04])
    assert np.all(np.diff(reflected) <= 0)


def test_exposure_scales_the_colour():
    tonemap = lighting.function("tonemap", uniforms={"exposure": 2.0})
    assert tonemap((0.0, 0.5, 1.5)) == pytest.approx([0.0, 0.5, 0.75])


def test_a_ray_hits_the_near_side():
    is_hit, along = lighting.function("hit_sphere")([(0, 0, 1), (1, 0, 0)], centre=(0, 0, 5), radius=2)
    assert is_hit.tolist() == [True, False]
    assert along[0] == pytest.approx(3.0)


def test_opposite_directions_have_no_halfway():
    halfway = lighting.function("halfway", checked=True)
    with pytest.raises(shadeloom.CompileError, match="NaN"):
        halfway((0, 0, 1), (0, 0, -1))
