"""Lifts the instructions that make values, take them apart, copy them and choose between them."""

from __future__ import annotations

from typing import Final

from shadeloom.ir import ops
from shadeloom.ir.signatures import Mismatch
from shadeloom.ir.signatures.operands import is_data
from shadeloom.spirv.binary import Instruction
from shadeloom.spirv.reader.body import Body
from shadeloom.spirv.reader.memory import load_from
from shadeloom.spirv.tables import opcodes
from shadeloom.types.constants import uint_constant, zero
from shadeloom.types.core import (
    VOID,
    Array,
    Kind,
    Pointer,
    Struct,
    Type,
    Value,
    part_count,
    part_type,
    vector,
)
from shadeloom.types.decorations import NONUNIFORM

_UNDEFINED_COMPONENT: Final = 0xFFFFFFFF


def lift_undef(body: Body, inst: Instruction) -> Value | None:
    type = body.result_type(inst)
    body.context.undefined.add(inst.result_id)
    return body.carry(inst) if type.contains_opaque else body.emit(ops.UNDEF, type, [])


def lift_construct(body: Body, inst: Instruction) -> Value | None:
    type = body.result_type(inst)
    parts = body.values_from(inst, 2)
    if not parts and isinstance(type, Struct) and not type.fields:
        return zero(type)
    if type.is_vector and len(parts) == 1 and parts[0].type is type:
        return parts[0]
    if type.is_vector and len(parts) == type.rows and parts.count(parts[0]) == type.rows:
        return body.emit(ops.SPLAT, type, parts[:1])
    return body.emit(ops.CONSTRUCT, type, parts)


def lift_extract(body: Body, inst: Instruction) -> Value | None:
    holder = body.holder(inst.word(2))
    if holder is not None:
        return load_from(body, inst, body.access([holder, *[uint_constant(index) for index in inst.words[3:]]]))
    path = (inst.word(3),) if inst.size == 4 else tuple(inst.words[3:])
    return body.emit(ops.EXTRACT, body.result_type(inst), [body.value(inst.word(2))], path)


def lift_insert(body: Body, inst: Instruction) -> Value | None:
    words = inst.words
    args = [body.value(words[3]), body.value(words[2])]
    return body.emit(ops.INSERT, body.result_type(inst), args, tuple(words[4:]))


def lift_dynamic(body: Body, inst: Instruction) -> Value | None:
    op = ops.EXTRACT_DYNAMIC if inst.opcode == opcodes.VECTOR_EXTRACT_DYNAMIC else ops.INSERT_DYNAMIC
    return body.emit(op, body.result_type(inst), body.values_from(inst, 2))


def lift_shuffle(body: Body, inst: Instruction) -> Value | None:
    """Each run of components from one vector is a swizzle. An undefined component goes on with the run before it."""
    type = body.result_type(inst)
    first, second = body.value(inst.word(2)), body.value(inst.word(3))
    if not (type.is_vector and first.type.is_vector and second.type.is_vector and inst.size == 4 + type.rows):
        raise Mismatch("it takes two vectors, and a number for each component of the vector that it gives")
    parts: list[Value] = []
    source = first
    run: list[int] = []
    for index in range(4, inst.size):
        number = inst.word(index)
        if number == _UNDEFINED_COMPONENT:
            run.append(0)
            continue
        is_first = number < first.type.rows
        chosen = first if is_first else second
        if run and chosen is not source:
            parts.append(_components(body, source, run))
            run = []
        source = chosen
        run.append(number if is_first else number - first.type.rows)
    parts.append(_components(body, source, run))
    return parts[0] if len(parts) == 1 else body.emit(ops.CONSTRUCT, type, parts)


def _components(body: Body, value: Value, components: list[int]) -> Value:
    if len(components) == value.type.rows and components == list(range(value.type.rows)):
        return value
    op = ops.EXTRACT if len(components) == 1 else ops.SWIZZLE
    return body.emit(op, vector(value.type.scalar, len(components)), [value], tuple(components))


def lift_select(body: Body, inst: Instruction) -> Value | None:
    type = body.result_type(inst)
    args = body.values_from(inst, 2)
    if type.is_scalar_or_vector:
        return body.emit(ops.SELECT, type, args)
    if args[1].type is not type or args[2].type is not type:
        raise Mismatch(f"it must choose between two of {type.name}")
    if type.kind is Kind.FOREIGN or type.contains_opaque:
        return body.carry(inst)
    body.check(ops.IF, type, args[:1], ())
    builder = body.builder
    outside = builder.region
    choice = body.last = builder.control(ops.IF, args[:1], 2, type)
    for index in range(2):
        builder.region = choice.regions[index]
        builder.add(ops.YIELD, VOID, [args[index + 1]])
    builder.region = outside
    return choice


def lift_copy(body: Body, inst: Instruction) -> Value | None:
    id = inst.word(2)
    holder = body.holder(id)
    if holder is not None:
        body.held[inst.result_id] = holder
        return None
    value = body.any_value(id)
    if isinstance(value.type, Pointer):
        return body.mark_nonuniform(value) if body.builder.flags & NONUNIFORM else value
    return value


def lift_copy_logical(body: Body, inst: Instruction) -> Value | None:
    """Types that differ only in their layouts are one type already. Others differ in names too."""
    value = body.value(inst.word(2))
    type = body.result_type(inst)
    if value.type is type:
        return value
    if body.function is None or not is_data(type) or not _match(value.type, type, body.matching_types):
        raise Mismatch(f"{value.type.name} and {type.name} do not match")
    return body.recasts.recast(body.builder, value, type)


def _match(source: Type, type: Type, known: set[tuple[Type, Type]]) -> bool:
    if source is type or (source, type) in known:
        return True
    if source.kind is not type.kind or not type.depth or part_count(source) != part_count(type):
        return False
    if isinstance(source, Array) and isinstance(type, Array) and source.specialized is not type.specialized:
        return False
    for index in range(part_count(type) if isinstance(type, Struct) else 1):
        if not _match(part_type(source, index), part_type(type, index), known):
            return False
    known.add((source, type))
    return True
