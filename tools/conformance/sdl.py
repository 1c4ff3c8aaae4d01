"""Runs the test data for SDL's formats: `preprocessor/`, `language-cases.tsv`, `samples/` and `bytecode/`.

Exits with 1 if any check fails. A part whose files are absent is counted as absent.
"""

import argparse
import contextlib
import csv
import math
import re
import struct
import sys
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

import shadeloom
from shadeloom.api.inputs import Input
from shadeloom.api.options import ReadOptions
from shadeloom.api.shader import preprocess_input
from shadeloom.diagnostics import SourceMap
from tools.oracles import Missing, lavapipe
from tools.oracles.jobs import Buffer, Image, Slot
from tools.pictures.scene import TRIANGLE
from tools.pictures.sdl import draw
from tools.table import format_table

Results = Iterator[tuple[str, str]]  # each check's name, and what is wrong, if anything

_PRELUDE = (
    "var int i; var uint u; var float x; var half h; var bool b; var float2 v2; var float3 v3; var float4 v;"
    " var float4x4 m; var float2x3 n;"
)
# The table records what SDL's compiler does. For these rows docs/sdl.md has a rule that says otherwise, or it crashes.
_ACCEPTED_HERE = {
    "else if": ["if b {} else if b {}"],
    "signs and brackets keep a literal one": ["x = -1;", "x = (1);", "v = -1.0;", "h = -1.0;"],
    "a literal takes the other type": ["x = 1 + x;", "x = 1 - x;", "v = 1.0 - v;", "v = 2 * v;", "x = b ? 1 : x;"],
    "a OP= b is a = a OP b": ["v *= x;", "v *= m;"],
    "linear algebra": ["v2 = n * v3;"],
    "arrays nest as in C": ["var int a[2][3]; i = a[1][2];"],
    "built-ins and array constructors": ["x = sin(x);", "var int a[2] = int[2](1,2);"],
    "a bare return": ["return;"],
    "empty parts of a for": ["for (;;) {}", "for (i=0; i<3;) {}"],
    "pragmas are ignored": [r"#pragma once\nfunction void f(){}"],
}
_REFUSED_HERE = {
    "everything is checked": [
        *("if b {} else { nope = 1; }", "for (i=0; i; i++) {}", "x %= x;", "b += b;", "x = v2.w;", "v.xx = v2;"),
        *("v = float4();", "v = float4(1,2,3,4,5);", "function float f() {}"),
    ],
    "linear algebra": ["v2 = n * v2;", "v2 = v2 * n;", "n = n * n;"],
    "arrays nest as in C": ["var int a[2][3]; i = a[2][1];"],
    "a name is declared once": ["var int i;", "{ var int i; }", "var int float;", "struct S { int a; int a; };"],
    "no recursion": ["struct S { S s; };", "function int f() { return f(); }"],
}


def _preprocess(path: Path) -> shadeloom.Output:
    return preprocess_input(Input(path, "sdl", SourceMap()), ReadOptions(None, None, "auto", None, ()))


def _inputs(folder: str) -> list[tuple[Path, str]]:
    """Each with its expected result. Paths are relative, since `__FILE__` shows them."""
    return [(path.with_suffix(""), path.read_text()) for path in sorted(Path("preprocessor", folder).glob("*.correct"))]


def check_outputs() -> Results:
    """As SDL's own tests compare: without line ends, but with all other white space."""
    for path, expected in _inputs("output"):
        try:
            actual = str(_preprocess(path).code).replace("\n", "")
        except shadeloom.Error as error:
            actual = str(error)
        yield path.name, "" if actual == expected.replace("\n", "") else f"gives {actual!r}"


def check_errors() -> Results:
    """The messages must have the same lines and severities."""
    for path, expected in _inputs("errors"):
        try:
            messages = _preprocess(path).warnings
        except shadeloom.CompileError as error:
            messages = error.diagnostics + error.warnings
        actual = [(str(message.line), message.severity) for message in messages]
        yield path.name, "" if actual == re.findall(r":(\d+): (error|warning):", expected) else f"gives {actual}"


