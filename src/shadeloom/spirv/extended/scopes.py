"""Fits barriers and atomics to the scopes that the stage and the API have.

GLSL lets any stage name any scope. SPIR-V has workgroups only where invocations form them, and Vulkan has further
rules. To order more memory, or for more invocations, is always right, so such a memory scope is widened. To wait for
other invocations than were asked for is not, so such an execution scope is refused.

Before, in a fragment shader:
    memory_barrier #2, #72
After:
    memory_barrier #1, #72
"""

from __future__ import annotations

from typing import Final

from shadeloom.ir import ops
from shadeloom.ir.builder import Builder
from shadeloom.ir.feature_survey import SCOPE_COUNTS
from shadeloom.ir.module import RAY_STAGES, WORKGROUP_STAGES, Inst, Module, Stage
from shadeloom.passes.rewrite import rewrite
from shadeloom.spirv.writer.binary import Binary
from shadeloom.types.core import VOID, Value

FIRST_WITH_SUBGROUPS: Final = 3
_WAITING_STAGES: Final = (*WORKGROUP_STAGES, Stage.TESC)


def join_split_barriers(module: Module) -> None:
    """Validators do not know Vulkan's extension for these, so the second half becomes a whole barrier.

    Before:
        barrier_arrive #2, #2, #release
        barrier_wait #2, #2, #acquire
    After:
        memory_barrier #2, #release
        control_barrier #2, #2, #acquire
    """
    for function in module.functions:
        rewrite(function, {ops.BARRIER_ARRIVE: _arrive, ops.BARRIER_WAIT: _wait})


def _arrive(builder: Builder, inst: Inst) -> Value:
    if inst.literals[2] & ops.ORDERINGS:
        builder.add(ops.MEMORY_BARRIER, VOID, [], inst.literals[1:])
    return inst


def _wait(builder: Builder, inst: Inst) -> Value:
    return builder.add(ops.CONTROL_BARRIER, VOID, [], inst.literals)


def fit_scopes(binary: Binary, module: Module, code: list[Inst]) -> None:
    stages = [entry.stage for entry in module.entry_points]
    for inst in code:
        if inst.op not in SCOPE_COUNTS or not inst.literals:
            continue
        if inst.op is ops.CONTROL_BARRIER and (problem := _waiting_problem(binary, stages, inst.literals[0])):
            binary.pos = inst.pos
            binary.refuse(problem)
        place = SCOPE_COUNTS[inst.op] - 1
        scope, *semantics = inst.literals[place:]
        if len(semantics) > 1:
            semantics[0] = _covering(*semantics)
        if scope != ops.SCOPE_INVOCATION or semantics[0] & ops.ORDERINGS:
            scope = memory_scope(binary, stages, scope)
        inst.literals = (*inst.literals[:place], scope, *semantics)


def memory_scope(binary: Binary, stages: list[Stage], scope: int) -> int:
    """That scope, or a wider one that these stages have."""
    if scope == ops.SCOPE_WORKGROUP:
        allowed = _WAITING_STAGES if binary.states_coherence_on_access else WORKGROUP_STAGES
        is_there = all(stage in allowed for stage in stages)
    elif scope == ops.SCOPE_SHADER_CALL:
        is_there = all(stage in RAY_STAGES for stage in stages)
    elif scope == ops.SCOPE_SUBGROUP:
        is_there = binary.version >= FIRST_WITH_SUBGROUPS
    else:
        is_there = scope != ops.SCOPE_INVOCATION
    if is_there or not binary.vulkan:
        return scope
    return ops.SCOPE_QUEUE_FAMILY if binary.states_coherence_on_access else ops.SCOPE_DEVICE


def _waiting_problem(binary: Binary, stages: list[Stage], scope: int) -> str:
    has_groups = any(stage in _WAITING_STAGES for stage in stages)
    if binary.version < FIRST_WITH_SUBGROUPS and not has_groups:
        return "before SPIR-V 1.3, only compute and tessellation control shaders have barriers that wait"
    if not binary.vulkan or scope == ops.SCOPE_SUBGROUP:
        return ""
    if scope != ops.SCOPE_WORKGROUP:
        return "in Vulkan, a barrier can wait only for a workgroup or a subgroup"
    return "" if has_groups else "this stage has no workgroup to wait for"


def _covering(equal: int, unequal: int) -> int:
    """A compare-exchange that succeeds must order at least what one that fails does, which is at most to acquire."""
    if not unequal & ops.ORDERINGS:
        return equal
    ordering = ops.ACQUIRE_RELEASE if equal & (ops.RELEASE | ops.ACQUIRE_RELEASE) else ops.ACQUIRE
    return (equal | unequal) & ~ops.ORDERINGS | (equal & ops.SEQUENTIAL or ordering)
