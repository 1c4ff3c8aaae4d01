"""Plans the structs through which a host in C or Rust sees the bytes of blocks.

Those languages have no offsets or strides to declare, so every gap becomes a field of bytes, and padding within an
array becomes part of its element: `mat3` is `float[3][4]`, and `float[8]` under std140 is `float[8][4]`. One struct of
the shader becomes several if it has several layouts or strides.

Scalar layout and HLSL's packing can put a member into the padding of what comes before it. A struct is then cut short,
and is packed if that breaks its alignment. An array's last element becomes a field of its own, `name_last`.
"""

from __future__ import annotations

import re
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field, replace

from shadeloom.reflect.footprints import as_vectors, footprint, stride_of
from shadeloom.reflect.records import Block
from shadeloom.types.layouts import round_up
from shadeloom.types.public import U8, U32, U64, Array, Field, Int, Kind, Matrix, Scalar, Struct, Type
from shadeloom.types.public.numbers import Numbers


@dataclass(frozen=True)
class HostField:
    """`lengths` are its array dimensions, of which the first is 0 for a runtime-sized array."""

    name: str
    offset: int
    element: Scalar | HostStruct
    lengths: tuple[int, ...] = ()
    note: str = ""  # its type in the shader; padding has none

    @property
    def alignment(self) -> int:
        return self.element.alignment if isinstance(self.element, HostStruct) else self.element.bit_size // 8

    @property
    def size(self) -> int:
        size = self.element.size if isinstance(self.element, HostStruct) else self.element.bit_size // 8
        for length in self.lengths:
            size *= length
        return size


@dataclass(eq=False)
class HostStruct:
    """`size` counts no element of a runtime-sized array."""

    name: str
    size: int
    fields: list[HostField] = field(default_factory=list)
    alignment: int = 1
    is_packed: bool = False


def plan_structs(blocks: Iterable[Block], is_reserved: Callable[[str], bool]) -> list[HostStruct]:
    """Each comes after those that it holds. Raises ValueError if members overlap."""
    listed = [block for block in blocks if footprint(block.type, 1)]
    planner = _Planner(listed, is_reserved)
    for block in listed:
        planner.add_block(block)
    return planner.structs


class _Names:
    def __init__(self, is_reserved: Callable[[str], bool]) -> None:
        self._is_reserved = is_reserved
        self._taken: set[str] = set()
        self._suffixes: dict[str, int] = {}

    def claim_all(self, hints: list[str]) -> list[str]:
        """Names that can stay as they are go first, so that no changed one takes theirs."""
        order = sorted(range(len(hints)), key=lambda index: self._legal(hints[index]) != hints[index])
        names = {index: self.claim(hints[index]) for index in order}
        return [names[index] for index in range(len(hints))]

    def claim(self, hint: str) -> str:
        name = stem = self._legal(hint)
        while name in self._taken:
            self._suffixes[stem] = self._suffixes.get(stem, 1) + 1
            name = f"{stem.rstrip('_')}_{self._suffixes[stem]}"
        self._taken.add(name)
        return name

    def _legal(self, hint: str) -> str:
        name = _word(hint)
        if not re.match("_?[a-z]|[A-Z]|_[0-9]", name):  # C keeps other names with a leading underscore for itself
            name = f"m{name}"
        return f"{name}_" if self._is_reserved(name) else name


def _word(text: str) -> str:
    return re.sub("[^A-Za-z0-9_]", "_", text)


