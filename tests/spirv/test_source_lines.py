"""A module that is written again with debug information keeps the lines and the text that it came with."""

import shadeloom
from shadeloom import spirv

MODULE = """; Version: 1.0
OpCapability Shader
OpMemoryModel Logical GLSL450
OpEntryPoint GLCompute %main "main"
OpExecutionMode %main LocalSize 1 1 1
%file = OpString "blur.comp"
%include = OpString "math.glsl"
OpSource GLSL 450 %file "first half, "
OpSourceContinued "second half"
%void = OpTypeVoid
%int = OpTypeInt 32 1
%local = OpTypePointer Function %int
%procedure = OpTypeFunction %void
%main = OpFunction %void None %procedure
%start = OpLabel
%n = OpVariable %local Function
OpLine %file 12 3
%a = OpLoad %int %n
%b = OpIAdd %int %a %a
OpLine %include 40 7
%c = OpIMul %int %b %b
OpNoLine
%d = OpSNegate %int %c
OpLine %file 13 1
OpBranch %next
%next = OpLabel
OpStore %n %d
OpReturn
OpFunctionEnd
"""


def places(code):
    names, found, place = {}, {}, None
    for inst in spirv.parse(code):
        if inst.op is spirv.Op.OpString:
            names[inst.result_id] = inst.operands[0]
        elif inst.op is spirv.Op.OpLine:
            place = (names[inst.operands[0]], *inst.operands[1:])
        elif inst.op is spirv.Op.OpNoLine:
            place = None
        found[inst.op.name] = place
    return found


def test_lines_and_text_are_kept(spirv_val):
    code = shadeloom.compile(spirv.assemble(MODULE), debug=True).code
    found = places(code)
    assert found["OpLoad"] == found["OpIAdd"] == ("blur.comp", 12, 3)
    assert found["OpIMul"] == ("math.glsl", 40, 7)
    assert found["OpSNegate"] is None
    assert found["OpStore"] is None
    assert b"first half, second half" in code
    assert spirv_val.validate(code, "auto") is None


def test_a_line_in_no_file_is_left_out():
    code = shadeloom.compile(spirv.assemble(MODULE.replace("OpLine %include", "OpLine %int")), debug=True).code
    assert places(code)["OpIMul"] is None
