"""Names from a file never break out of a comment, a string or an identifier in what shadeloom writes.

Each source is written twice: with plain names, and with awkward ones. Both outputs must then be the same sequence of
tokens, but for the spelling of names. Effects, containers and depfiles have such tests of their own.
"""

import json
import random
import re

import pytest

import shadeloom
from shadeloom import spirv
from shadeloom.diagnostics import Report, SourceMap
from shadeloom.reflect.c_structs import write_c
from shadeloom.reflect.rust_structs import write_rust
from shadeloom.sdl.bytecode import records
from tests.effects import building
from tests.support.commands import run  # noqa: F401

PIECES = [
    *"""*/ /* // \\ \\\\ " \\" ' ; , . { } {0} ( ) [ ] < > = # % %s $ @ : ? ??/ ` - 7 __ x""".split(),
    *("\n", "\r", "\r\n", "\\\n", "\n#error\n", " ", "\t", "\v", "\f", "\x1b[2J", "\x7f", "\x85", "\u2028", "\u202e"),
    *("\ufeff", "\u00e9", "\u00b2", "\u0663", "\u212a", "\U0001f600", "a" * 300),
]
WORDS = "struct return if true float int void main sizeof self fn var in out texture this 0 _ gl_Position".split()
PLAIN_NAME = re.compile(r"zq[a-z]")
TEXT_TARGETS = ["glsl", "essl:310", "vkglsl", "hlsl", "hlsl:6.0", "msl", "wgsl"]
SEEDS = range(3)

GLSL = """#version 450
struct zqa { vec4 zqb; float zqc[2]; };
layout(binding = 0) uniform zqd { zqa zqe; mat3 zqf; } zqg;
layout(binding = 1) uniform sampler2D zqh;
layout(binding = 2) readonly buffer zqi { vec4 zqj[]; };
layout(constant_id = 0) const int zqk = 2;
layout(location = 0) in vec2 zql;
layout(location = 1) in zqm { float zqn; } zqo;
layout(location = 0) out vec4 zqp;
float zqq;
vec4 zqr(vec2 zqs) { vec4 zqt = texture(zqh, zqs); zqt.x += zqq; return zqt; }
void zqu() { zqq = zqo.zqn; zqp = zqr(zql) * zqg.zqe.zqb + zqj[zqk]; }
"""
SDL = """struct zqa { float4 zqb; float zqc; };
function float4 zqd(zqa zqe) { var float4 zqf = zqe.zqb; zqf.x += zqe.zqc; return zqf; }
function @fragment float4 zqg(zqa zqh @uniform(0)) { return zqd(zqh); }
"""


def plain(name):
    return name


def awkward(seed):
    """A function from each plain name to another name. They stay distinct, and few are alike once cleaned."""

    def rename(name):
        chance = random.Random(f"{seed} {name}")
        before, after = ("".join(chance.choices(PIECES, k=chance.randrange(4))) for _ in range(2))
        return before + name + after

    return rename


def renamed(text, rename, spell):
    return PLAIN_NAME.sub(lambda name: spell(rename(name[0])), text)


def in_ir(name):
    return '"' + "".join(f"\\u{{{ord(each):x}}}" for each in name) + '"'


def in_assembly(name):
    return re.sub(r'(["\\])', r"\\\1", name)


def as_ir(rename):
    text = shadeloom.compile(GLSL, "ir", stage="frag", entry="zqu").code.replace("source glsl", "source zqv")
    return renamed(text.replace("[location=0]", "[location=0, semantic=zqw, register=zqx]"), rename, in_ir)


def as_spirv(rename):
    code = shadeloom.compile(GLSL, stage="frag", entry="zqu", debug=True).code
    text = spirv.disassemble(code, friendly_names=False).replace("<source>", "zqv")
    return spirv.assemble(renamed(text, rename, in_assembly))


def as_sdl_bytecode(rename):
    file = records.decode(shadeloom.compile(SDL, "sdlbc").code, "", Report(SourceMap()))
    for record in records.walk(file.records):
        record.text = renamed(record.text, rename, str)
    return records.encode(file.records)


def as_direct3d(rename):
    light = building.Type(0, building.STRUCT, members=((rename("zqb"), building.FLOAT4),))
    constants = [(rename("zqa"), building.FLOATS, 0, 1, light), (rename("zqc"), building.FLOATS, 1, 1, building.FLOAT4)]
    return building.pixel_shader(constants, code=building.words(0x03000002, 0x800F0800, 0xA0E40000, 0xA0E40001))


CARRIERS = [as_ir, as_spirv, as_sdl_bytecode, as_direct3d]


