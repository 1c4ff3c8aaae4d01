"""`shadeloom.types`. The layouts are those of glslang 16.6, of clang 14 for OpenCL, and otherwise of Mesa 22.3."""

import copy
import pickle
import subprocess
import sys

import pytest

from shadeloom import types
from shadeloom.types import (
    F32,
    VEC4,
    Array,
    Block,
    Field,
    Image,
    Matrix,
    SampledTexture,
    Struct,
    Texture,
    layout,
    parse,
)

STRUCTS = """
struct A { float a; vec3 b; };  struct B { vec3 a; float b; };  struct C { vec2 a; float b; };
struct D { float a; C b; float c; };  struct E { double a; float b; };  struct F { float a; mat3 b; vec2 c[2]; };
struct G { float a; };  struct H { uint8_t a; float16_t b; f16vec3 c; };
"""

# Size/alignment under std140, std430, scalar, natural, vec4 and OpenCL, with the outermost stride or the offsets.
# Then the vec4 slots, those of an OpenGL vertex input, the dword slots, the component slots and the varyings.
# Mesa gives 56 for dmat3 under vec4, as it lets the columns overlap.
WORKED = """
float | 4/4 | 4/4 | 4/4 | 4/4 | 4/16 | 4/4 | 1 1 1 1 1
bool | 4/4 | 4/4 | 4/4 | 4/4 | 4/16 | - | 1 1 1 1 1
vec2 | 8/8 | 8/8 | 8/4 | 8/4 | 8/16 | 8/8 | 1 1 2 2 1
vec3 | 12/16 | 12/16 | 12/4 | 12/4 | 12/16 | 16/16 | 1 1 3 3 1
vec4 | 16/16 | 16/16 | 16/4 | 16/4 | 16/16 | 16/16 | 1 1 4 4 1
double | 8/8 | 8/8 | 8/8 | 8/8 | 8/16 | 8/8 | 1 1 2 2 1
dvec2 | 16/16 | 16/16 | 16/8 | 16/8 | 16/16 | 16/16 | 1 1 4 4 1
dvec3 | 24/32 | 24/32 | 24/8 | 24/8 | 24/16 | 32/32 | 2 1 6 6 1
float16_t | 2/2 | 2/2 | 2/2 | 2/2 | 2/16 | 2/2 | 1 1 1 1 1
f16vec3 | 6/8 | 6/8 | 6/2 | 6/2 | 6/16 | 8/8 | 1 1 2 3 1
u8vec4 | 4/4 | 4/4 | 4/1 | 4/1 | 4/16 | 4/4 | 1 1 1 4 1
mat2 | 32/16 16 | 16/8 8 | 16/4 8 | 16/4 | 24/16 | - | 2 2 4 4 1
mat3 | 48/16 16 | 48/16 16 | 36/4 12 | 36/4 | 44/16 | - | 3 3 9 9 1
mat4 | 64/16 16 | 64/16 16 | 64/4 16 | 64/4 | 64/16 | - | 4 4 16 16 1
mat2x3 | 32/16 16 | 32/16 16 | 24/4 12 | 24/4 | 28/16 | - | 2 2 6 6 1
mat2x3 row-major | 48/16 16 | 24/8 8 | 24/4 8 | 24/4 | 28/16 | - | 2 2 6 6 1
mat4x2 | 64/16 16 | 32/8 8 | 32/4 8 | 32/4 | 56/16 | - | 4 4 8 8 1
dmat3 | 96/32 32 | 96/32 32 | 72/8 24 | 72/8 | 88/16 | - | 6 3 18 18 1
float[4] | 64/16 16 | 16/4 4 | 16/4 4 | 16/4 | 64/16 | 16/4 | 4 4 4 4 1
vec2[3] | 48/16 16 | 24/8 8 | 24/4 8 | 24/4 | 48/16 | 24/8 | 3 3 6 6 1
vec3[2] | 32/16 16 | 32/16 16 | 24/4 12 | 24/4 | 32/16 | 32/16 | 2 2 6 6 1
float[2][3] | 96/16 48 | 24/4 12 | 24/4 12 | 24/4 | 96/16 | 24/4 | 6 6 6 6 2
mat2[2] | 64/16 32 | 32/8 16 | 32/4 16 | 32/4 | 64/16 | - | 4 4 8 8 1
dvec3[2] | 64/32 32 | 64/32 32 | 48/8 24 | 48/8 | 64/16 | 64/32 | 4 2 12 12 1
A | 32/16 0,16 | 32/16 0,16 | 16/4 0,4 | 16/4 | 28/16 | 32/16 | 2 2 4 4 2
B | 16/16 0,12 | 16/16 0,12 | 16/4 0,12 | 16/4 | 20/16 | 32/16 | 2 2 4 4 2
C | 16/16 0,8 | 16/8 0,8 | 12/4 0,8 | 12/4 | 20/16 | 16/8 | 2 2 3 3 2
C[2] | 32/16 16 | 32/8 16 | 24/4 12 | 24/4 | 64/16 | 32/8 | 4 4 6 6 4
D | 48/16 0,16,32 | 32/8 0,8,24 | 20/4 0,4,16 | 20/4 | 52/16 | 32/8 | 4 4 5 5 4
E | 16/16 0,8 | 16/8 0,8 | 12/8 0,8 | 12/8 | 20/16 | 16/8 | 2 2 3 3 2
E[2] | - | - | 28/8 16 | 32/8 | - | - | 4 4 6 6 4
F | 96/16 0,16,64 | 80/16 0,16,64 | 56/4 0,4,40 | 56/4 | 96/16 | - | 6 6 14 14 3
G[3] | 48/16 16 | 12/4 4 | 12/4 4 | 12/4 | 48/16 | 12/4 | 3 3 3 3 3
H | 16/16 0,2,8 | 16/8 0,2,8 | 10/2 0,2,4 | 10/2 | 38/16 | 16/8 | 3 3 4 5 3
"""
ROWS = [line.split(" | ") for line in WORKED.strip().splitlines()]
RULES = [types.STD140, types.STD430, types.SCALAR, types.NATURAL, types.VEC4, types.OPENCL]


