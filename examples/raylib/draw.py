"""Applies an unedited raylib fragment shader to a picture, with wgpu (`pip install wgpu`)."""

import argparse
from pathlib import Path

import numpy as np
import wgpu
from PIL import Image

import shadeloom

# Two triangles that fill the target. As when raylib draws a render texture to the screen, v is 0 at the bottom.
CORNERS = np.array([(0, 0), (1, 0), (1, 1), (0, 0), (1, 1), (0, 1)])
ATTRIBUTES = {
    "vertexPosition": np.column_stack([CORNERS * 2 - 1, np.zeros(6)]),
    "vertexTexCoord": CORNERS,
    "vertexColor": np.ones((6, 4)),
}
# raylib sets these for every draw, if the shader has them.
RAYLIB_UNIFORMS = {"mvp": np.eye(4), "colDiffuse": (1, 1, 1, 1)}


def translate(effect, height):
    program = shadeloom.link(Path(__file__).with_name("screen.vs"), effect)
    return program.webgpu(height=height)


def make_pipeline(device, gpu, layouts):
    vertex, fragment = (
        {"module": device.create_shader_module(code=output.code), "entry_point": output.entry}
        for output in (gpu.outputs["vert"], gpu.outputs["frag"])
    )
    return device.create_render_pipeline(
        layout=device.create_pipeline_layout(bind_group_layouts=layouts),
        vertex={**vertex, "buffers": gpu.vertex_buffers},
        fragment={**fragment, "targets": [{"format": "rgba8unorm"}]},
        primitive={"front_face": gpu.front_face, "cull_mode": "back"},
    )


def upload(device, picture):
    """A render texture of OpenGL's has its bottom row first."""
    size = (*picture.size, 1)
    texture = device.create_texture(size=size, format="rgba8unorm", usage="TEXTURE_BINDING|COPY_DST")
    rows = picture.transpose(Image.Transpose.FLIP_TOP_BOTTOM).tobytes()
    device.queue.write_texture({"texture": texture}, rows, {"bytes_per_row": 4 * picture.width}, size)
    return texture.create_view()


def make_bind_group(device, gpu, layout, view, values):
    block = gpu.uniform_block
    known = {name: value for name, value in RAYLIB_UNIFORMS.items() if name in block.members}
    resources = {block.binding: device.create_buffer_with_data(data=block.pack(known | values), usage="UNIFORM")}
    sampler = device.create_sampler(
        min_filter="linear", mag_filter="linear", address_mode_u="repeat", address_mode_v="repeat"
    )
    for texture in gpu.reflection.textures.values():
        resources[texture.binding] = view
        if texture.sampler is not None:
            resources[texture.sampler.binding] = sampler
    # The layout has only what the code uses.
    entries = [
        {"binding": each["binding"], "resource": resources[each["binding"]]} for each in gpu.bind_group_layouts[0]
    ]
    return device.create_bind_group(layout=layout, entries=entries)


def make_vertices(device, gpu):
    names = {input.location: input.source_name for input in gpu.reflection.inputs.values()}
    columns = [ATTRIBUTES[names[attribute["shader_location"]]] for attribute in gpu.vertex_attributes]
    return device.create_buffer_with_data(data=np.hstack(columns).astype(np.float32), usage="VERTEX")


def apply(effect, picture, values):
    gpu = translate(effect, picture.height)
    device = wgpu.gpu.request_adapter_sync().request_device_sync()
    layouts = [device.create_bind_group_layout(entries=entries) for entries in gpu.bind_group_layouts]
    size = (*picture.size, 1)
    target = device.create_texture(size=size, format="rgba8unorm", usage="RENDER_ATTACHMENT|COPY_SRC")
    commands = device.create_command_encoder()
    drawing = commands.begin_render_pass(
        color_attachments=[{"view": target.create_view(), "load_op": "clear", "store_op": "store"}]
    )
    drawing.set_pipeline(make_pipeline(device, gpu, layouts))
    drawing.set_bind_group(0, make_bind_group(device, gpu, layouts[0], upload(device, picture), values))
    drawing.set_vertex_buffer(0, make_vertices(device, gpu))
    drawing.draw(len(CORNERS))
    drawing.end()
    device.queue.submit([commands.finish()])
    pixels = device.queue.read_texture({"texture": target}, {"bytes_per_row": 4 * picture.width}, size)
    return Image.frombytes("RGBA", picture.size, bytes(pixels))


def uniform(text):
    name, _, value = text.partition("=")
    return name, np.squeeze([float(number) for number in value.split(",")])


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("effect", type=Path)
    parser.add_argument("picture")
    parser.add_argument("output")
    parser.add_argument("uniforms", nargs="*", type=uniform, metavar="NAME=VALUE", help="as in size=800,450")
    options = parser.parse_args()
    apply(options.effect, Image.open(options.picture).convert("RGBA"), dict(options.uniforms)).save(options.output)
