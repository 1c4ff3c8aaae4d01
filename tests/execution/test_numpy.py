"""Runs the cases and the faults in the executor. README.md gives the format."""

from pathlib import Path

import pytest

import shadeloom
from tests.execution import fault_cases, numpy_runner
from tests.execution.feature_runner import FeatureProgram
from tests.execution.programs import Program, assert_no_faults
from tests.support import casefile, values

HERE = Path(__file__).parent
# The files and the cases that need what the executor lacks.
REFUSED = (
    *("meshes", "rays", "references", "a linked list", "a reference keeps its layout at any aligned address"),
    *("cooperative matrices", "shared blocks lie on one another", "hints change no value"),
)

pytestmark = pytest.mark.filterwarnings("error")


def check(case, load, kind=Program, **keywords):
    program = kind(case, hidden=True)
    shaders = {stage: load(source, stage=stage) for stage, source in program.sources.items()}
    if case.path.stem in REFUSED or case.name in REFUSED:
        with pytest.raises(shadeloom.UnsupportedError, match="the executor cannot run"):
            numpy_runner.run(program, shaders, **keywords)
    else:
        assert_no_faults(case, program.faults(*numpy_runner.run(program, shaders, **keywords)))


@pytest.mark.parametrize("keywords", [{}, {"optimize": True}], ids=["plain", "optimized"])
@casefile.parametrize(*(HERE / folder for folder in ("cases", "hlsl", "msl", "wgsl")))
def test_case(case, keywords):
    check(case, shadeloom.load, **keywords)


@pytest.mark.parametrize("keywords", [{}, {"optimize": True}], ids=["plain", "optimized"])
@casefile.parametrize(HERE / "features")
def test_feature(case, keywords):
    check(case, shadeloom.load, FeatureProgram, **keywords)


@casefile.parametrize(*(HERE / "cases" / f"{name}.test" for name in ("control_flow", "calls", "buffers", "textures")))
def test_case_read_from_spirv(case, spirv_tools):
    """After `spirv-opt -O`, which makes phis."""

    def load(source, stage):
        return shadeloom.load(spirv_tools.optimize(shadeloom.compile(source, stage=stage).code))

    check(case, load)


@pytest.mark.parametrize("optimize", [False, True])
@casefile.parametrize(HERE / "glsl")
def test_case_for_old_versions(case, optimize):
    shader = shadeloom.load("#version 450\nin vec4 v; out vec4 color;\n" + case.text, stage="frag")
    pixel = shader.render(1, 1, inputs={"v": (1, 2, 3, 4)}, optimize=optimize)[0, 0]
    assert pixel.tolist() == pytest.approx(values.parse(case.section("pixel").text).components, abs=1e-3)


@pytest.mark.parametrize("keywords", [{}, {"optimize": True}, {"checked": True}], ids=["plain", "optimized", "checked"])
@fault_cases.parametrize
def test_fault(shader, keywords):
    loaded, data = shadeloom.load(shader), bytearray(fault_cases.INITIAL)
    (block,) = loaded.reflection.blocks
    loaded.dispatch(1, {block: data}, **keywords)
    fault_cases.check(shader, data)
