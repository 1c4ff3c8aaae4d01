"""Transform feedback and vertex streams: which outputs are captured, and where in which buffer."""

from __future__ import annotations

from shadeloom.glsl.qualifiers import Qualifiers, Storage
from shadeloom.glsl.symbols import VariableSymbol
from shadeloom.glsl.unit import Unit
from shadeloom.types.core import HAS_64_BITS, HAS_ERROR, HAS_UNSIZED, Field, Struct, Type, flat_length, without_arrays
from shadeloom.types.decorations import UNSET, Decorations
from shadeloom.types.layouts import Rule, round_up


def _alignment(type: Type) -> int:
    return 8 if type.contents & HAS_64_BITS else 4


def _size(unit: Unit, type: Type) -> int:
    if type.contents & HAS_ERROR:
        return 0
    return round_up(unit.layouts.of(type, Rule.SCALAR).size, _alignment(type))


def declare_stride(unit: Unit, qualifiers: Qualifiers, buffer: int) -> None:
    stride = qualifiers.setting("xfb_stride")
    if stride is not None:
        earlier = unit.xfb_strides.setdefault(buffer, stride)
        if earlier.value != stride.value:
            error = unit.error("layout", stride.pos, f"buffer {buffer} has the stride {earlier.value} already")
            error.note(earlier.pos, "set here")


def decorate_output(unit: Unit, qualifiers: Qualifiers, decorations: Decorations) -> None:
    """Give a variable or block its stream and buffer: its own, or the current defaults."""
    stream, buffer = qualifiers.number("stream"), qualifiers.number("xfb_buffer")
    decorations.stream = stream if stream != UNSET else unit.default_number(Storage.OUT, "stream") or UNSET
    decorations.xfb_buffer = buffer if buffer != UNSET else unit.default_number(Storage.OUT, "xfb_buffer")
    declare_stride(unit, qualifiers, decorations.xfb_buffer)


def check_member(unit: Unit, qualifiers: Qualifiers, block: Decorations) -> None:
    """A member may repeat its block's stream and buffer, but not change them."""
    for group, inherited in (("stream", max(block.stream, 0)), ("xfb_buffer", block.xfb_buffer)):
        setting = qualifiers.setting(group)
        if setting is not None and setting.value != inherited:
            unit.error("layout", setting.pos, f"a member's '{group}' must be its block's, which is {inherited}")
    declare_stride(unit, qualifiers, block.xfb_buffer)


def captured_at(unit: Unit, qualifiers: Qualifiers, type: Type) -> int:
    """The explicit offset of a variable or member, or UNSET."""
    offset = qualifiers.setting("xfb_offset")
    if offset is None:
        return UNSET
    if type.contents & HAS_UNSIZED:
        unit.error("array-size", offset.pos, "an array that is captured needs a size")
    elif offset.value % _alignment(type):
        unit.error("layout", offset.pos, f"the 'xfb_offset' of '{type.name}' must be a multiple of {_alignment(type)}")
    return offset.value


def capture_members(unit: Unit, qualifiers: Qualifiers, fields: list[Field]) -> None:
    """An offset on a block captures all its members, one after another."""
    offset = captured_at(unit, qualifiers, Struct("block", fields))
    if offset == UNSET:
        return
    for field in fields:
        if field.decorations.xfb_offset == UNSET:
            field.decorations.xfb_offset = round_up(offset, _alignment(field.type))
        offset = field.decorations.xfb_offset + _size(unit, field.type)


def _captures(symbol: VariableSymbol) -> list[tuple[int, Type]]:
    block = without_arrays(symbol.type)
    if isinstance(block, Struct) and block.is_block:
        found = [(field.decorations.xfb_offset, field.type) for field in block.fields]
    else:
        found = [(symbol.decorated().xfb_offset, symbol.type)]
    return [capture for capture in found if capture[0] != UNSET]


def settle_feedback(unit: Unit) -> None:
    """At the end of the unit: check that captures do not overlap, and give each its buffer's stride."""
    buffers: dict[int, list[VariableSymbol]] = {}
    for symbol in unit.globals:
        if symbol.storage is Storage.OUT:
            decorations = symbol.decorated()
            if _captures(symbol):
                decorations.xfb_buffer = max(decorations.xfb_buffer, 0)
                buffers.setdefault(decorations.xfb_buffer, []).append(symbol)
                _check_block_array(unit, symbol)
            else:
                decorations.xfb_buffer = UNSET
    for buffer, symbols in buffers.items():
        stride = _stride(unit, buffer, symbols)
        for symbol in symbols:
            symbol.decorated().xfb_stride = stride


def _check_block_array(unit: Unit, symbol: VariableSymbol) -> None:
    """Each element of an array of blocks goes to the next buffer."""
    if symbol.decorated().xfb_offset == UNSET and not symbol.is_per_vertex:
        if symbol.decorated().xfb_buffer + flat_length(symbol.type) > 4:
            unit.error("layout", symbol.pos, "this array of blocks needs more than the 4 transform feedback buffers")


def _stride(unit: Unit, buffer: int, symbols: list[VariableSymbol]) -> int:
    spans: list[tuple[int, int, int]] = []
    alignment = 4
    for symbol in symbols:
        for offset, type in _captures(symbol):
            spans.append((offset, symbol.pos, offset + _size(unit, type)))
            alignment = max(alignment, _alignment(type))
    end = 0
    end_pos = 0
    for offset, pos, span_end in sorted(spans):
        if offset < end:
            unit.error("layout", max(pos, end_pos), f"two outputs are captured at offset {offset} of buffer {buffer}")
        if span_end > end:
            end, end_pos = span_end, pos
    declared = unit.xfb_strides.get(buffer)
    if declared is None:
        return round_up(end, alignment)
    if declared.value < end or declared.value % alignment:
        message = f"the stride of buffer {buffer} must be a multiple of {alignment}, and at least {end}"
        unit.error("layout", declared.pos, message)
    return declared.value
