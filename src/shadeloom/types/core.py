"""The types of shader values.

Types are immutable and compared by identity. Structs are nominal: each `Struct(...)` is a new type. All others are
interned, so they come from `vector`, `matrix`, `array` and `pointer`. A derived type is cached on what it is made of,
and so lives no longer than that does. Built-in types last for ever, so only their short arrays are: see `leases`.

A type behind a buffer pointer carries its layout (offsets, strides, majorness). `plain` is the same type without
one, and is what a load gives.

Whatever needs a walk over a type (`contents`, `depth`, `locations`) is worked out once, when the type is made: a
struct that holds two of the one before it has exponentially many leaves.
"""

from __future__ import annotations

from enum import StrEnum
from typing import Final, final

from shadeloom.types.decorations import Decorations
from shadeloom.types.foreign import Items


class Kind(StrEnum):
    """What a type is made of. A vector or matrix has the kind of its scalar."""

    VOID = "void"
    ERROR = "error"
    BOOL = "bool"
    INT = "int"
    UINT = "uint"
    FLOAT = "float"
    ARRAY = "array"
    STRUCT = "struct"
    SAMPLED_TEXTURE = "sampled_texture"
    TEXTURE = "texture"
    IMAGE = "image"
    SAMPLER = "sampler"
    ATOMIC_UINT = "atomic_uint"
    POINTER = "pointer"
    REFERENCE = "reference"
    ACCELERATION_STRUCTURE = "acceleration_structure"
    RAY_QUERY = "ray_query"
    COOPERATIVE_MATRIX = "cooperative_matrix"
    ATTACHMENT = "attachment"
    FOREIGN = "foreign"


class Space(StrEnum):
    """Where a variable lives."""

    FUNCTION = "function"
    PRIVATE = "private"
    INPUT = "input"
    OUTPUT = "output"
    WORKGROUP = "workgroup"
    UNIFORM = "uniform"  # uniform blocks
    STORAGE = "storage"  # buffer blocks
    PUSH_CONSTANT = "push_constant"
    LOOSE = "loose"  # uniforms outside a block: textures, samplers and images, and OpenGL's plain values
    COUNTER = "counter"  # OpenGL's atomic counters
    TEXEL = "texel"  # one texel of an image, for atomics
    PHYSICAL = "physical"  # buffers that are reached by address
    TASK_PAYLOAD = "task_payload"
    RAY_PAYLOAD = "ray_payload"
    INCOMING_RAY_PAYLOAD = "incoming_ray_payload"
    CALLABLE_DATA = "callable_data"
    INCOMING_CALLABLE_DATA = "incoming_callable_data"
    HIT_ATTRIBUTE = "hit_attribute"
    SHADER_RECORD = "shader_record"
    TILE_IMAGE = "tile_image"  # the colour attachments of the tile being drawn


# The spaces whose types have a layout.
BUFFER_SPACES: Final = frozenset(
    [Space.UNIFORM, Space.STORAGE, Space.PUSH_CONSTANT, Space.SHADER_RECORD, Space.PHYSICAL]
)


# Bits of `Type.contents`: what the type is or holds, at any depth.
HAS_BOOL: Final = 1
HAS_INTEGER: Final = 2
HAS_FLOAT: Final = 4
HAS_64_BITS: Final = 8
HAS_MATRIX: Final = 16
HAS_ARRAY: Final = 32
HAS_STRUCT: Final = 64
HAS_OPAQUE: Final = 128
HAS_COUNTER: Final = 256
HAS_UNSIZED: Final = 512
HAS_SPECIALIZED_LENGTH: Final = 1024
HAS_FOREIGN: Final = 2048
HAS_ERROR: Final = 4096
HAS_NARROW: Final = 1 << 13  # numbers of 8 or 16 bits
HAS_REFERENCE: Final = 1 << 14
HAS_RAY_QUERY: Final = 1 << 15
HAS_COOPERATIVE_MATRIX: Final = 1 << 16
HAS_LONG_VECTOR: Final = 1 << 17
HAS_ENCODED_FLOAT: Final = 1 << 18  # floats in another format than IEEE 754's
# A type with any of these has no `Constant`, not even a zero, and its values cannot be compared.
HAS_NO_CONSTANTS: Final = HAS_FOREIGN | HAS_REFERENCE | HAS_RAY_QUERY | HAS_COOPERATIVE_MATRIX

