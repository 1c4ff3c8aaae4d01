"""Makes up what a whole program draws: its vertices, uniforms and textures. Each depends only on a name and a seed."""

import random
import re
import struct
from collections.abc import Sequence

from tools.pictures import scene

# Two triangles that face opposite ways, partly nearer than WebGPU's own clip space goes. There is no depth test: a
# program for flat shapes puts both in one plane, where rounding would decide it.
POSITIONS = [
    (-0.913, -0.827, -0.71, 1.0),
    (0.871, -0.643, 0.43, 1.0),
    (-0.219, 0.937, 0.17, 1.0),
    (-0.779, 0.391, 0.59, 1.0),
    (0.893, 0.757, -0.23, 1.0),
    (0.311, -0.919, -0.47, 1.0),
]

_POSITION_NAME = re.compile("pos|vert$|vertex$", re.IGNORECASE)


def attribute(name: str, column: int | None, is_integer: bool) -> list[Sequence[float]]:
    """Four components for each vertex. The columns of a matrix are near those of the identity."""
    chance = random.Random(f"{name} {column}")
    if is_integer:
        return [[1] * 4] * len(POSITIONS)
    if column is not None:
        return [[(row == column) + chance.uniform(-0.1, 0.1) for row in range(4)]] * len(POSITIONS)
    if _POSITION_NAME.search(name):
        return list(POSITIONS)
    return [[chance.uniform(0.05, 0.95) for _ in range(4)] for _ in POSITIONS]


def uniform(name: str, element: int, kind: str, rows: int, columns: int, seed: int) -> list[tuple[float, ...]]:
    """Its columns. `kind` is as `scene.Uniform` has it."""
    packed = scene.uniform_value(scene.Uniform(name, kind, rows, columns, 1), element, seed)
    return [struct.unpack(f"<{rows}{kind.replace('bool', 'I')}", column) for column in packed]


def texels(name: str, layers: int) -> bytes:
    """RGBA floats."""
    return b"".join(scene.texture(f"{name} {layer}").levels[0] for layer in range(layers))
