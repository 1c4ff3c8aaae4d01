"""Finds which uniforms and buffers of different stages are one, and checks that each is declared alike everywhere.

In OpenGL the name says so. In Vulkan the binding does, and a name means nothing outside its stage: two stages may have
different blocks of one name, or each declare a part of one buffer. Direct3D 9's registers and GLSL's subroutine
uniforms belong to one stage.
"""

from __future__ import annotations

from functools import cache
from typing import Final, final

from shadeloom.diagnostics import Report
from shadeloom.ir.module import Module, Variable
from shadeloom.ir.walk import reached_globals
from shadeloom.passes.link.compare import (
    Difference,
    block_of,
    link_name,
    report_both,
    retyped,
    same_constant,
    shader_name,
    type_difference,
)
from shadeloom.passes.link.edges import grow_to_match
from shadeloom.passes.resources.bindings import resource_kind
from shadeloom.types.core import Space
from shadeloom.types.decorations import RELAXED, UNSET

RESOURCE_SPACES: Final = (Space.UNIFORM, Space.STORAGE, Space.PUSH_CONSTANT, Space.LOOSE, Space.COUNTER)
_NUMBERS: Final = ("set", "binding", "location", "component", "index", "offset", "input_attachment_index")


@final
class Resource:
    """One uniform, block or counter of a program, with its declaration in each stage that has it."""

    def __init__(self, module: Module, variable: Variable) -> None:
        self.name = link_name(variable)
        self.module = module
        self.variable = variable
        self.declarations = {module: variable}


def share_uniforms(modules: list[Module], report: Report) -> list[Resource]:
    """In the order of the stages, and then of declaration."""
    is_opengl = all(module.opengl_bindings for module in modules)
    _grow_namesakes(modules)
    resources: list[Resource] = []
    by_name: dict[tuple[str, Space | None], list[Resource]] = {}
    for module in modules:
        for variable in [each for each in module.variables if each.space in RESOURCE_SPACES]:
            key = (link_name(variable), variable.space if block_of(variable) is not None else None)
            namesakes = [each for each in by_name.get(key, []) if module not in each.declarations and key[0]]
            same = next((each for each in namesakes if _is_same(each, module, variable, is_opengl, report)), None)
            if same is not None:
                same.declarations[module] = variable
                continue
            if namesakes and variable.space is Space.LOOSE and not variable.pointee.contains_opaque:
                variable.name = f"{module.entry_points[0].stage}_{variable.name}"
            resources.append(Resource(module, variable))
            by_name.setdefault(key, []).append(resources[-1])
    _check_precisions(resources, report)
    for resource in resources:
        share_numbers(list(resource.declarations.values()))
    _keep_names_apart(resources, is_opengl, report)
    return resources


def _grow_namesakes(modules: list[Module]) -> None:
    by_name: dict[str, list[Variable]] = {}
    for module in modules:
        for variable in module.variables:
            if variable.space is Space.LOOSE and variable.name:
                for earlier in by_name.setdefault(variable.name, []):
                    grow_to_match(earlier, variable)
                by_name[variable.name].append(variable)


def number_difference(one: Variable, other: Variable) -> Difference | None:
    """Either declaration may leave out a number or the initial value, but they may not state different ones."""
    for word in _NUMBERS:
        numbers = [getattr(each.decorations, word) for each in (one, other)]
        if numbers[0] != numbers[1] and UNSET not in numbers:
            return f"has the {word} {numbers[0]}", f"has the {word} {numbers[1]}"
    if one.initializer and other.initializer and not same_constant(one.initializer, other.initializer):
        return "has another", "has this initial value"
    return None


def share_numbers(declarations: list[Variable]) -> None:
    """Give each what any of them states. The higher precision wins."""
    for word in _NUMBERS:
        number = max(getattr(each.decorations, word) for each in declarations)
        for variable in declarations:
            setattr(variable.decorations, word, number)
    initial = next((each.initializer for each in declarations if each.initializer is not None), None)
    is_relaxed = all(each.decorations.flags & RELAXED for each in declarations)
    for variable in declarations:
        if initial is not None and variable.initializer is None:
            variable.initializer = retyped(initial, variable.pointee)
        if not is_relaxed:
            variable.decorations.flags &= ~RELAXED


def is_stage_local(variable: Variable) -> bool:
    block = block_of(variable)
    everything = [variable.decorations, *[field.decorations for field in (block.fields if block else [])]]
    return any(each.register or each.subroutines for each in everything)


