"""Arithmetic that HLSL lacks, or spells with another meaning.

- `sign` and the functions that count bits give other types, so their results are converted.
- DXC's two back ends differ on `firstbithigh` of a negative number, so it is given none.
- One of them takes `uint2(int2(v))` for `uint2(v)`, so the outer cast is `asuint`.
- A shift takes a count of the value's own type, or a signed value could shift as unsigned.
- `%` of floats loses precision, so that remainder is computed from a quotient.
- `?:` on a vector of bools is gone in HLSL 2021, and `select` is not in 2018, so a helper chooses each component.
- FXC folds `isnan` and `isinf` to false, so the bits are tested.
"""

from __future__ import annotations

from typing import Final

from shadeloom.hlsl import doubles
from shadeloom.hlsl.bitcasts import Bitcasts, same_size_cast
from shadeloom.ir import ops
from shadeloom.ir.builder import Builder
from shadeloom.ir.module import Inst, Module
from shadeloom.ir.op import Op
from shadeloom.passes.polyfills import POLYFILLS, apply_polyfills
from shadeloom.passes.polyfills.terms import Formula, Term, construct
from shadeloom.passes.rewrite import Rule, rewrite
from shadeloom.passes.same import Comparisons
from shadeloom.passes.search import OpSet, has_contents, has_op
from shadeloom.types.constants import Constant, constant, zero
from shadeloom.types.core import F16, HAS_64_BITS, U32, Kind, Value, with_scalar

# The ops that are a call, by a function's name or a template.
SPELLINGS: Final = {
    **{
        op: op.name
        for op in (
            *(ops.ABS, ops.MIN, ops.MAX, ops.CLAMP, ops.ANY, ops.ALL, ops.FLOOR, ops.CEIL, ops.TRUNC, ops.ROUND),
            *(ops.STEP, ops.SMOOTHSTEP, ops.RADIANS, ops.DEGREES, ops.SIN, ops.COS, ops.TAN, ops.ASIN, ops.ACOS),
            *(ops.ATAN, ops.ATAN2, ops.SINH, ops.COSH, ops.TANH, ops.POW, ops.EXP, ops.EXP2, ops.LOG, ops.LOG2),
            *(ops.SQRT, ops.DOT, ops.CROSS, ops.LENGTH, ops.DISTANCE, ops.NORMALIZE, ops.REFLECT, ops.REFRACT),
            *(ops.TRANSPOSE, ops.DETERMINANT, ops.DDX, ops.DDY, ops.FWIDTH, ops.DDX_FINE, ops.DDY_FINE),
            *(ops.DDX_COARSE, ops.DDY_COARSE),
        )
    },
    ops.NUMBER_MIN: "min",
    ops.NUMBER_MAX: "max",
    ops.NUMBER_CLAMP: "clamp",
    ops.ROUND_EVEN: "round",
    ops.FRACT: "frac",
    ops.FMA: "mad",
    ops.MIX: "lerp",
    ops.INVERSE_SQRT: "rsqrt",
    ops.IS_NAN: "isnan",
    ops.IS_INF: "isinf",
    ops.SIGN: "{type}(sign({0}))",
    ops.BIT_COUNT: "{type}(countbits({0}))",
    ops.BIT_REVERSE: "{type}(reversebits({0}))",
    ops.FIND_LSB: "{type}(firstbitlow({0}))",
    ops.FIND_MSB: "{type}(firstbithigh({0}))",
    ops.MATMUL: "mul({1}, {0})",  # each matrix is the IR's transposed
    ops.PACK_HALF_2X16: "(f32tof16({0:p}.x) | (f32tof16({0:p}.y) << 16))",
    ops.UNPACK_HALF_2X16: "f16tof32(uint2({0}, {0:p} >> 16))",
    ops.VOTE_ANY: "WaveActiveAnyTrue",
    ops.VOTE_ALL: "WaveActiveAllTrue",
    ops.VOTE_EQUAL: "WaveActiveAllEqual",
}

_ON_WORDS: Final = (ops.BIT_COUNT, ops.BIT_REVERSE, ops.FIND_LSB, ops.FIND_MSB)
_ON_VECTORS: Final = (ops.DOT, ops.LENGTH, ops.DISTANCE, ops.NORMALIZE, ops.REFLECT, ops.REFRACT)


