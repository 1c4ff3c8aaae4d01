"""Reads a descriptor heap, which is an untyped variable, as one typed array for each thing that it is taken for.

The declarations that describe the heap, and the pointers that have no type yet, are set aside. What uses them looks
back at their definitions, and any use but those here is refused.
"""

from __future__ import annotations

from typing import Final

from shadeloom.ir import ops
from shadeloom.ir.builder import pointee_of
from shadeloom.ir.module import Variable
from shadeloom.spirv.binary import Instruction
from shadeloom.spirv.reader.body import Body
from shadeloom.spirv.tables import decorations, enums, opcodes
from shadeloom.types.core import U32, UNSIZED, Space, Type, Value, array
from shadeloom.types.decorations import IN_HEAP, MEMORY_FLAGS, Decorations

_SET_ASIDE: Final = (opcodes.TYPE_UNTYPED_POINTER_KHR, opcodes.TYPE_BUFFER_EXT, opcodes.CONSTANT_SIZE_OF_EXT)
_HEAPS: Final = ("ResourceHeapEXT", "SamplerHeapEXT")


def describes_heap(body: Body, inst: Instruction) -> bool:
    """Of an instruction outside the functions."""
    if inst.opcode == opcodes.UNTYPED_VARIABLE_KHR:
        return body.annotations.of(inst).decorations.builtin in _HEAPS
    if inst.opcode != opcodes.TYPE_RUNTIME_ARRAY:
        return inst.opcode in _SET_ASIDE
    for decoration in (inst.notes and inst.notes.unmodelled) or []:
        if decoration.words[1] == decorations.ARRAY_STRIDE_ID_EXT:
            stride = body.context.definitions.get(decoration.words[2])
            if stride and stride.opcode == opcodes.CONSTANT_SIZE_OF_EXT and stride.words[2] == inst.words[1]:
                return True
    return False


def lift_heap_use(body: Body, inst: Instruction) -> Value | None:
    context, words = body.context, inst.words
    value: Value | None = None
    if inst.opcode == opcodes.BUFFER_POINTER_EXT:
        if inst.type_id not in context.set_aside:
            value = _buffer(body, inst, context.definition(inst.type_id, opcodes.TYPE_POINTER, "a pointer").words[2])
    elif inst.opcode == opcodes.UNTYPED_ARRAY_LENGTH_KHR:
        return body.emit(ops.ARRAY_LENGTH, U32, [_typed(body, words[3], words[2])], (words[4],))
    elif words[2] not in context.set_aside:
        value = body.access([_typed(body, words[3], words[2]), *body.values_from(inst, 4)])
    else:
        descriptor = context.definition(words[2], opcodes.TYPE_RUNTIME_ARRAY, "an array of descriptors").words[1]
        if descriptor not in context.set_aside:
            value = _pick(body, inst, Space.LOOSE, context.type(descriptor), 0)
    if value is None:
        context.set_aside.add(inst.result_id)
    else:
        inst.as_value = value
    return None


def _typed(body: Body, id: int, type_id: int) -> Value:
    """An untyped pointer as an address of that type."""
    context = body.context
    if id in context.set_aside:
        return _buffer(body, context.definition(id, opcodes.BUFFER_POINTER_EXT, "a pointer to a buffer"), type_id)
    address = body.address(id)
    if pointee_of(address).plain is not context.type(type_id):
        context.refuse("this release cannot take what a pointer points to for another type")
    return address


def _buffer(body: Body, inst: Instruction, block_id: int) -> Value:
    """`inst` is an OpBufferPointerEXT."""
    context = body.context
    access = context.definition(inst.words[2], opcodes.UNTYPED_ACCESS_CHAIN_KHR, "a pointer into a heap")
    descriptors = context.definition(access.words[2], opcodes.TYPE_RUNTIME_ARRAY, "an array of descriptors")
    descriptor = context.definition(descriptors.words[1], opcodes.TYPE_BUFFER_EXT, "a buffer's descriptor")
    space = Space.UNIFORM if descriptor.words[1] == enums.STORAGE_CLASS_UNIFORM else Space.STORAGE
    flags = body.annotations.of(inst).decorations.flags & MEMORY_FLAGS
    return _pick(body, access, space, body.types.block(block_id), flags)


def _pick(body: Body, access: Instruction, space: Space, element: Type, flags: int) -> Value:
    """The address that an access to the heap gives, if it is taken for an array of `element`."""
    context = body.context
    heap = context.definition(access.words[3], opcodes.UNTYPED_VARIABLE_KHR, "a heap")
    if len(access.words) != 5 or (space is Space.LOOSE and not element.contains_opaque):
        context.refuse("this release can only take a descriptor heap for an array of descriptors")
    key = (space, element, flags)
    if key not in body.heaps:
        name = f"{heap.name or 'heap'}{len(body.heaps)}"
        body.heaps[key] = Variable(name, space, array(element, UNSIZED), Decorations(flags | IN_HEAP), heap.pos)
        context.module.variables.append(body.heaps[key])
    return body.access([body.heaps[key], body.value(access.words[4])])
