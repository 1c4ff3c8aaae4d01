"""The ops on textures and images.

A handle is an integer: the number of a resource for its texels, plus `SAMPLER_UNIT` times that of one for its sampler.
Texels that are out of range read as zero, and are not written.
"""

from __future__ import annotations

from collections.abc import Callable, Sequence
from functools import partial
from typing import TYPE_CHECKING, Final

import numpy as np

from shadeloom.ir import ops
from shadeloom.ir.module import Inst
from shadeloom.ir.op import Op
from shadeloom.run.faults import BadArgument
from shadeloom.run.lanes import (
    ALL,
    NONE,
    Dense,
    Lane,
    Mask,
    Parts,
    at_lane,
    both,
    distinct,
    merge,
    positions,
    select,
    spread,
)
from shadeloom.run.machine import Machine, Step
from shadeloom.run.memory import check_index, pointee_of
from shadeloom.run.sampling import Lookup
from shadeloom.run.shapes import dtype_of
from shadeloom.run.stages import X, Y, derivative
from shadeloom.run.storage import BLOCK_STRIDE, Blocks, Memory, Place
from shadeloom.run.textures import FACES, Resource, Sampler, as_texels
from shadeloom.run.vectors import to_normalized
from shadeloom.types.opaque import Dim, Texture

if TYPE_CHECKING:
    from shadeloom.run.program import Builders, Program

SAMPLER_UNIT: Final = 1 << 32

# The optional operands, in their order. Gradients come twice.
_OPTIONS: Final = (
    *(ops.WITH_REFERENCE, ops.WITH_COMPONENT, ops.WITH_BIAS, ops.WITH_LOD, ops.WITH_GRADIENTS, ops.WITH_GRADIENTS),
    *(ops.WITH_OFFSET, ops.WITH_OFFSETS, ops.WITH_SAMPLE, ops.WITH_MIN_LOD),
)


