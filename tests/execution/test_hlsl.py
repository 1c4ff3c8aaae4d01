"""Runs `cases/`, `features/`, `faults/` and `hlsl/` as HLSL. DXC checks each as DXIL, and lavapipe runs its SPIR-V."""

from pathlib import Path

import pytest

import shadeloom
from tests.execution import fault_cases, hlsl_runner
from tests.execution.feature_runner import FeatureProgram
from tests.execution.programs import Program, assert_no_faults, assert_notices_a_wrong_expectation
from tests.execution.refusals import drop_refused_lines
from tests.execution.routes import DIRECT, FAULT_ROUTES, ROUTES
from tests.support import casefile
from tools.conformance import hlsl

HERE = Path(__file__).parent

# The cases of which HLSL can express nothing, and why.
REFUSED = {
    "stages: only stream 0 is drawn": "writes only stream 0",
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


# The same three lists for `features/`.
REFUSED_FEATURES = {
    "invocations: fragments interlock": "fragment interlock",
    "invocations: quads vote": "RequireFullQuads",
    "memory: shared blocks lie on one another": "blocks in workgroup memory",
    "memory: null initialisers": "a shared variable with an initial value",
    "numbers: small numbers in buffers": "uint8_t",
    "numbers: an overload is chosen by promotion before conversion": "int8_t",
    "numbers: cooperative matrices": "cooperative matrices",
    "rays: a pipeline runs each stage": "does not write 'rgen' shaders",
}
PARTLY_REFUSED_FEATURES = {
    "memory: hints change no value": "unsupported-feature",  # clocks and debug output
    "numbers: small integers wrap at their own width": "unsupported-type",  # here and below, 8-bit numbers
    "numbers: operands convert to the wider type": "unsupported-type",
    "numbers: packing": "unsupported-type",
    "subgroups: subgroups of small and wide numbers": "unsupported-type",
    "rays: a query finds the nearest opaque triangle": "unsupported-op",  # the triangle's positions
}
# The variable that a refused line would have set.
UNSET_BY_REFUSAL = {"rays: a query finds the nearest opaque triangle": "corners"}
FEATURES_NOT_RUN = {
    "invocations: derivatives in a compute shader": "DXC's SPIR-V has no derivative groups",
    "memory: atomics on floats and wide integers": "DXC has no SPIR-V for 64-bit atomics on a byte-address buffer",
    "meshes: a task shader hands a payload to its meshes": "DXC's SPIR-V has only NVIDIA's mesh shaders",
    "meshes: a culled primitive is not drawn": "DXC's SPIR-V has only NVIDIA's mesh shaders",
}


def translate(program, route):
    """The tessellation stages are linked, since each needs to know the other's layout."""
    if "tesc" not in program.sources:
        return {stage: route.translate(source, stage, "hlsl") for stage, source in program.sources.items()}
    sources = [
        route.translate(source, stage, "spirv").code if route.through_spirv else {stage: source}
        for stage, source in program.sources.items()
    ]
    return shadeloom.link(*sources).compile("hlsl", optimize=bool(route.unroll))


def run(program, route=DIRECT):
    return program.faults(*hlsl_runner.run(program, translate(program, route)))


def assert_valid(program, route):
    assert not any(hlsl.complaint(output.code) for output in translate(program, route).values())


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
        assert_valid(program, route)
        pytest.skip(NOT_RUN[case.id])
    assert_no_faults(case, run(program, route))


@pytest.mark.parametrize("route", ["hidden", "O"])
@casefile.parametrize(HERE / "features")
def test_feature(case, route, dxc, lavapipe):
    program = FeatureProgram(case, hidden=True)
    refusal = "buffer references" if case.id.startswith("references:") else REFUSED_FEATURES.get(case.id)
    if refusal:
        with pytest.raises(shadeloom.UnsupportedError, match=refusal):
            translate(program, DIRECT)  # optimising can remove what is refused
        return
    codes = {each.code for each in drop_refused_lines(program, "hlsl")}
    assert codes == set(PARTLY_REFUSED_FEATURES.get(case.id, "").split())
    if case.id in UNSET_BY_REFUSAL:
        lines = enumerate(program.sources["comp"].split("\n"), 1)
        program.drop_lines("comp", [number for number, line in lines if UNSET_BY_REFUSAL[case.id] in line])
    if case.id in FEATURES_NOT_RUN:
        assert_valid(program, ROUTES[route])
        pytest.skip(FEATURES_NOT_RUN[case.id])
    assert program.checks_something
    assert run(program, ROUTES[route]) == []


@pytest.mark.parametrize("route", FAULT_ROUTES.values(), ids=FAULT_ROUTES)
@pytest.mark.parametrize("target", ["hlsl:5.0", "hlsl:6.0"])
@fault_cases.parametrize
def test_fault(shader, target, route, dxc, lavapipe, spirv_tools):
    output = route.translate(shader.read_text(), "comp", target)
    fault_cases.check(shader, hlsl_runner.compute(output, fault_cases.INITIAL))


def test_a_wrong_expectation_is_noticed(tmp_path, dxc, lavapipe):
    assert_notices_a_wrong_expectation(run, tmp_path)
