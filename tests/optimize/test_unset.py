"""Which reads the warning finds in each mode."""

import pytest

import shadeloom

START = """#version 450
layout(location = 0) flat in int n; layout(location = 0) out float o;
struct Pair { float a, b; };
void give(out float value) { value = 1.0; }
void fill(inout float value) { value = 1.0; }
void main() {
"""
CERTAIN = [
    "float x; o = x;",
    "float x; x += 1.0; o = x;",
    "vec2 x; x.x = 1.0; o = x.y;",
    "Pair x; x.a = 1.0; o = x.b;",
    "float x; if (n > 0) x = 1.0; else o = x;",
    "float x; if (n > 0) { x = 1.0; return; } o = x;",
    "for (int i = 0; i < n; i++) { float x; o = x; x = 1.0; }",
]
POSSIBLE = [
    "Pair x; fill(x.a); o = x.a;",
    "float x; if (n > 0) x = 1.0; o = x;",
    "float x; for (int i = 0; i < n; i++) x = 1.0; o = x;",
    "float x; for (int i = 0; i < 4; i++) { o = i > 0 ? x : 0.0; x = 1.0; }",
    "float x; switch (n) { case 0: x = 1.0; break; case 1: x = 2.0; } o = x;",
    "vec3 x; x.xy = vec2(1.0); o = length(x);",
]
SET = [
    "float x; give(x); o = x;",
    "float x; fill(x); o = x;",
    "float x; o = modf(1.5 * n, x); o += x;",
    "vec3 x; x.xy = vec2(1.0); x.z = 2.0; o = length(x);",
    "vec3 x; x.xy = vec2(1.0); o = length(x.xy);",
    "vec3 x; x.xy = vec2(1.0); x.xy += 1.0; o = x.y;",
    "float x[4]; for (int i = 0; ; i++) { x[i] = 1.0; if (i == 3) break; } o = x[n];",
    "float x; if (n > 0) x = 1.0; else discard; o = x;",
    "float x; do { x = 1.0; } while (x < n); o = x;",
    "float x; switch (n) { case 0: default: x = 2.0; } o = x;",
]


def messages(body, **options):
    return [warning.message for warning in shadeloom.compile(f"{START}{body}\n}}", stage="frag", **options).warnings]


@pytest.mark.parametrize("body", CERTAIN)
def test_certainly_unset(body):
    assert messages(body, optimize=True) == messages(body, warn_unset="always") == ["'x' is read before it is set"]
    assert messages(body, optimize=True, warn_unset="never") == []


@pytest.mark.parametrize("body", POSSIBLE)
def test_possibly_unset(body):
    assert messages(body, warn_unset="default") == []
    assert messages(body, warn_unset="always") == ["'x' may be read before it is set"]


@pytest.mark.parametrize("body", SET)
def test_set(body):
    assert messages(body, warn_unset="always") == []


def test_the_warning_points_at_the_read():
    (warning,) = shadeloom.compile(f"{START}float x;\no = x;\n}}", stage="frag", optimize=True).warnings
    assert (warning.code, warning.line) == ("unset-variable", 8)