LONGEST_VECTOR: Final = 1024


class Type:
    """Any type. Only numbers and bools, in scalars, vectors and matrices, have `components`."""

    def __init__(self, kind: Kind, name: str, contents: int = 0) -> None:
        self.kind = kind
        self.name = name  # as GLSL spells it
        self.contents = contents
        self.bit_size = 0
        self.rows = 0
        self.columns = 0
        self.components = 0
        self.depth = 0  # how many arrays and structs are nested
        self.locations = 1  # how many a stage variable of this type takes
        self.scalar: Type = self
        self.plain: Type = self
        self.arrays: dict[tuple[int, int], Array] = {}
        self.pointers: dict[Space, Pointer] = {}

    def __repr__(self) -> str:
        return self.name

    @property
    def is_scalar(self) -> bool:
        return self.components == 1

    @property
    def is_vector(self) -> bool:
        return self.columns == 1 and self.rows > 1

    @property
    def is_matrix(self) -> bool:
        return self.columns > 1

    @property
    def is_scalar_or_vector(self) -> bool:
        return self.columns == 1

    @property
    def is_integer(self) -> bool:
        return self.kind is Kind.INT or self.kind is Kind.UINT

    @property
    def is_numeric(self) -> bool:
        return self.components > 0 and self.kind is not Kind.BOOL

    @property
    def contains_opaque(self) -> bool:
        return self.contents & HAS_OPAQUE != 0

    @property
    def contains_matrix(self) -> bool:
        return self.contents & HAS_MATRIX != 0


_CONTENTS_OF_KIND: Final = {Kind.BOOL: HAS_BOOL, Kind.INT: HAS_INTEGER, Kind.UINT: HAS_INTEGER, Kind.FLOAT: HAS_FLOAT}


@final
class Scalar(Type):
    """One number or bool. `prefix` starts the names of its vectors and matrices: the `d` of `dvec2`."""

    def __init__(self, kind: Kind, bit_size: int, name: str, prefix: str, contents: int = 0) -> None:
        width = HAS_64_BITS if bit_size == 64 else HAS_NARROW if bit_size == 8 or bit_size == 16 else 0
        super().__init__(kind, name, _CONTENTS_OF_KIND[kind] | width | contents)
        self.bit_size = bit_size
        self.rows = 1
        self.columns = 1
        self.components = 1
        self.prefix = prefix
        self.vectors: list[Type] = [self, Vector(self, 2), Vector(self, 3), Vector(self, 4)]
        self.matrices: dict[tuple[int, int, int, bool], Matrix] = {}
        self.long_vectors: dict[int, Vector] = {}
        self.cooperative_matrices: dict[tuple[object, ...], CooperativeMatrix] = {}


@final
class Vector(Type):
    def __init__(self, scalar: Scalar, size: int) -> None:
        super().__init__(
            scalar.kind, f"{scalar.prefix}vec{size}", scalar.contents | (HAS_LONG_VECTOR if size > 4 else 0)
        )
        self.scalar = scalar
        self.bit_size = scalar.bit_size
        self.rows = size
        self.columns = 1
        self.components = size
        self.locations = 2 if scalar.bit_size == 64 and size > 2 else 1


@final
class Matrix(Type):
    """`stride` is the bytes between columns, or between rows if `row_major`; 0 without a layout."""

    def __init__(self, scalar: Scalar, columns: int, rows: int, stride: int, row_major: bool) -> None:
        shape = str(columns) if columns == rows else f"{columns}x{rows}"
        super().__init__(scalar.kind, f"{scalar.prefix}mat{shape}", scalar.contents | HAS_MATRIX)
        self.scalar = scalar
        self.bit_size = scalar.bit_size
        self.rows = rows
        self.columns = columns
        self.components = rows * columns
        self.stride = stride
        self.row_major = row_major
        self.column = vector(scalar, rows)
        self.locations = columns * self.column.locations
        if stride:
            self.plain = matrix(scalar, columns, rows)


