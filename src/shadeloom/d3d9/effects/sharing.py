"""Gives a parameter that both a shader and its folded preshader read one home, so that the host sets it once.

Each has a constant table of its own, and either may have cut off the tail that it does not read. The parameter stays
where it is longer. If that is the shader's table, the preshader reads the shader's registers. Otherwise the preshader
gains moves that fill them.
"""

from __future__ import annotations

from dataclasses import dataclass, replace

from shadeloom.d3d9 import registers as rg
from shadeloom.d3d9.constant_table import TableEntry, TableType
from shadeloom.d3d9.effects.preshader import FLOAT_OUTPUTS, INPUTS, Instruction, Operand, Preshader


@dataclass
class Sharing:
    """The shader's constants and the preshader. `borrowed` has the shader's `c#` for some of its input registers."""

    entries: list[TableEntry]
    preshader: Preshader
    borrowed: dict[int, int]


def share_parameters(entries: list[TableEntry], preshader: Preshader) -> Sharing:
    """An index may lead to any input, so a preshader that has one keeps them all."""
    sources = [source for instruction in preshader.instructions for source in instruction.sources]
    may_borrow = not any(source.table == INPUTS and source.index for source in sources)
    constants = {entry.name: entry for entry in entries if entry.kind == rg.FLOAT}
    borrowed: dict[int, int] = {}
    moves: list[Instruction] = []
    dropped: set[TableEntry] = set()
    for own in preshader.inputs:
        other = constants.pop(own.name, None)
        if other is None or not _is_laid_out_alike(own.type, other.type, set()):
            continue
        pairs = [(own.first + step, other.first + step) for step in range(min(own.count, other.count))]
        if may_borrow and own.count <= other.count:
            borrowed.update(pairs)
            dropped.add(own)
        elif own.count >= other.count:
            moves += [_move(source, target) for source, target in pairs]
            dropped.add(other)
    inputs = [entry for entry in preshader.inputs if entry not in dropped]
    changed = replace(preshader, inputs=inputs, instructions=moves + preshader.instructions)
    return Sharing([entry for entry in entries if entry not in dropped], changed, borrowed)


def _move(source: int, target: int) -> Instruction:
    return Instruction("mov", (Operand(INPUTS, 4 * source, 4),), Operand(FLOAT_OUTPUTS, 4 * target, 4))


def _is_laid_out_alike(a: TableType, b: TableType, seen: set[tuple[TableType, TableType]]) -> bool:
    """Both are types of one parameter, so only the majorness of a matrix can differ."""
    if (a, b) in seen:
        return True
    seen.add((a, b))
    members = zip(a.members, b.members, strict=False)
    return a.shape == b.shape and all(_is_laid_out_alike(x, y, seen) for (_, x), (_, y) in members)
