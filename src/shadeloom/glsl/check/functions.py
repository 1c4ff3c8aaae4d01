"""Declarations of functions and their parameters."""

from __future__ import annotations

from typing import Final

from shadeloom.glsl.builtins.functions import overloads
from shadeloom.glsl.check import arrays, precisions
from shadeloom.glsl.check.conversions import check_computable
from shadeloom.glsl.check.layout_ids import FUNCTION, check_layout
from shadeloom.glsl.check.operators import ARRAY_VALUES
from shadeloom.glsl.check.overloads import outline_of, same_types
from shadeloom.glsl.features import gate
from shadeloom.glsl.qualifiers import Qualifiers, Storage, flag_name
from shadeloom.glsl.symbols import FunctionName, FunctionSymbol, SubroutineType, VariableSymbol
from shadeloom.glsl.unit import Body, Unit
from shadeloom.preprocess.tokens import Token
from shadeloom.types.core import ERROR, HAS_ARRAY, HAS_OPAQUE, HAS_RAY_QUERY, VOID, Kind, Type, without_arrays
from shadeloom.types.decorations import MEMORY_FLAGS, NONUNIFORM, PRECISE

_LOCAL_PROTOTYPES: Final = gate("110")
_DIRECTIONS: Final = ("", "in", "out", "inout")


def takes_memory_flags(type: Type) -> bool:
    kind = without_arrays(type).kind
    return kind is Kind.IMAGE or kind is Kind.REFERENCE


def parameter(unit: Unit, qualifiers: Qualifiers, type: Type, name: str, pos: int) -> VariableSymbol:
    element = without_arrays(type)
    if type is VOID or isinstance(element, SubroutineType):
        type = unit.invalid("type-mismatch", pos, f"a parameter cannot have the type '{type.name}'").type
    symbol = VariableSymbol(name, pos, arrays.sized(unit, pos, type, False))
    check_computable(unit, type, pos, "a parameter of")
    symbol.is_parameter = True
    symbol.is_const = qualifiers.is_const
    symbol.precision = precisions.resolve(unit, pos, qualifiers.precision, type)
    wrong = qualifiers.flags & ~(PRECISE | NONUNIFORM | (MEMORY_FLAGS if takes_memory_flags(type) else 0))
    symbol.flags = qualifiers.flags & ~wrong | precisions.relaxed_flag(symbol.precision)
    if wrong or qualifiers.storage_word not in _DIRECTIONS:
        word = flag_name(wrong) if wrong else qualifiers.storage_word
        unit.error("qualifier", qualifiers.pos, f"this parameter cannot be '{word}'")
    elif qualifiers.layout or qualifiers.is_subroutine:
        unit.error("qualifier", qualifiers.pos, "a parameter cannot have a layout or be a subroutine")
    elif qualifiers.storage is Storage.OUT or qualifiers.storage is Storage.INOUT:
        if qualifiers.is_const or type.contains_opaque:
            what = "a 'const' parameter" if qualifiers.is_const else f"a parameter of type '{type.name}'"
            unit.error("qualifier", qualifiers.pos, f"{what} cannot be '{qualifiers.storage}'")
        else:
            symbol.direction = qualifiers.storage
    return symbol


def signature(
    unit: Unit, qualifiers: Qualifiers, result: Type, name: Token, parameters: list[VariableSymbol]
) -> FunctionSymbol:
    """What one prototype or definition says, not yet declared."""
    unit.check_declarable(name)
    check_layout(unit, qualifiers, "subroutine" if qualifiers.subroutine_types is not None else "", FUNCTION)
    allowed = PRECISE | NONUNIFORM | (MEMORY_FLAGS if takes_memory_flags(result) else 0)
    if qualifiers.storage is not Storage.NONE or qualifiers.is_const or qualifiers.flags & ~allowed:
        unit.error("qualifier", qualifiers.pos, "a function's result can have no qualifier but its precision")
    check_computable(unit, result, name.pos, "returning")
    if result.contents & (HAS_OPAQUE | HAS_RAY_QUERY) or isinstance(without_arrays(result), SubroutineType):
        result = unit.invalid("type-mismatch", name.pos, f"a function cannot return '{result.name}'").type
    if result.contents & HAS_ARRAY:
        unit.language.require(ARRAY_VALUES, name.pos, "returning an array")
        result = arrays.sized(unit, name.pos, result, False)
    precision = precisions.resolve(unit, name.pos, qualifiers.precision, result)
    function = FunctionSymbol(name.text, name.pos, result, precision, parameters)
    function.flags = qualifiers.flags | precisions.relaxed_flag(precision)
    if name.text == "main" and (parameters or (result is not VOID and result is not ERROR)):
        unit.error("entry-point", name.pos, "'main' must be declared as `void main()`")
    return function


