"""SDL's shader language. Expected values are worked out from the rules in docs/sdl.md."""

import struct
import subprocess
import sys
from pathlib import Path

import pytest

import shadeloom
from tests.support import casefile
from tools.oracles.jobs import Buffer, Image, Slot
from tools.pictures.scene import TRIANGLE
from tools.pictures.sdl import draw

HERE = Path(__file__).parent
SPRITE = HERE / "sprite.shader"
VARIABLES = "int i, uint u, float x, half h, bool b, float2 v2, float4 v, float2x3 n"
CHECK = "#define CHECK(c) if !(c) { return float4(__LINE__); }\n"


def program(case):
    main = case.section("main")
    body = f"#line {main.line + 1}\n{main.text}return float4(0, 0, 0, 1);\n"
    return f"{CHECK}{case.text}function @fragment float4 shade() {{\n{body}}}\n"


@casefile.parametrize(HERE / "running.test")
def test_program_runs_as_it_is_and_as_bytecode(case, lavapipe):
    shader = shadeloom.load(program(case))
    assert draw(shader.compile("ir").code) == [0, 0, 0, 1]
    assert draw(shader.compile("sdlbc").code) == [0, 0, 0, 1]


def first_error(source):
    try:
        shadeloom.check(source, language="sdl")
    except shadeloom.CompileError as error:
        return error.diagnostics[0].code
    return None


@casefile.parametrize(HERE / "errors.test")
def test_errors(case):
    for line in case.text.splitlines():
        text, _, code = line.replace("\\n", "\n").rpartition(" => ")
        source = text if text.startswith(("function", "struct", "#")) else f"function void body({VARIABLES}) {{{text}}}"
        assert first_error(source) == code, line


def test_errors_are_located_and_checking_goes_on():
    source = "function void f() {\n  var int a = nope + nope;\n  a = 1.5;\n  break;\n}"
    with pytest.raises(shadeloom.CompileError) as caught:
        shadeloom.check(source)
    found = [(each.line, each.column, each.code) for each in caught.value.diagnostics]
    assert found == [(2, 15, "undeclared"), (3, 5, "type"), (4, 3, "misplaced")]


def test_parsing_goes_on_after_a_syntax_error():
    source = "function void f() {\n if 1 + { a; }\n b = ;\n}\nstruct S { int; };\nfunction void g() {}"
    with pytest.raises(shadeloom.CompileError) as caught:
        shadeloom.check(source)
    assert [each.line for each in caught.value.diagnostics] == [2, 3, 5]


@pytest.mark.parametrize("body", ["a = " + "(" * 300 + "1" + ")" * 300 + ";", "{" * 300, "a = " + "- " * 300 + "a;"])
def test_deep_nesting_is_past_a_limit(body):
    with pytest.raises(shadeloom.CompileError, match="limit of 256"):
        shadeloom.check(f"function void f(int a) {{ {body} }}")


def test_long_chains_have_no_limit():
    arms = " else ".join(f"if a == {number} {{ return {number}; }}" for number in range(1000))
    shadeloom.check(f"function int f(int a) {{ {arms} return {' + '.join(['a'] * 13000)}; }}")


@pytest.mark.parametrize("target", ["spirv", "sdlbc"])
def test_resources_and_stage_variables(target, lavapipe):
    """The vertex shader moves the triangle into view by a uniform, a storage buffer and a texture."""
    source = SPRITE if target == "spirv" else shadeloom.compile(SPRITE, target).code
    resources = {
        Slot(0, 0): Image([struct.pack("4f", 1, 0, 0, 0)], (1, 1, 1)),
        Slot(0, 1): Buffer(struct.pack("4f", 9, 9, 2, 0)),
        Slot(1, 0): Buffer(struct.pack("12f", 4, 0, 0, 0, 0.5, *[0] * 7), "uniform"),
        Slot(2, 0): Image([struct.pack("8f", 9, 9, 9, 9, 1, 0.5, 0.25, 1)], (2, 1, 1)),
    }
    attributes = {0: [(0.75, 0.5)] * 3, 3: [(x - 7, y) for x, y in TRIANGLE]}
    assert draw(source, attributes, resources) == [0.5, 0.25, 0.125, 0.5]


@pytest.mark.parametrize("stage", ["vert", "frag"])
def test_text_targets_are_valid(stage, glslang, dxc, naga):
    shader = shadeloom.load(SPRITE, stage=stage)
    for target in ("glsl", "essl"):
        assert glslang.check(shader.compile(target).code, stage) is None
    hlsl = shader.compile("hlsl:6.0")
    assert dxc.validate(hlsl.code, stage, entry=hlsl.entry) is None
    assert naga.check(shader.compile("wgsl").code) is None


def test_a_file_as_people_save_it_gives_the_same(tmp_path):
    saved = tmp_path / "SPRITE.SHADER"
    saved.write_bytes(b"\xef\xbb\xbf" + SPRITE.read_bytes().replace(b"\n", b"\r\n").rstrip())
    assert shadeloom.compile(saved).code == shadeloom.compile(SPRITE).code


def test_the_first_definition_of_a_macro_stays():
    source = "#define N 2\n#pragma anything\nfunction void f() { var int a[N]; a[4] = 0; }"
    assert [each.code for each in shadeloom.check(source, defines={"N": 5})] == ["macro-redefined"]


def test_preprocessed_text(tmp_path):
    (tmp_path / "part.h").write_text("#define QUOTE(x) #x\n#define LATE(x) QUOTE(x)\n#define GLUED a ## b\n")
    lines = ['#include "part.h"', 'QUOTE(a+ "b") LATE(__LINE__)', "#if 0x10 == 020", "  GLUED __FILE__ @x", "#endif"]
    (tmp_path / "a.shader").write_text("\n".join([*lines, "#define NEG(x) -x", "-NEG(-1)", "#pragma kept"]))
    command = [sys.executable, "-m", "shadeloom", "compile", "-E", "a.shader"]
    text = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, check=True).stdout
    assert text.split("\n") == ["", r'"a+ \"b\"" "2"', "", '  ab "a.shader" @x', "", "", "- - -1", "#pragma kept", ""]


@pytest.mark.parametrize("is_absolute", [False, True])
def test_an_include_leaves_its_folder_only_within_the_roots(tmp_path, is_absolute):
    (tmp_path / "part.h").write_text("function void f() {}")
    source = tmp_path / "inner" / "main.shader"
    source.parent.mkdir()
    source.write_text(f'#include "{tmp_path.as_posix() if is_absolute else ".."}/part.h"')
    assert shadeloom.check(source, include_roots=[tmp_path]) == []
    for roots, code in [(None, "include-refused"), ([source.parent], "include-forbidden")]:
        with pytest.raises(shadeloom.CompileError) as caught:
            shadeloom.check(source, include_roots=roots)
        assert caught.value.diagnostics[0].code == code
