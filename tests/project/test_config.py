import inspect
import tomllib
from pathlib import Path

import pytest

import shadeloom
from shadeloom.project import keys
from shadeloom.project.toml_places import find_places
from shadeloom.project.variants import Variants


@pytest.mark.parametrize(
    ("old", "new", "line", "words"),
    [
        ("targets", "tragets", 5, "did you mean 'targets'?"),
        ("include_dirs", "include-dirs", 7, "did you mean 'include_dirs'?"),
        ("[[shaders]]", "[[shader]]", 3, "did you mean 'shaders'?"),
        ("[[shaders]]", "[shaders]", 3, "double brackets"),
        ('"wgsl"', '\n  "wgls"', 6, "did you mean 'wgsl'?"),
        ('"wgsl"', '"hlsl:7"', 5, "no version"),
        ("*.frag", "*.frog", 4, "no file matches"),
        ("[0, 1]", "[]", 6, "has no values"),
        ("[0, 1]", "[0, [1]]", 6, "takes a table"),
        ("[0, 1]", "[0, nan]", 6, "takes a table"),
        ("FOG =", '"A B" =', 6, "cannot be the name of a macro"),
        ("include_dirs =", "out =", 7, "it belongs at the top"),
        ('include_dirs = ["include"]', "optimize = 1", 7, "true or false"),
        ('include_dirs = ["include"]', 'unroll = "alway"', 7, "did you mean 'always'?"),
        ('include_dirs = ["include"]', 'header = "none.glsl"', 7, "cannot read"),
        ('include_dirs = ["include"]', "exclude = [{ FOGG = 1 }]", 7, "did you mean 'FOG'?"),
        ('include_dirs = ["include"]', "exclude = [{ FOG = 2 }]", 7, "no variant has FOG = 2"),
        ('files = ["shaders/*.frag"]', "", 3, "no 'files'"),
        ('"build"', "build", 1, "this is not TOML"),
        ("FOG = [0, 1]", ", ".join(f"F{n} = [0, 1]" for n in range(40)), 6, "limit of 1,000,000"),
    ],
)
def test_a_mistake_has_its_line(project, old, new, line, words):
    project.write("shadeloom.toml", project.config.replace(old, new))
    with pytest.raises(shadeloom.CompileError) as caught:
        shadeloom.build()
    (error,) = caught.value.diagnostics
    assert (error.file, error.line) == ("shadeloom.toml", line)
    assert words in str(error)
    assert not Path("build").exists()


def test_all_mistakes_come_in_one_run(project):
    project.write("shadeloom.toml", f'uot = "x"\n{project.config}\n[[shaders]]\nfile = "a"\n')
    with pytest.raises(shadeloom.CompileError) as caught:
        shadeloom.build()
    assert [error.line for error in caught.value.diagnostics] == [1, 11]


def test_pyproject(project):
    Path("shadeloom.toml").unlink()
    settings = project.config.replace("[[shaders]]", "[[tool.shadeloom.shaders]]")
    project.write("pyproject.toml", f'[project]\nname = "game"\n[tool.shadeloom]\n{settings}')
    assert shadeloom.build().variants == 6
    project.write("pyproject.toml", f'[project]\nname = "game"\n[tool.shadeloom]\n{settings}flipy = true\n')
    with pytest.raises(shadeloom.CompileError, match=r"pyproject.toml:11:1.*flipy"):
        shadeloom.build()


def test_a_mapping(project):
    settings = tomllib.loads(project.config)
    assert len(shadeloom.build(settings).outputs) == 12
    settings["shaders"][0]["optimise"] = True
    with pytest.raises(shadeloom.CompileError, match=r"(?s)shaders\[0\]\.optimise.*did you mean 'optimize'"):
        shadeloom.build(settings)


def test_paths_count_from_the_settings_however_they_were_saved(project, monkeypatch):
    shadeloom.build()
    expected = project.files()
    project.write(
        "shadeloom.toml", b"\xef\xbb\xbf# caf\xe9\r\n" + project.config.strip().replace("\n", "\r\n").encode()
    )
    monkeypatch.chdir("..")
    shadeloom.build("game", out="other")
    assert project.files("other") == expected


def test_every_option_of_compile_and_link_has_a_key():
    compiling = set(inspect.signature(shadeloom.compile).parameters) - {"source", "target"}
    linking = set(inspect.signature(shadeloom.link).parameters) - {"sources", "stages"}
    assert compiling <= set(keys.SHADER_KEYS)
    assert linking <= set(keys.PROGRAM_KEYS)


def test_places_are_not_fooled_by_strings_or_comments():
    text = 'a = """\nb = 1 "" \\""" """ # c = [\n[[t]]\n'
    text += "[[t]]\n\"d.e\".f = [1.5, { g = '}' }]\n[t.u]\nh = 1979-05-27 07:32:00\n"
    tomllib.loads(text)
    places = find_places(text)
    assert ("b",) not in places
    assert places["t", 1, "d.e", "f", 1, "g"] == text.index("g =")
    assert places["t", 1, "u", "h"] == text.index("h =")


def test_excluding_zero_keeps_the_undefined_macro():
    variants = Variants({"FOG": [False, 0, 1]}, {}, [{"FOG": [0]}])
    assert list(map(str, variants)) == ["FOG=false", "FOG=1"]
