"""Fits the shader's own inputs and outputs to the version: their blocks, qualifiers and locations."""

from __future__ import annotations

from typing import Final

from shadeloom.diagnostics import Report
from shadeloom.glsl.features import Gate, gate
from shadeloom.glsl.writer.builtin_variables import Builtins
from shadeloom.glsl.writer.target import DESKTOP_ONLY, MODERN, Target
from shadeloom.ir.module import Module, Stage, Variable
from shadeloom.passes.resources.locations import assign_stage_locations, is_per_vertex
from shadeloom.passes.stage_io.split import split_stage_blocks
from shadeloom.types.core import (
    BUFFER_SPACES,
    HAS_64_BITS,
    HAS_BOOL,
    HAS_INTEGER,
    Array,
    Field,
    Space,
    Struct,
    Type,
    without_arrays,
)
from shadeloom.types.decorations import (
    CENTROID,
    FLAT,
    INVARIANT,
    NOPERSPECTIVE,
    SAMPLE,
    UNINTERPOLATED,
    UNSET,
    Decorations,
)

INTERPOLATION: Final = FLAT | NOPERSPECTIVE | CENTROID | SAMPLE
# Older versions demand `invariant` on both sides of a varying. These take it only on the output.
ONE_SIDED_INVARIANCE: Final = gate("420 300es")

_BLOCKS: Final = gate("150 320es EXT_shader_io_blocks")
_STRUCTS: Final = gate("150 300es")
_OUTER_LOCATIONS: Final = gate("330 300es ARB_explicit_attrib_location")
_INNER_LOCATIONS: Final = gate("410 310es ARB_separate_shader_objects@150")
_BLOCK_LOCATIONS: Final = gate("440 310es ARB_enhanced_layouts@410")
_ENHANCED: Final = gate("440 ARB_enhanced_layouts@410")
_SECOND_SOURCES: Final = gate("330 ARB_explicit_attrib_location@150")
_STREAMS: Final = gate("400 ARB_gpu_shader5")
_DRAW_BUFFERS: Final = gate("110 EXT_draw_buffers")
_INVARIANCE: Final = gate("120 100es")
_QUALIFIERS: Final = [
    (FLAT, "'flat'", MODERN),
    (NOPERSPECTIVE, "'noperspective'", gate("130 NV_shader_noperspective_interpolation")),
    (CENTROID, "'centroid'", gate("120 300es")),
    (SAMPLE, "'sample'", gate("400 320es ARB_gpu_shader5 OES_shader_multisample_interpolation")),
]
_NO_MEMBERS: Final[list[Field]] = []


def lower_stage_variables(module: Module, report: Report, target: Target, builtins: Builtins) -> None:
    entry = module.entry_points[0]
    if any(_must_split(variable, target) for variable in entry.interface):
        split_stage_blocks(module, _member_name)
    listed = set(entry.interface)
    module.variables = [each for each in module.variables if each in listed or not _is_stage_variable(each)]
    own = [variable for variable in entry.interface if variable not in builtins.names]
    colors = [variable for variable in own if _is_color(variable, target)]
    if len(colors) > 1 and (target.es or not target.has(MODERN)):
        _locate(module, report, colors)
    for variable in entry.interface:
        _check_capture(variable, target)
        if builtins.names.get(variable) == "gl_FragData" and variable.pointee.locations > 1:
            target.need(_DRAW_BUFFERS, variable.pos, "more than one colour output")
    for variable in own:
        _fit_flags(variable, target)
        _check_type(variable, target)
        if _is_color(variable, target) and not target.has(MODERN):
            builtins.names[variable] = _color_builtin(variable, len(colors) == 1, target)
        else:
            _fit_locations(variable, len(colors) > 1, target)


def is_block(variable: Variable) -> bool:
    """Whether it is declared as an interface block of any sort."""
    element = without_arrays(variable.pointee)
    if not isinstance(element, Struct):
        return False
    if variable.space is Space.WORKGROUP:
        return element.is_block and element.plain is not element
    return element.is_block if _is_stage_variable(variable) else variable.space in BUFFER_SPACES


def _is_stage_variable(variable: Variable) -> bool:
    return variable.space is Space.INPUT or variable.space is Space.OUTPUT


def _is_color(variable: Variable, target: Target) -> bool:
    return variable.space is Space.OUTPUT and target.stage is Stage.FRAG


def _is_outer(variable: Variable, target: Target) -> bool:
    """Whether it faces the host, as an attribute or a colour does, and not another stage."""
    return target.stage is (Stage.VERT if variable.space is Space.INPUT else Stage.FRAG)


def _own_type(variable: Variable, target: Target) -> Type:
    type = variable.pointee
    return type.element if isinstance(type, Array) and is_per_vertex(variable, target.stage) else type


def _members(variable: Variable) -> list[Field]:
    struct = without_arrays(variable.pointee)
    return struct.fields if isinstance(struct, Struct) else _NO_MEMBERS


def _must_split(variable: Variable, target: Target) -> bool:
    struct = _own_type(variable, target)
    if not isinstance(struct, Struct):
        return False
    if _is_outer(variable, target) or not target.offers(_BLOCKS if struct.is_block else _STRUCTS):
        return True
    decorated = [field.decorations for field in struct.fields]
    is_decorated = any(each.location != UNSET or each.flags & INTERPOLATION for each in decorated)
    return not struct.is_block and (is_decorated or (target.es and struct.depth > 1))


def _member_name(variable: Variable, struct: Struct, field: Field) -> str:
    """Stages agree on a block's name, and not on its instance's."""
    return f"{struct.name if struct.is_block else variable.name}_{field.name}"


