"""Implicit conversions, and reading an expression's value."""

from __future__ import annotations

from typing import Final

from shadeloom.glsl.extensions import arithmetic_extensions
from shadeloom.glsl.features import Gate, gate
from shadeloom.glsl.tree import Expr, Invalid, Literal, Member, Name, Selection, Unary
from shadeloom.glsl.unit import Unit
from shadeloom.ir import ops
from shadeloom.ir.module import default_of
from shadeloom.ir.op import Op
from shadeloom.types.constants import Constant
from shadeloom.types.core import (
    BOOL,
    ERROR,
    F32,
    F64,
    HAS_64_BITS,
    HAS_ENCODED_FLOAT,
    HAS_NARROW,
    HAS_UNSIZED,
    I32,
    I64,
    U32,
    U64,
    Kind,
    Struct,
    Type,
    Value,
    with_scalar,
    without_arrays,
)
from shadeloom.types.decorations import WRITEONLY

_EXPLICIT: Final = arithmetic_extensions()
EXPLICIT_ARITHMETIC: Final = gate(_EXPLICIT)
_TO_FLOAT: Final = gate(f"120 EXT_shader_implicit_conversions@310 {_EXPLICIT}")
_TO_UINT: Final = gate(f"400 ARB_gpu_shader5 EXT_shader_implicit_conversions@310 {_EXPLICIT}")
_TO_DOUBLE: Final = gate(f"400 ARB_gpu_shader_fp64 {_EXPLICIT}")
_WITH_64_BITS: Final = gate(f"ARB_gpu_shader_int64 {_EXPLICIT}")
_FROM_ENCODED: Final = gate("")


def conversion_gate(source: Type, target: Type) -> Gate | None:
    """The gate of the implicit conversion between two different types, if any version has one."""
    if not source.components or source.rows != target.rows or source.columns != target.columns:
        return None
    scalar = source.scalar
    contents = source.contents | target.contents
    if contents & HAS_NARROW or (contents & HAS_64_BITS and (_is_long(scalar) or _is_long(target.scalar))):
        return _sized_conversion_gate(scalar, target.scalar)
    is_integer = scalar is I32 or scalar is U32
    if target.scalar is F32:
        return _TO_FLOAT if is_integer else None
    if target.scalar is F64:
        return _TO_DOUBLE if is_integer or scalar is F32 else None
    return _TO_UINT if target.scalar is U32 and scalar is I32 else None


def _is_long(scalar: Type) -> bool:
    return scalar is I64 or scalar is U64


def _sized_conversion_gate(source: Type, target: Type) -> Gate | None:
    """A number may become any that has more bits, but no float an integer. An integer may also keep its width."""
    if not (source.is_numeric and target.is_numeric) or (source.kind is Kind.FLOAT and target.kind is not Kind.FLOAT):
        return None
    keeps_width = source.is_integer and target.kind is not Kind.INT and source.bit_size == target.bit_size
    if target.bit_size <= source.bit_size and not keeps_width:
        return None
    if source.contents & HAS_ENCODED_FLOAT:
        return _FROM_ENCODED
    if target.contents & HAS_ENCODED_FLOAT:
        return None
    return EXPLICIT_ARITHMETIC if (source.contents | target.contents) & HAS_NARROW else _WITH_64_BITS


def converts(unit: Unit, source: Type, target: Type) -> bool:
    """Whether a value of one type may be used as the other."""
    if source is target:
        return True
    needed = conversion_gate(source, target)
    return needed is not None and unit.language.allows(needed)


def common_scalar(unit: Unit, left: Type, right: Type) -> Type | None:
    """The scalar that the components of two operands both convert to."""
    if converts(unit, left.scalar, right.scalar):
        return right.scalar
    return left.scalar if converts(unit, right.scalar, left.scalar) else None


def with_components(unit: Unit, expr: Expr, scalar: Type) -> Expr:
    """Convert each component, which the caller knows to be allowed."""
    if expr.type.scalar is scalar:
        return expr
    return apply_unary(unit, ops.CONVERT, with_scalar(expr.type, scalar), expr.pos, expr)


def apply_unary(unit: Unit, op: Op, type: Type, pos: int, operand: Expr) -> Expr:
    if isinstance(operand, Literal):
        folded = as_literal(unit.folder.emit(op, type, [operand.value]), pos, operand.precision)
        if folded is not None:
            return folded
    return Unary(op, type, pos, operand)


def as_literal(value: Value | None, pos: int, precision: int) -> Literal | None:
    """What the unit's folder gave, if it is a constant."""
    if value is None or default_of(value) is None:
        return None
    return Literal(value, pos, precision)


def convert(unit: Unit, expr: Expr, target: Type, role: str) -> Expr:
    """Read a value as the type that its place asks for. `role` names that place, for the error."""
    expr = read(unit, expr)
    source = expr.type
    if source is target:
        return expr
    if source is ERROR or target is ERROR:
        return Invalid(expr.pos)
    if converts(unit, source, target):
        return with_components(unit, expr, target.scalar)
    error = unit.error("type-mismatch", expr.pos, f"{role} must be '{target.name}', but this is '{source.name}'")
    if source.name == target.name:
        error.hint("the types look alike, but were declared apart")
    elif source.components >= target.components > 0:
        reason = f"{unit.language.name} does not convert these implicitly: " if conversion_gate(source, target) else ""
        error.hint(f"{reason}write {target.name}(...) to convert it")
    return Invalid(expr.pos)


def condition(unit: Unit, expr: Expr) -> Expr:
    return convert(unit, expr, BOOL, "a condition")


def read(unit: Unit, expr: Expr) -> Expr:
    """Check that an expression's value may be taken."""
    type = expr.type
    if type.depth:
        element = without_arrays(type)
        if isinstance(element, Struct) and element.is_block:
            return unit.invalid("type-mismatch", expr.pos, f"the block '{element.name}' is no value: use its members")
        if type.contents & HAS_UNSIZED:
            return unit.invalid("array-size", expr.pos, "an array without a size can only be indexed")
    if unit.flags_used & WRITEONLY and memory_flags(expr) & WRITEONLY and not type.contains_opaque:
        return unit.invalid("write-only", expr.pos, "cannot read what is declared 'writeonly'")
    return expr


def memory_flags(expr: Expr) -> int:
    """The flags of the variable that an expression is a part of, and of the members on the way."""
    flags = 0
    while isinstance(expr, Selection):
        owner = expr.base.type
        if isinstance(expr, Member) and isinstance(owner, Struct):
            flags |= owner.fields[expr.index].decorations.flags
        expr = expr.base
    return flags | expr.symbol.flags if isinstance(expr, Name) else flags


def constant_integer(unit: Unit, expr: Expr, role: str) -> int | None:
    """The value of an integer that must be known now. None after an error."""
    if expr.type is ERROR:
        return None
    if not (expr.type.is_scalar and expr.type.is_integer):
        unit.error("type-mismatch", expr.pos, f"{role} must be an integer, but this is '{expr.type.name}'")
    elif not isinstance(expr, Literal):
        unit.error("not-constant", expr.pos, f"{role} must be a constant expression")
    elif isinstance(expr.value, Constant):
        return expr.value.integer
    else:
        unit.error("not-constant", expr.pos, f"{role} cannot depend on a specialisation constant")
    return None


def check_computable(unit: Unit, type: Type, pos: int, what: str) -> None:
    """Under the extensions for storage alone, narrow numbers can only be loaded, stored and converted."""
    if type.contents & HAS_NARROW:
        from shadeloom.glsl.extended.numbers import require_arithmetic

        require_arithmetic(unit, type, pos, what)
