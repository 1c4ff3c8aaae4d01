"""Making values, taking them apart and changing their type."""

from __future__ import annotations

from functools import partial
from itertools import chain
from operator import itemgetter
from typing import TYPE_CHECKING, Final

import numpy as np

from shadeloom.ir import ops
from shadeloom.ir.module import Inst
from shadeloom.run.lanes import Lane, Parts, merge, select
from shadeloom.run.machine import Machine, Step
from shadeloom.run.memory import check_index
from shadeloom.run.shapes import DType, dtype_of, span_of
from shadeloom.run.vectors import recast

if TYPE_CHECKING:
    from shadeloom.run.program import Builders, Program


def _undef(program: Program, inst: Inst) -> Step:
    zeros = program.shapes.of(inst.type).zeros
    return program.pure(inst, lambda: zeros)


def _splat(program: Program, inst: Inst) -> Step:
    count = inst.type.components
    return program.pure(inst, lambda value: value * count)


def _extract(program: Program, inst: Inst) -> Step:
    return program.pure(inst, itemgetter(span_of(program.shapes, inst.args[0].type, inst.literals)))


def _insert(program: Program, inst: Inst) -> Step:
    span = span_of(program.shapes, inst.type, inst.literals)
    return program.pure(inst, lambda whole, part: whole[: span.start] + part + whole[span.stop :])


def _extract_dynamic(program: Program, inst: Inst) -> Step:
    zero = dtype_of(inst.type).type(0)

    def extract(machine: Machine, vector: Parts, index: Parts) -> Parts:
        check_index(machine, inst, index[0], len(vector))
        found = zero
        for number, component in enumerate(vector):
            found = select(index[0] == number, component, found)
        return (found,)

    return program.action(inst, extract)


def _insert_dynamic(program: Program, inst: Inst) -> Step:
    def insert(machine: Machine, vector: Parts, part: Parts, index: Parts) -> Parts:
        check_index(machine, inst, index[0], len(vector))
        return tuple([select(index[0] == number, part[0], component) for number, component in enumerate(vector)])

    return program.action(inst, insert)


def _select(condition: Parts, if_true: Parts, if_false: Parts) -> Parts:
    if len(condition) == 1:
        return merge(condition[0], if_true, if_false)
    return tuple(map(select, condition, if_true, if_false))


def _saturate(dtype: DType, x: Lane) -> Lane:
    """A float as an integer. Out of range that is undefined, and what the processor gives differs between machines."""
    limits = np.iinfo(dtype)
    low, high = np.float64(limits.min), np.float64(limits.max + 1)
    if x.min() >= low and x.max() < high:
        return x.astype(dtype)
    within = select(x > low, x.astype(dtype), select(np.isnan(x), dtype.type(0), dtype.type(limits.min)))
    return select(x >= high, dtype.type(limits.max), within)


def _convert(program: Program, inst: Inst) -> Step:
    dtype = dtype_of(inst.type)
    if dtype.kind in "iu" and dtype_of(inst.args[0].type).kind == "f":
        return program.pure(inst, lambda value: tuple([_saturate(dtype, x) for x in value]))
    return program.pure(inst, lambda value: tuple([x.astype(dtype) for x in value]))


BUILDERS: Final[Builders] = {
    ops.UNDEF: _undef,
    ops.COPY: lambda program, inst: program.pure(inst, tuple),
    ops.CONSTRUCT: lambda program, inst: program.pure(inst, lambda *parts: tuple(chain(*parts))),
    ops.SPLAT: _splat,
    ops.EXTRACT: _extract,
    ops.EXTRACT_DYNAMIC: _extract_dynamic,
    ops.INSERT: _insert,
    ops.INSERT_DYNAMIC: _insert_dynamic,
    ops.SWIZZLE: lambda program, inst: program.pure(inst, itemgetter(*inst.literals)),
    ops.SELECT: lambda program, inst: program.pure(inst, _select),
    ops.CONVERT: _convert,
    ops.BITCAST: lambda program, inst: program.pure(inst, partial(recast, dtype_of(inst.type))),
}
