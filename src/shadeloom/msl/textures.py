"""Turns the ops on textures into calls of their methods.

Metal takes a layer, and a cube's face, as arguments of their own. Its one-dimensional textures have a single level and
cannot hold depths, so a level is dropped there, and a texture that is compared is a 2D one of height 1. A subpass
input is a texture that is read at the fragment's position.
"""

from __future__ import annotations

from typing import Final, final

from shadeloom.ir import ops
from shadeloom.ir.builder import Builder
from shadeloom.ir.module import Inst, Module
from shadeloom.ir.op import CONVERGENT, READS, WRITES, Op
from shadeloom.msl.versions import Version
from shadeloom.passes.depth_textures import origin_of_handle
from shadeloom.passes.projection import divide_projective, split_gather_offsets
from shadeloom.passes.rewrite import Rule, rewrite
from shadeloom.passes.search import OpSet, find_ops, has_op
from shadeloom.passes.stage_io import builtin_variable
from shadeloom.text.intrinsics import intrinsic
from shadeloom.types.constants import Constant, constant, zero
from shadeloom.types.core import F32, I32, U32, VOID, Space, Type, Value, vector
from shadeloom.types.opaque import Dim, Texture

_OPTIONS: Final = [
    *(ops.WITH_REFERENCE, ops.WITH_COMPONENT, ops.WITH_BIAS, ops.WITH_LOD, ops.WITH_GRADIENTS, ops.WITH_OFFSET),
    ops.WITH_SAMPLE,
]
_GRADIENTS: Final = {Dim.D3: "gradient3d", Dim.CUBE: "gradientcube"}
_FACES: Final = 6
_ON_IMAGES: Final = OpSet([ops.IMAGE_LOAD, ops.IMAGE_STORE, ops.TEXEL_POINTER])
_LOOKUPS: Final = OpSet(
    [
        *(ops.SAMPLE, ops.GATHER, ops.FETCH, ops.IMAGE_LOAD, ops.IMAGE_STORE),
        *(ops.QUERY_LOD, ops.QUERY_SIZE, ops.QUERY_LEVELS, ops.QUERY_SAMPLES),
    ]
)


def is_line(texture: Texture) -> bool:
    """Whether it is one-dimensional in Metal too."""
    return texture.dim is Dim.D1 and not texture.shadow


def image_access(module: Module) -> dict[Value, str]:
    """For each image that is written, "write" or "read_write". No function may take an image as a parameter."""
    read: set[Value] = set()
    written: dict[Value, None] = {}
    for inst in find_ops(module, _ON_IMAGES):
        if inst.op is not ops.IMAGE_STORE:
            read.add(origin_of_handle(inst.args[0]))
        if inst.op is not ops.IMAGE_LOAD:
            written[origin_of_handle(inst.args[0])] = None
    return {image: "read_write" if image in read else "write" for image in written}


def lower_textures(module: Module, access: dict[Value, str], version: Version) -> None:
    if not has_op(module, _LOOKUPS):
        return
    rules = Lookups(module, access, version).rules()
    for function in module.functions:
        rewrite(function, {ops.SAMPLE: divide_projective, ops.GATHER: split_gather_offsets})
        rewrite(function, rules)


@final
class MethodCall:
    """A call of a texture's method, put together one argument at a time."""

    def __init__(self, builder: Builder, texture: Value) -> None:
        self._builder = builder
        self._operands = [texture]
        self._arguments: list[str] = []

    def add(self, value: Value, form: str = "{}") -> MethodCall:
        return self.add_all([value], form)

    def add_all(self, values: list[Value], form: str) -> MethodCall:
        """One argument. `form` has a `{}` for each value."""
        first = len(self._operands)
        for index in range(first, first + len(values)):
            form = form.replace("{}", f"{{{index}}}", 1)
        self._arguments.append(form)
        self._operands += values
        return self

    def add_unsigned(self, value: Value) -> MethodCall:
        return self.add(self._builder.convert(value, U32))

    def emit(self, method: str, type: Type, effects: int = 0) -> Value:
        op = intrinsic(f"{{0:p}}.{method}({', '.join(self._arguments)})", effects)
        return self._builder.add(op, type, self._operands)


def texel_arguments(builder: Builder, handle: Value, coordinate: Value, call: MethodCall | None = None) -> MethodCall:
    """Add the arguments that name one texel."""
    call = call or MethodCall(builder, handle)
    texture = _texture(handle)
    axes = 2 if texture.dim is Dim.CUBE else texture.axes
    call.add_unsigned(_widened(builder, texture, builder.slice(coordinate, 0, axes), 0))
    if coordinate.type.components > axes:
        layer = builder.convert(builder.extract(coordinate, axes), U32)
        if texture.dim is Dim.CUBE and texture.arrayed:
            call.add(builder.binary(ops.REM, layer, constant(U32, _FACES)))
            layer = builder.binary(ops.DIV, layer, constant(U32, _FACES))
        call.add(layer)
    return call


