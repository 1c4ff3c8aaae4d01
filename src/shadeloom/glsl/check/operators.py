"""The types of operators, and their values on constants."""

from __future__ import annotations

from typing import Final

from shadeloom.glsl.check.conversions import (
    apply_unary,
    as_literal,
    check_computable,
    common_scalar,
    condition,
    conversion_gate,
    convert,
    converts,
    memory_flags,
    read,
    with_components,
)
from shadeloom.glsl.check.writing import check_writable
from shadeloom.glsl.features import gate
from shadeloom.glsl.operations import emit_binary
from shadeloom.glsl.precision import NO_PRECISION
from shadeloom.glsl.symbols import SubroutineType
from shadeloom.glsl.tree import (
    Assign,
    Binary,
    Conditional,
    Expr,
    Invalid,
    Literal,
    Logical,
    Sequence,
    Unary,
    variable_of,
)
from shadeloom.glsl.unit import Unit
from shadeloom.ir import ops
from shadeloom.ir.op import Op
from shadeloom.preprocess import tokens as tk
from shadeloom.preprocess.tokens import Token
from shadeloom.types.constants import Constant, constant
from shadeloom.types.core import (
    BOOL,
    ERROR,
    HAS_ARRAY,
    HAS_ENCODED_FLOAT,
    HAS_NARROW,
    HAS_NO_CONSTANTS,
    HAS_OPAQUE,
    HAS_RAY_QUERY,
    HAS_SPECIALIZED_LENGTH,
    VOID,
    Kind,
    Type,
    matrix,
    vector,
    with_scalar,
    without_arrays,
)
from shadeloom.types.decorations import WRITEONLY

_INTEGER_OPERATORS: Final = gate("130 300es")
ARRAY_VALUES: Final = gate("120 300es 3DL_array_objects")
_SPECIAL: Final = HAS_NARROW | HAS_NO_CONSTANTS  # what `glsl.extended` has rules for

_OPS: Final = {
    tk.PLUS: ops.ADD,
    tk.MINUS: ops.SUB,
    tk.STAR: ops.MUL,
    tk.SLASH: ops.DIV,
    tk.PERCENT: ops.REM,
    tk.SHL: ops.SHL,
    tk.SHR: ops.SHR,
    tk.AMP: ops.BIT_AND,
    tk.PIPE: ops.BIT_OR,
    tk.CARET: ops.BIT_XOR,
    tk.LT: ops.LT,
    tk.GT: ops.GT,
    tk.LE: ops.LE,
    tk.GE: ops.GE,
    tk.EQ: ops.EQ,
    tk.NE: ops.NE,
    tk.AND_AND: ops.AND,
    tk.OR_OR: ops.OR,
    tk.XOR_XOR: ops.NE,
    tk.PLUS_ASSIGN: ops.ADD,
    tk.MINUS_ASSIGN: ops.SUB,
    tk.STAR_ASSIGN: ops.MUL,
    tk.SLASH_ASSIGN: ops.DIV,
    tk.PERCENT_ASSIGN: ops.REM,
    tk.SHL_ASSIGN: ops.SHL,
    tk.SHR_ASSIGN: ops.SHR,
    tk.AMP_ASSIGN: ops.BIT_AND,
    tk.PIPE_ASSIGN: ops.BIT_OR,
    tk.CARET_ASSIGN: ops.BIT_XOR,
}
_RELATIONAL_FUNCTIONS: Final = {"<": "lessThan", ">": "greaterThan", "<=": "lessThanEqual", ">=": "greaterThanEqual"}


def unary(unit: Unit, operator: Token, operand: Expr) -> Expr:
    operand = read(unit, operand)
    type = operand.type
    if type.contents & _SPECIAL:
        if type.contents & HAS_ENCODED_FLOAT and operator.kind != tk.PLUS and not isinstance(operand, Literal):
            return _bad_operand(unit, operator, operand)
        check_computable(unit, type, operator.pos, f"'{operator.text}' on")
        if type.kind is Kind.COOPERATIVE_MATRIX and operator.kind == tk.MINUS:
            return Unary(ops.COOPERATIVE_NEG, type, operator.pos, operand)
    if operator.kind == tk.BANG:
        op, fits = ops.NOT, type is BOOL
    elif operator.kind == tk.TILDE:
        op, fits = ops.BIT_NOT, type.is_integer
        unit.language.require(_INTEGER_OPERATORS, operator.pos, "the operator '~'")
    else:
        op, fits = ops.NEG, type.is_numeric
    if not fits:
        return _bad_operand(unit, operator, operand)
    if operator.kind == tk.PLUS:
        return operand if isinstance(operand, Literal) else Sequence(operator.pos, [operand])
    return apply_unary(unit, op, type, operator.pos, operand)


def increment(unit: Unit, operator: Token, target: Expr, is_postfix: bool) -> Expr:
    target = read(unit, target)
    if not target.type.is_numeric or target.type.contents & HAS_ENCODED_FLOAT:
        return _bad_operand(unit, operator, target)
    if not check_writable(unit, target):
        return Invalid(operator.pos)
    check_computable(unit, target.type, operator.pos, f"'{operator.text}' on")
    one = Literal(constant(target.type.scalar, 1), operator.pos)
    return Assign(operator.pos, target, ops.ADD if operator.kind == tk.INC else ops.SUB, one, is_postfix)


