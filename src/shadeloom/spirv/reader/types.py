"""Reads types.

In SPIR-V a layout is part of a type wherever the type is used; in the IR, only behind a pointer to a buffer. So each id
has a plain type, and a laid-out one on demand. Producers declare a struct once for each layout, and once without any:
those that agree in all else get the same plain type, and values pass between them with no conversion.

A pointer type's plain form is the reference, or else the foreign type, that it has as a value. As an address, it gets
its type from its base.
"""

from __future__ import annotations

from typing import Final, final

from shadeloom.diagnostics.limits import MAX_NESTING
from shadeloom.ir.builder import is_constant
from shadeloom.ir.module import SpecOp, default_of
from shadeloom.spirv.binary import Instruction
from shadeloom.spirv.numbering import FLOAT_ENCODINGS, STORAGE_CLASSES
from shadeloom.spirv.reader.annotations import Annotations, Notes
from shadeloom.spirv.reader.context import Context, enumerant_name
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
from shadeloom.types.foreign import Foreign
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
        self._notes: dict[int, Notes] = {}  # of arrays and structs
        self._member_notes: dict[int, list[Notes]] = {}
        self._twins: dict[tuple[object, ...], Struct] = {}
        self._laid_out: dict[int, Struct] = {}

    def read(self, inst: Instruction) -> None:
        context = self.context
        if inst.opcode == opcodes.TYPE_FORWARD_POINTER:
            self._forward_pointer(inst.words[0])
        elif inst.opcode != opcodes.TYPE_FUNCTION:
            type = self._plain(inst)
            if type.depth > MAX_NESTING:
                context.report.limit(inst.pos, f"types nest deeper than the limit of {MAX_NESTING}")
            context.types[inst.result_id] = type

    def _plain(self, inst: Instruction) -> Type:
        opcode = inst.opcode
        if opcode == opcodes.TYPE_POINTER:
            return self._pointer_as_value(inst)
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
        if opcode == opcodes.TYPE_IMAGE and inst.words[2] == enums.DIM_TILE_IMAGE_DATA_EXT:
            for attachment, scalar in ATTACHMENTS.items():
                if scalar is self.context.type(inst.words[1]):
                    return attachment
        if opcode == opcodes.TYPE_IMAGE or opcode == opcodes.TYPE_SAMPLED_IMAGE:
            return self._textures.read(inst) or self._foreign(inst)
        if opcode == opcodes.TYPE_UNTYPED_POINTER_KHR or not inst.result_id:
            self.context.refuse(f"this release cannot read {inst.row.name}")
        return self._foreign(inst)

    def _foreign(self, inst: Instruction) -> Type:
        type = ForeignType(inst.row.name)
        item = self.context.item(inst.row.name, inst, 1)
        type.foreign = (item, *self.annotations.of(inst.result_id).decorations.foreign)
        return type

    def _cooperative_matrix(self, inst: Instruction) -> Type:
        element = self.context.type(inst.words[1])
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
        part, count = self.context.type(inst.words[1]), inst.words[2]
        if inst.opcode == opcodes.TYPE_MATRIX:
            if not (part.is_vector and part.kind is Kind.FLOAT and 2 <= count <= 4):
                self.context.fail("a matrix has two to four columns, which are vectors of floats")
            return matrix(part.scalar, count, part.rows)
        if part.is_scalar and 2 <= count <= (LONGEST_VECTOR if "LongVectorEXT" in self.context.capabilities else 4):
            return vector(part, count)
        if part.kind is not Kind.FOREIGN and not (part.is_scalar and "LongVectorEXT" in self.context.capabilities):
            self.context.fail("a vector has two to four components, which are scalars")
        return self._foreign(inst)

    def _part(self, id: int) -> Type:
        type = self.context.type(id)
        if type is VOID:
            self.context.fail("an array or a struct cannot hold void")
        return type

    def _array(self, inst: Instruction) -> Type:
        context = self.context
        element = self._part(inst.words[1])
        notes = self._notes[inst.result_id] = self.annotations.of(inst.result_id)
        if notes.decorations.foreign:
            context.refuse(f"this release cannot keep {notes.decorations.foreign[0].name} on an array type")
        if inst.opcode == opcodes.TYPE_RUNTIME_ARRAY:
            return array(element, UNSIZED)
        length = context.value(inst.words[2])
        if not (is_constant(length) and length.type.is_scalar and length.type.is_integer):
            context.fail("the length of an array must be a constant integer")
        default = default_of(length)
        if default is None:
            context.refuse("this release cannot work out the length of this array")
        if default.integer < 1 and not isinstance(length, SpecOp):
            context.fail(f"the length of an array must be positive, not {default.integer}")
        return array(element, default.integer, 0, length if isinstance(length, Specialized) else None)

    def _struct(self, inst: Instruction) -> Type:
        id = inst.result_id
        notes = self._notes[id] = self.annotations.of(id)
        members = self._member_notes[id] = []
        is_in_stage = id in self._in_stage_variables
        is_unique = is_in_stage
        fields: list[Field] = []
        key: list[object] = [self.annotations.name(id)]
        for index in range(len(inst.words) - 1):
            member = self.annotations.of_member(id, index)
            members.append(member)
            name = self.annotations.member_names.get((id, index), "")
            field = Field(name, self._part(inst.words[index + 1]), None, _plain_decorations(member, is_in_stage))
            fields.append(field)
            key += [name, field.type, field.decorations.flags]
            is_unique = is_unique or len(field.decorations.foreign) > 0 or field.decorations.builtin != ""
        struct = Struct(self.annotations.name(id), fields)
        # A value that is loaded from a buffer is no block, unless nothing else could hold its members.
        has_layout = not is_in_stage and (not members or members[0].offset != UNSET)
        struct.is_block = (notes.is_block and not has_layout) or struct.contents & HAS_UNSIZED != 0
        if not has_layout:
            struct.foreign = notes.decorations.foreign
        if is_unique or struct.is_block or struct.foreign:
            return struct
        return self._twins.setdefault(tuple(key), struct)

    def _forward_pointer(self, id: int) -> None:
        declared = self.context.definition(id, opcodes.TYPE_POINTER, "a pointer type")
        if declared.words[1] != enums.STORAGE_CLASS_PHYSICAL_STORAGE_BUFFER:
            self.context.fail("only a pointer into PhysicalStorageBuffer can be declared ahead")
        if id not in self.context.types:
            self.context.definition(declared.words[2], opcodes.TYPE_STRUCT, "a struct")
            self.context.types[id] = Reference(self.annotations.name(declared.words[2]))

    def _pointer_as_value(self, inst: Instruction) -> Type:
        if inst.words[1] == enums.STORAGE_CLASS_PHYSICAL_STORAGE_BUFFER:
            return self._reference(inst)
        type = ForeignType(POINTER_TYPE)
        items = [Foreign(POINTER_TYPE, [inst.words[1], self.address(inst.result_id).pointee])]
        if inst.result_id in self.annotations.decorated:
            notes = self.annotations.of(inst.result_id)
            items += notes.decorations.foreign
            if notes.array_stride:
                items.append(Foreign("ArrayStride", [notes.array_stride]))
        type.foreign = tuple(items)
        return type

    def _reference(self, inst: Instruction) -> Type:
        pointee = self.address(inst.result_id).pointee
        reference = self.context.types.get(inst.result_id) or Reference(pointee.name)
        assert isinstance(reference, Reference)
        notes = self.annotations.of(inst.result_id)
        if notes.decorations.foreign:
            self.context.refuse(f"this release cannot keep {notes.decorations.foreign[0].name} on a pointer type")
        reference.pointee = pointee
        reference.stride = notes.array_stride
        return reference

    def address(self, id: int) -> Pointer:
        """What a pointer type means where no base says more: for a variable, or for a pointer that was a value."""
        context = self.context
        words = context.definition(id, opcodes.TYPE_POINTER, "a pointer type").words
        space = _SPACES.get(words[1])
        if space is None:
            context.refuse(f"this release cannot read the storage class {enumerant_name('StorageClass', words[1])}")
        plain = context.type(words[2])
        if space is Space.COUNTER and without_arrays(plain) is U32:
            return pointer(space, arrayed_like(ATOMIC_UINT, plain))
        if space not in BUFFER_SPACES and space is not Space.WORKGROUP:
            return pointer(space, plain)
        inner = self._innermost(words[2])
        notes = self._notes.get(inner)
        if notes is None or not notes.is_block:
            return pointer(space, plain if space is Space.WORKGROUP else self._with_layout(words[2], None))
        if space is Space.PHYSICAL:
            return pointer(space, self._with_layout(words[2], None))
        is_storage = space is Space.UNIFORM and notes.is_buffer_block
        return pointer(Space.STORAGE if is_storage else space, arrayed_like(self._with_layout(inner, None), plain))

    def block(self, id: int) -> Type:
        self.context.type(self.context.definition(id, opcodes.TYPE_STRUCT, "a block").result_id)
        return self._with_layout(id, None)

    def describes(self, id: int, address: Pointer) -> bool:
        """Whether a pointer type can be that of an address, as far as it says what the address does."""
        declared = self.context.definition(id, opcodes.TYPE_POINTER, "a pointer type").words
        is_old_storage = address.space is Space.STORAGE and declared[1] == enums.STORAGE_CLASS_UNIFORM
        is_local_handle = address.space is Space.LOOSE and declared[1] == enums.STORAGE_CLASS_FUNCTION
        if declared[1] != STORAGE_CLASSES[address.space] and not is_old_storage and not is_local_handle:
            return False
        return address.space is Space.COUNTER or address.pointee.plain is self.context.type(declared[2])

    def _innermost(self, id: int) -> int:
        while isinstance(self.context.types[id], Array):
            id = self.context.definitions[id].words[1]
        return id

    def _with_layout(self, id: int, member: Notes | None) -> Type:
        """`member` is the one that holds it, which says how matrices are laid out."""
        plain = self.context.types[id]
        if isinstance(plain, Matrix) and member is not None and member.matrix_stride:
            return matrix(plain.scalar, plain.columns, plain.rows, member.matrix_stride, member.row_major)
        if isinstance(plain, Array):
            element = self._with_layout(self.context.definitions[id].words[1], member)
            return plain.with_element(element, self._notes[id].array_stride)
        if not isinstance(plain, Struct):
            return plain
        if id not in self._laid_out:
            self._laid_out[id] = self._struct_with_layout(id, plain)
        return self._laid_out[id]

    def _struct_with_layout(self, id: int, plain: Struct) -> Struct:
        notes = self._notes[id]
        if not plain.fields and not notes.is_block:
            return plain
        words = self.context.definitions[id].words
        fields: list[Field] = []
        for index, member in enumerate(self._member_notes[id]):
            if member.offset == UNSET:
                self.context.fail(f"member {index} of %{id} is in a buffer, so it needs an Offset")
            type = self._with_layout(words[index + 1], member)
            fields.append(Field(plain.fields[index].name, type, member.offset, member.decorations))
        struct = Struct(plain.name, fields, notes.is_block or plain.is_block, plain)
        struct.foreign = notes.decorations.foreign
        return struct


def is_pointer_value(type: Type) -> bool:
    """Whether it is the plain form of a pointer type."""
    return isinstance(type, Reference) or (isinstance(type, ForeignType) and type.name == POINTER_TYPE)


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
        opcode, words = inst.opcode, inst.words
        if opcode == opcodes.TYPE_POINTER:
            if words[1] == enums.STORAGE_CLASS_INPUT or words[1] == enums.STORAGE_CLASS_OUTPUT:
                found.add(words[2])
        elif (opcode == opcodes.TYPE_ARRAY or opcode == opcodes.TYPE_STRUCT) and words[0] in found:
            found.update(words[1:])
    return found
