"""What an effect holds. These classes are reached from `shadeloom.load_effect`, and docs/effects.md describes them."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, Final, Protocol, TypeVar, overload

if TYPE_CHECKING:
    from shadeloom.d3d9.effects.preshader import Preshader

NUMERIC_BASES: Final = ("bool", "int", "float")
SHADER_BASES: Final = ("vertexshader", "pixelshader")


class _HasName(Protocol):
    @property
    def name(self) -> str: ...


_Item = TypeVar("_Item", bound=_HasName)


class Named(Sequence[_Item]):
    """Items in the file's order. A name can index it too, and finds the first item that has it."""

    def __init__(self, items: Iterable[_Item] = ()) -> None:
        self._items = list(items)
        self._by_name = {item.name: item for item in reversed(self._items)}

    @overload
    def __getitem__(self, key: int | str) -> _Item: ...
    @overload
    def __getitem__(self, key: slice) -> list[_Item]: ...
    def __getitem__(self, key: int | str | slice) -> _Item | list[_Item]:
        return self._by_name[key] if isinstance(key, str) else self._items[key]

    def __len__(self) -> int:
        return len(self._items)

    def __contains__(self, key: object) -> bool:
        return key in self._by_name if isinstance(key, str) else key in self._items

    def __repr__(self) -> str:
        return repr(self._items)

    def get(self, name: str) -> _Item | None:
        return self._by_name.get(name)


@dataclass(frozen=True)
class ValueType:
    """A type as HLSL has it. `str()` spells it, as in "float4x3[72]".

    Attributes:
        base: "bool", "int", "float", "struct", "string", or such as "texture2D", "sampler" and "pixelshader".
        shape: () for a scalar and for what is not numeric, (size,) for a vector, (rows, columns) for a matrix.
        elements: The length of an array, or 0.
        members: Those of a struct.
    """

    base: str
    shape: tuple[int, ...] = ()
    elements: int = 0
    members: tuple[Member, ...] = ()

    def __str__(self) -> str:
        return self.base + "x".join(map(str, self.shape)) + (f"[{self.elements}]" if self.elements else "")

    @property
    def element(self) -> ValueType:
        """The type of one element, or of the whole if it is no array."""
        return ValueType(self.base, self.shape, 0, self.members)


@dataclass(frozen=True)
class Member:
    name: str
    semantic: str
    type: ValueType


@dataclass(frozen=True, eq=False)
class Parameter:
    """A parameter or an annotation.

    Attributes:
        value: A number, a bool or a str. A vector or an array is a list, a matrix a list of rows, and a struct a dict.
            A sampler is its states, a shader its index in `Effect.shaders`, and a texture None.
    """

    name: str
    semantic: str
    type: ValueType
    value: Any
    annotations: Named[Parameter]
    is_shared: bool


@dataclass(frozen=True, eq=False)
class State:
    """One assignment in a pass or a sampler. `Effect.evaluate` gives what it comes to.

    Attributes:
        index: The 1 of `Texture[1]`.
        value: The constant, in the form of a parameter's value. None if either of the next two is set.
        parameter: The parameter that gives the value, if any.
        expression: A preshader that gives the value or, with `parameter`, the index into that array.
    """

    name: str
    index: int
    type: ValueType
    value: Any = None
    parameter: str | None = None
    expression: Preshader | None = None


@dataclass(frozen=True, eq=False)
class Pass:
    name: str
    annotations: Named[Parameter]
    states: Named[State]


@dataclass(frozen=True, eq=False)
class Technique:
    name: str
    annotations: Named[Parameter]
    passes: Named[Pass]
