"""Draws the corpus's fragment shaders in the executor and on llvmpipe, and counts the pictures that agree.

Mesa compiles the text of OpenGL shaders and Shadertoy files itself. Vulkan shaders reach it as glslang's SPIR-V,
through lavapipe. Both sides get the same made-up uniforms, textures and varyings. A flat picture shows nothing and does
not count. Shaders that make noise from the last bits of a sine differ, as do those that use undefined values: for
these, what the checked mode finds is shown. Exits with 1 if too few are the same.
"""

import argparse
import json
import re
import sys
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

import shadeloom
from tools import corpus
from tools.child import ChildDied
from tools.oracles import Missing, Refused, glslang, lavapipe, llvmpipe
from tools.oracles.jobs import Buffer, Draw, GlDraw, Image, Sampler, Slot
from tools.pictures import scene
from tools.pictures.comparison import FEWEST_COLOURS, SEEDS, Verdict, colour_count, judge, mesa
from tools.pictures.scene import SIDE, TRIANGLE, Uniform, Varying
from tools.table import format_table

LEAST_SAME = 30

_TOY_UNIFORMS = "vec3 iResolution, float iTime, float iTimeDelta, int iFrame, vec4 iMouse, vec4 iDate"
_TOY_MAIN = "out vec4 toyOutput;\nvoid main() { vec4 c = vec4(0.0); mainImage(c, gl_FragCoord.xy); toyOutput = c; }"
_LAYERS = {"2d": 1, "2d_array": 3, "3d": 1, "cube": 6, "cube_array": 12}
_RUNTIME_LENGTH = 64


class _Trial(NamedTuple):
    """How to draw on llvmpipe, bottom row first, and the keywords of `render` that mean the same."""

    draw: Callable[[], list[float]]
    keywords: dict[str, Any]


class _Untried(Exception):
    pass


def compare(path: Path, is_vulkan: bool, is_toy: bool, optimize: bool = False) -> tuple[Verdict, str]:
    text = path.read_text(encoding="utf-8-sig", errors="replace")
    if re.search(r"# *include", text):
        return Verdict.UNTRIED, "it includes files"
    try:
        shader = shadeloom.load(path, stage="frag")
    except shadeloom.Error as error:
        return Verdict.UNTRIED, f"it cannot be read: {error.diagnostics[0].message}"
    try:
        varyings = _varyings(shader, text)
        if shader.reflection.blocks and not is_vulkan:
            raise _Untried("it has blocks, which are made up only for Vulkan")
        trials = _vulkan_trials(shader, text, varyings) if is_vulkan else _opengl_trials(text, varyings, is_toy)
        for trial in trials:
            expected = trial.draw()
            if colour_count(expected) >= FEWEST_COLOURS:
                break
        else:
            return Verdict.FLAT, f"with each of {SEEDS} sets of uniforms"
        inputs = {name: _varying_values(varying)[:: 1 if is_vulkan else -1] for name, varying in varyings.items()}
        render = partial(shader.render, SIDE, SIDE, inputs=inputs, **trial.keywords)
        picture = render(optimize=optimize)
    except (Refused, ChildDied, _Untried) as reason:
        return Verdict.UNTRIED, " ".join(str(reason).split())
    except shadeloom.Error as error:
        return Verdict.REFUSED, error.diagnostics[0].message
    verdict, detail = judge(expected, picture[:: 1 if is_vulkan else -1].ravel().tolist())
    if verdict is Verdict.DIFFERENT:
        try:
            render(checked=True)
        except shadeloom.CompileError as error:
            detail += f"; line {error.diagnostics[0].line}: {error.diagnostics[0].message}"
    return verdict, detail


def _varyings(shader: shadeloom.Shader, text: str) -> dict[str, Varying]:
    reflection, declared = shader.reflection, scene.varyings_of(text)
    if any(name not in declared for name in reflection.inputs):
        raise _Untried("an input is of a kind that is not made up")
    firsts = [each for each in reflection.outputs.values() if not each.location]
    if len(firsts) != 1 or firsts[0].type.name != "vec4":
        raise _Untried("its first output is not one vec4")
    if reflection.images:
        raise _Untried("it has images")
    if "gl_PointCoord" in text:
        raise _Untried("it is for points")
    return {name: declared[name] for name in reflection.inputs}


