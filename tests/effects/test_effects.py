"""Reading effects: parameters, states, what wraps them, damage, and the commands."""

import json
import math
import struct
from pathlib import Path

import pytest

import shadeloom
from shadeloom.d3d9.effects.states import state_names
from tests.effects import building as b
from tests.effects.building import FLOAT4, INT1, Type, words
from tests.effects.samples import LIGHTS, MATRIX, SAMPLE


def with_shaders(*shaders, names=None):
    fx = b.Effect()
    for number, shader in enumerate(shaders):
        fx.technique(names[number] if names else f"T{number}", [("P", [b.pixel_state(shader)])])
    return bytes(fx)


def error_of(data, kind=shadeloom.CompileError):
    with pytest.raises(kind) as caught:
        shadeloom.load_effect(data)
    return caught.value.diagnostics[0]


def test_parameters():
    parameters = shadeloom.load_effect(SAMPLE).parameters
    assert [(each.name, str(each.type), each.value) for each in parameters if each.name != "Samplers"] == [
        ("Tint", "float4", [pytest.approx(0.1), 0.25, 0.5, 1.0]),
        ("Turn", "float2x3", [[1, 2, 3], [4, 5, 6]]),
        ("Lights", "struct[2]", [{"at": [1, 2], "inner": {"on": False}}, {"at": [3, 4], "inner": {"on": True}}]),
        ("Choice", "int", -1),
        ("Map", "texture", None),
        ("Looks", "pixelshader[2]", [0, 1]),
    ]
    tint = parameters["Tint"]
    assert (tint.semantic, tint.is_shared, parameters[1].is_shared) == ("COLOR", True, False)
    assert {note.name: note.value for note in tint.annotations} == {"UIName": "Caf\u00e9", "Most": math.inf}
    first, second = parameters["Samplers"].value
    assert (first["MinFilter"].value, second["AddressU"].value, second["Texture"].parameter) == (2, 3, "Map")


def test_states_are_evaluated():
    effect = shadeloom.load_effect(SAMPLE)
    technique = effect.techniques["Draw"]
    chosen, named = technique.passes
    assert technique.annotations["Order"].value == chosen.annotations["Order"].value == 7
    assert [(state.name, state.index) for state in chosen.states][2:] == [("CullMode", 0), ("LightDiffuse", 2)]
    changed = {"Choice": -2, "Tint": (1, 2, 3, 4)}
    assert [effect.evaluate(state) for state in chosen.states][:3] == [2, 1, 1]
    assert [effect.evaluate(state, changed) for state in chosen.states] == [2, 0, 0, [1, 2, 3, 4]]
    assert [effect.evaluate(chosen.states["PixelShader"], {"Choice": wild}) for wild in (-3, 0)] == [None, None]
    assert [effect.evaluate(state) for state in named.states] == [None, 0]


def test_state_numbers():
    anchors = {30: "TextureFactor", 47: "Clipping", 63: "PointSpriteEnable", 72: "IndexedVertexBlendEnable"}
    anchors |= {88: "TwoSidedStencilMode", 99: "SeparateAlphaBlendEnable", 112: "BumpEnvMat00", 132: "LightType"}
    anchors |= {146: "VertexShader", 159: "PixelShaderConstant", 164: "Texture", 178: "Sampler"}
    assert {number: state_names()[number] for number in anchors} == anchors and len(set(state_names())) == 179


def test_shaders_have_the_parameters_as_defaults():
    shaders = shadeloom.load_effect(SAMPLE).shaders
    assert isinstance(shaders, list) and [type(shader) for shader in shaders] == [shadeloom.Shader] * 3
    for shader in shaders[:2]:
        (block,) = shader.compile("wgsl").reflection.blocks.values()
        assert block.default_bytes == struct.pack("<4f", 0.1, 0.25, 0.5, 1.0) and "Tint" in block.members


def test_without_folding_the_host_fills_the_registers():
    effect = shadeloom.load_effect(SAMPLE, fold_preshaders=False)
    (block,) = effect.shaders[1].reflection.blocks.values()
    assert [member.register for member in block.members] == ["c0"]
    assert effect.registers(effect.shaders[1], {"Tint": [2, 4, 6, 8]}) == {"c0": (1, 2, 3, 4)}


