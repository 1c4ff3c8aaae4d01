"""Ways to measure what a piece of work costs. Only time depends on what else the machine is doing."""

import gc
import sys
import time
import tracemalloc
from collections import Counter, defaultdict
from collections.abc import Callable
from types import FrameType
from typing import Any

Work = Callable[[], object]


def lines_run(work: Work) -> Counter[tuple[str, int]]:
    """How often each line of Python ran, by file. Compiled code has none, and what C does for a line counts as one."""
    counts: defaultdict[tuple[str, int], int] = defaultdict(int)

    def trace(frame: FrameType, event: str, argument: object) -> Any:
        counts[frame.f_code.co_filename, frame.f_lineno] += 1
        return trace

    earlier = sys.gettrace()
    sys.settrace(trace)
    try:
        work()
    finally:
        sys.settrace(earlier)
    return Counter(counts)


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
