"""Runs the invocations of a tessellation control shader one after another, in a single thread.

A barrier cuts the code into phases. Each phase is a loop over the invocations, so all of them end it before any starts
the next. What an invocation carries from one phase to a later one waits in an array, with an element for each.

Before:
    %x = ...
    control_barrier
    store @level, %x
After:
    for %i { store @id, %i;  %x = ...;  %saved[%i] = %x }
    for %i { store @id, %i;  store @level, %saved[%i] }
"""

from __future__ import annotations

from typing import final

from shadeloom.hlsl.extended.flow import builder_for, counting
from shadeloom.hlsl.models import Model
from shadeloom.ir import ops
from shadeloom.ir.builder import Builder, pointee_of
from shadeloom.ir.module import Function, Inst, Module, Region, Variable
from shadeloom.ir.walk import instructions
from shadeloom.passes.stage_io.uses import find_uses
from shadeloom.types.constants import int_constant
from shadeloom.types.core import HAS_RAY_QUERY, VOID, Pointer, Space, Type, Value, array


def cut_at_barriers(module: Module, main: Function, model: Model) -> list[Region]:
    """The phases of `main`, which keeps its code too. Raises unless all invocations must reach each barrier."""
    _open_last_block(main.body)
    phases = [Region()]
    cuts: set[Inst] = set()
    may_have_returned = False
    for inst in main.body.insts:
        if inst.op is ops.CONTROL_BARRIER and not may_have_returned:
            cuts.add(inst)
            phases.append(Region())
        else:
            phases[-1].insts.append(inst)
            may_have_returned |= any(each.op is ops.RETURN for region in inst.regions for each in instructions(region))
    for function in module.functions:
        for inst in instructions(function.body):
            if inst.op is ops.CONTROL_BARRIER and inst not in cuts:
                feature = "a hull shader's barrier within control flow, after a return or outside the entry function"
                model.refuse("unsupported-op", inst.pos, feature)
    model.report.finish()
    return phases


def _open_last_block(body: Region) -> None:
    """An optimiser turns early returns into breaks out of one block, which then holds the barriers. Undo that."""
    while body.insts and body.insts[-1].op in (ops.RETURN, ops.BLOCK):
        last = body.insts.pop()
        for region in last.regions:
            body.insts += region.insts
            for inst in instructions(region):
                if inst.target is last:
                    inst.op, inst.target = ops.RETURN, None


def run_in_turn(module: Module, phases: list[Region], invocation: Variable, count: int, model: Model) -> Function:
    """A new function that takes the code of the phases, and runs it with each number below `count` in `invocation`."""
    function = Function("run_patch", VOID, [], module.entry_points[0].function.pos)
    privates = find_uses(module, [variable for variable in module.variables if variable.space is Space.PRIVATE])
    changing = [variable for variable, uses in privates.items() if any(use.inst.op is not ops.LOAD for use in uses)]
    _Turns(function, invocation, count, model).fill(phases, changing)
    module.functions.append(function)
    return function


@final
class _Turns:
    def __init__(self, function: Function, invocation: Variable, count: int, model: Model) -> None:
        self.function = function
        self.invocation = invocation
        self.count = count
        self.model = model
        self.declarations = Builder(Region())  # what comes before all the loops
        self.declarations.pos = function.pos
        self.ends: dict[Value, tuple[Builder, Value]] = {}  # for each value, the end of its phase and the counter there
        self.saved: dict[Value, Value] = {}

    def fill(self, phases: list[Region], privates: list[Variable]) -> None:
        variables: list[Value] = [*privates, *self._hoist_locals(phases)]
        builder = builder_for(self.function)
        for phase in phases:
            with counting(builder, int_constant(self.count)) as index:
                builder.store(self.invocation, builder.convert(index, self.invocation.pointee))
                if phase is phases[0]:
                    _reset(builder, privates)
                else:
                    for variable in variables:
                        builder.store(variable, builder.load(self._place(builder, variable, index)))
                self._add_phase(builder, phase, index)
                if phase is not phases[-1]:
                    for variable in variables:
                        builder.store(self._place(builder, variable, index), builder.load(variable))
        self.function.body.insts[:0] = self.declarations.region.insts

    def _hoist_locals(self, phases: list[Region]) -> list[Inst]:
        """Those that a later phase can see."""
        hoisted = [inst for phase in phases[:-1] for inst in phase.insts if inst.op is ops.VAR]
        for phase in phases[:-1]:
            phase.insts = [inst for inst in phase.insts if inst.op is not ops.VAR]
        self.declarations.region.insts += hoisted
        return hoisted

    def _add_phase(self, builder: Builder, phase: Region, index: Value) -> None:
        loop = self.function.body.insts[-1]
        fetched: dict[Value, Value] = {}
        for inst in instructions(phase):
            inst.args = [self._fetch(builder, arg, index, fetched) for arg in inst.args]
            if inst.op is ops.RETURN:
                inst.op, inst.target = ops.CONTINUE, loop
        builder.region.insts += phase.insts
        end = Builder(builder.region)
        end.pos = builder.pos
        self.ends.update(dict.fromkeys(phase.insts, (end, index)))

    def _fetch(self, builder: Builder, value: Value, index: Value, fetched: dict[Value, Value]) -> Value:
        """What stands for a value in this phase. A pointer or a handle of an earlier one is made again."""
        if not isinstance(value, Inst) or value not in self.ends:
            return value
        if value in fetched:
            return fetched[value]
        if isinstance(value.type, Pointer) or value.type.contains_opaque:
            args = [self._fetch(builder, arg, index, fetched) for arg in value.args]
            result = builder.add(value.op, value.type, args, value.literals)
            result.flags = value.flags
        else:
            if value not in self.saved:
                end, counter = self.ends[value]
                end.store(self._place(end, value, counter), value)
            result = builder.load(self._place(builder, value, index))
        fetched[value] = result
        return result

    def _place(self, builder: Builder, value: Value, index: Value) -> Value:
        """Where an invocation keeps a value, or what a variable holds."""
        if value not in self.saved:
            assert isinstance(value, Inst | Variable)
            type: Type = pointee_of(value) if isinstance(value.type, Pointer) else value.type
            if type.contents & HAS_RAY_QUERY:
                self.model.refuse("unsupported-op", value.pos, "a ray query in a hull shader with a barrier")
            self.saved[value] = self.declarations.var(array(type, self.count), f"saved_{value.name or 'value'}")
        return builder.access(self.saved[value], [index])


def _reset(builder: Builder, privates: list[Variable]) -> None:
    for variable in privates:
        if variable.initializer is not None:
            builder.store(variable, variable.initializer)
