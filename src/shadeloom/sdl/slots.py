"""The numbers that SDL3 gives a stage's resources.

The host binds each kind of resource by slots that count from 0. SDL joins the kinds into series, without gaps, and
each API has other series. So a resource's number depends on how many slots the kinds before it have.
"""

from __future__ import annotations

from collections.abc import Mapping
from enum import Enum
from typing import Final

from shadeloom.ir.module import Stage, Variable


class Use(Enum):
    """A kind of resource. The value names its count in `SDL_GPUComputePipelineCreateInfo`, less `num_`."""

    SAMPLED = "samplers"
    READ_TEXTURE = "readonly_storage_textures"
    READ_BUFFER = "readonly_storage_buffers"
    WRITE_TEXTURE = "readwrite_storage_textures"
    WRITE_BUFFER = "readwrite_storage_buffers"
    UNIFORM = "uniform_buffers"


# The slot of each resource, by kind. Two names for one buffer share a slot.
Slots = Mapping[Use, Mapping[Variable, int]]

_READ: Final = (Use.SAMPLED, Use.READ_TEXTURE, Use.READ_BUFFER)
_WRITTEN: Final = (Use.WRITE_TEXTURE, Use.WRITE_BUFFER)
# What each descriptor set or register space holds, in order.
_SETS: Final[dict[Stage, dict[int, tuple[Use, ...]]]] = {
    Stage.VERT: {0: _READ, 1: (Use.UNIFORM,)},
    Stage.FRAG: {2: _READ, 3: (Use.UNIFORM,)},
    Stage.COMP: {0: _READ, 1: _WRITTEN, 2: (Use.UNIFORM,)},
}
_METAL_SERIES: Final = (
    (Use.SAMPLED, Use.READ_TEXTURE, Use.WRITE_TEXTURE),
    (Use.UNIFORM, Use.READ_BUFFER, Use.WRITE_BUFFER),
)

STAGES: Final = frozenset(_SETS)


def set_of(stage: Stage, use: Use) -> int | None:
    """None if the stage has no such resources."""
    return next((number for number, series in _SETS[stage].items() if use in series), None)


def count(slots: Slots, use: Use) -> int:
    return max(slots.get(use, {}).values(), default=-1) + 1


def second_views(slots: Slots) -> list[Variable]:
    """The blocks that share their slot with an earlier one."""
    owners: dict[tuple[Use, int], Variable] = {}
    placed = [(variable, (use, slot)) for use, own in slots.items() for variable, slot in own.items()]
    return [variable for variable, place in placed if owners.setdefault(place, variable) is not variable]


def _numbers(slots: Slots, series: tuple[Use, ...]) -> dict[Variable, int]:
    numbers: dict[Variable, int] = {}
    first = 0
    for use in series:
        numbers |= {variable: first + slot for variable, slot in slots.get(use, {}).items()}
        first += count(slots, use)
    return numbers


def assign_bindings(stage: Stage, slots: Slots) -> None:
    """Give each resource its set and binding, which in Direct3D are its space and register."""
    for number, series in _SETS[stage].items():
        for variable, binding in _numbers(slots, series).items():
            variable.decorations.set, variable.decorations.binding = number, binding


def pin_slots(slots: Slots, *, metal: bool) -> None:
    """Leave the writer of HLSL or MSL no choice. `assign_bindings` must have run."""
    for series in _METAL_SERIES:
        for variable, index in _numbers(slots, series).items():
            variable.decorations.slot = index if metal else variable.decorations.binding
    for variable, slot in slots.get(Use.SAMPLED, {}).items():
        variable.decorations.sampler_slot = slot
