"""What every part of the reader knows: the meaning of each global id so far, and how to give up."""

from __future__ import annotations

from typing import Final, NoReturn, final

from shadeloom._native import i64
from shadeloom.diagnostics import Report
from shadeloom.ir.module import Module
from shadeloom.spirv import grammar
from shadeloom.spirv.binary import FlatModule, Instruction
from shadeloom.spirv.tables import opcodes
from shadeloom.types.core import POINTER_TYPE, ForeignType, Pointer, Type, Value
from shadeloom.types.foreign import Foreign

ERROR_CODE: Final = "invalid-spirv"


@final
class Context:
    """`pos` is that of the instruction being read.

    An instruction's `as_type` is the type as values have it: without any layout. Few pointers are ever values, so a
    logical pointer's is its address, and `type` makes the foreign type that stands for it on demand.
    """

    def __init__(self, flat: FlatModule, report: Report) -> None:
        self.flat = flat
        self.report = report
        self.pos: i64 = flat.pos
        self.module = Module()
        self.capabilities: set[str] = set()  # with those that they imply
        self.definitions = flat.definitions
        self.undefined: set[int] = set()  # the results of OpUndef
        self.set_aside: set[int] = set()  # what describes a descriptor heap, or points into one without a type
        self._pointer_values: dict[Instruction, Type] = {}

    def fail(self, message: str) -> NoReturn:
        self.report.stop(ERROR_CODE, self.pos, message)

    def refuse(self, message: str) -> NoReturn:
        """The module may well be valid."""
        self.report.unsupported("spirv-unsupported", self.pos, message)
        self.report.finish()
        raise AssertionError("a report with a refusal raises")

    def declare_capability(self, row: grammar.Row) -> None:
        if row.name not in self.capabilities:
            self.capabilities.add(row.name)
            for alias in row.aliases:
                self.capabilities.add(alias)
            for name in row.capabilities:
                implied = grammar.kind("Capability").table.named(name)
                if implied is not None:
                    self.declare_capability(implied)

    def check_capability(self, row: grammar.Row) -> None:
        for name in row.capabilities:
            if name in self.capabilities:
                return
        if row.capabilities:
            self.fail(f"it needs the capability {' or '.join(row.capabilities)}")

    def wrong_id(self, id: int, wanted: str) -> NoReturn:
        found = self.definitions.get(id)
        if found is None:
            self.fail(f"%{id} is not defined")
        if id in self.set_aside or found.type_id in self.set_aside:
            self.refuse(f"this release cannot use an {found.row.name} in this way")
        self.fail(f"%{id}, an {found.row.name}, is not {wanted} that can be used here")

    def definition(self, id: i64, opcode: i64, wanted: str) -> Instruction:
        found = self.definitions.get(id)
        if found is None or found.opcode != opcode:
            self.wrong_id(id, wanted)
        return found

    def known(self, id: i64) -> Instruction:
        """Of an id that has been found to be defined."""
        found = self.definitions.get(id)
        assert found is not None
        return found

    def is_type(self, id: i64) -> bool:
        found = self.definitions.get(id)
        return found is not None and found.as_type is not None

    def type(self, id: i64) -> Type:
        found = self.definitions.get(id)
        type = None if found is None else found.as_type
        if found is None or type is None:
            self.wrong_id(id, "a type")
        return self._pointer_value(found, type) if isinstance(type, Pointer) else type

    def type_or_address(self, id: i64) -> Type:
        found = self.definitions.get(id)
        type = None if found is None else found.as_type
        if type is None:
            self.wrong_id(id, "a type")
        return type

    def _pointer_value(self, inst: Instruction, address: Pointer) -> Type:
        if inst not in self._pointer_values:
            items = [Foreign(POINTER_TYPE, [inst.word(1), address.pointee])]
            if inst.notes is not None:
                items += inst.notes.decorations.foreign
                if inst.notes.array_stride:
                    items.append(Foreign("ArrayStride", [inst.notes.array_stride]))
            type = self._pointer_values[inst] = ForeignType(POINTER_TYPE)
            type.foreign = tuple(items)
        return self._pointer_values[inst]

    def global_value(self, id: i64) -> Value | None:
        found = self.definitions.get(id)
        return None if found is None or found.home else found.as_value

    def value(self, id: i64) -> Value:
        found = self.global_value(id)
        if found is None:
            self.wrong_id(id, "a value")
        return found

    def item(self, name: str, inst: Instruction, start: int, gaps: list[int] | None = None) -> Foreign:
        """The operands from `words[start]` on, as a foreign item. With `gaps`, the ids of values are added to it."""
        operands: list[object] = []
        for operand in inst.operands():
            if operand.start < start:
                continue
            category = operand.kind.category
            word = inst.words[operand.start]
            if category == grammar.STRING:
                operands.append(self.flat.string(inst, operand.start))
            elif category != grammar.ID:
                operands.extend(inst.words[operand.start : operand.end])
            elif self.is_type(word):
                operands.append(self.type(word))
            elif gaps is None or self._is_untyped(word):
                operands.append(self.value(word))
            else:
                gaps.append(word)
                operands.append(None)
        return Foreign(name, operands)

    def _is_untyped(self, id: int) -> bool:
        """Whether it is a string or an instruction set."""
        return self.global_value(id) is not None and not self.known(id).type_id


def is_debug_information(inst: Instruction) -> bool:
    """Whether it only describes the source, and is dropped."""
    opcode = inst.opcode
    if opcode == opcodes.LINE or opcode == opcodes.NO_LINE or opcode == opcodes.NOP:
        return True
    return (
        opcode == opcodes.EXT_INST or opcode == opcodes.EXT_INST_WITH_FORWARD_REFS_KHR
    ) and "DebugInfo" in inst.set_name
