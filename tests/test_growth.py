"""Work grows in line with the input, and memory stays level. Nothing here is timed: lines and blocks are counted."""

import gc
import sys

import pytest

import shadeloom
from shadeloom.ir import walk
from tools.benchmark.costs import lines_run
from tools.benchmark.shapes import SHAPES, glsl

_SMALL, _LARGE = 6, 24

# Each is a kind of input, with the jobs in which it meets a search or a join that could be quadratic.
_CASES = {
    "glsl statements": "read spirv glsl -O",
    "glsl converting overloads": "read",
    "glsl globals": "msl",
    "glsl calls in loops": "hlsl",
    "glsl spec chain": "wgsl",
    "glsl atomics": "wgsl",
    "glsl barriers": "wgsl",
    "glsl texture members": "reflect",
    "glsl texture arrays": "hlsl wgsl",
    "glsl aliased textures": "webgpu",
    "glsl placed varyings": "link webgpu",
    "glsl shared buffers": "webgpu",
    "spirv textures": "read glsl hlsl",
}


def _assert_linear(small, large):
    """Four times the input makes a quadratic line run sixteen times as often, however little of the whole it is."""
    if not walk.__file__.endswith(".py"):
        pytest.skip("compiled code has no lines to count")
    small()
    before, after = lines_run(small), lines_run(large)
    steep = [
        f"{file}:{line} ran {before[file, line]} times, and then {count}"
        for (file, line), count in after.items()
        if count > 6 * before[file, line] and count > _LARGE**2 / 3
    ]
    assert not steep


@pytest.mark.parametrize(("name", "job"), [(name, job) for name, jobs in _CASES.items() for job in jobs.split()])
def test_no_line_runs_quadratically(name, job, tmp_path):
    _assert_linear(*[SHAPES[name].jobs(count, tmp_path)[job] for count in (_SMALL, _LARGE)])


def test_linked_varyings_are_named_and_captured_linearly():
    def work(count):
        outputs = "".join(f"out vec2 v{index}[2];" for index in range(count))
        stores = "".join(f"v{index}[1] = vec2(1);" for index in range(count))
        reads = "".join(f"o += v{index}[1];" for index in range(count))
        return lambda: shadeloom.link(
            vert=f"#version 450\n{outputs} void main() {{ {stores} }}",
            frag=f"#version 450\n{outputs.replace('out', 'in')} out vec2 o; void main() {{ {reads} }}",
            feedback=[f"v{index}[1]" for index in range(count)],
        ).compile("glsl")

    _assert_linear(work(_SMALL), work(_LARGE))


def test_phis_do_not_grow_with_cases_times_variables(spirv_val):
    small, large = [shadeloom.compile(SHAPES["glsl case variables"].source(n), optimize=True).code for n in (60, 120)]
    assert len(large) < 2.2 * len(small)
    assert spirv_val.validate(large, "auto") is None


def test_compiles_leave_memory_level():
    shape = glsl("buffer B$ { vec2 b$[$]; };", "x += b$[k].x * $.5;")

    def blocks_after(lengths):
        for length in lengths:
            shadeloom.compile(shape.source(length))
        gc.collect()
        return sys.getallocatedblocks()

    start = blocks_after(range(1000, 1020))
    assert blocks_after(range(1020, 1080)) - start < 180
