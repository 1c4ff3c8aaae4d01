"""The half-pixel offset, the alpha test and attribute swizzles, for sources that are not Direct3D 9."""

import struct

import pytest

import shadeloom
from tools.oracles.jobs import Buffer, Draw, Slot

VERTEX = """#version 450
layout(location = 0) in vec4 corner;
layout(location = 1) in vec4 tint;
layout(location = 0) out vec4 shown;
void main() {
    gl_Position = corner;
    shown = vec4(tint.x, tint[int(corner.w)], tint.zw * 1.0);
}
"""
FRAGMENT = """#version 450
layout(location = 0) in vec4 shown;
out vec4 color;
void main() {
    color = shown;
    if (shown.w > 0.6) return;
    color.x += 0.0;
}
"""
CORNERS = [(-1, -1, 0, 1), (3, -1, 0, 1), (-1, 3, 0, 1)]


def draw(lavapipe, tint, vertex, fragment, resources):
    stages = {"vert": vertex.code, "frag": fragment.code}
    return lavapipe.run(
        Draw(stages=stages, size=(1, 1), attributes={0: CORNERS, 1: [tint] * 3}, resources=resources)
    ).pixels


@pytest.mark.parametrize(
    ("comparison", "passing"),
    [
        *[("never", []), ("less", [0.25]), ("equal", [0.5]), ("less_equal", [0.25, 0.5]), ("greater", [0.75])],
        *[("not_equal", [0.25, 0.75]), ("greater_equal", [0.5, 0.75]), ("always", [0.25, 0.5, 0.75])],
    ],
)
def test_alpha_test(lavapipe, comparison, passing):
    vertex = shadeloom.compile(VERTEX, stage="vert")
    fragment = shadeloom.compile(FRAGMENT, stage="frag", alpha_test=comparison)
    blocks = list(fragment.reflection.blocks.values())
    expected = [] if comparison in ("never", "always") else ["alpha_reference"]
    assert [member.name for block in blocks for member in block.members] == expected
    resources = {
        Slot(block.set, block.binding): Buffer(struct.pack("<4f", 0.5, 0, 0, 0), "uniform") for block in blocks
    }
    drawn = [draw(lavapipe, (1, 1, 1, alpha), vertex, fragment, resources)[3] for alpha in (0.25, 0.5, 0.75)]
    assert [alpha for alpha in drawn if alpha] == passing


def test_swizzle_of_whole_loads_and_components(lavapipe):
    vertex = shadeloom.compile(VERTEX, stage="vert", attribute_swizzles={"tint": "gbar"})
    assert draw(lavapipe, (1, 2, 3, 4), vertex, shadeloom.compile(FRAGMENT, stage="frag"), {}) == [2, 3, 4, 1]


def test_a_swizzle_needs_an_input_with_those_components():
    output = shadeloom.compile(VERTEX, stage="vert", attribute_swizzles={"tnit": "bgra"})
    assert [warning.code for warning in output.warnings] == ["unused-option"]
    with pytest.raises(shadeloom.CompileError, match="cannot take the swizzle"):
        source = "#version 450\nin vec2 at; void main() { gl_Position = at.xyxy; }"
        shadeloom.compile(source, stage="vert", attribute_swizzles={"at": "bgra"})


def test_each_option_changes_only_its_stage():
    vertex = shadeloom.compile(VERTEX, "glsl", stage="vert", half_pixel=True, alpha_test="less")
    fragment = shadeloom.compile(FRAGMENT, "glsl", stage="frag", half_pixel=True, attribute_swizzles={"shown": "bgra"})
    assert list(vertex.reflection.uniforms) == ["viewport_size"]
    assert fragment.code == shadeloom.compile(FRAGMENT, "glsl", stage="frag").code
