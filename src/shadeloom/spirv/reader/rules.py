"""The instructions that are one op of the IR, by what they take their operands for."""

from __future__ import annotations

from typing import Final, final

from shadeloom._native import i64
from shadeloom.ir import ops
from shadeloom.ir.op import Op
from shadeloom.spirv.tables import glsl_std, opcodes
from shadeloom.types.core import Kind

EITHER: Final = Kind.VOID  # integers, whose signedness makes no difference


@final
class Rule:
    """An instruction that is one op, or with `negated` its opposite. `kind` is what it takes its operands for."""

    def __init__(self, op: Op, kind: Kind, negated: bool) -> None:
        self.op = op
        self.kind = kind
        self.negated = negated
        parameters = op.signature.partition(") -> ")[0][1:].split(", ")
        self.alike = max(parameters.count("T"), 1)  # how many operands, from the first on, have one type


_OPCODE_COUNT: Final = 256  # none with a rule is higher
CORE_RULES: Final[list[Rule | None]] = [None] * _OPCODE_COUNT
EXTENDED_RULES: Final[list[Rule | None]] = [None] * _OPCODE_COUNT  # of GLSL.std.450


def find_rule(rules: list[Rule | None], opcode: i64) -> Rule | None:
    return rules[opcode] if opcode < _OPCODE_COUNT else None


def _add(rules: list[Rule | None], kind: Kind, by_opcode: dict[int, Op], negated: bool = False) -> None:
    for opcode, op in by_opcode.items():
        rules[opcode] = Rule(op, kind, negated)


