"""Threads, small stacks and hash seeds change no output, and compiles leave no memory behind."""

import gc
import os
import subprocess
import sys
import tracemalloc

import pytest

import shadeloom
import shadeloom.ir.module
from tests.api import thread_jobs

IS_COMPILED = not shadeloom.ir.module.__file__.endswith(".py")


def results(threads, jobs, shaders, seed=0):
    """For each shader and job, the distinct results of the threads: a digest of the output, or an error's code."""
    command = [sys.executable, thread_jobs.__file__, str(threads), ",".join(jobs), *shaders]
    environment = {**os.environ, "PYTHONHASHSEED": str(seed)}
    done = subprocess.run(command, env=environment, capture_output=True, text=True, timeout=600)
    assert done.returncode == 0, done.stdout[-200:] + done.stderr[-2000:]
    found = {name: words.split() for name, words in (line.split(":") for line in done.stdout.splitlines())}
    assert len(found) == len(jobs) * len(shaders)
    return found


def refusals(found):
    return {name: words[0] for name, words in found.items() if not words[0].startswith("#")}


def test_threads_that_race_through_first_imports_agree_with_one_thread_under_another_hash_seed():
    alone = results(1, thread_jobs.JOBS, ["plain"], seed=1)
    assert not refusals(alone)
    assert results(4, thread_jobs.JOBS, ["plain"], seed=2) == alone


@pytest.mark.slow
@pytest.mark.skipif(not IS_COMPILED, reason="only compiled code recurses on the thread's own stack")
@pytest.mark.parametrize(
    ("jobs", "shaders"),
    [
        (["spirv"], list(thread_jobs.SHADERS)),
        (["run"], ["else_ifs", "structs"]),
        (["hlsl", "msl", "spirv and back", "optimise", "link", "reflect"], ["else_ifs_with_work", "structs", "calls"]),
    ],
    ids=["readers", "executor", "writers"],
)
def test_input_at_the_limits_fits_a_small_stack(jobs, shaders):
    assert not refusals(results(1, jobs, shaders))


def test_indentation_stops_growing():
    source = thread_jobs.fragment(thread_jobs.nested("if (x > @.0) { x -= v.y; ", "", "}", 60))
    lines = shadeloom.compile(source, "glsl").code.splitlines()
    assert max(len(line) - len(line.lstrip()) for line in lines) == 32 * 4


def test_compiles_leave_memory_level():
    def blocks_after(numbers):
        for number in numbers:
            declarations = f"struct S{number} {{ float a[4]; }}; uniform S{number} u{number}[2];"
            source = thread_jobs.fragment(f"x += u{number}[k].a[k] * {number}.5;", declarations)
            shadeloom.compile(source, ("spirv", "glsl", "hlsl", "msl", "wgsl")[number % 5], optimize=True)
        gc.collect()
        return sys.getallocatedblocks()

    tracemalloc.start()  # which keeps the compiled build from filling its tables of recent words and numbers
    try:
        before = blocks_after(range(1, 31))
        assert blocks_after(range(31, 131)) - before < 100
    finally:
        tracemalloc.stop()
