"""The type rules of the operators. Nothing is converted, except that a literal takes the other operand's type."""

from __future__ import annotations

from typing import Final

from shadeloom.ir import ops
from shadeloom.sdl.language.body import INVALID, Body, Operand
from shadeloom.sdl.language.datatypes import BOOL, ERROR, VOID, Datatype, shaped
from shadeloom.sdl.language.declarations import ARITHMETIC, BITWISE
from shadeloom.sdl.operations import multiply, per_component

_ORDERINGS: Final = {"<": ops.LT, "<=": ops.LE, ">": ops.GT, ">=": ops.GE}


def unary(f: Body, operator: str, operand: Operand, pos: int) -> Operand:
    operand = f.settle(operand, pos)
    type = operand.type
    if type is ERROR:
        return INVALID
    op, is_allowed, what = {
        "+": (None, type.is_numeric, "numbers"),
        "-": (ops.NEG, type.is_numeric, "numbers"),
        "~": (ops.BIT_NOT, type.is_integer, "integers"),
        "!": (ops.NOT, type.scalar == "bool", "bools"),
    }[operator]
    if not is_allowed:
        return _wrong_kind(f, operator, what, type, pos)
    return operand if op is None else Operand(type, per_component(f.b, op, [operand.value]))


def unify(f: Body, left: Operand, right: Operand, pos: int, *, fills: bool = True) -> tuple[Operand, Operand]:
    """Give each literal the other operand's type or, unless it `fills` that, only its scalar."""

    def model(other: Operand) -> Datatype:
        return other.type if fills or not other.type.scalar else shaped(other.type.scalar)

    if left.literal is not None and right.literal is not None and left.type.is_floating:
        right = f.adapt(right, left.type, pos)
    left = f.adapt(left, model(right), pos)
    right = f.adapt(right, model(left), pos)
    return f.settle(left, pos), f.settle(right, pos)


def binary(f: Body, operator: str, left: Operand, right: Operand, pos: int) -> Operand:
    """Any but `&&` and `||`, on operands that have been read."""
    left, right = unify(f, left, right, pos, fills=operator != "*")
    if left.type is ERROR or right.type is ERROR:
        return INVALID
    for type in (left.type, right.type):
        if wanted := _wanted_kind(operator, type):
            return _wrong_kind(f, operator, wanted, type, pos)
    f.b.pos = pos
    if operator == "*":
        return _product(f, left, right, pos)
    if left.type is not right.type:
        message = f"the operands of '{operator}' must have one type, not {left.type} and {right.type}"
        return f.error("type", pos, message, "nothing is converted by itself: use a constructor")
    values = [left.value, right.value]
    if operator in _ORDERINGS:
        return Operand(BOOL, f.b.compare(_ORDERINGS[operator], *values))
    if operator not in ("==", "!="):
        return Operand(left.type, per_component(f.b, ARITHMETIC.get(operator) or BITWISE[operator], values))
    if left.type.is_scalar:
        return Operand(BOOL, f.b.compare(ops.EQ if operator == "==" else ops.NE, *values))
    same = f.b.emit(ops.SAME, BOOL.ir, values)
    return Operand(BOOL, same if operator == "==" else f.b.unary(ops.NOT, same))


def _wanted_kind(operator: str, type: Datatype) -> str:
    """What the operator takes, if that is not this type."""
    if operator in ARITHMETIC:
        return "" if type.is_numeric else "numbers"
    if operator in BITWISE:
        return "" if type.is_integer else "integers"
    if operator in _ORDERINGS:
        return "" if type.is_numeric and type.is_scalar else "scalar numbers"
    return "values" if type is VOID or type.is_texture else ""


def _wrong_kind(f: Body, operator: str, wanted: str, type: Datatype, pos: int) -> Operand:
    return f.error("type", pos, f"'{operator}' takes {wanted}, not {type}")


def _product(f: Body, left: Operand, right: Operand, pos: int) -> Operand:
    type = _product_type(left.type, right.type)
    if type is None:
        is_algebra = left.type.scalar == right.type.scalar and (left.type.is_matrix or right.type.is_matrix)
        hint = "a floatAxB has A rows and B columns" if is_algebra else ""
        return f.error("type", pos, f"cannot multiply {left.type} by {right.type}", hint)
    return Operand(type, multiply(f.b, left.value, right.value))


def _product_type(left: Datatype, right: Datatype) -> Datatype | None:
    if left.scalar != right.scalar:
        return None
    if left.is_scalar or right.is_scalar:
        return right if left.is_scalar else left
    if left.is_matrix:
        return shaped(left.scalar, left.rows, right.columns) if left.columns == right.rows else None
    if left.rows != right.rows:
        return None
    return shaped(left.scalar, right.columns) if right.is_matrix else left
