"""Writes the ops on values whose opcode or operands depend on the types. Each function gives the result's id."""

from __future__ import annotations

from typing import Final

from shadeloom.ir import ops
from shadeloom.ir.module import Inst
from shadeloom.spirv.tables import capabilities, glsl_std, opcodes
from shadeloom.spirv.writer.code import Code
from shadeloom.spirv.writer.images import combination_of
from shadeloom.spirv.writer.spellings import Spelling
from shadeloom.types.core import BOOL, I32, U8, U16, U32, U64, Kind, Type, vector, with_scalar

_UNSIGNED: Final = {8: U8, 16: U16, 32: U32, 64: U64}

# Each with its opcode before SPIR-V 1.3, and from then on.
_VOTES: Final = {
    ops.VOTE_ANY: (opcodes.SUBGROUP_ANY_KHR, opcodes.GROUP_NON_UNIFORM_ANY),
    ops.VOTE_ALL: (opcodes.SUBGROUP_ALL_KHR, opcodes.GROUP_NON_UNIFORM_ALL),
    ops.VOTE_EQUAL: (opcodes.SUBGROUP_ALL_EQUAL_KHR, opcodes.GROUP_NON_UNIFORM_ALL_EQUAL),
}


def write_value(code: Code, inst: Inst, spelling: Spelling) -> int:
    op = inst.op
    type = inst.type
    args = inst.args
    if op is ops.SWIZZLE:
        return _swizzle(code, inst)
    if op is ops.CONSTRUCT:
        return code.apply(
            opcodes.COPY_OBJECT if args and args[0].type is type else opcodes.COMPOSITE_CONSTRUCT, type, args
        )
    if op is ops.SPLAT:
        return _splat(code, type, code.id(args[0]))
    if op is ops.SCALE:
        return code.apply(opcodes.MATRIX_TIMES_SCALAR if type.is_matrix else opcodes.VECTOR_TIMES_SCALAR, type, args)
    if op is ops.MATMUL:
        return code.apply(_product_opcode(args[0].type, args[1].type), type, args)
    if op is ops.CONVERT:
        return _convert(code, args[0].type, type, code.id(args[0]))
    if op is ops.SELECT:
        return _select(code, inst)
    if op is ops.BITCAST:
        return code.apply(_bitcast_opcode(args[0].type, type), type, args)
    if op is ops.COPY:
        return _copy(code, inst)
    if op is ops.INSERT:
        return code.compute(opcodes.COMPOSITE_INSERT, type, [code.id(args[1]), code.id(args[0]), *inst.literals])
    if op is ops.UNDEF:
        return code.begin(opcodes.UNDEF, type, 0)
    if op in _VOTES:
        return _vote(code, inst)
    return _half_of_pair(code, inst, spelling)


def _swizzle(code: Code, inst: Inst) -> int:
    source = code.id(inst.args[0])
    result = code.begin(opcodes.VECTOR_SHUFFLE, inst.type, 2 + len(inst.literals))
    words = code.words
    words.append(source)
    words.append(source)
    for component in inst.literals:
        words.append(component)
    return result


def _splat(code: Code, type: Type, scalar: int) -> int:
    result = code.begin(opcodes.COMPOSITE_CONSTRUCT if type.rows > 1 else opcodes.COPY_OBJECT, type, type.rows)
    for _ in range(type.rows):
        code.words.append(scalar)
    return result


def _bitcast_opcode(source: Type, type: Type) -> int:
    if source is type:
        return opcodes.COPY_OBJECT
    if type.kind is Kind.REFERENCE and source is U64:
        return opcodes.CONVERT_U_TO_PTR
    return opcodes.CONVERT_PTR_TO_U if source.kind is Kind.REFERENCE and type is U64 else opcodes.BITCAST


def _product_opcode(left: Type, right: Type) -> int:
    if not left.is_matrix:
        return opcodes.VECTOR_TIMES_MATRIX
    return opcodes.MATRIX_TIMES_MATRIX if right.is_matrix else opcodes.MATRIX_TIMES_VECTOR


