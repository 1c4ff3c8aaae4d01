"""Makes a variable of each element of an array of textures, samplers or buffers, since WebGPU binds no arrays.

The first element keeps the binding, and the others have none yet. What takes an element by an index that is not
constant is repeated in a switch. No parameter may point at an element.

Before:
    loose @maps: array<texture2D, 2> [binding=3]
    %size = query_size (load (access @maps, %i)), 0
After:
    loose @maps_0: texture2D [binding=3]
    loose @maps_1: texture2D
    switch %i {
      case 0 { store %result, (query_size (load @maps_0), 0) }
      case default { store %result, (query_size (load @maps_1), 0) }
    }
"""

from __future__ import annotations

from typing import Final, final

from shadeloom.ir import ops
from shadeloom.ir.builder import Builder
from shadeloom.ir.module import Inst, Module, Region, Variable
from shadeloom.types.constants import Constant
from shadeloom.types.core import VOID, Array, Pointer, Space, Value
from shadeloom.types.decorations import UNSET

# WebGPU promises 16 textures and as many samplers to a stage. Devices offer a few times that.
MOST_ELEMENTS: Final = 64


def is_resource_array(variable: Variable) -> bool:
    return variable.space in (Space.UNIFORM, Space.STORAGE, Space.LOOSE) and isinstance(variable.pointee, Array)


def split_resource_arrays(module: Module) -> dict[Value, list[Variable]]:
    """Returns the elements of each array."""
    elements: dict[Value, list[Variable]] = {
        each: _elements(each) for each in module.variables if is_resource_array(each)
    }
    if not elements:
        return elements
    module.variables = [element for variable in module.variables for element in elements.get(variable, [variable])]
    for function in module.functions:
        _Splitter(elements).split(function.body)
    return elements


def _elements(array: Variable) -> list[Variable]:
    type = array.pointee
    assert isinstance(type, Array)
    elements: list[Variable] = []
    for index in range(type.length):
        decorations = array.decorations.copy()
        if index:
            decorations.binding = UNSET
        elements.append(Variable(f"{array.name}_{index}", array.space, type.element, decorations, array.pos))
    return elements


@final
class _Splitter:
    """Pointers and handles that come from an array are dropped, and made anew for each instruction that uses one."""

    def __init__(self, elements: dict[Value, list[Variable]]) -> None:
        self.elements = elements
        self.selectors: dict[Value, list[tuple[Value, int]]] = {}  # the indices that each depends on, with the lengths
        self.replaced: dict[Value, Value] = {}

    def split(self, region: Region) -> None:
        builder = Builder(region)
        insts = region.insts
        region.insts = []
        for inst in insts:
            inst.args = [self.replaced.get(arg, arg) for arg in inst.args]
            selectors = [selector for arg in inst.args for selector in self.selectors.get(arg, [])]
            if inst.args and inst.args[0] in self.elements:
                self.selectors[inst] = [(inst.args[1], len(self.elements[inst.args[0]]))]
            elif selectors and (isinstance(inst.type, Pointer) or inst.type.contains_opaque):
                self.selectors[inst] = selectors
            elif selectors:
                builder.pos = inst.pos
                self.replaced[inst] = self._choose(builder, inst, selectors, {})
            else:
                region.insts.append(inst)
                for inner in inst.regions:
                    self.split(inner)

    def _choose(
        self, builder: Builder, inst: Inst, selectors: list[tuple[Value, int]], chosen: dict[Value, int]
    ) -> Value:
        """Run the instruction for the elements that its indices choose, of which some are `chosen` already."""
        unknown = [
            (index, length) for index, length in selectors if not isinstance(index, Constant) and index not in chosen
        ]
        if not unknown:
            return self._copy(builder, inst, chosen)
        index, length = unknown[0]
        result = None if inst.type is VOID else builder.var(inst.type, inst.name or "chosen")
        switch = builder.control(ops.SWITCH, [index], length)
        for number, case in enumerate(switch.regions):
            case.is_default = number == length - 1
            case.labels = () if case.is_default else (number,)
            inside = Builder(case)
            inside.pos = inst.pos
            value = self._choose(inside, inst, selectors, chosen | {index: number})
            if result is not None:
                inside.store(result, value)
            inside.exit(ops.BREAK, switch)
        return switch if result is None else builder.load(result)

    def _copy(self, builder: Builder, inst: Inst, chosen: dict[Value, int]) -> Value:
        if inst.args[0] in self.elements:
            elements, index = self.elements[inst.args[0]], inst.args[1]
            number = index.integer if isinstance(index, Constant) else chosen[index]
            return builder.access(elements[min(max(number, 0), len(elements) - 1)], inst.args[2:])
        args = [
            self._copy(builder, arg, chosen) if isinstance(arg, Inst) and arg in self.selectors else arg
            for arg in inst.args
        ]
        copy = builder.add(inst.op, inst.type, args, inst.literals)
        copy.name, copy.foreign = inst.name, inst.foreign
        return copy
