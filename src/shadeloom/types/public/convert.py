"""From the compiler's types to the public ones."""

from __future__ import annotations

from functools import lru_cache
from typing import Final

from shadeloom.types import core, decorations, opaque, public
from shadeloom.types.public.numbers import VECTOR_SIZES
from shadeloom.types.public.opaque import COMPARABLE_DIMS
from shadeloom.types.public.placing import byte_width

_SCALARS: Final = {scalar: public.scalar(scalar.name.removesuffix("_t")) for scalar in core.SCALARS}
_FLAGS: Final = ("centroid", "sample", "patch", "readonly", "writeonly", "coherent", "volatile", "restrict")
# The types of which there are few, and which outlive a module.
_LASTING: Final[dict[core.Type, public.Type]] = {}


class Converter:
    """Converts each type once. A specialised array has its default length, and a long vector becomes an array."""

    def __init__(self) -> None:
        self._known: dict[core.Type, public.Type] = {}

    def of(self, type: core.Type) -> public.Type:
        known = _LASTING if type.is_vector or isinstance(type, (core.Scalar, opaque.Texture)) else self._known
        if type not in known:
            known[type] = self._convert(type)
        return known[type]

    def _convert(self, type: core.Type) -> public.Type:
        if isinstance(type, core.Matrix):
            return _matrix(public_scalar(type), type.columns, type.rows, type.stride, type.row_major)
        if type.is_vector and type.rows not in VECTOR_SIZES:
            scalar = public_scalar(type)
            return public.Array(scalar, type.rows, byte_width(scalar))
        if type.components:
            return public.vector(public_scalar(type), type.rows)
        if isinstance(type, core.Array):
            return public.Array(self.of(type.element), type.length or None, type.stride)
        if isinstance(type, core.Struct):
            fields = [self._field(field) for field in type.fields]
            return public.Block(fields, type.name, None) if type.is_block else public.Struct(fields, type.name)
        if isinstance(type, opaque.Texture):
            return _texture(type)
        if type.kind is core.Kind.SAMPLER:
            return public.Sampler(type is opaque.SHADOW_SAMPLER)
        return public.ATOMIC_UINT if type is core.ATOMIC_UINT else _foreign(type)

    def _field(self, field: core.Field) -> public.Field:
        type = self.of(field.type)
        make = _plain_field if type.components else public.Field
        return make(field.name, type, field.offset, **_qualifiers(field))


@lru_cache
def _matrix(scalar: public.Scalar, columns: int, rows: int, stride: int, row_major: bool) -> public.Matrix:
    return public.Matrix(scalar, columns=columns, rows=rows, stride=stride, row_major=row_major and stride > 0)


# Shaders that share headers have many fields in common.
_plain_field: Final = lru_cache(1024)(public.Field)


def public_scalar(type: core.Type) -> public.Scalar:
    assert isinstance(type.scalar, core.Scalar)
    return _SCALARS.get(type.scalar) or public.EncodedFloat(type.scalar.name)


def public_dim(type: opaque.Texture) -> public.Dim:
    return public.Dim[type.dim.name]


def _qualifiers(field: core.Field) -> dict[str, int | str]:
    given = field.decorations
    numbers = {
        "location": given.location,
        "component": given.component,
        "xfb_buffer": given.xfb_buffer,
        "xfb_stride": given.xfb_stride,
    }
    found: dict[str, int | str] = {name: number for name, number in numbers.items() if number >= 0}
    for flag, name in decorations.FLAG_NAMES.items() if given.flags else ():
        if given.flags & flag:
            if name in _FLAGS:
                found[name] = True
            elif flag in (decorations.FLAT, decorations.NOPERSPECTIVE):
                found["interpolation"] = name
            elif flag == decorations.RELAXED:
                found["precision"] = "medium"
    return found


def _texture(type: opaque.Texture) -> public.Type:
    """SPIR-V can declare combinations that GLSL has no type for. Those keep just their name."""
    dim, result = public_dim(type), public_scalar(type.result)
    try:
        if type.kind is core.Kind.SAMPLED_TEXTURE:
            shadow = type.shadow and dim in COMPARABLE_DIMS and result == public.F32
            return public.SampledTexture(dim, result, type.arrayed, shadow)
        return (public.Image if type.kind is core.Kind.IMAGE else public.Texture)(dim, result, type.arrayed)
    except ValueError:
        return public.Foreign(type.name)


def _foreign(type: core.Type) -> public.Type:
    if isinstance(type, core.Reference):
        return public.Pointer(type.name or type.pointee.name or "void")
    if isinstance(type, core.ForeignType) and type.name == core.POINTER_TYPE:
        operands = type.foreign[0].operands if type.foreign else []
        targets = [operand.name for operand in operands if isinstance(operand, core.Type)]
        return public.Pointer(targets[0] if targets and targets[0] else "void")
    return public.Foreign(type.name)
