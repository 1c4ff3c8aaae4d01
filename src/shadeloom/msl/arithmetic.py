"""Rewrites the ops on numbers that Metal lacks, or whose operands or results have other types there."""

from __future__ import annotations

from typing import Final

from shadeloom.ir import ops
from shadeloom.ir.builder import Builder
from shadeloom.ir.module import Inst, Module
from shadeloom.ir.op import WRITES, Op
from shadeloom.passes.matrices import split_columns
from shadeloom.passes.polyfills import apply_polyfills
from shadeloom.passes.rewrite import Rule, rewrite
from shadeloom.passes.same import Comparisons
from shadeloom.passes.search import OpSet, has_op
from shadeloom.text.intrinsics import intrinsic
from shadeloom.types.constants import constant, zero
from shadeloom.types.core import BOOL, F16, F32, I32, U8, U16, U32, U64, Kind, Type, Value, vector, with_scalar

POLYFILLED: Final = (
    *(ops.FLOOR_MOD, ops.RADIANS, ops.DEGREES, ops.MODF_FRACT, ops.NUMBER_CLAMP, ops.ORDERED_NE, ops.QUANTIZE_HALF),
    *(ops.OUTER_PRODUCT, ops.INVERSE),
)
_ONLY_FOR_VECTORS: Final = (
    *(ops.DOT, ops.LENGTH, ops.DISTANCE, ops.NORMALIZE),
    *(ops.FACE_FORWARD, ops.REFLECT, ops.REFRACT),
)
_UNSIGNED: Final = {8: U8, 16: U16, 32: U32, 64: U64}
_WITHOUT_FORM: Final = OpSet([ops.SAME, ops.UNDEF])

_FMOD: Final = intrinsic("fmod({0}, {1})")
_FREXP: Final = intrinsic("frexp({0}, {1})", WRITES)
_POPCOUNT: Final = intrinsic("popcount({0})")
_LEADING_ZEROS: Final = intrinsic("clz({0})")
_TRAILING_ZEROS: Final = intrinsic("ctz({0})")


def lower_arithmetic(module: Module) -> None:
    if has_op(module, _WITHOUT_FORM):
        comparisons = Comparisons(module)
        for function in list(module.functions):
            rewrite(function, {ops.SAME: comparisons.lower, ops.UNDEF: _undef})
    apply_polyfills(module, _lacks)
    for function in module.functions:
        rewrite(function, RULES)


def unsigned(scalar: Type) -> Type:
    return _UNSIGNED[scalar.bit_size]


def _lacks(inst: Inst) -> bool:
    if inst.op in _ONLY_FOR_VECTORS:
        return inst.args[0].type.is_scalar
    if inst.op is ops.SIGN:
        return inst.type.is_integer
    return inst.op in POLYFILLED


def _undef(builder: Builder, inst: Inst) -> Value:
    return zero(inst.type)


def _convert(builder: Builder, inst: Inst) -> Value | None:
    value = inst.args[0]
    if value.type.is_vector and value.type.kind is Kind.BOOL:
        return builder.add(ops.SELECT, inst.type, [value, constant(inst.type, 1), zero(inst.type)])
    if value.type.is_vector and inst.type.kind is Kind.BOOL:
        return builder.add(ops.NE, inst.type, [value, zero(value.type)])
    return split_columns(builder, inst)


def _drop_hint(builder: Builder, inst: Inst) -> Value:
    return inst.args[0]


def _of_one_component(builder: Builder, inst: Inst) -> Value | None:
    return inst.args[0] if inst.args[0].type.is_scalar else None


def _rem(builder: Builder, inst: Inst) -> Value | None:
    return None if inst.type.is_integer else builder.add(_FMOD, inst.type, inst.args)


def _shift(builder: Builder, inst: Inst) -> None:
    """Vectors of different types do not mix."""
    if inst.type.is_vector:
        inst.args[1] = builder.convert(inst.args[1], inst.type.scalar)


def _ldexp(builder: Builder, inst: Inst) -> None:
    inst.args[1] = builder.convert(inst.args[1], I32)


def _bitfield(builder: Builder, inst: Inst) -> None:
    inst.args[-2:] = [builder.convert(arg, U32) for arg in inst.args[-2:]]


def _frexp(builder: Builder, inst: Inst) -> Value:
    value = inst.args[0]
    exponent = builder.var(with_scalar(value.type, I32), "exponent")
    fraction = builder.add(_FREXP, value.type, [value, exponent])
    return fraction if inst.op is ops.FREXP_FRACT else builder.load(exponent)


def _bit_count(builder: Builder, inst: Inst) -> Value:
    return builder.convert(builder.add(_POPCOUNT, inst.args[0].type, inst.args), I32)


def _find_lsb(builder: Builder, inst: Inst) -> Value:
    value = inst.args[0]
    is_zero = builder.compare(ops.EQ, value, zero(value.type))
    found = builder.convert(builder.add(_TRAILING_ZEROS, value.type, [value]), I32)
    return builder.add(ops.SELECT, inst.type, [is_zero, constant(inst.type, -1), found])


def _find_msb(builder: Builder, inst: Inst) -> Value:
    """Of a negative number it is the highest bit that is clear. With no such bit, the subtraction gives -1."""
    value = inst.args[0]
    last = value.type.bit_size - 1
    if value.type.kind is Kind.INT:
        value = builder.binary(ops.BIT_XOR, value, builder.binary(ops.SHR, value, constant(value.type, last)))
    zeros = builder.convert(builder.add(_LEADING_ZEROS, value.type, [value]), U32)
    return builder.convert(builder.binary(ops.SUB, constant(zeros.type, last), zeros), I32)


def _pack_half(builder: Builder, inst: Inst) -> Value:
    return builder.add(ops.BITCAST, U32, [builder.convert(inst.args[0], F16)])


def _unpack_half(builder: Builder, inst: Inst) -> Value:
    return builder.convert(builder.add(ops.BITCAST, vector(F16, 2), inst.args), F32)


def _vote_equal(builder: Builder, inst: Inst) -> Value:
    return builder.compare(
        ops.EQ, builder.add(ops.VOTE_ALL, BOOL, inst.args), builder.unary(ops.VOTE_ANY, inst.args[0])
    )


RULES: Final[dict[Op, Rule]] = {
    ops.NEG: split_columns,
    ops.MUL: split_columns,
    ops.DIV: split_columns,
    ops.CONVERT: _convert,
    ops.ANY: _of_one_component,
    ops.ALL: _of_one_component,
    ops.EXTRACT_DYNAMIC: _of_one_component,
    ops.REM: _rem,
    ops.SHL: _shift,
    ops.SHR: _shift,
    ops.LDEXP: _ldexp,
    ops.BITFIELD_EXTRACT: _bitfield,
    ops.BITFIELD_INSERT: _bitfield,
    ops.FREXP_FRACT: _frexp,
    ops.FREXP_EXP: _frexp,
    ops.BIT_COUNT: _bit_count,
    ops.FIND_LSB: _find_lsb,
    ops.FIND_MSB: _find_msb,
    ops.PACK_HALF_2X16: _pack_half,
    ops.UNPACK_HALF_2X16: _unpack_half,
    ops.VOTE_EQUAL: _vote_equal,
    ops.EXPECT: _drop_hint,
    ops.ASSUME: _drop_hint,
}
