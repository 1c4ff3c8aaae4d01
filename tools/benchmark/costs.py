"""Ways to measure what a piece of work costs. Only time depends on what else the machine is doing."""

import gc
import sys
import time
import tracemalloc
from collections import Counter
from collections.abc import Callable
from types import CodeType, FrameType
from typing import Any

Work = Callable[[], object]


def lines_run(work: Work) -> Counter[tuple[CodeType, int]]:
    """How often each line of Python ran. Compiled code has none, and what C does for a line counts as one."""
    counts: Counter[tuple[CodeType, int]] = Counter()

    def trace(frame: FrameType, event: str, argument: object) -> Any:
        counts[frame.f_code, frame.f_lineno] += 1
        return trace

    earlier = sys.gettrace()
    sys.settrace(trace)
    try:
        work()
    finally:
        sys.settrace(earlier)
    return counts


def peak_bytes(work: Work) -> int:
    gc.collect()  # which also empties the lists of freed objects, whose reuse would not be counted
    tracemalloc.start()
    try:
        work()
        return tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()


def seconds(work: Work, runs: int = 1) -> float:
    """Of CPU time, for one run."""
    started = time.process_time()
    for _ in range(runs):
        work()
    return (time.process_time() - started) / runs
