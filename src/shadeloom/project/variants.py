"""The variants of a shader: every combination of some macros and specialisation constants, less those excluded."""

from __future__ import annotations

import itertools
import math
from collections.abc import Iterator, Mapping
from dataclasses import dataclass

Setting = bool | int | float | str
Choices = Mapping[str, list[Setting]]


def is_among(value: Setting, values: list[Setting]) -> bool:
    """To Python `False` equals 0, but a macro that is undefined differs from one that is 0."""
    return any(each == value and isinstance(each, bool) == isinstance(value, bool) for each in values)


@dataclass(frozen=True)
class Variant:
    """A macro that is `False` here is left undefined, so that `#ifdef` can tell."""

    defines: Mapping[str, Setting]
    constants: Mapping[str, Setting]

    def __str__(self) -> str:
        settings = (*self.defines.items(), *self.constants.items())
        return " ".join(
            f"{name}={str(value).lower() if isinstance(value, bool) else value}" for name, value in settings
        )


@dataclass(frozen=True)
class Variants:
    """A variant is excluded if, for one item of `exclude`, it has one of the values of every name there."""

    defines: Choices
    constants: Choices
    exclude: list[Choices]

    @property
    def combinations(self) -> int:
        return math.prod(map(len, (*self.defines.values(), *self.constants.values())))

    def __iter__(self) -> Iterator[Variant]:
        for values in itertools.product(*self.defines.values(), *self.constants.values()):
            defines = dict(zip(self.defines, values, strict=False))
            constants = dict(zip(self.constants, values[len(defines) :], strict=True))
            settings = constants | defines
            if not any(all(is_among(settings[name], rule[name]) for name in rule) for rule in self.exclude):
                yield Variant(defines, constants)
