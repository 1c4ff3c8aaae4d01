"""What the reader accepts and what it rejects, as data.

A case is a shader, and then a section that names its stage and environments: `[frag opengl auto]`. A line that ends in
`// error: CODE` must get exactly that error, a line with `// warning: CODE` that warning, and no other line any.

glslang judges the same text: it must have an error on each of our lines, or accept the shader if we do. Where the
specification is on our side, or the two only place an error differently, the marker ends in `!`. A `[unlike-glslang]`
section with a reason turns that off for a whole case.
"""

import re
from pathlib import Path

import pytest

import shadeloom
from tests.support import casefile

_RULES = Path(__file__).parent / "rules"
_MARKER = re.compile(r"// (error|warning): ([a-z-]+)(!?)")
_STAGES = ("vert", "tesc", "tese", "geom", "frag", "comp", "task", "mesh", "rgen", "rchit", "rmiss")


def _setting(case):
    case.allow_only(*_STAGES, "unlike-glslang")
    (section,) = [section for section in case.sections if section.name in _STAGES]
    return section.name, section.args


def _markers(case):
    lines = enumerate(case.text.splitlines(), 1)
    return [(number, *match.groups()) for number, line in lines for match in _MARKER.finditer(line)]


def _places(diagnostics):
    return [(diagnostic.line, diagnostic.code) for diagnostic in diagnostics]


@casefile.parametrize(_RULES)
def test_diagnostics(case):
    stage, envs = _setting(case)
    for env in envs:
        try:
            errors, warnings = [], shadeloom.check(case.text, stage=stage, env=env)
        except shadeloom.CompileError as error:
            errors, warnings = error.diagnostics, error.warnings
        for kind, found in (("error", errors), ("warning", warnings)):
            expected = [(line, code) for line, marked, code, _ in _markers(case) if marked == kind]
            assert _places(found) == expected, "\n".join(f"{each.line}: {each.message}" for each in found)


@pytest.mark.parametrize(
    "case", [case for case in casefile.collect(_RULES) if "// error" not in case.text], ids=lambda case: case.id
)
def test_output_is_valid(case, spirv_val):
    stage, envs = _setting(case)
    for env in envs:
        code = shadeloom.compile(case.text, stage=stage, env=env).code
        assert spirv_val.validate(code, env) is None
        ir = shadeloom.compile(case.text, stage=stage, env=env, target="ir").code
        assert spirv_val.validate(shadeloom.compile(ir, env=env).code, env) is None


@pytest.mark.parametrize(
    "case", [case for case in casefile.collect(_RULES) if not case.get("unlike-glslang")], ids=lambda case: case.id
)
def test_glslang_agrees(case, glslang):
    stage, envs = _setting(case)
    complaints = glslang.check(case.text, stage, envs[0])
    errors = [(line, is_ours_alone) for line, kind, _, is_ours_alone in _markers(case) if kind == "error"]
    if not errors:
        assert complaints is None
    theirs = {int(line) for line in re.findall(r"ERROR: \w+:(\d+):", complaints or "")}
    assert {line for line, is_ours_alone in errors if not is_ours_alone} <= theirs, complaints
