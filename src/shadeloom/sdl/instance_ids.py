"""Makes OpenGL's vertex and instance numbers the plain indices that SDL has.

`gl_InstanceID` leaves out the draw's first instance, so elsewhere it is read as a difference, which takes an optional
feature of Vulkan and a constant buffer in Direct3D. SDL has neither. It asks that a shader which reads these numbers be
drawn from vertex 0 and instance 0, and then the difference is the index itself.

Before:
    %id = sub (load @gl_InstanceIndex), (load @gl_BaseInstance)
After:
    %id = load @gl_InstanceIndex
"""

from __future__ import annotations

from typing import Final

from shadeloom.ir import ops
from shadeloom.ir.builder import Builder
from shadeloom.ir.module import Inst, Module, Variable
from shadeloom.ir.walk import reached_globals
from shadeloom.passes.prune import remove_dead_code
from shadeloom.passes.rewrite import rewrite
from shadeloom.types.core import Value

_INDICES: Final = {"VertexId": "VertexIndex", "InstanceId": "InstanceIndex"}


def lower_instance_ids(module: Module) -> None:
    entry = module.entry_points[0]
    for variable in entry.interface:
        variable.decorations.builtin = _INDICES.get(variable.decorations.builtin, variable.decorations.builtin)
    bases = {variable for variable in entry.interface if variable.decorations.builtin == "BaseInstance"}
    if not bases:
        return
    for function in module.functions:
        rewrite(function, {ops.SUB: _drop_base})
        remove_dead_code(function)
    unused = bases - reached_globals(entry.function)
    entry.interface = [variable for variable in entry.interface if variable not in unused]
    module.variables = [variable for variable in module.variables if variable not in unused]


def _drop_base(builder: Builder, inst: Inst) -> Value | None:
    return inst.args[0] if [_built_in_read(arg) for arg in inst.args] == ["InstanceIndex", "BaseInstance"] else None


def _built_in_read(value: Value) -> str:
    source = value.args[0] if isinstance(value, Inst) and value.op is ops.LOAD else None
    return source.decorations.builtin if isinstance(source, Variable) else ""
