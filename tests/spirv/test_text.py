"""The disassembler and the assembler, judged by Khronos's."""

import itertools
import random
import struct

import pytest

import shadeloom
from shadeloom import spirv
from shadeloom.spirv import grammar
from tools.conformance import spirv_text
from tools.fuzz.spirv import BINARY

TYPES = """
%1 = OpTypeInt 32 0  %2 = OpTypeInt 32 1  %3 = OpTypeInt 16 1  %4 = OpTypeInt 64 1  %5 = OpTypeInt 8 0
%6 = OpTypeFloat 32  %7 = OpTypeFloat 16  %8 = OpTypeFloat 64  %9 = OpTypeInt 48 1
%10 = OpExtInstImport "GLSL.std.450"  %11 = OpExtInstImport "NonSemantic.Mine"  %12 = OpUndef %4
"""
SETS = [
    *("GLSL.std.450", "OpenCL.std", "DebugInfo", "OpenCL.DebugInfo.100", "NonSemantic.Shader.DebugInfo.100"),
    *("NonSemantic.ClspvReflection.5", "NonSemantic.VkspReflection.1", "SPV_AMD_gcn_shader", "SPV_AMD_shader_ballot"),
    *("SPV_AMD_shader_explicit_vertex_parameter", "SPV_AMD_shader_trinary_minmax"),
    *("TOSA.001000.1", "Arm.MotionEngine.100"),
]
# Their operands depend on each other.
TESTED_APART = "OpExtInstImport OpExtInst OpExtInstWithForwardRefsKHR OpSpecConstantOp OpSwitch OpTypeFloat".split()
SAMPLES = {grammar.INTEGER: "7", grammar.FLOAT: "1.5", grammar.STRING: '"text"', grammar.TYPED_NUMBER: "3"}


def agree(spirv_tools, text):
    """Both assemblers give the same words, and both disassemblers the same text for those."""
    theirs = spirv_tools.assemble(text, keep_numbers=True)
    ours = spirv.assemble(text, version=(1, 6))
    assert spirv_tools.disassemble(ours).split("\n")[5:] == spirv_tools.disassemble(theirs).split("\n")[5:]
    assert ours[20:] == theirs[20:]
    assert spirv_text.check_same_text(theirs) is None
    assert bytes(spirv.parse(theirs)) == theirs


def rows_of(table):
    return [table.row(number) for number in dict.fromkeys(table.numbers().values())]


def operands(slots):
    """An operand for each slot. Of an enumeration, it is the first."""
    return " ".join(filter(None, (operand(slot.kind) for slot in slots)))


def operand(kind):
    if kind.category == grammar.PAIR:
        return operands(kind.parts)
    if kind.category in (grammar.VALUE_ENUM, grammar.BIT_ENUM):
        row = rows_of(kind.table)[0]
        return f"{row.name} {operands(row.slots)}"
    return "" if kind.category == grammar.RESULT else SAMPLES.get(kind.category, "%1")


def test_every_instruction_and_enumerant(spirv_tools):
    ids = itertools.count(100)
    lines, covered = [TYPES], set()

    def add(row, name, text):
        lines.append(f"%{next(ids)} = {name} {text}" if row.has_result else f"{name} {text}")

    def add_enumerants(row, before, slots):
        for index, slot in enumerate(slots):
            if slot.kind.category in (grammar.VALUE_ENUM, grammar.BIT_ENUM) and slot.kind not in covered:
                covered.add(slot.kind)
                start, rest = f"{before} {operands(slots[:index])}", operands(slots[index + 1 :])
                for name in slot.kind.table.numbers():
                    parameters = slot.kind.table.named(name).slots
                    add(row, row.name, f"{start} {name} {operands(parameters)} {rest}")
                    add_enumerants(row, f"{start} {name}", parameters)

    for name in grammar.INSTRUCTIONS.numbers():
        row = grammar.INSTRUCTIONS.named(name)
        if name not in TESTED_APART:
            add(row, name, operands(row.slots))
            add_enumerants(row, "", row.slots)
    # spirv-dis stops with an internal error at the first of these decorations, and drops the operand of the second.
    agree(spirv_tools, "\n".join(line for line in lines if " InitMode" not in line and " FPMaxErrorD" not in line))
    code = spirv.assemble("\n".join(lines), version=(1, 6))
    assert code[20:] == spirv_tools.assemble("\n".join(lines), keep_numbers=True)[20:]
    assert spirv.assemble(spirv.disassemble(code, friendly_names=False)) == code