def _texture(handle: Value) -> Texture:
    assert isinstance(handle.type, Texture)
    return handle.type


def _widened(builder: Builder, texture: Texture, value: Value, y: float) -> Value:
    """A position, gradient or offset, with the second axis that a one-dimensional depth texture has here."""
    if texture.dim is not Dim.D1 or is_line(texture):
        return value
    return builder.emit(ops.CONSTRUCT, vector(value.type, 2), [value, constant(value.type, y)])


def _options(inst: Inst, first: int) -> dict[int, list[Value]]:
    """The optional operands, which start at `first`, by the bit that asks for them."""
    found: dict[int, list[Value]] = {}
    for option in _OPTIONS:
        if inst.literals[0] & option:
            count = 2 if option == ops.WITH_GRADIENTS else 1
            found[option] = inst.args[first : first + count]
            first += count
    return found


def _is_zero(value: Value) -> bool:
    return isinstance(value, Constant) and not any(value.numbers)


def _as_color(builder: Builder, call: MethodCall, method: str, inst: Inst, effects: int) -> Value:
    """A depth texture gives one float where the IR has four."""
    if not _texture(inst.args[0]).shadow:
        return call.emit(method, inst.type, effects)
    depth = call.emit(method, inst.type.scalar, effects)
    return builder.add(ops.CONSTRUCT, inst.type, [depth, *[constant(depth.type, number) for number in (0, 0, 1)]])


