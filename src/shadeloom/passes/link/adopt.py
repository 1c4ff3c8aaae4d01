"""Moves a module that was read alone into a program: into its map of sources, and out of sharing with other copies."""

from __future__ import annotations

from typing import final

from shadeloom.diagnostics.sources import moved
from shadeloom.ir.clone import clone
from shadeloom.ir.module import Module, SpecConstant
from shadeloom.ir.walk import instructions
from shadeloom.passes.substitute import Substitution
from shadeloom.types.core import HAS_STRUCT, Space, Value


def adopted(original: Module, shift: tuple[int, int]) -> Module:
    """A copy, with positions moved as `SourceMap.adopt` said.

    The structs of its inputs and outputs are its own, so the linker may decorate their members.
    """
    module = clone(original)
    for variable in module.variables:
        variable.pos = moved(variable.pos, shift)
    for function in module.functions:
        function.pos = moved(function.pos, shift)
        for inst in instructions(function.body):
            inst.pos = moved(inst.pos, shift)
    stage_variables = [each for each in module.variables if each.space in (Space.INPUT, Space.OUTPUT)]
    if module.spec_constants or any(each.pointee.contents & HAS_STRUCT for each in stage_variables):
        _Remaking(shift).apply(module)
    return module


@final
class _Remaking(Substitution):
    def __init__(self, shift: tuple[int, int]) -> None:
        super().__init__()
        self._shift = shift

    def spec_constant(self, old: SpecConstant) -> Value:
        return SpecConstant(old.name, old.id, old.default, moved(old.pos, self._shift))
