"""The rules of ops on textures and images."""

from __future__ import annotations

from typing import Final

from shadeloom.ir import ops
from shadeloom.ir.builder import all_constant
from shadeloom.ir.op import Op
from shadeloom.ir.signatures.operands import Operands, Rule
from shadeloom.types.core import F32, I32, U32, VOID, Kind, Space, Struct, Type, array, pointer, vector
from shadeloom.types.opaque import SHADOW_SAMPLER, Dim, Texture

_SAMPLED: Final = [Kind.SAMPLED_TEXTURE]
_TEXTURES: Final = [Kind.SAMPLED_TEXTURE, Kind.TEXTURE]
_IMAGES: Final = [Kind.IMAGE]
_ANY: Final = [Kind.SAMPLED_TEXTURE, Kind.TEXTURE, Kind.IMAGE]

_LEVEL_OPTIONS: Final = ops.WITH_BIAS | ops.WITH_LOD | ops.WITH_GRADIENTS
_OFFSET_OPTIONS: Final = ops.WITH_OFFSET | ops.WITH_OFFSETS
# Once for each operand that it asks for, in their order.
_OPTIONS_WITH_OPERANDS: Final = [
    *(ops.WITH_REFERENCE, ops.WITH_COMPONENT, ops.WITH_BIAS, ops.WITH_LOD, ops.WITH_GRADIENTS, ops.WITH_GRADIENTS),
    *(ops.WITH_OFFSET, ops.WITH_OFFSETS, ops.WITH_SAMPLE, ops.WITH_MIN_LOD),
]


def has_levels(texture: Texture) -> bool:
    is_flat = texture.multisampled or texture.dim is Dim.RECT or texture.dim is Dim.BUFFER
    return texture.kind is not Kind.IMAGE and not is_flat


def _texture(use: Operands, kinds: list[Kind]) -> Texture:
    type = use.type(0)
    if not isinstance(type, Texture) or type.kind not in kinds:
        use.wrong(0, " or ".join([kind.replace("_", " ") for kind in kinds]))
    return type


def _filtered_texture(use: Operands) -> Texture:
    texture = _texture(use, _SAMPLED)
    use.require(not texture.multisampled and texture.dim is not Dim.BUFFER, "cannot filter {}", texture)
    return texture


def _options(use: Operands, texture: Texture, allowed: int, first: int) -> int:
    """Check the literal, and the operands from `first` on, which it asks for."""
    use.count(len(use.args), 1)
    options = use.literals[0]
    if texture.dim is Dim.CUBE or texture.dim is Dim.BUFFER:
        allowed &= ~_OFFSET_OPTIONS
    use.require(not options & ~allowed, "does not take these options with {}", texture)
    for group in (_LEVEL_OPTIONS, _OFFSET_OPTIONS):
        use.require((options & group).bit_count() <= 1, "has options that exclude each other")
    use.require(bool(options & ops.WITH_SAMPLE) == texture.multisampled, "needs a sample of a multisampled image")
    fixed = ops.WITH_COMPONENT | ops.WITH_OFFSETS
    if use.op is not ops.GATHER and not options & ops.VARIABLE_OFFSET:
        fixed |= ops.WITH_OFFSET
    index = first
    for option in _OPTIONS_WITH_OPERANDS:
        if options & option:
            use.exactly(index, _operand_type(option, use.op, texture))
            use.check(index, not option & fixed or all_constant([use.args[index]]), "a constant")
            index += 1
    use.count(index, 1)
    return options


def _operand_type(option: int, op: Op, texture: Texture) -> Type:
    if option == ops.WITH_GRADIENTS or option == ops.WITH_OFFSET:
        return vector(I32 if option == ops.WITH_OFFSET else F32, texture.axes)
    if option == ops.WITH_OFFSETS:
        return array(vector(I32, 2), 4)
    is_integer = (
        option == ops.WITH_COMPONENT or option == ops.WITH_SAMPLE or (option == ops.WITH_LOD and op is ops.FETCH)
    )
    return I32 if is_integer else F32


def _result(use: Operands, texel: Type) -> Type:
    if not use.literals[0] & ops.SPARSE:
        return texel
    pair = use.result()
    members = [field.type for field in pair.fields] if isinstance(pair, Struct) else []
    use.require(members == [I32, texel] or members == [U32, texel], "gives a struct of an int and a {}", texel)
    return pair


def _combine(use: Operands) -> Type:
    use.count(2)
    texture = _texture(use, [Kind.TEXTURE])
    use.check(1, use.type(1).kind is Kind.SAMPLER, "a sampler")
    stated = use.stated
    return texture.with_sampler(stated.shadow if isinstance(stated, Texture) else use.type(1) is SHADOW_SAMPLER)


