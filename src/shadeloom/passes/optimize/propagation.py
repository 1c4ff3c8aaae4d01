"""The one forward walk that carries what is known into each instruction, and takes the branches that are decided.

Folding, promotion and sharing feed one another: a load becomes a constant, which decides a branch, which makes the next
load known. So they take turns on each instruction, and one walk finds the whole chain. An instruction goes by its op's
declared effects to `values`, `promotion` or `memory`, or else stays as it is.

Before:
    %n = var int
    store %n, 2
    %0 = load %n
    %1 = gt %0, 1
    if %1 { A } else { B }
After:
    %n = var int
    store %n, 2
    A
"""

from __future__ import annotations

from typing import final

from shadeloom.ir import ops
from shadeloom.ir.builder import is_constant
from shadeloom.ir.module import Function, Inst, Region
from shadeloom.ir.op import CONVERGENT, ENDS_REGION, WRITES
from shadeloom.ir.pointers import is_store, root_of
from shadeloom.passes.optimize.algebra import apply_algebra
from shadeloom.passes.optimize.composites import simplify_composite
from shadeloom.passes.optimize.locals import Locals
from shadeloom.passes.optimize.memory import Globals, Memory
from shadeloom.passes.optimize.promotion import Promotion
from shadeloom.passes.optimize.values import Values, hide
from shadeloom.types.constants import Constant
from shadeloom.types.core import Pointer, Space, Value
from shadeloom.types.decorations import NONUNIFORM, PRECISE, RELAXED

Counters = dict[Inst, dict[Inst, Constant]]


def _simplify(values: Values, inst: Inst) -> Value | None:
    return simplify_composite(values, inst) or apply_algebra(values, inst)


