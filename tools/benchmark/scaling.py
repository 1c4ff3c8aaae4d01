"""Shows how cost grows with the input, and that many compiles leave memory level.

Each shape of input is generated at two sizes, one ten times the other. Each is read, and what was read goes through
every job. A cell of the table is the larger input's cost over the smaller one's, so 10 is linear and 100 is quadratic.
A dash says that the job refuses the input.

Measures:
  time          CPU time, the best of several turns. It is the only one that a busy machine moves.
  lines         Lines of Python that ran, in the uncompiled build. Below a row stand its lines that grew fastest.
  instructions  Machine instructions, counted by valgrind. It sees the work inside C too, and takes 50 times as long.
  memory        The peak of allocated bytes.
"""

import argparse
import gc
import os
import re
import subprocess
import sys
import tempfile
from collections.abc import Callable, Sequence
from fnmatch import fnmatch
from pathlib import Path

import shadeloom
from tools.benchmark.costs import Work, lines_run, peak_bytes, seconds
from tools.benchmark.shapes import JOBS, SHAPES, TARGETS, Shape, glsl

_FACTOR = 10
_MOST_GROWTH = 12
_DUMPS = "SHADELOOM_CALLGRIND_DUMPS"  # where the process that runs under valgrind finds its counts


def time_growth(small: Work, large: Work, repeats: int) -> float:
    """Both sizes are timed for about as long, since a short run escapes more of what disturbs a busy machine."""
    pairs = [(seconds(small, _FACTOR), seconds(large)) for _ in range(repeats)]
    return min(pair[1] for pair in pairs) / min(pair[0] for pair in pairs)


def line_growth(small: Work, large: Work, suspects: dict[str, str]) -> float:
    """`suspects` gains the lines that grew three times as fast as the input, and are at least 1% of the cost."""
    before, after = lines_run(small), lines_run(large)
    total = after.total()
    for (file, line), count in after.items():
        if count > 3 * _FACTOR * before[file, line] and 100 * count > total:
            suspects[f"{file}:{line}"] = f"{before[file, line]:,} times, then {count:,}"
    return total / before.total()


def instructions(work: Work) -> int:
    """Callgrind writes its count to a new file, and starts again from zero, at each call of `getppid`."""
    os.getppid()
    work()
    os.getppid()
    dumps = sorted(Path(os.environ[_DUMPS]).glob("count.*"), key=lambda path: int(path.suffix[1:]))
    found = re.search(r"^summary: (\d+)", dumps[-1].read_text(), re.MULTILINE)
    for dump in dumps:
        dump.unlink()
    assert found is not None
    return int(found[1])


def run_under_valgrind(argv: Sequence[str]) -> int:
    with tempfile.TemporaryDirectory() as folder:
        options = ["-q", "--tool=callgrind", "--dump-before=getppid", f"--callgrind-out-file={folder}/count"]
        command = ["valgrind", *options, sys.executable, "-m", "tools.benchmark.scaling", *argv]
        return subprocess.run(command, env={**os.environ, _DUMPS: folder}).returncode


def measure_row(shape: Shape, arguments: argparse.Namespace, suspects: dict[str, str]) -> dict[str, float]:
    measures: dict[str, Callable[[Work, Work], float]] = {
        "time": lambda small, large: time_growth(small, large, arguments.repeats),
        "lines": lambda small, large: line_growth(small, large, suspects),
        "instructions": lambda small, large: instructions(large) / instructions(small),
        "memory": lambda small, large: peak_bytes(large) / peak_bytes(small),
    }
    count = arguments.count or max(1, round(shape.count * arguments.scale))
    row: dict[str, float] = {}
    with tempfile.TemporaryDirectory() as folder:
        small, large = shape.jobs(count, Path(folder)), shape.jobs(count * _FACTOR, Path(folder))
        for job in [job for job in arguments.job or JOBS if job in small]:
            try:
                small[job]()  # Imports and first-use tables are not what is measured.
                gc.collect()
                gc.freeze()  # Or a job would pay for scanning the shaders that are kept here.
                row[job] = measures[arguments.measure](small[job], large[job])
            except shadeloom.Error:
                continue
    gc.unfreeze()
    return row


def print_table(arguments: argparse.Namespace) -> None:
    columns = arguments.job or JOBS
    width = max(map(len, SHAPES))
    print(" " * width + "".join(f"{column:>8}" for column in columns))
    ratios: list[float] = []
    for name, shape in SHAPES.items():
        if any(fnmatch(name, pattern) for pattern in arguments.shapes):
            suspects: dict[str, str] = {}
            row = measure_row(shape, arguments, suspects)
            cells = [f"{row[column]:8.1f}" if column in row else f"{'-':>8}" for column in columns]
            print(name.ljust(width) + "".join(cells), flush=True)
            for place, counts in suspects.items():
                print(f"    {place} ran {counts}")
            ratios += row.values()
    within = sum(ratio <= _MOST_GROWTH for ratio in ratios)
    print(f"\n{within} of {len(ratios)} are at most {_MOST_GROWTH}. The greatest is {max(ratios, default=0):.1f}.")


def print_levels(compiles: int) -> None:
    """No two sources have the same names, numbers or array lengths, so a cache that keeps any of them shows."""
    declarations = "struct S$ { float a$[4]; }; uniform S$ u$[2]; buffer B$ { vec2 b$[$]; };"
    shape = glsl(declarations, "x += u$[k].a$[k] * b$[k].x * $.5;")
    for index in range(1, compiles + 1):
        target = TARGETS[index % len(TARGETS)]
        shadeloom.compile(shape.source(index), target, optimize=index % 2 == 0).reflection.to_json()
        if index % max(1, compiles // 10) == 0:
            gc.collect()
            print(f"After {index} compiles: {sys.getallocatedblocks()} blocks of memory")


def main(argv: Sequence[str]) -> int:
    parser = argparse.ArgumentParser(
        prog="python -m tools.benchmark.scaling", description=__doc__, formatter_class=argparse.RawTextHelpFormatter
    )
    parser.add_argument("shapes", nargs="*", default=["*"], help="patterns such as 'glsl *'")
    parser.add_argument("--job", action="append", choices=JOBS, help="a column of the table; by default, all")
    parser.add_argument("--measure", choices=("time", "lines", "instructions", "memory"), default="time")
    parser.add_argument("--scale", type=float, default=1.0, help="multiply both sizes by this")
    parser.add_argument("--count", type=int, help="repeats in the smaller input, in place of each shape's own number")
    parser.add_argument("--repeats", type=int, default=3, help="timings of each cell")
    parser.add_argument("--level", type=int, metavar="N", help="instead, show the memory in use during N compiles")
    arguments = parser.parse_args(argv)
    if arguments.level:
        print_levels(arguments.level)
    elif arguments.measure == "instructions" and _DUMPS not in os.environ:
        return run_under_valgrind(argv)
    else:
        print_table(arguments)
    return 0


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
