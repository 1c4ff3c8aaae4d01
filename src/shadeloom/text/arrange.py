"""From the IR's regions to the statements that a person would write.

A variable is declared in the innermost block that needs it, with its first value. A loop becomes a `for`, `while` or
`do` where its test and its steps are plain expressions.
"""

from __future__ import annotations

from collections.abc import Callable
from typing import final

from shadeloom.ir import ops
from shadeloom.ir.module import Function, Inst, Module, Region
from shadeloom.ir.walk import instructions
from shadeloom.passes.exits import lower_exits
from shadeloom.text.inlining import Inlining
from shadeloom.text.plain_flow import blocks_as_loops, inserts_as_stores, remove_continues
from shadeloom.text.rules import Rules
from shadeloom.text.statements import Body, BreakUnless, Declare, Do, If, Let, Loop, SetResult, Statement, Switch
from shadeloom.text.survey import Survey, functions_with_effects
from shadeloom.types.core import VOID, Value


def arrange(
    module: Module, rules: Rules, make_exits_near: Callable[[Module], None] = lower_exits
) -> dict[Function, Body]:
    """The body of each function, callees first. This changes the module, so it comes after a writer's passes."""
    for function in module.functions:
        inserts_as_stores(function)
        blocks_as_loops(function)
    with_effects = functions_with_effects(module)
    while True:
        make_exits_near(module)
        arrangers = {function: _Arranger(function, rules, with_effects) for function in _callees_first(module)}
        bodies = {function: arranger.body(function) for function, arranger in arrangers.items()}
        awkward = [loop for arranger in arrangers.values() for loop in arranger.awkward_loops]
        if not awkward:
            return bodies
        for loop in awkward:
            remove_continues(loop)


def _callees_first(module: Module) -> list[Function]:
    """Otherwise in the order of the source."""
    ordered: dict[Function, None] = {}
    stack = [(function, False) for function in sorted(module.functions, key=lambda each: each.pos, reverse=True)]
    entries = [entry.function for entry in module.entry_points]
    stack.sort(key=lambda item: item[0] not in entries)
    seen: set[Function] = set()
    while stack:
        function, is_ready = stack.pop()
        if is_ready:
            ordered[function] = None
        elif function not in seen:
            seen.add(function)
            stack.append((function, True))
            callees = [inst.args[0] for inst in instructions(function.body) if inst.op is ops.CALL]
            stack.extend([(callee, False) for callee in reversed(callees) if isinstance(callee, Function)])
    return list(ordered)


