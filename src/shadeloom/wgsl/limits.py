"""Refuses functions that go past the limits that WGSL's compilers keep to."""

from __future__ import annotations

from typing import Final

from shadeloom.diagnostics import Report
from shadeloom.ir.module import Function
from shadeloom.text.statements import Body, If, Loop, Statement, Switch
from shadeloom.wgsl.refusals import lacks

_MOST_PARAMETERS: Final = 255
_DEEPEST: Final = 127  # As Tint counts: a statement and its braces are a level each, and so is each `else if`.


def check_limits(bodies: dict[Function, Body], report: Report) -> None:
    for function, body in bodies.items():
        if len(function.parameters) > _MOST_PARAMETERS:
            lacks(report, "limit", function.pos, f"functions with more than {_MOST_PARAMETERS} parameters")
        pending = [(statement, 2) for statement in body]
        while pending:
            statement, depth = pending.pop()
            if depth > _DEEPEST:
                lacks(report, "limit", statement.inst.pos, f"statements nested or chained over {_DEEPEST} levels deep")
                break
            pending.extend([(inner, depth + levels) for block, levels in _blocks(statement) for inner in block])


def _blocks(statement: Statement) -> list[tuple[list[Statement], int]]:
    """Each with how much deeper its statements are."""
    if isinstance(statement, If):
        is_chain = len(statement.otherwise) == 1 and isinstance(statement.otherwise[0], If)
        return [(statement.then, 2), (statement.otherwise, 1 if is_chain else 2)]
    if isinstance(statement, Loop):
        return [(statement.body, 2), (statement.continuing, 3)]
    if isinstance(statement, Switch):
        return [(statements, 3) for _, statements in statement.cases]
    return []
