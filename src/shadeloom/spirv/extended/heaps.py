"""Writes the arrays of resources that stand for a descriptor heap.

All those of samplers are one untyped variable, and all the others are another. Each use says what it takes the heap
for: an array whose stride is the size of that kind of descriptor.
"""

from __future__ import annotations

from typing import Final

from shadeloom.ir.builder import pointee_of
from shadeloom.ir.module import Inst, Variable
from shadeloom.spirv.tables import capabilities, decorations, enums, opcodes
from shadeloom.spirv.writer.annotations import WHOLE
from shadeloom.spirv.writer.code import Code
from shadeloom.spirv.writer.declarations import Declarations
from shadeloom.types.core import U32, Kind, Struct, pointer, vector, without_arrays
from shadeloom.types.opaque import Dim, Texture

_SAMPLER_HEAP: Final = 5122
_RESOURCE_HEAP: Final = 5123


def declare_heap(declarations: Declarations, variable: Variable) -> int:
    """Gives the id of the heap that the variable stands for."""
    binary = declarations.binary
    element = without_arrays(variable.pointee)
    if isinstance(element, Struct):
        declarations.decorate_block(element, decorations.BLOCK)
    built_in = _SAMPLER_HEAP if element.kind is Kind.SAMPLER else _RESOURCE_HEAP
    if built_in not in declarations.heaps:
        binary.require(capabilities.UNTYPED_POINTERS_KHR)
        binary.require(capabilities.DESCRIPTOR_HEAP_EXT)
        type = _untyped_pointer(declarations, enums.STORAGE_CLASS_UNIFORM_CONSTANT)
        id = declarations.heaps[built_in] = binary.new_id()
        binary.put(binary.globals, opcodes.UNTYPED_VARIABLE_KHR, [type, id, enums.STORAGE_CLASS_UNIFORM_CONSTANT])
        binary.annotate(id, WHOLE, decorations.BUILT_IN, built_in)
    return declarations.heaps[built_in]


def write_heap_access(code: Code, inst: Inst, heap: Variable) -> int:
    """An access whose first index picks a descriptor. The others lead into its buffer."""
    declarations = code.declarations
    element = without_arrays(heap.pointee)
    if element.contains_opaque:
        descriptor = declarations.type_id(element)
    else:
        descriptor = declarations.unique_type(opcodes.TYPE_BUFFER_EXT, [declarations.storage_class(heap.space)])
    type = _untyped_pointer(declarations, enums.STORAGE_CLASS_UNIFORM_CONSTANT)
    index = code.id(inst.args[1])
    if index in declarations.negatives:  # which is invalid even if it never runs
        index = code.uint_id(declarations.negatives[index])
    operands = [_array_of(declarations, descriptor), heap.mark, index]
    picked = code.compute_as(opcodes.UNTYPED_ACCESS_CHAIN_KHR, type, operands)
    if element.contains_opaque:
        return picked
    block = code.compute(opcodes.BUFFER_POINTER_EXT, pointer(heap.space, element), [picked])
    return code.compute(opcodes.ACCESS_CHAIN, inst.type, [block, *map(code.id, inst.args[2:])])


def write_heap_texel_pointer(code: Code, inst: Inst) -> int:
    type = _untyped_pointer(code.declarations, enums.STORAGE_CLASS_IMAGE)
    image = pointee_of(inst.args[0])
    address, coordinate, sample = map(code.id, inst.args)
    if isinstance(image, Texture) and image.dim is Dim.CUBE and image.arrayed:  # here it needs an unused component
        longer = vector(inst.args[1].type.scalar, 4)
        coordinate = code.compute(opcodes.VECTOR_SHUFFLE, longer, [coordinate, coordinate, 0, 1, 2, 2])
    operands = [code.declarations.type_id(image), address, coordinate, sample]
    return code.compute_as(opcodes.UNTYPED_IMAGE_TEXEL_POINTER_EXT, type, operands)


def _untyped_pointer(declarations: Declarations, storage_class: int) -> int:
    return declarations.unique_type(opcodes.TYPE_UNTYPED_POINTER_KHR, [storage_class])


def _array_of(declarations: Declarations, descriptor: int) -> int:
    binary = declarations.binary
    if descriptor not in declarations.heap_arrays:
        uint, size = declarations.type_id(U32), binary.new_id()
        binary.put(binary.globals, opcodes.CONSTANT_SIZE_OF_EXT, [uint, size, descriptor])
        id = declarations.heap_arrays[descriptor] = binary.new_id()
        binary.put(binary.globals, opcodes.TYPE_RUNTIME_ARRAY, [id, descriptor])
        binary.put(binary.annotations, opcodes.DECORATE_ID, [id, decorations.ARRAY_STRIDE_ID_EXT, size])
    return declarations.heap_arrays[descriptor]
