"""Reading, writing back, showing and unpacking containers that shadeloom did not make."""

import json
import pickle
from pathlib import Path

import pytest

import shadeloom
from shadeloom.container.codes import type_names
from tests.container import building as b

WHOLE = b.container(b.every_section())


def sections_of(data):
    return shadeloom.load_container(data).to_json()["sections"]


def written(folder):
    return {
        path.relative_to(folder).as_posix(): path.read_bytes() for path in Path(folder).rglob("*") if path.is_file()
    }


def test_the_header():
    assert shadeloom.load_container(WHOLE).to_json()["header"] == {
        "magic": "0x19866891",
        "reservedBits": 0,
        "optionFlags": "0x0000000000000000",
        "package": 62,
        "apiMajor": 17,
        "apiMinor": 24,
        "gpuCodeVersionMajor": 1,
        "gpuCodeVersionMinor": 5,
        "size": len(WHOLE),
        "dataOffset": 7 * 144,
        "numSections": 6,
    }


@pytest.mark.parametrize(
    ("word", "name", "value"),
    [
        (1, "glslSeparable", True),
        (2, "outputAssembly", True),
        (4, "outputGpuBinaries", True),
        (8, "outputPerfStats", True),
        (16, "outputShaderReflection", True),
        (2 << 5, "language", "SPIRV"),
        (15 << 5, "language", 15),
        (3 << 9, "outputDebugInfo", "G2"),
        (1 << 13, "spillControl", "NO_SPILL"),
        (1 << 17, "outputThinGpuBinaries", True),
        (1 << 18, "tessellationAndPassthroughGS", True),
        (1 << 19, "prioritizeConsecutiveTextureInstructions", True),
        (42 << 20, "enableFastMathMask", ["fragment", "tess_control", "compute"]),
        (1 << 26, "optLevel", "NONE"),
        (2 << 29, "unrollControl", "ALL"),
        (1 << 32, "errorOnScratchMemUsage", True),
        (1 << 33, "enableCBFOptimization", True),
        (1 << 34, "enableWarpCulling", True),
        (1 << 35, "enableMultithreadCompilation", True),
        (5 << 36, "warnUninitControl", 5),
        (1 << 39 | 1 << 63, "unknownBits", [39, 63]),
    ],
)
def test_each_flag(word, name, value):
    plain, flagged = (shadeloom.load_container(b.container([], flags)).to_json()["optionFlags"] for flags in (0, word))
    assert flagged == {**plain, name: value} != plain


def test_type_codes():
    names = type_names()
    assert sorted(names) == list(range(-1, 180)) and len(set(names.values())) == 181
    expected = "BVEC4 INT8 UINT64_VEC2 FLOAT_VEC3 DOUBLE_VEC4 MAT2X4 DMAT4X3 IMAGE_2D_RECT SAMPLER TEXTURE_CUBE_SHADOW"
    assert [names[code] for code in (3, 8, 33, 38, 47, 52, 65, 105, 139, 152)] == expected.split()


def test_every_reflection_table():
    (shown,) = sections_of(b.container([b.reflection(fill=0xEE)]))
    rows = {table: [list(row.values()) for row in rows] for table, rows in shown.items() if table[-1] == "s"}
    assert rows == {
        "uniformBlocks": [["Scene", 80, 2, ["vertex", "fragment"], {"vertex": 4, "fragment": 5}]],
        "uniforms": [
            ["lights[1].turn", "MAT2X3", 0, 16, 3, 32, 16, True, ["vertex"], {}, "PLAIN", True, True, 2, 96],
            [
                *("\u00e9cran", "INT_SAMPLER_2D_ARRAY", -1, -1, 1, 0, -1, False, ["fragment"], {"fragment": 7}),
                *("SAMPLER", False, False, 0, 0),
            ],
        ],
        "inputs": [["position", "FLOAT_VEC3", 1, 2, ["vertex"], False, True]],
        "outputs": [["color", "FLOAT_VEC4", 2, 0, 1, ["fragment"], True, False]],
        "storageBlocks": [["Data", 16, 1, {"compute": 9}, ["compute"]]],
        "bufferVariables": [["Data.values", "UINT", 0, 4, 0, 4, 0, False, 6, 8, ["compute"], True]],
        "feedbackVaryings": [["gl_Position", "FLOAT_VEC4", 1, False]],
    }
    assert shown["workGroupSize"] == [8, 4, 2]


