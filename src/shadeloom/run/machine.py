"""The state of one tile of invocations, and how it shrinks to the few that are still active.

All lanes run in lockstep, and arithmetic is done for inactive ones too: only effects obey the mask. So a barrier has
nothing to do, as long as a tile holds whole workgroups.
"""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING, Any, TypeAlias

import numpy as np

from shadeloom.run.faults import Fault
from shadeloom.run.lanes import ALL, NONE, Dense, Lane, Mask, Parts, as_mask, at_lane, both, either, first_lane, varies
from shadeloom.run.storage import Cell, Place

if TYPE_CHECKING:
    from shadeloom.run.checks import Watch
    from shadeloom.run.textures import Resource

# A prepared instruction or region. It returns something true if it leaves no lane active.
Step: TypeAlias = Callable[["Machine"], bool | None]


class Machine:
    """`slots` holds the values of instructions: `Parts`, or a `Place` for a pointer."""

    def __init__(self, slots: list[Any], count: int, resources: list[Resource], budget: int) -> None:
        self.slots = slots
        self.resources = resources  # by handle
        self.tile_size = self.count = count
        self.lanes: Dense = np.arange(count)  # each one's number in the tile, which compaction keeps
        self.mask: Mask = ALL
        self.waiting: dict[object, Mask] = {}  # the lanes that have jumped, by where to
        self.steps = 0
        self.budget = budget
        self.cohort = 1  # how many lanes in a row may look at each other: a quad or a workgroup
        self.has_quads = False
        self.helpers: Mask = NONE  # by number in the tile, as are the next two
        self.discarded: Mask = NONE
        self.pixels: Parts = (np.intp(0), np.intp(0))  # the column and the row
        self.emit: Callable[[bool, int], None] | None = None  # told of each vertex (True) or end, and of its stream
        self.watch: Watch | None = None

    def effective(self) -> Mask:
        """The active lanes that are no helpers."""
        return self.mask if self.helpers is NONE else both(self.mask, ~at_lane(self.helpers, self.lanes))

    def jump(self, label: object, mask: Mask) -> None:
        self.waiting[label] = either(self.waiting.get(label, NONE), mask)

    def arrive(self, label: object) -> bool:
        """Let the lanes that jumped to a label go on. Returns whether there is still none."""
        self.mask = either(self.mask, self.waiting.pop(label, NONE))
        return self.mask is NONE

    def drop_fragments(self) -> None:
        """The active lanes give no colour, and from now on have no effects."""
        dropped = np.zeros(self.tile_size, np.bool_)
        dropped[self.lanes[self.mask] if varies(self.mask) else self.lanes] = True
        self.discarded = either(self.discarded, dropped)
        self.helpers = either(self.helpers, dropped)

    def fault(self, code: str, pos: int, message: str, mask: Mask, hint: str = "") -> Fault:
        return Fault(code, pos, message, int(self.lanes[first_lane(mask)]), hint)

    def check_budget(self, pos: int, what: str) -> None:
        if self.steps > self.budget:
            message = f"{what} has not ended within the budget of {self.budget:,} steps"
            hint = "if it does end, raise the budget with max_steps= or --max-steps"
            raise self.fault("step-limit", pos, message, self.mask, hint)


class Compaction:
    """Shrinks a machine to its active lanes until `undo`, keeping whole runs of `granule` lanes.

    `inputs` are the slots that the code in between reads. A single lane is left with scalars alone.
    """

    def __init__(self, machine: Machine, inputs: Sequence[int], granule: int) -> None:
        self._machine = machine
        self._count, self._lanes, self._waiting = machine.count, machine.lanes, machine.waiting
        mask = machine.mask
        kept = np.flatnonzero(mask if granule == 1 else mask.reshape(-1, granule).any(axis=1).repeat(granule))
        self._positions = kept
        self._kept = kept if len(kept) > 1 else int(kept[0])
        self._cells: dict[Cell, tuple[Parts, Parts]] = {}
        self._values = {slot: machine.slots[slot] for slot in inputs}
        for slot, value in self._values.items():
            machine.slots[slot] = self._shrink_place(value) if type(value) is Place else self._shrink(value)
        machine.count, machine.lanes, machine.waiting = len(kept), machine.lanes[kept], {}
        machine.mask = ALL if granule == 1 else as_mask(mask[kept])

    def undo(self, dead: Sequence[int] = ()) -> None:
        """`dead` are the slots of variables that the kept lanes will not read again."""
        machine = self._machine
        for slot, value in self._values.items():
            machine.slots[slot] = value
        unwanted = [machine.slots[slot].storage for slot in dead]
        for cell, (whole, shrunk) in self._cells.items():
            if cell.parts is shrunk or cell in unwanted:
                cell.parts = whole
            else:
                changes = zip(whole, shrunk, cell.parts, strict=True)
                cell.parts = tuple([old if new is before else self._grow(old, new) for old, before, new in changes])
        jumped = machine.waiting
        machine.count, machine.lanes, machine.waiting = self._count, self._lanes, self._waiting
        machine.mask = self._grow_mask(machine.mask)
        for label, mask in jumped.items():
            machine.jump(label, self._grow_mask(mask))

    def _shrink(self, value: Parts) -> Parts:
        kept = self._kept
        return tuple([leaf[kept] if type(leaf) is np.ndarray else leaf for leaf in value])

    def _shrink_place(self, place: Place) -> Place:
        cell: object = place.storage
        while type(cell) is Cell and cell not in self._cells:
            whole = cell.parts
            cell.parts = self._shrink(whole)
            self._cells[cell] = (whole, cell.parts)
            cell = cell.shadow
        offset = at_lane(place.offset, self._kept)
        return Place(
            place.storage, offset if varies(offset) else int(offset), as_mask(at_lane(place.valid, self._kept))
        )

    def _grow(self, old: Lane, new: Lane) -> Lane:
        grown = old.copy() if varies(old) else np.full(self._count, old)
        grown[self._positions] = new  # Even a single lane gets an array from an atomic or a lookup.
        return grown

    def _grow_mask(self, mask: Mask) -> Mask:
        return NONE if mask is NONE else as_mask(self._grow(NONE, mask))
