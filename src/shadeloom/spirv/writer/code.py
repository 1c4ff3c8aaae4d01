"""Appends instructions to the function that is being written."""

from __future__ import annotations

from typing import final

from shadeloom.ir.module import Inst, Module, Stage
from shadeloom.spirv.tables import opcodes
from shadeloom.spirv.writer.declarations import Declarations
from shadeloom.types.constants import Constant
from shadeloom.types.core import U32, Type, Value


@final
class Code:
    """`words` are the body's. Local variables go to `variables`, since SPIR-V wants them first in the function.

    The methods that give an int give the id of the result.
    """

    def __init__(self, declarations: Declarations, module: Module) -> None:
        self.declarations = declarations
        self.binary = declarations.binary
        self.stages: list[Stage] = [entry.stage for entry in module.entry_points]
        self.is_optimized = module.is_optimized
        self.words: list[int] = []
        self.variables: list[int] = []

    def id(self, value: Value) -> int:
        if isinstance(value, Inst):
            return value.mark
        return self.declarations.value_id(value)

    def uint_id(self, number: int) -> int:
        return self.declarations.value_id(Constant(U32, [number]))

    def begin(self, opcode: int, type: Type, operand_count: int) -> int:
        """Start an instruction that has a result. The caller appends that many words."""
        words = self.words
        result = self.binary.new_id()
        words.append((operand_count + 3) << 16 | opcode)
        words.append(self.declarations.type_id(type))
        words.append(result)
        return result

    def append_ids(self, values: list[Value]) -> None:
        words = self.words
        for value in values:
            words.append(self.id(value))

    def apply(self, opcode: int, type: Type, values: list[Value]) -> int:
        """An instruction whose operands are these values."""
        self.binary.check_word_count(len(values) + 3)
        result = self.begin(opcode, type, len(values))
        self.append_ids(values)
        return result

    def compute(self, opcode: int, type: Type, operands: list[int]) -> int:
        """An instruction whose operands are these few words."""
        result = self.begin(opcode, type, len(operands))
        self.words.extend(operands)
        return result

    def compute_as(self, opcode: int, type_id: int, operands: list[int]) -> int:
        """The same, for a result of a type that the IR does not have."""
        result = self.binary.new_id()
        self.put(opcode, [type_id, result, *operands])
        return result

    def put(self, opcode: int, operands: list[int]) -> None:
        """An instruction without a result."""
        self.binary.put(self.words, opcode, operands)

    def store(self, address: int, value: int) -> None:
        words = self.words
        words.append(3 << 16 | opcodes.STORE)
        words.append(address)
        words.append(value)
