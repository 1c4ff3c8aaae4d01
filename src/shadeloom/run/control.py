"""Control flow under masks.

A branch runs each side with the lanes that take it. A lane that jumps waits under the jump's label, until the
instruction that it names has ended. Where few lanes are active and much work lies ahead, the machine is compacted.
"""

from __future__ import annotations

from typing import TYPE_CHECKING, Final

import numpy as np

from shadeloom.ir import ops
from shadeloom.ir.module import Function, Inst, Region
from shadeloom.run.faults import Fault
from shadeloom.run.lanes import ALL, NONE, Mask, at_lane, both, either, first_lane, merge, varies
from shadeloom.run.machine import Compaction, Machine, Step
from shadeloom.run.steering import steering_variables
from shadeloom.run.storage import Cell, Place
from shadeloom.run.survey import Needs
from shadeloom.types.constants import fit
from shadeloom.types.core import Kind, Value

if TYPE_CHECKING:
    from shadeloom.run.program import Builders, Program

# What compacting costs, in passes over an array: once, and for each value that is taken along. Its calls into NumPy
# cost as much as `_CALL_LANES` more lanes would.
_FIXED_PASSES: Final = 20
_PASSES_PER_INPUT: Final = 8
_CALL_LANES: Final = 3000
_LEAST_IDLE_SHARE: Final = 0.125

_PATIENCE: Final = 20_000  # steps that a loop may take before one lane is sent ahead
_STEPS_BETWEEN_LOOKS: Final = 1_000  # at whether that lane is going round in a circle


class _Crowd:
    """Decides when some code is better run on fewer lanes."""

    def __init__(self, program: Program, needs: Needs) -> None:
        self._inputs = [program.slot(value) for value in needs.inputs]
        self._is_convergent = needs.is_convergent
        self._worth = needs.weight / (_FIXED_PASSES + _PASSES_PER_INPUT * len(self._inputs))

    def granule(self, machine: Machine) -> int:
        return machine.cohort if self._is_convergent else 1

    def is_thin(self, machine: Machine) -> bool:
        mask, count = machine.mask, machine.count
        if mask is ALL or self._worth <= 1:
            return False
        granule = self.granule(machine)
        idle = count - granule * np.count_nonzero(mask if granule == 1 else mask.reshape(-1, granule).any(axis=1))
        return bool(idle >= count * _LEAST_IDLE_SHARE and idle * self._worth > count + _CALL_LANES)

    def compact(self, machine: Machine) -> Compaction:
        return Compaction(machine, self._inputs, self.granule(machine))


class _Branch:
    """A region that only some lanes may enter."""

    def __init__(self, program: Program, region: Region) -> None:
        self.run = program.region(region)
        self._crowd = _Crowd(program, program.survey.regions[region])

    def run_with(self, machine: Machine, mask: Mask) -> Mask:
        """Returns the lanes that come out at its end."""
        machine.mask = mask
        if self._crowd.is_thin(machine):
            compaction = self._crowd.compact(machine)
            self.run(machine)
            compaction.undo()
        else:
            self.run(machine)
        return machine.mask


def _if(program: Program, inst: Inst) -> Step:
    condition = program.slot(inst.args[0])
    with program.inside(inst):
        then, otherwise = _Branch(program, inst.regions[0]), _Branch(program, inst.regions[1])

    def step(machine: Machine) -> bool | None:
        holds = machine.slots[condition][0]
        if type(holds) is not np.ndarray:
            return then.run(machine) if holds else otherwise.run(machine)
        mask = machine.mask
        taken = both(mask, holds)
        if taken is NONE:
            return otherwise.run(machine)
        skipped = both(mask, ~holds)
        if skipped is NONE:
            return then.run(machine)
        machine.mask = either(then.run_with(machine, taken), otherwise.run_with(machine, skipped))
        return machine.mask is NONE

    return step if inst.type.kind is Kind.VOID else _collecting(program, inst, step)


def _collecting(program: Program, owner: Value, run: Step) -> Step:
    """The slot of an `if` or a function holds a cell while it runs, and afterwards what the lanes gave."""
    slot, zeros = program.slot(owner), program.shapes.of(owner.type).zeros

    def step(machine: Machine) -> bool | None:
        cell = Cell(zeros, is_blank=True)
        machine.slots[slot] = Place(cell)
        is_over = run(machine)
        machine.slots[slot] = cell.parts
        return is_over

    return step


