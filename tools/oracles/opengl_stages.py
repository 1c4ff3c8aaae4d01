"""Runs one vertex or fragment shader by itself in llvmpipe's child process, and gives back what it wrote."""

import random
from array import array
from dataclasses import dataclass, field
from typing import Any

import moderngl

from tools.oracles import Refused
from tools.oracles.opengl import open_context, releasing

PICTURE_SIZE = 8
VERTEX_COUNT = 16
_TEXTURE_SIZE = 4
_UNDRAWN = -7.0


@dataclass
class StageRun:
    """Whatever is named here and is not in the program is ignored.

    A fragment shader comes with a vertex shader whose one attribute is the `vec2 corner`. A vertex shader has
    `attributes`, each with a `vec4` for every vertex, and the `outputs` to capture, which are each a `vec4`.
    """

    vertex: str
    fragment: str | None = None
    uniforms: dict[str, bytes] = field(default_factory=dict)
    blocks: dict[str, bytes] = field(default_factory=dict)
    textures: dict[str, tuple[str, int]] = field(default_factory=dict)  # The shape, and the seed of the texels.
    attributes: dict[str, list[float]] = field(default_factory=dict)
    outputs: list[str] = field(default_factory=list)
    targets: int = 1


def run(job: StageRun) -> list[float]:
    """The outputs of each vertex in turn, or the pixels of each render target in turn."""
    context, _ = open_context()
    with releasing() as owned:
        try:
            program = owned(context.program(job.vertex, job.fragment, varyings=job.outputs))
        except moderngl.Error as error:
            raise Refused(" ".join(str(error).split())) from None
        _bind(context, program, job, owned)
        colors = [owned(context.texture((PICTURE_SIZE,) * 2, 4, dtype="f4")) for _ in range(job.targets)]
        framebuffer = owned(context.framebuffer(colors))
        framebuffer.use()
        if job.fragment is None:
            return _capture(context, program, job, owned)
        framebuffer.clear(*[_UNDRAWN] * 4)
        corners = owned(context.buffer(array("f", [-1, -1, 3, -1, -1, 3])))
        owned(context.vertex_array(program, corners, "corner")).render()
        return [number for color in colors for number in array("f", color.read())]


def _bind(context: Any, program: Any, job: StageRun, owned: Any) -> None:
    for name, data in job.uniforms.items():
        if (uniform := program.get(name, None)) is not None:
            uniform.write(data[: 4 * uniform.array_length * uniform.dimension])
    for binding, (name, data) in enumerate(job.blocks.items()):
        if (block := program.get(name, None)) is not None:
            block.binding = binding
            owned(context.buffer(data)).bind_to_uniform_block(binding)
    for unit, (name, (shape, seed)) in enumerate(job.textures.items()):
        if (uniform := program.get(name, None)) is not None:
            owned(_texture(context, shape, seed)).use(unit)
            uniform.value = unit


def _texture(context: Any, shape: str, seed: int) -> Any:
    layers = {"2d": 1, "cube": 6, "3d": _TEXTURE_SIZE}[shape]
    chance = random.Random(seed)
    data = array("f", [chance.random() for _ in range(4 * _TEXTURE_SIZE**2 * layers)])
    make = {"2d": context.texture, "cube": context.texture_cube, "3d": context.texture3d}[shape]
    return make((_TEXTURE_SIZE,) * (3 if shape == "3d" else 2), 4, data, dtype="f4")


def _capture(context: Any, program: Any, job: StageRun, owned: Any) -> list[float]:
    content = [
        (owned(context.buffer(array("f", values))), "4f", name)
        for name, values in job.attributes.items()
        if program.get(name, None) is not None
    ]
    captured = owned(context.buffer(reserve=16 * len(job.outputs) * VERTEX_COUNT))
    owned(context.vertex_array(program, content)).transform(captured, moderngl.POINTS, VERTEX_COUNT)
    return list(array("f", captured.read()))
