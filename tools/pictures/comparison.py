"""Draws one fragment shader both ways, and judges the two pictures."""

import atexit
import math
import re
from enum import Enum
from functools import cache
from typing import Any

import shadeloom
from tools.child import Child, ChildDied
from tools.oracles import Refused, naga
from tools.oracles.jobs import Draw, GlDraw
from tools.pictures import scene
from tools.pictures.scene import SIDE, TRIANGLE, Uniform, Varying
from tools.webgpu_host import Host

TOLERANCE = 1 / 512  # Half a step of an 8-bit picture; relative, for values above 1.
_CLOSE_SHARE = 0.02
SEEDS = 4
FEWEST_COLOURS = 16


class Verdict(Enum):
    SAME = "every channel of every pixel agrees within 1/512"
    CLOSE = "all but 2% of the pixels do, as when rounding puts some on the other side of a step"
    DIFFERENT = "more pixels differ, or wgpu refuses the WGSL"
    FLAT = f"the GLSL draws fewer than {FEWEST_COLOURS} colours"
    UNTRIED = "Mesa refuses the text, or it needs more than plain uniforms and 2D textures, or has no one RGBA output"
    REFUSED = "shadeloom refuses it"


class _Untried(Exception):
    pass


def compare(fragment: str) -> tuple[Verdict, str]:
    if re.search(r"# *include", fragment):
        return Verdict.UNTRIED, "OpenGL reads no included files"
    varyings = scene.varyings_of(fragment)
    vertex = scene.glsl_vertex_shader(fragment, varyings)
    try:
        uniforms: list[Uniform] = mesa().call("tools.pictures.mesa:active_uniforms", vertex, fragment)
        output = shadeloom.compile(fragment, "wgsl", stage="frag")
        _check_interface(output, varyings, uniforms)
        for seed in range(SEEDS):
            expected = _draw_glsl(vertex, fragment, uniforms, seed)
            if colour_count(expected) >= FEWEST_COLOURS:
                break
        else:
            return Verdict.FLAT, f"with each of {SEEDS} sets of uniforms"
    except (Refused, ChildDied, _Untried) as reason:
        return Verdict.UNTRIED, str(reason)
    except shadeloom.Error as error:
        return Verdict.REFUSED, error.diagnostics[0].message
    try:
        return judge(expected, _draw_wgsl(output, varyings, uniforms, seed))
    except Refused as refusal:
        return Verdict.DIFFERENT, " ".join(str(refusal).split())


def judge(expected: list[float], actual: list[float]) -> tuple[Verdict, str]:
    pairs = zip(_pixels(expected), _pixels(actual), strict=True)
    wrong = sum(not all(map(_agree, theirs, ours)) for theirs, ours in pairs)
    total = len(expected) // 4
    verdict = Verdict.SAME if not wrong else Verdict.CLOSE if wrong <= _CLOSE_SHARE * total else Verdict.DIFFERENT
    return verdict, f"{wrong} of {total} pixels differ"


def _agree(theirs: float, ours: float) -> bool:
    return math.isclose(theirs, ours, rel_tol=TOLERANCE, abs_tol=TOLERANCE) or (math.isnan(theirs) and math.isnan(ours))


def colour_count(channels: list[float]) -> int:
    finite = [pixel for pixel in _pixels(channels) if all(map(math.isfinite, pixel))]
    return len({tuple(round(channel, 2) for channel in pixel) for pixel in finite})


def _pixels(channels: list[float]) -> list[tuple[float, ...]]:
    return [tuple(channels[start : start + 4]) for start in range(0, len(channels), 4)]


def _check_interface(output: Any, varyings: dict[str, Varying], uniforms: list[Uniform]) -> None:
    reflection = output.reflection
    if any(not each.kind or (each.kind == "sampler2D" and each.length > 1) for each in uniforms):
        raise _Untried("a uniform is of a kind that is not made up")
    if reflection.images or any(not each.source_name.startswith("gl_Default") for each in reflection.blocks.values()):
        raise _Untried("it has blocks or images")
    if any(each.source_name not in varyings for each in reflection.inputs.values()):
        raise _Untried("an input is of a kind that is not made up")
    if len(reflection.outputs) != 1 or not re.search(
        r"struct FragmentOutput {\s+@location\(0\) \w+: vec4f", output.code
    ):
        raise _Untried("it does not write one vec4")
    if any(not type.startswith("2d<f32>") for type in re.findall(r"var \w+: texture_(.*);", output.code)):
        raise _Untried("a texture is of a kind that is not made up")


def _draw_glsl(vertex: str, fragment: str, uniforms: list[Uniform], seed: int) -> list[float]:
    job = GlDraw(vertex=vertex, fragment=fragment, size=(SIDE, SIDE), attributes={"p": TRIANGLE})
    for uniform in uniforms:
        if uniform.kind == "sampler2D":
            job.textures[uniform.name] = scene.texture(uniform.name)
        else:
            elements = [scene.uniform_value(uniform, element, seed) for element in range(uniform.length)]
            job.uniforms[uniform.name] = b"".join(column for columns in elements for column in columns)
    pixels: list[float] = mesa().call("tools.oracles.opengl:draw", job)
    return pixels


def _draw_wgsl(output: Any, varyings: dict[str, Varying], uniforms: list[Uniform], seed: int) -> list[float]:
    values = {
        f"{uniform.name}[{element}]": scene.uniform_value(uniform, element, seed)
        for uniform in uniforms
        if uniform.kind != "sampler2D"
        for element in range(uniform.length)
    }
    textures = {each.source_name: [scene.texture(each.source_name)] for each in output.reflection.textures.values()}
    inputs = output.reflection.inputs.values()
    vertex = scene.wgsl_vertex_shader({each.location: varyings[each.source_name] for each in inputs})
    job = Draw(stages={"vert": vertex.encode()}, size=(SIDE, SIDE), attributes={0: TRIANGLE})
    Host(job, uniforms=values, textures=textures).add_stage("frag", output)
    return naga.run(job).pixels


@cache
def mesa() -> Child:
    """On a processor that it takes to lack 16-bit floats, llvmpipe gives `mediump` 32 bits, as WGSL does."""
    environment = {"MESA_SHADER_CACHE_DISABLE": "true", "LIBGL_ALWAYS_SOFTWARE": "true"}
    child = Child({**environment, "GALLIUM_OVERRIDE_CPU_CAPS": "sse4.1"}, seconds=20)
    atexit.register(child.close)
    return child
