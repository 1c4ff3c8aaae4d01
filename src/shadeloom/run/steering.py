"""Finds the variables that decide whether a loop ends.

If those hold the same values at the start of two turns, it never will, whatever else changes. That catches a forgotten
step, or a ray that has marched off to infinity, long before the budget does.
"""

from __future__ import annotations

from shadeloom.ir import ops
from shadeloom.ir.module import Function, Inst, Parameter, Variable
from shadeloom.ir.op import ENDS_REGION, WRITES
from shadeloom.ir.pointers import root_of
from shadeloom.ir.walk import instructions
from shadeloom.run.survey import Survey
from shadeloom.types.core import Kind, Pointer, Value, without_arrays


def steering_variables(loop: Inst, survey: Survey) -> list[Value] | None:
    """Those from outside the loop that may change. None if an image has a say, since that cannot be compared."""
    inside = [inst for region in loop.regions for inst in instructions(region)]
    causes = _causes(inside, survey)
    pending: list[Value] = [inst for inst in inside if _may_jump(inst, survey)]
    reached = set(pending)
    while pending:
        for cause in causes.get(pending.pop(), []):
            if cause not in reached:
                reached.add(cause)
                pending.append(cause)
    pointers = [value for value in survey.loops[loop].inputs if value in reached and isinstance(value.type, Pointer)]
    if any(
        isinstance(each.type, Pointer) and without_arrays(each.type.pointee).kind is Kind.IMAGE for each in pointers
    ):
        return None
    return [pointer for pointer in pointers if root_of(pointer) in survey.written]


def _may_jump(inst: Inst, survey: Survey) -> bool:
    callee = inst.args[0] if inst.op is ops.CALL else None
    if isinstance(callee, Function):
        return survey.functions[callee].may_discard
    return inst.op.effects & ENDS_REGION != 0 and inst.op is not ops.YIELD


def _causes(insts: list[Inst], survey: Survey) -> dict[Value, list[Value]]:
    """What each value depends on: its operands and the branch around it, or for a variable whatever may write it."""
    causes: dict[Value, list[Value]] = {}
    for inst in insts:
        operands: list[Value] = [arg for arg in inst.args if isinstance(arg, Inst | Parameter | Variable)]
        if inst.args and isinstance(inst.args[0], Function):
            operands += survey.functions[inst.args[0]].inputs
        roots = [root_of(operand) for operand in operands if isinstance(operand.type, Pointer)]
        causes.setdefault(inst, []).extend(operands + roots)
        for root in roots if inst.op.effects & WRITES else []:
            causes.setdefault(root, []).append(inst)
        for inner in [inner for region in inst.regions for inner in region.insts]:
            causes.setdefault(inner, []).append(inst)
            if inner.op is ops.YIELD:
                causes[inst].append(inner)
    return causes
