"""The ops that belong to one stage: derivatives, interpolation, helpers, barriers, and emitting vertices.

The lanes of a fragment shader that needs its neighbours come in quads: two pixels of one row, then the two after them.
"""

from __future__ import annotations

from collections.abc import Callable
from typing import TYPE_CHECKING, Final

from shadeloom.ir import ops
from shadeloom.ir.module import Inst, default_of
from shadeloom.run.lanes import Lane, Parts, at_lane, varies
from shadeloom.run.machine import Machine, Step
from shadeloom.run.memory import pointee_of
from shadeloom.run.storage import Place

if TYPE_CHECKING:
    from shadeloom.run.program import Builders, Program

X: Final = 0
Y: Final = 1
_QUAD: Final = 4


def derivative(machine: Machine, value: Lane, axis: int, is_coarse: bool = False) -> Lane:
    if not machine.has_quads or not varies(value):
        return value.dtype.type(0)
    corner, beside, above, opposite = [value[start::_QUAD] for start in range(_QUAD)]
    change = ((beside if axis == X else above) - corner).repeat(_QUAD)
    if not is_coarse:
        near, other = (2, above) if axis == X else (1, beside)
        change[near::_QUAD] = change[3::_QUAD] = opposite - other
    return change


def _deriving(axes: tuple[int, ...], is_coarse: bool) -> Callable[[Program, Inst], Step]:
    def derive(machine: Machine, value: Lane) -> Lane:
        changes = [derivative(machine, value, axis, is_coarse) for axis in axes]
        return changes[0] if len(axes) == 1 else abs(changes[0]) + abs(changes[1])

    return lambda program, inst: program.action(inst, lambda machine, xs: tuple([derive(machine, x) for x in xs]))


def _interpolate(program: Program, inst: Inst) -> Step:
    """A pixel has one sample, at its centre."""
    shape = pointee_of(inst.args[0]).shape(program.shapes)

    def interpolate(machine: Machine, place: Place, offset: Parts = ()) -> Parts:
        centre = place.load(shape, machine.mask)
        if inst.op is not ops.INTERPOLATE_AT_OFFSET:
            return centre
        moved = [x + derivative(machine, x, X) * offset[X] + derivative(machine, x, Y) * offset[Y] for x in centre]
        return tuple([x.astype(centre[0].dtype) for x in moved])

    return program.action(inst, interpolate)


def _nothing(program: Program, inst: Inst) -> Step:
    return lambda machine: None


def _is_helper(machine: Machine) -> Parts:
    return (at_lane(machine.helpers, machine.lanes),)


def _emit(program: Program, inst: Inst) -> Step:
    known = default_of(inst.args[0]) if inst.args else None
    stream = 0 if known is None else known.integer

    def step(machine: Machine) -> None:
        if machine.emit is not None:
            machine.emit(inst.op is ops.EMIT_VERTEX, stream)

    return step


BUILDERS: Final[Builders] = {
    **dict.fromkeys([ops.DDX, ops.DDX_FINE], _deriving((X,), False)),
    **dict.fromkeys([ops.DDY, ops.DDY_FINE], _deriving((Y,), False)),
    **dict.fromkeys([ops.FWIDTH, ops.FWIDTH_FINE], _deriving((X, Y), False)),
    ops.DDX_COARSE: _deriving((X,), True),
    ops.DDY_COARSE: _deriving((Y,), True),
    ops.FWIDTH_COARSE: _deriving((X, Y), True),
    **dict.fromkeys([ops.INTERPOLATE_AT_CENTROID, ops.INTERPOLATE_AT_SAMPLE, ops.INTERPOLATE_AT_OFFSET], _interpolate),
    **dict.fromkeys([ops.CONTROL_BARRIER, ops.MEMORY_BARRIER, ops.BARRIER_ARRIVE, ops.BARRIER_WAIT], _nothing),
    **dict.fromkeys([ops.BEGIN_INTERLOCK, ops.END_INTERLOCK, ops.ASSUME, ops.DEBUG_PRINTF], _nothing),
    ops.DEMOTE: lambda program, inst: Machine.drop_fragments,
    ops.IS_HELPER: lambda program, inst: program.action(inst, _is_helper),
    **dict.fromkeys([ops.EMIT_VERTEX, ops.END_PRIMITIVE], _emit),
}
