"""Brings the ops on numbers down to operators, calls of the functions that the version has, and polyfills."""

from __future__ import annotations

from typing import Final, final

from shadeloom.glsl.features import gate
from shadeloom.glsl.writer.bitcasts import lower_bitcast
from shadeloom.glsl.writer.calls import call, find
from shadeloom.glsl.writer.target import MODERN, Target
from shadeloom.ir import ops
from shadeloom.ir.builder import Builder
from shadeloom.ir.module import Inst, Module, Region
from shadeloom.ir.op import WRITES, Op
from shadeloom.passes.polyfills import apply_polyfills
from shadeloom.passes.rewrite import rewrite_ops
from shadeloom.passes.search import OpSet
from shadeloom.text.expression_printer import is_uniform
from shadeloom.types.constants import Constant, constant
from shadeloom.types.core import I32, VOID, Kind, Value, with_scalar

_SAME_NAMES: Final = (
    *(ops.ABS, ops.SIGN, ops.MIN, ops.MAX, ops.CLAMP, ops.FLOOR, ops.CEIL, ops.TRUNC, ops.ROUND, ops.FRACT),
    *(ops.LDEXP, ops.FMA, ops.MIX, ops.STEP, ops.SMOOTHSTEP, ops.RADIANS, ops.DEGREES, ops.POW, ops.SQRT),
    *(ops.SIN, ops.COS, ops.TAN, ops.ASIN, ops.ACOS, ops.ATAN, ops.EXP, ops.EXP2, ops.LOG, ops.LOG2),
    *(ops.SINH, ops.COSH, ops.TANH, ops.ASINH, ops.ACOSH, ops.ATANH, ops.ANY, ops.ALL, ops.FWIDTH),
    *(ops.DOT, ops.CROSS, ops.LENGTH, ops.DISTANCE, ops.NORMALIZE, ops.REFLECT, ops.REFRACT),
    *(ops.TRANSPOSE, ops.DETERMINANT, ops.INVERSE),
)
FUNCTIONS: Final[dict[Op, str]] = {
    **{op: op.name for op in _SAME_NAMES},
    ops.FLOOR_MOD: "mod",
    ops.IS_NAN: "isnan",
    ops.IS_INF: "isinf",
    ops.ROUND_EVEN: "roundEven",
    ops.ATAN2: "atan",
    ops.INVERSE_SQRT: "inversesqrt",
    ops.FACE_FORWARD: "faceforward",
    ops.OUTER_PRODUCT: "outerProduct",
    ops.BIT_COUNT: "bitCount",
    ops.BIT_REVERSE: "bitfieldReverse",
    ops.FIND_LSB: "findLSB",
    ops.FIND_MSB: "findMSB",
    ops.BITFIELD_EXTRACT: "bitfieldExtract",
    ops.BITFIELD_INSERT: "bitfieldInsert",
    ops.PACK_UNORM_2X16: "packUnorm2x16",
    ops.PACK_SNORM_2X16: "packSnorm2x16",
    ops.PACK_UNORM_4X8: "packUnorm4x8",
    ops.PACK_SNORM_4X8: "packSnorm4x8",
    ops.PACK_HALF_2X16: "packHalf2x16",
    ops.UNPACK_UNORM_2X16: "unpackUnorm2x16",
    ops.UNPACK_SNORM_2X16: "unpackSnorm2x16",
    ops.UNPACK_UNORM_4X8: "unpackUnorm4x8",
    ops.UNPACK_SNORM_4X8: "unpackSnorm4x8",
    ops.UNPACK_HALF_2X16: "unpackHalf2x16",
    ops.DDX: "dFdx",
    ops.DDY: "dFdy",
    ops.DDX_FINE: "dFdxFine",
    ops.DDY_FINE: "dFdyFine",
    ops.FWIDTH_FINE: "fwidthFine",
    ops.DDX_COARSE: "dFdxCoarse",
    ops.DDY_COARSE: "dFdyCoarse",
    ops.FWIDTH_COARSE: "fwidthCoarse",
    ops.INTERPOLATE_AT_CENTROID: "interpolateAtCentroid",
    ops.INTERPOLATE_AT_SAMPLE: "interpolateAtSample",
    ops.INTERPOLATE_AT_OFFSET: "interpolateAtOffset",
    ops.VOTE_ANY: "anyInvocation anyInvocationARB",
    ops.VOTE_ALL: "allInvocations allInvocationsARB",
    ops.VOTE_EQUAL: "allInvocationsEqual allInvocationsEqualARB",
}

