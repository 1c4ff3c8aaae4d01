"""Builds the values of variables from those of members, and the other way."""

from __future__ import annotations

from shadeloom.ir import ops
from shadeloom.ir.builder import Builder
from shadeloom.ir.module import Inst
from shadeloom.passes.stage_io.members import Leaf, Member
from shadeloom.types.constants import Constant, zero
from shadeloom.types.core import Array, Type, Value, part_count, part_type, with_scalar


def read_leaf(builder: Builder, leaf: Leaf, member: Value) -> Value:
    return _as_scalars_of(builder, builder.slice(member, leaf.start, leaf.type.rows), leaf.type)


def assemble(builder: Builder, type: Type, leaves: dict[tuple[int, ...], Value], path: tuple[int, ...] = ()) -> Value:
    """A value of `type`, from its leaves by their paths."""
    if path in leaves:
        return leaves[path]
    parts = [assemble(builder, part_type(type, index), leaves, (*path, index)) for index in range(part_count(type))]
    return builder.emit(ops.CONSTRUCT, type, parts)


def join_leaves(builder: Builder, member: Member, values: list[Value]) -> Value:
    """A member's value from those of its leaves. Components that no leaf has are zero."""
    parts: list[Value] = []
    end = 0
    for leaf, value in zip(member.leaves, values, strict=True):
        if leaf.start >= end:
            parts.extend([zero(member.type.scalar)] * (leaf.start - end))
            parts.append(_as_scalars_of(builder, value, member.type))
            end = leaf.start + leaf.type.rows
    parts.extend([zero(member.type.scalar)] * (member.type.rows - end))
    return parts[0] if len(parts) == 1 else builder.emit(ops.CONSTRUCT, member.type, parts)


def regroup(builder: Builder, values: list[Value], types: list[Type]) -> list[Value]:
    """The same numbers in the same order, converted and shared out among values of other types."""
    if len(values) == 1 and len(types) == 1:
        if values[0].type is types[0]:
            return values
        if values[0].type.components == types[0].components > 0:
            return [builder.convert(values[0], types[0].scalar)]
    return _regroup_numbers(builder, values, types)


def _regroup_numbers(builder: Builder, values: list[Value], types: list[Type]) -> list[Value]:
    room = sum(_count(type) for type in types)
    numbers = [
        value if value.type.is_scalar else builder.extract(value, index)
        for value, index in [(value, index) for value in values for index in range(_count(value.type))][:room]
    ]
    results: list[Value] = []
    for type in types:
        scalar = part_type(type, 0)
        taken, numbers = numbers[: _count(type)], numbers[_count(type) :]
        parts = [builder.convert(number, scalar) for number in taken] + [zero(scalar)] * (_count(type) - len(taken))
        results.append(parts[0] if type.is_scalar else builder.emit(ops.CONSTRUCT, type, parts))
    return results


def choose(builder: Builder, value: Value, indices: list[Value]) -> Value:
    """What these indices of an `access` choose in a value. They must pass `can_choose`."""
    for index in indices:
        if isinstance(value, Inst) and value.op is ops.CONSTRUCT and isinstance(value.type, Array):
            assert isinstance(index, Constant)
            value = value.args[index.integer]
        elif isinstance(index, Constant):
            value = builder.extract(value, index.integer)
        else:
            value = builder.emit(ops.EXTRACT_DYNAMIC, value.type.scalar, [value, index])
    return value


def can_choose(type: Type, indices: list[Value]) -> bool:
    """Only a vector's value takes an index that is not constant."""
    for index in indices:
        if not isinstance(index, Constant):
            return type.is_vector
        if not 0 <= index.integer < part_count(type):
            return False
        type = part_type(type, index.integer)
    return True


def _count(type: Type) -> int:
    return type.length if isinstance(type, Array) else type.components


def _as_scalars_of(builder: Builder, value: Value, model: Type) -> Value:
    if value.type.scalar is model.scalar:
        return value
    return builder.emit(ops.BITCAST, with_scalar(value.type, model.scalar), [value])
