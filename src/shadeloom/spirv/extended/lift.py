"""Lifts instructions to the ops that belong to features.

SPIR-V allows more than these ops say, such as a scope that is specialised. An instruction that does not fit its op
raises Mismatch here, and is then carried as a foreign one.
"""

from __future__ import annotations

from typing import Final

from shadeloom.ir import ops
from shadeloom.ir.op import Op
from shadeloom.ir.signatures import result_type
from shadeloom.ir.signatures.operands import Mismatch
from shadeloom.ir.signatures.rows import named_type, parse_signature
from shadeloom.spirv.binary import Instruction, string_at
from shadeloom.spirv.extended.op_table import OpRow, rows_by_instruction
from shadeloom.spirv.extended.write import DEBUG_PRINTF_NUMBER, DEBUG_PRINTF_SET
from shadeloom.spirv.reader.arithmetic import CONVERSIONS
from shadeloom.spirv.reader.body import Body, integers_like
from shadeloom.spirv.tables import opcodes
from shadeloom.spirv.writer.values import conversion_opcode
from shadeloom.types.constants import Constant
from shadeloom.types.core import U32, VOID, CooperativeMatrix, Kind, Type, Value
from shadeloom.types.foreign import MEMORY_ACCESS

_DOTS: Final = {"S": (Kind.INT, Kind.INT), "U": (Kind.UINT, Kind.UINT), "SU": (Kind.INT, Kind.UINT)}


def lift_or_carry(body: Body, inst: Instruction, foreign_op: Op = ops.FOREIGN) -> Value:
    insts = body.builder.region.insts
    start = len(insts)
    try:
        return _lift(body, inst)
    except Mismatch:
        del insts[start:]
    return body.carry(inst, foreign_op)


def _lift(body: Body, inst: Instruction) -> Value:
    name = inst.row.name
    type = body.result_type(inst) if inst.row.has_type else VOID
    words = inst.words[2:] if inst.row.has_type else inst.words
    row = rows_by_instruction(body.context.module.spirv_version).get(name)
    if row is not None:
        return _lift_row(body, inst, row, type, words)
    if name.removesuffix("AccSat").endswith("Dot") and name != "OpDot":
        return _integer_dot(body, name, type, words)
    if inst.opcode == opcodes.CONVERT_U_TO_PTR or inst.opcode == opcodes.CONVERT_PTR_TO_U:
        return body.emit(ops.BITCAST, type, [body.value(words[0])])
    if inst.opcode == opcodes.COOPERATIVE_MATRIX_LENGTH_KHR:
        any_matrix = body.emit(ops.UNDEF, body.context.type(words[0]), [])
        return body.cast(body.emit(ops.COOPERATIVE_LENGTH, U32, [any_matrix]), type)
    if inst.opcode in CONVERSIONS:
        return _cooperative_convert(body, inst, type)
    if inst.set_name == DEBUG_PRINTF_SET and words[1] == DEBUG_PRINTF_NUMBER and len(words) > 2:
        format = body.context.definition(words[2], opcodes.STRING, "a string")
        text = string_at(format.words, 1).encode("utf-8", "replace")
        return body.emit(ops.DEBUG_PRINTF, VOID, [body.value(id) for id in words[3:]], tuple(text))
    raise Mismatch(f"the IR has no op for {name}")


def _lift_row(body: Body, inst: Instruction, row: OpRow, type: Type, words: list[int]) -> Value:
    op = row.op
    ids, literals = _split_operands(body, row.letters, words)
    args = [_operand(body, op, position, id) for position, id in enumerate(ids)]
    working = type
    if op.signature:
        working = named_type(parse_signature(op)[2]) or type
    if len(row.names) > 1 and args[0].type.is_integer and row.name_for(args) != inst.row.name:
        args[0] = body.cast_to_kind(args[0], Kind.UINT if args[0].type.kind is Kind.INT else Kind.INT)
        working = args[0].type
    result_type(op, args, literals, working)  # some operands must be constants, which a check by types cannot tell
    if row.name_for(args) != inst.row.name:
        raise Mismatch(f"it does not work on {args[0].type.name}")
    lifted = body.add(op, working, args, literals)
    if row.letters.endswith("M") and any(words[len(ids) :]):
        lifted.foreign = (body.context.item(MEMORY_ACCESS, inst, len(inst.words) - len(words) + len(ids)),)
    return body.cast(lifted, type)


def _split_operands(body: Body, letters: str, words: list[int]) -> tuple[list[int], tuple[int, ...]]:
    """The ids of the op's operands, and its literals."""
    ids: list[int] = []
    literals: list[int] = []
    for position, letter in enumerate(letters):
        if letter == "*":
            ids += words[position:]
        elif letter == "_":
            ids += words[position : position + 1]
        elif letter == "#":
            literals.append(words[position] if position < len(words) else 0)
        elif letter == "$":
            literals.append(_constant(body, words[position]))
        elif letter == "S" and _constant(body, words[position]) != ops.SCOPE_SUBGROUP:
            raise Mismatch("its scope is not a subgroup")
    return ids, tuple(literals)


def _constant(body: Body, id: int) -> int:
    value = body.value(id)
    if not (isinstance(value, Constant) and value.type.is_scalar and value.type.is_integer):
        raise Mismatch("an operand is not a plain constant")
    return value.integer


def _operand(body: Body, op: Op, position: int, id: int) -> Value:
    """As an address where the op takes one, and with the signedness that it names."""
    patterns = parse_signature(op)[0] if op.signature else []
    pattern = patterns[position].removesuffix("?") if position < len(patterns) else ""
    if pattern in ("ptr", "query") or (position == 0 and op in (ops.COOPERATIVE_LOAD, ops.COOPERATIVE_STORE)):
        return body.address(id)
    value = body.any_value(id)
    wanted = named_type(pattern)
    return value if wanted is None else body.cast(value, wanted)


def _integer_dot(body: Body, name: str, type: Type, words: list[int]) -> Value:
    kinds = _DOTS.get(name.removeprefix("Op").partition("Dot")[0])
    if kinds is None:
        raise Mismatch(f"the IR has no op for {name}")
    args = [body.cast_to_kind(body.value(id), kind) for id, kind in zip(words, kinds, strict=False)]
    working = integers_like(type, kinds[0])
    if name.endswith("AccSat"):
        args.append(body.cast(body.value(words[2]), working))
    return body.cast(body.emit(ops.INTEGER_DOT, working, args), type)


def _cooperative_convert(body: Body, inst: Instruction, type: Type) -> Value:
    value = body.value(inst.words[2])
    source = value.type
    if not (isinstance(source, CooperativeMatrix) and isinstance(type, CooperativeMatrix)):
        raise Mismatch("it converts no cooperative matrix")
    if conversion_opcode(source.element, type.element) != inst.opcode:
        raise Mismatch("its types have another signedness than it takes them for")
    return body.emit(ops.COOPERATIVE_CONVERT, type, [value])
