"""Links the corpus's programs, and checks for each target that the stages still fit together.

Stages must agree on the location of each varying and the place of each resource that they share. For OpenGL's targets,
Mesa must link the result. Exits with 1 if a program fails, or if too few link.
"""

import argparse
import sys
from collections import Counter
from collections.abc import Mapping, Sequence
from itertools import pairwise
from typing import Any

import shadeloom
from tools import corpus
from tools.oracles import Missing, llvmpipe
from tools.pictures.comparison import mesa
from tools.pictures.programs import programs_of
from tools.table import format_table

_TARGETS = ("spirv", "glsl", "essl", "hlsl", "msl", "wgsl")
_OUTCOMES = ("agree", "unsupported", "failed")


def disagreement(program: Any, target: str, outputs: Mapping[str, Any]) -> str:
    if target in ("glsl", "essl"):
        complaint: str = mesa().call(
            "tools.pictures.opengl_host:link_error", {stage: out.code for stage, out in outputs.items()}
        )
        return complaint
    for before, after in pairwise(out.reflection for out in outputs.values()):
        sent = {each.location for each in before.outputs.values()}
        for input in after.inputs.values():
            if input.location not in sent:
                return f"nothing feeds '{input.name}'"
    places: dict[object, tuple[int, int]] = {}
    for stage, output in outputs.items():
        linked = program.shaders[stage].reflection
        for group in ("blocks", "textures", "samplers", "images"):
            for each in getattr(output.reflection, group).values():
                declared = getattr(linked, group).get(each.source_name)
                key = (group, each.name, each.slot_kind, declared and (declared.set, declared.binding))
                if each.binding is not None and places.setdefault(key, (each.set, each.binding)) != (
                    each.set,
                    each.binding,
                ):
                    return f"'{each.name}' is bound in two places"
    return ""


def _outcome(program: Any, target: str) -> tuple[str, str]:
    try:
        detail = disagreement(program, target, program.compile(target))
    except shadeloom.UnsupportedError:
        return "unsupported", ""
    except shadeloom.CompileError as error:
        detail = error.diagnostics[0].message
    return "failed" if detail else "agree", detail


def main(argv: Sequence[str] | None = None) -> int:
    parser = argparse.ArgumentParser(prog="python -m tools.conformance.linking", description=__doc__)
    corpus.add_arguments(parser)
    parser.add_argument("-t", "--target", action="append", choices=_TARGETS, help="only this target (may be repeated)")
    parser.add_argument("--at-least", type=int, default=1, metavar="N", help="how many programs must link")
    arguments = parser.parse_args(argv)
    rows = [row for row in corpus.selected_rows(parser, arguments) if row.valid and not row.defines]
    try:
        llvmpipe.probe()
    except Missing as reason:
        parser.error(str(reason))
    counts = {target: Counter[str]() for target in arguments.target or _TARGETS}
    totals = Counter[str]()
    for name, stages in programs_of(rows, arguments.corpus / arguments.language / "manifest.jsonl").items():
        if not name:
            continue
        if not all(row.path.is_file() for row in stages):
            totals["absent"] += 1
            continue
        try:
            sources = [{row.stage: row.path} for row in stages]
            program = shadeloom.link(*sources, env=stages[0].env, include_dirs=stages[0].include_dirs)
        except shadeloom.Error as error:
            totals["refused"] += 1
            print(f"{name}: refused: {error.diagnostics[0].message}")
            continue
        totals["linked"] += 1
        for target, count in counts.items():
            outcome, detail = _outcome(program, target)
            count[outcome] += 1
            if detail:
                print(f"{name}: {target}: {detail}")
    print(", ".join(f"{totals[word]} {word}" for word in ("linked", "refused", "absent")))
    lines = [[target, *(str(count[outcome]) for outcome in _OUTCOMES)] for target, count in counts.items()]
    print(format_table(["target", *_OUTCOMES], lines))
    return 1 if totals["linked"] < arguments.at_least or any(count["failed"] for count in counts.values()) else 0


if __name__ == "__main__":
    sys.exit(main())
