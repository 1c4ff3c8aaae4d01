"""Rewrites what SPIR-V has no instruction for. Most functions have none of it, so one cheap survey comes first.

In SPIR-V a struct with a layout and one without are different types, and a load gives exactly what is pointed to.
After this pass so does the IR's, and a copy to or from the plain type follows. The IR's validator would refuse that.
"""

from __future__ import annotations

from typing import Final, final

from shadeloom.ir import ops
from shadeloom.ir.builder import Builder, pointee_of
from shadeloom.ir.module import CLASSIC_STAGES, Function, Inst, Module, Region, Stage
from shadeloom.ir.op import BY_NAME, Op
from shadeloom.passes.matrices import COMPONENTWISE_OPS, split_columns
from shadeloom.passes.recast import Recasts
from shadeloom.passes.rewrite import Rule, rewrite
from shadeloom.passes.same import Comparisons
from shadeloom.spirv.writer.binary import Binary
from shadeloom.types.constants import constant
from shadeloom.types.core import HAS_NARROW, HAS_REFERENCE, Kind, Space, Struct, Type, Value, without_arrays
from shadeloom.types.decorations import IN_HEAP, MEMORY_MODEL_FLAGS, PER_PRIMITIVE, UNINTERPOLATED, UNSET

# When an op has to be lowered.
_NEVER: Final = 0
_ON_MATRICES: Final = 1
_ON_LAYOUTS: Final = 2
_ON_SCALARS: Final = 3
_ON_UNSIGNED: Final = 4
_ON_FAR_EXITS: Final = 5
_ALWAYS: Final = 6
_IN_A_FEATURE: Final = 7
_ON_NEW_SCOPES: Final = 8

_PATCH_BARRIER: Final = (ops.SCOPE_WORKGROUP, ops.SCOPE_INVOCATION, 0)
_SCALAR_OPS: Final = (ops.DOT, ops.ANY, ops.ALL, ops.EXTRACT_DYNAMIC)


def _conditions() -> list[int]:
    conditions = [_NEVER] * len(BY_NAME)
    for op in COMPONENTWISE_OPS:
        conditions[op.number] = _ON_MATRICES
    for op in _SCALAR_OPS:
        conditions[op.number] = _ON_SCALARS
    conditions[ops.LOAD.number] = conditions[ops.STORE.number] = _ON_LAYOUTS
    conditions[ops.ABS.number] = conditions[ops.SIGN.number] = _ON_UNSIGNED
    conditions[ops.BREAK.number] = conditions[ops.CONTINUE.number] = _ON_FAR_EXITS
    conditions[ops.SAME.number] = _ALWAYS
    for op in BY_NAME.values():
        if op.feature:
            conditions[op.number] = _IN_A_FEATURE
        elif op.name.startswith("atomic_") or op is ops.CONTROL_BARRIER or op is ops.MEMORY_BARRIER:
            conditions[op.number] = _ON_NEW_SCOPES
    return conditions


_CONDITIONS: Final = _conditions()


_FEATURE_CONTENTS: Final = HAS_NARROW | HAS_REFERENCE
_FEATURE_FLAGS: Final = PER_PRIMITIVE | UNINTERPOLATED | MEMORY_MODEL_FLAGS | IN_HEAP


def lower(module: Module, binary: Binary) -> None:
    """This also settles the version of `binary`."""
    survey = _Survey(module.entry_points[0].stage if module.entry_points else Stage.COMP)
    functions: list[Function] = []
    for function in module.functions:
        survey.needs_rules = False
        survey.visit(function.body, None, None)
        if survey.needs_rules:
            functions.append(function)
    if survey.has_features or (module.spirv_version == UNSET and _declares_features(module)):
        from shadeloom.spirv.extended.prepare import prepare

        prepare(binary, module)
        functions = list(module.functions)
    if survey.has_far_exit:
        from shadeloom.passes.exits import lower_exits

        lower_exits(module)
    if functions:
        rules = _rules(module, binary.version)
        for function in functions:
            rewrite(function, rules)


def _declares_features(module: Module) -> bool:
    for entry in module.entry_points:
        if entry.stage not in CLASSIC_STAGES:
            return True
        for mode in entry.modes:
            if mode.endswith("KHR"):
                return True
    for variable in module.variables:
        given = variable.decorations
        if variable.pointee.contents & _FEATURE_CONTENTS or given.flags & _FEATURE_FLAGS or "Subgroup" in given.builtin:
            return True
        block = without_arrays(variable.pointee)
        if isinstance(block, Struct) and block.is_block:
            if variable.space is Space.WORKGROUP:
                return True
            for field in block.fields:
                if field.decorations.flags & _FEATURE_FLAGS:
                    return True
    return len(module.foreign) > 0


