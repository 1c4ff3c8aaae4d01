"""Chooses bindings for what only WGSL binds: samplers that were split off, push constants and elements of arrays.

Each stage is compiled alone, yet the stages of a pipeline share their groups. The lowest number that is free in one
stage is likely to be taken in another. So these start from numbers that sources rarely use, and the same declaration
gets the same binding in each stage. A number that is taken after all gives way to the next free one.

A `slot` says where to start instead: for a split sampler, and for the elements that follow an array's first.
"""

from __future__ import annotations

from typing import Final, final

from shadeloom.diagnostics import Report
from shadeloom.ir import ops
from shadeloom.ir.builder import access_type
from shadeloom.ir.module import Module, Variable
from shadeloom.ir.walk import instructions, reached_globals
from shadeloom.passes.resource_arrays import MOST_ELEMENTS
from shadeloom.passes.resources.numbers import name_of
from shadeloom.types.core import Kind, Space, flat_length, pointer, without_arrays
from shadeloom.types.decorations import UNSET
from shadeloom.wgsl.buffers import overlaid_buffers
from shadeloom.wgsl.refusals import lacks
from shadeloom.wgsl.resources import BOUND_SPACES, written_resource

_SAMPLER_DISTANCE: Final = 100  # from its texture
_PUSH_CONSTANTS: Final = 200
_FIRST_SPARE: Final = 300
_BINDING_LIMIT: Final = 1000  # WebGPU's `maxBindingsPerBindGroup`


def assign_bindings(module: Module, samplers: dict[Variable, Variable], report: Report) -> None:
    """`samplers` has the one that was split off each texture. Push constants become a uniform buffer in group 0."""
    for sampler in samplers.values():
        sampler.decorations.binding = UNSET
    bound = [variable for variable in module.variables if variable.space in BOUND_SPACES]
    numbers = _Numbers(bound)
    for variable in bound:
        if variable.decorations.binding == UNSET and variable.decorations.slot != UNSET:
            numbers.assign(variable, variable.decorations.slot)
    for variable, owner in _aliases(module, bound, report):
        numbers.assign(variable, _FIRST_SPARE)
        message = f"'{name_of(variable)}' moves to binding {variable.decorations.binding}: WGSL's cannot be shared"
        warning = report.warning("binding-moved", variable.pos, message)
        warning.note(owner.pos, f"'{name_of(owner)}' keeps binding {owner.decorations.binding}")
    split_off = set(samplers.values())
    for variable in bound:
        if variable.decorations.binding == UNSET and variable not in split_off:
            numbers.assign(variable, _FIRST_SPARE)
    for texture, sampler in samplers.items():
        if sampler.decorations.binding == UNSET:
            numbers.assign(sampler, _sampler_binding(texture))
    for block in _push_constants_as_uniforms(module):
        numbers.assign(block, _PUSH_CONSTANTS if block.decorations.slot == UNSET else block.decorations.slot)


def pin_bindings(resources: list[Variable]) -> None:
    """Choose for all the resources of a program at once, so that its stages agree."""
    numbers = _Numbers(resources)
    counts = {variable: min(flat_length(variable.pointee), MOST_ELEMENTS) for variable in resources}
    for variable, count in counts.items():
        decorations = variable.decorations
        if count > 1:
            fits = numbers.are_free(decorations.set, decorations.binding + 1, count - 1)
            decorations.slot = numbers.take(
                decorations.set, decorations.binding + 1 if fits else _FIRST_SPARE, count - 1
            )
    for variable, count in counts.items():
        if without_arrays(variable.pointee).kind is Kind.SAMPLED_TEXTURE:
            variable.decorations.sampler_slot = numbers.take(
                variable.decorations.set, _sampler_binding(variable), count
            )
        elif variable.space is Space.PUSH_CONSTANT:
            variable.decorations.slot = numbers.take(0, _PUSH_CONSTANTS, 1)


def _sampler_binding(texture: Variable) -> int:
    return (texture.decorations.binding + _SAMPLER_DISTANCE) % _BINDING_LIMIT


@final
class _Numbers:
    def __init__(self, variables: list[Variable]) -> None:
        # For each group and binding that is taken, a later binding up to which all are.
        self._taken = {(own.set, own.binding): own.binding + 1 for own in [each.decorations for each in variables]}

    def assign(self, variable: Variable, binding: int) -> None:
        group = variable.decorations.set = max(variable.decorations.set, 0)
        variable.decorations.binding = self.take(group, binding, 1)

    def are_free(self, group: int, first: int, count: int) -> bool:
        return not any((group, binding) in self._taken for binding in range(first, first + count))

    def take(self, group: int, first: int, count: int) -> int:
        """The start of the first free run from `first` on."""
        first = self._next_free(group, first)
        while not self.are_free(group, first, count):
            first = self._next_free(group, first + 1)
        for binding in range(first, first + count):
            self._taken[group, binding] = first + count
        return first

    def _next_free(self, group: int, binding: int) -> int:
        passed: list[int] = []
        while (group, binding) in self._taken:
            passed.append(binding)
            binding = self._taken[group, binding]
        for each in passed:
            self._taken[group, each] = binding
        return binding


def _aliases(module: Module, bound: list[Variable], report: Report) -> list[tuple[Variable, Variable]]:
    """Each variable in use that has the binding of an earlier one, with that one."""
    used = reached_globals(module.entry_points[0].function)
    written = {written_resource(inst) for function in module.functions for inst in instructions(function.body)}
    merged_later = {variable for group in overlaid_buffers(module) for variable in group[1:]}
    owners: dict[tuple[int, int], Variable] = {}
    aliases: list[tuple[Variable, Variable]] = []
    for variable in bound:
        if variable not in used or variable in merged_later or variable.decorations.binding == UNSET:
            continue
        owner = owners.setdefault((variable.decorations.set, variable.decorations.binding), variable)
        if owner is not variable:
            aliases.append((variable, owner))
            if variable.pointee.kind is owner.pointee.kind is Kind.IMAGE and (variable in written or owner in written):
                lacks(report, "aliased-resources", variable.pos, "way to write an image that two variables share")
    return aliases


def _push_constants_as_uniforms(module: Module) -> list[Variable]:
    blocks = [variable for variable in module.variables if variable.space is Space.PUSH_CONSTANT]
    for block in blocks:
        block.type = pointer(Space.UNIFORM, block.pointee)
    for function in module.functions if blocks else []:
        for inst in instructions(function.body):
            if inst.op is ops.ACCESS:
                inst.type = access_type(inst.args)
    return blocks
