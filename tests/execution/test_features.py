"""Runs `features/` through SPIR-V: as it is written, optimised, and from glslang's module read and written again."""

from pathlib import Path

import shadeloom
from tests.execution import feature_runner
from tests.execution.feature_runner import FeatureProgram
from tests.support import casefile

CASES = Path(__file__).parent / "features"
ENV = "vulkan1.3"


def faults(case, compile, *, hidden=True):
    program = FeatureProgram(case, hidden=hidden)
    modules = {stage: compile(source, stage, ENV) for stage, source in program.sources.items()}
    return program.faults(*feature_runner.run(program, modules))


@casefile.parametrize(CASES)
def test_case(case, compiler, lavapipe):
    assert faults(case, compiler.compile) == []


@casefile.parametrize(CASES)
def test_case_folded_and_optimised(case, lavapipe):
    def compile(source, stage, env):
        return shadeloom.compile(source, stage=stage, optimize=True).code

    assert faults(case, compile, hidden=False) == []


@casefile.parametrize(CASES)
def test_case_read_from_spirv(case, glslang, lavapipe):
    def compile(source, stage, env):
        return shadeloom.compile(glslang.compile(source, stage, env)).code

    assert faults(case, compile) == []
