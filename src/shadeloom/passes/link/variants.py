"""Keeps bindings the same across the variants of a program, which may each declare other resources.

One table is made from the declarations of all the variants. Each is then linked with that table as `inherited`. A
target numbers the table's resources whether or not a variant has them, so its own numbers stay the same too.
"""

from __future__ import annotations

from collections.abc import Iterable, Mapping

from shadeloom.diagnostics import Report
from shadeloom.ir.module import Module, Variable
from shadeloom.passes.link.bindings import Place, Reservation, reserve_bindings
from shadeloom.passes.link.compare import link_name
from shadeloom.passes.link.uniforms import RESOURCE_SPACES, Resource
from shadeloom.passes.resources.split import parts_of
from shadeloom.types.core import F32, Kind, Space, Struct, Type, array, flat_length
from shadeloom.types.decorations import READONLY, UNSET, Decorations
from shadeloom.types.opaque import SAMPLER, Dim, texture


def make_table(modules: Iterable[Module], overrides: Mapping[str, Place], report: Report) -> dict[str, Reservation]:
    """The modules, which may be libraries, are only read. The result pickles. Errors go to `report`."""
    resources: dict[str, Resource] = {}
    for module in modules:
        for variable in module.variables:
            for part in parts_of(variable, report) if variable.space in RESOURCE_SPACES else []:
                copy = Variable(part.name, part.space, part.pointee, part.decorations.copy(), part.pos)
                copy.decorations.location = UNSET
                first = resources.setdefault(link_name(copy), Resource(module, copy)).variable
                if flat_length(copy.pointee) > flat_length(first.pointee) > 0 or not flat_length(copy.pointee):
                    first.type = copy.type
                if first.decorations.binding == UNSET:
                    first.decorations = copy.decorations
    resources.pop("", None)
    return reserve_bindings(list(resources.values()), overrides, report)


def stand_ins(table: Mapping[str, Reservation]) -> Module:
    """A module that declares a resource of each reservation's kind and length, in its place."""
    module = Module()
    for name, reserved in table.items():
        space, element = Space(reserved.space), _element(name, Kind(reserved.kind))
        if space is not Space.COUNTER:
            decorations = Decorations(READONLY if reserved.is_readonly else 0)
            decorations.set, decorations.binding = reserved.place
            type = element if reserved.length == 1 else array(element, reserved.length)
            module.variables.append(Variable(name, space, type, decorations))
    return module


def _element(name: str, kind: Kind) -> Type:
    if kind in (Kind.SAMPLED_TEXTURE, Kind.TEXTURE, Kind.IMAGE):
        return texture(kind, Dim.D2, F32)
    return SAMPLER if kind is Kind.SAMPLER else Struct(name, [], True)
