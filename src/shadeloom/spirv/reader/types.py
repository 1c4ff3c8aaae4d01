"""Reads types.

In SPIR-V a layout is part of a type wherever the type is used; in the IR, only behind a pointer to a buffer. So each id
has a plain type, and a laid-out one on demand. Producers declare a struct once for each layout, and once without any:
those that agree in all else get the same plain type, and values pass between them with no conversion.

A pointer type's plain form is the reference, or else the foreign type, that it has as a value. As an address, it gets
its type from its base.
"""

from __future__ import annotations

from typing import Final, final

from shadeloom._native import i64
from shadeloom.diagnostics.limits import MAX_NESTING
from shadeloom.ir.builder import is_constant
from shadeloom.ir.module import SpecOp, default_of
from shadeloom.spirv.binary import Instruction
from shadeloom.spirv.grammar import enumerant
from shadeloom.spirv.numbering import FLOAT_ENCODINGS, STORAGE_CLASSES
from shadeloom.spirv.reader.annotations import Annotations, members_of
from shadeloom.spirv.reader.context import Context
from shadeloom.spirv.reader.notes import Notes
from shadeloom.spirv.reader.textures import Textures
from shadeloom.spirv.tables import enums, opcodes
from shadeloom.types.constants import Constant
from shadeloom.types.core import (
    ACCELERATION_STRUCTURE,
    ATOMIC_UINT,
    BOOL,
    BUFFER_SPACES,
    HAS_UNSIZED,
    LONGEST_VECTOR,
    POINTER_TYPE,
    RAY_QUERY,
    SCALARS,
    U32,
    UNSIZED,
    VOID,
    Array,
    Field,
    ForeignType,
    Kind,
    Matrix,
    Pointer,
    Reference,
    Space,
    Specialized,
    Struct,
    Type,
    array,
    arrayed_like,
    cooperative_matrix,
    matrix,
    pointer,
    vector,
    without_arrays,
)
from shadeloom.types.decorations import RELAXED, UNSET, Decorations
from shadeloom.types.opaque import ATTACHMENTS, SAMPLER

_SPACES: Final = {number: space for space, number in STORAGE_CLASSES.items()}
_NUMBERS: Final = {(scalar.kind, scalar.bit_size): scalar for scalar in SCALARS}


