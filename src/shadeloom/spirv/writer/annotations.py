"""The decorations that variables, struct members and parameters have in common.

`member` is a member's index in the struct `target`, or WHOLE for `target` itself.
"""

from __future__ import annotations

from typing import Final

from shadeloom.spirv.numbering import FLAG_DECORATIONS
from shadeloom.spirv.tables import capabilities, decorations
from shadeloom.spirv.writer.binary import Binary
from shadeloom.types import decorations as ir
from shadeloom.types.core import Kind, Pointer, Space, Type, without_arrays
from shadeloom.types.decorations import UNSET, Decorations
from shadeloom.types.opaque import Texture

WHOLE: Final = -1

INTERPOLATION_FLAGS: Final = ir.FLAT | ir.NOPERSPECTIVE | ir.CENTROID | ir.SAMPLE
STAGE_FLAGS: Final = INTERPOLATION_FLAGS | ir.PATCH | ir.INVARIANT | ir.PER_PRIMITIVE | ir.UNINTERPOLATED


def annotate_flags(binary: Binary, target: int, member: int, flags: int) -> None:
    """The caller leaves out the flags that are not legal on this target."""
    if not flags:
        return
    if flags & ir.VOLATILE and binary.source_version == UNSET:
        flags |= ir.COHERENT  # as GLSL has it
    if binary.states_coherence_on_access:
        flags &= ~(ir.COHERENT | ir.VOLATILE)
    for flag, decoration in FLAG_DECORATIONS:
        if flags & flag:
            binary.annotate(target, member, decoration)
    if flags & ir.SAMPLE:
        binary.require(capabilities.SAMPLE_RATE_SHADING)


def memory_flags_of(type: Type) -> int:
    """The memory flags that a value of this type may have: it must point to a storage buffer or a storage image."""
    if not isinstance(type, Pointer):
        return 0
    element = without_arrays(type.pointee)
    is_storage_image = isinstance(element, Texture) and element.kind is Kind.IMAGE and not element.is_subpass
    if is_storage_image and type.pointee.depth > 1:  # SPIR-V has no way to say these of an array of arrays
        return ir.MEMORY_FLAGS & ~(ir.READONLY | ir.WRITEONLY)
    return ir.MEMORY_FLAGS if is_storage_image or type.space is Space.STORAGE else 0


def annotate_number(binary: Binary, target: int, member: int, decoration: int, number: int) -> None:
    if number != UNSET:
        binary.annotate(target, member, decoration, number)


def annotate_stage_numbers(binary: Binary, target: int, member: int, given: Decorations) -> None:
    """Where an input or output goes, besides its location."""
    annotate_number(binary, target, member, decorations.COMPONENT, given.component)
    annotate_number(binary, target, member, decorations.INDEX, given.index)
    annotate_number(binary, target, member, decorations.OFFSET, given.xfb_offset)
    annotate_number(binary, target, member, decorations.XFB_BUFFER, given.xfb_buffer)
    annotate_number(binary, target, member, decorations.XFB_STRIDE, given.xfb_stride)
    if given.xfb_buffer != UNSET or given.xfb_stride != UNSET:
        binary.require(capabilities.TRANSFORM_FEEDBACK)
    if given.stream > 0 or (given.stream == 0 and binary.as_declared):
        binary.annotate(target, member, decorations.STREAM, given.stream)
        binary.require(capabilities.GEOMETRY_STREAMS)
