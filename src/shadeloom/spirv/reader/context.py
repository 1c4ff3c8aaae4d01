"""What every part of the reader knows: the meaning of each global id so far, and how to give up."""

from __future__ import annotations

from typing import Final, NoReturn, final

from shadeloom.diagnostics import Report
from shadeloom.ir.module import Module
from shadeloom.spirv import grammar
from shadeloom.spirv.binary import FlatModule, Instruction, string_at
from shadeloom.spirv.tables import opcodes
from shadeloom.types.core import Type, Value
from shadeloom.types.foreign import Foreign

ERROR_CODE: Final = "invalid-spirv"


@final
class Context:
    """`pos` is that of the instruction being read. `types` has them as values have them: without any layout."""

    def __init__(self, flat: FlatModule, report: Report) -> None:
        self.flat = flat
        self.report = report
        self.pos = flat.pos
        self.module = Module()
        self.capabilities: set[str] = set()  # with those that they imply
        self.definitions: dict[int, Instruction] = {}
        self.types: dict[int, Type] = {}
        self.values: dict[int, Value] = {}
        self.undefined: set[int] = set()  # the results of OpUndef

        self.set_aside: set[int] = set()  # what describes a descriptor heap, or points into one without a type

    def fail(self, message: str) -> NoReturn:
        self.report.stop(ERROR_CODE, self.pos, message)

    def refuse(self, message: str) -> NoReturn:
        """The module may well be valid."""
        self.report.unsupported("spirv-unsupported", self.pos, message)
        self.report.finish()
        raise AssertionError("a report with a refusal raises")

    def declare_capability(self, row: grammar.Row) -> None:
        if row.name not in self.capabilities:
            self.capabilities.update([row.name, *row.aliases])
            for name in row.capabilities:
                implied = grammar.kind("Capability").table.named(name)
                if implied is not None:
                    self.declare_capability(implied)

    def check_capability(self, row: grammar.Row) -> None:
        if row.capabilities and self.capabilities.isdisjoint(row.capabilities):
            self.fail(f"it needs the capability {' or '.join(row.capabilities)}")

    def wrong_id(self, id: int, wanted: str) -> NoReturn:
        found = self.definitions.get(id)
        if found is None:
            self.fail(f"%{id} is not defined")
        if id in self.set_aside or found.type_id in self.set_aside:
            self.refuse(f"this release cannot use an {found.row.name} in this way")
        self.fail(f"%{id}, an {found.row.name}, is not {wanted} that can be used here")

    def definition(self, id: int, opcode: int, wanted: str) -> Instruction:
        found = self.definitions.get(id)
        if found is None or found.opcode != opcode:
            self.wrong_id(id, wanted)
        return found

    def type(self, id: int) -> Type:
        found = self.types.get(id)
        if found is None:
            self.wrong_id(id, "a type")
        return found

    def value(self, id: int) -> Value:
        found = self.values.get(id)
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
                operands.append(string_at(inst.words, operand.start))
            elif category != grammar.ID:
                operands.extend(inst.words[operand.start : operand.end])
            elif word in self.types:
                operands.append(self.types[word])
            elif gaps is None or self._is_untyped(word):
                operands.append(self.value(word))
            else:
                gaps.append(word)
                operands.append(None)
        return Foreign(name, operands)

    def _is_untyped(self, id: int) -> bool:
        """Whether it is a string or an instruction set."""
        return id in self.values and not self.definitions[id].type_id


def enumerant_name(kind: str, number: int) -> str:
    return enumerant(kind, number).name


def enumerant(kind: str, number: int) -> grammar.Row:
    """Of a number that decoding has found in the grammar."""
    row = grammar.kind(kind).table.row(number)
    assert row is not None
    return row


def is_debug_information(inst: Instruction) -> bool:
    """Whether it only describes the source, and is dropped."""
    opcode = inst.opcode
    if opcode == opcodes.LINE or opcode == opcodes.NO_LINE or opcode == opcodes.NOP:
        return True
    return inst.set_name != "" and "DebugInfo" in inst.set_name
