"""Prepares functions to be run: each instruction becomes a closure over the numbers of its slots.

A slot is used again as soon as its value is dead. That frees the value's arrays, so that the next ones take their
place in the processor's cache.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any, Final, TypeAlias

from shadeloom.diagnostics import Report
from shadeloom.ir import ops
from shadeloom.ir.module import Function, Inst, Region, Variable, default_of
from shadeloom.ir.op import Op
from shadeloom.ir.walk import instructions
from shadeloom.run import arithmetic, atomics, composites, control, lookups, memory, stages, subgroups, vectors
from shadeloom.run.checks import Checks
from shadeloom.run.lanes import Parts
from shadeloom.run.machine import Machine, Step
from shadeloom.run.shapes import Shapes
from shadeloom.run.storage import MOST_LEAVES_IN_CELL
from shadeloom.run.survey import MOVES, Survey
from shadeloom.types.constants import ForeignConstant
from shadeloom.types.core import HAS_ENCODED_FLOAT, HAS_NO_CONSTANTS, Kind, Pointer, Space, Struct, Type, Value

Builders: TypeAlias = dict[Op, Callable[["Program", Inst], Step]]

_MOST_LEAVES_IN_VALUE: Final = 1 << 16
_MOST_LEAVES_IN_VARIABLE: Final = 1 << 24
_SPACES: Final = frozenset(
    [
        *(Space.FUNCTION, Space.PRIVATE, Space.INPUT, Space.OUTPUT, Space.WORKGROUP),
        *(Space.UNIFORM, Space.STORAGE, Space.PUSH_CONSTANT, Space.LOOSE, Space.COUNTER, Space.TEXEL),
    ]
)


class Program:
    """Some functions and all that they call. It keeps nothing of a run, so machines can share it.

    Raises UnsupportedError for what cannot be run.
    """

    def __init__(self, roots: list[Function], report: Report, checked: bool) -> None:
        self.shapes = Shapes()
        self.survey = Survey()
        self.initial_slots: list[Any] = []  # constants are in place
        self.bodies: dict[Function, Step] = {}
        self.owners: list[Inst] = []  # the branches and loops around what is being prepared
        self.leaves_per_lane = 0
        self._report = report
        self._slots: dict[Value, int] = {}
        self._free: list[int] = []
        needs = [self.survey.add(root) for root in roots]
        self.is_convergent = any(each.is_convergent for each in needs)
        reached = {value: None for each in needs for value in each.inputs}
        self.variables = [value for value in reached if isinstance(value, Variable)]
        self._refuse_what_cannot_run()
        self.checks = Checks(self) if checked else None
        for function in self.survey.functions:  # each comes after those that it calls
            self.function, self._free = function, []
            self.bodies[function] = control.function_body(self, function)
            for parameter in function.parameters:
                self.slot(parameter)
        for variable in self.variables:
            self.slot(variable)

    def slot(self, value: Value) -> int:
        if value not in self._slots:
            self._slots[value] = len(self.initial_slots)
            known = default_of(value)
            if known is not None:
                self._check_size(known.type, _MOST_LEAVES_IN_VALUE, self.function.pos, "value")
            self.initial_slots.append(() if known is None else self.shapes.parts_of(known))
        return self._slots[value]

    def reserve(self, type: Type, pos: int, sharers: int = 1) -> Parts | None:
        """Count a variable that so many lanes share. Returns its zeros, if it is small enough for a cell."""
        leaves = self._check_size(type, _MOST_LEAVES_IN_VARIABLE, pos, "variable")
        self.leaves_per_lane += leaves // sharers
        return self.shapes.of(type).zeros if leaves <= MOST_LEAVES_IN_CELL else None

    @contextmanager
    def inside(self, owner: Inst) -> Iterator[None]:
        self.owners.append(owner)
        yield
        self.owners.pop()

    def region(self, region: Region) -> Step:
        steps = [self._instruction(inst) for inst in region.insts]
        cost = sum(map(_steps_of, region.insts))

        def run(machine: Machine) -> bool:
            machine.steps += cost
            for step in steps:
                if step(machine):
                    return True
            return False

        return run

    def pure(self, inst: Inst, kernel: Callable[..., Any]) -> Step:
        """The step that gives the instruction the value of `kernel(*operands)`."""
        target, sources = self.slot(inst), [self.slot(arg) for arg in inst.args]
        first = sources[0] if sources else 0

        def unary(machine: Machine) -> None:
            slots = machine.slots
            slots[target] = kernel(slots[first])

        def general(machine: Machine) -> None:
            slots = machine.slots
            slots[target] = kernel(*[slots[source] for source in sources])

        return unary if len(sources) == 1 else general

    def action(self, inst: Inst, kernel: Callable[..., Any]) -> Step:
        """The same, for `kernel(machine, *operands)`."""
        target, sources = self.slot(inst), [self.slot(arg) for arg in inst.args]

        def step(machine: Machine) -> None:
            slots = machine.slots
            slots[target] = kernel(machine, *[slots[source] for source in sources])

        return step

    def _instruction(self, inst: Inst) -> Step:
        """An instruction with regions reads its operands all along, so its result cannot take the slot of one."""
        dead = [self.slot(value) for value in self.survey.last_uses.get(inst, [])]
        if not inst.regions:
            self._free += dead
        if self._free and inst.type.kind is not Kind.VOID:
            self._slots[inst] = self._free.pop()
        if not isinstance(inst.type, Pointer):
            leaves = self._check_size(inst.type, _MOST_LEAVES_IN_VALUE, inst.pos, "value")
            self.leaves_per_lane += leaves if leaves > MOST_LEAVES_IN_CELL else 0
        step = BUILDERS[inst.op](self, inst)
        if inst.regions:
            self._free += dead
        return step if self.checks is None else self.checks.around(inst, step)

    def _refuse_what_cannot_run(self) -> None:
        for function in self.survey.functions:
            self._refuse_values(function.pos, [function, *function.parameters])
            for inst in instructions(function.body):
                if inst.op is ops.CALL and isinstance(callee := inst.args[0], Function) and callee.is_prototype:
                    self._report.error("undefined", inst.pos, f"'{callee.name}' is called, but has no body")
                elif inst.op in BUILDERS:
                    self._refuse_values(inst.pos, [inst, *inst.args])
                else:
                    name = inst.foreign[0].name if inst.op in (ops.FOREIGN, ops.FOREIGN_END) else inst.op.name
                    self._report.unsupported("cannot-run", inst.pos, f"the executor cannot run '{name}'")
        self._report.finish()

    def _refuse_values(self, pos: int, values: list[Value]) -> None:
        for value in values:
            if _is_unsupported(value.type) or isinstance(value, ForeignConstant):
                self._report.unsupported("cannot-run", pos, f"the executor cannot run code that uses {value.type.name}")
                return

    def _check_size(self, type: Type, limit: int, pos: int, what: str) -> int:
        leaves = self.shapes.count(type)
        if leaves > limit:
            self._report.limit(pos, f"a {what} of type {type.name} is past the executor's limit of {limit:,} numbers")
        return leaves


def _steps_of(inst: Inst) -> int:
    """What it takes from the budget. That follows its time, so that any endless loop ends about as soon."""
    if inst.op in (ops.SAMPLE, ops.GATHER):
        return 400
    if inst.op in lookups.BUILDERS or inst.op in atomics.BUILDERS or inst.op in subgroups.BUILDERS:
        return 100
    if inst.op in MOVES:
        address = inst.args[0].type if inst.args else None
        return 3 if isinstance(address, Pointer) and address.space in (Space.STORAGE, Space.WORKGROUP) else 0
    return max(1, *[x.type.components for x in (inst, *inst.args)])


def _is_unsupported(type: Type) -> bool:
    """Blocks in workgroup memory are among these, since they overlap."""
    if not isinstance(type, Pointer):
        return type.contents & (HAS_NO_CONSTANTS | HAS_ENCODED_FLOAT) != 0
    is_shared_block = type.space is Space.WORKGROUP and isinstance(type.pointee, Struct) and type.pointee.is_block
    return type.space not in _SPACES or is_shared_block or _is_unsupported(type.pointee)


def _componentwise(program: Program, inst: Inst) -> Step:
    function = arithmetic.component_function(inst.op, inst.args[0].type.is_integer)
    if len(inst.args) != 2:
        return program.pure(inst, lambda *operands: tuple(map(function, *operands)))
    target, left, right = program.slot(inst), program.slot(inst.args[0]), program.slot(inst.args[1])

    def on_scalars(machine: Machine) -> None:
        slots = machine.slots
        slots[target] = (function(slots[left][0], slots[right][0]),)

    def on_vectors(machine: Machine) -> None:
        slots = machine.slots
        slots[target] = tuple(map(function, slots[left], slots[right]))

    return on_scalars if inst.type.is_scalar else on_vectors


BUILDERS: Final[Builders] = {
    **dict.fromkeys(arithmetic.OPS, _componentwise),
    **dict.fromkeys(vectors.OPS, lambda program, inst: program.pure(inst, vectors.kernel_of(inst))),
    **atomics.BUILDERS,
    **composites.BUILDERS,
    **control.BUILDERS,
    **lookups.BUILDERS,
    **memory.BUILDERS,
    **stages.BUILDERS,
    **subgroups.BUILDERS,
}
