"""Built-in variables, which enter a unit when they are first used.

There are no built-in blocks past this point. Each member of `gl_in` and `gl_out` is an array of its own, so
`gl_in[i].gl_Position` reads as `gl_Position[i]`, and members that are never used cost nothing.
"""

from __future__ import annotations

from typing import Final

from shadeloom.diagnostics import suggest
from shadeloom.glsl.builtins.variables import BuiltinVariable, per_vertex_members, variables
from shadeloom.glsl.check.arrays import fit_to_vertices
from shadeloom.glsl.check.precisions import relaxed_flag
from shadeloom.glsl.check.stage_layout import has_workgroup_size, workgroup_size
from shadeloom.glsl.features import gate
from shadeloom.glsl.precision import HIGHP
from shadeloom.glsl.qualifiers import Storage
from shadeloom.glsl.symbols import PER_VERTEX, VariableSymbol
from shadeloom.glsl.tree import Binary, Expr, Index, Invalid, Literal, Name
from shadeloom.glsl.unit import Unit
from shadeloom.ir import ops
from shadeloom.ir.module import Stage
from shadeloom.preprocess.tokens import Token
from shadeloom.types.core import I32, U32, UNSIZED, Array, Space, array, arrayed_like, part_type, vector
from shadeloom.types.decorations import PER_PRIMITIVE, Decorations

_STORAGES: Final = {Space.INPUT: Storage.IN, Space.OUTPUT: Storage.OUT, Space.LOOSE: Storage.UNIFORM}
_VERTEX_ARRAYS: Final = {
    "gl_in": gate("tesc tese geom"),
    "gl_out": gate("tesc"),
    "gl_MeshVerticesEXT": gate("mesh"),
    "gl_MeshPrimitivesEXT": gate("mesh"),
}
_WORKGROUP_SIZE: Final = gate("430 310es ARB_compute_shader comp task mesh")
_VERTEX_INDICES: Final = ("gl_VertexID", "gl_VertexIndex")
_INSTANCE_IDS: Final = ("gl_InstanceID", "gl_InstanceIDARB", "gl_InstanceIDEXT")

# Arrays that act as if they had their greatest length, but take only as many elements as are used.
_SIZED_BY_USE: Final = ("gl_FragData", "gl_SecondaryFragDataEXT", "gl_SampleMask", "gl_SampleMaskIn")


def use_builtin(unit: Unit, name: Token) -> Expr | None:
    """None if no version has such a variable."""
    if name.text == "gl_WorkGroupSize":
        return _workgroup_size(unit, name.pos)
    if name.text in _VERTEX_ARRAYS:
        if not unit.language.require(_VERTEX_ARRAYS[name.text], name.pos, f"'{name.text}'"):
            return Invalid(name.pos)
        return _use(vertex_array(unit, name.text, name.pos), name.pos)
    row = find_row(unit, builtin_rows(unit, name.text))
    if row is None:
        return None
    if not _is_available(unit, row, name) or (row.per_vertex and not _is_kept(unit, _STORAGES[row.space], "", name)):
        return Invalid(name.pos)
    if row.notes:
        from shadeloom.glsl.extended.variables import use_with_notes

        return use_with_notes(unit, row, name.pos)
    if row.value is not None:
        return Literal(row.value, name.pos, row.precision if unit.language.es else HIGHP)
    if unit.language.makes_vulkan and name.text in _INSTANCE_IDS and unit.stage is Stage.VERT:
        return _instance_id(unit, name.pos)
    return _use(builtin_symbol(unit, row, name.pos), name.pos)


def builtin_rows(unit: Unit, name: str) -> list[BuiltinVariable]:
    rows = variables(name, unit.stage)
    if rows and not unit.language.is_extended:
        return rows
    from shadeloom.glsl.extended.variables import all_variables

    return all_variables(name, unit.stage)


def _use(symbol: VariableSymbol, pos: int) -> Expr:
    symbol.is_used = True
    return Name(symbol, pos)


def find_row(unit: Unit, rows: list[BuiltinVariable]) -> BuiltinVariable | None:
    """The row that the unit means; or failing that, one to explain why there is none."""
    for row in rows:
        if unit.language.allows(row.gate):
            return row
    for row in rows:
        if unit.language.tolerates(row.gate):
            return row
    return rows[0] if rows else None


def _is_available(unit: Unit, row: BuiltinVariable, name: Token) -> bool:
    if unit.language.allows_quietly(row.gate):
        return True
    may_speak = unit.language.tolerates(row.gate) or unit.is_first_mention(name.text)
    return may_speak and unit.language.require(row.gate, name.pos, f"'{name.text}'")


def _is_kept(unit: Unit, storage: Storage, instance: str, name: Token) -> bool:
    kept = unit.redeclared_blocks.get((storage, instance))
    if kept is None or name.text in kept:
        return True
    unit.error("undeclared", name.pos, f"'{name.text}' was left out when its built-in block was redeclared")
    return False


