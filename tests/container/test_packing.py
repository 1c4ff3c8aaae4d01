"""`pack`. What it writes is taken apart here by the format's own offsets."""

import struct
from pathlib import Path

import pytest

import shadeloom
from tests.container import building as b

VERTEX = """#version 450
#include "lib/light.h"
layout(location = 3) in vec3 position;
layout(location = 4) in vec2 corners[2];
out vec2 uv;
out float spare;
void main() { uv = corners[1]; spare = 1.0; gl_Position = vec4(scene.turn * position.xy, scene.lights[1].at.x); }
"""
HEADER = b"""// caf\xe9 "\\n"\t!\r
struct Light { vec3 at; float weights[2]; };\r
layout(binding = 2, std140) uniform Scene { layout(row_major) mat2x3 turn; Light lights[2]; bool on; } scene;\r
"""
FRAGMENT = """#version 450
layout(binding = 5) uniform isampler2DArray maps[2];
in vec2 uv;
layout(location = 0, index = 1) out vec4 color;
void main() {
    float unset, sum = 0.0;
    for (int i = 0; i < 4; i++) sum += texture(maps[1], vec3(uv, i)).x;
    color = vec4(sum / 3.0 + uv.x * 0.0, unset, 0, 1);
}
"""
COMPUTE = """#version 450
layout(local_size_x = 8, local_size_y = 2) in;
struct Cell { vec2 at; uint near[3]; };
layout(binding = 1, std430) buffer Data { double total; Cell cells[]; };
layout(binding = 3, r32ui) uniform uimageCubeArray image;
layout(binding = 6) uniform Step { float size; } steps[2];
void main() { cells[0].near[1] = imageLoad(image, ivec3(steps[1].size)).x; }
"""
FILES = [Path("a.vert"), Path("a.frag")]
ALL_SECTIONS = 0b11110


@pytest.fixture(autouse=True)
def files(run):
    Path("lib").mkdir()
    Path("lib/light.h").write_bytes(HEADER)
    Path("a.vert").write_text(VERTEX)
    Path("a.frag").write_text(FRAGMENT)


def sections(container, type=None):
    """The words of each section's header, and its payload."""
    data = bytes(container)
    assert struct.unpack_from("<I", data) == (0x19866891,) and struct.unpack_from("<I", data, 68) == (len(data),)
    headers = [struct.unpack_from("<36i", data, 144 * (1 + index)) for index in range(data[76])]
    return [(words, data[words[1] :][: words[0]]) for words in headers if type in (None, words[2])]


def code(container):
    return {words[11]: payload[words[13] :][: words[14]] for words, payload in sections(container, b.GPU_CODE)}


def flag_word(container):
    return struct.unpack_from("<Q", bytes(container), 8)[0]


