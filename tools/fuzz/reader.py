"""What the fuzzer needs to know of a reader, and the table of readers."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from importlib import import_module
from pathlib import Path
from random import Random
from typing import Any

READERS = {
    "glsl": "glsl:SOURCE",
    "glsl-probes": "glsl:PROBES",
    "spirv": "spirv:BINARY",
    "spvasm": "spirv:ASSEMBLY",
    "ir": "ir:TEXT",
    "d3d9": "d3d9:BYTECODE",
    "d3dasm": "d3d9:ASSEMBLY",
    "effect": "archives:EFFECT",
    "container": "archives:CONTAINER",
    "sdl": "sdl:SOURCE",
    "sdlbc": "sdl:BYTECODE",
    "reflection": "documents:REFLECTION",
    "settings": "documents:SETTINGS",
}


class Fault(Exception):
    """A result that is wrong. Its first argument is the kind of fault, which many inputs share. Details may follow."""


@dataclass(frozen=True)
class Sample:
    """A file, and the keywords to read it with, which JSON must be able to hold."""

    data: bytes
    options: Mapping[str, Any] = field(default_factory=dict)


Mutator = Callable[[bytes, Random], bytes]
StillFails = Callable[[bytes], bool]


@dataclass(frozen=True)
class Reader:
    """
    Attributes:
        originals: The files to start from: the project's own, and those of a corpus if there is one.
        mutator: Makes the function that damages a file a little. It may borrow from the originals.
        run: Reads a sample and uses the result. It lets a `shadeloom.Error` out only if the file is refused. Any other
            exception is a fault.
        shrink: A smaller or plainer file that still fails.
    """

    originals: Callable[[Path | None], list[Sample]]
    mutator: Callable[[Sequence[Sample]], Mutator]
    run: Callable[[Sample, Random], None]
    shrink: Callable[[bytes, StillFails], bytes]


def find_reader(name: str) -> Reader:
    module, _, attribute = READERS[name].partition(":")
    reader: Reader = getattr(import_module(f"tools.fuzz.{module}"), attribute)
    return reader
