"""Each preshader instruction has the value that the format gives it, on the host and folded into its shader."""

import math

import pytest

import shadeloom
from tests.effects import building as b
from tests.effects.building import FLOAT4, Type, words
from tools.oracles.jobs import Buffer, Draw, Slot

TABLE = Type(b.FLOAT, b.VECTOR, 1, 4, elements=2)
# The preshader's own registers: A is v0 to v3, B is v4 to v7, and Table is v8 to v15.
INPUTS = [("A", b.FLOATS, 0, 1, FLOAT4), ("B", b.FLOATS, 1, 1, FLOAT4), ("Table", b.FLOATS, 2, 2, TABLE)]
A, B = (0.5, -0.25, 0.0, 1.0), (4.0, -16.0, 0.0, 0.6)
LITERALS = (10, 20, 30, 40, 50, 60, 70, 80, 1e30)
PI = math.pi

CASES = {
    "mov.3 c1 v0": (0, 0.5, -0.25, 0),
    "mov.4 c0 v2": (0, 1, 4, -16),
    "neg.4 c0 v0": (-0.5, 0.25, 0, -1),
    "rcp.3 c0 v4": (0.25, -0.0625, math.inf, 0),
    "frc.4 c0 v0": (0.5, 0.75, 0, 0),
    "exp.3 c0 v4": (16, 2**-16, 1, 0),
    "log.3 c0 v4": (2, 4, 0, 0),
    "rsq.3 c0 v4": (0.5, 0.25, math.inf, 0),
    "sin.1 c0 v0; cos.1 c1 v0": (0.4794255, 0.8775826, 0, 0),
    "asin.1 c0 v0; acos.1 c1 v0; atan.1 c2 v3; atan2.1 c3 v3 v2": (PI / 6, PI / 3, PI / 4, PI / 2),
    "min.2 c0 v0 v4; max.2 c2 v0 v4": (0.5, -16, 4, -0.25),
    "lt.4 c0 v0 v4": (1, 0, 0, 0),
    "ge.4 c0 v0 v4": (0, 1, 1, 1),
    "add.4* c0 v3 l0": (11, 21, 31, 41),
    "mul.2 c0 v0 v4; div.2 c2 v4 v0": (2, 4, 8, 64),
    "cmp.4 c0 v0 l0 l4": (10, 60, 30, 40),
    "mov.4 c0 l0; dot.3 c1 v0 l0; dot.1 c3 v0 l0": (10, 0, 30, 5),
    "mov.4 c0 l0; dotswiz.1 c0 v0 v3 v4 l2 l1 l0; dotswiz.1 c2 v3 v3 v3 v3 l0 l1 l2 l3": (75, 20, 100, 40),
    "mov.4 r0 l0; add.3 r1 r0 r0; mov.4 c0 r0": (10, 20, 40, 60),
    "mov.1 c0 v4; mul.1 c1 c0 c0; mov.1 c2 r9": (4, 16, 0, 0),
    "mov.2 c0 v9[v7]; mov.1 c2 v8[v2]; neg.1 r0 v3; mov.1 c3 v8[r0]": (6, 7, 1, 4),
    "mov.1 c0 v8[v4]; mov.1 c1 v8[v5]; mul.1 r0 v3 l8; mov.1 c2 v8[r0]": (0, 0, 0, 0),
    "mov.2 c0 l1[v3]; mov.1 c2 l0[v4]; mov.1 c3 l0[v5]": (60, 70, 0, 0),
}

# mov r0, c1; rep i0; add r0, r0, c0; endrep; if b1; mov r0, -r0; endif; mov oC0, r0
COUNTING = words(
    *(0x02000001, 0x800F0000, 0xA0E40001, 0x01000026, 0xF0E40000, 0x03000002, 0x800F0000, 0x80E40000, 0xA0E40000, 0x27),
    *(0x01000028, 0xE0E40801, 0x02000001, 0x800F0000, 0x81E40000, 0x2B, 0x02000001, 0x800F0800, 0x80E40000),
)
COVER = """#version 450
void main() { gl_Position = vec4(4 * (gl_VertexIndex & 1) - 1, 4 * (gl_VertexIndex >> 1) - 1, 0, 1); }
"""


