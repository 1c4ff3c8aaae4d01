"""Draws a textured triangle and runs a compute shader through SDL3's GPU API, from GLSL that knows nothing of SDL.

Run it as `python examples/sdl3/run.py`. It needs SDL3 and a Vulkan driver, but no window.
"""

from array import array
from pathlib import Path

from gpu import COMPUTE_READ, COMPUTE_WRITE, SAMPLED, VERTICES, Gpu, Stage

import shadeloom

HERE = Path(__file__).parent
SIDE = 8
LETTERS = {(255, 0, 0): "R", (0, 255, 0): "G", (0, 0, 255): "B", (0, 0, 0): "."}


def with_uniforms(output: shadeloom.Output, **values: object) -> Stage:
    """The loose uniforms of a stage are its one uniform buffer."""
    (block,) = [block for block in output.reflection.blocks.values() if block.kind == "uniform"]
    return Stage(output, uniforms=[block.pack(values)])


def draw_triangle(gpu: Gpu) -> None:
    outputs = shadeloom.link(HERE / "triangle.vert", HERE / "triangle.frag").compile("spirv", preset="sdl3")
    vertex = with_uniforms(outputs["vert"], turn=[(0, 1), (-1, 0)])  # a quarter turn to the left
    fragment = with_uniforms(outputs["frag"], tint=(1, 1, 0, 1))  # takes the blue out
    magenta, cyan = [255, 0, 255, 255], [0, 255, 255, 255]
    fragment.sampled = [gpu.texture(2, SAMPLED, bytes(magenta + cyan + magenta + cyan))]
    corners = array("f", [-1, -1, 0, 0, 1.1, -1, 1.05, 0, -1, 1.1, 0, 1.05])  # x, y, u, v
    pixels = gpu.draw(vertex, fragment, gpu.buffer(VERTICES, corners.tobytes()), [2, 2], SIDE)
    letters = [LETTERS.get((pixels[at], pixels[at + 1], pixels[at + 2]), "?") for at in range(0, len(pixels), 4)]
    for row in range(SIDE):
        print("".join(letters[row * SIDE : (row + 1) * SIDE]))


def scale_numbers(gpu: Gpu) -> None:
    stage = with_uniforms(shadeloom.compile(HERE / "scale.comp", preset="sdl3"), gain=2.5)
    stage.buffers = [gpu.buffer(COMPUTE_READ, array("f", range(8)).tobytes())]
    results = gpu.buffer(COMPUTE_WRITE, bytes(32))
    gpu.dispatch(stage, 2, buffers=[results])
    print(array("f", gpu.read(results)).tolist())


if __name__ == "__main__":
    device = Gpu()
    draw_triangle(device)
    scale_numbers(device)
