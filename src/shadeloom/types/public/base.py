"""What every type can be asked. A subclass overrides the answers that differ for it."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from typing import TYPE_CHECKING

from shadeloom.types.public.frozen import Frozen
from shadeloom.types.public.kinds import Kind, member_of

if TYPE_CHECKING:
    from shadeloom.types.public.aggregates import Field
    from shadeloom.types.public.placing import Layout, VectorRule


class Type(Frozen):
    """Any type. It is immutable, and equal to one that was made from equal arguments. `str()` gives its `name`.

    Attributes:
        name: As GLSL spells it.
        kind: What it is made of.
        bit_size: Of one component. It is 1 for a bool, 64 for a handle, and 0 for an aggregate.
        rows: The components of a vector or of a matrix's column. It is 0 for all but numbers and bools.
        columns: 1 for a scalar or vector, and 0 for all but numbers and bools.
        length: An array's elements (None if unsized), a struct's fields, a matrix's columns or a vector's components.
        stride: The bytes between elements, between columns, or between the rows of a row-major matrix. 0 is none.
        alignment: A stored alignment. 0 is none.
    """

    name: str
    kind: Kind
    bit_size = 0
    rows = 0
    columns = 0
    length: int | None = 0
    stride = 0
    alignment = 0
    row_major = False
    packed = False
    fields: tuple[Field, ...] = ()

    # Each looks at the outermost type only.
    is_void = False
    is_error = False
    is_scalar = False
    is_vector = False
    is_matrix = False
    is_numeric = False
    is_bool = False
    is_integer = False
    is_array = False
    is_unsized = False
    is_nested_array = False
    is_struct = False
    is_block = False
    is_sampler = False
    is_bare_sampler = False
    is_texture = False
    is_image = False
    is_opaque = False
    is_leaf = True

    def __init__(self) -> None:
        raise TypeError(f"{type(self).__name__} is a base class: use one of its subclasses, or parse()")

    def __str__(self) -> str:
        return self.name

    @property
    def components(self) -> int:
        return self.rows * self.columns

    @property
    def is_scalar_or_vector(self) -> bool:
        return self.columns == 1

    @property
    def is_array_or_matrix(self) -> bool:
        return self.is_array or self.is_matrix

    @property
    def has_fields(self) -> bool:
        return self.is_struct or self.is_block

    @property
    def is_dual_slot(self) -> bool:
        """Whether a column takes two locations."""
        return self.bit_size == 64 and self.rows > 2

    # Taking it apart.

    @property
    def array_length(self) -> int:
        """The outermost length: 0 if unsized, and -1 if this is no array."""
        return (self.length or 0) if self.is_array else -1

    @property
    def flat_length(self) -> int:
        """The product of all array lengths: 0 if this is no array, or if one is unsized."""
        return 0

    @property
    def without_arrays(self) -> Type:
        return self

    @property
    def innermost_vector(self) -> Type:
        """`without_arrays`, and then a matrix's column."""
        return self

    def field_index(self, name: str) -> int | None:
        return next((index for index, field in enumerate(self.fields) if field.name == name), None)

    def contains(self, predicate: Callable[[Type], object]) -> bool:
        """Whether the predicate holds for this type, or for any inside its arrays and fields."""
        return any(predicate(part) for part in self._inside_out())

    @property
    def contains_opaque(self) -> bool:
        return self.contains(lambda part: part.is_opaque)

    @property
    def contains_atomic(self) -> bool:
        """Whether it is an atomic counter or an array of them."""
        return self.without_arrays.kind is Kind.ATOMIC_UINT

    # Derived types.

    def without_layout(self) -> Type:
        """Without strides, alignments, offsets and field qualifiers at any depth. A block becomes a struct."""
        return self._rebuilt(lambda part: part._bare())

    def vec3_as_vec4(self) -> Type:
        """At any depth, vectors of 3 become vectors of 4, in matrices too. Strides and offsets stay."""
        return self._rebuilt(lambda part: part._widened())

    def with_components(self, count: int) -> Type:
        """The vector of `count` such scalars, inside the same arrays. A matrix takes only 1, and gives its scalar."""
        raise ValueError(f"{self} has no components")

    def arrayed_like(self, other: Type) -> Type:
        """This type inside the array levels of `other`, with their strides."""
        return other._with_parts([self.arrayed_like(other._parts[0])]) if other.is_array else self

    # Counts.

    def vec4_slots(self, *, gl_vertex_input: bool = False, bindless: bool = False) -> int:
        """One for each column, or two if it `is_dual_slot` and no OpenGL vertex input. A handle counts if bindless."""
        return self._total(lambda leaf: leaf._vec4_slots(gl_vertex_input, bindless))

    def locations(self, *, gl_vertex_input: bool = False) -> int:
        """How many locations a variable of this type takes."""
        return self.vec4_slots(gl_vertex_input=gl_vertex_input, bindless=True)

    def dword_slots(self, *, bindless: bool = False) -> int:
        """The 32-bit words that it takes when tightly packed."""
        return self._total(lambda leaf: leaf._dword_slots(bindless))

    @property
    def component_slots(self) -> int:
        """One for each component, however narrow, and two for each of 64 bits."""
        return self._total(lambda leaf: leaf._component_slots())

    def component_slots_at(self, offset: int) -> int:
        """`component_slots` from a component offset on, with the padding that keeps 64 bits from straddling a vec4."""
        return self._slots_from(offset % 4, {})

    @property
    def varying_count(self) -> int:
        """Its leaves: numbers, vectors, matrices and one-level arrays of them."""
        return self._leaves(lambda leaf: leaf.components > 0)

    def leaves_before(self, index: int) -> int:
        """The leaves, opaque ones too, in the fields before one. Arrays around the struct are ignored."""
        return sum(field.type._leaves(lambda leaf: True) for field in self.without_arrays.fields[:index])

    @property
    def atomic_bytes(self) -> int:
        return 4 * (self.flat_length if self.is_array else 1) if self.contains_atomic else 0

    def count(self, kind: Kind | str) -> int:
        """How many things of a kind, such as "sampler", it holds in its arrays and structs, but not in blocks."""
        wanted = member_of(Kind, kind)
        return self._total(lambda leaf: int(leaf.kind is wanted), lambda part: part.is_block)

    # Bytes.

    def explicit_size(self, *, pad_last: bool = False) -> int:
        """The size by the strides and offsets that are on the type. `pad_last` gives the last element a full stride."""
        from shadeloom.types.public.placing import explicit_size

        return explicit_size(self, pad_last)

    def laid_out(self, rule: str | VectorRule) -> Layout:
        """A layout from a rule for scalars and vectors alone: a `Rule`, or a function that gives size and alignment.

        Whatever the rule, structs are padded at the end, arrays are not, and matrices are whole columns.
        """
        from shadeloom.types.public.placing import lay_out_by_vectors

        return lay_out_by_vectors(self, rule)

    # What subclasses fill in.

    @property
    def _parts(self) -> list[Type]:
        """An array's element, or the types of the fields."""
        return []

    def _with_parts(self, parts: list[Type]) -> Type:
        return self

    def _bare(self) -> Type:
        return self

    def _widened(self) -> Type:
        return self

    def _vec4_slots(self, gl_vertex_input: bool, bindless: bool) -> int:
        return int(self.bit_size > 0 and (bindless or not self.is_opaque))

    def _dword_slots(self, bindless: bool) -> int:
        return self.bit_size // 32 if bindless or not self.is_opaque else 0

    def _component_slots(self) -> int:
        return self.bit_size // 32

    def _slots_from(self, offset: int, known: dict[tuple[Type, int], int]) -> int:
        slots = self._component_slots()
        return slots + (self.bit_size == 64 and offset % 2 == 1 and offset + slots > 4)

    # Walks. Each meets a type once, however often it is held.

    def _inside_out(self) -> Iterator[Type]:
        """This type and all inside it, each after its parts."""
        seen: set[Type] = set()
        stack: list[tuple[Type, bool]] = [(self, False)]
        while stack:
            type, is_ready = stack.pop()
            if is_ready:
                yield type
            elif type not in seen:
                seen.add(type)
                stack.append((type, True))
                stack.extend((part, False) for part in reversed(type._parts))

    def _rebuilt(self, change: Callable[[Type], Type]) -> Type:
        changed: dict[Type, Type] = {}
        for type in self._inside_out():
            changed[type] = change(type._with_parts([changed[part] for part in type._parts]))
        return changed[self]

    def _total(self, weight: Callable[[Type], int], is_whole: Callable[[Type], bool] = lambda part: False) -> int:
        """The sum of the weights of all that it holds. What `is_whole` is weighed without looking inside."""
        totals: dict[Type, int] = {}
        for type in self._inside_out():
            if is_whole(type) or not (type.is_array or type.has_fields):
                totals[type] = weight(type)
            else:
                totals[type] = sum(totals[part] for part in type._parts) * (type.array_length if type.is_array else 1)
        return totals[self]

    def _leaves(self, counts: Callable[[Type], bool]) -> int:
        return self._total(lambda leaf: int(counts(leaf.without_arrays)), lambda part: part.is_leaf)