def outline(code, fixed_words=None):
    """The tokens of a language like C, without comments, and with each name and string as a mere mark.

    A word is a name if it holds a plain name, or else if it is not among `fixed_words`.
    """
    assert code.isascii() and code.replace("\n", "").isprintable() and "\\\n" not in code and "??/" not in code
    code = re.sub(r",\s*\)", ")", code)  # A long list is laid out otherwise.
    marks = []
    for token in re.findall(r'//.*|/\*(?s:.*?)\*/|("(?:[^"\\\n]|\\.)*"|[A-Za-z_]\w*|\S)', code):
        is_name = token.isidentifier() and ("zq" in token or (fixed_words and token not in fixed_words))
        marks.append("name" if is_name else "string" if token.startswith('"') and len(token) > 1 else token)
    return [mark for mark in marks if mark]


def assert_alike(code, plain_code):
    plain_code, code = (re.sub(r"SHADELOOM_BLOCKS_\w+", "GUARD", each) for each in (plain_code, code))
    expected = outline(plain_code)
    assert "name" in expected and outline(code, set(expected)) == expected


@pytest.mark.parametrize("target", TEXT_TARGETS)
@pytest.mark.parametrize("carrier", CARRIERS)
def test_shading_languages(carrier, target):
    expected = shadeloom.compile(carrier(plain), target).code
    for seed in SEEDS:
        assert_alike(shadeloom.compile(carrier(awkward(seed)), target).code, expected)


@pytest.mark.parametrize("carrier", CARRIERS)
def test_reflection(carrier):
    expected = list(shadeloom.compile(carrier(plain)).reflection.blocks.values())
    for seed in SEEDS:
        reflection = shadeloom.compile(carrier(awkward(seed))).reflection
        blocks = list(reflection.blocks.values())
        assert_alike(write_c(blocks), write_c(expected))
        assert_alike(write_rust(blocks), write_rust(expected))
        assert [block.dtype.itemsize for block in blocks] == [block.dtype.itemsize for block in expected]
        assert shadeloom.Reflection.from_json(json.dumps(reflection.to_json())) == reflection


@pytest.mark.parametrize("carrier", CARRIERS)
def test_assembly_and_the_ir_read_back_as_the_same_shader(carrier):
    for seed in SEEDS:
        shader = shadeloom.load(carrier(awkward(seed)))
        binary, text = shader.compile(debug=True).code, shader.compile("ir").code
        assert spirv.assemble(spirv.disassemble(binary, friendly_names=False))[20:] == binary[20:]
        assert shadeloom.compile(shader.compile("spvasm").code, "ir").code == shadeloom.compile(binary, "ir").code
        assert text.isascii() and shadeloom.compile(text, "ir").code == text


@pytest.mark.parametrize("command", ["dis a", "reflect a"])
@pytest.mark.parametrize("carrier", [as_sdl_bytecode, as_direct3d])
def test_listings_keep_their_lines(carrier, command, run, tmp_path):  # noqa: F811
    def listing(rename):
        (tmp_path / "a").write_bytes(carrier(rename))
        status, text, _ = run(command)
        assert status == 0 and text.replace("\n", "").isprintable()
        return text

    assert {listing(awkward(seed)).count("\n") for seed in SEEDS} == {listing(plain).count("\n")}


def test_direct3d_assembly_reads_back_as_the_same_shader():
    expected = shadeloom.compile(as_direct3d(plain), "d3d9", strip=True).code
    for seed in range(20):
        assert shadeloom.compile(shadeloom.compile(as_direct3d(awkward(seed)), "d3dasm").code, "d3d9").code == expected


@pytest.mark.parametrize("word", WORDS)
def test_a_keyword_as_every_name_still_compiles(word):
    source = as_spirv(lambda name: word)
    shadeloom.check(shadeloom.compile(source, "vkglsl").code, stage="frag", env="vulkan1.0")


@pytest.mark.parametrize("seed", range(12))
def test_a_format_string_stays_one_string(seed):
    text = awkward(seed)("zqa")
    source = f"shadeloom-ir 1\nfn @main() {{\n debug_printf #{in_ir(text)}\n}}\nentry vert main = @main"
    code = shadeloom.compile(source, "vkglsl").code
    assert min(code.replace("\n", "")) >= " "
    assert text.encode() + b"\0" in shadeloom.compile(code, stage="vert").code


@pytest.mark.parametrize("seed", range(12))
def test_a_file_name_from_a_line_directive_stays_one_string(seed):
    name = re.sub(r'["\\\r\n]', "", awkward(seed)("zqa"))
    extension = "#extension GL_GOOGLE_cpp_style_line_directive : enable"
    source = f'#version 450\n{extension}\n#line 1 "{name}"\nout vec4 color;\nvoid main() {{ color = vec4(1.0); }}'
    text = shadeloom.compile(source, "spvasm", stage="frag", debug=True).code
    assert name.encode() + b"\0" in spirv.assemble(text)
    assert shadeloom.compile(text, "wgsl").code == shadeloom.compile(source, "wgsl", stage="frag").code
