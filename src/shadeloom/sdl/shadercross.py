"""A shader's reflection as SDL_shadercross prints it: one line of JSON, with the counts that the preset gives."""

from __future__ import annotations

import json
from typing import Final

from shadeloom.diagnostics import Report
from shadeloom.ir.module import EntryPoint, Module, Stage, Variable
from shadeloom.passes.resources.locations import claimed_locations
from shadeloom.passes.resources.numbers import name_of
from shadeloom.sdl.preset import counts
from shadeloom.sdl.resources import arrange_resources, is_in_sdl_sets, only_entry_point
from shadeloom.types import core
from shadeloom.types.core import Kind, Space, Struct, Type, flat_length, without_arrays

_SCALAR_NAMES: Final[dict[Type, str]] = {
    core.I8: "byte",
    core.U8: "ubyte",
    core.I16: "short",
    core.U16: "ushort",
    core.I32: "int",
    core.U32: "uint",
    core.I64: "long",
    core.U64: "ulong",
    core.F16: "half",
    core.F32: "float",
    core.F64: "double",
}


def describe(module: Module, report: Report) -> str:
    """The module is used up."""
    entry = only_entry_point(module, report)
    separate = _separate_counts(module) if is_in_sdl_sets(module) else None
    members: dict[str, int | str] = {**counts(entry, arrange_resources(module, report))}
    if separate is not None:
        members["samplers"] = separate[0]
        members["readonly_storage_textures" if entry.stage is Stage.COMP else "storage_textures"] = separate[1]
    if entry.stage is not Stage.COMP:
        members |= {"inputs": _stage_variables(entry, Space.INPUT), "outputs": _stage_variables(entry, Space.OUTPUT)}
    return _object(members)


def _separate_counts(module: Module) -> tuple[int, int] | None:
    """The sampled and the read-only storage textures of a shader that has separate samplers, and is loaded as it is.

    SDL_shadercross does not look at the pairs that the code makes: it gives each sampler one texture.
    """

    def total(kind: Kind) -> int:
        own = [each for each in module.variables if without_arrays(each.pointee).kind is kind]
        is_compute = module.entry_points[0].stage is Stage.COMP
        return sum(flat_length(each.pointee) for each in own if not (is_compute and each.decorations.set))

    samplers = total(Kind.SAMPLER)
    if not samplers:
        return None
    return total(Kind.SAMPLED_TEXTURE) + samplers, max(total(Kind.TEXTURE) - samplers, 0) + total(Kind.IMAGE)


def _object(members: dict[str, int | str]) -> str:
    """The strings among the values are JSON already."""
    return "{ " + ", ".join(f'"{key}": {value}' for key, value in members.items()) + " }"


def _stage_variables(entry: EntryPoint, space: Space) -> str:
    own = [variable for variable in entry.interface if variable.space is space and not variable.decorations.builtin]
    located = [(min(claims)[0], each) for each in own if (claims := claimed_locations(each, entry.stage, True))]
    located.sort(key=lambda pair: pair[0])
    return "[" + ", ".join(_stage_variable(variable, location) for location, variable in located) + "]"


def _stage_variable(variable: Variable, location: int) -> str:
    """A matrix goes by its column's type, an array by its element's, and a block by its own name."""
    type = without_arrays(variable.pointee)
    name = type.name if isinstance(type, Struct) and type.is_block else name_of(variable)
    scalar = _SCALAR_NAMES.get(type.scalar)
    spelling = "unknown" if scalar is None else scalar + (str(type.rows) if type.rows > 1 else "")
    return _object({"name": json.dumps(name), "type": json.dumps(spelling), "location": location})