# What stands for an operator when its operands are vectors, or for `mul`, matrices.
COMPONENTWISE_FUNCTIONS: Final = {
    ops.EQ: "equal",
    ops.NE: "notEqual",
    ops.LT: "lessThan",
    ops.LE: "lessThanEqual",
    ops.GT: "greaterThan",
    ops.GE: "greaterThanEqual",
    ops.NOT: "not",
    ops.MUL: "matrixCompMult",
}

# The operands that may be scalars where the others are vectors, and those that must be of type int.
_SCALAR_OPERANDS: Final[dict[Op, tuple[int, ...]]] = {
    ops.MIN: (1,),
    ops.MAX: (1,),
    ops.FLOOR_MOD: (1,),
    ops.CLAMP: (1, 2),
    ops.MIX: (2,),
    ops.STEP: (0,),
    ops.SMOOTHSTEP: (0, 1),
}
_INT_OPERANDS: Final[dict[Op, tuple[int, ...]]] = {
    ops.LDEXP: (1,),
    ops.BITFIELD_EXTRACT: (1, 2),
    ops.BITFIELD_INSERT: (2, 3),
    ops.INTERPOLATE_AT_SAMPLE: (1,),
}

# Ops that are one result of a function with `out` parameters.
_EXTENDED_GATES: Final = {
    ops.MODF_FRACT: MODERN,
    ops.FREXP_FRACT: gate("400 310es ARB_gpu_shader5@150"),
    ops.FREXP_EXP: gate("400 310es ARB_gpu_shader5@150"),
    ops.MUL_HIGH: gate("400 310es ARB_gpu_shader5@150"),
}
_BIT_OPS: Final = frozenset(
    [
        ops.BIT_COUNT,
        ops.BIT_REVERSE,
        ops.FIND_LSB,
        ops.FIND_MSB,
        ops.BITFIELD_EXTRACT,
        ops.BITFIELD_INSERT,
        ops.MUL_HIGH,
    ]
)
ARITHMETIC_OPS: Final = OpSet(
    [
        *FUNCTIONS,
        *COMPONENTWISE_FUNCTIONS,
        *_EXTENDED_GATES,
        ops.AND,
        ops.OR,
        ops.SELECT,
        ops.EXTRACT_DYNAMIC,
        ops.BITCAST,
    ]
)


def lower_arithmetic(module: Module, target: Target) -> None:
    lowering = _Lowering(module, target)
    apply_polyfills(module, lowering.lacks)
    for function in module.functions:
        rewrite_ops(function, ARITHMETIC_OPS, lowering.lower)


def is_componentwise_call(inst: Inst) -> bool:
    return inst.args[0].type.is_matrix if inst.op is ops.MUL else inst.args[0].type.is_vector


def _scalar_in(value: Value) -> Value | None:
    if isinstance(value, Constant):
        return value.part(0) if value.type.is_vector and is_uniform(value) else None
    return value.args[0] if isinstance(value, Inst) and value.op is ops.SPLAT else None


def _arguments(builder: Builder, inst: Inst) -> list[Value]:
    args = inst.args.copy()
    for position in _INT_OPERANDS.get(inst.op, ()):
        args[position] = builder.convert(args[position], I32)
    if inst.op not in _SCALAR_OPERANDS or inst.type.is_scalar:
        return args
    shorter = args.copy()
    for position in _SCALAR_OPERANDS[inst.op]:
        scalar = _scalar_in(args[position])
        if scalar is None:
            return args
        shorter[position] = scalar
    return shorter


def _by_components(builder: Builder, inst: Inst) -> Value | None:
    if inst.type.is_scalar:
        return None
    parts: list[Value] = []
    for index in range(inst.type.rows):
        parts.append(builder.emit(inst.op, inst.type.scalar, [builder.extract(arg, index) for arg in inst.args]))
    return builder.add(ops.CONSTRUCT, inst.type, parts)


