"""Runs `cases/` through SPIR-V. README.md gives the format."""

from pathlib import Path

import pytest

from tests.execution import feature_runner, vulkan_runner
from tests.execution.programs import Program, assert_no_faults
from tests.execution.routes import Route
from tests.support import casefile, spirv_interface

# The two runs also cover both generations of SPIR-V: 1.0, and 1.6 with its storage buffers and full interface lists.
ENVS = {"hidden": "vulkan1.0", "constant": "vulkan1.3"}
OPTIMISED = {
    "hidden": Route(unroll="never"),
    "constant": Route(hidden=False, unroll="always"),
}


def run(case, operands, compiler):
    program = Program(case, hidden=operands == "hidden")
    env = case.section("env").argument if case.get("env") else ENVS[operands]
    modules = {}
    for stage, source in program.sources.items():
        print("\n".join(f"{number:4} {line}" for number, line in enumerate(source.splitlines(), 1)))
        modules[stage] = compiler.compile(source, stage, env)
    return program.faults(*vulkan_runner.run(program, modules))


@pytest.mark.parametrize("operands", ENVS)
@casefile.parametrize(Path(__file__).parent / "cases")
def test_case(case, operands, compiler, lavapipe):
    if compiler.is_reference and operands == "constant":
        pytest.skip("glslang folds floats in double precision, and does not fold every built-in function")
    if compiler.is_reference and case.get("unconfirmed"):
        pytest.skip(case.section("unconfirmed").text.strip())
    assert_no_faults(case, run(case, operands, compiler))


@casefile.parametrize(Path(__file__).parent / "cases")
def test_case_read_from_spirv(case, lifted, lavapipe):
    test_case(case, "hidden", lifted, lavapipe)


@pytest.mark.parametrize("route", OPTIMISED.values(), ids=OPTIMISED)
@casefile.parametrize(Path(__file__).parent / "cases")
def test_case_optimised(case, route, lavapipe, spirv_val):
    program = Program(case, hidden=route.hidden)
    modules = {stage: route.translate(source, stage, "spirv").code for stage, source in program.sources.items()}
    assert not any(spirv_val.validate(code, "auto", scalar=True) for code in modules.values())
    assert program.faults(*vulkan_runner.run(program, modules)) == []


@casefile.parametrize(*(Path(__file__).parent / target for target in ("hlsl", "msl", "wgsl")))
def test_spirv_confirms_the_cases_that_are_about_one_target(case, compiler, lavapipe):
    if case.get("unconfirmed"):
        pytest.skip(case.section("unconfirmed").text.strip())
    program = Program(case, hidden=True)
    modules = {stage: compiler.compile(source, stage, "vulkan1.1") for stage, source in program.sources.items()}
    # Only that runner gives a buffer an address.
    runner = feature_runner if "buffer Memory" in program.sources.get("comp", "") else vulkan_runner
    assert program.faults(*runner.run(program, modules)) == []


@pytest.mark.parametrize(
    ("text", "fault"),
    [
        ("1 + 1 => 3", "1 + 1 is int(2); expected int(3)"),
        ("1.0 ~> 1.01", "1.0 is float(1.0)"),
        ("1 + 1 => 2.0", "has components of type int"),
        ("[main]\nif ($false) {\n1 => 1\n}", "was not reached"),
        (
            "[globals]\nlayout(binding = 0) buffer B { int a, b; };\n[main]\na = b = 1;\n[after B]\n0: 1",
            "word 1 is 0x1",
        ),
        ("[frag]\nlayout(location = 0) out vec4 c;\nvoid main() { c = vec4(1); }\n[pixels]\nvec4(2)", "the picture"),
    ],
)
def test_a_wrong_expectation_is_noticed(text, fault, tmp_path, compiler, lavapipe):
    path = tmp_path / "wrong.test"
    path.write_text(f"[case wrong]\n{text}\n")
    (found,) = run(casefile.read(path)[0], "hidden", compiler)
    assert fault in found


def test_loose_uniforms_gather_by_std140_in_declaration_order(compiler):
    source = """#version 450
    uniform float z;
    uniform vec3 b;
    uniform float y;
    uniform mat2 a;
    uniform float list[2];
    void main() { gl_Position = vec4(a[0] * list[1], b.x * y, z); }
    """
    variables = spirv_interface.variables(compiler.compile(source, "vert", "auto"))
    (block,) = [variable for variable in variables if variable.storage == "uniform"]
    offsets = {name: member.offset for name, member in block.members.items()}
    assert offsets == {"z": 0, "b": 16, "y": 28, "a": 32, "list[0]": 64, "list[1]": 80}