def t(spelling):
    return parse(STRUCTS + spelling)


@pytest.mark.parametrize("row", ROWS, ids=lambda row: row[0])
def test_worked_example(row):
    spelling, *cells, counts = row
    type = t(spelling.removesuffix(" row-major"))
    for rule, cell in zip(RULES, cells, strict=True):
        placed = layout(type, rule, spelling.endswith("row-major"))
        words = [f"{placed.size}/{placed.alignment}", ",".join(map(str, placed.offsets)) or str(placed.stride)]
        assert cell == "-" or cell.split() == words[: len(cell.split())], rule
        assert placed.type.without_layout() == type
    slots = [type.vec4_slots(), type.vec4_slots(gl_vertex_input=True), type.dword_slots()]
    assert [*slots, type.component_slots, type.varying_count] == [int(word) for word in counts.split()]


MAT3 = Matrix(F32, columns=3, rows=3)
HANDLES = parse("struct S { sampler2D a[3]; sampler b; texture2D c; image2D d[2]; float e; }")


def test_taking_types_apart():
    assert (t("mat2x3").columns, t("mat2x3").rows, t("mat2x3").length, t("mat2x3").element) == (2, 3, 2, t("vec3"))
    assert [t(name).bit_size for name in "bool f16vec2 dmat2 sampler2D".split()] == [1, 16, 64, 64]
    assert [t(name).kind for name in "i8vec2 dmat2 float[2] A sampler".split()] == [
        "int8",
        "double",
        "array",
        "struct",
        "sampler",
    ]
    assert t("float[2][3]").element == t("float[3]")
    assert t("float[2][3]").flat_length == 6
    assert t("float[2][3]").array_length == 2
    assert (t("float[]").length, t("float[]").array_length, F32.array_length, F32.flat_length) == (None, 0, -1, 0)
    assert (t("mat3x2[4]").without_arrays, t("mat3x2[4]").innermost_vector) == (t("mat3x2"), t("vec2"))
    assert (t("D").field_index("c"), t("D").field_index("z"), F32.field_index("a")) == (2, None, None)
    assert (MAT3.with_layout(16, True).column.stride, MAT3.with_layout(16).column.stride) == (16, 0)
    assert t("f32mat2x2") == t("mat2")
    assert t("float64_t") == types.F64
    assert t("u32vec2") == t("uvec2")
    assert t("float[0x10]") == Array(F32, 16)
    assert types.vector(F32, 1) == F32
    assert types.vector(F32, 4) == VEC4
    assert types.Int(8, False) == types.U8
    assert types.scalar("double") == types.F64