def _has_new_scope(inst: Inst, stage: Stage) -> bool:
    """Whether a barrier or an atomic says more than one of plain GLSL can in this stage."""
    literals = inst.literals
    if not literals or (stage is Stage.TESC and literals == _PATCH_BARRIER):
        return False
    scope = literals[0]
    if inst.op is ops.CONTROL_BARRIER:
        if stage is not Stage.COMP or scope != ops.SCOPE_WORKGROUP:
            return True
        scope = literals[1]
    elif literals[1] != literals[-1]:
        return True
    is_plain = scope == ops.SCOPE_DEVICE or (scope == ops.SCOPE_WORKGROUP and stage is Stage.COMP)
    return not is_plain or literals[-1] & ops.MEMORY_MODEL_SEMANTICS != 0


@final
class _Survey:
    def __init__(self, stage: Stage) -> None:
        self.stage = stage
        self.needs_rules = False
        self.has_far_exit = False
        self.has_features = False

    def visit(self, region: Region, breakable: Inst | None, loop: Inst | None) -> None:
        """`breakable` and `loop` are the innermost around the region."""
        for inst in region.insts:
            condition = _CONDITIONS[inst.op.number]
            if condition == _NEVER:
                for inner in inst.regions:
                    self.visit(inner, breakable if inst.op is ops.IF else inst, inst if inst.op is ops.LOOP else loop)
            elif condition == _ON_FAR_EXITS:
                if inst.target is not (breakable if inst.op is ops.BREAK else loop):
                    self.has_far_exit = True
            elif condition >= _IN_A_FEATURE:
                if condition == _IN_A_FEATURE or _has_new_scope(inst, self.stage):
                    self.has_features = True
            elif _holds(condition, inst):
                self.needs_rules = True


def _holds(condition: int, inst: Inst) -> bool:
    first = inst.args[0]
    if condition == _ON_LAYOUTS:
        return _has_own_layout(pointee_of(first))
    if condition == _ON_MATRICES:
        return first.type.columns > 1
    if condition == _ON_SCALARS:
        return first.type.components == 1
    return condition == _ALWAYS or first.type.kind is Kind.UINT


def _has_own_layout(type: Type) -> bool:
    """A matrix has none: its layout is on the member that holds it."""
    return type.plain is not type and type.components == 0


def _rules(module: Module, version: int) -> dict[Op, Rule]:
    layouts = _LayoutCopies(module, version)
    rules: dict[Op, Rule] = {
        ops.LOAD: layouts.load,
        ops.STORE: layouts.store,
        ops.SAME: Comparisons(module).lower,
        ops.ABS: _lower_unsigned,
        ops.SIGN: _lower_unsigned,
    }
    for op in COMPONENTWISE_OPS:
        rules[op] = split_columns
    for op in _SCALAR_OPS:
        rules[op] = _lower_scalar
    return rules


def _lower_scalar(builder: Builder, inst: Inst) -> Value | None:
    """SPIR-V has these only for vectors."""
    first = inst.args[0]
    if not first.type.is_scalar:
        return None
    return builder.binary(ops.MUL, first, inst.args[1]) if inst.op is ops.DOT else first


def _lower_unsigned(builder: Builder, inst: Inst) -> Value | None:
    value = inst.args[0]
    if value.type.kind is not Kind.UINT:
        return None
    return value if inst.op is ops.ABS else builder.binary(ops.MIN, value, constant(value.type, 1))


@final
class _LayoutCopies:
    def __init__(self, module: Module, version: int) -> None:
        self._recasts = Recasts(module)
        self._has_copy_logical = version >= 4

    def load(self, builder: Builder, inst: Inst) -> Value | None:
        stored = pointee_of(inst.args[0])
        if not _has_own_layout(stored):
            return None
        loaded = builder.add(ops.LOAD, stored, inst.args)
        loaded.flags = inst.flags
        loaded.foreign = inst.foreign
        return self._copy(builder, loaded, inst.type)

    def store(self, builder: Builder, inst: Inst) -> Value | None:
        stored = pointee_of(inst.args[0])
        if _has_own_layout(stored):
            inst.args[1] = self._copy(builder, inst.args[1], stored)
        return None

    def _copy(self, builder: Builder, value: Value, type: Type) -> Value:
        if self._has_copy_logical:
            return builder.add(ops.COPY, type, [value])
        return self._recasts.recast(builder, value, type)