@pytest.mark.parametrize("name", SETS)
def test_every_extended_instruction(spirv_tools, name):
    rows = rows_of(grammar.extended_set(name))
    lines = [f"%{100 + row.number} = OpExtInst %1 %20 {row.name} {operands(row.slots)}" for row in rows]
    agree(spirv_tools, "\n".join([TYPES, f'%20 = OpExtInstImport "{name}"', *lines]))


def test_the_name_that_each_built_in_gives(spirv_tools):
    names = grammar.kind("BuiltIn").table.numbers()
    agree(spirv_tools, "\n".join(f"OpDecorate %{id} BuiltIn {name}" for id, name in enumerate(names, 1)))


@pytest.mark.parametrize(
    ("type", "literals"),
    [
        (1, "0 4294967295 0xFFFFFFFF 010 +7"),
        (2, "-2147483648 2147483647 0x80000000 -0x10"),
        (3, "-1 -32768 0xffff 0x7fff"),
        (4, "-9223372036854775808 0xffffffffffffffff 4294967296"),
        (5, "255"),
        (6, "0 -0 1 .5 5. 0.1 1e10 1E-45 3.4028235e38 16777217 16777217.0000000000001 1.00000005960464477539062501"),
        (6, "0x1p+128 -0x1p+128 0x1.8p+128 -0x1.0002p+128 0x1p-149 0x1.ffffffp0 0x.8p1 0x0p0 0x1p-200 0x1p+200"),
        (7, "0 -0 0.1 0.3 65504 1e-7 0x1p+16 0x1.8p+16 0x1p-24 0x1.ffcp+15"),
        (8, "0.1 1e308 5e-324 0x1p+1024 -0x1.0000000000001p+1024 123456789012345678"),
        (9, "-1 140737488355327"),
    ],
)
def test_literals(spirv_tools, type, literals):
    lines = [f"%{id} = OpConstant %{type} {text}" for id, text in enumerate(literals.split(), 100)]
    agree(spirv_tools, "\n".join([TYPES, *lines]))


