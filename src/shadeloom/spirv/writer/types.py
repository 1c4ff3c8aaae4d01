"""Declares types when they are first used.

SPIR-V forbids declaring anything but an array, a struct or a pointer twice, and the IR tells more types apart than it
does: matrices of different strides, the two kinds of sampler. So a declaration is found by its words, and only a
struct is found by its identity. A matrix's layout goes on the struct member that holds it.
"""

from __future__ import annotations

from typing import Final

from shadeloom.ir.dependencies import Node, forward_pointee, unseen_dependencies
from shadeloom.spirv.numbering import STORAGE_CLASSES
from shadeloom.spirv.tables import capabilities, decorations, enums, opcodes, rows
from shadeloom.spirv.writer.annotations import (
    STAGE_FLAGS,
    WHOLE,
    annotate_flags,
    annotate_number,
    annotate_stage_numbers,
)
from shadeloom.spirv.writer.binary import WORD_MASK, Binary
from shadeloom.spirv.writer.built_ins import member_built_in
from shadeloom.spirv.writer.items import ItemWriter
from shadeloom.types.constants import uint_constant
from shadeloom.types.core import (
    HAS_ENCODED_FLOAT,
    HAS_FOREIGN,
    HAS_REFERENCE,
    U32,
    UNSIZED,
    Array,
    Field,
    ForeignType,
    Kind,
    Matrix,
    Pointer,
    Reference,
    Scalar,
    Space,
    Struct,
    Type,
    Vector,
    pointer,
    without_arrays,
)
from shadeloom.types.decorations import MEMORY_FLAGS, RELAXED, UNSET
from shadeloom.types.opaque import Dim, Texture

_MAX_MEMBERS: Final = 16_383
_MAX_DEPTH: Final = 255
_MAY_LEAD_BACK: Final = HAS_FOREIGN | HAS_REFERENCE

_STORAGE_BUFFER_EXTENSIONS: Final = ["SPV_KHR_storage_buffer_storage_class", "SPV_KHR_variable_pointers"]

# Each with the capability that a texture of that shape needs, and then the one that a storage image does.
_DIMS: Final = {
    Dim.D1: (enums.DIM_1D, capabilities.SAMPLED1D, capabilities.IMAGE1D),
    Dim.D2: (enums.DIM_2D, capabilities.SHADER, capabilities.SHADER),
    Dim.D3: (enums.DIM_3D, capabilities.SHADER, capabilities.SHADER),
    Dim.CUBE: (enums.DIM_CUBE, capabilities.SHADER, capabilities.SHADER),
    Dim.RECT: (enums.DIM_RECT, capabilities.SAMPLED_RECT, capabilities.IMAGE_RECT),
    Dim.BUFFER: (enums.DIM_BUFFER, capabilities.SAMPLED_BUFFER, capabilities.IMAGE_BUFFER),
    Dim.EXTERNAL: (enums.DIM_2D, capabilities.SHADER, capabilities.SHADER),
    Dim.MULTISAMPLE: (enums.DIM_2D, capabilities.SHADER, capabilities.STORAGE_IMAGE_MULTISAMPLE),
    Dim.SUBPASS: (enums.DIM_SUBPASS_DATA, capabilities.SHADER, capabilities.INPUT_ATTACHMENT),
    Dim.SUBPASS_MULTISAMPLE: (enums.DIM_SUBPASS_DATA, capabilities.SHADER, capabilities.INPUT_ATTACHMENT),
}

_FLOAT_CAPABILITIES: Final = {16: capabilities.FLOAT16, 64: capabilities.FLOAT64}
_INTEGER_CAPABILITIES: Final = {8: capabilities.INT8, 16: capabilities.INT16, 64: capabilities.INT64}


