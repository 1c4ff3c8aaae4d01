"""Lays the stage variables out as members: one scalar or vector for each location, and the built-ins after them.

input @world: mat2 [location=0]                    world_0: vec2 [location=0]
input @u: float [location=2]                       world_1: vec2 [location=1]
input @v: vec2 [location=2, component=2]           u_v: vec4 [location=2]
"""

from __future__ import annotations

from typing import final

from shadeloom.ir.module import Variable
from shadeloom.passes.stage_io.split import member_decorations
from shadeloom.types.core import Field, Struct, Type, part_count, part_type, vector
from shadeloom.types.decorations import UNSET, Decorations


@final
class Leaf:
    """The scalar or vector that `path` leads to in a variable, or in one vertex of it."""

    def __init__(self, variable: Variable, path: tuple[int, ...], name: str, type: Type, own: Decorations) -> None:
        self.variable = variable
        self.path = path
        self.name = name
        self.type = type
        self.decorations = own
        self.start = max(own.component, 0) // (2 if type.bit_size == 64 else 1)  # its first component in its member


@final
class Member:
    """A field of the struct of inputs or outputs, or a parameter. The first has a `struct` and its `index` there.

    It has `leaves` if it has a location. A built-in has none; `part` says which of its carriers this is.
    """

    struct: Struct

    def __init__(self, variable: Variable, name: str, type: Type, decorations: Decorations, part: int = 0) -> None:
        self.variable = variable
        self.space = variable.space
        self.source_name = variable.name
        self.name = name
        self.type = type
        self.decorations = decorations
        self.part = part
        self.leaves: list[Leaf] = []
        self.index = UNSET


def leaves_of(variable: Variable, type: Type) -> list[Leaf]:
    """`type` is the variable's, less the array of vertices."""
    leaves: list[Leaf] = []
    _collect(Leaf(variable, (), variable.name, type, variable.decorations), leaves)
    return leaves


def _collect(whole: Leaf, leaves: list[Leaf]) -> None:
    type = whole.type
    if type.is_scalar_or_vector:
        leaves.append(whole)
        return
    location = whole.decorations.location
    for index in range(part_count(type)):
        if isinstance(type, Struct):
            suffix = type.fields[index].name or str(index)
            decorations = member_decorations(whole.decorations, type.fields[index], location)
        else:
            suffix = str(index)
            decorations = whole.decorations.copy()
            decorations.location = location
        part = part_type(type, index)
        _collect(Leaf(whole.variable, (*whole.path, index), f"{whole.name}_{suffix}", part, decorations), leaves)
        location = decorations.location + part.locations


def located_members(leaves: list[Leaf]) -> list[Member]:
    """In order of location. Leaves that share one share a member."""
    groups: list[list[Leaf]] = []
    for leaf in sorted(leaves, key=_order) if len(leaves) > 1 else leaves:
        if groups and _place(groups[-1][0]) == _place(leaf):
            groups[-1].append(leaf)
        else:
            groups.append([leaf])
    return [_merged(group) for group in groups]


def _place(leaf: Leaf) -> tuple[int, int]:
    return leaf.decorations.location, max(leaf.decorations.index, 0)


def _order(leaf: Leaf) -> tuple[int, int, int]:
    location, index = _place(leaf)
    return location, index, leaf.start


def _merged(leaves: list[Leaf]) -> Member:
    first = leaves[0]
    decorations = first.decorations.copy()
    decorations.component = UNSET
    width = 0
    for leaf in leaves:
        width = max(width, leaf.start + leaf.type.rows)
        decorations.flags |= leaf.decorations.flags
    name = "_".join([leaf.name for leaf in leaves])
    member = Member(first.variable, name, vector(first.type.scalar, min(width, 4)), decorations)
    member.leaves = leaves
    return member


def is_well_formed(member: Member) -> bool:
    """Whether its leaves fit it. They may differ in sign, and inputs may overlap."""
    return all(
        leaf.start + leaf.type.rows <= member.type.rows and leaf.type.bit_size == member.type.bit_size
        for leaf in member.leaves
    )


def builtin_members(variable: Variable, carriers: list[Type]) -> list[Member]:
    name = variable.name or "gl_" + variable.decorations.builtin
    names = [name] if len(carriers) == 1 else [f"{name}_{part}" for part in range(len(carriers))]
    return [Member(variable, names[part], type, variable.decorations, part) for part, type in enumerate(carriers)]


def struct_of(name: str, members: list[Member]) -> Struct | None:
    if not members:
        return None
    struct = Struct(name, [Field(member.name, member.type, None, member.decorations) for member in members])
    for index, member in enumerate(members):
        member.struct = struct
        member.index = index
    return struct
