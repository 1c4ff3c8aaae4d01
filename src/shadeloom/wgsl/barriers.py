"""Folds memory barriers into control barriers, which are the only ones that WGSL has.

WGSL's barriers make the workgroup wait, and each orders one kind of memory. A fence beside a control barrier becomes
part of it. A fence elsewhere matters on its own only to a shader that talks through atomics or coherent memory. There
it becomes a control barrier if every invocation is sure to reach it, and is otherwise refused. In any other shader it
can only matter at a control barrier, so each of those takes it on.

Before:
    memory_barrier #device, #buffer
    control_barrier #workgroup, #workgroup, #shared
After:
    control_barrier #workgroup, #workgroup, #shared|buffer
"""

from __future__ import annotations

from typing import Final

from shadeloom.diagnostics import Report
from shadeloom.ir import ops
from shadeloom.ir.builder import Builder
from shadeloom.ir.module import Inst, Module, Region, Stage
from shadeloom.ir.walk import instructions
from shadeloom.passes.raw_buffers import ATOMIC_OPS
from shadeloom.passes.rewrite import rewrite
from shadeloom.text.intrinsics import intrinsic
from shadeloom.types.core import VOID, Kind, Space, Struct, Value, without_arrays
from shadeloom.types.decorations import COHERENT, VOLATILE
from shadeloom.wgsl.refusals import lacks

_STORAGE: Final = ops.BUFFER_MEMORY | ops.COUNTER_MEMORY | ops.GLOBAL_MEMORY
# A subgroup's barrier becomes the workgroup's, which `uniformity` refuses unless all of that reaches it.
_WAITING_SCOPES: Final = (ops.SCOPE_WORKGROUP, ops.SCOPE_SUBGROUP)
_CALLS: Final = (
    (ops.WORKGROUP_MEMORY, "workgroupBarrier()"),
    (_STORAGE, "storageBarrier()"),
    (ops.IMAGE_MEMORY, "textureBarrier()"),
)


def fold_memory_barriers(module: Module, report: Report) -> None:
    """Afterwards a control barrier names only the kinds of memory that the module has."""
    for function in module.functions:
        _fold_neighbours(function.body)
    code = [inst for function in module.functions for inst in instructions(function.body)]
    present, coherent = _kinds_of_memory(module)
    watched = present if any(inst.op in ATOMIC_OPS for inst in code) else coherent
    reached_by_all = _reached_by_all(module)
    fenced = 0
    for fence in [inst for inst in code if inst.op is ops.MEMORY_BARRIER]:
        kinds = fence.literals[-1] & ops.MEMORY_KINDS
        fenced |= kinds
        if kinds & watched and fence in reached_by_all:
            _make_control_barrier(fence, kinds & watched, report)
        elif kinds & watched:
            lacks(report, "memory-barrier", fence.pos, "memory barrier that only some invocations may reach")
    for inst in code:
        if inst.op is ops.CONTROL_BARRIER:
            if inst.literals[0] not in _WAITING_SCOPES or module.entry_points[0].stage is not Stage.COMP:
                lacks(report, "subgroups", inst.pos, "barrier but that of a compute shader's workgroup")
            inst.literals = (*inst.literals[:2], (inst.literals[2] | fenced) & present)
    for function in module.functions:
        rewrite(function, {ops.MEMORY_BARRIER: lambda builder, fence: fence})


def _reached_by_all(module: Module) -> set[Inst]:
    """The instructions of a compute shader's entry function that are in no branch, and follow no return."""
    entry = module.entry_points[0]
    found: set[Inst] = set()
    for inst in entry.function.body.insts if entry.stage is Stage.COMP else []:
        if any(each.op is ops.RETURN for region in inst.regions for each in instructions(region)):
            break
        found.add(inst)
    return found


def _make_control_barrier(fence: Inst, kinds: int, report: Report) -> None:
    if fence.literals[0] == ops.SCOPE_DEVICE and kinds != ops.WORKGROUP_MEMORY:
        report.warning("barrier-scope", fence.pos, "in WGSL this barrier orders memory only within the workgroup")
    fence.op = ops.CONTROL_BARRIER
    fence.literals = (ops.SCOPE_WORKGROUP, ops.SCOPE_WORKGROUP, kinds)


def spell_barriers(module: Module) -> None:
    """Each control barrier becomes a call for each kind of memory that it orders."""
    for function in module.functions:
        rewrite(function, {ops.CONTROL_BARRIER: _spell})


def _spell(builder: Builder, barrier: Inst) -> Value:
    for call in [call for kinds, call in _CALLS if barrier.literals[2] & kinds] or ["workgroupBarrier()"]:
        builder.add(intrinsic(call, barrier.op.effects), VOID, [])
    return barrier


def _fold_neighbours(region: Region) -> None:
    """Make each run of barriers that has a control barrier into just its control barriers."""
    kept: list[Inst] = []
    for inst in region.insts:
        if inst.op is ops.MEMORY_BARRIER and kept and kept[-1].op is ops.CONTROL_BARRIER:
            _absorb(kept[-1], inst)
            continue
        while inst.op is ops.CONTROL_BARRIER and kept and kept[-1].op is ops.MEMORY_BARRIER:
            _absorb(inst, kept.pop())
        for inner in inst.regions:
            _fold_neighbours(inner)
        kept.append(inst)
    region.insts = kept


def _absorb(barrier: Inst, fence: Inst) -> None:
    barrier.literals = (*barrier.literals[:2], barrier.literals[2] | fence.literals[-1] & ops.MEMORY_KINDS)


def _kinds_of_memory(module: Module) -> tuple[int, int]:
    """Those that the module has, and those of which some is coherent or volatile."""
    present = coherent = 0
    for variable in module.variables:
        element = without_arrays(variable.pointee)
        kind = ops.IMAGE_MEMORY if element.kind is Kind.IMAGE else 0
        if variable.space is Space.STORAGE or variable.space is Space.WORKGROUP:
            kind = _STORAGE if variable.space is Space.STORAGE else ops.WORKGROUP_MEMORY
        members = [field.decorations for field in element.fields] if isinstance(element, Struct) else []
        present |= kind
        if any(decorations.flags & (COHERENT | VOLATILE) for decorations in [variable.decorations, *members]):
            coherent |= kind
    return present, coherent
