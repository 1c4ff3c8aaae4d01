"""The IR's own text. Whatever passes its validator goes to passes and writers that trust the IR."""

import re
from collections.abc import Sequence
from functools import partial
from pathlib import Path
from random import Random

from shadeloom.ir.text.spelling import FLAG_WORDS
from tools.fuzz.originals import cases, corpus_files, loaded, samples, shaders, translated
from tools.fuzz.reader import Mutator, Reader, Sample
from tools.fuzz.shrinking import shrink_lines
from tools.fuzz.steps import read_and_use
from tools.fuzz.text import TextMutator

_ODD_TOKENS = rb'"a\u{a}b" "\u{0}" #0 #4294967295 _ 1u 4000000000u void array<float> foreign layout_of'.split()


def _texts(corpus: Path | None) -> list[Sample]:
    written = [case.text for case in cases("ir/data/canonical.test")]
    written += [f"shadeloom-ir 1\n{case.text}" for case in cases("spirv/data/*.test")]
    modules = loaded([*written, *corpus_files(corpus, "spirv/**/*.spv")])
    return samples(translated([*shaders(corpus), *modules], "ir"))


def _mutator(originals: Sequence[Sample]) -> Mutator:
    """Besides the usual damage, it gives lines decorations and items that they may never have in a real shader."""
    damage_text = TextMutator(originals, _ODD_TOKENS)
    everything = b"\n".join(sample.data for sample in originals)
    lists = re.findall(rb" \[([^][\n]+)\]", everything)
    attributes: list[bytes] = sorted(
        {each for found in lists for each in re.findall(rb"\w+(?:=\w+|\([^()]*\))?", found)}
    )
    attributes += [word.encode() for word in FLAG_WORDS.values()]

    def damage(data: bytes, chance: Random) -> bytes:
        places = list(re.finditer(rb"(?m)^(?: *\w+ ?[@:]|  +%).*?(\]?)$", data)) if chance.random() < 0.2 else []
        if not places:
            return damage_text(data, chance)
        start, end = chance.choice(places).span(1)
        return data[:start] + (b", " if end > start else b" [") + chance.choice(attributes) + b"]" + data[end:]

    return damage


TEXT = Reader(_texts, _mutator, partial(read_and_use, "ir"), shrink_lines)
