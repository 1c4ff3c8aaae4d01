"""Sources and options that are refused before a shader is read, and the interpreter's settings."""

import gc
import pickle
import subprocess
import sys

import pytest

import shadeloom
from shadeloom.api.interpreter import COMPILE_SETTINGS
from shadeloom.api.stages import stage_of_file_name

TEXT = "#version 450\nvoid main() {}\n"


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"stage": "farg"}, "did you mean 'frag'"),
        ({"env": "vulkan"}, "environment"),
        ({"target": "spriv"}, "did you mean 'spirv'"),
        ({"target": "spirv:1.3"}, "takes no version"),
        ({"target": "msl:1.2"}, "it has 2.0, 2.1"),
        ({"depth_range": "opengl"}, "zero_to_one"),
        ({"language": "cg"}, "language"),
        ({"entry": "two words"}, "entry point"),
        ({"defines": {"1A": "1"}}, "name of a macro"),
        ({"defines": {"A": "1\n#error"}}, "one line"),
        ({"defines": ["A"]}, "must be a mapping"),
    ],
)
def test_a_meaningless_option(options, message):
    with pytest.raises(shadeloom.Error, match=message) as caught:
        shadeloom.compile(TEXT, **options)
    assert isinstance(pickle.loads(pickle.dumps(caught.value)), ValueError)


def test_only_direct3d_9_becomes_direct3d_9():
    with pytest.raises(shadeloom.UnsupportedError):
        shadeloom.compile(TEXT, "d3d9", stage="frag")


@pytest.mark.parametrize(
    "options",
    [
        {"unroll": "sometimes"},
        {"warn_unset": "maybe"},
        {"fast_math": ["farg"]},
        {"preset": "sdl2"},
        {"alpha_test": "more"},
        {"attribute_swizzles": {"COLOR0": "bgrx"}},
        {"sampler_types": {"t0": "2d"}},
        {"sampler_types": {0: "4d"}},
    ],
    ids=str,
)
def test_a_meaningless_choice(options):
    with pytest.raises(ValueError, match="bad-option"):
        shadeloom.compile(TEXT, stage="frag", **options)


@pytest.mark.parametrize(
    ("source", "message"),
    [
        ("shaders/blur.frag", r"pathlib\.Path\('shaders/blur.frag'\)"),
        (TEXT.encode("utf-32"), "neither text nor"),
        (b" " * (64 * 2**20 + 1), "64 MiB"),
    ],
    ids=["a path as a str", "UTF-32", "too large"],
)
def test_a_source_that_is_no_shader(source, message):
    with pytest.raises(shadeloom.CompileError, match=message):
        shadeloom.check(source)


def test_an_unreadable_path(tmp_path):
    for path in (tmp_path, tmp_path / "missing.frag"):
        with pytest.raises(shadeloom.CompileError) as caught:
            shadeloom.check(path)
        assert [(item.code, item.file) for item in caught.value.diagnostics] == [("unreadable-file", str(path))]


def test_a_source_of_another_type():
    with pytest.raises(TypeError):
        shadeloom.check(42)


@pytest.mark.parametrize(
    ("name", "stage"),
    [
        ("a.vert", "vert"),
        ("a.vsh", "vert"),
        ("A.FRAG", "frag"),
        ("a.frag.glsl", "frag"),
        ("a.vert.comp", "comp"),
        ("blur_fs.glsl", "frag"),
        ("a.main.Compute.glsl", "comp"),
        ("vertex.glsl", "vert"),
        ("skinned_mesh.glsl", None),
        ("a.frag/common.glsl", None),
    ],
)
def test_stage_of_file_name(name, stage):
    assert stage_of_file_name(name) == stage


@pytest.mark.parametrize("is_collecting", [True, False])
def test_the_callers_settings_come_back_after_the_last_compile(is_collecting):
    limit = sys.getrecursionlimit()
    try:
        if not is_collecting:
            gc.disable()
        with pytest.raises(KeyError), COMPILE_SETTINGS:
            with COMPILE_SETTINGS:
                pass
            assert not gc.isenabled() and sys.getrecursionlimit() >= 12_000
            raise KeyError
        assert (gc.isenabled(), sys.getrecursionlimit()) == (is_collecting, limit)
    finally:
        gc.enable()


def test_importing_loads_no_language():
    script = "import sys, shadeloom; print(*sys.modules); shadeloom.types"
    loaded = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True, check=True).stdout.split()
    assert not {"shadeloom.glsl", "shadeloom.ir", "shadeloom.spirv", "shadeloom.types", "json"} & set(loaded)
