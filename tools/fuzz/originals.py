"""Where the files that get damaged come from: the project's examples and test cases, and a corpus."""

from collections.abc import Iterable, Iterator
from contextlib import suppress
from functools import cache
from importlib import import_module
from pathlib import Path
from typing import Any

import shadeloom
from tools.child import ROOT
from tools.fuzz.reader import Sample

_LARGEST = 24_000  # A larger file gives few mutants a second.
_OWN_SHADERS = ("tests/snapshots/inputs/*", "examples/*.frag", "examples/*.vert", "examples/sdl3/*.comp")
_CORPUS_SHADERS = 400


def of_tests(module: str) -> Any:
    """A module that the tests build their inputs with. It has no annotations."""
    return import_module(f"tests.{module}")


def cases(pattern: str) -> list[Any]:
    """The test cases in some files below `tests/`."""
    found: list[Any] = of_tests("support.casefile").collect(*sorted((ROOT / "tests").glob(pattern)))
    return found


def corpus_files(corpus: Path | None, *patterns: str) -> list[bytes]:
    paths = sorted(path for pattern in patterns for path in corpus.glob(pattern)) if corpus else []
    return [path.read_bytes() for path in paths if path.is_file() and path.stat().st_size <= _LARGEST]


def samples(files: Iterable[str | bytes]) -> list[Sample]:
    contents = (file.encode() if isinstance(file, str) else file for file in files)
    return [Sample(data) for data in dict.fromkeys(contents) if len(data) <= _LARGEST]


@cache
def shaders(corpus: Path | None) -> list[shadeloom.Shader]:
    """Shaders to translate for a reader that has few files of its own."""
    paths = [path for pattern in _OWN_SHADERS for path in sorted(ROOT.glob(pattern))]
    if corpus:
        others = [path for path in sorted(corpus.glob("glsl/**/*")) if path.is_file() and path.stat().st_size < 4000]
        paths += others[:: len(others) // _CORPUS_SHADERS + 1]
    return list(loaded(paths))


def loaded(sources: Iterable[Path | str | bytes]) -> Iterator[shadeloom.Shader]:
    """Those that are valid."""
    for source in sources:
        with suppress(shadeloom.Error):
            yield shadeloom.load(source)


def translated(sources: Iterable[shadeloom.Shader], target: str, **options: Any) -> Iterator[str | bytes]:
    """Those that the target can express."""
    for shader in sources:
        with suppress(shadeloom.Error):
            yield shader.compile(target, **options).code