class Value:
    """Anything that an instruction can take as an operand."""

    def __init__(self, type: Type) -> None:
        self.type = type
        # Scratch space for the pass or writer that owns the module. Constants and specialised values are shared
        # between clones and threads (an array's type may name one): never mark or change them.
        self.mark = 0


class Specialized(Value):
    """A value that is fixed only when the pipeline is made. It may be the length of an array."""

    def __init__(self, type: Type) -> None:
        super().__init__(type)
        self.arrays: dict[tuple[Type, int], Array] = {}
        self.cooperative_matrices: dict[tuple[object, ...], CooperativeMatrix] = {}


UNSIZED: Final = 0

_LONGEST_KEPT: Final = 32
_WIDEST_KEPT: Final = 64  # stride
# Such an element can go with its shader, so it keeps its own arrays. In a lease's key it might never go: through a
# specialised length it can lead back to the leased array.
_OF_ONE_SHADER: Final = HAS_STRUCT | HAS_REFERENCE | HAS_FOREIGN | HAS_SPECIALIZED_LENGTH | HAS_COOPERATIVE_MATRIX


@final
class Array(Type):
    """`length` is UNSIZED for a runtime-sized array, and when `specialized` gives it, the default but at least 1."""

    def __init__(self, element: Type, length: int, stride: int, specialized: Specialized | None) -> None:
        base, bracket, inner = element.name.partition("[")
        super().__init__(Kind.ARRAY, f"{base}[{length or ''}]{bracket}{inner}", element.contents | HAS_ARRAY)
        self.element = element
        self.length = length
        self.stride = stride
        self.specialized = specialized
        self.lease: object = None
        self.depth = element.depth + 1
        self.locations = element.locations * max(length, 1)
        if length == UNSIZED:
            self.contents |= HAS_UNSIZED
        if specialized is not None:
            self.contents |= HAS_SPECIALIZED_LENGTH
        if stride or element.plain is not element:
            self.plain = array(element.plain, length, 0, specialized)

    def with_element(self, element: Type, stride: int = 0) -> Array:
        return array(element, self.length, stride, self.specialized)


@final
class Field:
    """A member of a struct. `offset` is in bytes, and None without a layout. Nothing here changes once in a struct."""

    def __init__(
        self,
        name: str,
        type: Type,
        offset: int | None = None,
        decorations: Decorations | None = None,
        default: Value | None = None,
    ) -> None:
        self.name = name
        self.type = type
        self.offset = offset
        self.decorations = decorations if decorations is not None else Decorations()
        self.default = default  # a constant: the initial value of a loose uniform gathered into a block


@final
class Struct(Type):
    """A struct, or with `is_block` the type of an interface block. A laid-out struct names its `plain` one."""

    def __init__(self, name: str, fields: list[Field], is_block: bool = False, plain: Struct | None = None) -> None:
        super().__init__(Kind.STRUCT, name, HAS_STRUCT)
        self.fields = fields
        self.is_block = is_block
        self.foreign: Items = ()
        self.indices: dict[str, int] = {}
        self.locations = 0
        self.depth = 1
        for index, field in enumerate(fields):
            self.indices.setdefault(field.name, index)
            self.contents |= field.type.contents
            self.locations += field.type.locations
            self.depth = max(self.depth, field.type.depth + 1)
        if plain is not None:
            self.plain = plain

    def field_index(self, name: str) -> int | None:
        return self.indices.get(name)


@final
class Pointer(Type):
    def __init__(self, space: Space, pointee: Type) -> None:
        super().__init__(Kind.POINTER, f"ptr<{space}, {pointee.name}>")
        self.space = space
        self.pointee = pointee


