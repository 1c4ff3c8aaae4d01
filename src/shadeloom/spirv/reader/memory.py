"""Lifts variables, pointers, calls, atomics and barriers."""

from __future__ import annotations

from typing import Final

from shadeloom._native import i64
from shadeloom.ir import ops
from shadeloom.ir.builder import pointee_of
from shadeloom.ir.module import Function, Inst, Parameter
from shadeloom.ir.op import Op
from shadeloom.ir.pointers import root_of
from shadeloom.ir.signatures import Mismatch
from shadeloom.ir.signatures.memory import ATOMIC_SPACES
from shadeloom.spirv.binary import Instruction
from shadeloom.spirv.reader.body import Body
from shadeloom.spirv.tables import enums, opcodes
from shadeloom.types.constants import Constant, constant
from shadeloom.types.core import ATOMIC_UINT, BOOL, U32, VOID, Kind, Pointer, Space, Value
from shadeloom.types.decorations import NONUNIFORM
from shadeloom.types.foreign import MEMORY_ACCESS, Items

# Each with its op, and the numbers that it must point to if that matters.
ATOMICS: Final[dict[int, tuple[Op, Kind | None]]] = {
    opcodes.ATOMIC_LOAD: (ops.ATOMIC_LOAD, None),
    opcodes.ATOMIC_STORE: (ops.ATOMIC_STORE, None),
    opcodes.ATOMIC_EXCHANGE: (ops.ATOMIC_EXCHANGE, None),
    opcodes.ATOMIC_COMPARE_EXCHANGE: (ops.ATOMIC_COMPARE_EXCHANGE, None),
    opcodes.ATOMIC_I_INCREMENT: (ops.ATOMIC_ADD, None),
    opcodes.ATOMIC_I_DECREMENT: (ops.ATOMIC_SUB, None),
    opcodes.ATOMIC_I_ADD: (ops.ATOMIC_ADD, None),
    opcodes.ATOMIC_I_SUB: (ops.ATOMIC_SUB, None),
    opcodes.ATOMIC_S_MIN: (ops.ATOMIC_MIN, Kind.INT),
    opcodes.ATOMIC_U_MIN: (ops.ATOMIC_MIN, Kind.UINT),
    opcodes.ATOMIC_S_MAX: (ops.ATOMIC_MAX, Kind.INT),
    opcodes.ATOMIC_U_MAX: (ops.ATOMIC_MAX, Kind.UINT),
    opcodes.ATOMIC_AND: (ops.ATOMIC_AND, None),
    opcodes.ATOMIC_OR: (ops.ATOMIC_OR, None),
    opcodes.ATOMIC_XOR: (ops.ATOMIC_XOR, None),
    opcodes.ATOMIC_F_ADD_EXT: (ops.ATOMIC_ADD, Kind.FLOAT),
    opcodes.ATOMIC_F_MIN_EXT: (ops.ATOMIC_MIN, Kind.FLOAT),
    opcodes.ATOMIC_F_MAX_EXT: (ops.ATOMIC_MAX, Kind.FLOAT),
}
VOTES: Final = {
    opcodes.SUBGROUP_ANY_KHR: ops.VOTE_ANY,
    opcodes.SUBGROUP_ALL_KHR: ops.VOTE_ALL,
    opcodes.SUBGROUP_ALL_EQUAL_KHR: ops.VOTE_EQUAL,
    opcodes.GROUP_NON_UNIFORM_ANY: ops.VOTE_ANY,
    opcodes.GROUP_NON_UNIFORM_ALL: ops.VOTE_ALL,
    opcodes.GROUP_NON_UNIFORM_ALL_EQUAL: ops.VOTE_EQUAL,
}


def lift_variable(body: Body, inst: Instruction) -> Value | None:
    type = body.types.address(inst.type_id)
    if inst.word(2) != enums.STORAGE_CLASS_FUNCTION or body.home != body.first_home:
        raise Mismatch("a function's variables are in the Function storage class, and in its first block")
    if type.pointee is VOID:
        return None  # legal, and of no use
    if type.pointee.contains_opaque:
        body.unset_handles.add(inst.result_id)
        return None
    variable = body.emit(ops.VAR, type, [])
    if inst.size > 3:
        args = [variable, body.value(inst.word(3))]
        body.check(ops.STORE, VOID, args, ())
        body.builder.add(ops.STORE, VOID, args)
    return variable


