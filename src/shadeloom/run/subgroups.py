"""The ops between the active lanes of a subgroup.

A workgroup is cut into subgroups of 32 lanes, of which the last may be short. In a fragment shader each quad is a short
one, and elsewhere each lane. So a ballot has bits only in its first word.
"""

from __future__ import annotations

from collections.abc import Callable
from functools import partial
from typing import TYPE_CHECKING, Final

import numpy as np

from shadeloom.ir import ops
from shadeloom.ir.module import Inst
from shadeloom.ir.op import Op
from shadeloom.run.arithmetic import find_lsb, find_msb
from shadeloom.run.lanes import Dense, Lane, Parts, Runs, positions, spread
from shadeloom.run.machine import Machine, Step

if TYPE_CHECKING:
    from shadeloom.run.program import Builders, Program

_SIZE: Final = 32
_QUAD: Final = 4
_ONE: Final = np.uint32(1)

_REDUCTIONS: Final[dict[Op, np.ufunc]] = {
    ops.SUBGROUP_ADD: np.add,
    ops.SUBGROUP_MUL: np.multiply,
    ops.SUBGROUP_MIN: np.fmin,
    ops.SUBGROUP_MAX: np.fmax,
    ops.SUBGROUP_AND: np.bitwise_and,
    ops.SUBGROUP_OR: np.bitwise_or,
    ops.SUBGROUP_XOR: np.bitwise_xor,
}


class _Members:
    """The active lanes. The values that its methods take and give have an element for each."""

    def __init__(self, inst: Inst, numbers: Dense, cohort: int) -> None:
        self.inst = inst
        self.ids = (numbers % cohort % _SIZE).astype(np.uint32)
        self._numbers = numbers

    def runs(self, size: int = _SIZE) -> Runs:
        return Runs(self._numbers - self.ids % size)

    def reduce(self, combine: np.ufunc, values: Dense, size: int = _SIZE) -> Lane:
        runs = self.runs(size)
        return combine.reduceat(values, runs.firsts, dtype=values.dtype)[runs.numbers]

    def read(self, value: Parts, ids: Lane) -> Parts:
        """From the lanes with those ids. What an inactive one gives is undefined."""
        sources = np.searchsorted(self._numbers, self._numbers - self.ids + ids % _SIZE)
        return tuple([leaf.take(sources, mode="clip") for leaf in value])

    def first(self, value: Parts) -> Parts:
        runs = self.runs()
        return tuple([leaf[runs.firsts][runs.numbers] for leaf in value])


def _identity(combine: np.ufunc, dtype: np.dtype[np.generic]) -> Lane:
    if combine.identity is not None:
        return np.array(combine.identity).astype(dtype)
    low, high = (-np.inf, np.inf) if dtype.kind == "f" else (np.iinfo(dtype.name).min, np.iinfo(dtype.name).max)
    return np.array(high if combine is np.fmin else low, dtype)


def _reduce(members: _Members, value: Parts, cluster: Parts = ()) -> Parts:
    combine, kind = _REDUCTIONS[members.inst.op], members.inst.literals[0]
    if kind in (ops.REDUCE, ops.CLUSTERED):
        return tuple([members.reduce(combine, x, max(int(cluster[0][0]), 1) if cluster else _SIZE) for x in value])
    runs = members.runs()
    totals = [runs.scan(combine, x) for x in value]
    if kind == ops.EXCLUSIVE_SCAN:
        totals = [np.where(runs.is_first, _identity(combine, x.dtype), np.roll(x, 1)) for x in totals]
    return tuple(totals)


def _all_equal(members: _Members, value: Parts) -> Parts:
    agrees = np.logical_and.reduce([x == first for x, first in zip(value, members.first(value), strict=True)])
    return (members.reduce(np.logical_and, agrees),)


def _ballot(members: _Members, condition: Parts) -> Parts:
    word = members.reduce(np.bitwise_or, condition[0].astype(np.uint32) << members.ids)
    return word, *[np.zeros_like(word)] * 3


def _ballot_count(members: _Members, ballot: Parts) -> Parts:
    below = (_ONE << members.ids) - _ONE
    counted = {ops.REDUCE: ~np.uint32(0), ops.INCLUSIVE_SCAN: below << 1 | 1, ops.EXCLUSIVE_SCAN: below}
    return (np.bitwise_count(ballot[0] & counted[members.inst.literals[0]]).astype(np.uint32),)


