"""Checks a function's body: signatures, which values are in sight, and where exits may stand."""

from __future__ import annotations

from typing import Final, final

from shadeloom.diagnostics import Report
from shadeloom.ir import ops
from shadeloom.ir.builder import is_constant
from shadeloom.ir.module import MAX_REGION_DEPTH, Function, Inst, Parameter, Region
from shadeloom.ir.op import ENDS_REGION, Op
from shadeloom.ir.signatures import Mismatch, result_type
from shadeloom.types.constants import fit
from shadeloom.types.core import VOID, Pointer, Space, Value

_TEST: Final = 0
_BODY: Final = 1


@final
class FlowChecker:
    """`insts` collects what has been checked, for the checks that need the whole module."""

    def __init__(self, function: Function, globals: set[Value], report: Report, trust_operands: bool) -> None:
        self.function = function
        self.trust_operands = trust_operands
        self.globals = globals
        self.report = report
        self.insts: list[Inst] = []
        self.visible: set[Value] = set() if trust_operands else set(function.parameters)
        self.targets: set[Inst] = set()  # what an exit from here may refer to
        self.may_return = True

    def check(self) -> None:
        self._region(self.function.body, None, 0, 0)

    def _error(self, inst: Inst, message: str) -> None:
        self.report.error("ir-invalid", inst.pos, message)

    def _region(self, region: Region, owner: Inst | None, index: int, depth: int) -> None:
        """Its values stay in sight until the caller hides them."""
        for inst in region.insts:
            if self.trust_operands or self._check_operands(inst):
                self.insts.append(inst)
                if inst.op is ops.CALL:
                    self._arguments(inst)
            if inst.op.effects & ENDS_REGION:
                if inst is not region.insts[-1]:
                    self._error(inst, f"'{inst.op.name}' must be the last instruction of its region")
                self._terminator(inst, owner, index)
            if inst.op is not ops.SWITCH and len(inst.regions) != _region_count(inst.op):
                self._error(inst, f"'{inst.op.name}' has the wrong number of regions")
            elif inst.regions:
                self._regions(inst, depth + 1)
            if not self.trust_operands:
                self.visible.add(inst)

    def _regions(self, inst: Inst, depth: int) -> None:
        if depth > MAX_REGION_DEPTH:
            self.report.limit(inst.pos, f"regions nest deeper than the limit of {MAX_REGION_DEPTH}")
        if inst.op is ops.SWITCH:
            self._labels(inst)
        if inst.op is not ops.IF:
            self.targets.add(inst)
        for index, region in enumerate(inst.regions):
            targets, may_return = self.targets, self.may_return
            if inst.op is ops.LOOP and index != _BODY:
                self.targets, self.may_return = set(), False
            self._region(region, inst, index, depth)
            self.targets, self.may_return = targets, may_return
            if inst.type is not VOID and not region.is_ended:
                self._error(inst, "each region of an 'if' with a type must end in 'yield', or leave")
            if inst.op is not ops.LOOP or index != _TEST:
                self._hide(region)
        self._hide(inst.regions[_TEST])
        self.targets.discard(inst)

    def _hide(self, region: Region) -> None:
        if not self.trust_operands:
            self.visible.difference_update(region.insts)

    def _check_operands(self, inst: Inst) -> bool:
        """Gives whether they fit the op."""
        if inst in self.visible:
            self._error(inst, f"this '{inst.op.name}' stands in the function twice")
        for index, arg in enumerate(inst.args):
            if arg not in self.visible and arg not in self.globals and not is_constant(arg):
                self._error(inst, f"operand {index + 1} of '{inst.op.name}' is out of sight here")
        try:
            result_type(inst.op, inst.args, inst.literals, inst.type)
        except Mismatch as mismatch:
            self._error(inst, str(mismatch))
            return False
        return True

    def _arguments(self, call: Inst) -> None:
        for arg in call.args[1:]:
            is_whole = isinstance(arg, Parameter) or (isinstance(arg, Inst) and arg.op is ops.VAR)
            if isinstance(arg.type, Pointer) and arg.type.space is Space.FUNCTION and not is_whole:
                self._error(call, "a pointer argument must be a whole local variable, not a part of one")

    def _terminator(self, inst: Inst, owner: Inst | None, index: int) -> None:
        op = inst.op
        given = inst.args[0].type if inst.args else VOID
        if op is ops.WHILE:
            if owner is None or owner.op is not ops.LOOP or index == _BODY:
                self._error(inst, "'while' may only end a loop's test or continuing region")
        elif op is ops.YIELD:
            if owner is None or owner.type is not given:
                self._error(inst, f"'yield' of {given.name} may only end a region of an 'if' of that type")
        elif op is ops.BREAK or op is ops.CONTINUE:
            self._exit(inst)
        elif not self.may_return:
            self._error(inst, f"'{op.name}' cannot stand in a loop's test or continuing region")
        elif op is ops.RETURN and given is not self.function.type:
            self._error(inst, f"this function returns {self.function.type.name}, not {given.name}")

    def _exit(self, inst: Inst) -> None:
        target = inst.target
        if target is None or target not in self.targets:
            what = "a loop, switch or block" if inst.op is ops.BREAK else "a loop"
            self._error(inst, f"'{inst.op.name}' must name {what} around it, and leave no test or continuing region")
        elif inst.op is ops.CONTINUE and target.op is not ops.LOOP:
            self._error(inst, f"'continue' must name a loop, not a {target.op.name}")

    def _labels(self, switch: Inst) -> None:
        if len([region for region in switch.regions if region.is_default]) > 1:
            self._error(switch, "a switch has at most one default")
        seen: set[int] = set()
        for region in switch.regions:
            if not region.labels and not region.is_default:
                self._error(switch, "each case of a switch needs a label")
            for label in region.labels:
                if label in seen:
                    self._error(switch, f"the label {label} is in this switch twice")
                elif switch.args and switch.args[0].type.is_integer and fit(label, switch.args[0].type) != label:
                    self._error(switch, f"the label {label} is out of the range of {switch.args[0].type.name}")
                seen.add(label)


def _region_count(op: Op) -> int:
    return 2 if op is ops.IF else 3 if op is ops.LOOP else 1 if op is ops.BLOCK else 0
