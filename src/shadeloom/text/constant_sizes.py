"""Refuses constants that are too large to print.

In the IR a constant shares its parts, so sixty lines of source can make one of 2**60 numbers. Text spells each out.
"""

from __future__ import annotations

from typing import Final

from shadeloom.diagnostics import Report
from shadeloom.ir.module import Module, default_of
from shadeloom.passes.search import unusual_constants
from shadeloom.types.constants import Constant
from shadeloom.types.core import Value

_MOST_NUMBERS: Final = 1_000_000


def check_constant_sizes(module: Module, report: Report) -> None:
    sizes: dict[Constant, int] = {}
    for variable in module.variables:
        if variable.initializer is not None:
            _check(variable.initializer, variable.pos, sizes, report)
    for value, user in unusual_constants(module):
        _check(value, user.pos, sizes, report)


def _check(value: Value, pos: int, sizes: dict[Constant, int], report: Report) -> None:
    constant = default_of(value)
    if constant is not None and _size(constant, sizes) > _MOST_NUMBERS:
        report.limit(pos, f"this constant has more numbers than the limit of {_MOST_NUMBERS:,} for a text target")


def _size(constant: Constant, sizes: dict[Constant, int]) -> int:
    if constant not in sizes:
        sizes[constant] = len(constant.numbers) + sum(_size(item, sizes) for item in constant.items)
    return sizes[constant]
