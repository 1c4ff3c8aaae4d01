"""`Program.webgpu`."""

import os
import struct
import subprocess
import sys
from pathlib import Path

import pytest

import shadeloom
from tests.support import casefile
from tools.pictures.comparison import Verdict
from tools.pictures.programs import compare_program

VERTEX = """#version 330
layout(location = 2) in vec3 position; in uvec2 index; in float unread;
uniform float scale = 2.0;
void main() { gl_Position = vec4(position * scale, index.x); }
"""
FRAGMENT = """#version 330
uniform sampler2DShadow shadows; uniform isampler2DArray ids; uniform sampler2D unused;
out vec4 color;
void main() { color = vec4(texture(shadows, gl_FragCoord.xyz)) + vec4(texelFetch(ids, ivec3(0), 0)); }
"""


@casefile.parametrize(Path(__file__).parent / "webgpu.test")
def test_draws_what_opengl_draws(case, llvmpipe, naga, tint):
    vertex, fragment = (case.text + case.section(stage).text for stage in ("vert", "frag"))
    verdict, detail = compare_program(vertex, fragment)
    assert verdict is Verdict.SAME, detail
    for output in shadeloom.link(vert=vertex, frag=fragment).webgpu().outputs.values():
        assert tint.check(output.code) is None


def test_descriptors():
    gpu = shadeloom.link(VERTEX, FRAGMENT, bindings={"ids": (1, 0)}).webgpu(height=480)
    texture = {"sample_type": "depth", "view_dimension": "2d", "multisampled": False}
    layers = {"sample_type": "sint", "view_dimension": "2d-array", "multisampled": False}
    assert gpu.bind_group_layouts == [
        [
            {"binding": 0, "visibility": 3, "buffer": {"type": "uniform"}},
            {"binding": 1, "visibility": 2, "texture": texture},
            {"binding": 101, "visibility": 2, "sampler": {"type": "comparison"}},
        ],
        [
            {"binding": 0, "visibility": 2, "texture": layers},
            {"binding": 100, "visibility": 2, "sampler": {"type": "non-filtering"}},
        ],
    ]
    attributes = [
        {"format": "uint32x2", "offset": 0, "shader_location": 0},
        {"format": "float32x3", "offset": 8, "shader_location": 2},
    ]
    assert gpu.vertex_buffers == [{"array_stride": 20, "step_mode": "vertex", "attributes": attributes}]
    assert gpu.default_bytes == struct.pack("<4f", 2, 480, 0, 0)
    assert gpu.warnings == []


def test_only_the_screen_needs_a_height():
    program = shadeloom.link(VERTEX, FRAGMENT)
    assert [each.code for each in program.webgpu().warnings] == ["framebuffer-height"]
    assert "gl_FramebufferHeight" not in program.webgpu(draw_to="texture").uniform_block.members


def test_a_compute_program():
    gpu = shadeloom.link(
        comp="""#version 430
            layout(local_size_x = 1) in;
            readonly buffer In { vec4 a[]; }; buffer Out { vec4 b[]; }; layout(rgba8) writeonly uniform image2D picture;
            void main() { b[0] = a[0]; imageStore(picture, ivec2(0), a[1]); }"""
    ).webgpu()
    image = {"access": "write-only", "format": "rgba8unorm", "view_dimension": "2d"}
    assert gpu.bind_group_layouts == [
        [
            {"binding": 0, "visibility": 4, "buffer": {"type": "read-only-storage"}},
            {"binding": 1, "visibility": 4, "buffer": {"type": "storage"}},
            {"binding": 2, "visibility": 4, "storage_texture": image},
        ]
    ]


def test_the_example(naga, lavapipe, tmp_path):
    from PIL import Image

    script = Path(__file__).parents[2] / "examples" / "opengl_to_webgpu.py"
    subprocess.run([sys.executable, script, tmp_path / "out.png"], env=os.environ | lavapipe.environment(), check=True)
    picture = Image.open(tmp_path / "out.png")
    assert len(picture.getcolors(1 << 24)) > 100
    # The triangle points up, and its top corner is red.
    width, height = picture.size
    red, green, blue, _ = picture.getpixel((width // 2, height // 4))
    assert red > max(green, blue)
    assert picture.getpixel((width // 4, height // 4))[:3] == (0, 0, 0)


@pytest.mark.parametrize("options", [{"draw_to": "window"}, {"height": 0}, {"flip_y": True}])
def test_meaningless_options(options):
    with pytest.raises(ValueError, match="bad-option"):
        shadeloom.link(VERTEX, FRAGMENT).webgpu(**options)


def test_stages_share_a_buffer_that_neither_writes():
    start = "#version 430\nbuffer Data { vec4 a[]; };\n"
    vertex = start + "void main() { gl_Position = a[0]; }"
    gpu = shadeloom.link(vert=vertex, frag=start + "out vec4 c; void main() { c = a[a.length() - 1]; }").webgpu()
    assert gpu.bind_group_layouts == [[{"binding": 0, "visibility": 3, "buffer": {"type": "read-only-storage"}}]]
    with pytest.raises(shadeloom.UnsupportedError, match="webgpu-lacks-shared-binding"):
        shadeloom.link(vert=vertex, frag=start + "void main() { a[0].x = 1.0; }").webgpu()