def _convert(code: Code, source: Type, type: Type, value: int) -> int:
    declarations = code.declarations
    if source is type:
        return code.compute(opcodes.COPY_OBJECT, type, [value])
    if source.kind is Kind.BOOL:
        return code.compute(
            opcodes.SELECT, type, [value, declarations.splat_id(type, 1), declarations.splat_id(type, 0)]
        )
    if type.kind is Kind.BOOL:
        opcode = opcodes.F_UNORD_NOT_EQUAL if source.kind is Kind.FLOAT else opcodes.I_NOT_EQUAL
        return code.compute(opcode, type, [value, declarations.splat_id(source, 0)])
    if source.kind is Kind.UINT and type.kind is Kind.INT and source.bit_size != type.bit_size:
        # OpUConvert gives only unsigned integers.
        resized = code.compute(opcodes.U_CONVERT, with_scalar(type, _UNSIGNED[type.bit_size]), [value])
        return code.compute(opcodes.BITCAST, type, [resized])
    return code.compute(conversion_opcode(source, type), type, [value])


def conversion_opcode(source: Type, type: Type) -> int:
    if source.kind is Kind.FLOAT:
        if type.kind is Kind.FLOAT:
            return opcodes.F_CONVERT
        return opcodes.CONVERT_F_TO_S if type.kind is Kind.INT else opcodes.CONVERT_F_TO_U
    if type.kind is Kind.FLOAT:
        return opcodes.CONVERT_S_TO_F if source.kind is Kind.INT else opcodes.CONVERT_U_TO_F
    if source.bit_size == type.bit_size:
        return opcodes.BITCAST
    return opcodes.S_CONVERT if source.kind is Kind.INT else opcodes.U_CONVERT


def _select(code: Code, inst: Inst) -> int:
    """Before SPIR-V 1.4, each component needs a condition of its own."""
    args = inst.args
    condition = code.id(args[0])
    if args[0].type.rows < inst.type.rows and code.binary.version < 4:
        condition = _splat(code, vector(BOOL, inst.type.rows), condition)
    return code.compute(opcodes.SELECT, inst.type, [condition, code.id(args[1]), code.id(args[2])])


def _copy(code: Code, inst: Inst) -> int:
    if combination_of(inst) is not None:
        return 0
    declarations = code.declarations
    changes_layout = declarations.type_id(inst.type) != declarations.type_id(inst.args[0].type)
    return code.apply(opcodes.COPY_LOGICAL if changes_layout else opcodes.COPY_OBJECT, inst.type, inst.args)


def _vote(code: Code, inst: Inst) -> int:
    extension_opcode, core_opcode = _VOTES[inst.op]
    if code.binary.version < 3:
        code.binary.require(capabilities.SUBGROUP_VOTE_KHR)
        return code.apply(extension_opcode, BOOL, inst.args)
    code.binary.require(capabilities.GROUP_NON_UNIFORM_VOTE)
    return code.compute(core_opcode, BOOL, [code.uint_id(ops.SCOPE_SUBGROUP), code.id(inst.args[0])])


def _half_of_pair(code: Code, inst: Inst, spelling: Spelling) -> int:
    """`mul_high`, `modf_fract` and the two `frexp` ops: SPIR-V gives both results at once, in a struct."""
    op = inst.op
    declarations = code.declarations
    first = inst.args[0].type
    second = first if op is ops.MUL_HIGH or op is ops.MODF_FRACT else with_scalar(first, I32)
    pair_type = declarations.unique_type(
        opcodes.TYPE_STRUCT, [declarations.type_id(first), declarations.type_id(second)]
    )
    operands = [code.id(arg) for arg in inst.args]
    if op is ops.MUL_HIGH:
        pair = code.compute_as(spelling.opcode(first), pair_type, operands)
    else:
        function = glsl_std.MODF_STRUCT if op is ops.MODF_FRACT else glsl_std.FREXP_STRUCT
        pair = code.compute_as(opcodes.EXT_INST, pair_type, [code.binary.glsl_std(), function, operands[0]])
    half = 1 if op is ops.MUL_HIGH or op is ops.FREXP_EXP else 0
    return code.compute(opcodes.COMPOSITE_EXTRACT, inst.type, [pair, half])
