"""What `reflection` holds. These classes are public, but only shadeloom makes them.

Everything has its `name` in the code that is described, and the `source_name` that it had. Either one finds it.
"""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Mapping, Sequence, ValuesView
from functools import cached_property
from typing import TYPE_CHECKING, Any, ClassVar, Self, TypeAlias, TypeVar, dataclass_transform, overload

from shadeloom.reflect.footprints import footprint
from shadeloom.types.public import Dim, Type

if TYPE_CHECKING:
    import numpy

# A number or a bool; a tuple for a vector, a matrix's columns or an array; a dict for a struct.
PlainValue: TypeAlias = "int | float | tuple[PlainValue, ...] | dict[str, PlainValue]"


@dataclass_transform(kw_only_default=True)
class _Record:
    """Takes its annotated attributes as keywords, as a dataclass does, whose import would slow every translation."""

    attributes: ClassVar[tuple[str, ...]] = ()

    def __init_subclass__(cls) -> None:
        cls.attributes = (*cls.attributes, *cls.__annotations__)

    def __init__(self, **given: object) -> None:
        self.__dict__ = {name: given[name] if name in given else getattr(self, name) for name in self.attributes}

    def replace(self, **changes: object) -> Self:
        """A copy in which some attributes differ."""
        return type(self)(**(vars(self) | changes))

    def __eq__(self, other: object) -> bool:
        return type(other) is type(self) and vars(other) == vars(self)

    def __repr__(self) -> str:
        return f"{type(self).__name__}({', '.join(f'{key}={value!r}' for key, value in vars(self).items())})"


class Item(_Record):
    """Anything with a name. Two are equal if all their attributes are.

    Attributes:
        stages: The short names of the stages whose code uses it, in pipeline order.
    """

    name: str
    source_name: str
    stages: tuple[str, ...]
    type: Type

    def __hash__(self) -> int:
        return hash((self.name, self.source_name))


def unique_keys(names: Iterable[str]) -> list[str]:
    """The names, with `#` and its position added to each that is empty or taken."""
    keys: dict[str, None] = {}
    for position, name in enumerate(names):
        key = name
        while not key or key in keys:
            key += f"#{position}"
        keys[key] = None
    return list(keys)


_ItemT = TypeVar("_ItemT", bound=Item)


class Items(Mapping[str, _ItemT]):
    """Items by name, in order. Their keys are `unique_keys`."""

    def __init__(self, items: Iterable[_ItemT]) -> None:
        listed = list(items)
        self._by_name = dict(zip(unique_keys(item.name for item in listed), listed, strict=True))
        self._by_source_name = {item.source_name: item for item in reversed(listed) if item.source_name}

    def __getitem__(self, name: str) -> _ItemT:
        return self._by_name[name] if name in self._by_name else self._by_source_name[name]

    def __iter__(self) -> Iterator[str]:
        return iter(self._by_name)

    def values(self) -> ValuesView[_ItemT]:
        return self._by_name.values()

    def __len__(self) -> int:
        return len(self._by_name)

    def __repr__(self) -> str:
        return repr(self._by_name)


class Member(Item):
    """A member of a block, or of a struct in one, which has the `stages` of what holds it.

    Attributes:
        offset: In bytes, from the start of the block or struct that it is a member of.
        members: Its own, if it is a struct or an array of structs.
        default: The initial value of a uniform that was gathered into the block, which the host must upload.
        register: The first Direct3D 9 register that it had, such as "c4".
    """

    offset: int
    members: Members
    default: PlainValue | None = None
    register: str | None = None

    @property
    def size(self) -> int:
        """Its bytes, with a whole stride for each element or column, and none for a runtime-sized array."""
        return footprint(self.type)

    @property
    def array_stride(self) -> int | None:
        """The bytes between the elements of its outermost array."""
        return self.type.stride if self.type.is_array else None

    @property
    def matrix_stride(self) -> int | None:
        """The bytes between its columns, or its rows if `row_major`, if it is a matrix or an array of them."""
        element = self.type.without_arrays
        return element.stride if element.is_matrix else None

    @property
    def row_major(self) -> bool:
        return self.type.without_arrays.row_major

    @property
    def dtype(self) -> numpy.dtype[Any]:
        """The NumPy type that it has in its block's `dtype`."""
        from shadeloom.reflect.dtypes import Dtypes

        return Dtypes().of(self.type)


