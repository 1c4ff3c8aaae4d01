"""GLSL. Whatever is accepted must give SPIR-V that passes spirv-val, with and without the optimiser.

`SOURCE` damages real shaders, and `PROBES` makes shaders up. A sample's last line is a comment that names its stage
and its environment, so that damage can change those too.
"""

import re
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from random import Random
from typing import Any

import shadeloom
from shadeloom.api.stages import stage_of_file_name
from tools import corpus as manifests
from tools.child import ROOT
from tools.fuzz import glsl_words as words
from tools.fuzz.glsl_mutator import GlslMutator
from tools.fuzz.glsl_probes import probe
from tools.fuzz.originals import cases
from tools.fuzz.reader import Fault, Mutator, Reader, Sample
from tools.fuzz.shrinking import shrink_lines
from tools.fuzz.steps import random_options, use
from tools.fuzz.text import TextMutator
from tools.oracles import spirv_val

_LARGEST = 12_000
_SETTING = re.compile(rb"^// (\w+) ([\w.]+)\n?\Z", re.MULTILINE)
_OWN_FILES = ("tests/snapshots/inputs/*", "tests/execution/**/*.comp", "examples/*.frag", "examples/*.vert")
_OWN_CASES = ("glsl/**/*.test", "hlsl/writer/*.test", "msl/writer/*.test", "wgsl/writer/*.test")


def _joined(text: bytes, stage: str, env: str) -> bytes:
    return text.rstrip(b"\n") + f"\n// {stage} {env}\n".encode()


def _split(data: bytes) -> tuple[bytes, str, str]:
    found = _SETTING.search(data)
    return (data[: found.start()], found[1].decode(), found[2].decode()) if found else (data, "frag", "auto")


def _shaders(corpus: Path | None) -> list[Sample]:
    paths = [path for pattern in _OWN_FILES for path in sorted(ROOT.glob(pattern))]
    found = [Sample(_joined(path.read_bytes(), stage_of_file_name(path.name) or "frag", "auto")) for path in paths]
    for case in (case for pattern in _OWN_CASES for case in cases(pattern) if case.text.startswith("#version")):
        named = [word for section in case.sections for word in (section.name, *section.args) if word in words.STAGES]
        valid = "".join(line for line in case.text.splitlines(keepends=True) if "// error" not in line)
        found.append(Sample(_joined(valid.encode(), [*named, "frag"][0], "auto")))
    for row in manifests.read(corpus / "glsl" / "manifest.jsonl") if corpus else []:
        if row.tier != "vendor" and row.path.is_file() and row.path.stat().st_size <= _LARGEST:
            lines = enumerate(row.path.read_bytes().split(b"\n"), 1)
            text = b"\n".join(line for number, line in lines if number not in row.error_lines)
            folders = [str(folder) for folder in (row.path.parent, *row.include_dirs)]
            found.append(Sample(_joined(text, row.stage, row.env), {"defines": row.defines, "include_dirs": folders}))
    return found


def _damaging(originals: Sequence[Sample]) -> Mutator:
    blindly = TextMutator(originals)
    knowingly = GlslMutator([sample.data.decode("latin-1") for sample in originals])

    def mutate(data: bytes, chance: Random) -> bytes:
        text, stage, env = _split(data)
        way = chance.random()
        if way < 0.03:
            stage = chance.choice(words.STAGES)
        elif way < 0.13:
            env = chance.choice(words.ENVIRONMENTS)
        elif way < 0.35:
            text = blindly(text, chance)
        else:
            text = knowingly(text.decode("latin-1"), chance).encode("latin-1")
        return _joined(text, stage, env)

    return mutate


def _new_probe(chance: Random) -> bytes:
    text, stage, env = probe(chance)
    return _joined(text.encode(), stage, env)


def _probes(corpus: Path | None) -> list[Sample]:
    return [Sample(_new_probe(Random(number))) for number in range(50)]


def _probing(originals: Sequence[Sample]) -> Mutator:
    damage = _damaging(originals)
    return lambda data, chance: _new_probe(chance) if chance.random() < 0.6 else damage(data, chance)


def _run(sample: Sample, chance: Random) -> None:
    text, stage, env = _split(sample.data)
    shader = shadeloom.load(text, language="glsl", stage=stage, env=env, **sample.options)
    for options in ({}, {**random_options(chance), "optimize": chance.random() < 0.9}):
        with suppress(shadeloom.Error):
            api = "vulkan1.0" if "preset" in options and not env.startswith("vulkan") else env
            _validate(shader.compile(**options), text, api, options)
    if chance.random() < 0.3:
        use(shader, chance)


def _validate(output: shadeloom.Output, text: bytes, env: str, options: dict[str, Any]) -> None:
    """What needs a feature of the device passes only if the source asks for it, or a warning tells of it."""
    assert isinstance(output.code, bytes)
    scalar = b"GL_EXT_scalar_block_layout" in text or re.search(rb"#\s*include|\ball\s*:\s*warn", text) is not None
    offsets = any(warning.code == "device-feature" for warning in output.warnings)
    complaint = spirv_val.validate(output.code, env, scalar=scalar, offsets=offsets)
    if complaint:
        line = complaint.splitlines()["callgraph contains" in complaint]
        gist = re.sub(r"'[^']*'|%\w+|(?<![\w-])\d+", "_", line)[:160]
        raise Fault(f"invalid SPIR-V{' with options' * bool(options)}: {gist}", options, complaint)


SOURCE = Reader(_shaders, _damaging, _run, shrink_lines)
PROBES = Reader(_probes, _probing, _run, shrink_lines)
