import pytest

from shadeloom.ir.op import BY_NAME
from shadeloom.ir.signatures import Mismatch, result_type
from shadeloom.ir.signatures.dispatch import RULES
from shadeloom.types.constants import int_constant


@pytest.mark.parametrize("op", BY_NAME.values(), ids=str)
def test_every_op_has_a_rule_that_counts_its_operands(op):
    assert op.signature or op in RULES
    with pytest.raises(Mismatch):
        result_type(op, [int_constant(0)] * 9, (0,) * 9, None)
