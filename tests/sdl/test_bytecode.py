"""SDL bytecode. Files are assembled here word by word from docs/sdl-bytecode.md, apart from our own encoder."""

import random
import re
import struct
import subprocess
import sys
import zlib
from pathlib import Path

import pytest

import shadeloom
from tests.support import casefile
from tools.oracles.jobs import Buffer, Draw, Image, Sampler, Slot
from tools.pictures import scene
from tools.pictures.sdl import draw

HERE = Path(__file__).parent
FIXTURE = HERE / "sprite-v1.sdlbc"  # written from sprite.shader by the first release that had the writer

NOP, NEGATE, MULTIPLY, ADD, LESSTHAN, INT, FLOAT, FLOAT4 = 2, 3, 6, 9, 13, 24, 25, 27
IF, CALL, DISCARD, BREAK, LOOP, RETURN, PHI, SWIZZLE, STEP, FREXP = 28, 29, 30, 31, 33, 35, 36, 37, 75, 78
TYPE, VAR, LOAD, STORE, MAKE, FUNC = range(1, 7)


def record(tag, *operands):
    words = []
    for operand in operands:
        if isinstance(operand, float):
            words += struct.unpack("<I", struct.pack("<f", operand))
        elif isinstance(operand, str):
            count = len(operand) // 4 + 1
            words += [count, *struct.unpack(f"<{count}I", operand.encode().ljust(4 * count, b"\0"))]
        else:
            words += operand if isinstance(operand, list) else [operand]
    return [tag, len(words) + 2, *words]


def extension(*operands):
    return record(NOP, 0x31584C53, *operands)


def branch(condition, then, otherwise=()):
    return record(IF, condition, len(then), then, list(otherwise))


def fragment(*code):
    return record(0, 2, "main", *code)


def file_of(*records, version=1):
    words = [word for each in records for word in each]
    return sealed(struct.pack(f"<{len(words)}I", *words), version)


def sealed(body, version=1):
    return b"SDLSHADERBC\0" + struct.pack("<II", version, zlib.crc32(body)) + body


ONE, WHITE = record(FLOAT, 1, 1.0), record(FLOAT4, 9, 1.0, 1.0, 1.0, 1.0)
TRUTH = ONE + record(LESSTHAN, 2, 1, 1)
TYPES = extension(TYPE, 1, 5) + extension(TYPE, 2, 6, 1, 4)


def test_a_file_without_the_extension(lavapipe):
    """A call of a later function, two PHIs, a scalar that spreads, code after a jump, and records that are skipped."""
    main = fragment(
        record(CALL, 1, 1) + record(FLOAT4, 2, 1.0, 2.0, 3.0, 4.0) + record(SWIZZLE, 3, 2, 0x010401),
        record(LESSTHAN, 4, 3, 1),
        branch(4, record(NEGATE, 5, 2), record(MULTIPLY, 6, 1, 2)),
        record(PHI, 7, 5, 6) + record(NOP, 1, 2, 3) + record(PHI, 8, 1, 3),
        record(LOOP, record(BREAK), record(DISCARD)),
        record(SWIZZLE, 9, 7, 0x00010203) + record(ADD, 10, 9, 8) + record(ADD, 0, 1, 1),
        record(STEP, 11, 1, 3) + record(ADD, 12, 10, 11) + record(RETURN, 12),
    )
    half = record(0, 0, 0, record(FLOAT, 1, 4.0), record(FREXP, 2, 1, 3), record(RETURN, 2))
    assert draw(file_of(main, half, record(1, 7, 7))) == [5, 4.5, 4, 3.5]


def test_entry_points_that_share_a_function_have_their_own_variables(spirv_val):
    read = record(0, 0, 0, TYPES, extension(VAR, 1, 2, 2, 5, 0), extension(LOAD, 2, 1), record(RETURN, 2))
    entries = [record(0, kind, name, record(CALL, 0, 1), record(RETURN, 1)) for kind, name in ((1, "a"), (2, "b"))]
    data = file_of(read, *entries)
    assert spirv_val.validate(shadeloom.compile(data).code, "vulkan1.0") is None
    for name in "ab":
        assert [each.location for each in shadeloom.load(data, entry=name).reflection.inputs.values()] == [5]


