"""Times `optimize=True` beside shaderc's `-O` in one warm process, on the valid GLSL rows for Vulkan.

Both read the file and its includes on every compile. They take turns, and each keeps its best CPU time. Exits with 1 if
ours is more than half of shaderc's in total. The default tier is `core`.
"""

import argparse
import sys
import time
from collections.abc import Callable, Sequence
from contextlib import closing

import shadeloom
from tools import corpus
from tools.benchmark.library import Timing, slowest, summary
from tools.corpus import Row
from tools.oracles import Missing, Refused, shaderc

MOST_TIME = 0.5  # of shaderc's


def main(argv: Sequence[str] | None = None) -> int:
    parser = argparse.ArgumentParser(prog="python -m tools.benchmark.optimiser", description=__doc__)
    corpus.add_arguments(parser)
    parser.add_argument("--every", type=int, default=1, metavar="N", help="take only every Nth row")
    parser.add_argument("--repeats", type=int, default=3, help="how often each is timed (default: 3)")
    arguments = parser.parse_args(argv)
    arguments.tier = arguments.tier or ["core"]
    rows = [row for row in corpus.selected_rows(parser, arguments) if row.valid and row.env.startswith("vulkan")]
    rows = [row for row in rows if row.path.is_file()][:: arguments.every]
    try:
        shaderc.probe()
    except Missing as reason:
        parser.error(str(reason))
    timings = [timing for row in rows if (timing := measure(row, arguments.repeats))]
    if not timings:
        parser.error("no row is compiled by both")
    ours, peer = sum(timing.ours for timing in timings), sum(timing.peer for timing in timings)
    print(summary(timings), slowest(timings, 5), sep="\n\n")
    print(f"\n{len(timings)} of {len(rows)} rows: {ours:.2f} s against {peer:.2f} s, or {ours / peer:.2f} of the time")
    return 0 if ours <= MOST_TIME * peer else 1


def measure(row: Row, repeats: int) -> Timing | None:
    """None if either compiler refuses the row."""

    def ours() -> object:
        return shadeloom.compile(row.path, env=row.env, optimize=True, **row.options).code

    with closing(shaderc.Compilation(row.path, row.stage, row.env, row.defines, row.include_dirs)) as peer:
        peer.optimize()
        try:
            turns = [(_seconds(ours), _seconds(peer.run)) for _ in range(repeats)]
        except (Refused, shadeloom.Error):
            return None
    return Timing(row, min(turn[0] for turn in turns), min(turn[1] for turn in turns))


def _seconds(action: Callable[[], object]) -> float:
    start = time.process_time()
    action()
    return time.process_time() - start


if __name__ == "__main__":
    sys.exit(main())
