"""Reads constants, specialised or not. One whose value the IR cannot hold exactly is foreign."""

from __future__ import annotations

import math
from typing import Final, final

from shadeloom.ir import ops
from shadeloom.ir.builder import is_constant
from shadeloom.ir.module import Inst, SpecConstant, SpecOp
from shadeloom.ir.signatures.operands import is_data
from shadeloom.spirv import grammar
from shadeloom.spirv.binary import Instruction, pack
from shadeloom.spirv.reader.body import Body
from shadeloom.spirv.reader.instructions import lift
from shadeloom.spirv.tables import opcodes
from shadeloom.types.constants import FALSE, TRUE, Constant, ForeignConstant, from_bits, to_bits, zero
from shadeloom.types.core import (
    BOOL,
    HAS_NO_CONSTANTS,
    HAS_SPECIALIZED_LENGTH,
    Type,
    Value,
    part_count,
)
from shadeloom.types.decorations import UNSET

_SPECIALIZED_SCALARS: Final = (opcodes.SPEC_CONSTANT, opcodes.SPEC_CONSTANT_TRUE, opcodes.SPEC_CONSTANT_FALSE)
_REPLICATING: Final = (opcodes.CONSTANT_COMPOSITE_REPLICATE_EXT, opcodes.SPEC_CONSTANT_COMPOSITE_REPLICATE_EXT)
_PURE_GROUPS: Final = ("Arithmetic", "Bit", "Relational_and_Logical", "Conversion", "Composite")


@final
class Constants:
    """`workgroup_size` is the constant that is that built-in. `body` folds the operations."""

    def __init__(self, body: Body) -> None:
        self.context = body.context
        self.annotations = body.annotations
        self.body = body
        self.workgroup_size: Value | None = None

    def read(self, inst: Instruction) -> None:
        context = self.context
        if not inst.type_id:
            context.refuse(f"this release cannot read {inst.row.name}")
        value = self._value(inst, context.type(inst.type_id))
        if inst.notes is not None:
            notes = self.annotations.of(inst)
            if notes.decorations.foreign:
                context.refuse(f"this release cannot keep {notes.decorations.foreign[0].name} on a constant")
            if notes.spec_id != UNSET:
                value = self._specializable(inst, value, notes.spec_id)
            if notes.decorations.builtin == "WorkgroupSize":
                self.workgroup_size = value
        if isinstance(value, SpecOp) and not value.name:
            value.name = inst.name
        inst.as_value = value

    def _specializable(self, inst: Instruction, default: Value, spec_id: int) -> Value:
        if not inst.row.name.startswith("OpSpecConstant"):
            self.context.fail("only a specialisation constant can have a SpecId")
        if inst.opcode not in _SPECIALIZED_SCALARS or not isinstance(default, Constant):
            self.context.refuse("this release cannot keep a SpecId on this constant")
        constant = SpecConstant(inst.name, spec_id, default, inst.pos)
        self.context.module.spec_constants.append(constant)
        return constant

    def _value(self, inst: Instruction, type: Type) -> Value:
        opcode = inst.opcode
        if opcode == opcodes.CONSTANT or opcode == opcodes.SPEC_CONSTANT:
            return self._number(inst, type)
        is_true = opcode == opcodes.CONSTANT_TRUE or opcode == opcodes.SPEC_CONSTANT_TRUE
        if is_true or opcode == opcodes.CONSTANT_FALSE or opcode == opcodes.SPEC_CONSTANT_FALSE:
            if type is not BOOL:
                self.context.fail(f"true and false are bools, not {type.name}")
            return TRUE if is_true else FALSE
        if opcode == opcodes.UNDEF:
            self.context.undefined.add(inst.result_id)
        elif not is_data(type):
            self.context.fail(f"a constant cannot be {type.name}")
        if opcode == opcodes.CONSTANT_NULL or opcode == opcodes.UNDEF:
            return zero(type) if is_data(type) and not type.contents & HAS_NO_CONSTANTS else self._foreign(inst, type)
        if opcode == opcodes.CONSTANT_COMPOSITE or opcode == opcodes.SPEC_CONSTANT_COMPOSITE:
            return self._composite(inst, type)
        if opcode in _REPLICATING and type.components > 1:
            return self._composite(inst, type)
        if opcode == opcodes.SPEC_CONSTANT_OP:
            return self._operation(inst, type)
        return self._foreign(inst, type)

    def _number(self, inst: Instruction, type: Type) -> Value:
        if not type.is_scalar:
            return self._foreign(inst, type)
        bits: int = inst.word(2)
        if type.bit_size == 64:
            bits |= inst.words[3] << 32
        elif type.bit_size < 32:
            bits &= (1 << type.bit_size) - 1
        number = from_bits(bits, type)
        if isinstance(number, float) and math.isnan(number) and to_bits(number, type) != bits:
            return self._foreign(inst, type)  # a NaN that Python's floats would change
        return Constant(type, [number])

    def _composite(self, inst: Instruction, type: Type) -> Value:
        parts = [self.context.value(inst.word(index)) for index in range(2, inst.size)]
        if inst.opcode in _REPLICATING:
            parts *= part_count(type)
        for part in parts:
            if not is_constant(part):
                self.context.fail("the parts of a constant must be constants")
        if type.contents & HAS_NO_CONSTANTS:
            return self._foreign(inst, type)
        if len(parts) != part_count(type) and not type.contents & HAS_SPECIALIZED_LENGTH:
            self.context.fail(f"{type.name} has {part_count(type)} parts, not {len(parts)}")
        if not parts and not part_count(type):
            return zero(type)
        value = self.body.emit_or_fail(ops.CONSTRUCT, type, parts)
        return self._foreign(inst, type) if isinstance(value, Inst) else value

    def _operation(self, inst: Instruction, type: Type) -> Value:
        row = grammar.INSTRUCTIONS.row(inst.word(2))
        assert row is not None
        if row.group not in _PURE_GROUPS:
            return self._foreign(inst, type)
        operation = Instruction(row, pack([row.number, *inst.words[:2], *inst.words[3:]]), 0, inst.size - 1, inst.pos)
        operation.type_id = inst.type_id
        operation.result_id = inst.result_id
        operation.notes = inst.notes
        lift(self.body, operation)
        value = operation.as_value
        return value if value is not None and is_constant(value) else self._foreign(inst, type)

    def _foreign(self, inst: Instruction, type: Type) -> Value:
        return ForeignConstant(type, (self.context.item(inst.row.name, inst, 2),))