def test_unknown_codes_are_numbers():
    uniform = (b"u", 164, {40: 999, 68: 0x41, 96: 7})
    tables, assembly, other = sections_of(
        b.container([b.reflection({52: [uniform]}), (1, {44: 6}, b""), (-1, {}, b"")])
    )
    assert [tables["uniforms"][0][field] for field in ("type", "stages", "kind")] == [999, ["vertex", 64], 7]
    assert (assembly["stage"], other["type"]) == (6, -1)


@pytest.mark.parametrize(
    "options", [{}, {"fill": 0xA7, "gap": 13, "flags": 2**64 - 1}, {"fill": 1, "backwards": True, "trailer": b"tail"}]
)
def test_writing_keeps_every_byte(options, run):
    data = b.container(b.every_section(options.get("fill", 0)), **options)
    assert bytes(pickle.loads(pickle.dumps(shadeloom.load_container(data)))) == data
    Path("in").write_bytes(data)
    assert run("pack in -o out") == (0, "", "") and Path("out").read_bytes() == data


def test_sections_may_overlap_or_be_empty_and_anywhere():
    data = b.container([(1, {}, b"shared"), (1, {0: 4, 4: 4 * 144 + 1}, b""), (2, {4: -1}, b"")])
    assert bytes(shadeloom.load_container(data)) == data


def test_blobs_are_found_by_their_magic_numbers():
    for base in (0, 288):
        (shown,) = sections_of(b.container([b.code(base)]))
        assert shown["codeFormat"] == "maxwell"
        assert [shown["control"][field] for field in ("registerCount", "stage", "writesDepth")] == [24, "fragment", 1]


@pytest.mark.parametrize("section", [b.code(1 << 20), b.reflection(changes={108: 1 << 20}), (4, {}, b"another layout")])
def test_what_is_only_inferred_gives_a_warning(section):
    data = b.container([section])
    container = shadeloom.load_container(data)
    assert {warning.code for warning in container.warnings} == {"unknown-layout"} and bytes(container) == data


@pytest.mark.parametrize(
    ("data", "start"),
    [
        (WHOLE[:100], "byte 0 (the header): it is cut short"),
        (WHOLE[:-1], "byte 68 (the container): "),
        (bytes(200), "byte 0 (the file): this is no GLSLC container"),
        (WHOLE[:76] + b"\xff" * 4 + WHOLE[80:], "byte 76 (the table of sections): "),
        (b.container([(1, {4: 1 << 31}, b"text")]), "byte 144 (section 0): "),
        (b.container([b.reflection(changes={52: -1})]), "byte 200 (uniforms of section 0): "),
        (b.container([b.reflection({60: [(b"in", 92, {4: 99})]})]), "byte 288 (a name): "),
        (b.container([(4, {}, b.record(48, {0: 0x65040891, 40: -1}))]), "byte 328 (the debug entries): "),
    ],
    ids=range(8),
)
def test_damage_is_located(data, start):
    with pytest.raises(shadeloom.CompileError) as caught:
        shadeloom.load_container(data)
    assert caught.value.diagnostics[0].message.startswith(start)


def test_naming_the_same_bytes_again_and_again_is_past_a_limit():
    with pytest.raises(shadeloom.CompileError, match=r"error\[limit\]: byte"):
        shadeloom.load_container(b.container([(1, {0: 144 * 500, 4: 0}, b"")] * 500))


