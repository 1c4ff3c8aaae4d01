"""The wrapper must keep what a draw computes.

`unwrap` stands in for a target: it gives the wrapped function a new entry point, with a plain stage variable for each
member. That is written as SPIR-V and drawn. The hooks ask for what needs a conversion.
"""

from pathlib import Path

import pytest

import shadeloom
from shadeloom.diagnostics import Report
from shadeloom.ir import ops
from shadeloom.ir.builder import Builder
from shadeloom.ir.module import Function, Variable
from shadeloom.ir.validate import validate
from shadeloom.ir.walk import instructions
from shadeloom.passes.resources import prepare_resources
from shadeloom.passes.rewrite import rewrite
from shadeloom.passes.stage_io import Hooks, Place, hooks, wrap_entry_point
from shadeloom.spirv.writer import write_spirv
from shadeloom.types.core import F32, U32, VOID, Array, Space, vector
from shadeloom.types.decorations import Decorations
from tests.execution import vulkan_runner
from tests.execution.programs import Program
from tests.support import casefile

CASES = Path(__file__).parent / "stage_io"

subclasses = pytest.mark.skipif(not hooks.__file__.endswith(".py"), reason="a compiled class cannot be subclassed")


class Unsigned(Hooks):
    def place(self, variable):
        return Place.PARAMETER if variable.decorations.builtin == "VertexIndex" else Place.MEMBER

    def carriers(self, variable, type):
        return [U32] if variable.decorations.builtin in ("VertexIndex", "InstanceIndex") else [type]

    def emit(self, builder, inst, outputs):
        builder.add(ops.EMIT_VERTEX, VOID, [outputs])


def wrap(source, stage, target):
    shader = shadeloom.load(source, stage=stage)
    module, report = shader._module, Report(shader._sources)
    prepare_resources(module, report, vulkan=True)
    return module, report, wrap_entry_point(module, report, target)


def unwrap(module, wrapped):
    entry = module.entry_points[0]
    builder = Builder((outer := Function("outer", VOID, [])).body)
    source = wrapped.input.type if wrapped.input else None

    def declare(space, type, decorations):
        entry.interface.append(Variable("", space, type, decorations))
        module.variables.append(entry.interface[-1])
        return entry.interface[-1]

    inputs, outputs = [], []
    for member in wrapped.members:
        is_input = member.space is Space.INPUT
        type = source.with_element(member.type) if is_input and isinstance(source, Array) else member.type
        (inputs if is_input else outputs).append(declare(member.space, type, member.decorations))
        member.struct.fields[member.index].decorations = Decorations()

    def gather(*vertex):
        loaded = [builder.load(builder.member(each, *vertex) if vertex else each) for each in inputs]
        return builder.add(ops.CONSTRUCT, wrapped.input_struct, loaded)

    def scatter(builder, value):
        for index, output in enumerate(outputs):
            builder.store(output, builder.extract(value, index))

    arguments = [builder.load(declare(Space.INPUT, each.type, marks)) for each, marks in wrapped.parameters.items()]
    if isinstance(source, Array):
        arguments.insert(0, builder.add(ops.CONSTRUCT, source, [gather(vertex) for vertex in range(source.length)]))
    elif source is not None:
        arguments.insert(0, gather())
    result = builder.add(ops.CALL, entry.function.type, [entry.function, *arguments])
    if result.type is not VOID:
        scatter(builder, result)

    def emit(builder, inst):
        scatter(builder, inst.args.pop())

    for function in module.functions:
        rewrite(function, {ops.EMIT_VERTEX: emit})
    module.functions.append(outer)
    entry.function = outer


