"""Just enough of SDL3's GPU API, through ctypes, to draw one picture or run one dispatch from shadeloom's outputs.

The library is the one that SDL3_LIBRARY names, or else the system's. Everything is freed when the process ends.
"""

import ctypes
import ctypes.util
import os
from collections.abc import Sequence
from ctypes import byref, c_bool, c_char_p, c_float, c_size_t, c_uint32, c_void_p
from dataclasses import dataclass
from typing import Any

import shadeloom

INIT_VIDEO = 0x20
SPIRV = 2
RGBA8 = 4
FLOAT = 9  # FLOAT2 to FLOAT4 follow it
LOAD_CLEAR = 1
UPLOAD, DOWNLOAD = 0, 1
# What a texture or a buffer is for.
SAMPLED = VERTICES = 1
COLOR_TARGET = 2
GRAPHICS_READ, COMPUTE_READ, COMPUTE_WRITE = 8, 16, 32

_TYPES: dict[str, Any] = {"ptr": c_void_p, "text": c_char_p, "size": c_size_t, "float": c_float, "bool": c_bool}


def _struct(fields: str) -> Any:
    """A field is `name`, which has 32 bits, `name:type`, or `name:count` for that many words that stay zero."""
    members = []
    for name, _, kind in (field.partition(":") for field in fields.split()):
        members.append((name, c_uint32 * int(kind) if kind.isdigit() else _TYPES.get(kind, c_uint32)))
    return type("Struct", (ctypes.Structure,), {"_fields_": members})


ShaderCreateInfo = _struct(
    "code_size:size code:text entrypoint:text format stage"
    " num_samplers num_storage_textures num_storage_buffers num_uniform_buffers props"
)
ComputePipelineCreateInfo = _struct(
    "code_size:size code:text entrypoint:text format num_samplers num_readonly_storage_textures"
    " num_readonly_storage_buffers num_readwrite_storage_textures num_readwrite_storage_buffers num_uniform_buffers"
    " threadcount_x threadcount_y threadcount_z props"
)
GraphicsPipelineCreateInfo = _struct(
    "vertex_shader:ptr fragment_shader:ptr vertex_buffers:ptr num_vertex_buffers attributes:ptr num_attributes padding"
    " primitive_type rasterizer:7 multisample:3 depth_stencil:11 color_targets:ptr num_color_targets depth_target:3"
    " props"
)
VertexBufferDescription = _struct("slot pitch input_rate instance_step_rate")
VertexAttribute = _struct("location buffer_slot format offset")
ColorTargetDescription = _struct("format blend_state:8")
ColorTargetInfo = _struct("texture:ptr mip_level layer clear_color:4 load_op store_op resolve_texture:ptr resolve:3")
TextureCreateInfo = _struct("type format usage width height depth num_levels sample_count props")
SamplerCreateInfo = _struct("nearest_and_repeating:13")
BufferCreateInfo = _struct("usage size props")  # also of a transfer buffer
TextureTransferInfo = _struct("transfer_buffer:ptr offset pixels_per_row rows_per_layer")
TextureRegion = _struct("texture:ptr mip_level layer x y z w h d")
BufferRegion = _struct("buffer:ptr offset size")  # also a binding, and a place in a transfer buffer
TextureSamplerBinding = _struct("texture:ptr sampler:ptr")
WritableTextureBinding = _struct("texture:ptr mip_level layer cycle:bool")
WritableBufferBinding = _struct("buffer:ptr cycle:bool")


@dataclass
class Texture:
    handle: c_void_p
    side: int


@dataclass
class Buffer:
    handle: c_void_p
    size: int


@dataclass
class Stage:
    """A shader that was compiled with the preset, and what to bind to it: each list is by SDL's slots."""

    output: shadeloom.Output
    uniforms: Sequence[bytes] = ()
    sampled: Sequence[Texture] = ()
    textures: Sequence[Texture] = ()
    buffers: Sequence[Buffer] = ()

    def create_info(self) -> dict[str, Any]:
        code, entry, counts = self.output.code, self.output.entry, self.output.sdl_counts
        assert counts is not None
        return {"code_size": len(code), "code": code, "entrypoint": entry.encode(), "format": SPIRV, **counts}


