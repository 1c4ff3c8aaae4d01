"""Files that hold several shaders: effects, with or without XNB around them, and GLSLC containers."""

import json
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path, PurePosixPath
from random import Random

import shadeloom
from shadeloom.api.archives import Archive
from shadeloom.api.containers import ContainerArchive
from shadeloom.api.effects import EffectArchive
from shadeloom.api.formats import find_target
from shadeloom.api.options import ReadOptions, WriteOptions
from shadeloom.api.unpacking import Unpacked
from tools.child import ROOT
from tools.fuzz import steps
from tools.fuzz.originals import corpus_files, of_tests, samples
from tools.fuzz.reader import Fault, Mutator, Reader, Sample
from tools.fuzz.shrinking import blank_words
from tools.fuzz.words import bytes_of, damaged_bytes, damaged_word, words_of

_XNB_LENGTH_AT = 6
_ODD_TEXT = (b"../", b"/", b"\\", b"C:", b"\n", b"\x1b", b'"', b"*/", b"[9]", b"[", b".", b"\xff", b"\0", b":", b"(")


def _effects(corpus: Path | None) -> list[Sample]:
    return samples([*of_tests("effects.samples").files(), *corpus_files(corpus, "d3d9/**/*.[fx][xn]b")])


def _containers(corpus: Path | None) -> list[Sample]:
    building = of_tests("container.building")
    sections = building.every_section()
    built = [building.container(some) for some in (sections, *([section] for section in sections))]
    programs = [[ROOT / "examples/sdl3/scale.comp"], sorted(ROOT.glob("examples/sdl3/triangle.*"))]
    packed = [shadeloom.pack(*files, debug=True, statistics=True) for files in programs]
    return samples([*built, *map(bytes, packed)])


def _mutator(originals: Sequence[Sample]) -> Mutator:
    return _damage


def _damage(data: bytes, chance: Random) -> bytes:
    """Offsets and counts matter most, so most damage is to one word, and moves nothing."""
    way = chance.random()
    if way < (0.4 if data.startswith(b"XNB") else 0.05) or len(data) < 16:
        return _with_xnb_length(damaged_bytes(data, chance))
    if way > 0.9:
        at, text = chance.randrange(4, len(data)), chance.choice(_ODD_TEXT)
        return data[:at] + text + data[at + len(text) :]
    start = max(data.find(b"\x01\x09\xff\xfe"), 0) % 4  # An XNB file does not align its effect.
    words = words_of(data[start:])
    at = min((chance.randrange(1, len(words)) for _ in range(2)), key=lambda at: words[at] == 0)
    others = [chance.choice(words), chance.choice(words[max(at - 16, 0) : at + 16]), chance.randrange(len(words)) * 4]
    word = chance.choice(others) if chance.random() < 0.4 else damaged_word(words[at], chance)
    return data[: start + 4 * at] + bytes_of([word]) + data[start + 4 * at + 4 :]


def _with_xnb_length(data: bytes) -> bytes:
    if not data.startswith(b"XNB"):
        return data
    return data[:_XNB_LENGTH_AT] + bytes_of([len(data)]) + data[_XNB_LENGTH_AT + 4 :]


def _run_effect(sample: Sample, chance: Random) -> None:
    if chance.random() < 0.6:
        with steps.located():
            archive = EffectArchive("mutant", sample.data)
        _use_archive(archive, chance, translates=len(archive.shaders) < 5)
        if archive.errors:
            raise archive.errors[0]
        return
    with steps.located():
        effect = shadeloom.load_effect(sample.data, fold_preshaders=chance.random() < 0.8)
    for state in (state for technique in effect.techniques for each in technique.passes for state in each.states):
        with suppress(shadeloom.Error):
            effect.evaluate(state)
    for shader in chance.sample(effect.shaders, min(len(effect.shaders), 2)):
        effect.registers(shader)
        steps.use(shader, chance)


def _run_container(sample: Sample, chance: Random) -> None:
    with steps.located():
        archive = ContainerArchive("mutant", sample.data)
    if bytes(archive) != sample.data:
        raise Fault("it is written back as other bytes")
    _use_archive(archive, chance, translates=True)


def _use_archive(archive: Archive, chance: Random, *, translates: bool) -> None:
    """What `reflect`, `dis` and `unpack` do."""
    json.dumps(archive.to_json(), allow_nan=False)
    steps.check_printable(archive.describe() if chance.random() < 0.5 else archive.disassemble())
    target = find_target(steps.random_target(chance)) if translates and chance.random() < 0.5 else None
    unpacked = Unpacked("mutant")
    archive.unpack(unpacked, target, ReadOptions(), WriteOptions(optimize=chance.random() < 0.3))
    for name in unpacked.files:
        path = PurePosixPath(name)
        if path.is_absolute() or ".." in path.parts or "\\" in name or ":" in name:
            raise Fault("a file is unpacked outside its folder", name)


EFFECT = Reader(_effects, _mutator, _run_effect, blank_words)
CONTAINER = Reader(_containers, _mutator, _run_container, blank_words)