def table(container, count_at, size, format):
    """Each record's fields from offset 40 on, by its name."""
    ((words, payload),) = sections(container, b.REFLECTION)
    count, offset = words[count_at // 4 :][:2]
    rows = {}
    for start in range(offset, offset + count * size, size):
        name_at, length = struct.unpack_from("<2I", payload, start)
        assert offset and name_at
        rows[payload[words[26] + name_at :][:length].decode()] = struct.unpack_from(f"<{format}", payload, start + 40)
    return rows


def test_the_code_is_spirv_and_says_so(spirv_val):
    container = shadeloom.pack(*FILES)
    found = sections(container)
    assert [words[2] for words, _ in found] == [0, 1, 2, 0, 1, 2, 3, 4] and found[3][0][18:20] == (4, 5)
    assert code(container) == dict(enumerate(output.code for output in shadeloom.link(*FILES).compile().values()))
    assert not any(spirv_val.validate(module, "vulkan1.0") for module in code(container).values())
    assert found[0][1].startswith(b"shadeloom 1: SPIR-V, not console machine code")
    assert struct.unpack_from("<2I", bytes(container), 24) == (0, 0)
    assert b"OpEntryPoint Fragment" in found[4][1] and found[5][1].startswith(
        b"shadeloom-statistics 1\nstage fragment\n"
    )


def test_graphics_tables():
    container = shadeloom.pack(*FILES, feedback=["spare", "gl_Position"])
    assert table(container, 44, 108, "5i") == {"Scene": (160, 6, 1, 2, -1)}
    assert table(container, 52, 164, "10i16xi2B") == {
        "Scene.turn": (51, 0, 0, 1, 0, 16, 1, 1, -1, -1, 0, 1, 0),
        "Scene.lights[0].at": (38, 0, 48, 1, 0, 0, 0, 1, -1, -1, 0, 1, 0),
        "Scene.lights[0].weights[0]": (36, 0, 64, 2, 16, 0, 0, 1, -1, -1, 0, 1, 1),
        "Scene.lights[1].at": (38, 0, 96, 1, 0, 0, 0, 1, -1, -1, 0, 1, 0),
        "Scene.lights[1].weights[0]": (36, 0, 112, 2, 16, 0, 0, 1, -1, -1, 0, 1, 1),
        "Scene.on": (0, 0, 144, 1, 0, 0, 0, 0, -1, -1, 0, 1, 0),
        "maps[0]": (87, -1, -1, 2, 0, -1, 0, 2, -1, 5, 1, 0, 1),
    }
    assert table(container, 60, 92, "4iB") == {"position": (38, 1, 3, 1, 0), "corners[0]": (37, 2, 4, 1, 1)}
    assert table(container, 68, 92, "5i") == {"color": (39, 1, 0, 1, 2)}
    assert table(container, 92, 80, "2i") == {"spare": (36, 1), "gl_Position": (39, 1)}


def test_compute_tables():
    container = shadeloom.pack(comp=COMPUTE)
    assert table(container, 76, 108, "2i20x2i") == {"Data": (32, 3, 1, 32)}
    assert table(container, 84, 112, "9i") == {
        "total": (44, 0, 0, 1, 0, 0, 0, 1, 0),
        "cells[0].at": (37, 0, 8, 1, 0, 0, 0, 0, 24),
        "cells[0].near[0]": (20, 0, 16, 3, 4, 0, 0, 0, 24),
    }
    assert list(table(container, 44, 108, "i")) == ["Step[0]", "Step[1]"]
    assert table(container, 52, 164, "i52xi") == {"Step.size": (36, 0), "image": (132, 2)}
    ((words, payload),) = sections(container, b.REFLECTION)
    assert struct.unpack_from("<3I", payload, words[27] + 5 * 44) == (8, 2, 1)


def test_loose_uniforms_are_where_the_code_has_them_and_built_ins_have_no_location():
    source = (
        "#version 330\nuniform float pad; uniform mat3 m;\nvoid main() { gl_Position = m[gl_VertexID].xyzz * pad; }"
    )
    gathered, loose = (shadeloom.pack(vert=source, separable=True, env=env) for env in ("auto", "opengl"))
    assert table(gathered, 52, 164, "3i")["m"] == (49, 0, 16) and table(loose, 52, 164, "3i")["m"] == (49, -1, -1)
    assert table(loose, 60, 92, "3i") == {"gl_VertexID": (4, 1, -1)}
    assert table(loose, 68, 92, "3i") == {"gl_Position": (39, 1, -1)}


def test_sources_are_packed_only_on_request_and_come_back_as_they_were(run):
    assert run("pack a.vert a.frag")[0] == 0 and b"a.frag" not in Path("a.vert.glslc").read_bytes()
    assert run(f"pack {Path('a.vert').absolute()} a.frag -g -DX -o packed")[0] == run("unpack packed -o out")[0] == 0
    for name in ("a.vert", "a.frag", "lib/light.h"):
        assert Path("out/sources", name).read_bytes() == Path(name).read_bytes()
    assert len([path for path in Path("out/sources").rglob("*") if path.is_file()]) == 3
    assert b":0:INCLUDED_FILE)" in Path("packed").read_bytes()
    assert run("unpack packed -t vkglsl -o out")[0] == 0 and "maps" in Path("out/03-gpu_code-frag.vkglsl").read_text()
    assert rb"#version 450\r\n" in bytes(shadeloom.pack(comp=COMPUTE.replace("\n", "\r\n"), debug=True))


@pytest.mark.parametrize(("flag", "type"), [("GpuBinaries", 0), ("Assembly", 1), ("PerfStats", 2), ("DebugInfo", 4)])
def test_a_flag_leaves_its_sections_out(flag, type):
    found = sections(shadeloom.pack(comp=COMPUTE, flags={f"output{flag}": 0, "output_shader_reflection": False}))
    types = [words[2] for words, _ in found]
    assert types == [each for each in (0, 1, 2, 4) if each != type]
    assert type == 0 or found[0][0][18:20] == tuple(types.index(each) if each != type else -1 for each in (1, 2))


def test_flags_for_a_back_end_are_only_recorded(run):
    flags = "spillControl=no_spill outputThinGpuBinaries tessellationAndPassthroughGS errorOnScratchMemUsage=true"
    flags += " prioritizeConsecutiveTextureInstructions enableCBFOptimization enableWarpCulling"
    flags += " enableMultithreadCompilation"
    assert run("pack a.vert a.frag -o out " + " ".join(f"--flag {flag}" for flag in flags.split()))[0] == 0
    plain, flagged = shadeloom.pack(*FILES), Path("out").read_bytes()
    assert flag_word(plain) == ALL_SECTIONS | 1 << 9 | 1 << 26 | 1 << 36
    assert flag_word(flagged) ^ flag_word(plain) == 1 << 13 | 7 << 17 | 15 << 32 and flagged[16:] == bytes(plain)[16:]


OPTIMISED = {"optLevel": "DEFAULT", "warnUninitControl": "DEFAULT"}


@pytest.mark.parametrize(
    ("flags", "options", "changed"),
    [
        ({"glslSeparable": True}, {"separable": True}, [0]),
        ({"outputDebugInfo": "G2"}, {"debug": True}, [0, 1]),
        ({**OPTIMISED, "unrollControl": "NONE"}, {"optimize": True, "unroll": "never"}, [1]),
        ({"unrollControl": "ALL"}, {"unroll": "always"}, [1]),
        ({"enableFastMathMask": ["fragment"]}, {"fast_math": "frag"}, [1]),
    ],
)
def test_a_flag_does_what_its_option_does(flags, options, changed):
    base = {"optimize": True, "unroll": "never"} if options.keys() & {"unroll", "fast_math"} and len(flags) == 1 else {}
    plain, flagged = shadeloom.pack(*FILES, **base), shadeloom.pack(*FILES, flags=flags, **base)
    assert bytes(flagged) == bytes(shadeloom.pack(*FILES, **{**base, **options}))
    assert set(changed) <= {stage for stage in (0, 1) if code(flagged)[stage] != code(plain)[stage]}


def test_warnings_of_unset_variables_follow_their_flag():
    quiet, loud = (shadeloom.pack(*FILES, flags={"warnUninitControl": mode}) for mode in ("NONE", "ALL"))
    assert not quiet.warnings and ["unset" in warning.message for warning in loud.warnings] == [True]


def test_the_language_is_recorded():
    spirv, essl = (
        shadeloom.compile(COMPUTE, stage="comp").code,
        "#version 310 es\nlayout(local_size_x=1) in; void main() {}",
    )
    assert [flag_word(shadeloom.pack(comp=source)) >> 5 & 15 for source in (COMPUTE, essl, spirv)] == [0, 1, 2]
    with pytest.raises(shadeloom.CompileError):
        shadeloom.pack(Path("a.vert"), flags={"language": "SPIRV"})


@pytest.mark.parametrize("words", ["--flag optLevle", "--flag optLevel=2", "--flag language=C", "-o a.frag"])
def test_wrong_usage(words, run):
    assert run(f"pack a.vert a.frag {words}")[0] == 2 and Path("a.frag").read_text() == FRAGMENT


def test_a_program_that_does_not_link_leaves_no_file(run):
    Path("a.frag").write_text(FRAGMENT.replace("in vec2 uv;", "in vec4 other; vec2 uv = other.xy;"))
    assert run("pack a.vert a.frag -o out")[0] == 1 and not Path("out").exists()


def test_format_1_stays_readable(run):
    fixture = Path(__file__).with_name("format1.glslc")
    shown = shadeloom.load_container(fixture).to_json()
    assert shown["shadeloomFormat"] == 1 and shown["sections"][3]["workGroupSize"] == [4, 1, 1]
    Path("old").write_bytes(fixture.read_bytes())
    assert run("unpack old -t wgsl -o out") == (0, "", "") and "shadeloom in format 1" in run("reflect old")[1]
    assert "@workgroup_size(4" in Path("out/00-gpu_code-comp.wgsl").read_text()
    assert Path("out/sources/count.comp").read_text().startswith("#version 450")
    later = fixture.read_bytes()[:32] + b"\2" + fixture.read_bytes()[33:]
    assert "format 2" in shadeloom.load_container(later).warnings[0].message


@pytest.mark.parametrize(("env", "expected"), [("opengl", [3, 4]), ("vulkan1.0", [3, 3])])
def test_bindings_of_an_array_of_blocks(env, expected):
    source = "#version 450\nlayout(binding = 3) uniform B { vec4 a; } b[2]; void main() { gl_Position = b[1].a; }"
    [tables] = [each for each in shadeloom.pack(vert=source, env=env).to_json()["sections"] if "uniforms" in each]
    assert [block["bindings"]["vertex"] for block in tables["uniformBlocks"]] == expected


def test_a_blob_larger_than_the_file_is_damage():
    data = bytearray(bytes(shadeloom.pack(vert="#version 450\nvoid main() {}")))
    data[144 + 56 + 3] = 0x7F  # the high byte of the first section's dataSize
    with pytest.raises(shadeloom.CompileError, match="byte 200"):
        shadeloom.load_container(bytes(data))


def test_members_without_names_are_numbered():
    source = "#version 450\nstruct S { float x, y; }; layout(binding = 0) uniform B { vec4 a; S s; };"
    code = shadeloom.compile(source + "void main() { gl_Position = a * s.y; }", stage="vert", strip=True).code
    [tables] = [each for each in shadeloom.pack(code).to_json()["sections"] if "uniforms" in each]
    assert [each["name"] for each in tables["uniforms"]] == ["#0", "#1.#0", "#1.#1"]