def check_language() -> Results:
    table = Path("language-cases.tsv")
    rows = csv.DictReader(
        table.read_text().splitlines() if table.exists() else [], delimiter="\t", quoting=csv.QUOTE_NONE
    )
    overruled = {text: True for texts in _ACCEPTED_HERE.values() for text in texts}
    overruled |= {text: False for texts in _REFUSED_HERE.values() for text in texts}
    for row in rows:
        text = row["source"]
        source = f"function void f() {{ {_PRELUDE} {text} }}" if row["kind"] == "body" else text.replace("\\n", "\n")
        try:
            shadeloom.check(source, language="sdl")
            complaint = ""
        except shadeloom.CompileError as error:
            complaint = error.diagnostics[0].message
        is_valid = overruled.get(text, row["upstream"] == "accept")
        yield text, complaint if is_valid else "" if complaint else "is accepted"


def _pictures() -> Iterator[tuple[str, dict[str, Any], Sequence[float]]]:
    """Each file, how to draw it, and the colour that its notes promise."""
    yield "bytecode/base.sdlbc", {}, (0.5, 0.25, 0, 0.5)
    yield "samples/white.shader", {}, (1, 1, 1, 1)
    yield "samples/flow.shader", {}, (0.1875, 0.25, 0.5, 1)
    for alpha, color in ((0.75, (0.75, 0.375, 0.1875, 0.5625)), (0.25, (0, 0, 0, 0))):
        yield "samples/pair.shader", {"attributes": {0: TRIANGLE, 1: [(1, 0.5, 0.25, alpha)] * 3}}, color
    # Only after the matrix does the triangle cover the picture, and only the right texel has the colour.
    corners = [(x + 8, y, 0.5) for x, y in TRIANGLE]
    camera = Buffer(struct.pack("16f", 1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1, 0, -8, 0, 0, 1), "uniform")
    for alpha, color in ((0.8, (0.25, 0.125, 0.0625, 0.2)), (0.2, (0, 0, 0, 0))):
        texture = Image([struct.pack("8f", 9, 9, 9, 9, 1, 0.5, 0.25, alpha)], (2, 1, 1))
        resources = {Slot(1, 0): camera, Slot(2, 0): texture}
        yield (
            "bytecode/extended.sdlbc",
            {"attributes": {0: corners, 1: [(0.75, 0.5)] * 3}, "resources": resources},
            color,
        )


def check_pictures() -> Results:
    """Each as it is, and after our writer has made bytecode of it."""
    for name, scene, expected in _pictures():
        if Path(name).exists():
            for way, source in (("", Path(name)), (" as sdlbc", shadeloom.compile(Path(name), "sdlbc").code)):
                pixel = draw(source, **scene)
                is_right = all(math.isclose(a, b, abs_tol=1e-6) for a, b in zip(pixel, expected, strict=True))
                yield name + way, "" if is_right else f"draws {pixel}, not {expected}"


_PARTS = {
    "preprocessor output": (check_outputs, 55),
    "preprocessor errors": (check_errors, 20),
    "language cases": (check_language, 108),
    "pictures": (check_pictures, 14),
}


def main(argv: Sequence[str] | None = None) -> int:
    parser = argparse.ArgumentParser(prog="python -m tools.conformance.sdl", description=__doc__)
    parser.add_argument("corpus", type=Path, help="a folder that holds sdl/")
    folder = parser.parse_args(argv).corpus / "sdl"
    if not folder.is_dir():
        parser.error(f"{folder} does not exist")
    try:
        lavapipe.probe()
    except Missing as reason:
        parser.error(str(reason))
    lines, failures = [], 0
    with contextlib.chdir(folder):
        for title, (check, total) in _PARTS.items():
            results = list(check())
            faults = [f"{name}: {fault}" for name, fault in results if fault]
            print(*faults, sep="\n", end="\n" * bool(faults))
            failures += len(faults)
            lines.append([title, str(len(results) - len(faults)), str(len(faults)), str(max(total - len(results), 0))])
    print(format_table(["part", "pass", "fail", "absent"], lines))
    return 1 if failures else 0


if __name__ == "__main__":
    sys.exit(main())
