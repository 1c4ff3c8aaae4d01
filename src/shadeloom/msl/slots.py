"""Gives each resource its index among Metal's buffers, textures or samplers.

A resource keeps its binding as its index if that is within the limit and free; lower sets choose first. The others
take the lowest that are left. An array takes one for each element. A `slot` goes before any binding.

An array that has no length, or too many elements, is a table instead: an argument buffer that holds its resources,
and takes one index among the buffers.
"""

from __future__ import annotations

from typing import Final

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
    for kind in ("texture", "sampler", "buffer"):
        own = [variable for variable in variables if slot_kind(variable) == kind and variable not in tables]
        own.sort(key=lambda variable: flat_length(variable.pointee))
        count = sum(flat_length(variable.pointee) for variable in own)
        while count + len(tables) * (kind == "buffer") > _LIMITS[kind] and own and flat_length(own[-1].pointee) > 1:
            count -= flat_length(own[-1].pointee)
            tables.add(own.pop())
    return tables


def assign_slots(variables: list[Variable], tables: set[Variable], version: Version) -> dict[Variable, Slot]:
    slots: dict[Variable, Slot] = {}
    for kind, limit in _LIMITS.items():
        resources = _counts(variables, tables, kind)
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
    return {each: 1 if each in tables else flat_length(each.pointee) for each in sorted(own, key=_order)}


def _order(variable: Variable) -> tuple[bool, int, int]:
    decorations = variable.decorations
    return decorations.binding == UNSET, decorations.set, decorations.binding


def _place(resources: dict[Variable, int], limit: int, keep_bindings: bool) -> dict[Variable, int]:
    """`resources` says how many indices each takes."""
    indices: dict[Variable, int] = {}
    taken: set[int] = set()

    def claim(variable: Variable, first: int) -> None:
        wanted = range(first, first + resources[variable])
        if variable not in indices and first >= 0 and wanted.stop <= limit and taken.isdisjoint(wanted):
            indices[variable] = first
            taken.update(wanted)

    for variable in resources:
        claim(variable, variable.decorations.slot)
    for variable in resources if keep_bindings else []:
        claim(variable, variable.decorations.binding)
    for variable in [each for each in resources if each not in indices]:
        for first in range(limit):
            claim(variable, first)
    return indices
