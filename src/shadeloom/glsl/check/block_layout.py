"""The offsets of the members of uniform and buffer blocks."""

from __future__ import annotations

from typing import Final

from shadeloom.glsl.features import gate
from shadeloom.glsl.qualifiers import Qualifiers, Storage
from shadeloom.glsl.symbols import BlockLayout, MemberLayout, VariableSymbol
from shadeloom.glsl.unit import Unit
from shadeloom.types.core import HAS_LONG_VECTOR, Array, Field, Struct, Type, arrayed_like, without_arrays
from shadeloom.types.decorations import UNSET
from shadeloom.types.layouts import Rule, round_up

_STD430_UNIFORMS: Final = gate("EXT_scalar_block_layout")
_LARGEST_BLOCK: Final = 0xFFFFFFFF


def check_packing(unit: Unit, qualifiers: Qualifiers) -> None:
    packing = qualifiers.setting("packing")
    if packing is not None and packing.name == "std430" and qualifiers.storage is Storage.UNIFORM:
        if qualifiers.setting("push_constant") is None:
            unit.language.require(_STD430_UNIFORMS, packing.pos, "'std430' on a uniform block")


def _word(unit: Unit, qualifiers: Qualifiers, group: str) -> str:
    default = unit.settings.get((qualifiers.storage, group))
    return qualifiers.word(group) or (default.name if default is not None else "")


def block_layout(unit: Unit, qualifiers: Qualifiers, members: list[tuple[int, Qualifiers]]) -> BlockLayout:
    """Gather what a block, its members (each with its position) and the defaults say of its layout.

    `shared` and `packed` leave the layout to us, and get the one that Vulkan has by default.
    """
    check_packing(unit, qualifiers)
    is_push_constant = qualifiers.setting("push_constant") is not None
    packing = qualifiers.word("packing") if is_push_constant else _word(unit, qualifiers, "packing")
    is_explicit = packing not in ("", "shared", "packed")
    natural = Rule.STD430 if is_push_constant or qualifiers.storage is not Storage.UNIFORM else Rule.STD140
    layout = BlockLayout(Rule(packing) if is_explicit else natural, is_push_constant)
    layout.is_shader_record = qualifiers.setting("shaderrecordext") is not None
    may_place = is_explicit or (unit.language.vulkan and not packing)
    majorness = _word(unit, qualifiers, "majorness")
    _check_placing(unit, qualifiers, may_place)
    for pos, member in members:
        _check_placing(unit, member, may_place)
        row_major = (member.word("majorness") or majorness) == "row_major"
        align = member.number("align") if member.setting("align") else qualifiers.number("align")
        layout.members.append(MemberLayout(pos, row_major, member.number("offset"), align))
    return layout


def _check_placing(unit: Unit, qualifiers: Qualifiers, may_place: bool) -> None:
    for setting in qualifiers.layout:
        if (setting.group == "offset" or setting.group == "align") and not may_place:
            unit.error("layout", setting.pos, f"'{setting.name}' needs a block with the layout std140 or std430")
        elif setting.group == "align" and setting.value & (setting.value - 1):
            unit.error("layout", setting.pos, "'align' must be a power of 2")


def laid_out(unit: Unit, symbol: VariableSymbol, layout: BlockLayout) -> Type:
    """The type of a block whose array sizes are settled, with its offsets and strides."""
    block = without_arrays(symbol.type)
    assert isinstance(block, Struct)
    fields: list[Field] = []
    spans: list[tuple[int, int, int]] = []
    end = 0
    for index, field in enumerate(block.fields):
        member = layout.members[index]
        inner = unit.layouts.of(field.type, layout.rule, member.row_major)
        if member.offset != UNSET:
            _check_offset(unit, member, inner.alignment, end)
            end = member.offset
        offset = round_up(end, max(inner.alignment, member.align))
        end = offset + inner.size
        fields.append(Field(field.name, inner.type, offset, field.decorations))
        if inner.type.contents & HAS_LONG_VECTOR and layout.rule is not Rule.SCALAR:
            from shadeloom.glsl.extended.long_vectors import check_placement

            check_placement(unit, member.pos, inner.type, offset)
        spans.append((offset, index, end if inner.size else _LARGEST_BLOCK))
        if end > _LARGEST_BLOCK or (isinstance(inner.type, Array) and inner.type.stride > _LARGEST_BLOCK):
            unit.error("limit", member.pos, f"'{block.name}' is larger than the limit of 4 GiB for a block")
            break
    if unit.language.vulkan:
        _check_overlaps(unit, block, layout, sorted(spans))
    return arrayed_like(Struct(block.name, fields, True, block), symbol.type)


def _check_offset(unit: Unit, member: MemberLayout, alignment: int, end: int) -> None:
    """Vulkan lets members come in any order. OpenGL does not."""
    if member.offset % alignment:
        unit.error(
            "layout", member.pos, f"the offset {member.offset} is no multiple of this member's alignment, {alignment}"
        )
    elif member.offset < end and not unit.language.vulkan:
        unit.error("layout", member.pos, f"the offset {member.offset} lies before the last member's end, {end}")


def _check_overlaps(unit: Unit, block: Struct, layout: BlockLayout, spans: list[tuple[int, int, int]]) -> None:
    for place in range(1, len(spans)):
        (_, earlier, end), (offset, later, _) = spans[place - 1], spans[place]
        if offset < end:
            message = f"'{block.fields[later].name}' overlaps '{block.fields[earlier].name}'"
            unit.error("layout", layout.members[max(earlier, later)].pos, message)
