"""Reading, assembling, disassembling and passing through, and what the output and the reflection look like."""

import random
import re
import struct
from pathlib import Path

import pytest

import shadeloom
from shadeloom.api.d3d9 import disassemble
from tests.d3d9.tables import assemble
from tests.support import casefile

HERE = Path(__file__).parent
EXECUTED = casefile.collect(HERE / "execution")
TABLE = """
    float4x4 World c0 3
    float3 Tint c3 1 = 0.5 0.25 1 0
    row_major float2x3 Turn c4 2 = 1 2 3 0  4 5 6 0
    {float power; float3 colors[2]} Light c6 3
    int Count c9 1 = 2 0 0 0
    int Count i2 1 = 2 0 1 0
    bool Fog b1 1 = 1
    float4x4 View c10 2
    sampler2D Maps[2] s1 2
"""
TEXT = """vs_3_0
dcl_position v0
dcl_texcoord1 v3
dcl_2d s2
dcl_position o0
dcl_color1 o1
def c20, 2, 0, 0, 0
m4x3 r0, v0, c0
rep i2
  if b1
    mad r0.xyz, r0, c20.x, c3
  endif
endrep
texldl o1, v3, s2
add o0, r0, c30
"""


def words(*numbers):
    return struct.pack(f"<{len(numbers)}I", *numbers)


def first_error(source, *arguments, **keywords):
    with pytest.raises(shadeloom.CompileError) as caught:
        shadeloom.compile(source, *arguments, **keywords)
    return caught.value.diagnostics[0]


@casefile.parametrize(HERE / "errors")
def test_errors(case):
    with pytest.raises(shadeloom.CompileError) as caught:
        shadeloom.check(case.text, language="d3dasm")
    found = [(each.line, each.message) for each in caught.value.diagnostics]
    expected = [line.split(" ", 1) for line in case.lines_of("errors")]
    assert [line for line, _ in found] == [int(line) for line, _ in expected], found
    assert all(part in message for (_, message), (_, part) in zip(found, expected, strict=True)), found


def test_tokens_are_those_of_the_format():
    text = "vs_3_0\n(!p0.y) add_sat r1.xz, -c3_abs[a0.w].wzyx, c2050\ndef c1, 1, -2, 0.5, -0"
    assert assemble(text) == words(
        *(0xFFFE0300, 0x15000002, 0x80150001, 0xBD551000, 0xAC1B2003, 0xB0FF0000, 0xB0E40802),
        *(0x05000051, 0xA00F0001, 0x3F800000, 0xC0000000, 0x3F000000, 0x80000000, 0x0000FFFF),
    )
    assert assemble("ps.1.4\nmov r0.rgb, c0\n+mul_d2 r0.a, 1-v0, r1_bx2.b") == words(
        *(0xFFFF0104, 0x00000001, 0x80070000, 0xA0E40000, 0x40000005, 0x8F080000, 0x96E40000, 0x84AA0001, 0x0000FFFF)
    )


def test_every_case_comes_back_from_its_disassembly():
    odd_numbers = "ps_2_0\ndef c0, 1.#INF, -1.#IND, nan(0x7f800123), 1e-45\ndef c1, 9.18340949e-041, 0.1, 16777217, 1.f"
    for text in [odd_numbers, *(case.text for case in EXECUTED)]:
        assert assemble(disassemble(assemble(text), "shader")) == assemble(text), text


def test_disassembly_lists_the_table_and_assembles():
    text = shadeloom.compile(assemble(TEXT, TABLE + "float a\\ c40 1"), "d3dasm").code
    assert re.search(r"// c4-c5 +row_major float2x3 Turn\n", text)
    assert "\n        mad r0.xyz, r0, c20.x, c3\n" in text
    assert assemble(text) == assemble(TEXT)


@pytest.mark.parametrize(
    "text",
    [
        "\ufeff; it's a café /*\r\nVS.2.X\r\nMOV R0.XY, C[ A0.X + 3 ].RG; copy\r\nMov oPos, -r0",
        "#define BASE 2\n#define BOTH mov r0.xy, c[BASE + a0.x + 1].xy ; first \\\n mov oPos, -r0\nvs_2_a\nBOTH",
        "// ; \nvs_2_x /* ; */ mov r0.xy, c4[a0.x - 1].xyyy\n#ifdef NO\n;#endif\nnop\n#endif\nmov oPos.xyzw, -r0\n",
    ],
)
def test_spellings(text):
    assert assemble(text) == assemble("vs_2_x\nmov r0.xy, c3[a0.x].xy\nmov oPos, -r0")


