"""Makes up what a fragment shader needs: a vertex shader in each language, uniforms and textures."""

import random
import re
import struct
from collections.abc import Mapping
from dataclasses import dataclass

from tools.oracles.jobs import Image, Sampler

SIDE = 48
TRIANGLE: list[tuple[float, ...]] = [(-1, -1), (3, -1), (-1, 3)]

TEXTURE_SIDE = 8
# Of each component, along X and Y. Round numbers would put whole rows of pixels right on the edges of a `floor`.
_SLOPES = [(0.461783, 0.021317), (0.029471, 0.452931), (0.203719, -0.248657), (-0.103391, 0.151273)]
_VARYING = re.compile(
    r"(?P<layout>layout *\([^)]*\) *)?(?P<interpolation>flat |noperspective |smooth )?\b(?:in|varying) +"
    r"(?:(?:high|medium|low)p +)?(?P<type>float|u?int|[iu]?vec\d) +(?P<name>\w+) *;"
)
_INTERPOLATIONS = {"flat ": "@interpolate(flat)", "noperspective ": "@interpolate(linear)"}
_SIZE_NAMES = re.compile("resolution|screen|width|height|size", re.IGNORECASE)


@dataclass(frozen=True)
class Uniform:
    """An active uniform, as OpenGL lists it. `kind` is "f", "i", "I", "bool", "sampler2D", or else empty."""

    name: str
    kind: str
    rows: int
    columns: int
    length: int  # 1 unless it is an array.


@dataclass(frozen=True)
class Varying:
    name: str
    type: str
    layout: str
    interpolation: str

    @property
    def size(self) -> int:
        return int(self.type[-1]) if "vec" in self.type else 1

    @property
    def components(self) -> str:
        """In the syntax that both languages share. Flat ones are constant, as the APIs take different vertices."""
        chance = random.Random(self.name)
        if self.interpolation == "flat ":
            return ", ".join(str(chance.randint(1, 3)) for _ in range(self.size))
        slopes = _SLOPES[: self.size]
        return ", ".join(f"{chance.uniform(0.49, 0.51):.7f} + p.x * {x} + p.y * {y}" for x, y in slopes)


def varyings_of(fragment: str) -> dict[str, Varying]:
    matches = _VARYING.finditer(re.sub(r"(?s)//[^\n]*|/\*.*?\*/", "", fragment))
    return {m["name"]: Varying(m["name"], m["type"], m["layout"] or "", m["interpolation"] or "") for m in matches}


def glsl_vertex_shader(fragment: str, varyings: Mapping[str, Varying]) -> str:
    version = re.search(r"(?m)^\s*# *version +(\d+)( +\w+)?", fragment)
    incoming, outgoing = ("in", "out") if version and int(version[1]) >= 130 else ("attribute", "varying")
    lines = [version[0].strip() if version else "", f"{incoming} vec2 p;"]
    lines += [f"{each.layout}{each.interpolation}{outgoing} {each.type} {each.name};" for each in varyings.values()]
    lines += ["void main() {", "gl_Position = vec4(p, 0.0, 1.0);"]
    lines += [f"{each.name} = {each.type}({each.components});" for each in varyings.values()]
    return "\n".join([*lines, "}"])


def wgsl_vertex_shader(varyings: Mapping[int, Varying]) -> str:
    """Z is where OpenGL's 0 lands, and Y is negated so that the rows come in OpenGL's order."""
    members, values = ["@builtin(position) position: vec4f"], ["vec4f(p.x, -p.y, 0.5, 1)"]
    for location, varying in varyings.items():
        letter = varying.type[0] if varying.type[0] in "iu" else "f"
        type = f"vec{varying.size}{letter}" if varying.size > 1 else f"{letter}32"
        members.append(f"@location({location}) {_INTERPOLATIONS.get(varying.interpolation, '')} at{location}: {type}")
        values.append(f"{type}({varying.components})")
    return f"""struct Varyings {{ {", ".join(members)} }}
@vertex fn main(@location(0) p: vec2f) -> Varyings {{ return Varyings({", ".join(values)}); }}"""


def uniform_value(uniform: Uniform, element: int, seed: int) -> list[bytes]:
    """Its columns. Matrices are near the identity, integers are small, and sizes are those of the picture."""
    chance = random.Random(f"{seed} {uniform.name} {element}")

    def number(column: int, row: int) -> float:
        if uniform.kind != "f":
            return 1 if seed == 0 else chance.randint(0, 1 if uniform.kind == "bool" else 4)
        if uniform.columns > 1:
            return (row == column) + chance.uniform(-0.2, 0.2)
        return SIDE if seed % 2 == 0 and _SIZE_NAMES.search(uniform.name) else chance.uniform(0.15, 0.95)

    packing = struct.Struct(f"<{uniform.rows}{uniform.kind.replace('bool', 'I')}")
    return [packing.pack(*(number(column, row) for row in range(uniform.rows))) for column in range(uniform.columns)]


def texture(name: str) -> Image:
    chance = random.Random(name)
    texels = [chance.uniform(0.05, 1) for _ in range(4 * TEXTURE_SIDE**2)]
    size = (TEXTURE_SIDE, TEXTURE_SIDE, 1)
    return Image([struct.pack(f"<{len(texels)}f", *texels)], size, sampler=Sampler(linear=True))
