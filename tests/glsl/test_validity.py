"""A shader gives SPIR-V that passes spirv-val, with and without the optimiser, or else an error at its cause.

A case is a shader, and then a section that names its stage and environments. Each line of that section is somewhere in
the assembly. A line of the shader that ends in `// error: CODE` or `// warning: CODE` gets that, and no other line any.
"""

import re
from pathlib import Path

import pytest

import shadeloom
from tests.support import casefile


def _marked(case, kind):
    lines = enumerate(case.text.splitlines(), 1)
    return [(number, code) for number, line in lines for code in re.findall(rf"// {kind}: ([a-z-]+)", line)]


def _places(diagnostics):
    return [(diagnostic.line, diagnostic.code) for diagnostic in diagnostics]


@casefile.parametrize(Path(__file__).parent / "validity.test")
def test_case(case, spirv_val):
    (section,) = case.sections
    for env in section.args:
        if errors := _marked(case, "error"):
            with pytest.raises(shadeloom.Error) as caught:
                shadeloom.compile(case.text, stage=section.name, env=env)
            assert _places(caught.value.diagnostics) == errors, caught.value
            continue
        shader = shadeloom.load(case.text, stage=section.name, env=env)
        for output in (shader.compile(), shader.compile(optimize=True)):
            assert _places(output.warnings) == _marked(case, "warning")
            assert spirv_val.validate(output.code, env, offsets="device-feature" in case.text) is None
        assembly = shader.compile("spvasm").code
        assert [line for line in section.lines if line not in assembly] == [], assembly


@pytest.mark.parametrize(
    ("stage", "text", "options"),
    [
        ("frag", "layout(location = 0) out vec4 colors[2][3];", {"alpha_test": "less"}),
        ("comp", "layout(constant_id = 0) const int n = 2; shared float none[n - 2];", {"preset": "sdl3"}),
    ],
)
def test_an_option_keeps_it_valid(stage, text, options, spirv_val):
    code = shadeloom.compile(f"#version 450\n{text}\nvoid main() {{}}", stage=stage, **options).code
    assert spirv_val.validate(code, "auto") is None
