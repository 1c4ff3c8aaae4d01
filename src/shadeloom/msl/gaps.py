"""Keeps stores out of the gaps between the numbers of a buffer, where the host may keep something else.

C++ writes a struct, an array or a matrix with its padding, and a vector of three as four.

Before:
    buffer.light = light;
After:
    *(device packed_float3*)&buffer.light.color = light.color;
    buffer.light.area = light.area;
"""

from __future__ import annotations

from functools import partial
from typing import Final, final

from shadeloom.ir import ops
from shadeloom.ir.builder import Builder, access_type, pointee_of
from shadeloom.ir.module import Inst, Module
from shadeloom.ir.op import WRITES
from shadeloom.ir.pointers import chain_of, is_storage_pointer
from shadeloom.msl.type_names import SCALAR_NAMES, is_packed
from shadeloom.passes.elements import enter_loop, needs_loop, spill
from shadeloom.passes.padding_forms import Padding
from shadeloom.passes.rewrite import rewrite
from shadeloom.text.intrinsics import intrinsic
from shadeloom.types.core import VOID, Array, Matrix, Struct, Type, Value, part_count

# A struct that holds two of the one before it has exponentially many members. Past this many, it is stored whole.
_MOST_STORES: Final = 1024


def store_by_parts(module: Module) -> None:
    """Runs before padding."""
    splitter = _Splitter()
    for function in module.functions:
        rewrite(function, {ops.STORE: splitter.lower})


def store_three_as_packed(module: Module, padding: Padding) -> None:
    for function in module.functions:
        rewrite(function, {ops.STORE: partial(_store_packed, padding)})


def _store_packed(padding: Padding, builder: Builder, inst: Inst) -> Value | None:
    address, value = inst.args
    if not is_storage_pointer(address) or not value.type.is_vector or value.type.rows != 3:
        return None
    buffer, indices = chain_of(address)
    if is_packed(pointee_of(buffer), indices, padding):
        return None
    store = intrinsic(f"*(device packed_{SCALAR_NAMES[value.type.scalar]}3*)&{{0}} = {{1}}", WRITES)
    return builder.add(store, VOID, inst.args)


@final
class _Measure:
    """`size` counts only the bytes of numbers. A dense type has no gaps, even at its end."""

    def __init__(self, size: int, alignment: int, is_dense: bool, stores: int) -> None:
        self.size = size
        self.alignment = alignment
        self.is_dense = is_dense
        self.stores = stores


@final
class _Splitter:
    def __init__(self) -> None:
        self._measures: dict[Type, _Measure] = {}

    def lower(self, builder: Builder, inst: Inst) -> Value | None:
        address, value = inst.args
        if not is_storage_pointer(address) or value.type.is_scalar_or_vector:
            return None
        if self._is_dense(address) or self._measure(pointee_of(address)).stores > _MOST_STORES:
            return None
        self._store(builder, address, value)
        return inst

    def _store(self, builder: Builder, address: Value, value: Value) -> None:
        type = pointee_of(address)
        if type.is_scalar_or_vector or self._is_dense(address):
            builder.store(address, value)
        elif isinstance(type, Array) and needs_loop(type):
            outside = builder.region
            source = spill(builder, value)
            index = enter_loop(builder, type)
            self._store(builder, builder.access(address, [index]), builder.load(builder.access(source, [index])))
            builder.region = outside
        else:
            for part in range(part_count(type)):
                self._store(builder, builder.member(address, part), builder.extract(value, part))

    def _is_dense(self, address: Value) -> bool:
        """A struct in an array is padded out to the stride."""
        type = pointee_of(address)
        measure = self._measure(type)
        buffer, indices = chain_of(address)
        whole = access_type([buffer, *indices[:-1]]).pointee
        is_stretched = isinstance(type, Struct) and isinstance(whole, Array) and whole.stride > measure.size
        return measure.is_dense and not is_stretched

    def _measure(self, type: Type) -> _Measure:
        if type not in self._measures:
            self._measures[type] = self._measure_anew(type)
        return self._measures[type]

    def _measure_anew(self, type: Type) -> _Measure:
        if isinstance(type, Array):
            element = self._measure(type.element)
            stores = element.stores * (1 if needs_loop(type) else type.length)
            is_dense = element.is_dense and element.size == type.stride
            return _Measure(element.size * type.length, element.alignment, is_dense, stores)
        if isinstance(type, Struct):
            size, alignment, is_dense, stores = 0, 1, True, 0
            for field in type.fields:
                member = self._measure(field.type)
                is_dense = is_dense and member.is_dense and field.offset == size
                size += member.size
                alignment = max(alignment, member.alignment)
                stores += member.stores
            return _Measure(size, alignment, is_dense and size % alignment == 0, stores)
        size = type.components * type.bit_size // 8
        if isinstance(type, Matrix):
            count, length = (type.rows, type.columns) if type.row_major else (type.columns, type.rows)
            return _Measure(size, size // count, length != 3 and count * type.stride == size, type.columns)
        return _Measure(size, size, type.rows != 3, 1)
