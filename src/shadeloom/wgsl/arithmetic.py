"""Rewrites the arithmetic and the stores that WGSL lacks, or has only for other types.

After this, the ops that count bits give their operand's type, as WGSL's do. The IR's validator would refuse that.
"""

from __future__ import annotations

from typing import Final

from shadeloom.ir import ops
from shadeloom.ir.builder import Builder, pointee_of
from shadeloom.ir.module import Inst, Module
from shadeloom.ir.op import Op
from shadeloom.passes.matrices import split_columns
from shadeloom.passes.polyfills import apply_polyfills
from shadeloom.passes.rewrite import Rule, rewrite
from shadeloom.passes.same import Comparisons
from shadeloom.text.intrinsics import intrinsic
from shadeloom.types.constants import zero
from shadeloom.types.core import F16, F32, I32, U32, Kind, Pointer, Space, Value, vector, with_scalar

# WGSL's `quantizeToF16` gives no infinity, and its `min` and `max` promise nothing for a NaN.
POLYFILLED_OPS: Final = (
    *(ops.FLOOR_MOD, ops.MUL_HIGH, ops.NUMBER_MIN, ops.NUMBER_MAX, ops.NUMBER_CLAMP, ops.ORDERED_NE),
    *(ops.IS_NAN, ops.IS_INF, ops.QUANTIZE_HALF, ops.OUTER_PRODUCT, ops.INVERSE),
)
DERIVATIVE_OPS: Final = (
    *(ops.DDX, ops.DDY, ops.FWIDTH, ops.DDX_FINE, ops.DDY_FINE, ops.FWIDTH_FINE),
    *(ops.DDX_COARSE, ops.DDY_COARSE, ops.FWIDTH_COARSE),
)
_VECTOR_OPS: Final = (ops.DOT, ops.NORMALIZE, ops.FACE_FORWARD, ops.REFLECT, ops.REFRACT)
_ARRAY_LENGTH: Final = intrinsic("arrayLength(&{0})")


def lower_arithmetic(module: Module) -> None:
    comparisons = Comparisons(module)
    for function in list(module.functions):
        rewrite(function, {ops.SAME: comparisons.lower})
    apply_polyfills(module, _is_lacking)
    for function in module.functions:
        rewrite(function, _RULES)


def _is_lacking(inst: Inst) -> bool:
    if inst.op is ops.SIGN:
        return inst.type.kind is Kind.UINT
    return inst.op in POLYFILLED_OPS or (inst.op in _VECTOR_OPS and inst.args[0].type.is_scalar)


def _negate(builder: Builder, inst: Inst) -> Value | None:
    if inst.type.kind is Kind.UINT:
        return builder.binary(ops.SUB, zero(inst.type), inst.args[0])
    return split_columns(builder, inst)


def _count_in_uints(builder: Builder, inst: Inst) -> Value | None:
    """Shifts take one count, and bit fields two."""
    first = len(inst.args) - (1 if inst.op is ops.SHL or inst.op is ops.SHR else 2)
    inst.args[first:] = [builder.convert(count, U32) for count in inst.args[first:]]
    return None


def _keep_operand_type(builder: Builder, inst: Inst) -> Value | None:
    type = inst.args[0].type
    return None if type is inst.type else builder.convert(builder.add(inst.op, type, inst.args), I32)


def _sign_exponent(builder: Builder, inst: Inst) -> Value | None:
    inst.args[1] = builder.convert(inst.args[1], I32)
    return None


def _widen_derivative(builder: Builder, inst: Inst) -> Value | None:
    if inst.type.scalar is F32:
        return None
    return builder.convert(builder.unary(inst.op, builder.convert(inst.args[0], F32)), F16)


def _bitcast_halves(builder: Builder, inst: Inst) -> Value | None:
    """naga casts only between numbers of one size, so halves go through the packing functions."""
    value, type = inst.args[0], inst.type
    if value.type is type:
        return value
    if value.type.scalar is F16:
        pairs = [builder.convert(builder.slice(value, 2 * index, 2), F32) for index in range(type.rows)]
        words = _joined(builder, [builder.emit(ops.PACK_HALF_2X16, U32, [pair]) for pair in pairs])
        return words if words.type is type else builder.emit(ops.BITCAST, type, [words])
    if type.scalar is F16:
        words = value if value.type.scalar is U32 else builder.emit(ops.BITCAST, with_scalar(value.type, U32), [value])
        singles = [builder.slice(words, index, 1) for index in range(words.type.rows)]
        pairs = [builder.emit(ops.UNPACK_HALF_2X16, vector(F32, 2), [word]) for word in singles]
        return builder.convert(_joined(builder, pairs), F16)
    return None


def _joined(builder: Builder, parts: list[Value]) -> Value:
    if len(parts) == 1:
        return parts[0]
    return builder.emit(ops.CONSTRUCT, vector(parts[0].type.scalar, sum([part.type.rows for part in parts])), parts)


def _store_swizzle(builder: Builder, inst: Inst) -> Value | None:
    """Storing the whole vector reads best, but only if no other invocation can write the other components."""
    address, value = inst.args
    assert isinstance(address.type, Pointer)
    start, end, size = inst.literals[0], inst.literals[-1] + 1, pointee_of(address).rows
    if inst.literals == tuple(range(start, end)) and address.type.space in (Space.FUNCTION, Space.PRIVATE):
        before = [builder.slice(builder.load(address), 0, start)] if start else []
        after = [builder.slice(builder.load(address), end, size - end)] if end < size else []
        builder.store(address, _joined(builder, [*before, value, *after]))
    else:
        for position, component in enumerate(inst.literals):
            builder.store(builder.member(address, component), builder.slice(value, position, 1))
    return value


def _array_length(builder: Builder, inst: Inst) -> Value | None:
    return builder.add(_ARRAY_LENGTH, U32, [builder.member(inst.args[0], inst.literals[0])])


_RULES: Final[dict[Op, Rule]] = {
    **dict.fromkeys((ops.MUL, ops.DIV), split_columns),
    **dict.fromkeys((ops.SHL, ops.SHR, ops.BITFIELD_EXTRACT, ops.BITFIELD_INSERT), _count_in_uints),
    **dict.fromkeys((ops.BIT_COUNT, ops.FIND_LSB, ops.FIND_MSB), _keep_operand_type),
    **dict.fromkeys(DERIVATIVE_OPS, _widen_derivative),
    ops.NEG: _negate,
    ops.LDEXP: _sign_exponent,
    ops.BITCAST: _bitcast_halves,
    ops.EXTRACT_DYNAMIC: lambda builder, inst: inst.args[0] if inst.args[0].type.is_scalar else None,
    ops.EXPECT: lambda builder, inst: inst.args[0],
    ops.ASSUME: lambda builder, inst: inst,
    ops.UNDEF: lambda builder, inst: zero(inst.type),
    ops.STORE_SWIZZLE: _store_swizzle,
    ops.ARRAY_LENGTH: _array_length,
}
