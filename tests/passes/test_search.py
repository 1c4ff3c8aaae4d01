import shadeloom
from shadeloom.ir import ops
from shadeloom.ir.op import BY_NAME
from shadeloom.passes.search import OpSet, find_ops, has_contents, has_flags, has_op, unusual_constants
from shadeloom.text.intrinsics import intrinsic
from shadeloom.types.core import HAS_64_BITS, HAS_MATRIX, HAS_NARROW
from shadeloom.types.decorations import PRECISE, RELAXED

SOURCE = """#version 450
layout(constant_id = 0) const int count = 2;
layout(location = 0) in float x;
layout(location = 0) out float y;
float deep(float v) {
    for (int i = 0; i < count; i++) {
        if (v > 0.0) {
            precise float product = v * v;
            float pair[2] = float[](1.0, 2.0);
            v = sin(float(double(product) * 3.0lf)) + pair[i];
        }
    }
    return sin(v);
}
void main() { y = deep(x); }
"""


def test_a_set_has_just_its_own_ops():
    for member in BY_NAME.values():
        alone = OpSet([member])
        assert [op for op in (*BY_NAME.values(), intrinsic("f({0})")) if op in alone] == [member]


def test_searches_reach_nested_regions_of_every_function():
    module = shadeloom.load(SOURCE, stage="frag")._module
    assert len(find_ops(module, OpSet([ops.SIN]))) == 2
    assert (has_op(module, OpSet([ops.CONVERT])), has_op(module, OpSet([ops.COS]))) == (True, False)
    assert (has_flags(module, PRECISE), has_flags(module, RELAXED)) == (True, False)
    assert (has_contents(module, HAS_64_BITS), has_contents(module, HAS_MATRIX | HAS_NARROW)) == (True, False)
    assert [value.type.name for value, _ in unusual_constants(module)] == ["int", "float[2]"]
