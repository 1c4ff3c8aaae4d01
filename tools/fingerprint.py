"""Prints a digest of what shadeloom makes of many shaders, a line for each, so that two builds can be compared.

The shaders are the repository's own and, if one is given, a corpus's. Diagnostics count as output.
"""

import argparse
import hashlib
import itertools
from pathlib import Path
from typing import Any

import shadeloom
from tools import corpus
from tools.child import ROOT

_OWN_FOLDERS = ("examples", "tests/execution/faults")
_SUFFIXES = (".vert", ".tesc", ".tese", ".geom", ".frag", ".comp")
_OTHER_LANGUAGES = ("d3d9/**/*.bin", "sdl/samples/*.shader", "sdl/bytecode/*.sdlbc")
_TARGETS = ("spirv", "glsl", "essl", "vkglsl", "hlsl", "msl", "wgsl")


def digest(path: Path, **options: Any) -> str:
    try:
        output = shadeloom.compile(path, **options)
    except shadeloom.Error as error:
        made = repr((type(error).__name__, str(error)))
    else:
        made = repr((output.code, [str(warning) for warning in output.warnings]))
    return hashlib.sha256(made.encode()).hexdigest()[:16]


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m tools.fingerprint", description=__doc__)
    parser.add_argument("corpus", type=Path, nargs="?", help="a folder that holds glsl/manifest.jsonl")
    arguments = parser.parse_args()
    for path in sorted(path for folder in _OWN_FOLDERS for path in (ROOT / folder).iterdir()):
        if path.suffix in _SUFFIXES:
            print(digest(path), digest(path, target="ir"), path.relative_to(ROOT))
    if arguments.corpus:
        _print_corpus(arguments.corpus)


def _print_corpus(folder: Path) -> None:
    """Every GLSL row goes to SPIR-V. A sample of all languages takes turns among the other routes."""
    rows = [row for row in corpus.read(folder / "glsl" / "manifest.jsonl") if row.path.is_file()]
    for row in rows:
        print(digest(row.path, env=row.env, **row.options), row.name)
    modules = [row for row in corpus.read(folder / "spirv" / "manifest.jsonl") if row.path.is_file()]
    sources = [(row.path, row.options) for row in (*rows, *modules) if row.valid]
    sources += [(path, {}) for pattern in _OTHER_LANGUAGES for path in sorted(folder.glob(pattern))]
    routes = itertools.cycle(itertools.product(_TARGETS, (False, True)))
    for (path, options), (target, optimize) in zip(sources[::2], routes, strict=False):
        print(digest(path, target=target, optimize=optimize, **options), path.name, target, optimize)


if __name__ == "__main__":
    main()