def test_textures():
    assert SampledTexture("cube", "float", True, True).name == "samplerCubeArrayShadow"
    assert Image("subpass", "uint").name == "usubpassInput"
    assert [
        t(name).coordinate_count for name in "samplerCubeArray imageCubeArray sampler1DArray imageBuffer".split()
    ] == [4, 3, 2, 1]
    assert [t(name).gl_target for name in "sampler2DMS samplerBuffer samplerCube sampler2D sampler1D".split()] == [
        0,
        3,
        7,
        10,
        11,
    ]
    assert (t("sampler2DShadow").texture, t("texture2D").with_sampler(True)) == (t("texture2D"), t("sampler2DShadow"))
    assert t("sampler").result == types.VOID
    assert t("sampler").is_bare_sampler is True
    assert t("sampler2D").is_bare_sampler is False


def test_enumerations():
    assert (types.Dim.SUBPASS_MULTISAMPLE.number, types.Packing.STD430.number) == (9, 3)
    assert [Block([], "B", word).effective_packing(True) for word in ("std140", "shared")] == ["std140", "std430"]


def test_predicates():
    assert [t(name).is_integer for name in "u8vec2 bool sampler2D int[2]".split()] == [True, False, False, False]
    assert [t(name).is_numeric for name in "mat2 bvec2 float[2]".split()] == [True, False, False]
    assert [t(name).is_leaf for name in "float[2] sampler2D float[2][2] A A[2]".split()] == [
        True,
        True,
        False,
        False,
        False,
    ]
    assert [t(name).is_dual_slot for name in "dvec2 dvec3 dmat2x4 i64vec4 dvec4[2]".split()] == [
        False,
        True,
        True,
        True,
        False,
    ]
    assert t("D[2]").contains(lambda part: part == t("vec2")) is True
    assert t("E").contains(lambda part: part.is_bool) is False
    assert t("texture2D[2]").contains_opaque is True
    assert t("D").contains_opaque is False
    assert t("atomic_uint[2]").contains_atomic is True


def test_derived_types():
    assert t("mat2x3").with_layout(16).transposed() == t("mat3x2")
    assert t("mat2").with_layout(16).with_bits(16).stride == 16
    assert t("ivec3").with_bits(16) == t("i16vec3")
    assert t("mat3[2]").with_components(1) == t("float[2]")
    assert t("vec2[2]").with_components(4) == t("vec4[2]")
    assert F32.arrayed_like(Array(Array(VEC4, 3, 16), 2, 48)) == Array(Array(F32, 3, 16), 2, 48)
    assert (t("A[2]").vec3_as_vec4().element.fields[1].type, MAT3.vec3_as_vec4()) == (VEC4, t("mat3x4"))
    assert MAT3.with_layout(16, True).vec3_as_vec4() == t("mat4x3").with_layout(16, True)
    assert Block([Field("a", F32, 4, location=1)], "B").without_layout() == Struct({"a": F32}, "B")


def test_counts():
    assert HANDLES.vec4_slots() == 1
    assert HANDLES.locations() == 8
    assert HANDLES.dword_slots() == 1
    assert HANDLES.dword_slots(bindless=True) == 15
    assert [HANDLES.count(kind) for kind in ("sampler", "texture", "image")] == [4, 1, 2]
    assert Block(HANDLES.fields).count("image") == 0
    assert (HANDLES.varying_count, Array(HANDLES, 2).leaves_before(3), F32.leaves_before(1)) == (1, 3, 0)
    assert (t("atomic_uint[2][3]").atomic_bytes, types.ATOMIC_UINT.component_slots, F32.atomic_bytes) == (24, 0, 0)
    assert [t("double").component_slots_at(at) for at in (1, 3)] == [2, 3]
    assert [t("dvec2").component_slots_at(at) for at in (0, 1)] == [4, 5]
    assert (t("double[3]").component_slots_at(1), t("E[1000]").component_slots_at(0)) == (7, 3999)
    assert types.Subroutine("S").vec4_slots() == 1
    assert types.Subroutine("S").dword_slots() == 1
    assert types.Subroutine("S").bit_size == 32


def test_stored_layouts():
    assert (MAT3.with_layout(16).explicit_size(), MAT3.with_layout(16).explicit_size(pad_last=True)) == (44, 48)
    assert Array(F32, None, 16).explicit_size() == 16
    assert layout(t("F"), "std140").type.explicit_size(pad_last=True) == 88
    assert t("E").laid_out("natural")[1:] == (16, 8)
    assert t("vec3[2]").laid_out("std430")[1:] == (28, 16)
    assert t("E").laid_out("natural").type.alignment == 8
    assert t("A").laid_out(lambda type: (4 * type.rows, 8)).offsets == (0, 8)


