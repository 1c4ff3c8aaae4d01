"""Turns the ops on textures and images into HLSL's methods. Samplers must have been split off.

Before:
    %c = sample (combine %map, %map_sampler), %uv, %level, #lod
After:
    %c = %map.SampleLevel(%map_sampler, %uv, %level)

`GetDimensions` has only `out` parameters, so each query becomes a call of a helper function.
"""

from __future__ import annotations

from functools import partial
from typing import Final, final

from shadeloom.hlsl.models import Model
from shadeloom.hlsl.type_names import channel_count
from shadeloom.ir import ops
from shadeloom.ir.builder import Builder, pointee_of
from shadeloom.ir.module import Function, Inst, Module, Parameter, default_of
from shadeloom.ir.op import CONVERGENT, READS, WRITES, Op
from shadeloom.ir.signatures.textures import has_levels
from shadeloom.passes.projection import divide_projective, split_gather_offsets
from shadeloom.passes.rewrite import rewrite, rewrite_ops
from shadeloom.passes.search import OpSet, find_ops, has_op
from shadeloom.passes.stage_io import builtin_variable
from shadeloom.text.intrinsics import holes, intrinsic
from shadeloom.types.constants import Constant, constant, int_constant
from shadeloom.types.core import F32, I32, U32, VOID, Array, Kind, Pointer, Space, Type, Value, vector
from shadeloom.types.decorations import NONUNIFORM
from shadeloom.types.opaque import Dim, Texture

_TEXEL: Final = intrinsic("{0:p}[{1}]")
_READ_TEXEL: Final = intrinsic("{0:p}[{1}]", READS)
_WRITE_TEXEL: Final = intrinsic("{0:p}[{1}] = {2}", WRITES)
_READ_SAMPLE: Final = intrinsic("{0:p}.sample[{2}][{1}]", READS)
_WRITE_SAMPLE: Final = intrinsic("{0:p}.sample[{3}][{1}] = {2}", WRITES)
_NONUNIFORM_INDEX: Final = intrinsic("NonUniformResourceIndex({0})")

_CHANNELS: Final = ("Red", "Green", "Blue", "Alpha")
_AXES: Final = ("width", "height", "depth")
_RESOURCE_SPACES: Final = (Space.LOOSE, Space.UNIFORM, Space.STORAGE)
_FACES: Final = 6
_OFFSET_RANGE: Final = range(-8, 8)

# For each way to choose the level: the method, and the method that compares with the model that it needs.
_SAMPLING: Final = {
    0: ("Sample", "SampleCmp", 50),
    ops.WITH_BIAS: ("SampleBias", "SampleCmpBias", 68),
    ops.WITH_LOD: ("SampleLevel", "SampleCmpLevel", 67),
    ops.WITH_GRADIENTS: ("SampleGrad", "SampleCmpGrad", 68),
}
_LEVEL_OPTIONS: Final = ops.WITH_BIAS | ops.WITH_LOD | ops.WITH_GRADIENTS
_LOOKUPS: Final = OpSet(
    [
        *(ops.SAMPLE, ops.GATHER, ops.FETCH, ops.IMAGE_LOAD, ops.IMAGE_STORE, ops.TEXEL_POINTER),
        *(ops.QUERY_LOD, ops.QUERY_SIZE, ops.QUERY_LEVELS, ops.QUERY_SAMPLES),
    ]
)
_HANDLE_MOVES: Final = OpSet([ops.LOAD, ops.COPY])


def lower_textures(module: Module, model: Model) -> None:
    if not has_op(module, _LOOKUPS):
        return
    lookups = _Lookups(module, model)
    for function in list(module.functions):
        rewrite(function, {ops.SAMPLE: divide_projective, ops.GATHER: split_gather_offsets})
        rewrite_ops(function, _LOOKUPS, lookups.lower)


def index_resource_arrays(module: Module, model: Model) -> None:
    """HLSL marks an index as nonuniform, where the IR marks the pointer, or the handle that is loaded through it."""
    if any(isinstance(each.pointee, Array) and each.space in _RESOURCE_SPACES for each in module.variables):
        for inst in find_ops(module, _HANDLE_MOVES):
            _flag_pointer(inst)
        for function in module.functions:
            rewrite(function, {ops.ACCESS: partial(_mark_index, model)})


def _flag_pointer(handle: Inst) -> None:
    source = handle.args[0]
    if isinstance(source, Inst) and handle.type.contains_opaque:
        source.flags |= handle.flags & NONUNIFORM
        if source.op is not ops.ACCESS:
            _flag_pointer(source)


def _mark_index(model: Model, builder: Builder, access: Inst) -> None:
    base, index = access.args[0].type, access.args[1]
    if not isinstance(base, Pointer) or base.space not in _RESOURCE_SPACES or default_of(index) is not None:
        return
    if isinstance(base.pointee, Array) and not base.pointee.stride:
        model.require(51, access.pos, "choosing a resource by a variable index")
        if access.flags & NONUNIFORM:
            access.args[1] = builder.add(_NONUNIFORM_INDEX, index.type, [index])


