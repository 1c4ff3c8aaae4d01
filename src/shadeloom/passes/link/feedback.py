"""Captures outputs by name, as OpenGL's glTransformFeedbackVaryings does, by giving them their buffers and offsets.

Only a whole variable can be decorated. So a member or an element is copied to a new output, which has the name that
was asked for.

Before, with the names "weights[1]", "gl_SkipComponents1" and "speed":
    output @weights: array<float, 2>
    output @speed: vec2
After:
    output @weights: array<float, 2>
    output @speed: vec2 [xfb_buffer=0, xfb_stride=16, xfb_offset=8]
    output @"weights[1]": float [xfb_buffer=0, xfb_stride=16, xfb_offset=0]
"""

from __future__ import annotations

from collections.abc import Sequence
from functools import partial
from typing import Final, final

from shadeloom.diagnostics import NO_POS, Report, suggest
from shadeloom.ir.builder import Builder
from shadeloom.ir.module import Module, Variable
from shadeloom.passes.link.compare import block_of, link_name, shader_name
from shadeloom.passes.link.edges import before_leaving, declare
from shadeloom.passes.link.placement import remove_outputs
from shadeloom.passes.link.stages import last_vertex_stage, stage_of
from shadeloom.passes.link.varyings import members
from shadeloom.types.constants import int_constant
from shadeloom.types.core import HAS_64_BITS, Array, Space, Struct, Type, part_type, without_arrays
from shadeloom.types.decorations import FLAT, UNSET, Decorations
from shadeloom.types.layouts import Layouts, Rule, round_up

NEXT_BUFFER: Final = "gl_NextBuffer"
_SKIPS: Final = {f"gl_SkipComponents{count}": 4 * count for count in (1, 2, 3, 4)}
_BUFFERS: Final = 4
_LONGEST_INDEX: Final = 10

# For each word that a name may start with, the output and the path within it.
_Starts = dict[str, tuple[Variable, list[int]]]


@final
class _Capture:
    """The part of an output that `path` leads to."""

    def __init__(self, name: str, variable: Variable, path: list[int], type: Type) -> None:
        self.name = name
        self.variable = variable
        self.path = path
        self.type = type
        self.offset = 0


def capture_by_name(modules: list[Module], names: Sequence[str], report: Report) -> set[Variable]:
    """Returns the outputs that are captured, in whole or in part."""
    if not names:
        return set()
    module = last_vertex_stage(modules)
    if module is None:
        report.error("link-feedback", NO_POS, "transform feedback needs a vertex, tessellation or geometry shader")
        return set()
    entry = module.entry_points[0]
    if "Xfb" in entry.modes:
        message = f"{shader_name(entry.stage)} says itself what to capture, so the names for feedback are ignored"
        report.warning("link-feedback", entry.function.pos, message)
        return set()
    buffers: list[list[str]] = [[]]
    for name in names:
        if name == NEXT_BUFFER:
            buffers.append([])
        else:
            buffers[-1].append(name)
    if len(buffers) > _BUFFERS:
        report.error("link-feedback", NO_POS, f"transform feedback has {_BUFFERS} buffers, not {len(buffers)}")
    starts = _starts(module)
    captures: dict[Variable, list[_Capture]] = {}
    copies: dict[Variable, _Capture] = {}
    for number, buffer in enumerate(buffers):
        own, stride = _lay_out(module, starts, buffer, captures, report)
        for capture in own:
            output = _declare_copy(module, capture) if capture.path else capture.variable
            if capture.path:
                copies[output] = capture
            decorations = output.decorations
            decorations.xfb_buffer, decorations.xfb_stride, decorations.xfb_offset = number, stride, capture.offset
            entry.modes["Xfb"] = ()
    before_leaving(module, partial(_fill_copies, copies))
    return set(captures)


def leave_capture_to_host(module: Module) -> None:
    """Undo `capture_by_name`, for an API that takes the names itself."""
    entry = module.entry_points[0]
    entry.modes.pop("Xfb", None)
    captured = [each for each in entry.interface if each.decorations.xfb_offset != UNSET]
    remove_outputs(module, {each for each in captured if each.name and not each.name.isidentifier()})
    for variable in captured:
        variable.decorations.xfb_buffer = variable.decorations.xfb_stride = variable.decorations.xfb_offset = UNSET


