"""What the decorations of one target say, in the IR's terms."""

from __future__ import annotations

from typing import Final, final

from shadeloom._native import i64
from shadeloom.spirv.binary import Instruction
from shadeloom.spirv.grammar import enumerant
from shadeloom.spirv.numbering import FLAG_DECORATIONS
from shadeloom.spirv.tables import decorations
from shadeloom.types.decorations import NONUNIFORM, PRECISE, UNSET, Decorations

_FLAGS: Final = {decoration: flag for flag, decoration in FLAG_DECORATIONS} | {
    decorations.NO_CONTRACTION: PRECISE,
    decorations.NON_UNIFORM: NONUNIFORM,
}


@final
class Notes:
    """`offset` is a buffer's, a counter's or a captured output's, by where the target is."""

    def __init__(self) -> None:
        self.decorations = Decorations()
        self.offset = UNSET
        self.array_stride = 0
        self.matrix_stride = 0
        self.row_major = False
        self.spec_id = UNSET
        self.is_block = False
        self.is_buffer_block = False
        self.member_name = ""
        self.members: list[Notes] | None = None  # of a struct
        self.unmodelled: list[Instruction] | None = None  # the decorations that become foreign items

    def take(self, decoration: i64, inst: Instruction) -> None:
        number = inst.word(inst.size - 1)
        if self._take_layout(decoration, number) or self._take_number(decoration, number):
            return
        flag = _FLAGS.get(decoration)
        if flag is not None:
            self.decorations.flags |= flag
        elif self.unmodelled is None:
            self.unmodelled = [inst]
        else:
            self.unmodelled.append(inst)

    def _take_layout(self, decoration: i64, number: i64) -> bool:
        if decoration == decorations.OFFSET:
            self.offset = number
        elif decoration == decorations.ARRAY_STRIDE:
            self.array_stride = number
        elif decoration == decorations.MATRIX_STRIDE:
            self.matrix_stride = number
        elif decoration == decorations.ROW_MAJOR or decoration == decorations.COL_MAJOR:
            self.row_major = decoration == decorations.ROW_MAJOR
        elif decoration == decorations.BLOCK or decoration == decorations.BUFFER_BLOCK:
            self.is_block = True
            self.is_buffer_block = decoration == decorations.BUFFER_BLOCK
        elif decoration == decorations.SPEC_ID:
            self.spec_id = number
        else:
            return False
        return True

    def _take_number(self, decoration: i64, number: i64) -> bool:
        given = self.decorations
        if decoration == decorations.LOCATION:
            given.location = number
        elif decoration == decorations.BINDING:
            given.binding = number
        elif decoration == decorations.DESCRIPTOR_SET:
            given.set = number
        elif decoration == decorations.BUILT_IN:
            given.builtin = enumerant("BuiltIn", number).name
        elif decoration == decorations.COMPONENT:
            given.component = number
        elif decoration == decorations.INDEX:
            given.index = number
        elif decoration == decorations.INPUT_ATTACHMENT_INDEX:
            given.input_attachment_index = number
        elif decoration == decorations.STREAM:
            given.stream = number
        elif decoration == decorations.XFB_BUFFER:
            given.xfb_buffer = number
        elif decoration == decorations.XFB_STRIDE:
            given.xfb_stride = number
        else:
            return False
        return True
