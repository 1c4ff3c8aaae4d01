"""Subgroup operations as Metal's SIMD-group and quad-group functions."""

from __future__ import annotations

from typing import Final

from shadeloom.ir import ops
from shadeloom.ir.builder import Builder
from shadeloom.ir.module import Inst, Module, Stage
from shadeloom.ir.op import CONVERGENT
from shadeloom.msl.versions import Version
from shadeloom.passes.polyfills.subgroups import simplify_subgroups
from shadeloom.passes.polyfills.terms import Term
from shadeloom.passes.rewrite import rewrite
from shadeloom.text.intrinsics import intrinsic
from shadeloom.types.core import Value

# By op: a template for each value of its literal. These are in MSL 2.0, and the rest in 2.1.
_SHUFFLES: Final = {
    ops.SUBGROUP_BROADCAST: ["simd_broadcast({0}, {1})"],
    ops.SUBGROUP_SHUFFLE: ["simd_shuffle({0}, {1})"],
    ops.SUBGROUP_SHUFFLE_XOR: ["simd_shuffle_xor({0}, {1})"],
    ops.SUBGROUP_SHUFFLE_UP: ["simd_shuffle_up({0}, {1})"],
    ops.SUBGROUP_SHUFFLE_DOWN: ["simd_shuffle_down({0}, {1})"],
    ops.QUAD_BROADCAST: ["quad_broadcast({0}, {1})"],
    ops.QUAD_SWAP: ["quad_shuffle_xor({0}, 1u)", "quad_shuffle_xor({0}, 2u)", "quad_shuffle_xor({0}, 3u)"],
}
_CALLS: Final = _SHUFFLES | {
    ops.SUBGROUP_ELECT: ["simd_is_first()"],
    ops.SUBGROUP_BROADCAST_FIRST: ["simd_broadcast_first({0})"],
    ops.SUBGROUP_BALLOT: ["uint4(as_type<uint2>(simd_vote::vote_t(simd_ballot({0}))), 0u, 0u)"],
    ops.SUBGROUP_ADD: ["simd_sum({0})", "simd_prefix_inclusive_sum({0})", "simd_prefix_exclusive_sum({0})"],
    ops.SUBGROUP_MUL: ["simd_product({0})", "simd_prefix_inclusive_product({0})", "simd_prefix_exclusive_product({0})"],
    ops.SUBGROUP_MIN: ["simd_min({0})"],
    ops.SUBGROUP_MAX: ["simd_max({0})"],
    ops.SUBGROUP_AND: ["simd_and({0})"],
    ops.SUBGROUP_OR: ["simd_or({0})"],
    ops.SUBGROUP_XOR: ["simd_xor({0})"],
    ops.QUAD_ALL: ["quad_all({0})"],
    ops.QUAD_ANY: ["quad_any({0})"],
}


def lower_subgroups(module: Module, version: Version) -> None:
    ballots = simplify_subgroups(module)
    is_fragment = module.entry_points[0].stage is Stage.FRAG

    def spell(builder: Builder, inst: Inst) -> Value:
        if is_fragment:
            version.need("2.2", inst.pos, "subgroup operations in fragment shaders")
        elif inst.op not in _SHUFFLES:
            version.need("2.1", inst.pos, "subgroup operations but shuffles")
        template = _CALLS[inst.op][inst.literals[0] if inst.literals else 0]
        result = Term(builder, builder.add(intrinsic(template, CONVERGENT), inst.type, inst.args))
        if inst.op is ops.SUBGROUP_BALLOT:  # Metal leaves the bits beyond the SIMD-group undefined
            result &= ballots.below(ballots.size(builder))
        return result.named(inst.name).value

    for function in module.functions:
        rewrite(function, dict.fromkeys(_CALLS, spell))
