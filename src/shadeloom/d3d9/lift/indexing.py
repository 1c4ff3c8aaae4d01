"""Relative addressing: functions that give the register with a number that is known only at run time.

An index may run out of one array into the next constant, or into a run of `def`s, and past them all it reads zero. So
one function tries every constant, and each array that is indexed has a short one of its own in front of that:

    vec4 Bones_at(int index) {
        if (index >= 0 && index < 78) return vs.Bones[index / 3][index % 3];
        return constant_at(index + 10);
    }
"""

from __future__ import annotations

from typing import Final, final

from shadeloom.d3d9.lift.lanes import floats, gather, named
from shadeloom.d3d9.lift.uniforms import REGISTER_SIZE, Member, UniformBlock, register_count
from shadeloom.ir import ops
from shadeloom.ir.builder import Builder, pointee_of
from shadeloom.ir.module import Function, Parameter, Variable
from shadeloom.types.constants import Constant, int_constant
from shadeloom.types.core import F32, I32, VOID, Array, Struct, Value, array, vector

_VEC4: Final = vector(F32, 4)


def indexed_reader(
    name: str, block: UniformBlock, definitions: dict[int, Constant], computed: dict[int, Variable]
) -> Function:
    """Reads any register. `definitions`, and then `computed`, go before the block. Their keys are numbers."""
    reader = _Reader(name, block)
    numbers = sorted(definitions)
    start = 0
    for end in range(1, len(numbers) + 1):
        if end == len(numbers) or numbers[end] != numbers[end - 1] + 1:
            reader.try_values(numbers[start], [definitions[number] for number in numbers[start:end]])
            start = end
    for number in sorted(computed):
        inner = reader.within(reader.builder, reader.index, number, 1)
        inner.add(ops.RETURN, VOID, [inner.load(computed[number])])
    for member in block.members:
        reader.try_member(member, member.first)
    reader.builder.add(ops.RETURN, VOID, [floats(0.0, 4)])
    return reader.function


def member_reader(block: UniformBlock, member: Member, fallback: Function) -> Function:
    """Reads the registers from the first of a member on. `fallback` is the `indexed_reader`."""
    reader = _Reader(f"{member.name}_at", block)
    reader.try_member(member, 0)
    builder = reader.builder
    result = builder.add(ops.CALL, _VEC4, [fallback, shifted(builder, reader.index, member.first)])
    builder.add(ops.RETURN, VOID, [result])
    return reader.function


def shifted(builder: Builder, index: Value, amount: int) -> Value:
    if amount == 0:
        return index
    return builder.binary(ops.ADD if amount > 0 else ops.SUB, index, int_constant(abs(amount)))


@final
class _Reader:
    def __init__(self, name: str, block: UniformBlock) -> None:
        self.index = Parameter("index", I32)
        self.function = Function(name, _VEC4, [self.index], block.variable.pos)
        self.builder = Builder(self.function.body)
        self.builder.pos = block.variable.pos
        self._block = block

    def within(self, builder: Builder, index: Value, first: int, count: int) -> Builder:
        """A builder for what runs if the index is in a range."""
        if count == 1:
            condition = builder.compare(ops.EQ, index, int_constant(first))
        else:
            above = builder.compare(ops.GE, index, int_constant(first))
            condition = builder.binary(ops.AND, above, builder.compare(ops.LT, index, int_constant(first + count)))
        inner = Builder(builder.control(ops.IF, [condition], 2).regions[0])
        inner.pos = builder.pos
        return inner

    def try_values(self, first: int, values: list[Constant]) -> None:
        inner = self.within(self.builder, self.index, first, len(values))
        result: Value = values[0]
        if len(values) > 1:
            type = array(_VEC4, len(values))
            table = inner.var(type, "table")
            inner.store(table, Constant(type, [], values))
            result = inner.load(inner.access(table, [shifted(inner, self.index, -first)]))
        inner.add(ops.RETURN, VOID, [result])

    def try_member(self, member: Member, first: int) -> None:
        inner = self.within(self.builder, self.index, first, member.count)
        offset = int_constant(0) if member.count == 1 else shifted(inner, self.index, -first)
        self._return_part(inner, inner.member(self._block.variable, member.index), offset)

    def _return_part(self, builder: Builder, address: Value, offset: Value) -> None:
        """Return the register at an offset within what is at an address."""
        type = pointee_of(address)
        if isinstance(type, Array):
            size = int_constant(type.stride // REGISTER_SIZE)
            element = offset
            rest: Value = int_constant(0)
            if size.integer > 1:
                element = named(builder.binary(ops.DIV, offset, size), "element")
                rest = builder.binary(ops.SUB, offset, builder.binary(ops.MUL, element, size))
            self._return_part(builder, builder.access(address, [element]), rest)
        elif isinstance(type, Struct):
            for position, field in enumerate(type.fields):
                first, count = (field.offset or 0) // REGISTER_SIZE, register_count(field.type)
                inner = builder if field is type.fields[-1] else self.within(builder, offset, first, count)
                rest = int_constant(0) if count == 1 else shifted(inner, offset, -first)
                self._return_part(inner, inner.member(address, position), rest)
        else:
            builder.add(ops.RETURN, VOID, [gather(builder, self._block.load(builder, address, offset))])
