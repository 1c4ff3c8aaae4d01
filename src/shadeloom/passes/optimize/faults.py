"""Hides the constants that would make a compiler refuse the output: an index out of range, or a divisor of zero.

The source had a variable there, and so was valid. Usually a test that could not be folded keeps the code from running.

Before:
    %p = access @four_items, 4
After:
    %0 = var int
    store %0, 4
    %1 = load %0
    %p = access @four_items, %1
"""

from __future__ import annotations

from shadeloom.ir import ops
from shadeloom.ir.builder import Builder, pointee_of
from shadeloom.ir.module import Function, Inst
from shadeloom.ir.op import Op
from shadeloom.passes.elements import spill
from shadeloom.passes.rewrite import Rule, rewrite
from shadeloom.types.constants import Constant
from shadeloom.types.core import UNSIZED, Struct, Type, Value, part_count, part_type


def hide_faulty_constants(function: Function) -> None:
    rules: dict[Op, Rule] = {ops.ACCESS: _access, ops.EXTRACT_DYNAMIC: _component, ops.INSERT_DYNAMIC: _component}
    for op in (ops.DIV, ops.REM, ops.FLOOR_MOD):
        rules[op] = _division
    rewrite(function, rules)


def _hide(builder: Builder, inst: Inst, place: int) -> None:
    inst.args[place] = builder.load(spill(builder, inst.args[place]))


def _is_outside(index: Value, whole: Type) -> bool:
    count = part_count(whole)
    return isinstance(index, Constant) and (index.integer < 0 or (count != UNSIZED and index.integer >= count))


def _access(builder: Builder, inst: Inst) -> Value | None:
    type = pointee_of(inst.args[0])
    for place in range(1, len(inst.args)):
        index = inst.args[place]
        if _is_outside(index, type):
            _hide(builder, inst, place)
        type = part_type(type, index.integer if isinstance(type, Struct) and isinstance(index, Constant) else 0)
    return None


def _component(builder: Builder, inst: Inst) -> Value | None:
    if _is_outside(inst.args[-1], inst.args[0].type):
        _hide(builder, inst, len(inst.args) - 1)
    return None


def _division(builder: Builder, inst: Inst) -> Value | None:
    divisor = inst.args[1]
    if isinstance(divisor, Constant) and divisor.type.is_integer and 0 in divisor.numbers:
        _hide(builder, inst, 1)
    return None
