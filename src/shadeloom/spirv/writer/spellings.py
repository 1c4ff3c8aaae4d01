"""How each op is written, in a list indexed by `Op.number`.

Most ops are one instruction: the operands' ids and then the literals, under an opcode that depends on whether the first
operand holds floats, signed or unsigned integers, or bools. The others have a form, which says what writes them.
"""

from __future__ import annotations

from typing import Final, final

from shadeloom.ir import ops
from shadeloom.ir.op import BY_NAME, ENDS_REGION, Op
from shadeloom.spirv.tables import capabilities, glsl_std, opcodes
from shadeloom.types.core import Kind, Type

# Forms.
REFUSED: Final = 0
CORE: Final = 1
EXTENDED: Final = 2  # the opcode is one of GLSL.std.450
LOAD: Final = 3
STORE: Final = 4
ACCESS: Final = 5
VALUE: Final = 6
MEMORY: Final = 7
ATOMIC: Final = 8
IMAGE: Final = 9
CONTROL: Final = 10
LOWERED: Final = 11  # a pass has replaced it
FOREIGN: Final = 12
FEATURE: Final = 13  # `spirv.extended` writes it


@final
class Spelling:
    """An opcode of 0 means that there is none for that kind of operand."""

    def __init__(self, form: int, floats: int = 0, signed: int = 0, unsigned: int = 0, bools: int = 0) -> None:
        self.form = form
        self.floats = floats
        self.signed = signed
        self.unsigned = unsigned
        self.others = bools
        self.capability = 0

    def opcode(self, operand: Type) -> int:
        kind = operand.kind
        if kind is Kind.FLOAT:
            return self.floats
        if kind is Kind.INT:
            return self.signed
        return self.unsigned if kind is Kind.UINT else self.others


SPELLINGS: Final[list[Spelling]] = [Spelling(REFUSED)] * len(BY_NAME)


def _by_kind(form: int, op: Op, floats: int, signed: int, unsigned: int, bools: int = 0) -> None:
    SPELLINGS[op.number] = Spelling(form, floats, signed, unsigned, bools)


def _one(form: int, op: Op, opcode: int, capability: int = 0) -> None:
    _by_kind(form, op, opcode, opcode, opcode, opcode)
    SPELLINGS[op.number].capability = capability


def _written_by(form: int, members: list[Op]) -> None:
    spelling = Spelling(form)
    for op in members:
        SPELLINGS[op.number] = spelling


_written_by(LOAD, [ops.LOAD])
_written_by(STORE, [ops.STORE])
_written_by(ACCESS, [ops.ACCESS])
_written_by(LOWERED, [ops.SAME])
_written_by(CONTROL, [ops.IF, ops.SWITCH, ops.LOOP, ops.BLOCK, ops.WHILE, ops.YIELD, ops.BREAK, ops.CONTINUE])
_written_by(CONTROL, [ops.RETURN, ops.DISCARD, ops.UNREACHABLE, ops.FOREIGN_END, ops.CALL])
_written_by(FOREIGN, [ops.FOREIGN])
_written_by(FEATURE, [op for op in BY_NAME.values() if op.feature])
_written_by(CONTROL, [op for op in BY_NAME.values() if op.feature and op.effects & ENDS_REGION])
_written_by(MEMORY, [ops.VAR, ops.STORE_SWIZZLE, ops.CONTROL_BARRIER, ops.MEMORY_BARRIER])
_written_by(MEMORY, [ops.EMIT_VERTEX, ops.END_PRIMITIVE])
_written_by(VALUE, [ops.UNDEF, ops.COPY, ops.CONSTRUCT, ops.SPLAT, ops.CONVERT, ops.BITCAST, ops.SCALE, ops.MATMUL])
_written_by(VALUE, [ops.MODF_FRACT, ops.FREXP_FRACT, ops.FREXP_EXP, ops.VOTE_ANY, ops.VOTE_ALL, ops.VOTE_EQUAL])
_written_by(IMAGE, [ops.COMBINE, ops.SAMPLE, ops.GATHER, ops.FETCH, ops.IMAGE_LOAD, ops.IMAGE_STORE, ops.TEXEL_POINTER])
_written_by(IMAGE, [ops.TEXTURE_OF, ops.QUERY_SIZE, ops.QUERY_LEVELS, ops.QUERY_SAMPLES, ops.QUERY_LOD])

_one(VALUE, ops.SWIZZLE, opcodes.VECTOR_SHUFFLE)
_one(VALUE, ops.INSERT, opcodes.COMPOSITE_INSERT)
_one(VALUE, ops.SELECT, opcodes.SELECT)
_by_kind(VALUE, ops.MUL_HIGH, 0, opcodes.S_MUL_EXTENDED, opcodes.U_MUL_EXTENDED)

