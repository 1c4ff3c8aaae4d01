"""Finds a way to declare a laid-out type so that a target's own rules give every number its offset.

The IR's offsets and strides are arbitrary, but a text target calculates them from the types. Where the two disagree:

    a gap                           a padding member, or a size on the member before it
    a stride that is too long       the element grows padding; a scalar or vector gets a struct around it first
    a vector without enough room    a packed vector, or else an array of scalars
    a matrix with another stride    an array of columns
    a row-major matrix              its transpose
    members out of order            sorted by offset

A type that needs none of this stays the very same type.
"""

from __future__ import annotations

from typing import Final, final

from shadeloom.ir.module import Inst, Variable
from shadeloom.types.core import U8, U16, U32, Array, Field, Matrix, Struct, Type, array, matrix, vector
from shadeloom.types.decorations import Decorations
from shadeloom.types.layouts import round_up

_ANY_ALIGNMENT: Final = 32  # nothing asks for more
_ANY_ROOM: Final = 1 << 64


@final
class LayoutRules:
    """How a target's layout differs from std430.

    `rounding`: arrays, structs and matrices have their alignment, and so their strides, raised to this.
    `demanded`: nothing is raised, but arrays and structs must start on a multiple of this and keep whole multiples
    to themselves. `packed_vectors`: a vector of three is as large as one of four, and each vector has a packed twin
    that is aligned as its scalar is. `member_sizes`: a member can state its size.
    """

    def __init__(
        self, *, rounding: int = 1, demanded: int = 1, packed_vectors: bool = False, member_sizes: bool = False
    ) -> None:
        self.rounding = rounding
        self.demanded = demanded
        self.packed_vectors = packed_vectors
        self.member_sizes = member_sizes


STD140: Final = LayoutRules(rounding=16)
STD430: Final = LayoutRules()
METAL: Final = LayoutRules(packed_vectors=True)
WGSL_UNIFORM: Final = LayoutRules(demanded=16, member_sizes=True)
WGSL_STORAGE: Final = LayoutRules(member_sizes=True)


@final
class Form:
    """How the laid-out type `original` is declared: as `stored`, which has that size and alignment in the target.

    An array, or a vector or matrix that became one, has one of `parts`. A struct has one for each original member, and
    `members` says where each went. A wrapper or a transposed matrix has the form of what is inside.
    """

    def __init__(self, original: Type, stored: Type, size: int, alignment: int) -> None:
        self.original = original
        self.stored = stored
        self.size = size
        self.alignment = alignment
        self.parts: list[Form] = []
        self.members: list[int] = []
        self.is_packed = False
        self.is_wrapper = False
        self.is_transposed = False

    @property
    def is_changed(self) -> bool:
        return self.stored is not self.original or self.is_packed


@final
class Padding:
    """What a printer must add to members. Notes go by a member's decorations, which passes hand on with it.

    `failed` has the buffers that have no form under their rules. They are left as they were.
    """

    def __init__(self) -> None:
        self.packed: set[Decorations] = set()
        self.sizes: dict[Decorations, int] = {}
        self.failed: list[Variable] = []
        self.failed_derefs: list[Inst] = []

    def is_packed(self, field: Field) -> bool:
        """Whether the member must be declared as a packed vector. No swizzle is stored to one."""
        return field.decorations in self.packed

    def stated_size(self, field: Field) -> int | None:
        """The size that the member must state, if any."""
        return self.sizes.get(field.decorations)


