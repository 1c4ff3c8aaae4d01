"""Writes the ops that belong to features. Each function gives the result's id, or 0 if there is none."""

from __future__ import annotations

from collections.abc import Callable
from typing import Final

from shadeloom.ir import features, ops
from shadeloom.ir.builder import is_constant
from shadeloom.ir.module import Inst
from shadeloom.ir.op import Op
from shadeloom.spirv import grammar
from shadeloom.spirv.extended.op_table import rows_by_op
from shadeloom.spirv.tables import capabilities, opcodes
from shadeloom.spirv.writer.binary import Binary
from shadeloom.spirv.writer.code import Code
from shadeloom.spirv.writer.items import find_named
from shadeloom.spirv.writer.values import conversion_opcode
from shadeloom.types.core import U8, U16, U32, U64, VOID, CooperativeMatrix, Kind, cooperative_matrix
from shadeloom.types.decorations import UNSET
from shadeloom.types.foreign import MEMORY_ACCESS, Foreign

DEBUG_PRINTF_SET: Final = "NonSemantic.DebugPrintf"
DEBUG_PRINTF_NUMBER: Final = 1
_PACKED_BYTES: Final = 0
_FIRST_WITH_VARIABLE_BROADCAST: Final = 5
_FIRST_WITH_NON_SEMANTIC: Final = 6
_UNSIGNED: Final = {8: U8, 16: U16, 32: U32, 64: U64}
_ADDING_CAPABILITIES: Final = {16: "AtomicFloat16AddEXT", 32: "AtomicFloat32AddEXT", 64: "AtomicFloat64AddEXT"}


def write_extended(code: Code, inst: Inst) -> int:
    op = inst.op
    if op in _WRITERS:
        return _WRITERS[op](code, inst)
    binary = code.binary
    if op is ops.SUBGROUP_BROADCAST or op is ops.QUAD_BROADCAST:
        if not is_constant(inst.args[1]) and 3 <= binary.version < _FIRST_WITH_VARIABLE_BROADCAST:
            return _broadcast_by_shuffle(code, inst)
    row = rows_by_op(binary.version)[op]
    return _put(code, inst, row.name_for(inst.args), _operands(code, inst, row.letters))


def _operands(code: Code, inst: Inst, letters: str) -> list[int]:
    args, literals = iter(inst.args), iter(inst.literals)
    words: list[int] = []
    for letter in letters:
        if letter == "*":
            words += [code.id(arg) for arg in args]
        elif letter == "_":
            words.append(code.id(next(args)))
        elif letter == "#":
            words.append(next(literals))
        elif letter == "M":
            words += code.declarations.optional_operands(inst.foreign, MEMORY_ACCESS)
        else:
            words.append(code.uint_id(ops.SCOPE_SUBGROUP if letter == "S" else next(literals)))
    return words


def _put(code: Code, inst: Inst, name: str, operands: list[int]) -> int:
    binary = code.binary
    row = find_named(binary, "", name)
    if row is None:
        return 0
    needed = _capability(binary, inst, row.capabilities)
    if needed:
        require_named(binary, needed)
    if row.has_result:
        return code.compute(row.number, inst.type, operands)
    code.put(row.number, operands)
    return 0


def _capability(binary: Binary, inst: Inst, allowing: list[str]) -> str:
    """Which of the capabilities that allow an instruction is meant. A stage or a mode may have brought one already."""
    if inst.op.signature == ops.SUBGROUP_ADD.signature and inst.literals[0] == ops.CLUSTERED:
        return "GroupNonUniformClustered"
    if inst.op is ops.ACCELERATION_STRUCTURE_AT:
        return "" if binary.has(capabilities.RAY_TRACING_KHR) else "RayQueryKHR"
    if inst.op.feature in (features.RAY_TRACING, features.INTERLOCK):
        return ""
    return allowing[0] if allowing else ""


def require_named(binary: Binary, name: str) -> None:
    """Declare a capability by its name, unless the source was SPIR-V, which has declared what it needs."""
    if binary.source_version != UNSET:
        return
    row = grammar.kind("Capability").table.named(name)
    assert row is not None
    binary.require(row.number)


