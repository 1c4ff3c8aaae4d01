"""The walk over the instructions, with branches, loops and calls.

A lane that a branch or a loop may change goes through a variable, which it shares with the lanes that are written with
it. A subroutine shares all registers with its caller, so it is lifted anew at each call.

    rep i0                         float sum = 0.0;
      add r0.x, r0.x, c1.y         for (int i = 0; i < count; i++)
    endrep                             sum += step.y;
"""

from __future__ import annotations

from typing import Final, final

from shadeloom.d3d9 import opcodes as op
from shadeloom.d3d9 import registers as rg
from shadeloom.d3d9.lift.arithmetic import COMPARISONS, calculate
from shadeloom.d3d9.lift.lanes import Lane, compact, gather, named, spread
from shadeloom.d3d9.lift.machine import Machine, W, X
from shadeloom.d3d9.lift.textures import Textures
from shadeloom.d3d9.rules import Survey
from shadeloom.d3d9.tokens import Instruction, Program
from shadeloom.ir import ops
from shadeloom.ir.module import Inst, Region
from shadeloom.types.constants import Constant, int_constant
from shadeloom.types.core import I32, VOID, Value, vector

_ENDS: Final = frozenset([op.ELSE, op.ENDIF, op.ENDLOOP, op.ENDREP, op.RET])
_UNWRITTEN: Final = -1

_Registers = dict[int, list[Lane]]


@final
class _Carrier:
    """A variable for some lanes of a register. `loaded` has those lanes while they are as the variable has them."""

    def __init__(self, register: int, places: list[int], variable: Inst) -> None:
        self.register = register
        self.places = places
        self.variable = variable
        self.loaded: list[Lane] = []


@final
class _Loop:
    def __init__(self, inst: Inst, carriers: list[_Carrier]) -> None:
        self.inst = inst
        self.carriers = carriers


@final
class _Arm:
    """One way through a branch. After a `break` its code goes on in a region that is thrown away, its `end`."""

    def __init__(self, end: Region, registers: _Registers) -> None:
        self.end = end
        self.registers = registers