DAMAGE = {
    "word 0 .*not SDL bytecode": b"SDLSHADERBX\0" + bytes(8),
    "word 4 .*ends inside its header": file_of()[:18],
    "word 3 .*version 2": file_of(version=2),
    "word 4 .*checksum": file_of(fragment())[:-1] + b"x",
    "word 5 .*inside a word": sealed(b"ab"),
    "word 5 .*only stand inside a function": file_of(ONE),
    "word 5 .*length is 99": file_of([0, 99, 0, 0]),
    "word 8 .*does not end with a NUL": file_of([0, 5, 2, 1, 0x41414141]),
    r"word 11 \(tag 90\).*unknown": file_of(fragment(record(90))),
    r"word 11 \(SWITCH\).*no defined form": file_of(fragment(record(34))),
    "extension record 8": file_of(fragment(extension(8))),
    "has 2 operands, but takes at least 3": file_of(fragment(record(ADD, 1, 2))),
    "%7 is not defined": file_of(fragment(record(RETURN, 7))),
    "%1 is defined twice": file_of(fragment(ONE, ONE)),
    "takes float as operand 2, not int": file_of(fragment(ONE, record(INT, 2, 1), record(ADD, 3, 1, 2))),
    "only stand in a LOOP": file_of(fragment(record(BREAK))),
    "right after an IF": file_of(fragment(ONE, record(PHI, 2, 1, 1))),
    "earlier RETURN": file_of(fragment(TRUTH, branch(2, record(RETURN, 1)), record(RETURN, 0))),
    "%4 is out of sight": file_of(fragment(TYPES, record(LOOP, extension(VAR, 4, 2, 0, 0, 0)), record(RETURN, 4))),
    "recursive": file_of(fragment(record(CALL, 0, 0))),
    r"no function \$3": file_of(fragment(record(CALL, 3, 0))),
    "only for fragment shaders": file_of(record(0, 1, "v", record(DISCARD))),
    "does not choose components": file_of(fragment(ONE, record(SWIZZLE, 2, 1, 0xFF01))),
    "vec4 has no part 4": file_of(fragment(WHITE, record(INT, 1, 4), extension(LOAD, 2, 9, 1))),
    "cannot write to the input": file_of(fragment(TYPES, WHITE, extension(VAR, 1, 2, 2, 0, 0), extension(STORE, 1, 9))),
    "no built-in input in slot 2": file_of(fragment(TYPES, extension(VAR, 1, 2, 4, 2, 0))),
    "cannot start at byte 4": file_of(fragment(TYPES, extension(TYPE, 3, 9, 2, 4), extension(VAR, 1, 3, 6, 0, 0))),
    "needs 4 components": file_of(fragment(TYPES, ONE, extension(MAKE, 2, 2, 1, 1))),
    "no operation 'noise'": file_of(fragment(TYPES, extension(FUNC, 1, 1, "noise"))),
}


@pytest.mark.parametrize("message", DAMAGE)
def test_damage_is_located(message):
    with pytest.raises(shadeloom.CompileError) as caught:
        shadeloom.check(DAMAGE[message], language="sdlbc")
    assert re.search(message, caught.value.diagnostics[0].message)
    assert caught.value.diagnostics[0].message.startswith("word ")


def test_deep_nesting_is_past_a_limit():
    loops = [word for depth in range(5000, 0, -1) for word in (LOOP, 2 * depth)]
    with pytest.raises(shadeloom.CompileError, match="limit of 1023"):
        shadeloom.check(file_of(fragment(loops)))


def test_the_stored_fixture_still_opens(spirv_val):
    shader = shadeloom.load(FIXTURE, entry="place")
    assert spirv_val.validate(shader.compile().code, "vulkan1.0") is None
    block = shader.reflection.blocks["Placing"]
    assert (block.set, block.binding, block.size, block.members["fades"].offset) == (1, 0, 48, 16)
    assert {name: each.location for name, each in shader.reflection.inputs.items()} == {"uv": 0, "place": 3}