@final
class _Arranger:
    def __init__(self, function: Function, rules: Rules, with_effects: set[Value]) -> None:
        self.rules = rules
        self.survey = Survey(function, with_effects)
        self.inlining = Inlining(self.survey, rules)
        self.awkward_loops: list[Inst] = []  # that cannot be printed while anything continues them
        self.first_stores: dict[Inst, Inst] = {}  # each with the variable that it declares
        for inst in self.survey.insts:
            if inst.op is ops.VAR and self.inlining.is_live(inst):
                self._find_first_store(inst)
        self.sunk = set(self.first_stores.values())

    def body(self, function: Function) -> Body:
        statements = self._statements(function.body)
        last = function.body.insts[-1] if function.body.insts else None
        if last is not None and last.op is ops.RETURN and not last.args:
            statements.pop()
        return Body(statements, self.inlining.inlined)

    def _uses(self, variable: Inst) -> list[Inst]:
        """What loads, stores or passes the variable or its parts, in order."""
        uses: list[Inst] = []
        pending = [variable]
        while pending:
            for user in self.inlining.live_users(pending.pop()):
                (pending if user.op is ops.ACCESS else uses).append(user)
        return sorted(uses, key=lambda use: self.survey.order[use])

    def _find_first_store(self, variable: Inst) -> None:
        """A variable is declared by a store of its whole value that every other use follows, in the same region."""
        survey = self.survey
        uses = self._uses(variable)
        if uses and uses[0].op is ops.STORE and uses[0].args[0] is variable:
            region = survey.region[uses[0]]
            owner = survey.owner.get(region)
            is_body = owner is None or owner.op is not ops.LOOP or region is owner.regions[1]
            if region is survey.region[variable] or (
                is_body and survey.order[uses[-1]] <= survey.end[region.insts[-1]]
            ):
                self.first_stores[uses[0]] = variable

    def _statements(self, region: Region) -> list[Statement]:
        statements: list[Statement] = []
        for inst in region.insts:
            if self.inlining.is_statement(inst) and inst not in self.sunk:
                self._add(statements, inst)
        return statements

    def _add(self, statements: list[Statement], inst: Inst) -> None:
        op = inst.op
        if op is ops.VAR:
            statements.append(Declare(inst))
        elif inst in self.first_stores:
            statements.append(Declare(self.first_stores[inst], inst.args[1]))
        elif op is ops.IF:
            if inst.type is not VOID:
                statements.append(Declare(inst))
            statements.append(If(inst, self._statements(inst.regions[0]), self._statements(inst.regions[1])))
        elif op is ops.YIELD:
            statements.append(SetResult(self.survey.owner[self.survey.region[inst]], inst.args[0]))
        elif op is ops.WHILE:
            statements.append(BreakUnless(inst))
        elif op is ops.LOOP:
            statements.append(self._loop(inst, statements))
        elif op is ops.SWITCH:
            statements.append(Switch(inst, [(region, self._statements(region)) for region in inst.regions]))
        else:
            statements.append(Let(inst) if self.inlining.live_users(inst) else Do(inst))

    def _loop(self, inst: Inst, before: list[Statement]) -> Loop:
        test, body, continuing = (self._statements(region) for region in inst.regions)
        loop = Loop(inst)
        is_continued = inst in self.survey.continued
        if body and body[-1].inst.op is ops.CONTINUE:
            is_continued = any(
                each.op is ops.CONTINUE and each.target is inst for each in instructions(inst.regions[1])[:-1]
            )
            body.pop()
        steps = [step for step in continuing if isinstance(step, Do)]
        is_plain = len(steps) == len(continuing) <= self.rules.most_steps
        # A head or a tail cannot see what the body declares.
        is_self_contained = all(isinstance(each, BreakUnless | Do | If) for each in test)
        if len(test) == 1 and isinstance(test[0], BreakUnless) and (is_plain or not self.rules.has_continuing):
            loop.condition = test.pop().inst.args[0]
        loop.body = test + body
        if is_plain and (is_self_contained or not steps):
            loop.steps = steps
            loop.start = self._take_counter(inst, before) if steps else None
        elif self.rules.has_continuing:
            has_test = isinstance(continuing[-1], BreakUnless)
            loop.last_condition = continuing.pop().inst.args[0] if has_test else None
            loop.continuing = continuing
        elif self._is_do_while(loop, continuing) and is_self_contained:
            loop.last_condition = continuing[0].inst.args[0]
        elif is_continued:
            self.awkward_loops.append(inst)
        elif not inst.regions[1].is_ended or inst.regions[1].insts[-1].op is ops.CONTINUE:
            loop.body += continuing
        return loop

    def _is_do_while(self, loop: Loop, continuing: list[Statement]) -> bool:
        is_only_test = len(continuing) == 1 and isinstance(continuing[0], BreakUnless)
        return is_only_test and loop.condition is None and self.rules.has_do_while

    def _take_counter(self, loop: Inst, before: list[Statement]) -> Declare | None:
        """The declaration just before a loop, if only the loop uses that variable."""
        last = before[-1] if before else None
        if not isinstance(last, Declare) or last.initializer is None or not last.initializer.type.components:
            return None
        survey = self.survey
        uses = self._uses(last.inst)[1:]
        if not uses or survey.order[uses[0]] < survey.order[loop] or survey.order[uses[-1]] > survey.end[loop]:
            return None
        before.pop()
        return last
