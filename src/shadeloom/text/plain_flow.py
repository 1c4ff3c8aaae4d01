"""Rewrites the IR that has no statement or expression of its own in any text target."""

from __future__ import annotations

from collections import Counter
from typing import Final, final

from shadeloom.ir import ops
from shadeloom.ir.builder import Builder
from shadeloom.ir.module import Function, Inst, Region
from shadeloom.ir.walk import instructions
from shadeloom.passes.rewrite import rewrite
from shadeloom.passes.search import OpSet, find_ops_in, holds_op
from shadeloom.types.constants import int_constant
from shadeloom.types.core import Value

_BLOCKS: Final = OpSet([ops.BLOCK])
_INSERTS: Final = OpSet([ops.INSERT, ops.INSERT_DYNAMIC])


def blocks_as_loops(function: Function) -> None:
    """A breakable block becomes a loop that ends in `break`."""
    for block in find_ops_in(function.body, _BLOCKS):
        _make_loop(block)


def _make_loop(block: Inst) -> None:
    body = block.regions[0]
    if not body.is_ended:
        Builder(body).exit(ops.BREAK, block)
    block.op = ops.LOOP
    block.regions = (Region(), body, Region())


def remove_continues(loop: Inst) -> None:
    """For a loop whose continuing region fits no `for`: it can then be printed at the end of the body.

    Before:
        %loop = loop body { ...  continue %loop  ... } continuing { ... }
    After:
        %loop = loop body { %once = loop body { ...  break %once  ...  break %once } } continuing { ... }
    """
    test, body, continuing = loop.regions
    wrapper = Region()
    once = Builder(wrapper).control(ops.BLOCK, [], 0)
    once.pos = loop.pos
    once.regions = (body,)
    for inst in instructions(body):
        if inst.op is ops.CONTINUE and inst.target is loop:
            inst.op = ops.BREAK
            inst.target = once
    _make_loop(once)
    loop.regions = (test, wrapper, continuing)


def inserts_as_stores(function: Function) -> None:
    """Replacing a part of a value becomes a store into a copy. A run of such steps shares one copy."""
    if holds_op(function.body, _INSERTS):
        lower = _Inserts(function).lower
        rewrite(function, {ops.INSERT: lower, ops.INSERT_DYNAMIC: lower})


@final
class _Inserts:
    def __init__(self, function: Function) -> None:
        self._use_counts = Counter([arg for inst in instructions(function.body) for arg in inst.args])
        self._spare: dict[tuple[Value, Region], Inst] = {}  # by a load of a copy that has one use, and its region

    def lower(self, b: Builder, inst: Inst) -> Value:
        copy = self._spare.get((inst.args[0], b.region))
        if copy is None:
            copy = b.var(inst.type, inst.name)
            b.store(copy, inst.args[0])
        indices: list[Value] = [int_constant(index) for index in inst.literals]
        b.store(b.access(copy, indices + inst.args[2:]), inst.args[1])
        result = b.load(copy)
        if self._use_counts[inst] == 1:
            self._spare[result, b.region] = copy
        return result
