"""Times the text targets in one warm process: from SPIR-V beside SPIRV-Cross, and from GLSL beside it and shaderc.

The rows are a corpus's valid Vulkan GLSL, and the SPIR-V is what shaderc makes of them. A row that either side refuses
is left out.
"""

import argparse
import sys
from collections.abc import Callable, Sequence
from contextlib import closing, suppress
from functools import partial
from statistics import geometric_mean

import shadeloom
from tools import corpus
from tools.benchmark.library import Timing, best_times
from tools.oracles import Refused, shaderc, spirv_cross, spirv_cross_library
from tools.table import format_table


def main(argv: Sequence[str] | None = None) -> int:
    parser = argparse.ArgumentParser(prog="python -m tools.benchmark.text", description=__doc__)
    corpus.add_arguments(parser)
    parser.add_argument("--repeats", type=int, default=3, help="timed translations of each row")
    parser.add_argument("--every", type=int, default=1, metavar="N", help="take only every Nth row")
    arguments = parser.parse_args(argv)
    rows = corpus.selected_rows(parser, arguments)
    rows = [row for row in rows if row.valid and row.env.startswith("vulkan") and row.path.is_file()]
    timings: dict[tuple[str, str], list[Timing]] = {}
    for row in rows[:: arguments.every]:
        with closing(shaderc.Compilation(row.path, row.stage, row.env, row.defines, row.include_dirs)) as front_end:
            with suppress(Refused):
                for route, (ours, peer) in _routes(row, front_end).items():
                    with suppress(Refused, shadeloom.Error):
                        timing = Timing(row, *best_times(ours, peer, arguments.repeats))
                        timings.setdefault(route, []).append(timing)
    lines = [
        [
            *route,
            str(len(group)),
            f"{geometric_mean(each.ours for each in group) * 1000:.3f}",
            f"{geometric_mean(each.peer for each in group) * 1000:.3f}",
            f"{geometric_mean(each.speedup for each in group):.2f}x",
        ]
        for route, group in sorted(timings.items())
    ]
    print(format_table(["from", "to", "count", "shadeloom ms", "peers ms", "speed-up"], lines, labels=2))
    return 0


def _routes(
    row: corpus.Row, front_end: shaderc.Compilation
) -> dict[tuple[str, str], tuple[Callable[[], object], Callable[[], object]]]:
    def chain(target: str) -> bytes:
        return spirv_cross_library.translate(front_end.run(), target)

    module = front_end.run()
    routes: dict[tuple[str, str], tuple[Callable[[], object], Callable[[], object]]] = {}
    for target in spirv_cross_library.BACK_ENDS:
        if target in spirv_cross.FLAGS and not spirv_cross.translates(module, target):
            continue  # It may abort, and take this process with it.
        cross = partial(spirv_cross_library.translate, module, target)
        routes["SPIR-V", target] = partial(shadeloom.compile, module, target), cross
        ours = partial(shadeloom.compile, row.path, target, env=row.env, **row.options)
        routes["GLSL", target] = ours, partial(chain, target)
    return routes


if __name__ == "__main__":
    sys.exit(main())
