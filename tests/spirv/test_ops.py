"""Each op that has a signature, on each type that it takes. The driver must compute what the op's fold does."""

import re
import struct

import pytest

from shadeloom.diagnostics import Report, SourceMap
from shadeloom.ir import op as domains
from shadeloom.ir import ops
from shadeloom.ir.builder import Builder
from shadeloom.ir.module import EntryPoint, Function, Module, Stage, Variable
from shadeloom.spirv.writer import spellings, write_spirv
from shadeloom.types.constants import Constant, fit, int_constant, uint_constant
from shadeloom.types.core import (
    BOOL,
    F32,
    I32,
    U32,
    VOID,
    Field,
    Kind,
    Space,
    Struct,
    array,
    matrix,
    vector,
    with_scalar,
)
from shadeloom.types.decorations import Decorations

SIGNED_OPS = [op for op in domains.BY_NAME.values() if op.signature and not op.feature]
NAMED = {
    "bool": BOOL,
    "int": I32,
    "uint": U32,
    "any": I32,
    "void": VOID,
    "vec2": vector(F32, 2),
    "vec4": vector(F32, 4),
}

# For each operand in turn. They are in every op's defined range, but for the exceptions below.
SAMPLES = {
    Kind.FLOAT: [[0.3, 0.7, 0.55, 0.1], [0.6, 0.7, 0.2, 0.4], [0.9, 0.8, 0.75, 0.65]],
    Kind.INT: [[-77, 5, 1000, 0], [3, 5, 9, 2], [7, 6, 11, 4], [4, 4, 4, 4]],
    Kind.UINT: [[0xF0000123, 5, 0, 9], [3, 5, 9, 2], [7, 6, 11, 4]],
    Kind.BOOL: [[1, 0, 1, 0], [1, 1, 0, 0]],
}
OPERANDS = {
    (ops.ACOSH, Kind.FLOAT): [[1.5, 2.0, 3.0, 4.0]],
    (ops.SMOOTHSTEP, Kind.FLOAT): [[0.1, 0.2, 0.3, 0.0], [0.9, 0.8, 0.7, 1.0], [0.4, 0.1, 0.9, 0.5]],
    (ops.REM, Kind.INT): [[77, 5, 1000, 0], [3, 5, 9, 2]],
    (ops.FLOOR_MOD, Kind.INT): [[77, 5, 1000, 0], [3, 5, 9, 2]],
    (ops.INSERT_DYNAMIC, Kind.INT): [[-77, 5, 1000, 0], [3], [2]],
    (ops.EXTRACT_DYNAMIC, Kind.INT): [[-77, 5, 1000, 0], [0]],
    **{
        (op, Kind.FLOAT): [[-2.7, 3.2, 5.6, -0.4], [1.5, 1.5, -2.5, 0.3]]
        for op in (ops.REM, ops.FLOOR_MOD, ops.ABS, ops.SIGN, ops.FLOOR, ops.CEIL, ops.TRUNC, ops.FRACT, ops.MODF_FRACT)
    },
}


def types_of(op):
    scalars = {domains.BOOLS: [BOOL], domains.INTEGERS: [I32, U32], domains.FLOATS: [F32]}
    sizes = {ops.CROSS: [3], ops.SCALE: [4], ops.SPLAT: [4], ops.EXTRACT_DYNAMIC: [4], ops.INSERT_DYNAMIC: [4]}.get(
        op, [1, 4]
    )
    types = [vector(s, size) for bit, group in scalars.items() if op.domain & bit for s in group for size in sizes]
    if op.domain & domains.MATRICES:
        types.append(matrix(F32, 2, 2))
    return types or [VOID]


def signature(op, type):
    """The operands' types, and then the result's."""
    words = re.findall(r"[\w:]+", op.signature)
    given = {"T": type, "S": type.scalar, **NAMED}
    return [with_scalar(type, NAMED[word[2:]]) if word.startswith("T:") else given[word] for word in words]


def build(op, stage):
    """A module that stores each result's bits in a buffer. With it, each result's type and its operands."""
    buffer = Variable("out", Space.STORAGE, Struct("Out", [Field("words", array(U32, 0, 4), 0)], True), Decorations())
    buffer.decorations.set = buffer.decorations.binding = 0
    main = Function("main", VOID, [])
    builder = Builder(main.body)
    calls, words = [], []
    for type in types_of(op):
        *parameters, result = signature(op, type)
        args = []
        for index, parameter in enumerate(parameters):
            numbers = OPERANDS.get((op, parameter.kind), SAMPLES[parameter.kind])[index][: parameter.components]
            args.append(Constant(parameter, [fit(number, parameter.scalar) for number in numbers]))
        calls.append((result, args))
        words += bits_of(builder, builder.add(op, result, list(args)))
    for index, word in enumerate(words):
        builder.store(builder.access(buffer, [int_constant(0), int_constant(index)]), word)
    module = Module()
    module.variables, module.functions, module.entry_points = [buffer], [main], [EntryPoint("main", stage, main)]
    if stage is Stage.COMP:
        module.entry_points[0].workgroup_size = [uint_constant(1)] * 3
    return module, calls


def bits_of(builder, value):
    type = value.type
    if type.is_scalar:
        return [builder.add(ops.BITCAST if type is F32 else ops.CONVERT, U32, [value])]
    count = type.columns if type.is_matrix else type.rows
    return [word for index in range(count) for word in bits_of(builder, builder.extract(value, index))]


def test_no_op_is_refused():
    assert [
        name for name, op in domains.BY_NAME.items() if spellings.SPELLINGS[op.number].form == spellings.REFUSED
    ] == []


@pytest.mark.parametrize("op", SIGNED_OPS, ids=repr)
def test_valid(op, spirv_val):
    for env in ("opengl", "vulkan1.0", "vulkan1.3"):
        code = write_spirv(build(op, Stage.FRAG)[0], Report(SourceMap()), env=env, debug=False)
        assert spirv_val.validate(code, env) is None


@pytest.mark.parametrize("op", [op for op in SIGNED_OPS if op.fold], ids=repr)
def test_value(op, lavapipe):
    module, calls = build(op, Stage.COMP)
    expected = [number for result, args in calls for number in op.fold(result, args, ()).numbers]
    letters = "".join({Kind.FLOAT: "f", Kind.INT: "i"}.get(type.kind, "I") * type.components for type, _ in calls)
    code = write_spirv(module, Report(SourceMap()), env="auto", debug=False)
    computed = struct.unpack("<" + letters, lavapipe.compute(code, bytes(4 * len(letters))))
    assert list(computed) == [pytest.approx(n, abs=1e-3) if isinstance(n, float) else n for n in expected]