class Members(Sequence[Member]):
    """Members in order of declaration. A name is an index too."""

    def __init__(self, members: Iterable[Member]) -> None:
        self._members = tuple(members)

    @cached_property
    def _named(self) -> Items[Member]:
        return Items(self._members)

    @overload
    def __getitem__(self, index: int | str) -> Member: ...
    @overload
    def __getitem__(self, index: slice) -> Sequence[Member]: ...
    def __getitem__(self, index: int | str | slice) -> Member | Sequence[Member]:
        return self._named[index] if isinstance(index, str) else self._members[index]

    def __iter__(self) -> Iterator[Member]:
        return iter(self._members)

    def __len__(self) -> int:
        return len(self._members)

    def __contains__(self, wanted: object) -> bool:
        return wanted in (self._named if isinstance(wanted, str) else self._members)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Members) and other._members == self._members

    def __hash__(self) -> int:
        return hash(self._members)

    def __repr__(self) -> str:
        return f"<Members {', '.join(member.name for member in self._members)}>"


class Resource(Item):
    """Something that the host binds. A number that the code does not have is None.

    Attributes:
        set: The descriptor set, HLSL's register space or WGSL's group.
        binding: The binding, HLSL's register number or MSL's index.
        slot_kind: What `binding` counts: "b", "t", "u" or "s" in HLSL; "buffer", "texture" or "sampler" in MSL.
        count: How many there are: 1 unless it is an array, and 0 for an array without a length.
        type: That of one of them.
        register: The Direct3D 9 register that it had, such as "s1".
    """

    set: int | None
    binding: int | None
    slot_kind: str | None
    count: int
    register: str | None = None


class Block(Resource):
    """A block of memory that the host fills.

    Attributes:
        kind: "uniform", "storage", "push_constant" or "shader_record", as it is bound for this code.
        access: "read", "write", "read_write" or "none", as it is declared.
        size: The bytes that it needs, with no elements in a runtime-sized array.
        members: Their offsets are the same for every target.
    """

    kind: str
    access: str
    size: int
    members: Members

    @property
    def dtype(self) -> numpy.dtype[Any]:
        """A structured type with the block's size and offsets, and the names of the source."""
        return self.dtype_for(0)

    def dtype_for(self, length: int) -> numpy.dtype[Any]:
        """`dtype`, with that many elements in the runtime-sized array."""
        from shadeloom.reflect.dtypes import Dtypes

        size = self.size_for(length)
        return Dtypes(length).record(self.type, size)

    def size_for(self, length: int) -> int:
        """`size`, with that many elements in the runtime-sized array."""
        if length < 0:
            raise ValueError(f"a length cannot be negative, but it is {length}")
        if length and not any(member.type.is_unsized for member in self.members):
            raise ValueError(f"'{self.source_name}' has no runtime-sized array")
        return max(self.size, footprint(self.type, length))

    def pack(self, values: Mapping[str, Any] | None = None, /, **more: Any) -> bytes:
        """The block's bytes, from values by the names of members. What is left out has its default, or else is zero.

        A vector or an array is a sequence, a matrix is a sequence of columns, and a struct is a mapping or a
        sequence. NumPy arrays serve too. Raises ValueError for an unknown name, and for a value that does not fit.
        """
        from shadeloom.reflect.packing import pack

        return pack(self, {} if values is None else values, more)

    def unpack(self, data: Any) -> dict[str, Any]:
        """The values in any buffer of bytes, as `pack` takes them. A runtime-sized array has all elements that fit."""
        from shadeloom.reflect.packing import unpack

        return unpack(self, data)

    @property
    def default_bytes(self) -> bytes:
        """The block with the initial values of its members, and zeros elsewhere."""
        return self.pack()


class Sampler(Resource):
    """A separate sampler. One that is `shadow` compares depths."""

    shadow: bool


class Texture(Resource):
    """A texture, a subpass input or a storage image, with the shape that it has in this code.

    Attributes:
        sample_type: The kind of scalar that a read gives, such as "float", "int" or "uint".
        shadow: Whether it holds depths that are compared.
        format: As GLSL spells it, such as "rgba8".
        access: "read", "write", "read_write" or "none", as it is declared.
        sampler: The sampler that was split off it.
    """

    dim: Dim
    sample_type: str
    arrayed: bool
    shadow: bool
    multisampled: bool
    format: str | None
    access: str
    input_attachment_index: int | None
    sampler: Sampler | None = None


class Counter(Resource):
    """One of OpenGL's atomic counters, at `offset` bytes in the buffer of its binding."""

    offset: int | None


class Uniform(Item):
    """One of OpenGL's plain uniforms outside a block.

    Attributes:
        location: None if the linker chooses it.
        default: Its initial value.
        register: The first Direct3D 9 register that it had, such as "c4".
    """

    location: int | None
    default: PlainValue | None = None
    register: str | None = None


class Subroutine(Item):
    """A subroutine uniform. The code has it as a `uint` uniform or member, which takes an index of `functions`."""

    functions: dict[str, int]


class Constant(Item):
    """A specialisation constant."""

    id: int | None
    default: PlainValue