def _bad_operand(unit: Unit, operator: Token, operand: Expr) -> Expr:
    if operand.type is not ERROR:
        error = unit.error("operands", operator.pos, f"cannot apply '{operator.text}' to '{operand.type.name}'")
        if operator.kind == tk.BANG and operand.type.kind is Kind.BOOL:
            error.hint("use not(...) for a vector")
    return Invalid(operator.pos)


def binary(unit: Unit, operator: Token, left: Expr, right: Expr) -> Expr:
    left, right = read(unit, left), read(unit, right)
    if left.type is ERROR or right.type is ERROR:
        return Invalid(operator.pos)
    op = _OPS[operator.kind]
    if (left.type.contents | right.type.contents) & _SPECIAL:
        from shadeloom.glsl.extended.operators import special_binary

        special = special_binary(unit, operator, op, left, right)
        if special is not None:
            return special
    type = _result_type(unit, operator, op, left.type, right.type)
    if type is None:
        return bad_operands(unit, operator, left.type, right.type)
    if left.type.scalar is not right.type.scalar and op is not ops.SHL and op is not ops.SHR:
        scalar = common_scalar(unit, left.type, right.type)
        assert scalar is not None
        left, right = with_components(unit, left, scalar), with_components(unit, right, scalar)
    precision = max(left.precision, right.precision)
    if type is BOOL:
        precision = NO_PRECISION
    elif op is ops.SHL or op is ops.SHR:
        precision = left.precision
    if isinstance(left, Literal) and isinstance(right, Literal):
        _warn_of_zero_divisor(unit, operator, op, right)
        folded = as_literal(emit_binary(unit.folder, op, type, left.value, right.value), left.pos, precision)
        if folded is not None:
            return folded
    if op is ops.AND or op is ops.OR:
        return Logical(op, operator.pos, left, right)
    return Binary(op, type, operator.pos, precision, left, right)


def _warn_of_zero_divisor(unit: Unit, operator: Token, op: Op, divisor: Literal) -> None:
    value = divisor.value
    if (op is ops.DIV or op is ops.REM) and value.type.is_integer and isinstance(value, Constant):
        if 0 in value.numbers:
            unit.report.warning("division-by-zero", operator.pos, "an integer divided by zero has no defined value")


def _result_type(unit: Unit, operator: Token, op: Op, left: Type, right: Type) -> Type | None:
    """None if the operands do not fit the operator."""
    if op is ops.AND or op is ops.OR or operator.kind == tk.XOR_XOR:
        return BOOL if left is BOOL and right is BOOL else None
    if op is ops.EQ or op is ops.NE:
        alike = converts(unit, left, right) or converts(unit, right, left)
        return BOOL if alike and _is_whole_value(unit, operator, left) else None
    if not (left.is_numeric and right.is_numeric):
        return None
    is_arithmetic = op is ops.ADD or op is ops.SUB or op is ops.MUL or op is ops.DIV
    is_relation = op is ops.LT or op is ops.GT or op is ops.LE or op is ops.GE
    if not (is_arithmetic or is_relation):
        unit.language.require(_INTEGER_OPERATORS, operator.pos, f"the operator '{operator.text}'")
        if not (left.is_integer and right.is_integer):
            return None
        if op is ops.SHL or op is ops.SHR:
            return left if right.is_scalar or right.rows == left.rows else None
    scalar = common_scalar(unit, left, right)
    if scalar is None:
        return None
    if is_relation:
        return BOOL if left.is_scalar and right.is_scalar else None
    return _arithmetic_type(op, left, right, scalar)


def _arithmetic_type(op: Op, left: Type, right: Type, scalar: Type) -> Type | None:
    if left.is_scalar:
        return with_scalar(right, scalar)
    if right.is_scalar:
        return with_scalar(left, scalar)
    if op is not ops.MUL or not (left.is_matrix or right.is_matrix):
        return with_scalar(left, scalar) if left.rows == right.rows and left.columns == right.columns else None
    if left.is_vector:
        return vector(scalar, right.columns) if left.rows == right.rows else None
    if left.columns != right.rows:
        return None
    return vector(scalar, left.rows) if right.is_vector else matrix(scalar, right.columns, left.rows)


def _is_whole_value(unit: Unit, operator: Token, type: Type) -> bool:
    """Whether values of this type can be compared, assigned and chosen between."""
    if type.components:
        return True
    if type.contents & HAS_ARRAY:
        unit.language.require(ARRAY_VALUES, operator.pos, f"'{operator.text}' on arrays")
    if type.contents & (HAS_SPECIALIZED_LENGTH | HAS_RAY_QUERY):
        return False
    if type.depth and not type.contents & HAS_ENCODED_FLOAT:
        check_computable(unit, type, operator.pos, f"'{operator.text}' on")
    return not (type is VOID or type.contains_opaque or isinstance(without_arrays(type), SubroutineType))


