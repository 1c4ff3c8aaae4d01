"""Declares constant buffers so that HLSL's packing gives every member the offset that it has in the source.

HLSL packs into rows of 16 bytes. A vector goes at the next free byte unless it would cross into another row. An array,
matrix or struct starts a row, as does each element or column, but what follows may use the rest of its last row. So

    struct { float weights[2]; float scale; }

has `scale` at byte 20, where std140 has it at 32. So a struct is declared with padding members. The code never sees
those, since HLSL has no constructors and only an initialiser list counts members. A block without an instance name,
or one that padding cannot serve, has its members as global names instead, which state their places with `packoffset`.

What neither can match, such as a stride of 4, is left to `passes.raw_buffers`.

A GLSL `matCxR` is written as `floatCxR`, whose rows are GLSL's columns, so that `m[i]` means the same. That makes a
column-major matrix `row_major`.
"""

from __future__ import annotations

from typing import Final, final

from shadeloom.ir.module import Variable
from shadeloom.passes.raw_buffers import ROW, WORD, scalar_bytes
from shadeloom.types.core import (
    HAS_SPECIALIZED_LENGTH,
    U16,
    U32,
    Array,
    Field,
    Matrix,
    Struct,
    Type,
    array,
    vector,
    without_arrays,
)
from shadeloom.types.layouts import round_up

_NO_FIT: Final = -1


@final
class Member:
    """What a declaration says besides a member's type: its `order`, if it holds matrices, and the padding before it."""

    def __init__(self, order: str, padding: list[Type]) -> None:
        self.order = order
        self.padding = padding


@final
class Packing:
    """A struct has one declaration, so the first layout that it is met with is the only one that it can take."""

    def __init__(self) -> None:
        self.members: dict[Type, list[Member]] = {}  # by plain struct
        self.loose: set[Type] = set()  # the blocks whose members are global names
        self._sizes: dict[Struct, int] = {}

    def place(self, buffer: Variable, may_be_loose: bool) -> bool:
        """Plan the declarations that the buffer needs. False means that none would keep its layout."""
        block = without_arrays(buffer.pointee)
        assert isinstance(block, Struct)
        if (buffer.name or not may_be_loose) and self._size(block) != _NO_FIT:
            return True
        if may_be_loose and self._can_state_offsets(block):
            self.loose.add(block)
        return block in self.loose

    def _can_state_offsets(self, block: Struct) -> bool:
        end = 0
        for field in sorted(block.fields, key=offset_of):
            size = self._size(field.type)
            offset = offset_of(field)
            if size == _NO_FIT or offset < end or offset % WORD or _next_offset(offset, field.type) != offset:
                return False
            end = offset + size
        return True

    def _size(self, type: Type) -> int:
        """The bytes that HLSL gives it, or _NO_FIT."""
        if isinstance(type, Struct):
            if type not in self._sizes:
                self._sizes[type] = self._struct_size(type)
            return self._sizes[type]
        if isinstance(type, Array):
            if type.element.contents & HAS_SPECIALIZED_LENGTH:
                return _NO_FIT
            return _repeated(self._size(type.element), type.length, type.stride)
        if isinstance(type, Matrix):
            count, length = (type.rows, type.columns) if type.row_major else (type.columns, type.rows)
            return _repeated(length * WORD, count, type.stride) if type.bit_size == 32 else _NO_FIT
        return type.rows * scalar_bytes(type)

    def _struct_size(self, struct: Struct) -> int:
        if not struct.fields or any(field.type.contents & HAS_SPECIALIZED_LENGTH for field in struct.fields[:-1]):
            return _NO_FIT  # another length would move what follows
        members: list[Member] = []
        end = 0
        is_row_taken = False
        for field in struct.fields:
            size = self._size(field.type)
            offset = offset_of(field)
            if size == _NO_FIT or offset < end or _next_offset(offset, field.type) != offset:
                return _NO_FIT
            padding = [] if _next_offset(end, field.type) == offset else _padding(end, offset)
            if is_row_taken and end % ROW and (padding or offset % ROW):
                return _NO_FIT
            members.append(Member(matrix_order(field.type), padding))
            end = offset + size
            is_row_taken = _ends_in_matrix(field.type)
        declared = self.members.setdefault(struct.plain, members)
        if declared is members:
            return end
        is_same = all(a.order == b.order and a.padding == b.padding for a, b in zip(declared, members, strict=True))
        return end if is_same else _NO_FIT


def offset_of(field: Field) -> int:
    return field.offset or 0


def matrix_order(type: Type) -> str:
    """The qualifier of a laid-out member, if it needs one."""
    element = without_arrays(type)
    if not isinstance(element, Matrix):
        return ""
    return "column_major" if element.row_major else "row_major"


def packoffset(offset: int) -> str:
    component = offset % ROW // WORD
    return f"packoffset(c{offset // ROW}{'.' + 'xyzw'[component] if component else ''})"


def _ends_in_matrix(type: Type) -> bool:
    """The rest of such a member's last row stays empty, since DXC cannot make valid SPIR-V otherwise."""
    element = without_arrays(type)
    return _ends_in_matrix(element.fields[-1].type) if isinstance(element, Struct) else element.is_matrix


def _repeated(size: int, count: int, stride: int) -> int:
    if size == _NO_FIT or count == 0 or stride != round_up(size, ROW):
        return _NO_FIT
    return stride * (count - 1) + size


def _next_offset(end: int, type: Type) -> int:
    """Where HLSL puts a member when the one before it ends at `end`."""
    if not type.is_scalar_or_vector:
        return round_up(end, ROW)
    offset = round_up(end, scalar_bytes(type))
    return offset if offset % ROW + type.rows * scalar_bytes(type) <= ROW else round_up(offset, ROW)


def _padding(start: int, end: int) -> list[Type]:
    """Members that fill the bytes between."""
    types: list[Type] = []
    while start < end:
        gap = end - start
        if start % WORD or gap < WORD:
            types.append(U16)
            start += 2
        elif start % ROW == 0 and gap >= 2 * ROW:
            types.append(array(vector(U32, 4), gap // ROW))
            start += gap // ROW * ROW
        else:
            count = min(gap, ROW - start % ROW) // WORD
            types.append(vector(U32, count))
            start += count * WORD
    return types
