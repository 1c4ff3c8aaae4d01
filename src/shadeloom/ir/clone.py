"""Copies a module, so that a pass or a writer can own the copy.

Types, constants and specialised values never change and are never marked, so the copy shares them. The original is
only read, not even marked: several threads may clone one module at once.
"""

from __future__ import annotations

from typing import final

from shadeloom.ir.module import EntryPoint, Function, Inst, Module, Parameter, Region, Variable
from shadeloom.types.core import Value
from shadeloom.types.foreign import Foreign


def clone(module: Module) -> Module:
    return _Cloner().module(module)


def copy_region(region: Region, copy: Region, copies: dict[Value, Value]) -> None:
    """Append copies of a region's instructions to `copy`. `copies` has the operands to replace, and gains them too."""
    copy.labels = region.labels
    copy.is_default = region.is_default
    for inst in region.insts:
        twin = Inst(inst.op, inst.type, [copies.get(arg, arg) for arg in inst.args], inst.literals, inst.pos)
        twin.flags = inst.flags
        twin.name = inst.name
        twin.foreign = inst.foreign
        copies[inst] = twin
        copy.insts.append(twin)
        if inst.target is not None:
            target = copies[inst.target]
            assert isinstance(target, Inst)
            twin.target = target
        elif inst.regions:
            twin.regions = tuple([Region() for _ in inst.regions])
            for index in range(len(inst.regions)):
                copy_region(inst.regions[index], twin.regions[index], copies)


@final
class _Cloner:
    def __init__(self) -> None:
        self.copies: dict[Value, Value] = {}

    def module(self, module: Module) -> Module:
        copy = Module()
        copy.language = module.language
        copy.version = module.version
        copy.profile = module.profile
        copy.opengl_bindings = module.opengl_bindings
        copy.spirv_version = module.spirv_version
        copy.bytecode = module.bytecode
        copy.is_shadertoy = module.is_shadertoy
        copy.is_optimized = module.is_optimized
        copy.avoided_names = module.avoided_names
        copy.stage = module.stage
        copy.modes = module.modes.copy()
        copy.workgroup_size = module.workgroup_size.copy()
        copy.spec_constants = module.spec_constants.copy()
        copy.variables = [self._variable(variable) for variable in module.variables]
        copy.functions = [self._signature(function) for function in module.functions]
        for index, function in enumerate(module.functions):
            copy_region(function.body, copy.functions[index].body, self.copies)
            if function is module.initializer:
                copy.initializer = copy.functions[index]
        copy.entry_points = [self._entry_point(entry) for entry in module.entry_points]
        copy.foreign = tuple([self._item(item) for item in module.foreign])
        return copy

    def _item(self, item: Foreign) -> Foreign:
        operands = [self.copies.get(each, each) if isinstance(each, Variable) else each for each in item.operands]
        return Foreign(item.name, operands)

    def _variable(self, variable: Variable) -> Variable:
        copy = Variable(variable.name, variable.space, variable.pointee, variable.decorations.copy(), variable.pos)
        copy.initializer = variable.initializer
        self.copies[variable] = copy
        return copy

    def _signature(self, function: Function) -> Function:
        copy = Function(function.name, function.type, [], function.pos)
        copy.flags = function.flags
        copy.foreign = function.foreign
        copy.is_prototype = function.is_prototype
        for parameter in function.parameters:
            copy.parameters.append(Parameter(parameter.name, parameter.type, parameter.flags))
            copy.parameters[-1].foreign = parameter.foreign
            copy.parameters[-1].is_output_only = parameter.is_output_only
            self.copies[parameter] = copy.parameters[-1]
        self.copies[function] = copy
        return copy

    def _entry_point(self, entry: EntryPoint) -> EntryPoint:
        function = self.copies[entry.function]
        assert isinstance(function, Function)
        copy = EntryPoint(entry.name, entry.stage, function)
        copy.interface = self._copies_of(entry.interface)
        copy.resources = self._copies_of(entry.resources)
        copy.foreign = entry.foreign
        copy.modes = entry.modes.copy()
        copy.workgroup_size = entry.workgroup_size.copy()
        return copy

    def _copies_of(self, variables: list[Variable]) -> list[Variable]:
        twins = [self.copies.get(variable) for variable in variables]
        return [twin for twin in twins if isinstance(twin, Variable)]