def bad_operands(unit: Unit, operator: Token, left: Type, right: Type) -> Expr:
    error = unit.error("operands", operator.pos, f"cannot apply '{operator.text}' to '{left.name}' and '{right.name}'")
    if operator.text in _RELATIONAL_FUNCTIONS and left.is_vector:
        error.hint(f"use {_RELATIONAL_FUNCTIONS[operator.text]}(...) for vectors")
    elif operator.kind == tk.PERCENT and Kind.FLOAT in (left.kind, right.kind):
        error.hint("use mod(x, y) for floats")
    elif common_scalar(unit, left, right) is None:
        if conversion_gate(left.scalar, right.scalar) or conversion_gate(right.scalar, left.scalar):
            error.hint(f"{unit.language.name} does not mix '{left.scalar.name}' and '{right.scalar.name}': convert one")
    return Invalid(operator.pos)


def assign(unit: Unit, operator: Token, target: Expr, value: Expr) -> Expr:
    if target.type is ERROR or not check_writable(unit, target):
        return Invalid(operator.pos)
    if operator.kind != tk.ASSIGN:
        return _assign_with_operator(unit, operator, _read_to_update(unit, operator, target), read(unit, value))
    if not _is_whole_value(unit, operator, target.type):
        error = unit.error("operands", operator.pos, f"cannot assign to '{target.type.name}'")
        if target.type.contents & HAS_SPECIALIZED_LENGTH:
            error.hint("an array that is sized by a specialisation constant is copied element by element")
        return Invalid(operator.pos)
    value = convert(unit, value, target.type, "the value assigned")
    return value if value.type is ERROR else Assign(operator.pos, target, None, value)


def _read_to_update(unit: Unit, operator: Token, target: Expr) -> Expr:
    """Khronos's compiler lets `*=` and the like read a `writeonly` buffer, and shaders in use rely on that."""
    if not unit.flags_used & WRITEONLY or not target.type.components or not memory_flags(target) & WRITEONLY:
        return read(unit, target)
    owner = variable_of(target)
    if owner is not None and owner not in unit.updated_buffers:
        unit.updated_buffers.append(owner)
        unit.report.warning("write-only", operator.pos, f"'{operator.text}' reads this, so 'writeonly' is ignored")
    return target


def _assign_with_operator(unit: Unit, operator: Token, target: Expr, value: Expr) -> Expr:
    if target.type is ERROR or value.type is ERROR:
        return Invalid(operator.pos)
    op = _OPS[operator.kind]
    if (target.type.contents | value.type.contents) & _SPECIAL:
        from shadeloom.glsl.extended.operators import special_assignment

        special = special_assignment(unit, operator, op, target, value)
        if special is not None:
            return special
    if _result_type(unit, operator, op, target.type, value.type) is not target.type:
        return bad_operands(unit, operator, target.type, value.type)
    if op is not ops.SHL and op is not ops.SHR:
        value = with_components(unit, value, target.type.scalar)
    return Assign(operator.pos, target, op, value)


def conditional(unit: Unit, operator: Token, test: Expr, if_true: Expr, if_false: Expr) -> Expr:
    test, if_true, if_false = condition(unit, test), read(unit, if_true), read(unit, if_false)
    if test.type is ERROR or if_true.type is ERROR or if_false.type is ERROR:
        return Invalid(operator.pos)
    if converts(unit, if_true.type, if_false.type):
        if_true = with_components(unit, if_true, if_false.type.scalar)
    elif converts(unit, if_false.type, if_true.type):
        if_false = with_components(unit, if_false, if_true.type.scalar)
    else:
        message = f"the two results of '?:' differ: '{if_true.type.name}' and '{if_false.type.name}'"
        return unit.invalid("operands", operator.pos, message)
    type = if_true.type
    if type is not VOID and not _is_whole_value(unit, operator, type):
        return unit.invalid("operands", operator.pos, f"'?:' cannot choose between values of type '{type.name}'")
    if type.components and not type.contents & HAS_ENCODED_FLOAT:
        check_computable(unit, type, operator.pos, "'?:' on")
    result = Conditional(operator.pos, test, if_true, if_false)
    if isinstance(test, Literal) and isinstance(if_true, Literal) and isinstance(if_false, Literal):
        if isinstance(test.value, Constant):
            return Literal(if_true.value if test.value.integer else if_false.value, test.pos, result.precision)
        if type.is_scalar_or_vector:
            chosen = unit.folder.emit(ops.SELECT, type, [test.value, if_true.value, if_false.value])
            return Literal(chosen, test.pos, result.precision)
    return result


def sequence(unit: Unit, pos: int, items: list[Expr]) -> Expr:
    items[-1] = read(unit, items[-1])
    if items[-1].type.contents & (HAS_OPAQUE | HAS_RAY_QUERY):
        return unit.invalid("operands", pos, f"cannot apply ',' to '{items[-1].type.name}'")
    return Sequence(pos, items)
