"""Writes one instruction that is not control flow, and the decorations that its flags ask for."""

from __future__ import annotations

from typing import Final

from shadeloom.ir import ops
from shadeloom.ir.module import Inst
from shadeloom.spirv.tables import decorations, opcodes
from shadeloom.spirv.writer import spellings
from shadeloom.spirv.writer.binary import Binary
from shadeloom.spirv.writer.code import Code
from shadeloom.spirv.writer.descriptors import mark_nonuniform, require_indexing
from shadeloom.spirv.writer.foreign import write_foreign
from shadeloom.spirv.writer.images import write_image
from shadeloom.spirv.writer.memory import write_access, write_atomic, write_load, write_memory, write_store
from shadeloom.spirv.writer.spellings import Spelling
from shadeloom.spirv.writer.values import write_value
from shadeloom.types.core import VOID, Kind
from shadeloom.types.decorations import NONUNIFORM, PRECISE, RELAXED

_CONTRACTIBLE: Final = frozenset(
    [
        *(ops.NEG, ops.ADD, ops.SUB, ops.MUL, ops.DIV, ops.REM, ops.FLOOR_MOD),
        *(ops.FMA, ops.SCALE, ops.DOT, ops.MATMUL, ops.OUTER_PRODUCT),
    ]
)


def write_instruction(code: Code, inst: Inst, spelling: Spelling) -> int:
    """Gives the result's id, or 0 if there is none."""
    form = spelling.form
    if form == spellings.LOAD:
        return write_load(code, inst)
    if form == spellings.CORE or form == spellings.EXTENDED:
        return _write_plain(code, inst, spelling)
    if form == spellings.STORE:
        write_store(code, inst)
        return 0
    if form == spellings.VALUE:
        return write_value(code, inst, spelling)
    if form == spellings.ACCESS:
        return write_access(code, inst)
    if form == spellings.MEMORY:
        return write_memory(code, inst)
    if form == spellings.IMAGE:
        return write_image(code, inst)
    if form == spellings.ATOMIC:
        return write_atomic(code, inst, spelling)
    if form == spellings.FOREIGN:
        return write_foreign(code, inst)
    if form == spellings.FEATURE:
        from shadeloom.spirv.extended.write import write_extended

        return write_extended(code, inst)
    code.binary.refuse(f"SPIR-V has no '{inst.op.name}'")
    return 0


def _write_plain(code: Code, inst: Inst, spelling: Spelling) -> int:
    args = inst.args
    opcode = spelling.opcode(args[0].type)
    if spelling.capability:
        code.binary.require(spelling.capability)
    if spelling.form == spellings.CORE:
        result = code.begin(opcode, inst.type, len(args) + len(inst.literals))
    else:
        result = code.begin(opcodes.EXT_INST, inst.type, len(args) + 2)
        code.words.append(code.binary.glsl_std())
        code.words.append(opcode)
    code.append_ids(args)
    for literal in inst.literals:
        code.words.append(literal)
    return result


def annotate_result(binary: Binary, inst: Inst) -> None:
    flags = inst.flags
    type = inst.type
    if flags & RELAXED and type is not VOID and type.kind is not Kind.BOOL:
        if type.kind is not Kind.POINTER or inst.op is ops.VAR:
            binary.decorate(inst.mark, decorations.RELAXED_PRECISION)
    if flags & PRECISE and type.kind is Kind.FLOAT and inst.op in _CONTRACTIBLE:
        binary.decorate(inst.mark, decorations.NO_CONTRACTION)
    if flags & NONUNIFORM and inst.op is not ops.VAR:
        mark_nonuniform(binary, inst.mark)
        if type.contains_opaque:
            require_indexing(binary, type, True)