@pytest.mark.parametrize("type", ["16", "32", "64", "16 BFloat16KHR", "8 Float8E4M3EXT", "8 Float8E5M2EXT"])
def test_floats_keep_every_bit(spirv_tools, type):
    width, chance = int(type.split()[0]), random.Random(0)
    code = spirv.assemble(f"%1 = OpTypeFloat {type} %9999 = OpTypeVoid")
    for id in range(2, 1000):
        bits = chance.getrandbits(width) >> chance.choice([0, 0, chance.randrange(width)])
        bits |= chance.choice([0, 0, 0, 0x7FF << width >> 12])
        literal = bits.to_bytes(max(width // 8, 4), "little")
        code += struct.pack("<3I", (3 + len(literal) // 4) << 16 | spirv.Op.OpConstant, 1, id) + literal
    assert spirv_text.check_same_text(code) is None
    assert spirv.assemble(spirv.disassemble(code, friendly_names=False)) == code == bytes(spirv.parse(code))


@pytest.mark.parametrize(
    "text",
    [
        r'OpName %1 "a \"b\" \\ \c ; é" OpName %2 "" OpName %3 "7" OpName %4 "7" OpName %5 "7_0" OpName %1 "again"',
        'OpSource GLSL 450 %1 "one\r\ntwo\n\udce9"',
        "OpStore;a comment\n%1\t%2 Aligned|Volatile|MakePointerAvailable 4 %3",
        "%20 = OpImageFetch %1 %2 %3 Sample|Lod %4 %5  OpLoopMerge %1 %2 None  OpCopyMemory %1 %2 Aligned 4 Volatile",
        "OpSwitch %12 %1 -1 %2 0x100000000 %3",
        "%20 = OpSpecConstantOp %1 CompositeExtract %2 0 1  %21 = OpSpecConstantOp %1 Select %2 %3 %4",
        "%20 = OpExtInst %1 %11 99 %2 %3",
        '%20 = OpExtInstImport "NonSemantic.DebugPrintf" %21 = OpExtInst %1 %20 1 %2 %3',
        '%20 = OpConstant %6 !0x7fc00001  %21 = OpVariable !1 7  OpName !1 "x"  OpCapability !1',
        "OpNop !0x00040015 %20 8 1  OpUnknown(21, 4) %21 16 0",
    ],
)
def test_syntax(spirv_tools, text):
    agree(spirv_tools, TYPES + text)


def test_compiled_shaders(spirv_tools):
    for code in (sample.data for sample in BINARY.originals(None)):
        assert spirv_text.check_disassembler(code) is None
        assert spirv_text.check_assembler(code) is None
        assert spirv_text.check_same_text(code) is None


def test_a_module_that_is_not_equivalent_is_noticed(spirv_tools, monkeypatch):
    code = spirv.assemble("OpCapability Shader")
    monkeypatch.setattr(spirv, "disassemble", lambda code: "OpCapability Kernel")
    assert "Kernel" in spirv_text.check_disassembler(code)


def test_names_stay_short_and_distinct():
    arrays = [f"%{id} = OpTypeArray %{id - 1} %{id - 1}" for id in range(2, 200)]
    text = spirv.disassemble(spirv.assemble(" ".join(['OpName %1 "500" OpBranch %500 %1 = OpTypeBool', *arrays])))
    assert len(text) < 1_000_000
    assert "OpBranch %500_0\n" in text


@pytest.mark.parametrize(
    ("text", "given", "version"),
    [
        ("OpCapability Shader", None, (1, 0)),
        ("OpCapability Shader", (1, 5), (1, 5)),
        ("; SPIR-V\n; Version: 1.2\nOpCapability Shader", (1, 5), (1, 2)),
        ("OpCapability Shader\n; Version: 1.2", None, (1, 0)),
        ("OpCapability GroupNonUniform", None, (1, 3)),
        ("OpTerminateInvocation", None, (1, 6)),
        ('OpExtension "SPV_KHR_terminate_invocation" OpTerminateInvocation', None, (1, 0)),
        ('OpEntryPoint Vertex %main "main" %v  %v = OpVariable %type Private', None, (1, 4)),
    ],
)
def test_version(text, given, version):
    assert spirv.parse(spirv.assemble(text, version=given)).version == version


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "latin-1"])
@pytest.mark.parametrize("line_end", ["\n", "\r\n", "\r"])
def test_files_as_people_save_them(encoding, line_end):
    text = '; é\nOpCapability Shader\nOpSourceExtension "two\nlines"'
    assert spirv.assemble(text.replace("\n", line_end).encode(encoding)) == spirv.assemble(text)


@pytest.mark.parametrize(
    ("text", "column", "message"),
    [
        ("OpCapabilty Shader", 1, "did you mean 'OpCapability'"),
        ("OpCapability Shadr", 14, "did you mean 'Shader'"),
        ("OpStore %1 %2 Volatile|Alined 4", 24, "did you mean 'Aligned'"),
        ("%x = OpExtInst %6 %10 Sqr %1", 23, "did you mean 'Sqrt'"),
        ("%x = OpSpecConstantOp %1 IAd %1 %1", 26, "did you mean 'IAdd'"),
        ("OpCapability Shader Matrix", 21, "no more operands"),
        ("OpStore %1", 1, "ends where an operand"),
        ("OpTypeVoid", 1, "gives a result"),
        ("%x = OpNop", 1, "gives no result"),
        ("%x =", 1, "expected an opcode"),
        ("%1 = OpTypeVoid", 1, "defined twice"),
        ("OpBranch label", 10, "expected an id"),
        ('OpName %1 "open', 11, "does not end"),
        ("%x = OpConstant %5 256", 20, "does not fit"),
        ("%x = OpConstant %1 -1", 20, "does not fit"),
        ("%x = OpConstant %1 1.5", 20, "not an integer"),
        ("%x = OpConstant %7 1e6", 20, "too large"),
        ("%x = OpConstant %6 nan", 20, "not a floating-point number"),
        ("%x = OpConstant %10 1", 21, "OpTypeInt or OpTypeFloat"),
        ("%t = OpTypeInt 4294967295 0 %x = OpConstant %t 1", 48, "has no literals"),
        ("%t = OpTypeInt 32 %x = OpConstant %t 1", 6, "ends where an operand"),
        pytest.param("%t = OpTypeStruct" + " %1" * 65534, 6, "65535 words", id="too long"),
    ],
)
def test_one_located_error(text, column, message):
    with pytest.raises(shadeloom.CompileError, match=message) as caught:
        spirv.assemble(TYPES + text)
    assert [(item.line, item.column) for item in caught.value.diagnostics] == [(TYPES.count("\n") + 1, column)]
