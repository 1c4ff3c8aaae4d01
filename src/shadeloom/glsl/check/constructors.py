"""Constructors, and the initializer lists that stand for them."""

from __future__ import annotations

from typing import Final

from shadeloom.glsl.check.conversions import as_literal, convert, read
from shadeloom.glsl.check.operators import ARRAY_VALUES
from shadeloom.glsl.features import gate
from shadeloom.glsl.operations import emit_constructor
from shadeloom.glsl.precision import NO_PRECISION
from shadeloom.glsl.tree import Construct, Expr, InitializerList, Invalid, Literal
from shadeloom.glsl.unit import Unit
from shadeloom.types.constants import zero
from shadeloom.types.core import (
    ACCELERATION_STRUCTURE,
    ERROR,
    HAS_NARROW,
    HAS_NO_CONSTANTS,
    HAS_OPAQUE,
    HAS_RAY_QUERY,
    HAS_SPECIALIZED_LENGTH,
    HAS_UNSIZED,
    UNSIZED,
    Array,
    Kind,
    Struct,
    Type,
    Value,
    array,
    part_count,
    part_type,
)
from shadeloom.types.opaque import Texture

_MATRIX_FROM_MATRIX: Final = gate("120 100es")
_COMBINED_SAMPLERS: Final = gate("vulkan")


def construct(unit: Unit, type: Type, pos: int, args: list[Expr]) -> Expr:
    contents = type.contents
    for position in range(len(args)):
        args[position] = read(unit, args[position])
        contents |= args[position].type.contents
    if type is ERROR or has_invalid(args):
        return Invalid(pos)
    if not args:
        return unit.invalid("constructor", pos, f"the constructor of '{type.name}' needs arguments")
    if contents & (HAS_NARROW | HAS_NO_CONSTANTS) or type is ACCELERATION_STRUCTURE:
        from shadeloom.glsl.extended.operators import construct_special

        special = construct_special(unit, type, pos, args)
        if special is not None:
            return special
    if type.components:
        return from_components(unit, type, pos, args)
    if isinstance(type, Texture) and type.kind is Kind.SAMPLED_TEXTURE:
        return _combine(unit, type, pos, args)
    if isinstance(type, Array):
        unit.language.require(ARRAY_VALUES, pos, "an array constructor")
        type = complete_sizes(type, array(args[0].type, len(args)))
    return _from_parts(unit, type, pos, args)


def from_components(unit: Unit, type: Type, pos: int, args: list[Expr]) -> Expr:
    return _build(unit, type, pos, args) if _check_components(unit, type, pos, args) else Invalid(pos)


def has_invalid(exprs: list[Expr]) -> bool:
    for expr in exprs:
        if expr.type is ERROR:
            return True
    return False


def constant_values(exprs: list[Expr]) -> list[Value] | None:
    """Their values, if all are constants."""
    values: list[Value] = []
    for expr in exprs:
        if not isinstance(expr, Literal):
            return None
        values.append(expr.value)
    return values


def _build(unit: Unit, type: Type, pos: int, args: list[Expr]) -> Expr:
    precision = NO_PRECISION
    if type.kind is not Kind.BOOL and not isinstance(type, Struct):  # each member has a precision of its own
        for arg in args:
            precision = max(precision, arg.precision)
    values = constant_values(args)
    if values is not None:
        folded = as_literal(emit_constructor(unit.folder, type, values), pos, precision)
        if folded is not None:
            return folded
    return Construct(type, pos, precision, args)


def _check_components(unit: Unit, type: Type, pos: int, args: list[Expr]) -> bool:
    given = 0
    for arg in args:
        if not arg.type.components:
            unit.error("constructor", arg.pos, f"cannot make '{type.name}' from '{arg.type.name}'")
            return False
        if given >= type.components:
            unit.error("constructor", arg.pos, f"too many arguments: '{type.name}' is complete without this one")
            return False
        if type.is_matrix and arg.type.is_matrix:
            if len(args) > 1:
                unit.error("constructor", arg.pos, "a matrix that is made from a matrix takes no other argument")
                return False
            return unit.language.require(_MATRIX_FROM_MATRIX, pos, "making a matrix from a matrix")
        given += arg.type.components
    if 1 < given < type.components:
        unit.error("constructor", pos, f"'{type.name}' needs {type.components} components, but gets {given}")
        return False
    return True


def _from_parts(unit: Unit, type: Type, pos: int, parts: list[Expr]) -> Expr:
    """A composite from exactly its elements, members, columns or components."""
    is_composite = isinstance(type, Array) or isinstance(type, Struct) or type.components > 1
    if not is_composite or type.contents & (HAS_OPAQUE | HAS_SPECIALIZED_LENGTH | HAS_RAY_QUERY):
        return unit.invalid("constructor", pos, f"cannot construct a value of type '{type.name}'")
    if len(parts) != part_count(type):
        return unit.invalid("constructor", pos, f"'{type.name}' has {part_count(type)} parts, but gets {len(parts)}")
    args: list[Expr] = []
    for position, part in enumerate(parts):
        role = f"the member '{type.fields[position].name}'" if isinstance(type, Struct) else "an element"
        args.append(initialize(unit, part_type(type, position), part, role))
    return Invalid(pos) if has_invalid(args) else _build(unit, type, pos, args)


def _combine(unit: Unit, type: Texture, pos: int, args: list[Expr]) -> Expr:
    if not unit.language.require(_COMBINED_SAMPLERS, pos, "constructing a sampler"):
        return Invalid(pos)
    wanted = type.with_sampler(shadow=False).without_sampler()  # GLSL has no shadow textures
    if len(args) != 2 or args[0].type is not wanted or args[1].type.kind is not Kind.SAMPLER:
        return unit.invalid("constructor", pos, f"'{type.name}' is made from a '{wanted.name}' and a 'sampler'")
    return Construct(type, pos, args[0].precision, args)


def initialize(unit: Unit, type: Type, value: Expr, role: str) -> Expr:
    """An initializer as a value of `type`, with the array sizes that `type` leaves open taken from it."""
    if not isinstance(value, InitializerList):
        return convert(unit, value, complete_sizes(type, value.type), role)
    if type is ERROR:
        return Invalid(value.pos)
    items = value.items
    if not items:
        if type.contents & (HAS_OPAQUE | HAS_UNSIZED | HAS_NO_CONSTANTS):
            return unit.invalid("constructor", value.pos, f"there is no zero of type '{type.name}'")
        return Literal(zero(type), value.pos)
    if isinstance(type, Array) and type.contents & HAS_UNSIZED:
        items[0] = initialize(unit, type.element, items[0], "an element")
        if items[0].type is ERROR:
            return items[0]
        type = complete_sizes(type, array(items[0].type, len(items)))
    return _from_parts(unit, type, value.pos, items)


def complete_sizes(type: Type, model: Type) -> Type:
    """`type`, with each missing array size taken from the same level of `model`."""
    if not (type.contents & HAS_UNSIZED and isinstance(type, Array) and isinstance(model, Array)):
        return type
    element = complete_sizes(type.element, model.element)
    return (model if type.length == UNSIZED else type).with_element(element)
