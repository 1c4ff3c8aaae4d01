"""Choosing among the overloads of a function, the user's and the built-in ones alike."""

from __future__ import annotations

from typing import Final, final

from shadeloom.glsl.builtins.functions import overloads
from shadeloom.glsl.builtins.overload import IN, INOUT, OUT, Overload
from shadeloom.glsl.check.conversions import EXPLICIT_ARITHMETIC, converts
from shadeloom.glsl.extensions import arithmetic_extensions
from shadeloom.glsl.features import gate
from shadeloom.glsl.qualifiers import Storage
from shadeloom.glsl.symbols import FunctionSymbol, VariableSymbol
from shadeloom.glsl.unit import Unit
from shadeloom.types.core import F32, F64, I32, Kind, Type

_RANKED: Final = gate(
    f"400 ARB_gpu_shader5 ARB_gpu_shader_fp64 EXT_shader_implicit_conversions {arithmetic_extensions()}"
)
_DIRECTION_WORDS: Final = {OUT: "out ", INOUT: "inout "}


@final
class Candidate:
    def __init__(self, callee: FunctionSymbol | Overload) -> None:
        self.callee = callee
        if isinstance(callee, Overload):
            self.types = callee.params
            self.directions = callee.directions
        else:
            self.types = callee.types
            self.directions = [direction_of(parameter) for parameter in callee.parameters]

    def describe(self) -> str:
        words = [_DIRECTION_WORDS.get(self.directions[i], "") + type.name for i, type in enumerate(self.types)]
        return f"{self.callee.result.name} {self.callee.name}({', '.join(words)})"

    def accepts(self, unit: Unit, types: list[Type]) -> bool:
        if len(types) != len(self.types):
            return False
        for position, given in enumerate(types):
            wanted, direction = self.types[position], self.directions[position]
            if given is wanted:
                continue
            if not (direction == IN and converts(unit, given, wanted)):
                if not (direction == OUT and converts(unit, wanted, given)):
                    return False
        return True


def outline_of(name: str, types: list[Type]) -> tuple[object, ...]:
    """What a call has in common with every function that can accept it, since only numbers convert."""
    outline: list[object] = [name]
    for type in types:
        outline.append(None if type.components else type)
    return tuple(outline)


def builtin_overloads(unit: Unit, name: str) -> list[Overload]:
    """Those of the tables that this unit can have any use for."""
    if not unit.language.is_extended:
        return overloads(name)
    from shadeloom.glsl.extended.functions import all_overloads

    return all_overloads(name)


def direction_of(parameter: VariableSymbol) -> int:
    if parameter.direction is Storage.IN:
        return IN
    return OUT if parameter.direction is Storage.OUT else INOUT


def same_types(left: list[Type], right: list[Type]) -> bool:
    if len(left) != len(right):
        return False
    for position in range(len(left)):
        if left[position] is not right[position]:
            return False
    return True


def best_of(unit: Unit, viable: list[Candidate], types: list[Type]) -> Candidate | None:
    """The one that is better than every other (GLSL 4.60, section 6.1), if there is one."""
    best = viable[0]
    if len(viable) > 1 and not unit.language.allows(_RANKED) and isinstance(best.callee, FunctionSymbol):
        return None
    by_promotion = unit.language.is_extended and unit.language.allows(EXPLICIT_ARITHMETIC)
    for candidate in viable:
        if _is_better(candidate, best, types, by_promotion):
            best = candidate
    for candidate in viable:
        if candidate is not best and not _is_better(best, candidate, types, by_promotion):
            return None
    return best


def _is_better(one: Candidate, other: Candidate, types: list[Type], by_promotion: bool) -> bool:
    wins = False
    for position, given in enumerate(types):
        if _converts_better(given, other.types[position], one.types[position], by_promotion):
            return False
        wins = wins or _converts_better(given, one.types[position], other.types[position], by_promotion)
    return wins


def _converts_better(given: Type, one: Type, other: Type, by_promotion: bool) -> bool:
    """An exact match is best, and an integer would rather be a float than a double. Nothing else is ranked.

    The explicit arithmetic types change the second rule: a promotion to int or to double beats any other conversion.
    """
    if one is other or other is given:
        return False
    if one is given:
        return True
    if by_promotion:
        return one.scalar is (F64 if given.kind is Kind.FLOAT else I32)
    return one.scalar is F32 and other.scalar is F64
