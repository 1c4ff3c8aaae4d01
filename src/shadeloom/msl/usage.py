"""How the code uses its global variables.

Metal has no global variables but constants. Resources are parameters of the entry point, and private and threadgroup
variables are its locals. Any other function takes those that it needs, itself or through calls, as more parameters.
"""

from __future__ import annotations

from typing import Final, final

from shadeloom.ir import ops
from shadeloom.ir.builder import Builder
from shadeloom.ir.module import Function, Module, Region, SpecConstant, Variable
from shadeloom.ir.pointers import root_of
from shadeloom.ir.walk import instructions
from shadeloom.types.constants import Constant
from shadeloom.types.core import VOID, Pointer, Space, Value

BUFFERS: Final = (Space.UNIFORM, Space.STORAGE, Space.PUSH_CONSTANT)


def initialize_in_code(module: Module) -> None:
    """Turn the initial values that no declaration can hold into stores at the start of the entry point."""
    if all(variable.initializer is None for variable in module.variables):
        return
    main = module.entry_points[0].function
    builder = Builder(Region())
    builder.pos = main.pos
    is_shared = False
    for variable in module.variables:
        value = variable.initializer
        is_in_group = variable.space is Space.WORKGROUP
        if value is not None and variable.space is not Space.LOOSE and (is_in_group or not isinstance(value, Constant)):
            builder.store(variable, value)
            variable.initializer = None
            is_shared = is_shared or is_in_group
    if is_shared:
        scope = ops.SCOPE_WORKGROUP
        builder.add(ops.CONTROL_BARRIER, VOID, [], (scope, scope, ops.ACQUIRE_RELEASE | ops.WORKGROUP_MEMORY))
    main.body.insts[:0] = builder.region.insts


@final
class Usage:
    """`functions` must come callees first. All lists are in order of declaration."""

    def __init__(self, module: Module, functions: list[Function]) -> None:
        self.written: set[Value] = set()
        reached: dict[Value, set[Value]] = {}
        for function in functions:
            named = reached[function] = set()
            for inst in instructions(function.body):
                for arg in inst.args:
                    if isinstance(arg, (Variable, SpecConstant)):
                        named.add(arg)
                    elif isinstance(arg, Function):
                        named.update(reached[arg])
                    if isinstance(arg.type, Pointer) and inst.op is not ops.LOAD and inst.op is not ops.ACCESS:
                        self.written.add(root_of(arg))
        used = reached[module.entry_points[0].function]
        self.spec_constants = [constant for constant in module.spec_constants if constant in used]
        self.constants = [variable for variable in module.variables if variable in used and self._is_fixed(variable)]
        passed = [variable for variable in module.variables if variable in used and not self._is_fixed(variable)]
        places: dict[Value, int] = {variable: place for place, variable in enumerate(passed)}
        self.needs: dict[Value, list[Variable]] = {}
        for user, named in reached.items():
            own = sorted([places[value] for value in named if value in places])
            self.needs[user] = [passed[place] for place in own]

    def _is_fixed(self, variable: Variable) -> bool:
        return variable.space is Space.PRIVATE and variable.initializer is not None and variable not in self.written
