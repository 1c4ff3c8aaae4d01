"""SPIR-V, binary and as assembly."""

import re
from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path
from random import Random

import shadeloom
from shadeloom import spirv
from tools.fuzz import steps
from tools.fuzz.originals import corpus_files, samples, shaders, translated
from tools.fuzz.reader import Fault, Mutator, Reader, Sample, StillFails
from tools.fuzz.shrinking import fewest, shrink_lines
from tools.fuzz.text import TextMutator
from tools.fuzz.words import Part, bytes_of, damaged_bytes, damaged_word, rearrange, words_of

_HEADER_WORDS = 5
_OPCODE = 0xFFFF
_ODD_TOKENS = (b"!0", b"!0xffffffff", b"%0", b"%4294967296", b"OpUnknown(1, 0)", b"OpUnknown(", b"None|None")


def _modules(corpus: Path | None) -> list[Sample]:
    ours = shaders(corpus)
    written = [*translated(ours, "spirv"), *translated(ours[::3], "spirv", debug=True, optimize=True)]
    return samples([*written, *corpus_files(corpus, "spirv/**/*.spv")])


def _listings(corpus: Path | None) -> list[Sample]:
    return samples(re.sub(r"(?m)^ +", "", spirv.disassemble(sample.data)) for sample in _modules(corpus))


def _parts(code: bytes) -> list[Part]:
    """The header, and then each instruction."""
    words = words_of(code)
    parts, at = [words[:_HEADER_WORDS]], _HEADER_WORDS
    while at < len(words):
        parts.append(words[at : at + max(words[at] >> 16, 1)])
        at += len(parts[-1])
    return parts


class _BinaryMutator:
    """Most damage keeps the instructions in step, since the rest never gets past the decoder."""

    def __init__(self, originals: Sequence[Sample]) -> None:
        self._modules = [_parts(sample.data) for sample in originals]
        self._by_first_word: dict[int, list[Part]] = defaultdict(list)
        for parts in self._modules:
            for part in parts[1:]:
                self._by_first_word[part[0]].append(part)
        self._first_words = list(self._by_first_word)

    def __call__(self, data: bytes, chance: Random) -> bytes:
        parts, way = _parts(data), chance.random()
        if way < 0.02 or len(parts) < 2:
            return damaged_bytes(data, chance)
        if way < 0.025:
            return bytes_of(words_of(data[::-1])[::-1])  # the other byte order
        if way < 0.25:
            rearrange(parts, 1, chance.choice(self._modules), chance)
        else:
            self._damage(chance.choice(parts), parts, chance)
        return bytes_of(*parts)

    def _damage(self, part: Part, parts: list[Part], chance: Random) -> None:
        at = chance.randrange(min(1, len(part) - 1), len(part))
        match chance.randrange(10):
            case 0 | 1:
                part[at] = damaged_word(part[at], chance)
            case 2:
                same_length = [word for word in self._first_words if word >> 16 == len(part)]
                part[0] = chance.choice([*same_length, len(part) << 16 | chance.randrange(400)])
            case 3:
                part[0] = part[0] & ~_OPCODE | (part[0] + chance.choice([-2, -1, 1, 2])) & _OPCODE
            case 4:
                part[1:] = chance.choice([part[1:-1], [*part[1:], part[-1]], [*part[1:], chance.randrange(20)]])
                part[0] = (len(part) & 0xFFFF) << 16 | part[0] & _OPCODE
            case 5 | 6:
                alike = chance.choice(self._by_first_word.get(part[0]) or [part])
                part[at] = alike[at % len(alike)]
            case 7 | 8:
                part[at] = chance.choice([each for each in parts if each[0] == part[0] and len(each) == len(part)])[at]
            case _:
                part[at] = chance.randrange(min(parts[0][3], 2 * len(parts)) + 1)


def _text_mutator(originals: Sequence[Sample]) -> Mutator:
    return TextMutator(originals, _ODD_TOKENS)


def _run_binary(sample: Sample, chance: Random) -> None:
    if chance.random() < 0.1:
        with steps.located():
            _check_round_trip(spirv.disassemble(sample.data))
    with steps.located():
        shader = shadeloom.load(sample.data, language="spirv")
    steps.use(shader, chance)


def _check_round_trip(text: str) -> None:
    try:
        again = spirv.disassemble(spirv.assemble(text))
    except shadeloom.Error as error:
        raise Fault("its text does not assemble", error.diagnostics[0].message) from None
    if _without_ids(again) != _without_ids(text):
        raise Fault("its text assembles to another module")


def _without_ids(text: str) -> list[str]:
    return re.sub(r"%\w+", "%", text.partition("; Schema")[2]).split()


def _run_assembly(sample: Sample, chance: Random) -> None:
    if chance.random() < 0.1:
        spirv.disassemble(spirv.assemble(sample.data.decode("utf-8", "surrogateescape")))
    steps.read_and_use("spvasm", sample, chance)


def _shrink_binary(data: bytes, still_fails: StillFails) -> bytes:
    if len(data) % 4:
        return data
    return bytes_of(*fewest(_parts(data), lambda parts: still_fails(bytes_of(*parts))))


BINARY = Reader(_modules, _BinaryMutator, _run_binary, _shrink_binary)
ASSEMBLY = Reader(_listings, _text_mutator, _run_assembly, shrink_lines)
