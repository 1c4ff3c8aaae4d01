"""Run random programs by many routes, and compare each with glslang's SPIR-V on lavapipe."""

import argparse
import sys
from collections import Counter
from pathlib import Path

from tools.differential.comparison import compare, reduced, routes_for, save
from tools.differential.programs import generate
from tools.differential.routes import GLSLANG, MESA, OPTIMISATIONS, ORIGINS, ROUTES, RUNNERS


def main() -> int:
    options = _parser().parse_args()
    seeds = range(options.first, options.first + options.count)
    if options.show:
        print(*(generate(seed).source for seed in seeds), sep="\n")
        return 0
    runs: Counter[str] = Counter()
    failed = 0
    for seed in seeds:
        routes, found = compare(seed, options.route or routes_for(seed, options.routes))
        runs.update(routes)
        failed += bool(found)
        for each in found:
            print(each, flush=True)
        if found and options.reduce:
            print("reduced to", save(found[0], reduced(found[0]), options.reduce), flush=True)
    print(_table(runs))
    print(f"{len(seeds)} programs, {runs[GLSLANG]} judged by glslang, {failed} with a disagreement")
    return int(failed > 0)


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(prog="python -m tools.differential", description=__doc__)
    parser.add_argument("--first", type=int, default=0, metavar="SEED", help="the seed of the first program")
    parser.add_argument("--count", type=int, default=100, help="how many programs")
    parser.add_argument("--routes", type=int, default=7, metavar="N", help="routes a program, besides the executor's")
    parser.add_argument("--route", action="append", choices=[*ROUTES, MESA], metavar="ROUTE", help="only these routes")
    parser.add_argument("--reduce", type=Path, metavar="FOLDER", help="reduce each disagreement, and save it there")
    parser.add_argument("--show", action="store_true", help="print the programs, and run nothing")
    return parser


def _table(runs: Counter[str]) -> str:
    lines = [" " * 18 + "".join(f"{runner:>9}" for runner in RUNNERS)]
    for start in (f"{origin}/{optimisation}" for origin in ORIGINS for optimisation in OPTIMISATIONS):
        lines.append(f"{start:18}" + "".join(f"{runs[f'{start}/{runner}']:9}" for runner in RUNNERS))
    return "\n".join(lines)


if __name__ == "__main__":
    sys.exit(main())
