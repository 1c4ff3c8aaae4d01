"""The executor beside llvmpipe, and beside the same arithmetic written directly in NumPy, on a 100-step ray marcher.

The marcher runs twice: with rays that stop when they hit or get far, and with every ray taking every step. The NumPy
version is written for speed: an array for each component, tiles that fit the cache, and stopped rays dropped. The three
take turns, and each keeps its best time. Times are of the processor, except llvmpipe's, which is on the clock and
includes compiling and reading back. Exits with 1 if the pictures differ or a target is missed.
"""

import argparse
import math
import resource
import struct
import sys
import time
from collections.abc import Callable, Sequence
from functools import partial
from typing import Any

import numpy as np

import shadeloom
from tools.oracles import Missing, llvmpipe
from tools.oracles.jobs import GlDraw
from tools.pictures.scene import TRIANGLE
from tools.table import format_table

Array = Any

STEPS = 100
MOST_SECONDS, MOST_MEGABYTES, MOST_RATIO = 10, 1000, 1.5
_TILE = 32_768
_MOST_DIFFERING = 0.01

VERTEX = "#version 330\nin vec2 p;\nvoid main() { gl_Position = vec4(p, 0.0, 1.0); }"
FRAGMENT = """#version 330
uniform vec2 size;
out vec4 colour;

float scene(vec3 p) {
    float ball = length(p - vec3(-1.2, 0.0, 0.0)) - 1.0;
    vec3 q = abs(p - vec3(1.3, -0.3, 0.0)) - 0.6;
    float box = length(max(q, 0.0)) - 0.1;
    float ring = length(vec2(length(p.xz) - 2.6, p.y + 0.8)) - 0.2;
    float ground = p.y + 1.0 + 0.05 * sin(2.0 * p.x) * sin(2.0 * p.z);
    return min(min(ball, box), min(ring, ground));
}

void main() {
    vec3 origin = vec3(0.0, 0.6, 5.0);
    vec3 ray = normalize(vec3((2.0 * gl_FragCoord.xy - size) / size.y, -1.8));
    float t = 0.0;
    for (int i = 0; i < %(steps)d; i++) {
        float d = scene(origin + t * ray);
        %(step)s
    }
    vec3 p = origin + t * ray;
    float light = clamp((scene(p + vec3(0.06, 0.07, 0.04)) - scene(p)) * 10.0, 0.0, 1.0);
    colour = vec4(mix(vec3(0.9, 0.7, 0.5) * light, vec3(0.5, 0.6, 0.8), min(t / 20.0, 1.0)), 1.0);
}
"""
_STEP = {True: "if (d < 0.001 || t > 20.0) break; t += d;", False: "t = min(t + d, 20.0);"}


def _scene(x: Array, y: Array, z: Array) -> Array:
    across = x + 1.2
    ball = np.sqrt(across * across + y * y + z * z) - 1
    qx, qy, qz = np.maximum(abs(x - 1.3) - 0.6, 0), np.maximum(abs(y + 0.3) - 0.6, 0), np.maximum(abs(z) - 0.6, 0)
    box = np.sqrt(qx * qx + qy * qy + qz * qz) - 0.1
    out, up = np.sqrt(x * x + z * z) - 2.6, y + 0.8
    ring = np.sqrt(out * out + up * up) - 0.2
    ground = y + 1 + 0.05 * np.sin(2 * x) * np.sin(2 * z)
    return np.minimum(np.minimum(ball, box), np.minimum(ring, ground))


def _march(x: Array, y: Array, z: Array, stops: bool) -> Array:
    t = np.zeros_like(x)
    ends, rays = t.copy(), np.arange(len(t))
    for _ in range(STEPS):
        d = _scene(t * x, 0.6 + t * y, 5 + t * z)
        if not stops:
            t = np.minimum(t + d, 20)
            continue
        is_done = (d < 0.001) | (t > 20)
        if is_done.any():
            ends[rays[is_done]] = t[is_done]
            left = np.flatnonzero(~is_done)
            rays, x, y, z, t, d = rays[left], x[left], y[left], z[left], t[left], d[left]
            if not len(left):
                break
        t = t + d
    ends[rays] = t
    return ends


