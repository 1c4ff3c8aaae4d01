"""The values of parameters: as nested lists, and in the registers that a constant table gives them.

An effect holds a value without padding, a matrix row by row. In registers, each element, member and row starts a new
one, or each column if the shader was compiled for column-major matrices. Numbers take the type of the register set.
"""

from __future__ import annotations

import re
import struct
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import islice
from math import prod
from typing import Any, Final

from shadeloom.d3d9 import constant_table as ctab
from shadeloom.d3d9 import registers as rg
from shadeloom.d3d9.constant_table import TableEntry, TableType
from shadeloom.d3d9.effects.records import NUMERIC_BASES, Named, Parameter, ValueType
from shadeloom.types.constants import fit, round_float
from shadeloom.types.core import F32, I32

Register = tuple[float, ...]

_STEP: Final = re.compile(r"\[([0-9]{1,10})\]|\.([^.\[]+)")
# A count in `i#` is for `loop`, which also takes a start and a step from there.
_LOOP_LANES: Final = (0, 0, 1, 0)
_ZERO_LANES: Final = (0.0, 0.0, 0.0, 0.0)


@dataclass(frozen=True)
class Typed:
    type: ValueType
    value: Any


def nearest_integer(number: float) -> int:
    """A half goes to the even side. What an i32 cannot hold saturates, and NaN is 0."""
    return int(fit(round(number, 0), I32))


def shaped(numbers: Sequence[float], type: ValueType) -> Any:
    """A value of a numeric type, from all its numbers."""
    if type.elements:
        size, element = prod(type.shape), type.element
        return [shaped(numbers[index * size : (index + 1) * size], element) for index in range(type.elements)]
    if type.base == "float":
        items: list[Any] = [round_float(float(number), 32) for number in numbers]
    else:
        items = [bool(number) if type.base == "bool" else nearest_integer(number) for number in numbers]
    if len(type.shape) == 2:
        return [items[start : start + type.shape[1]] for start in range(0, len(items), type.shape[1])]
    return items if type.shape else items[0]


def number_count(type: ValueType) -> int:
    return prod(type.shape) * max(type.elements, 1)


def conformed(given: Any, type: ValueType, default: Any) -> Any:
    """A caller's value in the form of `default`, which fills in the elements and members that are left out.

    Numbers may be nested in any way. Raises ValueError, which says what is needed.
    """
    if type.base in NUMERIC_BASES:
        numbers, size = list(_numbers(given)), prod(type.shape)
        if type.elements and len(numbers) % size == 0 and len(numbers) <= number_count(type):
            return shaped(numbers + list(_numbers(default[len(numbers) // size :])), type)
        if len(numbers) != number_count(type):
            raise ValueError(f"a {type} has {number_count(type)} numbers, not {len(numbers)}")
        return shaped(numbers, type)
    if not type.members:
        raise ValueError(f"a {type} cannot be set")
    if type.elements:
        if not isinstance(given, Sequence) or len(given) > type.elements:
            raise ValueError(f"it needs a list of at most {type.elements} structs")
        changed = [conformed(item, type.element, old) for item, old in zip(given, default, strict=False)]
        return changed + list(default[len(given) :])
    types = {member.name: member.type for member in type.members}
    if not isinstance(given, Mapping) or not all(name in types for name in given):
        raise ValueError(f"it needs a mapping from some of the members {', '.join(types)}")
    return {**default, **{name: conformed(item, types[name], default[name]) for name, item in given.items()}}


def _numbers(value: Any) -> Iterator[float]:
    if hasattr(value, "tolist"):  # NumPy's arrays and scalars.
        value = value.tolist()
    if isinstance(value, int | float):
        yield value
    elif isinstance(value, list | tuple):
        for item in value:
            yield from _numbers(item)
    else:
        raise ValueError(f"{value!r} is no number")


def find_part(parameters: Named[Parameter], path: str, changed: Mapping[str, Any] | None = None) -> Typed | None:
    """A parameter, or a part of one such as `lights[1].color`. `changed` has the values that are not the defaults."""
    whole = parameters.get(path) or parameters.get(re.split(r"[.\[]", path, maxsplit=1)[0])
    if whole is None:
        return None
    type, value = whole.type, (changed or {}).get(whole.name, whole.value)
    at = len(whole.name)
    while step := _STEP.match(path, at):
        member = next((each for each in type.members if each.name == step[2]), None)
        if step[1] and int(step[1]) < type.elements:
            type, value = type.element, value[int(step[1])]
        elif member is not None and not type.elements:
            type, value = member.type, value[member.name]
        else:
            return None
        at = step.end()
    return Typed(type, value) if at == len(path) else None


def registers_of(entry: TableEntry, parameter: Typed | None) -> list[Register]:
    """What goes in a constant's registers, and never more than it has. Without a parameter, the table's own default."""
    if parameter is None:
        return list(struct.iter_unpack(_register_format(entry.kind), entry.default))
    rows = _rows(parameter.type, parameter.value, entry.type)
    if entry.kind == rg.BOOLEAN:
        return list(islice(((bool(number),) for row in rows for number in row), entry.count))
    if entry.kind == rg.INTEGER:
        return [(*map(nearest_integer, row), *_LOOP_LANES[len(row) :]) for row in islice(rows, entry.count)]
    return [(*(fit(number, F32) for number in row), *_ZERO_LANES[len(row) :]) for row in islice(rows, entry.count)]


def set_defaults(entries: list[TableEntry], parameters: Named[Parameter]) -> None:
    """Give each constant the value of the parameter that has its name."""
    for entry in entries:
        if entry.kind != rg.SAMPLER and (parameter := find_part(parameters, entry.name)):
            format = struct.Struct(_register_format(entry.kind))
            default = b"".join(format.pack(*register) for register in registers_of(entry, parameter))
            entry.default = default.ljust(entry.count * format.size, b"\0")


def _register_format(kind: int) -> str:
    return "<i" if kind == rg.BOOLEAN else "<4i" if kind == rg.INTEGER else "<4f"


def _rows(type: ValueType, value: Any, layout: TableType) -> Iterator[Sequence[float]]:
    if type.elements:
        element = type.element
        for item in value:
            yield from _rows(element, item, layout)
    elif type.members:
        for member, (_, member_layout) in zip(type.members, layout.members, strict=False):
            yield from _rows(member.type, value[member.name], member_layout)
    elif len(type.shape) == 2:
        yield from zip(*value, strict=True) if layout.shape == ctab.COLUMN_MAJOR else value
    elif type.base in NUMERIC_BASES:
        yield value if type.shape else [value]
