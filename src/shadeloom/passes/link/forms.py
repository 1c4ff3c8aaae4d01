"""Does for all the stages of a linked program at once what each writer would do for one stage alone.

A writer gathers the uniforms that it sees, and numbers the resources that it sees. Done here first, on copies of the
linked modules, that comes out the same in every stage, and leaves the writers nothing to choose.
"""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Hashable, Mapping
from typing import Final

from shadeloom.diagnostics import Report
from shadeloom.ir.dependencies import unseen_dependencies
from shadeloom.ir.module import Module, SpecConstant, Variable
from shadeloom.passes.link.bindings import Place
from shadeloom.passes.link.compare import link_name
from shadeloom.passes.resources.bindings import is_bound
from shadeloom.passes.resources.flatten import flatten_resource_arrays
from shadeloom.passes.resources.gather import gather_loose_uniforms, plain_uniforms
from shadeloom.passes.resources.locations import assign_uniform_locations
from shadeloom.passes.resources.numbers import NUMBER_LIMIT
from shadeloom.passes.resources.parameters import bind_resource_parameters
from shadeloom.passes.resources.split import split_opaque_members
from shadeloom.types.core import HAS_SPECIALIZED_LENGTH, Kind, Space, flat_length, without_arrays
from shadeloom.types.decorations import UNSET

_BLOCK_SPACES: Final = (Space.UNIFORM, Space.STORAGE, Space.PUSH_CONSTANT)
_HANDLE_KINDS: Final = (Kind.SAMPLED_TEXTURE, Kind.TEXTURE, Kind.IMAGE, Kind.SAMPLER)


def gather_together(stages: Mapping[Module, Report], table: Mapping[str, Place], added: list[Variable]) -> None:
    """Give the resources Vulkan's form. A stage that has plain uniforms gets a block with those of all the stages.

    Those that were `added` since linking come last, so that the others keep their offsets.
    """
    for module, report in stages.items():
        bind_resource_parameters(module, report)
        split_opaque_members(module, report)
        flatten_resource_arrays(module, report)
    uniforms: dict[Hashable, Variable] = {}
    everything = [uniform for module in stages for uniform in plain_uniforms(module)]
    for uniform in sorted(everything, key=lambda each: each in added):
        uniforms.setdefault(_uniform_key(uniform), uniform)
    places = dict(table)
    for module, report in stages.items():
        _declare_all(module, uniforms)
        gather_loose_uniforms(module, report)
        for variable in module.variables:
            if is_bound(variable) and variable.decorations.binding == UNSET:
                variable.decorations.set, variable.decorations.binding = _place(link_name(variable), places)
        module.opengl_bindings = False


def _uniform_key(uniform: Variable) -> Hashable:
    return uniform.name or uniform


def _place(name: str, places: dict[str, Place]) -> Place:
    """An option of the compile may have added what the table lacks."""
    if name not in places:
        last = max([binding for set, binding in places.values() if set == 0], default=-1)
        places[name] = (0, last + 1)
    return places[name]


def _declare_all(module: Module, uniforms: dict[Hashable, Variable]) -> None:
    own = {_uniform_key(uniform): uniform for uniform in plain_uniforms(module)}
    if not own:
        return
    start = module.variables.index(next(iter(own.values())))
    whole = [own.get(key) or _borrowed(uniform, module) for key, uniform in uniforms.items()]
    moving = set(own.values())
    module.variables[start:] = whole + [each for each in module.variables[start:] if each not in moving]


def _borrowed(uniform: Variable, module: Module) -> Variable:
    if uniform.pointee.contents & HAS_SPECIALIZED_LENGTH:
        needs = unseen_dependencies(uniform.pointee, set(module.spec_constants))
        module.spec_constants += [each for each in needs if isinstance(each, SpecConstant)]
    return _copy(uniform)


def _copy(variable: Variable) -> Variable:
    copy = Variable(variable.name, variable.space, variable.pointee, variable.decorations.copy(), variable.pos)
    copy.initializer = variable.initializer
    return copy


def locate_uniforms_together(modules: list[Module], report: Report) -> None:
    """OpenGL's SPIR-V has no names, so uniforms are one if their locations are."""
    by_name: dict[Hashable, list[Variable]] = {}
    for module in modules:
        for variable in module.variables:
            if variable.space is Space.LOOSE:
                by_name.setdefault(_uniform_key(variable), []).append(variable)
    whole = Module()
    whole.variables = [declarations[0] for declarations in by_name.values()]
    assign_uniform_locations(whole, report)
    for first, *others in by_name.values():
        for variable in others:
            variable.decorations.location = first.decorations.location


def number_together(
    modules: list[Module], choose: Callable[[list[Variable]], None], series: Callable[[Variable], str] | None = None
) -> None:
    """Let a target `choose` the numbers in the decorations of the program's resources, each of which it sees once.

    `series` tells apart what the target binds apart although the table does not. What a source has pinned stays so.
    """
    groups: dict[Hashable, list[Variable]] = {}
    for module in modules:
        turns: Counter[Hashable] = Counter()
        for variable in module.variables:
            element = without_arrays(variable.pointee)
            is_resource = variable.space in _BLOCK_SPACES or element.kind in _HANDLE_KINDS
            if is_resource and variable.decorations.slot == UNSET:
                own = variable.decorations
                name = variable.name if own.binding == UNSET and variable.space is Space.LOOSE else ""
                identity = (own.set, own.binding, name, variable.space, element.kind, series and series(variable))
                # Two of one stage in one place are bound apart, except that writers make one of such buffers.
                groups.setdefault((identity, turns[identity]), []).append(variable)
                turns[identity] += variable.space is not Space.STORAGE
    longest = [max(group, key=lambda each: flat_length(each.pointee) or NUMBER_LIMIT) for group in groups.values()]
    chosen = [_copy(variable) for variable in longest]
    choose(chosen.copy())
    for source, group in zip(chosen, groups.values(), strict=True):
        for variable in group:
            new, own = source.decorations, variable.decorations
            own.set, own.binding, own.slot, own.sampler_slot = new.set, new.binding, new.slot, new.sampler_slot
