"""A few random programs by every route, and the parts of the harness that a silent fault could hide behind."""

import re
from collections import Counter

import pytest

import shadeloom
from tools.differential import comparison, routes
from tools.differential.datatypes import FLOAT, array, lay_out, matrix, structure, vector
from tools.differential.programs import generate

ORACLES = {
    "executor": [],
    "spirv": [],
    "vkglsl": [],
    "glsl": ["llvmpipe"],
    "essl": ["llvmpipe"],
    "hlsl": ["dxc"],
    "wgsl": ["tint", "naga"],
    "msl": ["metal"],
}


def _cases():
    for seed, route in enumerate(routes.ROUTES):
        marks = [pytest.mark.slow] if ORACLES[route.rpartition("/")[2]] else []
        if route.startswith("glsl/") or route.endswith(("/executor", "/spirv")):
            yield pytest.param(seed, route, marks=marks, id=route)


@pytest.mark.parametrize(("seed", "route"), list(_cases()))
def test_a_route_agrees_with_glslang(seed, route, request, shaderc, spirv_tools, lavapipe):
    for oracle in ORACLES[route.rpartition("/")[2]]:
        request.getfixturevalue(oracle)
    ran, found = comparison.compare(seed, [route])
    assert list(map(str, found)) == []
    assert ran == [routes.GLSLANG, route]


@pytest.mark.parametrize("seed", range(100, 120))
def test_a_program_is_well_defined(seed):
    program = generate(seed)
    buffers = {name: bytearray(data) for name, data in program.buffers.items()}
    shadeloom.load(program.source, stage="comp").dispatch(1, buffers, checked=True)
    floats = [number for number in program.values(buffers).values() if isinstance(number, float)]
    assert all(number.is_integer() and abs(number) <= 32 for number in floats)


def test_a_seed_gives_one_program():
    assert generate(7).source == generate(7).source != generate(8).source
    assert generate(7).buffers == generate(7).buffers


def test_routes_are_dealt_out_evenly():
    counts = Counter(route for seed in range(70) for route in comparison.routes_for(seed, 5))
    assert counts == {route: 70 if route in comparison.ALWAYS else 5 for route in routes.ROUTES}


def test_a_miscompile_is_noticed_and_reduced(monkeypatch, shaderc, lavapipe, llvmpipe, tmp_path):
    load = shadeloom.load
    monkeypatch.setattr(shadeloom, "load", lambda code, **options: load(code.replace("* 31u", "* 33u"), **options))
    _, (found,) = comparison.compare(37, [comparison.EXECUTOR])
    saved = comparison.save(found, comparison.reduced(found), tmp_path).read_text()
    assert len(re.findall(r"\* 31u", saved)) == 1
    assert len(saved) < len(generate(37).source)
    assert "// mesa: agrees" in saved


@pytest.mark.parametrize(
    ("std140", "row_major", "offsets", "size"),
    [
        (True, False, [0, 4, 8, 12, 16, 32, 48, 52, 56, 64, 68, 72], 80),
        (False, True, [0, 4, 8, 12, 16, 20, 24, 28, 32, 36, 40, 44], 48),
    ],
)
def test_layout(std140, row_major, offsets, size):
    type = structure("S", {"a": vector("float", 3), "b": FLOAT, "c": array(FLOAT, 2), "d": matrix(2, 3)})
    layout = lay_out(type, std140=std140, row_major=row_major)
    assert ([offset for offset, _ in layout.scalars], layout.size) == (offsets, size)
