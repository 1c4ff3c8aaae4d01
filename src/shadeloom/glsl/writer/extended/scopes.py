"""Scopes and memory semantics: as the arguments of atomics and barriers, and as the qualifiers of memory."""

from __future__ import annotations

from typing import Final

from shadeloom.glsl.features import gate
from shadeloom.glsl.writer.calls import call_by_name
from shadeloom.glsl.writer.extended.tables import constant_name, mask_name, overloads_of, parameter_types
from shadeloom.glsl.writer.target import Target
from shadeloom.ir import ops
from shadeloom.ir.builder import Builder, pointee_of
from shadeloom.ir.feature_survey import SCOPE_COUNTS
from shadeloom.ir.module import WORKGROUP_STAGES, Inst, Module, Variable
from shadeloom.ir.pointers import root_of
from shadeloom.ir.walk import instructions
from shadeloom.types.constants import Constant
from shadeloom.types.core import VOID, Space, Struct, Type, Value, without_arrays
from shadeloom.types.decorations import (
    COHERENT,
    DEVICE_COHERENT,
    MEMORY_FLAGS,
    NONPRIVATE,
    NONTEMPORAL,
    VOLATILE,
)
from shadeloom.types.foreign import MEMORY_ACCESS, Foreign

_SCOPED_CALLS: Final = gate("KHR_memory_scope_semantics")
_NONTEMPORAL: Final = gate("EXT_nontemporal_keyword")
_STORAGES: Final = ops.BUFFER_MEMORY | ops.WORKGROUP_MEMORY | ops.IMAGE_MEMORY | ops.OUTPUT_MEMORY
_ACQUIRING: Final = ops.ACQUIRE | ops.MAKE_VISIBLE
_RELEASING: Final = ops.RELEASE | ops.MAKE_AVAILABLE
# The qualifier that serves for each bit of an access's operands.
_OPERAND_FLAGS: Final = {0x1: VOLATILE, 0x4: NONTEMPORAL, 0x8: COHERENT, 0x10: COHERENT, 0x20: NONPRIVATE}


def scoped_atomic(builder: Builder, target: Target, inst: Inst, args: list[Value]) -> Value:
    """`args` are those of the plain function: the memory, or an image and a place in it, and then the values."""
    op = ops.ATOMIC_ADD if inst.op is ops.ATOMIC_SUB else inst.op
    scope, *semantics = inst.literals or (ops.SCOPE_QUEUE_FAMILY if target.has_memory_model else ops.SCOPE_DEVICE, 0)
    allowed = [~_RELEASING if op is ops.ATOMIC_LOAD else ~_ACQUIRING if op is ops.ATOMIC_STORE else -1, ~_RELEASING]
    words = [constant_name("gl_Scope", scope)]
    for each, mask in zip(semantics, allowed, strict=False):
        words += _ordering(each, mask)
    types = parameter_types(args)
    for overload in overloads_of(op):
        if "scope" in overload.roles and overload.params[: overload.roles.index("scope")] == types:
            target.need(overload.gate, inst.pos, f"'{overload.name}'")
            target.need(_SCOPED_CALLS, inst.pos, f"'{overload.name}' with a scope")
            return call_by_name(builder, target, overload.name, inst.type, args, op.effects, words)
    target.refuse(inst.pos, f"'{op.name}' on '{pointee_of(inst.args[0]).name}'")
    return builder.add(ops.UNDEF, inst.type, [])


