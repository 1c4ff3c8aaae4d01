"""`Program.webgpu`: an OpenGL program as WGSL, with the descriptors of its pipeline as wgpu-py takes them."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any, Final

from shadeloom.api.formats import find_target
from shadeloom.api.linked_targets import Writing, pin_slots
from shadeloom.api.options import WriteOptions, bad_option, unknown_choice
from shadeloom.api.output import Output
from shadeloom.api.shader import Shader
from shadeloom.diagnostics import Diagnostic, UnsupportedError
from shadeloom.diagnostics.report import error_without_source
from shadeloom.passes.link import Linked
from shadeloom.passes.link.stages import is_glsl
from shadeloom.passes.link.webgpu import keep_opengl_meaning, remove_unused_resources, share_unwritten_buffers
from shadeloom.passes.resources.gather import DEFAULT_BLOCK_NAME
from shadeloom.reflect.merge import merge_reflections
from shadeloom.reflect.records import Block, Reflection, Resource, Sampler, StageVariable, Texture
from shadeloom.wgsl.words import texel_formats

Descriptor = dict[str, Any]

_DESTINATIONS: Final = ("screen", "texture")
_VISIBILITY: Final = {"vert": 1, "frag": 2, "comp": 4}  # WebGPU's GPUShaderStage
_ACCESS: Final = {"read": "read-only", "write": "write-only", "read_write": "read-write"}
_SAMPLE_TYPES: Final = {"int": "sint", "uint": "uint"}
_VERTEX_FORMATS: Final = {"float": "float32", "int": "sint32", "uint": "uint32", "float16_t": "float16"}


class WebGpuProgram:
    """A program for WebGPU. Only what its code uses is listed.

    Attributes:
        outputs: The WGSL of each stage, by its short name.
        reflection: Where the code binds everything, under the names of the source.
        bind_group_layouts: For each group from 0 on, the `entries` of its layout.
        vertex_attributes: In order of location, with the offsets that they have in one tightly packed buffer.
        vertex_buffers: The `buffers` of the vertex state: that one buffer, or none without attributes.
        front_face: The `front_face` of the primitive state that stands for OpenGL's default, GL_CCW.
        uniform_block: The block of the uniforms that were outside blocks, if there are any.
        warnings: The warnings from reading and translating all the stages.
    """

    def __init__(self, outputs: dict[str, Output], front_face: str) -> None:
        self.outputs: Mapping[str, Output] = outputs
        self.reflection: Reflection = merge_reflections(output.reflection for output in outputs.values())
        self.bind_group_layouts = _bind_group_layouts(outputs)
        inputs = list(outputs["vert"].reflection.inputs.values()) if "vert" in outputs else []
        self.vertex_attributes, stride = _vertex_attributes(inputs)
        buffer = {"array_stride": stride, "step_mode": "vertex", "attributes": self.vertex_attributes}
        self.vertex_buffers: list[Descriptor] = [buffer] if inputs else []
        self.front_face = front_face
        self.uniform_block: Block | None = self.reflection.blocks.get(DEFAULT_BLOCK_NAME)
        self.warnings: list[Diagnostic] = list(dict.fromkeys(each for out in outputs.values() for each in out.warnings))

    @property
    def default_bytes(self) -> bytes:
        """`uniform_block` with the initial values of the source, and zeros elsewhere. Empty if there is none."""
        return b"" if self.uniform_block is None else self.uniform_block.default_bytes

    def __repr__(self) -> str:
        return f"<WebGpuProgram {', '.join(self.outputs)}>"


def translate_for_webgpu(
    linked: Linked, shaders: Mapping[str, Shader], draw_to: str, height: float | None, options: WriteOptions
) -> WebGpuProgram:
    if draw_to not in _DESTINATIONS:
        raise unknown_choice("destination", draw_to, _DESTINATIONS)
    if height is not None and not (hasattr(height, "__float__") and 0 < height < 2**31):
        raise bad_option(f"{height!r} is no height in pixels")
    if options.flip_y or options.depth_range or options.preset:
        raise bad_option("webgpu() chooses flip_y, depth_range and the bindings itself")
    is_opengl = all(is_glsl(module) and module.opengl_bindings for module in linked.modules)
    is_flipped = is_opengl and draw_to == "texture"
    if is_opengl:
        options = options.replace(flip_y=is_flipped, depth_range="zero_to_one")
    writing = Writing(linked, shaders, options)
    writing.apply_interface_options()
    for module, report in writing.reports.items():
        if is_opengl:
            keep_opengl_meaning(module, report, is_upright=not is_flipped, height=height and float(height))
    writing.gather()
    share_unwritten_buffers(writing.modules)
    target = find_target("wgsl")
    pin_slots(writing, target)
    for module in writing.modules:
        remove_unused_resources(module)
    outputs = writing.write(target)
    for output in outputs.values():
        output.warnings = [each for each in output.warnings if each.code != "uniform-initializer"]
    return WebGpuProgram(outputs, "cw" if is_flipped else "ccw")


def _bind_group_layouts(outputs: Mapping[str, Output]) -> list[list[Descriptor]]:
    entries: dict[tuple[int, int], Descriptor] = {}
    for stage, output in outputs.items():
        for resource, layout in _resources(output.reflection):
            group, binding = resource.set or 0, resource.binding or 0
            entry = entries.setdefault((group, binding), {"binding": binding, "visibility": 0, **layout})
            entry["visibility"] |= _VISIBILITY[stage]
            if "buffer" in entry and "buffer" in layout and entry["buffer"]["type"] == layout["buffer"]["type"]:
                continue
            if any(entry.get(kind) != value for kind, value in layout.items()):
                message = f"WebGPU cannot bind '{resource.source_name}' in one way for a stage and another for the next"
                hint = "a vertex shader cannot share a buffer that is written; bind it twice, under two names"
                raise UnsupportedError(
                    [error_without_source("webgpu-lacks-shared-binding", "<program>", message, hint)]
                )
    groups: list[list[Descriptor]] = [[] for _ in range(max((group + 1 for group, _ in entries), default=0))]
    for (group, _), entry in sorted(entries.items()):
        groups[group].append(entry)
    return groups


def _resources(reflection: Reflection) -> list[tuple[Resource, Descriptor]]:
    """Each with the part of its entry that tells its kind."""
    unfiltered = {each.sampler.name for each in reflection.textures.values() if each.sampler and _is_integer(each)}
    found: list[tuple[Resource, Descriptor]] = [(each, _buffer(each)) for each in reflection.blocks.values()]
    found += [(each, _texture(each)) for each in reflection.textures.values()]
    found += [(each, _sampler(each, each.name in unfiltered)) for each in reflection.samplers.values()]
    return found + [(each, _storage_texture(each)) for each in reflection.images.values()]


def _buffer(block: Block) -> Descriptor:
    storage = "read-only-storage" if block.access == "read" else "storage"
    return {"buffer": {"type": storage if block.kind == "storage" else "uniform"}}


def _is_integer(texture: Texture) -> bool:
    return texture.sample_type in _SAMPLE_TYPES


def _texture(texture: Texture) -> Descriptor:
    of_floats = "depth" if texture.shadow else "unfilterable-float" if texture.multisampled else "float"
    layout = {"sample_type": _SAMPLE_TYPES.get(texture.sample_type, of_floats), "view_dimension": _dimension(texture)}
    return {"texture": {**layout, "multisampled": texture.multisampled}}


def _sampler(sampler: Sampler, is_unfiltered: bool) -> Descriptor:
    return {"sampler": {"type": "comparison" if sampler.shadow else "non-filtering" if is_unfiltered else "filtering"}}


def _storage_texture(image: Texture) -> Descriptor:
    layout = {"access": _ACCESS[image.access], "format": texel_formats()[image.format or ""]}
    return {"storage_texture": {**layout, "view_dimension": _dimension(image)}}


def _dimension(texture: Texture) -> str:
    name = "2d" if texture.multisampled else str(texture.dim).lower()
    return f"{name}-array" if texture.arrayed else name


def _vertex_attributes(inputs: list[StageVariable]) -> tuple[list[Descriptor], int]:
    """With the stride."""
    attributes: list[Descriptor] = []
    offset = 0
    for variable in sorted(inputs, key=lambda each: each.location or 0):
        scalar, count = variable.type.with_components(1), variable.type.components
        if scalar.bit_size == 16:  # which has only even counts
            count += count % 2
        format = _VERTEX_FORMATS[scalar.name] + (f"x{count}" if count > 1 else "")
        attributes.append({"format": format, "offset": offset, "shader_location": variable.location})
        offset += count * scalar.bit_size // 8
    return attributes, offset
