"""Turns far exits into near ones, for targets whose `break` and `continue` take no label.

Afterwards a `break` leaves only the innermost loop, switch or block, and a `continue` refers to the innermost loop.
A far exit stores its number in a variable and leaves one level. After each level that it may have left, a test
finishes the exit or leaves the next. One variable serves a whole function, so each level needs at most three tests.

Before:
    %outer = loop body {
      %inner = loop body {
        break %outer
      }
    }
After:
    %exit = var int
    store %exit, 0
    %outer = loop body {
      %inner = loop body {
        store %exit, 1
        break %inner
      }
      %taken = load %exit
      %here = eq %taken, 1
      if %here {
        store %exit, 0
        break %outer
      }
    }
"""

from __future__ import annotations

from typing import Final, final

from shadeloom.ir import ops
from shadeloom.ir.builder import Builder
from shadeloom.ir.module import Function, Inst, Module, Region
from shadeloom.ir.op import Op
from shadeloom.passes.search import OpSet, find_ops_in
from shadeloom.types.constants import int_constant
from shadeloom.types.core import I32, Value

_NO_EXIT: Final = 0
_LEVELS: Final = OpSet([ops.LOOP, ops.SWITCH, ops.BLOCK])


def lower_exits(module: Module, *, continue_through_switch: bool = True) -> None:
    """Without `continue_through_switch`, a `continue` is far unless only `if`s stand between it and its loop."""
    for function in module.functions:
        if len(find_ops_in(function.body, _LEVELS)) > 1:
            _ExitLowering(continue_through_switch).lower(function)


@final
class _Level:
    """A loop, switch or block. `escaping` has the numbers of the far exits that leave it and go on."""

    def __init__(self, inst: Inst, outer: _Level | None) -> None:
        """`outer` is the level around it, if a near `continue` may pass on to that."""
        self.inst = inst
        self.loop: Inst | None = inst if inst.op is ops.LOOP else outer.loop if outer is not None else None
        self.escaping: set[int] = set()


@final
class _ExitLowering:
    def __init__(self, continue_through_switch: bool) -> None:
        self.continue_through_switch = continue_through_switch
        self.numbers: dict[tuple[Op, Inst | None], int] = {}
        self.prologue = Builder(Region())
        self.variable: Value | None = None

    def lower(self, function: Function) -> None:
        self._region(function.body, None)
        if self.variable is not None:
            function.body.insts = self.prologue.region.insts + function.body.insts

    def _region(self, region: Region, level: _Level | None) -> None:
        insts = region.insts
        region.insts = []
        for inst in insts:
            if level is not None and inst.target is not None:
                if inst.target is not (level.inst if inst.op is ops.BREAK else level.loop):
                    self._start_exit(inst, _builder(region, inst), level)
                    continue
            region.insts.append(inst)
            if inst.op is ops.IF:
                for inner in inst.regions:
                    self._region(inner, level)
            elif inst.regions:
                entered = _Level(inst, level if self.continue_through_switch else None)
                for inner in inst.regions:
                    self._region(inner, entered)
                if level is not None and entered.escaping:
                    self._resume_exits(entered.escaping, _builder(region, inst), level)

    def _exit_variable(self) -> Value:
        if self.variable is None:
            self.variable = self.prologue.var(I32, "exit")
            self.prologue.store(self.variable, int_constant(_NO_EXIT))
        return self.variable

    def _start_exit(self, exit: Inst, builder: Builder, level: _Level) -> None:
        number = self.numbers.setdefault((exit.op, exit.target), len(self.numbers) + 1)
        level.escaping.add(number)
        builder.store(self._exit_variable(), int_constant(number))
        builder.exit(ops.BREAK, level.inst)

    def _resume_exits(self, arriving: set[int], builder: Builder, level: _Level) -> None:
        taken = builder.load(self._exit_variable())
        near: list[tuple[Op, Inst | None]] = [(ops.BREAK, level.inst), (ops.CONTINUE, level.loop)]
        for op, target in near:
            number = self.numbers.get((op, target), _NO_EXIT)
            if target is not None and number in arriving:
                arriving.remove(number)
                then = _when(builder, ops.EQ, taken, number)
                then.store(self._exit_variable(), int_constant(_NO_EXIT))
                then.exit(op, target)
        if arriving:
            level.escaping.update(arriving)
            _when(builder, ops.NE, taken, _NO_EXIT).exit(ops.BREAK, level.inst)


def _builder(region: Region, at: Inst) -> Builder:
    builder = Builder(region)
    builder.pos = at.pos
    return builder


def _when(builder: Builder, comparison: Op, value: Value, number: int) -> Builder:
    """Add an `if`, and return a builder for what it does when the comparison holds."""
    branch = builder.control(ops.IF, [builder.compare(comparison, value, int_constant(number))], 2)
    return _builder(branch.regions[0], branch)
