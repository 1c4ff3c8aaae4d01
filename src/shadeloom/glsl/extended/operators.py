"""Operators and constructors on references, cooperative matrices and narrow numbers.

Each function gives None where the ordinary rules go on to decide.
"""

from __future__ import annotations

from typing import Final

from shadeloom.glsl.check.constructors import from_components
from shadeloom.glsl.check.conversions import convert, with_components
from shadeloom.glsl.check.operators import bad_operands
from shadeloom.glsl.extended import references
from shadeloom.glsl.extended.numbers import is_only_stored, require_arithmetic, widened
from shadeloom.glsl.precision import NO_PRECISION
from shadeloom.glsl.tree import Assign, Binary, Expr, Literal, Sequence, Unary
from shadeloom.glsl.unit import Unit
from shadeloom.ir import ops
from shadeloom.ir.op import Op
from shadeloom.preprocess.tokens import Token
from shadeloom.types.core import (
    ACCELERATION_STRUCTURE,
    ERROR,
    HAS_ENCODED_FLOAT,
    HAS_NO_CONSTANTS,
    U32,
    U64,
    CooperativeMatrix,
    Reference,
    Type,
    vector,
)

_ELEMENTWISE: Final = {
    ops.ADD: ops.COOPERATIVE_ADD,
    ops.SUB: ops.COOPERATIVE_SUB,
    ops.MUL: ops.COOPERATIVE_MUL,
    ops.DIV: ops.COOPERATIVE_DIV,
}


def special_binary(unit: Unit, operator: Token, op: Op, left: Expr, right: Expr) -> Expr | None:
    pos, contents = operator.pos, left.type.contents | right.type.contents
    if contents & HAS_ENCODED_FLOAT:
        return bad_operands(unit, operator, left.type, right.type)
    if not contents & HAS_NO_CONSTANTS:
        for type in dict.fromkeys([left.type, right.type]):
            require_arithmetic(unit, type, pos, f"'{operator.text}' on")
        return None
    if isinstance(left.type, Reference) and left.type is right.type and op is ops.SUB:
        return references.difference(unit, pos, left, right)
    if left.type.is_scalar and (op is ops.MUL or op is ops.ADD):
        return _reversed(unit, operator, op, left, right)
    second = _second_operand(unit, operator, op, left.type, right)
    return (
        second
        if second.type is ERROR
        else Binary(_op_for(op, left.type, second.type), left.type, pos, NO_PRECISION, left, second)
    )


def special_assignment(unit: Unit, operator: Token, op: Op, target: Expr, value: Expr) -> Expr | None:
    if not target.type.contents & HAS_NO_CONSTANTS or target.type.contents & HAS_ENCODED_FLOAT:
        if value.type.contents & HAS_NO_CONSTANTS:
            return bad_operands(unit, operator, target.type, value.type)
        return special_binary(unit, operator, op, target, value)
    second = _second_operand(unit, operator, op, target.type, value)
    return (
        second if second.type is ERROR else Assign(operator.pos, target, _op_for(op, target.type, second.type), second)
    )


def _reversed(unit: Unit, operator: Token, op: Op, scalar: Expr, other: Expr) -> Expr:
    """`2 * matrix` or `2 + reference`, which are still evaluated from left to right."""
    first = _second_operand(unit, operator, op, other.type, scalar)
    if first.type is ERROR:
        return first
    return Binary(_op_for(op, other.type, first.type), other.type, operator.pos, NO_PRECISION, first, other)


def _second_operand(unit: Unit, operator: Token, op: Op, first: Type, second: Expr) -> Expr:
    """What goes with a reference or a cooperative matrix, as the op takes it."""
    if isinstance(first, Reference) and (op is ops.ADD or op is ops.SUB):
        return references.byte_offset(unit, operator.pos, first, second)
    if isinstance(first, CooperativeMatrix) and op in _ELEMENTWISE:
        if second.type is first:
            return second
        if op is ops.MUL and second.type.is_scalar:
            return convert(unit, second, first.element, "the factor")
    return bad_operands(unit, operator, first, second.type)


def _op_for(op: Op, first: Type, second: Type) -> Op:
    if isinstance(first, Reference):
        return op
    return ops.COOPERATIVE_SCALE if second.is_scalar else _ELEMENTWISE[op]


def construct_special(unit: Unit, type: Type, pos: int, args: list[Expr]) -> Expr | None:
    source = args[0].type
    if type is ACCELERATION_STRUCTURE:
        if len(args) == 1 and (source is U64 or source is vector(U32, 2)):
            return Unary(ops.ACCELERATION_STRUCTURE_AT, type, pos, args[0])
        return unit.invalid("constructor", pos, "an acceleration structure is made from a uint64_t or a uvec2")
    if isinstance(type, CooperativeMatrix):
        return _construct_matrix(unit, type, pos, args)
    if isinstance(type, Reference) or (isinstance(source, Reference) and type.components):
        return references.construct_with_reference(unit, type, pos, args)
    if not type.components:
        require_arithmetic(unit, type, pos, "constructing")
        return None
    if not any(is_only_stored(unit, each) for each in (type, *[arg.type for arg in args])):
        return None
    return _construct_by_wide_numbers(unit, type, pos, args)


def _construct_by_wide_numbers(unit: Unit, type: Type, pos: int, args: list[Expr]) -> Expr:
    """What is only stored can do nothing but become, or come from, the 32-bit number of its own kind."""
    if len(args) == 1 and args[0].type is type:
        return args[0] if isinstance(args[0], Literal) else Sequence(pos, args)
    wide = [
        with_components(unit, arg, widened(arg.type).scalar) if is_only_stored(unit, arg.type) else arg for arg in args
    ]
    if not is_only_stored(unit, type):
        return from_components(unit, type, pos, wide)
    made = from_components(unit, widened(type), pos, wide)
    return made if made.type is ERROR else with_components(unit, made, type.scalar)


def _construct_matrix(unit: Unit, type: CooperativeMatrix, pos: int, args: list[Expr]) -> Expr:
    source = args[0].type
    if len(args) == 1 and source.is_scalar:
        return Unary(ops.COOPERATIVE_SPLAT, type, pos, with_components(unit, args[0], type.element))
    if len(args) == 1 and isinstance(source, CooperativeMatrix) and source.shape == type.shape:
        return Unary(ops.COOPERATIVE_CONVERT, type, pos, args[0])
    return unit.invalid("constructor", pos, "a cooperative matrix is made from one scalar, or one matrix of its shape")