@final
class Lifter:
    def __init__(self, program: Program, survey: Survey, machine: Machine, textures: Textures) -> None:
        self._code = program.instructions
        self._subroutines = survey.subroutines
        self._machine = machine
        self._builder = machine.builder
        self._textures = textures
        self._loops: list[_Loop] = []

    def run(self, place: int) -> int:
        """Lift from a place up to the instruction that ends its run, and return the place of that."""
        code, machine = self._code, self._machine
        while place < len(code):
            inst = code[place]
            family = inst.opcode.family
            self._builder.pos = inst.pos
            if family == op.FLOW:
                if inst.opcode.number in _ENDS:
                    break
                place = self._control(inst, place)
            elif family != op.DECLARATION:
                result = self._textures.run(inst) if family == op.TEXTURE else calculate(machine, inst)
                if place + 1 < len(code) and code[place + 1].is_coissued:
                    place += 1
                    machine.write(code[place], calculate(machine, code[place]))
                if result:
                    machine.write(inst, result)
            place += 1
        return place

    def _control(self, inst: Instruction, place: int) -> int:
        """Return the place of its last instruction."""
        number = inst.opcode.number
        if number == op.IF or number == op.IFC:
            return self._branch(self._condition(inst), place + 1)
        if number == op.LOOP or number == op.REP:
            return self._loop(inst, place + 1)
        if number == op.CALL:
            self.run(self._subroutines[inst.sources[0].number])
        elif number == op.CALLNZ:
            self._branch(self._condition(inst), self._subroutines[inst.sources[0].number])
        elif number == op.BREAK:
            self._leave()
            self._builder.region = Region()
        else:
            outer = self._builder.region
            self._builder.region = self._builder.control(ops.IF, [self._condition(inst)], 2).regions[0]
            self._leave()
            self._builder.region = outer
        return place

    def _condition(self, inst: Instruction) -> Value:
        machine = self._machine
        if not inst.opcode.compares:
            return machine.read(inst.sources[-1], X)
        left, right = machine.read(inst.sources[0], W), machine.read(inst.sources[1], W)
        return self._builder.compare(COMPARISONS[inst.control], left, right)

    def _enter(self, region: Region) -> None:
        self._builder.region = region
        self._machine.forget_values()

    # Variables

    def _lanes(self, registers: _Registers, register: int, places: list[int]) -> list[Lane]:
        lanes = registers.get(register) or self._machine.initial(register)
        return [lanes[place] for place in places]

    def _carrier(self, register: int, places: list[int]) -> _Carrier:
        scalar = self._machine.held(register)[places[0]].value.type.scalar
        return _Carrier(register, places, self._builder.var(vector(scalar, len(places))))

    def _store(self, carrier: _Carrier, registers: _Registers) -> None:
        lanes = self._lanes(registers, carrier.register, carrier.places)
        if lanes != carrier.loaded:
            self._builder.store(carrier.variable, gather(self._builder, lanes))
            source = lanes[0].value
            if isinstance(source, Inst) and source.name:
                carrier.variable.name = source.name

    def _load(self, carriers: list[_Carrier]) -> None:
        for carrier in carriers:
            value = self._builder.load(carrier.variable)
            value.name = carrier.variable.name
            carrier.loaded = spread(value, 1)
            self._machine.set_lanes(carrier.register, carrier.places, carrier.loaded)

    # Branches

    def _branch(self, condition: Value, start: int) -> int:
        machine, builder = self._machine, self._builder
        outer, before = builder.region, machine.registers
        choice = builder.control(ops.IF, [condition], 2)
        outer.insts.pop()  # its variables must come first
        arms: list[_Arm] = []
        end = start
        for region in choice.regions:
            self._enter(region)
            machine.registers = dict(before)
            if not arms:
                end = self.run(start)
            elif self._code[end].opcode.number == op.ELSE:
                end = self.run(end + 1)
            arms.append(_Arm(builder.region, machine.registers))
        self._enter(outer)
        machine.registers = dict(before)
        carriers: list[_Carrier] = []
        for register in {**arms[0].registers, **arms[1].registers}:
            for places in self._differences(register, arms[0].registers, arms[1].registers, before):
                carriers.append(self._merge(register, places, arms, before))
        outer.insts.append(choice)
        self._load(carriers)
        return end

    def _differences(self, register: int, first: _Registers, second: _Registers, before: _Registers) -> list[list[int]]:
        """The lanes that either arm has changed, grouped by the values that they come from."""
        everywhere = rg.LANES_OF_MASK[rg.ALL_LANES]
        if first.get(register) is second.get(register) is before.get(register):
            return []
        old = self._lanes(before, register, everywhere)
        a, b = self._lanes(first, register, everywhere), self._lanes(second, register, everywhere)
        groups: dict[tuple[Value | None, Value | None], list[int]] = {}
        for place in everywhere:
            if a[place] is not old[place] or b[place] is not old[place]:
                groups.setdefault((_origin(a[place], old[place]), _origin(b[place], old[place])), []).append(place)
        return list(groups.values())

    def _merge(self, register: int, places: list[int], arms: list[_Arm], before: _Registers) -> _Carrier:
        builder = self._builder
        outer, carrier = builder.region, self._carrier(register, places)
        old = self._lanes(before, register, places)
        if any(self._lanes(arm.registers, register, places) == old for arm in arms):
            self._store(carrier, before)
            carrier.loaded = old
        for arm in arms:
            builder.region = arm.end
            self._store(carrier, arm.registers)
        builder.region = outer
        return carrier

    # Loops

    def _loop(self, inst: Instruction, start: int) -> int:
        machine, builder = self._machine, self._builder
        outer, outer_counter, before = builder.region, machine.counter, dict(machine.registers)
        settings = [compact(builder, [lane]) for lane in machine.pick(inst.sources[-1], rg.ALL_LANES)]
        carriers = self._loop_carriers(start)
        turns = builder.var(I32, "ijkl"[len(self._loops) % 4])
        builder.store(turns, int_constant(0))
        loop = builder.control(ops.LOOP, [], 3)
        builder.region = loop.regions[0]
        builder.add(ops.WHILE, VOID, [builder.compare(ops.LT, builder.load(turns), settings[0])])
        builder.region = loop.regions[2]
        builder.store(turns, builder.binary(ops.ADD, builder.load(turns), int_constant(1)))

        self._enter(loop.regions[1])
        self._load(carriers)
        if inst.opcode.number == op.LOOP:
            machine.counter = self._counter(builder.load(turns), settings[1], settings[2])
        self._loops.append(_Loop(loop, carriers))
        end = self.run(start)
        self._loops.pop()
        for carrier in carriers:
            self._store(carrier, machine.registers)

        self._enter(outer)
        machine.counter, machine.registers = outer_counter, before
        self._load(carriers)
        return end

    def _counter(self, turns: Value, first: Value, step: Value) -> Value:
        if not (isinstance(step, Constant) and step.integer == 1):
            turns = named(self._builder.binary(ops.MUL, turns, step), "counter")
        if not (isinstance(first, Constant) and first.integer == 0):
            turns = named(self._builder.binary(ops.ADD, first, turns), "counter")
        return turns

    def _loop_carriers(self, start: int) -> list[_Carrier]:
        """Variables for the lanes that a loop writes, set to what they hold before it."""
        writers: dict[int, list[int]] = {}
        self._find_writers(start, writers)
        carriers: list[_Carrier] = []
        for register, places in writers.items():
            for writer in dict.fromkeys(places):
                if writer != _UNWRITTEN:
                    carriers.append(self._carrier(register, [lane for lane in range(4) if places[lane] == writer]))
                    self._store(carriers[-1], self._machine.registers)
        return carriers

    def _find_writers(self, place: int, writers: dict[int, list[int]]) -> None:
        """Note the place of the last instruction that writes each lane, up to the end of a loop or subroutine."""
        depth = 0
        while depth >= 0:
            inst = self._code[place]
            number, target = inst.opcode.number, inst.destination
            if number == op.CALL or number == op.CALLNZ:
                self._find_writers(self._subroutines[inst.sources[0].number], writers)
            elif number == op.LOOP or number == op.REP:
                depth += 1
            elif number == op.ENDLOOP or number == op.ENDREP or number == op.RET:
                depth -= 1
            elif target is not None and inst.opcode.family != op.DECLARATION:
                for each in [target.number] if target.index is None else self._machine.interface.declared(target.kind):
                    for lane in rg.LANES_OF_MASK[inst.written_mask]:
                        writers.setdefault(rg.key(target.kind, each), [_UNWRITTEN] * 4)[lane] = place
            place += 1

    def _leave(self) -> None:
        loop = self._loops[-1]
        for carrier in loop.carriers:
            self._store(carrier, self._machine.registers)
        self._builder.exit(ops.BREAK, loop.inst)


def _origin(lane: Lane, old: Lane) -> Value | None:
    """The value that an arm has put in a lane, unless that is a constant."""
    return None if lane is old or isinstance(lane.value, Constant) else lane.value