def _locate(module: Module, report: Report, colors: list[Variable]) -> None:
    entry = module.entry_points[0]
    interface, entry.interface = entry.interface, colors
    assign_stage_locations(module, report, vulkan=False)
    entry.interface = interface


def _check_capture(variable: Variable, target: Target) -> None:
    decorations = variable.decorations
    if not _is_captured(variable) and decorations.xfb_stride == UNSET:
        decorations.xfb_buffer = UNSET
    else:
        target.need(_ENHANCED, variable.pos, "transform feedback in the shader")
    if decorations.stream > 0:
        target.need(_STREAMS, variable.pos, "a second vertex stream")
    else:
        decorations.stream = UNSET
    is_builtin = decorations.builtin != "" or variable.name.startswith("gl_")
    if variable.space is Space.INPUT and target.has(MODERN if is_builtin else ONE_SIDED_INVARIANCE):
        decorations.flags &= ~INVARIANT
    if decorations.flags & INVARIANT:
        target.need(_INVARIANCE, variable.pos, "'invariant'")


def _is_captured(variable: Variable) -> bool:
    return any(each.xfb_offset != UNSET for each in _all_decorations(variable))


def _all_decorations(variable: Variable) -> list[Decorations]:
    found = [variable.decorations]
    for field in _members(variable):
        found.append(field.decorations)
    return found


def _fit_flags(variable: Variable, target: Target) -> None:
    decorations = variable.decorations
    if _is_outer(variable, target):
        decorations.flags &= ~(INTERPOLATION | INVARIANT)
        return
    is_interpolated = target.stage is Stage.FRAG or (target.es and target.stage is Stage.VERT)
    is_interpolated = is_interpolated and not decorations.flags & UNINTERPOLATED
    if is_interpolated and not is_block(variable) and variable.pointee.contents & (HAS_INTEGER | HAS_64_BITS):
        decorations.flags |= FLAT
    flags = decorations.flags
    for field in _members(variable):
        flags |= field.decorations.flags
    for flag, what, needed in _QUALIFIERS:
        if flags & flag:
            target.need(needed, variable.pos, what)


def _check_type(variable: Variable, target: Target) -> None:
    type, pos = _own_type(variable, target), variable.pos
    element = without_arrays(type)
    if type.contents & HAS_BOOL:
        target.refuse(pos, "a bool as an input or output")
    if type.contents & HAS_INTEGER:
        target.need(MODERN, pos, "an integer as an input or output")
    if _is_outer(variable, target):
        if isinstance(element, Struct) or (target.stage is Stage.FRAG and element.is_matrix):
            target.refuse(pos, f"'{type.name}' as an attribute or a colour")
        elif isinstance(type, Array) and target.stage is Stage.VERT:
            target.need(gate("150"), pos, "an array as an attribute")
        elif type.contents & HAS_64_BITS:
            target.need(gate("410 ARB_vertex_attrib_64bit"), pos, "a double as an attribute")
    elif is_block(variable):
        target.need(_BLOCKS, pos, "a block of inputs or outputs")
    elif isinstance(element, Struct):
        target.need(_STRUCTS, pos, "a struct as an input or output")
    if type.depth > 1 and target.stage in (Stage.VERT, Stage.FRAG) and not is_block(variable):
        target.need(DESKTOP_ONLY, pos, "an input or output that nests arrays and structs")


def _color_builtin(variable: Variable, is_alone: bool, target: Target) -> str:
    """The built-in, or the part of it, that stands for a colour output where a shader cannot declare any."""
    decorations, type = variable.decorations, variable.pointee
    location = max(decorations.location, 0)
    if decorations.index > 0:
        target.need(_SECOND_SOURCES, variable.pos, "a second blending source")
    if location + type.locations > 1:
        target.need(_DRAW_BUFFERS, variable.pos, "more than one colour output")
    if isinstance(type, Array):
        if location or type.element.rows < 4 or not is_alone:
            target.need(MODERN, variable.pos, "this array of colour outputs")
        return "gl_FragData"
    start = max(decorations.component, 0)
    part = "" if type.rows == 4 else "." + "xyzw"[start : start + type.rows]
    return ("gl_FragColor" if is_alone and not location else f"gl_FragData[{location}]") + part


def _fit_locations(variable: Variable, has_many_colors: bool, target: Target) -> None:
    """Where locations cannot be stated, stages link by name and the host asks for the numbers."""
    decorations = variable.decorations
    everything = _all_decorations(variable)
    if decorations.index > 0:
        target.need(_SECOND_SOURCES, variable.pos, "a second blending source")
    else:
        decorations.index = UNSET
    if all(each.location == UNSET for each in everything):
        return
    needed = _location_gate(variable, target)
    if any(each.component > 0 for each in everything):
        target.need(_ENHANCED, variable.pos, "'component'")
    elif _is_color(variable, target) and (has_many_colors or decorations.location > 0):
        target.need(needed, variable.pos, "the location of a colour output")
    elif target.prefers(needed) or (target.is_open and not target.es):
        if not target.take(needed):
            _drop_locations(variable)
    else:
        _drop_locations(variable)


def _location_gate(variable: Variable, target: Target) -> Gate:
    if is_block(variable):
        return _BLOCK_LOCATIONS
    return _OUTER_LOCATIONS if _is_outer(variable, target) else _INNER_LOCATIONS


def has_member_locations(target: Target) -> bool:
    return target.has(_BLOCK_LOCATIONS) or "GL_ARB_enhanced_layouts" in target.extensions


def _drop_locations(variable: Variable) -> None:
    """A block's type is shared with other compiles, so the printer is the one to leave out those of members."""
    variable.decorations.location = UNSET
    variable.decorations.component = UNSET
