"""Following a pointer back through the accesses that made it."""

from __future__ import annotations

from shadeloom.ir import ops
from shadeloom.ir.module import Inst
from shadeloom.types.core import Pointer, Space, Value


def root_of(address: Value) -> Value:
    """The variable or parameter that a pointer leads into."""
    while isinstance(address, Inst) and address.op is ops.ACCESS:
        address = address.args[0]
    return address


def chain_of(address: Value) -> tuple[Value, list[Value]]:
    """Its root, and all the indices on the way from there."""
    indices: list[Value] = []
    while isinstance(address, Inst) and address.op is ops.ACCESS:
        indices = address.args[1:] + indices
        address = address.args[0]
    return address, indices


def is_local_pointer(value: Value) -> bool:
    return isinstance(value.type, Pointer) and value.type.space is Space.FUNCTION


def is_storage_pointer(value: Value) -> bool:
    return isinstance(value.type, Pointer) and value.type.space is Space.STORAGE


def is_store(inst: Inst) -> bool:
    return inst.op is ops.STORE or inst.op is ops.STORE_SWIZZLE
