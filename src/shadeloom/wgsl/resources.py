"""Gives every resource a form and an access mode that WebGPU takes."""

from __future__ import annotations

from typing import Final

from shadeloom.diagnostics import Report
from shadeloom.ir import ops
from shadeloom.ir.module import Inst, Module, Stage, Variable
from shadeloom.ir.op import WRITES
from shadeloom.ir.walk import instructions, reached_globals
from shadeloom.passes.depth_textures import origin_of_handle
from shadeloom.passes.resource_arrays import MOST_ELEMENTS
from shadeloom.types.core import HAS_UNSIZED, UNSIZED, Array, Kind, Pointer, Space, Struct, without_arrays
from shadeloom.types.decorations import READONLY, WRITEONLY
from shadeloom.types.opaque import Dim, Texture
from shadeloom.wgsl.refusals import lacks
from shadeloom.wgsl.words import texel_formats

BOUND_SPACES: Final = (Space.UNIFORM, Space.STORAGE, Space.LOOSE)


def written_resource(inst: Inst) -> Variable | None:
    """The buffer or image that an instruction needs to be writable, if any. Images must not be parameters."""
    if not inst.op.effects & WRITES or not inst.args:
        return None
    type = inst.args[0].type
    if inst.op is ops.IMAGE_STORE or (isinstance(type, Pointer) and type.space is Space.STORAGE):
        root = origin_of_handle(inst.args[0])
        return root if isinstance(root, Variable) else None
    return None


def refuse_missing_resources(module: Module, report: Report) -> None:
    """One that WGSL cannot declare is left out if nothing uses it."""
    used = reached_globals(module.entry_points[0].function)
    kept: list[Variable] = []
    for variable in module.variables:
        missing = _missing_feature(variable) if variable.space in BOUND_SPACES else None
        if missing is None:
            kept.append(variable)
        elif variable in used:
            feature, what, *hint = missing
            lacks(report, feature, variable.pos, what, *hint)
    module.variables = kept


def _missing_feature(variable: Variable) -> tuple[str, ...] | None:
    """The feature, the words for it, and perhaps a hint."""
    type = variable.pointee
    element = without_arrays(type)
    if isinstance(type, Array) and (type.length == UNSIZED or type.length > MOST_ELEMENTS):
        return "resource-arrays", f"arrays of resources, and only up to {MOST_ELEMENTS} can be bound one by one"
    if variable.space is Space.UNIFORM and element.contents & HAS_UNSIZED:
        return "type", "runtime-sized arrays in uniform buffers"
    if not isinstance(element, Texture):
        return None
    if element.dim is Dim.BUFFER:
        return "texel-buffers", "buffer textures or images"
    is_storage = element.kind is Kind.IMAGE and not element.is_subpass
    if element.result.bit_size != 32 or (element.multisampled and (element.arrayed or is_storage)):
        return "texture-type", f"type like {element.name}"
    if is_storage and element.format not in texel_formats():
        hint = "declare one, as in layout(rgba8), or use the target 'spirv'"
        return "formatless-images", "storage images without a format", hint
    return None


def choose_access_modes(module: Module, report: Report) -> None:
    """Afterwards READONLY and WRITEONLY on a variable say how to declare it.

    A buffer is as the source declared it, except that a vertex shader can only read. An image is as the code uses it,
    since WebGPU can both read and write only a few formats.
    """
    is_vertex = module.entry_points[0].stage is Stage.VERT
    code = [inst for function in module.functions for inst in instructions(function.body)]
    read = {origin_of_handle(inst.args[0]) for inst in code if inst.op is ops.IMAGE_LOAD}
    written: set[Variable] = set()
    for inst in code:
        variable = written_resource(inst)
        if variable is not None:
            written.add(variable)
            if is_vertex:
                lacks(report, "vertex-writes", inst.pos, "writable buffers or images in vertex shaders")
    for variable in module.variables:
        if variable.space is Space.STORAGE or variable.pointee.kind is Kind.IMAGE:
            is_read_only = variable not in written and (is_vertex or variable in read or _is_readonly(variable))
            is_write_only = variable.pointee.kind is Kind.IMAGE and variable not in read
            variable.decorations.flags &= ~(READONLY | WRITEONLY)
            variable.decorations.flags |= READONLY if is_read_only else WRITEONLY if is_write_only else 0


def _is_readonly(variable: Variable) -> bool:
    block = variable.pointee
    has_only_readonly = isinstance(block, Struct) and all(field.decorations.flags & READONLY for field in block.fields)
    return has_only_readonly or variable.decorations.flags & READONLY != 0
