"""Each case is a shader, in GLSL or the IR's text, and what must become of it.

[hlsl STAGE VERSION]      pieces of lines that the output must hold, in this order; it must also pass DXC
[absent]                  pieces that it must not hold
[registers]               every resource of the reflection, as `name (source name) register space`
[warnings]                the code of each warning; without this section there must be none
[refused STAGE VERSION]   each error's line and code, and the target that its hint names
"""

import re
from pathlib import Path

import pytest

import shadeloom
from shadeloom.hlsl.arithmetic import SPELLINGS
from shadeloom.hlsl.refusals import FOREIGN_OPS
from shadeloom.hlsl.words import LISTED_WORDS, is_reserved
from shadeloom.ir.op import BY_NAME
from shadeloom.passes.polyfills import POLYFILLS
from shadeloom.passes.raw_buffers import ATOMIC_OPS
from shadeloom.text.expression_printer import OPERATORS, STRUCTURAL_OPS
from tests.support import casefile
from tools.conformance import hlsl

CASES = casefile.collect(Path(__file__).parent / "writer")

STATEMENTS = "switch loop block while yield break continue return var store store_swizzle insert insert_dynamic"
LOWERED = """
discard unreachable array_length undef select bitcast same control_barrier memory_barrier emit_vertex end_primitive
interpolate_at_centroid interpolate_at_sample interpolate_at_offset combine texture_of sample gather fetch query_size
query_levels query_samples query_lod image_load image_store texel_pointer
"""


def translate(case):
    case.allow_only("hlsl", "absent", "registers", "warnings", "refused")
    stage, *version = case.sections[0].args
    return shadeloom.compile(case.text, target=":".join(["hlsl", *version]), stage=stage)


@casefile.having(CASES, "hlsl")
def test_output(case):
    out = translate(case)
    rest = out.code
    for piece in case.lines_of("hlsl"):
        assert piece in rest, f"{piece}\n{out.code}"
        rest = rest.partition(piece)[2]
    assert not [piece for piece in case.lines_of("absent") if piece in out.code]
    assert [warning.code for warning in out.warnings] == case.lines_of("warnings")
    if case.get("registers"):
        kinds = (
            out.reflection.blocks,
            out.reflection.textures,
            out.reflection.samplers,
            out.reflection.images,
            out.reflection.acceleration_structures,
        )
        resources = [each for kind in kinds for each in kind.values()]
        found = [f"{each.name} ({each.source_name}) {each.slot_kind}{each.binding} {each.set}" for each in resources]
        assert found == case.lines_of("registers")


@casefile.having(CASES, "hlsl")
def test_dxc_takes_it(case, dxc):
    code = translate(case).code
    assert hlsl.complaint(code) is None, code


@casefile.having(CASES, "refused")
def test_refusal(case):
    with pytest.raises(shadeloom.UnsupportedError) as caught:
        translate(case)
    named = re.findall(r"hint: .*?'(.*)'", str(caught.value))
    found = [
        f"{error.line} {error.code} {target}" for error, target in zip(caught.value.diagnostics, named, strict=True)
    ]
    assert found == case.lines_of("refused")


def test_every_case_checks_something():
    assert all(case.get("hlsl") or case.get("refused") for case in CASES)


def test_every_op_is_spelled_lowered_or_refused():
    named = [BY_NAME[name] for name in f"{STATEMENTS} {LOWERED}".split()]
    handled = {*SPELLINGS, *OPERATORS, *STRUCTURAL_OPS, *POLYFILLS, *ATOMIC_OPS, *FOREIGN_OPS, *named}
    assert handled == {op for op in BY_NAME.values() if not op.feature}


def test_every_function_that_is_spelled_is_reserved():
    called = [name for spelling in SPELLINGS.values() for name in re.findall(r"(\w+)\(", spelling + "(")]
    assert [name for name in called if not is_reserved(name)] == []


def test_reserved_words_are_renamed(dxc):
    words = [*sorted(LISTED_WORDS), "PASS", "Texture2D", "half3x2", "min16uint", "uint64_t4", "SPEC_CONSTANT_0"]
    variables = "".join(f'private @"{word}": float = 1.0\n' for word in words)
    members = ", ".join(f'"{word}": float' for word in words)
    stores = "".join(f'  store @"{word}", 2.0\n' for word in words)
    source = f"""shadeloom-ir 1
spec @n = 1 [id=0]
struct $vector {{ {members} }}
private @all_members: $vector
{variables}
fn @matrix() {{
  %first = access @all_members, 0
  store %first, 1.0
{stores}}}
entry comp line = @matrix {{
  workgroup_size 1u, 1u, 1u
}}
"""
    out = shadeloom.compile(source, target="hlsl")
    assert f"void {out.entry}()" in out.code
    assert hlsl.complaint(out.code) is None


@pytest.mark.parametrize(
    ("text", "complaint"),
    [
        ("float4 main() { return 1; }", "Semantic must be defined"),
        ("float4 main(float4 a : A) : SV_Target { return a > 0 ? a : 1; }", "HLSL 2021"),
        ("float4 main(float4 a : A) : SV_Target { while (true) {} return a; }", "Loop must have break"),
    ],
)
def test_dxc_refuses_a_wrong_shader(text, complaint, dxc):
    assert complaint in dxc.validate(text, "frag")
