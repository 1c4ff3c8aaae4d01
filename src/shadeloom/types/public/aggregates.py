"""Types that are made of other types: arrays, structs, blocks and function signatures."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from typing import Final, TypeAlias

from shadeloom.types.public.base import Type
from shadeloom.types.public.frozen import Frozen, checked_alignment, whole_number
from shadeloom.types.public.kinds import Kind, Packing, member_of

_NUMBERS: Final = ("location", "component", "xfb_buffer", "xfb_stride")
_FLAGS: Final = (
    *("centroid", "sample", "patch", "implicit_size"),
    *("readonly", "writeonly", "coherent", "volatile", "restrict"),
)
_WORDS: Final = {
    "matrix_layout": ("column_major", "row_major"),
    "interpolation": ("smooth", "flat", "noperspective"),
    "precision": ("high", "medium", "low"),
}


def as_type(value: Type | str) -> Type:
    """A type, or the one that a string spells."""
    if isinstance(value, str):
        from shadeloom.types.public.parsing import parse

        return parse(value)
    if not isinstance(value, Type):
        raise TypeError(f"expected a type or its GLSL spelling, not {value!r}")
    return value


def _storable(value: Type | str, place: str) -> Type:
    type = as_type(value)
    if type.kind in (Kind.VOID, Kind.FUNCTION):
        raise ValueError(f"{place} cannot be of the type {type}")
    return type


class Array(Type):
    """Elements in a row. A `length` of None is unsized. `float[2][3]` is `Array(Array(F32, 3), 2)`."""

    kind = Kind.ARRAY
    is_array = True
    element: Type

    def __init__(self, element: Type | str, length: int | None = None, stride: int = 0) -> None:
        element = _storable(element, "an element")
        if length is not None:
            length = whole_number("the length of a sized array", length, 1)
        self._define({"element": element, "length": length}, stride=whole_number("a stride", stride))
        innermost = element.without_arrays
        inner_lengths = element.name.removeprefix(innermost.name)
        self._derive(name=f"{innermost.name}[{length or ''}]{inner_lengths}", is_unsized=length is None)
        self._derive(is_nested_array=element.is_array, is_leaf=not (element.is_array or element.has_fields))

    @property
    def flat_length(self) -> int:
        return self.array_length * (self.element.flat_length if self.element.is_array else 1)

    @property
    def without_arrays(self) -> Type:
        return self.element.without_arrays

    @property
    def innermost_vector(self) -> Type:
        return self.element.innermost_vector

    def with_components(self, count: int) -> Type:
        return self.replace(element=self.element.with_components(count))

    @property
    def _parts(self) -> list[Type]:
        return [self.element]

    def _with_parts(self, parts: list[Type]) -> Type:
        return self.replace(element=parts[0])

    def _bare(self) -> Type:
        return Array(self.element, self.length)

    def _slots_from(self, offset: int, known: dict[tuple[Type, int], int]) -> int:
        """An element starts at one of four offsets, so the counts soon repeat."""
        total, left = 0, self.array_length
        earlier: dict[int, tuple[int, int]] = {}
        while left:
            start = (offset + total) % 4
            if start in earlier:
                left_then, total_then = earlier[start]
                cycles, left = divmod(left, left_then - left)
                total += cycles * (total - total_then)
                earlier.clear()
            else:
                earlier[start] = (left, total)
                total += _slots_of(self.element, start, known)
                left -= 1
        return total


def _slots_of(type: Type, offset: int, known: dict[tuple[Type, int], int]) -> int:
    if (type, offset) not in known:
        known[type, offset] = type._slots_from(offset, known)
    return known[type, offset]


class Field(Frozen):
    """A member of a struct or block. Its qualifiers are keywords, and are None or False unless given.

    Attributes:
        offset: In bytes, as it is stored here. It is never calculated.
        matrix_layout: "column_major" or "row_major". None inherits it.
        interpolation: "smooth", "flat" or "noperspective".
        precision: "high", "medium" or "low".
        format: Of an image, such as "rgba8".
        implicit_size: Whether its array's length followed from its use.
    """

    name: str
    type: Type
    offset: int | None = None
    location: int | None = None
    component: int | None = None
    xfb_buffer: int | None = None
    xfb_stride: int | None = None
    matrix_layout: str | None = None
    interpolation: str | None = None
    precision: str | None = None
    format: str | None = None
    centroid = sample = patch = implicit_size = False
    readonly = writeonly = coherent = volatile = restrict = False

    def __init__(self, name: str, type: Type | str, offset: int | None = None, **qualifiers: int | str | None) -> None:
        if not isinstance(name, str):
            raise TypeError(f"a Field takes its name and then its type, but its name is {name!r}")
        checked = {key: _checked_qualifier(key, value) for key, value in qualifiers.items()}
        offset = None if offset is None else whole_number("an offset", offset)
        self._define({"name": name, "type": _storable(type, "a field")}, offset=offset, **checked)


def _checked_qualifier(name: str, value: int | str | None) -> object:
    if name in _FLAGS:
        return bool(value)
    if name not in (*_NUMBERS, *_WORDS, "format"):
        raise TypeError(f"a Field has no qualifier '{name}'")
    if value is None:
        return None
    if name in _NUMBERS:
        if isinstance(value, str):
            raise TypeError(f"{name} must be an integer, not {value!r}")
        return whole_number(name, value)
    if name in _WORDS and value not in _WORDS[name]:
        raise ValueError(f"{name} is one of {', '.join(_WORDS[name])} or None, not {value!r}")
    return str(value)


Fields: TypeAlias = Iterable[Field | tuple[str, Type | str]] | Mapping[str, Type | str]


class Record(Type):
    """A struct or a block. Its fields are given as `Field`s, as pairs of a name and a type, or as a mapping."""

    is_leaf = False
    packing: Packing | None = None

    def _hold(self, fields: Fields, name: str, required: dict[str, object], **optional: object) -> None:
        if isinstance(fields, str) or not isinstance(name, str):
            raise TypeError(f"a {type(self).__name__} takes its fields and then its name")
        given = fields.items() if isinstance(fields, Mapping) else fields
        held = tuple(field if isinstance(field, Field) else Field(*field) for field in given)
        self._define({"fields": held, "name": name, **required}, **optional)
        self._derive(length=len(held))

    def same_record(self, other: Type, *, names: bool = True, locations: bool = True, precision: bool = True) -> bool:
        """Whether two structs or blocks match between stages.

        The switches say whether their own names count, their fields' locations, and precision at any depth.
        """
        if not isinstance(other, Record) or (names and self.name != other.name):
            return False
        return self._matched(locations, precision) == other._matched(locations, precision)

    def _matched(self, locations: bool, precision: bool) -> list[object]:
        fields = (self if precision else self._rebuilt(_without_precision)).fields
        kept = [field.replace(implicit_size=False, location=field.location if locations else None) for field in fields]
        return [self.packing, self.row_major, self.alignment, self.packed, *kept]

    @property
    def _parts(self) -> list[Type]:
        return [field.type for field in self.fields]

    def _with_parts(self, parts: list[Type]) -> Type:
        return self.replace(fields=[field.replace(type=part) for field, part in zip(self.fields, parts, strict=True)])

    def _bare(self) -> Type:
        return Struct([Field(field.name, field.type) for field in self.fields], self.name)

    def _slots_from(self, offset: int, known: dict[tuple[Type, int], int]) -> int:
        total = 0
        for field in self.fields:
            total += _slots_of(field.type, (offset + total) % 4, known)
        return total


def _without_precision(type: Type) -> Type:
    return type.replace(fields=[field.replace(precision=None) for field in type.fields]) if type.has_fields else type


class Struct(Record):
    """A struct. One that is `packed` has no padding, as with OpenCL's attribute."""

    kind = Kind.STRUCT
    is_struct = True

    def __init__(self, fields: Fields, name: str = "", packed: bool = False, *, alignment: int = 0) -> None:
        self._hold(fields, name, {}, packed=bool(packed), alignment=checked_alignment(alignment))


