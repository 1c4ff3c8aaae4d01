"""The checked mode: it stops at the first NaN or infinity, read of what is unset, or index out of range.

Only active lanes that are no helpers count. One more thing must not: in `d != 0.0 ? x / d : 0.0` the IR works out both
sides and then selects. So a fault in a value that only a selection uses waits until that has chosen.
"""

from __future__ import annotations

from collections.abc import Callable
from functools import reduce
from typing import TYPE_CHECKING, Final, NamedTuple

import numpy as np

from shadeloom.ir import ops
from shadeloom.ir.module import Inst, Parameter, Variable, default_of
from shadeloom.ir.op import READS, WRITES
from shadeloom.ir.pointers import chain_of
from shadeloom.ir.walk import instructions
from shadeloom.run.lanes import ALL, NONE, Lane, Mask, Parts, at_lane, both, first_lane
from shadeloom.run.machine import Machine, Step
from shadeloom.run.memory import pointee_of, stored_pieces, writers
from shadeloom.run.shapes import BOOL, Shape, span_of
from shadeloom.run.storage import Cell, Memory, Place
from shadeloom.types.core import HAS_FLOAT, Kind, Pointer, Struct, Type, Value

if TYPE_CHECKING:
    from shadeloom.run.program import Program

_STORES: Final = (ops.STORE, ops.STORE_SWIZZLE)
_HANDING_ON: Final = (*_STORES, ops.RETURN, ops.YIELD, ops.IMAGE_STORE)
_UNSEEN_RESULTS: Final = (ops.IF, ops.CALL)  # checked where they are given
_MOST_SHOWN: Final = 16


class _Guard(NamedTuple):
    """The instruction that decides whether a value is used, and the operand by which the value reaches it."""

    inst: Inst
    operand: int


class _Suspicion(NamedTuple):
    code: str
    pos: int
    lanes: Mask
    describe: Callable[[int], str]


class Watch:
    """Raises the faults of one machine."""

    def __init__(self, machine: Machine, guards: dict[Inst, _Guard]) -> None:
        self._machine = machine
        self._guards = guards
        self._waiting: dict[_Guard, list[_Suspicion]] = {}

    def out_of_range(self, inst: Inst, index: Lane, length: Lane, lanes: Mask) -> None:
        def describe(lane: int) -> str:
            name = _name_of(inst if inst.op is ops.ACCESS else inst.args[0])
            which = f"the index {at_lane(index, lane)}" + (f" into {name}" if name else "")
            return f"{which} is out of range for the length {at_lane(length, lane)}"

        self.suspect(inst, _Suspicion("index-out-of-range", inst.pos, lanes, describe))

    def suspect(self, inst: Inst, suspicion: _Suspicion) -> None:
        lanes = both(self._machine.effective(), suspicion.lanes)
        if lanes is NONE:
            return
        if inst not in self._guards:
            raise self._machine.fault(suspicion.code, suspicion.pos, suspicion.describe(first_lane(lanes)), lanes)
        self._waiting.setdefault(self._guards[inst], []).append(suspicion._replace(lanes=lanes))

    def decide(self, inst: Inst, condition: Parts) -> None:
        """`condition` is the first operand of a selection, an `and` or an `or`."""
        for operand in range(1, len(inst.args)):
            for suspicion in self._waiting.pop(_Guard(inst, operand), []):
                is_used_if = operand == 1 and inst.op is not ops.OR
                is_used = reduce(np.logical_and, [holds == is_used_if for holds in condition])
                self.suspect(inst, suspicion._replace(lanes=both(suspicion.lanes, is_used)))


def add_shadow(place: Place) -> None:
    """Start noting which leaves of a variable have been written."""
    storage = place.storage
    if isinstance(storage, Cell):
        storage.shadow = Cell((NONE,) * len(storage.parts))
    elif isinstance(storage, Memory):
        storage.shadow = Memory(np.zeros_like(storage.data), storage.unit, storage.is_private)


