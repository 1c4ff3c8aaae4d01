"""Runs `cases/`, `faults/` and `hlsl/` through HLSL. DXC checks each shader as DXIL, and lavapipe runs its SPIR-V."""

from pathlib import Path

import pytest

import shadeloom
from tests.execution import fault_cases, hlsl_runner
from tests.execution.programs import Program
from tests.execution.refusals import drop_refused_lines
from tests.execution.routes import DIRECT, FAULT_ROUTES, ROUTES
from tests.support import casefile
from tools.conformance import hlsl

HERE = Path(__file__).parent

# The cases of which HLSL can express nothing, and why.
REFUSED = {
    "stages: only stream 0 is drawn": "writes only stream 0",
    "stages: tessellation": "does not write 'tesc' shaders",
}
# The cases that run without some of their lines, and why.
PARTLY_REFUSED = {
    "compute: image loads and sizes": "unsupported-version",  # multisampled images
    "compute: image stores": "unsupported-version",
    "compute: image atomics": "unsupported-op",  # on floats
    "stages: blocks, structs, arrays, matrices and components between stages": "unsupported-type",  # doubles
    "textures: every shape": "unsupported-version",  # sampling integers
    "textures: depth comparison": "unsupported-version",  # at a level other than 0
}
# The cases that are only validated, and why.
NOT_RUN = {"stages: interpolation functions": "DXC has no SPIR-V for EvaluateAttribute"}


def run(program, route=DIRECT):
    outputs = {stage: route.translate(source, stage, "hlsl") for stage, source in program.sources.items()}
    return program.faults(*hlsl_runner.run(program, outputs))


@pytest.mark.parametrize("route", ROUTES.values(), ids=ROUTES)
@casefile.parametrize(HERE / "cases", HERE / "hlsl")
def test_case(case, route, dxc, lavapipe, spirv_tools):
    program = Program(case, hidden=route.hidden)
    if case.id in REFUSED:
        with pytest.raises(shadeloom.UnsupportedError, match=REFUSED[case.id]):
            run(program, route)
        return
    assert {each.code for each in drop_refused_lines(program, "hlsl")} == set(PARTLY_REFUSED.get(case.id, "").split())
    if case.id in NOT_RUN:
        outputs = [route.translate(source, stage, "hlsl") for stage, source in program.sources.items()]
        assert not any(hlsl.complaint(output.code) for output in outputs)
        pytest.skip(NOT_RUN[case.id])
    assert program.check_count or case.all("after") or case.get("pixels")
    if faults := run(program, route):
        pytest.fail("\n".join([case.location, *faults]), pytrace=False)


@pytest.mark.parametrize("route", FAULT_ROUTES.values(), ids=FAULT_ROUTES)
@pytest.mark.parametrize("target", ["hlsl:5.0", "hlsl:6.0"])
@fault_cases.parametrize
def test_fault(shader, target, route, dxc, lavapipe, spirv_tools):
    output = route.translate(shader.read_text(), "comp", target)
    fault_cases.check(shader, hlsl_runner.compute(output, fault_cases.INITIAL))


def test_a_wrong_expectation_is_noticed(tmp_path, dxc, lavapipe):
    path = tmp_path / "wrong.test"
    path.write_text("[case wrong]\n1 + 1 => 3\n")
    assert run(Program(casefile.read(path)[0], hidden=True)) == ["1 + 1 is int(2); expected int(3)"]