def _broadcast_by_shuffle(code: Code, inst: Inst) -> int:
    """Before SPIR-V 1.5, a broadcast must name its invocation by a constant."""
    if inst.op is ops.QUAD_BROADCAST:
        code.binary.refuse("before SPIR-V 1.5, a broadcast within a quad needs a constant index")
    return _put(code, inst, "OpGroupNonUniformShuffle", _operands(code, inst, "S*"))


def _pointer_cast(code: Code, inst: Inst) -> int:
    """A reference and a pointer are one type in SPIR-V, unless only one of them has a stride."""
    source = inst.args[0]
    if code.declarations.type_id(inst.type) == code.declarations.type_id(source.type):
        return code.id(source)
    return code.apply(opcodes.ACCESS_CHAIN, inst.type, inst.args)


def _debug_printf(code: Code, inst: Inst) -> int:
    declarations = code.declarations
    if code.binary.version < _FIRST_WITH_NON_SEMANTIC:
        code.binary.extend("SPV_KHR_non_semantic_info")
    imported = declarations.declare_untyped(Foreign("OpExtInstImport", [DEBUG_PRINTF_SET]))
    format = declarations.declare_untyped(Foreign("OpString", [bytes(inst.literals).decode("utf-8", "replace")]))
    code.compute(opcodes.EXT_INST, VOID, [imported, DEBUG_PRINTF_NUMBER, format, *map(code.id, inst.args)])
    return 0


def _integer_dot(code: Code, inst: Inst) -> int:
    """Of operands that differ in their signedness, SPIR-V takes the signed one first."""
    first, second = sorted(inst.args[:2], key=lambda arg: arg.type.kind is Kind.UINT)
    signs = "U" if first.type.kind is Kind.UINT else "S" if second.type.kind is Kind.INT else "SU"
    operands = [code.id(arg) for arg in (first, second, *inst.args[2:])]
    inputs = "4x8Bit" if (first.type.rows, first.type.bit_size) == (4, 8) else "All"
    if first.type.is_scalar:
        inputs = "4x8BitPacked"
        operands.append(_PACKED_BYTES)
    require_named(code.binary, f"DotProductInput{inputs}")
    return _put(code, inst, f"Op{signs}Dot{'AccSat' if len(inst.args) > 2 else ''}", operands)


def _cooperative_convert(code: Code, inst: Inst) -> int:
    source, type = inst.args[0].type, inst.type
    assert isinstance(source, CooperativeMatrix) and isinstance(type, CooperativeMatrix)
    if source is type:
        return code.apply(opcodes.COPY_OBJECT, type, inst.args)
    opcode = conversion_opcode(source.element, type.element)
    if opcode != opcodes.U_CONVERT or type.element.kind is Kind.UINT:
        return code.apply(opcode, type, inst.args)
    unsigned = cooperative_matrix(_UNSIGNED[type.element.bit_size], type.shape)
    return code.compute(opcodes.BITCAST, type, [code.apply(opcode, unsigned, inst.args)])


def _cooperative_length(code: Code, inst: Inst) -> int:
    return _put(code, inst, "OpCooperativeMatrixLengthKHR", [code.declarations.type_id(inst.args[0].type)])


def allow_float_atomic(binary: Binary, op: Op, bit_size: int) -> None:
    if op is ops.ATOMIC_ADD:
        require_named(binary, _ADDING_CAPABILITIES[bit_size])
        if binary.source_version == UNSET:
            binary.extend("SPV_EXT_shader_atomic_float_add")  # which has the instruction, whatever the width
    elif op is ops.ATOMIC_MIN or op is ops.ATOMIC_MAX:
        require_named(binary, f"AtomicFloat{bit_size}MinMaxEXT")


_WRITERS: Final[dict[Op, Callable[[Code, Inst], int]]] = {
    ops.DEREF: _pointer_cast,
    ops.ADDRESS_OF: _pointer_cast,
    ops.DEBUG_PRINTF: _debug_printf,
    ops.INTEGER_DOT: _integer_dot,
    ops.COOPERATIVE_CONVERT: _cooperative_convert,
    ops.COOPERATIVE_LENGTH: _cooperative_length,
}