@final
class Types:
    def __init__(self, context: Context, annotations: Annotations, declarations: list[Instruction]) -> None:
        self.context = context
        self.annotations = annotations
        self._textures = Textures(context)
        self._in_stage_variables = _stage_types(declarations)
        self._twins: dict[tuple[object, ...], Struct] = {}
        self._laid_out: dict[Instruction, Struct] = {}

    def read(self, inst: Instruction) -> None:
        context = self.context
        if inst.opcode == opcodes.TYPE_FORWARD_POINTER:
            self._forward_pointer(inst.word(0))
        elif inst.opcode != opcodes.TYPE_FUNCTION:
            type = self._plain(inst)
            if type.depth > MAX_NESTING:
                context.report.limit(inst.pos, f"types nest deeper than the limit of {MAX_NESTING}")
            inst.as_type = type

    def _plain(self, inst: Instruction) -> Type:
        opcode = inst.opcode
        if opcode == opcodes.TYPE_POINTER:
            return self._pointer(inst)
        if opcode == opcodes.TYPE_VOID:
            return VOID
        if opcode == opcodes.TYPE_BOOL:
            return BOOL
        if opcode == opcodes.TYPE_INT or opcode == opcodes.TYPE_FLOAT:
            return self._number(inst)
        if opcode == opcodes.TYPE_VECTOR or opcode == opcodes.TYPE_MATRIX:
            return self._vector_or_matrix(inst)
        if opcode == opcodes.TYPE_ARRAY or opcode == opcodes.TYPE_RUNTIME_ARRAY:
            return self._array(inst)
        if opcode == opcodes.TYPE_STRUCT:
            return self._struct(inst)
        if opcode == opcodes.TYPE_SAMPLER:
            return SAMPLER
        if opcode == opcodes.TYPE_ACCELERATION_STRUCTURE_KHR:
            return ACCELERATION_STRUCTURE
        if opcode == opcodes.TYPE_RAY_QUERY_KHR:
            return RAY_QUERY
        if opcode == opcodes.TYPE_COOPERATIVE_MATRIX_KHR:
            return self._cooperative_matrix(inst)
        if opcode == opcodes.TYPE_IMAGE and inst.word(2) == enums.DIM_TILE_IMAGE_DATA_EXT:
            for attachment, scalar in ATTACHMENTS.items():
                if scalar is self.context.type(inst.word(1)):
                    return attachment
        if opcode == opcodes.TYPE_IMAGE or opcode == opcodes.TYPE_SAMPLED_IMAGE:
            return self._textures.read(inst) or self._foreign(inst)
        if opcode == opcodes.TYPE_UNTYPED_POINTER_KHR or not inst.result_id:
            self.context.refuse(f"this release cannot read {inst.row.name}")
        return self._foreign(inst)

    def _foreign(self, inst: Instruction) -> Type:
        type = ForeignType(inst.row.name)
        item = self.context.item(inst.row.name, inst, 1)
        type.foreign = (item, *self.annotations.of(inst).decorations.foreign)
        return type

    def _cooperative_matrix(self, inst: Instruction) -> Type:
        element = self.context.type(inst.word(1))
        shape: list[int | Specialized] = []
        for id in inst.words[2:]:
            size = self.context.value(id)
            if size.type.is_scalar and size.type.is_integer:
                if isinstance(size, Constant) and size.integer >= 0:
                    shape.append(size.integer)
                elif isinstance(size, Specialized):
                    shape.append(size)
        is_modelled = element.is_scalar and element.is_numeric and len(shape) == 4
        return cooperative_matrix(element, tuple(shape)) if is_modelled else self._foreign(inst)

    def _number(self, inst: Instruction) -> Type:
        words = inst.words
        if inst.opcode == opcodes.TYPE_FLOAT and len(words) > 2:
            for encoded, encoding in FLOAT_ENCODINGS.items():
                if words[1] == encoded.bit_size and words[2] == encoding:
                    return encoded
            return self._foreign(inst)
        kind = Kind.FLOAT if inst.opcode == opcodes.TYPE_FLOAT else Kind.INT if words[2] else Kind.UINT
        found = _NUMBERS.get((kind, words[1]))
        if found is None:
            self.context.fail(f"shaders have no numbers of {words[1]} bits")
        return found

    def _vector_or_matrix(self, inst: Instruction) -> Type:
        part, count = self.context.type(inst.word(1)), inst.word(2)
        if inst.opcode == opcodes.TYPE_MATRIX:
            if not (part.is_vector and part.kind is Kind.FLOAT and 2 <= count <= 4):
                self.context.fail("a matrix has two to four columns, which are vectors of floats")
            return matrix(part.scalar, count, part.rows)
        longest = LONGEST_VECTOR if count > 4 and "LongVectorEXT" in self.context.capabilities else 4
        if part.is_scalar and 2 <= count <= longest:
            return vector(part, count)
        if part.kind is not Kind.FOREIGN and not (part.is_scalar and "LongVectorEXT" in self.context.capabilities):
            self.context.fail("a vector has two to four components, which are scalars")
        return self._foreign(inst)

    def _part(self, id: i64) -> Type:
        type = self.context.type(id)
        if type is VOID:
            self.context.fail("an array or a struct cannot hold void")
        return type

    def _array(self, inst: Instruction) -> Type:
        context = self.context
        element = self._part(inst.word(1))
        notes = self.annotations.of(inst)
        if notes.decorations.foreign:
            context.refuse(f"this release cannot keep {notes.decorations.foreign[0].name} on an array type")
        if inst.opcode == opcodes.TYPE_RUNTIME_ARRAY:
            return array(element, UNSIZED)
        length = context.value(inst.word(2))
        if not (is_constant(length) and length.type.is_scalar and length.type.is_integer):
            context.fail("the length of an array must be a constant integer")
        default = default_of(length)
        if default is None:
            context.refuse("this release cannot work out the length of this array")
        if default.integer < 1 and not isinstance(length, SpecOp):
            context.fail(f"the length of an array must be positive, not {default.integer}")
        return array(element, default.integer, 0, length if isinstance(length, Specialized) else None)

    def _struct(self, inst: Instruction) -> Type:
        notes = self.annotations.of(inst)
        members = members_of(inst)
        is_in_stage = inst.result_id in self._in_stage_variables
        is_unique = is_in_stage
        fields: list[Field] = []
        for index, member in enumerate(members):
            self.annotations.make_items(member)
            type = self._part(inst.word(index + 1))
            field = Field(member.member_name, type, None, _plain_decorations(member, is_in_stage))
            fields.append(field)
            is_unique = is_unique or len(field.decorations.foreign) > 0 or field.decorations.builtin != ""
        struct = Struct(inst.name, fields)
        # A value that is loaded from a buffer is no block, unless nothing else could hold its members.
        has_layout = not is_in_stage and (not members or members[0].offset != UNSET)
        struct.is_block = (notes.is_block and not has_layout) or struct.contents & HAS_UNSIZED != 0
        if not has_layout:
            struct.foreign = notes.decorations.foreign
        if is_unique or struct.is_block or struct.foreign:
            return struct
        return self._twins.setdefault(_twin_key(struct), struct)

    def _forward_pointer(self, id: int) -> None:
        declared = self.context.definition(id, opcodes.TYPE_POINTER, "a pointer type")
        if declared.words[1] != enums.STORAGE_CLASS_PHYSICAL_STORAGE_BUFFER:
            self.context.fail("only a pointer into PhysicalStorageBuffer can be declared ahead")
        if declared.as_type is None:
            declared.as_type = Reference(
                self.context.definition(declared.word(2), opcodes.TYPE_STRUCT, "a struct").name
            )

    def _pointer(self, inst: Instruction) -> Type:
        if inst.word(1) == enums.STORAGE_CLASS_PHYSICAL_STORAGE_BUFFER:
            return self._reference(inst)
        address = self._address(inst)
        if inst.notes is not None:
            self.annotations.make_items(inst.notes)
        return address

    def _reference(self, inst: Instruction) -> Type:
        pointee = self._address(inst).pointee
        reference = inst.as_type or Reference(pointee.name)
        assert isinstance(reference, Reference)
        notes = self.annotations.of(inst)
        if notes.decorations.foreign:
            self.context.refuse(f"this release cannot keep {notes.decorations.foreign[0].name} on a pointer type")
        reference.pointee = pointee
        reference.stride = notes.array_stride
        return reference

    def address(self, id: i64) -> Pointer:
        """What a pointer type means where no base says more: for a variable, or for a pointer that was a value."""
        inst = self.context.definition(id, opcodes.TYPE_POINTER, "a pointer type")
        type = inst.as_type
        return type if isinstance(type, Pointer) else self._address(inst)

    def _address(self, inst: Instruction) -> Pointer:
        context = self.context
        space = _SPACES.get(inst.word(1))
        if space is None:
            context.refuse(f"this release cannot read the storage class {enumerant('StorageClass', inst.word(1)).name}")
        plain = context.type(inst.word(2))
        if space is Space.COUNTER and without_arrays(plain) is U32:
            return pointer(space, arrayed_like(ATOMIC_UINT, plain))
        if plain.components or (space not in BUFFER_SPACES and space is not Space.WORKGROUP):
            return pointer(space, plain)
        pointee = inner = context.known(inst.word(2))
        while isinstance(inner.as_type, Array):
            inner = context.known(inner.word(1))
        notes = inner.notes
        if inner.opcode != opcodes.TYPE_STRUCT or notes is None or not notes.is_block:
            return pointer(space, plain if space is Space.WORKGROUP else self._with_layout(pointee, None))
        if space is Space.PHYSICAL:
            return pointer(space, self._with_layout(pointee, None))
        is_storage = space is Space.UNIFORM and notes.is_buffer_block
        return pointer(Space.STORAGE if is_storage else space, arrayed_like(self._with_layout(inner, None), plain))

    def block(self, id: i64) -> Type:
        return self._with_layout(self.context.definition(id, opcodes.TYPE_STRUCT, "a block"), None)

    def describes(self, id: i64, address: Pointer) -> bool:
        """Whether a pointer type can be that of an address, as far as it says what the address does."""
        declared = self.context.definition(id, opcodes.TYPE_POINTER, "a pointer type")
        storage_class = declared.word(1)
        is_old_storage = address.space is Space.STORAGE and storage_class == enums.STORAGE_CLASS_UNIFORM
        is_local_handle = address.space is Space.LOOSE and storage_class == enums.STORAGE_CLASS_FUNCTION
        if storage_class != STORAGE_CLASSES[address.space] and not is_old_storage and not is_local_handle:
            return False
        return address.space is Space.COUNTER or address.pointee.plain is self.context.type(declared.word(2))

    def _with_layout(self, inst: Instruction, member: Notes | None) -> Type:
        """`member` is the one that holds it, which says how matrices are laid out."""
        plain = self.context.type(inst.result_id)
        if isinstance(plain, Matrix) and member is not None and member.matrix_stride:
            return matrix(plain.scalar, plain.columns, plain.rows, member.matrix_stride, member.row_major)
        if isinstance(plain, Array):
            element = self._with_layout(self.context.known(inst.word(1)), member)
            return plain.with_element(element, self.annotations.of(inst).array_stride)
        if not isinstance(plain, Struct):
            return plain
        if inst not in self._laid_out:
            self._laid_out[inst] = self._struct_with_layout(inst, plain)
        return self._laid_out[inst]

    def _struct_with_layout(self, inst: Instruction, plain: Struct) -> Struct:
        notes = self.annotations.of(inst)
        if not plain.fields and not notes.is_block:
            return plain
        fields: list[Field] = []
        for index, member in enumerate(members_of(inst)):
            if member.offset == UNSET:
                self.context.fail(f"member {index} of %{inst.result_id} is in a buffer, so it needs an Offset")
            type = self._with_layout(self.context.known(inst.word(index + 1)), member)
            fields.append(Field(plain.fields[index].name, type, member.offset, member.decorations))
        struct = Struct(plain.name, fields, notes.is_block or plain.is_block, plain)
        struct.foreign = notes.decorations.foreign
        return struct