def test_includes_and_defines(tmp_path):
    (tmp_path / "names.h").write_text("; what's where\n#define COLOR c5 ; the tint\n")
    text = 'ps_2_0\n#include "names.h"\nmov TARGET, COLOR'
    output = shadeloom.compile(text, "d3d9", include_dirs=[tmp_path], defines={"TARGET": "oC1"})
    assert output.code == assemble("ps_2_0\nmov oC1, c5")


def test_bytecode_is_passed_through_with_its_reflection():
    code = assemble(TEXT, TABLE)
    output = shadeloom.compile(code + b"trailing", "d3d9")
    assert output.code == code
    assert output.reflection.blocks["VertexConstants"].members["Tint"].register == "c3"
    assert shadeloom.compile(code, "d3d9", strip=True).code == assemble(TEXT)
    with pytest.raises(shadeloom.UnsupportedError):
        shadeloom.compile(code, "d3d9", flip_y=True)


@pytest.mark.parametrize("target", ["d3d9", "d3dasm"])
def test_other_sources_cannot_become_direct3d_9(target):
    with pytest.raises(shadeloom.UnsupportedError):
        shadeloom.compile("#version 450\nvoid main() {}", target, stage="frag")


@pytest.mark.parametrize("target", ["spirv", "glsl", "hlsl", "msl", "wgsl"])
def test_constants_are_where_their_registers_are(target):
    reflection = shadeloom.compile(assemble(TEXT, TABLE), target).reflection
    found = [
        (each.source_name, each.register, each.offset) for block in reflection.blocks.values() for each in block.members
    ]
    assert found == [
        *[("World", "c0", 0), ("Tint", "c3", 48), ("Turn", "c4", 64), ("Light", "c6", 96), ("Count", "c9", 144)],
        *[("View", "c10", 160), ("c30", "c30", 480), ("Count", "i2", 32), ("Fog", "b1", 16)],
    ]
    assert reflection.textures["Maps_1"].register == "s2"


def test_types_and_defaults():
    blocks = shadeloom.load(assemble(TEXT, TABLE)).reflection.blocks
    floats = blocks["VertexConstants"]
    sizes = {each.name: each.size for each in floats.members}
    assert (sizes["World"], sizes["View"]) == (48, 64)  # Only the first has lost its tail to another.
    assert floats.members["Turn"].row_major
    assert struct.unpack_from("<3f4x3f4x3f", floats.default_bytes, 48) == (0.5, 0.25, 1, 1, 2, 3, 4, 5, 6)
    assert struct.unpack_from("<i", blocks["VertexIntegers"].default_bytes, 32) == (2,)
    assert struct.unpack_from("<i", blocks["VertexBooleans"].default_bytes, 16) == (1,)


def test_the_code_has_names_and_no_registers():
    code = shadeloom.compile(assemble(TEXT, TABLE), "glsl", fast_math=True).code
    assert "a_position0 * vs.World" in code
    assert "for (int i = 0; i < vs_int.Count; i++)" in code
    assert re.search(r"\* 2\.0 \+ vs\.Tint;", code)
    assert not re.search(r"\b(r0|c20|transform\w+\()", code)


def test_stages_that_are_compiled_apart_fit_together():
    vertex = shadeloom.compile(assemble(TEXT, TABLE), half_pixel=True).reflection
    text = "ps_2_0\ndcl v1\ndcl_2d s2\ntexld r0, v1, s2\nmul oC0, r0, c0"
    pixel = shadeloom.compile(text, alpha_test="less").reflection
    assert vertex.outputs["v_color1"].location == pixel.inputs["v_color1"].location
    resources = [each for stage in (vertex, pixel) for each in (*stage.blocks.values(), *stage.textures.values())]
    assert len({each.name for each in resources}) == len({each.binding for each in resources}) == len(resources) == 8


def test_attributes_without_dcl_have_their_old_meanings():
    inputs = shadeloom.load("vs.1.0\nmov oPos, v0\nmov oT0, v7").reflection.inputs
    assert [(each.semantic, each.location) for each in inputs.values()] == [("POSITION0", 0), ("TEXCOORD0", 7)]


def test_stage_and_entry():
    assert shadeloom.compile("ps_2_0\nmov oC0, c0", "wgsl", stage="frag", entry="tint").entry == "tint"
    assert first_error("ps_2_0\nmov oC0, c0", stage="vert").code == "no-entry-point"


