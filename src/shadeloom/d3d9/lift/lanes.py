"""What one lane of a register holds, and making a value of several."""

from __future__ import annotations

import math
from typing import Final, final

from shadeloom.ir import ops
from shadeloom.ir.builder import Builder
from shadeloom.ir.module import Function, Inst
from shadeloom.types.constants import FALSE, Constant, Number, int_constant
from shadeloom.types.core import F32, Value, vector

SATURATE: Final = "saturate"  # with a size, the name of a function of `products`

_FINITE_OPS: Final = frozenset([ops.CLAMP, ops.SIGN, ops.CONVERT])
_SELECTING_OPS: Final = frozenset([ops.EXTRACT, ops.SWIZZLE, ops.SPLAT, ops.CONSTRUCT, ops.SELECT, ops.NEG, ops.ABS])
_DEEPEST_LOOK: Final = 3


@final
class Lane:
    """A component of a scalar or vector. It never changes, and neither does a list of them that a register holds."""

    def __init__(self, value: Value, index: int) -> None:
        self.value = value
        self.index = index

    @property
    def number(self) -> Number | None:
        """Its value, if that is known."""
        value = self.value
        return value.numbers[self.index] if isinstance(value, Constant) else None


def floats(number: float, size: int = 1) -> Constant:
    """`number` must be exact in 32 bits."""
    numbers: list[Number] = [number]
    return Constant(vector(F32, size), numbers * size)


ZERO: Final = Lane(floats(0.0), 0)
ONE: Final = Lane(floats(1.0), 0)
INT_ZERO: Final = Lane(int_constant(0), 0)
INT_ONE: Final = Lane(int_constant(1), 0)
NO: Final = Lane(FALSE, 0)


def spread(value: Value, count: int) -> list[Lane]:
    """The components of a vector, or a scalar `count` times."""
    size = value.type.components
    return [Lane(value, 0)] * count if size == 1 else [Lane(value, index) for index in range(size)]


def padded(value: Value, rest: list[Lane]) -> list[Lane]:
    """Four lanes: those of the value, and then those of `rest` in the same places."""
    return spread(value, 1) + rest[value.type.components :]


def gather(builder: Builder, lanes: list[Lane]) -> Value:
    """One value with a component for each lane."""
    return builder.splat(compact(builder, lanes), len(lanes))


def compact(builder: Builder, lanes: list[Lane]) -> Value:
    """The same, but a scalar if the lanes are all one."""
    first = lanes[0]
    value = first.value
    is_one_value = True
    is_one_lane = True
    for lane in lanes:
        if lane.value is not value:
            is_one_value = False
        elif lane.index != first.index:
            is_one_lane = False
    if isinstance(value, Constant):
        numbers = _numbers(lanes)
        if len(numbers) == len(lanes):
            is_repeated = numbers.count(numbers[0]) == len(numbers)
            return Constant(
                vector(value.type.scalar, 1 if is_repeated else len(lanes)), numbers[:1] if is_repeated else numbers
            )
    if not is_one_value:
        return _construct(builder, lanes)
    return _part(builder, [first] if is_one_lane else lanes)


def _numbers(lanes: list[Lane]) -> list[Number]:
    numbers: list[Number] = []
    for lane in lanes:
        number = lane.number
        if number is not None:
            numbers.append(number)
    return numbers


def _part(builder: Builder, lanes: list[Lane]) -> Value:
    """Of lanes that are all from one value."""
    value = lanes[0].value
    is_whole = len(lanes) == value.type.components
    for position in range(len(lanes)):
        is_whole = is_whole and lanes[position].index == position
    return value if is_whole else builder.swizzle(value, tuple([lane.index for lane in lanes]))


def _construct(builder: Builder, lanes: list[Lane]) -> Value:
    parts: list[Value] = []
    start = 0
    for end in range(1, len(lanes) + 1):
        value = lanes[start].value
        is_run = isinstance(value, Inst) and value.type.components > 1
        if end == len(lanes) or lanes[end].value is not value or not is_run:
            parts.append(_part(builder, lanes[start:end]))
            start = end
    return builder.add(ops.CONSTRUCT, vector(parts[0].type.scalar, len(lanes)), parts)


def named(value: Value, name: str) -> Value:
    """Suggest a name for a value that has none, in case the output needs one."""
    if isinstance(value, Inst) and not value.name:
        value.name = name
    return value


def is_finite(value: Value, depth: int = 0) -> bool:
    """Whether it is plain to see that no component is an infinity or a NaN."""
    if isinstance(value, Constant):
        return all(math.isfinite(number) for number in value.numbers)
    if not isinstance(value, Inst) or depth > _DEEPEST_LOOK:
        return False
    if value.op in _SELECTING_OPS:
        return all(arg.type.scalar is not F32 or is_finite(arg, depth + 1) for arg in value.args)
    return value.op in _FINITE_OPS or is_saturated(value)


def is_saturated(inst: Inst) -> bool:
    callee = inst.args[0] if inst.op is ops.CALL else None
    return isinstance(callee, Function) and callee.name[:-1] == SATURATE


def clamp(builder: Builder, value: Value, low: float, high: float) -> Value:
    size = value.type.components
    return builder.emit(ops.CLAMP, value.type, [value, floats(low, size), floats(high, size)])


def select(builder: Builder, condition: Value, if_true: Value, if_false: Value) -> Value:
    """Any of the three may be a scalar where the others are vectors."""
    size = max(condition.type.components, if_true.type.components, if_false.type.components)
    first, second = builder.splat(if_true, size), builder.splat(if_false, size)
    return builder.emit(ops.SELECT, first.type, [condition, first, second])
