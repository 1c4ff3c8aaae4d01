"""Runs the cases and the faults in the executor. README.md gives the format."""

from pathlib import Path

import pytest

import shadeloom
from tests.execution import fault_cases, numpy_runner
from tests.execution.programs import Program
from tests.support import casefile

HERE = Path(__file__).parent

pytestmark = pytest.mark.filterwarnings("error")


def check(case, load, *, hidden=True, **keywords):
    program = Program(case, hidden=hidden)
    shaders = {stage: load(source, stage=stage) for stage, source in program.sources.items()}
    if faults := program.faults(*numpy_runner.run(program, shaders, **keywords)):
        pytest.fail("\n".join([case.location, *faults]), pytrace=False)


@pytest.mark.parametrize("keywords", [{}, {"optimize": True}], ids=["plain", "optimized"])
@casefile.parametrize(*(HERE / folder for folder in ("cases", "hlsl", "msl", "wgsl")))
def test_case(case, keywords):
    check(case, shadeloom.load, **keywords)


@casefile.parametrize(HERE / "cases")
def test_case_read_from_spirv(case, glslang, spirv_tools):
    """After `spirv-opt -O`, which makes phis."""
    if case.get("env") or case.get("unconfirmed"):
        pytest.skip("glslang cannot compile it for Vulkan")
    check(case, lambda source, stage: shadeloom.load(spirv_tools.optimize(glslang.compile(source, stage, "vulkan1.0"))))


@pytest.mark.parametrize("keywords", [{}, {"optimize": True}, {"checked": True}], ids=["plain", "optimized", "checked"])
@fault_cases.parametrize
def test_fault(shader, keywords):
    loaded, data = shadeloom.load(shader), bytearray(fault_cases.INITIAL)
    (block,) = loaded.reflection.blocks
    loaded.dispatch(1, {block: data}, **keywords)
    fault_cases.check(shader, data)
