"""The registers as the code has left them, and the reading and writing of operands.

An instruction first makes its result, as a list with a lane for each that it writes, and only then changes a register.
So one that reads its own destination, or that is paired with another, sees the old values.
"""

from __future__ import annotations

from typing import Final, final

from shadeloom.d3d9 import registers as rg
from shadeloom.d3d9.lift.constants import Constants
from shadeloom.d3d9.lift.interface import Interface
from shadeloom.d3d9.lift.lanes import (
    INT_ZERO,
    NO,
    ZERO,
    Lane,
    compact,
    floats,
    named,
    select,
    spread,
)
from shadeloom.d3d9.lift.products import Products
from shadeloom.d3d9.profiles import Profile
from shadeloom.d3d9.tokens import Instruction, Operand
from shadeloom.ir import ops
from shadeloom.ir.builder import Builder
from shadeloom.types.constants import int_constant
from shadeloom.types.core import Value

X: Final = 0x1  # masks
XY: Final = 0x3
XYZ: Final = 0x7
W: Final = 0x8

_ZEROS: Final = [ZERO] * 4
_NEGATING: Final = (rg.NEGATE, rg.NEGATE_BIAS, rg.NEGATE_SIGNED, rg.NEGATE_DOUBLE, rg.NEGATE_ABSOLUTE)


