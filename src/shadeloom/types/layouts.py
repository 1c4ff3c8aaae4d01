"""Byte layouts: the rules that calculate offsets and strides.

The results are stored on types (see `core`), since SPIR-V's layouts are arbitrary and follow no rule. `vector_extent`
and `Spacing` state the rules as plain arithmetic, which the public types lay themselves out with too.
"""

from __future__ import annotations

from enum import StrEnum
from typing import Final, final

from shadeloom.types.core import Array, Field, Kind, Matrix, Struct, Type, matrix


class Rule(StrEnum):
    """A way to place values in memory. GLSL's blocks have the first three."""

    STD140 = "std140"
    STD430 = "std430"
    SCALAR = "scalar"
    NATURAL = "natural"
    VEC4 = "vec4"
    OPENCL = "opencl"


def round_up(value: int, multiple: int) -> int:
    return (value + multiple - 1) // multiple * multiple


def vector_extent(unit: int, length: int, rule: Rule) -> tuple[int, int]:
    """The size and alignment of a vector of `length` scalars that take `unit` bytes each."""
    if rule is Rule.SCALAR or rule is Rule.NATURAL:
        return unit * length, unit
    if rule is Rule.VEC4:
        return unit * length, 16
    if rule is Rule.OPENCL:
        size = unit
        while size < unit * length:
            size *= 2
        return size, size
    return unit * length, unit * (length if length < 3 else 4)


@final
class Spacing:
    """What a rule says of arrays, matrices and structs: their least alignment, and which are padded at the end."""

    def __init__(self, least_alignment: int, *, pads_structs: bool, pads_arrays: bool, pads_matrices: bool) -> None:
        self.least_alignment = least_alignment
        self.pads_structs = pads_structs
        self.pads_arrays = pads_arrays
        self.pads_matrices = pads_matrices

    def repeat(self, size: int, alignment: int, count: int, is_matrix: bool) -> tuple[int, int, int]:
        """The stride, size and alignment of `count` elements in a row, or of that many vectors in a matrix."""
        alignment = max(alignment, self.least_alignment)
        stride = round_up(size, alignment)
        is_padded = self.pads_matrices if is_matrix else self.pads_arrays
        return stride, stride * count if is_padded or not count else stride * (count - 1) + size, alignment

    def struct_size(self, end: int, alignment: int) -> int:
        return round_up(end, alignment) if self.pads_structs else end


SPACINGS: Final = {
    Rule.STD140: Spacing(16, pads_structs=True, pads_arrays=True, pads_matrices=True),
    Rule.STD430: Spacing(1, pads_structs=True, pads_arrays=True, pads_matrices=True),
    Rule.SCALAR: Spacing(1, pads_structs=False, pads_arrays=False, pads_matrices=False),
    Rule.NATURAL: Spacing(1, pads_structs=False, pads_arrays=True, pads_matrices=True),
    Rule.VEC4: Spacing(16, pads_structs=False, pads_arrays=True, pads_matrices=False),
    Rule.OPENCL: Spacing(1, pads_structs=True, pads_arrays=True, pads_matrices=True),
}


@final
class Layout:
    """A type with its offsets and strides filled in. An unsized array adds no bytes to `size`."""

    def __init__(self, type: Type, size: int, alignment: int) -> None:
        self.type = type
        self.size = size
        self.alignment = alignment


@final
class Layouts:
    """Lays out plain types. Within one of these, a struct has one laid-out twin for each rule and majorness."""

    def __init__(self) -> None:
        self._structs: dict[tuple[Struct, Rule, bool], Layout] = {}

    def of(self, type: Type, rule: Rule, row_major: bool = False) -> Layout:
        if isinstance(type, Struct):
            key = (type, rule, row_major and type.contains_matrix)
            if key not in self._structs:
                self._structs[key] = self._of_struct(type, rule, row_major)
            return self._structs[key]
        if isinstance(type, Array):
            element = self.of(type.element, rule, row_major)
            stride, size, alignment = SPACINGS[rule].repeat(element.size, element.alignment, type.length, False)
            return Layout(type.with_element(element.type, stride), size, alignment)
        if isinstance(type, Matrix):
            count, length = (type.rows, type.columns) if row_major else (type.columns, type.rows)
            size, alignment = vector_extent(_unit(type), length, rule)
            stride, size, alignment = SPACINGS[rule].repeat(size, alignment, count, True)
            return Layout(matrix(type.scalar, type.columns, type.rows, stride, row_major), size, alignment)
        size, alignment = vector_extent(_unit(type), type.rows, rule)
        return Layout(type, size, alignment)

    def _of_struct(self, struct: Struct, rule: Rule, row_major: bool) -> Layout:
        spacing = SPACINGS[rule]
        fields: list[Field] = []
        end = 0
        alignment = spacing.least_alignment
        for field in struct.fields:
            member = self.of(field.type, rule, row_major)
            offset = round_up(end, member.alignment)
            fields.append(Field(field.name, member.type, offset, field.decorations, field.default))
            end = offset + member.size
            alignment = max(alignment, member.alignment)
        size = spacing.struct_size(end, alignment)
        return Layout(Struct(struct.name, fields, struct.is_block, struct), size, alignment)


def _unit(type: Type) -> int:
    return 4 if type.kind is Kind.BOOL else type.bit_size // 8
