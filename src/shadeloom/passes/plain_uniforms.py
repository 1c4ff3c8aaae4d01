"""Turns uniform blocks and push constants into loose uniforms, for targets that have no blocks.

The host sets them by the names that the code uses: a block with an instance name becomes a struct, and one without
becomes a uniform for each member.

Before:
    uniform @camera: $Camera.1 [binding=0]
    uniform @0: $Lighting.1 [binding=1]
After:
    loose @camera: $Camera
    loose @ambient: vec3
    loose @exposure: float
"""

from __future__ import annotations

from typing import final

from shadeloom.ir import ops
from shadeloom.ir.builder import Builder, pointee_of
from shadeloom.ir.module import Inst, Module, Variable
from shadeloom.passes.resources.moves import Move, apply_moves
from shadeloom.passes.rewrite import rewrite
from shadeloom.types.constants import Constant
from shadeloom.types.core import Field, Space, Struct, Value, arrayed_like, without_arrays
from shadeloom.types.decorations import RELAXED, Decorations


def blocks_as_plain_uniforms(module: Module) -> None:
    """`load_blocks_by_members` must have run."""
    moves = {
        variable: _Loosened(variable)
        for variable in module.variables
        if variable.space is Space.UNIFORM or variable.space is Space.PUSH_CONSTANT
    }
    if moves:
        apply_moves(module, dict(moves), {variable: move.uniforms for variable, move in moves.items()})


def load_blocks_by_members(module: Module) -> None:
    """Afterwards nothing loads or stores all of a block at once."""
    for function in module.functions:
        rewrite(function, {ops.LOAD: _load_block, ops.STORE: _store_block})


def _members(builder: Builder, address: Value) -> list[Value]:
    """Pointers to the members, if this points at a block that is not just a value."""
    block = pointee_of(address)
    root = address.args[0] if isinstance(address, Inst) and address.op is ops.ACCESS else address
    if isinstance(block, Struct) and block.is_block and isinstance(root, Variable) and root.space is not Space.PRIVATE:
        return [builder.member(address, index) for index in range(len(block.fields))]
    return []


def _load_block(builder: Builder, inst: Inst) -> Value | None:
    parts: list[Value] = [builder.load(member) for member in _members(builder, inst.args[0])]
    return builder.add(ops.CONSTRUCT, inst.type, parts) if parts else None


def _store_block(builder: Builder, inst: Inst) -> Value | None:
    members = _members(builder, inst.args[0])
    for index, member in enumerate(members):
        builder.store(member, builder.extract(inst.args[1], index))
    return inst if members else None


@final
class _Loosened(Move):
    def __init__(self, variable: Variable) -> None:
        block = without_arrays(variable.pointee).plain
        assert isinstance(block, Struct)
        self._is_split = not variable.name and isinstance(variable.pointee, Struct)
        if self._is_split:
            self.uniforms = [_uniform(field, variable.pos) for field in block.fields]
        else:
            type = arrayed_like(Struct(block.name, block.fields), variable.pointee)
            self.uniforms = [Variable(variable.name, Space.LOOSE, type, Decorations(), variable.pos)]

    def address(self, builder: Builder, indices: list[Value]) -> Value:
        if not self._is_split:
            return builder.access(self.uniforms[0], indices)
        member = indices[0]
        assert isinstance(member, Constant)
        return builder.access(self.uniforms[member.integer], indices[1:])


def _uniform(field: Field, pos: int) -> Variable:
    decorations = Decorations(field.decorations.flags & RELAXED)
    decorations.register = field.decorations.register
    return Variable(field.name, Space.LOOSE, field.type, decorations, pos)