def lift_load(body: Body, inst: Instruction) -> Value | None:
    loaded = load_from(body, inst, body.address(inst.word(2)))
    if inst.size > 3 and isinstance(loaded, Inst):
        loaded.foreign = _memory_access(body, inst, 3)
    return loaded


def load_from(body: Body, inst: Instruction, address: Value) -> Value | None:
    type = body.result_type(inst)
    if type.depth and type.contains_opaque and pointee_of(address) is type:
        body.held[inst.result_id] = address
        return None
    return body.emit(ops.LOAD, type, [address])


def lift_store(body: Body, inst: Instruction) -> Value | None:
    target = inst.word(0)
    if body.unset_handles and target in body.unset_handles:
        body.unset_handles.remove(target)
        variable = body.context.known(target)
        variable.as_value = _origin(body, inst.word(1))
        variable.home = body.home
    else:
        _store(body, inst, body.address(target), body.value(inst.word(1)))
    return None


def _store(body: Body, inst: Instruction, address: Value, value: Value) -> None:
    if value.type.contains_opaque:
        body.context.refuse("this release can store an image or a sampler only in a local variable, and only once")
    args = [address, value]
    body.check(ops.STORE, VOID, args, ())
    store = body.builder.add(ops.STORE, VOID, args)
    if inst.size > 2:
        store.foreign = _memory_access(body, inst, 2)


def _memory_access(body: Body, inst: Instruction, start: int) -> Items:
    return (body.context.item(MEMORY_ACCESS, inst, start),) if inst.words[start] else ()


def lift_copy_memory(body: Body, inst: Instruction) -> Value | None:
    target, source = body.address(inst.word(0)), body.address(inst.word(1))
    if any(inst.words[2:]):
        if pointee_of(target) is not pointee_of(source):
            body.context.refuse("this release cannot copy between layouts with memory operands")
        return body.carry(inst)
    _store(body, inst, target, body.emit(ops.LOAD, pointee_of(source).plain, [source]))
    return None


def lift_access(body: Body, inst: Instruction) -> Value | None:
    base = body.address(inst.word(2))
    args = [base]
    for index in range(3, inst.size):
        args.append(body.value(inst.word(index)))
    result = body.access(args)
    if result is base and body.builder.flags & NONUNIFORM:
        return body.mark_nonuniform(base)
    return result


def lift_array_length(body: Body, inst: Instruction) -> Value | None:
    address = body.address(inst.word(2))
    type = address.type
    if body.result_type(inst) is not U32 or (
        isinstance(type, Pointer) and type.space is not Space.STORAGE and type.space is not Space.PHYSICAL
    ):
        return body.carry(inst)
    return body.emit(ops.ARRAY_LENGTH, U32, [address], (inst.word(3),))


def lift_call(body: Body, inst: Instruction) -> Value | None:
    callee = body.context.global_value(inst.word(2))
    if not isinstance(callee, Function):
        body.context.wrong_id(inst.word(2), "a function")
    if inst.size - 3 != len(callee.parameters):
        raise Mismatch(f"the function takes {len(callee.parameters)} arguments, not {inst.size - 3}")
    args: list[Value] = [callee]
    for index, parameter in enumerate(callee.parameters):
        args.append(_argument(body, inst.word(3 + index), parameter))
    return body.emit(ops.CALL, callee.type, args)


def _argument(body: Body, id: i64, parameter: Parameter) -> Value:
    """What is opaque is passed by pointer, even where SPIR-V passes its value."""
    if not isinstance(parameter.type, Pointer):
        return body.value(id)
    if body.holder(id) is not None or body.any_value(id).type.contains_opaque:
        return _origin(body, id)
    address = body.address(id)
    if not _has_known_origin(address):
        body.context.refuse("this release cannot pass this pointer to a function")
    body.passes_parts = body.passes_parts or (isinstance(address, Inst) and address.op is ops.ACCESS)
    return address


def _origin(body: Body, id: int) -> Value:
    """The pointer that something opaque was loaded from."""
    holder = body.holder(id)
    if holder is not None:
        return holder
    value = body.any_value(id)
    if not value.type.contains_opaque:
        raise Mismatch(f"{value.type.name} stands where an image or a sampler is needed")
    is_nonuniform = False
    while isinstance(value, Inst) and (value.op is ops.COPY or value.op is ops.LOAD):
        is_nonuniform = is_nonuniform or value.flags & NONUNIFORM != 0
        value = value.args[0]
    if not isinstance(value.type, Pointer) or not _has_known_origin(value):
        body.context.refuse("this release can store or pass an image or a sampler only as it was loaded")
    return body.mark_nonuniform(value) if is_nonuniform else value


