"""What calling, dispatching and rendering share: a prepared program, its bindings, and running a tile."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Final

import numpy as np

from shadeloom.diagnostics import NO_POS, Report
from shadeloom.ir.module import EntryPoint, Function, Module, Stage, Variable, default_of
from shadeloom.run.bindings import Bindings
from shadeloom.run.checks import add_shadow
from shadeloom.run.faults import BadArgument, Fault
from shadeloom.run.lanes import ALL, NONE, Lane, Parts
from shadeloom.run.machine import Machine
from shadeloom.run.program import Program
from shadeloom.run.storage import Cell, Memory, Place, lane_variable
from shadeloom.types.core import Space, Type

_DEFAULT_BUDGET: Final = 10_000_000

# Long enough to hide the cost of a call into NumPy, and short enough for a few arrays to stay in the cache.
_TILE_LANES: Final = 65_536
_TILE_LEAVES: Final = 1 << 24  # in the variables of all its lanes
_OWN_SPACES: Final = (Space.PRIVATE, Space.INPUT, Space.OUTPUT, Space.WORKGROUP)


@dataclass(frozen=True)
class Settings:
    """The arguments that all ways of running take."""

    uniforms: Any = None
    textures: Any = None
    buffers: Any = None
    checked: bool = False
    max_steps: int | None = None

    @property
    def budget(self) -> int:
        steps = _DEFAULT_BUDGET if self.max_steps is None else self.max_steps
        if not isinstance(steps, int | float | np.integer) or not 1 <= steps < 1 << 63:
            raise BadArgument(f"max_steps must be a positive number, not {steps!r}")
        return int(steps)


class Launch:
    """Runs functions of a module in turn, on one tile after another."""

    def __init__(
        self, module: Module, functions: list[Function], report: Report, checked: bool, cohort: int = 1
    ) -> None:
        self.program = Program(functions, report, checked)
        self._functions = functions
        self._module = module
        stages = [entry.stage for entry in module.entry_points if entry.function in functions]
        self._shares_outputs = Stage.TESC in stages
        self._own = [variable for variable in self.program.variables if variable.space in _OWN_SPACES]
        self._zeros = {
            each: self.program.reserve(each.pointee, each.pos, self._sharers(each, cohort)) for each in self._own
        }
        self.has_subgroup_inputs = any("Subgroup" in each.decorations.builtin for each in self._own)
        self._starts = {variable: self._initial_value(variable) for variable in self._own}
        self.tile_lanes = max(min(_TILE_LANES, _TILE_LEAVES // max(self.program.leaves_per_lane, 1)), 1)

    def bind(
        self, settings: Settings, defaults: Mapping[str, Sequence[float]] | None = None, is_bottom_up: bool = False
    ) -> Bindings:
        """`defaults` are for uniforms that the shader may or may not have, each with as many numbers as it takes."""
        bindings = Bindings(self._module, self.program, settings.budget, is_bottom_up)
        bindings.give_defaults(defaults or {})
        bindings.give("buffer", settings.buffers)
        bindings.give("uniform", settings.uniforms)
        bindings.give("texture", settings.textures)
        return bindings

    def start(self, bindings: Bindings, count: int, inputs: Mapping[Variable, Parts], cohort: int = 1) -> Machine:
        """A machine with its variables in place. Each `cohort` lanes in a row share those of the workgroup."""
        program = self.program
        machine = Machine(list(program.initial_slots), count, bindings.resources, bindings.budget)
        machine.cohort = cohort
        if program.checks is not None:
            machine.watch = program.checks.watch(machine)
        for variable, place in bindings.places.items():
            machine.slots[program.slot(variable)] = place
        for variable in self._own:
            value = inputs.get(variable) or self._starts[variable]
            machine.slots[program.slot(variable)] = place = self._new_variable(variable, machine, value)
            is_unset = variable.initializer is None and variable.space is not Space.INPUT
            if is_unset and program.checks is not None:
                add_shadow(place)
        return machine

    def run(self, machine: Machine, describe: Callable[[int], str]) -> None:
        """A fault gets the words that `describe` has for its lane."""
        try:
            for function in self._functions:
                if machine.mask is not NONE:
                    self.program.bodies[function](machine)
        except Fault as fault:
            fault.message += describe(fault.lane)
            raise

    def as_value(self, type: Type, leaves: Sequence[Lane]) -> Parts:
        return self.program.shapes.of(type).fit(leaves)

    def built_in_inputs(self, values: Mapping[str, Sequence[Lane]]) -> dict[Variable, Parts]:
        inputs = [each for each in self._own if each.space is Space.INPUT and each.decorations.builtin in values]
        return {each: self.as_value(each.pointee, values[each.decorations.builtin]) for each in inputs}

    def read(self, machine: Machine, variable: Variable) -> Parts:
        shape = self.program.shapes.of(variable.pointee)
        if variable not in self._zeros:
            return self._initial_value(variable) or shape.zeros
        value: Parts = machine.slots[self.program.slot(variable)].load(shape, ALL)
        return value

    def _sharers(self, variable: Variable, cohort: int) -> int:
        """How many lanes have one copy of it. All can share a table that never changes."""
        if variable.space is Space.PRIVATE and variable not in self.program.survey.written:
            return _TILE_LANES
        return cohort if self._is_shared(variable) else 1

    def _is_shared(self, variable: Variable) -> bool:
        return variable.space is Space.WORKGROUP or (variable.space is Space.OUTPUT and self._shares_outputs)

    def _initial_value(self, variable: Variable) -> Parts:
        """Empty for zeros."""
        known = None if variable.initializer is None else default_of(variable.initializer)
        return () if known is None or known.is_null else self.program.shapes.parts_of(known)

    def _new_variable(self, variable: Variable, machine: Machine, value: Parts) -> Place:
        type, zeros = variable.pointee, self._zeros[variable]
        leaves = self.program.shapes.count(type)
        if self._is_shared(variable):
            groups = machine.count // machine.cohort
            place = Place(Memory.of_leaves(type, leaves * groups), machine.lanes // machine.cohort * leaves)
        elif zeros is not None:
            return Place(Cell(value or zeros))
        elif self._sharers(variable, 1) > 1:
            place = Place(Memory.of_leaves(type, leaves))
        else:
            place = lane_variable(type, leaves, None, machine.count)
        if value:
            place.store(self.program.shapes.of(type), value, ALL)
        return place


def entry_point(module: Module, stage: Stage, report: Report, action: str) -> EntryPoint:
    entries = [entry for entry in module.entry_points if entry.stage is stage]
    wanted = "a compute" if stage is Stage.COMP else "a fragment"
    if len(entries) > 1:
        names = ", ".join(entry.name for entry in entries)
        report.stop("entry-point", NO_POS, f"there are several entry points to {action}: load one of {names}")
    if not entries:
        found = f"is a '{module.entry_points[0].stage}' shader" if module.entry_points else "has no entry point"
        report.stop("entry-point", NO_POS, f"to {action} takes {wanted} shader, but this file {found}")
    return entries[0]
