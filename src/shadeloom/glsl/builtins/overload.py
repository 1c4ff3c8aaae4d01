"""One signature of a built-in function, and how a call of it becomes instructions."""

from __future__ import annotations

from collections.abc import Callable
from typing import Final, final

from shadeloom.glsl.features import Gate
from shadeloom.glsl.precision import NO_PRECISION
from shadeloom.ir.builder import Builder
from shadeloom.ir.module import Stage
from shadeloom.ir.op import Op
from shadeloom.types.core import Type, Value

# How an argument is passed.
IN: Final = 0  # a value of the parameter's type
OUT: Final = 1  # a pointer to a temporary
INOUT: Final = 2
REFERENCE: Final = 3  # a pointer to the thing itself: an atomic's memory, or an input to interpolate


@final
class ConstantArgument:
    """An argument that must be constant, except where the gate `unless` is open.

    When it is constant, each of its components lies between `low` and `high`, inclusive.
    """

    def __init__(self, index: int, what: str, low: int, high: int, unless: Gate | None = None) -> None:
        self.index = index
        self.what = what
        self.low = low
        self.high = high
        self.unless = unless


@final
class Overload:
    """Overloads are shared by all compiles, and do not change once `functions` has made them."""

    def __init__(self, name: str, result: Type, params: list[Type], directions: list[int], gate: Gate) -> None:
        self.name = name
        self.result = result
        self.params = params  # images have no format here
        self.directions = directions
        self.gate = gate
        self.pure = False  # may be evaluated speculatively, and in a constant expression
        self.constant_arguments: list[ConstantArgument] = []
        self.memory_access = 0  # READS and WRITES of `ir.op`: what it does to an image or to an atomic's memory
        self.precision = NO_PRECISION  # of the result under ESSL, where that is fixed
        self.precision_arguments = len(params)  # otherwise, how many leading arguments decide it
        self.op: Op | None = None
        self.recipe: Recipe | None = None  # without one, a call is just `op` on the arguments
        self.roles: list[str] = []  # the table's word for each parameter
        self.literals: tuple[int, ...] = ()  # of `op`
        self.is_extended = False  # `glsl.extended` checks its calls

    def emit(self, b: Builder, args: list[Value], stage: Stage) -> Value | None:
        """Build a call. The result is None for a void function. `args` may become an instruction's operands."""
        recipe = self.recipe
        if recipe is not None:
            return recipe(b, self, args, stage)
        return b.emit(self.main_op, self.result, args, self.literals)

    def with_types(self, result: Type, params: list[Type], gate: Gate) -> Overload:
        """Another overload of the same row."""
        other = Overload(self.name, result, params, self.directions, gate)
        other.roles = self.roles
        other.op = self.op
        other.literals = self.literals
        other.recipe = self.recipe
        other.pure = self.pure
        other.precision = self.precision
        other.precision_arguments = self.precision_arguments
        other.memory_access = self.memory_access
        other.constant_arguments = self.constant_arguments
        other.is_extended = self.is_extended
        return other

    @property
    def main_op(self) -> Op:
        """`op`, of an overload that is known to have one."""
        assert self.op is not None
        return self.op


Recipe = Callable[[Builder, Overload, list[Value], Stage], Value | None]
