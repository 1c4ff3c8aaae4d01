"""Direct3D 9's shaders, as bytecode and as assembly."""

from collections.abc import Sequence
from functools import partial
from pathlib import Path
from random import Random

from tools.fuzz.originals import cases, corpus_files, loaded, of_tests, samples, translated
from tools.fuzz.reader import Reader, Sample, StillFails
from tools.fuzz.shrinking import fewest, shrink_lines
from tools.fuzz.steps import read_and_use
from tools.fuzz.text import TextMutator
from tools.fuzz.words import Part, bytes_of, damaged_bytes, damaged_word, rearrange, words_of

_COMMENT = 0xFFFE
_DEFINITIONS = (47, 48, 81)  # defb, defi and def, whose values are no operands
_REGISTER = 0x70001FFF  # the bits of an operand that hold its kind and its number
_ODD_TOKENS = b"_sat _pp _x2 _bx2 _abs _dz _gt _centroid + 1- (p0) (!p0.x) [a0.x] [aL] .wzyx .xx .a".split()
_ODD_TOKENS += [b"\n#define r0 r0 r0\n", b"\n#if\n", b"\n#line 0\n", b"\nphase\n"]


def _written_cases() -> list[str]:
    return [case.text for case in cases("d3d9/execution/*.test")]


def _bytecodes(corpus: Path | None) -> list[Sample]:
    assembled = translated(loaded(_written_cases()), "d3d9")
    return samples([*assembled, *of_tests("effects.samples").shaders(), *corpus_files(corpus, "d3d9/**/*.bin")])


def _listings(corpus: Path | None) -> list[Sample]:
    written = [case.text for case in cases("d3d9/errors/*.test")[::4]] + _written_cases()
    return samples([*written, *corpus_files(corpus, "d3d9/**/*.lst", "d3d9/**/*.[pv]s")])


def _parts(code: bytes) -> list[Part]:
    """The version, each instruction or comment, and the end. An operand has its top bit set."""
    words = words_of(code)
    parts, at = [words[:1]], 1
    while at < len(words):
        opcode, end = words[at] & 0xFFFF, at + 1
        if opcode == _COMMENT:
            end += words[at] >> 16 & 0x7FFF
        elif opcode in _DEFINITIONS:
            end += 2 if opcode == _DEFINITIONS[0] else 5
        else:
            while end < len(words) and words[end] >> 31:
                end += 1
        parts.append(words[at:end])
        at = end
    return parts


class _BytecodeMutator:
    def __init__(self, originals: Sequence[Sample]) -> None:
        self._shaders = [_parts(sample.data) for sample in originals]

    def __call__(self, data: bytes, chance: Random) -> bytes:
        parts, donor, way = _parts(data), chance.choice(self._shaders), chance.random()
        if way < 0.03 or len(parts) < 2:
            return damaged_bytes(data, chance)
        if way < 0.06:
            parts[0] = donor[0]
        elif way < 0.35:
            rearrange(parts, 1, donor, chance)
        else:
            part = chance.choices(parts, [min(len(part), 30) for part in parts])[0]
            _damage(part, chance.choice(chance.choice([parts, donor])), chance)
        return bytes_of(*parts)


def _damage(part: Part, other: Part, chance: Random) -> None:
    at, borrowed = chance.randrange(len(part)), chance.choice(other)
    if part[0] & 0xFFFF == _COMMENT:
        part[at] = chance.choice([damaged_word(part[at], chance), chance.choice(part), chance.randrange(4 * len(part))])
    elif at == 0:
        opcode = chance.choice([other[0] & 0xFFFF, chance.randrange(97)])
        part[0] = chance.choice([part[0] & ~0xFFFF | opcode] * 3 + [damaged_word(part[0], chance)])
    else:
        other_register = part[at] & ~_REGISTER | borrowed & _REGISTER
        part[at] = chance.choice([damaged_word(part[at], chance), other_register, other[at % len(other)]])


def _shrink_bytecode(data: bytes, still_fails: StillFails) -> bytes:
    return bytes_of(*fewest(_parts(data), lambda parts: still_fails(bytes_of(*parts))))


BYTECODE = Reader(_bytecodes, _BytecodeMutator, partial(read_and_use, "d3d9"), _shrink_bytecode)
ASSEMBLY = Reader(
    _listings, partial(TextMutator, odd_tokens=_ODD_TOKENS), partial(read_and_use, "d3dasm"), shrink_lines
)
