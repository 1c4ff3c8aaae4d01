"""Shadertoy files, files of functions and forced headers."""

import numpy as np
import pytest

import shadeloom

TOY = """// main() is the site's.
void mainImage(out vec4 O, vec2 u) {
    for (float i; i++ < 3.; ) O += .125;
    O.xy = u / iResolution.xy * iTime;
}"""


@pytest.mark.parametrize("target", ["spirv", "glsl", "essl", "vkglsl", "hlsl", "msl", "wgsl"])
@pytest.mark.parametrize("env", ["auto", "vulkan1.1"])
def test_a_toy_goes_to_every_target(target, env):
    out = shadeloom.compile(TOY.replace("iTime", "texture(iChannel2, u).x"), target, env=env)
    assert [each.source_name for each in out.reflection.textures.values()] == ["iChannel2"]


def test_a_toys_variables_start_at_zero(spirv_val):
    code = shadeloom.compile(TOY).code
    assert spirv_val.validate(code, "auto") is None
    assert "float i = 0.0;" in shadeloom.compile(TOY, "glsl").code
    picture = shadeloom.load(TOY).render(2, 1, uniforms={"iTime": 2.0})
    np.testing.assert_array_equal(picture, [[[0.5, 1, 0.375, 0.375], [1.5, 1, 0.375, 0.375]]])


@pytest.mark.parametrize(
    "text",
    [
        "uniform float iTime;\n" + TOY,
        "uniform samplerCube iChannel0;\n" + TOY.replace("iTime", "texture(iChannel0, O.xyz).x"),
        "#version 330\n" + TOY,
        "#if HW_PERFORMANCE == 0\n#error slow\n#endif\n" + TOY,
        TOY.replace("3.", "3"),  # needs desktop GLSL
        "float buffer = 1., shared = 2.;\n" + TOY,  # needs ESSL
    ],
)
def test_kinds_of_toy(text):
    assert shadeloom.check(text) == []


def test_a_toys_error_is_at_its_own_line():
    with pytest.raises(shadeloom.CompileError) as caught:
        shadeloom.check(TOY.replace("iTime", "iTimr"))
    (error,) = caught.value.diagnostics
    assert (error.line, error.column) == (4, 33)
    assert "did you mean 'iTime'" in str(error)


def test_a_file_of_functions_runs_but_does_not_compile():
    text = "const uint K = 3u;\nfloat scale = float(K);\nfloat triple(float x) { return x * scale; }"
    shader = shadeloom.load(text)
    assert shader.function("triple")(2.0) == 6
    for refuse in (shader.compile, lambda: shadeloom.compile(f"#version 330\n{text}", stage="frag")):
        with pytest.raises(shadeloom.CompileError, match="main"):
            refuse()


def test_a_file_of_functions_has_its_errors():
    with pytest.raises(shadeloom.CompileError, match="undeclared"):
        shadeloom.load("float f() { return x; }")


def test_functions_are_those_that_were_loaded_though_the_files_change(tmp_path):
    (tmp_path / "a.frag").write_text('#version 330\n#include "f.glsl"\nvoid main() {}')
    (tmp_path / "f.glsl").write_text("int unused() { return 7; }")
    shader = shadeloom.load(tmp_path / "a.frag")
    for path in tmp_path.iterdir():
        path.unlink()
    assert shader.function("unused")() == 7


@pytest.mark.parametrize(
    ("header", "start"), [("#version 330\n#define K 2", ""), ("const int K = 2;", "#version 330\n")]
)
def test_a_header_comes_after_the_version_and_keeps_line_numbers(header, start):
    text = start + "out vec4 c;\nvoid main() { c = vec4(K, __LINE__, 0, 0); }"
    code = shadeloom.compile(text, "glsl", stage="frag", header=header).code
    assert code.startswith("#version 330\n")
    assert f"vec4(2.0, {text.count(chr(10)) + 1}.0," in code
