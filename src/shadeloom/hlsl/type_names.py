"""How HLSL spells the types that have no declaration."""

from __future__ import annotations

from typing import Final

from shadeloom.types.core import (
    ACCELERATION_STRUCTURE,
    BOOL,
    F16,
    F32,
    F64,
    HAS_RAY_QUERY,
    I16,
    I32,
    I64,
    RAY_QUERY,
    U16,
    U32,
    U64,
    Kind,
    Type,
    vector,
)
from shadeloom.types.opaque import SAMPLER, SHADOW_SAMPLER, Dim, Texture

# What a query starts from. Like the query, it has no constants.
RAY_DESCRIPTION: Final = Type(Kind.FOREIGN, "RayDesc", HAS_RAY_QUERY)

_SIMPLE: Final[dict[Type, str]] = {
    BOOL: "bool",
    I16: "int16_t",
    I32: "int",
    I64: "int64_t",
    U16: "uint16_t",
    U32: "uint",
    U64: "uint64_t",
    F16: "float16_t",
    F32: "float",
    F64: "double",
    SAMPLER: "SamplerState",
    SHADOW_SAMPLER: "SamplerComparisonState",
    ACCELERATION_STRUCTURE: "RaytracingAccelerationStructure",
    RAY_QUERY: "RayQuery<RAY_FLAG_NONE>",
    RAY_DESCRIPTION: "RayDesc",
}
_SHAPES: Final = {Dim.D1: "Texture1D", Dim.D3: "Texture3D", Dim.CUBE: "TextureCube", Dim.BUFFER: "Buffer"}


def builtin_type_name(type: Type) -> str:
    """Of anything but an array or a struct. A matrix has a row for each of the IR's columns."""
    if isinstance(type, Texture):
        return _texture_name(type)
    if type.is_matrix:
        return f"{_SIMPLE[type.scalar]}{type.columns}x{type.rows}"
    return f"{_SIMPLE[type.scalar]}{type.rows}" if type.is_vector else _SIMPLE.get(type, "void")


def channel_count(image: Texture) -> int:
    """Direct3D reads and writes an image as a type with the channels of its format."""
    if image.format in ("r11f_g11f_b10f", "rgb10_a2", "rgb10_a2ui"):
        return 3 if image.format == "r11f_g11f_b10f" else 4
    return len(image.format) - len(image.format.lstrip("rgba")) or 4


def _texture_name(texture: Texture) -> str:
    shape = _SHAPES.get(texture.dim, "Texture2DMS" if texture.multisampled else "Texture2D")
    shape += "Array" if texture.arrayed else ""
    if texture.kind is not Kind.IMAGE or texture.is_subpass:
        return f"{shape}<{builtin_type_name(vector(texture.result, 4))}>"
    texel = builtin_type_name(vector(texture.result, channel_count(texture)))
    format = texture.format
    if format and not format.endswith(("f", "i")):
        texel = f"{'snorm' if format.endswith('_snorm') else 'unorm'} {texel}"
    return f"RW{'Texture2DArray' if texture.dim is Dim.CUBE else shape}<{texel}>"