_one(CORE, ops.ARRAY_LENGTH, opcodes.ARRAY_LENGTH)
_one(CORE, ops.EXTRACT, opcodes.COMPOSITE_EXTRACT)
_one(CORE, ops.EXTRACT_DYNAMIC, opcodes.VECTOR_EXTRACT_DYNAMIC)
_one(CORE, ops.INSERT_DYNAMIC, opcodes.VECTOR_INSERT_DYNAMIC)

_by_kind(CORE, ops.NEG, opcodes.F_NEGATE, opcodes.S_NEGATE, opcodes.S_NEGATE)
_by_kind(CORE, ops.ADD, opcodes.F_ADD, opcodes.I_ADD, opcodes.I_ADD)
_by_kind(CORE, ops.SUB, opcodes.F_SUB, opcodes.I_SUB, opcodes.I_SUB)
_by_kind(CORE, ops.MUL, opcodes.F_MUL, opcodes.I_MUL, opcodes.I_MUL)
_by_kind(CORE, ops.DIV, opcodes.F_DIV, opcodes.S_DIV, opcodes.U_DIV)
_by_kind(CORE, ops.REM, opcodes.F_REM, opcodes.S_REM, opcodes.U_MOD)
_by_kind(CORE, ops.FLOOR_MOD, opcodes.F_MOD, opcodes.S_MOD, opcodes.U_MOD)
_by_kind(EXTENDED, ops.ABS, glsl_std.F_ABS, glsl_std.S_ABS, 0)
_by_kind(EXTENDED, ops.SIGN, glsl_std.F_SIGN, glsl_std.S_SIGN, 0)
_by_kind(EXTENDED, ops.MIN, glsl_std.F_MIN, glsl_std.S_MIN, glsl_std.U_MIN)
_by_kind(EXTENDED, ops.MAX, glsl_std.F_MAX, glsl_std.S_MAX, glsl_std.U_MAX)
_by_kind(EXTENDED, ops.CLAMP, glsl_std.F_CLAMP, glsl_std.S_CLAMP, glsl_std.U_CLAMP)
_one(EXTENDED, ops.NUMBER_MIN, glsl_std.N_MIN)
_one(EXTENDED, ops.NUMBER_MAX, glsl_std.N_MAX)
_one(EXTENDED, ops.NUMBER_CLAMP, glsl_std.N_CLAMP)

_by_kind(CORE, ops.EQ, opcodes.F_ORD_EQUAL, opcodes.I_EQUAL, opcodes.I_EQUAL, opcodes.LOGICAL_EQUAL)
_by_kind(CORE, ops.NE, opcodes.F_UNORD_NOT_EQUAL, opcodes.I_NOT_EQUAL, opcodes.I_NOT_EQUAL, opcodes.LOGICAL_NOT_EQUAL)
_by_kind(CORE, ops.LT, opcodes.F_ORD_LESS_THAN, opcodes.S_LESS_THAN, opcodes.U_LESS_THAN)
_by_kind(CORE, ops.LE, opcodes.F_ORD_LESS_THAN_EQUAL, opcodes.S_LESS_THAN_EQUAL, opcodes.U_LESS_THAN_EQUAL)
_by_kind(CORE, ops.GT, opcodes.F_ORD_GREATER_THAN, opcodes.S_GREATER_THAN, opcodes.U_GREATER_THAN)
_by_kind(CORE, ops.GE, opcodes.F_ORD_GREATER_THAN_EQUAL, opcodes.S_GREATER_THAN_EQUAL, opcodes.U_GREATER_THAN_EQUAL)
_one(CORE, ops.ORDERED_NE, opcodes.F_ORD_NOT_EQUAL)
_one(CORE, ops.IS_NAN, opcodes.IS_NAN)
_one(CORE, ops.IS_INF, opcodes.IS_INF)
_one(CORE, ops.NOT, opcodes.LOGICAL_NOT)
_one(CORE, ops.AND, opcodes.LOGICAL_AND)
_one(CORE, ops.OR, opcodes.LOGICAL_OR)
_one(CORE, ops.ANY, opcodes.ANY)
_one(CORE, ops.ALL, opcodes.ALL)

