"""Reads a type from its GLSL spelling.

This knows the grammar of types alone, with plain numbers as lengths. A whole shader's types are in its reflection.
"""

from __future__ import annotations

from collections.abc import Iterable
from contextlib import suppress
from functools import cache
from itertools import product
from typing import Final, NoReturn

from shadeloom.types.public.aggregates import Array, Field, Struct
from shadeloom.types.public.base import Type
from shadeloom.types.public.kinds import Dim
from shadeloom.types.public.numbers import (
    ENCODINGS,
    F32,
    F64,
    I32,
    I64,
    SCALARS,
    U32,
    U64,
    VECTOR_SIZES,
    EncodedFloat,
    Float,
    Matrix,
    Vector,
    vector,
)
from shadeloom.types.public.opaque import ATOMIC_UINT, VOID, Foreign, Image, SampledTexture, Sampler, Texture

_TOKEN: Final = r"//[^\n]*|/\*.*?\*/|(\w+|\S)"
_PRECISIONS: Final = {"highp": "high", "mediump": "medium", "lowp": "low"}
_MOST_NESTING: Final = 256


def parse(text: str, structs: Iterable[Type] = ()) -> Type:
    """The type that GLSL spells so, such as "mat3x2", "float[2][3]" or "struct Light { vec3 at; float range; }".

    Struct definitions may come first, each ended by a semicolon. The result is then the last thing in the text.
    `structs` are others that the text may name. Raises ValueError.
    """
    if not isinstance(text, str):
        raise TypeError(f"expected the spelling of a type, not {text!r}")
    return _Parser(text, {struct.name: struct for struct in structs}).whole()


@cache
def _built_in() -> dict[str, Type]:
    types: list[Type] = [VOID, ATOMIC_UINT, Foreign("accelerationStructureEXT"), Sampler(), Sampler(True)]
    types += [
        vector(scalar, size) for scalar in (*SCALARS, *map(EncodedFloat, ENCODINGS)) for size in (1, *VECTOR_SIZES)
    ]
    for dim, result, arrayed in product(Dim, (F32, I32, U32, I64, U64, VOID), (False, True)):
        for make in (SampledTexture, Texture, Image):
            with suppress(ValueError):
                types.append(make(dim, result, arrayed))
        with suppress(ValueError):
            types.append(SampledTexture(dim, result, arrayed, shadow=True))
    named = {type.name: type for type in types}
    for scalar, columns, rows in product(SCALARS, (2, 3, 4), (2, 3, 4)):
        if isinstance(scalar, Float):
            matrix = Matrix(scalar, columns=columns, rows=rows)
            named[matrix.name] = named[f"{scalar._prefix}mat{columns}x{rows}"] = matrix
    for scalar, stem in ((F32, "float"), (F64, "float"), (I32, "int"), (U32, "uint")):
        named[f"{stem}{scalar.bit_size}_t"] = scalar
        for name, type in list(named.items()):
            if isinstance(type, Vector | Matrix) and type.scalar == scalar and name.startswith(type.name):
                named[f"{stem[0]}{scalar.bit_size}{name.removeprefix(scalar._prefix)}"] = type
    return named


class _Parser:
    def __init__(self, text: str, structs: dict[str, Type]) -> None:
        import re

        self._tokens: list[str] = [token for token in reversed(re.findall(_TOKEN, text, re.DOTALL)) if token]
        self._structs = structs

    def whole(self) -> Type:
        while True:
            type = self._type(0)
            if self._tokens:
                self._expect(";")
            if not self._tokens:
                return type
            if not type.has_fields:
                self._fail("the end")

    def _type(self, depth: int) -> Type:
        if depth > _MOST_NESTING:
            raise ValueError(f"structs nest deeper than the limit of {_MOST_NESTING}")
        return self._arrays(self._struct(depth) if self._accept("struct") else self._named())

    def _named(self) -> Type:
        name = self._word("a type")
        type = self._structs.get(name) or _built_in().get(name)
        if type is None:
            import difflib

            close = difflib.get_close_matches(name, [*self._structs, *_built_in()], 1)
            raise ValueError(f"unknown type '{name}'" + (f": did you mean '{close[0]}'?" if close else ""))
        return type

    def _struct(self, depth: int) -> Type:
        name = "" if self._next == "{" else self._word("the struct's name")
        self._expect("{")
        fields: dict[str, Field] = {}
        while not self._accept("}"):
            precision = _PRECISIONS[self._tokens.pop()] if self._next in _PRECISIONS else None
            type = self._type(depth + 1)
            while True:
                member = self._word("a field's name")
                if member in fields:
                    raise ValueError(f"there are two fields named '{member}'")
                fields[member] = Field(member, self._arrays(type), precision=precision)
                if not self._accept(","):
                    break
            self._expect(";")
        struct = self._structs[name] = Struct(fields.values(), name)
        return struct

    def _arrays(self, type: Type) -> Type:
        lengths: list[int | None] = []
        while self._accept("["):
            lengths.append(None if self._next == "]" else self._number())
            self._expect("]")
        if len(lengths) > _MOST_NESTING:
            raise ValueError(f"arrays nest deeper than the limit of {_MOST_NESTING}")
        for length in reversed(lengths):
            type = Array(type, length)
        return type

    def _number(self) -> int:
        digits = self._next.lower().removesuffix("u")
        try:
            number = int(digits, 16 if digits.startswith("0x") else 8 if digits.startswith("0") else 10)
        except ValueError:
            self._fail("a length")
        self._tokens.pop()
        return number

    @property
    def _next(self) -> str:
        return self._tokens[-1] if self._tokens else ""

    def _word(self, what: str) -> str:
        if not self._next.isidentifier():
            self._fail(what)
        return self._tokens.pop()

    def _accept(self, token: str) -> bool:
        return self._next == token and bool(self._tokens.pop())

    def _expect(self, token: str) -> None:
        if not self._accept(token):
            self._fail(f"'{token}'")

    def _fail(self, expected: str) -> NoReturn:
        raise ValueError(f"expected {expected}, but found {repr(self._next) if self._tokens else 'the end'}") from None
