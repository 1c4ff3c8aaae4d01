"""Variables, pointers, loads and stores."""

from __future__ import annotations

from typing import TYPE_CHECKING, Final, NamedTuple

import numpy as np

from shadeloom.ir import ops
from shadeloom.ir.module import Inst, default_of
from shadeloom.ir.pointers import chain_of
from shadeloom.run.arithmetic import unsigned
from shadeloom.run.lanes import ALL, Lane, Mask, Parts, as_mask, both, merge, select, varies
from shadeloom.run.machine import Machine, Step
from shadeloom.run.shapes import Shape, Shapes, spacing_of_parts
from shadeloom.run.storage import BLOCK_STRIDE, MOST_LEAVES_IN_CELL, Blocks, Cell, Place, lane_variable
from shadeloom.types.core import (
    BUFFER_SPACES,
    UNSIZED,
    Array,
    Pointer,
    Struct,
    Type,
    Value,
    flat_length,
    part_count,
    part_type,
    without_arrays,
)

if TYPE_CHECKING:
    from shadeloom.run.program import Builders, Program


class Pointee(NamedTuple):
    """What a pointer leads to, and how its offsets count."""

    type: Type
    in_bytes: bool
    spacing: int = 0

    @property
    def holds_blocks(self) -> bool:
        element = without_arrays(self.type)
        return self.in_bytes and element is not self.type and isinstance(element, Struct) and element.is_block

    def part(self, index: int) -> Pointee:
        return Pointee(part_type(self.type, index), self.in_bytes, spacing_of_parts(self.type))

    def offset(self, shapes: Shapes, index: int) -> int:
        if self.holds_blocks:
            return index * BLOCK_STRIDE * flat_length(part_type(self.type, 0))
        return shapes.offset(self.type, index, self.in_bytes, self.spacing)

    def shape(self, shapes: Shapes) -> Shape:
        return shapes.of(self.type, self.in_bytes, self.spacing)


def pointee_of(address: Value) -> Pointee:
    root, indices = chain_of(address)
    assert isinstance(root.type, Pointer)
    pointee = Pointee(root.type.pointee, root.type.space in BUFFER_SPACES)
    for index in indices:
        known = default_of(index)
        pointee = pointee.part(known.integer if known and isinstance(pointee.type, Struct) else 0)
    return pointee


def check_index(machine: Machine, inst: Inst, index: Lane, length: Lane, users: Mask = ALL) -> Mask:
    """The lanes where it is in range. It matters only to those among `users`."""
    if not varies(index) and not varies(length):
        valid = as_mask(0 <= int(index) < length)
    elif not varies(length) and length <= np.iinfo(index.dtype).max:
        valid = as_mask(unsigned(index) < length)
    else:
        valid = as_mask((index >= 0) & (index < length))
    if valid is not ALL and machine.watch is not None:
        machine.watch.out_of_range(inst, index, length, both(users, ~valid))
    return valid


class _Index(NamedTuple):
    """An index that must be checked as the shader runs. `before` is the constant offset on the way to it."""

    before: int
    slot: int
    stride: int
    length: int
    element_size: int  # in a runtime-sized array of a buffer


