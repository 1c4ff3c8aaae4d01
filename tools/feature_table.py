"""Writes docs/features.md: which targets have which stages, features and extensions.

Stages and features come from the tables by which each writer refuses a shader. What no table states is found by
compiling a shader of one line.
"""

import sys
from collections.abc import Collection, Iterable, Sequence
from pathlib import Path

import shadeloom
from shadeloom.glsl.extensions import EXTENDED_EXTENSIONS
from shadeloom.glsl.features import STAGE_NAMES
from shadeloom.glsl.writer.extended import features as glsl
from shadeloom.hlsl import refusals as hlsl
from shadeloom.ir.module import CLASSIC_STAGES, Stage
from shadeloom.msl import refusals as msl
from shadeloom.wgsl import refusals as wgsl

PAGE = Path(__file__).parent.parent / "docs" / "features.md"

# The stages and the features of each target.
TARGETS: dict[str, tuple[Collection[Stage], Collection[str]]] = {
    "spirv": (list(Stage), glsl.EXTENSIONS),
    "vkglsl": (list(Stage), glsl.features_of("vkglsl")),
    "glsl": (CLASSIC_STAGES, glsl.features_of("glsl")),
    "essl": (CLASSIC_STAGES, glsl.features_of("essl")),
    "hlsl": (hlsl.STAGES, hlsl.FEATURES),
    "msl": (msl.STAGES, msl.FEATURES),
    "wgsl": (wgsl.STAGES, wgsl.FEATURES),
}

_ARITHMETIC = "EXT_shader_explicit_arithmetic_types"
_SQUARE = "{0} x = {0}(word); word = uint(x * x);"
# What is tried, its extension, its declarations, and the body of a fragment shader that has the buffer variable `word`.
_PROBES = [
    ("8-bit integers", f"{_ARITHMETIC}_int8", "", _SQUARE.format("uint8_t")),
    ("16-bit integers", f"{_ARITHMETIC}_int16", "", _SQUARE.format("uint16_t")),
    ("64-bit integers", f"{_ARITHMETIC}_int64", "", _SQUARE.format("uint64_t")),
    ("16-bit floats", f"{_ARITHMETIC}_float16", "", _SQUARE.format("float16_t")),
    ("64-bit floats", f"{_ARITHMETIC}_float64", "", _SQUARE.format("float64_t")),
    ("8-bit storage", "EXT_shader_8bit_storage", "buffer A { uint8_t a[]; };", "word = uint(a[word]);"),
    ("16-bit storage", "EXT_shader_16bit_storage", "buffer A { uint16_t a[]; };", "word = uint(a[word]);"),
    (
        "64-bit atomics",
        f"EXT_shader_atomic_int64 {_ARITHMETIC}_int64",
        "buffer A { uint64_t a; };",
        "atomicAdd(a, 1ul);",
    ),
    (
        "64-bit images",
        f"EXT_shader_image_int64 {_ARITHMETIC}_int64",
        "layout(r64ui) uniform u64image2D a;",
        "word = uint(imageLoad(a, ivec2(0)).x);",
    ),
    ("termination", "EXT_terminate_invocation", "", "if (word == 0u) terminateInvocation;"),
    ("barycentric coordinates", "EXT_fragment_shader_barycentric", "", "word = uint(gl_BaryCoordEXT.x);"),
    ("shading rate", "EXT_fragment_shading_rate", "", "word = uint(gl_ShadingRateEXT);"),
    ("fragment density", "EXT_fragment_invocation_density", "", "word = uint(gl_FragSizeEXT.x);"),
    ("coverage after the depth test", "ARB_post_depth_coverage", "layout(post_depth_coverage) in;", ""),
    ("full quads", "EXT_shader_quad_control", "layout(full_quads) in;", ""),
]

_INTRODUCTION = """\
# Features and targets

Which targets take which stages, features and extensions. The source may be GLSL or SPIR-V. `yes` means that some
version of the target has it, at least in part: the pages for [GLSL](glsl-targets.md), [HLSL](hlsl.md), [MSL](msl.md)
and [WGSL](wgsl.md) give the versions and the limits. For what a target lacks, a shader gets an `UnsupportedError` that
names it.

`python -m tools.feature_table` makes this page from the writers' tables, and a test fails if it is out of date."""


def page() -> str:
    stages = [[STAGE_NAMES[stage], *_marks(stage in has for has, _ in TARGETS.values())] for stage in Stage]
    features = [
        [feature, _spelled(extensions), *_marks(feature in has for _, has in TARGETS.values())]
        for feature, extensions in glsl.EXTENSIONS.items()
    ]
    probed = [[what, _spelled(names.split()[0]), *_marks(_probe(names, *code))] for what, names, *code in _PROBES]
    listed = {
        f"GL_{name}" for names in [*glsl.EXTENSIONS.values(), *(row[1] for row in _PROBES)] for name in names.split()
    }
    parts = [
        _INTRODUCTION,
        "## Stages",
        _table(["Stage", *TARGETS], stages),
        "## Features",
        "[The IR's page](ir.md#features) says what belongs to each.",
        _table(["Feature", "GLSL's extension", *TARGETS], features),
        "## Number types, built-ins and modes",
        "Each row is the result of compiling one small fragment shader that uses it.",
        _table(["What", "GLSL's extension", *TARGETS], probed),
        "## Other extensions",
        "The reader takes these too, besides [the older ones](glsl.md). Most add to one of the rows above.",
        "\n".join(f"- `{name}`" for name in sorted(EXTENDED_EXTENSIONS - listed)),
    ]
    return "\n\n".join(parts) + "\n"


def _probe(extensions: str, declarations: str, body: str) -> list[bool]:
    """Whether each target takes the shader."""
    lines = ["#version 460", *(f"#extension GL_{name} : require" for name in extensions.split())]
    lines += ["buffer Data { uint word; };", declarations, f"void main() {{ {body} }}"]
    shader = shadeloom.load("\n".join(lines), stage="frag")
    return [_compiles(shader, target) for target in TARGETS]


def _compiles(shader: shadeloom.Shader, target: str) -> bool:
    try:
        shader.compile(target)
    except shadeloom.UnsupportedError:
        return False
    return True


def _spelled(extensions: str) -> str:
    return ", ".join(f"`GL_{name}`" for name in extensions.split())


def _marks(answers: Iterable[bool]) -> list[str]:
    return ["yes" if answer else "-" for answer in answers]


def _table(header: Sequence[str], rows: Sequence[Sequence[str]]) -> str:
    lines = [f"| {' | '.join(row)} |" for row in (header, *rows)]
    return "\n".join([lines[0], "|---" * len(header) + "|", *lines[1:]])


def main() -> int:
    PAGE.write_text(page(), encoding="utf-8")
    return 0


if __name__ == "__main__":
    sys.exit(main())
