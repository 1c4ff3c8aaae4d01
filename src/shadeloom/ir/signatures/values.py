"""The rules of ops that make values, take them apart and multiply matrices."""

from __future__ import annotations

from typing import Final

from shadeloom.ir import ops
from shadeloom.ir.op import Op
from shadeloom.ir.signatures.operands import Operands, Rule, is_data
from shadeloom.ir.signatures.rows import apply_row
from shadeloom.types.core import (
    BOOL,
    HAS_NO_CONSTANTS,
    Kind,
    Type,
    matrix,
    part_count,
    part_type,
    vector,
    with_scalar,
)


def _data_result(use: Operands) -> Type:
    type = use.result()
    use.require(is_data(type), "cannot give {}: a value is sized, not opaque, and has no layout", type)
    return type


def _undef(use: Operands) -> Type:
    use.count(0)
    return _data_result(use)


def _copy(use: Operands) -> Type:
    use.count(1)
    use.require(use.type(0).kind is not Kind.POINTER, "cannot copy a pointer")
    return use.type(0)


def _construct(use: Operands) -> Type:
    type = _data_result(use)
    use.require((type.depth > 0 or type.components > 1) and part_count(type) > 0, "finds no parts in {}", type)
    if not type.is_vector:
        use.count(part_count(type))
        for index in range(len(use.args)):
            use.exactly(index, part_type(type, index))
        return type
    use.count(len(use.args))
    given = 0
    for index, arg in enumerate(use.args):
        if arg.type.scalar is not type.scalar or arg.type.is_matrix:
            use.wrong(index, f"{type.scalar.name} components")
        given += arg.type.rows
    if given != type.rows:
        use.fail(f"needs {type.rows} components for {type.name}, not {given}")
    use.require(len(use.args) > 1, "needs at least two operands for a vector")
    return type


def _splat(use: Operands) -> Type:
    use.require(use.result().is_vector, "gives a vector")
    return apply_row(use)


def _extract(use: Operands) -> Type:
    use.count(1, max(len(use.literals), 1))
    return _chosen_part(use)


def _insert(use: Operands) -> Type:
    use.count(2, max(len(use.literals), 1))
    use.exactly(1, _chosen_part(use))
    return use.type(0)


def _chosen_part(use: Operands) -> Type:
    type = use.type(0)
    for index in use.literals:
        is_within = type.kind is Kind.COOPERATIVE_MATRIX or (type.components != 1 and 0 <= index < part_count(type))
        use.require(is_within and type.kind is not Kind.REFERENCE, "finds no part {} in {}", index, type)
        type = part_type(type, index)
    return type


def _on_vector(use: Operands) -> Type:
    use.check(0, use.type(0).is_vector, "a vector")
    return apply_row(use)


def check_components(use: Operands, whole: Type) -> Type:
    """The type of the components of `whole` that the literals choose."""
    use.require(2 <= len(use.literals) <= max(whole.rows, 4), "takes two to four components")
    for index in use.literals:
        use.require(0 <= index < whole.rows, "finds no component {} in {}", index, whole)
    return vector(whole.scalar, len(use.literals))


def _swizzle(use: Operands) -> Type:
    use.count(1, len(use.literals))
    use.check(0, use.type(0).is_vector, "a vector")
    return check_components(use, use.type(0))


def _select(use: Operands) -> Type:
    use.count(3)
    type = use.type(1)
    use.check(1, type.is_scalar_or_vector, "a scalar or vector")
    use.exactly(2, type)
    if use.type(0) is not BOOL:
        use.exactly(0, with_scalar(type, BOOL))
    return type


def _convert(use: Operands) -> Type:
    use.count(1)
    source, type = use.type(0), _data_result(use)
    same_shape = type.components > 0 and source.rows == type.rows and source.columns == type.columns
    use.require(same_shape and source is not type, "cannot make {} from {}", type, source)
    return type


def _bitcast(use: Operands) -> Type:
    use.count(1)
    source, type = use.type(0), use.result()
    are_numbers = _has_bits(source) and _has_bits(type)
    same_size = source.bit_size * source.rows == type.bit_size * type.rows
    use.require(are_numbers and same_size, "cannot make {} from {}", type, source)
    return type


def _has_bits(type: Type) -> bool:
    return (type.is_numeric and not type.is_matrix) or type.kind is Kind.REFERENCE


def _same(use: Operands) -> Type:
    use.count(2)
    use.check(0, is_data(use.type(0)) and not use.type(0).contents & HAS_NO_CONSTANTS, "plain data")
    use.exactly(1, use.type(0))
    return BOOL


def _scale(use: Operands) -> Type:
    use.check(0, not use.type(0).is_scalar, "a vector or matrix")
    return apply_row(use)


def _quantize_half(use: Operands) -> Type:
    use.check(0, use.type(0).bit_size == 32, "32-bit floats")
    return apply_row(use)


def _cross(use: Operands) -> Type:
    use.check(0, use.type(0).components == 3, "three components")
    return apply_row(use)


def _float_pair(use: Operands) -> tuple[Type, Type]:
    use.count(2)
    left, right = use.type(0), use.type(1)
    use.check(0, left.kind is Kind.FLOAT and not left.is_scalar, "a vector or matrix of floats")
    if right.scalar is not left.scalar or right.is_scalar:
        use.wrong(1, f"a vector or matrix of {left.scalar.name}")
    return left, right


def _matmul(use: Operands) -> Type:
    left, right = _float_pair(use)
    inner = left.columns if left.is_matrix else left.rows
    fits = inner == right.rows and (left.is_matrix or right.is_matrix)
    use.require(fits, "cannot multiply {} by {}", left, right)
    if left.is_matrix and right.is_matrix:
        return matrix(left.scalar, right.columns, left.rows)
    return vector(left.scalar, left.rows if left.is_matrix else right.columns)


def _outer_product(use: Operands) -> Type:
    column, row = _float_pair(use)
    use.require(column.is_vector and row.is_vector, "takes two vectors")
    return matrix(column.scalar, row.rows, column.rows)


def _transpose(use: Operands) -> Type:
    use.count(1)
    type = use.type(0)
    use.check(0, type.is_matrix, "a matrix")
    return matrix(type.scalar, type.rows, type.columns)


def _on_square_matrix(use: Operands) -> Type:
    use.count(1)
    type = use.type(0)
    use.check(0, type.is_matrix and type.rows == type.columns, "a square matrix")
    return type if use.op is ops.INVERSE else type.scalar


RULES: Final[dict[Op, Rule]] = {
    ops.UNDEF: _undef,
    ops.COPY: _copy,
    ops.CONSTRUCT: _construct,
    ops.SPLAT: _splat,
    ops.EXTRACT: _extract,
    ops.EXTRACT_DYNAMIC: _on_vector,
    ops.INSERT: _insert,
    ops.INSERT_DYNAMIC: _on_vector,
    ops.QUANTIZE_HALF: _quantize_half,
    ops.SWIZZLE: _swizzle,
    ops.SELECT: _select,
    ops.CONVERT: _convert,
    ops.BITCAST: _bitcast,
    ops.SAME: _same,
    ops.SCALE: _scale,
    ops.CROSS: _cross,
    ops.MATMUL: _matmul,
    ops.OUTER_PRODUCT: _outer_product,
    ops.TRANSPOSE: _transpose,
    ops.DETERMINANT: _on_square_matrix,
    ops.INVERSE: _on_square_matrix,
}
