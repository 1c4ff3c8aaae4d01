"""Runs `cases/`, `faults/`, `features/` and `glsl/` through GLSL, GLSL ES and Vulkan's GLSL."""

import re
from functools import partial
from pathlib import Path

import pytest

import shadeloom
from tests.execution import fault_cases, feature_runner, glsl_runner
from tests.execution.feature_runner import FeatureProgram
from tests.execution.programs import Program, assert_no_faults, assert_notices_a_wrong_expectation
from tests.execution.refusals import translate_the_rest
from tests.execution.routes import DIRECT, FAULT_ROUTES, ROUTES
from tests.support import casefile, values
from tools.oracles import Refused
from tools.oracles.jobs import GlDraw, GlProgram

HERE = Path(__file__).parent
# Each target, with the routes to it.
TRIALS = {
    "glsl:430": "hidden",
    "glsl:450": "constant spirv-opt O",
    "essl:320": "hidden spirv-opt O",
    "vkglsl": "hidden spirv-opt O",
}
OLD_TARGETS = ["glsl:110", "glsl:120", "glsl:130", "glsl:330", "essl:100", "essl:300"]
OLD_VERTEX_SHADER = """#version 450
in vec2 corner; out vec4 v;
void main() { v = vec4(1, 2, 3, 4); gl_Position = vec4(corner, 0, 1); }"""

# What a target lacks. A case runs without the lines that need one of these.
LACKING = {
    "glsl:450": "nonuniformEXT",
    "glsl:430": r"nonuniformEXT|imageAtomicExchange|gl_HelperInvocation",
    "essl:320": r"nonuniformEXT|double|d(vec|mat)\d|Double|1D|2DRect|Invocation|Fine|Coarse"
    r"|textureQuery|textureSamples|imageSamples|image2DMS|textureOffset",
    "vkglsl": "^$",
}
# The cases that cannot run on these targets at all, and why.
OPENGL = "glsl:430 glsl:450 essl:320"
NOT_RUN = {
    "buffers: doubles": ("essl:320", "ESSL has no doubles"),
    "buffers: runtime arrays and arrays of blocks": ("essl:320", "ESSL cannot choose a storage block by a variable"),
    "opengl: atomic counters": ("glsl:430 essl:320", "these can only increment and decrement a counter"),
    "compute: image stores": ("essl:320", "ESSL cannot both read and write an image of four channels"),
    "stages: clip distances": ("glsl:430 essl:320", "these have no cull distances"),
    "stages: instances and points": ("glsl:430 essl:320", "these have no draw parameters"),
    "stages: only stream 0 is drawn": ("essl:320", "ESSL has no streams"),
    "stages: discard and the sample mask drop a fragment": (OPENGL, "OpenGL ignores the mask without multisampling"),
    "stages: tessellation": (OPENGL, "the picture depends on Vulkan's tessellation domain, which is upside down"),
    "stages: blocks, structs, arrays, matrices and components between stages": (
        OPENGL,
        "only Vulkan links a block to variables that are no block",
    ),
}


def translate(program, stage, target, route):
    """First leaves out each line that needs what the target lacks. Only GLSL has lines to tell those by."""
    first_route = DIRECT if route.through_spirv else route
    output, refusals = translate_the_rest(program, stage, partial(first_route.translate, target=target))
    assert all(re.search(LACKING[target], each.message) for each in refusals), refusals
    return route.translate(program.sources[stage], stage, target) if route.through_spirv else output


def run(program, target, route=DIRECT):
    outputs = {stage: translate(program, stage, target, route) for stage in program.sources}
    return program.faults(*glsl_runner.run(program, outputs, target))


@pytest.mark.parametrize(("target", "name"), [(target, name) for target in TRIALS for name in TRIALS[target].split()])
@casefile.parametrize(HERE / "cases")
def test_case(case, target, name, llvmpipe, lavapipe, shaderc, spirv_tools):
    route = ROUTES[name]
    targets, reason = NOT_RUN.get(case.id, ("", ""))
    if target in targets.split():
        pytest.skip(reason)
    if target != "vkglsl" and route.through_spirv and case.get("env"):
        pytest.skip("the SPIR-V is Vulkan's, which has no loose uniforms or rectangles to bind")
    # llvmpipe's helper invocations read zeros from storage buffers, which would spoil derivatives. And once a variable
    # has chosen among an array of textures, it gets the constant indices into that array wrong.
    upsets_llvmpipe = case.get("frag") or case.name.startswith("arrays of textures")
    program = Program(case, hidden=route.hidden and (target == "vkglsl" or not upsets_llvmpipe))
    assert_no_faults(case, run(program, target, route))


@pytest.mark.parametrize("route", ["hidden", "spirv", "O"])
@casefile.parametrize(HERE / "features")
def test_feature(case, route, lavapipe, shaderc):
    program = FeatureProgram(case, hidden=route != "O")
    modules = {}
    for stage, text in program.sources.items():
        source = glsl_runner.to_spirv(text, stage, "vulkan1.3") if route == "spirv" else text
        code = shadeloom.compile(source, "vkglsl", stage=stage, optimize=route == "O").code
        modules[stage] = glsl_runner.to_spirv(code, stage, "vulkan1.3")
    assert program.faults(*feature_runner.run(program, modules)) == []


@pytest.mark.parametrize("name", ["hidden", "O"])
@pytest.mark.parametrize("target", OLD_TARGETS)
@casefile.parametrize(HERE / "glsl")
def test_old_version(case, target, name, llvmpipe):
    """Each case is a fragment shader with the input `v`, which is (1, 2, 3, 4), and its expected colour."""
    stages = {"vert": OLD_VERTEX_SHADER, "frag": "#version 450\nin vec4 v; out vec4 color;\n" + case.text}
    vertex, fragment = (ROUTES[name].translate(code, stage, target).code for stage, code in stages.items())
    corners = [(-1.0, -1.0), (3.0, -1.0), (-1.0, 3.0)]
    pixel = llvmpipe.draw(GlDraw(vertex=vertex, fragment=fragment, size=(1, 1), attributes={"corner": corners}))
    assert pixel == pytest.approx(values.parse(case.section("pixel").text).components, abs=1e-3)


@pytest.mark.parametrize("route", FAULT_ROUTES.values(), ids=FAULT_ROUTES)
@pytest.mark.parametrize("target", ["glsl", "glsl:430", "essl", "vkglsl"])
@fault_cases.parametrize
def test_fault(shader, target, route, llvmpipe, lavapipe, shaderc, spirv_tools):
    output = route.translate(shader.read_text(), "comp", target)
    data = fault_cases.INITIAL
    if target == "vkglsl":
        data = lavapipe.compute(glsl_runner.to_spirv(output.code, "comp"), data)
    else:
        (name,) = output.reflection.blocks
        data = llvmpipe.run(GlProgram(stages={"comp": output.code}, buffers={name: data}))[0][name]
    fault_cases.check(shader, data)


def test_a_wrong_expectation_is_noticed(tmp_path, llvmpipe):
    assert_notices_a_wrong_expectation(partial(run, target="essl:320"), tmp_path)


def test_llvmpipe_refuses_a_wrong_shader(llvmpipe):
    with pytest.raises(Refused, match="undeclared"):
        llvmpipe.run(GlProgram(stages={"comp": "#version 430\nlayout(local_size_x = 1) in; void main() { x = 1; }"}))
