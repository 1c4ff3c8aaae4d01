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

from shadeloom.ir.builder import Builder
from shadeloom.ir.module import Module, Variable
from shadeloom.passes.resources.moves import Move, apply_moves
from shadeloom.types.constants import Constant
from shadeloom.types.core import Field, Space, Struct, Value, arrayed_like, without_arrays
from shadeloom.types.decorations import RELAXED, Decorations


def blocks_as_plain_uniforms(module: Module) -> None:
    """Nothing may load or store all of a block at once: see `by_parts`."""
    moves = {
        variable: _Loosened(variable)
        for variable in module.variables
        if variable.space is Space.UNIFORM or variable.space is Space.PUSH_CONSTANT
    }
    if moves:
        apply_moves(module, dict(moves), {variable: move.uniforms for variable, move in moves.items()})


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
