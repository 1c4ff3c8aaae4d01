"""The rules of the ops that belong to features, where a signature cannot say all."""

from __future__ import annotations

from typing import Final

from shadeloom.ir import ops
from shadeloom.ir.builder import all_constant
from shadeloom.ir.op import BY_NAME, Op
from shadeloom.ir.signatures.operands import Operands, Rule
from shadeloom.ir.signatures.rows import apply_row
from shadeloom.types.core import (
    ACCELERATION_STRUCTURE,
    I32,
    U32,
    U64,
    VOID,
    CooperativeMatrix,
    Kind,
    Reference,
    Space,
    Type,
    pointer,
    vector,
)
from shadeloom.types.opaque import ATTACHMENTS

_WIDE_INTEGERS: Final = (U64, vector(U32, 2))
_MATRIX_SPACES: Final = (Space.STORAGE, Space.WORKGROUP, Space.PHYSICAL)
_LAST_MATRIX_OPERANDS: Final = 0x1F


def _with_choice(use: Operands) -> Type:
    """An op whose signature has a literal, which picks one of a few things."""
    type = apply_row(use)
    last = ops.EXCLUSIVE_SCAN if use.op is ops.BALLOT_COUNT else 2 if use.op is ops.QUAD_SWAP else 1
    use.require(0 <= use.literals[0] <= last, f"takes a literal from 0 to {last}")
    return type


def _reduction(use: Operands) -> Type:
    type = apply_row(use)
    use.require(ops.REDUCE <= use.literals[0] <= ops.CLUSTERED, f"knows no way to combine {use.literals[0]}")
    use.require((use.literals[0] == ops.CLUSTERED) == (len(use.args) == 2), "takes a size only if it is clustered")
    use.require(all_constant(use.args[1:]), "takes a constant size of cluster")
    return type


def _rotate(use: Operands) -> Type:
    use.require(all_constant(use.args[2:]), "takes a constant size of cluster")
    return apply_row(use)


def _deref(use: Operands) -> Type:
    use.count(1)
    reference = use.type(0)
    if not isinstance(reference, Reference):
        use.wrong(0, "a reference")
    return pointer(Space.PHYSICAL, reference.pointee)


def _address_of(use: Operands) -> Type:
    use.count(1)
    address, type = use.pointer(0), use.result()
    use.check(0, address.space is Space.PHYSICAL, "a pointer into the physical space")
    use.require(isinstance(type, Reference) and type.pointee.plain is address.pointee.plain, "gives a reference to it")
    return type


def _acceleration_structure_at(use: Operands) -> Type:
    use.count(1)
    use.check(0, use.type(0) in _WIDE_INTEGERS, "a uint64_t or a uvec2")
    return ACCELERATION_STRUCTURE


def _tile_color(use: Operands) -> Type:
    use.count(2 if len(use.args) > 1 else 1)
    use.check(0, use.type(0) in ATTACHMENTS, "an attachment")
    if len(use.args) > 1:
        use.exactly(1, I32)
    return vector(ATTACHMENTS[use.type(0)], 4)


def _read_clock(use: Operands) -> Type:
    use.count(0, 1)
    use.require(use.literals[0] in (ops.SCOPE_DEVICE, ops.SCOPE_SUBGROUP), "reads a device's or a subgroup's clock")
    use.require(use.result() in _WIDE_INTEGERS, "gives a uint64_t or a uvec2")
    return use.result()


def _debug_printf(use: Operands) -> Type:
    use.require(all(0 < byte < 256 for byte in use.literals), "takes a string as its format")
    for index, arg in enumerate(use.args):
        use.check(index, arg.type.components > 0, "numbers or bools")
    return VOID


