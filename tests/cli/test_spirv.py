"""SPIR-V and its assembly on the command line."""

import subprocess
import sys
from pathlib import Path

import pytest

import shadeloom
from shadeloom import spirv
from shadeloom.cli import main

GLSL = """#version 450
layout(constant_id = 0) const int N = 1;
layout(constant_id = 1) const float F = 1.0;
layout(constant_id = 2) const bool B = false;
void main() { gl_Position = vec4(N, F, B, 1); }
"""
TWO_ENTRY_POINTS = """; Neither the header of spirv-dis nor a telling name.
OpCapability Shader
OpMemoryModel Logical GLSL450
OpEntryPoint Vertex %first "go.on"
OpEntryPoint Fragment %second "go.on"
OpExecutionMode %second OriginUpperLeft
%void = OpTypeVoid
%type = OpTypeFunction %void
%first = OpFunction %void None %type  %a = OpLabel  OpReturn  OpFunctionEnd
%second = OpFunction %void None %type  %b = OpLabel  OpReturn  OpFunctionEnd
"""
KERNEL = 'OpCapability Kernel OpCapability Addresses OpMemoryModel Physical32 OpenCL OpSourceExtension "\udce9"'


@pytest.fixture
def run(tmp_path, monkeypatch, capfd):
    monkeypatch.chdir(tmp_path)
    Path("a.vert").write_text(GLSL)
    Path("a.spv").write_bytes(shadeloom.compile(GLSL, stage="vert").code)
    Path("two.txt").write_text(TWO_ENTRY_POINTS)
    return lambda command: (main(command.split()), *capfd.readouterr())


def test_dis_and_the_target_spvasm(run):
    text = spirv.disassemble(Path("a.spv"))
    assert run("dis a.spv") == run("compile a.vert -t spvasm") == (0, text, "")
    assert run("compile a.vert -o out.SPVASM")[0] == 0 and Path("out.SPVASM").read_text() == text
    assert run("dis a.spv --raw-id")[1] == spirv.disassemble(Path("a.spv"), friendly_names=False)


def test_a_kernel_is_shown_but_not_compiled(run):
    Path("k.spv").write_bytes(spirv.assemble(KERNEL))
    assert run("dis k.spv -o k.spvasm")[0] == 0
    assert spirv.assemble(Path("k.spvasm")) == Path("k.spv").read_bytes()
    assert run("compile k.spv")[0] == run("check k.spvasm")[0] == 3


@pytest.mark.parametrize("command", [["dis", "-"], ["compile", "-", "-t", "spvasm"]])
def test_standard_input(run, command):
    data = Path("a.spv").read_bytes()
    result = subprocess.run([sys.executable, "-m", "shadeloom", *command], input=data, capture_output=True, check=True)
    assert b"OpEntryPoint Vertex %main" in result.stdout


@pytest.mark.parametrize(
    ("options", "stages"), [("", ["Vertex", "Fragment"]), ("-S frag", ["Fragment"]), ("-e go.on -S vert", ["Vertex"])]
)
def test_choosing_an_entry_point(run, options, stages):
    lines = [line.split() for line in run(f"compile two.txt -t spvasm {options}")[1].splitlines()]
    assert [line[1] for line in lines if line[0] == "OpEntryPoint"] == stages


@pytest.mark.parametrize(("env", "version"), [("auto", "1.0"), ("vulkan1.2", "1.5")])
def test_the_version_of_assembly(run, env, version):
    assert f"; Version: {version}" in run(f"compile two.txt -t spvasm --env {env}")[1]


def test_constants_and_strip(run):
    assert run("compile a.spv -o b.spv --constant N=-0x10 --constant 1=2.5f --constant B=TRUE --strip")[0] == 0
    expected = shadeloom.compile(Path("a.spv"), constants={0: -16, 1: 2.5, 2: True}, strip=True).code
    assert Path("b.spv").read_bytes() == expected


@pytest.mark.parametrize(
    ("command", "status", "message"),
    [
        ("dis a.vert", 1, "word 0 (header): this is not SPIR-V, or other bytecode"),
        ("dis a.spv -o a.spv", 2, "would overwrite an input"),
        ("check cut.spv", 1, "cut.spv:1:1: error[damaged-spirv]: word 5 (OpCapability)"),
        ("check magic.spv", 1, "word 0 (header): this is not SPIR-V"),
        ("check bound.spv", 1, "not below the header's bound of 1"),
        ("check typo.spvasm", 1, "typo.spvasm:6:17: error[spvasm-id]: '%secnod' is not defined"),
        ("check two.txt -e go.on", 1, "more than one entry point 'go.on'"),
        ("check two.txt -S comp", 1, "no comp entry point"),
        ("compile a.vert --constant M=1", 1, "no specialisation constant named 'M'"),
        ("compile a.vert --constant N", 2, "ID_OR_NAME=VALUE"),
        ("compile a.vert --constant N=four", 2, "'four' is not a value"),
        ("compile a.vert --constant F=1e999", 2, "'1e999' is not a value"),
        ("compile a.vert --strip -g", 2, "both added and stripped"),
        ("compile a.spv -E", 2, "no preprocessor"),
    ],
)
def test_errors(run, command, status, message):
    code = Path("a.spv").read_bytes()
    Path("cut.spv").write_bytes(code[:24])
    Path("magic.spv").write_bytes(b"x" + code[1:])
    Path("bound.spv").write_bytes(code[:12] + b"\1\0\0\0" + code[16:])
    Path("typo.spvasm").write_text(TWO_ENTRY_POINTS.replace("Mode %second", "Mode %secnod"))
    found, _, err = run(command)
    assert found == status and message in err