def test_the_writer_frames_its_records_as_sdl_does():
    data = shadeloom.compile(HERE / "sprite.shader", "sdlbc", strip=True).code
    assert data == sealed(data[20:])
    assert b"Placing" not in data
    words, kinds = list(struct.unpack(f"<{len(data) // 4 - 5}I", data[20:])), []
    while words:
        assert words[0] == 0
        kinds.append(words[2])
        words = words[words[1] :]
    assert [kind for kind in kinds if kind] == [1, 2]


def test_listing(tmp_path):
    code = [
        TYPES,
        TRUTH,
        branch(2, record(FLOAT, 3, 1e-9), record(INT, 4, 0xFFFFFFFF)),
        record(NOP, 255),
        record(RETURN, 0),
    ]
    (tmp_path / "a.sdlbc").write_bytes(file_of(fragment(*code)))
    command = [sys.executable, "-m", "shadeloom", "dis", tmp_path / "a.sdlbc"]
    title, *lines = subprocess.run(command, capture_output=True, text=True, check=True).stdout.splitlines()
    assert title.startswith("a.sdlbc: shader bytecode format 1, crc32 0x")
    assert "|".join(line.strip() for line in lines if line) == (
        "$0 = FUNCTION main @fragment|NOP SLX1 TYPE t1, float|NOP SLX1 TYPE t2, vector, t1, 4|"
        "LITERALFLOAT %1, 1.000000|LESSTHAN %2, %1, %1|IF %2|LITERALFLOAT %3, 9.99999972e-10|ELSE|LITERALINT %4, -1|"
        "ENDIF|NOP 0xFF|RETURN %0|ENDFUNCTION"
    )


def glsl_of(text, main):
    head = "#version 450\nlayout(location = 0) out vec4 color;\n#define uv (gl_FragCoord.xy / 4.0)\n"
    return f"{head}#define n (int(gl_FragCoord.x) + 4 * int(gl_FragCoord.y))\n{text}\nvoid main() {{\n{main}\n}}\n"


def picture(output, lavapipe):
    """Resources are found by name. An element that has become a texture of its own is called `maps_1`."""
    vertex = "#version 450\nlayout(location = 0) in vec4 p;\nvoid main() { gl_Position = p; }"
    stages = {"vert": shadeloom.compile(vertex, stage="vert").code, "frag": output.code}
    job = Draw(stages=stages, size=(4, 4), attributes={0: scene.TRIANGLE})
    reflection = output.reflection
    for block in reflection.blocks.values():
        job.resources[Slot(block.set, block.binding)] = Buffer(struct.pack("128f", *range(1, 129)), block.kind)
    for sampler in reflection.samplers.values():
        job.resources[Slot(sampler.set, sampler.binding)] = Sampler()
    for texture in reflection.textures.values():
        for element in range(texture.count):
            made_up = scene.texture(f"{texture.name}_{element}" if texture.count > 1 else texture.name)
            kind = "combined" if texture.type.name.startswith("sampler") else "sampled"
            job.resources[Slot(texture.set, texture.binding, element)] = Image(made_up.levels, made_up.size, kind)
    return lavapipe.run(job).pixels


@casefile.parametrize(HERE / "lowering.test")
def test_lowering_keeps_the_picture(case, lavapipe, glslang):
    source = glsl_of(case.text, case.section("main").text)
    expected = picture(shadeloom.compile(source, stage="frag"), lavapipe)
    assert len(set(expected)) > 12, "the picture is too plain to show anything"
    for form in (source, glslang.compile(source, "frag", "vulkan1.1")):
        bytecode = shadeloom.compile(form, "sdlbc", stage="frag").code
        assert picture(shadeloom.compile(bytecode), lavapipe) == pytest.approx(expected, rel=1e-5, abs=1e-5)


@pytest.mark.parametrize(
    ("text", "main", "message"),
    [
        ("uniform sampler2D map;", "color = textureGather(map, uv);", "gather"),
        ("uniform sampler2D map;", "color = textureOffset(map, uv, ivec2(1));", "offset"),
        ("buffer B { int count; };", "count = n;", "only a compute shader can write"),
        ("buffer B { int list[]; };", "color = vec4(list.length());", "array_length"),
        ("", "color = vec4(double(n) / 3.0lf);", "double"),
    ],
)
def test_refusals_name_their_line(text, main, message):
    with pytest.raises(shadeloom.UnsupportedError, match=message) as caught:
        shadeloom.compile(glsl_of(text, main), "sdlbc", stage="frag")
    assert caught.value.diagnostics[0].line == 7


