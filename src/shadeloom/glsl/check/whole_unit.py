"""What can only be checked once the whole unit has been read."""

from __future__ import annotations

from typing import Final

from shadeloom.diagnostics import NO_POS
from shadeloom.glsl.check import stage_layout
from shadeloom.glsl.check.arrays import settled_type
from shadeloom.glsl.check.block_layout import laid_out
from shadeloom.glsl.check.feedback import settle_feedback
from shadeloom.glsl.check.locations import check_locations
from shadeloom.glsl.check.subroutines import define_dispatchers
from shadeloom.glsl.features import STAGE_NAMES, gate
from shadeloom.glsl.qualifiers import Storage
from shadeloom.glsl.symbols import FunctionSymbol, VariableSymbol
from shadeloom.glsl.unit import Unit
from shadeloom.ir.module import RAY_STAGES, Stage
from shadeloom.types.core import HAS_ERROR, UNSIZED, VOID, Array, Space, Struct, flat_length, without_arrays
from shadeloom.types.decorations import SIZED_BY_USE, WRITEONLY

_STAGES: Final = {
    Stage.VERT: gate(""),
    Stage.FRAG: gate(""),
    Stage.GEOM: gate("150 320es EXT_geometry_shader@310 OES_geometry_shader@310"),
    Stage.TESC: gate("400 320es ARB_tessellation_shader@150 EXT_tessellation_shader@310 OES_tessellation_shader@310"),
    Stage.TESE: gate("400 320es ARB_tessellation_shader@150 EXT_tessellation_shader@310 OES_tessellation_shader@310"),
    Stage.COMP: gate("430 310es ARB_compute_shader"),
    **dict.fromkeys([Stage.TASK, Stage.MESH], gate("EXT_mesh_shader@320 vulkan")),
    **dict.fromkeys(RAY_STAGES, gate("EXT_ray_tracing@460 EXT_ray_query@460 vulkan")),
}
_MAX_CLIP_AND_CULL_DISTANCES: Final = 8


def finish_unit(unit: Unit, entry: str, start: int, is_library: bool) -> FunctionSymbol | None:
    """Settle the types of globals, and find the entry point. `start` is where to report what has no place.

    A library needs no entry point, no body for a function that it calls, and not all the layouts of its stage.
    """
    for symbol in unit.globals:
        if not symbol.type.contents & HAS_ERROR:
            if isinstance(symbol.type, Array) and symbol.type.length == UNSIZED:
                symbol.flags |= SIZED_BY_USE
            symbol.type = settled_type(symbol)
            if symbol.block is not None:
                symbol.type = laid_out(unit, symbol, symbol.block)
    if unit.subroutines or unit.subroutine_types:
        define_dispatchers(unit)
    for symbol in unit.updated_buffers:
        _make_readable(symbol)
    check_locations(unit)
    settle_feedback(unit)
    main = _entry_function(unit, entry)
    if main is not None and main.body is None:
        main = None
    is_sound = not unit.report.error_count  # else what looks missing may be in the text that was wrong
    if is_sound:
        _check_outputs(unit)
        has_stage = unit.language.require(_STAGES[unit.stage], start, f"a {STAGE_NAMES[unit.stage]} shader")
        if has_stage and not is_library:
            stage_layout.check_complete(unit, start)
        if main is None and not is_library:
            unit.error("entry-point", unit.cursor.token.pos, "the file ends, and has no `void main()`")
    if unit.language.is_extended:
        from shadeloom.glsl.extended.declarations import check_whole_unit

        check_whole_unit(unit, start)
    _check_push_constants(unit)
    done: set[FunctionSymbol] = set()
    if main is not None:
        for callee, pos in unit.global_calls.items():
            main.calls.setdefault(callee, pos)
        _check_calls(unit, main, done, is_sound and not is_library)
    for function in unit.signatures.values():
        if function.calls and function not in done:
            _check_calls(unit, function, done, False)
    return main


def _entry_function(unit: Unit, entry: str) -> FunctionSymbol | None:
    if entry == "main" or entry not in unit.functions:
        return unit.signatures.get(("main", ()))
    function = unit.signatures.get((entry, ()))
    if function is None or function.result is not VOID:
        unit.error("entry-point", unit.functions[entry][0].pos, f"an entry point must be declared as `void {entry}()`")
    return function


def _make_readable(buffer: VariableSymbol) -> None:
    buffer.flags &= ~WRITEONLY
    block = without_arrays(buffer.type)
    if isinstance(block, Struct):
        for field in block.fields:
            field.decorations.flags &= ~WRITEONLY


def _check_colors(unit: Unit, single_name: str, array_name: str, is_second_source: bool) -> None:
    """A source of blending is one of two built-ins, or else the shader's own outputs."""
    single, array = _used_output(unit, single_name), _used_output(unit, array_name)
    if single is not None and array is not None:  # of which only one can have been written
        kept, moved = (array, single) if array.needs_address else (single, array)
        moved.decorated().location = kept.type.locations
    color = single or array
    if color is None:
        return
    others: list[VariableSymbol] = []
    for symbol in unit.globals:
        is_own = symbol.storage is Storage.OUT and not symbol.is_builtin
        if not is_own or (is_second_source and symbol.decorated().index != 1):
            others.append(symbol)
        elif symbol.is_used:
            unit.error("interface", color.pos, f"a shader cannot use both {color.name} and '{symbol.name}'")
    unit.globals = others


def _used_output(unit: Unit, name: str) -> VariableSymbol | None:
    symbol = unit.builtins.get((Space.OUTPUT, name))
    return symbol if symbol is not None and symbol.is_used else None


def _check_outputs(unit: Unit) -> None:
    if unit.stage is Stage.FRAG:
        _check_colors(unit, "gl_FragColor", "gl_FragData", False)
        _check_colors(unit, "gl_SecondaryFragColorEXT", "gl_SecondaryFragDataEXT", True)
    distances = [unit.builtins.get((Space.OUTPUT, name)) for name in ("ClipDistance", "CullDistance")]
    used = [symbol for symbol in distances if symbol is not None and symbol.is_used and not symbol.is_per_vertex]
    if sum([flat_length(symbol.type) for symbol in used]) > _MAX_CLIP_AND_CULL_DISTANCES:
        message = f"gl_ClipDistance and gl_CullDistance can have {_MAX_CLIP_AND_CULL_DISTANCES} elements in all"
        unit.error("array-size", used[-1].pos, message)


def _check_push_constants(unit: Unit) -> None:
    first: VariableSymbol | None = None
    for symbol in unit.globals:
        if symbol.block is not None and symbol.block.is_push_constant:
            if first is not None:
                unit.error("layout", symbol.pos, "a stage has one block of push constants").note(
                    first.pos, "it is here"
                )
            first = first or symbol


def _check_calls(unit: Unit, root: FunctionSymbol, done: set[FunctionSymbol], needs_bodies: bool) -> None:
    """No function may recurse, reachable or not; those that are reachable need a body."""
    active = {root}
    stack = [(root, list(root.calls))]
    while stack:
        caller, pending = stack[-1]
        if not pending:
            stack.pop()
            active.remove(caller)
            done.add(caller)
            continue
        callee = pending.pop()
        if callee in active:
            error = unit.error("recursion", caller.calls[callee], f"this call of '{callee.name}' is recursive")
            error.note(NO_POS, "GLSL has no recursion")
        elif callee.body is None and needs_bodies:
            error = unit.error("undefined", caller.calls[callee], f"'{callee.name}' is called but never defined")
            error.note(callee.pos, "declared here")
        elif callee not in done:
            active.add(callee)
            stack.append((callee, list(callee.calls)))
