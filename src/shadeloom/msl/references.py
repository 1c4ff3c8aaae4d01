"""Turns buffer references into addresses, which become device pointers where they are followed.

A reference is kept as a `ulong`. It has the same bytes in a buffer, and unlike a pointer it can be chosen, cleared and
cast in any way, does not make its buffer an argument buffer, and lets no struct name itself. What it leads to may be
the memory of a bound buffer too, so from here on both are in the storage space.

Before:
    %node: ptr<physical, $Node> = deref %link
    %inner: $FloatLink = address_of (access %node, 1)
After, where that member is at 8:
    %node: ptr<storage, $Node> = deref %link
    %inner = add %link, uint64_t(8)
"""

from __future__ import annotations

from typing import Final, final

from shadeloom.ir import ops
from shadeloom.ir.builder import Builder, pointee_of
from shadeloom.ir.module import Inst, Module, SpecConstant
from shadeloom.ir.pointers import chain_of, root_of
from shadeloom.ir.walk import instructions
from shadeloom.msl.versions import Version
from shadeloom.passes.rewrite import rewrite
from shadeloom.passes.substitute import Substitution
from shadeloom.types.constants import Constant, constant
from shadeloom.types.core import (
    U64,
    Array,
    Field,
    Matrix,
    Pointer,
    Reference,
    Space,
    Struct,
    Type,
    Value,
    part_type,
    pointer,
)
from shadeloom.types.decorations import VOLATILE
from shadeloom.types.foreign import MEMORY_ACCESS

_VOLATILE_ACCESS: Final = 1


def lower_references(module: Module, version: Version) -> dict[Inst, int]:
    """Gives each `deref`, which now leads to a struct, with what its address is known to be a multiple of."""
    alignments = {
        inst: reference.alignment or 1
        for function in module.functions
        for inst in instructions(function.body)
        if inst.op is ops.DEREF and isinstance(reference := inst.args[0].type, Reference)
    }
    _Addresses().apply(module)
    wrappers: dict[Type, Struct] = {}

    def wrap(builder: Builder, inst: Inst) -> Value | None:
        """Only a member can be packed or padded."""
        version.need("2.3", inst.pos, "buffer references")
        type = pointee_of(inst)
        if isinstance(type, Struct):
            return None
        if type not in wrappers:
            name = f"Referenced_{type.name.partition('[')[0]}"
            wrappers[type] = Struct(name, [Field("value", type, 0)], False, Struct(name, [Field("value", type.plain)]))
        whole = builder.add(ops.DEREF, pointer(Space.STORAGE, wrappers[type]), inst.args)
        alignments[whole] = alignments.pop(inst)
        return builder.member(whole, 0)

    for function in module.functions:
        rewrite(function, {ops.DEREF: wrap, ops.ADDRESS_OF: _address_of, ops.BITCAST: _skip_idle_cast})
        for inst in instructions(function.body):
            _note_volatile(inst)
    return alignments


@final
class _Addresses(Substitution):
    def reference(self, old: Reference) -> Type:
        return U64

    def spec_constant(self, old: SpecConstant) -> Value:
        return old

    def instruction(self, inst: Inst) -> None:
        super().instruction(inst)
        if isinstance(inst.type, Pointer) and inst.type.space is Space.PHYSICAL:
            inst.type = pointer(Space.STORAGE, inst.type.pointee)


def _note_volatile(inst: Inst) -> None:
    """SPIR-V says it of a load or a store, and C++ of the pointer."""
    masks = [item.operands[0] for item in inst.foreign if item.name == MEMORY_ACCESS]
    if any(isinstance(mask, int) and mask & _VOLATILE_ACCESS for mask in masks):
        root = root_of(inst.args[0])
        if isinstance(root, Inst) and root.op is ops.DEREF:
            root.flags |= VOLATILE


def _skip_idle_cast(builder: Builder, inst: Inst) -> Value | None:
    return inst.args[0] if inst.args[0].type is inst.type else None


def _address_of(builder: Builder, inst: Inst) -> Value:
    root, indices = chain_of(inst.args[0])
    assert isinstance(root, Inst)
    address, whole = root.args[0], pointee_of(root)
    spread = 0  # the bytes between the components of a row-major matrix's column
    for index in indices:
        number = index.integer if isinstance(index, Constant) else 0
        offset: Value
        if isinstance(whole, Struct):
            offset = constant(U64, whole.fields[number].offset or 0)
        else:
            offset = builder.binary(ops.MUL, builder.convert(index, U64), constant(U64, spread or _stride(whole)))
        if not isinstance(offset, Constant) or offset.integer:
            address = builder.binary(ops.ADD, address, offset)
        spread = whole.stride if isinstance(whole, Matrix) and whole.row_major else 0
        whole = part_type(whole, number)
    return address


def _stride(whole: Type) -> int:
    if isinstance(whole, Array) or (isinstance(whole, Matrix) and not whole.row_major):
        return whole.stride
    return whole.bit_size // 8
