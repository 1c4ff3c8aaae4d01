"""Buffer references. In GLSL one leads only to a block, and that block is never a value.

So each type of reference gets a stand-in variable, which is laid out and declared as any other block is. What is no
struct becomes the one member of its block:

    layout(buffer_reference, buffer_reference_align = 4, std430) buffer floatRef { float value; };
"""

from __future__ import annotations

from typing import Final, final

from shadeloom.glsl.features import gate
from shadeloom.glsl.writer.target import Target
from shadeloom.ir import ops
from shadeloom.ir.builder import Builder, pointee_of
from shadeloom.ir.dependencies import Node, unseen_dependencies
from shadeloom.ir.feature_survey import references_in
from shadeloom.ir.module import Inst, Module, Variable
from shadeloom.ir.op import Op
from shadeloom.ir.pointers import chain_of
from shadeloom.passes.by_parts import rules_by_parts
from shadeloom.passes.rewrite import Rule
from shadeloom.text.intrinsics import intrinsic
from shadeloom.types.constants import Constant, constant
from shadeloom.types.core import (
    I8,
    I16,
    I32,
    I64,
    U32,
    U64,
    Array,
    Field,
    Matrix,
    Reference,
    Space,
    Struct,
    Type,
    Value,
    part_type,
    pointer,
    vector,
    without_arrays,
)
from shadeloom.types.decorations import Decorations

_CONSTRUCTOR: Final = intrinsic("{type}({0})")
_AS_VECTOR: Final = gate("EXT_buffer_reference_uvec2")
_SIGNED: Final = {8: I8, 16: I16, 32: I32, 64: I64}
_WORDS: Final = vector(U32, 2)


def referenced_blocks(module: Module, pos: int) -> dict[Type, Variable]:
    """Each stand-in has the name that the type is to have."""
    references = references_in(module)
    blocks: dict[Type, Variable] = {}
    for reference in references:
        block, name = reference.pointee, reference.name
        if not isinstance(block, Struct):
            block = Struct("", [Field("value", block, 0)], True, Struct("", [Field("value", block.plain)], True))
        if block is not reference.pointee or not block.is_block:
            name = f"{reference.name or without_arrays(reference.pointee).name}Ref"
        blocks[reference] = Variable(name or "Reference", Space.PHYSICAL, block, Decorations(), pos)
    return blocks


def step_reference(builder: Builder, inst: Inst) -> Value | None:
    """A foreign instruction can index a reference as C indexes a pointer. That becomes arithmetic on its address."""
    if inst.foreign[0].name not in ("OpPtrAccessChain", "OpInBoundsPtrAccessChain"):
        return None
    base, count, *indices = inst.args
    reference = base.type
    if not isinstance(reference, Reference) or not reference.stride:
        return None
    start = builder.add(ops.BITCAST, U64, [base])
    address = builder.binary(ops.ADD, start, _byte_offset(builder, count, reference.stride))
    if not indices and isinstance(inst.type, Reference):
        return builder.add(ops.BITCAST, inst.type, [address])
    moved = builder.add(ops.BITCAST, reference, [address])
    part = builder.access(builder.add(ops.DEREF, pointer(Space.PHYSICAL, reference.pointee), [moved]), indices)
    return builder.add(ops.ADDRESS_OF, inst.type, [part]) if isinstance(inst.type, Reference) else part


def alignment_of(reference: Reference) -> int:
    """Without a stated one, an address is only as aligned as the smallest number behind it."""
    if reference.alignment:
        return reference.alignment
    seen: set[Node] = set()
    parts = [node for node in unseen_dependencies(reference.pointee, seen) if isinstance(node, Type)]
    return min((part.bit_size // 8 for part in parts if part.bit_size >= 8), default=1)


def cast_reference(builder: Builder, target: Target, value: Value, type: Type) -> Value:
    """A `bitcast` to or from a reference. GLSL has constructors for another reference, a uint64_t and a uvec2."""
    if value.type is type:
        return value
    number = value.type if isinstance(type, Reference) else type
    if isinstance(number, Reference):
        return builder.add(_CONSTRUCTOR, type, [value])
    if number.is_vector:
        target.need(_AS_VECTOR, builder.pos, "converting between a reference and a uvec2")
    scalar = U32 if number.is_vector else U64
    if isinstance(type, Reference):
        return builder.add(_CONSTRUCTOR, type, [builder.convert(value, scalar)])
    return builder.convert(builder.add(_CONSTRUCTOR, _WORDS if number.is_vector else U64, [value]), type.scalar)


@final
class References:
    def __init__(self, target: Target, blocks: dict[Type, Variable]) -> None:
        self._target = target
        self._blocks = blocks

    def rules(self) -> dict[Op, Rule]:
        return {ops.DEREF: self._deref, ops.ADDRESS_OF: self._address_of, **rules_by_parts(_is_whole_block)}

    def _deref(self, builder: Builder, inst: Inst) -> Value | None:
        block = self._blocks[inst.args[0].type].pointee
        if block is pointee_of(inst):
            return None
        return builder.member(builder.add(ops.DEREF, pointer(Space.PHYSICAL, block), inst.args), 0)

    def _address_of(self, builder: Builder, inst: Inst) -> Value:
        root, indices = chain_of(inst.args[0])
        assert isinstance(root, Inst)
        address, type = root.args[0], pointee_of(root)
        fixed, steps = 0, []
        for index in indices:
            number = index.integer if isinstance(index, Constant) else 0
            if isinstance(type, Struct):
                fixed += type.fields[number].offset or 0
            elif isinstance(index, Constant):
                fixed += number * _stride(type)
            else:
                steps.append(_byte_offset(builder, index, _stride(type)))
            if isinstance(type, Matrix) and type.row_major:
                self._target.refuse(inst.pos, "the address of a part of a row-major matrix")
            type = part_type(type, number)
        for step in [*steps, constant(U64, fixed)] if fixed else steps:
            address = builder.binary(ops.ADD, cast_reference(builder, self._target, address, U64), step)
        return cast_reference(builder, self._target, address, inst.type)


def _byte_offset(builder: Builder, index: Value, stride: int) -> Value:
    """SPIR-V takes every index as signed."""
    signed = builder.convert(index, _SIGNED[index.type.bit_size])
    return builder.binary(ops.MUL, builder.convert(builder.convert(signed, I64), U64), constant(U64, stride))


def _stride(type: Type) -> int:
    return type.stride if isinstance(type, Array | Matrix) else type.bit_size // 8


def _is_whole_block(address: Value) -> bool:
    return isinstance(address, Inst) and address.op is ops.DEREF and isinstance(pointee_of(address), Struct)
