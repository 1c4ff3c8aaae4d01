"""Gives each resource its index among Metal's buffers, textures or samplers.

A resource keeps its binding as its index if that is within the limit and free; lower sets choose first. The others
take the lowest that are left. An array takes one for each element. A `slot` goes before any binding.

An array that has no length, or too many elements, is a table instead: an argument buffer that holds its resources,
and takes one index among the buffers.
"""

from __future__ import annotations

from typing import Final, final

from shadeloom.ir.module import Module, Variable
from shadeloom.msl.usage import BUFFERS
from shadeloom.msl.versions import Version
from shadeloom.passes.split_samplers import split_samplers
from shadeloom.reflect.written import Slot
from shadeloom.types.core import UNSIZED, Kind, Space, flat_length, without_arrays
from shadeloom.types.decorations import UNSET

_LIMITS: Final = {"buffer": 31, "texture": 128, "sampler": 16}


def slot_kind(variable: Variable) -> str | None:
    if variable.space in BUFFERS:
        return "buffer"
    if variable.space is Space.LOOSE:
        return "sampler" if without_arrays(variable.pointee).kind is Kind.SAMPLER else "texture"
    return None


def choose_tables(variables: list[Variable]) -> set[Variable]:
    """The longest arrays give way first. Buffers come last, since each table is one more of them."""
    tables = {variable for variable in variables if flat_length(variable.pointee) == UNSIZED}
    if all(flat_length(variable.pointee) <= 1 for variable in variables):
        return tables
    for kind in ("texture", "sampler", "buffer"):
        own = [variable for variable in variables if slot_kind(variable) == kind and variable not in tables]
        own.sort(key=_length)
        count = sum(_length(variable) for variable in own)
        while count + len(tables) * (kind == "buffer") > _LIMITS[kind] and own and _length(own[-1]) > 1:
            count -= _length(own[-1])
            tables.add(own.pop())
    return tables


def _length(variable: Variable) -> int:
    return flat_length(variable.pointee)


def assign_slots(variables: list[Variable], tables: set[Variable], version: Version) -> dict[Variable, Slot]:
    slots: dict[Variable, Slot] = {}
    for kind, limit in _LIMITS.items():
        resources = _counts(variables, tables, kind)
        if not resources:
            continue
        indices = _place(resources, limit, keep_bindings=True)
        if len(indices) < len(resources):  # the gaps may be too short for an array
            indices = _place(resources, limit, keep_bindings=False)
        for variable in resources:
            if variable in indices:
                slots[variable] = Slot(UNSET, indices[variable], kind)
            else:
                version.refuse("unsupported-limit", variable.pos, f"room for more than {limit} {kind}s in a stage")
    return slots


def pin_indices(resources: list[Variable]) -> None:
    """Choose for all the resources of a program at once, so that its stages agree. Their types are used up.

    The limits are for one stage. Where the whole program is past one, each stage chooses among that kind alone.
    """
    module = Module()
    module.variables = resources
    samplers = split_samplers(module)
    tables = {variable for variable in module.variables if flat_length(variable.pointee) == UNSIZED}
    for kind, limit in _LIMITS.items():
        counts = _counts(module.variables, tables, kind)
        indices = _place(counts, limit, keep_bindings=True)
        if len(indices) == len(counts):
            for variable, index in indices.items():
                variable.decorations.slot = index
    for texture, sampler in samplers.items():
        texture.decorations.sampler_slot = sampler.decorations.slot


def _counts(variables: list[Variable], tables: set[Variable], kind: str) -> dict[Variable, int]:
    """How many indices each resource of one kind takes, in the order in which they choose."""
    own = [each for each in variables if ("buffer" if each in tables else slot_kind(each)) == kind]
    if len(own) > 1:
        own.sort(key=_order)
    return {each: 1 if each in tables else _length(each) for each in own}


def _order(variable: Variable) -> tuple[bool, int, int]:
    decorations = variable.decorations
    return decorations.binding == UNSET, decorations.set, decorations.binding


def _place(resources: dict[Variable, int], limit: int, keep_bindings: bool) -> dict[Variable, int]:
    """`resources` says how many indices each takes."""
    indices = _Indices(limit)
    for variable, count in resources.items():
        indices.claim(variable, variable.decorations.slot, count)
    if keep_bindings:
        for variable, count in resources.items():
            indices.claim(variable, variable.decorations.binding, count)
    for variable, count in resources.items():
        first = 0
        while first < limit and not indices.claim(variable, first, count):
            first += 1
    return indices.firsts


@final
class _Indices:
    def __init__(self, limit: int) -> None:
        self.firsts: dict[Variable, int] = {}
        self._limit = limit
        self._taken = 0  # a bit for each

    def claim(self, variable: Variable, first: int, count: int) -> bool:
        """Take these if it has none yet and they are free. Says whether it now has some."""
        if variable not in self.firsts and 0 <= first <= self._limit - count:
            wanted = ((1 << count) - 1) << first
            if not self._taken & wanted:
                self._taken |= wanted
                self.firsts[variable] = first
        return variable in self.firsts
