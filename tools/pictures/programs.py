"""Draws whole OpenGL programs of the corpus twice: their own text on llvmpipe, and `Program.webgpu()` on wgpu.

Both get the same made-up attributes, uniforms and textures, by name. Mesa says what its side needs, and on the other
side only the reflection does. Each program is drawn to a texture and to the screen, and both pictures must agree.
Exits with 1 if any is different, or if too few are the same.
"""

import argparse
import atexit
import json
import sys
from collections import Counter
from collections.abc import Sequence
from functools import cache
from pathlib import Path

import shadeloom
from tools import corpus
from tools.child import Child, ChildDied
from tools.oracles import Missing, Refused, lavapipe, llvmpipe, naga
from tools.pictures.comparison import FEWEST_COLOURS, SEEDS, Verdict, colour_count, judge, mesa
from tools.pictures.scene import SIDE
from tools.table import format_table

_WORST_FIRST = (Verdict.DIFFERENT, Verdict.CLOSE, Verdict.SAME)


def compare_program(vertex: str, fragment: str) -> tuple[Verdict, str]:
    """A flat picture must agree too, though it does not count."""
    try:
        program = shadeloom.link(vert=vertex, frag=fragment)
        translations = {place: program.webgpu(draw_to=place, height=SIDE) for place in ("texture", "screen")}
    except shadeloom.Error as error:
        return Verdict.REFUSED if links_on_mesa(vertex, fragment) else Verdict.UNTRIED, error.diagnostics[0].message
    if any(warning.code == "point-size" for warning in translations["screen"].warnings):
        return Verdict.UNTRIED, "it draws points, which have no size in WebGPU"
    colours = [each for each in program.reflection.outputs.values() if each.location == 0]
    channels = max((each.type.without_arrays.rows for each in colours), default=0)
    initialised = [name for name, uniform in program.reflection.uniforms.items() if uniform.default is not None]
    try:
        for seed in range(SEEDS):
            expected = mesa().call("tools.pictures.opengl_host:draw", vertex, fragment, initialised, seed)
            if colour_count(_written(expected, channels)) >= FEWEST_COLOURS:
                break
    except (Refused, ChildDied) as reason:
        return Verdict.UNTRIED, " ".join(str(reason).split())
    results = []
    for place, translated in translations.items():
        try:
            actual = _wgpu().call("tools.pictures.wgpu_host:draw", translated, seed, place == "screen")
        except (Refused, ChildDied) as refusal:
            return Verdict.DIFFERENT, " ".join(str(refusal).split())
        verdict, detail = judge(_written(expected, channels), _written(actual, channels))
        results.append((verdict, f"to the {place}, {detail}"))
    verdict, detail = min(results, key=lambda result: _WORST_FIRST.index(result[0]))
    is_flat = verdict is not Verdict.DIFFERENT and colour_count(_written(expected, channels)) < FEWEST_COLOURS
    return Verdict.FLAT if is_flat else verdict, detail


def _written(picture: list[float], channels: int) -> list[float]:
    """The channels that an output with fewer than four lacks are undefined."""
    return [value if index % 4 < channels else 0 for index, value in enumerate(picture)]


def links_on_mesa(vertex: str, fragment: str) -> bool:
    return not mesa().call("tools.pictures.opengl_host:link_error", {"vert": vertex, "frag": fragment})


@cache
def _wgpu() -> Child:
    child = Child(lavapipe.environment())
    atexit.register(child.close)
    return child


def _text(path: Path) -> str:
    return path.read_text(encoding="utf-8-sig", errors="replace")


def programs_of(rows: list[corpus.Row], manifest: Path) -> dict[str, list[corpus.Row]]:
    """Rows without macros, by the program that the manifest puts them in. Those in none are under the empty name."""
    records = map(json.loads, manifest.read_text(encoding="utf-8").splitlines())
    names = {record["path"]: record.get("program") or "" for record in records}
    programs: dict[str, list[corpus.Row]] = {}
    for row in rows:
        programs.setdefault(names[row.name], []).append(row)
    return programs