def _giving(program: Program, owner: Value, value: Value) -> Step:
    target, source = program.slot(owner), program.slot(value)

    def step(machine: Machine) -> None:
        cell, given = machine.slots[target].storage, machine.slots[source]
        cell.parts = given if cell.is_blank else merge(machine.mask, given, cell.parts)
        cell.is_blank = False

    return step


def _yield(program: Program, inst: Inst) -> Step:
    return _giving(program, program.owners[-1], inst.args[0])


def _switch(program: Program, inst: Inst) -> Step:
    selector = program.slot(inst.args[0])
    cases = [_Branch(program, region) for region in inst.regions]
    starts = {
        int(fit(label, inst.args[0].type)): number
        for number, region in enumerate(inst.regions)
        for label in region.labels
    }
    default = next((number for number, region in enumerate(inst.regions) if region.is_default), len(cases))

    def step(machine: Machine) -> bool:
        value, mask = machine.slots[selector][0], machine.mask
        if varies(value):
            start = np.full(machine.count, default, np.int32)
            for label, number in starts.items():
                start[value == label] = number
            falling: Mask = NONE
            for number, case in enumerate(cases):
                entering = either(falling, both(mask, start == number))
                falling = NONE if entering is NONE else case.run_with(machine, entering)
            machine.mask = either(falling, both(mask, start == len(cases)))
        else:
            for case in cases[starts.get(int(value), default) :]:
                if case.run(machine):
                    break
        return machine.arrive(inst)

    return step


class _Loop:
    """On a whole tile, an endless loop would take minutes to use up the budget.

    So when a loop has run for long, one lane goes ahead by itself, on scalars. If that one ends, the rest follow.
    """

    def __init__(self, program: Program, inst: Inst) -> None:
        self._inst = inst
        self._test, self._body, self._continuing = [program.region(region) for region in inst.regions]
        self._crowd = _Crowd(program, program.survey.loops[inst])
        steering = steering_variables(inst, program.survey)
        self._steering = None if steering is None else [program.slot(variable) for variable in steering]
        self._own = [program.slot(variable) for variable in program.survey.loop_variables[inst]]

    def run(self, machine: Machine) -> bool:
        self._turn(machine, machine.steps + _PATIENCE)
        return machine.arrive(self._inst)

    def _turn(self, machine: Machine, alarm: int) -> None:
        test, body, continuing, again = self._test, self._body, self._continuing, self._inst.regions[2]
        alarm = min(alarm, machine.budget)
        compactions, seen = [], None
        while True:
            machine.steps += 1
            if machine.discarded is not NONE and self._has_only_discarded(machine):
                break
            if machine.steps > alarm:
                machine.check_budget(self._inst.pos, "this loop")
                if machine.count > self._crowd.granule(machine):
                    alarm = min(self._send_ahead(machine), machine.budget)
                else:
                    alarm, seen = machine.steps + _STEPS_BETWEEN_LOOKS, self._check_progress(machine, seen)
                if machine.mask is NONE:
                    break
            if machine.mask is not ALL and self._crowd.is_thin(machine):
                compactions.append(self._crowd.compact(machine))
            if test(machine):
                break
            is_over = body(machine)
            if again in machine.waiting:
                is_over = machine.arrive(again)
            if is_over or continuing(machine):
                break
        for compaction in reversed(compactions):
            compaction.undo(self._own)

    def _has_only_discarded(self, machine: Machine) -> bool:
        """Those go on as helpers, but may have no other way out of the loop."""
        if both(machine.mask, ~at_lane(machine.discarded, machine.lanes)) is not NONE:
            return False
        machine.jump(self._inst, machine.mask)
        machine.mask = NONE
        return True

    def _check_progress(self, machine: Machine, before: list[bytes] | None) -> list[bytes] | None:
        """Returns the state that steers the loop, if that can be told, to compare with next time."""
        storages = [machine.slots[slot].storage for slot in self._steering or []]
        if self._steering is None or not all(isinstance(storage, Cell) for storage in storages):
            return None
        state = [leaf.tobytes() for leaf in [machine.mask, *[leaf for cell in storages for leaf in cell.parts]]]
        if state == before:
            message = "this endless loop would outlast any budget of steps: nothing changes that could end it"
            raise machine.fault("step-limit", self._inst.pos, message, machine.mask)
        return state

    def _send_ahead(self, machine: Machine) -> int:
        """Returns the count of steps at which to do so again."""
        granule = self._crowd.granule(machine)
        is_ahead = np.arange(machine.count) // granule == first_lane(machine.mask) // granule
        ahead, rest = both(machine.mask, is_ahead), both(machine.mask, ~is_ahead)
        before, machine.mask = machine.steps, ahead
        compaction = self._crowd.compact(machine)
        self._turn(machine, before)
        compaction.undo(self._own)
        spent, machine.mask = machine.steps - before, rest
        machine.steps = machine.steps if rest is NONE else before
        return before + _PATIENCE + 4 * spent