def _texture_of(use: Operands) -> Type:
    use.count(1)
    return _texture(use, _SAMPLED).without_sampler()


def _sample(use: Operands) -> Type:
    texture = _filtered_texture(use)
    allowed = _LEVEL_OPTIONS | ops.WITH_OFFSET | ops.VARIABLE_OFFSET | ops.WITH_MIN_LOD | ops.SPARSE
    if texture.dim is not Dim.D3:
        allowed |= ops.WITH_REFERENCE
    if not texture.arrayed and texture.dim is not Dim.CUBE:
        allowed |= ops.PROJECTIVE
    options = _options(use, texture, allowed, 2)
    use.exactly(1, vector(F32, texture.coordinate_count + (1 if options & ops.PROJECTIVE else 0)))
    return _result(use, texture.result if options & ops.WITH_REFERENCE else vector(texture.result, 4))


def _gather(use: Operands) -> Type:
    texture = _filtered_texture(use)
    use.require(texture.dim is not Dim.D1 and texture.dim is not Dim.D3, "cannot read {}", texture)
    source = ops.WITH_REFERENCE | ops.WITH_COMPONENT
    options = _options(use, texture, source | _OFFSET_OPTIONS | ops.SPARSE, 2)
    use.require((options & source).bit_count() == 1, "takes either a reference or a component")
    use.exactly(1, vector(F32, texture.coordinate_count))
    return _result(use, vector(texture.result, 4))


def _fetch(use: Operands) -> Type:
    texture = _texture(use, _TEXTURES)
    use.require(texture.dim is not Dim.CUBE, "cannot read {}", texture)
    allowed = ops.WITH_OFFSET | ops.VARIABLE_OFFSET | ops.WITH_SAMPLE | ops.SPARSE
    _options(use, texture, allowed | (ops.WITH_LOD if has_levels(texture) else 0), 2)
    use.integers(1, texture.coordinate_count)
    return _result(use, vector(texture.result, 4))


def _query_size(use: Operands) -> Type:
    texture = _texture(use, _ANY)
    use.require(not texture.is_subpass, "cannot measure {}", texture)
    use.count(2 if has_levels(texture) else 1)
    if has_levels(texture):
        use.exactly(1, I32)
    return vector(I32, texture.size_count)


def _query_levels(use: Operands) -> Type:
    use.count(1)
    use.check(0, has_levels(_texture(use, _TEXTURES)), "a texture that has levels")
    return I32


def _query_samples(use: Operands) -> Type:
    use.count(1)
    use.check(0, _texture(use, _ANY).dim is Dim.MULTISAMPLE, "a multisampled texture or image")
    return I32


def _query_lod(use: Operands) -> Type:
    use.count(2)
    texture = _filtered_texture(use)
    use.check(0, has_levels(texture), "a texture that has levels")
    use.exactly(1, vector(F32, texture.axes))
    return vector(F32, 2)


def _image_load(use: Operands) -> Type:
    image = _texture(use, _IMAGES)
    _options(use, image, ops.WITH_SAMPLE | ops.SPARSE, 2)
    use.integers(1, image.coordinate_count)
    return _result(use, vector(image.result, 4))


def _image_store(use: Operands) -> Type:
    image = _texture(use, _IMAGES)
    use.require(not image.is_subpass, "cannot write {}", image)
    _options(use, image, ops.WITH_SAMPLE, 3)
    use.integers(1, image.coordinate_count)
    use.exactly(2, vector(image.result, 4))
    return VOID


def _texel_pointer(use: Operands) -> Type:
    use.count(3)
    image = use.pointer(0).pointee
    if not isinstance(image, Texture) or image.kind is not Kind.IMAGE or image.is_subpass:
        use.wrong(0, "a pointer to an image")
    use.integers(1, image.coordinate_count)
    use.integers(2)
    return pointer(Space.TEXEL, image.result)


RULES: Final[dict[Op, Rule]] = {
    ops.COMBINE: _combine,
    ops.TEXTURE_OF: _texture_of,
    ops.SAMPLE: _sample,
    ops.GATHER: _gather,
    ops.FETCH: _fetch,
    ops.QUERY_SIZE: _query_size,
    ops.QUERY_LEVELS: _query_levels,
    ops.QUERY_SAMPLES: _query_samples,
    ops.QUERY_LOD: _query_lod,
    ops.IMAGE_LOAD: _image_load,
    ops.IMAGE_STORE: _image_store,
    ops.TEXEL_POINTER: _texel_pointer,
}
