"""Each case is a shader, in GLSL or the IR's text, and what must become of it.

[wgsl]          pieces of lines that the output must hold, in this order; it must also pass Tint and naga
[absent]        pieces that it must not hold
[bindings]      every resource of the reflection, as `name (source name) group binding`
[warnings]      the code of each warning; without this section there must be none
[refused]       each error's line and code
"""

from pathlib import Path

import pytest

import shadeloom
from shadeloom.ir import ops
from shadeloom.ir.op import BY_NAME
from shadeloom.text.expression_printer import OPERATORS, STRUCTURAL_OPS
from shadeloom.wgsl import arithmetic, atomics, lookups, refusals
from shadeloom.wgsl.spellings import SPELLINGS
from shadeloom.wgsl.words import keywords, reserved_words
from tests.support import casefile
from tools.conformance.wgsl import complaint

CASES = casefile.collect(Path(__file__).parent / "writer")


def translate(case):
    """The argument of the first section is the stage."""
    case.allow_only("wgsl", "absent", "bindings", "warnings", "refused")
    return shadeloom.compile(case.text, target="wgsl", stage=case.sections[0].argument)


@casefile.having(CASES, "wgsl")
def test_output(case):
    out = translate(case)
    rest = out.code
    for piece in case.lines_of("wgsl"):
        assert piece in rest, out.code
        rest = rest.partition(piece)[2]
    assert not [piece for piece in case.lines_of("absent") if piece in out.code]
    assert [warning.code for warning in out.warnings] == case.lines_of("warnings")
    if case.get("bindings"):
        kinds = (out.reflection.blocks, out.reflection.textures, out.reflection.samplers, out.reflection.images)
        found = [
            f"{each.name} ({each.source_name}) {each.set} {each.binding}" for kind in kinds for each in kind.values()
        ]
        assert found == case.lines_of("bindings")


@casefile.having(CASES, "wgsl")
def test_both_compilers_take_it(case, tint, naga):
    code = translate(case).code
    assert complaint(code) is None, code


@casefile.having(CASES, "refused")
def test_refusal(case):
    with pytest.raises(shadeloom.UnsupportedError) as caught:
        translate(case)
    assert [f"{error.line} {error.code}" for error in caught.value.diagnostics] == case.lines_of("refused")
    assert "'spirv'" in str(caught.value)


def test_every_case_checks_something():
    assert all(case.get("wgsl") or case.get("refused") for case in CASES)


def test_every_op_is_spelled_lowered_or_refused():
    statements = [ops.SWITCH, ops.LOOP, ops.BLOCK, ops.WHILE, ops.YIELD, ops.BREAK, ops.CONTINUE, ops.RETURN]
    statements += [ops.VAR, ops.STORE, ops.INSERT, ops.INSERT_DYNAMIC]
    lowered = [*arithmetic.POLYFILLED_OPS, *atomics.LOWERED_OPS, *lookups.LOOKUP_OPS, ops.COMBINE, ops.TEXTURE_OF]
    lowered += [ops.SAME, ops.UNDEF, ops.STORE_SWIZZLE, ops.ARRAY_LENGTH, ops.DISCARD, ops.UNREACHABLE]
    lowered += [ops.CONTROL_BARRIER, ops.MEMORY_BARRIER, ops.VOTE_EQUAL]
    refused = [*refusals.MISSING_OPS, *refusals.FOREIGN_OPS]
    refused += [op for op in BY_NAME.values() if op.feature]
    assert set(BY_NAME.values()) == {*SPELLINGS, *OPERATORS, *STRUCTURAL_OPS, *statements, *lowered, *refused}


def test_every_function_that_is_spelled_is_reserved():
    assert {spelling.partition("(")[0].partition("<")[0] for spelling in SPELLINGS.values()} <= reserved_words()


def test_reserved_words_are_renamed(tint, naga):
    words = sorted(reserved_words())
    variables = "".join(f'private @"{word}": float = 1.0\n' for word in words)
    members = ", ".join(f'"{word}": float' for word in sorted(keywords()))
    stores = "".join(f'  store @"{word}", 2.0\n' for word in words)
    source = f"""shadeloom-ir 1
struct $fn {{ {members} }}
private @all_members: $fn
{variables}
fn @main() {{
  %first = access @all_members, 0
  store %first, 1.0
{stores}}}
entry comp loop = @main {{
  workgroup_size 1u, 1u, 1u
}}
"""
    out = shadeloom.compile(source, target="wgsl")
    assert f"fn {out.entry}()" in out.code
    assert (tint.check(out.code), naga.check(out.code)) == (None, None)


@pytest.mark.parametrize(
    ("opening", "closing", "most"),
    [
        ("if (x > 1.0) { x += 1.0;", "}", 62),
        ("while (x > 1.0) { x -= 1.0;", "}", 62),
        ("switch (int(x)) { case 1: x += 1.0;", "}", 41),
        ("if (x > 1.0) x = 1.0; else ", "", 124),
    ],
)
def test_nesting_is_refused_just_past_the_limit(opening, closing, most, tint):
    def nested(count):
        source = f"#version 330\nout float x;\nvoid main() {{ {opening * count} x = 0.0; {closing * count} }}"
        return shadeloom.compile(source, target="wgsl", stage="frag").code

    assert tint.check(nested(most)) is None
    with pytest.raises(shadeloom.UnsupportedError, match="webgpu-lacks-limit"):
        nested(most + 1)
