"""Finds the outputs that transform feedback captures."""

from __future__ import annotations

from collections.abc import Iterable, Iterator

from shadeloom.reflect.declared import Declared
from shadeloom.reflect.records import Capture
from shadeloom.types import public
from shadeloom.types.core import Space, Struct, flat_length
from shadeloom.types.decorations import UNSET, Decorations
from shadeloom.types.layouts import round_up
from shadeloom.types.public.convert import Converter


def find_captures(variables: Iterable[Declared], names: dict[str, str], types: Converter) -> list[Capture]:
    """In order of buffer and offset. `names` leads from the source names of outputs to those in the code."""
    outputs = [variable for variable in variables if variable.space is Space.OUTPUT]
    captures = [capture for output in outputs for capture in _captures(output, types)]
    if not captures:
        return []
    strides = _least_strides(captures)
    strides |= {
        max(each.decorations.xfb_buffer, 0): each.decorations.xfb_stride for each in outputs if _has_stride(each)
    }
    strides |= {capture.buffer: capture.stride for capture in captures if capture.stride != UNSET}
    captures.sort(key=lambda capture: (capture.buffer, capture.offset))
    return [each.replace(name=names.get(each.name, each.name), stride=strides[each.buffer]) for each in captures]


def _has_stride(output: Declared) -> bool:
    return output.decorations.xfb_stride != UNSET


def _captures(output: Declared, types: Converter) -> Iterator[Capture]:
    """Each element of an array of blocks has a buffer of its own."""
    block = output.element
    if not isinstance(block, Struct) or all(field.decorations.xfb_offset == UNSET for field in block.fields):
        if output.decorations.xfb_offset != UNSET:
            yield _capture(output.name, types.of(output.type), output.decorations, output)
        return
    for element in range(flat_length(output.type)):
        instance = output.name if output.type is block else f"{output.name}[{element}]"
        for field in block.fields:
            if field.decorations.xfb_offset != UNSET:
                name = f"{instance}.{field.name}" if instance else field.name
                capture = _capture(name, types.of(field.type), field.decorations, output)
                yield capture.replace(buffer=capture.buffer + element)


def _capture(name: str, type: public.Type, own: Decorations, output: Declared) -> Capture:
    outer = output.decorations
    return Capture(
        name=name,
        source_name=name,
        stages=output.stages(),
        type=type,
        buffer=max(own.xfb_buffer, outer.xfb_buffer, 0),
        offset=own.xfb_offset,
        stride=max(own.xfb_stride, outer.xfb_stride),
        stream=max(own.stream, outer.stream, 0),
    )


def _least_strides(captures: list[Capture]) -> dict[int, int]:
    """A buffer without a stride has the smallest that holds a vertex, and keeps its widest number aligned."""
    ends: dict[int, int] = {}
    alignments: dict[int, int] = {}
    for capture in captures:
        placed = public.layout(capture.type, public.SCALAR)
        ends[capture.buffer] = max(ends.get(capture.buffer, 0), capture.offset + placed.size)
        alignments[capture.buffer] = max(alignments.get(capture.buffer, 4), placed.alignment)
    return {buffer: round_up(end, alignments[buffer]) for buffer, end in ends.items()}
