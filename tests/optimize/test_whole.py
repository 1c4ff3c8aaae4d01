"""The optimiser through the public interface: what it keeps, what it counts, and how far code may grow."""

import pytest

import shadeloom

START = "#version 450\nlayout(location = 0) in float x; layout(location = 0) out float o;\n"


def optimised(text, target="spirv", **options):
    return shadeloom.compile(START + text, target, stage="frag", optimize=True, statistics=True, **options)


@pytest.mark.parametrize("target", ["spirv", "glsl", "essl", "vkglsl", "hlsl", "msl", "wgsl"])
def test_what_only_dead_code_used_is_reflected_the_same(target):
    text = """layout(binding = 0) uniform U { float a, b; }; layout(binding = 1) uniform sampler2D map;
    layout(constant_id = 3) const float gain = 2.0; layout(binding = 2) uniform V { float never_read; };
    void main() { float unused = texture(map, vec2(x)).x * b * gain; never_read + 1.0; o = a; }"""
    output = optimised(text, target)
    assert output.reflection == shadeloom.compile(START + text, target, stage="frag").reflection
    assert output.statistics["total"] == output.statistics["memory"] == 3
    assert target == "spirv" or "false" not in output.code


def test_a_loop_carries_its_values_in_named_phis(spirv_val):
    text = "void main() { float sum = 0.0; for (int i = 0; i < int(x); i++) sum += x; o = sum; }"
    code = optimised(text, "spvasm").code
    assert code.count("OpPhi") == 2
    assert '"sum"' in code and "Pointer Function" not in code
    assert spirv_val.validate(optimised(text, debug=True).code, "auto") is None


def test_instructions_are_counted_by_kind():
    text = "uniform sampler2D map; void main() { if (x < 0.0) discard; o = texture(map, vec2(x)).x; }"
    counts = {kind: count for kind, count in optimised(text).statistics.items() if count}
    assert counts == {"arithmetic": 1, "composite": 2, "memory": 3, "texture": 1, "control": 2, "total": 9}


def test_a_run_of_component_stores_prints_one_copy():
    text = "uniform vec4 u; void main() { vec4 v = u * x; v.x = 1.0; v.z = x; o = length(v); }"
    assert optimised(text, "glsl").code.count("    vec4 ") == 1


def test_a_doubling_tree_of_calls_stops_doubling():
    levels = "".join(f"float f{n + 1}(float v) {{ return f{n}(f{n}(v)); }}" for n in range(60))
    output = optimised(f"float f0(float v) {{ return sin(v); }} {levels} void main() {{ o = f60(x); }}")
    assert output.statistics["total"] < 6000


def test_a_long_chain_of_calls(spirv_val):
    links = "".join(f"float f{n + 1}(float v) {{ if (v > 0.0) return f{n}(v); return 1.0; }}" for n in range(300))
    output = optimised(f"float f0(float v) {{ return v; }} {links} void main() {{ o = f300(x); }}")
    assert 0 < output.statistics["call"] < 30
    assert spirv_val.validate(output.code, "auto") is None


def test_nested_loops_are_unrolled_only_so_far():
    loops = "".join(f"for (int i{n} = 0; i{n} < 20; i{n}++) " for n in range(8))
    output = optimised(f"void main() {{ float v = x; {loops} v = sin(v); o = v; }}", unroll="always")
    assert 400 <= output.statistics["arithmetic"] < 16_384


def test_a_long_chain_of_else_ifs():
    arms = " else ".join(f"if (x < {n}.0) v = x * {n}.0;" for n in range(900))
    code = optimised(f"void main() {{ float v = 0.0; {arms} o = v; }}", "spvasm").code
    assert code.count("OpPhi") == 900


def test_a_switch_with_no_case_is_written(spirv_val):
    text = "shadeloom-ir 1\nfn @main() {\n  switch 0 {\n  }\n}\nentry frag main = @main {\n  mode OriginUpperLeft\n}\n"
    assert spirv_val.validate(shadeloom.compile(text, optimize=True).code, "auto") is None