def _method(builder: Builder, name: str, type: Type, args: list[Value], effects: int = 0) -> Inst:
    return builder.add(intrinsic(f"{{0:p}}.{name}({holes(1, len(args))})", effects), type, args)


def _texture_of(handle: Value) -> Texture:
    assert isinstance(handle.type, Texture)
    return handle.type


def _handles(lookup: Inst) -> list[Value]:
    """Its texture and its sampler."""
    both = lookup.args[0]
    assert isinstance(both, Inst)
    return both.args


def _is_zero(value: Value) -> bool:
    return isinstance(value, Constant) and not any(value.numbers)


@final
class _Lookups:
    def __init__(self, module: Module, model: Model) -> None:
        self.module = module
        self.model = model
        self.has_derivatives = module.entry_points[0].has_derivatives
        self.queries: dict[tuple[Op, Type], Function] = {}

    def lower(self, builder: Builder, inst: Inst) -> Value:
        op = inst.op
        if op is ops.SAMPLE:
            return self._sample(builder, inst)
        if op is ops.GATHER:
            return self._gather(builder, inst)
        if op is ops.FETCH:
            return self._fetch(builder, inst)
        if op is ops.IMAGE_LOAD:
            return self._image_load(builder, inst)
        if op is ops.IMAGE_STORE:
            return self._image_store(builder, inst)
        if op is ops.TEXEL_POINTER:
            return self._texel_pointer(builder, inst)
        return self._query_lod(builder, inst) if op is ops.QUERY_LOD else self._query(builder, inst)

    def _sample(self, builder: Builder, inst: Inst) -> Value:
        options = inst.literals[0]
        compares = options & ops.WITH_REFERENCE != 0
        start = 3 if compares else 2
        offset = self._offset(inst)
        choice, level = options & _LEVEL_OPTIONS, inst.args[start : len(inst.args) - len(offset)]
        if not self.has_derivatives and not choice & (ops.WITH_LOD | ops.WITH_GRADIENTS):
            choice, level = ops.WITH_LOD, [constant(F32, 0)]
        elif choice == ops.WITH_BIAS and _is_zero(level[0]):
            choice, level = 0, []
        name, comparing_name, model = _SAMPLING[choice]
        if compares and choice & (ops.WITH_LOD | ops.WITH_GRADIENTS) and all(map(_is_zero, level)):
            name, level = "SampleCmpLevelZero", []
        elif compares:
            name = comparing_name
            self.model.require(model, inst.pos, f"this depth comparison ({name})")
        if inst.type.is_integer:
            self.model.require(67, inst.pos, "sampling a texture of integers")
        effects = 0 if choice & (ops.WITH_LOD | ops.WITH_GRADIENTS) else CONVERGENT
        args = [*_handles(inst), *inst.args[1:start], *level, *offset]
        return _named(_method(builder, name, inst.type, args, effects), inst)

    def _offset(self, inst: Inst) -> list[Value]:
        """The constant offset of a `sample` or a `fetch`, if it has one."""
        if not inst.literals[0] & ops.WITH_OFFSET:
            return []
        offset = inst.args[-2 if inst.literals[0] & ops.WITH_SAMPLE else -1]
        known = default_of(offset)
        if known is not None and any(number not in _OFFSET_RANGE for number in known.numbers):
            self.model.refuse("unsupported-op", inst.pos, "a texel offset outside -8 to 7")
        return [offset]

    def _gather(self, builder: Builder, inst: Inst) -> Value:
        if inst.literals[0] & ops.WITH_REFERENCE:
            return _named(_method(builder, "GatherCmp", inst.type, [*_handles(inst), *inst.args[1:]]), inst)
        component = inst.args[2]
        if not isinstance(component, Constant) or not 0 <= component.integer < len(_CHANNELS):
            self.model.refuse("unsupported-op", inst.pos, "a gather whose component is not a fixed 0 to 3")
            component = int_constant(0)
        args = [*_handles(inst), inst.args[1], *inst.args[3:]]
        return _named(_method(builder, "Gather" + _CHANNELS[component.integer], inst.type, args), inst)

    def _fetch(self, builder: Builder, inst: Inst) -> Value:
        texture = _texture_of(inst.args[0])
        coordinate = builder.convert(inst.args[1], I32)
        if has_levels(texture):
            level = inst.args[2] if inst.literals[0] & ops.WITH_LOD else int_constant(0)
            coordinate = builder.emit(ops.CONSTRUCT, vector(I32, coordinate.type.rows + 1), [coordinate, level])
        sample = inst.args[-1:] if texture.multisampled else []
        return _named(
            _method(builder, "Load", inst.type, [inst.args[0], coordinate, *sample, *self._offset(inst)]), inst
        )

    def _query_lod(self, builder: Builder, inst: Inst) -> Value:
        args = [*_handles(inst), inst.args[1]]
        if _texture_of(inst.args[0]).shadow:
            self.model.require(68, inst.pos, "querying the level through a sampler that compares")
        names = ("CalculateLevelOfDetail", "CalculateLevelOfDetailUnclamped")
        return builder.emit(ops.CONSTRUCT, inst.type, [_method(builder, name, F32, args, CONVERGENT) for name in names])

    def _image_load(self, builder: Builder, inst: Inst) -> Value:
        image = _texture_of(inst.args[0])
        if image.is_subpass:
            return self._subpass_load(builder, inst)
        count = channel_count(image)
        texel = builder.add(_READ_SAMPLE if image.multisampled else _READ_TEXEL, vector(image.result, count), inst.args)
        if count == 4:
            return _named(texel, inst)
        missing: list[Value] = [constant(image.result, number) for number in (0, 0, 0, 1)[count:]]
        return builder.emit(ops.CONSTRUCT, inst.type, [texel, *missing])

    def _subpass_load(self, builder: Builder, inst: Inst) -> Value:
        """An input attachment is a texture, which is read where the fragment is."""
        position = builder.load(builtin_variable(self.module, Space.INPUT, "FragCoord", vector(F32, 4)))
        pixel = builder.convert(builder.slice(position, 0, 2), I32)
        if not _texture_of(inst.args[0]).multisampled:
            pixel = builder.emit(ops.CONSTRUCT, vector(I32, 3), [pixel, int_constant(0)])
        return _method(builder, "Load", inst.type, [inst.args[0], pixel, *inst.args[2:]])

    def _image_store(self, builder: Builder, inst: Inst) -> Value:
        image = _texture_of(inst.args[0])
        inst.args[2] = builder.slice(inst.args[2], 0, channel_count(image))
        return builder.add(_WRITE_SAMPLE if image.multisampled else _WRITE_TEXEL, VOID, inst.args)

    def _texel_pointer(self, builder: Builder, inst: Inst) -> Value:
        image = pointee_of(inst.args[0])
        assert isinstance(image, Texture)
        if image.multisampled or channel_count(image) != 1:
            self.model.refuse("unsupported-op", inst.pos, "an atomic on an image with several samples or channels")
        return builder.add(_TEXEL, inst.type, inst.args[:2])

    def _query(self, builder: Builder, inst: Inst) -> Value:
        key = (inst.op, inst.args[0].type)
        if key not in self.queries:
            self.queries[key] = _query_function(inst)
            self.module.functions.append(self.queries[key])
        return _named(builder.add(ops.CALL, inst.type, [self.queries[key], *inst.args]), inst)


