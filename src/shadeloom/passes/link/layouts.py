"""Joins what the files of one stage say of the stage as a whole: its primitives, vertex counts and workgroup size.

Any of the files may say each thing, and those that do must agree. A module does not tell a default from what was
stated, so a value that is the default gives way to any other.
"""

from __future__ import annotations

from typing import Final

from shadeloom.diagnostics import Report
from shadeloom.ir.module import EntryPoint, Module, SpecConstant, Stage, default_of
from shadeloom.passes.link.compare import shader_name
from shadeloom.types.core import Value

_INPUT: Final = "the input primitive"
_OUTPUT: Final = "the output primitive"
_VERTICES: Final = "the number of output vertices"
# Modes that exclude each other, by what they settle. Any other mode is a subject of its own.
_SUBJECTS: Final = {
    mode: subject
    for subject, modes in {
        _INPUT: "InputPoints InputLines InputLinesAdjacency Triangles InputTrianglesAdjacency Quads Isolines",
        _OUTPUT: "OutputPoints OutputLineStrip OutputTriangleStrip",
        _VERTICES: "OutputVertices",
        "the number of invocations": "Invocations",
        "the spacing": "SpacingEqual SpacingFractionalEven SpacingFractionalOdd",
        "the order of vertices": "VertexOrderCw VertexOrderCcw",
        "the origin": "OriginUpperLeft OriginLowerLeft",
        "the layout of the depth": "DepthGreater DepthLess DepthUnchanged",
    }.items()
    for mode in modes.split()
}
_DEFAULTS: Final = (("SpacingEqual", ()), ("VertexOrderCcw", ()), ("OriginLowerLeft", ()), ("Invocations", (1,)))
_REQUIRED: Final = {Stage.GEOM: (_INPUT, _OUTPUT, _VERTICES), Stage.TESC: (_VERTICES,), Stage.TESE: (_INPUT,)}


def merge_layouts(parts: list[Module], entry: EntryPoint, report: Report) -> None:
    def disagree(subject: str) -> None:
        message = f"the files of {shader_name(entry.stage)} disagree about {subject}"
        report.error("link-layout", entry.function.pos, message)

    chosen: dict[str, tuple[str, tuple[int, ...]]] = {}
    for part in parts:
        for setting in part.modes.items():
            subject = _SUBJECTS.get(setting[0], setting[0])
            if subject not in chosen or chosen[subject] in _DEFAULTS:
                chosen[subject] = setting
            elif setting != chosen[subject] and setting not in _DEFAULTS:
                disagree(subject)
    entry.modes = dict(chosen.values())
    for subject in _REQUIRED.get(entry.stage, ()):
        if subject not in chosen:
            report.error("link-layout", entry.function.pos, f"no file of {shader_name(entry.stage)} declares {subject}")
    sizes = {tuple(map(_extent, part.workgroup_size)): part.workgroup_size for part in reversed(parts)}
    stated = [size for extents, size in sizes.items() if any(extent != (None, 1) for extent in extents)]
    if len(stated) > 1:
        disagree("the workgroup size")
    elif stated and tuple(map(_extent, stated[0])) != tuple(map(_extent, entry.workgroup_size)):
        entry.workgroup_size = stated[0]


def _extent(value: Value) -> tuple[int | None, int]:
    """The id of the constant that sets it, if any, and its default."""
    default = default_of(value)
    assert default is not None
    return value.id if isinstance(value, SpecConstant) else None, default.integer
