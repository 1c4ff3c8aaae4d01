"""Makes a variable of each member of an input or output block. Built-in members that are never used are dropped.

Before:
    input @gl_in: array<$gl_PerVertex, 3>
    %p = access @gl_in, %i, 0
After:
    input @gl_Position: array<vec4, 3> [builtin=Position]
    %p = access @gl_Position, %i
"""

from __future__ import annotations

from collections.abc import Callable
from typing import final

from shadeloom.ir import ops
from shadeloom.ir.builder import Builder, pointee_of
from shadeloom.ir.module import Inst, Module, Stage, Variable, default_of
from shadeloom.passes.resources.locations import is_per_vertex
from shadeloom.passes.resources.moves import Move, apply_moves
from shadeloom.passes.rewrite import rewrite
from shadeloom.passes.stage_io.uses import Use, find_uses
from shadeloom.types.constants import Constant
from shadeloom.types.core import VOID, Array, Field, Struct, Value, part_count, without_arrays
from shadeloom.types.decorations import UNSET, Decorations

MemberName = Callable[[Variable, Struct, Field], str]


def split_builtin_blocks(module: Module) -> None:
    """Gives the built-ins of a SPIR-V source the form that the GLSL reader gives them."""
    _split(module, [each for each in module.entry_points[0].interface if _holds_builtins(each)], _builtin_name)


def _builtin_name(variable: Variable, block: Struct, field: Field) -> str:
    return field.name or "gl_" + field.decorations.builtin


def _dotted_name(variable: Variable, block: Struct, field: Field) -> str:
    return f"{variable.name}.{field.name}" if variable.name and field.name else variable.name or field.name


def split_stage_blocks(module: Module, name: MemberName = _dotted_name) -> None:
    """Splits the other blocks, and structs, at any depth. Arrays of them stay, unless they are just per vertex."""
    entry = module.entry_points[0]
    while _split(module, [variable for variable in entry.interface if _is_struct(variable, entry.stage)], name):
        pass


def member_decorations(outer: Decorations, field: Field, location: int) -> Decorations:
    """A member's own, with what it inherits. `location` is the next one, for a member that has none."""
    decorations = field.decorations.copy()
    decorations.flags |= outer.flags
    if decorations.location == UNSET and not decorations.builtin:
        decorations.location = location
    if decorations.stream == UNSET:
        decorations.stream = outer.stream
    if decorations.xfb_offset != UNSET and decorations.xfb_buffer == UNSET:
        decorations.xfb_buffer = outer.xfb_buffer
    if decorations.xfb_offset != UNSET and decorations.xfb_stride == UNSET:
        decorations.xfb_stride = outer.xfb_stride
    return decorations


def _holds_builtins(variable: Variable) -> bool:
    block = without_arrays(variable.pointee)
    return isinstance(block, Struct) and variable.pointee.depth <= block.depth + 1 and _has_builtin(block)


def _has_builtin(block: Struct) -> bool:
    return any(field.decorations.builtin for field in block.fields)


def _is_struct(variable: Variable, stage: Stage) -> bool:
    type = variable.pointee
    if isinstance(type, Array) and is_per_vertex(variable, stage):
        type = type.element
    return isinstance(type, Struct) and not _has_builtin(type)


def _split(module: Module, variables: list[Variable], name: MemberName) -> bool:
    """Whether any was split. One stays whole if a foreign instruction takes all of it."""
    if not variables:
        return False
    moves: dict[Variable, Move] = {}
    successors: dict[Variable, list[Variable]] = {}
    whole: list[Use] = []
    for variable, uses in find_uses(module, variables).items():
        move = _Split(variable, name)
        wide = [use for use in uses if len(use.indices) <= move.level]
        if all(use.inst.op is ops.LOAD or use.inst.op is ops.STORE for use in wide):
            whole.extend(wide)
            moves[variable] = move
            successors[variable] = move.members if wide else move.needed(uses)
    if whole:
        _copy_by_members(whole)
    apply_moves(module, moves, successors)
    entry = module.entry_points[0]
    entry.interface = [each for variable in entry.interface for each in successors.get(variable, [variable])]
    return bool(moves)


@final
class _Split(Move):
    """`level` is how many indices come before the member's."""

    def __init__(self, variable: Variable, name: MemberName) -> None:
        outer = variable.pointee
        block = without_arrays(outer)
        assert isinstance(block, Struct)
        self.level = 1 if isinstance(outer, Array) else 0
        self.members: list[Variable] = []
        location = variable.decorations.location
        for index, field in enumerate(block.fields):
            decorations = member_decorations(variable.decorations, field, location)
            location = UNSET if decorations.location == UNSET else decorations.location + field.type.locations
            type = outer.with_element(field.type) if isinstance(outer, Array) else field.type
            member = Variable(name(variable, block, field), variable.space, type, decorations, variable.pos)
            initial = default_of(variable.initializer) if variable.initializer is not None else None
            if initial is not None and isinstance(outer, Array):
                member.initializer = Constant(type, [], [item.part(index) for item in initial.items])
            elif initial is not None:
                member.initializer = initial.part(index)
            self.members.append(member)

    def needed(self, uses: list[Use]) -> list[Variable]:
        used = {self._member(use.indices) for use in uses}
        return [
            member
            for member in self.members
            if member in used or not member.decorations.builtin or member.decorations.xfb_offset != UNSET
        ]

    def _member(self, indices: list[Value]) -> Variable:
        index = indices[self.level]
        assert isinstance(index, Constant)
        return self.members[index.integer]

    def address(self, builder: Builder, indices: list[Value]) -> Value:
        return builder.access(self._member(indices), indices[: self.level] + indices[self.level + 1 :])


def _copy_by_members(uses: list[Use]) -> None:
    """Turns these loads and stores of whole blocks, or arrays of blocks, into one for each member."""
    chosen = {use.inst for use in uses}

    def load(builder: Builder, inst: Inst) -> Value | None:
        return _load_members(builder, inst.args[0]) if inst in chosen else None

    def store(builder: Builder, inst: Inst) -> Value | None:
        return _store_members(builder, inst.args[0], inst.args[1]) if inst in chosen else None

    for function in dict.fromkeys(use.function for use in uses):
        rewrite(function, {ops.LOAD: load, ops.STORE: store})


def _load_members(builder: Builder, address: Value) -> Value:
    type = pointee_of(address)
    parts: list[Value] = []
    for index in range(part_count(type)):
        part = builder.member(address, index)
        parts.append(_load_members(builder, part) if isinstance(type, Array) else builder.load(part))
    return builder.add(ops.CONSTRUCT, type.plain, parts)


def _store_members(builder: Builder, address: Value, value: Value) -> Value:
    type = pointee_of(address)
    for index in range(part_count(type)):
        if isinstance(type, Array):
            _store_members(builder, builder.member(address, index), builder.extract(value, index))
        else:
            builder.add(ops.STORE, VOID, [builder.member(address, index), builder.extract(value, index)])
    return value