def test_values_in_registers():
    fx = b.Effect()
    fx.parameter("M", MATRIX, words(1.0, 2.0, 3.0, 4.0, 5.0, 6.0))
    fx.parameter("Lights", LIGHTS, words(1.0, 2.0, 1, 3.0, 4.0, 1))
    fx.parameter("N", INT1, words(3))
    by_rows = [("M", b.FLOATS, 0, 2, MATRIX), ("Lights", b.FLOATS, 2, 3, LIGHTS)]
    by_columns = [("M", b.FLOATS, 0, 3, Type(b.FLOAT, b.COLUMNS, 2, 3))]
    by_columns += [("N", b.INTS, 1, 1, INT1), ("N", b.BOOLS, 2, 1, INT1), ("N", b.FLOATS, 3, 1, INT1)]
    fx.technique("T", [("", [b.pixel_state(b.pixel_shader(constants))]) for constants in (by_rows, by_columns)])
    effect = shadeloom.load_effect(bytes(fx))
    assert effect.registers(0, {"Lights": [{"at": (7, 8)}]}) == {
        "c0": (1, 2, 3, 0),
        "c1": (4, 5, 6, 0),
        "c2": (7, 8, 0, 0),
        "c3": (1, 0, 0, 0),
        "c4": (3, 4, 0, 0),
    }
    assert effect.registers(1) == {
        "c0": (1, 4, 0, 0),
        "c1": (2, 5, 0, 0),
        "c2": (3, 6, 0, 0),
        "i1": (3, 0, 1, 0),
        "b2": (True,),
        "c3": (3, 0, 0, 0),
    }


@pytest.mark.parametrize("values", [{"Tnit": 1}, {"Tint": 1}, {"Choice": "1"}, {"Map": 0}, {"Lights": [{"to": 1}]}])
def test_wrong_values_are_refused(values):
    with pytest.raises(ValueError, match="parameter"):
        shadeloom.load_effect(SAMPLE).registers(0, values)


