"""Looks up built-in variables among the rows of both tables, and acts on the notes of `variable_table`."""

from __future__ import annotations

from typing import Final

from shadeloom.glsl.builtins.rows import Table
from shadeloom.glsl.builtins.variables import BuiltinVariable, read_variable, variables
from shadeloom.glsl.check.builtin_variables import builtin_symbol
from shadeloom.glsl.extended.variable_table import VARIABLES
from shadeloom.glsl.precision import HIGHP
from shadeloom.glsl.tree import Expr, Literal, Name, Swizzle, Unary
from shadeloom.glsl.unit import Unit
from shadeloom.ir import ops
from shadeloom.ir.module import RAY_STAGES, Stage
from shadeloom.types.core import F32, U32, U64, matrix, vector
from shadeloom.types.decorations import VOLATILE

_TABLE: Final = Table(VARIABLES)
_VARIABLES: Final[dict[tuple[str, Stage], list[BuiltinVariable]]] = {}
_MEMBERS: Final[dict[str, list[BuiltinVariable]]] = {}


def all_variables(name: str, stage: Stage) -> list[BuiltinVariable]:
    """Every variable of that name, this stage's first."""
    rows = _TABLE.by_name().get(name)
    if rows is None:
        return variables(name, stage)
    if (name, stage) not in _VARIABLES:
        found = variables(name, stage) + [read_variable(name, row) for row in rows]
        _VARIABLES[name, stage] = sorted(found, key=lambda each: stage not in (each.gate.stages or [stage]))
    return _VARIABLES[name, stage]


def mesh_members(array_name: str) -> list[BuiltinVariable]:
    """Of `gl_MeshVerticesEXT` or `gl_MeshPrimitivesEXT`."""
    if array_name not in _MEMBERS:
        start = f"{array_name}."
        named = [(name, rows[0]) for name, rows in _TABLE.by_name().items() if name.startswith(start)]
        _MEMBERS[array_name] = [read_variable(name.removeprefix(start), row) for name, row in named]
    return _MEMBERS[array_name]


def use_with_notes(unit: Unit, row: BuiltinVariable, pos: int) -> Expr:
    if row.value is not None:
        unit.needs.setdefault(row.notes[0], pos)
        return Literal(row.value, pos, HIGHP)
    symbol = builtin_symbol(unit, row, pos)
    symbol.is_used = True
    if "moves" in row.notes and unit.stage in RAY_STAGES:
        symbol.flags |= VOLATILE
    name = Name(symbol, pos)
    if "transposed" in row.notes:
        return Unary(ops.TRANSPOSE, matrix(F32, row.type.rows, row.type.columns), pos, name)
    if "packed" in row.notes:
        return Unary(ops.BITCAST, U64, pos, Swizzle(vector(U32, 2), pos, name, (0, 1)))
    return name
