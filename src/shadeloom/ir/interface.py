"""What a module shows to its host, without its code: the declarations, and which of them each entry point uses.

Reflection is built from this when someone first asks. Every compile makes one, so it is a single plain walk.
"""

from __future__ import annotations

from typing import Final, final

from shadeloom.ir import ops
from shadeloom.ir.module import EntryPoint, Function, Inst, Module, Region, SpecConstant, SpecOp, Variable
from shadeloom.types.constants import Constant
from shadeloom.types.core import HAS_SPECIALIZED_LENGTH, Array, Pointer, Struct, Type, Value

WHOLE: Final = -1  # stands for all the members of a variable


@final
class Usage:
    """The static use of one entry point: all that is named in the functions that it reaches, run or not."""

    def __init__(self, entry: EntryPoint, has_spec_constants: bool) -> None:
        self.name = entry.name
        self.stage = entry.stage
        self.workgroup_size = entry.workgroup_size.copy()
        self.members: dict[Variable, set[int]] = {}  # for each variable in use, the indices of its members in use
        self.specialized: set[Value | Type] = set()  # the values and types in use that a host can still change
        self._has_spec_constants = has_spec_constants
        self._functions: set[Function] = {entry.function}
        self._pending = [entry.function]
        while self._pending:
            self._visit(self._pending.pop().body)
        self._functions.clear()

    def _visit(self, region: Region) -> None:
        for inst in region.insts:
            for arg in inst.args:
                if isinstance(arg, Variable):
                    self._use(arg, inst)
                elif isinstance(arg, Function) and arg not in self._functions:
                    self._functions.add(arg)
                    self._pending.append(arg)
            if self._has_spec_constants:
                self._note_specialized(inst)
            for inner in inst.regions:
                self._visit(inner)

    def _use(self, variable: Variable, inst: Inst) -> None:
        members = self.members.get(variable)
        if members is None:
            members = self.members[variable] = set()
        members.add(_member_index(variable, inst))

    def _note_specialized(self, inst: Inst) -> None:
        for arg in inst.args:
            if isinstance(arg, SpecConstant) or isinstance(arg, SpecOp):
                self.specialized.add(arg)
            type = arg.type
            if isinstance(type, Pointer) and type.pointee.contents & HAS_SPECIALIZED_LENGTH:
                self.specialized.add(type)


def _member_index(variable: Variable, inst: Inst) -> int:
    """The member of a struct, or of an array of structs, that an instruction goes to. Otherwise WHOLE."""
    if inst.op is ops.ARRAY_LENGTH:
        return inst.literals[0]
    if inst.op is not ops.ACCESS:
        return WHOLE
    type = variable.pointee
    position = 1
    while isinstance(type, Array):
        type = type.element
        position += 1
    if not isinstance(type, Struct) or position >= len(inst.args):
        return WHOLE
    index = inst.args[position]
    return index.integer if isinstance(index, Constant) else WHOLE


@final
class Interface:
    """It keeps no function alive."""

    def __init__(self, module: Module) -> None:
        self.variables = module.variables.copy()
        self.spec_constants = module.spec_constants.copy()
        self.usages = [Usage(entry, len(module.spec_constants) > 0) for entry in module.entry_points]
