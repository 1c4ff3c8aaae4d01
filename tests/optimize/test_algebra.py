"""Every rule must apply to its own pattern. An exact one must give the same bits for awkward operands, by the folds."""

import itertools
import math

import pytest

from shadeloom.ir import ops
from shadeloom.ir.module import Inst, Parameter
from shadeloom.ir.op import BOOLS, FLOATS, INTEGERS
from shadeloom.passes.optimize.algebra import Rule, apply_algebra
from shadeloom.passes.optimize.algebra_table import ROWS
from shadeloom.passes.optimize.values import Values
from shadeloom.types.constants import Constant, constant, to_bits
from shadeloom.types.core import BOOL, F32, I32, U32, matrix, vector

AWKWARD = {
    F32: [0.0, -0.0, 1.0, -2.5, 0.1, 3e38, math.inf, -math.inf, math.nan],
    I32: [0, 1, -1, 7, 2**31 - 1, -(2**31)],
    U32: [0, 1, 7, 2**32 - 1],
    BOOL: [0, 1],
}
DOMAINS = {F32: FLOATS, I32: INTEGERS, U32: INTEGERS, BOOL: BOOLS}
COMPARISONS = (ops.EQ, ops.NE, ops.LT, ops.LE, ops.GT, ops.GE)
TRIALS = [
    (" ".join(row.split()), scalar)
    for row in filter(None, ROWS.splitlines())
    for scalar in AWKWARD
    if Rule(row).domain & DOMAINS[scalar]
]


def build(term, type, names):
    """The pattern as instructions that give a `type`. `names` gains the operands."""
    if term.name in ("a", "b"):
        return names.setdefault(term.name, constant(type, {"a": 4, "b": 3}[term.name]))
    if term.name:
        return names.setdefault(term.name, Parameter(term.name, type))
    if term.op is None:
        return constant(type, term.number)
    types = [type] * len(term.operands)
    if term.op is ops.SELECT:
        types[0] = BOOL
    elif term.op is ops.SCALE:
        type = vector(F32, 2)
        types = [type, F32]
    elif term.op is ops.TRANSPOSE:
        type = types[0] = matrix(F32, 2, 2)
    elif term.op is ops.BITCAST:
        types[0] = U32 if type is not U32 and term.operands[0].op else names["scalar"]
    elif term.op in COMPARISONS:
        types, type = [names["scalar"] if names["scalar"] is not BOOL or not names["is_inner"] else F32] * 2, BOOL
    names["is_inner"] = True
    return Inst(
        term.op, type, [build(each, kind, names) for each, kind in zip(term.operands, types, strict=True)], (), 0
    )


def evaluate(value, given):
    if isinstance(value, Inst):
        return value.op.fold(value.type, [evaluate(arg, given) for arg in value.args], value.literals)
    return value if isinstance(value, Constant) else constant(value.type, given[value])


def bits(value):
    return ["nan" if math.isnan(each) else to_bits(each, value.type.scalar) for each in value.numbers]


def rewritten(inst, *, fast_math):
    return apply_algebra(Values(lambda values, inst: None, fast_math=fast_math, knows_rounding=True), inst)


@pytest.mark.parametrize(("row", "scalar"), TRIALS, ids=str)
def test_rule(row, scalar):
    rule, names = Rule(row), {"scalar": scalar, "is_inner": False}
    before = build(rule.pattern, scalar, names)
    after = rewritten(before, fast_math=not rule.is_exact)
    assert after.type is before.type
    operands = [value for value in names.values() if isinstance(value, Parameter)]
    if rule.is_exact:
        for numbers in itertools.product(*[AWKWARD[operand.type.scalar] for operand in operands]):
            given = dict(zip(operands, numbers, strict=True))
            assert bits(evaluate(after, given)) == bits(evaluate(before, given)), numbers
    else:
        assert rewritten(before, fast_math=False) is None
        given = dict(zip(operands, [1.5, 0.75], strict=False))
        assert evaluate(after, given).numbers == pytest.approx(evaluate(before, given).numbers, rel=1e-6)