class Checks:
    """Wraps the steps of a program."""

    def __init__(self, program: Program) -> None:
        self._program = program
        self._users: dict[Value, list[tuple[Inst, int]]] = {}
        self._guards: dict[Inst, _Guard] = {}
        for function in program.survey.functions:
            for inst in instructions(function.body):
                for position, arg in enumerate(inst.args):
                    self._users.setdefault(arg, []).append((inst, position))
        for region in program.survey.regions:
            self._find_guards(region.insts)

    def watch(self, machine: Machine) -> Watch:
        return Watch(machine, self._guards)

    def around(self, inst: Inst, step: Step) -> Step:
        if inst.op is ops.VAR:
            return self._shadowing(inst, step)
        if inst.op in _HANDING_ON:
            step = self._checking_what_is_given(inst, step)
        elif inst.type.contents & HAS_FLOAT and inst.op not in _UNSEEN_RESULTS:
            step = self._checking_result(inst, step)
        if inst.args and isinstance(inst.args[0].type, Pointer) and inst.op.effects & (READS | WRITES):
            step = self._tracking(inst, step)
        return self._deciding(inst, step) if inst.op in (ops.SELECT, ops.AND, ops.OR) else step

    def _find_guards(self, insts: list[Inst]) -> None:
        here = set(insts)
        for inst in reversed(insts):
            guards = {self._guard_by(*use) if use[0] in here else None for use in self._users.get(inst, [])}
            is_harmless = inst.op is ops.LOAD or not inst.op.effects
            if is_harmless and len(guards) == 1 and (guard := guards.pop()) is not None:
                self._guards[inst] = guard

    def _guard_by(self, user: Inst, operand: int) -> _Guard | None:
        if user.op in (ops.SELECT, ops.AND, ops.OR) and operand > 0:
            return _Guard(user, operand)
        return self._guards.get(user)

    def _used_leaves(self, inst: Inst) -> list[int]:
        """A vector is loaded whole even if one component is wanted."""
        shapes = self._program.shapes
        every = range(shapes.count(inst.type))
        used: set[int] = set()
        for user, _ in self._users.get(inst, []):
            if user.op is ops.EXTRACT:
                used.update(every[span_of(shapes, inst.type, user.literals)])
            elif user.op is ops.SWIZZLE:
                used.update(user.literals)
            else:
                return list(every)
        return sorted(used)

    def _deciding(self, inst: Inst, run: Step) -> Step:
        condition = self._program.slot(inst.args[0])

        def step(machine: Machine) -> None:
            _watch_of(machine).decide(inst, machine.slots[condition])
            run(machine)

        return step

    def _checking_result(self, inst: Inst, run: Step) -> Step:
        target, sources = self._program.slot(inst), [self._program.slot(arg) for arg in inst.args]
        leaves = self._used_leaves(inst) if inst in self._users else range(self._program.shapes.count(inst.type))

        def step(machine: Machine) -> None:
            operands = [machine.slots[source] for source in sources]
            run(machine)
            result = machine.slots[target]

            def describe(lane: int) -> str:
                shown = _show(inst.type, result, lane)
                if inst.op is ops.LOAD:
                    return f"{_name_of(inst.args[0]) or 'the memory that is read'} holds {shown}"
                given = [_show(arg.type, each, lane) for arg, each in zip(inst.args, operands, strict=True)]
                return f"{inst.op.name}({', '.join(given)}) gives {shown}"

            _check_finite(machine, inst, [result[leaf] for leaf in leaves], describe)

        return step

    def _checking_what_is_given(self, inst: Inst, run: Step) -> Step:
        """This finds constants and arguments, which no instruction makes."""
        given = [arg for arg in inst.args if arg.type.contents & HAS_FLOAT and not isinstance(arg, Inst)]
        if not given:
            return run
        source = self._program.slot(given[0])

        def step(machine: Machine) -> bool | None:
            value = machine.slots[source]
            _check_finite(machine, inst, list(value), lambda lane: f"the value is {_show(given[0].type, value, lane)}")
            return run(machine)

        return step

    def _shadowing(self, inst: Inst, run: Step) -> Step:
        target = self._program.slot(inst)

        def step(machine: Machine) -> None:
            run(machine)
            add_shadow(machine.slots[target])

        return step

    def _tracking(self, inst: Inst, run: Step) -> Step:
        """An atomic both reads and writes."""
        address = self._program.slot(inst.args[0])
        written = (
            stored_pieces(self._program, inst) if inst.op.effects & WRITES and inst.op is not ops.ATOMIC_LOAD else []
        )
        pieces = [(offset, _flags(shape)) for offset, shape, _ in written]
        whole, leaves = _flags(pointee_of(inst.args[0]).shape(self._program.shapes)), self._read_leaves(inst)
        # A struct or an array may be copied while parts of it are unset.
        gather = np.logical_and if inst.type.components else np.logical_or

        def step(machine: Machine) -> None:
            place = machine.slots[address]
            shadow = place.storage.shadow
            if shadow is not None:
                if leaves:
                    flags = Place(shadow, place.offset).load(whole, machine.mask)
                    unset = both(place.valid, ~reduce(gather, [flags[leaf] for leaf in leaves]))
                    message = f"{_name_of(inst.args[0]) or 'a variable'} is read before it is set"
                    _watch_of(machine).suspect(inst, _Suspicion("unset-read", inst.pos, unset, lambda lane: message))
                for offset, shape in pieces:
                    flagged = Place(shadow, place.offset + offset, place.valid)
                    flagged.store(shape, (ALL,) * shape.count, writers(machine, place))
            run(machine)

        return step

    def _read_leaves(self, inst: Inst) -> list[int]:
        if inst.op is not ops.LOAD:
            return [0] if inst.type.kind is not Kind.VOID and inst.op is not ops.ATOMIC_EXCHANGE else []
        users = self._users.get(inst, [])
        is_copied = len(users) == 1 and users[0][0].op in _STORES
        if is_copied and (self._is_argument(inst.args[0]) or self._is_argument(users[0][0].args[0])):
            return []
        return self._used_leaves(inst)

    def _is_argument(self, address: Value) -> bool:
        """Whether it is the temporary of an `out` or `inout` argument, which is copied even if it is unset."""
        is_temporary = isinstance(address, Inst) and address.op is ops.VAR and address.name in ("", "param")
        return is_temporary and any(user.op is ops.CALL for user, _ in self._users[address])


