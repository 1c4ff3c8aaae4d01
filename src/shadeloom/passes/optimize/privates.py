"""Makes local variables of the private ones that only an entry point's own function uses, and drops the unused.

One with no initial value starts as zero, as it does on most drivers.
An array that is indexed by a variable stays: as a local one it would be filled anew by each invocation.

Before:
    private @sum: float = 0.0
    fn @main() { ... }
After:
    fn @main() {
      %sum = var float
      store %sum, 0.0
      ...
    }
"""

from __future__ import annotations

from shadeloom.ir import ops
from shadeloom.ir.builder import Builder, access_type
from shadeloom.ir.dependencies import named_by
from shadeloom.ir.module import Function, Inst, Module, Region, Variable
from shadeloom.ir.pointers import root_of
from shadeloom.ir.walk import instructions
from shadeloom.passes.optimize.locals import MOST_LEAVES, UNUSUAL_TYPES, has_fixed_indices, is_plain_use
from shadeloom.passes.rewrite import rewrite
from shadeloom.types.constants import zero
from shadeloom.types.core import HAS_ARRAY, Space, Value
from shadeloom.types.decorations import PRECISE, RELAXED, VOLATILE


def localize_privates(module: Module) -> None:
    named = named_by(module.foreign)
    movable = [variable for variable in module.variables if _is_movable(variable) and variable not in named]
    if not movable or not module.entry_points:
        return
    homes = _homes(module, movable)
    moves: dict[Function, list[Variable]] = {}
    for variable in movable:
        home = homes.get(variable)
        if home is not None:
            moves.setdefault(home, []).append(variable)
    for function, variables in moves.items():
        _move(variables, function)
    gone: set[Value] = {variable for variable in movable if variable not in homes or homes[variable] is not None}
    module.variables = [variable for variable in module.variables if variable not in gone]
    for entry in module.entry_points:
        entry.resources = [variable for variable in entry.resources if variable not in gone]


def _is_movable(variable: Variable) -> bool:
    is_unusual = variable.decorations.flags & VOLATILE or variable.pointee.contents & UNUSUAL_TYPES
    is_small = variable.pointee.locations <= MOST_LEAVES
    return variable.space is Space.PRIVATE and is_small and not is_unusual and not variable.decorations.foreign


def _homes(module: Module, movable: list[Variable]) -> dict[Value, Function | None]:
    """For each variable that is used, the function that can take it over, or None if it must stay."""
    code = {function: instructions(function.body) for function in module.functions}
    called = {inst.args[0] for insts in code.values() for inst in insts if inst.op is ops.CALL}
    entries = {entry.function for entry in module.entry_points}
    wanted: set[Value] = set(movable)
    homes: dict[Value, Function | None] = {}
    for function, insts in code.items():
        runs_once = function in entries and function not in called
        for inst in insts:
            for arg in inst.args:
                root = root_of(arg)
                if isinstance(root, Variable) and root in wanted:
                    is_table = (
                        inst.op is ops.ACCESS and root.pointee.contents & HAS_ARRAY and not has_fixed_indices(inst)
                    )
                    can_move = runs_once and is_plain_use(inst) and not is_table
                    homes[root] = function if can_move and homes.get(root, function) is function else None
    return homes


def _move(variables: list[Variable], function: Function) -> None:
    builder = Builder(Region())
    replaced: dict[Value, Value] = {}
    for variable in variables:
        builder.pos = variable.pos
        local = replaced[variable] = builder.var(variable.pointee, variable.name)
        local.flags = variable.decorations.flags & (RELAXED | PRECISE)
        builder.store(local, variable.initializer or zero(variable.pointee))
    rewrite(function, {ops.ACCESS: _retype}, replaced)
    function.body.insts = builder.region.insts + function.body.insts


def _retype(builder: Builder, access: Inst) -> Value | None:
    access.type = access_type(access.args)
    return None