def _array(element: Any, items: Sequence[Any]) -> Any:
    return (element * len(items))(*items)


class Gpu:
    def __init__(self) -> None:
        os.environ.setdefault("SDL_VIDEO_DRIVER", "offscreen")
        self._sdl = ctypes.CDLL(os.environ.get("SDL3_LIBRARY") or ctypes.util.find_library("SDL3") or "libSDL3.so.0")
        self._sdl.SDL_GetError.restype = c_char_p
        self._sdl.SDL_Init(INIT_VIDEO)
        self._device = self._make("CreateGPUDevice", SPIRV, False, None)
        self._sampler = self._make("CreateGPUSampler", self._device, byref(SamplerCreateInfo()))

    def _do(self, name: str, *arguments: Any) -> None:
        self._sdl[f"SDL_{name}"](*arguments)

    def _make(self, name: str, *arguments: Any) -> c_void_p:
        """Call a function that returns a pointer."""
        function = self._sdl[f"SDL_{name}"]
        function.restype = c_void_p
        handle = function(*arguments)
        if not handle:
            raise RuntimeError(f"SDL_{name}: {self._sdl.SDL_GetError().decode()}")
        return c_void_p(handle)

    def _finish(self, commands: c_void_p) -> None:
        self._do("SubmitGPUCommandBuffer", commands)
        self._do("WaitForGPUIdle", self._device)

    # Moving data

    def texture(self, side: int, usage: int, pixels: bytes = b"") -> Texture:
        """A square of RGBA bytes, top row first."""
        info = TextureCreateInfo(format=RGBA8, usage=usage, width=side, height=side, depth=1, num_levels=1)
        texture = Texture(self._make("CreateGPUTexture", self._device, byref(info)), side)
        if pixels:
            source = TextureTransferInfo(self._staged(pixels))
            self._copy("UploadToGPUTexture", byref(source), byref(self._region(texture)), False)
        return texture

    def buffer(self, usage: int, data: bytes) -> Buffer:
        handle = self._make("CreateGPUBuffer", self._device, byref(BufferCreateInfo(usage, len(data))))
        source = BufferRegion(self._staged(data))
        self._copy("UploadToGPUBuffer", byref(source), byref(BufferRegion(handle, 0, len(data))), False)
        return Buffer(handle, len(data))

    def read(self, source: Texture | Buffer) -> bytes:
        size = source.size if isinstance(source, Buffer) else 4 * source.side**2
        transfer = self._make("CreateGPUTransferBuffer", self._device, byref(BufferCreateInfo(DOWNLOAD, size)))
        if isinstance(source, Buffer):
            self._copy(
                "DownloadFromGPUBuffer", byref(BufferRegion(source.handle, 0, size)), byref(BufferRegion(transfer))
            )
        else:
            self._copy("DownloadFromGPUTexture", byref(self._region(source)), byref(TextureTransferInfo(transfer)))
        data = ctypes.string_at(self._make("MapGPUTransferBuffer", self._device, transfer, False), size)
        self._do("UnmapGPUTransferBuffer", self._device, transfer)
        return data

    def _region(self, texture: Texture) -> Any:
        return TextureRegion(texture.handle, w=texture.side, h=texture.side, d=1)

    def _staged(self, data: bytes) -> c_void_p:
        transfer = self._make("CreateGPUTransferBuffer", self._device, byref(BufferCreateInfo(UPLOAD, len(data))))
        ctypes.memmove(self._make("MapGPUTransferBuffer", self._device, transfer, False), data, len(data))
        self._do("UnmapGPUTransferBuffer", self._device, transfer)
        return transfer

    def _copy(self, name: str, *arguments: Any) -> None:
        commands = self._make("AcquireGPUCommandBuffer", self._device)
        copying = self._make("BeginGPUCopyPass", commands)
        self._do(name, copying, *arguments)
        self._do("EndGPUCopyPass", copying)
        self._finish(commands)

    # Running shaders

    def draw(self, vertex: Stage, fragment: Stage, vertices: Buffer, widths: Sequence[int], side: int) -> bytes:
        """Draw triangles on transparent black. A vertex has `widths[n]` floats for attribute n."""
        pipeline = self._graphics_pipeline(vertex, fragment, widths)
        target = self.texture(side, COLOR_TARGET)
        commands = self._make("AcquireGPUCommandBuffer", self._device)
        info = ColorTargetInfo(target.handle, load_op=LOAD_CLEAR)
        drawing = self._make("BeginGPURenderPass", commands, byref(info), 1, None)
        self._do("BindGPUGraphicsPipeline", drawing, pipeline)
        self._do("BindGPUVertexBuffers", drawing, 0, byref(BufferRegion(vertices.handle)), 1)
        self._bind("Vertex", vertex, commands, drawing)
        self._bind("Fragment", fragment, commands, drawing)
        self._do("DrawGPUPrimitives", drawing, vertices.size // (4 * sum(widths)), 1, 0, 0)
        self._do("EndGPURenderPass", drawing)
        self._finish(commands)
        return self.read(target)

    def _graphics_pipeline(self, vertex: Stage, fragment: Stage, widths: Sequence[int]) -> c_void_p:
        shaders = [
            self._make("CreateGPUShader", self._device, byref(ShaderCreateInfo(stage=number, **stage.create_info())))
            for number, stage in enumerate([vertex, fragment])
        ]
        buffer, target = VertexBufferDescription(pitch=4 * sum(widths)), ColorTargetDescription(RGBA8)
        attributes = _array(
            VertexAttribute, [(n, 0, FLOAT + width - 1, 4 * sum(widths[:n])) for n, width in enumerate(widths)]
        )
        info = GraphicsPipelineCreateInfo(
            *shaders,
            vertex_buffers=ctypes.addressof(buffer),
            num_vertex_buffers=1,
            attributes=ctypes.addressof(attributes),
            num_attributes=len(widths),
            color_targets=ctypes.addressof(target),
            num_color_targets=1,
        )
        return self._make("CreateGPUGraphicsPipeline", self._device, byref(info))

    def dispatch(
        self, stage: Stage, groups: int, textures: Sequence[Texture] = (), buffers: Sequence[Buffer] = ()
    ) -> None:
        """`textures` and `buffers` are those that the shader writes."""
        info = ComputePipelineCreateInfo(**stage.create_info())
        pipeline = self._make("CreateGPUComputePipeline", self._device, byref(info))
        commands = self._make("AcquireGPUCommandBuffer", self._device)
        computing = self._make(
            "BeginGPUComputePass",
            commands,
            _array(WritableTextureBinding, [(texture.handle,) for texture in textures]),
            len(textures),
            _array(WritableBufferBinding, [(buffer.handle,) for buffer in buffers]),
            len(buffers),
        )
        self._do("BindGPUComputePipeline", computing, pipeline)
        self._bind("Compute", stage, commands, computing)
        self._do("DispatchGPUCompute", computing, groups, 1, 1)
        self._do("EndGPUComputePass", computing)
        self._finish(commands)

    def _bind(self, kind: str, stage: Stage, commands: c_void_p, current_pass: c_void_p) -> None:
        for slot, data in enumerate(stage.uniforms):
            self._do(f"PushGPU{kind}UniformData", commands, slot, data, len(data))
        lists = {
            "Samplers": _array(TextureSamplerBinding, [(texture.handle, self._sampler) for texture in stage.sampled]),
            "StorageTextures": _array(c_void_p, [texture.handle for texture in stage.textures]),
            "StorageBuffers": _array(c_void_p, [buffer.handle for buffer in stage.buffers]),
        }
        for name, bindings in lists.items():
            if len(bindings):
                self._do(f"BindGPU{kind}{name}", current_pass, 0, bindings, len(bindings))
