"""Rewrites the uses of inputs and outputs that SPIR-V allows and GLSL does not.

An array whose size GLSL implies is moved element by element. A tessellation control shader indexes the outputs that it
writes by gl_InvocationID itself, and not by a copy of it.
"""

from __future__ import annotations

from typing import Final, final

from shadeloom.glsl.writer.target import Target
from shadeloom.ir import ops
from shadeloom.ir.builder import Builder
from shadeloom.ir.module import Function, Inst, Module, Stage, Variable
from shadeloom.ir.pointers import root_of
from shadeloom.ir.walk import instructions
from shadeloom.passes.by_parts import rules_by_parts
from shadeloom.passes.resources.locations import is_per_vertex
from shadeloom.passes.rewrite import rewrite
from shadeloom.passes.stage_io.uses import find_uses
from shadeloom.passes.stage_io.wrap import builtin_variable
from shadeloom.types.core import I32, Array, Space, Struct, Value, part_count, without_arrays

_MOST_PARTS: Final = 1024  # far past any count of vertices or of locations


def split_whole_arrays(module: Module, target: Target) -> None:
    entry = module.entry_points[0]
    arrays = {each for each in entry.interface if isinstance(each.pointee, Array) and _has_no_value(each, entry.stage)}

    def is_split(address: Value) -> bool:
        if not isinstance(address, Variable) or address not in arrays:
            return False
        if part_count(address.pointee) > _MOST_PARTS:
            target.refuse(address.pos, f"using all of an {address.space} that has more than {_MOST_PARTS:,} elements")
            return False
        return True

    for function in module.functions if arrays else []:
        rewrite(function, rules_by_parts(is_split))


def _has_no_value(variable: Variable, stage: Stage) -> bool:
    element = without_arrays(variable.pointee)
    is_blocks = isinstance(element, Struct) and element.is_block
    return is_blocks or is_per_vertex(variable, stage) or variable.decorations.builtin == "SampleMask"


def index_by_invocation(module: Module, target: Target) -> None:
    """Call once the built-ins have GLSL's types."""
    entry = module.entry_points[0]
    outputs = [each for each in entry.interface if each.space is Space.OUTPUT and is_per_vertex(each, Stage.TESC)]
    copies = _InvocationCopies(module)
    for variable, uses in find_uses(module, outputs).items():
        for use in uses:
            if use.inst.op is not ops.LOAD and not copies.holds(use.indices[0]):
                target.refuse(use.inst.pos, f"writing '{variable.name}' of another vertex than gl_InvocationID")

    def access(builder: Builder, inst: Inst) -> None:
        if inst.args[0] in outputs and copies.holds(inst.args[1]):
            inst.args[1] = builder.load(builtin_variable(module, Space.INPUT, "InvocationId", I32))

    for function in module.functions:
        rewrite(function, {ops.ACCESS: access})


@final
class _InvocationCopies:
    def __init__(self, module: Module) -> None:
        self._sources: dict[Value, list[Value]] = {}  # all that is stored in a variable, or passed to a parameter
        for function in module.functions:
            for inst in instructions(function.body):
                if inst.op is ops.STORE:
                    self._sources.setdefault(root_of(inst.args[0]), []).append(inst.args[1])
                elif inst.op is ops.CALL and isinstance(callee := inst.args[0], Function):
                    for parameter, arg in zip(callee.parameters, inst.args[1:], strict=True):
                        self._sources.setdefault(parameter, []).append(arg)

    def holds(self, index: Value) -> bool:
        """Whether it can only be the invocation's number."""
        seen: set[Value] = set()
        pending = [index]
        while pending:
            value = pending.pop()
            if value in seen or (isinstance(value, Variable) and value.decorations.builtin == "InvocationId"):
                continue
            seen.add(value)
            if isinstance(value, Inst) and value.op in (ops.LOAD, ops.COPY, ops.CONVERT, ops.BITCAST):
                pending.append(value.args[0])
            elif value in self._sources:
                pending += self._sources[value]
            else:
                return False
        return True
