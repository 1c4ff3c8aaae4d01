"""Writes pointers, loads, atomics and barriers. Each function gives the result's id, or 0 if there is none.

Vulkan wants NonUniform on the very pointer or image that an instruction takes, where GLSL marks only the index. So the
flag is handed on from an index to its access, and from there to a load of something opaque.
"""

from __future__ import annotations

from typing import Final

from shadeloom.ir import ops
from shadeloom.ir.module import Inst, Variable
from shadeloom.spirv.tables import capabilities, enums, opcodes
from shadeloom.spirv.writer.built_ins import declare_built_in
from shadeloom.spirv.writer.code import Code
from shadeloom.spirv.writer.descriptors import is_nonuniform, mark_nonuniform, require_indexing
from shadeloom.spirv.writer.spellings import Spelling
from shadeloom.types.constants import Constant
from shadeloom.types.core import (
    HAS_OPAQUE,
    HAS_STRUCT,
    I32,
    Array,
    Kind,
    Pointer,
    Space,
    Struct,
    Type,
    Value,
    part_type,
    pointer,
    without_arrays,
)
from shadeloom.types.decorations import IN_HEAP, NONUNIFORM
from shadeloom.types.foreign import MEMORY_ACCESS

_MAX_INDICES: Final = 255
_RELAXED_ORDER: Final = 0


def write_load(code: Code, inst: Inst) -> int:
    address = inst.args[0]
    contents = inst.type.contents
    if contents & HAS_OPAQUE and is_nonuniform(address):
        inst.flags |= NONUNIFORM
    if contents & HAS_STRUCT:
        _use_all_members(code, inst.type)
    if inst.foreign:
        access = code.declarations.optional_operands(inst.foreign, MEMORY_ACCESS)
        return code.compute(opcodes.LOAD, inst.type, [code.id(address), *access])
    result = code.begin(opcodes.LOAD, inst.type, 1)
    code.words.append(code.id(address))
    return result


def write_store(code: Code, inst: Inst) -> None:
    value = inst.args[1]
    if value.type.contents & HAS_STRUCT:
        _use_all_members(code, value.type)
    if inst.foreign:
        access = code.declarations.optional_operands(inst.foreign, MEMORY_ACCESS)
        code.put(opcodes.STORE, [code.id(inst.args[0]), code.id(value), *access])
    else:
        code.store(code.id(inst.args[0]), code.id(value))


def write_access(code: Code, inst: Inst) -> int:
    args = inst.args
    base = args[0].type
    assert isinstance(base, Pointer)
    if base.space is Space.INPUT or base.space is Space.OUTPUT:
        _use_members_on_path(code, base.pointee, args)
    elif base.space is not Space.FUNCTION:
        root = args[0]
        if isinstance(root, Variable) and root.decorations.flags & IN_HEAP:
            from shadeloom.spirv.extended.heaps import write_heap_access

            return _without_negatives(code, write_heap_access(code, inst, root), len(args) - 2)
        _note_descriptor(code, inst, base)
    code.binary.check_limit(len(args) - 1, _MAX_INDICES, "indices in an access")
    return _without_negatives(code, code.apply(opcodes.ACCESS_CHAIN, inst.type, args), len(args) - 1)


def _without_negatives(code: Code, access: int, index_count: int) -> int:
    """Of the access just written. A negative constant is invalid there even if it never runs, but not its bits."""
    negatives = code.declarations.negatives
    if negatives:
        words = code.words
        for place in range(len(words) - index_count, len(words)):
            if words[place] in negatives:
                words[place] = code.uint_id(negatives[words[place]])
    return access


def _note_descriptor(code: Code, inst: Inst, base: Pointer) -> None:
    args = inst.args
    space = base.space
    if is_nonuniform(args[0]):
        inst.flags |= NONUNIFORM
    is_resource = space is Space.LOOSE or (
        isinstance(args[0], Variable) and (space is Space.UNIFORM or space is Space.STORAGE)
    )
    if is_resource and isinstance(base.pointee, Array) and len(args) > 1 and not isinstance(args[1], Constant):
        if is_nonuniform(args[1]):
            inst.flags |= NONUNIFORM
        require_indexing(code.binary, base, inst.flags & NONUNIFORM != 0)


def _use_members_on_path(code: Code, type: Type, args: list[Value]) -> None:
    for position in range(1, len(args)):
        if not type.contents & HAS_STRUCT:
            return
        index = args[position]
        member = 0
        if isinstance(type, Struct) and isinstance(index, Constant):
            member = index.integer
            _use_built_in(code, type.fields[member].decorations.builtin)
        type = part_type(type, member)


def _use_all_members(code: Code, type: Type) -> None:
    block = without_arrays(type)
    if isinstance(block, Struct) and block.is_block:
        for field in block.fields:
            _use_built_in(code, field.decorations.builtin)


def _use_built_in(code: Code, name: str) -> None:
    if name:
        for stage in code.stages:
            declare_built_in(code.binary, name, stage)