@final
class Reference(Type):
    """The 64-bit address of something in a buffer, as a value to store, pass and choose. `deref` makes a pointer of it.

    It is nominal. It may lead back to a struct that holds it, so `pointee` is given after the type is made: a type with
    a layout and without bools, usually a block. An address is a multiple of `alignment`, or if that is 0, of the size
    of the scalars that are read through it. `stride` is the one that a SPIR-V source gave to its pointer type, or 0.
    """

    def __init__(self, name: str) -> None:
        super().__init__(Kind.REFERENCE, name, HAS_REFERENCE)
        self.bit_size = 64  # with `rows`, what a layout goes by
        self.rows = 1
        self.pointee: Type = VOID
        self.alignment = 0
        self.stride = 0


@final
class CooperativeMatrix(Type):
    """A matrix whose elements are spread over the invocations of a scope. Indexing reaches this invocation's share.

    `shape` is the scope, the rows, the columns and the use, as SPIR-V numbers them: each a number or specialised.
    """

    def __init__(self, element: Scalar, shape: tuple[int | Specialized, ...]) -> None:
        sizes = ", ".join([str(size) if isinstance(size, int) else "..." for size in shape])
        contents = element.contents | HAS_COOPERATIVE_MATRIX
        super().__init__(Kind.COOPERATIVE_MATRIX, f"coopmat<{element.name}, {sizes}>", contents)
        self.element = element
        self.shape = shape


POINTER_TYPE: Final = "OpTypePointer"
_FOREIGN_HANDLES: Final = ("OpTypeAccelerationStructureKHR", "OpTypeImage", "OpTypeSampledImage")


@final
class ForeignType(Type):
    """A type that only foreign instructions look into. It is nominal, and has the name of the first of its items.

    A pointer that is a value like any other, to store or to choose between, is one of these. It may lead back to a
    struct that holds it, so the items are given after the type is made.
    """

    def __init__(self, name: str) -> None:
        super().__init__(Kind.FOREIGN, name, HAS_FOREIGN | (HAS_OPAQUE if name in _FOREIGN_HANDLES else 0))
        self.foreign: Items = ()


def vector(scalar: Type, size: int) -> Type:
    """The vector of `size` such scalars; a size of 1 gives the scalar."""
    assert isinstance(scalar, Scalar)
    if size > 4:
        return scalar.long_vectors.get(size) or scalar.long_vectors.setdefault(size, Vector(scalar, size))
    return scalar.vectors[size - 1]


def matrix(scalar: Type, columns: int, rows: int, stride: int = 0, row_major: bool = False) -> Matrix:
    assert isinstance(scalar, Scalar)
    key = (columns, rows, stride, row_major)
    return scalar.matrices.get(key) or scalar.matrices.setdefault(key, Matrix(scalar, columns, rows, stride, row_major))


def array(element: Type, length: int, stride: int = 0, specialized: Specialized | None = None) -> Array:
    if specialized is not None:
        cache = specialized.arrays
        key = (element, stride)
        return cache.get(key) or cache.setdefault(key, Array(element, max(length, 1), stride, specialized))
    shape = (length, stride)
    found = element.arrays.get(shape)
    if found is not None:
        return found
    if element.contents & _OF_ONE_SHADER or (length <= _LONGEST_KEPT and stride <= _WIDEST_KEPT and not element.depth):
        return element.arrays.setdefault(shape, Array(element, length, stride, None))
    return _leased_array(element, length, stride)


def _leased_array(element: Type, length: int, stride: int) -> Array:
    import shadeloom.types.leases as leases

    key = (element, length, stride)
    lease = leases.find(key)
    if lease is None:
        new = Array(element, length, stride, None)
        new.lease = lease = leases.Lease(new)
        lease = leases.intern(key, lease)
    held = lease.held
    assert isinstance(held, Array)
    return held


def cooperative_matrix(element: Type, shape: tuple[int | Specialized, ...]) -> CooperativeMatrix:
    assert isinstance(element, Scalar)
    cache = element.cooperative_matrices
    for size in shape:
        if isinstance(size, Specialized):
            cache = size.cooperative_matrices
    key = (element, *shape)
    return cache.get(key) or cache.setdefault(key, CooperativeMatrix(element, shape))