_add(
    CORE_RULES,
    Kind.FLOAT,
    {
        opcodes.F_NEGATE: ops.NEG,
        opcodes.F_ADD: ops.ADD,
        opcodes.F_SUB: ops.SUB,
        opcodes.F_MUL: ops.MUL,
        opcodes.F_DIV: ops.DIV,
        opcodes.F_REM: ops.REM,
        opcodes.F_MOD: ops.FLOOR_MOD,
        opcodes.VECTOR_TIMES_SCALAR: ops.SCALE,
        opcodes.MATRIX_TIMES_SCALAR: ops.SCALE,
        opcodes.VECTOR_TIMES_MATRIX: ops.MATMUL,
        opcodes.MATRIX_TIMES_VECTOR: ops.MATMUL,
        opcodes.MATRIX_TIMES_MATRIX: ops.MATMUL,
        opcodes.OUTER_PRODUCT: ops.OUTER_PRODUCT,
        opcodes.DOT: ops.DOT,
        opcodes.TRANSPOSE: ops.TRANSPOSE,
        opcodes.QUANTIZE_TO_F16: ops.QUANTIZE_HALF,
        opcodes.IS_NAN: ops.IS_NAN,
        opcodes.IS_INF: ops.IS_INF,
        opcodes.F_ORD_EQUAL: ops.EQ,
        opcodes.F_ORD_NOT_EQUAL: ops.ORDERED_NE,
        opcodes.F_UNORD_NOT_EQUAL: ops.NE,
        opcodes.F_ORD_LESS_THAN: ops.LT,
        opcodes.F_ORD_LESS_THAN_EQUAL: ops.LE,
        opcodes.F_ORD_GREATER_THAN: ops.GT,
        opcodes.F_ORD_GREATER_THAN_EQUAL: ops.GE,
        opcodes.D_PDX: ops.DDX,
        opcodes.D_PDY: ops.DDY,
        opcodes.FWIDTH: ops.FWIDTH,
        opcodes.D_PDX_FINE: ops.DDX_FINE,
        opcodes.D_PDY_FINE: ops.DDY_FINE,
        opcodes.FWIDTH_FINE: ops.FWIDTH_FINE,
        opcodes.D_PDX_COARSE: ops.DDX_COARSE,
        opcodes.D_PDY_COARSE: ops.DDY_COARSE,
        opcodes.FWIDTH_COARSE: ops.FWIDTH_COARSE,
    },
)
_add(
    CORE_RULES,
    Kind.FLOAT,
    {
        opcodes.F_UNORD_EQUAL: ops.ORDERED_NE,
        opcodes.F_UNORD_LESS_THAN: ops.GE,
        opcodes.F_UNORD_LESS_THAN_EQUAL: ops.GT,
        opcodes.F_UNORD_GREATER_THAN: ops.LE,
        opcodes.F_UNORD_GREATER_THAN_EQUAL: ops.LT,
    },
    negated=True,
)
_add(
    CORE_RULES,
    Kind.BOOL,
    {
        opcodes.LOGICAL_EQUAL: ops.EQ,
        opcodes.LOGICAL_NOT_EQUAL: ops.NE,
        opcodes.LOGICAL_NOT: ops.NOT,
        opcodes.LOGICAL_AND: ops.AND,
        opcodes.LOGICAL_OR: ops.OR,
        opcodes.ANY: ops.ANY,
        opcodes.ALL: ops.ALL,
    },
)
_add(
    CORE_RULES,
    EITHER,
    {
        opcodes.S_NEGATE: ops.NEG,
        opcodes.I_ADD: ops.ADD,
        opcodes.I_SUB: ops.SUB,
        opcodes.I_MUL: ops.MUL,
        opcodes.I_EQUAL: ops.EQ,
        opcodes.I_NOT_EQUAL: ops.NE,
        opcodes.NOT: ops.BIT_NOT,
        opcodes.BITWISE_AND: ops.BIT_AND,
        opcodes.BITWISE_OR: ops.BIT_OR,
        opcodes.BITWISE_XOR: ops.BIT_XOR,
        opcodes.SHIFT_LEFT_LOGICAL: ops.SHL,
        opcodes.BIT_COUNT: ops.BIT_COUNT,
        opcodes.BIT_REVERSE: ops.BIT_REVERSE,
        opcodes.BIT_FIELD_INSERT: ops.BITFIELD_INSERT,
    },
)
_add(
    CORE_RULES,
    Kind.INT,
    {
        opcodes.S_DIV: ops.DIV,
        opcodes.S_REM: ops.REM,
        opcodes.S_MOD: ops.FLOOR_MOD,
        opcodes.S_LESS_THAN: ops.LT,
        opcodes.S_LESS_THAN_EQUAL: ops.LE,
        opcodes.S_GREATER_THAN: ops.GT,
        opcodes.S_GREATER_THAN_EQUAL: ops.GE,
        opcodes.SHIFT_RIGHT_ARITHMETIC: ops.SHR,
        opcodes.BIT_FIELD_S_EXTRACT: ops.BITFIELD_EXTRACT,
    },
)
_add(
    CORE_RULES,
    Kind.UINT,
    {
        opcodes.U_DIV: ops.DIV,
        opcodes.U_MOD: ops.REM,
        opcodes.U_LESS_THAN: ops.LT,
        opcodes.U_LESS_THAN_EQUAL: ops.LE,
        opcodes.U_GREATER_THAN: ops.GT,
        opcodes.U_GREATER_THAN_EQUAL: ops.GE,
        opcodes.SHIFT_RIGHT_LOGICAL: ops.SHR,
        opcodes.BIT_FIELD_U_EXTRACT: ops.BITFIELD_EXTRACT,
    },
)
_add(
    EXTENDED_RULES,
    Kind.FLOAT,
    {
        glsl_std.ROUND: ops.ROUND,
        glsl_std.ROUND_EVEN: ops.ROUND_EVEN,
        glsl_std.TRUNC: ops.TRUNC,
        glsl_std.F_ABS: ops.ABS,
        glsl_std.F_SIGN: ops.SIGN,
        glsl_std.FLOOR: ops.FLOOR,
        glsl_std.CEIL: ops.CEIL,
        glsl_std.FRACT: ops.FRACT,
        glsl_std.RADIANS: ops.RADIANS,
        glsl_std.DEGREES: ops.DEGREES,
        glsl_std.SIN: ops.SIN,
        glsl_std.COS: ops.COS,
        glsl_std.TAN: ops.TAN,
        glsl_std.ASIN: ops.ASIN,
        glsl_std.ACOS: ops.ACOS,
        glsl_std.ATAN: ops.ATAN,
        glsl_std.SINH: ops.SINH,
        glsl_std.COSH: ops.COSH,
        glsl_std.TANH: ops.TANH,
        glsl_std.ASINH: ops.ASINH,
        glsl_std.ACOSH: ops.ACOSH,
        glsl_std.ATANH: ops.ATANH,
        glsl_std.ATAN2: ops.ATAN2,
        glsl_std.POW: ops.POW,
        glsl_std.EXP: ops.EXP,
        glsl_std.LOG: ops.LOG,
        glsl_std.EXP2: ops.EXP2,
        glsl_std.LOG2: ops.LOG2,
        glsl_std.SQRT: ops.SQRT,
        glsl_std.INVERSE_SQRT: ops.INVERSE_SQRT,
        glsl_std.DETERMINANT: ops.DETERMINANT,
        glsl_std.MATRIX_INVERSE: ops.INVERSE,
        glsl_std.F_MIN: ops.MIN,
        glsl_std.F_MAX: ops.MAX,
        glsl_std.F_CLAMP: ops.CLAMP,
        glsl_std.N_MIN: ops.NUMBER_MIN,
        glsl_std.N_MAX: ops.NUMBER_MAX,
        glsl_std.N_CLAMP: ops.NUMBER_CLAMP,
        glsl_std.F_MIX: ops.MIX,
        glsl_std.STEP: ops.STEP,
        glsl_std.SMOOTH_STEP: ops.SMOOTHSTEP,
        glsl_std.FMA: ops.FMA,
        glsl_std.LDEXP: ops.LDEXP,
        glsl_std.LENGTH: ops.LENGTH,
        glsl_std.DISTANCE: ops.DISTANCE,
        glsl_std.CROSS: ops.CROSS,
        glsl_std.NORMALIZE: ops.NORMALIZE,
        glsl_std.FACE_FORWARD: ops.FACE_FORWARD,
        glsl_std.REFLECT: ops.REFLECT,
        glsl_std.REFRACT: ops.REFRACT,
        glsl_std.PACK_SNORM4X8: ops.PACK_SNORM_4X8,
        glsl_std.PACK_UNORM4X8: ops.PACK_UNORM_4X8,
        glsl_std.PACK_SNORM2X16: ops.PACK_SNORM_2X16,
        glsl_std.PACK_UNORM2X16: ops.PACK_UNORM_2X16,
        glsl_std.PACK_HALF2X16: ops.PACK_HALF_2X16,
    },
)
_add(EXTENDED_RULES, EITHER, {glsl_std.FIND_I_LSB: ops.FIND_LSB})
_add(
    EXTENDED_RULES,
    Kind.INT,
    {
        glsl_std.S_ABS: ops.ABS,
        glsl_std.S_SIGN: ops.SIGN,
        glsl_std.S_MIN: ops.MIN,
        glsl_std.S_MAX: ops.MAX,
        glsl_std.S_CLAMP: ops.CLAMP,
        glsl_std.FIND_S_MSB: ops.FIND_MSB,
    },
)
_add(
    EXTENDED_RULES,
    Kind.UINT,
    {
        glsl_std.U_MIN: ops.MIN,
        glsl_std.U_MAX: ops.MAX,
        glsl_std.U_CLAMP: ops.CLAMP,
        glsl_std.FIND_U_MSB: ops.FIND_MSB,
        glsl_std.UNPACK_SNORM2X16: ops.UNPACK_SNORM_2X16,
        glsl_std.UNPACK_UNORM2X16: ops.UNPACK_UNORM_2X16,
        glsl_std.UNPACK_HALF2X16: ops.UNPACK_HALF_2X16,
        glsl_std.UNPACK_SNORM4X8: ops.UNPACK_SNORM_4X8,
        glsl_std.UNPACK_UNORM4X8: ops.UNPACK_UNORM_4X8,
    },
)