def _integer_dot(use: Operands) -> Type:
    use.count(3 if len(use.args) > 2 else 2)
    left, right, type = use.type(0), use.type(1), use.result()
    use.check(0, left.is_integer and (left.is_vector or left.bit_size == 32), "integers")
    use.check(1, right.is_integer and (right.rows, right.bit_size) == (left.rows, left.bit_size), "as many, as wide")
    kind = Kind.UINT if left.kind is Kind.UINT and right.kind is Kind.UINT else Kind.INT
    is_wide_enough = left.is_scalar or type.bit_size >= left.bit_size
    use.require(type.is_scalar and type.kind is kind and is_wide_enough, f"cannot give {type.name} here")
    if len(use.args) > 2:
        use.exactly(2, type)
    return type


def _matrix(use: Operands, index: int) -> CooperativeMatrix:
    type = use.type(index)
    if not isinstance(type, CooperativeMatrix):
        use.wrong(index, "a cooperative matrix")
    return type


def _matrix_result(use: Operands) -> CooperativeMatrix:
    type = use.result()
    if not isinstance(type, CooperativeMatrix):
        use.fail("gives a cooperative matrix")
    return type


def _splat(use: Operands) -> Type:
    use.count(1)
    use.exactly(0, _matrix_result(use).element)
    return use.result()


def _convert(use: Operands) -> Type:
    use.count(1)
    source, type = _matrix(use, 0), _matrix_result(use)
    is_allowed = use.op is ops.COOPERATIVE_CONVERT or source.element.bit_size == type.element.bit_size
    use.require(source.shape == type.shape and is_allowed, f"cannot make {type.name} from {source.name}")
    return type


def _elementwise(use: Operands) -> Type:
    use.count(1 if use.op is ops.COOPERATIVE_NEG else 2)
    type = _matrix(use, 0)
    if len(use.args) > 1:
        use.exactly(1, type.element if use.op is ops.COOPERATIVE_SCALE else type)
    return type


def _length(use: Operands) -> Type:
    use.count(1)
    _matrix(use, 0)
    return U32


def _load_or_store(use: Operands) -> Type:
    is_store = use.op is ops.COOPERATIVE_STORE
    count = 4 if is_store else 3
    use.count(count)
    address = use.pointer(0)
    use.check(0, address.space in _MATRIX_SPACES and address.pointee.is_scalar_or_vector, "a pointer to numbers")
    use.integers(count - 2)
    use.check(count - 2, all_constant([use.args[-2]]), "a constant")
    use.integers(count - 1)
    if is_store:
        _matrix(use, 1)
    return VOID if is_store else _matrix_result(use)


def _mul_add(use: Operands) -> Type:
    use.count(3, 1)
    use.require(0 <= use.literals[0] <= _LAST_MATRIX_OPERANDS, "knows no such options")
    return [_matrix(use, index) for index in range(3)][-1]


RULES: Final[dict[Op, Rule]] = {
    **{op: _with_choice for op in BY_NAME.values() if "#" in op.signature},
    **{op: _reduction for op in BY_NAME.values() if op.signature == ops.SUBGROUP_ADD.signature},
    ops.SUBGROUP_ROTATE: _rotate,
    ops.DEREF: _deref,
    ops.ADDRESS_OF: _address_of,
    ops.ACCELERATION_STRUCTURE_AT: _acceleration_structure_at,
    ops.TILE_COLOR: _tile_color,
    ops.READ_CLOCK: _read_clock,
    ops.DEBUG_PRINTF: _debug_printf,
    ops.INTEGER_DOT: _integer_dot,
    ops.COOPERATIVE_SPLAT: _splat,
    ops.COOPERATIVE_CONVERT: _convert,
    ops.COOPERATIVE_BITCAST: _convert,
    ops.COOPERATIVE_NEG: _elementwise,
    ops.COOPERATIVE_ADD: _elementwise,
    ops.COOPERATIVE_SUB: _elementwise,
    ops.COOPERATIVE_MUL: _elementwise,
    ops.COOPERATIVE_DIV: _elementwise,
    ops.COOPERATIVE_SCALE: _elementwise,
    ops.COOPERATIVE_LENGTH: _length,
    ops.COOPERATIVE_LOAD: _load_or_store,
    ops.COOPERATIVE_STORE: _load_or_store,
    ops.COOPERATIVE_MUL_ADD: _mul_add,
}
