"""Finds which `features` a module uses, so that a writer can refuse those that its target lacks, by name.

Stages, built-in variables, execution modes and the plain number types are left to each writer.
"""

from __future__ import annotations

from collections.abc import Collection
from typing import Final

from shadeloom.diagnostics import Report
from shadeloom.ir import features, ops
from shadeloom.ir.dependencies import Node, unseen_dependencies
from shadeloom.ir.module import Inst, Module, Variable
from shadeloom.ir.op import BY_NAME, WRITES
from shadeloom.ir.specialized_types import specialized_types
from shadeloom.ir.walk import instructions
from shadeloom.types.core import (
    HAS_COOPERATIVE_MATRIX,
    HAS_ENCODED_FLOAT,
    HAS_LONG_VECTOR,
    HAS_RAY_QUERY,
    HAS_REFERENCE,
    Kind,
    Pointer,
    Reference,
    Space,
    Struct,
    Type,
    Value,
    without_arrays,
)
from shadeloom.types.decorations import IN_HEAP, MEMORY_MODEL_FLAGS, PER_PRIMITIVE, UNINTERPOLATED

_BY_CONTENTS: Final = {
    HAS_REFERENCE: features.BUFFER_REFERENCES,
    HAS_RAY_QUERY: features.RAY_QUERIES,
    HAS_COOPERATIVE_MATRIX: features.COOPERATIVE_MATRICES,
    HAS_LONG_VECTOR: features.LONG_VECTORS,
    HAS_ENCODED_FLOAT: features.ENCODED_FLOATS,
}
_UNCOMMON_CONTENTS: Final = sum(_BY_CONTENTS)
_BY_KIND: Final = {Kind.ACCELERATION_STRUCTURE: features.ACCELERATION_STRUCTURES, Kind.ATTACHMENT: features.TILE_IMAGES}
_BY_FLAGS: Final = {
    PER_PRIMITIVE: features.MESH_SHADING,
    UNINTERPOLATED: features.BARYCENTRICS,
    MEMORY_MODEL_FLAGS: features.MEMORY_MODEL,
    IN_HEAP: features.DESCRIPTOR_HEAPS,
}
_UNCOMMON_FLAGS: Final = sum(_BY_FLAGS)
_BY_OPTION: Final = {
    ops.SPARSE: features.SPARSE_TEXTURES,
    ops.WITH_MIN_LOD: features.LEVEL_CLAMPS,
    ops.VARIABLE_OFFSET: features.VARIABLE_OFFSETS,
}
_UNCOMMON_OPTIONS: Final = sum(_BY_OPTION)
_LOOKUPS: Final = (ops.SAMPLE, ops.GATHER, ops.FETCH, ops.IMAGE_LOAD)
_ATOMIC_ARITHMETIC: Final = frozenset([ops.ATOMIC_ADD, ops.ATOMIC_MIN, ops.ATOMIC_MAX])

# The ops whose literals are scopes and then memory semantics, each with its count of scopes.
SCOPE_COUNTS: Final = {
    **{op: 1 for name, op in BY_NAME.items() if name.startswith("atomic_")},
    ops.MEMORY_BARRIER: 1,
    ops.CONTROL_BARRIER: 2,
    ops.BARRIER_ARRIVE: 2,
    ops.BARRIER_WAIT: 2,
}


def refuse_features(module: Module, report: Report, target: str, supported: Collection[str] = ()) -> None:
    """Raises UnsupportedError if the module uses any feature but the `supported` ones."""
    lacking = [(feature, pos) for feature, pos in features_used(module).items() if feature not in supported]
    for feature, pos in lacking:
        refusal = report.unsupported("unsupported-feature", pos, f"this release cannot write {feature} as {target}")
        refusal.hint("the target 'spirv' has every feature")
    if lacking:
        report.finish()


def features_used(module: Module) -> dict[str, int]:
    """Each with the position of its first use."""
    found: dict[str, int] = {}
    for constant in module.spec_constants:
        _note_type(found, constant.type, constant.pos)
    for variable in module.variables:
        _note_variable(found, variable)
    for function in module.functions:
        for parameter in function.parameters:
            _note_type(found, parameter.type, function.pos)
            _note_flags(found, parameter.flags, function.pos)
        for inst in instructions(function.body):
            _note_instruction(found, inst)
    for type, pos in specialized_types(module).items():
        _note_type(found, type, pos)
    return found


def needs_memory_model(inst: Inst) -> bool:
    """Whether a barrier or an atomic has a scope or semantics that only Vulkan's memory model knows."""
    scopes = SCOPE_COUNTS.get(inst.op, 0)
    for index, literal in enumerate(inst.literals if scopes else ()):
        if literal > ops.SCOPE_INVOCATION if index < scopes else literal & ops.MEMORY_MODEL_SEMANTICS != 0:
            return True
    return False


def _note_variable(found: dict[str, int], variable: Variable) -> None:
    _note_type(found, variable.pointee, variable.pos)
    _note_flags(found, variable.decorations.flags, variable.pos)
    element = without_arrays(variable.pointee)
    if not element.components and element.kind in _BY_KIND:
        found.setdefault(_BY_KIND[element.kind], variable.pos)
    if isinstance(element, Struct):
        for field in element.fields:
            _note_flags(found, field.decorations.flags, variable.pos)
        if variable.space is Space.WORKGROUP and element.plain is not element:
            found.setdefault(features.SHARED_BLOCKS, variable.pos)


def _note_instruction(found: dict[str, int], inst: Inst) -> None:
    op = inst.op
    if op.feature:
        found.setdefault(op.feature, inst.pos)
    _note_type(found, inst.type, inst.pos)
    for arg in inst.args:
        if not isinstance(arg, Inst):
            _note_type(found, arg.type, inst.pos)
    if op in _LOOKUPS and inst.literals[0] & _UNCOMMON_OPTIONS:
        for option, feature in _BY_OPTION.items():
            if inst.literals[0] & option:
                found.setdefault(feature, inst.pos)
    elif op.effects & WRITES and op in SCOPE_COUNTS:
        if needs_memory_model(inst):
            found.setdefault(features.MEMORY_MODEL, inst.pos)
        if op in _ATOMIC_ARITHMETIC and inst.type.kind is Kind.FLOAT:
            found.setdefault(features.FLOAT_ATOMICS, inst.pos)


def _note_type(found: dict[str, int], type: Type, pos: int) -> None:
    contents = type.pointee.contents if isinstance(type, Pointer) else type.contents
    if contents & _UNCOMMON_CONTENTS:
        for bit, feature in _BY_CONTENTS.items():
            if contents & bit:
                found.setdefault(feature, pos)


def _note_flags(found: dict[str, int], flags: int, pos: int) -> None:
    if flags & _UNCOMMON_FLAGS:
        for bits, feature in _BY_FLAGS.items():
            if flags & bits:
                found.setdefault(feature, pos)


def references_in(module: Module) -> list[Reference]:
    """Each type of reference that the module's variables and code can lead to."""
    values: list[Value] = [*module.variables, *module.functions]
    for function in module.functions:
        values += function.parameters
        values += instructions(function.body)
    seen: set[Node] = set()
    return [node for value in values for node in unseen_dependencies(value.type, seen) if isinstance(node, Reference)]
