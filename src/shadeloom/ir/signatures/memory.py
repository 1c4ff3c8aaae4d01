"""The rules of ops that take pointers."""

from __future__ import annotations

from typing import Final

from shadeloom.ir import ops
from shadeloom.ir.module import Function
from shadeloom.ir.op import Op
from shadeloom.ir.signatures.control import check_ordering
from shadeloom.ir.signatures.operands import Operands, Rule, is_data
from shadeloom.ir.signatures.values import check_components
from shadeloom.types.constants import Constant
from shadeloom.types.core import (
    ATOMIC_UINT,
    F32,
    HAS_RAY_QUERY,
    I32,
    U32,
    UNSIZED,
    VOID,
    Array,
    Kind,
    Pointer,
    Space,
    Struct,
    Type,
    Value,
    part_count,
    part_type,
    pointer,
    vector,
    without_arrays,
)

_UNWRITABLE: Final = frozenset(
    [Space.INPUT, Space.UNIFORM, Space.PUSH_CONSTANT, Space.SHADER_RECORD, Space.LOOSE, Space.COUNTER, Space.TEXEL]
)
ATOMIC_SPACES: Final = frozenset(
    [Space.WORKGROUP, Space.STORAGE, Space.COUNTER, Space.TEXEL, Space.PHYSICAL, Space.TASK_PAYLOAD]
)
UNSIZED_SPACES: Final = (Space.STORAGE, Space.PHYSICAL, Space.SHADER_RECORD)  # whose blocks may be runtime-sized
_FLOAT_ATOMICS: Final = frozenset(
    [ops.ATOMIC_LOAD, ops.ATOMIC_STORE, ops.ATOMIC_EXCHANGE, ops.ATOMIC_ADD, ops.ATOMIC_MIN, ops.ATOMIC_MAX]
)


def is_handle(type: Type) -> bool:
    """Whether it is one texture, image or sampler: the only opaque things that can be loaded."""
    return type.contains_opaque and type.depth == 0 and type is not ATOMIC_UINT


def moves_numbers(op: Op, args: list[Value], stated: Type | None) -> bool:
    """Whether it is a correct load or store of a scalar, vector or matrix. Half of all instructions are."""
    if op is ops.LOAD and len(args) == 1:
        address, moved = args[0].type, stated
    elif op is ops.STORE and len(args) == 2 and stated is VOID and not isinstance(args[1], Function):
        address, moved = args[0].type, args[1].type
    else:
        return False
    if not isinstance(address, Pointer) or address.pointee.plain is not moved or not address.pointee.components:
        return False
    space = address.space
    return space is not Space.TEXEL if op is ops.LOAD else space is Space.FUNCTION or space not in _UNWRITABLE


def _var(use: Operands) -> Type:
    use.count(0)
    type = use.result()
    is_local = isinstance(type, Pointer) and type.space is Space.FUNCTION and is_data(type.pointee)
    use.require(is_local, "holds plain data in the function space: sized, not opaque, and with no layout")
    return type


def _load(use: Operands) -> Type:
    use.count(1)
    address = use.pointer(0)
    type = address.pointee.plain
    use.require(address.space is not Space.TEXEL, "cannot read a texel; only atomics can")
    is_readable = (is_data(type) and not type.contents & HAS_RAY_QUERY) or is_handle(type)
    use.require(is_readable, "cannot read {} whole", type)
    _refuse_many_buffers(use, address)
    return type


def _written_type(use: Operands) -> Type:
    address = use.pointer(0)
    use.require(address.space not in _UNWRITABLE, "cannot write to the {} space", address.space)
    _refuse_many_buffers(use, address)
    return address.pointee.plain


def _refuse_many_buffers(use: Operands, address: Pointer) -> None:
    if isinstance(address.pointee, Array) and (address.space is Space.UNIFORM or address.space is Space.STORAGE):
        inner = without_arrays(address.pointee)
        use.require(not (isinstance(inner, Struct) and inner.is_block), "cannot take a whole array of buffers")


def _store(use: Operands) -> Type:
    use.count(2)
    use.exactly(1, _written_type(use))
    return VOID


