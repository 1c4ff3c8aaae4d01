"""Lifts arithmetic, comparisons, conversions and the functions of GLSL.std.450.

SPIR-V puts signedness in the opcode, and lets the types of the operands and the result say otherwise. The IR takes it
from the types. So an integer op casts its operands to what the opcode means, and its result to what was declared.
"""

from __future__ import annotations

from typing import Final

from shadeloom.ir import ops
from shadeloom.ir.builder import is_constant, pointee_of
from shadeloom.ir.op import MATRICES
from shadeloom.ir.signatures import Mismatch
from shadeloom.spirv.binary import Instruction
from shadeloom.spirv.reader.body import Body, integers_like
from shadeloom.spirv.reader.rules import EITHER, EXTENDED_RULES, Rule, find_rule
from shadeloom.spirv.tables import glsl_std, opcodes
from shadeloom.types.core import BOOL, I32, VOID, Kind, Struct, Type, Value, with_scalar

_GIVE_INTS: Final = (ops.BIT_COUNT, ops.FIND_LSB, ops.FIND_MSB)
_INTERPOLATIONS: Final = {
    glsl_std.INTERPOLATE_AT_CENTROID: ops.INTERPOLATE_AT_CENTROID,
    glsl_std.INTERPOLATE_AT_SAMPLE: ops.INTERPOLATE_AT_SAMPLE,
    glsl_std.INTERPOLATE_AT_OFFSET: ops.INTERPOLATE_AT_OFFSET,
}

# What each takes its operand for, and what it gives.
CONVERSIONS: Final = {
    opcodes.CONVERT_F_TO_U: (Kind.FLOAT, Kind.UINT),
    opcodes.CONVERT_F_TO_S: (Kind.FLOAT, Kind.INT),
    opcodes.CONVERT_S_TO_F: (Kind.INT, Kind.FLOAT),
    opcodes.CONVERT_U_TO_F: (Kind.UINT, Kind.FLOAT),
    opcodes.U_CONVERT: (Kind.UINT, Kind.UINT),
    opcodes.S_CONVERT: (Kind.INT, Kind.INT),
    opcodes.F_CONVERT: (Kind.FLOAT, Kind.FLOAT),
}


def lift_rule(body: Body, rule: Rule, type: Type, args: list[Value]) -> Value:
    op = rule.op
    first = args[0].type
    if rule.kind is not Kind.FLOAT and rule.kind is not Kind.BOOL:
        return _lift_on_integers(body, rule, type, args)
    if first.kind is not rule.kind or (first.is_matrix and op.domain & MATRICES and op is not ops.SCALE):
        raise Mismatch(f"it works on scalars and vectors of {rule.kind}, not on {first.name}")
    if type.is_integer:
        return body.cast(body.emit(op, integers_like(type, Kind.UINT), args), type)
    result = body.emit(op, type, args)
    return body.emit(ops.NOT, type, [result]) if rule.negated else result


def _lift_on_integers(body: Body, rule: Rule, type: Type, args: list[Value]) -> Value:
    op = rule.op
    kind = rule.kind
    if kind is EITHER:
        model = args[-1].type if is_constant(args[0]) else args[0].type
        is_signed = (type if type.is_integer and op not in _GIVE_INTS else model).kind is Kind.INT
        kind = Kind.INT if is_signed else Kind.UINT
    working = integers_like(args[0].type, kind)
    for index in range(rule.alike):
        args[index] = body.cast(args[index], working)
    if not type.is_integer:
        return body.emit(op, type, args)
    if op not in _GIVE_INTS:
        return body.cast(body.emit(op, working, args), type)
    return _as_integers(body, body.emit(op, with_scalar(working, I32), args), type)


def _as_integers(body: Body, ints: Value, type: Type) -> Value:
    """Signed 32-bit integers, as the integers that were declared."""
    if type.bit_size == 32:
        return body.cast(ints, type)
    return body.cast(body.emit(ops.CONVERT, integers_like(type, Kind.INT), [ints]), type)


def lift_conversion(body: Body, inst: Instruction) -> Value | None:
    source_kind, kind = CONVERSIONS[inst.opcode]
    type = body.result_type(inst)
    value = body.value(inst.word(2))
    if source_kind is kind and type.is_integer and type.bit_size < value.type.bit_size:
        # Signedness makes no difference here, and a module may be able to do nothing to narrow integers but store them.
        source_kind = kind = type.kind
    source = _as_kind(value.type, source_kind)
    return body.cast(body.emit(ops.CONVERT, _as_kind(type, kind), [body.cast(value, source)]), type)


