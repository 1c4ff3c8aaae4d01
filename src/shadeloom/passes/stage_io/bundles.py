"""Structs for the stages that pass more than one: control points and patch constants, or vertices and primitives.

The target writes the code that copies between a `Bundle`'s struct and its stage variables, wherever it needs to. Then
`rehouse` makes ordinary variables of those. All this comes after `split_interface`.
"""

from __future__ import annotations

from typing import final

from shadeloom.diagnostics import Report
from shadeloom.ir.builder import Builder
from shadeloom.ir.module import Module, Variable
from shadeloom.ir.walk import reached_globals
from shadeloom.passes.resources.moves import Move, apply_moves
from shadeloom.passes.stage_io.hooks import Hooks, Place
from shadeloom.passes.stage_io.members import Leaf, Member, builtin_members, leaves_of, located_members, struct_of
from shadeloom.passes.stage_io.values import assemble, join_leaves, read_leaf, regroup
from shadeloom.passes.stage_io.wrap import fit_members
from shadeloom.types.constants import int_constant, zero
from shadeloom.types.core import Space, Type, Value, part_type
from shadeloom.types.decorations import PRECISE, Decorations


@final
class Bundle:
    """If it `is_arrayed`, the struct has one element of each variable. Without members, there is no `struct`."""

    def __init__(
        self, name: str, variables: list[Variable], is_arrayed: bool, module: Module, hooks: Hooks, report: Report
    ) -> None:
        self._used = reached_globals(*module.functions)
        self._types = {each: part_type(each.pointee, 0) if is_arrayed else each.pointee for each in variables}
        self._carriers: dict[Variable, list[Member]] = {}  # of the built-ins
        leaves: list[Leaf] = []
        for variable, type in self._types.items():
            builtin = variable.decorations.builtin
            if not builtin:
                leaves += leaves_of(variable, type)
            elif (variable in self._used or builtin in hooks.required) and hooks.place(variable) is not Place.DROP:
                self._carriers[variable] = builtin_members(variable, hooks.carriers(variable, type))
        self._located = located_members(leaves)
        fit_members(self._located, hooks, report)
        self.members = self._located + [member for members in self._carriers.values() for member in members]
        self.struct = struct_of(name, self.members)

    def unpack(self, builder: Builder, source: Value, element: list[Value]) -> None:
        """Set the variables that the code uses, or that `element` of them, from the struct that `source` points to."""
        parts: dict[Variable, dict[tuple[int, ...], Value]] = {}
        for member in self._located:
            for leaf in member.leaves:
                if leaf.variable in self._used:
                    value = builder.load(builder.member(source, member.index))
                    parts.setdefault(leaf.variable, {})[leaf.path] = read_leaf(builder, leaf, value)
        for variable, leaves in parts.items():
            builder.store(builder.access(variable, element), assemble(builder, self._types[variable], leaves))
        for variable, members in self._carriers.items():
            if variable in self._used:
                values: list[Value] = [builder.load(builder.member(source, member.index)) for member in members]
                builder.store(builder.access(variable, element), regroup(builder, values, [self._types[variable]])[0])

    def pack(self, builder: Builder, element: list[Value]) -> Value:
        """The struct, made of the variables or of that `element` of them. What the code never names is zero."""
        assert self.struct is not None
        result = builder.var(self.struct, "output")
        builder.store(result, zero(self.struct))
        for member in self._located:
            values = [self._load(builder, leaf, element) for leaf in member.leaves]
            builder.store(builder.member(result, member.index), join_leaves(builder, member, values))
        for variable, members in self._carriers.items():
            if self._has_value(variable):
                whole = builder.load(builder.access(variable, element))
                values = regroup(builder, [whole], [member.type for member in members])
                for member, value in zip(members, values, strict=True):
                    builder.store(builder.member(result, member.index), value)
        return builder.load(result)

    def _has_value(self, variable: Variable) -> bool:
        return variable in self._used or variable.initializer is not None

    def _load(self, builder: Builder, leaf: Leaf, element: list[Value]) -> Value:
        if not self._has_value(leaf.variable):
            return zero(leaf.type)
        return builder.load(builder.access(leaf.variable, [*element, *map(int_constant, leaf.path)]))


@final
class _Home:
    def __init__(self, variable: Variable) -> None:
        self.variable = variable

    def address(self, builder: Builder, indices: list[Value]) -> Value:
        return builder.access(self.variable, indices)


def rehouse(module: Module, types: dict[Variable, Type], space: Space) -> None:
    """Replace each variable with one of that type in `space`. Only the length of an array may differ."""
    moves: dict[Variable, Move] = {}
    successors: dict[Variable, list[Variable]] = {}
    for variable, type in types.items():
        name = variable.name or "gl_" + variable.decorations.builtin
        if name.startswith("gl_") and variable.space is Space.INPUT:
            name = "in_" + name.removeprefix("gl_")
        home = Variable(name, space, type, Decorations(variable.decorations.flags & PRECISE), variable.pos)
        home.initializer = variable.initializer
        moves[variable] = _Home(home)
        successors[variable] = [home]
    apply_moves(module, moves, successors)
    entry = module.entry_points[0]
    entry.interface = [variable for variable in entry.interface if variable not in moves]
