"""Gives the id of any operand, declaring constants when they are first used.

What the module owns has its id in `mark`. Constants are shared between modules, so theirs are in tables: equal plain
constants get one id, while each specialised one gets its own.

OpSpecConstantOp takes only a few opcodes under the Shader capability. OpBitcast is not one, and OpUConvert only from
SPIR-V 1.4 on, so conversions are made of others.
"""

from __future__ import annotations

from typing import final

from shadeloom.ir import ops
from shadeloom.ir.module import Inst, SpecConstant, SpecOp
from shadeloom.spirv.tables import decorations, opcodes
from shadeloom.spirv.writer.annotations import WHOLE, annotate_number
from shadeloom.spirv.writer.binary import WORD_MASK, Binary
from shadeloom.spirv.writer.spellings import SPELLINGS
from shadeloom.spirv.writer.types import Types
from shadeloom.types.constants import Constant, ForeignConstant, Number, constant, to_bits
from shadeloom.types.core import BOOL, F32, I32, VOID, Kind, Matrix, Specialized, Type, Value, vector


@final
class Declarations(Types):
    def __init__(self, binary: Binary) -> None:
        super().__init__(binary)
        self.workgroup_size = 0  # the id of the constant that is that built-in, once there is one
        self.heaps: dict[int, int] = {}  # the variable for each built-in that is a descriptor heap
        self.heap_arrays: dict[int, int] = {}  # the type that a heap has for each type of descriptor
        self.negatives: dict[int, int] = {}  # by its id, the bits of each negative int
        self._ints: dict[Number, int] = {}
        self._floats: dict[Number, int] = {}
        self._constants: dict[tuple[int, ...], int] = {}
        self._objects: dict[Value, int] = {}

    def value_id(self, value: Value) -> int:
        if isinstance(value, Inst):
            return value.mark
        if isinstance(value, Constant):
            if value.type.components == 1:
                return self.scalar_id(value.type, value.numbers[0])
            return self._composite_id(value)
        if isinstance(value, SpecOp) or isinstance(value, SpecConstant):
            return self._specialized_id(value)
        if isinstance(value, ForeignConstant):
            return self._foreign_id(value)
        return value.mark

    def scalar_id(self, type: Type, number: Number) -> int:
        """The id of a number that fits its type."""
        # The usual ones are found by value. Zeros and NaNs are not: their bits differ where `==` cannot tell.
        if type is I32:
            table = self._ints
        elif type is F32 and isinstance(number, float) and (number > 0.0 or number < 0.0):
            table = self._floats
        else:
            return self._scalar_by_words(type, number)
        found = table.get(number)
        if found is not None:
            return found
        words = number_words(type, number)
        id = self._new_value(opcodes.CONSTANT, type, words)
        table[number] = id
        if type is I32 and number < 0:
            self.negatives[id] = words[0]
        return id

    def splat_id(self, type: Type, number: Number) -> int:
        """The id of the scalar or vector that has this number in every component."""
        return self.value_id(constant(type, number))

    def null_id(self, type: Type) -> int:
        return self._unique_value(opcodes.CONSTANT_NULL, type, [])

    def _scalar_by_words(self, type: Type, number: Number) -> int:
        if type is BOOL:
            return self._unique_value(opcodes.CONSTANT_TRUE if number else opcodes.CONSTANT_FALSE, type, [])
        return self._unique_value(opcodes.CONSTANT, type, number_words(type, number))

    def _composite_id(self, value: Constant) -> int:
        type = value.type
        if type.columns == 1:
            parts = [self.scalar_id(type.scalar, number) for number in value.numbers]
            return self._unique_value(opcodes.CONSTANT_COMPOSITE, type, parts)
        # Constants share their parts, so a walk that forgot them could take exponential time.
        found = self._objects.get(value)
        if found is not None:
            return found
        if value.is_null:
            return self.null_id(type)
        if isinstance(type, Matrix):
            parts = [self._composite_id(value.part(column)) for column in range(type.columns)]
        else:
            parts = [self.value_id(item) for item in value.items]
        id = self._unique_value(opcodes.CONSTANT_COMPOSITE, type, parts)
        self._objects[value] = id
        return id

    def _foreign_id(self, value: ForeignConstant) -> int:
        if value not in self._objects:
            self.declare_in_order(value)
        if value not in self._objects:
            item = value.foreign[0]
            id = self.declare_untyped(item) if value.type is VOID else 0
            self._objects[value] = id or self._new_value(self.opcode_of(item), value.type, self.words_of(item, []))
            self.annotate_items(self._objects[value], WHOLE, value.foreign[1:])
        return self._objects[value]

    def _unique_value(self, opcode: int, type: Type, operands: list[int]) -> int:
        words = [opcode, self.type_id(type)]
        words += operands
        key = tuple(words)
        found = self._constants.get(key)
        if found is not None:
            return found
        id = self._new_value(opcode, type, operands)
        self._constants[key] = id
        return id

    def _new_value(self, opcode: int, type: Type, operands: list[int]) -> int:
        words = [self.type_id(type), self.binary.new_id()]
        words += operands
        self.binary.put(self.binary.globals, opcode, words)
        return words[1]

    def _specialized_id(self, root: Specialized) -> int:
        """A chain of these may be of any length, so the walk keeps its own stack."""
        ids = self._objects
        stack: list[Value] = [root]
        while root not in ids:
            value = stack[-1]
            if isinstance(value, SpecConstant) and value not in ids:
                ids[value] = self._declare_spec_constant(value)
            elif isinstance(value, SpecOp) and value not in ids:
                waiting = [arg for arg in value.args if isinstance(arg, Specialized) and arg not in ids]
                if waiting:
                    stack.extend(reversed(waiting))
                    continue
                ids[value] = self._declare_spec_op(value)
                self.binary.name(ids[value], value.name)
            stack.pop()
        return ids[root]

    def _declare_spec_constant(self, value: SpecConstant) -> int:
        number = value.default.numbers[0]
        if value.type is BOOL:
            id = self._new_value(opcodes.SPEC_CONSTANT_TRUE if number else opcodes.SPEC_CONSTANT_FALSE, BOOL, [])
        else:
            id = self._new_value(opcodes.SPEC_CONSTANT, value.type, number_words(value.type, number))
        self.binary.name(id, value.name)
        annotate_number(self.binary, id, WHOLE, decorations.SPEC_ID, value.id)
        return id

    def _declare_spec_op(self, value: SpecOp) -> int:
        op = value.op
        type = value.type
        first = value.args[0].type
        ids = [self.value_id(arg) for arg in value.args]
        if op is ops.CONSTRUCT:
            return self.spec_composite(type, self._components(value.args) if type.is_vector else ids)
        if op is ops.SPLAT:
            return self.spec_composite(type, ids * type.rows) if type.rows > 1 else ids[0]
        if op is ops.CONVERT:
            return self._spec_convert(first, type, ids[0])
        if op is ops.SWIZZLE:
            ids.append(ids[0])
        elif op is ops.INSERT:
            ids.reverse()
        elif op is ops.SELECT and first.rows < type.rows:
            ids[0] = self.spec_composite(vector(BOOL, type.rows), [ids[0]] * type.rows)
        ids.extend(value.literals)
        return self._spec_op(SPELLINGS[op.number].opcode(first), type, ids)

    def spec_composite(self, type: Type, parts: list[int]) -> int:
        return self._new_value(opcodes.SPEC_CONSTANT_COMPOSITE, type, parts)

    def _spec_op(self, opcode: int, type: Type, operands: list[int]) -> int:
        return self._new_value(opcodes.SPEC_CONSTANT_OP, type, [opcode, *operands])

    def _components(self, values: list[Value]) -> list[int]:
        """Unlike OpCompositeConstruct, a constant vector is made of scalars only."""
        components: list[int] = []
        for value in values:
            id = self.value_id(value)
            if value.type.is_scalar:
                components.append(id)
            else:
                for index in range(value.type.rows):
                    components.append(self._spec_op(opcodes.COMPOSITE_EXTRACT, value.type.scalar, [id, index]))
        return components

    def _spec_convert(self, source: Type, type: Type, id: int) -> int:
        if source is type:
            return id
        if source.kind is Kind.FLOAT:
            return self._spec_op(opcodes.F_CONVERT, type, [id])
        if source.kind is Kind.BOOL:
            return self._spec_op(opcodes.SELECT, type, [id, self.splat_id(type, 1), self.splat_id(type, 0)])
        if type.kind is Kind.BOOL:
            return self._spec_op(opcodes.I_NOT_EQUAL, type, [id, self.splat_id(source, 0)])
        if source.bit_size == type.bit_size:
            return self._spec_op(opcodes.I_ADD, type, [id, self.splat_id(type, 0)])
        resized = self._spec_op(opcodes.S_CONVERT, type, [id])
        if source.kind is Kind.INT or source.bit_size > type.bit_size:
            return resized
        return self._spec_op(opcodes.BITWISE_AND, type, [resized, self.splat_id(type, (1 << source.bit_size) - 1)])


def number_words(type: Type, number: Number) -> list[int]:
    """A literal number, low word first. A narrow signed integer is extended with its sign."""
    bits = number if isinstance(number, int) else to_bits(number, type)
    if type.bit_size <= 32:
        return [bits & WORD_MASK]
    return [bits & WORD_MASK, bits >> 32 & WORD_MASK]