@subclasses
@pytest.mark.parametrize("language", ["glsl", "spirv"])
@casefile.parametrize(CASES)
def test_a_wrapped_draw(case, language, lavapipe, glslang):
    program = Program(case, hidden=True)
    modules = {}
    for stage, text in program.sources.items():
        source = text if language == "glsl" else glslang.compile(text, stage, "vulkan1.0")
        module, report, wrapped = wrap(source, stage, Unsigned())
        assert all(member.type.is_scalar_or_vector for member in wrapped.members if member.leaves)
        unwrap(module, wrapped)
        validate(module, report)
        report.finish()
        modules[stage] = write_spirv(module, report, env="auto", debug=False)
    assert program.faults(*vulkan_runner.run(program, modules)) == []


def members(wrapped):
    return [(member.name, member.type.name, member.decorations.location) for member in wrapped.members]


def test_what_only_the_entry_function_uses_is_not_copied():
    source = "#version 450\nin vec2 uv; out vec4 color; void main() { color = uv.xyxy; }"
    module, _, _ = wrap(source, "frag", Hooks())
    names = [inst.op.name for inst in instructions(module.entry_points[0].function.body)]
    assert (module.variables, names) == ([], ["var", "extract", "swizzle", "access", "store", "load", "return"])


def test_only_the_used_attachments_are_claimed():
    _, _, wrapped = wrap("#version 120\nvoid main() { gl_FragData[2] = vec4(1); }", "frag", Hooks())
    assert members(wrapped) == [("gl_FragData_2", "vec4", 2)]


def test_unused_built_ins_of_a_block_are_skipped(glslang):
    code = glslang.compile("#version 450\nvoid main() { gl_Position = vec4(1); }", "vert", "vulkan1.0")
    assert members(wrap(code, "vert", Hooks())[2]) == [("gl_Position", "vec4", -1)]


@subclasses
def test_a_built_in_is_spread_over_its_carriers():
    class Spread(Hooks):
        def carriers(self, variable, type):
            return [vector(F32, 4), vector(F32, 2)]

    module, _, wrapped = wrap("#version 450\nvoid main() { gl_ClipDistance[5] = 1.0; }", "vert", Spread())
    code = instructions(module.entry_points[0].function.body)
    elements = [[part.literals[0] for part in inst.args] for inst in code if inst.op is ops.CONSTRUCT]
    assert ([member.part for member in wrapped.members], elements) == ([0, 1], [[0, 1, 2, 3], [4, 5]])


@pytest.mark.parametrize(
    ("text", "line"),
    [
        ("in float x;\nvoid main() { gl_FragDepth = interpolateAtCentroid(x); }", 3),
        ("in vec4 x[2000];\nvoid main() {}", 2),
    ],
)
def test_a_refusal_points_at_the_source(text, line):
    with pytest.raises(shadeloom.UnsupportedError) as caught:
        wrap(f"#version 450\n{text}", "frag", Hooks())
    assert [error.line for error in caught.value.diagnostics] == [line]


_PARTLY_BUILT_IN = """OpCapability Shader
OpMemoryModel Logical GLSL450
OpEntryPoint Vertex %main "main" %out
OpMemberDecorate %block 1 BuiltIn Position
%void = OpTypeVoid
%signature = OpTypeFunction %void
%float = OpTypeFloat 32
%vec4 = OpTypeVector %float 4
%block = OpTypeStruct %vec4 %vec4
%to_block = OpTypePointer Output %block
%to_vec4 = OpTypePointer Output %vec4
%int = OpTypeInt 32 1
%member = OpConstant %int {member}
%null = OpConstantNull %vec4
%out = OpVariable %to_block Output
%main = OpFunction %void None %signature
%start = OpLabel
%place = OpAccessChain %to_vec4 %out %member
OpStore %place %null
OpReturn
OpFunctionEnd
"""


@pytest.mark.parametrize("target", ["hlsl", "msl", "wgsl"])
def test_a_member_with_neither_location_nor_built_in_is_dropped_unless_used(target):
    assert shadeloom.compile(_PARTLY_BUILT_IN.format(member=1), target).reflection.outputs == {}
    with pytest.raises(shadeloom.UnsupportedError, match="this output has no location"):
        shadeloom.compile(_PARTLY_BUILT_IN.format(member=0), target)
