"""Fits a linked program to one version of OpenGL's GLSL, so that a driver links it again.

A driver goes by names where a version cannot state numbers. So matched varyings get one name, and numbers that only
the linker chose are left out if stating them would take an extension.
"""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable
from itertools import pairwise
from typing import Final

from shadeloom.diagnostics import Report
from shadeloom.glsl.features import gate
from shadeloom.glsl.writer.bindings import BINDINGS, renumber_for_opengl
from shadeloom.glsl.writer.stage_variables import ONE_SIDED_INVARIANCE
from shadeloom.glsl.writer.target import Target
from shadeloom.ir.module import Module, Variable
from shadeloom.passes.combine_samplers import combine_samplers
from shadeloom.passes.link import Linked, faces_host
from shadeloom.passes.link.compare import block_of
from shadeloom.passes.link.feedback import leave_capture_to_host
from shadeloom.passes.link.forms import number_together
from shadeloom.passes.link.uniforms import RESOURCE_SPACES
from shadeloom.passes.link.variants import stand_ins
from shadeloom.passes.link.varyings import is_fixed_function, place_of, varyings
from shadeloom.passes.substitute import Substitution
from shadeloom.reflect.records import Item, Reflection
from shadeloom.text.names import identifier
from shadeloom.types.core import HAS_INTEGER, Space, pointer
from shadeloom.types.decorations import FLAT, INVARIANT, UNSET

# The versions that have these without an extension.
_OUTER_LOCATIONS: Final = gate("330 300es")
_INNER_LOCATIONS: Final = gate("410 310es")
_BLOCK_LOCATIONS: Final = gate("440 310es")
_CAPTURES: Final = gate("440")
_SIDES: Final = (Space.INPUT, Space.OUTPUT)
_UNSHARED_SPACES: Final = (Space.PRIVATE, Space.WORKGROUP)


def fit_to_opengl(modules: list[Module], linked: Linked, report: Report, dialect: str, version: int) -> None:
    """`modules` are copies of the linked ones."""
    target = Target(modules[0], dialect, version, is_open=False)
    _share_profile(modules)
    for module in modules:
        _name_resources(module)
    _bind(modules, stand_ins(linked.inherited), report, is_stated=linked.states_bindings or target.has(BINDINGS))
    for module in modules:
        if linked.captures_by_name and not target.has(_CAPTURES):
            leave_capture_to_host(module)
    for producer, consumer in pairwise(modules):
        outputs = {place_of(output, producer): output for output in varyings(producer, Space.OUTPUT)}
        names = _Names(producer, consumer)
        for input in varyings(consumer, Space.INPUT):
            if (output := outputs.get(place_of(input, consumer))) is not None:
                names.share(output, input, target)
                _share_invariance(output, input, target)
                _suit_drivers(output, input, target, linked.separable)
    everything = [each for module in modules for each in module.entry_points[0].interface]
    needs_locations = linked.separable or any(each.decorations.component > 0 for each in everything)
    for module in modules:
        for variable in module.entry_points[0].interface:
            if faces_host(variable, module):
                is_kept = linked.states_outer_locations or is_fixed_function(variable) or target.has(_OUTER_LOCATIONS)
            else:
                is_kept = needs_locations or target.has(_BLOCK_LOCATIONS if block_of(variable) else _INNER_LOCATIONS)
            if not is_kept:
                variable.decorations.location = variable.decorations.component = UNSET


def disputed_names(reflections: Iterable[Reflection]) -> list[str]:
    """The names of the source that one stage kept and another had to change, such as for a function that it calls."""
    given: dict[str, set[str]] = {}
    for reflection in reflections:
        groups = (reflection.inputs, reflection.outputs, reflection.uniforms, reflection.textures, reflection.images)
        items: list[Item] = [item for group in groups for item in group.values() if "." not in item.name]
        for block in reflection.blocks.values():
            items += [block, *block.members]
        for name, names in _names_by_source(items).items():
            given.setdefault(name, set()).add(min(names))
    return [identifier(name) for name, names in given.items() if name and len(names) > 1]


def _names_by_source(items: list[Item]) -> dict[str, list[str]]:
    names: dict[str, list[str]] = {}
    for item in items:
        names.setdefault(item.source_name, []).append(item.name)
    return names


