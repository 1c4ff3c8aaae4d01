"""A set of constant registers as a uniform block with the constant table's names and types.

Register n is at byte 16 n, so a register file can be uploaded as it is. That decides the types too: everything in `c#`
is made of floats, and a vector in `b#` is an array. The compiler gives the unused tail of a constant to others, and
where it has, the type is cut short.

    float4x3 Bones[2]   c0, 6 registers        Bones: array<mat3x4, 2> at 0
    float4x4 World      c6, 3 registers        World: mat3x4 at 96
    int Count           c9                     Count: float at 144
"""

from __future__ import annotations

import struct
from typing import Final, final

from shadeloom.d3d9 import constant_table as ctab
from shadeloom.d3d9 import registers as rg
from shadeloom.d3d9.constant_table import TableEntry, TableType
from shadeloom.d3d9.lift.bindings import block_decorations
from shadeloom.d3d9.lift.lanes import INT_ONE, INT_ZERO, NO, ZERO, Lane, compact, gather, named, padded, spread
from shadeloom.d3d9.profiles import DEVICE_FLOAT_REGISTERS, MOST_FLOAT_REGISTERS
from shadeloom.ir import ops
from shadeloom.ir.builder import Builder, pointee_of
from shadeloom.ir.module import Variable
from shadeloom.types.constants import Constant, Number, int_constant
from shadeloom.types.core import (
    BOOL,
    F32,
    I32,
    Array,
    Field,
    Matrix,
    Space,
    Struct,
    Type,
    Value,
    array,
    matrix,
    vector,
)
from shadeloom.types.decorations import Decorations

REGISTER_SIZE: Final = 16

# What the lanes past the end of a shorter type read as. An `int` in `i#` is a count, for a loop from 0 in steps of 1.
_UNUSED_LANES: Final = {rg.FLOAT: [ZERO] * 4, rg.INTEGER: [INT_ZERO, INT_ZERO, INT_ONE, INT_ZERO], rg.BOOLEAN: [NO] * 4}


@final
class Member:
    """The block's member `index`, whose value is in `count` registers. Its type may have room for more."""

    def __init__(self, name: str, index: int, first: int, count: int) -> None:
        self.name = name
        self.index = index
        self.first = first
        self.count = count


