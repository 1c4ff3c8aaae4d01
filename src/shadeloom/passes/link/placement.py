"""Removes the varyings that nothing needs, and gives the rest one location and one interpolation on both sides."""

from __future__ import annotations

from typing import Final

from shadeloom.diagnostics import Report
from shadeloom.ir import ops
from shadeloom.ir.builder import Builder
from shadeloom.ir.module import Inst, Module, Variable
from shadeloom.ir.pointers import root_of
from shadeloom.passes.link.compare import link_name
from shadeloom.passes.link.edges import undeclare
from shadeloom.passes.link.stages import stage_of
from shadeloom.passes.link.varyings import (
    Boundary,
    all_decorations,
    is_fixed_function,
    members,
    own_type,
    place_of,
    read_and_written,
    varyings,
)
from shadeloom.passes.prune import prune
from shadeloom.passes.resources.locations import assign_stage_locations, claimed_locations
from shadeloom.passes.resources.numbers import Numbers
from shadeloom.passes.rewrite import rewrite
from shadeloom.types.core import Space, Value, without_arrays
from shadeloom.types.decorations import CENTROID, FLAT, NOPERSPECTIVE, SAMPLE, UNSET

_INTERPOLATION: Final = FLAT | NOPERSPECTIVE | CENTROID | SAMPLE
# OpenGL's fixed functions may use these, whatever the next shader reads.
_USED_BY_OPENGL: Final = ("gl_ClipVertex", "gl_BackColor", "gl_BackSecondaryColor", "gl_BoundingBox")


def prune_varyings(boundary: Boundary, captured: set[Variable]) -> None:
    """Prune from the last boundary to the first: an output that goes may leave an input unread."""
    inputs = varyings(boundary.consumer, Space.INPUT)
    read = read_and_written(boundary.consumer, inputs)[0]
    _remove(boundary.consumer, set(inputs) - read)
    boundary.feeds = {input: output for input, output in boundary.feeds.items() if input in read}
    outputs = varyings(boundary.producer, Space.OUTPUT)
    needed = {*boundary.feeds.values(), *captured, *read_and_written(boundary.producer, outputs)[0]}
    remove_outputs(boundary.producer, {each for each in outputs if each not in needed and not _has_other_use(each)})


def _has_other_use(output: Variable) -> bool:
    return output.name.startswith(_USED_BY_OPENGL) or any(each.xfb_offset != UNSET for each in all_decorations(output))


def remove_outputs(module: Module, outputs: set[Variable]) -> None:
    """With what only the stores to them needed."""
    if outputs:
        _remove(module, outputs)
        prune(module)


def _remove(module: Module, variables: set[Variable]) -> None:
    """With the pointers into them, and the stores. Nothing may read them."""

    def drop(builder: Builder, inst: Inst) -> Value | None:
        return inst if root_of(inst.args[0]) in variables else None

    if variables:
        for function in module.functions:
            rewrite(function, {ops.ACCESS: drop, ops.STORE: drop, ops.STORE_SWIZZLE: drop})
        undeclare(module, variables)


def place_varyings(modules: list[Module], boundaries: list[Boundary], separable: bool, report: Report) -> None:
    for boundary in boundaries:
        if not separable:
            _release_fixed_locations(boundary)
        for input, output in boundary.feeds.items():
            _share_interpolation(output, input)
        _place(boundary, report)
    for module in modules:
        assign_stage_locations(module, report, vulkan=True)


def _release_fixed_locations(boundary: Boundary) -> None:
    """A reader numbers these so that stages compiled apart agree, and so uses more locations than WebGPU has."""
    for variable in [*varyings(boundary.producer, Space.OUTPUT), *varyings(boundary.consumer, Space.INPUT)]:
        if is_fixed_function(variable) or variable.decorations.semantic:
            variable.decorations.location = UNSET


def _share_interpolation(output: Variable, input: Variable) -> None:
    """The input's counts. For gl_Color it is enough that either side says `flat`."""
    for sent, taken in zip(all_decorations(output), all_decorations(input), strict=True):
        if is_fixed_function(input) and not taken.flags & _INTERPOLATION:
            taken.flags |= sent.flags & _INTERPOLATION
        sent.flags = sent.flags & ~_INTERPOLATION | taken.flags & _INTERPOLATION


def _place(boundary: Boundary, report: Report) -> None:
    """Stated locations stay. The others are the lowest that are free on both sides, in the order of the outputs."""
    producer, consumer = boundary.producer, boundary.consumer
    lent = [each for input, output in boundary.feeds.items() for each in _lend_location(output, input, boundary)]
    lone_inputs = [each for each in varyings(consumer, Space.INPUT) if each not in boundary.feeds]
    sides = [(each, producer) for each in varyings(producer, Space.OUTPUT)] + [(each, consumer) for each in lone_inputs]
    claims = {variable: claimed_locations(variable, stage_of(module), vulkan=True) for variable, module in sides}
    neighbours = _neighbours(claims) if lent else {}
    for variable in lent:
        _check_overlap(variable, neighbours[variable], report)
    numbers = Numbers(report)
    for ranges in claims.values():
        for first, count in ranges:
            numbers.reserve(first, count)
    for variable, module in sides:
        if not claims[variable]:
            variable.decorations.location = numbers.take(own_type(variable, module).locations, variable)
    for input, output in boundary.feeds.items():
        _copy_location(output, input)


def _lend_location(output: Variable, input: Variable, boundary: Boundary) -> list[Variable]:
    """The output, if it takes a location that only its input stated."""
    if place_of(output, boundary.producer) is not None or place_of(input, boundary.consumer) is None:
        return []
    _copy_location(input, output)
    return [output]


def _copy_location(source: Variable, destination: Variable) -> None:
    for old, new in zip(all_decorations(source), all_decorations(destination), strict=True):
        new.location, new.component = old.location, old.component


def _neighbours(claims: dict[Variable, list[tuple[int, int]]]) -> dict[Variable, dict[Variable, int]]:
    """For each variable, the others that claim one of its locations, with the first such location."""
    found: dict[Variable, dict[Variable, int]] = {variable: {} for variable in claims}
    runs = [(first, first + count, variable) for variable, ranges in claims.items() for first, count in ranges]
    open_runs: list[tuple[int, Variable]] = []
    for first, end, variable in sorted(runs, key=lambda run: run[0]):
        open_runs = [(last, other) for last, other in open_runs if last > first]
        for _, other in open_runs:
            found[variable].setdefault(other, first)
            found[other].setdefault(variable, first)
        open_runs.append((end, variable))
    return found


def _check_overlap(variable: Variable, neighbours: dict[Variable, int], report: Report) -> None:
    for other, location in neighbours.items():
        if other is not variable and _share_components(variable, other):
            message = f"'{link_name(variable)}' needs location {location}, which the next stage gives it"
            error = report.error("link-location", variable.pos, message)
            error.note(other.pos, f"but '{link_name(other)}' is there")


def _share_components(one: Variable, other: Variable) -> bool:
    if members(one) or members(other):
        return True
    first, second = sorted((one, other), key=lambda each: each.decorations.component)
    return max(first.decorations.component, 0) + without_arrays(first.pointee).rows > second.decorations.component