def test_layout_of_special_types():
    assert layout(Struct(t("H").fields, "H", packed=True), types.OPENCL)[1:] == (11, 1)
    assert layout("sampler2D", types.NATURAL)[1:] == (8, 8)
    assert layout("struct { vec2 a; vec4 b[]; }", "std430").size == 16
    assert (
        layout(Block([("a", "mat2x3"), Field("b", "mat2x3", matrix_layout="column_major")], "B", row_major=True)).size
        == 80
    )


def test_signatures():
    assert str(types.Function("void", [F32, types.Parameter("int", is_out=True)])) == "void(float, inout int)"


def test_records_match_between_stages():
    def block(name="B", location=0, precision="high", type=F32):
        return Block([Field("a", Struct([Field("b", type, precision=precision)], "S"), location=location)], name)

    for other, switch in [
        (block("C"), "names"),
        (block(location=1), "locations"),
        (block(precision="low"), "precision"),
    ]:
        assert not block().same_record(other)
        assert block().same_record(other, **{switch: False})
    assert not block().same_record(block(type=VEC4), names=False, locations=False, precision=False)


@pytest.mark.parametrize(
    "type",
    [types.BOOL, t("u16vec3"), layout(t("F[2]"), "std140", True).type, HANDLES, Block({"a": "int[]"}, "B", "scalar")],
    ids=str,
)
def test_types_are_values(type):
    twins = [pickle.loads(pickle.dumps(type)), copy.deepcopy(type), eval(repr(type), dict(vars(types.public)))]
    assert all(twin == type and hash(twin) == hash(type) for twin in twins)
    assert type != Array(type, 1)
    with pytest.raises(AttributeError, match="immutable"):
        type.name = "other"


def test_layout_is_part_of_a_type():
    assert len({MAT3, MAT3.with_layout(16), MAT3.with_layout(16, True), Array(F32, 2), Array(F32, 2, 4)}) == 5


@pytest.mark.parametrize(
    ("make", "words"),
    [
        (lambda: types.Float(8), "16, 32 or 64"),
        (lambda: types.vector(F32, 6), "not 6"),
        (lambda: Matrix(types.I32, columns=2, rows=2), "floating-point"),
        (lambda: Matrix(F32, columns=5, rows=2), "2 to 4"),
        (lambda: Array(F32, 0), "at least 1"),
        (lambda: Array(types.VOID, 2), "void"),
        (lambda: SampledTexture("3D", shadow=True), "shadow"),
        (lambda: SampledTexture("subpass"), "no subpass"),
        (lambda: Texture("rect", arrayed=True), "arrayed"),
        (lambda: Image("external"), "no external"),
        (lambda: Field("a", F32, precision="highp"), "high, medium, low"),
        (lambda: layout(F32, "std150"), "choose from std140"),
        (lambda: layout(F32), "a rule must be given"),
        (lambda: t("A").explicit_size(), "lay it out first"),
        (lambda: parse("flaot"), "did you mean 'float'"),
        (lambda: parse("float[n]"), "expected a length, but found 'n'"),
        (lambda: parse("struct { float a }"), "expected ';'"),
        (lambda: parse(""), "found the end"),
        (lambda: parse("struct { " * 300), "limit"),
    ],
)
def test_what_is_impossible(make, words):
    with pytest.raises(ValueError, match=words):
        make()


def test_shared_structs_are_walked_once():
    def tower():
        type = F32
        for _ in range(60):
            type = Struct({"a": type, "b": type}, "S")
        return type

    type = tower()
    assert type == tower() and not type.contains_opaque
    assert layout(type, "std430").size == 4 * type.varying_count == 4 * type.component_slots_at(1) == 4 << 60


def test_compiling_to_spirv_imports_none_of_this():
    script = """
import sys, shadeloom
shadeloom.compile("#version 450\\nuniform B { float x; }; void main() {}", stage="frag")
assert "shadeloom.types.public" not in sys.modules
assert shadeloom.types.layout("vec3", "std140").alignment == 16 and "Matrix" in dir(shadeloom.types)
"""
    subprocess.run([sys.executable, "-c", script], check=True)


def test_a_spelling_stands_for_a_scalar():
    assert types.vector("float16_t", 3) == types.parse("f16vec3")
    assert types.Matrix("double", columns=2, rows=3) == types.parse("dmat2x3")
