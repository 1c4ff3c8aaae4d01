"""Uniform variables, and what every resource has: a set and a binding."""

from __future__ import annotations

from typing import Final

from shadeloom.glsl.check.layout_ids import forbid
from shadeloom.glsl.features import gate
from shadeloom.glsl.qualifiers import Qualifiers
from shadeloom.glsl.symbols import SubroutineType, VariableSymbol
from shadeloom.glsl.unit import Unit
from shadeloom.types.core import (
    ATOMIC_UINT,
    F32,
    HAS_COUNTER,
    I32,
    I64,
    U32,
    U64,
    Kind,
    Struct,
    Type,
    flat_length,
    without_arrays,
)
from shadeloom.types.decorations import READONLY, UNSET, WRITEONLY
from shadeloom.types.opaque import Texture

_LOOSE_UNIFORMS: Final = gate("opengl")
_SUBPASS_INPUTS: Final = gate("frag")
COUNTER_BYTES: Final = 4


def bind(unit: Unit, pos: int, qualifiers: Qualifiers, name: str, symbol: VariableSymbol) -> None:
    if qualifiers.setting("descriptor_heap") or qualifiers.setting("descriptor_stride"):
        from shadeloom.glsl.extended.declarations import place_in_heap

        place_in_heap(unit, qualifiers, symbol)
        return
    decorations = symbol.decorated()
    decorations.set = qualifiers.number("set")
    decorations.binding = qualifiers.number("binding")
    if decorations.binding == UNSET and not unit.language.opengl and not qualifiers.layout_is_doubtful:
        if unit.language.asks_for("GL_EXT_descriptor_heap"):
            unit.report.warning("binding", pos, f"'{name}' is in no heap and has no binding, so it gets a free one")
            return
        error = unit.error("binding", pos, f"'{name}' needs a binding in GLSL for Vulkan")
        error.hint("add `layout(binding = ...)`, or let the environment 'auto' assign one")


def declare_uniform(unit: Unit, qualifiers: Qualifiers, symbol: VariableSymbol) -> None:
    decorations = symbol.decorated()
    element = without_arrays(symbol.type)
    if not isinstance(element, SubroutineType):  # whose locations count apart, and mean nothing to SPIR-V
        decorations.location = qualifiers.number("location")
    if not (isinstance(element, Texture) and element.is_subpass):
        forbid(unit, qualifiers, ("input_attachment_index",), "subpass inputs")
    _take_format(unit, qualifiers, symbol)
    if element is ATOMIC_UINT:
        _declare_counter(unit, qualifiers, symbol)
        return
    forbid(unit, qualifiers, ("offset",), "atomic counters and members of blocks")
    if element.contains_opaque and not isinstance(element, Struct):
        bind(unit, symbol.pos, qualifiers, symbol.name, symbol)
        if isinstance(element, Texture) and element.kind is Kind.IMAGE:
            _declare_image(unit, qualifiers, symbol, element)
        return
    forbid(unit, qualifiers, ("binding", "set"), "blocks, textures, samplers, images and atomic counters")
    if element.contents & HAS_COUNTER:
        unit.error("type-mismatch", symbol.pos, "a struct cannot hold an atomic counter")
    elif not unit.language.opengl and not is_all_opaque(element, set()):
        unit.language.require(_LOOSE_UNIFORMS, symbol.pos, "a uniform outside a block")


def is_all_opaque(type: Type, seen: set[Type]) -> bool:
    element = without_arrays(type)
    if not isinstance(element, Struct) or element in seen:
        return element.contains_opaque
    seen.add(element)
    return all(is_all_opaque(field.type, seen) for field in element.fields)


def _declare_image(unit: Unit, qualifiers: Qualifiers, symbol: VariableSymbol, image: Texture) -> None:
    if image.is_subpass:
        index = symbol.decorated().input_attachment_index = qualifiers.number("input_attachment_index")
        if unit.language.asks_for("GL_EXT_shader_tile_image"):
            unit.error("type-mismatch", symbol.pos, "a shader with tile images cannot have subpass inputs")
        elif unit.language.require(_SUBPASS_INPUTS, symbol.pos, "a subpass input"):
            if index == UNSET and not qualifiers.layout_is_doubtful:
                unit.error("layout", symbol.pos, "a subpass input needs `layout(input_attachment_index = ...)`")
        return
    if not symbol.format:
        if not qualifiers.layout_is_doubtful and qualifiers.setting("format") is None:
            _report_missing_format(unit, symbol)
    elif (
        unit.language.es and not symbol.format.startswith(("r32", "r64")) and not symbol.flags & (READONLY | WRITEONLY)
    ):
        unit.error("qualifier", symbol.pos, f"in ESSL, an image of '{symbol.format}' must be 'readonly' or 'writeonly'")


def _report_missing_format(unit: Unit, symbol: VariableSymbol) -> None:
    message = f"the image '{symbol.name}' needs a format, such as `layout(rgba8)`"
    if unit.language.enabled("GL_EXT_shader_image_load_formatted"):
        return
    if not symbol.flags & WRITEONLY:
        unit.error("layout", symbol.pos, message).hint("only a 'writeonly' image can do without")
    elif unit.language.es and not unit.language.vulkan:
        unit.report.warning("layout", symbol.pos, f"in ESSL, {message}")


def _take_format(unit: Unit, qualifiers: Qualifiers, symbol: VariableSymbol) -> None:
    format = qualifiers.setting("format")
    if format is None:
        return
    image = without_arrays(symbol.type)
    result = U32 if format.name.endswith("ui") else I32 if format.name.endswith("i") else F32
    if format.name.startswith("r64"):
        result = U64 if result is U32 else I64
    if not (isinstance(image, Texture) and image.kind is Kind.IMAGE and not image.is_subpass):
        forbid(unit, qualifiers, ("format",), "images")
    elif result is not image.result:
        unit.error("layout", format.pos, f"the format '{format.name}' does not suit '{image.name}'")
    else:
        symbol.format = format.name


def _declare_counter(unit: Unit, qualifiers: Qualifiers, symbol: VariableSymbol) -> None:
    forbid(unit, qualifiers, ("location", "set"), "other uniforms than atomic counters")
    decorations = symbol.decorated()
    decorations.binding = qualifiers.number("binding")
    count = flat_length(symbol.type)
    if decorations.binding == UNSET and not qualifiers.layout_is_doubtful:
        unit.error("binding", symbol.pos, "an atomic counter needs `layout(binding = ...)`")
    elif not count:
        unit.error("array-size", symbol.pos, "an array of atomic counters needs a size")
    else:
        decorations.offset = set_counter_offset(unit, qualifiers)
        unit.counter_offsets[decorations.binding] = decorations.offset + count * COUNTER_BYTES


def set_counter_offset(unit: Unit, qualifiers: Qualifiers) -> int:
    """Note and return where the next counter of the qualifiers' binding goes."""
    binding, offset = qualifiers.number("binding"), qualifiers.setting("offset")
    if offset is not None:
        if offset.value % COUNTER_BYTES:
            unit.error("layout", offset.pos, f"the offset of an atomic counter must be a multiple of {COUNTER_BYTES}")
        unit.counter_offsets[binding] = offset.value
    return unit.counter_offsets.get(binding, 0)
