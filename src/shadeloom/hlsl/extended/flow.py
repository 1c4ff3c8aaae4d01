"""Builds the loops and branches of the code that the writer adds."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import contextmanager

from shadeloom.ir import ops
from shadeloom.ir.builder import Builder
from shadeloom.ir.module import EntryPoint, Function, Module, Region
from shadeloom.types.constants import constant
from shadeloom.types.core import U32, VOID, Value


def builder_for(function: Function) -> Builder:
    builder = Builder(function.body)
    builder.pos = function.pos
    return builder


@contextmanager
def counting(builder: Builder, end: Value, start: Value | None = None, step: Value | None = None) -> Iterator[Value]:
    """Within it, the builder adds to the body of a loop. Gives the counter, which by default runs from 0 by 1."""
    outside = builder.region
    counter = builder.var(end.type, "i")
    builder.store(counter, start or constant(end.type, 0))
    builder.region, body, continuing = builder.control(ops.LOOP, [], 3).regions
    builder.add(ops.WHILE, VOID, [builder.compare(ops.LT, builder.load(counter), end)])
    builder.region = continuing
    builder.store(counter, builder.binary(ops.ADD, builder.load(counter), step or constant(end.type, 1)))
    builder.region = body
    yield builder.load(counter)
    builder.region = outside


@contextmanager
def only_if(builder: Builder, condition: Value) -> Iterator[None]:
    outside = builder.region
    builder.region = builder.control(ops.IF, [condition], 2).regions[0]
    yield
    builder.region = outside


def enclose_entry(module: Module) -> Function:
    """Make the entry function an ordinary one, which this gives, and start an empty one in its place."""
    entry = module.entry_points[0]
    inner = entry.function
    entry.function = Function(inner.name, VOID, [], inner.pos)
    module.functions.append(entry.function)
    inner.name = "run_invocation"
    return inner


def invocation_count(entry: EntryPoint) -> Value:
    """Of a workgroup: a uint constant, which may be specialised."""
    builder = Builder(Region())  # stays empty: all operands are constants
    x, y, z = [builder.convert(size, U32) for size in entry.workgroup_size]
    return builder.binary(ops.MUL, x, builder.binary(ops.MUL, y, z))