def declare_function(unit: Unit, new: FunctionSymbol, is_definition: bool) -> FunctionSymbol:
    """Returns the one symbol of this overload, which for a definition has the definition's parameters."""
    if unit.body is not None:
        unit.language.require(_LOCAL_PROTOTYPES, new.pos, "declaring a function inside another")
    _declare_name(unit, new)
    if unit.language.es:
        check_not_builtin_function(unit, new.name, new.pos, new.types)
    key = (new.name, tuple(new.types))
    earlier = unit.signatures.get(key)
    if earlier is None or ERROR in new.types:
        unit.signatures[key] = new
        unit.functions.setdefault(new.name, []).append(new)
        unit.outlines.setdefault(outline_of(new.name, new.types), []).append(new)
        return new
    problem = _difference(earlier, new)
    if earlier.body is not None and is_definition:
        problem = "is defined already"
    elif earlier.body is None and not is_definition and unit.language.es and unit.language.version == 100:
        problem = "is declared already, and ESSL 100 allows one prototype"
    if problem:
        unit.error("redefinition", new.pos, f"'{new.name}' {problem}").note(earlier.pos, "declared here")
        return new
    if is_definition:
        earlier.parameters = new.parameters
        earlier.pos = new.pos
        earlier.flags |= new.flags
    return earlier


def add_attribute(unit: Unit, function: FunctionSymbol, attribute: Token) -> None:
    function.attributes.append(attribute.text)
    if "inline" in function.attributes and "noinline" in function.attributes:
        unit.error("qualifier", attribute.pos, f"'{function.name}' cannot be both 'inline' and 'noinline'")


def _declare_name(unit: Unit, function: FunctionSymbol) -> None:
    if unit.has_separate_function_names:
        return
    if not isinstance(unit.scopes.in_this_scope(function.name), FunctionName):
        unit.declare(FunctionName(function.name, function.pos))


def check_not_builtin_function(unit: Unit, name: str, pos: int, types: list[Type] | None) -> None:
    """For a global of ESSL, with `types` if it is a function. Only ESSL 100 lets one overload or hide a built-in."""
    for overload in overloads(name):
        is_clash = unit.language.version > 100 or (types is not None and same_types(overload.params, types))
        if is_clash and unit.language.allows(overload.gate):
            unit.error("redefinition", pos, f"'{name}' is a built-in function, which ESSL does not let be declared")
            return


def _difference(earlier: FunctionSymbol, new: FunctionSymbol) -> str:
    if earlier.result is not new.result and earlier.result is not ERROR and new.result is not ERROR:
        return f"was declared to return '{earlier.result.name}', and overloads cannot differ in that alone"
    for position, one in enumerate(earlier.parameters):
        other = new.parameters[position]
        if one.direction is not other.direction or one.is_const != other.is_const or one.precision != other.precision:
            return f"was declared with other qualifiers on parameter {position + 1}"
    return ""


def enter_function(unit: Unit, function: FunctionSymbol) -> Body:
    """Open the scope of a definition's parameters."""
    body = unit.body = Body(function)
    unit.reported_names.clear()
    unit.scopes.push()
    for symbol in function.parameters:
        if symbol.name:
            unit.declare(symbol)
    if unit.language.es and unit.language.version == 100:  # where a local may hide a parameter
        unit.scopes.push()
    return body