class _Use:
    """One run of an instruction on one resource. `mask` has the active lanes whose handle names that."""

    def __init__(self, machine: Machine, inst: Inst, handle: int, mask: Mask, operands: Sequence[Parts]) -> None:
        type = inst.args[0].type if inst.op is not ops.TEXEL_POINTER else pointee_of(inst.args[0]).type
        assert isinstance(type, Texture)
        self.machine = machine
        self.inst = inst
        self.type = type
        self.mask = mask
        self.resource: Resource = machine.resources[handle % SAMPLER_UNIT]
        self.sampler: Sampler = machine.resources[handle // SAMPLER_UNIT].sampler
        self.operands = operands
        self.flags = inst.literals[0] if inst.literals else 0
        given = [option for option in _OPTIONS if self.flags & option]
        self._options: dict[int, Parts] = {}
        for option, operand in zip(given, operands[len(operands) - len(given) :], strict=True):
            self._options[option] = self.option(option) + operand

    def option(self, option: int) -> Parts:
        return self._options.get(option, ())

    def lookup(self) -> tuple[Lookup, Parts]:
        """Also the coordinate, after any projection."""
        coordinate, reference = self.operands[0], self.option(ops.WITH_REFERENCE)
        if self.flags & ops.PROJECTIVE:
            reference = tuple([depth / coordinate[-1] for depth in reference])
            coordinate = tuple([along / coordinate[-1] for along in coordinate[:-1]])
        return Lookup(self.type, self.resource, self.sampler, coordinate, *reference), coordinate

    def gradients(self, coordinate: Parts) -> list[Parts]:
        axes, given = self.type.axes, self.option(ops.WITH_GRADIENTS)
        if given:
            return [given[:axes], given[axes:]]
        return [tuple([derivative(self.machine, along, axis) for along in coordinate[:axes]]) for axis in (X, Y)]

    def texel(self, sizes: Sequence[Lane], sample: Parts) -> tuple[Lane, list[Lane], Mask]:
        """The layer and the x, y and z of an integer coordinate, and the lanes where those are in range."""
        axes = 2 if self.type.dim is Dim.CUBE else self.type.axes
        coordinate = self.operands[0]
        if self.type.is_subpass:
            coordinate = tuple([at_lane(along, self.machine.lanes) for along in self.machine.pixels])
        place, layer = list(coordinate[:axes]), coordinate[axes:] or (np.int32(0),)
        for axis, step in enumerate(self.option(ops.WITH_OFFSET)):
            place[axis] = place[axis] + step
        place += sample if self.type.multisampled else [np.int32(0)] * (3 - axes)
        indices, valid = [], ALL
        for index, size in zip([*layer, *place], [self.resource.levels[0].shape[0], *sizes], strict=True):
            fits = check_index(self.machine, self.inst, index, size, self.mask)
            indices.append(select(fits, index, index.dtype.type(0)).astype(np.intp))
            valid = both(valid, fits)
        return indices[0], indices[1:], valid


def _channels(texels: Sequence[Dense]) -> Parts:
    return tuple([channel if len(channel) > 1 else channel[0] for channel in texels])


def _sample(use: _Use) -> Parts:
    lookup, coordinate = use.lookup()
    if use.flags & ops.WITH_LOD:
        detail = use.option(ops.WITH_LOD)[0]
    elif use.resource.level_count > 1 and (use.machine.has_quads or use.flags & ops.WITH_GRADIENTS):
        detail = lookup.level_of_detail(use.gradients(coordinate)) + sum(use.option(ops.WITH_BIAS))
    else:
        detail = np.float32(0)
    for least in use.option(ops.WITH_MIN_LOD):
        detail = np.fmax(detail, least)
    return _channels(list(lookup.sample(detail, use.option(ops.WITH_OFFSET))))


def _gather(use: _Use) -> Parts:
    several = use.option(ops.WITH_OFFSETS)
    offsets = [several[at : at + 2] for at in range(0, len(several), 2)] or [use.option(ops.WITH_OFFSET)]
    return _channels(use.lookup()[0].gather(int(sum(use.option(ops.WITH_COMPONENT))) % 4, offsets))


def _query_lod(use: _Use) -> Parts:
    lookup, coordinate = use.lookup()
    detail = lookup.level_of_detail(use.gradients(coordinate))
    return lookup.level(detail), detail


def _zero_unless(valid: Mask, value: Parts) -> Parts:
    return tuple([select(valid, leaf, leaf.dtype.type(0)) for leaf in value])


def _fetch(use: _Use) -> Parts:
    (wanted,) = use.option(ops.WITH_LOD) or (np.int32(0),)
    has_level = check_index(use.machine, use.inst, wanted, use.resource.level_count, use.mask)
    level = select(has_level, wanted, np.int32(0))
    pyramid = use.resource.pyramid if level.any() else use.resource.base
    layer, place, valid = use.texel(list(pyramid.sizes[:, level]), use.option(ops.WITH_SAMPLE))
    return _zero_unless(both(valid, has_level), _channels(list(pyramid.read(level, layer, place))))


def _query_size(use: _Use) -> Parts:
    layers, *sides = use.resource.levels[0].shape[:4]
    level = np.clip(use.operands[0][0], 0, 31) if use.operands else 0
    sizes = [np.maximum(np.int32(side) >> level, 1) for side in sides[::-1]][: use.type.size_count - use.type.arrayed]
    return (*sizes, *[np.int32(layers // FACES if use.type.dim is Dim.CUBE else layers)] * use.type.arrayed)


def _image_load(use: _Use) -> Parts:
    image, dtype = use.resource.levels[0], dtype_of(use.type.result)
    layer, (x, y, z), valid = use.texel(image.shape[3:0:-1], use.option(ops.WITH_SAMPLE))
    stored = [as_texels(image[layer, z, y, x, channel], dtype) for channel in range(image.shape[-1])]
    return _zero_unless(valid, (*stored, *map(dtype.type, [0, 0, 0, 1][len(stored) :])))


def _writable(resource: Resource) -> Dense:
    if not resource.levels[0].flags.writeable:
        raise BadArgument(f"the shader writes the image '{resource.name}', which needs a writable NumPy array")
    return resource.levels[0]


def _image_store(use: _Use) -> Parts:
    image, count = _writable(use.resource), use.machine.count
    layer, (x, y, z), valid = use.texel(image.shape[3:0:-1], use.option(ops.WITH_SAMPLE))
    lanes = positions(both(both(use.mask, use.machine.effective()), valid), count)
    place: Parts = tuple([spread(index, count)[lanes] for index in (layer, z, y, x)])
    for channel, leaf in enumerate(use.operands[1][: image.shape[-1]]):
        is_fraction = leaf.dtype.kind == "f" and image.dtype.kind in "iu" and image.itemsize <= 2
        image[(*place, channel)] = spread(to_normalized(image.dtype, leaf) if is_fraction else leaf, count)[lanes]
    return ()


def _texel_pointer(program: Program, inst: Inst) -> Step:
    shape, dtype = pointee_of(inst.args[0]).shape(program.shapes), dtype_of(pointee_of(inst).type)

    def point(machine: Machine, handles: Place, *operands: Parts) -> Place:
        images: list[Memory] = []
        offset: Lane = np.intp(0)
        valid: Mask = NONE
        for handle, mask in distinct(handles.load(shape, machine.mask)[0], machine.mask):
            use = _Use(machine, inst, handle, mask, operands)
            image = _writable(use.resource)
            if image.dtype != dtype or not image.flags.c_contiguous:
                raise BadArgument(f"atomics on the image '{use.resource.name}' need a contiguous array of {dtype}")
            layer, place, fits = use.texel(image.shape[3:0:-1], operands[1])
            within = sum(index * stride for index, stride in zip([layer, *place[::-1]], image.strides, strict=False))
            offset, valid = select(mask, within + len(images) * BLOCK_STRIDE, offset), select(mask, fits, valid)
            images.append(Memory(image.reshape(-1).view(np.uint8)))
        return Place(Blocks(images), offset, both(ALL, valid))

    return program.action(inst, point)


def _on_each_resource(kernel: Callable[[_Use], Parts], program: Program, inst: Inst) -> Step:
    """Every texel is resident, and the code that says so is 0."""
    zeros = program.shapes.of(inst.type).zeros
    residency = zeros[:1] if inst.literals and inst.literals[0] & ops.SPARSE else ()

    def run(machine: Machine, handles: Parts, *operands: Parts) -> Parts:
        result = zeros
        for handle, mask in distinct(handles[0], machine.mask):
            if handle % SAMPLER_UNIT:  # else the index of the texture was out of range
                found = residency + kernel(_Use(machine, inst, handle, mask, operands))
                result = found if mask is machine.mask else merge(mask, found, result)
        return tuple([leaf.astype(zero.dtype, copy=False) for leaf, zero in zip(result, zeros, strict=True)])

    return program.action(inst, run)


def _combine(texture: Parts, sampler: Parts) -> Parts:
    """A sampler that was not given leaves the texture its own settings."""
    return (select(sampler[0] == 0, texture[0], texture[0] % SAMPLER_UNIT + sampler[0] // SAMPLER_UNIT * SAMPLER_UNIT),)


_KERNELS: Final[dict[Op, Callable[[_Use], Parts]]] = {
    ops.SAMPLE: _sample,
    ops.GATHER: _gather,
    ops.FETCH: _fetch,
    ops.QUERY_SIZE: _query_size,
    ops.QUERY_LEVELS: lambda use: (np.int32(use.resource.level_count),),
    ops.QUERY_SAMPLES: lambda use: (np.int32(use.resource.levels[0].shape[1]),),
    ops.QUERY_LOD: _query_lod,
    ops.IMAGE_LOAD: _image_load,
    ops.IMAGE_STORE: _image_store,
}
BUILDERS: Final[Builders] = {
    **{op: partial(_on_each_resource, kernel) for op, kernel in _KERNELS.items()},
    ops.COMBINE: lambda program, inst: program.pure(inst, _combine),
    ops.TEXTURE_OF: lambda program, inst: program.pure(inst, tuple),
    ops.IS_RESIDENT: lambda program, inst: program.pure(inst, lambda code: (code[0] == 0,)),
    ops.TEXEL_POINTER: _texel_pointer,
}