def lower_arithmetic(module: Module) -> None:
    if has_op(module, _CHOICES):
        _apply(module, {ops.SAME: Comparisons(module).lower, ops.SELECT: _choose_once})
    if has_contents(module, HAS_64_BITS):
        apply_polyfills(module, doubles.is_lacking, _DOUBLE_FORMULAS)
    apply_polyfills(module, _is_lacking, _FORMULAS)
    if has_op(module, _RESPELLED):
        _apply(module, _RULES | {ops.BITCAST: Bitcasts(module).lower})


def _apply(module: Module, rules: dict[Op, Rule]) -> None:
    for function in list(module.functions):
        rewrite(function, rules)


def _is_lacking(inst: Inst) -> bool:
    op, type = inst.op, inst.args[0].type
    if op is ops.SELECT:
        return type.is_vector
    if op is ops.REM:
        return type.kind is Kind.FLOAT
    if op is ops.SIGN and type.kind is Kind.INT:
        return type.bit_size != 32
    if op is ops.ABS or op is ops.SIGN:
        return type.kind is Kind.UINT
    if op is ops.IS_NAN or op is ops.IS_INF:
        return type.scalar is not F16
    if op in _ON_WORDS:
        return type.bit_size != 32
    if op in _ON_VECTORS:
        return type.is_scalar
    return op not in SPELLINGS


def _select(condition: Term, a: Term, b: Term) -> Term:
    return construct(a.type, [condition[index].choose(a[index], b[index]) for index in range(a.type.rows)])


def _choose_once(builder: Builder, inst: Inst) -> None:
    condition = inst.args[0]
    if isinstance(condition, Inst) and condition.op is ops.SPLAT:
        inst.args[0] = condition.args[0]


def _match_count(builder: Builder, inst: Inst) -> None:
    count = inst.args[1]
    if isinstance(count, Inst) and count.op is ops.SPLAT:
        count = count.args[0]
    elif isinstance(count, Constant) and len(set(count.numbers)) == 1:
        count = count.part(0)
    inst.args[1] = builder.convert(count, inst.type.scalar)


def _take_unsigned(builder: Builder, inst: Inst) -> None:
    inst.args[0] = same_size_cast(builder, inst.args[0], with_scalar(inst.args[0].type, U32))


def _take_magnitude(builder: Builder, inst: Inst) -> None:
    """Of a negative number, the highest zero is wanted."""
    value = inst.args[0]
    if value.type.kind is Kind.INT:
        inst.args[0] = builder.binary(ops.BIT_XOR, value, builder.binary(ops.SHR, value, constant(value.type, 31)))
        _take_unsigned(builder, inst)


def _change_sign(builder: Builder, inst: Inst) -> Value | None:
    source = inst.args[0]
    is_nested = isinstance(source, Inst) and source.op is ops.CONVERT
    if is_nested and source.type.is_integer and inst.type.is_integer and source.type.bit_size == inst.type.bit_size:
        return same_size_cast(builder, source, inst.type)
    return None


def _skip_for_scalar(builder: Builder, inst: Inst) -> Value | None:
    return inst.args[0] if inst.args[0].type.is_scalar else None


def _zero(builder: Builder, inst: Inst) -> Value:
    """DXIL's validator refuses to store what is undefined."""
    return zero(inst.type)


_FORMULAS: Final = POLYFILLS | {ops.SELECT: Formula(_select, "condition a b")}
_DOUBLE_FORMULAS: Final = POLYFILLS | doubles.FORMULAS
_RULES: Final[dict[Op, Rule]] = {
    ops.SHL: _match_count,
    ops.SHR: _match_count,
    ops.BIT_COUNT: _take_unsigned,
    ops.BIT_REVERSE: _take_unsigned,
    ops.FIND_LSB: _take_unsigned,
    ops.FIND_MSB: _take_magnitude,
    ops.CONVERT: _change_sign,
    ops.EXTRACT_DYNAMIC: _skip_for_scalar,
    ops.UNDEF: _zero,
}
_CHOICES: Final = OpSet([ops.SAME, ops.SELECT])
_RESPELLED: Final = OpSet([*_RULES, ops.BITCAST])
