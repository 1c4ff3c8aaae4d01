"""Whatever happens to the sources, the cache or the disk, a build gives what a clean one would."""

import errno
import os
import random
import subprocess
import sys
import time
from pathlib import Path

import pytest

import shadeloom
from shadeloom.project import survey
from shadeloom.project.cache import Cache
from shadeloom.project.digests import digest

COMMAND = [sys.executable, "-m", "shadeloom", "build", "-q"]


def assert_as_if_clean(project):
    shadeloom.build(out="clean", cache=False)
    assert project.files() == project.files("clean")


def assert_manifest_is_true(project):
    for entry in project.manifest()["outputs"]:
        assert digest(project.code(entry)).startswith(entry["file"].split(".")[-2])


def test_no_change_compiles_and_touches_nothing(project):
    shadeloom.build()
    times = {path: path.stat().st_mtime_ns for path in Path("build").iterdir()}
    again = shadeloom.build()
    assert (again.compiled, again.written) == (0, 0)
    assert times == {path: path.stat().st_mtime_ns for path in Path("build").iterdir()}


@pytest.mark.parametrize(
    ("name", "edit", "compiled"),
    [
        ("shaders/lit.frag", lambda text: text.replace("0.5", "0.7"), 3),
        ("shaders/lit.frag", lambda text: text + "// only a comment", 0),
        ("shaders/lit.frag", lambda text: text.replace("450", "460"), 6),
        ("include/common.glsl", lambda text: text.replace("25", "75"), 6),
        ("shaders/common.glsl", lambda text: "#define TINT 9.0", 6),  # shadows the one in include/
        ("shadeloom.toml", lambda text: text + "optimize = true", 6),
        ("shadeloom.toml", lambda text: text.replace("2, 4", "2, 4, 8"), 2),
    ],
)
def test_a_change_recompiles_what_it_affects(project, name, edit, compiled):
    shadeloom.build()
    path = Path(name)
    status = path.stat() if path.exists() else None
    project.write(name, edit(path.read_text() if status else ""))
    if status:
        os.utime(path, ns=(status.st_atime_ns, status.st_mtime_ns))
    assert shadeloom.build().compiled == compiled
    assert_as_if_clean(project)


def test_another_version_shares_nothing(project, monkeypatch):
    shadeloom.build()
    monkeypatch.setattr(survey, "compiler_stamp", lambda: "another")
    assert shadeloom.build().compiled == 6


def test_warnings_are_kept_and_follow_their_lines(project):
    text = project.shader.replace("layout", "#extension GL_no_such : enable\n#define a__b\nlayout")
    text = text.replace("color = vec4(", "float unset; color = vec4(unset + ")
    project.write("shadeloom.toml", project.config + 'warn_unset = "always"')
    project.write("shaders/lit.frag", text)
    first, again = shadeloom.build(), shadeloom.build()
    assert again.compiled == 0
    assert [each.line for each in first.warnings] == [3, 4, 7]
    assert list(map(str, first.warnings)) == list(map(str, again.warnings))
    project.write("shaders/lit.frag", text.replace("void main", "\nvoid main"))
    assert [each.line for each in shadeloom.build().warnings] == [3, 4, 8]


def test_debug_output_follows_comments(project):
    project.write("shadeloom.toml", project.config.replace(', "wgsl"', "") + "debug = true")
    shadeloom.build()
    project.write("shaders/lit.frag", project.shader.replace("void", "// a line\nvoid"))
    assert shadeloom.build().compiled == 6


@pytest.mark.parametrize("seed", range(4))
def test_damage_is_repaired(project, seed):
    shadeloom.build()
    chance = random.Random(seed)
    paths = sorted([*(project.cache / "v1").iterdir(), *Path("build").iterdir()])
    contents = [path.read_bytes() for path in paths]
    for path, content in zip(paths, contents, strict=True):
        at = chance.randrange(len(content))
        flipped = content[:at] + bytes([content[at] ^ 1]) + content[at + 1 :]
        path.write_bytes(chance.choice([content, b"", content[:at], flipped, chance.choice(contents)]))
    shadeloom.build()
    assert_as_if_clean(project)


def test_the_bound_drops_what_was_used_longest_ago(tmp_path):
    cache, keys = Cache(str(tmp_path), 10_000), [digest(str(number)) for number in range(30)]
    (tmp_path / "v1").mkdir()
    (tmp_path / "v1" / "mine").write_bytes(bytes(50_000))
    for age, key in enumerate(keys):
        cache.put(key, bytes(1000))
        os.utime(tmp_path / "v1" / key, (age, age))
        assert cache.get(keys[0]) is not None
    cache.put(digest("last"), b"")
    cache.trim()
    assert 5 < sum(map(cache.has, keys)) < 10
    assert cache.has(keys[-1])
    assert (tmp_path / "v1" / "mine").exists()


def test_a_cache_that_cannot_be_written_is_a_warning(project):
    project.write("file", "")
    assert [each.code for each in shadeloom.build(cache_dir="file/cache").warnings] == ["cache"]
    assert_as_if_clean(project)


@pytest.mark.parametrize("room", [0, 1, 5, 12, 19])
def test_a_full_disk_leaves_the_last_build_whole(project, monkeypatch, room):
    shadeloom.build()
    before = project.manifest()
    project.write("include/common.glsl", "#define TINT 7.0\n")
    replace, renames = os.replace, iter(range(room))

    def replace_until_full(source, destination):
        if next(renames, None) is None:
            raise OSError(errno.ENOSPC, "No space left on device")
        replace(source, destination)

    with monkeypatch.context() as patch, pytest.raises(shadeloom.CompileError, match="No space left"):
        patch.setattr(os, "replace", replace_until_full)
        shadeloom.build()
    assert project.manifest() == before
    assert_manifest_is_true(project)
    shadeloom.build()
    assert_as_if_clean(project)


def test_a_killed_build_leaves_a_true_manifest(project):
    shadeloom.build()
    project.write("shadeloom.toml", project.config.replace("1, 2, 4", str(list(range(10, 2000)))[1:-1]))
    with subprocess.Popen([*COMMAND, "-j2"]) as build:
        while len(os.listdir("build")) < 30 and build.poll() is None:
            time.sleep(0.01)
        build.kill()
    assert_manifest_is_true(project)
    project.write("shadeloom.toml", project.config.replace("1, 2, 4", "10, 11, 12"))
    shadeloom.build()
    assert_as_if_clean(project)


def test_two_builds_at_once(project):
    project.write("other.toml", project.config.replace("1, 2, 4", "4, 8, 16"))
    builds = [subprocess.Popen([*COMMAND, name]) for name in ("shadeloom.toml", "other.toml")]
    assert [build.wait() for build in builds] == [0, 0]
    assert_manifest_is_true(project)
    assert len(project.manifest()["outputs"]) == 12