class Types(ItemWriter):
    """The half of `Declarations` that declares types. An array's length needs the other half."""

    def __init__(self, binary: Binary) -> None:
        super().__init__(binary)
        self._blocks: dict[Struct, int] = {}
        self._ordered: set[Node] = set()
        self._type_ids: dict[Type, int] = {}
        self._by_words: dict[tuple[int, ...], int] = {}

    def type_id(self, type: Type) -> int:
        found = self._type_ids.get(type)
        if found is not None:
            return found
        if type.contents & _MAY_LEAD_BACK and type not in self._ordered:
            self.declare_in_order(type)
            return self.type_id(type)
        id = self._declare(type)
        self._type_ids[type] = id
        return id

    def declare_in_order(self, root: Node) -> None:
        """Declare a reference or a foreign thing after all it needs, which may be a long chain or lead back to it."""
        nodes = unseen_dependencies(root, self._ordered)
        for node in nodes:
            if isinstance(node, ForeignType) or isinstance(node, Reference):
                self.type_id(node)
            elif not isinstance(node, Type) and not node.type.contents & _MAY_LEAD_BACK:
                self.value_id(node)
        for node in nodes:
            if isinstance(node, ForeignType) and forward_pointee(node) is not None:
                self._complete_pointer(node)
            elif isinstance(node, Reference) and forward_pointee(node) is not None:
                self._define_reference(node, self.type_id(node))
        for node in nodes:
            if not isinstance(node, Type):  # only now can it be of a pointer type that was named ahead
                self.value_id(node)

    def decorate_block(self, block: Struct, decoration: int) -> None:
        if block not in self._blocks:
            self._blocks[block] = decoration
            self.binary.decorate(self.type_id(block), decoration)
        elif self._blocks[block] != decoration:
            self.binary.refuse(
                f"before SPIR-V 1.3, '{block.name}' cannot be the type of a storage buffer and of another block"
            )

    def unique_type(self, opcode: int, operands: list[int], stride: int = 0) -> int:
        """The one type that has these words. `stride` is an array's."""
        words = [opcode, stride]
        words += operands
        key = tuple(words)
        found = self._by_words.get(key)
        if found is not None:
            return found
        id = self._new_type(opcode, operands)
        self._by_words[key] = id
        if stride:
            self.binary.annotate(id, WHOLE, decorations.ARRAY_STRIDE, stride)
        return id

    def storage_class(self, space: Space) -> int:
        binary = self.binary
        if space is Space.STORAGE and binary.version < 3:
            if not any(binary.has_extension(name) for name in _STORAGE_BUFFER_EXTENSIONS):
                return enums.STORAGE_CLASS_UNIFORM
        return STORAGE_CLASSES[space]

    def has_sampler(self, type: Texture) -> bool:
        """Whether it is an OpTypeSampledImage. From SPIR-V 1.6 on, a buffer cannot be."""
        return type.kind is Kind.SAMPLED_TEXTURE and not (type.dim is Dim.BUFFER and self.binary.version >= 6)

    def image_type(self, type: Texture) -> int:
        """The OpTypeImage, without any sampler."""
        binary = self.binary
        is_storage = type.kind is Kind.IMAGE
        dim, for_texture, for_storage = _DIMS[type.dim]
        binary.require(for_storage if is_storage else for_texture)
        if type.result.bit_size == 64:
            binary.require(capabilities.INT64_IMAGE_EXT)
        if type.arrayed and type.dim is Dim.CUBE:
            binary.require(capabilities.IMAGE_CUBE_ARRAY if is_storage else capabilities.SAMPLED_CUBE_ARRAY)
        if type.arrayed and type.multisampled and is_storage:
            binary.require(capabilities.IMAGE_MS_ARRAY)
        format = binary.enumerant(rows.IMAGE_FORMATS, type.format.replace("_", ""), "format") if type.format else 0
        operands = [self.type_id(type.result), dim, 1 if type.shadow else 0, 1 if type.arrayed else 0]
        operands += [1 if type.multisampled else 0, 2 if is_storage else 1, format]
        return self.unique_type(opcodes.TYPE_IMAGE, operands)

    def _new_type(self, opcode: int, operands: list[int]) -> int:
        id = self.binary.new_id()
        operands.insert(0, id)
        self.binary.put(self.binary.globals, opcode, operands)
        return id

    def _declare(self, type: Type) -> int:
        if isinstance(type, Pointer):
            return self.unique_type(opcodes.TYPE_POINTER, [self.storage_class(type.space), self.type_id(type.pointee)])
        if isinstance(type, Scalar):
            return self._declare_scalar(type)
        if isinstance(type, Vector):
            if type.rows > 4:
                self.binary.require(capabilities.LONG_VECTOR_EXT)
            return self._new_type(opcodes.TYPE_VECTOR, [self.type_id(type.scalar), type.rows])
        if isinstance(type, Matrix):
            return self.unique_type(opcodes.TYPE_MATRIX, [self.type_id(type.column), type.columns])
        if isinstance(type, Array):
            return self._declare_array(type)
        if isinstance(type, Struct):
            return self._declare_struct(type)
        if isinstance(type, Texture):
            image = self.image_type(type)
            return self.unique_type(opcodes.TYPE_SAMPLED_IMAGE, [image]) if self.has_sampler(type) else image
        if isinstance(type, ForeignType):
            return self._declare_foreign(type)
        if isinstance(type, Reference):
            return self._declare_reference(type)
        if type.kind is Kind.SAMPLER:
            return self.unique_type(opcodes.TYPE_SAMPLER, [])
        if type.kind is Kind.ATOMIC_UINT:
            self.binary.require(capabilities.ATOMIC_STORAGE)
            return self.type_id(U32)
        return self._new_type(opcodes.TYPE_VOID, []) if type.kind is Kind.VOID else self._declare_extended(type)

    def _declare_extended(self, type: Type) -> int:
        from shadeloom.spirv.extended.types import declare_extended_type

        return declare_extended_type(self, type)

    def _declare_reference(self, type: Reference) -> int:
        from shadeloom.spirv.extended.types import allow_addresses

        allow_addresses(self.binary)
        if forward_pointee(type) is not None:
            return self._new_type(opcodes.TYPE_FORWARD_POINTER, [enums.STORAGE_CLASS_PHYSICAL_STORAGE_BUFFER])
        if not type.stride:
            return self.type_id(pointer(Space.PHYSICAL, type.pointee))
        return self._define_reference(type, self.binary.new_id())

    def _define_reference(self, type: Reference, id: int) -> int:
        """Without a stride, it also serves for the pointers that `deref` gives."""
        operands = [enums.STORAGE_CLASS_PHYSICAL_STORAGE_BUFFER, self.type_id(type.pointee)]
        self.binary.put(self.binary.globals, opcodes.TYPE_POINTER, [id, *operands])
        if type.stride:
            self.binary.annotate(id, WHOLE, decorations.ARRAY_STRIDE, type.stride)
        else:
            self._by_words.setdefault((opcodes.TYPE_POINTER, 0, *operands), id)
        block = type.pointee
        if isinstance(block, Struct) and block.is_block:
            self.decorate_block(block, decorations.BLOCK)
        return id

    def _declare_foreign(self, type: ForeignType) -> int:
        item = type.foreign[0]
        if forward_pointee(type) is not None:
            return self._new_type(opcodes.TYPE_FORWARD_POINTER, [enums.STORAGE_CLASS_PHYSICAL_STORAGE_BUFFER])
        if len(type.foreign) == 1:
            return self.unique_type(self.opcode_of(item), self.words_of(item, []))
        id = self._new_type(self.opcode_of(item), self.words_of(item, []))
        self.annotate_items(id, WHOLE, type.foreign[1:])
        return id

    def _complete_pointer(self, type: ForeignType) -> None:
        id = self.type_id(type)
        self.binary.put(self.binary.globals, opcodes.TYPE_POINTER, [id, *self.words_of(type.foreign[0], [])])
        self.annotate_items(id, WHOLE, type.foreign[1:])
        struct = forward_pointee(type)
        if struct is not None and struct.is_block:
            self.decorate_block(struct, decorations.BLOCK)

    def _declare_scalar(self, type: Scalar) -> int:
        if type.kind is Kind.BOOL:
            return self._new_type(opcodes.TYPE_BOOL, [])
        is_float = type.kind is Kind.FLOAT
        if type.contents & HAS_ENCODED_FLOAT:
            return self._declare_extended(type)
        if type.bit_size != 32 and self.binary.source_version == UNSET and type not in self.binary.only_stored:
            self.binary.require((_FLOAT_CAPABILITIES if is_float else _INTEGER_CAPABILITIES)[type.bit_size])
        if is_float:
            return self._new_type(opcodes.TYPE_FLOAT, [type.bit_size])
        return self._new_type(opcodes.TYPE_INT, [type.bit_size, 1 if type.kind is Kind.INT else 0])

    def _declare_array(self, type: Array) -> int:
        element = self.type_id(type.element)
        if type.specialized is not None:
            length = self.value_id(type.specialized)
        elif type.length == UNSIZED:
            return self.unique_type(opcodes.TYPE_RUNTIME_ARRAY, [element], type.stride)
        else:
            self.binary.check_limit(type.length, WORD_MASK, "elements in an array")
            length = self.value_id(uint_constant(type.length))
        return self.unique_type(opcodes.TYPE_ARRAY, [element, length], type.stride)

    def _declare_struct(self, type: Struct) -> int:
        binary = self.binary
        binary.check_limit(len(type.fields), _MAX_MEMBERS, "members in a struct")
        binary.check_limit(type.depth, _MAX_DEPTH, "nested types")
        id = self._new_type(opcodes.TYPE_STRUCT, [self.type_id(field.type) for field in type.fields])
        binary.name(id, type.name)
        self.annotate_items(id, WHOLE, type.foreign)
        for index, field in enumerate(type.fields):
            if field.name:
                binary.put_with_text(binary.names, opcodes.MEMBER_NAME, [id, index], field.name)
            self.annotate_items(id, index, field.decorations.foreign)
            if field.offset is not None:
                _annotate_buffer_member(binary, id, index, field, field.offset)
            else:
                _annotate_plain_member(binary, id, index, field)
        return id


def _annotate_buffer_member(binary: Binary, struct: int, index: int, field: Field, offset: int) -> None:
    binary.annotate(struct, index, decorations.OFFSET, offset)
    element = without_arrays(field.type)
    if isinstance(element, Matrix):
        binary.annotate(struct, index, decorations.ROW_MAJOR if element.row_major else decorations.COL_MAJOR)
        binary.annotate(struct, index, decorations.MATRIX_STRIDE, element.stride)
    annotate_flags(binary, struct, index, field.decorations.flags & (MEMORY_FLAGS | RELAXED))


def _annotate_plain_member(binary: Binary, struct: int, index: int, field: Field) -> None:
    given = field.decorations
    if given.builtin:
        binary.annotate(struct, index, decorations.BUILT_IN, member_built_in(binary, given.builtin))
    annotate_number(binary, struct, index, decorations.LOCATION, given.location)
    annotate_stage_numbers(binary, struct, index, given)
    annotate_flags(binary, struct, index, given.flags & (STAGE_FLAGS | RELAXED))
