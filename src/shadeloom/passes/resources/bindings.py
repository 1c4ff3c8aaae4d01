"""Assigns missing bindings: in order of declaration, the lowest that are free.

OpenGL numbers each kind of resource apart, and an array takes a number for each element. Vulkan has one series for
each set, and an array takes one number.

Before, with `opengl_bindings`:
    uniform @camera: $Camera [binding=0]
    loose @albedo: sampler2D [binding=0]
    loose @normals: sampler2D
After, for Vulkan:
    uniform @camera: $Camera [set=0, binding=0]
    loose @albedo: sampler2D [set=0, binding=1]
    loose @normals: sampler2D [set=0, binding=2]
"""

from __future__ import annotations

from shadeloom.diagnostics import Report
from shadeloom.ir.module import Module, Variable
from shadeloom.passes.resources.numbers import LeafCounter, Numbers, name_of
from shadeloom.types.core import Kind, Space, flat_length, without_arrays
from shadeloom.types.decorations import IN_HEAP, UNSET


def assign_opengl_bindings(module: Module, report: Report) -> None:
    by_kind: dict[str, list[Variable]] = {}
    for variable in module.variables:
        if is_bound(variable):
            by_kind.setdefault(resource_kind(variable), []).append(variable)
    leaves = LeafCounter(only_opaque=True)
    for variables in by_kind.values():
        numbers = Numbers(report)
        for variable in variables:
            if variable.decorations.binding != UNSET:
                numbers.reserve(variable.decorations.binding, _opengl_count(variable, leaves))
        binding = UNSET
        for variable in variables:
            if variable.decorations.binding == UNSET:
                if binding == UNSET or variable.space is not Space.COUNTER:  # counters share one buffer
                    binding = numbers.take(_opengl_count(variable, leaves), variable)
                variable.decorations.binding = binding


def separate_bindings(module: Module, report: Report) -> None:
    """Where kinds share one of OpenGL's numbers, the first keeps it. Resources of one kind stay together."""
    if not module.opengl_bindings:
        return
    module.opengl_bindings = False
    for variables in _by_set(module).values():
        numbers = _explicit_numbers(variables, report)
        owners: dict[int, Variable] = {}
        moved: dict[tuple[int, str], int] = {}
        for variable in variables:
            binding = variable.decorations.binding
            owner = owners.setdefault(binding, variable)
            if binding == UNSET or resource_kind(owner) == resource_kind(variable):
                continue
            key = (binding, resource_kind(variable))
            if key not in moved:
                moved[key] = numbers.take(1, variable)
            _move(variable, moved[key], owner, report)


def assign_vulkan_bindings(module: Module, report: Report) -> None:
    for set, variables in _by_set(module).items():
        numbers = _explicit_numbers(variables, report)
        for variable in variables:
            decorations = variable.decorations
            decorations.set = set
            decorations.location = UNSET  # only OpenGL's uniforms have one
            if decorations.binding == UNSET:
                decorations.binding = numbers.take(1, variable)


def is_bound(variable: Variable) -> bool:
    if variable.decorations.flags & IN_HEAP or variable.space is Space.TILE_IMAGE:
        return False
    return variable.space is Space.UNIFORM or variable.space is Space.STORAGE or variable.pointee.contains_opaque


def resource_kind(variable: Variable) -> str:
    space = variable.space
    if space is Space.LOOSE:
        return "image" if without_arrays(variable.pointee).kind is Kind.IMAGE else "texture"
    return "counter" if space is Space.COUNTER else "storage block" if space is Space.STORAGE else "uniform block"


def _opengl_count(variable: Variable, leaves: LeafCounter) -> int:
    if variable.space is Space.LOOSE:
        return leaves.count(variable.pointee)
    return 1 if variable.space is Space.COUNTER else max(flat_length(variable.pointee), 1)


def _by_set(module: Module) -> dict[int, list[Variable]]:
    sets: dict[int, list[Variable]] = {}
    for variable in module.variables:
        if is_bound(variable):
            set = variable.decorations.set
            sets.setdefault(0 if set == UNSET else set, []).append(variable)
    return sets


def _explicit_numbers(variables: list[Variable], report: Report) -> Numbers:
    numbers = Numbers(report)
    for variable in variables:
        if variable.decorations.binding != UNSET:
            numbers.reserve(variable.decorations.binding, 1)
    return numbers


def _move(variable: Variable, binding: int, owner: Variable, report: Report) -> None:
    old = variable.decorations.binding
    variable.decorations.binding = binding
    message = f"the {resource_kind(variable)} '{name_of(variable)}' moves from binding {old} to binding {binding}"
    warning = report.warning("binding-moved", variable.pos, message)
    warning.note(owner.pos, f"the {resource_kind(owner)} '{name_of(owner)}' keeps binding {old}")
    warning.hint("Vulkan has one series of bindings for all kinds of resource: give each a number of its own")
