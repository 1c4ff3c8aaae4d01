"""Names and decorations, which are noted on the instructions that they describe.

A decoration that the IR does not model may name constants and types, which come later. So it becomes a foreign item
only when its target is read.
"""

from __future__ import annotations

from typing import Final, final

from shadeloom._native import i64
from shadeloom.spirv.binary import Instruction
from shadeloom.spirv.grammar import enumerant
from shadeloom.spirv.reader.context import Context
from shadeloom.spirv.reader.notes import Notes
from shadeloom.spirv.tables import decorations, opcodes
from shadeloom.types.foreign import Foreign

# Each target of a group gets all its decorations, so a large group would take quadratic time.
_LARGEST_GROUP: Final = 64


@final
class Annotations:
    """`links` has the decorations by which one variable names another."""

    def __init__(self, context: Context) -> None:
        self.context = context
        self.links: list[Instruction] = []
        self._groups: dict[int, list[Instruction]] = {}

    def add(self, inst: Instruction) -> None:
        """Note a name or an annotation."""
        context, opcode = self.context, inst.opcode
        if opcode == opcodes.DECORATION_GROUP:
            return
        target = context.definitions.get(inst.word(0))
        if target is None:
            context.wrong_id(inst.word(0), "a target")
        if opcode == opcodes.NAME:
            target.name = context.flat.string(inst, 1)
        elif opcode == opcodes.MEMBER_NAME:
            self._member(target.result_id, inst.word(1)).member_name = context.flat.string(inst, 2)
        elif _decorates_member(inst):
            self._member(target.result_id, inst.word(1)).take(inst.word(2), inst)
        elif opcode == opcodes.GROUP_DECORATE or opcode == opcodes.GROUP_MEMBER_DECORATE:
            self._apply_group(inst)
        elif inst.word(1) == decorations.COUNTER_BUFFER:
            self.links.append(inst)
        elif target.opcode == opcodes.DECORATION_GROUP:
            self._groups.setdefault(target.result_id, []).append(inst)
        else:
            _notes_on(target).take(inst.word(1), inst)

    def _member(self, id: i64, index: i64) -> Notes:
        struct = self.context.definition(id, opcodes.TYPE_STRUCT, "a struct")
        if index >= struct.size - 1:
            self.context.fail(f"%{id} has no member {index}")
        return members_of(struct)[index]

    def _apply_group(self, inst: Instruction) -> None:
        context, words = self.context, inst.words
        context.definition(words[0], opcodes.DECORATION_GROUP, "a decoration group")
        group = self._groups.get(words[0], [])
        if len(group) > _LARGEST_GROUP:
            context.report.limit(inst.pos, f"this group has more than the limit of {_LARGEST_GROUP} decorations")
        is_for_members = inst.opcode == opcodes.GROUP_MEMBER_DECORATE
        for index in range(1, len(words), 2 if is_for_members else 1):
            notes = self._member(words[index], words[index + 1]) if is_for_members else self._grouped(words[index])
            for decoration in group:
                notes.take(decoration.word(1), decoration)

    def _grouped(self, id: i64) -> Notes:
        target = self.context.definitions.get(id)
        if target is None or target.opcode == opcodes.DECORATION_GROUP:
            self.context.wrong_id(id, "a target")
        return _notes_on(target)

    def of(self, target: Instruction) -> Notes:
        """With their foreign items."""
        notes = _notes_on(target)
        self.make_items(notes)
        return notes

    def make_items(self, notes: Notes) -> None:
        if notes.unmodelled is not None:
            items: list[Foreign] = []
            for inst in notes.unmodelled:
                start = 2 if _decorates_member(inst) else 1
                items.append(self.context.item(enumerant("Decoration", inst.word(start)).name, inst, start + 1))
            notes.decorations.foreign = tuple(items)


def members_of(struct: Instruction) -> list[Notes]:
    notes = _notes_on(struct)
    if notes.members is None:
        notes.members = [Notes() for _ in range(struct.size - 1)]
    return notes.members


def _notes_on(target: Instruction) -> Notes:
    notes = target.notes
    if notes is None:
        notes = target.notes = Notes()
    return notes


def _decorates_member(inst: Instruction) -> bool:
    opcode = inst.opcode
    return (
        opcode == opcodes.MEMBER_DECORATE
        or opcode == opcodes.MEMBER_DECORATE_STRING
        or opcode == opcodes.MEMBER_DECORATE_ID_EXT
    )