_one(CORE, ops.BIT_NOT, opcodes.NOT)
_one(CORE, ops.BIT_AND, opcodes.BITWISE_AND)
_one(CORE, ops.BIT_OR, opcodes.BITWISE_OR)
_one(CORE, ops.BIT_XOR, opcodes.BITWISE_XOR)
_one(CORE, ops.SHL, opcodes.SHIFT_LEFT_LOGICAL)
_by_kind(CORE, ops.SHR, 0, opcodes.SHIFT_RIGHT_ARITHMETIC, opcodes.SHIFT_RIGHT_LOGICAL)
_one(CORE, ops.BIT_COUNT, opcodes.BIT_COUNT)
_one(CORE, ops.BIT_REVERSE, opcodes.BIT_REVERSE)
_one(EXTENDED, ops.FIND_LSB, glsl_std.FIND_I_LSB)
_by_kind(EXTENDED, ops.FIND_MSB, 0, glsl_std.FIND_S_MSB, glsl_std.FIND_U_MSB)
_by_kind(CORE, ops.BITFIELD_EXTRACT, 0, opcodes.BIT_FIELD_S_EXTRACT, opcodes.BIT_FIELD_U_EXTRACT)
_one(CORE, ops.BITFIELD_INSERT, opcodes.BIT_FIELD_INSERT)

_one(EXTENDED, ops.FLOOR, glsl_std.FLOOR)
_one(EXTENDED, ops.CEIL, glsl_std.CEIL)
_one(EXTENDED, ops.TRUNC, glsl_std.TRUNC)
_one(EXTENDED, ops.ROUND, glsl_std.ROUND)
_one(EXTENDED, ops.ROUND_EVEN, glsl_std.ROUND_EVEN)
_one(EXTENDED, ops.FRACT, glsl_std.FRACT)
_one(EXTENDED, ops.LDEXP, glsl_std.LDEXP)
_one(CORE, ops.QUANTIZE_HALF, opcodes.QUANTIZE_TO_F16)
_one(EXTENDED, ops.FMA, glsl_std.FMA)
_one(EXTENDED, ops.MIX, glsl_std.F_MIX)
_one(EXTENDED, ops.STEP, glsl_std.STEP)
_one(EXTENDED, ops.SMOOTHSTEP, glsl_std.SMOOTH_STEP)
_one(EXTENDED, ops.RADIANS, glsl_std.RADIANS)
_one(EXTENDED, ops.DEGREES, glsl_std.DEGREES)
_one(EXTENDED, ops.SIN, glsl_std.SIN)
_one(EXTENDED, ops.COS, glsl_std.COS)
_one(EXTENDED, ops.TAN, glsl_std.TAN)
_one(EXTENDED, ops.ASIN, glsl_std.ASIN)
_one(EXTENDED, ops.ACOS, glsl_std.ACOS)
_one(EXTENDED, ops.ATAN, glsl_std.ATAN)
_one(EXTENDED, ops.ATAN2, glsl_std.ATAN2)
_one(EXTENDED, ops.SINH, glsl_std.SINH)
_one(EXTENDED, ops.COSH, glsl_std.COSH)
_one(EXTENDED, ops.TANH, glsl_std.TANH)
_one(EXTENDED, ops.ASINH, glsl_std.ASINH)
_one(EXTENDED, ops.ACOSH, glsl_std.ACOSH)
_one(EXTENDED, ops.ATANH, glsl_std.ATANH)
_one(EXTENDED, ops.POW, glsl_std.POW)
_one(EXTENDED, ops.EXP, glsl_std.EXP)
_one(EXTENDED, ops.EXP2, glsl_std.EXP2)
_one(EXTENDED, ops.LOG, glsl_std.LOG)
_one(EXTENDED, ops.LOG2, glsl_std.LOG2)
_one(EXTENDED, ops.SQRT, glsl_std.SQRT)
_one(EXTENDED, ops.INVERSE_SQRT, glsl_std.INVERSE_SQRT)

_one(CORE, ops.DOT, opcodes.DOT)
_one(CORE, ops.OUTER_PRODUCT, opcodes.OUTER_PRODUCT)
_one(CORE, ops.TRANSPOSE, opcodes.TRANSPOSE)
_one(EXTENDED, ops.CROSS, glsl_std.CROSS)
_one(EXTENDED, ops.LENGTH, glsl_std.LENGTH)
_one(EXTENDED, ops.DISTANCE, glsl_std.DISTANCE)
_one(EXTENDED, ops.NORMALIZE, glsl_std.NORMALIZE)
_one(EXTENDED, ops.FACE_FORWARD, glsl_std.FACE_FORWARD)
_one(EXTENDED, ops.REFLECT, glsl_std.REFLECT)
_one(EXTENDED, ops.REFRACT, glsl_std.REFRACT)
_one(EXTENDED, ops.DETERMINANT, glsl_std.DETERMINANT)
_one(EXTENDED, ops.INVERSE, glsl_std.MATRIX_INVERSE)

