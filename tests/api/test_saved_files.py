"""Files as people save them give the same result as clean ones, in every text reader and command."""

import os
import subprocess
import sys
from pathlib import Path

import pytest

import shadeloom
from shadeloom.cli import glslc, main

GLSL = "#version 330\n// NOTE\nout vec4 color;\nvoid main() {\n  color = vec4(-1.0);\n}\n"
PLAIN = "#version 330\nout vec4 color;\nvoid main() { color = vec4(value()); }\n"
INCLUDER = PLAIN.replace("\n", '\n#include "saved"\n', 1)
FUNCTION = "// NOTE\nfloat value() {\n  return -1.0;\n}\n"


def written_as(target, *replacement):
    return shadeloom.compile(GLSL, target, stage="frag").code.replace(*replacement, 1)


def compiled(source, **options):
    out = shadeloom.compile(source, "wgsl", stage="frag", **options)
    return out.code, out.warnings


def built(path):
    Path("a.frag").write_text(GLSL.replace("-1.0", "VALUE"))
    return shadeloom.build(path, cache=False, jobs=1).outputs


# Each text has a comment, NOTE, before a line that matters, and a negative number.
READERS = {
    "glsl": (GLSL, compiled),
    "bytes": (GLSL, lambda path: compiled(path.read_bytes())),
    "include": (FUNCTION, lambda path: compiled(INCLUDER)),
    "header": (FUNCTION, lambda path: compiled(PLAIN, header=path)),
    "functions": (FUNCTION, lambda path: shadeloom.load(path).function("value")()),
    "link": (GLSL, lambda path: shadeloom.link(frag=path).compile("wgsl")["frag"].code),
    "shadertoy": ("// NOTE\nvoid mainImage(out vec4 c, vec2 p) {\n  c = vec4(-1.0);\n}\n", compiled),
    "sdl": ("// NOTE\nfunction @fragment float4 paint() {\n  return float4(-1.0, 0, 0, 1);\n}\n", compiled),
    "d3dasm": ("ps_2_0\n; NOTE\ndef c0, -1, 0, 0, 1\nmov oC0, c0\n", compiled),
    "spvasm": (written_as("spvasm", "OpMemoryModel", "; NOTE\nOpMemoryModel"), compiled),
    "ir": (written_as("ir", "\n\n", "\n// NOTE\n"), compiled),
    "toml": ('# NOTE\ndefines.VALUE = -1\n[[shaders]]\nfiles = ["a.frag"]\n', built),
}
each_reader = pytest.mark.parametrize("reader", READERS)


def commented(comment, encoding):
    return lambda text: text.replace("NOTE", comment).encode(encoding)


SAVINGS = {
    "BOM": lambda text: text.encode("utf-8-sig"),
    "UTF-16LE with a mark": lambda text: f"\ufeff{text}".encode("utf-16-le"),
    "UTF-16BE with a mark": lambda text: f"\ufeff{text}".encode("utf-16-be"),
    "UTF-16LE": commented("é表", "utf-16-le"),
    "UTF-16BE": commented("é表", "utf-16-be"),
    "CRLF": lambda text: text.replace("\n", "\r\n").encode(),
    "CR": lambda text: text.replace("\n", "\r").encode(),
    "no final newline": lambda text: text.rstrip().encode(),
    "NUL": lambda text: text.encode() + b"\0",
    "NULs and a newline": lambda text: text.rstrip().encode() + b"\0\0\0\n",
    "Ctrl-Z": lambda text: text.replace("\n", "\r\n").encode() + b"\x1a",
    "Latin-1": commented("déjà\xa0vu", "latin-1"),
    # The second byte of each last character is that of a backslash.
    "Shift-JIS": commented("色の表", "shift_jis"),
    "Shift-JIS that could be Latin-1": commented("饅", "shift_jis"),
    "Big5": commented("成功", "big5"),
    "GBK": commented("颜色錦", "gbk"),
}


@pytest.fixture(autouse=True)
def in_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def result_of(reader, content):
    Path("saved").write_bytes(content)
    return READERS[reader][1](Path("saved"))


@each_reader
def test_the_result_is_that_of_the_clean_file(reader):
    text = READERS[reader][0]
    clean = result_of(reader, text.encode())
    for name, save in SAVINGS.items():
        assert result_of(reader, save(text)) == clean, name


def test_text_may_keep_the_marks_of_its_file():
    assert compiled("\ufeff" + GLSL.replace("\n", "\r") + "\0") == compiled(GLSL)


def test_a_line_is_still_continued_in_a_file_with_latin_1():
    text = "#version 420\n// café\n#define VALUE /* é */\\\n -1.0\n" + GLSL.partition("\n")[2].replace("-1.0", "VALUE")
    assert compiled(text.encode("latin-1")) == compiled(GLSL)


