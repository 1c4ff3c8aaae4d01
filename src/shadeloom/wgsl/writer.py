"""Writes a module as WGSL: a list of passes, each of which removes something that WGSL lacks, and then the printer."""

from __future__ import annotations

from shadeloom.diagnostics import Report
from shadeloom.ir import features
from shadeloom.ir.module import Module
from shadeloom.passes.depth_textures import infer_depth_textures
from shadeloom.passes.exits import lower_exits
from shadeloom.passes.fallthrough import lower_fallthrough
from shadeloom.passes.prune import prune
from shadeloom.passes.resource_arrays import is_resource_array, split_resource_arrays
from shadeloom.passes.resources import prepare_resources
from shadeloom.passes.resources.parameters import bind_resource_parameters
from shadeloom.passes.split_samplers import split_samplers
from shadeloom.passes.stage_io import Wrapped
from shadeloom.reflect.written import Reflector, Written
from shadeloom.text.arrange import arrange
from shadeloom.text.names import Names
from shadeloom.types.core import Pointer, Struct, Type, without_arrays
from shadeloom.types.decorations import READONLY
from shadeloom.wgsl.arithmetic import lower_arithmetic
from shadeloom.wgsl.barriers import fold_memory_barriers, spell_barriers
from shadeloom.wgsl.bindings import assign_bindings
from shadeloom.wgsl.buffers import lower_buffers
from shadeloom.wgsl.constant_hazards import defer_hazards
from shadeloom.wgsl.declarations import ModulePrinter
from shadeloom.wgsl.flow import settle_flow
from shadeloom.wgsl.interface import ENABLE_SUBGROUPS, wrap_interface
from shadeloom.wgsl.limits import check_limits
from shadeloom.wgsl.lookups import lower_lookups
from shadeloom.wgsl.overrides import compute_spec_ops, fix_constants, name_unnamed_overrides
from shadeloom.wgsl.pointers import merge_aliased_arguments
from shadeloom.wgsl.printer import WgslRules
from shadeloom.wgsl.refusals import lacks, refuse_missing_features, refuse_stage, warn_of_precise
from shadeloom.wgsl.resources import choose_access_modes, refuse_missing_resources
from shadeloom.wgsl.texture_shapes import may_be_reshaped, reshape_textures
from shadeloom.wgsl.uniformity import make_barriers_uniform
from shadeloom.wgsl.words import reserved_words


def write_wgsl(module: Module, report: Report) -> Written:
    """The module must have one entry point, and is changed. Raises if it cannot be written."""
    used = _admit(module, report)
    reflector = Reflector(module)
    _lower_resources(module, report)
    directives = _lower_extensions(module, used)
    wrapped = wrap_interface(module, report)
    padding = lower_buffers(module, report)
    _lower_code(module, wrapped, used, report)
    report.finish()
    bodies = arrange(module, WgslRules())
    check_limits(bodies, report)
    report.finish()

    names = Names(module, reserved_words().__contains__)
    name_unnamed_overrides(module, names)
    names.assign()
    code = ModulePrinter(module, names, wrapped, padding).text(bodies, directives)
    _reflect(module, wrapped, names, reflector)
    return Written(code, names.of(module.entry_points[0].function), reflector.finish(names.of))


def _admit(module: Module, report: Report) -> set[str]:
    """Give the resources Vulkan's form, and refuse what no later pass could handle. Gives the features in use."""
    refuse_stage(module, report)
    report.finish()
    prune(module)
    prepare_resources(module, report, vulkan=True)
    fix_constants(module, report)
    refuse_missing_resources(module, report)
    used = refuse_missing_features(module, report)
    warn_of_precise(module, report)
    report.finish()
    return used


def _lower_extensions(module: Module, used: set[str]) -> list[str]:
    """Gives the directives that the code then needs. Few shaders need these passes, so they are imported late."""
    directives: list[str] = []
    has_builtins = any(each.decorations.builtin.startswith("Subgroup") for each in module.entry_points[0].interface)
    if features.SUBGROUPS in used or has_builtins:
        from shadeloom.wgsl.extensions import lower_subgroups

        lower_subgroups(module)
    if features.SUBGROUPS in used:  # whose operations are for whichever invocations are active
        directives += [ENABLE_SUBGROUPS, "diagnostic(off, subgroup_uniformity);"]
    if features.INTEGER_DOT_PRODUCTS in used:
        from shadeloom.wgsl.extensions import lower_integer_dots

        if lower_integer_dots(module):
            directives.append("requires packed_4x8_integer_dot_product;")
    return directives


def _lower_resources(module: Module, report: Report) -> None:
    elements = {without_arrays(variable.pointee) for variable in module.variables if is_resource_array(variable)}

    def must_bind(type: Type) -> bool:
        return isinstance(type, Pointer) and (type.pointee in elements or may_be_reshaped(type))

    bind_resource_parameters(module, report, must_bind)
    split_resource_arrays(module)
    samplers = split_samplers(module)
    for lookup in infer_depth_textures(module, report):
        lacks(report, "mixed-sampler", lookup.pos, "sampler that both compares and filters")
    reshape_textures(module, report)
    choose_access_modes(module, report)
    assign_bindings(module, samplers, report)
    fold_memory_barriers(module, report)


def _lower_code(module: Module, wrapped: Wrapped, used: set[str], report: Report) -> None:
    merge_aliased_arguments(module, report)
    lower_lookups(module, report)
    compute_spec_ops(module)
    lower_arithmetic(module)
    lower_fallthrough(module)
    lower_exits(module)
    prune(module)
    read_only = {variable for variable in module.variables if variable.decorations.flags & READONLY}
    make_barriers_uniform(module, report, wrapped.parameters, read_only)
    spell_barriers(module)
    settle_flow(module, features.SUBGROUPS in used)
    compute_spec_ops(module)  # those that the builder made meanwhile
    defer_hazards(module)


def _reflect(module: Module, wrapped: Wrapped, names: Names, reflector: Reflector) -> None:
    def field_name(struct: Struct, index: int) -> str:
        assert isinstance(struct.plain, Struct)
        return names.field(struct.plain, index)

    for variable in module.variables:
        reflector.add(variable, names.of(variable), field_name=field_name)
    for member in wrapped.members:
        name = names.field(member.struct, member.index)
        reflector.add_stage_member(member, name)
