"""Assigns missing locations: in order of declaration, the lowest that are free.

Before:
    input @normal: vec3
    input @world: mat4
    input @uv: vec2 [location=1]
After:
    input @normal: vec3 [location=0]
    input @world: mat4 [location=2]
    input @uv: vec2 [location=1]
"""

from __future__ import annotations

from shadeloom.diagnostics import Report
from shadeloom.ir.module import EntryPoint, Module, Stage, Variable
from shadeloom.ir.per_vertex import is_per_vertex as is_per_vertex
from shadeloom.passes.resources.numbers import LeafCounter, Numbers
from shadeloom.types.core import Array, Field, Space, Struct, Type, flat_length, without_arrays
from shadeloom.types.decorations import UNSET


def assign_stage_locations(module: Module, report: Report, vulkan: bool) -> None:
    """Inputs, outputs, and the outputs for a second blending source each have locations of their own."""
    for entry in module.entry_points:
        if not any(needs_location(variable) for variable in entry.interface):
            continue
        interface = set(entry.interface)
        series: dict[tuple[Space, bool], list[Variable]] = {}
        for variable in module.variables:
            if variable in interface:
                series.setdefault((variable.space, variable.decorations.index == 1), []).append(variable)
        for variables in series.values():
            _assign_series(variables, entry, Numbers(report), vulkan)


def assign_uniform_locations(module: Module, report: Report) -> None:
    """OpenGL's uniforms outside a block take one for each leaf, even a matrix. An opaque one needs none."""
    uniforms = [variable for variable in module.variables if variable.space is Space.LOOSE]
    numbers = Numbers(report)
    leaves = LeafCounter(only_opaque=False)
    for uniform in uniforms:
        if uniform.decorations.location != UNSET:
            numbers.reserve(uniform.decorations.location, leaves.count(uniform.pointee))
    for uniform in uniforms:
        inner = without_arrays(uniform.pointee)
        if uniform.decorations.location == UNSET and (isinstance(inner, Struct) or not inner.contains_opaque):
            uniform.decorations.location = numbers.take(leaves.count(uniform.pointee), uniform)


def claimed_locations(variable: Variable, stage: Stage, vulkan: bool) -> list[tuple[int, int]]:
    """The first location and the count, for each member that has a location, or else for the variable if it has."""
    placed = [field for field in _members(variable) if field.decorations.location != UNSET]
    if placed or variable.decorations.location == UNSET:
        return [(field.decorations.location, field.type.locations) for field in placed]
    return [(variable.decorations.location, _location_count(variable, stage, vulkan))]


def _assign_series(variables: list[Variable], entry: EntryPoint, numbers: Numbers, vulkan: bool) -> None:
    for variable in variables:
        for first, count in claimed_locations(variable, entry.stage, vulkan):
            numbers.reserve(first, count)
    for variable in variables:
        if needs_location(variable):
            variable.decorations.location = numbers.take(_location_count(variable, entry.stage, vulkan), variable)


def _members(variable: Variable) -> list[Field]:
    type = without_arrays(variable.pointee)
    return type.fields if isinstance(type, Struct) else []


def needs_location(variable: Variable) -> bool:
    if variable.decorations.location != UNSET or variable.decorations.builtin:
        return False
    return not any(field.decorations.location != UNSET or field.decorations.builtin for field in _members(variable))


def _location_count(variable: Variable, stage: Stage, vulkan: bool) -> int:
    type: Type = variable.pointee
    if isinstance(type, Array) and is_per_vertex(variable, stage):
        type = type.element
    columns = without_arrays(type).columns
    if not vulkan and stage is Stage.VERT and variable.space is Space.INPUT and columns:
        return max(flat_length(type), 1) * columns  # even a dvec4 is one attribute
    return type.locations
