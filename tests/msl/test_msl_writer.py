"""Each case is a shader, in GLSL or the IR's text, and what must become of it.

[msl STAGE VERSION]     pieces of lines that the output must hold, in this order; it must also pass the stand-in
[absent]                pieces that it must not hold
[slots]                 every resource of the reflection, as `name kind index`
[warnings]              the code of each warning; without this section there must be none
[refused STAGE VERSION] each error's line, code and hint
"""

from pathlib import Path

import pytest

import shadeloom
from shadeloom.diagnostics import Report, SourceMap
from shadeloom.ir import Module, ops
from shadeloom.ir.op import BY_NAME
from shadeloom.msl import arithmetic, refusals, synchronization, textures
from shadeloom.msl.spellings import INTERPOLATIONS, SPELLINGS
from shadeloom.msl.versions import Version
from shadeloom.passes.raw_buffers import ATOMIC_OPS
from shadeloom.text.expression_printer import OPERATORS, STRUCTURAL_OPS
from tests.support import casefile

CASES = casefile.collect(Path(__file__).parent / "writer")


def translate(case):
    case.allow_only("msl", "absent", "slots", "warnings", "refused")
    stage, *version = case.sections[0].args
    return shadeloom.compile(case.text, ":".join(["msl", *version]), stage=stage)


@casefile.having(CASES, "msl")
def test_output(case):
    out = translate(case)
    rest = out.code
    for piece in case.lines_of("msl"):
        assert piece in rest, out.code
        rest = rest.partition(piece)[2]
    assert not [piece for piece in case.lines_of("absent") if piece in out.code]
    assert [warning.code for warning in out.warnings] == case.lines_of("warnings")
    assert f" {out.entry}(" in out.code
    if case.get("slots"):
        kinds = (out.reflection.blocks, out.reflection.textures, out.reflection.images, out.reflection.samplers)
        found = [f"{each.name} {each.slot_kind} {each.binding}" for kind in kinds for each in kind.values()]
        assert found == case.lines_of("slots")


def test_every_output_passes_the_stand_in(metal):
    cases = [case for case in CASES if case.get("msl")]
    complaints = metal.validate([translate(case).code for case in cases])
    assert {case.id: complaint for case, complaint in zip(cases, complaints, strict=True) if complaint} == {}


@casefile.having(CASES, "refused")
def test_refusal(case):
    with pytest.raises(shadeloom.UnsupportedError) as caught:
        translate(case)
    found = [
        f"{each.line} {each.code}: {str(each).rpartition('hint: ')[2].strip()}" for each in caught.value.diagnostics
    ]
    assert found == case.lines_of("refused")


def test_every_op_is_spelled_lowered_or_refused():
    statements = "switch loop block while yield break continue return var store store_swizzle insert insert_dynamic"
    lowered = "same undef discard unreachable array_length combine texture_of texel_pointer"
    handled = {
        *[BY_NAME[name] for name in f"{statements} {lowered}".split()],
        *(*OPERATORS, *STRUCTURAL_OPS, *SPELLINGS, *INTERPOLATIONS),
        *(*arithmetic.RULES, *arithmetic.POLYFILLED, *ATOMIC_OPS, *synchronization.BARRIERS),
        *textures.Lookups(Module(), {}, Version(None, Report(SourceMap()))).rules(),
        *refusals.REFUSED_OPS,
    }
    assert ops.ADD in handled
    assert [name for name, op in BY_NAME.items() if op not in handled and not op.feature] == []
