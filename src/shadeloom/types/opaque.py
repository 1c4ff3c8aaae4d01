"""Textures, images and samplers."""

from __future__ import annotations

from enum import StrEnum
from typing import Final, final

from shadeloom.types.core import F32, HAS_OPAQUE, I32, U32, Kind, Scalar, Type


class Dim(StrEnum):
    """A texture's shape. The value is the part that GLSL puts in a type's name."""

    D1 = "1D"
    D2 = "2D"
    D3 = "3D"
    CUBE = "Cube"
    RECT = "2DRect"
    BUFFER = "Buffer"
    EXTERNAL = "ExternalOES"
    MULTISAMPLE = "2DMS"
    SUBPASS = "Input"
    SUBPASS_MULTISAMPLE = "InputMS"


LAYERED_DIMS: Final = frozenset([Dim.D1, Dim.D2, Dim.CUBE, Dim.MULTISAMPLE])
COMPARABLE_DIMS: Final = frozenset([Dim.D1, Dim.D2, Dim.CUBE, Dim.RECT, Dim.MULTISAMPLE])


@final
class Texture(Type):
    """A texture with its sampler (kind SAMPLED_TEXTURE), without one (TEXTURE), or a storage image (IMAGE).

    Subpass inputs are images. `result` is the scalar that a read gives. `format` is as GLSL spells it ("rgba8"),
    and empty when unknown. A texture that holds depths may be `shadow`; an image never is.
    """

    def __init__(self, kind: Kind, dim: Dim, result: Scalar, arrayed: bool, shadow: bool, format: str) -> None:
        self.is_subpass = dim is Dim.SUBPASS or dim is Dim.SUBPASS_MULTISAMPLE
        stem = "subpass" if self.is_subpass else "sampler" if kind is Kind.SAMPLED_TEXTURE else str(kind)
        suffix = ("Array" if arrayed else "") + ("Shadow" if shadow else "")
        super().__init__(kind, f"{result.prefix}{stem}{dim}{suffix}", HAS_OPAQUE)
        self.dim = dim
        self.result = result
        self.arrayed = arrayed
        self.shadow = shadow
        self.format = format
        self.multisampled = dim is Dim.MULTISAMPLE or dim is Dim.SUBPASS_MULTISAMPLE

    @property
    def axes(self) -> int:
        """How many components a direction, a gradient or an offset has."""
        if self.dim is Dim.D1 or self.dim is Dim.BUFFER:
            return 1
        return 3 if self.dim is Dim.D3 or self.dim is Dim.CUBE else 2

    @property
    def coordinate_count(self) -> int:
        """`axes` and the layer. A cube image's third coordinate holds both its face and its layer."""
        has_layer = self.arrayed and not (self.kind is Kind.IMAGE and self.dim is Dim.CUBE)
        return self.axes + (1 if has_layer else 0)

    @property
    def size_count(self) -> int:
        """How many components a size query gives."""
        return (2 if self.dim is Dim.CUBE else self.axes) + (1 if self.arrayed else 0)

    def with_format(self, format: str) -> Texture:
        return texture(self.kind, self.dim, self.result, self.arrayed, self.shadow, format)

    def with_sampler(self, shadow: bool) -> Texture:
        return texture(Kind.SAMPLED_TEXTURE, self.dim, self.result, self.arrayed, shadow, self.format)

    def without_sampler(self) -> Texture:
        return texture(Kind.TEXTURE, self.dim, self.result, self.arrayed, self.shadow, self.format)


_TEXTURES: Final[dict[tuple[Kind, Dim, Scalar, bool, bool, str], Texture]] = {}


def texture(
    kind: Kind, dim: Dim, result: Scalar, arrayed: bool = False, shadow: bool = False, format: str = ""
) -> Texture:
    key = (kind, dim, result, arrayed, shadow, format)
    return _TEXTURES.get(key) or _TEXTURES.setdefault(key, Texture(kind, dim, result, arrayed, shadow, format))


SAMPLER: Final = Type(Kind.SAMPLER, "sampler", HAS_OPAQUE)
SHADOW_SAMPLER: Final = Type(Kind.SAMPLER, "samplerShadow", HAS_OPAQUE)


# A colour attachment of the tile being drawn, with the scalar that a read gives.
ATTACHMENTS: Final = {
    Type(Kind.ATTACHMENT, f"{scalar.prefix}attachmentEXT", HAS_OPAQUE): scalar for scalar in (F32, I32, U32)
}
