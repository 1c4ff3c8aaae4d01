"""What else users hand over: a reflection document, and the settings of a project."""

import json
import re
import shutil
from collections.abc import Sequence
from pathlib import Path
from random import Random
from tempfile import TemporaryDirectory

from shadeloom import Reflection
from shadeloom.api.options import bad_option
from shadeloom.project.config import read_project
from shadeloom.project.document import Document
from tools.child import ROOT
from tools.fuzz.originals import samples, shaders
from tools.fuzz.reader import Mutator, Reader, Sample
from tools.fuzz.shrinking import shrink_lines
from tools.fuzz.text import TextMutator

_PROJECT = ROOT / "examples" / "project"
_ODD_VALUES = rb'null true [] {} [[]] [{}] "" "\u0000" "\ud800" NaN 1979-05-27'.split()
_LEAVES_THE_FOLDER = re.compile(rb"""["']/|\.\.""")
_SETTINGS = """
[[shaders]]
files = "shaders/*.frag"
targets = ["hlsl:6.0", "msl"]
stage = "frag"
entry = "shade"
env = "vulkan1.1"
language = "glsl"
header = "shaders/surface.vert"
include_dirs = ["shaders"]
include_roots = "shaders"
defines = { A = 1, B = "two", C = true }
constants = { 0 = [1, 2.5], FOG = false }
sampler_types = { s0 = "cube" }
attribute_swizzles = { COLOR0 = "bgra" }
fast_math = ["frag"]
unroll = "auto"
depth_range = "zero_to_one"
preset = "sdl3"
"""


def _reflections(corpus: Path | None) -> list[Sample]:
    return samples(json.dumps(shader.reflection.to_json(), indent=0) for shader in shaders(corpus))


def _reflection_mutator(originals: Sequence[Sample]) -> Mutator:
    damage_text = TextMutator(originals, _ODD_VALUES)

    def damage(data: bytes, chance: Random) -> bytes:
        values = list(re.finditer(rb"(?<=: )[^\[{\n,]+", data))
        if not values or chance.random() < 0.3:
            return damage_text(data, chance)
        start, end = chance.choice(values).span()
        return data[:start] + chance.choice([*_ODD_VALUES, b"-1", b"1e30", chance.choice(values)[0]]) + data[end:]

    return damage


def _run_reflection(sample: Sample, chance: Random) -> None:
    try:
        reflection = Reflection.from_json(sample.data)
    except ValueError as problem:  # which is how it refuses
        raise bad_option(str(problem)) from None
    repr(reflection)
    reflection.to_json()


def _settings(corpus: Path | None) -> list[Sample]:
    example = (_PROJECT / "shadeloom.toml").read_text()
    return samples([example, example + _SETTINGS])


def _settings_mutator(originals: Sequence[Sample]) -> Mutator:
    damage_text = TextMutator(originals, _ODD_VALUES)

    def damage(data: bytes, chance: Random) -> bytes:
        damaged = damage_text(data, chance)
        return data if _LEAVES_THE_FOLDER.search(damaged) else damaged

    return damage


def _run_settings(sample: Sample, chance: Random) -> None:
    """Nothing is built, so nothing is written wherever the settings may point."""
    with TemporaryDirectory() as folder:
        shutil.copytree(_PROJECT / "shaders", Path(folder, "shaders"))
        Path(folder, "shadeloom.toml").write_bytes(sample.data)
        for group in read_project(Document(folder)).groups:
            str(next(iter(group.variants), ""))


REFLECTION = Reader(_reflections, _reflection_mutator, _run_reflection, shrink_lines)
SETTINGS = Reader(_settings, _settings_mutator, _run_settings, shrink_lines)