def _named(new: Inst, old: Inst) -> Inst:
    new.name = old.name
    return new


def _query_function(query: Inst) -> Function:
    texture = _texture_of(query.args[0])
    parameters = [Parameter(name, arg.type) for name, arg in zip(("source", "level"), query.args, strict=False)]
    name = f"{texture.kind}{texture.dim}{'Array' if texture.arrayed else ''}_{query.op.name.removeprefix('query_')}"
    function = Function(name, query.type, parameters, query.pos)
    builder = Builder(function.body)
    builder.pos = query.pos
    args: list[Value] = list(parameters)
    if query.op is ops.QUERY_LEVELS:
        args.append(constant(U32, 0))
    elif has_levels(texture):
        args[1] = builder.convert(args[1], U32)
    results = [builder.var(U32, name) for name in _dimensions(texture)]
    _method(builder, "GetDimensions", VOID, [*args, *results], WRITES)
    wanted = results[: texture.size_count] if query.op is ops.QUERY_SIZE else results[-1:]
    parts: list[Value] = [builder.load(result) for result in wanted]
    if texture.kind is Kind.IMAGE and texture.dim is Dim.CUBE and texture.arrayed:
        parts[2] = builder.binary(ops.DIV, parts[2], constant(U32, _FACES))
    size = parts[0] if len(parts) == 1 else builder.emit(ops.CONSTRUCT, vector(U32, len(parts)), parts)
    builder.add(ops.RETURN, VOID, [builder.convert(size, I32)])
    return function


def _dimensions(texture: Texture) -> list[str]:
    """What `GetDimensions` gives. A cube image is an array of its faces."""
    is_cube = texture.dim is Dim.CUBE
    names = list(_AXES[: 2 if is_cube else texture.axes])
    if texture.arrayed or (is_cube and texture.kind is Kind.IMAGE):
        names.append("layers")
    if texture.multisampled:
        names.append("samples")
    elif has_levels(texture):
        names.append("levels")
    return names
