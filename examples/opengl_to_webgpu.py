"""Draws an unedited OpenGL program with WebGPU, and saves the picture.

pip install wgpu
python examples/opengl_to_webgpu.py triangle.png
"""

import struct
import sys

import wgpu
from PIL import Image

import shadeloom

VERTEX = """#version 120
attribute vec2 position;
attribute vec3 color;
uniform mat4 transform;
varying vec3 shade;
varying vec2 uv;

void main() {
    shade = color;
    uv = position * 4.0;
    gl_Position = transform * vec4(position, -0.5, 1.0);
}
"""
FRAGMENT = """#version 120
uniform sampler2D pattern;
uniform float stripes = 0.15;
varying vec3 shade;
varying vec2 uv;

void main() {
    float stripe = 1.0 - stripes * step(2.0, mod(gl_FragCoord.y, 4.0));
    gl_FragColor = vec4(shade * stripe, 1.0) * texture2D(pattern, uv);
}
"""
WIDTH, HEIGHT = 256, 256
ATTRIBUTES = {"position": [(0, 0.9), (-0.9, -0.9), (0.9, -0.9)], "color": [(1, 0, 0), (0, 1, 0), (0, 0, 1)]}
IDENTITY = [(1, 0, 0, 0), (0, 1, 0, 0), (0, 0, 1, 0), (0, 0, 0, 1)]
CHECKERS = bytes([255] * 4 + [190, 190, 190, 255] * 2 + [255] * 4)

program = shadeloom.link(vert=VERTEX, frag=FRAGMENT).webgpu(height=HEIGHT)
device = wgpu.gpu.request_adapter_sync().request_device_sync()

# The pipeline needs nothing but what `webgpu` returned.
layouts = [device.create_bind_group_layout(entries=entries) for entries in program.bind_group_layouts]
vertex, fragment = (
    {"module": device.create_shader_module(code=output.code), "entry_point": output.entry}
    for output in program.outputs.values()
)
pipeline = device.create_render_pipeline(
    layout=device.create_pipeline_layout(bind_group_layouts=layouts),
    vertex={**vertex, "buffers": program.vertex_buffers},
    fragment={**fragment, "targets": [{"format": "rgba8unorm"}]},
    primitive={"front_face": program.front_face, "cull_mode": "back"},
)

# Data goes in by the names of the source. `stripes` keeps its initial value.
block, pattern = program.uniform_block, program.reflection.textures["pattern"]
uniforms = device.create_buffer_with_data(data=block.pack(transform=IDENTITY), usage="UNIFORM")
texture = device.create_texture(size=(2, 2, 1), format="rgba8unorm", usage="TEXTURE_BINDING|COPY_DST")
device.queue.write_texture({"texture": texture}, CHECKERS, {"bytes_per_row": 8}, (2, 2, 1))
sampler = device.create_sampler(address_mode_u="repeat", address_mode_v="repeat")
resources = {block.binding: uniforms, pattern.binding: texture.create_view(), pattern.sampler.binding: sampler}
entries = [{"binding": binding, "resource": resource} for binding, resource in resources.items()]
group = device.create_bind_group(layout=layouts[0], entries=entries)

inputs = sorted(program.reflection.inputs.values(), key=lambda input: input.location)
numbers = [number for corner in range(3) for input in inputs for number in ATTRIBUTES[input.source_name][corner]]
vertices = device.create_buffer_with_data(data=struct.pack(f"{len(numbers)}f", *numbers), usage="VERTEX")

size = (WIDTH, HEIGHT, 1)
target = device.create_texture(size=size, format="rgba8unorm", usage="RENDER_ATTACHMENT|COPY_SRC")
attachment = {"view": target.create_view(), "clear_value": (0, 0, 0, 1), "load_op": "clear", "store_op": "store"}
commands = device.create_command_encoder()
drawing = commands.begin_render_pass(color_attachments=[attachment])
drawing.set_pipeline(pipeline)
drawing.set_bind_group(0, group)
drawing.set_vertex_buffer(0, vertices)
drawing.draw(3)
drawing.end()
device.queue.submit([commands.finish()])

pixels = device.queue.read_texture({"texture": target}, {"bytes_per_row": 4 * WIDTH}, size)
path = sys.argv[1] if len(sys.argv) > 1 else "triangle.png"
Image.frombytes("RGBA", (WIDTH, HEIGHT), bytes(pixels)).save(path)
print(f"wrote {path}")