class StageVariable(Item):
    """An input or output that is not built in.

    Attributes:
        location: None if the linker chooses it.
        index: Of a fragment output, for dual-source blending.
        interpolation: "smooth", "flat" or "noperspective".
        semantic: Such as "TEXCOORD0", in Direct3D code or from a Direct3D 9 source.
    """

    location: int | None
    component: int | None
    index: int | None
    interpolation: str
    centroid: bool
    sample: bool
    patch: bool
    semantic: str | None


class Capture(Item):
    """An output that transform feedback writes, at `offset` in each `stride` bytes of a buffer."""

    buffer: int
    offset: int
    stride: int
    stream: int


class EntryPoint(_Record):
    """An entry point.

    Attributes:
        workgroup_size: With the defaults of any specialisation constants in it.
        workgroup_size_ids: For each axis, the id of the constant that sets it, if one does.
    """

    name: str
    stage: str
    workgroup_size: tuple[int, ...] | None
    workgroup_size_ids: tuple[int | None, ...] | None


# The mappings of a reflection, and the class of what each holds.
GROUPS: dict[str, type[Item]] = {
    "blocks": Block,
    "textures": Texture,
    "samplers": Sampler,
    "images": Texture,
    "counters": Counter,
    "acceleration_structures": Resource,
    "uniforms": Uniform,
    "subroutines": Subroutine,
    "constants": Constant,
    "inputs": StageVariable,
    "outputs": StageVariable,
    "feedback": Capture,
}


def _members_inside_out(blocks: Iterable[Block]) -> Iterator[Members]:
    seen: set[int] = set()
    stack = [(block.members, False) for block in blocks]
    while stack:
        members, is_ready = stack.pop()
        if is_ready:
            yield members
        elif id(members) not in seen:
            seen.add(id(members))
            stack += [(members, True), *[(member.members, False) for member in members]]


class Reflection:
    """The interface of a shader or a program. Each attribute but `entry_points` is a mapping from names.

    Attributes:
        blocks: Uniform, storage and push constant blocks, and shader records.
        textures: Textures, with or without a sampler of their own, and subpass inputs.
        samplers: Separate samplers. One that was split off a texture has that texture's `source_name`.
        images: Storage images.
        counters: Atomic counters, where the code can have them.
        uniforms: Plain uniforms outside a block, where the code can have them.
        constants: Specialisation constants.
        inputs: Stage inputs. Where the code has one for each location, several can share a `source_name`.
        outputs: Stage outputs, likewise.
        feedback: The outputs that transform feedback captures, built in or not.
    """

    blocks: Mapping[str, Block]
    textures: Mapping[str, Texture]
    samplers: Mapping[str, Sampler]
    images: Mapping[str, Texture]
    counters: Mapping[str, Counter]
    acceleration_structures: Mapping[str, Resource]
    uniforms: Mapping[str, Uniform]
    subroutines: Mapping[str, Subroutine]
    constants: Mapping[str, Constant]
    inputs: Mapping[str, StageVariable]
    outputs: Mapping[str, StageVariable]
    feedback: Mapping[str, Capture]

    def __init__(self, entry_points: Iterable[EntryPoint], groups: Mapping[str, Iterable[Item]]) -> None:
        self.entry_points = tuple(entry_points)
        for group in GROUPS:
            setattr(self, group, Items(groups.get(group, ())))

    @property
    def stages(self) -> tuple[str, ...]:
        """The short names of the stages of its entry points."""
        return tuple(dict.fromkeys(entry.stage for entry in self.entry_points))

    @property
    def workgroup_size(self) -> tuple[int, ...] | None:
        """That of the first entry point that has one."""
        return next((entry.workgroup_size for entry in self.entry_points if entry.workgroup_size), None)

    @property
    def push_constants(self) -> Mapping[str, Block]:
        """The `blocks` of that kind."""
        return Items(block for block in self.blocks.values() if block.kind == "push_constant")

    def to_json(self) -> dict[str, Any]:
        """All of it as a versioned document for `json.dump`."""
        from shadeloom.reflect.document import write_document

        return write_document(self)

    @staticmethod
    def from_json(document: Mapping[str, Any] | str | bytes) -> Reflection:
        """The reflection in a document of `to_json`, or in its text. Raises ValueError."""
        from shadeloom.reflect.document import read_document

        return read_document(document)

    def __getstate__(self) -> tuple[list[object], dict[str, Any]]:
        """What is nested comes first, from the inside out, so that pickle has no need to recurse into it."""
        types = [part for group in GROUPS for item in getattr(self, group).values() for part in item.type._inside_out()]
        return [*types, *_members_inside_out(self.blocks.values())], vars(self)

    def __setstate__(self, state: tuple[list[object], dict[str, Any]]) -> None:
        vars(self).update(state[1])

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Reflection) and vars(other) == vars(self)

    def __repr__(self) -> str:
        listed = [f"{group}={list(getattr(self, group))}" for group in GROUPS if getattr(self, group)]
        return f"<Reflection {', '.join(listed)}>"
