"""A function as statements. Their expressions are still the IR's values."""

from __future__ import annotations

from typing import final

from shadeloom.ir.module import Inst, Region
from shadeloom.types.core import Value


class Statement:
    def __init__(self, inst: Inst) -> None:
        self.inst = inst


@final
class Let(Statement):
    """Gives the instruction's value a name."""


@final
class Do(Statement):
    """A store, an exit, or anything else that is there for its effect."""


@final
class Declare(Statement):
    """Declares a `var`, or the variable that holds the result of an `if`."""

    def __init__(self, inst: Inst, initializer: Value | None = None) -> None:
        super().__init__(inst)
        self.initializer = initializer


@final
class SetResult(Statement):
    """Sets the result of the `if` that is `inst`."""

    def __init__(self, inst: Inst, value: Value) -> None:
        super().__init__(inst)
        self.value = value


@final
class If(Statement):
    def __init__(self, inst: Inst, then: list[Statement], otherwise: list[Statement]) -> None:
        super().__init__(inst)
        self.condition = inst.args[0]
        self.then = then
        self.otherwise = otherwise


@final
class BreakUnless(Statement):
    """A loop's test, where it cannot be in the loop's head. `inst` is the `while`."""


@final
class Loop(Statement):
    """`for (start; condition; steps) body`, or with `last_condition`, `do body while (last_condition)`.

    Only a target whose rules say `has_continuing` gets `continuing`, and then `last_condition` is what follows it.
    """

    def __init__(self, inst: Inst) -> None:
        super().__init__(inst)
        self.start: Declare | None = None
        self.condition: Value | None = None
        self.steps: list[Do] = []
        self.body: list[Statement] = []
        self.continuing: list[Statement] = []
        self.last_condition: Value | None = None


@final
class Switch(Statement):
    """Each case is a region, for its labels, with its statements. A case that does not end falls through."""

    def __init__(self, inst: Inst, cases: list[tuple[Region, list[Statement]]]) -> None:
        super().__init__(inst)
        self.cases = cases


Body = list[Statement]  # of a function