@final
class Forms:
    """The forms under one set of rules. None means that there is no such form."""

    def __init__(self, rules: LayoutRules, notes: Padding) -> None:
        self._rules = rules
        self._notes = notes
        self._known: dict[tuple[Type, int, int], Form | None] = {}
        self._stretched: dict[tuple[Form, int], Form | None] = {}

    def of(self, type: Type, alignment: int = _ANY_ALIGNMENT, room: int = _ANY_ROOM) -> Form | None:
        """The plainest form that asks for no more than this alignment, and takes no more than this room."""
        form = self._attempt(type, _ANY_ALIGNMENT, _ANY_ROOM)
        while form is not None and not self._fits(form, alignment, room):
            form = self._attempt(type, alignment, room) if alignment else None
            if form is not None and not self._fits(form, alignment, room):
                alignment //= 2
        return form

    def _fits(self, form: Form, alignment: int, room: int) -> bool:
        demanded = self._rules.demanded if form.stored.depth else 1
        return max(form.alignment, demanded) <= alignment and round_up(form.size, demanded) <= room

    def _attempt(self, type: Type, alignment: int, room: int) -> Form | None:
        key = (type, alignment, room)
        if key not in self._known:
            if isinstance(type, Struct):
                self._known[key] = self._struct(type, alignment, room)
            elif isinstance(type, Array):
                self._known[key] = self._array(type, type, alignment)
            elif isinstance(type, Matrix):
                self._known[key] = self._matrix(type, alignment, room)
            else:
                self._known[key] = self._vector(type, alignment, room) if type.components else None
        return self._known[key]

    def _vector(self, type: Type, alignment: int, room: int) -> Form | None:
        unit = type.bit_size // 8
        padded = unit * (4 if type.rows == 3 else type.rows)
        form = Form(type, type, padded if self._rules.packed_vectors else unit * type.rows, padded)
        if type.is_scalar or self._fits(form, alignment, room):
            return form
        if not self._rules.packed_vectors:
            return self._array(type, array(type.scalar, type.rows, unit), alignment)
        form = Form(type, type, unit * type.rows, unit)
        form.is_packed = True
        return form

    def _matrix(self, type: Matrix, alignment: int, room: int) -> Form | None:
        if type.row_major:
            inside = self._attempt(matrix(type.scalar, type.rows, type.columns, type.stride), alignment, room)
            if inside is None:
                return None
            form = Form(type, inside.stored, inside.size, inside.alignment)
            form.parts = [inside]
            form.is_transposed = True
            return form
        stride = max(type.bit_size // 8 * (4 if type.rows == 3 else type.rows), self._rules.rounding)
        form = Form(type, type, stride * type.columns, stride)
        if stride == type.stride and self._fits(form, alignment, room):
            return form
        return self._array(type, array(type.column, type.columns, type.stride), alignment)

    def _array(self, original: Type, shape: Array, alignment: int) -> Form | None:
        stride = shape.stride
        if stride % self._rules.rounding or stride % self._rules.demanded:
            return None
        element = self.of(shape.element, _alignment_at(stride, alignment), stride)
        if element is None:
            return None
        alignment = max(element.alignment, self._rules.rounding)
        if element.is_packed or round_up(element.size, alignment) != stride:
            if (element, stride) not in self._stretched:
                self._stretched[element, stride] = self._stretch(element, stride)
            element = self._stretched[element, stride]
            if element is None:
                return None
        form = Form(original, shape.with_element(element.stored, stride), stride * shape.length, alignment)
        form.parts = [element]
        return form

    def _stretch(self, element: Form, stride: int) -> Form | None:
        """The element as a struct that is `stride` bytes long."""
        type = element.original
        if isinstance(type, Struct):
            return self._assemble(type, element.parts, stride)
        name = ("Packed_" if element.size == stride else "Padded_") + type.name.partition("[")[0]
        wrapper = self._assemble(Struct(name, [Field("value", type, 0)]), [element], stride)
        if wrapper is not None:
            wrapper.original = type
            wrapper.is_wrapper = True
        return wrapper

    def _struct(self, struct: Struct, alignment: int, room: int) -> Form | None:
        offsets = sorted([field.offset or 0 for field in struct.fields])
        ends = dict(zip(offsets, [*offsets[1:], room], strict=False))
        parts: list[Form] = []
        for field in struct.fields:
            offset = field.offset or 0
            part = self.of(field.type, _alignment_at(offset, alignment), ends[offset] - offset)
            if part is None:
                return None
            parts.append(part)
        return self._assemble(struct, parts, 0)

    def _assemble(self, struct: Struct, parts: list[Form], size: int) -> Form | None:
        """A struct of these parts. `size` is what it must be, or 0 if any will do."""
        order = sorted([(field.offset or 0, index) for index, field in enumerate(struct.fields)])
        members = _Members(self._rules, self._notes, _unused_name(struct))
        places = [0] * len(parts)
        for offset, index in order:
            if not members.reach(offset, parts[index].alignment):
                return None
            places[index] = len(members.fields)
            members.add(struct.fields[index], parts[index])
        if size and not members.reach(size, members.alignment):
            return None
        stored = struct
        if members.is_changed or places != list(range(len(parts))):
            plain = [Field(field.name, field.type.plain, None, field.decorations) for field in members.fields]
            name = struct.name if struct.is_block or struct.plain is struct else f"Padded_{struct.name}"
            stored = Struct(name, members.fields, struct.is_block, Struct(name, plain, struct.is_block))
        form = Form(struct, stored, round_up(members.end, members.alignment), members.alignment)
        form.parts = parts
        form.members = places
        return form


def _unused_name(struct: Struct) -> str:
    """For padding, which must not make a member of the source's change its name."""
    name = "padding"
    while any(field.name.startswith(name) for field in struct.fields):
        name = f"more_{name}"
    return name


def _alignment_at(offset: int, alignment: int) -> int:
    """What is left of an alignment that many bytes further on."""
    return min(offset & -offset, alignment) if offset else alignment


@final
class _Members:
    """The members of a struct that is being put together, in order of offset."""

    def __init__(self, rules: LayoutRules, notes: Padding, padding_name: str) -> None:
        self._rules = rules
        self._notes = notes
        self._padding_name = padding_name
        self.fields: list[Field] = []
        self.end = 0
        self.alignment = rules.rounding
        self.is_changed = False

    def add(self, field: Field, form: Form) -> None:
        decorations = field.decorations.copy()
        if form.is_packed:
            self._notes.packed.add(decorations)
        self.fields.append(Field(field.name, form.stored, field.offset, decorations))
        self.end = (field.offset or 0) + form.size
        self.alignment = max(self.alignment, form.alignment)
        self.is_changed = self.is_changed or form.is_changed

    def reach(self, offset: int, alignment: int) -> bool:
        """Pad until something of that alignment would come at that offset. Says whether that could be done."""
        while round_up(self.end, alignment) < offset:
            self.is_changed = True
            if self._rules.member_sizes and self.fields:
                last = self.fields[-1]
                self._notes.sizes[last.decorations] = offset - (last.offset or 0)
                self.end = offset
            else:
                self._pad(offset - self.end)
        return round_up(self.end, alignment) == offset

    def _pad(self, gap: int) -> None:
        """Add one member that fills as much of the gap as it can."""
        rules = self._rules
        element: Type = U32
        if (self.end | gap) & 3:
            element = U8 if (self.end | gap) & 1 else U16
        elif rules.rounding > 4 and gap >= 16 and self.end % 16 == 0:
            element = vector(U32, 4)
        stride = element.bit_size // 8 * element.rows
        count = gap // stride if stride >= rules.rounding and not rules.member_sizes else 1
        type = element if count == 1 else array(element, count, stride)
        self.fields.append(Field(self._padding_name, type, self.end))
        self.end += stride * count
        self.alignment = max(self.alignment, stride)