def draw_directly(width: int, height: int, stops: bool) -> Array:
    picture = np.ones((height * width, 4), np.float32)
    for start in range(0, len(picture), _TILE):
        row, column = np.divmod(np.arange(start, min(start + _TILE, len(picture))), width)
        x, y = [(2 * at.astype(np.float32) + 1 - side) / height for at, side in ((column, width), (row, height))]
        length = np.sqrt(x * x + y * y + 1.8 * 1.8)
        x, y, z = x / length, y / length, -1.8 / length
        t = _march(x, y, z, stops)
        x, y, z = t * x, 0.6 + t * y, 5 + t * z
        light = np.clip((_scene(x + 0.06, y + 0.07, z + 0.04) - _scene(x, y, z)) * 10, 0, 1)
        haze = np.minimum(t / 20, 1)
        for channel, (lit, far) in enumerate([(0.9, 0.5), (0.7, 0.6), (0.5, 0.8)]):
            picture[start : start + _TILE, channel] = lit * light * (1 - haze) + far * haze
    return picture.reshape(height, width, 4)[::-1]


def source(stops: bool) -> str:
    return FRAGMENT % {"steps": STEPS, "step": _STEP[stops]}


def draw_in_executor(width: int, height: int, stops: bool) -> Array:
    return shadeloom.load(source(stops), stage="frag").render(width, height, {"size": (width, height)})


def _draw_on_llvmpipe(width: int, height: int, stops: bool) -> Array:
    job = GlDraw(vertex=VERTEX, fragment=source(stops), size=(width, height), attributes={"p": TRIANGLE})
    job.uniforms["size"] = struct.pack("<2f", width, height)
    return np.array(llvmpipe.draw(job), np.float32).reshape(height, width, 4)[::-1]


def _measure(width: int, height: int, stops: bool, repeats: int) -> tuple[list[float], float]:
    """The seconds of each, and the greatest share of pixels in which a peer differs from the executor."""
    ways: list[tuple[Callable[[], Array], Callable[[], float]]] = [
        (partial(draw_in_executor, width, height, stops), time.process_time),
        (partial(draw_directly, width, height, stops), time.process_time),
        (partial(_draw_on_llvmpipe, width, height, stops), time.perf_counter),
    ]
    best = [math.inf] * len(ways)
    pictures: list[Array] = []
    for _ in range(repeats):
        pictures.clear()
        for number, (draw, clock) in enumerate(ways):
            start = clock()
            pictures.append(draw())
            best[number] = min(best[number], clock() - start)
    return best, max(float((abs(other - pictures[0]) > 1 / 255).any(axis=2).mean()) for other in pictures[1:])


def main(argv: Sequence[str] | None = None) -> int:
    parser = argparse.ArgumentParser(prog="python -m tools.benchmark.executor", description=__doc__)
    parser.add_argument("--size", type=int, nargs=2, default=(640, 360), metavar=("WIDTH", "HEIGHT"))
    parser.add_argument("--repeats", type=int, default=3)
    arguments = parser.parse_args(argv)
    try:
        llvmpipe.probe()
    except Missing as reason:
        parser.error(str(reason))
    width, height = arguments.size
    draw_in_executor(width, height, True)
    megabytes = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024
    lines, is_met = [], megabytes < MOST_MEGABYTES
    for name, stops in [("rays stop", True), ("every step", False)]:
        (ours, direct, driver), differing = _measure(width, height, stops, arguments.repeats)
        times = [f"{seconds:.3f}" for seconds in (ours, direct, driver)]
        lines.append([name, *times, f"{ours / direct:.2f}x", f"{differing:.2%}"])
        is_met &= ours < MOST_SECONDS and ours / direct <= MOST_RATIO and differing <= _MOST_DIFFERING
    print(
        format_table(["marcher", "executor s", "NumPy s", "llvmpipe s", "executor / NumPy", "pixels differing"], lines)
    )
    print(f"peak memory of the process after the executor's first picture: {megabytes:.0f} MB")
    return 0 if is_met else 1


if __name__ == "__main__":
    sys.exit(main())
