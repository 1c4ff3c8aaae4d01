"""Each case is SPIR-V assembly: the body of a function `%f` from the int `%x` to an int, and any functions after it.

[head] [annotations] [globals]  more for those sections of the module; `%cN` is the int N, up to 20
[run]      lines `input => output`. The module gives these after each of our round trips, and unless the section
           is `unconfirmed`, as it is
[ir]       each line is part of the IR that is read
[kept]     each line is part of the disassembly after the round trip
[error]    the instruction and the message of a CompileError
[refused]  the same, of an UnsupportedError
"""

import re
from array import array
from pathlib import Path

import pytest

import shadeloom
from shadeloom import spirv
from tests.support import casefile
from tools.oracles.jobs import Buffer, Dispatch, Slot

CASES = casefile.collect(Path(__file__).parent / "reader")
CONSTANTS = "\n".join(f"%c{number} = OpConstant %int {number}" for number in range(21))
MODULE = """; Version: 1.4
OpCapability Shader
{head}
%glsl = OpExtInstImport "GLSL.std.450"
OpMemoryModel {addressing} GLSL450
OpEntryPoint GLCompute %main "main" %data %group {interface}
OpExecutionMode %main LocalSize 1 1 1
{annotations}
OpDecorate %words ArrayStride 4
OpMemberDecorate %Data 0 Offset 0
OpDecorate %Data Block
OpDecorate %data DescriptorSet 0
OpDecorate %data Binding 0
OpDecorate %group BuiltIn WorkgroupId
%void = OpTypeVoid
%bool = OpTypeBool
%int = OpTypeInt 32 1
%uint = OpTypeInt 32 0
%float = OpTypeFloat 32
%uvec3 = OpTypeVector %uint 3
%words = OpTypeRuntimeArray %int
%Data = OpTypeStruct %words
%stored_Data = OpTypePointer StorageBuffer %Data
%stored_int = OpTypePointer StorageBuffer %int
%local_int = OpTypePointer Function %int
%input_uvec3 = OpTypePointer Input %uvec3
%procedure = OpTypeFunction %void
%int_to_int = OpTypeFunction %int %int
{constants}
%data = OpVariable %stored_Data StorageBuffer
%group = OpVariable %input_uvec3 Input
{globals}
%main = OpFunction %void None %procedure
%main_start = OpLabel
%main_group = OpLoad %uvec3 %group
%main_index = OpCompositeExtract %uint %main_group 0
%main_word = OpAccessChain %stored_int %data %c0 %main_index
%main_input = OpLoad %int %main_word
%main_output = OpFunctionCall %int %f %main_input
OpStore %main_word %main_output
OpReturn
OpFunctionEnd
%f = OpFunction %int None %int_to_int
%x = OpFunctionParameter %int
%start = OpLabel
{body}
OpFunctionEnd
"""


def module(body, head="", annotations="", globals=""):
    interface = " ".join(re.findall(r"(%\w+) = OpVariable", globals))
    parts = {"head": head, "annotations": annotations, "globals": globals, "interface": interface}
    addressing = "PhysicalStorageBuffer64" if "PhysicalStorageBuffer" in head else "Logical"
    return spirv.assemble(MODULE.format(body=body, constants=CONSTANTS, addressing=addressing, **parts))


def module_of(case):
    parts = {name: case.section(name).text for name in ("head", "annotations", "globals") if case.get(name)}
    return module(case.text, **parts)


def with_section(*names):
    chosen = [case for case in CASES if any(case.get(name) for name in names)]
    return pytest.mark.parametrize("case", chosen, ids=lambda case: case.id)


def round_trips(code):
    direct = shadeloom.compile(code).code
    through_text = shadeloom.compile(shadeloom.compile(code, target="ir").code).code
    return [direct, through_text, shadeloom.compile(direct).code]


@with_section("run", "ir", "kept")
def test_valid(case, spirv_val):
    case.allow_only("head", "annotations", "globals", "run", "ir", "kept")
    code = module_of(case)
    assert spirv_val.validate(code, "spv1.4") is None
    for output in round_trips(code):
        assert spirv_val.validate(output, "spv1.4") is None
        text = spirv.disassemble(output)
        assert [line for section in case.all("kept") for line in section.lines if line not in text] == [], text
    text = shadeloom.compile(code, target="ir").code
    assert [line for section in case.all("ir") for line in section.lines if line not in text] == [], text


@with_section("run")
def test_run(case, lavapipe):
    inputs, outputs = zip(*(map(int, line.split("=>")) for line in case.section("run").lines), strict=True)
    code = module_of(case)
    original = [] if "unconfirmed" in case.section("run").args else [code]
    for each in original + round_trips(code):
        resources = {Slot(0, 0): Buffer(array("i", inputs).tobytes())}
        result = lavapipe.run(Dispatch(stages={"comp": each}, resources=resources, groups=(len(inputs), 1, 1)))
        assert tuple(array("i", result.buffers[Slot(0, 0)])) == outputs


