"""Runs `faults/` through SPIR-V. README.md gives the format."""

import pytest

from tests.execution import fault_cases
from tests.execution.routes import Route


@pytest.mark.parametrize("env", ["auto", "vulkan1.3"])
@fault_cases.parametrize
def test_fault(shader, env, compiler, lavapipe):
    # Arguments are evaluated once, left to right (GLSL 4.50, 6.1.1); glslang reads one late.
    ignored = [2] if compiler.is_reference and shader.stem == "evaluation_order" else []
    code = compiler.compile(shader.read_text(), "comp", env)
    fault_cases.check(shader, lavapipe.compute(code, fault_cases.INITIAL), ignored=ignored)


@pytest.mark.parametrize("through_spirv", [False, True], ids=["glsl", "spirv-opt"])
@pytest.mark.parametrize("unroll", ["never", "always"])
@fault_cases.parametrize
def test_fault_optimised(shader, unroll, through_spirv, lavapipe, spirv_tools):
    output = Route(through_spirv=through_spirv, unroll=unroll).translate(shader.read_text(), "comp", "spirv")
    fault_cases.check(shader, lavapipe.compute(output.code, fault_cases.INITIAL))


@pytest.mark.parametrize("env", ["vulkan1.0", "vulkan1.3"])
@fault_cases.parametrize
def test_fault_read_from_spirv(shader, env, lifted, lavapipe):
    test_fault(shader, env, lifted, lavapipe)