@each_reader
@pytest.mark.parametrize(
    ("pasted", "encoding", "name"),
    [
        ("\xa0-1", "utf-8", "non-breaking space"),
        ("\xa0-1", "latin-1", "non-breaking space"),
        ("\u22121", "utf-8", "typographic minus"),
        ("\u20131", "cp1252", "typographic dash"),
        ("\u201c1\u201d", "utf-16", "typographic quote"),
    ],
)
def test_a_pasted_character_is_named(reader, pasted, encoding, name):
    before, _, after = READERS[reader][0].rpartition("-1")
    with pytest.raises(shadeloom.CompileError) as caught:
        result_of(reader, (before + pasted + after).encode(encoding))
    first = caught.value.diagnostics[0]
    assert (first.code, first.line) == ("stray-character", before.count("\n") + 1)
    assert name in first.message


@pytest.mark.parametrize(
    ("stage", "names"),
    [
        ("vert", "a.vs a.VS a.vsh a.Vert a.vert.glsl a_vs.glsl a.glsl.vert vertex.glsl"),
        ("frag", "a.fs a.fsh a.FRAG a.frag.glsl A.FRAG.GLSL a.vert.frag a.fs.txt a-fs.glsl"),
    ],
)
def test_the_name_gives_the_stage(stage, names):
    for name in names.split():
        Path(name).write_text("#version 330\nvoid main() {}")
        assert shadeloom.load(Path(name)).reflection.stages == (stage,), name


COMMANDS = [
    ["compile", "mön dossier/ä b.FS", "-g", "--stats", "-o", "öut/a.spv", "--depfile", "öut/a.d"],
    ["compile", "-", "-S", "frag", "-I", "mön dossier", "-o", "öut/a.wgsl"],
    ["reflect", "mön dossier/ä b.FS", "-o", "öut/"],
    ["pack", "mön dossier/ä b.FS", "--separable", "-g", "-o", "öut/a.glslc"],
    ["unpack", "öut/a.glslc", "-o", "öut/parts"],
    ["build", "mön dossier", "--no-cache", "-q"],
]


def test_accents_and_spaces_give_the_same_files_in_an_ascii_locale(tmp_path):
    def run_all(folder, environment):
        sources = folder / "mön dossier"
        sources.mkdir(parents=True)
        (folder / "öut").mkdir()
        shader = INCLUDER.replace("saved", "çà et là.h").encode()
        (sources / "ä b.FS").write_bytes(shader)
        (sources / "çà et là.h").write_text(FUNCTION)
        (sources / "shadeloom.toml").write_bytes('c_header = "é.h"\n[[shaders]]\nfiles = "ä *"\n'.encode())
        script = (
            "import os, sys; from shadeloom.cli import main\n"
            f"for command in {COMMANDS!a}:\n"
            "    assert main([os.fsdecode(word.encode()) for word in command]) == 0"
        )
        command = [sys.executable, "-c", script]
        subprocess.run(command, input=shader, cwd=folder, env=os.environ | environment, check=True)
        return {path.relative_to(folder): path.read_bytes() for path in folder.rglob("*") if path.is_file()}

    in_ascii = run_all(tmp_path / "a", {"LC_ALL": "C", "PYTHONUTF8": "0", "PYTHONCOERCECLOCALE": "0"})
    assert in_ascii == run_all(tmp_path / "b", {"PYTHONUTF8": "1"})
    assert r"mön\ dossier/çà\ et\ là.h".encode() in in_ascii[Path("öut/a.d")]


@pytest.mark.parametrize(
    "command",
    [
        "compile a.frag -o saved",
        "compile a.frag -E -o link",
        "compile a.frag -o a.spv --depfile saved",
        "compile --link a.frag -o saved",
        "compile whole.frag --header saved -o saved",
        "compile whole.frag b.frag -t glsl -o .",
        "reflect a.frag --format c -o saved",
        "reflect --link a.frag -o saved",
        "reflect whole.frag b.frag --format c -o .",
        "pack a.frag --separable -o saved",
        "pack whole.frag --separable --header saved -o saved",
        "render a.frag --size 1x1 -o link.png",
        "build --no-cache",
        "glslc a.frag -fauto-map-locations -o saved",
        "glslc a.frag -E -o saved",
        "glslc a.frag -M -MF saved",
    ],
)
def test_no_command_writes_over_an_include(command, capfd):
    Path("saved").write_text(FUNCTION)
    for name in ("link", "link.png", "whole.frag.glsl", "whole.frag.h"):
        Path(name).symlink_to("saved")
    Path("a.frag").write_text(INCLUDER)
    Path("b.frag").write_text(INCLUDER.replace("saved", "link"))
    Path("whole.frag").write_text(GLSL)
    Path("shadeloom.toml").write_text('out = "."\nc_header = "saved"\n[[shaders]]\nfiles = "a.frag"')
    words = command.split()
    assert (glslc.main(words[1:]) if words[0] == "glslc" else main(words)) != 0
    assert "an input" in capfd.readouterr().err
    assert Path("saved").read_text() == FUNCTION


def test_the_file_behind_standard_input_is_an_input():
    Path("a.glsl").write_text(GLSL)
    with open("a.glsl") as stream:
        command = [sys.executable, "-m", "shadeloom", "compile", "-", "-S", "frag", "-o", "a.glsl"]
        assert subprocess.run(command, stdin=stream, capture_output=True).returncode == 2
    assert Path("a.glsl").read_text() == GLSL