def _share_profile(modules: list[Module]) -> None:
    """A fixed-function varying must be built in on both sides, or on neither."""
    versions = {module.version for module in modules}
    stage_variables = [each for module in modules for space in _SIDES for each in varyings(module, space)]
    is_fixed = any(is_fixed_function(each) and not each.name.startswith("gl_Frag") for each in stage_variables)
    if any(module.profile for module in modules) or (is_fixed and len(versions) > 1):
        for module in modules:
            module.profile = "compatibility"


def _name_resources(module: Module) -> None:
    """Stripped SPIR-V has no names, and those that the writer makes up would be the same in each stage."""
    resources = [each for each in module.variables if each.space in RESOURCE_SPACES]
    blocks = [block for each in resources if (block := block_of(each)) is not None]
    if any(not block.name for block in blocks):
        Substitution().apply(module)  # Afterwards no other module has these structs.
    stage = module.entry_points[0].stage
    for number, variable in enumerate(resources):
        block = block_of(variable)
        if not variable.name and (block is None or not block.name or not all(each.name for each in block.fields)):
            variable.name = f"{stage}_resource{number}"
        if block is not None and not block.name:
            block.name = block.plain.name = f"{stage}_Block{number}"


def _bind(modules: list[Module], others: Module, report: Report, *, is_stated: bool) -> None:
    def choose(resources: list[Variable]) -> None:
        for variable in resources:
            if variable.space is Space.PUSH_CONSTANT:  # which becomes a uniform block
                variable.type = pointer(Space.UNIFORM, variable.pointee)
        for variable, message in renumber_for_opengl(resources, report):
            report.warning("binding-moved", variable.pos, message).hint("OpenGL has no sets")

    for module in modules:
        combine_samplers(module, report)
        modes = module.entry_points[0].modes
        if not module.opengl_bindings and "OriginUpperLeft" in modes:  # Vulkan's upper edge is OpenGL's lower one
            modes["OriginLowerLeft"] = modes.pop("OriginUpperLeft")
        module.opengl_bindings = True
    if is_stated:
        number_together([others, *modules], choose)
        return
    for variable in [each for module in modules for each in module.variables if each.space is not Space.COUNTER]:
        variable.decorations.binding = UNSET


class _Names:
    """Counts the variables that have each name, on both sides of a boundary."""

    def __init__(self, producer: Module, consumer: Module) -> None:
        self._stage = producer.entry_points[0].stage
        self._sending = Counter(each.name for each in producer.entry_points[0].interface)
        self._receiving = Counter(each.name for each in consumer.entry_points[0].interface)
        everything = [*producer.variables, *consumer.variables]
        self._taken = Counter(identifier(each.name) for each in everything if each.space not in _UNSHARED_SPACES)

    def share(self, output: Variable, input: Variable, target: Target) -> None:
        """Matched blocks have one block name already, and GLSL itself declares the fixed-function varyings."""
        if block_of(input) is not None or (is_fixed_function(input) and not target.es):
            return
        self._count(output, input, -1)
        name = output.name
        if name != input.name or not name or self._sending[name] or self._receiving[name]:
            free = [each for each in (name, input.name) if each and not self._taken[identifier(each)]]
            location, component = input.decorations.location, max(input.decorations.component, 0)
            made_up = f"{self._stage}_output{location}" + (f"_{component}" if component else "")
            output.name = input.name = free[0] if free else made_up
        self._count(output, input, 1)

    def _count(self, output: Variable, input: Variable, change: int) -> None:
        for variable, side in ((output, self._sending), (input, self._receiving)):
            side[variable.name] += change
            self._taken[identifier(variable.name)] += change


def _suit_drivers(output: Variable, input: Variable, target: Target, separable: bool) -> None:
    """ESSL makes a vertex shader's integers flat, and then demands that of the input too.

    Mesa finds a block by its location only if both sides or neither have an instance name, but always by its name.
    """
    if block_of(input) is None:
        if target.es and input.pointee.contents & HAS_INTEGER:
            output.decorations.flags |= FLAT
            input.decorations.flags |= FLAT
    elif bool(output.name) != bool(input.name) and not separable:
        output.decorations.location = input.decorations.location = UNSET


def _share_invariance(output: Variable, input: Variable, target: Target) -> None:
    """Older versions demand it on both sides or on neither."""
    if not target.has(ONE_SIDED_INVARIANCE) and (output.decorations.flags | input.decorations.flags) & INVARIANT:
        output.decorations.flags |= INVARIANT
        input.decorations.flags |= INVARIANT