def _lay_out(
    module: Module, starts: _Starts, names: list[str], earlier: dict[Variable, list[_Capture]], report: Report
) -> tuple[list[_Capture], int]:
    """The captures of one buffer, which are added to `earlier` too, and its stride."""
    captures: list[_Capture] = []
    end, alignment = 0, 4
    for name in names:
        end += _SKIPS.get(name, 0)
        capture = None if name in _SKIPS else _find(module, starts, name, report)
        if capture is None:
            continue
        capture.offset = end
        problem = _problem(capture, earlier.setdefault(capture.variable, []), captures)
        if problem:
            report.error("link-feedback", capture.variable.pos, f"'{name}' cannot be captured: {problem}")
        captures.append(capture)
        earlier[capture.variable].append(capture)
        end += Layouts().of(capture.type, Rule.SCALAR).size
        alignment = 8 if capture.type.contents & HAS_64_BITS else alignment
    return captures, round_up(end, alignment)


def _problem(capture: _Capture, earlier: list[_Capture], neighbours: list[_Capture]) -> str:
    """`earlier` are those of the same variable."""
    if isinstance(without_arrays(capture.type), Struct):
        return "name each of its members instead"
    for other in earlier:
        shared = min(len(other.path), len(capture.path))
        if other.path[:shared] == capture.path[:shared]:
            return f"'{other.name}' is captured already"
    if capture.type.contents & HAS_64_BITS and capture.offset % 8:
        return f"it would be at offset {capture.offset}, and a double needs a multiple of 8"
    if neighbours and max(neighbours[0].variable.decorations.stream, 0) != max(capture.variable.decorations.stream, 0):
        return f"its buffer has '{neighbours[0].name}', which is in another stream"
    return ""


def _starts(module: Module) -> _Starts:
    starts: _Starts = {}
    for output in module.entry_points[0].interface:
        if output.space is Space.OUTPUT:
            starts[link_name(output) or f"gl_{output.decorations.builtin}"] = (output, [])
            if block_of(output) is not None and not output.name:
                starts |= {field.name: (output, [index]) for index, field in enumerate(members(output))}
    return starts


def _find(module: Module, starts: _Starts, name: str, report: Report) -> _Capture | None:
    """None after an error."""
    first, *steps = name.replace("[", ".[").split(".")
    if first not in starts:
        message = f"transform feedback names '{name}', but {shader_name(stage_of(module))} has no such output"
        error = report.error("link-feedback", module.entry_points[0].function.pos, message)
        instances = {variable.name: start for start, (variable, _) in starts.items() if variable.name}
        if similar := instances.get(first) or suggest(first, [*starts, NEXT_BUFFER, *_SKIPS]):
            error.hint(f"did you mean '{similar}{name[len(first) :]}'?")
        return None
    variable, path = starts[first]
    type = part_type(variable.pointee, path[0]) if path else variable.pointee
    for step in steps:
        index = _index(type, step)
        if index is None:
            report.error("link-feedback", variable.pos, f"'{name}' cannot be captured: '{type.name}' has no '{step}'")
            return None
        path = [*path, index]
        type = part_type(type, index)
    return _Capture(name, variable, path, type)


def _index(type: Type, step: str) -> int | None:
    """For a member's name, or a number in brackets."""
    if isinstance(type, Struct):
        return type.field_index(step)
    digits = step[1:-1]
    is_subscript = step == f"[{digits}]" and digits.isascii() and digits.isdigit() and len(digits) <= _LONGEST_INDEX
    return int(digits) if is_subscript and isinstance(type, Array) and int(digits) < type.length else None


def _declare_copy(module: Module, capture: _Capture) -> Variable:
    source = capture.variable
    is_member = capture.name.isidentifier()  # of a block without an instance name, and so a global name already
    name = f"{link_name(source)}.{capture.name}" if is_member else capture.name
    copy = Variable(name, Space.OUTPUT, capture.type, Decorations(FLAT), source.pos)
    copy.decorations.stream = source.decorations.stream
    declare(module, copy)
    return copy


def _fill_copies(copies: dict[Variable, _Capture], builder: Builder) -> None:
    for copy, capture in copies.items():
        part = builder.access(capture.variable, [int_constant(index) for index in capture.path])
        builder.store(copy, builder.load(part))
