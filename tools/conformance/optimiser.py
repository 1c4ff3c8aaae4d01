"""Compiles the valid rows of a corpus with `-O`, and judges what comes out.

SPIR-V must pass `spirv-val`, and over the GLSL rows for Vulkan it may have at most 1.1 times the instructions in
functions that `glslc -O` gives. A text target's code must be accepted by its compiler wherever the plain code is. Every
target must reflect the same with and without `-O`. Exits with 1 if any of that fails. The default tier is `core`.
"""

import argparse
import sys
from array import array
from collections.abc import Iterator, Sequence
from contextlib import closing

import shadeloom
from tools import corpus
from tools.conformance import checks
from tools.conformance.translations import judge_of
from tools.corpus import Row
from tools.oracles import Missing, Refused, shaderc, spirv_val
from tools.table import format_table

MOST_INSTRUCTIONS = 1.1  # times those of `glslc -O`
_HEADER_WORDS = 5
_OP_FUNCTION = 54
_BATCH = 24


def main(argv: Sequence[str] | None = None) -> int:
    parser = argparse.ArgumentParser(prog="python -m tools.conformance.optimiser", description=__doc__)
    corpus.add_arguments(parser)
    parser.add_argument("-t", "--target", action="append", help="spirv (the default) or a text target; may be repeated")
    parser.add_argument("--every", type=int, default=1, metavar="N", help="take only every Nth row")
    parser.add_argument("--unroll", choices=["auto", "never", "always"], default="auto")
    parser.add_argument("-v", "--verbose", action="store_true", help="list the rows that are largest beside glslc's")
    arguments = parser.parse_args(argv)
    arguments.tier = arguments.tier or ["core"]
    valid = [row for row in corpus.selected_rows(parser, arguments) if row.valid]
    rows = [row for row in valid if row.path.is_file()][:: arguments.every]
    print(f"{len(rows)} rows; {sum(not row.path.is_file() for row in valid)} are absent")
    passes = True
    try:
        for target in arguments.target or ["spirv"]:
            trial = Trial(target, arguments.unroll)
            if target == "spirv":
                passes &= _compare_sizes(trial.validate(rows), verbose=arguments.verbose)
            else:
                trial.translate(rows)
            print(f"{target}: {trial.count} compiled, {len(trial.faults)} faults", *trial.faults, sep="\n  ")
            passes &= not trial.faults
    except Missing as reason:
        parser.error(str(reason))
    return 0 if passes else 1


class Trial:
    """One target's rows. Those that fail without `-O` are not counted."""

    def __init__(self, target: str, unroll: str) -> None:
        self.target = target
        self.unroll = unroll
        self.count = 0
        self.faults: list[str] = []

    def validate(self, rows: Sequence[Row]) -> list[tuple[Row, bytes]]:
        found = []
        for row, plain, code in self._compile(rows):
            assert isinstance(plain, bytes) and isinstance(code, bytes)
            complaint = spirv_val.validate(code, row.env, scalar=row.scalar)
            if complaint and not spirv_val.validate(plain, row.env, scalar=row.scalar):
                self.faults.append(f"{row.name}: {complaint[:200]}")
            found.append((row, code))
        return found

    def translate(self, rows: Sequence[Row]) -> None:
        judge = judge_of(self.target)
        judge.probe()
        compiled = list(self._compile([row for row in rows if row.stage in judge.stages.split()]))
        for start in range(0, len(compiled), _BATCH):
            batch = compiled[start : start + _BATCH]
            complaints = judge.complaints([(str(code), row.stage) for row, _, code in batch])
            for (row, plain, _), complaint in zip(batch, complaints, strict=True):
                if complaint and not judge.complaints([(str(plain), row.stage)])[0]:
                    self.faults.append(f"{row.name}: {complaint[:200]}")

    def _compile(self, rows: Sequence[Row]) -> Iterator[tuple[Row, str | bytes, str | bytes]]:
        """Each row with its plain and its optimised code."""
        for row in rows:
            env = row.env if self.target == "spirv" and row.language == "glsl" else "auto"
            try:
                shader = shadeloom.load(row.path, env=env, **row.options)
                plain = shader.compile(self.target)
            except shadeloom.Error:
                continue
            self.count += 1
            try:
                optimised = shader.compile(self.target, optimize=True, unroll=self.unroll)
            except Exception as error:
                reason = error if isinstance(error, shadeloom.Error) else checks.crash_of(error).message
                self.faults.append(f"{row.name}: {reason}")
                continue
            if optimised.reflection != plain.reflection:
                self.faults.append(f"{row.name}: the reflection differs")
            yield row, plain.code, optimised.code


def count_in_functions(code: bytes) -> int:
    """The instructions from the first OpFunction on."""
    words = array("I", code)
    at, count = _HEADER_WORDS, 0
    while at < len(words):
        count += count > 0 or words[at] & 0xFFFF == _OP_FUNCTION
        at += words[at] >> 16
    return count


def _compare_sizes(modules: list[tuple[Row, bytes]], *, verbose: bool) -> bool:
    sizes = []
    for row, code in modules:
        if row.language == "glsl" and row.env.startswith("vulkan"):
            with closing(shaderc.Compilation(row.path, row.stage, row.env, row.defines, row.include_dirs)) as peer:
                peer.optimize()
                try:
                    sizes.append((row, count_in_functions(code), count_in_functions(peer.run())))
                except Refused:
                    continue
    if not sizes:
        return True
    groups = {name: [size for size in sizes if size[0].set == name] for name in sorted({row.set for row, *_ in sizes})}
    if verbose:
        groups |= {size[0].name[-80:]: [size] for size in sorted(sizes, key=lambda size: size[2] - size[1])[:20]}
    lines = []
    for name, group in {**groups, "all": sizes}.items():
        ours, theirs = sum(size[1] for size in group), sum(size[2] for size in group)
        lines.append([name, str(len(group)), str(ours), str(theirs), f"{ours / theirs:.3f}"])
    print(format_table(["set", "rows", "shadeloom -O", "glslc -O", "ratio"], lines))
    return ours <= MOST_INSTRUCTIONS * theirs


if __name__ == "__main__":
    sys.exit(main())
