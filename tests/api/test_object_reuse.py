"""The compiled build reuses dead objects. Neither deep structures nor a memory profiler may notice."""

import gc
import sys
import tracemalloc

import shadeloom
from shadeloom.types.core import Array


def shader(statements):
    return "#version 450\nin float x; out float o;\nvoid main() {\n" + "o += x * x;\n" * statements + "}"


def peak_bytes(text):
    shadeloom.compile(text, stage="frag")
    tracemalloc.start()
    try:
        shadeloom.compile(text, stage="frag")
        return tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()


def test_a_profiler_sees_small_compiles_as_well_as_large_ones():
    assert 5 < peak_bytes(shader(1000)) / peak_bytes(shader(100)) < 12


def test_a_long_chain_of_objects_is_freed():
    text = "#version 450\nin float x; out float o;\nvoid main() { o = x" + " + x" * 20_000 + "; }"
    blocks = []
    for _ in range(3):
        shadeloom.compile(text, stage="frag")
        gc.collect()
        blocks.append(sys.getallocatedblocks())
    assert blocks[2] - blocks[1] < 1000


def test_an_array_between_two_specialised_lengths_is_freed():
    text = "#version 450\nlayout(constant_id = 0) const int N = 2;\nvoid main() { float a[N][3][N]; a[0][0][0] = 1.0; }"
    counts = []
    for _ in range(3):
        shadeloom.compile(text, stage="frag")
        gc.collect()
        counts.append(sum(type(each) is Array for each in gc.get_objects()))
    assert counts[2] <= counts[1]