def _runtime_length(place: Place, offset: Lane, stride: int, element_size: int) -> Lane:
    """The last element needs no padding after it."""
    storage = place.storage
    assert not isinstance(storage, Cell)
    if isinstance(storage, Blocks) and stride >= BLOCK_STRIDE:
        return len(storage.members) * BLOCK_STRIDE // stride
    if not isinstance(storage, Blocks) and storage.unit > 1:
        return len(storage.data) // storage.unit // stride
    return np.maximum((storage.size_at(offset) + stride - element_size) // stride, 0)


def _element_size(program: Program, array: Pointee) -> int:
    is_open = isinstance(array.type, Array) and array.type.length == UNSIZED
    return program.shapes.byte_size(array.part(0).type) if is_open and array.in_bytes else 0


def _access(program: Program, inst: Inst) -> Step:
    source, target = program.slot(inst.args[0]), program.slot(inst)
    pointee, fixed, indices = pointee_of(inst.args[0]), 0, []
    for index in inst.args[1:]:
        known, length = default_of(index), part_count(pointee.type)
        if known is not None and 0 <= known.integer < length:
            fixed += pointee.offset(program.shapes, known.integer)
            pointee = pointee.part(known.integer)
        else:
            stride = pointee.offset(program.shapes, 1)
            indices.append(_Index(fixed, program.slot(index), stride, length, _element_size(program, pointee)))
            pointee, fixed = pointee.part(0), 0

    def step(machine: Machine) -> None:
        place = machine.slots[source]
        offset, valid = place.offset, place.valid
        for before, slot, stride, length, element_size in indices:
            index = machine.slots[slot][0]
            offset = offset + before if before else offset
            fits = check_index(machine, inst, index, length or _runtime_length(place, offset, stride, element_size))
            if fits is not ALL:
                valid, index = both(valid, fits), select(fits, index, 0)
            offset = offset + (index.astype(np.intp) if varies(index) else int(index)) * stride
        machine.slots[target] = Place(place.storage, offset + fixed if fixed else offset, valid)

    return step


def _array_length(program: Program, inst: Inst) -> Step:
    block, member = pointee_of(inst.args[0]), inst.literals[0]
    start, array = block.offset(program.shapes, member), block.part(member)
    stride, element_size = array.offset(program.shapes, 1), _element_size(program, array)

    def measure(place: Place) -> Parts:
        return (_runtime_length(place, place.offset + start, stride, element_size).astype(np.uint32),)

    return program.pure(inst, measure)


def _var(program: Program, inst: Inst) -> Step:
    target, type = program.slot(inst), pointee_of(inst).type
    leaves, zeros = program.shapes.count(type), program.reserve(type, inst.pos)

    def step(machine: Machine) -> None:
        machine.slots[target] = lane_variable(type, leaves, zeros, machine.count)

    return step


def _load(program: Program, inst: Inst) -> Step:
    source, target = program.slot(inst.args[0]), program.slot(inst)
    shape = pointee_of(inst.args[0]).shape(program.shapes)

    def step(machine: Machine) -> None:
        slots = machine.slots
        slots[target] = slots[source].load(shape, machine.mask)

    def from_cell(machine: Machine) -> None:
        slots = machine.slots
        slots[target] = slots[source].storage.parts

    return from_cell if _is_whole_cell(inst.args[0], shape) else step


def _is_whole_cell(address: Value, shape: Shape) -> bool:
    return isinstance(address, Inst) and address.op is ops.VAR and shape.count <= MOST_LEAVES_IN_CELL


def stored_pieces(program: Program, inst: Inst) -> list[tuple[int, Shape, slice]]:
    """For each run of leaves that a store writes: its offset, its shape, and which leaves of the value it takes."""
    pointee = pointee_of(inst.args[0])
    if inst.op is not ops.STORE_SWIZZLE:
        return [(0, pointee.shape(program.shapes), slice(None))]
    shape = pointee.part(0).shape(program.shapes)
    return [(pointee.offset(program.shapes, to), shape, slice(at, at + 1)) for at, to in enumerate(inst.literals)]


def writers(machine: Machine, place: Place) -> Mask:
    storage = place.storage
    return machine.mask if isinstance(storage, Cell) or storage.is_private else machine.effective()


def _store(program: Program, inst: Inst) -> Step:
    target, source = program.slot(inst.args[0]), program.slot(inst.args[1])
    pieces, is_unmasked = stored_pieces(program, inst), inst in program.survey.unmasked

    def step(machine: Machine) -> None:
        place, value = machine.slots[target], machine.slots[source]
        mask = ALL if is_unmasked and type(place.offset) is int else writers(machine, place)
        for offset, shape, leaves in pieces:
            piece = Place(place.storage, place.offset + offset, place.valid) if offset else place
            piece.store(shape, value[leaves], mask)

    def to_cell(machine: Machine) -> None:
        cell, value = machine.slots[target].storage, machine.slots[source]
        cell.parts = value if is_unmasked or machine.mask is ALL else merge(machine.mask, value, cell.parts)

    return to_cell if inst.op is ops.STORE and _is_whole_cell(inst.args[0], pieces[0][1]) else step


BUILDERS: Final[Builders] = {
    ops.VAR: _var,
    ops.ACCESS: _access,
    ops.ARRAY_LENGTH: _array_length,
    ops.LOAD: _load,
    ops.STORE: _store,
    ops.STORE_SWIZZLE: _store,
}
