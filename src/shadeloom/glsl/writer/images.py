"""Gives images the qualifiers that GLSL demands, and stands in for subpass inputs in OpenGL."""

from __future__ import annotations

from typing import Final

from shadeloom.glsl.features import gate
from shadeloom.glsl.writer.target import DESKTOP_ONLY, Target
from shadeloom.ir import ops
from shadeloom.ir.builder import Builder
from shadeloom.ir.module import Inst, Module, Variable
from shadeloom.ir.walk import instructions
from shadeloom.passes.depth_textures import origin_of_handle, retype_handle
from shadeloom.passes.rewrite import rewrite
from shadeloom.passes.search import OpSet, find_ops, variables_with
from shadeloom.passes.stage_io.wrap import builtin_variable
from shadeloom.types.constants import int_constant
from shadeloom.types.core import F32, HAS_OPAQUE, I32, Kind, Space, Value, arrayed_like, pointer, vector, without_arrays
from shadeloom.types.decorations import MEMORY_FLAGS, READONLY, UNSET, WRITEONLY
from shadeloom.types.opaque import Dim, Texture, texture

_UNKNOWN_FORMATS: Final = gate("EXT_shader_image_load_formatted@420")
_ES_FORMATS: Final = (
    "rgba32f rgba16f r32f rgba8 rgba8_snorm rgba32i rgba16i rgba8i r32i rgba32ui rgba16ui rgba8ui r32ui"
)
_READS: Final = OpSet([ops.IMAGE_LOAD, ops.TEXEL_POINTER])
_WRITES: Final = OpSet([ops.IMAGE_STORE, ops.TEXEL_POINTER])


def _images(module: Module) -> list[tuple[Variable, Texture]]:
    elements = [(variable, without_arrays(variable.pointee)) for variable in variables_with(module, HAS_OPAQUE)]
    return [(variable, each) for variable, each in elements if isinstance(each, Texture) and each.kind is Kind.IMAGE]


def subpass_inputs_as_textures(module: Module) -> None:
    """The host binds the attachment as a texture, and a load fetches the texel under the fragment."""
    inputs = [(variable, image) for variable, image in _images(module) if image.is_subpass]
    if not inputs:
        return
    for variable, image in inputs:
        sampled = texture(Kind.SAMPLED_TEXTURE, Dim.MULTISAMPLE if image.multisampled else Dim.D2, image.result)
        variable.type = pointer(Space.LOOSE, arrayed_like(sampled, variable.pointee))
        variable.decorations.input_attachment_index = UNSET
        variable.decorations.flags &= ~MEMORY_FLAGS
    position = builtin_variable(module, Space.INPUT, "FragCoord", vector(F32, 4))

    def fetch(builder: Builder, inst: Inst) -> Value | None:
        if inst.args[0].type.kind is Kind.IMAGE:
            return None
        builder.flags = 0
        texel = builder.convert(builder.slice(builder.load(position), 0, 2), I32)
        extra, bit = (inst.args[2], ops.WITH_SAMPLE) if inst.args[2:] else (int_constant(0), ops.WITH_LOD)
        return builder.add(ops.FETCH, inst.type, [inst.args[0], texel, extra], (bit,))

    for function in module.functions:
        for inst in instructions(function.body):
            retype_handle(inst)
        rewrite(function, {ops.IMAGE_LOAD: fetch})


def qualify_images(module: Module, target: Target) -> None:
    """Some images must be `readonly` or `writeonly`. One that the code uses so gets the qualifier."""
    images = [(variable, image) for variable, image in _images(module) if not image.is_subpass]
    if not images:
        return
    read = {origin_of_handle(inst.args[0]) for inst in find_ops(module, _READS)}
    written = {origin_of_handle(inst.args[0]) for inst in find_ops(module, _WRITES)}
    for variable, image in images:
        decorations, pos = variable.decorations, variable.pos
        if not image.format and target.es:
            target.need(DESKTOP_ONLY, pos, "an image without a format")
        elif not image.format and variable in read:
            target.need(_UNKNOWN_FORMATS, pos, "reading an image without a format")
        elif not image.format:
            decorations.flags |= WRITEONLY
        elif image.format not in _ES_FORMATS.split():
            target.need(DESKTOP_ONLY, pos, f"the image format '{image.format}'")
        elif target.es and not image.format.startswith("r32") and not decorations.flags & (READONLY | WRITEONLY):
            if variable in read and variable in written:
                target.need(DESKTOP_ONLY, pos, f"both reading and writing an image of '{image.format}'")
            decorations.flags |= WRITEONLY if variable in written else READONLY
