"""`shadeloom reflect`."""

import json
from pathlib import Path

import pytest

from shadeloom.cli import main
from shadeloom.reflect.records import Reflection

FILES = {
    "shared.glsl": "layout(std140) uniform Scene { mat3 turn; };",
    "a.vert": '#version 330\n#include "shared.glsl"\nin vec3 at; out vec3 v; void main() { v = turn * at; }',
    "a.frag": """#version 330
        #include "shared.glsl"
        uniform sampler2D map; uniform float far = 1.0 / 0.0; in vec3 v; out vec4 c;
        void main() { c = texture(map, (turn * v).xy) * far; }""",
    "bad.frag": "#version 330\n#error no",
    "odd.ir": 'shadeloom-ir 1\nloose @"[bold]x[/b]\\u{1b}:smile:": float\n',
}


@pytest.fixture
def run(tmp_path, monkeypatch, capfd):
    monkeypatch.chdir(tmp_path)
    Path("in").mkdir()
    for name, text in FILES.items():
        Path("in", name).write_text(text)
    return lambda arguments: (main(["reflect", *arguments.split()]), *capfd.readouterr())


def test_the_table_has_the_slots_of_a_target(run):
    status, out, _ = run("in/a.frag -t hlsl")
    rows = [line.split() for line in out.splitlines()]
    assert status == 0
    assert ["turn", "mat3", "0", "48", "16", "frag"] in rows
    assert any(row[:2] == ["map", "texture2D"] and row[3].startswith("t") for row in rows)


@pytest.mark.parametrize("colour", ["always", "never"])
def test_names_stay_text(run, colour):
    status, out, _ = run(f"in/odd.ir --color {colour}")
    assert status == 0 and "[bold]x[/b]<U+001B>:smile:" in out
    assert ("\x1b[" in out) == (colour == "always")


def test_json_is_strict_and_loads(run):
    _, out, _ = run("in/a.frag --format json")
    document = json.loads(out, parse_constant=pytest.fail)
    assert (document["version"], document["file"], document["uniforms"][0]["default"]) == (1, "in/a.frag", "Infinity")
    assert Reflection.from_json(document).blocks["Scene"].size == 48


def test_several_files_make_one_document_despite_a_failure(run):
    status, out, err = run("in/a.vert in/bad.frag in/a.frag --format json")
    assert [each["file"] for each in json.loads(out)["files"]] == ["in/a.vert", "in/a.frag"]
    assert (status, json.loads(err)["diagnostics"][0]["line"]) == (1, 2)


def test_several_files_share_their_structs(run):
    assert run("in/a.vert in/a.frag --format c -o blocks.h")[0] == 0
    assert Path("blocks.h").read_text().count("typedef struct Scene") == 1


def test_no_file_is_written_with_an_input_missing(run):
    assert run("in/a.vert in/bad.frag --format c -o blocks.h")[0] == 1
    assert not Path("blocks.h").exists()


def test_a_folder_gets_a_file_for_each(run):
    assert run("in/a.vert in/a.frag --format rust -o out/")[0] == 0
    assert sorted(path.name for path in Path("out").iterdir()) == ["a.frag.rs", "a.vert.rs"]


@pytest.mark.parametrize("target", ["", "-t wgsl"])
def test_a_linked_program(run, target):
    status, out, _ = run(f"--link in/a.vert in/a.frag --format json --binding Scene=5 {target}")
    reflection = Reflection.from_json(out)
    assert status == 0
    assert (reflection.blocks["Scene"].binding, reflection.blocks["Scene"].stages) == (5, ("vert", "frag"))
    assert (reflection.textures["map"].stages, list(reflection.inputs)) == (("frag",), ["at"])


@pytest.mark.parametrize(
    ("arguments", "status"),
    [
        ("missing.frag", 1),
        ("in/a.frag -t wsgl", 2),
        ("in/a.frag -o in/a.frag", 2),
        ("in/a.frag -o in/shared.glsl", 2),
        ("in/a.frag --separable", 2),
        ("in/a.frag --format shadercross -t msl", 2),
    ],
)
def test_refusals(run, arguments, status):
    assert run(arguments)[:2] == (status, "")


@pytest.mark.parametrize("inputs", ["in/a.frag", "--link in/a.vert in/a.frag"])
def test_loose_uniforms_get_a_struct(run, inputs):
    status, out, _ = run(f"{inputs} --format c")
    assert status == 0
    assert "offsetof(gl_DefaultUniformBlock, far) == 0" in out
