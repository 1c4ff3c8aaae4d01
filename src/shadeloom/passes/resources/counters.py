"""Places atomic counters in their buffers, and turns those into storage blocks for Vulkan, which has no counters.

Before:
    counter @hits: atomic_uint [binding=2, offset=4]
    %n = atomic_add @hits, 1u
After:
    block $gl_AtomicCounterBlock_2.1 layout_of $gl_AtomicCounterBlock_2 {
      hits: uint at 4
    }
    storage @0: $gl_AtomicCounterBlock_2.1 [binding=2]
    %p = access @0, 0
    %n = atomic_add %p, 1u
"""

from __future__ import annotations

from typing import Final

from shadeloom.diagnostics import Report
from shadeloom.ir import ops
from shadeloom.ir.module import Module, Variable
from shadeloom.ir.walk import instructions
from shadeloom.passes.resources.moves import IntoBlock, Move, apply_moves
from shadeloom.passes.resources.numbers import NUMBER_LIMIT
from shadeloom.types.core import U32, Field, Space, Struct, arrayed_like, flat_length
from shadeloom.types.decorations import UNSET, Decorations
from shadeloom.types.layouts import Layouts, Rule

COUNTER_BYTES: Final = 4


def assign_counter_offsets(module: Module, report: Report) -> None:
    """A counter with no offset goes after all others of its binding. Those with no binding share one buffer."""
    for counters in _by_binding(module).values():
        end = max([_end(counter) if counter.decorations.offset != UNSET else 0 for counter in counters])
        for counter in counters:
            if counter.decorations.offset == UNSET:
                counter.decorations.offset = end
                end = _end(counter)
            if _end(counter) > NUMBER_LIMIT:
                report.limit(counter.pos, f"'{counter.name}' ends past the limit of 4 GiB for one buffer")


def lower_counters(module: Module) -> None:
    """`bind_resource_parameters` and `assign_counter_offsets` must have run."""
    moves: dict[Variable, Move] = {}
    successors: dict[Variable, list[Variable]] = {}
    for counters in _by_binding(module).values():
        in_order = sorted(counters, key=_end)
        block = _block(in_order, counters[0])
        successors[counters[0]] = [block]
        for index, counter in enumerate(in_order):
            moves[counter] = IntoBlock(block, index)
    if moves:
        apply_moves(module, moves, successors)
        _order_buffers_instead(module)


def _by_binding(module: Module) -> dict[int, list[Variable]]:
    groups: dict[int, list[Variable]] = {}
    for variable in module.variables:
        if variable.space is Space.COUNTER:
            groups.setdefault(variable.decorations.binding, []).append(variable)
    return groups


def _end(counter: Variable) -> int:
    return counter.decorations.offset + COUNTER_BYTES * max(flat_length(counter.pointee), 1)


def _block(counters: list[Variable], first: Variable) -> Variable:
    layouts = Layouts()
    plain: list[Field] = []
    placed: list[Field] = []
    for counter in counters:
        type = arrayed_like(U32, counter.pointee)
        plain.append(Field(counter.name, type))
        placed.append(Field(counter.name, layouts.of(type, Rule.STD430).type, counter.decorations.offset))
    decorations = Decorations()
    decorations.set = first.decorations.set
    decorations.binding = first.decorations.binding
    name = "gl_AtomicCounterBlock" + ("" if decorations.binding == UNSET else f"_{decorations.binding}")
    return Variable("", Space.STORAGE, Struct(name, placed, True, Struct(name, plain, True)), decorations, first.pos)


def _order_buffers_instead(module: Module) -> None:
    """A barrier on counters must now hold for the buffers that they went into."""
    for function in module.functions:
        for inst in instructions(function.body):
            is_barrier = inst.op is ops.MEMORY_BARRIER or inst.op is ops.CONTROL_BARRIER
            if is_barrier and inst.literals[-1] & ops.COUNTER_MEMORY:
                semantics = inst.literals[-1] & ~ops.COUNTER_MEMORY | ops.BUFFER_MEMORY
                inst.literals = (*inst.literals[:-1], semantics)
