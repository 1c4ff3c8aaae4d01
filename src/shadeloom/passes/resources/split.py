"""Takes textures, images and samplers out of loose structs, since Vulkan binds each as a variable of its own.

The arrays on the way to a member wrap its new variable. The plain members stay behind, in a smaller struct.
`bind_resource_parameters` must have run.

Before:
    struct $Light { shadow: sampler2D, color: vec3 }
    loose @lights: array<$Light, 4>
    %s = access @lights, %i, 0
    %c = access @lights, %i, 1
After:
    struct $Light { color: vec3 }
    loose @lights: array<$Light, 4>
    loose @"lights.shadow": array<sampler2D, 4>
    %s = access @"lights.shadow", %i
    %c = access @lights, %i, 0
"""

from __future__ import annotations

from typing import Final, final

from shadeloom.diagnostics import Report
from shadeloom.ir.builder import Builder
from shadeloom.ir.module import Module, Variable
from shadeloom.passes.resources.moves import Move, apply_moves
from shadeloom.types.constants import Constant, int_constant
from shadeloom.types.core import (
    ATOMIC_UINT,
    HAS_STRUCT,
    Field,
    Space,
    Struct,
    Type,
    Value,
    arrayed_like,
    part_type,
    without_arrays,
)
from shadeloom.types.decorations import Decorations

# Structs that each hold two of the one before have exponentially many members.
MAX_SPLIT_MEMBERS: Final = 4096


def split_opaque_members(module: Module, report: Report) -> None:
    mixed = [v for v in module.variables if v.pointee.contains_opaque and v.pointee.contents & HAS_STRUCT]
    if not mixed:
        return
    splitter = _Splitter(report)
    moves: dict[Variable, Move] = {}
    successors: dict[Variable, list[Variable]] = {}
    for variable in mixed:
        split = moves[variable] = splitter.split(variable)
        successors[variable] = split.parts()
    apply_moves(module, moves, successors)


def parts_of(variable: Variable, report: Report) -> list[Variable]:
    """What `split_opaque_members` would leave in a variable's place."""
    if not (variable.pointee.contains_opaque and variable.pointee.contents & HAS_STRUCT):
        return [variable]
    return _Splitter(report).split(variable).parts()


@final
class _Remainder:
    """What is left of a struct, if anything, and the new index of each member that is left."""

    def __init__(self, struct: Struct | None, indices: dict[int, int]) -> None:
        self.struct = struct
        self.indices = indices


@final
class _Split:
    def __init__(self, original: Variable, remainders: dict[Struct, _Remainder]) -> None:
        self.original = original
        self.remainders = remainders
        self.rest: Variable | None = None
        self.leaves: dict[tuple[int, ...], Variable] = {}  # by the indices of the members on the way

    def parts(self) -> list[Variable]:
        return ([self.rest] if self.rest is not None else []) + list(self.leaves.values())

    def address(self, builder: Builder, indices: list[Value]) -> Value:
        members: list[int] = []
        subscripts: list[Value] = []
        renumbered: list[Value] = []
        type = self.original.pointee
        for index in indices:
            if isinstance(type, Struct) and type.contains_opaque:
                assert isinstance(index, Constant)
                members.append(index.integer)
                renumbered.append(int_constant(self.remainders[type].indices.get(index.integer, 0)))
            else:
                subscripts.append(index)
                renumbered.append(index)
            type = part_type(type, index.integer if isinstance(index, Constant) else 0)
        if type.contains_opaque:
            return builder.access(self.leaves[tuple(members)], subscripts)
        assert self.rest is not None
        return builder.access(self.rest, renumbered)


@final
class _Splitter:
    def __init__(self, report: Report) -> None:
        self.report = report
        self.remainders: dict[Struct, _Remainder] = {}
        self.leaf_count = 0

    def split(self, variable: Variable) -> _Split:
        split = _Split(variable, self.remainders)
        rest = self._plain_part(variable.pointee)
        if rest is not None:
            split.rest = Variable(variable.name, Space.LOOSE, rest, variable.decorations, variable.pos)
        self._add_leaves(split, Field(variable.name, variable.pointee, None, variable.decorations), ())
        return split

    def _plain_part(self, type: Type) -> Type | None:
        if not type.contains_opaque:
            return type
        struct = without_arrays(type)
        if not isinstance(struct, Struct):
            return None
        if struct not in self.remainders:
            self.remainders[struct] = self._remainder(struct)
        rest = self.remainders[struct].struct
        return None if rest is None else arrayed_like(rest, type)

    def _remainder(self, struct: Struct) -> _Remainder:
        fields: list[Field] = []
        indices: dict[int, int] = {}
        for index, field in enumerate(struct.fields):
            rest = self._plain_part(field.type)
            if rest is not None:
                indices[index] = len(fields)
                fields.append(Field(field.name, rest, None, field.decorations))
        return _Remainder(Struct(struct.name, fields) if fields else None, indices)

    def _add_leaves(self, split: _Split, part: Field, members: tuple[int, ...]) -> None:
        """`part` has the whole name so far, all the arrays so far, and all the flags."""
        inner = without_arrays(part.type)
        if not isinstance(inner, Struct):
            split.leaves[members] = self._leaf(part, split.original)
            return
        for index, field in enumerate(inner.fields):
            if field.type.contains_opaque:
                decorations = Decorations(part.decorations.flags | field.decorations.flags)
                member = Field(f"{part.name}.{field.name}", arrayed_like(field.type, part.type), None, decorations)
                self._add_leaves(split, member, (*members, index))

    def _leaf(self, part: Field, original: Variable) -> Variable:
        self.leaf_count += 1
        if self.leaf_count > MAX_SPLIT_MEMBERS:
            message = f"structs hold more than the limit of {MAX_SPLIT_MEMBERS:,} textures, images and samplers"
            self.report.limit(original.pos, message)
        part.decorations.set = original.decorations.set
        space = Space.COUNTER if without_arrays(part.type) is ATOMIC_UINT else Space.LOOSE
        return Variable(part.name, space, part.type, part.decorations, original.pos)