def _store_swizzle(use: Operands) -> Type:
    use.count(2, len(use.literals))
    whole = _written_type(use)
    use.check(0, whole.is_vector, "a pointer to a vector")
    use.exactly(1, check_components(use, whole))
    use.require(len(set(use.literals)) == len(use.literals), "cannot write a component twice")
    return VOID


def check_access(use: Operands) -> Type:
    use.count(max(len(use.args), 2))
    base = use.pointer(0)
    type = base.pointee
    for position in range(1, len(use.args)):
        use.integers(position)
        has_parts = type.depth > 0 or type.components > 1 or type.kind is Kind.COOPERATIVE_MATRIX
        use.require(has_parts, "finds no parts in {}", type)
        member = 0
        if isinstance(type, Struct):
            index = use.args[position]
            if not isinstance(index, Constant) or index.type.bit_size != 32:
                use.fail("takes a 32-bit constant as the index of a member")
            member = index.integer
            use.require(0 <= member < part_count(type), "finds no member {} in {}", member, type)
        type = part_type(type, member)
    return pointer(base.space, type)


def _array_length(use: Operands) -> Type:
    use.count(1, 1)
    address = use.pointer(0)
    block = address.pointee
    if not isinstance(block, Struct) or address.space not in UNSIZED_SPACES:
        use.wrong(0, "a pointer to a buffer block")
    member = use.literals[0]
    last = block.fields[member].type if member == len(block.fields) - 1 else VOID
    use.require(isinstance(last, Array) and last.length == UNSIZED, "finds no runtime-sized member {}", member)
    return U32


def _interpolate(use: Operands) -> Type:
    use.count(1 if use.op is ops.INTERPOLATE_AT_CENTROID else 2)
    address = use.pointer(0)
    type = address.pointee
    is_floating = type.kind is Kind.FLOAT and not type.is_matrix
    use.check(0, address.space is Space.INPUT and is_floating, "a pointer to a floating input")
    if len(use.args) == 2:
        use.exactly(1, I32 if use.op is ops.INTERPOLATE_AT_SAMPLE else vector(F32, 2))
    return type


def _atomic(use: Operands) -> Type:
    count = 1 if use.op is ops.ATOMIC_LOAD else 3 if use.op is ops.ATOMIC_COMPARE_EXCHANGE else 2
    use.count(count, max(count, 2) if use.literals else 0)
    check_ordering(use, 1)
    address = use.pointer(0)
    use.require(address.space in ATOMIC_SPACES, "cannot work in the {} space", address.space)
    type = U32 if address.pointee is ATOMIC_UINT else address.pointee
    is_allowed = type.is_integer or (type.kind is Kind.FLOAT and use.op in _FLOAT_ATOMICS)
    use.check(0, type.is_scalar and is_allowed, "a pointer to an integer")
    for index in range(1, len(use.args)):
        use.exactly(index, type)
    return VOID if use.op is ops.ATOMIC_STORE else type


RULES: Final[dict[Op, Rule]] = {
    ops.VAR: _var,
    ops.LOAD: _load,
    ops.STORE: _store,
    ops.STORE_SWIZZLE: _store_swizzle,
    ops.ACCESS: check_access,
    ops.ARRAY_LENGTH: _array_length,
    ops.INTERPOLATE_AT_CENTROID: _interpolate,
    ops.INTERPOLATE_AT_SAMPLE: _interpolate,
    ops.INTERPOLATE_AT_OFFSET: _interpolate,
    ops.ATOMIC_LOAD: _atomic,
    ops.ATOMIC_STORE: _atomic,
    ops.ATOMIC_ADD: _atomic,
    ops.ATOMIC_SUB: _atomic,
    ops.ATOMIC_MIN: _atomic,
    ops.ATOMIC_MAX: _atomic,
    ops.ATOMIC_AND: _atomic,
    ops.ATOMIC_OR: _atomic,
    ops.ATOMIC_XOR: _atomic,
    ops.ATOMIC_EXCHANGE: _atomic,
    ops.ATOMIC_COMPARE_EXCHANGE: _atomic,
}
