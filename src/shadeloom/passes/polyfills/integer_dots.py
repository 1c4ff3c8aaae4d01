"""Computes `integer_dot` with plain arithmetic.

Before:
    %r: int = integer_dot %a, %b
After, where each packs four bytes:
    %products = mul (bytes of %a), (bytes of %b)
    %r = the sum of their components
"""

from __future__ import annotations

from shadeloom.ir import ops
from shadeloom.ir.builder import Builder
from shadeloom.ir.module import Inst
from shadeloom.passes.polyfills.terms import Term, total
from shadeloom.types.constants import Constant
from shadeloom.types.core import U32, Kind, Value, vector


def expand_integer_dot(builder: Builder, inst: Inst) -> Value:
    left, right = (_components(Term(builder, arg)).convert(inst.type) for arg in inst.args[:2])
    products = (left * right).named("products")
    return accumulated(inst, total(ops.ADD, [products[index] for index in range(products.type.rows)]))


def accumulated(inst: Inst, dot: Term) -> Value:
    """The result of an `integer_dot` from the sum of its products: the addend, if any, is added without overflow."""
    if len(inst.args) == 2:
        return dot.value
    addend = Term(dot.builder, inst.args[2])
    if inst.type.kind is Kind.UINT:
        return (addend + dot.apply(ops.MIN, ~addend)).value
    last = inst.type.bit_size - 1
    wrapped = (dot + addend).named("sum")
    overflows = ((dot ^ wrapped) & (addend ^ wrapped)).compare(ops.LT, 0)
    return overflows.choose((addend >> last) ^ ((1 << last) - 1), wrapped).value


def _components(operand: Term) -> Term:
    """Each byte of a scalar moves to the top and back down, which extends its sign if it has one."""
    if operand.type.is_vector:
        return operand
    builder = operand.builder
    raised = Term(builder, builder.splat(operand.convert(U32).value, 4))
    raised = raised << Term(builder, Constant(vector(U32, 4), [24, 16, 8, 0]))
    return raised.convert(operand.type) >> 24
