"""Every op is run or refused, and those that fold give the same values both ways, for every type of scalar."""

import itertools

import numpy as np
import pytest

import shadeloom
from shadeloom.ir import features, ops
from shadeloom.ir.op import BOOLS, BY_NAME, FLOATS, INTEGERS
from shadeloom.run import arithmetic
from shadeloom.run.program import BUILDERS
from shadeloom.run.shapes import dtype_of
from shadeloom.types.constants import Constant
from shadeloom.types.core import BOOL, F16, F32, F64, I8, I16, I32, I64, U8, U16, U32, U64

pytestmark = pytest.mark.filterwarnings("error")

REFUSED_FEATURES = {
    *(features.BUFFER_REFERENCES, features.MESH_SHADING, features.ACCELERATION_STRUCTURES, features.RAY_TRACING),
    *(features.RAY_QUERIES, features.CLOCKS, features.COOPERATIVE_MATRICES),
    features.TILE_IMAGES,
}
SCALARS = {BOOLS: [BOOL], INTEGERS: [I8, I16, I32, I64, U8, U16, U32, U64], FLOATS: [F16, F32, F64]}


def test_every_op_is_run_or_refused():
    refused = {op for op in BY_NAME.values() if op.feature in REFUSED_FEATURES} | {ops.FOREIGN, ops.FOREIGN_END}
    assert {op.name for op in BY_NAME.values() if op not in BUILDERS} == {op.name for op in refused}


def test_what_cannot_be_run_is_unsupported():
    source = """shadeloom-ir 1
    fn @f() -> uint {
      %x: uint = foreign 3u [OpGroupNonUniformPartitionEXT(_)]
      return %x
    }
    """
    with pytest.raises(shadeloom.UnsupportedError, match="cannot run 'OpGroupNonUniformPartition"):
        shadeloom.load(source).function("f")()


def samples(dtype):
    if dtype.kind == "f":
        return np.array([-7.25, -1, -0.375, 0.5, 1, 1.5, 2.5, 6], dtype)
    if dtype.kind == "b":
        return np.array([False, True])
    limits = np.iinfo(dtype)
    numbers = [0, 1, 3, 37, limits.max, limits.max // 3, limits.min, *([-1, -7] if limits.min else [])]
    return np.array(numbers, dtype)


def result_type(op, scalar):
    result = op.signature.partition("-> ")[2]
    return {"T": scalar, "T:bool": BOOL, "T:int": I32}[result]


@pytest.mark.parametrize("op", sorted((op for op in arithmetic.OPS if op.fold), key=lambda op: op.number), ids=str)
def test_an_op_agrees_with_its_fold(op):
    for scalar in [scalar for domain, scalars in SCALARS.items() if op.domain & domain for scalar in scalars]:
        types = [I32 if "any" in each else scalar for each in op.signature.partition(")")[0].split(",")]
        result, function = result_type(op, scalar), arithmetic.component_function(op, scalar.is_integer)
        rows = list(itertools.product(*[samples(dtype_of(type)) for type in types]))[:: len(types) // 3 * 6 + 1]
        rows = [row for row in rows if op is not ops.SMOOTHSTEP or row[0] < row[1]]  # else undefined
        constants = [[Constant(type, [x.item() + 0]) for type, x in zip(types, row, strict=True)] for row in rows]
        expected = np.array([op.fold(result, each, ()).numbers[0] for each in constants], dtype_of(result))
        with np.errstate(all="ignore"):
            varying = function(*map(np.array, zip(*rows, strict=True)))
            uniform = [function(*row) for row in rows]
            mixed = np.hstack([function(np.array(row[:1]), *row[1:]) for row in rows])
        assert {(type(each), each.dtype) for each in uniform} == {(expected.dtype.type, expected.dtype)}, scalar
        for found in (varying, np.array(uniform), mixed):
            assert found.dtype == expected.dtype, scalar
            if expected.dtype.kind == "f":
                tolerance = 16 * np.finfo(expected.dtype).eps
                np.testing.assert_allclose(found, expected, tolerance, tolerance, err_msg=scalar.name)
            else:
                np.testing.assert_array_equal(found, expected, err_msg=scalar.name)


SUBGROUP = """shadeloom-ir 1
block $Out {{ words: array<uint> }}
block $Out.1 layout_of $Out {{ words: array<uint, stride=4> at 0 }}
storage @out: $Out.1 [binding=0]
input @index: uint [builtin=LocalInvocationIndex]
fn @main() {{
  %i = load @index
  %rest = rem %i, 5u
  %takes_part = ne %rest, 0u
  %odd = eq %rest, 1u
  if %takes_part {{
    %ballot = subgroup_ballot %odd
    %result = {instruction}
    %word: uint = {conversion} %result
    %to = access @out, 0, %i
    store %to, %word
  }}
}}
entry comp main = @main {{
  interface @index
  workgroup_size 40u, 1u, 1u
}}
"""


@pytest.mark.parametrize(
    ("instruction", "expected"),
    [
        ("subgroup_add %i, #0", lambda i, group: sum(group)),
        ("subgroup_add %i, #1", lambda i, group: sum(x for x in group if x <= i)),
        ("subgroup_max %i, #2", lambda i, group: max([x for x in group if x < i], default=0)),
        ("subgroup_min %i, #2", lambda i, group: min([x for x in group if x < i], default=2**32 - 1)),
        ("subgroup_add %i, 4u, #3", lambda i, group: sum(x for x in group if x // 4 == i // 4)),
        ("subgroup_elect", lambda i, group: i == group[0]),
        ("subgroup_broadcast_first %i", lambda i, group: group[0]),
        ("subgroup_broadcast %i, 2u", lambda i, group: i // 32 * 32 + 2),
        ("subgroup_all_equal %i", lambda i, group: False),
        ("extract %ballot, #0", lambda i, group: sum(1 << x % 32 for x in group if x % 5 == 1)),
        ("ballot_count %ballot, #2", lambda i, group: sum(x % 5 == 1 for x in group if x < i)),
        ("ballot_find_msb %ballot", lambda i, group: max(x % 32 for x in group if x % 5 == 1)),
        ("subgroup_inverse_ballot %ballot", lambda i, group: i % 5 == 1),
        ("subgroup_shuffle_xor %i, 3u", lambda i, group: i ^ 3 if i ^ 3 in group else None),
        ("subgroup_shuffle_up %i, 1u", lambda i, group: i - 1 if i - 1 in group else None),
        ("quad_swap %i, #1", lambda i, group: i ^ 2 if i ^ 2 in group else None),
    ],
)
def test_subgroups_hold_the_active_lanes(instruction, expected):
    words = np.zeros(40, np.uint32)
    gives_bool = any(word in instruction for word in ("elect", "equal", "inverse"))
    source = SUBGROUP.format(instruction=instruction, conversion="convert" if gives_bool else "copy")
    shadeloom.load(source).dispatch(2, {"Out": words})
    active = [i for i in range(40) if i % 5]
    wanted = {i: expected(i, [x for x in active if x // 32 == i // 32]) for i in active}
    defined = {i: value for i, value in wanted.items() if value is not None}
    assert {i: words[i] for i in defined} == defined
