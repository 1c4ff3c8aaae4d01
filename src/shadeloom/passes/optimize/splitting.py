"""Splits a local struct or short array into a variable for each part, if every index into it is constant.

The parts can then be promoted, or found dead, one by one.

Before:
    %light = var $Light
    store %light, %given
    %p = access %light, 1
After, where %light_range stands for %p:
    %light_color = var vec3
    %light_range = var float
    %0 = extract %given, #0
    store %light_color, %0
    %1 = extract %given, #1
    store %light_range, %1
"""

from __future__ import annotations

from typing import Final, final

from shadeloom.ir import ops
from shadeloom.ir.builder import Builder, pointee_of
from shadeloom.ir.module import Function, Inst
from shadeloom.ir.op import Op
from shadeloom.ir.pointers import root_of
from shadeloom.ir.walk import instructions
from shadeloom.passes.optimize.locals import MOST_LEAVES, is_plain_use, is_plain_variable
from shadeloom.passes.rewrite import Rule, rewrite
from shadeloom.types.constants import Constant
from shadeloom.types.core import Struct, Value, part_count, part_type
from shadeloom.types.decorations import PRECISE, RELAXED

_MOST_LEVELS: Final = 6


def split_aggregates(function: Function) -> None:
    for _ in range(_MOST_LEVELS):
        chosen = _splittable(function)
        if not chosen:
            return
        parts = _Parts(chosen)
        rules: dict[Op, Rule] = {
            ops.VAR: parts.declare,
            ops.ACCESS: parts.access,
            ops.LOAD: parts.load,
            ops.STORE: parts.store,
        }
        rewrite(function, rules)


def _splittable(function: Function) -> set[Value]:
    """A variable that is only used whole gains nothing."""
    possible: set[Value] = set()
    indexed: set[Value] = set()
    for inst in instructions(function.body):
        if inst.op is ops.VAR:
            type = pointee_of(inst)
            if type.depth and type.locations <= MOST_LEAVES and part_count(type) <= MOST_LEAVES:
                if is_plain_variable(inst):
                    possible.add(inst)
        elif not possible:
            continue
        elif not is_plain_use(inst):
            for arg in inst.args:
                possible.discard(root_of(arg))
        elif inst.op is ops.ACCESS and inst.args[0] in possible:
            whole, index = inst.args[0], inst.args[1]
            indexed.add(whole)
            if not isinstance(index, Constant) or not 0 <= index.integer < part_count(pointee_of(whole)):
                possible.remove(whole)
    return possible & indexed


@final
class _Parts:
    def __init__(self, chosen: set[Value]) -> None:
        self.chosen = chosen
        self.parts: dict[Value, list[Inst]] = {}

    def declare(self, builder: Builder, inst: Inst) -> Value | None:
        if inst not in self.chosen:
            return None
        type = pointee_of(inst)
        parts = self.parts[inst] = []
        for index in range(part_count(type)):
            field = type.fields[index] if isinstance(type, Struct) else None
            suffix = str(index) if field is None or not field.name else field.name
            part = builder.var(part_type(type, index), f"{inst.name}_{suffix}" if inst.name else "")
            part.flags = inst.flags | (0 if field is None else field.decorations.flags & (RELAXED | PRECISE))
            parts.append(part)
        return inst

    def access(self, builder: Builder, inst: Inst) -> Value | None:
        parts, index = self.parts.get(inst.args[0]), inst.args[1]
        if parts is None or not isinstance(index, Constant):
            return None
        return builder.access(parts[index.integer], inst.args[2:])

    def load(self, builder: Builder, inst: Inst) -> Value | None:
        parts = self.parts.get(inst.args[0])
        return None if parts is None else builder.emit(ops.CONSTRUCT, inst.type, [builder.load(each) for each in parts])

    def store(self, builder: Builder, inst: Inst) -> Value | None:
        parts = self.parts.get(inst.args[0])
        if parts is None:
            return None
        for index, part in enumerate(parts):
            builder.flags = part.flags & RELAXED
            builder.store(part, builder.extract(inst.args[1], index))
        return inst
