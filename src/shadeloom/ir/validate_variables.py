"""Checks that each global variable has a type, and an initial value, that its space allows."""

from __future__ import annotations

from typing import Final

from shadeloom.diagnostics import Report
from shadeloom.ir.builder import is_constant
from shadeloom.ir.module import Module, Variable
from shadeloom.ir.signatures.memory import UNSIZED_SPACES
from shadeloom.ir.signatures.operands import is_data
from shadeloom.ir.validate_types import TypeChecker
from shadeloom.types.core import (
    ATOMIC_UINT,
    BUFFER_SPACES,
    HAS_UNSIZED,
    Array,
    Kind,
    Space,
    Struct,
    Type,
    flat_length,
    without_arrays,
)
from shadeloom.types.decorations import UNSET

_INITIALIZED_SPACES: Final = frozenset([Space.PRIVATE, Space.WORKGROUP, Space.OUTPUT, Space.LOOSE])


def check_variables(module: Module, types: TypeChecker, report: Report) -> None:
    for variable in module.variables:
        types.check_type(variable.type, variable.pos)
        types.check_items(variable.decorations.foreign, variable.pos)
        if variable.initializer is not None:
            types.check(variable.initializer, variable.pos)
        problem = _type_problem(variable, types) or _initializer_problem(variable) or _location_problem(variable)
        if problem:
            report.error("ir-invalid", variable.pos, problem)
    _check_counters(module, report)


def _type_problem(variable: Variable, types: TypeChecker) -> str:
    space, type = variable.space, variable.pointee
    inner = without_arrays(type)
    if space is Space.FUNCTION or space is Space.TEXEL or space is Space.PHYSICAL:
        return f"a global variable cannot be in the {space} space"
    if _has_stride(type) and (space in BUFFER_SPACES or type.contains_opaque):
        return "an array of resources has no stride"
    if space in BUFFER_SPACES:
        return _buffer_problem(variable, types)
    if space is Space.COUNTER:
        is_allowed = inner is ATOMIC_UINT and not type.contents & HAS_UNSIZED
    elif space is Space.TILE_IMAGE or inner.kind is Kind.ATTACHMENT:
        is_allowed = space is Space.TILE_IMAGE and inner.kind is Kind.ATTACHMENT
    elif space is Space.LOOSE and type.contains_opaque:
        is_allowed = inner is not ATOMIC_UINT and type.plain is type
    else:
        is_block = isinstance(inner, Struct) and inner.is_block
        if is_block and space is Space.WORKGROUP and inner.plain is not inner:
            return _buffer_problem(variable, types)
        is_allowed = is_data(type) and not (is_block and space is Space.LOOSE)
    return "" if is_allowed else f"the {space} space cannot hold this {type.name}"


def _has_stride(type: Type) -> bool:
    return isinstance(type, Array) and (type.stride != 0 or _has_stride(type.element))


def _buffer_problem(variable: Variable, types: TypeChecker) -> str:
    block = without_arrays(variable.pointee)
    if not isinstance(block, Struct) or not block.is_block:
        return f"the {variable.space} space holds blocks, not {block.name}"
    if variable.space is Space.PUSH_CONSTANT and variable.pointee.kind is Kind.ARRAY:
        return "push constants cannot be an array of blocks"
    if variable.space not in UNSIZED_SPACES and block.contents & HAS_UNSIZED:
        return "only a storage block can end in a runtime-sized array"
    if types.extent(block) is None:
        return f"'{block.name}' needs all its offsets and strides, aligned and with no overlap"
    return ""


def _initializer_problem(variable: Variable) -> str:
    value = variable.initializer
    if value is None:
        return ""
    if variable.space not in _INITIALIZED_SPACES:
        return f"a variable in the {variable.space} space cannot have an initial value"
    if not is_constant(value) or value.type is not variable.pointee:
        return f"the initial value must be a constant {variable.pointee.name}"
    return ""


def _location_problem(variable: Variable) -> str:
    block = without_arrays(variable.pointee)
    if isinstance(block, Struct):
        placed = [field.decorations.location != UNSET for field in block.fields if not field.decorations.builtin]
        if any(placed) and not all(placed):
            return f"either all members of '{block.name}' have a location, or none has"
    return ""


def _check_counters(module: Module, report: Report) -> None:
    placed = [v for v in module.variables if v.space is Space.COUNTER and v.decorations.offset != UNSET]
    if not placed:
        return
    ends: dict[int, int] = {}  # by binding
    for counter in sorted(placed, key=lambda counter: counter.decorations.offset):
        binding, offset = counter.decorations.binding, counter.decorations.offset
        if offset % 4 or offset < ends.get(binding, 0):
            report.error("ir-invalid", counter.pos, "a counter's offset must be a multiple of 4, and overlap no other")
        ends[binding] = offset + 4 * flat_length(counter.pointee)
