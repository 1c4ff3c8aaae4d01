"""Counts a module's instructions by kind."""

from __future__ import annotations

from typing import Final

from shadeloom.ir import ops
from shadeloom.ir.module import Inst, Module, Region
from shadeloom.ir.op import CONVERGENT, ENDS_REGION
from shadeloom.ir.walk import instructions
from shadeloom.passes.optimize.mentions import is_unprinted

_KINDS: Final = ("arithmetic", "composite", "memory", "texture", "atomic", "barrier", "control", "call", "other")
_OPS_BY_KIND: Final = {
    "composite": "undef copy construct splat extract extract_dynamic insert insert_dynamic swizzle",
    "memory": "var load store store_swizzle access array_length",
    "barrier": "control_barrier memory_barrier",
    "call": "call",
    "other": "foreign",
}


def count_instructions(module: Module) -> dict[str, int]:
    """Every kind has an entry, and the last is their `total`."""
    listed = {name: kind for kind, names in _OPS_BY_KIND.items() for name in names.split()}
    counts = dict.fromkeys(_KINDS, 0)
    for function in module.functions:
        printed = Region()
        printed.insts = [inst for inst in function.body.insts if not is_unprinted(inst)]
        for inst in instructions(printed):
            counts[listed.get(inst.op.name) or _kind_of(inst)] += 1
    counts["total"] = sum(counts.values())
    return counts


def _kind_of(inst: Inst) -> str:
    op = inst.op
    if inst.regions or op.effects & ENDS_REGION:
        return "control"
    if op.name.startswith("atomic_"):
        return "atomic"
    if op is ops.TEXEL_POINTER or (inst.args and inst.args[0].type.contains_opaque):
        return "texture"
    return "arithmetic" if op.fold is not None or (op.effects == CONVERGENT and op.domain) else "other"
