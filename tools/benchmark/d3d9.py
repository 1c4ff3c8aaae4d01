"""shadeloom beside MojoShader, on the shaders of a Direct3D 9 corpus.

Both start from bytes in memory, in one warm process. They take turns, and each keeps its best CPU time. Shaders that
either refuses are left out.
"""

import argparse
import sys
import time
from collections.abc import Callable, Sequence
from statistics import median

import shadeloom
from tools import d3d9_corpus
from tools.child import Child, ChildDied
from tools.oracles import Missing, Refused, mojoshader
from tools.table import format_table

# Our targets, and MojoShader's names for them. Its "bytecode" checks a shader and passes it through.
PROFILES = {"spirv": "spirv", "glsl": "glsl120", "hlsl": "hlsl", "msl": "metal", "d3d9": "bytecode"}


def main(argv: Sequence[str] | None = None) -> int:
    parser = argparse.ArgumentParser(prog="python -m tools.benchmark.d3d9", description=__doc__)
    d3d9_corpus.add_arguments(parser)
    parser.add_argument("-t", "--target", action="append", choices=PROFILES, help="only this one (may be repeated)")
    parser.add_argument("--repeats", type=int, default=5, help="how often to time each shader")
    arguments = parser.parse_args(argv)
    try:
        mojoshader.probe()
    except Missing as reason:
        parser.error(str(reason))
    shaders = [row.path.read_bytes() for row in d3d9_corpus.selected_rows(parser, arguments) if row.kind == "shader"]
    lines = []
    for target in arguments.target or PROFILES:
        timings = _measure_all(shaders, target, arguments.repeats)
        if timings:
            ours, peer = (median(times) for times in zip(*timings, strict=True))
            lines.append([target, str(len(timings)), f"{ours * 1e6:.0f}", f"{peer * 1e6:.0f}", f"{ours / peer:.1f}x"])
    print(format_table(["target", "shaders", "shadeloom median us", "MojoShader median us", "ratio"], lines))
    return 0


def _measure_all(shaders: Sequence[bytes], target: str, repeats: int) -> list[tuple[float, float]]:
    child = Child()
    timings = []
    for bytecode in shaders:
        try:
            timings.append(child.call("tools.benchmark.d3d9:measure", bytecode, target, repeats))
        except (ChildDied, Refused, shadeloom.Error):
            continue
    child.close()
    return timings


def measure(bytecode: bytes, target: str, repeats: int) -> tuple[float, float]:
    """Our seconds and the peer's. This runs in a child process."""

    def ours() -> object:
        return shadeloom.compile(bytecode, target).code

    def peer() -> object:
        return mojoshader.translate(bytecode, PROFILES[target])

    turns = [(_seconds(ours), _seconds(peer)) for _ in range(repeats)]
    return min(turn[0] for turn in turns), min(turn[1] for turn in turns)


def _seconds(action: Callable[[], object]) -> float:
    start = time.thread_time()
    action()
    return time.thread_time() - start


if __name__ == "__main__":
    sys.exit(main())