class Block(Record):
    """The type of an interface block. `row_major` is the default for its matrices.

    A `packing` of None says that only its offsets and strides tell its layout, as in SPIR-V.
    """

    kind = Kind.INTERFACE
    is_block = True

    def __init__(
        self, fields: Fields, name: str = "", packing: Packing | str | None = Packing.STD140, row_major: bool = False
    ) -> None:
        packing = None if packing is None else member_of(Packing, packing)
        self._hold(fields, name, {"packing": packing}, row_major=bool(row_major))

    def effective_packing(self, std430_ok: bool) -> Packing | None:
        """`shared` and `packed` leave the choice to the compiler: std430 where that is allowed, else std140."""
        if self.packing not in (Packing.SHARED, Packing.PACKED):
            return self.packing
        return Packing.STD430 if std430_ok else Packing.STD140


class Parameter(Frozen):
    """A parameter of a function. GLSL's `inout` has both flags."""

    type: Type
    is_in = True
    is_out = False

    def __init__(self, type: Type | str, is_in: bool = True, is_out: bool = False) -> None:
        self._define({"type": _storable(type, "a parameter")}, is_in=bool(is_in), is_out=bool(is_out))

    def __str__(self) -> str:
        return (("inout " if self.is_in else "out ") if self.is_out else "") + self.type.name


class Function(Type):
    """A signature. A plain type among `params` is an `in` parameter."""

    kind = Kind.FUNCTION
    result: Type
    params: tuple[Parameter, ...]

    def __init__(self, result: Type | str, params: Iterable[Parameter | Type | str] = ()) -> None:
        held = tuple(each if isinstance(each, Parameter) else Parameter(each) for each in params)
        self._define({"result": as_type(result), "params": held})
        self._derive(name=f"{self.result}({', '.join(map(str, held))})", length=len(held))
