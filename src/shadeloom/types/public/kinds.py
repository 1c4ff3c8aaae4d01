"""The closed sets of words that types are described with. Each member is a string too."""

from __future__ import annotations

from enum import StrEnum
from typing import TypeVar


class _Numbered(StrEnum):
    def __repr__(self) -> str:
        return f"{type(self).__name__}.{self.name}"

    @property
    def number(self) -> int:
        """Its place in the set, from 0."""
        return list(type(self)).index(self)


class Kind(_Numbered):
    """What a type is made of. A vector or matrix has the kind of its scalar."""

    UINT = "uint"
    INT = "int"
    FLOAT = "float"
    FLOAT16 = "float16"
    DOUBLE = "double"
    UINT8 = "uint8"
    INT8 = "int8"
    UINT16 = "uint16"
    INT16 = "int16"
    UINT64 = "uint64"
    INT64 = "int64"
    BOOL = "bool"
    SAMPLER = "sampler"
    TEXTURE = "texture"
    IMAGE = "image"
    ATOMIC_UINT = "atomic_uint"
    STRUCT = "struct"
    INTERFACE = "interface"
    ARRAY = "array"
    VOID = "void"
    SUBROUTINE = "subroutine"
    FUNCTION = "function"
    ERROR = "error"
    ENCODED_FLOAT = "encoded_float"
    POINTER = "pointer"
    FOREIGN = "foreign"


class Dim(_Numbered):
    """The shape of a texture or image."""

    D1 = "1D"
    D2 = "2D"
    D3 = "3D"
    CUBE = "cube"
    RECT = "rect"
    BUFFER = "buffer"
    EXTERNAL = "external"
    MULTISAMPLE = "multisample"
    SUBPASS = "subpass"
    SUBPASS_MULTISAMPLE = "subpass_multisample"


class Packing(_Numbered):
    """The layout that a block is declared with."""

    STD140 = "std140"
    SHARED = "shared"
    PACKED = "packed"
    STD430 = "std430"
    SCALAR = "scalar"


_WordT = TypeVar("_WordT", bound=StrEnum)


def member_of(words: type[_WordT], word: str) -> _WordT:
    """The member that a string names, in either case."""
    for member in words:
        if member.lower() == str(word).lower():
            return member
    raise ValueError(f"{word!r} is not a {words.__name__}: choose from {', '.join(words)}")