def test_reflect_and_dis(run):
    Path("a.bin").write_bytes(WHOLE)
    (_, table, _), (status, listing, errors) = run("reflect a.bin"), run("dis a.bin")
    assert (status, errors) == (0, "") and "MOV R0, R1;" in listing
    for word in ("apiMajor", "enableWarpCulling", "section 5: 9", "lights[1].turn", "Data.values", "lib.h", "8,4,2"):
        assert word in table and word in listing
    assert json.loads(run("reflect a.bin --format json")[1]) == {
        "file": "a.bin",
        **shadeloom.load_container(WHOLE).to_json(),
    }
    assert run("dis a.bin -o out/")[0] == 0 and written("out") == {"a.bin.txt": listing.encode()}


def test_names_cannot_forge_a_line(run):
    Path("a").write_bytes(b.container([b.reflection({60: [(b"a\nb\x1b[2J", 92, {})]}), (1, {}, b"\x1b]0;x\a")]))
    text = run("dis a")[1]
    assert "a<U+000A>b<U+001B>[2J" in text and text.replace("\n", "").isprintable()


def test_unpack(run):
    Path("a").write_bytes(WHOLE)
    assert run("unpack a -o out") == (0, "", "")
    files = written("out")
    description = json.loads(files.pop("container.json"))
    assert files == {
        "00-gpu_code-frag.bin": b.CONTROL + b.MACHINE_CODE,
        "00-gpu_code-frag.code.bin": b.MACHINE_CODE,
        "00-gpu_code-frag.control.bin": b.CONTROL,
        "00-gpu_code-frag.assembly.txt": b"!!NVfp",
        "01-asm_dump-frag.txt": b"MOV R0, R1;\n\0",
        "02-perf_stats.bin": b"\1\0\0\0\7",
        "03-reflection.bin": b.reflection()[2],
        "04-debug_info.bin": b.debug(b.SOURCES)[2],
        "04-debug_info.entry0.txt": b.SOURCES,
        "04-debug_info.entry1.bin": b"\1\2\3\4",
        "05-9.bin": b"new",
        "sources/C_/game/a.frag": b'#include "lib.h"\r\n\tint a; // \\n caf\xe9',
        "sources/lib.h": b"int b;\n",
    }
    assert description["sections"][4]["sources"][1]["file"] == "sources/lib.h"


def test_machine_code_is_unpacked_but_not_translated(run):
    Path("a").write_bytes(WHOLE)
    status, _, errors = run("unpack a -t wgsl -o out")
    assert status == 3 and "machine code" in errors and "sources/lib.h" in written("out")


def test_names_stay_in_the_folder_and_apart(run):
    names = ["../../up", "/root", "..\\..\\up", "..", "", "a", "A", "a/b", "a.", "NUL.h", "x\0y", "y" * 300, "d/" * 999]
    text = "".join(f'#MSDB: ({name}:0:0:SOURCE_FILE)"{number}"\n' for number, name in enumerate(names))
    Path("in").write_bytes(b.container([b.debug(text.encode())] * 2))
    status, _, errors = run("unpack in -o deep/er/out")
    files = written("deep/er/out/sources")
    assert status == 0 and "'A' is written to 'sources/A-2'" in errors
    assert sorted(map(int, files.values())) == list(range(len(names)))
    assert len({name.lower() for name in files}) == len(names) and "_NUL.h" in files
    assert all(name == "in" or name.startswith("deep/er/out/") for name in written("."))


def test_unpack_writes_nothing_through_a_link_or_over_its_input(run):
    Path("a").write_bytes(WHOLE)
    Path("elsewhere").mkdir()
    Path("out").mkdir()
    Path("out/sources").symlink_to("../elsewhere")
    assert run("unpack a -o out")[0] == 1 and list(written(".")) == ["a"]
    Path("a").rename("container.json")
    assert run("unpack container.json -o .")[0] == 1 and written(".") == {"container.json": WHOLE}


def test_one_bad_file_does_not_stop_the_others(run):
    for name, data in {"cut": WHOLE[:500], "text": b"void main() {}", "good": WHOLE}.items():
        Path(name).write_bytes(data)
    status, _, errors = run("unpack cut text good -o out")
    assert status == 1 and errors.count("error[") == 2 and [path.name for path in Path("out").iterdir()] == ["good"]