@final
class UniformBlock:
    """The entries of one `kind`. Of those that overlap, the later register wins."""

    def __init__(self, kind: int, entries: list[TableEntry], type_name: str, name: str, binding: int) -> None:
        self.members: list[Member] = []
        self._kind = kind
        self._types = _Types(kind)
        self._fields: list[Field] = []
        by_first = {entry.first: entry for entry in reversed(entries) if entry.kind == kind and entry.count > 0}
        firsts = sorted([first for first in by_first if first < MOST_FLOAT_REGISTERS])
        for position, first in enumerate(firsts):
            entry = by_first[first]
            end = min(max(first + entry.count, DEVICE_FLOAT_REGISTERS), MOST_FLOAT_REGISTERS)
            self._add(entry, (firsts[position + 1] if position + 1 < len(firsts) else end) - first)
        block = _struct(type_name, self._fields, True)
        self.variable = Variable(
            name, Space.UNIFORM, block, block_decorations(binding), entries[0].pos if entries else -1
        )

    def _add(self, entry: TableEntry, room: int) -> None:
        whole = self._types.of(entry.name, entry.type)
        if whole is None:
            return
        if register_count(whole) <= room:
            pieces = [Field(entry.name, whole, 0)]
        else:
            pieces = _cut(entry.name, whole, 0, min(room, entry.count))
        for piece in pieces:
            start = _register_of(piece)
            decorations = Decorations()
            decorations.register = f"{rg.PREFIXES[self._kind]}{entry.first + start}"
            default = _default(piece.type, entry.default, start) if entry.default else None
            count = min(register_count(piece.type), entry.count - start)
            self.members.append(Member(piece.name, len(self._fields), entry.first + start, count))
            self._fields.append(
                Field(piece.name, piece.type, (entry.first + start) * REGISTER_SIZE, decorations, default)
            )

    def member_at(self, register: int) -> Member | None:
        low, high = 0, len(self.members)
        while low < high:
            middle = (low + high) >> 1
            if self.members[middle].first <= register:
                low = middle + 1
            else:
                high = middle
        member = self.members[low - 1] if low else None
        return member if member is not None and register < member.first + member.count else None

    def locate(self, builder: Builder, member: Member, register: int) -> tuple[Value, int]:
        """A pointer to the scalar, vector or matrix that holds a register, and which of its registers that is."""
        indices: list[Value] = [int_constant(member.index)]
        type = self._fields[member.index].type
        rest = register - member.first
        while type.components == 0:
            if isinstance(type, Array):
                size = type.stride // REGISTER_SIZE
                indices.append(int_constant(rest // size))
                rest %= size
                type = type.element
            else:
                assert isinstance(type, Struct)
                index = len([field for field in type.fields if _register_of(field) <= rest]) - 1
                indices.append(int_constant(index))
                rest -= _register_of(type.fields[index])
                type = type.fields[index].type
        return builder.access(self.variable, indices), rest

    def load(self, builder: Builder, address: Value, line: Value) -> list[Lane]:
        """The lanes of what `locate` found."""
        type = pointee_of(address)
        rest = _UNUSED_LANES[self._kind]
        if not isinstance(type, Matrix):
            value = builder.load(address)
            return spread(value, 4) if type is BOOL else padded(value, rest)
        if not type.row_major:
            return padded(builder.load(builder.access(address, [line])), rest)
        row = [
            Lane(builder.load(builder.access(address, [int_constant(column), line])), 0)
            for column in range(type.columns)
        ]
        return row + rest[type.columns :]

    def lanes(self, builder: Builder, register: int) -> list[Lane]:
        """Zeros, if no member has the register."""
        member = self.member_at(register)
        if member is None:
            return _UNUSED_LANES[self._kind]
        address, line = self.locate(builder, member, register)
        return self.load(builder, address, int_constant(line))

    def read(self, builder: Builder, register: int) -> Value:
        return gather(builder, self.lanes(builder, register))

    def read_lane(self, builder: Builder, register: int, lane: int) -> Value:
        return compact(builder, [self.lanes(builder, register)[lane]])


def load_by_registers(builder: Builder, address: Value, name: str) -> Value:
    """The matrix at an address, turned so that each register is a column."""
    type = pointee_of(address)
    assert isinstance(type, Matrix)
    value = builder.load(address)
    if not type.row_major:
        return value
    return named(builder.add(ops.TRANSPOSE, matrix(F32, type.rows, type.columns), [value]), f"{name}_rows")


def plain_entry(kind: int, first: int, count: int, pos: int) -> TableEntry:
    """An entry for registers that no table names: `c4`, or for several an array."""
    type = TableType(ctab.VECTOR, ctab.FLOAT, 1, 1 if kind == rg.BOOLEAN else 4, count)
    name = "c" if first == 0 and count > 1 else f"{rg.PREFIXES[kind]}{first}"
    return TableEntry(name, kind, first, count, type, b"", pos)


def register_count(type: Type) -> int:
    """Of a type with the layout of registers."""
    if isinstance(type, Struct):
        return _register_of(type.fields[-1]) + register_count(type.fields[-1].type)
    if isinstance(type, Array):
        return type.length * type.stride // REGISTER_SIZE
    if isinstance(type, Matrix):
        return type.rows if type.row_major else type.columns
    return 1


def _register_of(field: Field) -> int:
    return (field.offset or 0) // REGISTER_SIZE


def _struct(name: str, fields: list[Field], is_block: bool) -> Struct:
    plain = [Field(field.name, field.type.plain, None, field.decorations, field.default) for field in fields]
    return Struct(name, fields, is_block, Struct(name, plain, is_block))


@final
class _Types:
    """The IR's types for those of a table, in one set of registers."""

    def __init__(self, kind: int) -> None:
        self._scalar = F32 if kind == rg.FLOAT else I32 if kind == rg.INTEGER else BOOL
        self._structs: dict[TableType, Type | None] = {}

    def of(self, name: str, type: TableType) -> Type | None:
        """None for what takes no registers."""
        if type.shape == ctab.OBJECT:
            return None
        if type.shape != ctab.STRUCT:
            element: Type | None = self._of_numbers(type)
        elif type in self._structs:
            element = self._structs[type]
        else:
            element = self._structs[type] = self._of_members(name, type.members)
        return None if element is None else _repeat(element, min(type.elements, MOST_FLOAT_REGISTERS))

    def _of_numbers(self, type: TableType) -> Type:
        if self._scalar is BOOL:
            return _repeat(BOOL, type.rows * type.columns)
        is_by_column = type.shape == ctab.COLUMN_MAJOR
        lines, width = (type.columns, type.rows) if is_by_column else (type.rows, type.columns)
        if lines == 1 or width == 1 or self._scalar is not F32:
            return _repeat(vector(self._scalar, width), lines)
        return matrix(F32, type.columns, type.rows, REGISTER_SIZE, not is_by_column)

    def _of_members(self, name: str, members: list[tuple[str, TableType]]) -> Type | None:
        fields: list[Field] = []
        used = 0
        for member_name, member in members:
            type = self.of(member_name, member)
            if type is not None:
                fields.append(Field(member_name, type, used * REGISTER_SIZE))
                used += register_count(type)
        return _struct(f"{name}_type", fields, False) if fields else None


def _repeat(element: Type, count: int) -> Type:
    return element if count == 1 else array(element, count, register_count(element) * REGISTER_SIZE)


def _cut(name: str, type: Type, start: int, count: int) -> list[Field]:
    """Members for the first `count` registers of a type. A last element that is itself cut needs its own."""
    if register_count(type) <= count:
        return [Field(name, type, start * REGISTER_SIZE)]
    if isinstance(type, Array):
        size = type.stride // REGISTER_SIZE
        whole = count // size
        fields = [Field(name, array(type.element, whole, type.stride), start * REGISTER_SIZE)] if whole else []
        if count % size:
            fields += _cut(f"{name}_{whole}" if whole else name, type.element, start + whole * size, count % size)
        return fields
    if isinstance(type, Matrix):
        return [Field(name, _cut_matrix(type, count), start * REGISTER_SIZE)]
    assert isinstance(type, Struct)
    kept: list[Field] = []
    for field in type.fields:
        if _register_of(field) >= count:
            break
        kept += _cut(field.name, field.type, _register_of(field), count - _register_of(field))
    return [Field(name, _struct(type.name, kept, False), start * REGISTER_SIZE)]


def _cut_matrix(type: Matrix, count: int) -> Type:
    if count == 1:
        return vector(F32, type.columns if type.row_major else type.rows)
    if type.row_major:
        return matrix(F32, type.columns, count, REGISTER_SIZE, True)
    return matrix(F32, count, type.rows, REGISTER_SIZE)


def _default(type: Type, data: bytes, register: int) -> Constant:
    """The value that a table's default gives to what starts at a register. Past its end, that is zero."""
    if isinstance(type, Struct):
        members = [_default(field.type, data, register + _register_of(field)) for field in type.fields]
        return Constant(type.plain, [], members)
    if isinstance(type, Array):
        size = type.stride // REGISTER_SIZE
        elements = [_default(type.element, data, register + index * size) for index in range(type.length)]
        return Constant(type.plain, [], elements)
    if type is BOOL:
        return Constant(BOOL, [1 if any(data[4 * register : 4 * register + 4]) else 0])
    lines: list[list[Number]] = []
    for line in range(register, register + register_count(type)):
        chunk = data[line * REGISTER_SIZE : (line + 1) * REGISTER_SIZE].ljust(REGISTER_SIZE, b"\0")
        lines.append(list(struct.unpack("<4f" if type.scalar is F32 else "<4i", chunk)))
    is_by_row = isinstance(type, Matrix) and type.row_major
    numbers: list[Number] = []
    for column in range(type.columns):
        numbers += [lines[row][column] if is_by_row else lines[column][row] for row in range(type.rows)]
    return Constant(type.plain, numbers)
