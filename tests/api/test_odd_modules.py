"""Modules that pass the validator, though no compiler writes them. Each target writes or refuses them."""

import contextlib

import pytest

import shadeloom

FOREIGN = "foreign $Far [OpTypePointer(#0, type int)]"
MODULES = {
    "a foreign uniform": (f"{FOREIGN}\nloose @far: $Far", "", ""),
    "a foreign push constant": (
        f"{FOREIGN}\nblock $B {{ list: array<int, 2, stride=4> at 0, far: $Far at 8 }}\npush_constant @b: $B",
        "",
        "",
    ),
    "a float as a switch": ("", "", "foreign OpacityMicromapIdKHR(0.2)"),
    "a huge local array": (
        "output @out: float\nprivate @at: uint",
        "%all = var array<float, 3000000000>\n%i = load @at\n%p = access %all, %i\n%x = load %p\nstore @out, %x",
        "interface @out",
    ),
    "a foreign use of an element": (
        "loose @maps: array<texture2D, 2>\nprivate @at: int",
        "%i = load @at\n%p = access @maps, %i\n%map = load %p\n%n: int = foreign %map [OpImageQueryLevels(_)]",
        "",
    ),
}


@pytest.mark.parametrize("name", MODULES)
def test_no_internal_error(name):
    declarations, body, entry = MODULES[name]
    shader = shadeloom.load(
        f"shadeloom-ir 1\n{declarations}\nfn @main() {{\n{body}\n}}\nentry vert main = @main {{\n{entry}\n}}"
    )
    for target in ("spirv", "glsl", "vkglsl", "hlsl", "msl", "wgsl", "sdlbc"):
        for preset in (None, "sdl3") if target == "spirv" else (None,):
            code = None
            with contextlib.suppress(shadeloom.UnsupportedError):
                code = shader.compile(target, preset=preset).code
            if code and target == "sdlbc":
                shadeloom.check(code)
