"""Checks that branches, loops and subroutines are well formed.

Subroutines follow the main body, and a call may only go forward, so nothing recurses. The lifter puts a copy of the
subroutine at each call. That is where a small shader could become a huge or a deep one, so both are limited here.
"""

from __future__ import annotations

from typing import Final, NoReturn, final

from shadeloom.d3d9 import opcodes as op
from shadeloom.d3d9 import registers as rg
from shadeloom.d3d9.tokens import Instruction, Program
from shadeloom.diagnostics import Report
from shadeloom.diagnostics.limits import MAX_NESTING

_MOST_COPIED: Final = 100_000
_CLOSERS: Final = {op.IF: "endif", op.IFC: "endif", op.ELSE: "endif", op.LOOP: "endloop", op.REP: "endrep"}


@final
class _Call:
    def __init__(self, inst: Instruction, depth: int, is_in_loop: bool) -> None:
        self.inst = inst
        self.depth = depth
        self.is_in_loop = is_in_loop


@final
class _Body:
    """The main body or a subroutine. `size` and `depth` come to include what it calls."""

    def __init__(self, start: int) -> None:
        self.start = start
        self.size = 0
        self.depth = 0
        self.calls: list[_Call] = []
        self.counter_pos = -1  # where it uses the `aL` of its caller, if it does


def check_nesting(program: Program, report: Report) -> dict[int, int]:
    """For each label's number, the place of the instruction after it. A mistake stops the compile."""
    nesting = _Nesting(report)
    for place, inst in enumerate(program.instructions):
        nesting.visit(place, inst)
    nesting.finish(program)
    return {number: body.start for number, body in nesting.subroutines.items()}


@final
class _Nesting:
    def __init__(self, report: Report) -> None:
        self.subroutines: dict[int, _Body] = {}
        self._report = report
        self._bodies = [_Body(0)]
        self._open: list[Instruction] = []
        self._counting_loops = 0  # how many of the open ones are a `loop`
        self._has_returned = False

    def _fail(self, pos: int, message: str) -> NoReturn:
        self._report.stop("d3d9-flow", pos, message)

    def visit(self, place: int, inst: Instruction) -> None:
        number, body = inst.opcode.number, self._bodies[-1]
        if number == op.LABEL:
            self._start_subroutine(place, inst)
            return
        if self._has_returned and inst.opcode.family != op.DECLARATION:
            self._fail(inst.pos, "only a 'label' can follow 'ret'")
        body.size += 1
        if self._counting_loops == 0 and _uses_counter(inst):
            body.counter_pos = inst.pos
        if number in (op.ELSE, op.ENDIF, op.ENDLOOP, op.ENDREP):
            self._close(inst)
        if number in _CLOSERS:
            self._open.append(inst)
            self._counting_loops += 1 if number == op.LOOP else 0
            self._reach_depth(body, len(self._open), inst.pos)
        elif number == op.CALL or number == op.CALLNZ:
            body.calls.append(_Call(inst, len(self._open), self._counting_loops > 0))
        elif number == op.RET:
            self._check_all_closed()
            self._has_returned = True
        elif number in (op.BREAK, op.BREAKC, op.BREAKP):
            if not any(each.opcode.number in (op.LOOP, op.REP) for each in self._open):
                self._fail(inst.pos, f"this '{inst.opcode.name}' is in no 'loop' or 'rep'")

    def _reach_depth(self, body: _Body, depth: int, pos: int) -> None:
        if depth > MAX_NESTING:
            self._report.limit(pos, f"branches, loops and calls nest deeper than the limit of {MAX_NESTING}")
        body.depth = max(body.depth, depth)

    def _start_subroutine(self, place: int, inst: Instruction) -> None:
        label = inst.sources[0].number
        if not self._has_returned:
            self._fail(inst.pos, "a 'label' must follow a 'ret'")
        if label in self.subroutines:
            self._fail(inst.pos, f"there is a label l{label} already")
        self.subroutines[label] = _Body(place + 1)
        self._bodies.append(self.subroutines[label])
        self._has_returned = False

    def _close(self, inst: Instruction) -> None:
        name = inst.opcode.name
        if not self._open:
            self._fail(inst.pos, f"nothing is open for this '{name}'")
        opener = self._open.pop().opcode
        wanted = _CLOSERS[opener.number]
        if name != wanted and not (name == "else" and opener.name == "if"):
            self._fail(inst.pos, f"expected '{wanted}' for the open '{opener.name}', found '{name}'")
        self._counting_loops -= 1 if opener.number == op.LOOP else 0

    def _check_all_closed(self) -> None:
        if self._open:
            opener = self._open[-1].opcode
            self._fail(self._open[-1].pos, f"this '{opener.name}' has no '{_CLOSERS[opener.number]}'")

    def finish(self, program: Program) -> None:
        self._check_all_closed()
        if self.subroutines and not self._has_returned:
            self._fail(program.instructions[-1].pos, "the last subroutine has no 'ret'")
        for body in reversed(self._bodies):
            for call in body.calls:
                self._include(body, call, len(program.instructions) + _MOST_COPIED)
        if self._bodies[0].counter_pos >= 0:
            self._fail(self._bodies[0].counter_pos, "aL has a value only inside a 'loop'")

    def _include(self, caller: _Body, call: _Call, most_size: int) -> None:
        label = call.inst.sources[0]
        callee = self.subroutines.get(label.number)
        if callee is None:
            self._fail(label.pos, f"there is no label l{label.number}")
        if callee.start <= caller.start:
            self._fail(label.pos, f"a call can only go forward, and l{label.number} comes before it")
        caller.size += callee.size
        if caller.size > most_size:
            self._report.limit(call.inst.pos, f"calls add more than the limit of {_MOST_COPIED:,} instructions")
        self._reach_depth(caller, call.depth + 1 + callee.depth, call.inst.pos)
        if callee.counter_pos >= 0 and not call.is_in_loop:
            caller.counter_pos = callee.counter_pos


def _uses_counter(inst: Instruction) -> bool:
    for operand in inst.sources if inst.destination is None else [inst.destination, *inst.sources]:
        if operand.index is not None and operand.index.kind == rg.LOOP_COUNTER:
            return True
    return False
