"""Jumps, and the labels of a `switch`."""

from __future__ import annotations

from typing import Final, final

from shadeloom.diagnostics import NO_POS
from shadeloom.glsl.check.conversions import constant_integer, convert, converts, read
from shadeloom.glsl.features import gate
from shadeloom.glsl.tree import Case, Expr, Invalid, Jump, Literal, Stmt, Switch
from shadeloom.glsl.unit import Body, Unit
from shadeloom.ir import ops
from shadeloom.preprocess.tokens import Token
from shadeloom.types.constants import fit
from shadeloom.types.core import ERROR, I32, U32, VOID, Specialized

_DISCARD: Final = gate("frag")
_EMPTY_LAST_CASE: Final = gate("440-450 310es-310es")


def jump(unit: Unit, body: Body, token: Token, value: Expr | None) -> Stmt:
    word = token.text
    if word == "return":
        return _return(unit, body, token.pos, value)
    if word == "discard":
        unit.language.require(_DISCARD, token.pos, "'discard'")
        return Jump(token.pos, ops.DISCARD)
    if not body.loops and not (word == "break" and body.switches):
        place = "a loop or a 'switch'" if word == "break" else "a loop"
        unit.error("control-flow", token.pos, f"'{word}' can only stand in {place}")
    return Jump(token.pos, ops.BREAK if word == "break" else ops.CONTINUE)


def _return(unit: Unit, body: Body, pos: int, value: Expr | None) -> Stmt:
    function = body.function
    if value is None:
        if function.result is not VOID and function.result is not ERROR:
            unit.error("type-mismatch", pos, f"'{function.name}' must return a value of type '{function.result.name}'")
    elif function.result is not VOID:
        value = convert(unit, value, function.result, "the value returned")
    elif value.type is not ERROR:
        unit.error("type-mismatch", pos, f"'{function.name}' is 'void', and cannot return a value")
    return Jump(pos, ops.RETURN, value)


def check_returns(unit: Unit, body: Body) -> None:
    function = body.function
    if not body.has_return and function.result is not VOID and function.result is not ERROR:
        unit.error(
            "control-flow", function.pos, f"'{function.name}' must return a '{function.result.name}', but never does"
        )


@final
class SwitchLabels:
    """Builds a `switch` as its labels and statements are read. Labels in a row share one case."""

    def __init__(self, unit: Unit, pos: int, selector: Expr, hints: int) -> None:
        selector = read(unit, selector)
        if selector.type is not ERROR and selector.type is not I32 and selector.type is not U32:
            unit.error("type-mismatch", selector.pos, f"'switch' takes an integer, but this is '{selector.type.name}'")
            selector = Invalid(pos)
        self._unit = unit
        self._switch = Switch(pos, selector, hints)
        self._seen: dict[int | None, int] = {}  # each label with its position; None is `default`
        self._open_label = NO_POS  # the last label, if no statement has followed it yet

    def add(self, pos: int, label: Expr | None) -> None:
        cases = self._switch.cases
        if self._open_label == NO_POS:
            cases.append(Case())
        self._open_label = pos
        if isinstance(label, Literal) and isinstance(label.value, Specialized):
            converted = convert(self._unit, label, self._switch.selector.type, "a case's label")
            if isinstance(converted, Literal):
                cases[-1].specialized_labels.append(converted.value)
            return
        number = None if label is None else self._value_of(label)
        if label is not None and number is None:
            return
        earlier = self._seen.setdefault(number, pos)
        if earlier != pos:
            what = "a 'default'" if number is None else f"a case for {number}"
            self._unit.error("control-flow", pos, f"this 'switch' has {what} already").note(earlier, "it is here")
        elif number is None:
            cases[-1].is_default = True
        else:
            cases[-1].labels.append(number)

    def _value_of(self, label: Expr) -> int | None:
        unit, type = self._unit, self._switch.selector.type
        number = constant_integer(unit, label, "a case's label")
        if number is None or type is ERROR:
            return None
        if not converts(unit, type, label.type) and convert(unit, label, type, "a case's label").type is ERROR:
            return None
        return int(fit(number, type))

    def statements_at(self, pos: int) -> list[Stmt]:
        """The list that the statement at `pos` goes to."""
        cases = self._switch.cases
        if not cases:
            self._unit.error("control-flow", pos, "a statement cannot come before the first label of a 'switch'")
            cases.append(Case())
        self._open_label = NO_POS
        return cases[-1].body

    def finish(self) -> Switch:
        if self._open_label != NO_POS:
            unit, message = self._unit, "the last label of a 'switch' needs a statement after it"
            if unit.language.allows(_EMPTY_LAST_CASE):
                unit.report.warning("control-flow", self._open_label, message)
            else:
                unit.error("control-flow", self._open_label, message).hint("add `break;`")
        return self._switch
