"""Reads and writes buffers as raw words: a storage buffer through the methods of a byte-address buffer."""

from __future__ import annotations

from typing import Final, final

from shadeloom.hlsl.atomics import lower_atomic
from shadeloom.hlsl.models import Model
from shadeloom.ir.builder import Builder
from shadeloom.ir.module import Inst
from shadeloom.ir.op import READS, WRITES
from shadeloom.passes.raw_buffers import WORD, Place, Words, reinterpret
from shadeloom.text.intrinsics import intrinsic
from shadeloom.types.core import U32, VOID, Space, Type, Value, vector
from shadeloom.types.decorations import READONLY

_GET_DIMENSIONS: Final = intrinsic("{0:p}.GetDimensions({1})", WRITES)


@final
class ByteAddressed(Words):
    """`used` has the atomics whose results are used."""

    def __init__(self, model: Model, used: set[Value]) -> None:
        super().__init__(model.report)
        self.model = model
        self.used = used

    def unit(self, place: Place) -> int:
        return 1 if place.variable.space is Space.STORAGE else super().unit(place)

    def load(self, builder: Builder, place: Place) -> Value:
        if place.variable.space is not Space.STORAGE:
            return super().load(builder, place)
        carrier, suffix = _carrier(place.type)
        effects = 0 if place.variable.decorations.flags & READONLY else READS
        op = intrinsic(f"{{0:p}}.Load{suffix}({{1}})", effects)
        return reinterpret(builder, builder.add(op, carrier, _address(builder, place)), place.type)

    def store(self, builder: Builder, place: Place, value: Value) -> None:
        carrier, suffix = _carrier(place.type)
        op = intrinsic(f"{{0:p}}.Store{suffix if place.type.bit_size >= 32 else ''}({{1}}, {{2}})", WRITES)
        builder.add(op, VOID, [*_address(builder, place), reinterpret(builder, value, carrier)])

    def atomic(self, builder: Builder, place: Place, inst: Inst) -> Value:
        if place.variable.decorations.flags & READONLY:
            return self.load(builder, place)
        return lower_atomic(builder, inst, _address(builder, place), self.model, inst in self.used)

    def size(self, builder: Builder, place: Place) -> Value:
        size = builder.var(U32, "size")
        builder.add(_GET_DIMENSIONS, VOID, [place.buffer(builder, []), size])
        return builder.load(size)


def _address(builder: Builder, place: Place) -> list[Value]:
    return [place.buffer(builder, []), place.offset(builder)]


def _carrier(type: Type) -> tuple[Type, str]:
    """The type that a method moves for a scalar or vector, and what follows `Load` in its name."""
    if type.bit_size < 32:
        return type, "<{type}>"
    count = type.components * type.bit_size // (8 * WORD)
    return vector(U32, count), str(count) if count > 1 else ""
