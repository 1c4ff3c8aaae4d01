"""From the IR's regions to the statements that a person would write.

A variable is declared in the innermost block that needs it, with its first value. A loop becomes a `for`, `while` or
`do` where its test and its steps are plain expressions.
"""

from __future__ import annotations

from collections.abc import Callable
from typing import Final, final

from shadeloom.ir import ops
from shadeloom.ir.module import Function, Inst, Module, Region
from shadeloom.passes.exits import lower_exits
from shadeloom.passes.search import OpSet, find_ops_in
from shadeloom.text.inlining import mark_as_inlined, place_values
from shadeloom.text.plain_flow import blocks_as_loops, inserts_as_stores, remove_continues
from shadeloom.text.rules import Rules
from shadeloom.text.statements import Body, BreakUnless, Declare, Do, If, Let, Loop, SetResult, Statement, Switch
from shadeloom.text.survey import NEVER, Facts, functions_with_effects, survey
from shadeloom.types.core import VOID

_CALLS: Final = OpSet([ops.CALL])
_CONTINUES: Final = OpSet([ops.CONTINUE])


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
        bodies: dict[Function, Body] = {}
        awkward_loops: list[Inst] = []
        for function in callees_first(module):
            code = survey(function)
            place_values(code, rules, with_effects)
            bodies[function] = _Arranger(code, rules, awkward_loops).body(function)
        if not awkward_loops:
            return bodies
        for loop in awkward_loops:
            remove_continues(loop)


def callees_first(module: Module) -> list[Function]:
    """Otherwise in the order of the source, with the entry function last."""
    if len(module.functions) == 1:
        return module.functions
    entries = [entry.function for entry in module.entry_points]
    last_first = sorted(module.functions, key=lambda each: each.pos, reverse=True)
    stack = [(function, False) for function in last_first if function in entries]
    stack += [(function, False) for function in last_first if function not in entries]
    ordered: list[Function] = []
    seen: set[Function] = set()
    while stack:
        function, is_ready = stack.pop()
        if is_ready:
            ordered.append(function)
        elif function not in seen:
            seen.add(function)
            stack.append((function, True))
            for call in reversed(find_ops_in(function.body, _CALLS)):
                if isinstance(callee := call.args[0], Function):
                    stack.append((callee, False))
    return ordered


@final
class _Arranger:
    def __init__(self, code: list[Facts], rules: Rules, awkward_loops: list[Inst]) -> None:
        """`awkward_loops` gains those that cannot be printed while anything continues them."""
        self.code = code
        self.rules = rules
        self.awkward_loops = awkward_loops

    def body(self, function: Function) -> Body:
        statements = self._statements(function.body)
        last = function.body.insts[-1] if function.body.insts else None
        if last is not None and last.op is ops.RETURN and not last.args:
            statements.pop()
        for facts in self.code:
            if facts.is_inlined:
                mark_as_inlined(facts.inst)
        return statements

    def _declaring_store(self, variable: Facts) -> Inst | None:
        """A variable is declared by a store of its whole value that every other use follows, in the same region."""
        if variable.first_use == NEVER:
            return None
        store = self.code[variable.first_use]
        if store.inst.op is not ops.STORE or store.inst.args[0] is not variable.inst:
            return None
        region, owner = store.region, store.owner
        if region is variable.region:
            return store.inst
        is_body = owner is None or owner.inst.op is not ops.LOOP or region is owner.inst.regions[1]
        return store.inst if is_body and variable.last_use <= self.code[region.insts[-1].mark].end else None

    def _declared_by(self, store: Inst) -> Inst | None:
        address = store.args[0]
        if isinstance(address, Inst) and address.op is ops.VAR:
            return address if self._declaring_store(self.code[address.mark]) is store else None
        return None

    def _statements(self, region: Region) -> list[Statement]:
        statements: list[Statement] = []
        for inst in region.insts:
            facts = self.code[inst.mark]
            if facts.is_statement:
                self._add(statements, facts)
        return statements

    def _add(self, statements: list[Statement], facts: Facts) -> None:
        inst = facts.inst
        op = inst.op
        if op is ops.STORE:
            variable = self._declared_by(inst)
            statements.append(Do(inst) if variable is None else Declare(variable, inst.args[1]))
        elif op is ops.VAR:
            if self._declaring_store(facts) is None:
                statements.append(Declare(inst))
        elif op is ops.IF:
            if inst.type is not VOID:
                statements.append(Declare(inst))
            statements.append(If(inst, self._statements(inst.regions[0]), self._statements(inst.regions[1])))
        elif op is ops.YIELD:
            assert facts.owner is not None
            statements.append(SetResult(facts.owner.inst, inst.args[0]))
        elif op is ops.WHILE:
            statements.append(BreakUnless(inst))
        elif op is ops.LOOP:
            statements.append(self._loop(facts, statements))
        elif op is ops.SWITCH:
            statements.append(Switch(inst, [(region, self._statements(region)) for region in inst.regions]))
        else:
            statements.append(Let(inst) if facts.is_used else Do(inst))

    def _loop(self, facts: Facts, before: list[Statement]) -> Loop:
        inst = facts.inst
        test, body, continuing = [self._statements(region) for region in inst.regions]
        loop = Loop(inst)
        is_continued = facts.is_continued
        if body and body[-1].inst.op is ops.CONTINUE:
            is_continued = any(each.target is inst for each in find_ops_in(inst.regions[1], _CONTINUES)[:-1])
            body.pop()
        steps = [step for step in continuing if isinstance(step, Do)]
        is_plain = len(steps) == len(continuing) <= self.rules.most_steps
        # A head or a tail cannot see what the body declares.
        is_self_contained = all(isinstance(each, (BreakUnless, Do, If)) for each in test)
        if len(test) == 1 and isinstance(test[0], BreakUnless) and (is_plain or not self.rules.has_continuing):
            loop.condition = test.pop().inst.args[0]
        loop.body = test + body
        if is_plain and (is_self_contained or not steps):
            loop.steps = steps
            loop.start = self._take_counter(facts, before) if steps else None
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

    def _take_counter(self, loop: Facts, before: list[Statement]) -> Declare | None:
        """The declaration just before a loop, if only the loop uses that variable."""
        last = before[-1] if before else None
        if not isinstance(last, Declare) or last.initializer is None or not last.initializer.type.components:
            return None
        variable = self.code[last.inst.mark]
        if variable.second_use == NEVER or variable.second_use < loop.number or variable.last_use > loop.end:
            return None
        before.pop()
        return last