def _varying_values(varying: Varying) -> Any:
    """What the made-up vertex shader gives each pixel, from the row at y = -1."""
    y, x = (np.indices((SIDE, SIDE)) + 0.5) / SIDE * 2 - 1
    components = []
    for component in varying.components.split(","):
        start, along_x, along_y = [*map(float, re.findall(r"-?\d+\.?\d*", component)), 0, 0][:3]
        components.append(start + along_x * x + along_y * y)
    return np.stack(components, axis=-1) if varying.size > 1 else components[0]


def _opengl_trials(text: str, varyings: dict[str, Varying], is_toy: bool) -> Iterator[_Trial]:
    if is_toy:
        uniforms = [*_TOY_UNIFORMS.split(", "), *[f"sampler2D iChannel{number}" for number in range(4)]]
        text = "\n".join(["#version 330", *[f"uniform {each};" for each in uniforms], text, _TOY_MAIN])
    if "origin_upper_left" in text:
        raise _Untried("its rows are not in OpenGL's order")
    vertex = scene.glsl_vertex_shader(text, varyings)
    active: list[Uniform] = mesa().call("tools.pictures.mesa:active_uniforms", vertex, text)
    if any(not each.kind or (each.kind == "sampler2D" and each.length > 1) for each in active):
        raise _Untried("a uniform is of a kind that is not made up")
    for seed in range(SEEDS):
        job = GlDraw(vertex=vertex, fragment=text, size=(SIDE, SIDE), attributes={"p": TRIANGLE})
        values, textures = {}, {}
        for uniform in active:
            if uniform.kind == "sampler2D":
                job.textures[uniform.name] = image = scene.texture(uniform.name)
                texels = np.frombuffer(image.levels[0], np.float32).reshape(*image.size[1::-1], 4)
                textures[uniform.name] = {"data": texels, "mipmaps": False, "flip": False}
            else:
                elements = [scene.uniform_value(uniform, element, seed) for element in range(uniform.length)]
                job.uniforms[uniform.name] = data = b"".join(column for columns in elements for column in columns)
                values[uniform.name] = np.frombuffer(data, uniform.kind.replace("bool", "I"))
        yield _Trial(partial(mesa().call, "tools.oracles.opengl:draw", job), {"uniforms": values, "textures": textures})


def _vulkan_trials(shader: shadeloom.Shader, text: str, varyings: dict[str, Varying]) -> Iterator[_Trial]:
    reflection = shader.reflection
    resources = [*reflection.blocks.values(), *reflection.textures.values()]
    if reflection.samplers or any(each.count != 1 for each in resources):
        raise _Untried("it has separate samplers, or arrays of resources")
    vertex = scene.glsl_vertex_shader("#version 450", varyings).replace("in vec2 p;", "layout(location = 0) in vec2 p;")
    stages = {"vert": glslang.compile(vertex.replace("0.0, 1.0);", "0.5, 1.0);", 1), "vert")}
    stages["frag"] = glslang.compile(text, "frag", "vulkan1.2")
    for seed in range(SEEDS):
        chance = np.random.default_rng(seed)
        job = Draw(stages=stages, size=(SIDE, SIDE), attributes={0: TRIANGLE})
        buffers, textures = {}, {}
        for name, block in reflection.blocks.items():
            is_open = any(member.type.is_unsized for member in block.members)
            data = np.zeros((), block.dtype_for(_RUNTIME_LENGTH if is_open else 0))
            _make_up(data, chance, seed)
            buffers[name] = bytearray(data.tobytes())
            if block.kind == "push_constant":
                job.push_constants = data.tobytes()
            else:
                job.resources[Slot(block.set or 0, block.binding or 0)] = Buffer(data.tobytes(), block.kind)
        for name, texture in reflection.textures.items():
            job.resources[Slot(texture.set or 0, texture.binding or 0)], textures[name] = _texture(texture, chance)
        yield _Trial(partial(_draw_on_lavapipe, job), {"buffers": buffers, "textures": textures})


