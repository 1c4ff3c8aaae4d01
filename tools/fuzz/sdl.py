"""SDL's shader language, and its bytecode."""

import zlib
from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path
from random import Random

import shadeloom
from shadeloom.diagnostics import Report, SourceMap
from shadeloom.sdl.bytecode.format import OPERAND_COUNTS
from shadeloom.sdl.bytecode.records import Record, decode, encode, walk
from tools.child import ROOT
from tools.fuzz.originals import cases, corpus_files, loaded, of_tests, samples, shaders, translated
from tools.fuzz.reader import Reader, Sample, StillFails
from tools.fuzz.shrinking import fewest, shrink_lines
from tools.fuzz.steps import read_and_use
from tools.fuzz.text import TextMutator
from tools.fuzz.words import bytes_of, damaged_bytes, damaged_word, words_of

_HEADER_BYTES = 20
_CHECKSUM_AT = 16
_PLAIN_RECORDS = [name for name in OPERAND_COUNTS if name not in ("FUNCTION", "IF", "LOOP", "FUNC", "NAME")]
_ODD_TOKENS = b"""var function struct @vertex @fragment @position discard do switch case [0] [] .xyzw .q ++ ?
    __LINE__ __FILE__ half4x4 bool3 void""".split()
_ODD_TOKENS += [b"\n#define x x x\n", b"\n#if 1/0\n", b"\n#line 0\n", b"\n#pragma once\n", b"\n#else\n"]


def _sources(corpus: Path | None) -> list[Sample]:
    programs = map(of_tests("sdl.test_language").program, cases("sdl/running.test"))
    others = corpus_files(corpus, "sdl/samples/*.shader") + corpus_files(corpus, "sdl/preprocessor/*/*")[::12]
    return samples([(ROOT / "tests/sdl/sprite.shader").read_bytes(), *programs, *others])


def _bytecodes(corpus: Path | None) -> list[Sample]:
    programs = [*loaded(sample.data for sample in _sources(corpus)), *shaders(corpus)]
    return samples([*translated(programs, "sdlbc"), *corpus_files(corpus, "sdl/**/*.sdlbc")])


def _records(data: bytes) -> list[Record]:
    """None if the file cannot be decoded."""
    try:
        return decode(data, "mutant", Report(SourceMap())).records
    except shadeloom.Error:
        return []


def _with_checksum(data: bytes) -> bytes:
    return data[:_CHECKSUM_AT] + bytes_of([zlib.crc32(data[_HEADER_BYTES:])]) + data[_HEADER_BYTES:]


class _BytecodeMutator:
    """Nearly every mutant has the right checksum, and most have the right lengths."""

    def __init__(self, originals: Sequence[Sample]) -> None:
        self._donors = [record for sample in originals for record in walk(_records(sample.data)) if not record.blocks]

    def __call__(self, data: bytes, chance: Random) -> bytes:
        way = chance.random()
        if way < 0.005 or len(data) <= _HEADER_BYTES + 4:
            return damaged_bytes(data, chance)
        if way < 0.03:
            return _with_checksum(damaged_bytes(data, chance))
        if way < 0.6 or not (records := _records(data)):
            words = words_of(data)
            at = chance.randrange(_HEADER_BYTES // 4, len(words))
            words[at] = chance.choice([damaged_word(words[at], chance), chance.choice(words[max(at - 40, 0) : at])])
            return _with_checksum(bytes_of(words))
        self._damage([records, *(block for record in walk(records) for block in record.blocks)], chance)
        return encode(records)

    def _damage(self, blocks: list[list[Record]], chance: Random) -> None:
        block, other = chance.choices(blocks, [len(block) for block in blocks])[0], chance.choice(blocks)
        at = chance.randrange(len(block))
        record = block[at]
        match chance.randrange(7):
            case 0:
                del block[at]
            case 1 if not record.blocks:
                other.insert(chance.randint(0, len(other)), block.pop(at))
            case 2:
                block.insert(at, chance.choice([record, chance.choice(self._donors)]))
            case 3:
                wrappers = [
                    Record("LOOP", [], blocks=[block[at : at + 3]]),
                    Record("BREAK", []),
                    Record("CONTINUE", []),
                ]
                block[at : at + chance.choice([0, 3])] = [chance.choice(wrappers)]
            case 4 if record.name in _PLAIN_RECORDS:
                record.operands[-1:] = chance.choice([[], record.operands[-1:] * 2])
            case _ if record.name in _PLAIN_RECORDS:
                fitting = [name for name in _PLAIN_RECORDS if OPERAND_COUNTS[name][0] == len(record.operands)]
                record.name = chance.choice(fitting or _PLAIN_RECORDS)
            case _:
                record.text = chance.choice(self._donors).text


def _shrink_bytecode(data: bytes, still_fails: StillFails) -> bytes:
    def only(records: list[Record], places: set[int]) -> list[Record]:
        kept = (record for record in records if record.pos in places)
        return [replace(record, blocks=[only(block, places) for block in record.blocks]) for record in kept]

    records = _records(data)
    places = fewest([record.pos for record in walk(records)], lambda some: still_fails(encode(only(records, {*some}))))
    return encode(only(records, {*places})) if records else data


SOURCE = Reader(_sources, partial(TextMutator, odd_tokens=_ODD_TOKENS), partial(read_and_use, "sdl"), shrink_lines)
BYTECODE = Reader(_bytecodes, _BytecodeMutator, partial(read_and_use, "sdlbc"), _shrink_bytecode)
