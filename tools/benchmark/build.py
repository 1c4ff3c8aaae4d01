"""Times `shadeloom build` beside a loop of glslc and spirv-cross, and shows how it scales with workers and variants."""

import argparse
import itertools
import json
import os
import shutil
import subprocess
import sys
import tempfile
import time
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from tools.benchmark.command import SHADELOOM, run_measured
from tools.oracles import find_program, spirv_cross
from tools.table import format_table

# Our text targets, with the flags that ask spirv-cross for the same.
_TEXT_TARGETS = {"vkglsl": ["--vulkan-semantics"], **spirv_cross.FLAGS}
_NUMBERED_SHADER = """#version 450
layout(binding = 0) uniform sampler2D scene;
layout(location = 0) in vec2 uv;
layout(location = 0) out vec4 color;
void main() {
    color = vec4(0.0);
    for (int i = 0; i < TAPS; i++) color += texture(scene, uv + float(i) / float(SPREAD));
}
"""


def main(argv: Sequence[str] | None = None) -> int:
    parser = argparse.ArgumentParser(prog="python -m tools.benchmark.build", description=__doc__)
    parser.add_argument("shader", type=Path, help="a Vulkan shader that has variants")
    parser.add_argument("--vary", nargs="+", required=True, metavar="MACRO", help="macros that are undefined or 1")
    parser.add_argument("-D", dest="defines", action="append", default=[], metavar="MACRO", help="one that is always 1")
    parser.add_argument("--variants", type=int, default=200, help="how many of the combinations to build")
    parser.add_argument("--repeats", type=int, default=3, help="timed builds, of which the best counts")
    parser.add_argument("--no-scaling", action="store_true", help="leave out the builds of 1,000 and 10,000 variants")
    arguments = parser.parse_args(argv)
    with tempfile.TemporaryDirectory() as folder:
        print(_beside_the_loop(arguments, Path(folder)))
        if not arguments.no_scaling:
            print(f"\n{_scaling(Path(folder))}")
    return 0


def _beside_the_loop(arguments: argparse.Namespace, folder: Path) -> str:
    shader, cores = arguments.shader.resolve(), len(os.sched_getaffinity(0))
    values = itertools.product((False, True), repeat=len(arguments.vary))
    combinations = [dict(zip(arguments.vary, each, strict=True)) for each in values]
    chosen, excluded = combinations[-arguments.variants :], combinations[: -arguments.variants]
    config = _write_config(
        folder,
        files=str(shader),
        targets=["spirv", *_TEXT_TARGETS],
        env="vulkan1.1",
        defines=dict.fromkeys(arguments.defines, 1),
        variants={name: [False, True] for name in arguments.vary},
        exclude=excluded,
    )
    macros = [[*arguments.defines, *[name for name, is_set in each.items() if is_set]] for each in chosen]
    seconds = {"glslc and spirv-cross": _loop(shader, macros, folder, cores)}
    outputs = []
    for name, jobs in {"shadeloom build": [], "with -j 1": ["-j1"], "with -j 2": ["-j2"]}.items():
        seconds[name] = min(_build(config, jobs, is_cold=True)[0] for _ in range(arguments.repeats))
        outputs.append({path.name: path.read_bytes() for path in (folder / "build").iterdir()})
    seconds["again, with no change"] = min(_build(config, [], is_cold=False)[0] for _ in range(arguments.repeats))
    if any(each != outputs[0] for each in outputs):
        sys.exit("the outputs depend on the number of workers")
    loop = seconds["glslc and spirv-cross"]
    rows = [[name, f"{each:.2f}", f"{loop / each:.1f}"] for name, each in seconds.items()]
    distinct = sum(name.endswith(".spv") for name in outputs[0])
    title = f"{len(chosen)} variants of {shader.name} ({distinct} with distinct code), 4 targets, {cores} cores:"
    return f"{title}\n\n{format_table(['build', 'seconds', 'speed-up'], rows)}"


def _loop(shader: Path, variants: list[list[str]], folder: Path, cores: int) -> float:
    """As a Makefile would: a process for each step, and as many at once as there are cores."""
    glslc, cross = find_program("glslc"), find_program("spirv-cross")

    def build(number: int, macros: list[str]) -> None:
        module = folder / f"{number}.spv"
        defines = [f"-D{name}=1" for name in macros]
        subprocess.run([glslc, "--target-env=vulkan1.1", *defines, shader, "-o", module], check=True)
        for target, flags in _TEXT_TARGETS.items():
            subprocess.run([cross, module, *flags, "--output", folder / f"{number}.{target}"], check=True)

    start = time.perf_counter()
    with ThreadPoolExecutor(cores) as pool:
        list(pool.map(build, itertools.count(), variants))
    return time.perf_counter() - start


def _scaling(folder: Path) -> str:
    """Every variant has code of its own. The memory is that of the largest process."""
    (folder / "blur.frag").write_text(_NUMBERED_SHADER)
    rows = []
    for count, jobs in ((1000, 2), (10_000, 2), (10_000, 1)):
        variants = {"TAPS": list(range(1, 101)), "SPREAD": list(range(1, count // 100 + 1))}
        config = _write_config(folder, files="blur.frag", targets=["spirv", "wgsl"], variants=variants)
        seconds, mebibytes = _build(config, [f"-j{jobs}"], is_cold=True)
        rows.append([f"{count:,}", str(jobs), f"{seconds:.2f}", f"{mebibytes:.1f}"])
    return format_table(["variants", "workers", "seconds", "peak MiB"], rows, labels=0)


def _write_config(folder: Path, **entry: object) -> Path:
    def toml(value: object) -> str:
        if isinstance(value, dict):
            return "{" + ", ".join(f"{key} = {toml(each)}" for key, each in value.items()) + "}"
        return f"[{', '.join(map(toml, value))}]" if isinstance(value, list) else json.dumps(value)

    path = folder / "shadeloom.toml"
    path.write_text(f'cache_dir = "cache"\nshaders = [{toml(entry)}]\n')
    return path


def _build(config: Path, flags: list[str], *, is_cold: bool) -> tuple[float, float]:
    for name in ("build", "cache") if is_cold else ():
        shutil.rmtree(config.parent / name, ignore_errors=True)
    milliseconds, mebibytes = run_measured([SHADELOOM, "build", "-q", config, *flags])
    return milliseconds / 1000, mebibytes


if __name__ == "__main__":
    sys.exit(main())
