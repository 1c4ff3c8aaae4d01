"""What shader models below 6.0 need besides, since FXC compiles them.

FXC cannot store by a variable index into a vector, a matrix, or an array within a local struct (its error X3500). The
first two get a store for each value of the index, and the array is changed in a copy.

Before:
    v[i] = x;
    s.list[i] = x;
After:
    if (i == 0) { v.x = x; } else if (i == 1) { v.y = x; }
    float copy[4] = s.list;  copy[i] = x;  s.list = copy;

It also unrolls any loop that takes derivatives, and fails if it cannot (X3511), unless the loop says `[loop]`.
"""

from __future__ import annotations

from typing import Final

from shadeloom.ir import ops
from shadeloom.ir.builder import Builder, pointee_of
from shadeloom.ir.module import DONT_UNROLL, Inst, Module, Region, Stage
from shadeloom.ir.op import CONVERGENT, WRITES
from shadeloom.ir.pointers import chain_of
from shadeloom.passes.rewrite import rewrite
from shadeloom.passes.search import OpSet, find_ops, has_op
from shadeloom.text.arrange import callees_first
from shadeloom.types.constants import Constant, constant
from shadeloom.types.core import VOID, Pointer, Space, Struct, Type, Value, part_count, part_type

_ACCESSES: Final = OpSet([ops.ACCESS])
_LOOPS: Final = OpSet([ops.LOOP, ops.BLOCK])  # a block is printed as a loop


def adapt_to_fxc(module: Module) -> None:
    if any(not isinstance(index, Constant) for access in find_ops(module, _ACCESSES) for index in access.args[1:]):
        for function in module.functions:
            rewrite(function, {ops.STORE: _lower_store, ops.STORE_SWIZZLE: _lower_store})
    if module.entry_points[0].stage is Stage.FRAG and has_op(module, _LOOPS):
        _keep_loops_with_derivatives(module)


def _keep_loops_with_derivatives(module: Module) -> None:
    takers: set[Value] = set()
    for function in callees_first(module):
        if _mark_loops(function.body, takers):
            takers.add(function)


def _mark_loops(region: Region, takers: set[Value]) -> bool:
    """Whether it takes a derivative, or calls one of the `takers`."""
    found = False
    for inst in region.insts:
        takes = _is_derivative(inst) or (inst.op is ops.CALL and inst.args[0] in takers)
        for inner in inst.regions:
            takes |= _mark_loops(inner, takers)
        if takes and inst.op in _LOOPS:
            inst.flags |= DONT_UNROLL
        found |= takes
    return found


def _is_derivative(inst: Inst) -> bool:
    return inst.op is not ops.CALL and inst.op.effects & (CONVERGENT | WRITES) == CONVERGENT


def _lower_store(builder: Builder, inst: Inst) -> Value | None:
    root, indices = chain_of(inst.args[0])
    if _first_obstacle(root, indices) is None:
        return None
    _store(builder, inst, root, indices)
    return inst


def _first_obstacle(root: Value, indices: list[Value]) -> tuple[int, Type] | None:
    """The position of the first index that FXC cannot store by, and the type that it indexes."""
    is_local = isinstance(root.type, Pointer) and root.type.space is not Space.WORKGROUP
    type = pointee_of(root)
    is_in_struct = False
    for position, index in enumerate(indices):
        if not isinstance(index, Constant) and (type.components or (is_in_struct and is_local)):
            return position, type
        is_in_struct = is_in_struct or isinstance(type, Struct)
        type = part_type(type, index.integer if isinstance(index, Constant) else 0)
    return None


def _store(builder: Builder, original: Inst, root: Value, indices: list[Value]) -> None:
    obstacle = _first_obstacle(root, indices)
    if obstacle is None:
        builder.add(original.op, VOID, [builder.access(root, indices), original.args[1]], original.literals)
        return
    position, type = obstacle
    if not type.components:
        whole = builder.access(root, indices[:position])
        copy = builder.var(type, "copy")
        builder.store(copy, builder.load(whole))
        _store(builder, original, copy, indices[position:])
        builder.store(whole, builder.load(copy))
        return
    outside = builder.region
    for number in range(part_count(type)):
        fixed = constant(indices[position].type, number)
        is_chosen = builder.compare(ops.EQ, indices[position], fixed)
        builder.region, otherwise = builder.control(ops.IF, [is_chosen], 2).regions
        _store(builder, original, root, [*indices[:position], fixed, *indices[position + 1 :]])
        builder.region = otherwise
    builder.region = outside
