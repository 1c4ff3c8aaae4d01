"""Applies the rows of `algebra_table`. The first that matches an instruction replaces it.

Before:
    %a = add %i, 1
    %b = add %a, 2
    %c = mul %x, 1.0
After, where %x stands for %c:
    %b = add %i, 3
"""

from __future__ import annotations

import math
from typing import Final, final

from shadeloom.ir import ops
from shadeloom.ir.module import Inst
from shadeloom.ir.op import BOOLS, BY_NAME, FLOATS, INTEGERS, Op
from shadeloom.passes.optimize.algebra_table import ROWS
from shadeloom.passes.optimize.values import COMMUTATIVE, Values
from shadeloom.types.constants import Constant, Number, constant, fit
from shadeloom.types.core import Kind, Type, Value
from shadeloom.types.decorations import NONUNIFORM, PRECISE, RELAXED

_DOMAINS: Final = {"int": INTEGERS, "float": FLOATS, "bool": BOOLS, "any": INTEGERS | FLOATS | BOOLS}
_CONSTANT_NAMES: Final = ("a", "b")

Bindings = dict[str, Value]


@final
class Term:
    """An op with operands, a name, or else a number. It takes its words from the end of the list."""

    def __init__(self, words: list[str]) -> None:
        word = words.pop()
        self.op: Op | None = BY_NAME[words.pop()] if word == "(" else None
        self.name = word if word.isalpha() else ""
        self.number: Number = 0
        self.operands: list[Term] = []
        if self.op is not None:
            while words[-1] != ")":
                self.operands.append(Term(words))
            words.pop()
        elif "." in word:
            self.number = float(word)
        elif not self.name:
            self.number = int(word)


@final
class Rule:
    def __init__(self, row: str) -> None:
        words = row.replace("(", " ( ").replace(")", " ) ").split()
        words.reverse()
        self.is_exact = words.pop() == "exact"
        self.domain = sum([_DOMAINS[name] for name in words.pop().split(",")])
        self.pattern = Term(words)
        self.result = Term(words)


def _read_rules() -> dict[Op | None, list[Rule]]:
    rules: dict[Op | None, list[Rule]] = {}
    for row in ROWS.splitlines():
        if row:
            rule = Rule(row)
            rules.setdefault(rule.pattern.op, []).append(rule)
    return rules


RULES: Final = _read_rules()


def apply_algebra(values: Values, inst: Inst) -> Value | None:
    rules = RULES.get(inst.op)
    if rules is None:
        return None
    kind = inst.args[-1].type.kind
    domain = FLOATS if kind is Kind.FLOAT else BOOLS if kind is Kind.BOOL else INTEGERS
    for rule in rules:
        if rule.domain & domain and (rule.is_exact or (values.fast_math and not inst.flags & PRECISE)):
            barred = NONUNIFORM if rule.is_exact else NONUNIFORM | PRECISE
            if not inst.flags & RELAXED:
                barred |= RELAXED  # or its low precision would be lost with it, and its operands' would count
            bindings = _match([(rule.pattern, inst)], {}, barred)
            if bindings is not None and _fits(rule, inst, bindings):
                return _build(values, rule.result, inst.type, bindings)
    return None


def _match(goals: list[tuple[Term, Value]], bindings: Bindings, barred: int) -> Bindings | None:
    """Match each term with its value. Instructions that have a `barred` flag are not looked into."""
    while goals:
        term, value = goals.pop()
        if term.op is not None:
            if not isinstance(value, Inst) or value.op is not term.op or value.foreign or value.flags & barred:
                return None
            args = value.args
            if value.op in COMMUTATIVE:
                swapped = [*goals, (term.operands[0], args[1]), (term.operands[1], args[0])]
                found = _match(swapped, bindings.copy(), barred)
                if found is not None:
                    return found
            for index, operand in enumerate(term.operands):
                goals.append((operand, args[index]))
        elif not term.name:
            if not isinstance(value, Constant) or not _is_all(value, term.number):
                return None
        elif bindings.setdefault(term.name, value) is not value:
            return None
        elif term.name in _CONSTANT_NAMES and not isinstance(value, Constant):
            return None
    return bindings


def _is_all(value: Constant, number: Number) -> bool:
    wanted = fit(number, value.type.scalar)
    for each in value.numbers:
        if each != wanted or math.copysign(1.0, each) != math.copysign(1.0, wanted):
            return False
    return True


def _fits(rule: Rule, inst: Inst, bindings: Bindings) -> bool:
    """Patterns do not state shapes, so a match may not have those that the result needs."""
    if rule.result.name:
        return bindings[rule.result.name].type is inst.type
    if inst.op is ops.SELECT and rule.result.op is not ops.SELECT:
        return inst.args[0].type is inst.type
    return True


def _build(values: Values, term: Term, type: Type, bindings: Bindings) -> Value:
    """A number has the `type` of the op around it, and so has an op, unless a name among its operands tells."""
    if term.name:
        return bindings[term.name]
    if term.op is None:
        return values.constant(constant(type, term.number))
    args: list[Value] = []
    for operand in term.operands:
        inner = operand.operands[-1].name if operand.operands else ""
        args.append(_build(values, operand, bindings[inner].type if inner else type, bindings))
    return values.make(term.op, type, args)
