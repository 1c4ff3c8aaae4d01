"""`shadeloom-glslc` beside the real `glslc`, and depfiles as real build tools read them."""

import os
import re
import shutil
import struct
import subprocess
from pathlib import Path

import pytest

from shadeloom.cli import glslc, main
from tools.oracles import find_program

MAIN = "void main() {}\n"
FILES = {
    "src/a.vert": f'#version 450\n#include "i.h"\n{MAIN}',
    "src/b.frag": f"#version 450\n#include <j.h>\n{MAIN}",
    "src/i.h": "\n",
    "inc/j.h": "\n",
    "c.glsl": f"#version 450\n#pragma shader_stage(vertex)\n{MAIN}",
    "plain.glsl": f"#version 450\n{MAIN}",
    "old.vert": MAIN,
    "bad.vert": "#version 450\nvoid main() { x; }\n",
    "warns.vert": f"#version 450\n#extension GL_no_such : enable\n{MAIN}",
    "loose.frag": "#version 450\nuniform sampler2D s;\nout vec4 c;\nvoid main() { c = texture(s, vec2(0)); }\n",
    "macro.vert": f"#version 450\n#if A + 0 != B\n#error wrong\n#endif\n{MAIN}",
}
COMMANDS = """
src/a.vert
src/a.vert -o out.bin
src/a.vert -oout.bin -g
-c src/a.vert src/b.frag c.glsl -Iinc
-c src/b.frag -I inc -O
-S src/a.vert c.glsl -Os -O0
-c bad.vert src/a.vert
-c missing.vert
src/a.vert c.glsl
-c src/a.vert c.glsl -o x.spv
--no-such-flag src/a.vert
-c
plain.glsl
plain.glsl -fshader-stage=vert
-fshader-stage=compute plain.glsl
-fshader-stage=frag -c c.glsl
-x glsl src/a.vert
old.vert
-std=450 old.vert
-std=450core old.vert
-std=310es c.glsl
-std=45 old.vert
warns.vert
-Werror warns.vert
-w -Werror warns.vert
loose.frag
loose.frag -fauto-bind-uniforms -fauto-map-locations --target-env=vulkan1.1
macro.vert -DA -DB=0
macro.vert -DA=2 -DB=1
src/a.vert --target-env=vulkan1.2
src/a.vert --target-env=opengl
src/a.vert --target-env=metal
src/a.vert --target-env=vulkan1.1 --target-spv=spv1.4
-M src/a.vert src/b.frag -Iinc
-M src/a.vert -o rule.d
-MD src/a.vert
-MD -S src/a.vert
-MD -c src/a.vert -o x.spv
-MD -MF y.d -MT $(OUT) -c src/a.vert -o x.spv
-MF y.d src/a.vert
-MD -MF y.d -c src/a.vert c.glsl
-E src/a.vert -o out.txt
-mfmt=c -c src/a.vert
-mfmt=num src/a.vert -o a.inc
-mfmt=c -S src/a.vert
""".strip().splitlines()


def outcome(folder, run):
    """The exit status, standard output, and what each new file is."""
    for name, text in FILES.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(text)
    status, printed = run()
    made = {path.name: summary(path) for path in folder.iterdir() if path.is_file() and path.name not in FILES}
    return status, printed, made


def summary(path):
    data = path.read_bytes()
    if path.suffix == ".d":
        return data
    if data.startswith(b"\x03\x02\x23\x07"):
        words = struct.unpack(f"<{len(data) // 4}I", data)
        at = 5
        while words[at] & 0xFFFF != 15:  # OpEntryPoint
            at += words[at] >> 16
        return f"version {words[1]:#x}, execution model {words[at + 1]}"
    if re.fullmatch(rb"\{?(0x[0-9a-f]{8},\n?)*0x[0-9a-f]{8}\}?\n", data):
        return data[:22], data[-12:]
    return data.splitlines()[0]


@pytest.mark.slow
@pytest.mark.parametrize("command", COMMANDS)
def test_as_glslc_does(command, tmp_path, monkeypatch, capfd, shaderc):
    def theirs():
        done = subprocess.run([find_program("glslc"), *command.split()], cwd=tmp_path / "theirs", capture_output=True)
        return done.returncode, done.stdout.decode()

    def ours():
        monkeypatch.chdir(tmp_path / "ours")
        return glslc.main(command.split()), capfd.readouterr().out

    assert outcome(tmp_path / "ours", ours) == outcome(tmp_path / "theirs", theirs)


def test_an_include_is_never_overwritten(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("a.vert").write_text(FILES["src/a.vert"])
    Path("i.h").write_text("// mine")
    assert glslc.main(["a.vert", "-o", "i.h"]) == 1
    assert main(["compile", "a.vert", "-o", "i.h"]) == 2
    assert main(["compile", "a.vert", "-o", "a.spv", "--depfile", "i.h"]) == 2
    assert Path("i.h").read_text() == "// mine"


def age(folder):
    for path in folder.rglob("*"):
        status = path.stat()
        os.utime(path, ns=(status.st_atime_ns, status.st_mtime_ns - 10**10))


@pytest.mark.parametrize("name", ["two words.h", "cost$5.h", "a#b.h", "c:d.h", "é.h"])
def test_make_reads_odd_names_in_a_depfile(name, tmp_path, monkeypatch, build_tools):
    monkeypatch.chdir(tmp_path)
    Path("a.vert").write_text(f'#version 450\n#include "{name}"\n{MAIN}', encoding="utf-8")
    Path(name).write_text("")
    Path("Makefile").write_text("a.spv:\n\t@echo rebuilt\ninclude a.d\n")
    assert main(["compile", "a.vert", "-o", "a.spv", "--depfile", "a.d"]) == 0
    age(tmp_path)
    assert "rebuilt" not in build_tools.run(["make"], tmp_path)
    Path(name).touch()
    assert "rebuilt" in build_tools.run(["make"], tmp_path)


def test_a_name_cannot_become_a_recipe_in_a_depfile(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("a.vert").write_text(f'#version 450\n#include "a;echo"\n{MAIN}')
    Path("a;echo").write_text("")
    assert main(["compile", "a.vert", "-o", "a.spv", "--depfile", "a.d"]) == 2
    assert not Path("a.d").exists()


@pytest.mark.parametrize("generator", ["Ninja", "Unix Makefiles"])
def test_the_cmake_example(generator, tmp_path, build_tools, spirv_val):
    def built():
        return build_tools.run(["cmake", "--build", "build"], folder).count("Generating")

    folder = tmp_path / "my gäme (x86)"
    shutil.copytree(Path(__file__).parents[2] / "examples" / "cmake", folder, ignore=shutil.ignore_patterns("build"))
    age(folder)
    build_tools.run(["cmake", "-S", ".", "-B", "build", "-G", generator], folder)
    assert built() == 3
    assert spirv_val.validate((folder / "build/screen.vert.spv").read_bytes(), "vulkan1.1") is None
    assert built() == 0
    (folder / "shaders/color.glsl").write_text("float luminance(vec3 c) { return c.g * 0.125; }")
    assert built() == 2
    assert "0.125" in (folder / "build/shaders/tint.frag.wgsl").read_text()
