"""The layout that the bytecode gives a buffer: it states the offsets of members, and a rule gives all strides."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import Final

from shadeloom.passes.resources.numbers import NUMBER_LIMIT
from shadeloom.types.core import Array, Field, Kind, Space, Struct, Type
from shadeloom.types.layouts import Layout, Layouts, Rule, round_up

_ROW: Final = 16


class BadLayout(Exception):
    """The offsets break the rule."""


class BufferLayouts:
    """For the buffers of one space. `offsets` has those of each plain struct's members."""

    def __init__(self, space: Space, offsets: Mapping[Type, Sequence[int]]) -> None:
        self._rule = Rule.STD140 if space is Space.UNIFORM else Rule.STD430
        self._least_alignment = _ROW if space is Space.UNIFORM else 1
        self._offsets = offsets
        self._known: dict[Type, Layout] = {}

    def of(self, type: Type) -> Layout:
        if type not in self._known:
            layout = self._lay_out(type)
            if layout.size >= NUMBER_LIMIT:
                raise BadLayout("it is larger than the limit of 4 GiB")
            self._known[type] = layout
        return self._known[type]

    def _lay_out(self, type: Type) -> Layout:
        if isinstance(type, Struct):
            return self._struct(type)
        if type.kind is Kind.FOREIGN:
            raise BadLayout(f"the size of {type.name} is not known")
        if not isinstance(type, Array):
            return Layouts().of(type, self._rule)
        element = self.of(type.element)
        alignment = max(element.alignment, self._least_alignment)
        stride = round_up(element.size, alignment)
        return Layout(type.with_element(element.type, stride), stride * type.length, alignment)

    def _struct(self, struct: Struct) -> Layout:
        members = [self.of(field.type) for field in struct.fields]
        offsets = self._offsets[struct]
        end = 0
        for index in sorted(range(len(members)), key=offsets.__getitem__):
            offset, member = offsets[index], members[index]
            if offset < end or offset % member.alignment:
                raise BadLayout(f"by {self._rule}, '{struct.fields[index].name}' cannot start at byte {offset}")
            end = offset + member.size
        alignment = max([self._least_alignment] + [member.alignment for member in members])
        fields = [
            Field(field.name, member.type, offset)
            for field, member, offset in zip(struct.fields, members, offsets, strict=True)
        ]
        return Layout(Struct(struct.name, fields, struct.is_block, struct), round_up(end, alignment), alignment)
