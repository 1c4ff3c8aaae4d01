"""The passes that make a module printable as HLSL, in their order."""

from __future__ import annotations

from shadeloom.diagnostics import Report
from shadeloom.hlsl.arithmetic import lower_arithmetic
from shadeloom.hlsl.atomics import lower_atomics, order_memory
from shadeloom.hlsl.buffers import find_aliases, lower_buffers
from shadeloom.hlsl.built_ins import compute_built_ins
from shadeloom.hlsl.declarations import Shader
from shadeloom.hlsl.flow import lower_endings, make_exits_near
from shadeloom.hlsl.fxc import adapt_to_fxc
from shadeloom.hlsl.heads import Heads
from shadeloom.hlsl.interface import wrap_interface
from shadeloom.hlsl.models import Model
from shadeloom.hlsl.packing import Packing
from shadeloom.hlsl.printer import HlslPrinter
from shadeloom.hlsl.refusals import check_shared_memory, refuse_unsupported, require_types
from shadeloom.hlsl.registers import assign_registers, register_class
from shadeloom.hlsl.rules import HlslRules
from shadeloom.hlsl.semantics import semantic
from shadeloom.hlsl.textures import index_resource_arrays, lower_textures
from shadeloom.hlsl.words import is_reserved
from shadeloom.ir.module import Module, Stage, Variable
from shadeloom.passes.depth_textures import infer_depth_textures
from shadeloom.passes.fallthrough import lower_fallthrough
from shadeloom.passes.prune import prune
from shadeloom.passes.resources import prepare_resources
from shadeloom.passes.split_samplers import split_samplers
from shadeloom.passes.stage_io import Wrapped
from shadeloom.reflect.written import Reflector, Written
from shadeloom.text.arrange import arrange
from shadeloom.text.names import Names
from shadeloom.types.core import Space, Struct, without_arrays


def write_hlsl(module: Module, report: Report, *, version: str | None) -> Written:
    """The module, which has one entry point and which this changes, as HLSL. Raises if `version` cannot express it."""
    model = Model(version, report)
    prune(module)
    features = refuse_unsupported(module, model)
    if features:
        from shadeloom.hlsl.extended.features import lower_features

        lower_features(module, model, features)
        report.finish()
    aliases = find_aliases(module)
    module.opengl_bindings = False  # Direct3D also numbers kinds apart, and `registers` parts what still collides
    prepare_resources(module, report, vulkan=True)
    compute_built_ins(module, model)
    reflector = Reflector(module)

    packing = _lower_resources(module, model, aliases)
    lower_endings(module)
    heads = Heads()
    wrapped = wrap_interface(module, model, heads)
    prune(module)
    check_shared_memory(module, model)  # again, with what the passes have added
    require_types(module, model)
    slots = assign_registers(module, model, _render_targets(module, wrapped))
    report.finish()
    lower_arithmetic(module)
    lower_fallthrough(module)
    if model.is_for_fxc:
        adapt_to_fxc(module)

    bodies = arrange(module, HlslRules(module), make_exits_near)
    names = _name_globals(module, packing, heads)
    code = Shader(module, model, wrapped, heads, HlslPrinter(names, packing)).print(slots, bodies)

    field_name = names.field
    for variable in module.variables + list(aliases):
        declared = aliases.get(variable, variable)
        if declared in slots:
            reflector.add(variable, names.of(declared), slots[declared], field_name=field_name)
    for member in wrapped.members:
        name = names.field(member.struct, member.index)
        reflector.add_stage_member(
            member, name, semantic(module.entry_points[0].stage, member.space, member.decorations)
        )
    return Written(code, names.of(module.entry_points[0].function), reflector.finish(names.of))


def _lower_resources(module: Module, model: Model, aliases: dict[Variable, Variable]) -> Packing:
    split_samplers(module)
    for lookup in infer_depth_textures(module, model.report):
        model.refuse("unsupported-op", lookup.pos, "a plain lookup through a sampler that elsewhere compares")
    used = order_memory(module)
    packing = lower_buffers(module, model, aliases, used)
    index_resource_arrays(module, model)
    lower_textures(module, model)
    lower_atomics(module, model, used)
    return packing


def _render_targets(module: Module, wrapped: Wrapped) -> int:
    count = 0
    for member in wrapped.members:
        if member.space is Space.OUTPUT and module.entry_points[0].stage is Stage.FRAG:
            count = max(count, member.decorations.location + max(member.decorations.index, 0) + 1)
    return count


def _name_globals(module: Module, packing: Packing, heads: Heads) -> Names:
    """A block with a layout is declared as its plain twin, and one with loose members lends the buffer its name."""
    names = Names(module, is_reserved)
    for value, name in heads.names.items():
        names.pin(value, name)
    for variable in module.variables:
        if variable.name and register_class(variable) and variable.pointee not in packing.loose:
            names.of(variable)
    for variable in module.variables:
        block = without_arrays(variable.pointee)
        if isinstance(block, Struct) and isinstance(block.plain, Struct) and block.is_block:
            names.pin(block, names.of(block.plain))
            if block in packing.loose:
                names.pin(variable, names.of(block))
                names.hoist_fields(block)
    names.assign()
    return names
