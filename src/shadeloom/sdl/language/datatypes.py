"""The language's types, each with the IR type that holds its values.

The language tells apart more than the IR does. A `half` is held as a float, and a matrix of bools or integers, which
no target has, as an array of its columns.
"""

from __future__ import annotations

from dataclasses import dataclass, field
from typing import Final

from shadeloom.sdl.language.tree import Declaration
from shadeloom.types import core
from shadeloom.types.core import Kind, Type
from shadeloom.types.opaque import Dim, texture

_SCALARS: Final = {"bool": core.BOOL, "int": core.I32, "uint": core.U32, "half": core.F32, "float": core.F32}


@dataclass(eq=False)
class Datatype:
    """Compared by identity. Only a scalar, vector or matrix has a `scalar`, which is a name."""

    name: str
    ir: Type
    scalar: str = ""
    rows: int = 0
    columns: int = 0
    element: Datatype | None = None
    length: int = 0
    fields: dict[str, StructField] = field(default_factory=dict)

    def __str__(self) -> str:
        return f"'{self.name}'"

    @property
    def is_scalar(self) -> bool:
        return self.rows == 1

    @property
    def is_vector(self) -> bool:
        return self.columns == 1 and self.rows > 1

    @property
    def is_matrix(self) -> bool:
        return self.columns > 1

    @property
    def is_integer(self) -> bool:
        return self.scalar in ("int", "uint")

    @property
    def is_floating(self) -> bool:
        return self.scalar in ("half", "float")

    @property
    def is_numeric(self) -> bool:
        return self.is_integer or self.is_floating

    @property
    def is_texture(self) -> bool:
        return self.ir.kind is Kind.SAMPLED_TEXTURE


@dataclass
class StructField:
    index: int
    type: Datatype
    declaration: Declaration


def _name_of(scalar: str, rows: int, columns: int) -> str:
    return f"{scalar}{rows}x{columns}" if columns > 1 else f"{scalar}{rows}" if rows > 1 else scalar


def _make_shaped(scalar: str, rows: int, columns: int) -> Datatype:
    ir = core.vector(_SCALARS[scalar], rows)
    if columns > 1:
        ir = core.matrix(ir.scalar, columns, rows) if ir.kind is Kind.FLOAT else core.array(ir, columns)
    return Datatype(_name_of(scalar, rows, columns), ir, scalar, rows, columns)


def _make_texture(name: str, dim: Dim, *, arrayed: bool = False) -> Datatype:
    return Datatype(name, texture(Kind.SAMPLED_TEXTURE, dim, core.F32, arrayed))


_SHAPES: Final = [(1, 1), *[(rows, columns) for rows in (2, 3, 4) for columns in (1, 2, 3, 4)]]
BUILT_IN: Final = {
    type.name: type
    for type in [
        *[_make_shaped(scalar, rows, columns) for scalar in _SCALARS for rows, columns in _SHAPES],
        _make_texture("texture2d", Dim.D2),
        _make_texture("texture2darray", Dim.D2, arrayed=True),
        _make_texture("texture3d", Dim.D3),
        _make_texture("texturecube", Dim.CUBE),
    ]
}

VOID: Final = Datatype("void", core.VOID)
ERROR: Final = Datatype("<error>", core.ERROR)  # of whatever was already reported as wrong
BOOL: Final = BUILT_IN["bool"]
INT: Final = BUILT_IN["int"]
FLOAT: Final = BUILT_IN["float"]


def shaped(scalar: str, rows: int = 1, columns: int = 1) -> Datatype:
    return BUILT_IN[_name_of(scalar, rows, columns)]


def part_of(whole: Datatype) -> tuple[Datatype, int]:
    """What indexing gives, and how many of those there are: none, if it cannot be indexed."""
    if whole.element is not None:
        return whole.element, whole.length
    if whole.is_matrix:
        return shaped(whole.scalar, whole.rows), whole.columns
    return (shaped(whole.scalar), whole.rows) if whole.is_vector else (ERROR, 0)
