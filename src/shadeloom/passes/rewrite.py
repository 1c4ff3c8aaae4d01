"""Replaces instructions by rules, in one walk.

A rule is found by the op. It sees an instruction whose operands have been replaced already, and a builder that adds
instructions just before it. It returns the value that takes the instruction's place (any value, if that gave none),
or None to keep it. Rules do not see what rules add.
"""

from __future__ import annotations

from collections.abc import Callable
from typing import final

from shadeloom.ir.builder import Builder
from shadeloom.ir.module import Function, Inst, Region
from shadeloom.ir.op import Op
from shadeloom.passes.search import OpSet, find_ops_in
from shadeloom.types.core import Value

Rule = Callable[[Builder, Inst], Value | None]


def rewrite(function: Function, rules: dict[Op, Rule], replaced: dict[Value, Value] | None = None) -> None:
    """`replaced` gives values to substitute from the start, such as variables or parameters.

    It gains the instructions that rules replace: a copy for each function would cost functions times variables.
    """
    if replaced or _has_rule(function.body, rules):
        _Rewriter(rules, replaced or {}).rewrite(function.body)


def rewrite_ops(function: Function, wanted: OpSet, rule: Rule) -> None:
    """With one rule for many ops, of which a function has few."""
    rules = {inst.op: rule for inst in find_ops_in(function.body, wanted)}
    if rules:
        _Rewriter(rules, {}).rewrite(function.body)


def _has_rule(region: Region, rules: dict[Op, Rule]) -> bool:
    for inst in region.insts:
        if inst.op in rules or any(_has_rule(inner, rules) for inner in inst.regions):
            return True
    return False


@final
class _Rewriter:
    def __init__(self, rules: dict[Op, Rule], replaced: dict[Value, Value]) -> None:
        self.rules = rules
        self.replaced = replaced

    def rewrite(self, region: Region) -> None:
        builder = Builder(region)
        insts = region.insts
        region.insts = []
        for inst in insts:
            if self.replaced:
                self._substitute(inst.args)
            for inner in inst.regions:
                self.rewrite(inner)
            rule = self.rules.get(inst.op)
            if rule is not None:
                builder.pos = inst.pos
                builder.flags = inst.flags
                replacement = rule(builder, inst)
                if replacement is not None:
                    self.replaced[inst] = replacement
                    continue
            region.insts.append(inst)

    def _substitute(self, args: list[Value]) -> None:
        for index in range(len(args)):
            replacement = self.replaced.get(args[index])
            if replacement is not None:
                args[index] = replacement