def builtin_symbol(unit: Unit, row: BuiltinVariable, pos: int) -> VariableSymbol:
    """The unit's variable for a row. Names that differ only by an extension's suffix share one."""
    is_vertex_index = unit.language.makes_vulkan and row.name in _VERTEX_INDICES
    key = "VertexIndex" if is_vertex_index else row.builtin or row.name
    symbol = unit.builtins.get((row.space, key))
    return symbol if symbol is not None else _add(unit, row, key, pos)


def _add(unit: Unit, row: BuiltinVariable, key: str, pos: int) -> VariableSymbol:
    symbol = VariableSymbol(row.name, pos, row.type, _STORAGES[row.space])
    symbol.is_builtin = True
    symbol.precision = row.precision if unit.language.es else HIGHP
    symbol.flags = row.flags | relaxed_flag(symbol.precision)
    symbol.max_length = row.max_length
    symbol.decorations = Decorations(0, key if key == "VertexIndex" else row.builtin)
    symbol.decorations.location = row.location
    if row.name in _SIZED_BY_USE and isinstance(row.type, Array):
        symbol.type = array(row.type.element, UNSIZED)
        symbol.max_length = row.max_length or row.type.length
        symbol.acts_sized = True
    if row.builtin.endswith("IndicesEXT"):
        symbol.is_per_vertex = True
        fit_to_vertices(unit, pos, symbol)
    elif row.name.startswith("gl_SecondaryFrag"):
        symbol.decorations.index = 1
    unit.builtins[(row.space, key)] = symbol
    unit.globals.append(symbol)
    return symbol


def implied_builtin(unit: Unit, name: str, pos: int) -> Expr:
    """A built-in that the source needs without naming it."""
    return _use(builtin_symbol(unit, variables(name, unit.stage)[0], pos), pos)


def _instance_id(unit: Unit, pos: int) -> Expr:
    """OpenGL counts instances from 0, and Vulkan from the draw's first instance."""
    index, first = implied_builtin(unit, "gl_InstanceIndex", pos), implied_builtin(unit, "gl_BaseInstance", pos)
    return Binary(ops.SUB, I32, pos, HIGHP, index, first)


def _workgroup_size(unit: Unit, pos: int) -> Expr:
    if not unit.language.require(_WORKGROUP_SIZE, pos, "'gl_WorkGroupSize'"):
        return Invalid(pos)
    if not has_workgroup_size(unit):
        return unit.invalid("layout", pos, "gl_WorkGroupSize cannot be read before the workgroup size is declared")
    return Literal(unit.folder.emit(ops.CONSTRUCT, vector(U32, 3), workgroup_size(unit)), pos, HIGHP)


def vertex_array(unit: Unit, name: str, pos: int) -> VariableSymbol:
    """`gl_in`, `gl_out` or one of a mesh shader's two arrays, which only carries the number of vertices."""
    space = Space.INPUT if name == "gl_in" else Space.OUTPUT
    symbol = unit.builtins.get((space, name))
    if symbol is None:
        symbol = VariableSymbol(name, pos, array(PER_VERTEX, UNSIZED), _STORAGES[space])
        symbol.is_builtin = True
        symbol.is_per_vertex = True
        symbol.flags = PER_PRIMITIVE if name == "gl_MeshPrimitivesEXT" else 0
        fit_to_vertices(unit, pos, symbol)
        unit.builtins[(space, name)] = symbol
        unit.globals.append(symbol)
    return symbol


def member_rows(unit: Unit, storage: Storage, instance: str) -> list[BuiltinVariable]:
    if unit.stage is not Stage.MESH:
        return per_vertex_members(unit.stage, Space.INPUT if storage is Storage.IN else Space.OUTPUT)
    from shadeloom.glsl.extended.variables import mesh_members

    return mesh_members(instance)


def member_row(unit: Unit, storage: Storage, instance: str, name: Token) -> BuiltinVariable | None:
    """A member of the stage's built-in block; None after an error."""
    rows = member_rows(unit, storage, instance)
    for row in rows:
        if row.name == name.text:
            return row
    error = unit.error("no-member", name.pos, f"the built-in block has no member '{name.text}'")
    guess = suggest(name.text, [row.name for row in rows])
    if guess is not None:
        error.hint(f"did you mean '{guess}'?")
    return None


def member_array(unit: Unit, vertices: VariableSymbol, row: BuiltinVariable, pos: int) -> VariableSymbol:
    """The array that holds one member of `gl_in` or `gl_out` for every vertex."""
    symbol = builtin_symbol(unit, row, pos)
    if not symbol.is_per_vertex:
        symbol.is_per_vertex = True
        symbol.type = arrayed_like(row.type, vertices.type)
    return symbol


def per_vertex_member(unit: Unit, vertex: Expr, name: Token) -> Expr:
    assert isinstance(vertex, Index) and isinstance(vertex.base, Name)
    vertices = vertex.base.symbol
    row = member_row(unit, vertices.storage, vertices.name, name)
    if row is None or not _is_available(unit, row, name) or not _is_kept(unit, vertices.storage, vertices.name, name):
        return Invalid(name.pos)
    members = _use(member_array(unit, vertices, row, name.pos), vertex.base.pos)
    return Index(part_type(members.type, 0), name.pos, members, vertex.index)