def _as_kind(type: Type, kind: Kind) -> Type:
    if kind is not Kind.FLOAT:
        return integers_like(type, kind)
    if type.kind is not Kind.FLOAT or type.is_matrix:
        raise Mismatch(f"{type.name} stands where floats are needed")
    return type


def lift_bitcast(body: Body, inst: Instruction) -> Value | None:
    return body.emit(ops.BITCAST, body.result_type(inst), [body.value(inst.word(2))])


def lift_wide(body: Body, inst: Instruction) -> Value | None:
    """The sums, differences and products that give their lower and upper halves in a struct."""
    opcode = inst.opcode
    pair = _pair(body.result_type(inst))
    type = pair.fields[0].type
    working = integers_like(type, Kind.INT if opcode == opcodes.S_MUL_EXTENDED else Kind.UINT)
    x, y = body.cast(body.value(inst.word(2)), working), body.cast(body.value(inst.word(3)), working)
    if opcode == opcodes.I_ADD_CARRY or opcode == opcodes.I_SUB_BORROW:
        is_sum = opcode == opcodes.I_ADD_CARRY
        low = body.emit(ops.ADD if is_sum else ops.SUB, working, [x, y])
        wrapped = body.emit(ops.LT, with_scalar(working, BOOL), [low, x] if is_sum else [x, y])
        high = body.emit(ops.CONVERT, working, [wrapped])
    else:
        low = body.emit(ops.MUL, working, [x, y])
        high = body.emit(ops.MUL_HIGH, working, [x, y])
    return body.emit(ops.CONSTRUCT, pair, [body.cast(low, type), body.cast(high, type)])


def _pair(type: Type) -> Struct:
    if not isinstance(type, Struct) or len(type.fields) != 2:
        raise Mismatch(f"it gives a struct of two members, not {type.name}")
    return type


def lift_glsl_std(body: Body, inst: Instruction) -> Value | None:
    number = inst.word(3)
    type = body.result_type(inst)
    rule = find_rule(EXTENDED_RULES, number)
    if rule is not None:
        args = body.values_from(inst, 4)
        if rule.op is ops.REFRACT and args[2].type is not type.scalar and args[2].type.kind is Kind.FLOAT:
            args[2] = body.emit(ops.CONVERT, type.scalar, [args[2]])
        elif rule.op is ops.LDEXP:
            args[1] = body.cast_to_kind(args[1], Kind.INT)
        return lift_rule(body, rule, type, args)
    if number in _INTERPOLATIONS:
        args = [body.address(inst.word(4)), *body.values_from(inst, 5)]
        if number == glsl_std.INTERPOLATE_AT_SAMPLE:
            args[1] = body.cast(args[1], I32)
        return body.emit(_INTERPOLATIONS[number], type, args)
    if number == glsl_std.PACK_DOUBLE2X32 or number == glsl_std.UNPACK_DOUBLE2X32:
        return body.emit(ops.BITCAST, type, body.values_from(inst, 4))
    if number == glsl_std.MODF or number == glsl_std.FREXP:
        address = body.address(inst.word(5))
        parts = _split_float(body, inst, number == glsl_std.MODF, pointee_of(address))
        body.emit(ops.STORE, VOID, [address, parts[1]])
        return parts[0]
    if number == glsl_std.MODF_STRUCT or number == glsl_std.FREXP_STRUCT:
        second = _pair(type).fields[1].type
        return body.emit(ops.CONSTRUCT, type, _split_float(body, inst, number == glsl_std.MODF_STRUCT, second))
    return body.carry(inst)


def _split_float(body: Body, inst: Instruction, is_modf: bool, second: Type) -> list[Value]:
    """The fraction, and then the whole part or the exponent."""
    value = body.value(inst.word(4))
    type = _as_kind(value.type, Kind.FLOAT)
    if is_modf:
        return [body.emit(ops.MODF_FRACT, type, [value]), body.emit(ops.TRUNC, type, [value])]
    exponent = body.emit(ops.FREXP_EXP, with_scalar(type, I32), [value])
    return [body.emit(ops.FREXP_FRACT, type, [value]), _as_integers(body, exponent, second)]
