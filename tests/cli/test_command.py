"""The command line. Tests of where output goes use -E, so that they can compare whole texts."""

import json
import os
import subprocess
import sys
from pathlib import Path

import pytest

import shadeloom
from shadeloom.cli import main

GOOD = "#version 450\nvoid main() {}\n"
BAD = "#version 450\n#error no\nvoid main() {}\n"


@pytest.fixture
def run(tmp_path, monkeypatch, capfd):
    """Runs a command in a folder that holds good.frag, other.vert and bad.frag."""
    monkeypatch.chdir(tmp_path)
    for name, text in {"good.frag": GOOD, "other.vert": GOOD, "bad.frag": BAD}.items():
        Path(name).write_text(text)
    return lambda command: (main(command.split()), *capfd.readouterr())


@pytest.mark.parametrize("flag", ["--fast-math", "--fast-math=frag", "--fast-math vert,fragment"])
def test_fast_math_takes_stages_but_no_file(run, flag):
    Path("a.frag").write_text("#version 330\nin float x;\nout float y;\nvoid main() { y = x * 0.0; }")
    assert "y = 0.0;" in run(f"compile -t glsl -O {flag} a.frag")[1]
    assert "y = 0.0;" not in run("compile -t glsl -O --fast-math vert a.frag")[1]


def test_stats_add_up(run):
    Path("a.frag").write_text("#version 330\nin float x;\nout float y;\nvoid main() { y = x * 3.0; }")
    heading, *rows = run("compile a.frag --stats")[1].splitlines()
    assert heading == "a.frag: 3 instructions"
    assert sum(int(row.split()[-1]) for row in rows) == 3


def test_version(run):
    status, out, _ = run("--version")
    assert status == 0
    assert out in (f"shadeloom {shadeloom.__version__} ({mode})\n" for mode in ("compiled", "pure Python"))


@pytest.mark.parametrize(
    ("command", "status"),
    [
        ("compile --help", 0),
        ("compile -E bad.frag", 1),
        ("check missing.frag", 1),
        ("compile -E good.frag -o missing/out.glsl", 1),
        ("", 2),
        ("compile", 2),
        ("compile good.frag --fast", 2),
        ("compile good.frag -S farg", 2),
        ("compile good.frag -t spriv", 2),
        ("compile good.frag -E -t ir", 2),
        ("compile good.frag -o ./good.frag", 2),
        ("compile good.frag other.vert -o one.spv", 2),
        ("compile good.frag ./good.frag", 2),
        ("check - -", 2),
        ("compile good.frag -t d3d9", 3),
        ("compile good.frag --separable", 2),
        ("compile good.frag -t wgsl --depfile a.d", 2),
    ],
)
def test_exit_status(run, command, status):
    assert run(command)[0] == status
    assert sorted(os.listdir()) == ["bad.frag", "good.frag", "other.vert"]


@pytest.mark.parametrize(
    ("command", "hint"),
    [
        ("complie good.frag", "did you mean 'compile'?"),
        ("good.frag", "'shadeloom compile good.frag'"),
        ("compile good.frag --flipy", "did you mean '--flip-y'?"),
        ("compile good.frag --wgsl", "write '-t wgsl'"),
        ("compile good.frag --target-env=vulkan1.2", "write '--env'"),
        ("compile -V good.frag", "leave it out"),
        ("compile good.frag \u2013o a.spv", "type the option again"),
        ("dis good.frag -MD", "'shadeloom dis --help'"),
    ],
)
def test_wrong_usage_gets_a_hint(run, command, hint):
    status, _, err = run(command)
    assert status == 2
    assert hint in err.splitlines()[-1]
    assert len(err.splitlines()) == 3


def test_help_is_also_a_command(run):
    assert run("help") == run("--help")
    assert run("help reflect") == run("reflect --help")


def test_a_bug_asks_for_a_report(run, monkeypatch):
    monkeypatch.setattr("shadeloom.cli.check.check_source", lambda *arguments: 1 / 0)
    status, _, err = run("check good.frag")
    assert status == 70
    assert "report" in err and "Traceback" not in err


def test_defines_and_include_folders(run):
    Path("lib").mkdir()
    Path("lib/a.h").write_text("A B C")
    Path("a.frag").write_text('#include "a.h"')
    assert run("compile -E -DA -D B=x=y -DC= -Ilib a.frag") == (0, "1 x=y\n", "")


def test_diagnostics_as_text(run):
    expected = "bad.frag:2:2: error[error-directive]: #error no\n   2 | #error no\n     |  ^^^^^\n"
    assert run("compile -E bad.frag") == (1, "", expected)
    assert "\x1b[" in run("compile -E bad.frag --color always")[2]


def test_diagnostics_as_one_json_document(run):
    document = json.loads(run("compile -E bad.frag missing.frag --format json")[2])
    assert [item["file"] for item in document["diagnostics"]] == ["bad.frag", "missing.frag"]
    assert json.loads(run("compile -E good.frag --format json")[2]) == {"version": 1, "diagnostics": []}


def test_one_failure_does_not_stop_the_others(run):
    assert run("compile -E good.frag bad.frag -o out/ other.vert")[0] == 1
    assert sorted(os.listdir("out")) == ["good.frag.glsl", "other.vert.glsl"]


def test_a_failure_leaves_the_old_output(run, monkeypatch):
    def refuse(source, destination):
        raise OSError(28, "No space left on device")

    Path("out.glsl").write_text("old")
    assert run("compile -E bad.frag -o out.glsl")[0] == 1
    monkeypatch.setattr(os, "replace", refuse)
    assert "No space left" in run("compile -E good.frag -o out.glsl")[2]
    assert Path("out.glsl").read_text() == "old"
    assert len(os.listdir()) == 4


def test_output_goes_through_a_link(run):
    Path("real.glsl").write_text("old")
    Path("link.glsl").symlink_to("real.glsl")
    assert run("compile -E good.frag -o link.glsl")[0] == 0
    assert Path("link.glsl").is_symlink()
    assert Path("real.glsl").read_text() == GOOD


def test_standard_input():
    command = [sys.executable, "-m", "shadeloom", "compile", "-E", "-"]
    assert subprocess.run(command, input=GOOD.encode("utf-16"), capture_output=True).stdout == GOOD.encode()


def test_compile_writes_what_the_api_returns(run):
    assert run("compile good.frag other.vert") == (0, "", "")
    assert Path("other.vert.spv").read_bytes() == shadeloom.compile(GOOD, stage="vert").code
    assert run("compile good.frag -o out.spv -S vert -e start --env vulkan1.3")[0] == 0
    assert Path("out.spv").read_bytes() == shadeloom.compile(GOOD, stage="vert", entry="start", env="vulkan1.3").code


def test_the_target_follows_the_extension(run):
    assert run("compile good.frag -o out.ir")[0] == 0
    assert Path("out.ir").read_text() == run("compile good.frag -t ir")[1] == run("compile out.ir -t ir")[1]


def test_check_writes_nothing(run):
    assert run("check good.frag other.vert") == (0, "", "")
    assert run("check good.frag bad.frag")[0] == 1
    assert len(os.listdir()) == 3