def _watch_of(machine: Machine) -> Watch:
    assert machine.watch is not None
    return machine.watch


def _flags(shape: Shape) -> Shape:
    return Shape([(BOOL, offset) for _, offset in shape.leaves])


def _check_finite(machine: Machine, inst: Inst, leaves: list[Lane], describe: Callable[[int], str]) -> None:
    floats = [leaf for leaf in leaves if leaf.dtype.kind == "f"]
    lanes = both(ALL, ~reduce(np.logical_and, map(np.isfinite, floats))) if floats else NONE

    def name_and_describe(lane: int) -> str:
        is_nan = any(np.isnan(at_lane(leaf, lane)) for leaf in floats)
        return f"{'NaN' if is_nan else 'infinity'}: {describe(lane)}"

    if lanes is not NONE:
        _watch_of(machine).suspect(inst, _Suspicion("not-finite", inst.pos, lanes, name_and_describe))


def _name_of(address: Value) -> str:
    """The quoted name of the variable that a pointer leads into, with its member if it is a struct or a block."""
    if isinstance(address, Inst) and address.op is ops.LOAD:
        address = address.args[0]
    root, indices = chain_of(address)
    name = root.name if isinstance(root, Inst | Parameter | Variable) else ""
    member = default_of(indices[0]) if indices else None
    if isinstance(root.type, Pointer) and isinstance(root.type.pointee, Struct) and member is not None:
        name = f"{name}.{root.type.pointee.fields[member.integer].name}".strip(".")
    return f"'{name}'" if name else ""


def _show(type: Type, value: Parts | Place, lane: int) -> str:
    if isinstance(value, Place) or type.contains_opaque or len(value) > _MOST_SHOWN:
        return type.name
    numbers = ", ".join(str(at_lane(leaf, lane)).lower() for leaf in value)
    return numbers if type.is_scalar else f"{type.name}({numbers})"
