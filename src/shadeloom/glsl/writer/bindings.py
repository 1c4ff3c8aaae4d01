"""Maps bindings to OpenGL's, which has no sets, counts each kind of resource apart, and gives each element a number.

A resource keeps its binding unless one of its kind has it already. Lower sets choose first, and the others move to the
lowest numbers that are free. A version that cannot state bindings loses them, and the host binds by name.
"""

from __future__ import annotations

from typing import Final

from shadeloom.diagnostics import Report
from shadeloom.glsl.features import gate
from shadeloom.glsl.writer.target import Target
from shadeloom.ir.module import Module, Variable
from shadeloom.passes.resources.numbers import Numbers, name_of
from shadeloom.passes.resources.spans import Spans
from shadeloom.types.core import Kind, Space, flat_length, without_arrays
from shadeloom.types.decorations import UNSET

BINDINGS: Final = gate("420 310es ARB_shading_language_420pack")
_UNIFORM_LOCATIONS: Final = gate("430 310es ARB_explicit_uniform_location@330")
_TEXTURE_UNITS: Final = 80  # as many as every OpenGL 4 has

_Kind = tuple[Space, bool]


def bind_for_opengl(module: Module, report: Report, target: Target) -> None:
    for variable in module.variables:
        if variable.space is Space.LOOSE and variable.decorations.location != UNSET:
            if not (target.prefers(_UNIFORM_LOCATIONS) and target.take(_UNIFORM_LOCATIONS)):
                variable.decorations.location = UNSET
    kinds = _by_kind(module.variables)
    if not module.opengl_bindings:
        for variable, message in renumber_for_opengl(module.variables, report):
            if target.has(BINDINGS) or (target.is_open and not target.es):
                target.warn(
                    "binding-moved", variable.pos, message, "OpenGL has no sets, and each stage is numbered alone"
                )
    resources = [variable for variables in kinds.values() for variable in variables]
    # Whatever has storage blocks, images or counters has the extension too.
    is_recent = any(space in (Space.STORAGE, Space.COUNTER) or is_image for space, is_image in kinds)
    is_wanted = target.prefers(BINDINGS) or target.is_open or is_recent
    is_numbered = any(variable.decorations.binding != UNSET for variable in resources)
    keeps_bindings = is_numbered and is_wanted and target.take(BINDINGS)
    for variable in resources:
        variable.decorations.set = UNSET
        is_too_high = variable.space is Space.LOOSE and variable.decorations.binding + _count(variable) > _TEXTURE_UNITS
        if not keeps_bindings or (is_too_high and not module.opengl_bindings):
            variable.decorations.binding = UNSET


def renumber_for_opengl(variables: list[Variable], report: Report) -> list[tuple[Variable, str]]:
    """Returns each resource that lost the binding which it had, with a message."""
    return [moved for resources in _by_kind(variables).values() for moved in _renumber(resources, report)]


def _by_kind(variables: list[Variable]) -> dict[_Kind, list[Variable]]:
    kinds: dict[_Kind, list[Variable]] = {}
    for variable in variables:
        element = without_arrays(variable.pointee)
        if variable.space in (Space.UNIFORM, Space.STORAGE) or (element.contains_opaque and not element.depth):
            kinds.setdefault((variable.space, element.kind is Kind.IMAGE), []).append(variable)
    return kinds


def _renumber(variables: list[Variable], report: Report) -> list[tuple[Variable, str]]:
    """Those that shared a set and a binding still share one."""
    numbers = Numbers(report)
    places: dict[tuple[int, int], int] = {}
    taken = Spans()
    moving: list[Variable] = []
    moved: list[tuple[Variable, str]] = []
    for variable in sorted(variables, key=_place):
        first = variable.decorations.binding
        end = first + _count(variable)
        fits = first != UNSET and (variable.space is not Space.LOOSE or end <= _TEXTURE_UNITS)
        if fits and taken.claim(first, end):
            numbers.reserve(first, end - first)
            places[_place(variable)] = first
        else:
            moving.append(variable)
    for variable in sorted(moving, key=lambda each: each.decorations.binding == UNSET):
        place = _place(variable)
        if place[1] == UNSET or place not in places or variable.space is Space.LOOSE:
            places[place] = numbers.take(_count(variable), variable)
        variable.decorations.binding = places[place]
        if place[1] not in (UNSET, places[place]):
            message = f"'{name_of(variable)}' moves from set {place[0]}, binding {place[1]} to binding {places[place]}"
            moved.append((variable, message))
    return moved


def _place(variable: Variable) -> tuple[int, int]:
    return max(variable.decorations.set, 0), variable.decorations.binding


def _count(variable: Variable) -> int:
    return 1 if variable.space is Space.COUNTER else max(flat_length(variable.pointee), 1)
