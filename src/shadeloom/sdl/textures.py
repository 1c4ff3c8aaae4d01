"""Gives textures and images the forms in which SDL binds them.

SDL binds a sampler only together with a texture, so each pair that the code filters with becomes one sampled texture.
What is only fetched from is a storage texture, which has no sampler. Even an image that is only read is one of those,
since SDL's Vulkan back end binds it as a sampled image.

Before:
    loose @heights: image2D<r32f> [readonly]
    %h = image_load (load @heights), %at, #0
After:
    loose @heights: texture2D
    %h = fetch (load @heights), %at, 0, #lod
"""

from __future__ import annotations

from shadeloom.diagnostics import Report
from shadeloom.ir import ops
from shadeloom.ir.builder import Builder, pointee_of
from shadeloom.ir.module import Inst, Module, Variable
from shadeloom.ir.op import Op
from shadeloom.ir.signatures.textures import has_levels
from shadeloom.ir.walk import instructions
from shadeloom.passes.combine_samplers import combine_samplers
from shadeloom.passes.depth_textures import origin_of_handle
from shadeloom.passes.rewrite import Rule, rewrite
from shadeloom.passes.split_samplers import FILTERING_OPS
from shadeloom.types.constants import int_constant
from shadeloom.types.core import Kind, Space, Value, pointer
from shadeloom.types.decorations import MEMORY_FLAGS
from shadeloom.types.opaque import Dim, Texture, texture


def pair_samplers(module: Module, report: Report) -> list[Variable]:
    """Returns the pairs that need no sampler after all. No array or parameter may hold a texture or a sampler."""
    if not any(variable.pointee.kind in (Kind.TEXTURE, Kind.SAMPLER) for variable in module.variables):
        return []
    insts = [inst for function in module.functions for inst in instructions(function.body)]
    used = {arg for inst in insts for arg in inst.args}
    spare_samplers = sum(each.pointee.kind is Kind.SAMPLER and each not in used for each in module.variables)
    unused = [each for each in module.variables if each.pointee.kind is Kind.TEXTURE and each not in used]
    meant_for_sampling = {(each.name, each.pos) for each in unused[:spare_samplers]}
    declared = set(module.variables)
    combine_samplers(module, report)
    insts = [inst for function in module.functions for inst in instructions(function.body)]
    filtered = {
        origin_of_handle(inst.args[0])
        for inst in insts
        if inst.op in FILTERING_OPS or inst.op is ops.FOREIGN
        if inst.args
    }
    pairs = [each for each in module.variables if each not in declared]
    return [each for each in pairs if each not in filtered and (each.name, each.pos) not in meant_for_sampling]


def retype_textures(module: Module, variables: list[Variable], kind: Kind, report: Report) -> None:
    """Turn images or textures that are neither written nor filtered into textures of this kind."""
    if not variables:
        return
    for variable in variables:
        old = variable.pointee
        assert isinstance(old, Texture)
        if old.kind is Kind.IMAGE and old.dim is Dim.CUBE:
            message = "SDL binds an image that is only read as a texture, and nothing fetches from a cube texture"
            report.unsupported("unsupported-resource", variable.pos, message).hint("declare it as an image2DArray")
        variable.type = pointer(Space.LOOSE, texture(kind, old.dim, old.result, old.arrayed))
        variable.decorations.flags &= ~MEMORY_FLAGS
    rules: dict[Op, Rule] = {
        ops.LOAD: _follow_variable,
        ops.COPY: _follow_variable,
        ops.IMAGE_LOAD: _fetch,
        ops.QUERY_SIZE: _measure_first_level,
    }
    for function in module.functions:
        rewrite(function, rules)


def _follow_variable(b: Builder, inst: Inst) -> None:
    if isinstance(inst.type, Texture):
        inst.type = pointee_of(inst.args[0]) if inst.op is ops.LOAD else inst.args[0].type


def _fetch(b: Builder, inst: Inst) -> Value | None:
    source = inst.args[0].type
    if not isinstance(source, Texture) or source.kind is Kind.IMAGE:
        return None
    if has_levels(source):
        return b.add(ops.FETCH, inst.type, [*inst.args, int_constant(0)], (ops.WITH_LOD,))
    return b.add(ops.FETCH, inst.type, inst.args, inst.literals)


def _measure_first_level(b: Builder, inst: Inst) -> None:
    source = inst.args[0].type
    if isinstance(source, Texture) and has_levels(source) and len(inst.args) == 1:
        inst.args.append(int_constant(0))
