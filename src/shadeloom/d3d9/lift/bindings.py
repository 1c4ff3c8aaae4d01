"""The bindings and locations of a Direct3D 9 shader.

They follow from registers and semantics alone, so that any vertex shader fits any pixel shader without being linked.
All bindings are in set 0. HLSL and MSL count each kind of resource apart and have few numbers, so there a resource
gets a low `slot` instead.
"""

from __future__ import annotations

from typing import Final

from shadeloom.types.decorations import Decorations

# The blocks of one stage, in order.
FLOAT_BLOCK: Final = 0
INTEGER_BLOCK: Final = 1
BOOLEAN_BLOCK: Final = 2
BUMP_BLOCK: Final = 3  # of ps_1_x. A folded preshader has this number too, or in ps_1_x the next

_FIRST_VERTEX_SAMPLER: Final = 16
_FIRST_BLOCK: Final = 20
_BLOCKS_OF_A_STAGE: Final = 4

VARYING_COUNT: Final = 16  # as many as every API has
VARYING_LOCATIONS: Final = {
    **{f"TEXCOORD{index}": index for index in range(8)},
    "COLOR0": 8,
    "COLOR1": 9,
    "FOG0": 10,
    "NORMAL0": 11,
    "TANGENT0": 12,
    "BINORMAL0": 13,
    "TEXCOORD8": 14,
    "TEXCOORD9": 15,
}


def block_binding(is_pixel: bool, block: int) -> int:
    return _FIRST_BLOCK + (_BLOCKS_OF_A_STAGE if is_pixel else 0) + block


def block_decorations(binding: int) -> Decorations:
    decorations = Decorations()
    decorations.set = 0
    decorations.binding = binding
    decorations.slot = binding - _FIRST_BLOCK
    return decorations


def sampler_decorations(is_pixel: bool, number: int) -> Decorations:
    decorations = Decorations()
    decorations.set = 0
    decorations.binding = number if is_pixel else _FIRST_VERTEX_SAMPLER + number
    decorations.slot = number
    decorations.register = f"s{number}"
    return decorations
