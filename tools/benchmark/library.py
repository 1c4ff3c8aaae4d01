"""shadeloom beside shaderc in one warm process.

Both read the file and its includes on every compile, and neither optimises. They take turns, so that a busy machine
slows both alike, and each keeps its best time.
"""

import time
from collections.abc import Callable, Sequence
from contextlib import closing
from dataclasses import dataclass
from statistics import geometric_mean

import shadeloom
from tools.corpus import Row
from tools.oracles import Refused, shaderc
from tools.table import format_table

TEST_SUITES = ("glslang", "spirv-cross", "naga")
LONG_LINES = 500


@dataclass(frozen=True)
class Timing:
    row: Row
    ours: float
    peer: float

    @property
    def speedup(self) -> float:
        return self.peer / self.ours


def measure(row: Row, repeats: int) -> Timing | str:
    """Time one row, or return the name of the compiler that refuses it."""

    def ours() -> object:
        return shadeloom.compile(row.path, env=row.env, **options).code

    options = row.options
    with closing(shaderc.Compilation(row.path, row.stage, row.env, row.defines, row.include_dirs)) as peer:
        try:
            return Timing(row, *best_times(ours, peer.run, repeats))
        except Refused:
            return "shaderc"
        except shadeloom.Error:
            return "shadeloom"


def best_times(ours: Callable[[], object], peer: Callable[[], object], repeats: int) -> tuple[float, float]:
    """In seconds of this thread's CPU time, after a turn each to warm up."""
    _, *turns = [(_seconds(peer), _seconds(ours)) for _ in range(repeats + 1)]
    return min(turn[1] for turn in turns), min(turn[0] for turn in turns)


def summary(timings: Sequence[Timing]) -> str:
    groups = {
        "applications": [timing for timing in timings if timing.row.set not in TEST_SUITES],
        "test suites": [timing for timing in timings if timing.row.set in TEST_SUITES],
        f"over {LONG_LINES} lines": [timing for timing in timings if timing.row.lines > LONG_LINES],
        "all": list(timings),
    }
    lines = [
        [
            name,
            str(len(group)),
            f"{geometric_mean(timing.ours for timing in group) * 1000:.3f}",
            f"{geometric_mean(timing.peer for timing in group) * 1000:.3f}",
            f"{geometric_mean(timing.speedup for timing in group):.2f}x",
            f"{min(timing.speedup for timing in group):.2f}x",
        ]
        for name, group in groups.items()
        if group
    ]
    return format_table(["shaders", "count", "shadeloom ms", "shaderc ms", "speed-up", "worst"], lines)


def slowest(timings: Sequence[Timing], count: int) -> str:
    lines = [
        [timing.row.name[:80], str(timing.row.lines), f"{timing.ours * 1000:.3f}", f"{timing.speedup:.2f}x"]
        for timing in sorted(timings, key=lambda timing: timing.speedup)[:count]
    ]
    return format_table(["shader", "lines", "shadeloom ms", "speed-up"], lines)


def _seconds(action: Callable[[], object]) -> float:
    start = time.thread_time()
    action()
    return time.thread_time() - start
