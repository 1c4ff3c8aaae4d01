import json
from pathlib import Path

import pytest

SHADER = """#version 450
#include "common.glsl"
layout(location = 0) out vec4 color;
void main() {
    color = vec4(TINT * float(LIGHTS));
#if FOG
    color *= 0.5;
#endif
}
"""
CONFIG = """out = "build"

[[shaders]]
files = ["shaders/*.frag"]
targets = ["spirv", "wgsl"]
variants = { FOG = [0, 1], LIGHTS = [1, 2, 4] }
include_dirs = ["include"]
"""


class Project:
    """The current folder, with one shader of six variants."""

    shader = SHADER
    config = CONFIG

    def write(self, name, text):
        Path(name).parent.mkdir(parents=True, exist_ok=True)
        Path(name).write_bytes(text if isinstance(text, bytes) else text.encode())

    def files(self, folder="build"):
        return {path.name: path.read_bytes() for path in Path(folder).iterdir()}

    def manifest(self):
        return json.loads(Path("build/manifest.json").read_text())

    def code(self, entry):
        return Path("build", entry["file"]).read_bytes()

    def reflection(self, entry):
        import shadeloom

        return shadeloom.Reflection.from_json(Path("build", entry["reflection"]).read_text())


@pytest.fixture
def project(tmp_path, monkeypatch):
    (tmp_path / "game").mkdir()
    monkeypatch.chdir(tmp_path / "game")
    monkeypatch.setenv("SHADELOOM_CACHE_DIR", str(tmp_path / "cache"))
    project = Project()
    project.cache = tmp_path / "cache"
    project.write("shadeloom.toml", CONFIG)
    project.write("shaders/lit.frag", SHADER)
    project.write("include/common.glsl", "#define TINT 0.25\n")
    return project
