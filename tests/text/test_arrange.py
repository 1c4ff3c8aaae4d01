"""A case is the body of `main`. It must be printed as it is, or as its `[printed]` section has it."""

from pathlib import Path

import pytest

from shadeloom.text import printer
from tests.support import casefile
from tests.text.plain_printer import print_main

pytestmark = pytest.mark.skipif(not printer.__file__.endswith(".py"), reason="a compiled class cannot be subclassed")

_GLOBALS = """#version 450
in float x; flat in int n; out float y; out vec4 color;
int counter; float list[4];
int next() { return ++counter; }
float twice(float v) { return v * 2.0; }
"""


@casefile.parametrize(Path(__file__).parent / "arrange.test")
def test_case(case):
    case.allow_only("printed")
    expected = case.get("printed") or case
    assert print_main(f"{_GLOBALS}void main() {{\n{case.text}}}\n") == expected.text.splitlines()