@final
class Propagation:
    """Making one runs the walk, and it then tells what was found.

    `counters` has, for each loop, the variables that it writes and that start as constants. `has_fixed_index` says that
    an index into a variable has become constant, so that the variable may now be split or promoted.
    """

    def __init__(self, function: Function, globals: Globals, *, fast_math: bool, knows_rounding: bool) -> None:
        self.counters: Counters = {}
        self.has_fixed_index = False
        self._locals = Locals(function)
        self._values = Values(_simplify, fast_math=fast_math, knows_rounding=knows_rounding)
        self._promotion = Promotion(self._values)
        self._memory = Memory(self._values, globals, self._locals.contained)
        self._replaced: dict[Value, Value] = {}
        self._region(function.body)

    def _region(self, region: Region) -> None:
        """Its values stay in sight until the caller hides them."""
        outer = self._values.region
        insts = region.insts
        region.insts = []
        self._values.region = region
        stores = self._memory.enter()
        self._run(insts)
        self._memory.leave(stores)
        self._values.region = outer
        overwritten = self._promotion.overwritten
        if overwritten:
            region.insts = [inst for inst in region.insts if inst not in overwritten]

    def _inner(self, region: Region) -> None:
        self._region(region)
        hide(region)

    def _run(self, insts: list[Inst]) -> None:
        values = self._values
        for inst in insts:
            if values.region.is_ended:
                return
            self._substitute(inst)
            values.pos = inst.pos
            values.flags = inst.flags & (RELAXED | PRECISE)
            value = self._control(inst) if inst.regions else self._instruction(inst)
            if value is not inst:
                self._replace(inst, value)

    def _substitute(self, inst: Inst) -> None:
        args = inst.args
        for index in range(len(args)):
            arg = args[index]
            replacement = self._replaced.get(arg)
            if replacement is not None:
                args[index] = replacement
                if inst.op is ops.ACCESS and isinstance(arg, Inst) and isinstance(replacement, Constant):
                    type = inst.type
                    if isinstance(type, Pointer) and (type.space is Space.FUNCTION or type.space is Space.PRIVATE):
                        self.has_fixed_index = True
            elif isinstance(arg, Constant):
                args[index] = self._replaced[arg] = self._values.constant(arg)

    def _replace(self, inst: Inst, value: Value) -> None:
        flags = value.flags if isinstance(value, Inst) else 0
        if inst.flags & ~flags & NONUNIFORM and not is_constant(value) and not isinstance(value.type, Pointer):
            self._values.flags = inst.flags
            value = self._values.make(ops.COPY, inst.type, [value])
        if isinstance(value, Inst) and not value.name:
            value.name = inst.name
        self._replaced[inst] = value

    def _instruction(self, inst: Inst) -> Value:
        values = self._values
        op = inst.op
        if op is ops.VAR:
            self._promotion.declare(inst)
        elif inst.foreign:
            self._memory.renew_all()
        elif op is ops.LOAD or is_store(inst):
            return self._load_or_store(inst)
        elif not op.effects:
            member = self._memory.load_member(inst) if op is ops.EXTRACT else None
            return member or values.reduce(inst)
        elif op.effects == CONVERGENT:
            return values.share(inst, self._memory.clock)
        elif inst.target is not None:
            self._promotion.note_exit()
        elif op.effects & WRITES and not op.effects & ENDS_REGION:
            self._memory.renew_all()
        return values.keep(inst)

    def _load_or_store(self, inst: Inst) -> Value:
        root = root_of(inst.args[0])
        if isinstance(root, Inst) and root in self._locals.promotable:
            if inst.op is ops.LOAD:
                return self._promotion.load(root, inst)
            self._promotion.store(root, inst)
        elif inst.op is ops.LOAD:
            return self._memory.load(inst)
        else:
            self._memory.store(inst)
        return inst

    def _control(self, inst: Inst) -> Value:
        written = self._locals.written[inst]
        selector = inst.args[0] if inst.args else None
        if inst.op is ops.IF:
            if isinstance(selector, Constant):
                return self._take_arm(inst, inst.regions[0 if selector.integer else 1])
            self._if(inst, written)
        elif inst.op is ops.LOOP:
            self._loop(inst, written)
        else:
            if isinstance(selector, Constant):
                _take_case(inst, selector.integer)
            self._cases(inst, written)
        return self._values.keep(inst)

    def _take_arm(self, inst: Inst, arm: Region) -> Value:
        self._run(arm.insts)
        region = self._values.region
        if arm.is_ended and region.insts and region.insts[-1] is arm.insts[-1] and arm.insts[-1].op is ops.YIELD:
            return region.insts.pop().args[0]
        return inst

    def _if(self, inst: Inst, written: list[Inst]) -> None:
        promotion = self._promotion
        then, otherwise = inst.regions
        before = promotion.save(written)
        self._inner(then)
        after_then = promotion.save(written)
        promotion.restore(written, before)
        self._inner(otherwise)
        if _leaves(otherwise):
            promotion.restore(written, after_then)
        elif not _leaves(then):
            promotion.merge(written, after_then)

    def _cases(self, inst: Inst, written: list[Inst]) -> None:
        """Of a switch, or the one region of a block."""
        promotion = self._promotion
        before = promotion.save(written)
        runs_on = False
        for region in inst.regions:
            if runs_on:
                promotion.merge(written, before)
            else:
                promotion.restore(written, before)
            self._inner(region)
            runs_on = not region.is_ended
        promotion.forget(written)

    def _loop(self, inst: Inst, written: list[Inst]) -> None:
        promotion = self._promotion
        test, body, continuing = inst.regions
        counters = self.counters[inst] = {}
        for index, start in enumerate(promotion.save(written)):
            if isinstance(start, Constant):
                counters[written[index]] = start
        promotion.forget(written)
        self._memory.renew_all()
        self._region(test)
        self._inner(body)
        promotion.forget(written)
        self._inner(continuing)
        hide(test)
        promotion.forget(written)


def _leaves(arm: Region) -> bool:
    return arm.is_ended and arm.insts[-1].op is not ops.YIELD


def _take_case(switch: Inst, selector: int) -> None:
    """The switch becomes a block of the chosen case and all that follow it. The walk drops what is not reached."""
    cases = switch.regions
    starts = [index for index in range(len(cases)) if selector in cases[index].labels]
    starts.extend([index for index in range(len(cases)) if cases[index].is_default])
    taken = Region()
    for case in cases[starts[0] if starts else len(cases) :]:
        taken.insts.extend(case.insts)
    switch.op = ops.BLOCK
    switch.args = []
    switch.regions = (taken,)