@final
class Lookups:
    def __init__(self, module: Module, access: dict[Value, str], version: Version) -> None:
        self._module = module
        self._access = access
        self._version = version

    def rules(self) -> dict[Op, Rule]:
        return {
            ops.SAMPLE: self._sample,
            ops.GATHER: self._gather,
            ops.FETCH: self._fetch,
            ops.IMAGE_LOAD: self._fetch,
            ops.IMAGE_STORE: self._store,
            ops.QUERY_SIZE: self._size,
            ops.QUERY_LEVELS: self._count,
            ops.QUERY_SAMPLES: self._count,
            ops.QUERY_LOD: self._lod,
        }

    def _filtered(self, builder: Builder, inst: Inst, offset: list[Value] | None = None) -> MethodCall:
        """The call as far as its layer. An `offset` is added to the position, for a texture that takes none."""
        both, coordinate = inst.args[:2]
        assert isinstance(both, Inst)
        handle, sampler = both.args
        texture = _texture(handle)
        position = builder.slice(coordinate, 0, texture.axes)
        if offset:
            width = builder.convert(MethodCall(builder, handle).emit("get_width", U32), F32)
            position = builder.binary(
                ops.ADD, position, builder.binary(ops.DIV, builder.convert(offset[0], F32), width)
            )
        call = MethodCall(builder, handle).add(sampler).add(_widened(builder, texture, position, 0.5))
        if coordinate.type.components > texture.axes:
            call.add_unsigned(builder.unary(ops.ROUND_EVEN, builder.extract(coordinate, texture.axes)))
        return call

    def _sample(self, builder: Builder, inst: Inst) -> Value:
        texture = _texture(inst.args[0])
        options = _options(inst, 2)
        if is_line(texture):
            return self._filtered(builder, inst, options.get(ops.WITH_OFFSET)).emit("sample", inst.type, CONVERGENT)
        call = self._filtered(builder, inst)
        levels = [value for bit in (ops.WITH_BIAS, ops.WITH_LOD, ops.WITH_GRADIENTS) for value in options.get(bit, [])]
        is_compared = ops.WITH_REFERENCE in options
        if is_compared:
            call.add(options[ops.WITH_REFERENCE][0])
            if not all(map(_is_zero, levels)):
                self._version.need("2.3", inst.pos, "depth comparisons with a bias, a level or gradients")
        if ops.WITH_BIAS in options:
            if not _is_zero(levels[0]):
                call.add(levels[0], "bias({})")
        elif ops.WITH_LOD in options:
            call.add(levels[0], "level({})")
        elif is_compared and levels and all(map(_is_zero, levels)):
            call.add(zero(F32), "level({})")
        elif levels:
            gradients = [_widened(builder, texture, gradient, 0) for gradient in levels]
            call.add_all(gradients, _GRADIENTS.get(texture.dim, "gradient2d") + "({}, {})")
        for offset in options.get(ops.WITH_OFFSET, []):
            call.add(_widened(builder, texture, offset, 0))
        if is_compared:
            return call.emit("sample_compare", inst.type, CONVERGENT)
        return _as_color(builder, call, "sample", inst, CONVERGENT)

    def _gather(self, builder: Builder, inst: Inst) -> Value:
        texture = _texture(inst.args[0])
        options = _options(inst, 2)
        call = self._filtered(builder, inst)
        for value in options.get(ops.WITH_REFERENCE, []) + options.get(ops.WITH_OFFSET, []):
            call.add(value)
        if ops.WITH_REFERENCE in options:
            return call.emit("gather_compare", inst.type)
        component = options[ops.WITH_COMPONENT][0]
        if not isinstance(component, Constant) or not 0 <= component.integer < 4:
            self._version.refuse("unsupported-op", inst.pos, "gather of a component that is not a constant from 0 to 3")
        elif component.integer and texture.shadow:
            return constant(inst.type, component.integer == 3)
        elif component.integer:
            if ops.WITH_OFFSET not in options and texture.dim is not Dim.CUBE:
                call.add(zero(vector(I32, 2)))
            call.add_all([], f"component::{'xyzw'[component.integer]}")
        return call.emit("gather", inst.type)

    def _fetch(self, builder: Builder, inst: Inst) -> Value:
        handle, coordinate = inst.args[:2]
        texture = _texture(handle)
        options = _options(inst, 2)
        if texture.is_subpass:
            position = builtin_variable(self._module, Space.INPUT, "FragCoord", vector(F32, 4))
            coordinate = builder.slice(builder.load(position), 0, 2)
        for offset in options.get(ops.WITH_OFFSET, []):
            if texture.arrayed:
                offset = builder.emit(ops.CONSTRUCT, vector(I32, texture.axes + 1), [offset, zero(I32)])
            coordinate = builder.binary(ops.ADD, builder.convert(coordinate, U32), builder.convert(offset, U32))
        call = texel_arguments(builder, handle, coordinate)
        for value in options.get(ops.WITH_SAMPLE, []) + ([] if is_line(texture) else options.get(ops.WITH_LOD, [])):
            call.add_unsigned(value)
        return _as_color(builder, call, "read", inst, READS if inst.op is ops.IMAGE_LOAD else 0)

    def _store(self, builder: Builder, inst: Inst) -> Value:
        handle, coordinate, color = inst.args[:3]
        if _texture(handle).multisampled:
            self._version.refuse("unsupported-op", inst.pos, "way to write to a multisampled texture")
        texel_arguments(builder, handle, coordinate, MethodCall(builder, handle).add(color)).emit("write", VOID, WRITES)
        if self._access[origin_of_handle(handle)] == "read_write":  # or the thread might not see its own write
            MethodCall(builder, handle).emit("fence", VOID, WRITES)
        return inst

    def _size(self, builder: Builder, inst: Inst) -> Value:
        handle = inst.args[0]
        texture = _texture(handle)
        levels = [] if is_line(texture) else [builder.convert(lod, U32) for lod in inst.args[1:] if not _is_zero(lod)]
        sizes: list[Value] = []
        for side in ("width", "height", "depth")[: texture.size_count - texture.arrayed]:
            call = MethodCall(builder, handle)
            sizes.append((call.add(levels[0]) if levels else call).emit(f"get_{side}", U32))
        if texture.arrayed:
            sizes.append(MethodCall(builder, handle).emit("get_array_size", U32))
        parts = [builder.convert(size, I32) for size in sizes]
        return parts[0] if len(parts) == 1 else builder.add(ops.CONSTRUCT, inst.type, parts)

    def _count(self, builder: Builder, inst: Inst) -> Value:
        method = "get_num_mip_levels" if inst.op is ops.QUERY_LEVELS else "get_num_samples"
        return builder.convert(MethodCall(builder, inst.args[0]).emit(method, U32), I32)

    def _lod(self, builder: Builder, inst: Inst) -> Value:
        if is_line(_texture(inst.args[0])):
            self._version.refuse("unsupported-op", inst.pos, "level of detail for a one-dimensional texture")
        self._version.need("2.2", inst.pos, "way to ask for the level of detail")
        methods = ("calculate_clamped_lod", "calculate_unclamped_lod")
        levels = [self._filtered(builder, inst).emit(method, F32, CONVERGENT) for method in methods]
        return builder.add(ops.CONSTRUCT, inst.type, levels)