def _while(program: Program, inst: Inst) -> Step:
    condition, loop = program.slot(inst.args[0]), program.owners[-1]

    def step(machine: Machine) -> bool:
        holds = machine.slots[condition][0]
        if holds is ALL:
            return False
        leaving = both(machine.mask, ~holds)
        if leaving is not NONE:
            machine.jump(loop, leaving)
            machine.mask = both(machine.mask, holds)
        return machine.mask is NONE

    return step


def _loop(program: Program, inst: Inst) -> Step:
    with program.inside(inst):
        return _Loop(program, inst).run


def _block(program: Program, inst: Inst) -> Step:
    return _arriving(program.region(inst.regions[0]), inst)


def _arriving(run: Step, label: object) -> Step:
    def step(machine: Machine) -> bool:
        run(machine)
        return machine.arrive(label)

    return step


def _jumping(label: object, first: Step | None = None) -> Step:
    def step(machine: Machine) -> bool:
        if first is not None:
            first(machine)
        machine.jump(label, machine.mask)
        machine.mask = NONE
        return True

    return step


def _break(program: Program, inst: Inst) -> Step:
    return _jumping(inst.target)


def _continue(program: Program, inst: Inst) -> Step:
    assert inst.target is not None
    return _jumping(inst.target.regions[2])


def _return(program: Program, inst: Inst) -> Step:
    function = program.function
    return _jumping(function, _giving(program, function, inst.args[0]) if inst.args else None)


def _unreachable(program: Program, inst: Inst) -> Step:
    return _jumping(program.function)


def _discard(program: Program, inst: Inst) -> Step:
    """Where lanes look at their neighbours, a discarded one goes on as their helper."""

    def step(machine: Machine) -> bool:
        machine.drop_fragments()
        if not machine.has_quads:
            machine.mask = NONE
        return machine.mask is NONE

    return step


def function_body(program: Program, function: Function) -> Step:
    """Leaves the result in the function's own slot."""
    run = _arriving(program.region(function.body), function)
    return run if function.type.kind is Kind.VOID else _collecting(program, function, run)


def _call(program: Program, inst: Inst) -> Step:
    callee = inst.args[0]
    assert isinstance(callee, Function)
    run, target, result = program.bodies[callee], program.slot(inst), program.slot(callee)
    passed = [(program.slot(to), program.slot(arg)) for to, arg in zip(callee.parameters, inst.args[1:], strict=True)]

    def step(machine: Machine) -> bool | None:
        slots = machine.slots
        for parameter, argument in passed:
            slots[parameter] = slots[argument]
        if machine.steps > 2 * machine.budget:  # a loop around the call is the likelier cause, so it comes first
            machine.check_budget(inst.pos, "this call")
        try:
            is_over = run(machine)
        except Fault as fault:
            fault.notes.append((inst.pos, f"in this call of '{callee.name}'"))
            raise
        slots[target] = slots[result]
        return is_over

    return step


BUILDERS: Final[Builders] = {
    ops.IF: _if,
    ops.YIELD: _yield,
    ops.SWITCH: _switch,
    ops.LOOP: _loop,
    ops.WHILE: _while,
    ops.BLOCK: _block,
    ops.BREAK: _break,
    ops.CONTINUE: _continue,
    ops.RETURN: _return,
    ops.UNREACHABLE: _unreachable,
    ops.DISCARD: _discard,
    ops.CALL: _call,
}