def write_memory(code: Code, inst: Inst) -> int:
    op = inst.op
    literals = inst.literals
    if op is ops.VAR:
        return _variable(code, inst)
    if op is ops.STORE_SWIZZLE:
        _store_swizzle(code, inst)
    elif op is ops.CONTROL_BARRIER:
        scopes = [code.uint_id(literals[0]), code.uint_id(literals[1])]
        code.put(opcodes.CONTROL_BARRIER, [*scopes, _semantics(code, literals[2])])
    elif op is ops.MEMORY_BARRIER:
        code.put(opcodes.MEMORY_BARRIER, [code.uint_id(literals[0]), _semantics(code, literals[1])])
    elif inst.args:
        code.binary.require(capabilities.GEOMETRY_STREAMS)
        opcode = opcodes.EMIT_STREAM_VERTEX if op is ops.EMIT_VERTEX else opcodes.END_STREAM_PRIMITIVE
        code.put(opcode, [code.id(inst.args[0])])
    else:
        code.put(opcodes.EMIT_VERTEX if op is ops.EMIT_VERTEX else opcodes.END_PRIMITIVE, [])
    return 0


def _variable(code: Code, inst: Inst) -> int:
    result = code.binary.new_id()
    words = code.variables
    words.append(4 << 16 | opcodes.VARIABLE)
    words.append(code.declarations.type_id(inst.type))
    words.append(result)
    words.append(enums.STORAGE_CLASS_FUNCTION)
    return result


def _store_swizzle(code: Code, inst: Inst) -> None:
    """One shuffle where nobody else sees the vector. Elsewhere that would race with writes to the other components."""
    target = inst.args[0].type
    assert isinstance(target, Pointer)
    whole = target.pointee
    address = code.id(inst.args[0])
    value = code.id(inst.args[1])
    if target.space is Space.FUNCTION or target.space is Space.PRIVATE:
        operands = [code.compute(opcodes.LOAD, whole, [address]), value]
        operands.extend(range(whole.rows))
        for place, component in enumerate(inst.literals):
            operands[2 + component] = whole.rows + place
        code.store(address, code.compute(opcodes.VECTOR_SHUFFLE, whole, operands))
        return
    for place, component in enumerate(inst.literals):
        index = code.declarations.scalar_id(I32, component)
        part = code.compute(opcodes.ACCESS_CHAIN, pointer(target.space, whole.scalar), [address, index])
        if is_nonuniform(inst.args[0]):
            mark_nonuniform(code.binary, part)
        code.store(part, code.compute(opcodes.COMPOSITE_EXTRACT, whole.scalar, [value, place]))


def _semantics(code: Code, semantics: int) -> int:
    if semantics & ops.COUNTER_MEMORY:
        if code.binary.vulkan:
            # The counters have become members of buffers.
            semantics = semantics & ~ops.COUNTER_MEMORY | ops.BUFFER_MEMORY
        elif not code.binary.as_declared:
            code.binary.require(capabilities.ATOMIC_STORAGE)
    return code.uint_id(semantics)


def write_atomic(code: Code, inst: Inst, spelling: Spelling) -> int:
    args = inst.args
    target = args[0].type
    assert isinstance(target, Pointer)
    type = inst.type if len(args) == 1 else args[1].type
    opcode = spelling.opcode(type)
    if not opcode:
        code.binary.refuse(f"SPIR-V has no '{inst.op.name}' for {type.name}")
    if type.bit_size == 64 and type.is_integer and not code.binary.as_declared:
        code.binary.require(capabilities.INT64_ATOMICS)
    if type.kind is Kind.FLOAT:
        from shadeloom.spirv.extended.write import allow_float_atomic

        allow_float_atomic(code.binary, inst.op, type.bit_size)
    scope = ops.SCOPE_WORKGROUP if target.space is Space.WORKGROUP else ops.SCOPE_DEVICE
    ordering = inst.literals or (scope, _RELAXED_ORDER)
    operands = [code.id(args[0]), code.uint_id(ordering[0]), _semantics(code, ordering[1])]
    if target.space is Space.COUNTER and len(args) > 1:
        step = args[1]
        if (
            isinstance(step, Constant)
            and step.integer == 1
            and (inst.op is ops.ATOMIC_ADD or inst.op is ops.ATOMIC_SUB)
        ):
            opcode = opcodes.ATOMIC_I_INCREMENT if inst.op is ops.ATOMIC_ADD else opcodes.ATOMIC_I_DECREMENT
            return code.compute(opcode, inst.type, operands)
        code.binary.require(capabilities.ATOMIC_STORAGE_OPS)
    if inst.op is ops.ATOMIC_COMPARE_EXCHANGE:
        operands += [_semantics(code, ordering[-1]), code.id(args[2]), code.id(args[1])]
    elif len(args) > 1:
        operands.append(code.id(args[1]))
    if inst.op is ops.ATOMIC_STORE:
        code.put(opcode, operands)
        return 0
    return code.compute(opcode, inst.type, operands)
