"""The sizes of arrays: written, implied by the stage, or implied by the indices used."""

from __future__ import annotations

from typing import Final

from shadeloom.diagnostics.limits import MAX_NESTING
from shadeloom.glsl.check.conversions import constant_integer
from shadeloom.glsl.features import gate
from shadeloom.glsl.qualifiers import Storage
from shadeloom.glsl.symbols import INNER, OUTER, RUNTIME_SIZED, VariableSymbol
from shadeloom.glsl.tree import Expr, Literal
from shadeloom.glsl.unit import Unit
from shadeloom.ir.module import SpecOp, Stage, default_of
from shadeloom.types.core import (
    ERROR,
    HAS_UNSIZED,
    UNSIZED,
    VOID,
    Array,
    Field,
    Specialized,
    Struct,
    Type,
    array,
    arrayed_like,
    without_arrays,
)
from shadeloom.types.decorations import PATCH, PER_PRIMITIVE, UNINTERPOLATED

_ARRAYS_OF_ARRAYS: Final = gate("430 310es ARB_arrays_of_arrays")
_LONGEST: Final = 0x7FFFFFFF
_MAX_PATCH_VERTICES: Final = 32
_PRIMITIVE_VERTICES: Final = {"points": 1, "lines": 2, "lines_adjacency": 4, "triangles": 3, "triangles_adjacency": 6}


def array_of(unit: Unit, pos: int, element: Type, size: Expr | None) -> Type:
    """`element[size]`."""
    if element is ERROR:
        return ERROR
    if element is VOID:
        return unit.invalid("type-mismatch", pos, "there are no arrays of 'void'").type
    check_depth(unit, pos, element.depth + 1)
    if isinstance(element, Array):
        unit.language.require(_ARRAYS_OF_ARRAYS, pos, "an array of arrays")
    if size is None:
        return array(element, UNSIZED)
    specialized = size.value if isinstance(size, Literal) and isinstance(size.value, Specialized) else None
    default = None if specialized is None else default_of(specialized)
    length = constant_integer(unit, size if default is None else Literal(default, size.pos), "the size of an array")
    if length is None:
        return ERROR
    if not 0 < length <= _LONGEST and not (
        length <= 0 and isinstance(specialized, SpecOp)
    ):  # its default proves little
        problem = "positive" if length <= 0 else f"at most {_LONGEST}"
        return unit.invalid("array-size", size.pos, f"the size of an array must be {problem}, but is {length}").type
    return array(element, length, 0, specialized)


def check_depth(unit: Unit, pos: int, depth: int) -> None:
    if depth > MAX_NESTING:
        unit.report.limit(pos, f"types nest deeper than the limit of {MAX_NESTING}")


def sized(unit: Unit, pos: int, type: Type, outer_may_lack: bool) -> Type:
    """The type, or ERROR if it lacks a size that it needs."""
    if not isinstance(type, Array) or not type.contents & HAS_UNSIZED:
        return type
    inner = type.element
    while isinstance(inner, Array):
        if inner.length == UNSIZED:
            return unit.invalid("array-size", pos, "only the first size of an array of arrays may be left out").type
        inner = inner.element
    if type.length == UNSIZED and not outer_may_lack:
        return unit.invalid("array-size", pos, "this array needs a size").type
    return type


def resize(unit: Unit, pos: int, symbol: VariableSymbol, type: Array) -> None:
    """Give an unsized array the size that it is declared with again."""
    if type.length == UNSIZED:
        return
    if symbol.extent(OUTER) > type.length:
        message = f"'{symbol.name}' cannot have the size {type.length}: index {symbol.extent(OUTER) - 1} has been used"
        unit.error("array-size", pos, message)
    elif 0 < symbol.max_length < type.length and not symbol.is_per_vertex:
        unit.error("array-size", pos, f"'{symbol.name}' can have at most {symbol.max_length} elements")
    symbol.type = type


def is_per_vertex(stage: Stage, storage: Storage, flags: int) -> bool:
    """Or, among a mesh shader's outputs, per primitive."""
    is_patch = flags & PATCH != 0
    if storage is Storage.IN:
        is_tessellated = (stage is Stage.TESC or stage is Stage.TESE) and not is_patch
        return stage is Stage.GEOM or is_tessellated or (stage is Stage.FRAG and flags & UNINTERPOLATED != 0)
    return storage is Storage.OUT and (stage is Stage.MESH or (stage is Stage.TESC and not is_patch))


def fit_to_vertices(unit: Unit, pos: int, symbol: VariableSymbol) -> None:
    """Size a per-vertex array, or check its size, if the number of vertices is known by now."""
    count = _vertex_count(unit, symbol)
    type = symbol.type
    if not count or not isinstance(type, Array):
        return
    if type.length == UNSIZED:
        resize(unit, pos, symbol, array(type.element, count))
    elif type.length > count or (type.length < count and unit.stage is not Stage.FRAG):
        name = symbol.name or without_arrays(type).name
        unit.error(
            "array-size", pos, f"'{name}' has {type.length} elements, but must have one for each of {count} vertices"
        )


def _vertex_count(unit: Unit, symbol: VariableSymbol) -> int:
    storage = symbol.storage
    if unit.stage is Stage.FRAG:
        return _PRIMITIVE_VERTICES["triangles"]
    if unit.stage is Stage.MESH:
        counts_primitives = symbol.flags & PER_PRIMITIVE != 0 or symbol.decorated().builtin.endswith("IndicesEXT")
        return unit.default_number(Storage.OUT, "max_primitives" if counts_primitives else "max_vertices")
    if unit.stage is Stage.GEOM:
        primitive = unit.settings.get((Storage.IN, "primitive"))
        return 0 if primitive is None else _PRIMITIVE_VERTICES[primitive.name]
    if storage is Storage.IN:
        return _MAX_PATCH_VERTICES
    vertices = unit.settings.get((Storage.OUT, "vertices"))
    return 0 if vertices is None else vertices.value


def settled_type(symbol: VariableSymbol) -> Type:
    """The variable's type once every use has been seen: what is still unsized is sized at run time."""
    type = symbol.type
    if not type.contents & HAS_UNSIZED:
        return type
    block = without_arrays(type)
    if isinstance(block, Struct) and block.contents & HAS_UNSIZED:
        type = arrayed_like(_settled_block(symbol, block), type)
    if isinstance(type, Array):
        type = type.with_element(_settled(type.element, symbol.extent(INNER)))
    return _settled(type, symbol.extent(OUTER))


def _settled(type: Type, extent: int) -> Type:
    if isinstance(type, Array) and type.length == UNSIZED and extent != RUNTIME_SIZED:
        return array(type.element, max(extent, 1))
    return type


def _settled_block(symbol: VariableSymbol, block: Struct) -> Struct:
    fields: list[Field] = []
    for index, field in enumerate(block.fields):
        is_open_end = symbol.storage is Storage.BUFFER and index == len(block.fields) - 1
        type = _settled(field.type, RUNTIME_SIZED if is_open_end else symbol.extent(index))
        fields.append(Field(field.name, type, None, field.decorations))
    return Struct(block.name, fields, is_block=True)
