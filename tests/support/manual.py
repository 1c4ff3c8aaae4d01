"""Runs the examples of a page of the manual, in order, in a folder that has `examples` and `docs`.

The word after a block's fence says what it is:

    sh              Commands, one a line. Each must succeed.
    console         Commands after `$`, each with its output. One may fail only if that shows an error.
    python          Code. The blocks of a page share their names, and have `Path`, `np` and `shadeloom`.
    text            What the Python before it prints.
    diff            Lines to add to the file that its first line names, in a copy of `src`.
    diagram, ebnf   No example.

Any other block, and Python too, may start with a comment that names a file. If that exists, the block must be an
excerpt of it. Otherwise it is written there, and a later command or block must name it.

In output and in excerpts, `...` stands for any text in a line, and on a line of its own for any lines.

Commands that install, need a corpus, or run the project's own tests and tools are not run. Their flags and paths are
checked, as are those of each command in the prose.
"""

import argparse
import importlib.util
import os
import re
import runpy
import shlex
import shutil
import subprocess
import sys
import sysconfig
from functools import cache
from pathlib import Path
from unittest import mock

import pytest

from shadeloom.cli import glslc, main
from shadeloom.cli.program import command_parser

ROOT = Path(__file__).parents[2]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").rglob("*.md"))]

_BLOCK = re.compile(r"(?ms)^```(\w*)\n(.*?)^```$")
_FILE_NAME = re.compile(r"(?://|#) ([\w/-]+\.\w+)\n")
_NOT_RUN = ("python3 -m venv", "python -m tools.", "pytest tests", ".ci/")
_IN_PROCESS = {"shadeloom": main, "shadeloom-glslc": glslc.main}


def blocks(page):
    return _BLOCK.findall(page.read_text(encoding="utf-8"))


def prose(page):
    return _BLOCK.sub("", page.read_text(encoding="utf-8"))


def pattern_of(shown):
    lines = [
        r"(?:.*\n)*?" if line == "..." else ".*".join(map(re.escape, line.split("..."))) + r"\n"
        for line in shown.splitlines()
    ]
    return "".join(lines)


def assert_shows(shown, actual):
    actual = actual.rstrip("\n") + "\n" if actual else ""
    assert re.fullmatch(pattern_of(shown), actual), f"the page shows:\n{shown}\nbut it is:\n{actual}"


class Reader:
    """Someone who follows a page, in the current folder."""

    def __init__(self, capfd):
        self._capfd = capfd
        self._names = {}
        self._printed = None
        self._unused = set()
        exec("from pathlib import Path\nimport numpy as np\nimport shadeloom", self._names)

    def follow(self, page):
        for kind, text in blocks(page):
            self._unused = {name for name in self._unused if name not in text}
            printed, self._printed = self._printed, None
            if named := _FILE_NAME.match(text):
                self._file(kind, named[1], text[named.end() :])
            elif kind == "sh":
                for command in text.replace("\\\n", "").splitlines():
                    self._command(command, None)
            elif kind == "console":
                for example in re.split(r"(?m)^\$ ", text)[1:]:
                    self._command(*example.split("\n", 1))
            elif kind == "python":
                exec(compile(text, page.name, "exec"), self._names)
                self._printed = self._capfd.readouterr().out
            elif kind == "text":
                assert printed is not None, f"no Python prints this:\n{text}"
                assert_shows(text, printed)
            else:
                assert kind in ("diagram", "ebnf"), f"nothing checks this block:\n{text}"
        assert not self._unused

    def _file(self, kind, name, text):
        path = Path(name)
        if name.startswith("src/") and not Path("src").exists():
            shutil.copytree(ROOT / "src" / "shadeloom", "src/shadeloom")
        if kind == "diff":
            path.write_text(_patched(path.read_text(encoding="utf-8"), text), encoding="utf-8")
        elif path.exists():
            assert re.search(pattern_of(text), path.read_text(encoding="utf-8")), f"{name} does not have:\n{text}"
        else:
            assert not name.startswith("examples/"), name
            path.write_text(f"\n{text}", encoding="utf-8")  # The lines keep their numbers.
            self._unused.add(path.stem)

    def _command(self, command, shown):
        if command.startswith(_NOT_RUN):
            assert shown is None
            check_without_running(command)
            return
        program, *words = shlex.split(command, comments=True)
        if program in _IN_PROCESS and not Path("src").exists():
            status = _IN_PROCESS[program](words)
        else:
            status = subprocess.run(_SHELL_FUNCTIONS + command, shell=True, env=_environment()).returncode
        out, err = self._capfd.readouterr()
        assert status == 0 or "error" in (shown or ""), f"{command}\n{out}{err}"
        if shown is not None:
            assert_shows(shown, err + out)


_SHELL_FUNCTIONS = f'python() {{ {shlex.quote(sys.executable)} "$@"; }}; pytest() {{ python -m pytest "$@"; }}; '


def _environment():
    """This Python's commands come first, and a changed copy of the source if the page has made one."""
    environment = {**os.environ, "PATH": os.pathsep.join([sysconfig.get_path("scripts"), *os.get_exec_path()])}
    return environment | ({"PYTHONPATH": str(Path("src").resolve())} if Path("src").exists() else {})


def _patched(text, diff):
    for hunk in diff.split("...\n"):
        lines = hunk.splitlines(keepends=True)
        context = "".join(line[1:] for line in lines if line[0] == " ")
        assert text.count(context) == 1, f"the file does not have this exactly once:\n{context}"
        text = text.replace(context, "".join(line[1:] for line in lines))
    return text


def check_without_running(line):
    """A command of the project's must exist, with its flags and the tests that it names."""
    for command in line.split(" && "):
        program, *words = shlex.split(command, comments=True)
        flags = {word.partition("=")[0] for word in words if re.match(r"--?[a-zA-Z]", word)}
        if program == "shadeloom" and words and not words[0].startswith("-"):
            assert flags <= flags_of(command_parser(words[0])), command
        elif program == "python" and words[:1] == ["-m"] and words[1] != "tools.NAME":
            assert importlib.util.find_spec(words[1]), command
            assert flags == {"-m"} or flags - {"-m"} <= _flags_of_tool(words[1]), command
        elif program == "pytest" or program.startswith(".ci/"):
            assert all((ROOT / word).exists() for word in [program, *words] if "/" in word), command


def flags_of(parser):
    return {flag for action in parser._actions for flag in action.option_strings}


@cache
def _flags_of_tool(module):
    """The tool is stopped when it turns to its arguments."""

    def stop(parser, *_):
        raise SystemExit(flags_of(parser))

    with mock.patch.object(argparse.ArgumentParser, "parse_known_args", stop), pytest.raises(SystemExit) as stopped:
        spec = importlib.util.find_spec(f"{module}.__main__" if _is_package(module) else module)
        runpy.run_path(spec.origin, run_name="__main__")
    return stopped.value.code


def _is_package(module):
    return importlib.util.find_spec(module).submodule_search_locations is not None
