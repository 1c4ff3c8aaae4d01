"""Turns foreign items back into words. Only a module that has some pays for loading the grammar."""

from __future__ import annotations

from abc import abstractmethod
from typing import TYPE_CHECKING, Final

from shadeloom.spirv.tables import opcodes
from shadeloom.spirv.writer.binary import Binary, append_string
from shadeloom.types.core import Type, Value
from shadeloom.types.foreign import (
    EXECUTION_MODEL,
    FUNCTION_CONTROL,
    IMAGE_OPERANDS,
    LOOP_CONTROL,
    MEMORY_ACCESS,
    Foreign,
    Items,
)

if TYPE_CHECKING:
    from shadeloom.spirv.grammar import Row

_OPTIONAL_OPERANDS: Final = (MEMORY_ACCESS, IMAGE_OPERANDS, LOOP_CONTROL, FUNCTION_CONTROL, EXECUTION_MODEL)


def find_named(binary: Binary, kind: str, name: str) -> Row | None:
    """The enumerant of a kind, or with no kind the instruction. It is refused if this version lacks it."""
    from shadeloom.spirv import grammar

    row = (grammar.kind(kind).table if kind else grammar.INSTRUCTIONS).named(name)
    if row is None:
        binary.refuse(f"SPIR-V has no {kind or 'instruction'} '{name}'")
    elif binary.version < row.version >> 8 & 0xFF <= binary.source_version:
        if row.extensions:
            binary.extend(row.extensions[0])
        else:
            binary.refuse(f"SPIR-V 1.{binary.version} does not have {name}")
    return row


class ItemWriter:
    """The base of `Declarations`, since an item may name any type or constant."""

    def __init__(self, binary: Binary) -> None:
        self.binary = binary
        self._untyped: dict[tuple[str, str], int] = {}

    @abstractmethod
    def type_id(self, type: Type) -> int:
        """The id of a type, which is declared if need be."""

    @abstractmethod
    def value_id(self, value: Value) -> int:
        """The id of any operand."""

    def opcode_of(self, item: Foreign) -> int:
        row = find_named(self.binary, "", item.name)
        return opcodes.NOP if row is None else row.number

    def words_of(self, item: Foreign, ids: list[int]) -> list[int]:
        """Its operands. `ids` fill the gaps."""
        words: list[int] = []
        gaps = 0
        for operand in item.operands:
            if isinstance(operand, int):
                words.append(operand)
            elif isinstance(operand, str):
                append_string(words, operand)
            elif isinstance(operand, Type):
                words.append(self.type_id(operand))
            elif isinstance(operand, Value):
                words.append(self.value_id(operand))
            else:
                words.append(ids[gaps])
                gaps += 1
        return words

    def optional_operands(self, items: Items, name: str) -> list[int]:
        """The words of the item of that name, or none."""
        for item in items:
            if item.name == name:
                if self.binary.version < self.binary.source_version and name != FUNCTION_CONTROL:
                    self._check_mask(item)
                return self.words_of(item, [])
        return []

    def _check_mask(self, item: Foreign) -> None:
        from shadeloom.spirv import grammar

        mask = item.operands[0] if item.operands else 0
        for name, bit in grammar.kind(item.name).table.numbers().items():
            if isinstance(mask, int) and mask & bit:
                find_named(self.binary, item.name, name)

    def declare_untyped(self, item: Foreign) -> int:
        """A string, or the import of an instruction set."""
        binary = self.binary
        if item.name == "OpExtInstImport" and item.operands == ["GLSL.std.450"]:
            return binary.glsl_std()
        key = (item.name, str(item.operands))
        if key in self._untyped:
            return self._untyped[key]
        id = self._untyped[key] = binary.new_id()
        section = binary.imports if item.name == "OpExtInstImport" else binary.strings
        binary.put(section, self.opcode_of(item), [id, *self.words_of(item, [])])
        return id

    def annotate_items(self, target: int, member: int, items: Items) -> None:
        """Write those that are decorations. A negative `member` stands for the target itself."""
        for item in items:
            row = None if item.name in _OPTIONAL_OPERANDS else find_named(self.binary, "Decoration", item.name)
            if row is not None:
                head = [target, row.number] if member < 0 else [target, member, row.number]
                opcode = _decorating_opcode(item, member >= 0)
                self.binary.put(self.binary.annotations, opcode, head + self.words_of(item, []))

    def write_modes(self, function: int, items: Items) -> None:
        for item in items:
            row = None if item.name == EXECUTION_MODEL else find_named(self.binary, "ExecutionMode", item.name)
            if row is not None:
                opcode = opcodes.EXECUTION_MODE_ID if _has_ids(item) else opcodes.EXECUTION_MODE
                self.binary.put(self.binary.modes, opcode, [function, row.number, *self.words_of(item, [])])


def _has_ids(item: Foreign) -> bool:
    return any(isinstance(operand, Type) or isinstance(operand, Value) for operand in item.operands)


def _decorating_opcode(item: Foreign, is_on_member: bool) -> int:
    if _has_ids(item):
        return opcodes.MEMBER_DECORATE_ID_EXT if is_on_member else opcodes.DECORATE_ID
    if item.operands and all(isinstance(operand, str) for operand in item.operands):
        return opcodes.MEMBER_DECORATE_STRING if is_on_member else opcodes.DECORATE_STRING
    return opcodes.MEMBER_DECORATE if is_on_member else opcodes.DECORATE