def test_what_xna_wraps_around_an_effect():
    xna4 = words(0xBCF00BCF, 16, 0, 0) + SAMPLE
    body = b.xnb_body(xna4)
    lz4 = b"\xf0" + b"\xff" * ((len(body) - 15) // 255) + bytes([(len(body) - 15) % 255]) + body
    stored = struct.pack("<2H3I", 3 << 12 | len(body) >> 12, len(body) << 4 & 0xFFFF, 1, 1, 1) + body
    lzx = struct.pack(">BHH", 0xFF, len(body), len(stored)) + stored + bytes(5)
    wrapped = [xna4, b.xnb(body, 1), b.xnb(b.xnb_body(SAMPLE), start=b"XNBw\4")]
    for data in [*wrapped, b.xnb(lz4, 0x40, len(body)), b.xnb(lzx, 0x81, len(body))]:
        assert shadeloom.load_effect(data).to_json() == shadeloom.load_effect(SAMPLE).to_json()


@pytest.mark.parametrize(
    ("data", "reason"),
    [
        (b.xnb(b.xnb_body(SAMPLE), start=b"XNBx\5"), "Xbox 360"),
        (b.xnb(b.xnb_body(SAMPLE), start=b"XNBw\3"), "version 3"),
        (b.xnb(b.xnb_body(b"MGFX\x09")), "MonoGame"),
        (b.xnb(b.xnb_body(b"", b"Texture2DReader")), "Texture2DReader"),
    ],
    ids=range(4),
)
def test_other_kinds_are_unsupported(data, reason):
    assert reason in error_of(data, shadeloom.UnsupportedError).message


def test_damage_is_located():
    assert error_of(b"float4 main();").message.startswith("byte 0 (the file): this is no compiled fx_2_0 effect")
    assert error_of(SAMPLE[:100]).message.startswith("byte 8 (the pool): it is cut short")
    assert error_of(b.xnb(b"", 0x80, 65 << 20)).code == "limit"
    assert error_of(b.xnb(b"\x10\x09", 0x40, 1)).message.startswith("byte 1 of the unpacked body")
    bad = words(0xFFFF0300, 0x0000BEEF)
    data = b.xnb(b.xnb_body(with_shaders(bad)))
    assert error_of(data).message.startswith(f"byte {data.index(bad) + 4} (the shader 'T0.P'): ")


def test_cycles_and_huge_counts_end_quickly():
    cyclic = b.Effect()
    type_at = cyclic.add(cyclic.type(Type(b.SAMPLER)))
    cyclic.parameters.append(words(type_at, cyclic.add(words(1, 178, 0, type_at, len(cyclic.pool))), 0, 0))
    assert "a sampler's state cannot be a sampler" in error_of(bytes(cyclic)).message
    nothing = Type(0, b.STRUCT, elements=100)
    for depth, words_of_error in ((8, "for a file of this size"), (300, "limit of 256")):
        fx, type = b.Effect(), nothing
        for _ in range(depth):
            type = Type(0, b.STRUCT, elements=100, members=(("m", type),))
        fx.parameter("p", type, bytes(100))
        assert words_of_error in error_of(bytes(fx)).message


def test_unpack(run):
    Path("a.xnb").write_bytes(b.xnb(b.xnb_body(SAMPLE)))
    assert run("unpack a.xnb -t wgsl -o out") == (0, "", "")
    description = json.loads(Path("out/effect.json").read_text(), parse_constant=pytest.fail)
    files = [shader["file"] for shader in description["shaders"]]
    assert files == ["Looks_0.frag.wgsl", "Looks_1.frag.wgsl", "Draw_P0.vert.wgsl"] and description["version"] == 1
    expected = [shader.compile("wgsl").code for shader in shadeloom.load_effect(SAMPLE).shaders]
    assert [Path("out", file).read_text() for file in files] == expected
    assert description["parameters"][0]["value"] == [0.1, 0.25, 0.5, 1.0]
    assert run("unpack a.xnb -o raw")[0] == 0 and Path("raw/Draw_P0.vert.d3d9").read_bytes() == b.vertex_shader()
    assert run("unpack a.xnb -O -o raw")[0] == 2


def test_reflect_and_dis(run):
    Path("a").write_bytes(SAMPLE)
    (_, table, _), (status, listing, errors) = run("reflect a"), run("dis a")
    for line in (
        "float2x3 Turn = {{1.0, 2.0, 3.0}, {4.0, 5.0, 6.0}};",
        "MinFilter = Linear;",
        "LightDiffuse[2] = <Tint>;",
    ):
        assert line in table and line in listing
    assert (status, errors) == (0, "") and "mul c0, (0.5), c0" in listing and "mov oC0, c0" in listing
    assert json.loads(run("reflect a --format json")[1]) == {"file": "a", **shadeloom.load_effect(SAMPLE).to_json()}


@pytest.mark.parametrize("bad", [words(0xFFFF0300, 0xBEEF), b.pixel_shader(code=words(0x2A))], ids=["token", "else"])
def test_one_bad_shader_does_not_hide_the_others(bad, run):
    Path("a").write_bytes(with_shaders(bad, b.pixel_shader(), bad))
    status, _, errors = run("unpack a -t hlsl -o out")
    assert status == 1 and "'T0.P'" in errors and "'T2.P'" in errors
    assert sorted(path.name for path in Path("out").iterdir()) == ["T1_P.frag.hlsl", "effect.json"]
    assert ["error" in shader for shader in json.loads(Path("out/effect.json").read_text())["shaders"]] == [1, 0, 1]
    assert "mov oC0, c0" in run("dis a")[1]
    with pytest.raises(shadeloom.CompileError, match=r"(?s)'T0\.P'.*'T2\.P'"):
        shadeloom.load_effect(Path("a"))


def test_names_stay_names(run):
    names = ["../../up", "/root", "same", "SAME", "same", 'a"\n}\x1b[2J']
    Path("a").write_bytes(with_shaders(*[b.pixel_shader([("*/\n#error", b.FLOATS, 0, 1, FLOAT4)])] * 6, names=names))
    status, _, errors = run("unpack a -t glsl -o in/out")
    files = [path for path in Path().rglob("*.glsl") if path.parent == Path("in/out")]
    assert status == 0 and errors.count("name-taken") == 2 and len({path.name.lower() for path in files}) == 6
    shadeloom.check(files[0], stage="frag")
    listing = run("dis a")[1]
    assert r'technique "a\"\n}\u001b[2J" {' in listing and listing.replace("\n", "").isprintable()
    assert not any(line.strip().startswith("#error") for line in listing.splitlines())
