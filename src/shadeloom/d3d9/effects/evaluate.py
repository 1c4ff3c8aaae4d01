"""Running a preshader on the host, in double precision as an effect's runtime does."""

from __future__ import annotations

import math
import operator
from collections.abc import Callable, Mapping
from typing import Any, Final

from shadeloom.d3d9.effects import preshader as pre
from shadeloom.d3d9.effects.preshader import Instruction, Operand, Preshader
from shadeloom.d3d9.effects.records import Named, Parameter, State
from shadeloom.d3d9.effects.values import Register, find_part, nearest_integer, number_count, registers_of, shaped
from shadeloom.types.constants import round_float

# A component, by its table and offset. One that is missing is 0.
_Components = dict[tuple[int, int], float]


def _divide(a: float, b: float) -> float:
    return a / b if b else a * math.copysign(math.inf, b)


def _or_nan(function: Callable[[float], float]) -> Callable[[float], float]:
    def total(a: float) -> float:
        try:
            return function(a)
        except ValueError:
            return math.nan

    return total


_OPERATIONS: Final[dict[str, Callable[..., float]]] = {
    "mov": float,
    "neg": operator.neg,
    "rcp": lambda a: _divide(1.0, a),
    "frc": lambda a: a % 1.0,
    "exp": lambda a: math.inf if a >= 1024 else 2.0**a,
    "log": lambda a: math.log2(abs(a)) if a else 0.0,
    "rsq": lambda a: _divide(1.0, math.sqrt(abs(a))),
    "sin": _or_nan(math.sin),
    "cos": _or_nan(math.cos),
    "asin": _or_nan(math.asin),
    "acos": _or_nan(math.acos),
    "atan": math.atan,
    "min": min,
    "max": max,
    "lt": lambda a, b: float(a < b),
    "ge": lambda a, b: float(a >= b),
    "add": operator.add,
    "mul": operator.mul,
    "atan2": math.atan2,
    "div": _divide,
    "cmp": lambda a, b, c: b if a >= 0 else c,
}


def state_value(state: State, parameters: Named[Parameter], changed: Mapping[str, Any]) -> Any:
    """In the form of a parameter's value. An index outside its array gives None."""
    named = None if state.parameter is None else find_part(parameters, state.parameter, changed)
    if state.expression is None:
        return state.value if named is None else named.value
    components = _run(state.expression, parameters, changed)
    if named is None:
        return shaped(_read(Operand(pre.FLOAT_OUTPUTS, 0, number_count(state.type)), components), state.type)
    index = nearest_integer(components.get((pre.FLOAT_OUTPUTS, 0), 0.0))
    return named.value[index] if 0 <= index < len(named.value) else None


def evaluate(
    preshader: Preshader, parameters: Named[Parameter], changed: Mapping[str, Any]
) -> dict[tuple[int, int], Register]:
    """Each of `preshader.outputs`, as its register holds it: four floats, four ints or one bool."""
    components = _run(preshader, parameters, changed)
    return {
        (table, number): _register(table, _read(Operand(table, 4 * number, 4), components))
        for table, number in preshader.outputs
    }


def _run(preshader: Preshader, parameters: Named[Parameter], changed: Mapping[str, Any]) -> _Components:
    components: _Components = {(pre.LITERALS, offset): number for offset, number in enumerate(preshader.literals)}
    for entry in preshader.inputs:
        for number, register in enumerate(registers_of(entry, find_part(parameters, entry.name, changed)), entry.first):
            components.update({(pre.INPUTS, 4 * number + lane): value for lane, value in enumerate(register)})
    for instruction in preshader.instructions:
        target = instruction.destination
        for lane, value in enumerate(_results(instruction, components)):
            components[target.table, target.offset + lane] = value
    return components


def _read(operand: Operand, components: _Components) -> list[float]:
    offset = operand.offset
    if operand.index is not None:
        offset += 4 * nearest_integer(_read(operand.index, components)[0])
    return [components.get((operand.table, offset + lane), 0.0) for lane in range(operand.width)]


def _results(instruction: Instruction, components: _Components) -> list[float]:
    width = max(source.width for source in instruction.sources)
    sources = [_read(source, components) * (width // source.width) for source in instruction.sources]
    if instruction.name in _OPERATIONS:
        return list(map(_OPERATIONS[instruction.name], *sources))
    numbers = [number for source in sources for number in source]
    half = len(numbers) // 2
    return [sum(map(operator.mul, numbers[:half], numbers[half:]))]


def _register(table: int, lanes: list[float]) -> Register:
    if table == pre.BOOL_OUTPUTS:
        return (lanes[0] != 0,)
    return tuple(nearest_integer(lane) if table == pre.INT_OUTPUTS else round_float(lane, 32) for lane in lanes)
