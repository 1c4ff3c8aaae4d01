"""Loads and stores an array or a struct part by part, where a target has no value for all of it.

Before:
    %all = load @block
After:
    %all = construct (load (access @block, 0)), (load (access @block, 1))
"""

from __future__ import annotations

from collections.abc import Callable

from shadeloom.ir import ops
from shadeloom.ir.builder import Builder, pointee_of
from shadeloom.ir.module import Inst
from shadeloom.ir.op import Op
from shadeloom.passes.rewrite import Rule
from shadeloom.types.core import Value, part_count


def rules_by_parts(is_split: Callable[[Value], bool]) -> dict[Op, Rule]:
    """`is_split` tells the pointers to treat so."""

    def parts_of(builder: Builder, address: Value) -> list[Value]:
        count = part_count(pointee_of(address)) if is_split(address) else 0
        return [builder.member(address, index) for index in range(count)]

    def load(builder: Builder, inst: Inst) -> Value | None:
        values: list[Value] = [builder.load(part) for part in parts_of(builder, inst.args[0])]
        return builder.add(ops.CONSTRUCT, inst.type, values) if values else None

    def store(builder: Builder, inst: Inst) -> Value | None:
        parts = parts_of(builder, inst.args[0])
        for index, part in enumerate(parts):
            builder.store(part, builder.extract(inst.args[1], index))
        return inst if parts else None

    return {ops.LOAD: load, ops.STORE: store}