def test_too_much_for_a_device_is_a_warning():
    warnings = shadeloom.check("vs_1_1\n" + "mov oPos, c0\n" * 128 + "mov oPos, c300")
    assert [(each.code, each.line) for each in warnings] == [("d3d9-device-limit", 1), ("d3d9-device-limit", 130)]


@pytest.mark.parametrize(
    ("code", "message"),
    [
        (words(0xFFFF0200, 0x02000001, 0x800F0000), "byte 12: the shader is cut short"),
        (words(0xFFFF0205, 0xFFFF), "byte 0: 0xFFFF0205 is not the version"),
        (words(0xFFFF0200, 0x0009FFFE, 0xFFFF), "byte 4: this comment runs past the end"),
        (words(0xFFFF0200, 0x00000032, 0xFFFF), "byte 4: there is no instruction 50"),
        (words(0xFFFF0200, 0x03000001, 0x800F0000, 0xA0E40000, 0xFFFF), "byte 4: this 'mov' has 2 words"),
        (words(0xFFFF0200, 0x02000001, 0x800F0000, 0xA0E40020, 0xFFFF), "byte 12: ps_2_0 has no register c32"),
    ],
)
def test_damage_is_located(code, message):
    assert first_error(code).message.startswith(message)


def test_a_struct_that_holds_itself():
    code = bytearray(assemble("vs_2_0\nmov oPos, c0", "{float a} S c0 1"))
    start = code.index(struct.pack("<6H", 5, 0, 1, 1, 1, 1))
    members = 12 + struct.unpack_from("<I", code, start + 12)[0]
    struct.pack_into("<I", code, members + 4, start - 12)
    assert "the constant table" in first_error(bytes(code)).message


def test_limits():
    doubling = [f"label l{label}\ncall l{label + 1}\ncall l{label + 1}\nret" for label in range(40)]
    assert first_error("\n".join(["vs_3_0\ncall l0\nret", *doubling, "label l40\nret"])).code == "limit"
    assert first_error("vs_3_0\n" + "if b0\n" * 300 + "endif\n" * 300).code == "limit"


def _mutant(chance, original):
    data = bytearray(original)
    for _ in range(chance.choice([1, 1, 2, 4])):
        at = chance.randrange(len(data) // 4) * 4
        kind = chance.randrange(8)
        if kind < 5:
            data[at + chance.randrange(4)] ^= 1 << chance.randrange(8)
        elif kind == 5:
            data[at : at + 4] = words(chance.choice([0, 1, 0xFFFF, 0x7FFFFFFF, 0xFFFFFFFF]))
        else:
            other = chance.randrange(len(data) // 4) * 4
            data[at : at + 4] = data[other : other + 4]
    return bytes(data[: chance.randrange(len(data))] if chance.random() < 0.05 else data)


def test_damaged_bytecode_is_translated_or_gets_a_located_error(spirv_val):
    chance = random.Random(9)
    originals = [assemble(case.text, case.get("table") and case.get("table").text) for case in EXECUTED]
    originals += [assemble(TEXT, TABLE)] * 20
    outcomes = []
    for number in range(800):
        mutant = _mutant(chance, chance.choice(originals))
        try:
            shader = shadeloom.load(mutant, language="d3d9")
        except shadeloom.CompileError as error:
            outcomes.append(error.diagnostics[0].message)
            continue
        outcomes.append(None)
        assert spirv_val.validate(shader.compile().code, "vulkan1.0") is None, number
        assert assemble(shader.compile("d3dasm").code) == shader.compile("d3d9", strip=True).code, number
    assert 100 < outcomes.count(None) < 700
    assert [message for message in outcomes if message and not re.match(r"byte \d+: ", message)] == []


def test_damaged_assembly_is_translated_or_gets_an_error():
    chance = random.Random(9)
    texts = [re.findall(r"\w+|\W", case.text) for case in EXECUTED]
    pool = [*sorted({piece for text in texts for piece in text}), "9" * 5000, "#", "é", "_", "c99999999999"]
    refused = 0
    for _ in range(300):
        pieces = list(chance.choice(texts))
        pieces[chance.randrange(len(pieces))] = chance.choice(["", *chance.sample(pool, 3)])
        try:
            shadeloom.compile("".join(pieces), "d3d9", language="d3dasm")
        except shadeloom.CompileError:
            refused += 1
    assert 100 < refused < 300
