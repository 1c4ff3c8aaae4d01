"""Replaces a loop whose number of trips is known by that many copies of its code.

The trips are counted by running the loop's counter: a variable that starts as a constant, that one store steps on
every trip, and on which alone the test depends. A `break` then leaves a block around all the copies, and a `continue`
a block around one.

Before:
    store %i, 0
    loop test { while (lt (load %i), 2) } body { A } continuing { store %i, (add (load %i), 1) }
After, once the counter has been propagated:
    A with 0 for %i
    A with 1 for %i
"""

from __future__ import annotations

from typing import Final, final

from shadeloom.ir import ops
from shadeloom.ir.builder import Builder
from shadeloom.ir.clone import copy_region
from shadeloom.ir.module import DONT_UNROLL, UNROLL, Function, Inst, Region
from shadeloom.ir.pointers import is_store, root_of
from shadeloom.ir.walk import instructions
from shadeloom.passes.optimize.branches import DEEPEST_NESTING
from shadeloom.passes.optimize.locals import is_plain_use
from shadeloom.passes.optimize.propagation import Counters
from shadeloom.types.constants import Constant
from shadeloom.types.core import Value

# The most trips, and instructions in all copies: where unrolling is our choice, and where it was asked for.
_SMALL_TRIPS: Final = 8
_SMALL_SIZE: Final = 96
_MOST_TRIPS: Final = 1024
_LARGEST_SIZE: Final = 16_384
_BUDGET: Final = 65_536  # instructions that all the loops of a module may gain
_DEEPEST_FORMULA: Final = 4
_MOST_COUNTERS: Final = 8  # that are tried for one loop
_UNCOUNTED: Final = -1


@final
class Unroller:
    """`mode` is "auto" or "always". One serves a whole module, since they share a budget."""

    def __init__(self, mode: str) -> None:
        self._always = mode == "always"
        self._budget = _BUDGET
        self._counters: Counters = {}

    def unroll(self, function: Function, counters: Counters) -> bool:
        """Whether any loop was unrolled."""
        before = self._budget
        self._counters = counters
        if counters:
            self._region(function.body, 0)
        return self._budget < before

    def _region(self, region: Region, depth: int) -> int:
        """Gives how deep regions nest within it, if each loop is counted as two blocks."""
        height = 0
        insts = region.insts
        region.insts = []
        for inst in insts:
            levels = 2 if inst.op is ops.LOOP else 1
            within = 0
            for inner in inst.regions:
                within = max(within, levels + self._region(inner, depth + levels))
            height = max(height, within)
            if inst.op is not ops.LOOP or depth + within > DEEPEST_NESTING or not self._expand(inst, region):
                region.insts.append(inst)
        return height

    def _expand(self, loop: Inst, region: Region) -> bool:
        test, body, continuing = loop.regions
        counters = self._counters.get(loop)
        if not counters or loop.flags & DONT_UNROLL or loop.foreign or test.is_ended == continuing.is_ended:
            return False
        insts = instructions(test) + instructions(body) + instructions(continuing)
        exits = [inst.op for inst in insts if inst.target is loop]
        is_asked = self._always or loop.flags & UNROLL != 0
        if body.is_ended or (exits and not is_asked):
            return False
        room = min(self._budget, _LARGEST_SIZE if is_asked else _SMALL_SIZE)
        most = min(room // len(insts), _MOST_TRIPS if is_asked else _SMALL_TRIPS)
        for counter in list(counters)[:_MOST_COUNTERS]:
            uses = [each for each in insts if is_plain_use(each) and root_of(each.args[0]) is counter]
            step = _step_of(loop, uses, ops.CONTINUE in exits)
            trips = _UNCOUNTED if step is None else _count_trips(loop, step, set(uses), counters[counter], most)
            if trips != _UNCOUNTED:
                self._budget -= max(trips * len(insts), 1)
                _write_trips(loop, trips, insts, region)
                return True
        return False


def _step_of(loop: Inst, uses: list[Inst], is_continued: bool) -> Inst | None:
    """The only store to the counter, if it runs once on every trip, and the condition reads only on one side of it."""
    stores = [inst for inst in uses if is_store(inst)]
    if len(stores) != 1 or stores[0].op is not ops.STORE or stores[0].args[0] is not root_of(stores[0].args[0]):
        return None
    step = stores[0]
    if step in loop.regions[2].insts:
        return step if step is uses[-1] or not loop.regions[2].is_ended else None
    is_seen_early = loop.regions[2].is_ended and len(loop.regions[0].insts) > 0
    return step if not is_continued and not is_seen_early and step in loop.regions[1].insts else None


def _count_trips(loop: Inst, step: Inst, uses: set[Inst], start: Constant, most: int) -> int:
    """How often the body runs, if that is no more than `most`."""
    test, _, continuing = loop.regions
    condition = (test if test.is_ended else continuing).insts[-1].args[0]
    tests_after_step = not test.is_ended and step not in continuing.insts
    trips = 0 if test.is_ended else 1
    value = start
    while trips <= most:
        following = _evaluate(step.args[1], uses, value, _DEEPEST_FORMULA)
        if following is None:
            break
        goes_on = _evaluate(condition, uses, following if tests_after_step else value, _DEEPEST_FORMULA)
        if goes_on is None:
            break
        if not goes_on.integer:
            return trips
        value = following
        trips += 1
    return _UNCOUNTED


def _evaluate(value: Value, uses: set[Inst], held: Constant, depth: int) -> Constant | None:
    """What a value is while the counter holds a constant, if it depends on nothing but the loop's `uses` of that."""
    if isinstance(value, Constant):
        return value
    if not isinstance(value, Inst) or value.foreign or not depth:
        return None
    if value.op is ops.LOAD:
        return held if value in uses and value.type is held.type else None
    fold = value.op.fold
    if fold is None:
        return None
    operands: list[Constant] = []
    for arg in value.args:
        operand = _evaluate(arg, uses, held, depth - 1)
        if operand is None:
            return None
        operands.append(operand)
    return fold(value.type, operands, value.literals)


def _write_trips(loop: Inst, trips: int, insts: list[Inst], region: Region) -> None:
    test, body, continuing = loop.regions
    tests_first = test.is_ended
    (test if tests_first else continuing).insts.pop()
    builder = Builder(region)
    builder.pos = loop.pos
    whole = builder.control(ops.BLOCK, [], 1)
    once = Inst(ops.BLOCK, whole.type, [], (), loop.pos)
    once.regions = (body,)
    copies: dict[Value, Value] = {}
    for inst in insts:
        if inst.target is loop:
            inst.target = whole if inst.op is ops.BREAK else once
            inst.op = ops.BREAK
        if inst.target is not None:
            copies[inst.target] = inst.target
    trip = Region()
    trip.insts = [*test.insts, once, *continuing.insts]
    for _ in range(trips):
        copy_region(trip, whole.regions[0], copies)
    if tests_first:
        copy_region(test, whole.regions[0], copies)
