"""Reads the TYPE records of a file, and the names that NAME records give its structs."""

from __future__ import annotations

from typing import NoReturn

from shadeloom.diagnostics import Report
from shadeloom.diagnostics.limits import MAX_NESTING
from shadeloom.sdl.bytecode.format import ARRAYED, DIMS, NAMES_TYPE, SCALARS, SHADOW, TypeKind
from shadeloom.sdl.bytecode.layouts import BadLayout, BufferLayouts
from shadeloom.sdl.bytecode.records import INVALID, Record, walk
from shadeloom.sdl.interface import LONGEST_ARRAY
from shadeloom.types.core import Field, Kind, Scalar, Space, Struct, Type, array, matrix, vector
from shadeloom.types.opaque import texture


class TypeTable:
    def __init__(self, functions: list[Record], report: Report) -> None:
        self._report = report
        self._types: dict[int, Type] = {}
        self._offsets: dict[Type, list[int]] = {}
        self._layouts = {space: BufferLayouts(space, self._offsets) for space in (Space.UNIFORM, Space.STORAGE)}
        records = [record for record in walk(functions) if record.name in ("TYPE", "NAME")]
        self._names = {
            (record.operands[1], record.operands[2]): record.text
            for record in records
            if record.name == "NAME" and record.operands[0] == NAMES_TYPE
        }
        for record in records:
            if record.name == "TYPE":
                self._declare(record)

    def get(self, id: int, pos: int) -> Type:
        if id not in self._types:
            self._fail(pos, f"type t{id} is not declared")
        return self._types[id]

    def block(self, type: Type, space: Space, name: str, pos: int) -> Type:
        """The block of a buffer that holds this type. If that is no struct, it is the only member."""
        if type.contains_opaque:
            self._fail(pos, "a buffer cannot hold a texture")
        if isinstance(type, Struct):
            block = Struct(type.name, type.fields, is_block=True)
        else:
            block = Struct(name, [Field(name, type)], is_block=True)
        self._offsets[block] = self._offsets.get(type, [0])
        try:
            return self._layouts[space].of(block).type
        except BadLayout as problem:
            self._fail(pos, f"this buffer has no valid layout: {problem}")

    def _fail(self, pos: int, message: str) -> NoReturn:
        self._report.stop(INVALID, pos, message)

    def _declare(self, record: Record) -> None:
        id = record.operands[0]
        if id in self._types:
            self._fail(record.pos, f"type t{id} is declared twice")
        type = self._types[id] = self._read(id, record.operands[1:], record.pos)
        if type.depth > MAX_NESTING:
            self._report.limit(record.pos, f"types nest deeper than the limit of {MAX_NESTING}")

    def _read(self, id: int, operands: list[int], pos: int) -> Type:
        match operands:
            case [kind] if kind in SCALARS:
                return SCALARS[TypeKind(kind)]
            case [TypeKind.VECTOR, scalar, 2 | 3 | 4 as size] if self.get(scalar, pos).is_scalar:
                return vector(self._types[scalar], size)
            case [TypeKind.MATRIX, column, 2 | 3 | 4 as size] if self.get(column, pos).is_vector:
                return self._matrix(self._types[column], size, pos)
            case [TypeKind.ARRAY, element, length] if length <= LONGEST_ARRAY:
                return array(self._part(element, pos), length)
            case [TypeKind.STRUCT, *pairs] if pairs and len(pairs) % 2 == 0:
                return self._struct(id, pairs, pos)
            case [TypeKind.TEXTURE, scalar, dim, flags] if dim in DIMS and not flags & ~(ARRAYED | SHADOW):
                result = self.get(scalar, pos)
                if isinstance(result, Scalar) and result.is_numeric:
                    return texture(Kind.SAMPLED_TEXTURE, DIMS[dim], result, bool(flags & ARRAYED), bool(flags & SHADOW))
        self._fail(pos, f"these operands make no type of kind {operands[0]}")

    def _part(self, id: int, pos: int) -> Type:
        type = self.get(id, pos)
        if type.contains_opaque:
            self._fail(pos, "an array or a struct cannot hold a texture")
        return type

    def _matrix(self, column: Type, size: int, pos: int) -> Type:
        if column.kind is not Kind.FLOAT:
            self._fail(pos, "a matrix must be made of floats: use an array of vectors")
        return matrix(column.scalar, size, column.rows)

    def _struct(self, id: int, pairs: list[int], pos: int) -> Type:
        fields = [
            Field(self._names.get((id, index + 1), f"field{index}"), self._part(type, pos))
            for index, type in enumerate(pairs[::2])
        ]
        struct = Struct(self._names.get((id, 0), f"Type{id}"), fields)
        self._offsets[struct] = pairs[1::2]
        return struct