def pointer(space: Space, pointee: Type) -> Pointer:
    found = pointee.pointers.get(space)
    if found is not None:
        return found
    return pointee.pointers.setdefault(space, Pointer(space, pointee))


def with_scalar(shape: Type, scalar: Type) -> Type:
    """The scalar, vector or matrix that has the shape of `shape` and is made of `scalar`."""
    if shape.columns > 1:
        return matrix(scalar, shape.columns, shape.rows)
    return vector(scalar, shape.rows)


def part_type(whole: Type, index: int) -> Type:
    """What indexing gives: a vector's scalar, an array's element, a matrix's column or a struct's member."""
    if isinstance(whole, Struct):
        return whole.fields[index].type
    if isinstance(whole, Array):
        return whole.element
    if isinstance(whole, Matrix):
        return whole.column
    return whole.element if isinstance(whole, CooperativeMatrix) else whole.scalar


def part_count(whole: Type) -> int:
    """How many indices `part_type` takes."""
    if isinstance(whole, Struct):
        return len(whole.fields)
    if isinstance(whole, Array):
        return whole.length
    return whole.columns if whole.columns > 1 else whole.rows


def without_arrays(type: Type) -> Type:
    while isinstance(type, Array):
        type = type.element
    return type


def flat_length(type: Type) -> int:
    """The product of all array lengths: 1 for what is no array, 0 if any is unsized."""
    count = 1
    while isinstance(type, Array):
        count *= type.length
        type = type.element
    return count


def arrayed_like(element: Type, model: Type) -> Type:
    """`element` inside the array levels of `model`, without their strides."""
    if isinstance(model, Array):
        return model.with_element(arrayed_like(element, model.element))
    return element


VOID: Final = Type(Kind.VOID, "void")
ERROR: Final = Type(Kind.ERROR, "<error>", HAS_ERROR)  # of whatever was already reported as wrong
ATOMIC_UINT: Final = Type(Kind.ATOMIC_UINT, "atomic_uint", HAS_OPAQUE | HAS_COUNTER)
ACCELERATION_STRUCTURE: Final = Type(Kind.ACCELERATION_STRUCTURE, "accelerationStructureEXT", HAS_OPAQUE)
# The state of a traversal. It lives in a local or private variable, and is never loaded or stored.
RAY_QUERY: Final = Type(Kind.RAY_QUERY, "rayQueryEXT", HAS_RAY_QUERY)

BOOL: Final = Scalar(Kind.BOOL, 1, "bool", "b")
I8: Final = Scalar(Kind.INT, 8, "int8_t", "i8")
I16: Final = Scalar(Kind.INT, 16, "int16_t", "i16")
I32: Final = Scalar(Kind.INT, 32, "int", "i")
I64: Final = Scalar(Kind.INT, 64, "int64_t", "i64")
U8: Final = Scalar(Kind.UINT, 8, "uint8_t", "u8")
U16: Final = Scalar(Kind.UINT, 16, "uint16_t", "u16")
U32: Final = Scalar(Kind.UINT, 32, "uint", "u")
U64: Final = Scalar(Kind.UINT, 64, "uint64_t", "u64")
F16: Final = Scalar(Kind.FLOAT, 16, "float16_t", "f16")
F32: Final = Scalar(Kind.FLOAT, 32, "float", "")
F64: Final = Scalar(Kind.FLOAT, 64, "double", "d")

SCALARS: Final = (BOOL, I8, I16, I32, I64, U8, U16, U32, U64, F16, F32, F64)


# Floats that are only stored, converted and multiplied as matrices. `encoded_floats` has their formats.
BF16: Final = Scalar(Kind.FLOAT, 16, "bfloat16_t", "bf16", HAS_ENCODED_FLOAT)
E5M2: Final = Scalar(Kind.FLOAT, 8, "floate5m2_t", "fe5m2", HAS_ENCODED_FLOAT)
E4M3: Final = Scalar(Kind.FLOAT, 8, "floate4m3_t", "fe4m3", HAS_ENCODED_FLOAT)
ENCODED_FLOATS: Final = (BF16, E5M2, E4M3)
