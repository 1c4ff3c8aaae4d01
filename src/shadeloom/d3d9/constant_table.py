"""The constant table: the `CTAB` comment in which the HLSL compiler names a shader's registers.

It is a graph of offsets, so a damaged one can be cyclic, or share one struct among so many members that the whole is
astronomically large. Types are read once for each offset, to a limited depth, and each knows its size.
"""

from __future__ import annotations

from typing import Final, NoReturn, final

from shadeloom.d3d9 import registers as rg
from shadeloom.d3d9.tokens import INVALID, Comment
from shadeloom.diagnostics import Report
from shadeloom.diagnostics.limits import MAX_NESTING

TAG: Final = b"CTAB"

# `TableType.shape`.
SCALAR: Final = 0
VECTOR: Final = 1
ROW_MAJOR: Final = 2
COLUMN_MAJOR: Final = 3
OBJECT: Final = 4
STRUCT: Final = 5

# Some values of `TableType.base`.
BOOL: Final = 1
INT: Final = 2
FLOAT: Final = 3
TEXTURE_3D: Final = 8
TEXTURE_CUBE: Final = 9
SAMPLER_1D: Final = 11
SAMPLER_2D: Final = 12
SAMPLER_3D: Final = 13
SAMPLER_CUBE: Final = 14

_KINDS: Final = [rg.BOOLEAN, rg.INTEGER, rg.FLOAT, rg.SAMPLER]
_HEADER_SIZE: Final = 28
_ENTRY_SIZE: Final = 20
_MEMBER_SIZE: Final = 8
_LONGEST_NAME: Final = 1024


@final
class TableType:
    """`elements` is 1 for what is no array. `rows` and `columns` are as HLSL counts them: a vector has one row."""

    def __init__(self, shape: int, base: int, rows: int, columns: int, elements: int) -> None:
        self.shape = shape
        self.base = base
        self.rows = rows
        self.columns = columns
        self.elements = elements
        self.members: list[tuple[str, TableType]] = []
        self.depth = 1


@final
class TableEntry:
    """A named constant in `count` registers of one `kind` (of `registers`), which may be fewer than its type needs.

    `default` has the initial value of those registers: 4 bytes for a `b#` and 16 for any other. It may be empty.
    """

    def __init__(self, name: str, kind: int, first: int, count: int, type: TableType, default: bytes, pos: int) -> None:
        self.name = name
        self.kind = kind
        self.first = first
        self.count = count
        self.type = type
        self.default = default
        self.pos = pos


def read_constant_table(comment: Comment, report: Report) -> list[TableEntry]:
    """The entries of a `CTAB` comment, in the table's order. Damage stops the compile."""
    return _Reader(comment, report).entries()


@final
class _Reader:
    def __init__(self, comment: Comment, report: Report) -> None:
        self._data = comment.data
        self._base = comment.pos
        self._report = report
        self._types: dict[int, TableType] = {}
        self._members_left = len(comment.data) // _MEMBER_SIZE  # lists of members that overlap could hold far more

    def _fail(self, offset: int, problem: str) -> NoReturn:
        self._report.stop(INVALID, self._base + offset, f"the constant table {problem}")

    def _u16(self, offset: int) -> int:
        return self._data[offset] | self._data[offset + 1] << 8

    def _u32(self, offset: int) -> int:
        return self._u16(offset) | self._u16(offset + 2) << 16

    def _follow(self, offset: int, size: int, what: str) -> int:
        """The offset that is stored at `offset`, where `size` bytes must be."""
        target = self._u32(offset)
        if target + size > len(self._data):
            self._fail(offset, f"has {what} past its end")
        return target

    def _name(self, offset: int) -> str:
        start = self._follow(offset, 1, "a name")
        end = self._data.find(b"\0", start, start + _LONGEST_NAME + 1)
        if end < 0:
            self._fail(start, f"has a name that does not end within the limit of {_LONGEST_NAME} bytes")
        return self._data[start:end].decode("latin-1")

    def entries(self) -> list[TableEntry]:
        if len(self._data) < _HEADER_SIZE or self._u32(0) != _HEADER_SIZE:
            self._fail(0, "has no header")
        count = self._u32(12)
        start = self._follow(16, count * _ENTRY_SIZE, "constants") if count else 0
        return [self._entry(start + index * _ENTRY_SIZE) for index in range(count)]

    def _entry(self, offset: int) -> TableEntry:
        register_set, first, count = self._u16(offset + 4), self._u16(offset + 6), self._u16(offset + 8)
        if register_set >= len(_KINDS):
            self._fail(offset + 4, f"names a register set {register_set}, which does not exist")
        kind = _KINDS[register_set]
        type = self._type(offset + 12, 0)
        default = b""
        if kind != rg.SAMPLER and self._u32(offset + 16) != 0:
            size = count * (4 if kind == rg.BOOLEAN else 16)
            start = self._follow(offset + 16, size, "a default value")
            default = self._data[start : start + size]
        return TableEntry(self._name(offset), kind, first, count, type, default, self._base + offset)

    def _type(self, link: int, depth: int) -> TableType:
        offset = self._follow(link, 16, "a type")
        type = self._types.get(offset)
        if depth + (1 if type is None else type.depth) > MAX_NESTING // 2:  # each may be an array too
            self._fail(link, f"has types that hold themselves, or nest deeper than the limit of {MAX_NESTING // 2}")
        if type is not None:
            return type
        elements = max(self._u16(offset + 8), 1)
        type = TableType(
            self._u16(offset), self._u16(offset + 2), self._u16(offset + 4), self._u16(offset + 6), elements
        )
        if type.shape > STRUCT:
            self._fail(offset, f"has a type of class {type.shape}, which does not exist")
        if type.shape < OBJECT and not (1 <= type.rows <= 4 and 1 <= type.columns <= 4):
            self._fail(offset + 4, f"has a type of {type.rows} rows and {type.columns} columns")
        if type.shape == STRUCT:
            self._read_members(type, offset, depth)
        self._types[offset] = type
        return type

    def _read_members(self, struct: TableType, offset: int, depth: int) -> None:
        count = self._u16(offset + 10)
        start = self._follow(offset + 12, count * _MEMBER_SIZE, "members")
        self._members_left -= count
        if self._members_left < 0:
            self._fail(offset + 10, "has more members than it has room for")
        for index in range(count):
            member = start + index * _MEMBER_SIZE
            type = self._type(member + 4, depth + 1)
            struct.members.append((self._name(member), type))
            struct.depth = max(struct.depth, type.depth + 1)
