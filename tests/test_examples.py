import os
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
from PIL import Image

import shadeloom

_EXAMPLES = Path(__file__).parents[1] / "examples"
_SHADERS = sorted(path for path in _EXAMPLES.iterdir() if path.suffix in (".vert", ".frag", ".comp"))


@pytest.mark.parametrize("path", _SHADERS, ids=lambda path: path.name)
def test_shader(path, spirv_val):
    out = shadeloom.compile(path)
    assert out.warnings == []
    assert spirv_val.validate(out.code, "auto") is None


def test_the_raylib_effect_draws_on_wgpu_as_on_the_executor(naga, lavapipe, tmp_path):
    effect, before, after = _EXAMPLES / "raylib" / "ripple.fs", tmp_path / "before.png", tmp_path / "after.png"
    texels = np.random.default_rng(1).integers(0, 256, (4, 6, 3), np.uint8)
    Image.fromarray(texels).resize((48, 32), Image.Resampling.BILINEAR).save(before)
    command = [sys.executable, effect.with_name("draw.py"), effect, before, after, "seconds=1.5", "strength=0.05"]
    subprocess.run(command, env=os.environ | lavapipe.environment(), check=True)
    uniforms = {"colDiffuse": (1, 1, 1, 1), "seconds": 1.5, "strength": 0.05}
    texture = {"data": np.asarray(Image.open(before).convert("RGBA")), "mipmaps": False}
    expected = shadeloom.load(effect).render(48, 32, uniforms, {"texture0": texture})
    assert np.abs(np.asarray(Image.open(after)) / 255 - expected).max() < 3 / 255


def test_script():
    done = subprocess.run([sys.executable, _EXAMPLES / "translate.py"], capture_output=True, text=True, check=True)
    assert "wgsl: " in done.stdout
    assert "did you mean 'sin'?" in done.stdout
