"""The IR's own text. Whatever passes its validator goes to passes and writers that trust the IR."""

from functools import partial
from pathlib import Path

from tools.fuzz.originals import cases, corpus_files, loaded, samples, shaders, translated
from tools.fuzz.reader import Reader, Sample
from tools.fuzz.shrinking import shrink_lines
from tools.fuzz.steps import read_and_use
from tools.fuzz.text import TextMutator


def _texts(corpus: Path | None) -> list[Sample]:
    written = [case.text for case in cases("ir/data/canonical.test")]
    written += [f"shadeloom-ir 1\n{case.text}" for case in cases("spirv/data/*.test")]
    modules = loaded([*written, *corpus_files(corpus, "spirv/**/*.spv")])
    return samples(translated([*shaders(corpus), *modules], "ir"))


TEXT = Reader(_texts, TextMutator, partial(read_and_use, "ir"), shrink_lines)
