"""Gives each resource a register.

A binding is the register's number and a set is its space. Direct3D has four series of registers in a space, and an
array takes one register for each element, where Vulkan gives it one binding. So resources can collide: the first that
is declared keeps its place, and the others move to the lowest free registers, with a warning. A resource with a `slot`
asks for that register instead, and chooses before all others.

Push constants and the buffer of system values have no binding. They get fixed registers, so that separately compiled
stages agree on them.
"""

from __future__ import annotations

from typing import Final, final

from shadeloom.hlsl.models import Model
from shadeloom.ir.module import Module, Variable
from shadeloom.passes.resources.numbers import NUMBER_LIMIT, Numbers, name_of
from shadeloom.passes.resources.spans import Spans
from shadeloom.passes.split_samplers import split_samplers
from shadeloom.reflect.written import Slot
from shadeloom.types.core import Kind, Space, flat_length, without_arrays
from shadeloom.types.decorations import READONLY, UNSET
from shadeloom.types.opaque import Texture

# The last two constant buffers that Direct3D 11 has.
PUSH_CONSTANT_REGISTER: Final = 13
SYSTEM_VALUE_REGISTER: Final = 12

_REGISTERS_IN_5_0: Final = {"b": 14, "t": 128, "s": 16, "u": 64}


def register_class(variable: Variable) -> str:
    """The letter of its registers, or nothing if it is no resource."""
    element = without_arrays(variable.pointee)
    if variable.space is Space.UNIFORM or variable.space is Space.PUSH_CONSTANT:
        return "b"
    if variable.space is Space.STORAGE:
        return "t" if variable.decorations.flags & READONLY else "u"
    if element.kind is Kind.SAMPLER:
        return "s"
    if element.kind is Kind.ACCELERATION_STRUCTURE:
        return "t"
    if isinstance(element, Texture):
        return "u" if element.kind is Kind.IMAGE and not element.is_subpass else "t"
    return ""


def assign_registers(module: Module, model: Model, render_targets: int) -> dict[Variable, Slot]:
    """In model 5.0, a fragment shader's `render_targets` take the first `u` registers."""
    resources = [variable for variable in module.variables if register_class(variable)]
    if len(resources) > 1:
        resources.sort(key=_priority)
    registers = _Registers(model, render_targets)
    collided = [variable for variable in resources if not registers.claim(variable)]
    for variable in collided:
        registers.move(variable)
    return registers.slots


def _priority(variable: Variable) -> tuple[bool, bool]:
    """Those that are pinned come first, and then the source's own bindings."""
    return variable.decorations.slot == UNSET, variable.decorations.set == UNSET


def pin_registers(resources: list[Variable], model: Model, render_targets: int) -> None:
    """Choose for all the resources of a program at once, so that its stages agree. Their types are used up."""
    module = Module()
    module.variables = resources
    samplers = split_samplers(module)
    slots = assign_registers(module, model, render_targets)
    for variable in resources:
        variable.decorations.slot = slots[variable].binding
        if variable.decorations.set != UNSET and model.has_spaces:
            variable.decorations.set = slots[variable].set
    for texture, sampler in samplers.items():
        texture.decorations.sampler_slot = slots[sampler].binding


@final
class _Registers:
    def __init__(self, model: Model, render_targets: int) -> None:
        self.model = model
        self.slots: dict[Variable, Slot] = {}
        self.taken: dict[tuple[int, str], Spans] = {}  # by space and class
        self.last_space = UNSET
        self.free: dict[tuple[int, str], Numbers] = {}
        if not model.has_spaces and render_targets:
            self._taken(UNSET, "u").claim(0, render_targets)

    def claim(self, variable: Variable) -> bool:
        """Take the registers that it asks for, if they are free."""
        slot = self.slots[variable] = self._wanted(variable)
        start, end = slot.binding, _end(variable, slot.binding)
        taken = self._taken(slot.set, register_class(variable))
        return end <= self._limit(variable) and taken.claim(start, end)

    def move(self, variable: Variable) -> None:
        slot = self.slots[variable]
        old = spell_register(slot)
        count = flat_length(variable.pointee)
        key = (slot.set, register_class(variable))
        ends = self.taken[key].ends
        if count and not (ends and ends[-1] >= NUMBER_LIMIT):
            slot.binding = self._free(key).take(count, variable)
        else:  # An array without a length runs to the end of its space.
            slot.set = self.last_space + 1
            self._taken(slot.set, key[1]).claim(slot.binding, _end(variable, slot.binding))
        if _end(variable, slot.binding) > self._limit(variable):
            self.model.require(51, variable.pos, f"having more than {self._limit(variable)} '{key[1]}' registers")
        message = f"'{name_of(variable)}' moves from {old} to {spell_register(slot)}"
        warning = self.model.report.warning("binding-moved", variable.pos, message)
        warning.hint("its own register is taken or out of range; the reflection has the new one")

    def _taken(self, space: int, letter: str) -> Spans:
        self.last_space = max(self.last_space, space)
        return self.taken.get((space, letter)) or self.taken.setdefault((space, letter), Spans())

    def _wanted(self, variable: Variable) -> Slot:
        decorations = variable.decorations
        space = max(decorations.set, 0) if self.model.has_spaces else UNSET
        number = PUSH_CONSTANT_REGISTER if variable.space is Space.PUSH_CONSTANT else decorations.binding
        return Slot(space, number if decorations.slot == UNSET else decorations.slot, register_class(variable))

    def _limit(self, variable: Variable) -> int:
        return NUMBER_LIMIT if self.model.has_spaces else _REGISTERS_IN_5_0[register_class(variable)]

    def _free(self, key: tuple[int, str]) -> Numbers:
        if key not in self.free:
            self.free[key] = Numbers(self.model.report)
            for start, end in zip(self.taken[key].starts, self.taken[key].ends, strict=True):
                self.free[key].reserve(start, end - start)
        return self.free[key]


def _end(variable: Variable, start: int) -> int:
    count = flat_length(variable.pointee)
    return start + count if count else NUMBER_LIMIT


def spell_register(slot: Slot) -> str:
    space = "" if slot.set == UNSET else f", space{slot.set}"
    return f"register({slot.kind}{slot.binding}{space})"