_one(EXTENDED, ops.PACK_UNORM_2X16, glsl_std.PACK_UNORM2X16)
_one(EXTENDED, ops.PACK_SNORM_2X16, glsl_std.PACK_SNORM2X16)
_one(EXTENDED, ops.PACK_UNORM_4X8, glsl_std.PACK_UNORM4X8)
_one(EXTENDED, ops.PACK_SNORM_4X8, glsl_std.PACK_SNORM4X8)
_one(EXTENDED, ops.PACK_HALF_2X16, glsl_std.PACK_HALF2X16)
_one(EXTENDED, ops.UNPACK_UNORM_2X16, glsl_std.UNPACK_UNORM2X16)
_one(EXTENDED, ops.UNPACK_SNORM_2X16, glsl_std.UNPACK_SNORM2X16)
_one(EXTENDED, ops.UNPACK_UNORM_4X8, glsl_std.UNPACK_UNORM4X8)
_one(EXTENDED, ops.UNPACK_SNORM_4X8, glsl_std.UNPACK_SNORM4X8)
_one(EXTENDED, ops.UNPACK_HALF_2X16, glsl_std.UNPACK_HALF2X16)

_one(CORE, ops.DDX, opcodes.D_PDX)
_one(CORE, ops.DDY, opcodes.D_PDY)
_one(CORE, ops.FWIDTH, opcodes.FWIDTH)
_one(CORE, ops.DDX_FINE, opcodes.D_PDX_FINE, capabilities.DERIVATIVE_CONTROL)
_one(CORE, ops.DDY_FINE, opcodes.D_PDY_FINE, capabilities.DERIVATIVE_CONTROL)
_one(CORE, ops.FWIDTH_FINE, opcodes.FWIDTH_FINE, capabilities.DERIVATIVE_CONTROL)
_one(CORE, ops.DDX_COARSE, opcodes.D_PDX_COARSE, capabilities.DERIVATIVE_CONTROL)
_one(CORE, ops.DDY_COARSE, opcodes.D_PDY_COARSE, capabilities.DERIVATIVE_CONTROL)
_one(CORE, ops.FWIDTH_COARSE, opcodes.FWIDTH_COARSE, capabilities.DERIVATIVE_CONTROL)
_one(EXTENDED, ops.INTERPOLATE_AT_CENTROID, glsl_std.INTERPOLATE_AT_CENTROID, capabilities.INTERPOLATION_FUNCTION)
_one(EXTENDED, ops.INTERPOLATE_AT_SAMPLE, glsl_std.INTERPOLATE_AT_SAMPLE, capabilities.INTERPOLATION_FUNCTION)
_one(EXTENDED, ops.INTERPOLATE_AT_OFFSET, glsl_std.INTERPOLATE_AT_OFFSET, capabilities.INTERPOLATION_FUNCTION)

# These go by the kind of what they point to.
_one(ATOMIC, ops.ATOMIC_LOAD, opcodes.ATOMIC_LOAD)
_one(ATOMIC, ops.ATOMIC_STORE, opcodes.ATOMIC_STORE)
_one(ATOMIC, ops.ATOMIC_EXCHANGE, opcodes.ATOMIC_EXCHANGE)
_by_kind(ATOMIC, ops.ATOMIC_ADD, opcodes.ATOMIC_F_ADD_EXT, opcodes.ATOMIC_I_ADD, opcodes.ATOMIC_I_ADD)
_by_kind(ATOMIC, ops.ATOMIC_SUB, 0, opcodes.ATOMIC_I_SUB, opcodes.ATOMIC_I_SUB)
_by_kind(ATOMIC, ops.ATOMIC_MIN, opcodes.ATOMIC_F_MIN_EXT, opcodes.ATOMIC_S_MIN, opcodes.ATOMIC_U_MIN)
_by_kind(ATOMIC, ops.ATOMIC_MAX, opcodes.ATOMIC_F_MAX_EXT, opcodes.ATOMIC_S_MAX, opcodes.ATOMIC_U_MAX)
_by_kind(ATOMIC, ops.ATOMIC_AND, 0, opcodes.ATOMIC_AND, opcodes.ATOMIC_AND)
_by_kind(ATOMIC, ops.ATOMIC_OR, 0, opcodes.ATOMIC_OR, opcodes.ATOMIC_OR)
_by_kind(ATOMIC, ops.ATOMIC_XOR, 0, opcodes.ATOMIC_XOR, opcodes.ATOMIC_XOR)
_by_kind(ATOMIC, ops.ATOMIC_COMPARE_EXCHANGE, 0, opcodes.ATOMIC_COMPARE_EXCHANGE, opcodes.ATOMIC_COMPARE_EXCHANGE)
