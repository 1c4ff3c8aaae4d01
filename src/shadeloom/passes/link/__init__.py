"""Makes one program of separately read modules, by the rules that GLSL gives a linker.

Linking knows no target. It checks that the stages fit together, and settles all that they must agree on: afterwards
each varying has one location, type and interpolation on both sides, and each resource has one binding. `forms` then
gives the linked stages the shape that a family of targets needs.

Each step reports what it finds and goes on, so that one run shows every error.
"""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from itertools import pairwise
from typing import final

from shadeloom.diagnostics import Report
from shadeloom.ir.module import Module, Stage, Variable
from shadeloom.passes.link.bindings import Place, Reservation, assign_bindings
from shadeloom.passes.link.feedback import capture_by_name
from shadeloom.passes.link.placement import place_varyings, prune_varyings
from shadeloom.passes.link.stages import arrange_stages, stage_of
from shadeloom.passes.link.uniforms import share_uniforms
from shadeloom.passes.link.varyings import match_stages, split_unlike_blocks
from shadeloom.types.core import Space
from shadeloom.types.decorations import UNSET


@final
class LinkOptions:
    """`bindings` overrides the sources. `inherited` is what `variants.make_table` gave."""

    def __init__(
        self,
        bindings: Mapping[str, Place],
        inherited: Mapping[str, Reservation],
        separable: bool,
        feedback: Sequence[str],
    ) -> None:
        self.bindings = bindings
        self.inherited = inherited
        self.separable = separable
        self.feedback = feedback


@final
class Linked:
    """The stages in pipeline order. The two `states_` say whether the user gave such numbers, or only the linker."""

    def __init__(self, modules: list[Module], options: LinkOptions) -> None:
        self.modules = modules
        self.separable = options.separable
        self.bindings: dict[str, Place] = {}
        self.inherited = options.inherited
        self.captures_by_name = False
        self.states_bindings = bool(options.bindings) or any(
            variable.decorations.binding != UNSET for module in modules for variable in module.variables
        )
        self.states_bindings |= any(each.stated or each.is_overridden for each in options.inherited.values())
        self.states_outer_locations = any(
            faces_host(variable, module) and variable.decorations.location != UNSET and variable.name[:3] != "gl_"
            for module in modules
            for variable in module.entry_points[0].interface
        )


def faces_host(variable: Variable, module: Module) -> bool:
    """Whether a stage variable is an attribute or a colour."""
    return stage_of(module) is (Stage.VERT if variable.space is Space.INPUT else Stage.FRAG)


def link_modules(modules: list[Module], options: LinkOptions, header: str | None, report: Report) -> Linked:
    """Each module is for one stage, and is used up. `header` names what all were read after. Raises on errors."""
    modules = arrange_stages(modules, options.separable, header, report)
    linked = Linked(modules, options)
    split_unlike_blocks(modules)
    boundaries = [match_stages(producer, consumer, report) for producer, consumer in pairwise(modules)]
    captured = capture_by_name(modules, options.feedback, report)
    linked.captures_by_name = bool(captured)
    resources = share_uniforms(modules, report)
    linked.bindings = assign_bindings(resources, options.bindings, options.inherited, report)
    report.finish()
    if not options.separable:
        for boundary in reversed(boundaries):
            prune_varyings(boundary, captured)
    place_varyings(modules, boundaries, options.separable, report)
    report.finish()
    return linked
