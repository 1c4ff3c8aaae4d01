"""Runs `cases/`, `faults/`, `portable/` and `msl/` through MSL. `msl_runner` says which of them give values."""

from pathlib import Path

import pytest

import shadeloom
from tests.execution import fault_cases, msl_runner
from tests.execution.programs import Program, assert_no_faults, assert_notices_a_wrong_expectation
from tests.execution.refusals import drop_refused_lines
from tests.execution.routes import FAULT_ROUTES, ROUTES
from tests.support import casefile

HERE = Path(__file__).parent
FEATURES = [HERE / "features" / f"{name}.test" for name in ("numbers", "references", "subgroups")]
NO_DOUBLES = "Metal has no 64-bit floats"

# The cases of which Metal can express nothing, and why.
REFUSED = {
    "buffers: doubles": NO_DOUBLES,
    "maths: geometry in double precision": NO_DOUBLES,
    "numbers: an overload is chosen by promotion before conversion": NO_DOUBLES,
    "numbers: cooperative matrices": "cannot write cooperative matrices",
    "operators: double arithmetic": NO_DOUBLES,
    "stages: clip distances": "no output like CullDistance",
    "stages: a geometry shader emits primitives": "unsupported-stage",
    "stages: only stream 0 is drawn": "unsupported-stage",
    "stages: tessellation": "unsupported-stage",
}
# The cases that run without some of their lines, and why. Lines with doubles are left out of any case.
PARTLY_REFUSED = {
    "compute: image stores": ["Metal has no way to write to a multisampled texture"],
    "compute: image atomics": ["Metal has no atomics on textures of floats"],
    "stages: instances and points": ["Metal has no input like DrawIndex in this stage"],
}


@pytest.mark.parametrize("route", ROUTES.values(), ids=ROUTES)
@casefile.parametrize(HERE / "cases", HERE / "msl", HERE / "portable", *FEATURES)
def test_case(case, route, metal, spirv_tools):
    program = Program(case, hidden=route.hidden)
    if case.id in REFUSED:
        with pytest.raises(shadeloom.UnsupportedError, match=REFUSED[case.id]):
            [msl_runner.translate(program, stage) for stage in program.sources]
        return
    reasons = {refusal.message for refusal in drop_refused_lines(program, "msl")}
    assert reasons - {NO_DOUBLES} == set(PARTLY_REFUSED.get(case.id, []))
    outputs = {stage: msl_runner.translate(program, stage, route) for stage in program.sources}
    if not msl_runner.can_run(outputs):
        assert not any(metal.validate([output.code for output in outputs.values()]))
    else:
        assert_no_faults(case, program.faults(msl_runner.run(program, outputs["comp"]), None))


@pytest.mark.parametrize("route", FAULT_ROUTES.values(), ids=FAULT_ROUTES)
@fault_cases.parametrize
def test_fault(shader, route, metal, spirv_tools):
    output = route.translate(shader.read_text(), "comp", "msl")
    (block,) = output.reflection.blocks.values()
    buffers = msl_runner.dispatch(output, {block.source_name: fault_cases.INITIAL})
    fault_cases.check(shader, buffers[block.source_name])


def test_a_wrong_expectation_is_noticed(tmp_path, metal):
    def run(program):
        return program.faults(msl_runner.run(program, msl_runner.translate(program, "comp")), None)

    assert_notices_a_wrong_expectation(run, tmp_path)
