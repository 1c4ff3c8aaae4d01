"""The passes, in order."""

from __future__ import annotations

from typing import Final, final

from shadeloom.diagnostics import Report
from shadeloom.glsl.features import gate
from shadeloom.glsl.writer.aggregates import lower_aggregates, store_initial_values
from shadeloom.glsl.writer.arithmetic import lower_arithmetic
from shadeloom.glsl.writer.bindings import bind_for_opengl
from shadeloom.glsl.writer.blocks import BlockLayout, lay_out_blocks, load_blocks_by_members
from shadeloom.glsl.writer.builtin_variables import Builtins, lower_builtins
from shadeloom.glsl.writer.checks import check_features, check_interpolants, refuse_foreign
from shadeloom.glsl.writer.images import qualify_images, subpass_inputs_as_textures
from shadeloom.glsl.writer.lookups import lower_lookups, match_shadow_types
from shadeloom.glsl.writer.modes import stage_layouts
from shadeloom.glsl.writer.precision import precise_results, widen_operands
from shadeloom.glsl.writer.stage_accesses import index_by_invocation, split_whole_arrays
from shadeloom.glsl.writer.stage_variables import lower_stage_variables
from shadeloom.glsl.writer.synchronization import SYNCHRONIZING_OPS, lower_synchronization
from shadeloom.glsl.writer.target import MODERN, Target, has_memory_model, source_needs
from shadeloom.ir import features
from shadeloom.ir.feature_survey import features_used
from shadeloom.ir.module import CLASSIC_STAGES, Inst, Module, Stage, Variable
from shadeloom.passes.combine_samplers import combine_samplers
from shadeloom.passes.plain_uniforms import blocks_as_plain_uniforms
from shadeloom.passes.prune import prune
from shadeloom.passes.resources import prepare_resources
from shadeloom.passes.resources.counters import assign_counter_offsets
from shadeloom.passes.resources.parameters import bind_resource_parameters
from shadeloom.passes.search import has_op, variables_with
from shadeloom.passes.stage_io.split import split_builtin_blocks
from shadeloom.passes.switch_ifs import switches_as_ifs
from shadeloom.reflect.written import Reflector
from shadeloom.types.core import HAS_OPAQUE, Kind, Pointer, Type, without_arrays
from shadeloom.types.decorations import UNSET

_UNIFORM_BLOCKS: Final = gate("140 300es ARB_uniform_buffer_object")
# What tells that a vote or a discard was spelled as an extension spells it.
_EXTENDED_NEEDS: Final = frozenset(["GroupNonUniformVote", "SPV_KHR_terminate_invocation"])


@final
class Lowered:
    """A module that is ready to print, and what the passes decided that the IR cannot hold."""

    def __init__(self, module: Module, reflector: Reflector, builtins: Builtins) -> None:
        self.module = module
        self.reflector = reflector
        self.builtins = builtins
        self.blocks: dict[Variable, BlockLayout] = {}
        self.referenced: dict[Type, Variable] = {}  # for each type of reference, what stands for its block
        self.stage_layouts: list[str] = []
        self.pinned: set[Inst] = set()  # values that need a declaration, to carry a qualifier


def prepare(module: Module, report: Report, dialect: str) -> dict[str, int]:
    """What does not depend on the version. Returns the features that are used, each with a position."""
    prune(module)
    used = features_used(module)
    if (used and module.spirv_version != UNSET) or "SPV_KHR_shader_ballot" in source_needs(module):
        from shadeloom.glsl.writer.extended.lowering import lower_foreign

        lower_foreign(module)
        used = features_used(module)
    if dialect != "vkglsl" and (used or module.entry_points[0].stage not in CLASSIC_STAGES):
        from shadeloom.glsl.writer.extended.features import refuse_for_opengl

        refuse_for_opengl(module, report, dialect, used)
        report.finish()
    refuse_foreign(module, report)
    report.finish()
    split_builtin_blocks(module)
    bind_resource_parameters(module, report, _is_image_pointer)
    if dialect == "vkglsl":
        prepare_resources(module, report, vulkan=True)
    else:
        assign_counter_offsets(module, report)
        subpass_inputs_as_textures(module)
    return used


def lower(module: Module, report: Report, target: Target, used: dict[str, int]) -> Lowered:
    initial_values = {each: each.initializer for each in module.variables if each.initializer is not None}
    if initial_values:
        store_initial_values(module, target)
    split_whole_arrays(module, target)
    load_blocks_by_members(module)
    if not target.prefers(_UNIFORM_BLOCKS):
        blocks_as_plain_uniforms(module)
    reflector = Reflector(module, initial_values)
    if not target.vulkan:
        combine_samplers(module, report)
    match_shadow_types(module, report)
    lowered = Lowered(module, reflector, lower_builtins(module, target))
    if target.stage is Stage.TESC:
        index_by_invocation(module, target)
    lower_stage_variables(module, report, target, lowered.builtins)
    lowered.stage_layouts = stage_layouts(module, target)
    if features.BUFFER_REFERENCES in used:
        from shadeloom.glsl.writer.extended.references import referenced_blocks

        lowered.referenced = referenced_blocks(module, used[features.BUFFER_REFERENCES])
    lowered.blocks = lay_out_blocks(module, report, target, list(lowered.referenced.values()))
    if not target.vulkan:
        bind_for_opengl(module, report, target)
    if variables_with(module, HAS_OPAQUE):
        qualify_images(module, target)
    if not target.has(MODERN):
        switches_as_ifs(module)
    lower_aggregates(module, target)
    lowered.pinned = widen_operands(module, target)
    if used or _is_extended_otherwise(module, target):
        from shadeloom.glsl.writer.extended.lowering import lower_extended

        lowered.pinned |= lower_extended(module, target, used, lowered.referenced)
    lower_lookups(module, target)
    if has_op(module, SYNCHRONIZING_OPS):
        lower_synchronization(module, target)
    check_interpolants(module, target)
    lower_arithmetic(module, target)
    prune(module)
    lowered.pinned |= precise_results(module, target)
    check_features(module, target, lowered.builtins)
    return lowered


def _is_extended_otherwise(module: Module, target: Target) -> bool:
    is_asked = has_memory_model(module) or not _EXTENDED_NEEDS.isdisjoint(target.source_needs)
    return is_asked or target.stage not in CLASSIC_STAGES


def _is_image_pointer(type: Type) -> bool:
    """A parameter cannot state an image's format."""
    return isinstance(type, Pointer) and without_arrays(type.pointee).kind is Kind.IMAGE