@casefile.parametrize(HERE / "refusals.test")
def test_what_could_not_be_read_back_is_refused(case):
    entry = "entry frag main = @main {\ninterface @in, @out\nmode OriginUpperLeft\n}"
    with pytest.raises(shadeloom.UnsupportedError, match=case.section("refused").argument):
        shadeloom.compile(f"shadeloom-ir 1\n{case.text}{entry}", "sdlbc")


def test_a_built_in_of_another_type_is_refused():
    text = """shadeloom-ir 1
    input @in: int64_t [builtin=VertexIndex]
    output @out: int64_t [location=0]
    fn @main() {
      %0 = load @in
      store @out, %0
    }
    entry vert main = @main {
      interface @in, @out
    }"""
    with pytest.raises(shadeloom.UnsupportedError, match="VertexIndex of type int64_t"):
        shadeloom.compile(text, "sdlbc")


def test_a_function_that_always_discards_still_has_a_result(spirv_val):
    source = glsl_of("vec4 never() { discard; return vec4(0.0); }", "color = n > 3 ? never() : vec4(1.0);")
    bytecode = shadeloom.compile(source, "sdlbc", stage="frag").code
    assert spirv_val.validate(shadeloom.compile(bytecode).code, "vulkan1.0") is None


def test_a_buffer_with_a_foreign_member_becomes_words():
    block = "foreign $Far [OpTypePointer(#1, type int)]\nblock $B { far: $Far at 0 }\nuniform @b: $B"
    code = shadeloom.compile(f"shadeloom-ir 1\n{block}\nfn @main() {{}}\nentry vert main = @main", "sdlbc").code
    assert len(shadeloom.load(code).reflection.blocks) == 1


def test_an_index_that_folds_to_one_out_of_range_is_read():
    body = "%list = var array<float, 5>\n%i = add 5, 1\n%at = access %list, %i\n%x = load %at\nstore @out, %x"
    text = (
        f"shadeloom-ir 1\noutput @out: float\nfn @main() {{\n{body}\n}}\nentry vert main = @main {{ interface @out }}"
    )
    assert shadeloom.check(shadeloom.compile(text, "sdlbc").code) == []


def test_only_vertex_and_fragment_shaders_are_written():
    with pytest.raises(shadeloom.UnsupportedError, match="comp"):
        shadeloom.compile("#version 450\nlayout(local_size_x = 1) in;\nvoid main() {}", "sdlbc", stage="comp")


def mutant(data, chance):
    """Its checksum is right, so that the damage gets past the header."""
    words = list(struct.unpack(f"<{len(data) // 4 - 5}I", data[20:]))
    for _ in range(chance.choice([1, 1, 1, 2, 4])):
        at = chance.randrange(len(words))
        nearby = words[at] + chance.choice([-2, -1, 1, 2])
        words[at] = chance.choice([nearby, nearby, chance.randrange(12), chance.randrange(91), -1, 1 << 31]) % (1 << 32)
    return file_of(words[: chance.randrange(len(words))] if chance.random() < 0.03 else words)


def test_mutants_are_refused_with_a_place_or_give_valid_spirv(spirv_val):
    chance = random.Random(7)
    cases = casefile.read(HERE / "lowering.test")[:2]
    sources = [glsl_of(case.text, case.section("main").text) for case in cases]
    originals = [FIXTURE.read_bytes(), *[shadeloom.compile(text, "sdlbc", stage="frag").code for text in sources]]
    accepted = 0
    for number in range(450):
        try:
            shader = shadeloom.load(mutant(originals[number % 3], chance))
        except shadeloom.CompileError as error:
            message = error.diagnostics[0].message
        else:
            accepted += 1
            shadeloom.check(shader.compile("ir").code)
            assert spirv_val.validate(shader.compile().code, "vulkan1.0") is None, number
            continue
        assert message.startswith("word "), number
    assert 20 < accepted < 300
