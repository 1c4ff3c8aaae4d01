"""Draws what `Program.webgpu()` gave, as an application would: it never looks at the code. This runs in the child."""

import struct
from array import array
from collections import Counter
from typing import Any

import wgpu

from tools.oracles import Refused
from tools.oracles.webgpu.device import open_device
from tools.oracles.webgpu.resources import DEPTH_FORMAT, depth_attachment
from tools.pictures import props
from tools.pictures.scene import SIDE, TEXTURE_SIDE

_KINDS = {"float": "f", "int": "i", "uint": "I", "bool": "bool"}


def draw(program: Any, seed: int, is_upright: bool) -> list[float]:
    """The first colour, with its rows in OpenGL's order."""
    try:
        pixels = array("f", _draw(open_device(), program, seed))
    except wgpu.GPUError as error:
        raise Refused(f"wgpu: {error.message}") from None
    rows = [pixels[start : start + 4 * SIDE] for start in range(0, len(pixels), 4 * SIDE)]
    return [channel for row in (reversed(rows) if is_upright else rows) for channel in row]


def _draw(device: Any, program: Any, seed: int) -> bytes:
    layouts = [device.create_bind_group_layout(entries=entries) for entries in program.bind_group_layouts]
    stages = {
        stage: {"module": device.create_shader_module(code=output.code), "entry_point": output.entry}
        for stage, output in program.outputs.items()
    }
    pipeline = device.create_render_pipeline(
        layout=device.create_pipeline_layout(bind_group_layouts=layouts),
        vertex={**stages["vert"], "buffers": program.vertex_buffers},
        primitive={"front_face": program.front_face},
        depth_stencil={"format": DEPTH_FORMAT, "depth_write_enabled": True, "depth_compare": "always"},
        fragment={**stages["frag"], "targets": [{"format": "rgba32float"}]},
    )
    size = (SIDE, SIDE, 1)
    picture = device.create_texture(size=size, format="rgba32float", usage="RENDER_ATTACHMENT|COPY_SRC")
    color = {"view": picture.create_view(), "clear_value": (0, 0, 0, 0), "load_op": "clear", "store_op": "store"}
    depth = depth_attachment(
        device.create_texture(size=size, format=DEPTH_FORMAT, usage="RENDER_ATTACHMENT").create_view()
    )
    commands = device.create_command_encoder()
    drawing = commands.begin_render_pass(color_attachments=[color], depth_stencil_attachment=depth)
    drawing.set_pipeline(pipeline)
    resources = _resources(device, program.reflection, seed)
    for group, layout in enumerate(layouts):
        entries = [{"binding": each.binding, "resource": made} for each, made in resources if each.set == group]
        drawing.set_bind_group(group, device.create_bind_group(layout=layout, entries=entries))
    if program.vertex_buffers:
        drawing.set_vertex_buffer(0, device.create_buffer_with_data(data=_vertices(program), usage="VERTEX"))
    drawing.draw(len(props.POSITIONS))
    drawing.end()
    device.queue.submit([commands.finish()])
    return bytes(device.queue.read_texture({"texture": picture}, {"bytes_per_row": 16 * SIDE}, size))


def _resources(device: Any, reflection: Any, seed: int) -> list[tuple[Any, Any]]:
    made = []
    for block in reflection.blocks.values():
        unset = [member for member in block.members if member.default is None]
        data = block.pack({member.source_name: _value(member.source_name, member.type, seed) for member in unset})
        made.append((block, device.create_buffer_with_data(data=data, usage="UNIFORM")))
    for texture in reflection.textures.values():
        is_cube = str(texture.dim).lower() == "cube"
        size = (TEXTURE_SIDE, TEXTURE_SIDE, 6 if is_cube else 1)
        texels = device.create_texture(size=size, format="rgba32float", usage="TEXTURE_BINDING|COPY_DST")
        rows = {"bytes_per_row": 16 * size[0], "rows_per_image": size[1]}
        device.queue.write_texture({"texture": texels}, props.texels(texture.source_name, size[2]), rows, size)
        made.append((texture, texels.create_view(dimension="cube" if is_cube else "2d")))
        edges = {f"address_mode_{axis}": "repeat" for axis in "uvw"}
        made.append((texture.sampler, device.create_sampler(mag_filter="linear", min_filter="linear", **edges)))
    return made


def _value(name: str, type: Any, seed: int, element: int = 0) -> Any:
    """OpenGL names each struct of an array, but an array of numbers only as a whole."""
    if type.has_fields:
        return {field.name: _value(f"{name}.{field.name}", field.type, seed) for field in type.fields}
    if type.is_array and type.element.components:
        return [_value(name, type.element, seed, index) for index in range(type.length)]
    if type.is_array:
        return [_value(f"{name}[{index}]", type.element, seed) for index in range(type.length)]
    columns = props.uniform(name, element, _KINDS[type.scalar.name], type.rows, type.columns, seed)
    return columns if type.is_matrix else columns[0] if type.is_vector else columns[0][0]


def _vertices(program: Any) -> bytes:
    """The columns of a matrix are inputs that share a source name."""
    inputs = {each.location: each for each in program.reflection.inputs.values()}
    counts, seen = Counter(each.source_name for each in inputs.values()), Counter[str]()
    stride = program.vertex_buffers[0]["array_stride"]
    data = bytearray(stride * len(props.POSITIONS))
    for attribute in program.vertex_attributes:
        input = inputs[attribute["shader_location"]]
        name, kind, rows = input.source_name, _KINDS[input.type.scalar.name], input.type.rows
        for vertex, value in enumerate(props.attribute(name, seen[name] if counts[name] > 1 else None, kind != "f")):
            struct.pack_into(f"<{rows}{kind}", data, vertex * stride + attribute["offset"], *value[:rows])
        seen[name] += 1
    return bytes(data)
