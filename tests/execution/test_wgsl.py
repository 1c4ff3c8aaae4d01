"""Runs `cases/`, `faults/`, `portable/` and `wgsl/` through WGSL. Tint checks each shader, and wgpu runs it."""

import re
from pathlib import Path

import pytest

import shadeloom
from tests.execution import fault_cases, wgsl_runner
from tests.execution.programs import Program, assert_no_faults, assert_notices_a_wrong_expectation
from tests.execution.refusals import drop_refused_lines
from tests.execution.routes import DIRECT, FAULT_ROUTES, ROUTES
from tests.support import casefile

HERE = Path(__file__).parent
DOUBLES = r"\b(double|d(vec|mat)\d)"

# The cases of which WGSL can express nothing, and why.
REFUSED = {
    "buffers: doubles": "webgpu-lacks-type",
    "compute: image atomics": "webgpu-lacks-image-atomics",
    "maths: geometry in double precision": "webgpu-lacks-type",
    "operators: double arithmetic": "webgpu-lacks-type",
    "stages: interpolation functions": "webgpu-lacks-interpolation",
    "stages: instances and points": "webgpu-lacks-built-in",
    "stages: clip distances": "webgpu-lacks-built-in",
    "stages: a geometry shader emits primitives": "webgpu-lacks-stage",
    "stages: only stream 0 is drawn": "webgpu-lacks-stage",
    "stages: tessellation": "webgpu-lacks-stage",
    "subgroups: subgroups of small and wide numbers": "webgpu-lacks-type",
    "subgroups: the older ballot": "webgpu-lacks-type",
}
# The cases that run without some of their lines, and why. Lines with doubles are left out of any case.
PARTLY_REFUSED = {
    "compute: image loads and sizes": "texel-buffers texture-type",
    "compute: image stores": "texel-buffers texture-type",
    "stages: fragment built-ins": "built-in",
    "textures: every shape": "integer-sampling",
    "textures: levels, gradients and offsets": "lod-query",
    "textures: depth comparison": "depth-levels",
    "textures: fetches and queries": "texel-buffers texture-type",
}
# The cases whose values WGSL does not promise, and the warning that says so.
WARNED = {"control_flow: precise keeps each rounding": "precise-dropped"}


def run(program, route=DIRECT):
    options = {"route": route, "constants": program.constant_values}
    outputs = {stage: wgsl_runner.translate(source, stage, **options) for stage, source in program.sources.items()}
    return program.faults(*wgsl_runner.run(program, outputs))


@pytest.mark.parametrize("route", ROUTES.values(), ids=ROUTES)
@casefile.parametrize(HERE / "cases", HERE / "wgsl", HERE / "portable", HERE / "features" / "subgroups.test")
def test_case(case, route, tint, naga, spirv_tools):
    program = Program(case, hidden=route.hidden)
    if case.id in REFUSED:
        with pytest.raises(shadeloom.UnsupportedError, match=REFUSED[case.id]):
            run(program, route)
        return
    if case.id in WARNED and route.hidden:
        output = wgsl_runner.translate(program.sources["comp"], "comp", route)
        assert WARNED[case.id] in [warning.code for warning in output.warnings]
        return
    refusals = drop_refused_lines(program, "wgsl")
    codes = {each.code.removeprefix("webgpu-lacks-") for each in refusals if not re.search(DOUBLES, each.message)}
    assert codes == set(PARTLY_REFUSED.get(case.id, "").split())
    assert_no_faults(case, run(program, route))


@pytest.mark.parametrize("route", FAULT_ROUTES.values(), ids=FAULT_ROUTES)
@fault_cases.parametrize
def test_fault(shader, route, tint, naga, spirv_tools):
    output = wgsl_runner.translate(shader.read_text(), "comp", route)
    fault_cases.check(shader, wgsl_runner.compute(output, fault_cases.INITIAL))


@pytest.mark.parametrize(
    "body",
    [
        "if (gl_LocalInvocationIndex == 0u) barrier();",
        "if (gl_GlobalInvocationID.x >= 3u) return; barrier();",
        "for (uint i = 0u; i < 4u; i++) { barrier(); if (i == gl_LocalInvocationIndex) break; }",
        "mine = gl_LocalInvocationIndex; if (mine > 0u) wait();",
        "if (gl_LocalInvocationIndex > 0u) mine = 1u; if (mine > 0u) barrier();",
        "if (atomicAdd(count, 1u) > 0u) barrier();",
        "uint n; find(n); switch (n) { case 1u: barrier(); }",
    ],
)
def test_a_barrier_that_only_some_may_reach_is_refused(body):
    source = f"""#version 450
    layout(local_size_x = 4) in; shared uint count; uint mine;
    void wait() {{ barrier(); }} void find(out uint n) {{ n = gl_LocalInvocationIndex; }}
    void main() {{ {body} }}"""
    with pytest.raises(shadeloom.UnsupportedError) as refusal:
        shadeloom.compile(source, "wgsl", stage="comp")
    assert {(each.code, each.line) for each in refusal.value.diagnostics} == {("webgpu-lacks-nonuniform-barrier", 4)}


def test_a_wrong_expectation_is_noticed(tmp_path, tint, naga):
    assert_notices_a_wrong_expectation(run, tmp_path)
