"""What a target decides about its stage inputs and outputs."""

from __future__ import annotations

from enum import Enum

from shadeloom.ir.builder import Builder
from shadeloom.ir.module import Inst, Variable
from shadeloom.types.core import Space, Type, Value


class Place(Enum):
    """Where a built-in goes."""

    MEMBER = 0  # in the struct of inputs or of outputs
    PARAMETER = 1  # in a parameter of its own; only for an input
    ALONE = 2  # it stays an input or output variable, for the target to deal with
    DROP = 3  # it becomes an ordinary variable, which no other stage sees


class Hooks:
    """The hooks see only the built-ins that the code uses or that are `required`."""

    required: tuple[str, ...] = ()  # built-in variables to keep even if they are never used
    keeps_unused_inputs = True  # of those with locations: needed where stages are matched by order
    clears_outputs = False  # whether outputs start as zeros, for a compiler that refuses unset ones
    widened: tuple[Space, ...] = ()  # the sides on which each member with a location has all four components

    def place(self, variable: Variable) -> Place:
        return Place.MEMBER

    def carriers(self, variable: Variable, type: Type) -> list[Type]:
        """The target's types for a built-in, whose own is `type` (for one vertex, if it is per vertex).

        Unless that is just `type`, they are scalars and vectors. The numbers of `type` fill them in order, converted.
        Numbers that do not fit are dropped, and read as zero.
        """
        return [type]

    def arriving(self, builder: Builder, variable: Variable, value: Value) -> Value:
        """What the code should see for a built-in input. `value` has the source's type already."""
        return value

    def leaving(self, builder: Builder, variable: Variable, value: Value) -> Value:
        """What the target should get for a built-in output. Both have the source's type."""
        return value

    def interpolate(self, builder: Builder, inst: Inst, member: Value) -> Value | None:
        """The whole of an input's `member`, interpolated as the `interpolate_at_*` instruction asks; None to refuse."""
        return None

    def at_vertex(self, builder: Builder, member: Value, vertex: int) -> Value:
        """What one vertex of the primitive gave for the `member` of a fragment shader's input."""
        raise NotImplementedError

    def emit(self, builder: Builder, inst: Inst, outputs: Value) -> None:
        """Add what takes the place of a geometry shader's `emit_vertex`."""
        raise NotImplementedError
