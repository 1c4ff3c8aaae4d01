"""The kinds of register, their names, and the numbers that operands and declarations hold."""

from __future__ import annotations

from typing import Final

TEMPORARY: Final = 0
INPUT: Final = 1
FLOAT: Final = 2
ADDRESS: Final = 3  # in a vertex shader
TEXTURE: Final = 3  # in a pixel shader
RASTERIZER: Final = 4
VERTEX_COLOR: Final = 5
OUTPUT: Final = 6  # `oT#`, and from model 3 `o#`
INTEGER: Final = 7
COLOR: Final = 8
DEPTH: Final = 9
SAMPLER: Final = 10
BOOLEAN: Final = 14
LOOP_COUNTER: Final = 15
FRAGMENT: Final = 17  # `vPos` and `vFace`
LABEL: Final = 18
PREDICATE: Final = 19
KIND_COUNT: Final = 32

PREFIXES: Final = {
    TEMPORARY: "r",
    INPUT: "v",
    FLOAT: "c",
    VERTEX_COLOR: "oD",
    INTEGER: "i",
    COLOR: "oC",
    SAMPLER: "s",
    BOOLEAN: "b",
    LABEL: "l",
    PREDICATE: "p",
}
# The kinds whose registers have names instead of numbers.
PROPER_NAMES: Final = {
    RASTERIZER: ["oPos", "oFog", "oPts"],
    DEPTH: ["oDepth"],
    LOOP_COUNTER: ["aL"],
    FRAGMENT: ["vPos", "vFace"],
}

ALL_LANES: Final = 0xF  # as a write mask
IN_ORDER: Final = 0xE4  # the swizzle `.xyzw`
LANES_OF_MASK: Final = [[lane for lane in range(4) if mask >> lane & 1] for mask in range(16)]

# Source modifiers.
NEGATE: Final = 1
BIAS: Final = 2
NEGATE_BIAS: Final = 3
SIGNED: Final = 4
NEGATE_SIGNED: Final = 5
COMPLEMENT: Final = 6
DOUBLE: Final = 7
NEGATE_DOUBLE: Final = 8
DIVIDE_Z: Final = 9
DIVIDE_W: Final = 10
ABSOLUTE: Final = 11
NEGATE_ABSOLUTE: Final = 12
NOT: Final = 13
# What each is spelled with, before and after the register.
MODIFIER_PREFIXES: Final = ["", "-", "", "-", "", "-", "1-", "", "-", "", "", "", "-", "!"]
MODIFIER_SUFFIXES: Final = ["", "", "bias", "bias", "bx2", "bx2", "", "x2", "x2", "dz", "dw", "abs", "abs", ""]

# A destination's flags, and the powers of two that it may be scaled by.
SATURATE: Final = 1
PARTIAL_PRECISION: Final = 2
CENTROID: Final = 4
FLAG_NAMES: Final = {SATURATE: "sat", PARTIAL_PRECISION: "pp", CENTROID: "centroid"}
SHIFT_NAMES: Final = {1: "x2", 2: "x4", 3: "x8", -1: "d2", -2: "d4", -3: "d8"}

USAGES: Final = [
    *("position", "blendweight", "blendindices", "normal", "psize", "texcoord", "tangent"),
    *("binormal", "tessfactor", "positiont", "color", "fog", "depth", "sample"),
]
SAMPLER_SHAPES: Final = {2: "2d", 3: "cube", 4: "volume"}


def key(kind: int, number: int) -> int:
    """One integer for a register."""
    return number << 5 | kind


def kind_of(register: int) -> int:
    """Of a `key`."""
    return register & 0x1F


def number_of(register: int) -> int:
    """Of a `key`."""
    return register >> 5
