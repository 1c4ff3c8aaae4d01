"""A service that compiles strangers' shaders can keep them from its files."""

import pytest

import shadeloom
from shadeloom.cli import main

SOURCES = {
    "glsl": '#version 450\n#include "{}"\nvoid main() {{}}',
    "d3dasm": 'ps_2_0\n#include "{}"\nmov oC0, c0',
    "sdl": '#include "{}"\nfunction @fragment float4 f(void) {{ return float4(1, 1, 1, 1); }}',
}


@pytest.fixture
def folder(tmp_path, monkeypatch):
    for name in ("public", "public-not"):
        (tmp_path / name).mkdir()
    (tmp_path / "public" / "fine.h").write_text("\n")
    (tmp_path / "public-not" / "secret.h").write_text("hunter2\n")
    (tmp_path / "public" / "link.h").symlink_to(tmp_path / "public-not" / "secret.h")
    monkeypatch.chdir(tmp_path / "public")
    return tmp_path


@pytest.mark.parametrize("language", SOURCES)
@pytest.mark.parametrize(
    "name", ["../public-not/secret.h", "../public-not/secrte.h", "link.h", "{}/public-not/secret.h"]
)
def test_nothing_is_learnt_of_what_is_outside(folder, language, name):
    options = {"stage": "frag", "include_roots": [folder / "public"]}
    shadeloom.check(SOURCES[language].format("fine.h"), **options)
    with pytest.raises(shadeloom.CompileError) as caught:
        shadeloom.check(SOURCES[language].format(name.format(folder)), **options)
    assert "hunter2" not in str(caught.value)
    assert "did you mean" not in str(caught.value)


def test_it_can_be_turned_off(folder, capfd):
    text = SOURCES["glsl"].format("fine.h")
    for read in (shadeloom.compile, shadeloom.load):
        with pytest.raises(shadeloom.CompileError, match="turned off"):
            read(text, stage="frag", include_roots=[])
    with pytest.raises(shadeloom.CompileError, match="turned off"):
        shadeloom.link(frag=text, include_roots=[])
    (folder / "public" / "a.frag").write_text(text)
    assert main(["check", "a.frag", "--no-include"]) == 1
    assert main(["check", "a.frag", "--include-root", "."]) == 0