@final
class Machine:
    """`registers` has the lanes of each that was written, by its `registers.key`. The others start as zero."""

    def __init__(
        self, profile: Profile, builder: Builder, constants: Constants, interface: Interface, products: Products
    ) -> None:
        self.profile = profile
        self.builder = builder
        self.constants = constants
        self.interface = interface
        self.products = products
        self.registers: dict[int, list[Lane]] = {}
        self.counter: Value = int_constant(0)  # `aL`
        # Values that the code since the last branch or loop has made, by what it made them from.
        self.transforms: dict[tuple[Value, Lane, Lane, Lane, Lane], Value] = {}
        self._indexed: dict[tuple[int, Value, int], list[Lane]] = {}
        self._unchanging: dict[int, list[Lane]] = {}

    def forget_values(self) -> None:
        self.transforms.clear()
        self._indexed.clear()

    def held(self, register: int) -> list[Lane]:
        return self.registers.get(register) or self.initial(register)

    def initial(self, register: int) -> list[Lane]:
        """What a register holds until it is written."""
        lanes = self._unchanging.get(register)
        if lanes is None:
            kind = rg.kind_of(register)
            if kind == rg.FLOAT or kind == rg.INTEGER or kind == rg.BOOLEAN:
                lanes = self.constants.lanes(register)
            elif kind == rg.INPUT or kind == rg.FRAGMENT or (kind == rg.TEXTURE and self.profile.is_pixel):
                lanes = self.interface.lanes(register)
            else:
                lanes = [INT_ZERO] * 4 if kind == rg.ADDRESS else [NO] * 4 if kind == rg.PREDICATE else _ZEROS
            self._unchanging[register] = lanes
        return lanes

    # Reading

    def pick(self, source: Operand, mask: int, row: int = 0) -> list[Lane]:
        """The lanes of a mask, swizzled but not modified. `row` counts the registers of a matrix."""
        if source.index is None:
            lanes = self.held(rg.key(source.kind, source.number + row))
        else:
            lanes = self._read_indexed(source.kind, source.number + row, source.index)
        swizzle = source.swizzle
        if swizzle == rg.IN_ORDER and mask == rg.ALL_LANES:
            return lanes
        return [lanes[swizzle >> 2 * lane & 3] for lane in rg.LANES_OF_MASK[mask]]

    def read(self, source: Operand, mask: int, row: int = 0) -> Value:
        """A scalar if the lanes are all one."""
        value = compact(self.builder, self.pick(source, mask, row))
        return value if source.modifier == 0 else self._modify(value, source.modifier)

    def read_vector(self, source: Operand, mask: int, row: int = 0) -> Value:
        return self.builder.splat(self.read(source, mask, row), len(rg.LANES_OF_MASK[mask]))

    def read_lanes(self, source: Operand, mask: int) -> list[Lane]:
        if source.modifier == 0:
            return self.pick(source, mask)
        return spread(self.read(source, mask), len(rg.LANES_OF_MASK[mask]))

    def _modify(self, value: Value, modifier: int) -> Value:
        builder, size = self.builder, value.type.components
        if modifier == rg.NOT:
            return builder.unary(ops.NOT, value)
        if modifier == rg.COMPLEMENT:
            return builder.binary(ops.SUB, floats(1.0, size), value)
        if modifier >= rg.ABSOLUTE:
            value = builder.unary(ops.ABS, value)
        elif modifier >= rg.DOUBLE:
            value = builder.binary(ops.MUL, value, floats(2.0, size))
        elif modifier >= rg.SIGNED:
            value = builder.binary(ops.SUB, builder.binary(ops.MUL, value, floats(2.0, size)), floats(1.0, size))
        elif modifier >= rg.BIAS:
            value = builder.binary(ops.SUB, value, floats(0.5, size))
        return builder.unary(ops.NEG, value) if modifier in _NEGATING else value

    def _index_lane(self, index: Operand) -> Lane:
        if index.kind == rg.LOOP_COUNTER:
            return Lane(self.counter, 0)
        return self.held(rg.key(rg.ADDRESS, 0))[index.swizzle & 3]

    def _read_indexed(self, kind: int, base: int, index: Operand) -> list[Lane]:
        builder, lane = self.builder, self._index_lane(index)
        if kind != rg.FLOAT:
            position = compact(builder, [lane])
            value: Value = floats(0.0)
            for number in self.interface.declared(kind):
                is_chosen = builder.compare(ops.EQ, position, int_constant(number - base))
                value = select(builder, is_chosen, compact(builder, self.held(rg.key(kind, number))), value)
            return spread(named(value, "indexed"), 4)
        key = (base, lane.value, lane.index)
        lanes = self._indexed.get(key)
        if lanes is None:
            value = self.constants.indexed(builder, base, compact(builder, [lane]))
            lanes = self._indexed[key] = spread(named(value, "element"), 4)
        return lanes

    # Writing

    def write(self, inst: Instruction, result: list[Lane]) -> None:
        """Shift and saturate a result, and put it in the lanes that the mask and the predicate allow."""
        target, builder = inst.destination, self.builder
        assert target is not None
        mask = inst.written_mask
        if target.shift != 0 or target.flags & rg.SATURATE:
            result = spread(self._scale(compact(builder, result), target), len(result))
        condition = None if inst.predicate is None else self.read(inst.predicate, mask)
        if target.index is None:
            self._write_lanes(rg.key(target.kind, target.number), mask, result, condition)
            return
        position = compact(builder, [self._index_lane(target.index)])
        for number in self.interface.declared(target.kind):
            is_chosen = builder.compare(ops.EQ, position, int_constant(number - target.number))
            if condition is not None:
                is_chosen = builder.binary(ops.AND, condition, builder.splat(is_chosen, condition.type.components))
            self._write_lanes(rg.key(target.kind, number), mask, result, is_chosen)

    def _scale(self, value: Value, target: Operand) -> Value:
        builder = self.builder
        if target.shift != 0:
            value = named(builder.binary(ops.MUL, value, floats(2.0**target.shift, value.type.components)), "scaled")
        if target.flags & rg.SATURATE:
            value = named(self.products.saturate(builder, value), "saturated")
        return value

    def _write_lanes(self, register: int, mask: int, result: list[Lane], condition: Value | None) -> None:
        places = rg.LANES_OF_MASK[mask]
        if condition is not None:
            builder, held = self.builder, self.held(register)
            chosen = select(builder, condition, compact(builder, result), compact(builder, [held[at] for at in places]))
            result = spread(named(chosen, "chosen"), len(places))
        self.set_lanes(register, places, result)

    def set_lanes(self, register: int, places: list[int], new: list[Lane]) -> None:
        if len(places) < 4:
            lanes = list(self.held(register))
            for position, place in enumerate(places):
                lanes[place] = new[position]
            new = lanes
        self.registers[register] = new