@with_section("error", "refused")
def test_problem(case):
    section = case.get("error") or case.section("refused")
    with pytest.raises(shadeloom.CompileError if section.name == "error" else shadeloom.UnsupportedError) as raised:
        shadeloom.compile(module_of(case))
    message = re.sub(r"^word \d+ ", "", raised.value.diagnostics[0].message)
    assert re.sub(r"%\d+", "%N", message) == section.text.strip()


def nested_selections(depth):
    opening = [
        f"OpSelectionMerge %m{i} None\nOpBranchConditional %less %t{i} %m{i}\n%t{i} = OpLabel" for i in range(depth)
    ]
    closing = [f"OpBranch %m{i}\n%m{i} = OpLabel" for i in reversed(range(depth))]
    return module("\n".join(["%less = OpSLessThan %bool %x %c1", *opening, *closing, "OpReturnValue %x"]))


def test_selections_nest_up_to_the_limit():
    assert shadeloom.compile(nested_selections(1023), target="ir").code.count(" if ") == 1023
    with pytest.raises(shadeloom.CompileError, match="limit of 1023"):
        shadeloom.compile(nested_selections(5000))


def test_a_long_chain_of_blocks_does_not_nest():
    chain = [f"OpBranchConditional %less %done %b{i}\n%b{i} = OpLabel" for i in range(3000)]
    head = "%less = OpSLessThan %bool %x %c1\nOpSelectionMerge %done None"
    code = module("\n".join([head, *chain, "OpBranch %done\n%done = OpLabel\nOpReturnValue %x"]))
    assert shadeloom.compile(code, target="ir").code.count("break") > 2900


def test_a_null_constant_takes_no_memory_for_its_length():
    globals = "%many = OpConstant %uint 4000000000\n%vast = OpTypeArray %int %many\n%null = OpConstantNull %vast"
    code = module("%last = OpCompositeExtract %int %null 3999999999\nOpReturnValue %last", globals=globals)
    assert "array<int, 4000000000> = {}" in shadeloom.compile(code, target="ir").code


def test_choosing_an_entry_point_drops_what_only_the_others_use():
    text = """shadeloom-ir 1
    private @mine: int
    private @theirs: int
    private @unused: int
    fn @helper() {
      store @theirs, 1
    }
    fn @first() {
      store @mine, 1
    }
    fn @second() {
      call @helper
    }
    entry vert first = @first
    entry vert second = @second
    """
    kept = shadeloom.compile(shadeloom.compile(text).code, target="ir", entry="first").code
    assert sorted(set(re.findall(r"@(\w+)", kept))) == ["first", "mine", "unused"]


def test_opengl_spirv_stays_so_unless_an_api_is_named(spirv_val):
    source = "#version 450\nuniform vec4 tint;\nout vec4 color;\nvoid main() { color = tint; }"
    code = shadeloom.compile(source, stage="frag", env="opengl").code
    for env in ("auto", "opengl"):
        output = shadeloom.compile(code, env=env).code
        assert spirv_val.validate(output, "opengl") is None
        assert "OriginLowerLeft" in spirv.disassemble(output)
        assert "OpDecorate %tint Location 0" in spirv.disassemble(output)
    with pytest.raises(shadeloom.CompileError, match="Vulkan has no uniforms outside blocks"):
        shadeloom.check(code, env="vulkan1.0")


def test_an_earlier_vulkan_gets_its_own_version_or_a_refusal(spirv_val):
    assert spirv_val.validate(shadeloom.compile(module("OpReturnValue %x"), env="vulkan1.0").code, "vulkan1.0") is None
    body = "%elected = OpGroupNonUniformElect %bool %c3\nOpReturnValue %x"
    with pytest.raises(shadeloom.UnsupportedError, match=r"SPIR-V 1\.0 does not have GroupNonUniform"):
        shadeloom.compile(module(body, head="OpCapability GroupNonUniform"), env="vulkan1.0")


def test_ids_may_be_far_apart():
    code = module("%sum = OpIAdd %int %x %c7\nOpReturnValue %sum")
    sparse = spirv.parse(code)

    def moved(id):
        return spirv.Id(id if id % 2 else id * 1_000_000)

    for inst in sparse:
        inst.type_id, inst.result_id = (id and moved(id) for id in (inst.type_id, inst.result_id))
        inst.operands = [moved(each) if isinstance(each, spirv.Id) else each for each in inst.operands]
    assert shadeloom.compile(bytes(sparse)).code == shadeloom.compile(code).code
