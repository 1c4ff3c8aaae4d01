"""What the GLSL writer makes of a source. glslang must accept all that is written.

A case is a source, with a `[stage S]` if it is no fragment shader. `[has TARGET]` lists text that the output must hold,
and `[lacks TARGET]` text that it must not. `[warns TARGET]` lists the codes of all warnings. `[refuses TARGET]` has the
line of the first error, and text that its message or hint must hold.
"""

from pathlib import Path

import pytest

import shadeloom
from shadeloom.glsl.writer import arithmetic, lookups, synchronization
from shadeloom.glsl.writer.extended.calls import Calls
from shadeloom.glsl.writer.extended.lowering import feature_rules
from shadeloom.glsl.writer.extended.tables import overloads_of
from shadeloom.glsl.writer.target import Target
from shadeloom.ir import ops
from shadeloom.ir.module import EntryPoint, Function, Module, Stage
from shadeloom.ir.op import BY_NAME, ENDS_REGION
from shadeloom.passes.polyfills import POLYFILLS
from shadeloom.text.expression_printer import OPERATORS, STRUCTURAL_OPS
from shadeloom.types.core import VOID
from tests.execution.glsl_runner import to_spirv
from tests.support import casefile
from tools.conformance import glsl as judge
from tools.oracles.jobs import GlDraw


@casefile.parametrize(Path(__file__).parent)
def test_case(case, glslang, shaderc):
    case.allow_only("stage", "has", "lacks", "warns", "refuses")
    stage = case.section("stage").argument if case.get("stage") else "frag"
    shader = shadeloom.load(case.text, stage=stage)
    sections = [section for name in ("has", "lacks", "warns") for section in case.all(name)]
    outputs = {section.argument: shader.compile(section.argument) for section in sections}
    for section in sections:
        output = outputs[section.argument]
        if section.name == "warns":
            assert [warning.code for warning in output.warnings] == section.lines
        else:
            assert [line for line in section.lines if (line in output.code) != (section.name == "has")] == [], (
                output.code
            )
    for target, output in outputs.items():
        assert judge.complaints([(output.code, stage)], vulkan=target == "vkglsl") == [None], output.code
    for section in case.all("refuses"):
        with pytest.raises(shadeloom.UnsupportedError) as refusal:
            shader.compile(section.argument)
        line, *words = section.lines
        assert refusal.value.diagnostics[0].line == int(line)
        assert [each for each in words if each not in str(refusal.value)] == []


def test_coherence_that_spirv_states_on_an_access_goes_to_the_memory(shaderc):
    source = """#version 450
    #extension GL_KHR_memory_scope_semantics : require
    #extension GL_EXT_buffer_reference : require
    #pragma use_vulkan_memory_model
    layout(buffer_reference) coherent buffer Far { uint far; };
    layout(binding = 0) devicecoherent buffer Near { uint near; };
    layout(binding = 1) buffer Plain { Far link; };
    void main() { near = link.far; }"""
    code = shadeloom.compile(to_spirv(source, "comp"), "vkglsl").code
    assert "#pragma use_vulkan_memory_model" in code
    assert ") coherent buffer Far {" in code
    assert ") devicecoherent buffer Near {" in code
    assert ") buffer Plain {" in code
    assert judge.complaints([(code, "comp")], vulkan=True) == [None], code


def test_invariance_of_a_linked_varying_is_on_both_sides_where_the_version_demands_it(llvmpipe):
    vertex = """#version 450
    in vec2 corner; invariant out float t; void main() { t = 1; gl_Position = vec4(corner, 0, 1); }"""
    fragment = "#version 450\nin float t; out vec4 color; void main() { color = vec4(t); }"
    program = shadeloom.link(shadeloom.load(vertex, stage="vert"), shadeloom.load(fragment, stage="frag"))
    for target, is_on_input in {"glsl:130": True, "glsl:410": True, "glsl:420": False, "essl:300": False}.items():
        first, second = (output.code for output in program.compile(target).values())
        assert ("invariant out" in first, "invariant in" in second) == (True, is_on_input)
        corners = [(-1.0, -1.0), (3.0, -1.0), (-1.0, 3.0)]
        pixel = llvmpipe.draw(GlDraw(vertex=first, fragment=second, size=(1, 1), attributes={"corner": corners}))
        assert pixel == pytest.approx([1, 1, 1, 1])


def test_linking_does_not_move_the_origin_of_a_vulkan_source():
    vertex = shadeloom.load("#version 450\nvoid main() { gl_Position = vec4(0); }", stage="vert", env="vulkan1.0")
    source = "#version 450\nlayout(location = 0) out vec4 color; void main() { color = gl_FragCoord; }"
    program = shadeloom.link(vertex, shadeloom.load(source, stage="frag", env="vulkan1.0"))
    for target in ("glsl", "essl:300"):
        assert "origin" not in program.compile(target)["frag"].code


def test_every_op_is_spelled_lowered_or_refused():
    module = Module()
    module.entry_points.append(EntryPoint("main", Stage.FRAG, Function("main", VOID, [])))
    target = Target(module, "glsl", 450, is_open=False)
    handled = (arithmetic.ARITHMETIC_OPS, lookups.LOOKUP_OPS, synchronization.SYNCHRONIZING_OPS, POLYFILLS)
    lowered = {op for op in BY_NAME.values() if any(op in table for table in handled)} | {ops.UNDEF, ops.TEXEL_POINTER}
    statements = {
        ops.VAR,
        ops.STORE,
        ops.STORE_SWIZZLE,
        ops.INSERT,
        ops.INSERT_DYNAMIC,
        ops.LOOP,
        ops.SWITCH,
        ops.BLOCK,
    }
    spelled = {*OPERATORS, *STRUCTURAL_OPS, *statements, ops.SAME, ops.COMBINE, ops.ARRAY_LENGTH}
    rest = {op for op in BY_NAME.values() if not op.effects & ENDS_REGION and not op.feature} - lowered - spelled
    assert rest == {ops.FOREIGN}
    rules = feature_rules(target, {})
    by_table = [op for op, rule in rules.items() if getattr(rule, "__func__", None) is Calls._call]
    assert by_table
    assert [op for op in by_table if not overloads_of(op)] == []


@pytest.mark.parametrize("vulkan", [False, True])
def test_the_judge_tells_which_shader_is_wrong(vulkan, glslang, shaderc):
    right, wrong = "#version 450\nvoid main() {}", "#version 450\nvoid main() { x = 1; }"
    found = judge.complaints([(right, "vert"), (wrong, "frag"), (right, "frag")], vulkan=vulkan)
    assert [complaint and "undeclared" in complaint for complaint in found] == [None, True, None]


def test_reflection_has_the_names_and_numbers_of_the_code():
    source = """#version 450
    layout(set = 1, binding = 0) uniform Camera { vec4 eye; } camera;
    layout(set = 0, binding = 0) uniform Lights { vec4 tint; };
    layout(location = 3) in vec4 attribute_; layout(location = 0) out vec4 color;
    void main() { color = camera.eye * tint * attribute_; }"""
    new, old, oldest = (shadeloom.compile(source, f"glsl:{n}", stage="frag").reflection for n in (450, 330, 110))
    assert {name: (block.set, block.binding) for name, block in new.blocks.items()} == {
        "Camera": (None, 1),
        "Lights": (None, 0),
    }
    assert (new.inputs["attribute_"].location, old.inputs["attribute_"].location) == (3, None)
    assert old.blocks["Camera"].binding is None
    assert (list(oldest.blocks), list(oldest.uniforms)) == ([], ["camera", "tint"])
