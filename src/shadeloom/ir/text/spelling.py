"""How the text form spells words, strings and numbers."""

from __future__ import annotations

import math
from typing import Final

from shadeloom.ir import ops
from shadeloom.ir.module import DONT_FLATTEN, DONT_UNROLL, FLATTEN, UNROLL
from shadeloom.types.constants import Constant, Number, fit, to_bits
from shadeloom.types.core import BOOL, F32, I32, U32, Type
from shadeloom.types.decorations import FLAG_NAMES, Decorations

FORMAT_VERSION: Final = 1

FLAG_WORDS: Final = {
    **FLAG_NAMES,
    UNROLL: "unroll",
    DONT_UNROLL: "dont_unroll",
    FLATTEN: "flatten",
    DONT_FLATTEN: "dont_flatten",
}

# The word before each region's brace. A switch has `case` instead.
REGION_WORDS: Final = {ops.IF: ["", "else"], ops.LOOP: ["test", "body", "continuing"], ops.BLOCK: [""]}

OPS_WITH_OPTIONS: Final = frozenset([ops.SAMPLE, ops.GATHER, ops.FETCH, ops.IMAGE_LOAD, ops.IMAGE_STORE])
OPTION_WORDS: Final = {
    ops.PROJECTIVE: "projective",
    ops.WITH_REFERENCE: "reference",
    ops.WITH_COMPONENT: "component",
    ops.WITH_BIAS: "bias",
    ops.WITH_LOD: "lod",
    ops.WITH_GRADIENTS: "gradients",
    ops.WITH_OFFSET: "offset",
    ops.WITH_OFFSETS: "offsets",
    ops.WITH_SAMPLE: "sample",
    ops.WITH_MIN_LOD: "min_lod",
    ops.SPARSE: "sparse",
    ops.VARIABLE_OFFSET: "variable_offset",
}


def bit_words(bits: int, words: dict[int, str]) -> list[str]:
    return [word for bit, word in words.items() if bits & bit]


def decoration_numbers(decorations: Decorations) -> dict[str, int]:
    """Every number, set or not, by the name of its attribute."""
    return {
        "location": decorations.location,
        "component": decorations.component,
        "index": decorations.index,
        "set": decorations.set,
        "binding": decorations.binding,
        "offset": decorations.offset,
        "input_attachment_index": decorations.input_attachment_index,
        "stream": decorations.stream,
        "xfb_buffer": decorations.xfb_buffer,
        "xfb_stride": decorations.xfb_stride,
        "xfb_offset": decorations.xfb_offset,
        "slot": decorations.slot,
        "sampler_slot": decorations.sampler_slot,
    }


def decoration_words(decorations: Decorations) -> dict[str, str]:
    """Every word, empty or not, by the name of its attribute."""
    return {"builtin": decorations.builtin, "semantic": decorations.semantic, "register": decorations.register}


def spell_word(text: str) -> str:
    """An identifier as it is, and anything else as a string of printable ASCII."""
    return text if text.isascii() and text.isidentifier() else spell_string(text)


def spell_string(text: str) -> str:
    return '"' + "".join([_escape(character) for character in text]) + '"'


def _escape(character: str) -> str:
    if character in '"\\':
        return "\\" + character
    return character if " " <= character <= "~" else "\\u{" + format(ord(character), "x") + "}"


def spell_numbers(value: Constant) -> str:
    """A scalar, vector or matrix."""
    type = value.type
    parts = [_spell_number(number, type.scalar) for number in value.numbers]
    if type is BOOL or type is I32 or type is F32:
        return parts[0]
    if type is U32:
        return parts[0] + "u"
    if type.is_vector and parts.count(parts[0]) == len(parts):
        return f"{type.name}({parts[0]})"
    return f"{type.name}({', '.join(parts)})"


def _spell_number(number: Number, scalar: Type) -> str:
    if scalar is BOOL:
        return "true" if number else "false"
    if isinstance(number, int):
        return str(number)
    if math.isnan(number):
        bits = to_bits(number, scalar)
        return "nan" if bits == to_bits(math.nan, scalar) else f"nan({hex(bits)})"
    if scalar.bit_size < 64:
        for digits in range(1, 10):
            short = float(format(number, f".{digits}g"))
            if fit(short, scalar) == number:
                return repr(short)
    return repr(number)
