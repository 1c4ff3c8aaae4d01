"""Scalars, vectors and matrices."""

from __future__ import annotations

from typing import Final, Self

from shadeloom.types.public.base import Type
from shadeloom.types.public.frozen import checked_alignment, whole_number
from shadeloom.types.public.kinds import Kind, member_of

VECTOR_SIZES: Final = (2, 3, 4, 5, 8, 16)
ENCODINGS: Final = {"bfloat16_t": (16, "bf16"), "floate5m2_t": (8, "fe5m2"), "floate4m3_t": (8, "fe4m3")}


class Numbers(Type):
    """A type that has components, each of which is a `scalar`."""

    scalar: Scalar

    def _shape(self, scalar: Scalar, name: str, columns: int, rows: int) -> None:
        self._derive(scalar=scalar, name=name, columns=columns, rows=rows, kind=scalar.kind, bit_size=scalar.bit_size)
        self._derive(is_bool=scalar.is_bool, is_numeric=not scalar.is_bool, is_integer=scalar.is_integer)

    def with_bits(self, bits: int) -> Type:
        """The same shape, stride and majorness, with components of another width."""
        return self.replace(scalar=self.scalar.with_bits(bits))

    def with_components(self, count: int) -> Type:
        return vector(self.scalar, count)

    def _vec4_slots(self, gl_vertex_input: bool, bindless: bool) -> int:
        return self.columns * (2 if self.is_dual_slot and not gl_vertex_input else 1)

    def _dword_slots(self, bindless: bool) -> int:
        bits = 32 if self.is_bool else self.bit_size
        return self.columns * ((self.rows * bits + 31) // 32)

    def _component_slots(self) -> int:
        return self.components * (2 if self.bit_size == 64 else 1)


class Scalar(Numbers):
    """One number or bool."""

    is_scalar = True
    length = 1
    _prefix: str  # of the names of its vectors and matrices: the `d` of `dvec2`
    _constant: str

    def _name(self, kind: str, bits: int, prefix: str, constant: str) -> None:
        self._derive(kind=Kind(kind), bit_size=bits, _prefix=prefix, _constant=constant)
        self._shape(self, f"{kind}_t" if kind[-1].isdigit() else kind, 1, 1)

    def with_bits(self, bits: int) -> Self:
        if self.is_bool:
            raise ValueError("a bool has no width")
        return self.replace(bits=bits)

    def __repr__(self) -> str:
        return self._constant


class Bool(Scalar):
    is_bool = True

    def __init__(self) -> None:
        self._define({})
        self._name("bool", 1, "b", "BOOL")


class Float(Scalar):
    """A floating-point number of 16, 32 or 64 bits."""

    bits: int

    def __init__(self, bits: int = 32) -> None:
        bits = whole_number("the width", bits)
        if bits not in (16, 32, 64):
            raise ValueError(f"a float has 16, 32 or 64 bits, not {bits}")
        self._define({"bits": bits})
        kind, prefix = {16: ("float16", "f16"), 32: ("float", ""), 64: ("double", "d")}[bits]
        self._name(kind, bits, prefix, f"F{bits}")


class Int(Scalar):
    """An integer of 8, 16, 32 or 64 bits."""

    is_integer = True
    bits: int
    signed: bool

    def __init__(self, bits: int = 32, signed: bool = True) -> None:
        bits = whole_number("the width", bits)
        if bits not in (8, 16, 32, 64):
            raise ValueError(f"an integer has 8, 16, 32 or 64 bits, not {bits}")
        self._define({"bits": bits, "signed": bool(signed)})
        stem, width = "int" if signed else "uint", "" if bits == 32 else str(bits)
        self._name(stem + width, bits, stem[0] + width, f"{stem[0].upper()}{bits}")


class EncodedFloat(Scalar):
    """A float in another format than IEEE 754's: "bfloat16_t", "floate5m2_t" or "floate4m3_t". A host sees its bits."""

    def __init__(self, name: str) -> None:
        if name not in ENCODINGS:
            raise ValueError(f"an encoded float is one of {', '.join(ENCODINGS)}, not {name!r}")
        self._define({"name": name})
        bits, prefix = ENCODINGS[name]
        self._derive(kind=Kind.ENCODED_FLOAT, bit_size=bits, _prefix=prefix, _constant=f"EncodedFloat({name!r})")
        self._shape(self, name, 1, 1)

    def with_bits(self, bits: int) -> Self:
        raise ValueError(f"{self} has no other width")


class Vector(Numbers):
    """Two or more scalars. Only the column of a row-major matrix has a `stride`, between its components."""

    is_vector = True
    size: int

    def __init__(self, scalar: Scalar | str, size: int, *, stride: int = 0, alignment: int = 0) -> None:
        scalar = _as_scalar(scalar)
        size = whole_number("a vector's size", size)
        if size not in VECTOR_SIZES:
            raise ValueError(f"a vector has 2, 3, 4, 5, 8 or 16 components, not {size}")
        stride, alignment = whole_number("a stride", stride), checked_alignment(alignment)
        self._define({"scalar": scalar, "size": size}, stride=stride, alignment=alignment)
        self._shape(scalar, f"{scalar._prefix}vec{size}", 1, size)
        self._derive(length=size)

    @property
    def element(self) -> Scalar:
        return self.scalar

    def _bare(self) -> Type:
        return Vector(self.scalar, self.size)

    def _widened(self) -> Type:
        return self.replace(size=4) if self.size == 3 else self


class Matrix(Numbers):
    """Two to four columns of two to four floating-point rows. GLSL's `mat2x3` has 2 columns and 3 rows."""

    is_matrix = True

    def __init__(
        self,
        scalar: Scalar | str,
        *,
        columns: int,
        rows: int,
        stride: int = 0,
        row_major: bool = False,
        alignment: int = 0,
    ) -> None:
        scalar = _as_scalar(scalar)
        if not isinstance(scalar, Float | EncodedFloat):
            raise ValueError(f"a matrix is made of floating-point numbers, not of {scalar}")
        columns, rows = whole_number("columns", columns), whole_number("rows", rows)
        if not (2 <= columns <= 4 and 2 <= rows <= 4):
            raise ValueError(f"a matrix has 2 to 4 columns and rows, not {columns} and {rows}")
        stride, alignment = whole_number("a stride", stride), checked_alignment(alignment)
        if row_major and not stride:
            raise ValueError("only a matrix with a stride can be row-major")
        self._define(
            {"scalar": scalar},
            columns=columns,
            rows=rows,
            stride=stride,
            row_major=bool(row_major),
            alignment=alignment,
        )
        self._shape(scalar, f"{scalar._prefix}mat{columns}" + ("" if columns == rows else f"x{rows}"), columns, rows)
        self._derive(length=columns)

    @property
    def column(self) -> Vector:
        if self.row_major:
            return Vector(self.scalar, self.rows, stride=self.stride)
        return Vector(self.scalar, self.rows, alignment=self.alignment)

    @property
    def element(self) -> Vector:
        return self.column

    @property
    def innermost_vector(self) -> Type:
        return self.column

    def with_layout(self, stride: int, row_major: bool = False) -> Matrix:
        """With `stride` bytes between its columns, or between its rows if `row_major`."""
        return self.replace(stride=stride, row_major=row_major)

    def transposed(self) -> Matrix:
        """With rows and columns swapped, and no layout."""
        return Matrix(self.scalar, columns=self.rows, rows=self.columns)

    def with_components(self, count: int) -> Type:
        if count != 1:
            raise ValueError(f"{self} is a matrix, which cannot be resized to {count} components")
        return self.scalar

    def _bare(self) -> Type:
        return Matrix(self.scalar, columns=self.columns, rows=self.rows)

    def _widened(self) -> Type:
        if self.row_major:
            return self.replace(columns=4) if self.columns == 3 else self
        return self.replace(rows=4) if self.rows == 3 else self


def _as_scalar(given: object) -> Scalar:
    if isinstance(given, str):
        return scalar(given)
    if not isinstance(given, Scalar):
        raise (ValueError if isinstance(given, Type) else TypeError)(f"expected a scalar such as F32, not {given!r}")
    return given


def scalar(kind: Kind | str) -> Scalar:
    """The scalar of a kind, such as "float16", or of a spelling, such as "float16_t"."""
    wanted = member_of(Kind, str(kind).removesuffix("_t"))
    for each in SCALARS:
        if each.kind is wanted:
            return each
    raise ValueError(f"there is no scalar of the kind '{wanted}'")


def vector(scalar: Scalar | str, size: int) -> Scalar | Vector:
    """The vector of `size` such scalars. A size of 1 gives the scalar."""
    return _as_scalar(scalar) if size == 1 else Vector(scalar, size)


BOOL: Final = Bool()
F16: Final = Float(16)
F32: Final = Float(32)
F64: Final = Float(64)
I8: Final = Int(8)
I16: Final = Int(16)
I32: Final = Int(32)
I64: Final = Int(64)
U8: Final = Int(8, signed=False)
U16: Final = Int(16, signed=False)
U32: Final = Int(32, signed=False)
U64: Final = Int(64, signed=False)
SCALARS: Final = (BOOL, F16, F32, F64, I8, I16, I32, I64, U8, U16, U32, U64)

VEC4: Final = Vector(F32, 4)
IVEC4: Final = Vector(I32, 4)
UVEC4: Final = Vector(U32, 4)
