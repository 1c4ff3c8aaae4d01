"""Chooses how each buffer is declared.

A storage buffer is always a byte-address buffer, which keeps any layout and has atomics. A uniform or push constant
block is a constant buffer: with its own members if `packing` can place them, and otherwise as rows of words.
"""

from __future__ import annotations

from typing import Final

from shadeloom.hlsl.byte_buffers import ByteAddressed
from shadeloom.hlsl.models import Model
from shadeloom.hlsl.packing import Packing
from shadeloom.ir import ops
from shadeloom.ir.module import Module, Variable
from shadeloom.passes.raw_buffers import lower_raw_buffers
from shadeloom.passes.rewrite import rewrite
from shadeloom.passes.search import OpSet, find_ops, repeated
from shadeloom.types.core import Space, Struct, Value, flat_length, without_arrays
from shadeloom.types.decorations import COHERENT, READONLY, UNSET, VOLATILE

_CONSTANT_SPACES: Final = (Space.UNIFORM, Space.PUSH_CONSTANT)
_LOADS: Final = OpSet([ops.LOAD])


def find_aliases(module: Module) -> dict[Variable, Variable]:
    """For each storage buffer that has the binding of an earlier one, that one. Call before bindings are assigned."""
    firsts: dict[tuple[int, int, int, int], Variable] = {}
    aliases: dict[Variable, Variable] = {}
    for variable in module.variables:
        decorations, type = variable.decorations, variable.pointee
        if variable.space is Space.STORAGE and decorations.binding != UNSET:
            levels = type.depth - without_arrays(type).depth
            key = (max(decorations.set, 0), decorations.binding, levels, flat_length(type))
            if firsts.setdefault(key, variable) is not variable:
                aliases[variable] = firsts[key]
    return aliases


def lower_buffers(module: Module, model: Model, aliases: dict[Variable, Variable], used: set[Value]) -> Packing:
    """The `aliases` leave the module, since two resources cannot share a register. `used` is for `ByteAddressed`."""
    divisible = _divisible_blocks(module)
    packing = Packing()
    raw: list[Variable] = []
    for variable in module.variables:
        if variable.space is Space.STORAGE:
            _gather_memory_flags(variable)
            raw.append(variable)
        elif variable.space in _CONSTANT_SPACES and not packing.place(variable, variable in divisible):
            raw.append(variable)
    for alias, first in aliases.items():
        read_only = first.decorations.flags & alias.decorations.flags & READONLY
        flags = (first.decorations.flags | alias.decorations.flags) & ~READONLY | read_only
        first.decorations.flags = flags
        alias.decorations = first.decorations
    if raw:
        lower_raw_buffers(module, raw, ByteAddressed(model, used))
    for variable in raw:
        variable.name = variable.name or without_arrays(variable.pointee).name or "data"
    if aliases:
        module.variables = [variable for variable in module.variables if variable not in aliases]
        replaced: dict[Value, Value] = dict(aliases.items())
        for function in module.functions:
            rewrite(function, {}, replaced)
    return packing


def _divisible_blocks(module: Module) -> set[Variable]:
    """Those whose members could be global names: nothing takes the block whole, and no other has the same members."""
    blocks = [variable for variable in module.variables if variable.space in _CONSTANT_SPACES]
    if not blocks:
        return set()
    whole = {load.args[0] for load in find_ops(module, _LOADS) if load.type.depth}
    shared = repeated([without_arrays(block.pointee).plain for block in blocks])
    single = [block for block in blocks if isinstance(block.pointee, Struct) and block.pointee.plain not in shared]
    return {block for block in single if block not in whole}


def _gather_memory_flags(buffer: Variable) -> None:
    """What its members say must hold for the whole buffer."""
    block = without_arrays(buffer.pointee)
    assert isinstance(block, Struct)
    if all(field.decorations.flags & READONLY for field in block.fields):
        buffer.decorations.flags |= READONLY
    for field in block.fields:
        buffer.decorations.flags |= field.decorations.flags & (COHERENT | VOLATILE)
