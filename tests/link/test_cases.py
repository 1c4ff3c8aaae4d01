"""The rules of linking, and that what is linked links again and draws in real drivers."""

from pathlib import Path

import pytest

import shadeloom
from tests.support import casefile
from tools.oracles.jobs import Draw, GlProgram

_HERE = Path(__file__).parent
_STAGES = ("vert", "tesc", "tese", "geom", "frag", "comp")
_COVER = {"COVER": "vec4(float(gl_VertexID % 2) * 4.0 - 1.0, float(gl_VertexID / 2) * 4.0 - 1.0, 0.0, 1.0)"}


def _link(case):
    sources = [{section.name: case.text + section.text} for section in case.sections if section.name in _STAGES]
    return shadeloom.link(*sources, defines=_COVER)


def _assert_listed(diagnostics, lines):
    expected = [line.split(" ", 1) for line in lines]
    assert [each.code for each in diagnostics] == [code for code, _ in expected], "\n".join(map(str, diagnostics))
    for diagnostic, (_, words) in zip(diagnostics, expected, strict=True):
        assert words in str(diagnostic)


@casefile.parametrize(_HERE / "rules.test")
def test_rule(case):
    case.allow_only(*_STAGES, "errors", "warnings")
    try:
        errors, warnings = [], _link(case).warnings
    except shadeloom.CompileError as error:
        errors, warnings = error.diagnostics, error.warnings
    _assert_listed(errors, case.lines_of("errors"))
    _assert_listed(warnings, case.lines_of("warnings"))


def _colour(case):
    return pytest.approx([float(word) for word in case.section("colour").text.split()], abs=1e-4)


@casefile.parametrize(_HERE / "drawn.test")
def test_draws_on_opengl(case, llvmpipe):
    program = _link(case)
    for target in case.section("targets").text.split():
        stages = {stage: output.code for stage, output in program.compile(target).items()}
        assert len({code.partition("\n")[0] for code in stages.values()}) == 1, target
        assert llvmpipe.run(GlProgram(stages=stages))[1] == _colour(case), target


@casefile.parametrize(_HERE / "drawn.test")
def test_draws_on_vulkan(case, spirv_val, lavapipe):
    stages = {stage: output.code for stage, output in _link(case).compile("spirv").items()}
    for code in stages.values():
        assert spirv_val.validate(code, "auto") is None
    assert lavapipe.run(Draw(stages=stages, size=(1, 1))).pixels == _colour(case)


@casefile.parametrize(_HERE / "drawn.test")
def test_stripped_spirv_links_by_location(case, llvmpipe):
    modules = [output.code for output in _link(case).compile("spirv", strip=True).values()]
    stages = {stage: output.code for stage, output in shadeloom.link(*reversed(modules)).compile("glsl:400").items()}
    assert llvmpipe.run(GlProgram(stages=stages))[1] == _colour(case)
