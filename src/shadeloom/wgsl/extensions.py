"""Subgroup operations and packed dot products, which are optional parts of WGSL."""

from __future__ import annotations

from typing import Final

from shadeloom.ir import ops
from shadeloom.ir.builder import Builder
from shadeloom.ir.module import Inst, Module
from shadeloom.ir.op import CONVERGENT
from shadeloom.passes.polyfills.integer_dots import accumulated, expand_integer_dot
from shadeloom.passes.polyfills.subgroups import simplify_subgroups
from shadeloom.passes.polyfills.terms import Term
from shadeloom.passes.rewrite import rewrite
from shadeloom.text.intrinsics import intrinsic
from shadeloom.types.core import I32, U32, Type, Value

# The ops whose literal chooses the function. `spellings` has the others.
_BY_LITERAL: Final = {
    ops.SUBGROUP_ADD: ["subgroupAdd", "subgroupInclusiveAdd", "subgroupExclusiveAdd"],
    ops.SUBGROUP_MUL: ["subgroupMul", "subgroupInclusiveMul", "subgroupExclusiveMul"],
    ops.QUAD_SWAP: ["quadSwapX", "quadSwapY", "quadSwapDiagonal"],
}
_PACKED_DOTS: Final[dict[Type, str]] = {I32: "dot4I8Packed({0}, {1})", U32: "dot4U8Packed({0}, {1})"}


def lower_subgroups(module: Module) -> None:
    simplify_subgroups(module)
    for function in module.functions:
        rewrite(function, dict.fromkeys(_BY_LITERAL, _choose_function))


def _choose_function(builder: Builder, inst: Inst) -> None:
    inst.op = intrinsic(_BY_LITERAL[inst.op][inst.literals[0]] + "({0})", CONVERGENT)


def lower_integer_dots(module: Module) -> bool:
    """Says whether the code now calls the packed functions."""
    packed: list[Inst] = []

    def lower(builder: Builder, inst: Inst) -> Value:
        type = inst.args[0].type
        if type not in _PACKED_DOTS or inst.args[1].type is not type:
            return expand_integer_dot(builder, inst)
        words = [builder.convert(arg, U32) for arg in inst.args[:2]]
        packed.append(builder.add(intrinsic(_PACKED_DOTS[type]), type, words))
        return accumulated(inst, Term(builder, packed[-1]).convert(inst.type))

    for function in module.functions:
        rewrite(function, {ops.INTEGER_DOT: lower})
    return bool(packed)
