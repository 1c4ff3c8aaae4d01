"""Atomics, as if the lanes took their turns in order.

Lanes are sorted by address. What each finds there is then a running total over those before it with that address.
"""

from __future__ import annotations

import operator
from collections.abc import Callable
from typing import TYPE_CHECKING, Final

import numpy as np

from shadeloom.ir import ops
from shadeloom.ir.module import Inst
from shadeloom.ir.op import Op
from shadeloom.run.lanes import NONE, Dense, Lane, Parts, Runs, both, positions, spread
from shadeloom.run.machine import Machine, Step
from shadeloom.run.memory import pointee_of
from shadeloom.run.shapes import dtype_of
from shadeloom.run.storage import Blocks, Cell, Memory, Place

if TYPE_CHECKING:
    from shadeloom.run.program import Builders, Program

_COMBINATIONS: Final[dict[Op, Callable[[Lane, Lane], Lane]]] = {
    ops.ATOMIC_ADD: operator.add,
    ops.ATOMIC_SUB: operator.add,  # of the negated value
    ops.ATOMIC_MIN: np.fmin,
    ops.ATOMIC_MAX: np.fmax,
    ops.ATOMIC_AND: operator.and_,
    ops.ATOMIC_OR: operator.or_,
    ops.ATOMIC_XOR: operator.xor,
    ops.ATOMIC_EXCHANGE: lambda old, new: new,
}


def _combine(op: Op, memory: Dense, addresses: Dense, values: Dense) -> Dense:
    """The addresses are sorted. Returns what each lane found."""
    runs, combine = Runs(addresses), _COMBINATIONS[op]
    before = memory[addresses]
    after = combine(before, runs.scan(combine, -values if op is ops.ATOMIC_SUB else values))
    memory[addresses[runs.lasts]] = after[runs.lasts]
    return np.where(runs.is_first, before, np.roll(after, 1))


def _compare_exchange(memory: Dense, addresses: Dense, expected: Dense, values: Dense) -> Dense:
    """In each round, the first lane that succeeds at an address ends the turns of all those up to it."""
    found = np.empty_like(values)
    left = np.arange(len(addresses))
    while len(left):
        places = addresses[left]
        runs = Runs(places)
        found[left] = current = memory[places]
        changes = (current == expected[left]) & (current != values[left])
        earlier = np.cumsum(changes) - changes
        is_done = earlier == earlier[runs.firsts][runs.numbers]
        winners = left[changes & is_done]
        memory[addresses[winners]] = values[winners]
        left = left[~is_done]
    return found


def _update(program: Program, inst: Inst) -> Step:
    dtype = dtype_of(inst.type)

    def update(machine: Machine, place: Place, *operands: Parts) -> Parts:
        found, mask = np.zeros(machine.count, dtype), both(machine.effective(), place.valid)
        if mask is NONE:
            return (found,)
        storage = place.storage
        assert not isinstance(storage, Cell)
        targets: list[tuple[Memory, Lane, Lane]]
        targets = storage.split(place.offset, mask) if isinstance(storage, Blocks) else [(storage, place.offset, mask)]
        for memory, offset, lanes in targets:
            view, index = memory.locate(dtype, offset)
            addresses, order = spread(index, machine.count), positions(lanes, machine.count)
            order = order[np.argsort(addresses[order], kind="stable")]
            values = [spread(operand[0], machine.count)[order] for operand in operands]
            if inst.op is ops.ATOMIC_COMPARE_EXCHANGE:
                found[order] = _compare_exchange(view, addresses[order], *values)
            else:
                found[order] = _combine(inst.op, view, addresses[order], *values)
        return (found,)

    return program.action(inst, update)


def _load(program: Program, inst: Inst) -> Step:
    shape = pointee_of(inst.args[0]).shape(program.shapes)
    return program.action(inst, lambda machine, place: place.load(shape, machine.mask))


def _store(program: Program, inst: Inst) -> Step:
    shape = pointee_of(inst.args[0]).shape(program.shapes)
    return program.action(inst, lambda machine, place, value: place.store(shape, value, machine.effective()))


BUILDERS: Final[Builders] = {
    **dict.fromkeys([*_COMBINATIONS, ops.ATOMIC_COMPARE_EXCHANGE], _update),
    ops.ATOMIC_LOAD: _load,
    ops.ATOMIC_STORE: _store,
}
