"""Expands a generic signature, such as `genF (genF, out genI)`, into the concrete ones that it stands for.

Within one signature a generic letter has one value throughout:

    genF genD genI genU genB    a scalar or vector of floats, doubles, ints, uints or bools
    f16gen, u8gen...            the same, of the scalar whose vectors have that prefix
    vecN, ivecN, matN...        N is 2, 3 or 4
    matCxR, vecC, vecR...       C and R are each 2, 3 or 4

A texture or image comes first, and lists its shapes: `gsampler{2D Cube 2DShadow}`. The `g` stands for float, int and
uint texels (only float for a shadow shape), `n` for int and uint, and `w` for their 64-bit twins. Other types may
then be given by their role:

    gvec4, gscalar              a texel, or one component of it
    texel                       a gvec4, but a float for a shadow shape
    size                        the result of a size query
    P                           a coordinate; for a shadow shape it holds the reference, unless that is a parameter
    Pq, Pq4                     a projective coordinate: as short as it can be, or a vec4
    I                           an integer coordinate
    direction, dPdx, dPdy       a float for each axis
    offset, offsets             an int for each axis, or four such offsets
    bias, lod, reference, clamp floats
    level, sample, component    ints

`stream` is an int that picks a geometry shader's stream, and `extended.function_table` has more such roles.
"""

from __future__ import annotations

from typing import Final, final

from shadeloom.glsl.builtins.overload import IN, OUT, REFERENCE
from shadeloom.glsl.builtins.rows import numeric_type
from shadeloom.glsl.builtins.texture_table import SHAPE_SETS
from shadeloom.types.core import (
    ACCELERATION_STRUCTURE,
    ATOMIC_UINT,
    BOOL,
    F32,
    I32,
    I64,
    RAY_QUERY,
    U32,
    U64,
    Kind,
    Scalar,
    Type,
    array,
    vector,
)
from shadeloom.types.opaque import ATTACHMENTS, Dim, Texture, texture

_DIRECTIONS: Final = {"": IN, "out": OUT, "ref": REFERENCE}
_GENERIC_VECTORS: Final = {"genF": "vecN", "genD": "dvecN", "genI": "ivecN", "genU": "uvecN", "genB": "bvecN"}
_TEXEL_SCALARS: Final[dict[str, list[Scalar]]] = {"g": [F32, I32, U32], "n": [I32, U32], "w": [I64, U64], "": [F32]}
_TEXTURE_KINDS: Final = {
    "sampler": Kind.SAMPLED_TEXTURE,
    "texture": Kind.TEXTURE,
    "image": Kind.IMAGE,
    "subpass": Kind.IMAGE,
}
_FIXED_TYPES: Final[dict[str, Type]] = {
    "atomic_uint": ATOMIC_UINT,
    "bias": F32,
    "lod": F32,
    "reference": F32,
    "level": I32,
    "sample": I32,
    "component": I32,
    "stream": I32,
    "clamp": F32,
    "cluster": U32,
    "invocation": U32,
    "scope": I32,
    "storage": I32,
    "semantics": I32,
    "payload": I32,
    "committed": BOOL,
    "positions": array(vector(F32, 3), 3),
    **{type.name: type for type in (ACCELERATION_STRUCTURE, RAY_QUERY, *ATTACHMENTS)},
}


@final
class Signature:
    """A generic signature. `words` has the result's type, and then each parameter's."""

    def __init__(self, text: str) -> None:
        result, _, params = text.strip().removesuffix(")").partition(" (")
        self.words = [result.strip()]
        self.directions: list[int] = []
        self.shapes: list[str] = []
        for param in params.split(", ") if params else []:
            head, brace, shapes = param.partition("{")
            direction, _, word = head.rpartition(" ")
            self.words.append(word)
            self.directions.append(_DIRECTIONS[direction])
            if brace:
                for shape in shapes.removesuffix("}").split():
                    self.shapes.extend(SHAPE_SETS.get(shape, shape).split())

    def expand(self) -> list[list[Type]]:
        """For each concrete signature, the type of each of `words`."""
        if self.shapes:
            return [self._with_texture(each) for each in _textures(self.words[1], self.shapes)]
        text = " ".join(self.words)
        if "gen" in text:
            for generic, spelling in _GENERIC_VECTORS.items():
                text = text.replace(generic, spelling)
            spellings = _substitute([text.replace("gen", "vecN")], "N", "1234")
        else:
            spellings = _substitute(_substitute(_substitute([text], "N", "234"), "C", "234"), "R", "234")
        return [[_plain_type(word) for word in spelling.split()] for spelling in spellings]

    def _with_texture(self, first: Texture) -> list[Type]:
        packs_reference = first.shadow and "reference" not in self.words
        types = [_type_of_role(self.words[0], first, packs_reference), first]
        for word in self.words[2:]:
            types.append(_type_of_role(word, first, packs_reference))
        return types


def _substitute(spellings: list[str], letter: str, digits: str) -> list[str]:
    if letter not in spellings[0]:
        return spellings
    return [spelling.replace(letter, digit) for spelling in spellings for digit in digits]


def _plain_type(word: str) -> Type:
    fixed = _FIXED_TYPES.get(word)
    return fixed if fixed is not None else numeric_type(word)


def _textures(stem: str, shapes: list[str]) -> list[Texture]:
    prefix = "" if stem in _TEXTURE_KINDS else stem[0]
    kind = _TEXTURE_KINDS[stem[len(prefix) :]]
    textures: list[Texture] = []
    for shape in shapes:
        shadow = shape.endswith("Shadow")
        dim = Dim(shape.removesuffix("Shadow").removesuffix("Array"))
        for scalar in _TEXEL_SCALARS["" if shadow else prefix]:
            textures.append(texture(kind, dim, scalar, "Array" in shape, shadow))
    return textures


def _type_of_role(role: str, first: Texture, packs_reference: bool) -> Type:
    if role == "gvec4":
        return vector(first.result, 4)
    if role == "gscalar":
        return first.result
    if role == "texel":
        return F32 if first.shadow else vector(first.result, 4)
    if role == "size":
        return vector(I32, first.size_count)
    if role == "P":
        return vector(F32, max(first.coordinate_count + 1, 3) if packs_reference else first.coordinate_count)
    if role == "Pq":
        return vector(F32, 4 if packs_reference else first.axes + 1)
    if role == "Pq4":
        return vector(F32, 4)
    if role == "I":
        return vector(I32, first.coordinate_count)
    if role == "direction" or role == "dPdx" or role == "dPdy":
        return vector(F32, first.axes)
    if role == "offset":
        return vector(I32, first.axes)
    if role == "offsets":
        return array(vector(I32, first.axes), 4)
    return _plain_type(role)
