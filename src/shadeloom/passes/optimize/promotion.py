"""Promotes local variables to SSA values: a load gives what was last stored, wherever that is known.

The IR has no phis. Where paths with different values meet, the variable stays their carrier and the next load stays
too. The SPIR-V writer makes phis of those. Stores are left for `dead_code`, but for those that the next overwrites.

Before:
    %v = var vec2
    store %v, %a
    %p = access %v, 1
    store %p, 0.0
    %r = load %v
After:
    %v.1 = var vec2
    %v = insert %a, 0.0, #1
    store %v.1, %v
"""

from __future__ import annotations

from typing import Final, final

from shadeloom.ir import ops
from shadeloom.ir.builder import pointee_of
from shadeloom.ir.module import Inst, Region
from shadeloom.passes.optimize.composites import with_components
from shadeloom.passes.optimize.locals import MOST_LEAVES, path_of
from shadeloom.passes.optimize.values import Values, is_in_sight
from shadeloom.types.constants import zero
from shadeloom.types.core import VOID, Value
from shadeloom.types.decorations import PRECISE, RELAXED

# What a variable holds, if not a value. It has the first while any value would do, and is then read as zero.
_UNSET: Final = Value(VOID)
_UNKNOWN: Final = Value(VOID)


@final
class Promotion:
    """What each promotable variable holds at the point that the walk has reached."""

    def __init__(self, values: Values) -> None:
        self.overwritten: set[Inst] = set()  # stores that nothing can see
        self._values = values
        self._held: dict[Inst, Value] = {}
        self._unread: dict[Inst, tuple[Inst, Region]] = {}  # the last store, while nothing can have seen it

    def declare(self, variable: Inst) -> None:
        self._held[variable] = _UNSET if pointee_of(variable).locations <= MOST_LEAVES else _UNKNOWN

    def save(self, variables: list[Inst]) -> list[Value]:
        return [self._held.get(variable, _UNKNOWN) for variable in variables]

    def restore(self, variables: list[Inst], saved: list[Value]) -> None:
        for index, variable in enumerate(variables):
            self._held[variable] = saved[index]

    def merge(self, variables: list[Inst], saved: list[Value]) -> None:
        """Join the present path with a saved one."""
        for index, variable in enumerate(variables):
            if self._held.get(variable) is not saved[index]:
                self._held[variable] = _UNKNOWN

    def forget(self, variables: list[Inst]) -> None:
        for variable in variables:
            self._held[variable] = _UNKNOWN

    def note_exit(self) -> None:
        """Where an exit leads, any store so far may be read."""
        self._unread = {}

    def load(self, variable: Inst, inst: Inst) -> Value:
        values = self._values
        whole = self._known(variable)
        if whole is None:
            load = values.new(ops.LOAD, pointee_of(variable), [variable])
            load.flags = variable.flags & RELAXED
            whole = self._held[variable] = values.keep(load)
            self._unread.pop(variable, None)
        return whole if inst.args[0] is variable else values.extract(whole, path_of(inst.args[0]))

    def store(self, variable: Inst, inst: Inst) -> None:
        value = inst.args[1]
        if inst.args[0] is not variable or inst.op is ops.STORE_SWIZZLE:
            whole = self._known(variable)
            if whole is None or (isinstance(whole, Inst) and whole.op is ops.LOAD and whole.args[0] is variable):
                self._held[variable] = _UNKNOWN
                self._unread.pop(variable, None)
                self._values.keep(inst)
                return
            self._values.flags = variable.flags & (RELAXED | PRECISE)
            value = self._with_part(whole, inst)
        if self._held.get(variable) is not value:
            self._store_whole(variable, value)

    def _known(self, variable: Inst) -> Value | None:
        held = self._held.get(variable, _UNKNOWN)
        if held is _UNSET:
            return self._values.constant(zero(pointee_of(variable)))
        return held if held is not _UNKNOWN and is_in_sight(held) else None

    def _with_part(self, whole: Value, store: Inst) -> Value:
        values = self._values
        path = path_of(store.args[0])
        part = store.args[1]
        if store.op is ops.STORE_SWIZZLE:
            part = with_components(values, values.extract(whole, path), part, store.literals)
        return values.make(ops.INSERT, whole.type, [whole, part], path) if path else part

    def _store_whole(self, variable: Inst, value: Value) -> None:
        values = self._values
        if isinstance(value, Inst) and not value.name:
            value.name = variable.name
        earlier = self._unread.get(variable)
        if earlier is not None and earlier[1] is values.region:
            self.overwritten.add(earlier[0])
        store = values.keep(Inst(ops.STORE, VOID, [variable, value], (), values.pos))
        self._unread[variable] = (store, values.region)
        self._held[variable] = value