def _rotate(members: _Members, value: Parts, delta: Parts, cluster: Parts = ()) -> Parts:
    size = cluster[0] if cluster else _SIZE
    return members.read(value, members.ids - members.ids % size + (members.ids + delta[0]) % size)


_KERNELS: Final[dict[Op, Callable[..., Parts]]] = {
    **dict.fromkeys(_REDUCTIONS, _reduce),
    ops.VOTE_ANY: lambda members, votes: (members.reduce(np.logical_or, votes[0]),),
    ops.VOTE_ALL: lambda members, votes: (members.reduce(np.logical_and, votes[0]),),
    ops.VOTE_EQUAL: _all_equal,
    ops.SUBGROUP_ALL_EQUAL: _all_equal,
    ops.SUBGROUP_ELECT: lambda members: (members.runs().is_first,),
    ops.SUBGROUP_BROADCAST: lambda members, value, id: members.read(value, id[0]),
    ops.SUBGROUP_BROADCAST_FIRST: _Members.first,
    ops.SUBGROUP_BALLOT: _ballot,
    ops.SUBGROUP_INVERSE_BALLOT: lambda members, ballot: (ballot[0] >> members.ids & 1 != 0,),
    ops.BALLOT_BIT: lambda members, ballot, id: (ballot[0] >> id[0] & 1 != 0,),
    ops.BALLOT_FIND_LSB: lambda members, ballot: (find_lsb(ballot[0]).astype(np.uint32),),
    ops.BALLOT_FIND_MSB: lambda members, ballot: (find_msb(ballot[0]).astype(np.uint32),),
    ops.BALLOT_COUNT: _ballot_count,
    ops.SUBGROUP_SHUFFLE: lambda members, value, id: members.read(value, id[0]),
    ops.SUBGROUP_SHUFFLE_XOR: lambda members, value, bits: members.read(value, members.ids ^ bits[0]),
    ops.SUBGROUP_SHUFFLE_UP: lambda members, value, delta: members.read(value, members.ids - delta[0]),
    ops.SUBGROUP_SHUFFLE_DOWN: lambda members, value, delta: members.read(value, members.ids + delta[0]),
    ops.SUBGROUP_ROTATE: _rotate,
    ops.QUAD_BROADCAST: lambda members, value, id: members.read(value, members.ids // _QUAD * _QUAD + id[0]),
    ops.QUAD_SWAP: lambda members, value: members.read(value, members.ids ^ (members.inst.literals[0] + 1)),
    ops.QUAD_ALL: lambda members, votes: (members.reduce(np.logical_and, votes[0], _QUAD),),
    ops.QUAD_ANY: lambda members, votes: (members.reduce(np.logical_or, votes[0], _QUAD),),
}


def _among_members(kernel: Callable[..., Parts], program: Program, inst: Inst) -> Step:
    def run(machine: Machine, *operands: Parts) -> Parts:
        active = positions(machine.mask, machine.count)
        given = [tuple([spread(leaf, machine.count)[active] for leaf in operand]) for operand in operands]
        found = kernel(_Members(inst, machine.lanes[active], machine.cohort), *given)
        results = tuple([np.zeros(machine.count, leaf.dtype) for leaf in found])
        for result, leaf in zip(results, found, strict=True):
            result[active] = leaf
        return results

    return program.action(inst, run)


BUILDERS: Final[Builders] = {op: partial(_among_members, kernel) for op, kernel in _KERNELS.items()}


def subgroup_built_ins(index: Dense, cohort: int) -> dict[str, list[Lane]]:
    """For lanes that have these numbers in their cohort."""
    own = _ONE << (index % _SIZE).astype(np.uint32)
    below = own - _ONE
    return {
        "SubgroupSize": [_SIZE],
        "NumSubgroups": [-(-cohort // _SIZE)],
        "SubgroupId": [index // _SIZE],
        "SubgroupLocalInvocationId": [index % _SIZE],
        "SubgroupEqMask": [own],
        "SubgroupLtMask": [below],
        "SubgroupLeMask": [below | own],
        "SubgroupGtMask": [~(below | own)],
        "SubgroupGeMask": [~below],
    }
