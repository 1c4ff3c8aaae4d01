"""The checked mode and the step budget."""

import numpy as np
import pytest

import shadeloom

pytestmark = pytest.mark.filterwarnings("error")

PRELUDE = (
    "#version 450\nstruct S { float a, b; }; float global; void maybe(float x, out float y) { if (x > 0) y = x; }\n"
)


def call(body, numbers=(2, 1, 0, -1), **keywords):
    return shadeloom.load(f"{PRELUDE}float f(float x) {{ {body} }}", stage="frag").function("f", **keywords)(numbers)


@pytest.mark.parametrize(
    ("body", "code", "message"),
    [
        ("return sqrt(x);", "not-finite", "NaN: sqrt(-1.0) gives nan, in the invocation at index [3]"),
        (
            "return min(3.0 / x, 1.0);",
            "not-finite",
            "infinity: div(3.0, 0.0) gives inf, in the invocation at index [2]",
        ),
        ("return normalize(vec2(x)).x;", "not-finite", "normalize(vec2(0.0, 0.0)) gives vec2(nan, nan)"),
        ("return x < 1 ? 1 / x : 0;", "not-finite", "div(1.0, 0.0)"),
        ("return sqrt(-1.0);", "not-finite", "the value is nan"),
        (
            "float y; if (x > 0) y = 1; return y;",
            "unset-read",
            "'y' is read before it is set, in the invocation at index [2]",
        ),
        ("vec2 v; v.x = x; return v.y;", "unset-read", "'v'"),
        ("S s; s.a = x; return s.b;", "unset-read", "'s.b'"),
        ("return global;", "unset-read", "'global'"),
        ("float y; maybe(x, y); return y;", "unset-read", "'y'"),
        ("float a[99]; a[1] = a[2] = x; return a[int(abs(x))];", "unset-read", "index [2]"),
        (
            "float a[2] = float[](x, x); return a[int(x)];",
            "index-out-of-range",
            "2 into 'a' is out of range for the length 2",
        ),
        ("return vec3(x)[int(x)];", "index-out-of-range", "the index -1"),
    ],
)
def test_the_first_fault_is_reported(body, code, message):
    call(body)
    with pytest.raises(shadeloom.CompileError) as caught:
        call(body, checked=True)
    (found,) = caught.value.diagnostics
    assert (found.code, found.line) == (code, 3)
    assert message in found.message


@pytest.mark.parametrize(
    "body",
    [
        "if (x > 0) return log(x); return 0;",
        "return x != 0 ? 1 / x : 0;",
        "return x > 0 ? (x < 2 ? 1 / (x - 2) : 1 / x) : 0;",
        "return float(x != 0 && 1 / x > 0);",
        "float y; if (x > 0) y = 1; return x > 0 ? y : 0;",
        "vec4 v; v.xz = vec2(x); return v.x + v.zx.y;",
        "S s; s.a = x; S t = s; return t.a;",
        "S s; maybe(x, s.a); return x > 0 ? s.a : 0;",
        "float a[2] = float[](x, x); if (x < 0 || x > 1) return 0; return a[int(x)];",
    ],
)
def test_what_does_not_run_is_no_fault(body):
    assert call(body, checked=True).tolist() == call(body).tolist()


def test_a_fault_names_the_pixel_and_the_calls():
    source = """#version 450
    out vec4 colour;
    float root(float x) { return sqrt(x); }
    void main() { colour = vec4(dFdx(root(gl_FragCoord.y > 2 ? 2 - gl_FragCoord.x : 1))); }"""
    shader = shadeloom.load(source, stage="frag")
    shader.render(1, 1, checked=True)
    shader.render(4, 2, checked=True)
    with pytest.raises(shadeloom.CompileError, match=r"(?s):3:.*at pixel \(2, 2\), which is in row 0.*call of 'root'"):
        shader.render(4, 3, checked=True)


def test_a_fault_names_the_invocation():
    source = """#version 450
    layout(local_size_x = 4) in;
    layout(binding = 0) buffer B { float numbers[]; };
    void main() { numbers[gl_GlobalInvocationID.x] += 1; }"""
    shader = shadeloom.load(source, stage="comp")
    with pytest.raises(shadeloom.CompileError, match=r"index 6 into 'numbers' .* length 6, in invocation \(6, 0, 0\)"):
        shader.dispatch(2, {"B": np.zeros(6, np.float32)}, checked=True)
    with pytest.raises(shadeloom.CompileError, match=r"'numbers' holds nan, in invocation \(1, 0, 0\)"):
        shader.dispatch(1, {"B": np.array([0, np.nan, 0, 0], np.float32)}, checked=True)


@pytest.mark.parametrize(
    ("body", "index"),
    [
        ("while (true) x += 1; return x;", 0),
        ("float t = 0; while (t < 1) x += 1; return x;", 0),
        ("for (int i = 0; x < 1; i++) x *= 2; return x;", 2),
        ("while (x != 7) x = x < 0 ? x : 7; return x;", 3),
        ("while (x < 9) { for (int i = 0; i < 3; i++) x = floor(sin(x)); } return x;", 0),
    ],
)
def test_a_loop_that_is_stuck_ends_whatever_the_budget(body, index):
    with pytest.raises(shadeloom.CompileError, match=rf"endless loop.*at index \[{index}\]"):
        call(body, max_steps=10**12)


def test_any_other_endless_loop_uses_up_the_budget():
    with pytest.raises(shadeloom.CompileError, match=r"budget of 30,000 steps, in the invocation at index \[1\]"):
        call("for (int i = int(x); i != 2; i += 2) {} return x;", max_steps=30_000)


@pytest.mark.parametrize(
    "body",
    [
        "bool done = false; int i = 0; while (!done) { if (++i > 8000) done = true; } return i;",
        "float y = 0; int i = 0; while (y == 0) maybe(++i - 8000, y); return i;",
        "int a[99]; a[0] = 0; while (a[0] <= 8000) a[0]++; return a[0];",
        "vec2 v = vec2(0); float y = 0; while (y == 0) y = ++v.x > 8000 ? sqrt(v.x) : 0; return v.x;",
    ],
)
def test_a_loop_that_makes_hidden_progress_goes_on(body):
    assert call(body).tolist() == [8001] * 4


def test_a_long_loop_is_not_endless():
    found = call("for (int i = 0; i < 20000; i++) x += 1.0; return x;", max_steps=120_000)
    assert found.tolist() == [20002, 20001, 20000, 19999]


def test_a_toys_unset_variable_is_reported():
    toy = shadeloom.load("void mainImage(out vec4 c, vec2 p) { float x; c = vec4(x); }")
    with pytest.raises(shadeloom.CompileError, match="'x' is read before it is set"):
        toy.render(1, 1, checked=True)
    shadeloom.load("void mainImage(out vec4 c, vec2 p) { c.rgb = vec3(p, 0); }").render(1, 1, checked=True)


def test_a_lookup_takes_many_steps():
    """Or an endless loop of them would take many minutes to use up the budget."""
    toy = shadeloom.load(
        "void mainImage(out vec4 c, vec2 p) { for (int i = 0; i < 20; i++) c += texture(iChannel0, p); }"
    )
    with pytest.raises(shadeloom.CompileError, match="step-limit"):
        toy.render(1, 1, max_steps=1000)
