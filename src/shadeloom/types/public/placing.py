"""Byte layouts of the public types. The rules themselves are those that the compiler uses, in `types.layouts`."""

from __future__ import annotations

from collections.abc import Callable
from typing import Final, NamedTuple, TypeAlias

from shadeloom.types.layouts import SPACINGS, Rule, Spacing, round_up, vector_extent
from shadeloom.types.public.aggregates import Array, Block, Struct, as_type
from shadeloom.types.public.base import Type
from shadeloom.types.public.kinds import Kind, member_of
from shadeloom.types.public.numbers import Matrix, Vector

STD140: Final = Rule.STD140
STD430: Final = Rule.STD430
SCALAR: Final = Rule.SCALAR
NATURAL: Final = Rule.NATURAL
OPENCL: Final = Rule.OPENCL

VectorRule: TypeAlias = Callable[[Type], tuple[int, int]]

_RULES_WITH_ROW_MAJOR: Final = (STD140, STD430, SCALAR)
_BY_VECTORS: Final = Spacing(1, pads_structs=True, pads_arrays=False, pads_matrices=True)


class Layout(NamedTuple):
    """A type with its strides and offsets filled in. An unsized array adds no bytes to `size`."""

    type: Type
    size: int
    alignment: int

    @property
    def stride(self) -> int:
        """Of an array or a matrix. Otherwise 0."""
        return self.type.stride

    @property
    def offsets(self) -> tuple[int, ...]:
        """Of the fields of a struct or block."""
        return tuple(field.offset or 0 for field in self.type.fields)


def layout(type: Type | str, rule: Rule | str | None = None, row_major: bool = False) -> Layout:
    """Lay out a type by a rule, which replaces any offsets and strides that it had.

    Args:
        type: A type, or its GLSL spelling.
        rule: A `Rule` or its name. It may be left out for a block, which then follows its packing.
        row_major: The majorness of matrices, unless they, their field or their block say otherwise.
    """
    type = as_type(type)
    chosen = _rule_of(type, rule)
    placer = _Placer(_vector_rule(chosen), SPACINGS[chosen], has_row_major=chosen in _RULES_WITH_ROW_MAJOR)
    return placer.place(type, bool(row_major))


def lay_out_by_vectors(type: Type, rule: str | VectorRule) -> Layout:
    vectors = rule if callable(rule) else _vector_rule(_rule_of(type, rule))
    return _Placer(vectors, _BY_VECTORS, stores_alignment=True).place(type, False)


def _rule_of(type: Type, rule: object) -> Rule:
    if rule is None:
        rule = type.effective_packing(False) if isinstance(type, Block) else None
        if rule is None:
            raise ValueError(f"{type} has no packing of its own, so a rule must be given")
    return member_of(Rule, str(rule))  # `VEC4` is a type, but it spells its rule


def byte_width(type: Type) -> int:
    """The bytes of one component, or of a handle."""
    if not type.bit_size:
        raise ValueError(f"{type} has no size in bytes")
    return 4 if type.is_bool else type.bit_size // 8


def _vector_rule(rule: Rule) -> VectorRule:
    def extent(type: Type) -> tuple[int, int]:
        unit = 8 if type.kind is Kind.ATOMIC_UINT and rule is NATURAL else byte_width(type)
        return vector_extent(unit, max(type.rows, 1), rule)

    return extent


class _Placer:
    def __init__(
        self, vectors: VectorRule, spacing: Spacing, *, has_row_major: bool = False, stores_alignment: bool = False
    ) -> None:
        self._vectors = vectors
        self._spacing = spacing
        self._has_row_major = has_row_major
        self._stores_alignment = stores_alignment
        self._records: dict[tuple[Type, bool], Layout] = {}

    def place(self, type: Type, row_major: bool) -> Layout:
        if type.has_fields:
            if (type, row_major) not in self._records:
                self._records[type, row_major] = self._record(type, row_major or type.row_major)
            return self._records[type, row_major]
        if isinstance(type, Array):
            element = self.place(type.element, row_major)
            stride, size, alignment = self._spacing.repeat(element.size, element.alignment, type.array_length, False)
            return Layout(Array(element.type, type.length, stride), size, alignment)
        if isinstance(type, Matrix):
            return self._matrix(type, self._has_row_major and (row_major or type.row_major))
        return self._finish(type.without_layout(), *self._vectors(type))

    def _matrix(self, matrix: Matrix, row_major: bool) -> Layout:
        count, length = (matrix.rows, matrix.columns) if row_major else (matrix.columns, matrix.rows)
        size, alignment = self._vectors(Vector(matrix.scalar, length))
        stride, size, alignment = self._spacing.repeat(size, alignment, count, True)
        return self._finish(matrix.with_layout(stride, row_major), size, alignment)

    def _record(self, record: Type, row_major: bool) -> Layout:
        fields = []
        end = 0
        alignment = 1 if record.packed else self._spacing.least_alignment
        for field in record.fields:
            is_row_major = field.matrix_layout == "row_major" if field.matrix_layout else row_major
            member = self.place(field.type, is_row_major)
            needed = 1 if record.packed else member.alignment
            offset = round_up(end, needed)
            fields.append(field.replace(type=member.type, offset=offset))
            end = offset + member.size
            alignment = max(alignment, needed)
        return self._finish(record.replace(fields=fields), self._spacing.struct_size(end, alignment), alignment)

    def _finish(self, type: Type, size: int, alignment: int) -> Layout:
        if self._stores_alignment and isinstance(type, Vector | Matrix | Struct):
            type = type.replace(alignment=alignment)
        return Layout(type, size, alignment)


def explicit_size(whole: Type, pad_last: bool) -> int:
    sizes: dict[Type, int] = {}
    for type in whole._inside_out():
        sizes[type] = _stored_size(type, sizes, pad_last and type == whole)
    return sizes[whole]


def _stored_size(type: Type, sizes: dict[Type, int], pad_last: bool) -> int:
    if type.has_fields:
        ends = [field.offset + sizes[field.type] for field in type.fields if field.offset is not None]
        if len(ends) < len(type.fields):
            raise ValueError(f"the fields of '{type}' have no offsets: lay it out first")
        return max(ends, default=0)
    if not type.is_array_or_matrix:
        return byte_width(type) + (type.stride or byte_width(type)) * max(type.rows - 1, 0)
    if not type.stride:
        raise ValueError(f"{type} has no stride: lay it out first")
    if type.is_unsized:
        return type.stride
    if isinstance(type, Array):
        count, last = type.array_length, sizes[type.element]
    else:
        count, length = (type.rows, type.columns) if type.row_major else (type.columns, type.rows)
        last = length * byte_width(type)
    return type.stride * (count - 1) + (type.stride if pad_last else last)
