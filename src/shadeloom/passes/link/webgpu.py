"""Makes an OpenGL program's stages see on WebGPU what they would see on OpenGL.

OpenGL counts the rows of a picture from the bottom, and WebGPU from the top. So either the picture is drawn upside down
and the rows keep their numbers, or it is drawn upright and the fragment shader's Y must be turned over.

Before:
    %at = load @gl_FragCoord
    %slope = ddy %x
After, when drawn upright:
    %top = load @gl_FragCoord
    %y = sub (load @gl_FramebufferHeight), (extract %top, #1)
    %at = construct (extract %top, #0), %y, (swizzle %top, #2, #3)
    %slope = neg (ddy %x)
"""

from __future__ import annotations

from typing import Final

from shadeloom.diagnostics import Report
from shadeloom.ir import ops
from shadeloom.ir.builder import Builder
from shadeloom.ir.module import Inst, Module, Stage, Variable
from shadeloom.ir.pointers import chain_of
from shadeloom.ir.walk import reached_globals
from shadeloom.passes.link.edges import before_leaving, make_private, resize, undeclare
from shadeloom.passes.link.fixed_state import initialize_fixed_state
from shadeloom.passes.link.stages import stage_of
from shadeloom.passes.link.varyings import all_decorations, varyings
from shadeloom.passes.prune import prune
from shadeloom.passes.resources.bindings import is_bound
from shadeloom.passes.resources.pixel_center import lower_pixel_center
from shadeloom.passes.rewrite import rewrite
from shadeloom.passes.stage_io.uses import find_uses
from shadeloom.types.constants import Constant, constant
from shadeloom.types.core import F32, Space, Value, arrayed_like, vector, without_arrays
from shadeloom.types.decorations import FLAT, READONLY, Decorations

HEIGHT_NAME: Final = "gl_FramebufferHeight"

_CLAMPED: Final = ("gl_FrontColor", "gl_FrontSecondaryColor")


def keep_opengl_meaning(module: Module, report: Report, *, is_upright: bool, height: float | None) -> None:
    """All but the change to gl_Position, which `conventions` makes. `height` is the initial value of HEIGHT_NAME."""
    initialize_fixed_state(module)
    if stage_of(module) is Stage.VERT:
        _clamp_colors(module)
    elif stage_of(module) is Stage.FRAG:
        lower_pixel_center(module)
        if is_upright != ("OriginUpperLeft" in module.entry_points[0].modes):
            _turn_frag_coord(module, report, height)
        if is_upright:
            for function in module.functions:
                rewrite(function, dict.fromkeys((ops.DDY, ops.DDY_FINE, ops.DDY_COARSE), _negate))
        _center_point_coord(module, report)
        _warn_of_flat_inputs(module, report)
        _widen_colors(module)


def share_unwritten_buffers(modules: list[Module]) -> None:
    """A vertex shader's buffer is read-only in WebGPU, and a binding has one type for all the stages."""
    buffers = {module: [each for each in module.variables if each.space is Space.STORAGE] for module in modules}
    shared = {_place(each) for module in modules if stage_of(module) is Stage.VERT for each in buffers[module]}
    for module, own in buffers.items():
        for buffer, uses in find_uses(module, [each for each in own if _place(each) in shared]).items():
            if all(use.inst.op in (ops.LOAD, ops.ARRAY_LENGTH) for use in uses):
                buffer.decorations.flags |= READONLY


def _place(variable: Variable) -> tuple[int, int]:
    return variable.decorations.set, variable.decorations.binding


def remove_unused_resources(module: Module) -> None:
    """OpenGL's host need not bind those, but WebGPU's must bind all that a layout has."""
    prune(module)
    reached = reached_globals(module.entry_points[0].function)
    undeclare(module, {each for each in module.variables if is_bound(each) and each not in reached})


def _clamp_colors(module: Module) -> None:
    colors = [each for each in varyings(module, Space.OUTPUT) if each.name in _CLAMPED]

    def clamp(builder: Builder) -> None:
        for color in colors:
            limits = [constant(color.pointee, limit) for limit in (0, 1)]
            builder.store(color, builder.emit(ops.CLAMP, color.pointee, [builder.load(color), *limits]))

    before_leaving(module, clamp)


def _negate(builder: Builder, inst: Inst) -> Value:
    return builder.unary(ops.NEG, builder.emit(inst.op, inst.type, inst.args))


def _builtin(module: Module, name: str) -> Variable | None:
    return next((each for each in module.entry_points[0].interface if each.decorations.builtin == name), None)


def _turn_frag_coord(module: Module, report: Report, height: float | None) -> None:
    coordinate = _builtin(module, "FragCoord")
    if coordinate is None or not _reads_y(module, coordinate):
        return
    uniform = Variable(HEIGHT_NAME, Space.LOOSE, F32, Decorations(), coordinate.pos)
    module.variables.append(uniform)
    if height is None:
        message = f"gl_FragCoord.y depends on the target's height, so the host must set the uniform '{HEIGHT_NAME}'"
        report.warning("framebuffer-height", _reads_y(module, coordinate)[0].pos, message).hint("or pass `height`")
    else:
        uniform.initializer = constant(F32, height)

    def turn(builder: Builder, load: Inst) -> Value | None:
        root, indices = chain_of(load.args[0])
        if root is not coordinate:
            return None
        raw = builder.load(coordinate)
        y = builder.binary(ops.SUB, builder.load(uniform), builder.extract(raw, 1))
        whole = builder.emit(ops.CONSTRUCT, raw.type, [builder.extract(raw, 0), y, builder.slice(raw, 2, 2)])
        if indices and isinstance(indices[0], Constant):
            return y if indices[0].integer == 1 else builder.extract(raw, indices[0].integer)
        return builder.emit(ops.EXTRACT_DYNAMIC, F32, [whole, *indices]) if indices else whole

    for function in module.functions:
        rewrite(function, {ops.LOAD: turn})


def _reads_y(module: Module, coordinate: Variable) -> list[Inst]:
    """The loads that may, as opposed to those of another component alone."""
    uses = find_uses(module, [coordinate])[coordinate]
    return [
        use.inst for use in uses if not any(isinstance(each, Constant) and each.integer != 1 for each in use.indices)
    ]


def _center_point_coord(module: Module, report: Report) -> None:
    coordinate = _builtin(module, "PointCoord")
    if coordinate is not None:
        uses = find_uses(module, [coordinate])[coordinate]
        make_private(module, coordinate).initializer = constant(coordinate.pointee, 0.5)
        for use in uses[:1]:
            message = "WebGPU draws every point one pixel wide, so gl_PointCoord is always its middle"
            report.warning("point-size", use.inst.pos, message).hint("draw a quad for each point")


def _warn_of_flat_inputs(module: Module, report: Report) -> None:
    flat = [each for each in varyings(module, Space.INPUT) if any(own.flags & FLAT for own in all_decorations(each))]
    for variable in flat[:1]:
        message = "WebGPU takes a flat value from the first vertex of a line or triangle, and OpenGL from the last"
        report.warning("provoking-vertex", variable.pos, message).hint("if they differ, rotate each one's indices")


def _widen_colors(module: Module) -> None:
    """WebGPU demands a value for each channel of the target."""
    colors = varyings(module, Space.OUTPUT)
    shared = {color.decorations.location for color in colors if color.decorations.component > 0}
    for color in colors:
        element = without_arrays(color.pointee)
        if element.is_scalar_or_vector and element.rows < 4 and color.decorations.location not in shared:
            resize(module, color, arrayed_like(vector(element.scalar, 4), color.pointee))
