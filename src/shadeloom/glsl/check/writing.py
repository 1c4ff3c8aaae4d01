"""What may be assigned to."""

from __future__ import annotations

from typing import Final

from shadeloom.glsl.check.conversions import memory_flags
from shadeloom.glsl.qualifiers import Storage
from shadeloom.glsl.symbols import VariableSymbol
from shadeloom.glsl.tree import Expr, Index, Literal, Name, Selection, Swizzle
from shadeloom.glsl.unit import Unit
from shadeloom.ir.module import Stage
from shadeloom.types.core import ERROR, Space, Struct, without_arrays
from shadeloom.types.decorations import READONLY

# Built-ins of which a shader may write one or the other, each with the other's key in `Unit.builtins`.
_RIVALS: Final = {
    "gl_FragColor": "gl_FragData",
    "gl_FragData": "gl_FragColor",
    "gl_SecondaryFragColorEXT": "gl_SecondaryFragDataEXT",
    "gl_SecondaryFragDataEXT": "gl_SecondaryFragColorEXT",
    "gl_ClipVertex": "ClipDistance",
    "gl_ClipDistance": "gl_ClipVertex",
}


def check_writable(unit: Unit, target: Expr) -> bool:
    """Check an l-value, and note that its variable is written."""
    root = target
    outermost: Selection | None = None
    while isinstance(root, Selection):
        if isinstance(root, Swizzle) and _repeats(root.components):
            unit.error("not-assignable", root.pos, "cannot assign to a swizzle that repeats a component")
            return False
        outermost = root
        root = root.base
    if root.type is ERROR:
        return False
    symbol = root.symbol if isinstance(root, Name) or isinstance(root, Literal) else None
    if symbol is None:
        unit.error("not-assignable", target.pos, "cannot assign to this: it is not a variable or a part of one")
        return False
    obstacle = _obstacle(unit.stage, symbol, target)
    if obstacle:
        _refuse(unit, symbol, root.pos, obstacle)
        return False
    if symbol.storage is Storage.OUT:
        _check_output(unit, symbol, root.pos, outermost)
    symbol.needs_address = True
    return True


def _repeats(components: tuple[int, ...]) -> bool:
    seen = 0
    for component in components:
        if seen >> component & 1:
            return True
        seen |= 1 << component
    return False


def _obstacle(stage: Stage, symbol: VariableSymbol, target: Expr) -> str:
    """What the variable is, if that keeps it from being written."""
    if symbol.is_const:
        return "constant"
    if symbol.storage is Storage.UNIFORM:
        return "uniform"
    if symbol.storage is Storage.IN:
        return "input"
    if symbol.type.contains_opaque:
        return "opaque parameter"
    if symbol.storage is Storage.BUFFER and memory_flags(target) & READONLY:
        return "readonly buffer"
    if symbol.block is not None and symbol.block.is_shader_record:
        return "shader record"
    if symbol.storage is Storage.HIT_ATTRIBUTE and stage is not Stage.RINT:
        return "hit attribute"
    if symbol.storage is Storage.TASK_PAYLOAD and stage is Stage.MESH:
        return "task payload"
    return ""


def _refuse(unit: Unit, symbol: VariableSymbol, pos: int, obstacle: str) -> None:
    element = without_arrays(symbol.type)
    name = symbol.name or (element.name if isinstance(element, Struct) else "")
    error = unit.error("read-only", pos, f"cannot assign to {obstacle} '{name}'")
    if not symbol.is_builtin:
        error.note(symbol.pos, "declared here")
    if symbol.storage is Storage.UNIFORM or symbol.storage is Storage.IN:
        error.hint("copy it to a local variable and change that")


def _check_output(unit: Unit, symbol: VariableSymbol, pos: int, outermost: Selection | None) -> None:
    if symbol.is_per_vertex and unit.stage is Stage.TESC:
        index = outermost.index if isinstance(outermost, Index) else None
        if not (isinstance(index, Name) and index.symbol.name == "gl_InvocationID"):
            unit.error("not-assignable", pos, "a per-vertex output can only be written at the index gl_InvocationID")
    if not symbol.is_builtin:
        return
    if symbol.name == "gl_FragDepth" and unit.language.es and (Storage.IN, "early_fragment_tests") in unit.settings:
        unit.error("read-only", pos, "in ESSL, gl_FragDepth cannot be written after 'early_fragment_tests'")
    rival = unit.builtins.get((Space.OUTPUT, _RIVALS.get(symbol.name, "")))
    if rival is not None and rival.needs_address and not symbol.needs_address:
        unit.error("interface", pos, f"a shader cannot write both {rival.name} and {symbol.name}")