def _pairs(rows: list[corpus.Row], manifest: Path) -> tuple[list[tuple[corpus.Row, corpus.Row]], list[corpus.Row]]:
    """The programs of just a vertex and a fragment shader, and the fragment shaders that are in no program."""
    programs = programs_of(rows, manifest)
    lone = [row for row in programs.pop("", []) if row.stage == "frag"]
    ordered = [sorted(stages, key=lambda row: row.stage, reverse=True) for stages in programs.values()]
    return [(both[0], both[1]) for both in ordered if [row.stage for row in both] == ["vert", "frag"]], lone


def _borrow_vertex_shader(fragment: corpus.Row, rows: list[corpus.Row]) -> corpus.Row | None:
    """The shortest in its folder that has the outputs which it needs."""
    beside = [row for row in rows if row.stage == "vert" and row.path.parent == fragment.path.parent]
    ordered = sorted(beside, key=lambda row: (row.lines, row.name))
    return next((row for row in ordered if _fit(_text(row.path), _text(fragment.path))), None)


def _fit(vertex: str, fragment: str) -> bool:
    """Mesa lets some versions read an input that nothing feeds, so its word is not enough."""
    if not links_on_mesa(vertex, fragment):
        return False
    try:
        shadeloom.link(vert=vertex, frag=fragment)
    except shadeloom.Error as error:
        return all(each.code != "link-missing-output" for each in error.diagnostics)
    return True


def main(argv: Sequence[str] | None = None) -> int:
    parser = argparse.ArgumentParser(prog="python -m tools.pictures.programs", description=__doc__)
    corpus.add_arguments(parser)
    parser.add_argument("--borrow", action="store_true", help="pair lone fragment shaders with a vertex shader nearby")
    parser.add_argument("--at-least", type=int, default=20, metavar="N", help="how many must be the same (default: 20)")
    parser.add_argument("-v", "--verbose", action="store_true", help="list every program with its verdict")
    arguments = parser.parse_args(argv)
    selected = corpus.selected_rows(parser, arguments)
    try:
        llvmpipe.probe()
        naga.probe()
    except Missing as reason:
        parser.error(str(reason))
    rows = [row for row in selected if row.valid and row.env == "opengl" and not row.defines]
    pairs, lone = _pairs(rows, arguments.corpus / arguments.language / "manifest.jsonl")
    present = [
        (vertex.set, vertex, fragment)
        for vertex, fragment in pairs
        if vertex.path.is_file() and fragment.path.is_file()
    ]
    print(f"{len(pairs)} pairs, of which {len(pairs) - len(present)} are absent")
    rows = [row for row in rows if row.path.is_file()]
    for fragment in lone if arguments.borrow else []:
        if fragment.path.is_file() and (borrowed := _borrow_vertex_shader(fragment, rows)) is not None:
            present.append((f"{fragment.set}, borrowed", borrowed, fragment))
    counts: dict[str, Counter[Verdict]] = {}
    for group, vertex, fragment in present:
        verdict, detail = compare_program(_text(vertex.path), _text(fragment.path))
        counts.setdefault(group, Counter())[verdict] += 1
        if arguments.verbose or verdict in (Verdict.CLOSE, Verdict.DIFFERENT, Verdict.REFUSED):
            print(f"{vertex.name} + {fragment.path.name}: {verdict.name.lower()}: {detail}")
    total = counts["all"] = sum(counts.values(), Counter())
    lines = [[name, *(str(count[verdict]) for verdict in Verdict)] for name, count in counts.items()]
    print(format_table(["set", *(verdict.name.lower() for verdict in Verdict)], lines))
    return 1 if total[Verdict.DIFFERENT] or total[Verdict.SAME] < arguments.at_least else 0


if __name__ == "__main__":
    sys.exit(main())