def load(code, constants=(), shader=b.SHOW_C0):
    fx = b.Effect()
    fx.parameter("A", FLOAT4, words(*A))
    fx.parameter("B", FLOAT4, words(*B))
    fx.parameter("Table", TABLE, words(*map(float, range(1, 9))))
    pre = b.preshader(code, INPUTS, LITERALS, version=0x46580201)
    fx.technique("T", [("P", [b.pixel_state(b.pixel_shader(constants, pre, shader))])])
    return shadeloom.load_effect(bytes(fx))


def drawn(lavapipe, shader):
    out = shader.compile("spirv")
    blocks = out.reflection.blocks.values()
    resources = {Slot(block.set, block.binding): Buffer(block.default_bytes, "uniform") for block in blocks}
    stages = {"vert": shadeloom.compile(COVER, stage="vert").code, "frag": out.code}
    return lavapipe.run(Draw(stages=stages, resources=resources, size=(1, 1))).pixels


@pytest.mark.parametrize("code", CASES)
def test_on_the_host(code):
    assert load(code).registers(0) == {"c0": pytest.approx(CASES[code], rel=1e-6)}


@pytest.mark.parametrize("code", CASES)
def test_folded(code, lavapipe):
    assert drawn(lavapipe, load(code).shaders[0]) == pytest.approx(CASES[code], rel=1e-3)


def test_integer_and_bool_outputs_beside_a_parameter_that_both_read(lavapipe):
    effect = load("mul.1 i0 v4 v7; lt.1 b4 v5 v6; mov.4 c0 v0", [("A", b.FLOATS, 1, 1, FLOAT4)], COUNTING)
    assert effect.registers(0) == {"c0": A, "c1": A, "i0": (2, 0, 0, 0), "b1": (True,)}
    assert drawn(lavapipe, effect.shaders[0]) == [-3 * number for number in A]


@pytest.mark.parametrize(
    ("code", "constant", "home", "expected"),
    [
        ("add.4 c0 v0 v4", ("A", b.FLOATS, 1, 1, FLOAT4), "PixelConstants", (6, 9, 12, 15)),
        ("mov.4 c0 v0; mov.1 c0 v1", ("A", b.FLOATS, 1, 1, FLOAT4), "PixelConstants", (3, 4, 6, 8)),
        ("mov.4 c0 v0[v0]", ("A", b.FLOATS, 1, 1, FLOAT4), "PixelPreshader", (5, 7, 9, 11)),
        ("mov.4 c0 v12", ("Table", b.FLOATS, 1, 1, TABLE), "PixelPreshader", (60, 80, 100, 120)),
    ],
)
def test_a_parameter_that_both_read_is_set_once(code, constant, home, expected):
    shader = load(code, [constant], words(0x03000002, 0x800F0800, 0xA0E40000, 0xA0E40001)).shaders[0]  # c0 + c1
    blocks = shader.reflection.blocks
    assert [name for name in blocks if constant[0] in [member.name for member in blocks[name].members]] == [home]
    values = {"A": (1, 2, 3, 4), "B": (4, 5, 6, 7), "Table": [(10, 20, 30, 40), (50, 60, 70, 80)]}
    assert tuple(shader.render(1, 1, uniforms=values)[0, 0]) == expected


def test_bytecode_has_the_reflection_of_the_unfolded_shader():
    blocks = load("mov.4 c0 v0").shaders[0].compile("d3d9").reflection.blocks
    assert {name: [member.register for member in blocks[name].members] for name in blocks} == {"PixelConstants": ["c0"]}


def test_the_host_survives_any_number():
    code = "; ".join(f"{name}.4 c0 v0" for name in "rcp frc exp log rsq sin cos asin acos atan".split())
    effect = load(f"{code}; div.4 c0 v0 v4; mov.4 i0 v0; mov.1 c0 v8[v0]; mov.1 c1 v8[v2]")
    registers = effect.registers(0, {"A": (math.inf, -math.inf, math.nan, 1e38), "B": (0, 0, 0, 0)})
    assert registers["i0"] == (2**31 - 1, -(2**31), 0, 2**31 - 1) and registers["c0"][3] == math.inf


@pytest.mark.parametrize("code", ["mov.5 c0 v0", "add.1 c0 v0", "mov.1 v0 v1", "mov.2 c0 l8", "mov.1 c99999999 v0"])
def test_wrong_instructions_are_located(code):
    with pytest.raises(shadeloom.CompileError, match=r"byte \d+ \(the preshader of the shader 'T.P'\)"):
        load(code)
