"""Asks what a module's code has, so that a pass with nothing to do can stop before it starts.

Most passes concern something that few shaders have. These walks allocate next to nothing, and cost a small fraction of
setting up rules and rewriting. They remember nothing either, so no pass can leave an answer out of date.
"""

from __future__ import annotations

from collections.abc import Iterable
from typing import TypeVar, final

from shadeloom.ir.module import Inst, Module, Region, Variable
from shadeloom.ir.op import BY_NAME, Op
from shadeloom.types.constants import Constant, ForeignConstant
from shadeloom.types.core import Pointer, Specialized, Type, Value

_Thing = TypeVar("_Thing")


@final
class OpSet:
    """Some of the IR's own ops. It is made once, and tested without hashing."""

    def __init__(self, members: Iterable[Op]) -> None:
        marks = bytearray(len(BY_NAME) + 1)  # the last is for a target's own ops, whose number is -1
        for op in members:
            marks[op.number] = 1
        self._marks = bytes(marks)

    def __contains__(self, op: Op) -> bool:
        return self._marks[op.number] != 0


def has_op(module: Module, wanted: OpSet) -> bool:
    return any(holds_op(function.body, wanted) for function in module.functions)


def holds_op(region: Region, wanted: OpSet) -> bool:
    """At any depth."""
    for inst in region.insts:
        if inst.op in wanted or any(holds_op(inner, wanted) for inner in inst.regions):
            return True
    return False


def find_ops(module: Module, wanted: OpSet) -> list[Inst]:
    """In the order of the functions, and of `walk.instructions`."""
    found: list[Inst] = []
    for function in module.functions:
        _find_ops(function.body, wanted, found)
    return found


def find_ops_in(region: Region, wanted: OpSet) -> list[Inst]:
    found: list[Inst] = []
    _find_ops(region, wanted, found)
    return found


def _find_ops(region: Region, wanted: OpSet, found: list[Inst]) -> None:
    for inst in region.insts:
        if inst.op in wanted:
            found.append(inst)
        for inner in inst.regions:
            _find_ops(inner, wanted, found)


def has_flags(module: Module, flags: int) -> bool:
    """Whether any instruction has any of them."""
    return any(_holds_flags(function.body, flags) for function in module.functions)


def _holds_flags(region: Region, flags: int) -> bool:
    for inst in region.insts:
        if inst.flags & flags or any(_holds_flags(inner, flags) for inner in inst.regions):
            return True
    return False


def contents_of(type: Type) -> int:
    """The bits of `Type.contents`; for a pointer, those of what it points to."""
    return type.pointee.contents if isinstance(type, Pointer) else type.contents


def variables_with(module: Module, contents: int) -> list[Variable]:
    """Those whose types have any of these bits."""
    return [variable for variable in module.variables if variable.pointee.contents & contents]


def has_contents(module: Module, contents: int) -> bool:
    """Whether any variable, parameter, result or operand is or points to something with any of these bits."""
    if any(contents_of(variable.type) & contents for variable in module.variables):
        return True
    for function in module.functions:
        if function.type.contents & contents or any(contents_of(each.type) & contents for each in function.parameters):
            return True
        if _holds_contents(function.body, contents):
            return True
    return False


def _holds_contents(region: Region, contents: int) -> bool:
    for inst in region.insts:
        if contents_of(inst.type) & contents or any(arg.type.contents & contents for arg in inst.args):
            return True
        if any(_holds_contents(inner, contents) for inner in inst.regions):
            return True
    return False


def unusual_constants(module: Module) -> list[tuple[Value, Inst]]:
    """Each operand that is a constant array or struct, or a specialised or foreign constant, with its user."""
    found: list[tuple[Value, Inst]] = []
    for function in module.functions:
        _find_unusual_constants(function.body, found)
    return found


def _find_unusual_constants(region: Region, found: list[tuple[Value, Inst]]) -> None:
    for inst in region.insts:
        for arg in inst.args:
            if not isinstance(arg, Inst) and is_unusual_constant(arg):
                found.append((arg, inst))
        for inner in inst.regions:
            _find_unusual_constants(inner, found)


def is_unusual_constant(value: Value) -> bool:
    if isinstance(value, Constant):
        return not value.numbers
    return isinstance(value, Specialized) or isinstance(value, ForeignConstant)


def repeated(things: list[_Thing]) -> set[_Thing]:
    """Those that are listed more than once."""
    seen: set[_Thing] = set()
    found: set[_Thing] = set()
    for thing in things:
        (found if thing in seen else seen).add(thing)
    return found