def _has_known_origin(address: Value) -> bool:
    root = root_of(address)
    return not isinstance(root, Inst) or root.op is ops.VAR


def _ordering(body: Body, ids: list[int], scope_count: int) -> tuple[int, ...] | None:
    """The scopes and then the memory semantics that the ids give, unless the IR cannot state them."""
    numbers: list[int] = []
    is_modelled = True
    for id in ids:
        value = body.value(id)
        if not (value.type.is_scalar and value.type.is_integer):
            raise Mismatch(f"scopes and memory semantics are integers, not {value.type.name}")
        number = value.integer if isinstance(value, Constant) else -1
        if len(numbers) < scope_count:
            is_modelled = is_modelled and ops.SCOPE_DEVICE <= number <= ops.SCOPE_SHADER_CALL
        else:
            is_modelled = is_modelled and not number & ~(ops.ORDERINGS | ops.MEMORY_KINDS | ops.MEMORY_MODEL_SEMANTICS)
        numbers.append(number)
    return tuple(numbers) if is_modelled else None


def lift_barrier(body: Body, inst: Instruction) -> Value | None:
    literals = _ordering(body, inst.words, inst.size - 1)
    if literals is None:
        return body.carry(inst)
    op = ops.CONTROL_BARRIER if inst.opcode == opcodes.CONTROL_BARRIER else ops.MEMORY_BARRIER
    return body.emit(op, VOID, [], literals)


def lift_atomic(body: Body, inst: Instruction) -> Value | None:
    op, kind = ATOMICS[inst.opcode]
    words = inst.words[2:] if inst.result_id else inst.words
    end = 4 if op is ops.ATOMIC_COMPARE_EXCHANGE else 3
    address = body.address(words[0])
    target = address.type
    assert isinstance(target, Pointer)
    type = U32 if target.pointee is ATOMIC_UINT else target.pointee
    if type.is_vector and kind is Kind.FLOAT:
        return body.carry(inst)
    if not (type.is_scalar and type.is_numeric):
        raise Mismatch(f"it works on a number, not on {type.name}")
    literals = _ordering(body, words[1:end], 1)
    if literals is None or target.space not in ATOMIC_SPACES or (kind is not None and type.kind is not kind):
        return body.carry(inst)
    if type.kind is Kind.FLOAT and kind is None and op not in (ops.ATOMIC_LOAD, ops.ATOMIC_STORE, ops.ATOMIC_EXCHANGE):
        raise Mismatch(f"it works on an integer, not on {type.name}")
    args = [address, *[body.value(id) for id in reversed(words[end:])]]
    if inst.opcode == opcodes.ATOMIC_I_INCREMENT or inst.opcode == opcodes.ATOMIC_I_DECREMENT:
        args.append(constant(type, 1))
    widest_scope = ops.SCOPE_WORKGROUP if target.space is Space.WORKGROUP else ops.SCOPE_DEVICE
    is_plain = literals[0] <= widest_scope and not any(literals[1:])
    return body.emit(op, type if inst.result_id else VOID, args, () if is_plain else literals)


def lift_vote(body: Body, inst: Instruction) -> Value | None:
    """Only the spelling that the writer has for this version is lifted, so that no capability is added."""
    has_scope = inst.size == 4
    value = body.value(inst.words[-1])
    if value.type is not BOOL:
        from shadeloom.spirv.extended.lift import lift_or_carry

        return lift_or_carry(body, inst)
    if has_scope != (body.context.module.spirv_version >= 3):
        return body.carry(inst)
    if has_scope and _ordering(body, [inst.word(2)], 1) != (ops.SCOPE_SUBGROUP,):
        return body.carry(inst)
    return body.emit(VOTES[inst.opcode], BOOL, [value])


def lift_emit(body: Body, inst: Instruction) -> Value | None:
    is_vertex = inst.opcode == opcodes.EMIT_VERTEX or inst.opcode == opcodes.EMIT_STREAM_VERTEX
    return body.emit(ops.EMIT_VERTEX if is_vertex else ops.END_PRIMITIVE, VOID, body.values_from(inst, 0))