@final
class _Lowering:
    def __init__(self, module: Module, target: Target) -> None:
        self._target = target
        # GLSL leaves `%` undefined for a negative operand, so only a GLSL source cannot mind.
        self._keeps_remainders = module.language in ("glsl", "essl")
        self._splits: dict[tuple[Region, Value], tuple[Value, Value]] = {}

    def lacks(self, inst: Inst) -> bool:
        target, op, type = self._target, inst.op, inst.args[0].type
        if op is ops.REM:
            is_native = type.kind is Kind.UINT or (type.kind is Kind.INT and self._keeps_remainders)
            return not (is_native and target.has(MODERN))
        if op in _BIT_OPS and type.bit_size != 32:
            return True
        if op in (ops.FWIDTH, ops.FWIDTH_FINE, ops.FWIDTH_COARSE):
            return False
        if op in (ops.IS_NAN, ops.IS_INF) and not target.has(MODERN):
            return False
        if op in _EXTENDED_GATES:
            return type.bit_size != 64 and not target.prefers(_EXTENDED_GATES[op])
        if op not in FUNCTIONS or (op is ops.INVERSE and target.version == 140):  # glslang has it only from 150
            return True
        overload = find(target, FUNCTIONS[op], _arguments(Builder(Region()), inst))
        if overload is None or type.bit_size == 64:
            return overload is None
        return not target.prefers(overload.gate)

    def lower(self, builder: Builder, inst: Inst) -> Value | None:
        op = inst.op
        if op in COMPONENTWISE_FUNCTIONS:  # The printer spells these, since specialisation constants have them too.
            if is_componentwise_call(inst):
                self._target.functions.add(COMPONENTWISE_FUNCTIONS[op])
            return None
        if op is ops.AND or op is ops.OR:
            return _by_components(builder, inst)
        if op is ops.SELECT:
            return self._select(builder, inst)
        if op is ops.IS_NAN or op is ops.IS_INF:
            return self._classify(builder, inst)
        if op is ops.MODF_FRACT:
            return self._modf(builder, inst)
        if op is ops.FREXP_FRACT or op is ops.FREXP_EXP:
            return self._frexp(builder, inst)
        if op is ops.MUL_HIGH:
            return self._mul_high(builder, inst)
        if op is ops.EXTRACT_DYNAMIC:
            return inst.args[0] if inst.args[0].type.is_scalar else None
        if op is ops.BITCAST:
            return lower_bitcast(builder, self._target, inst.args[0], inst.type)
        return self._call(builder, inst)

    def _call(self, builder: Builder, inst: Inst) -> Value:
        if inst.op in (ops.ANY, ops.ALL) and inst.args[0].type.is_scalar:
            return inst.args[0]
        result = call(builder, self._target, FUNCTIONS[inst.op], inst.type, _arguments(builder, inst), inst.op.effects)
        result.name = inst.name
        return result

    def _select(self, builder: Builder, inst: Inst) -> Value | None:
        condition, if_true, if_false = inst.args
        if condition.type.is_scalar:
            return None
        if scalar := _scalar_in(condition):
            inst.args[0] = scalar
            return None
        overload = find(self._target, "mix", [if_false, if_true, condition])
        if overload is not None and self._target.has(overload.gate):
            return call(builder, self._target, "mix", inst.type, [if_false, if_true, condition])
        return _by_components(builder, inst)

    def _classify(self, builder: Builder, inst: Inst) -> Value:
        """The old versions cannot look at the bits."""
        if self._target.has(MODERN):
            return self._call(builder, inst)
        x = inst.args[0]
        if inst.op is ops.IS_NAN:
            return builder.compare(ops.NE, x, x)
        size = call(builder, self._target, "abs", x.type, [x])
        return builder.compare(ops.GT, size, constant(x.type, 3.4028234663852886e38))

    def _modf(self, builder: Builder, inst: Inst) -> Value:
        return call(builder, self._target, "modf", inst.type, [inst.args[0], builder.var(inst.type, "whole")], WRITES)

    def _frexp(self, builder: Builder, inst: Inst) -> Value:
        x = inst.args[0]
        key = (builder.region, x)
        if key not in self._splits:
            exponent = builder.var(with_scalar(x.type, I32), "exponent")
            fraction = call(builder, self._target, "frexp", x.type, [x, exponent], WRITES)
            self._splits[key] = (fraction, builder.load(exponent))
        return self._splits[key][0 if inst.op is ops.FREXP_FRACT else 1]

    def _mul_high(self, builder: Builder, inst: Inst) -> Value:
        high, low = builder.var(inst.type, "high"), builder.var(inst.type, "low")
        name = "imulExtended" if inst.type.kind is Kind.INT else "umulExtended"
        call(builder, self._target, name, VOID, [*inst.args, high, low], WRITES)
        return builder.load(high)