class _Planner:
    def __init__(self, blocks: list[Block], is_reserved: Callable[[str], bool]) -> None:
        self.structs: list[HostStruct] = []
        self._is_reserved = is_reserved
        self._names = _Names(is_reserved)
        self._known: dict[tuple[Type, int], HostStruct] = {}
        keys = list(dict.fromkeys((block.source_name, block.type) for block in blocks))
        self._block_names = dict(zip(keys, self._names.claim_all([name or "Block" for name, _ in keys]), strict=True))
        self._strides: dict[Type, int] = {}  # of each struct that is also an element, so that one twin may serve both
        for block in blocks:
            for type in block.type._inside_out():
                if isinstance(type, Array):
                    self._strides.setdefault(type.element, stride_of(type))

    def add_block(self, block: Block) -> None:
        name = self._block_names.pop((block.source_name, block.type), None)
        if name is not None:
            size = max((member.offset for member in block.members if member.type.is_unsized), default=block.size)
            self._define(name, self._place_fields(block.type, size), size)

    def _struct(self, type: Type, size: int) -> HostStruct:
        if (type, size) not in self._known:
            if type.contains(lambda part: part.is_unsized):
                raise ValueError(f"'{type}' has a runtime-sized array, but is not a whole block")
            placed = self._place_fields(type, size)
            self._known[type, size] = self._define(self._names.claim(type.name or "Struct"), placed, size)
        return self._known[type, size]

    def _place_fields(self, type: Type, size: int) -> list[HostField]:
        """Their names are still those of the shader."""
        members = [
            member if member.name else member.replace(name=f"member{index}")
            for index, member in enumerate(type.fields)
            if footprint(member.type, 1)
        ]
        members.sort(key=lambda member: member.offset or 0)
        ends = [*(member.offset or 0 for member in members[1:]), size]
        placed: list[HostField] = []
        for member, end in zip(members, ends, strict=False):
            offset = member.offset or 0
            pieces = self._pieces(member.name, member.type, offset, end - offset)
            if pieces[-1].offset + pieces[-1].size > end or (member.type.is_unsized and member is not members[-1]):
                raise ValueError(f"'{member.name}' overlaps what follows it in '{type}'")
            placed += [replace(piece, note=_note(member.type)) for piece in pieces]
        return placed

    def _define(self, name: str, placed: list[HostField], size: int) -> HostStruct:
        struct = HostStruct(name, size)
        names = _Names(self._is_reserved)
        end = 0
        for piece, own in zip(placed, names.claim_all([piece.name for piece in placed]), strict=True):
            if piece.offset > end:
                struct.fields.append(HostField(names.claim(f"_pad{end}"), end, U8, (piece.offset - end,)))
            struct.fields.append(replace(piece, name=own))
            end = piece.offset + piece.size
        if size > end:
            struct.fields.append(HostField(names.claim(f"_pad{end}"), end, U8, (size - end,)))
        alignment = max((piece.alignment for piece in placed), default=1)
        struct.is_packed = size % alignment != 0 or any(piece.offset % piece.alignment for piece in placed)
        struct.alignment = 1 if struct.is_packed else alignment
        self.structs.append(struct)
        return struct

    def _pieces(self, name: str, type: Type, offset: int, room: int) -> list[HostField]:
        """The field for a value that has `room` bytes until the next. It takes several if its padding does not fit."""
        if isinstance(type, Matrix):
            type = as_vectors(type)
        if type.has_fields:
            sizes = (self._strides.get(type, room + 1), round_up(footprint(type), _widest_scalar(type)))
            return [HostField(name, offset, self._struct(type, next((size for size in sizes if size <= room), room)))]
        if not isinstance(type, Array):
            return [HostField(name, offset, _host_scalar(type), (type.rows,) if type.is_vector else ())]
        count, stride = type.array_length, stride_of(type)
        if count * stride <= room:
            element, lengths = self._element(type.element, stride)
            return [HostField(name, offset, element, (count, *lengths))]
        if count == 1:
            return self._pieces(name, type.element, offset, room)
        before = (count - 1) * stride
        first = self._pieces(name, type.replace(length=count - 1), offset, before)
        return first + self._pieces(f"{name}_last", type.element, offset + before, room - before)

    def _element(self, type: Type, stride: int) -> tuple[Scalar | HostStruct, tuple[int, ...]]:
        """What takes exactly `stride` bytes and starts with a value of this type."""
        if type.has_fields:
            return self._struct(type, stride), ()
        if footprint(type) == stride:
            [whole] = self._pieces("", type, 0, stride)
            return whole.element, whole.lengths
        if not type.is_array_or_matrix and footprint(type) < stride:
            scalar = _host_scalar(type)
            count, rest = divmod(stride, scalar.bit_size // 8)
            if not rest:
                return scalar, (count,)
        return self._struct(Struct([Field("value", type, 0)], f"Padded{stride}"), stride), ()


def _host_scalar(type: Type) -> Scalar:
    """Neither language has a standard float below 32 bits. A bool takes 32 bits, and an address or a handle 64."""
    if not isinstance(type, Numbers):
        return U64
    if type.kind in (Kind.FLOAT16, Kind.ENCODED_FLOAT):
        return Int(type.bit_size, signed=False)
    return U32 if type.is_bool else type.scalar


def _widest_scalar(struct: Type) -> int:
    leaves = [part for part in struct._inside_out() if not part.has_fields and not part.is_array]
    return max((_host_scalar(leaf).bit_size // 8 for leaf in leaves), default=1)


def _note(type: Type) -> str:
    """Safe within a comment, whatever names the shader has."""
    element = type.without_arrays
    return (
        (_word(element.name) or "struct")
        + type.name.removeprefix(element.name)
        + (", row-major" if element.row_major else "")
    )