def is_pointer_value(type: Type) -> bool:
    """Whether it is the plain form of a pointer type."""
    return isinstance(type, Reference) or (isinstance(type, ForeignType) and type.name == POINTER_TYPE)


def _twin_key(struct: Struct) -> tuple[object, ...]:
    key: list[object] = [struct.name]
    for field in struct.fields:
        key.append(field.name)
        key.append(field.type)
        key.append(field.decorations.flags)
    return tuple(key)


def _plain_decorations(member: Notes, is_in_stage: bool) -> Decorations:
    if member.offset == UNSET:
        return member.decorations
    if not is_in_stage:
        return Decorations(member.decorations.flags & RELAXED)
    captured = member.decorations.copy()
    captured.xfb_offset = member.offset
    return captured


def _stage_types(declarations: list[Instruction]) -> set[int]:
    """The types that inputs and outputs are made of. In those, an Offset is for transform feedback."""
    found: set[int] = set()
    for inst in reversed(declarations):
        opcode = inst.opcode
        if opcode == opcodes.TYPE_POINTER:
            if inst.word(1) == enums.STORAGE_CLASS_INPUT or inst.word(1) == enums.STORAGE_CLASS_OUTPUT:
                found.add(inst.word(2))
        elif (opcode == opcodes.TYPE_ARRAY or opcode == opcodes.TYPE_STRUCT) and inst.result_id in found:
            found.update(inst.words[1:])
    return found
