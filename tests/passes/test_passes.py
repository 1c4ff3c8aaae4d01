"""Each case is a module, and then a section for each pass to run on it, holding the text that must result.

A section that is empty only runs its pass. `[warnings]` lists what the passes said, and `[limit]` holds the message
that the last one must stop with.
"""

from functools import partial
from pathlib import Path

import pytest

from shadeloom.diagnostics import CompileError
from shadeloom.ir import ops
from shadeloom.ir.printer import print_module
from shadeloom.ir.validate import validate
from shadeloom.passes import projection
from shadeloom.passes.combine_samplers import combine_samplers
from shadeloom.passes.depth_textures import infer_depth_textures
from shadeloom.passes.exits import lower_exits
from shadeloom.passes.fallthrough import lower_fallthrough
from shadeloom.passes.plain_uniforms import blocks_as_plain_uniforms
from shadeloom.passes.polyfills import apply_polyfills
from shadeloom.passes.prune import prune
from shadeloom.passes.raw_buffers import Words, lower_raw_buffers
from shadeloom.passes.resources import prepare as resources
from shadeloom.passes.rewrite import rewrite
from shadeloom.passes.split_samplers import split_samplers
from shadeloom.passes.switch_ifs import switches_as_ifs
from shadeloom.types.core import BUFFER_SPACES
from tests.support import casefile
from tests.support.irtext import HEADER, parse


def raw_buffers(module, report):
    buffers = [variable for variable in module.variables if variable.space in BUFFER_SPACES]
    lower_raw_buffers(module, buffers, Words(report))


def lookups(module, _):
    for function in module.functions:
        rewrite(function, {ops.SAMPLE: projection.divide_projective, ops.GATHER: projection.split_gather_offsets})


PASSES = {
    "combine-samplers": combine_samplers,
    "plain-uniforms": lambda module, _: blocks_as_plain_uniforms(module),
    "polyfills": lambda module, _: apply_polyfills(module, lambda inst: inst.op in (ops.REM, ops.TRUNC, ops.FMA)),
    "prune": lambda module, _: prune(module),
    "switch-ifs": lambda module, _: switches_as_ifs(module),
    "raw-buffers": raw_buffers,
    "projection": lookups,
    "exits-by-switch": lambda module, _: lower_exits(module, continue_through_switch=False),
    "vulkan": partial(resources.prepare_resources, vulkan=True),
    "opengl": partial(resources.prepare_resources, vulkan=False),
    "parameters": resources.bind_resource_parameters,
    "split": resources.split_opaque_members,
    "flatten": resources.flatten_resource_arrays,
    "gather": resources.gather_loose_uniforms,
    "counter-offsets": resources.assign_counter_offsets,
    "counters": lambda module, _: resources.lower_counters(module),
    "rects": lambda module, _: resources.lower_rect_textures(module),
    "pixel-center": lambda module, _: resources.lower_pixel_center(module),
    "fallthrough": lambda module, _: lower_fallthrough(module),
    "split-samplers": lambda module, _: split_samplers(module),
    "depth-textures": infer_depth_textures,
    "exits": lambda module, _: lower_exits(module),
}


def run_passes(case):
    module, report = parse(HEADER + case.text)
    for section in case.sections:
        if section.name in PASSES:
            PASSES[section.name](module, report)
            validate(module, report)
            report.finish()
            if section.text:
                assert print_module(module).removeprefix(HEADER).lstrip("\n") == section.text
    return report.finish()


@casefile.parametrize(Path(__file__).parent / "data")
def test_pass(case):
    case.allow_only("warnings", "limit", *PASSES)
    assert any(section.text for section in case.sections)
    if limit := case.get("limit"):
        with pytest.raises(CompileError) as caught:
            run_passes(case)
        assert [(error.code, error.message) for error in caught.value.diagnostics] == [("limit", *limit.lines)]
    else:
        expected = case.get("warnings")
        assert [f"{w.code}: {w.message}" for w in run_passes(case)] == (expected.lines if expected else [])