def scoped_barrier(builder: Builder, target: Target, inst: Inst) -> Value:
    """A function of its own if there is one, such as `subgroupBarrier`, and else one that takes the numbers."""
    scopes, semantics = inst.literals[: SCOPE_COUNTS[inst.op]], inst.literals[-1]
    candidates = overloads_of(inst.op)
    plain = [each for each in candidates if each.literals == inst.literals and target.offers(each.gate)]
    if not plain and not target.vulkan and set(scopes) == {ops.SCOPE_SUBGROUP}:
        plain = [each for each in candidates if each.literals][:1]  # the first row orders all memory
    overload = plain[0] if plain else next(each for each in candidates if "scope" in each.roles)
    if target.stage not in WORKGROUP_STAGES:
        semantics &= ~ops.WORKGROUP_MEMORY
    ordering = _ordering(semantics, -1)
    if inst.op is ops.MEMORY_BARRIER and not plain and ordering == _ordering(0, -1):
        return inst
    target.need(overload.gate, inst.pos, f"'{overload.name}'" if plain else "a barrier with this scope")
    if not plain:
        target.take(_SCOPED_CALLS)
    words = [] if plain else [*(constant_name("gl_Scope", scope) for scope in scopes), *ordering]
    return call_by_name(builder, target, overload.name, VOID, [], inst.op.effects, words)


def _ordering(semantics: int, allowed: int) -> list[str]:
    """The storage and the semantics. `allowed` leaves out acquiring or releasing, where the op cannot do that."""
    storage = semantics & _STORAGES | (ops.BUFFER_MEMORY if semantics & (ops.GLOBAL_MEMORY | ops.COUNTER_MEMORY) else 0)
    if semantics & (ops.ACQUIRE_RELEASE | ops.SEQUENTIAL):
        semantics |= ops.ACQUIRE | ops.RELEASE
    order = semantics & allowed & (_ACQUIRING | _RELEASING)
    if not storage or not order & ops.ORDERINGS:
        storage = order = 0
    if order & ops.ACQUIRE and order & ops.RELEASE:
        order ^= ops.ACQUIRE | ops.RELEASE | ops.ACQUIRE_RELEASE
    return [
        mask_name("gl_StorageSemantics", storage),
        mask_name("gl_Semantics", order | semantics & ops.VOLATILE_ATOMIC),
    ]


def qualify_memory(module: Module, target: Target, referenced: dict[Type, Variable]) -> None:
    """SPIR-V states coherence at each access. GLSL states it once, so memory gets all that any access asks for.

    `referenced` has the block of each type of reference.
    """
    asked: dict[Variable, int] = {}
    for function in module.functions:
        for inst in instructions(function.body):
            flags = inst.flags & MEMORY_FLAGS if inst.op is ops.DEREF else 0
            for item in inst.foreign:
                flags |= _operand_flags(item)
            owner = _owner(inst if inst.op is ops.DEREF else inst.args[0], referenced) if flags else None
            if owner is not None and owner.space in (Space.STORAGE, Space.PHYSICAL):
                asked[owner] = asked.get(owner, 0) | flags
    for variable, flags in asked.items():
        variable.decorations.flags |= _joined(flags, target)
    for variable in [*module.variables, *referenced.values()]:
        block = without_arrays(variable.pointee)
        members = [field.decorations for field in block.fields] if isinstance(block, Struct) else []
        if any(each.flags & NONTEMPORAL for each in (variable.decorations, *members)):
            target.need(_NONTEMPORAL, variable.pos, "'nontemporal'")


def _operand_flags(item: Foreign) -> int:
    mask = item.operands[0] if item.name == MEMORY_ACCESS else None
    if not isinstance(mask, int):
        return 0
    flags = 0
    for bit, flag in _OPERAND_FLAGS.items():
        flags |= flag if mask & bit else 0
    scopes = [each for each in item.operands if isinstance(each, Value)]
    if any(not isinstance(scope, Constant) or scope.integer == ops.SCOPE_DEVICE for scope in scopes):
        flags |= DEVICE_COHERENT
    return flags


def _joined(flags: int, target: Target) -> int:
    """Plain `coherent` serves for every scope but the device."""
    if not target.has_memory_model:
        return flags & VOLATILE | (COHERENT if flags & (COHERENT | NONPRIVATE) else 0)
    kept = COHERENT | DEVICE_COHERENT | VOLATILE | NONTEMPORAL | (0 if flags & COHERENT else NONPRIVATE)
    return flags & kept


def _owner(address: Value, referenced: dict[Type, Variable]) -> Variable | None:
    root = root_of(address)
    if isinstance(root, Inst) and root.op is ops.DEREF:
        return referenced[root.args[0].type]
    return root if isinstance(root, Variable) else None