def _draw_on_lavapipe(job: Draw) -> list[float]:
    return lavapipe.run(job).pixels


def _make_up(data: Any, chance: np.random.Generator, seed: int) -> None:
    for name in data.dtype.names or []:
        _make_up(data[name], chance, seed)
    if not data.dtype.names:
        is_float = data.dtype.kind == "f"
        data[...] = (
            chance.uniform(0.15, 0.95, data.shape) if is_float else chance.integers(seed == 0, 2 + seed, data.shape)
        )


def _texture(texture: Any, chance: np.random.Generator) -> tuple[Image, dict[str, Any]]:
    shape = texture.dim.lower() + "_array" * texture.arrayed
    if shape not in _LAYERS or texture.multisampled or texture.shadow or not texture.type.name.startswith("sampler"):
        raise _Untried("a texture is of a kind that is not made up")
    side, layers = scene.TEXTURE_SIDE, _LAYERS[shape]
    outer = [side] if shape == "3d" else [-1] * texture.arrayed + [6] * shape.startswith("cube")
    depth = side if shape == "3d" else 1
    texels = chance.uniform(0.05, 1, layers * depth * side * side * 4).astype(np.float32)
    image = Image([texels.tobytes()], (side, side, depth), shape=shape, layers=layers, sampler=Sampler(linear=True))
    return image, {"data": texels.reshape(*outer, side, side, 4), "mipmaps": False, "flip": False}


def _shaders(arguments: argparse.Namespace) -> Iterator[tuple[str, Path, str]]:
    """The name, the path and the dialect of each."""
    manifest = arguments.corpus / "glsl" / "manifest.jsonl"
    for row in corpus.read(manifest):
        if row.valid and row.stage == "frag" and not row.defines and corpus.is_selected(row, arguments):
            yield row.name, row.path, "OpenGL" if row.env == "opengl" else "Vulkan"
    for record in map(json.loads, manifest.read_text(encoding="utf-8").splitlines()):
        if record.get("shadertoy") and arguments.match in record["path"] and not (arguments.set or arguments.tier):
            yield record["path"], manifest.parent / record["path"], "Shadertoy"


def main(argv: Sequence[str] | None = None) -> int:
    parser = argparse.ArgumentParser(prog="python -m tools.conformance.executor", description=__doc__)
    corpus.add_arguments(parser)
    parser.add_argument("-O", dest="optimize", action="store_true", help="optimise before running")
    parser.add_argument("--least", type=int, default=LEAST_SAME, help=f"how many must be the same ({LEAST_SAME})")
    parser.add_argument("-v", "--verbose", action="store_true", help="list every shader with its verdict")
    arguments = parser.parse_args(argv)
    if not (arguments.corpus / "glsl" / "manifest.jsonl").is_file():
        parser.error(f"{arguments.corpus} has no glsl/manifest.jsonl")
    try:
        for oracle in (llvmpipe, lavapipe, glslang):
            oracle.probe()
    except Missing as reason:
        parser.error(str(reason))
    counts: dict[str, Counter[str]] = {}
    for name, path, dialect in _shaders(arguments):
        outcome, detail = "absent", ""
        if path.is_file():
            verdict, detail = compare(path, dialect == "Vulkan", dialect == "Shadertoy", arguments.optimize)
            outcome = verdict.name.lower()
        counts.setdefault(dialect, Counter())[outcome] += 1
        if arguments.verbose or outcome in ("close", "different", "refused"):
            print(f"{name}: {outcome}: {detail}", flush=True)
    total = counts["all"] = sum(counts.values(), Counter())
    outcomes = [*(verdict.name.lower() for verdict in Verdict), "absent"]
    lines = [[dialect, *(str(count[outcome]) for outcome in outcomes)] for dialect, count in counts.items()]
    print(format_table(["dialect", *outcomes], lines))
    return 0 if total["same"] >= arguments.least else 1


if __name__ == "__main__":
    sys.exit(main())