def _is_same(resource: Resource, module: Module, variable: Variable, is_opengl: bool, report: Report) -> bool:
    """Of two with one name. It is an error if they must be the same, and are not."""
    first = resource.variable
    if is_stage_local(first) or is_stage_local(variable):
        return False
    places = (_place(resource.module), _place(module))
    difference = type_difference(first.pointee, variable.pointee) or number_difference(first, variable)
    if difference is None and bool(first.name) != bool(variable.name):
        words = ["has an instance name" if each.name else "has no instance name" for each in (first, variable)]
        difference = words[0], words[1]
    if difference is None:
        return True
    is_bound = all(each.decorations.binding != UNSET or each.space is Space.PUSH_CONSTANT for each in (first, variable))
    if is_bound and not is_opengl:
        difference = _conflict(first, variable)
    if difference is not None:
        error = report_both(report, "link-uniform", (first, variable), places, difference)
        if is_bound and is_opengl and first.decorations.binding != variable.decorations.binding:
            error.hint("if these are two resources, as in Vulkan, name a Vulkan environment")
    return False


def _place(module: Module) -> str:
    return shader_name(module.entry_points[0].stage)


def _conflict(one: Variable, other: Variable) -> Difference | None:
    """Under Vulkan's rules: what two declarations of one binding disagree about, among what both of them declare."""
    if len({(max(each.decorations.set, 0), each.decorations.binding) for each in (one, other)}) > 1:
        return None
    left, right = block_of(one), block_of(other)
    if left is None or right is None:
        return type_difference(one.pointee, other.pointee)
    for mine in left.fields:
        index = right.field_index(mine.name) if mine.name else None
        theirs = mine if index is None else right.fields[index]
        if mine.offset != theirs.offset or type_difference(mine.type, theirs.type, by_name=False):
            words = [f"has '{each.type.name} {each.name}' at offset {each.offset}" for each in (mine, theirs)]
            return words[0], words[1]
    return None


def _check_precisions(resources: list[Resource], report: Report) -> None:
    """ESSL 100 asks this only of a uniform that both stages use."""
    used = cache(lambda module: reached_globals(module.entry_points[0].function))
    for resource in resources:
        home, first = resource.module, resource.variable
        for module, variable in resource.declarations.items():
            is_essl = module.language == home.language == "essl" and module.opengl_bindings
            differs = block_of(variable) is None and (first.decorations.flags ^ variable.decorations.flags) & RELAXED
            if is_essl and differs and (module.version > 100 or (first in used(home) and variable in used(module))):
                places, words = (_place(home), _place(module)), (_precision(first), _precision(variable))
                error = report_both(report, "link-precision", (first, variable), places, words)
                error.hint("state the same precision in both declarations")


def _precision(variable: Variable) -> str:
    return "is mediump or lowp" if variable.decorations.flags & RELAXED else "is highp"


def _keep_names_apart(resources: list[Resource], is_opengl: bool, report: Report) -> None:
    """OpenGL takes equal names for one thing. Where they are not, later stages must be written with other names.

    A writer numbers a name that is taken, so a stage avoids as many of those numbers as the earlier stages use.
    """
    owners: dict[tuple[str, str], list[Resource]] = {}
    for resource in resources:
        for key in _opengl_names(resource.variable):
            owners.setdefault(key, []).append(resource)
    avoided: dict[Module, list[str]] = {}
    for (namespace, name), sharers in owners.items():
        first = sharers[0]
        for other in sharers if is_opengl and namespace == "uniform" else []:
            if other.name != first.name:
                message = f"'{name}' is {_role(other)} here, but {_role(first)} in {_place(first.module)}"
                report.error("link-uniform", other.variable.pos, message).note(first.variable.pos, "declared here")
        counts: dict[Module, int] = {}
        for index, resource in enumerate(sharers):
            for module in resource.declarations:
                counts.setdefault(module, index)
        for module, count in counts.items():
            avoided.setdefault(module, []).extend(f"{name}_{index}" if index else name for index in range(count))
    for module, names in avoided.items():
        module.avoided_names += tuple(names)


def _opengl_names(variable: Variable) -> list[tuple[str, str]]:
    """Each with its namespace. An instance's name counts where a version without blocks makes a uniform of it."""
    block = block_of(variable)
    names = [("uniform", variable.name)]
    if block is not None:
        kind = "buffer" if variable.space is Space.STORAGE else "uniform"
        inner = [("instance", variable.name)] if variable.name else [(kind, each.name) for each in block.fields]
        names = [(resource_kind(variable), block.name), *inner]
    return [(namespace, name) for namespace, name in dict.fromkeys(names) if name]


def _role(resource: Resource) -> str:
    return "a uniform outside blocks" if block_of(resource.variable) is None else f"a member of '{resource.name}'"
