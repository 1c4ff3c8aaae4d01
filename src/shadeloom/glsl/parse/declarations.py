"""Declarations: of variables, structs, blocks, functions and defaults."""

from __future__ import annotations

from typing import Final, NoReturn

from shadeloom.glsl import keywords
from shadeloom.glsl.check import functions, precisions, subroutines, variables
from shadeloom.glsl.check.blocks import BlockDeclaration, declare_block
from shadeloom.glsl.check.redeclarations import requalify
from shadeloom.glsl.check.stage_layout import declare_defaults
from shadeloom.glsl.check.structs import MemberDeclaration, declare_struct
from shadeloom.glsl.cursor import BadSyntax, UnclosedFunction
from shadeloom.glsl.features import gate
from shadeloom.glsl.parse.expressions import array_suffixes, identifier, initializer, starts_type, type_name
from shadeloom.glsl.parse.qualifiers import PRECISIONS, qualifiers
from shadeloom.glsl.parse.recovery import recover
from shadeloom.glsl.qualifiers import Qualifiers
from shadeloom.glsl.symbols import PER_VERTEX, FunctionSymbol, VariableSymbol
from shadeloom.glsl.tree import Stmt
from shadeloom.glsl.unit import Unit
from shadeloom.preprocess import tokens as tk
from shadeloom.preprocess.tokens import Token
from shadeloom.types.core import Type

_ARRAY_TYPES: Final = gate("120 300es 3DL_array_objects")
_NESTED_STRUCTS: Final = gate("110-110")


def starts_declaration(unit: Unit) -> bool:
    """Whether the next statement is one. A type also starts a constructor, and an unknown word may be meant as one."""
    cursor = unit.cursor
    if cursor.token.kind != tk.IDENT:
        return False
    keyword = unit.keyword()
    if keyword is None:
        if not starts_type(unit):
            return cursor.peek(1).kind == tk.IDENT and (
                cursor.token.text not in unit.scopes.visible or not cursor.starts_line(1)
            )
    elif keyword.role != keywords.TYPE:
        is_call = cursor.token.text == "nonuniformEXT" and cursor.peek(1).kind == tk.LPAREN
        return keyword.role != keywords.BOOLEAN and not is_call
    distance = _past_parameters(unit) if keyword is not None and keyword.type is keywords.PARAMETERIZED else 1
    depth = 0
    while depth or cursor.peek(distance).kind == tk.LBRACKET:
        kind = cursor.peek(distance).kind
        if kind == tk.EOF or kind == tk.SEMICOLON:
            break
        depth += 1 if kind == tk.LBRACKET else -1 if kind == tk.RBRACKET else 0
        distance += 1
    return cursor.peek(distance).kind != tk.LPAREN


def _past_parameters(unit: Unit) -> int:
    """How far ahead the token after a type's closing angle bracket is."""
    distance = 1
    depth = 0
    while True:
        kind = unit.cursor.peek(distance).kind
        distance += 1
        depth += 1 if kind == tk.LPAREN else -1 if kind == tk.RPAREN else 0
        if kind == tk.EOF or kind == tk.SEMICOLON or (kind == tk.GT and not depth):
            return distance


def declaration(unit: Unit, statements: list[Stmt]) -> FunctionSymbol | None:
    """Read one, adding local variables to `statements`. Of a function's definition, read and return the head."""
    cursor = unit.cursor
    if cursor.token.text == "precision" and (unit.keyword() is not None or cursor.peek(1).text in PRECISIONS):
        _default_precision(unit)
        return None
    start = cursor.index
    attributes = _function_attributes(unit)
    given = qualifiers(unit)
    if given.count and _declaration_without_type(unit, given):
        return None
    pos = cursor.token.pos
    type = type_specifier(unit)
    if cursor.accept(tk.SEMICOLON):
        variables.declare_nothing(unit, given, type, pos)
        return None
    if cursor.tokens[cursor.index - 1].kind == tk.RBRACE and _starts_next_declaration(unit):
        cursor.end_statement()
        return None
    name = identifier(unit)
    if cursor.token.kind == tk.LPAREN:
        return _function(unit, given, type, name, start, attributes or [])
    if attributes:
        unit.error("syntax", attributes[0].pos, "only a function, a loop, an 'if' or a 'switch' can have an attribute")
    if given.count:
        variables.check_storage(unit, given)
    while True:
        declared = array_suffixes(unit, type)
        value = initializer(unit) if cursor.accept(tk.ASSIGN) else None
        statement = variables.declare_variable(unit, given, declared, name, value)
        if statement is not None:
            statements.append(statement)
        if not cursor.accept(tk.COMMA):
            break
        name = identifier(unit)
    cursor.end_statement()
    return None


def _function_attributes(unit: Unit) -> list[Token] | None:
    if unit.cursor.token.kind != tk.LBRACKET or unit.cursor.peek(1).kind != tk.LBRACKET:
        return None
    from shadeloom.glsl.extended.syntax import function_attributes

    return function_attributes(unit)


def _starts_next_declaration(unit: Unit) -> bool:
    """After the closing brace of a struct or block: whether its semicolon has been forgotten."""
    cursor = unit.cursor
    keyword = unit.keyword()
    is_keyword = keyword is not None and not unit.is_contextual(keyword)
    return cursor.token.kind == tk.IDENT and (is_keyword or cursor.peek(1).kind == tk.IDENT) and cursor.starts_line()


def _default_precision(unit: Unit) -> None:
    cursor = unit.cursor
    pos = cursor.advance().pos
    unit.language.require(keywords.KEYWORDS["precision"].gate, pos, "'precision'")
    if cursor.token.text not in PRECISIONS:
        cursor.fail("'lowp', 'mediump' or 'highp'")
    precision = PRECISIONS[cursor.advance().text]
    precisions.set_default(unit, cursor.token.pos, precision, type_specifier(unit))
    cursor.end_statement()


def _declaration_without_type(unit: Unit, given: Qualifiers) -> bool:
    """Read what follows the qualifiers, if that is a block, a list of existing names, or nothing."""
    cursor = unit.cursor
    if cursor.accept(tk.SEMICOLON):
        declare_defaults(unit, given)
        return True
    if cursor.token.kind != tk.IDENT or unit.keyword() is not None:
        return False
    following = cursor.peek(1).kind
    if following == tk.LBRACE:
        _block(unit, given)
        return True
    if following == tk.SEMICOLON and given.setting("buffer_reference") is not None:
        from shadeloom.glsl.extended.references import declare_ahead

        declare_ahead(unit, given, cursor.advance())
        cursor.advance()
        return True
    if (following != tk.SEMICOLON and following != tk.COMMA) or starts_type(unit):
        return False
    if given.setting("constant_id") is not None:
        variables.specialize_builtin(unit, given, cursor.advance())
    else:
        requalify(unit, given, cursor.advance())
    while cursor.accept(tk.COMMA):
        requalify(unit, given, identifier(unit))
    cursor.end_statement()
    return True


def type_specifier(unit: Unit) -> Type:
    cursor = unit.cursor
    type = _struct(unit) if cursor.token.text == "struct" else type_name(unit)
    if cursor.token.kind == tk.LBRACKET:
        unit.language.require(_ARRAY_TYPES, cursor.token.pos, "an array size after a type")
    return array_suffixes(unit, type)


def _struct(unit: Unit) -> Type:
    cursor = unit.cursor
    cursor.advance()
    name = None if cursor.token.kind == tk.LBRACE else identifier(unit)
    members: list[MemberDeclaration] = []
    is_whole = _members(unit, members)
    return declare_struct(unit, name, members, is_whole)


def _block(unit: Unit, given: Qualifiers) -> None:
    cursor = unit.cursor
    name = cursor.advance()
    members: list[MemberDeclaration] = []
    is_whole = _members(unit, members)
    has_instance = cursor.token.kind == tk.IDENT and not _starts_next_declaration(unit)
    instance = identifier(unit) if has_instance else None
    shape = array_suffixes(unit, PER_VERTEX) if has_instance else PER_VERTEX
    if is_whole or (members and instance is None):
        declare_block(unit, BlockDeclaration(given, name, members, instance, shape))
    elif instance is not None:
        unit.doubtful_names.add(instance.text)
    cursor.end_statement()


def _members(unit: Unit, members: list[MemberDeclaration]) -> bool:
    """Read the braces of a struct or block. False if a member could not be read."""
    cursor = unit.cursor
    opener = cursor.open(tk.LBRACE, "'{'")
    brackets, operators = cursor.brackets, cursor.operators
    is_whole = cursor.token.kind != tk.RBRACE
    if not is_whole:
        cursor.complain("a member")
    while cursor.token.kind != tk.RBRACE and cursor.token.kind != tk.EOF:
        start = cursor.index
        try:
            _member_line(unit, members)
        except BadSyntax:
            recover(unit, start)
            cursor.brackets, cursor.operators = brackets, operators
            is_whole = False
    cursor.close(tk.RBRACE, opener)
    return is_whole


def _member_line(unit: Unit, members: list[MemberDeclaration]) -> None:
    cursor = unit.cursor
    given = qualifiers(unit)
    if cursor.token.text == "struct":
        unit.language.require(_NESTED_STRUCTS, cursor.token.pos, "defining a struct within a struct or block")
    type = type_specifier(unit)
    while True:
        name = identifier(unit)
        members.append(MemberDeclaration(given, array_suffixes(unit, type), name))
        if not cursor.accept(tk.COMMA):
            break
    cursor.end_statement()


def _function(
    unit: Unit, given: Qualifiers, result: Type, name: Token, start: int, attributes: list[Token]
) -> FunctionSymbol | None:
    cursor = unit.cursor
    function = functions.signature(unit, given, result, name, _parameters(unit))
    attributes += _function_attributes(unit) or []
    is_definition = cursor.token.kind == tk.LBRACE
    if is_definition and unit.body is not None:
        _refuse_nested_function(unit, unit.body.function, name, start)
    if given.is_subroutine and given.subroutine_types is None:
        subroutines.declare_type(unit, function)
        cursor.end_statement()
        return None
    function = functions.declare_function(unit, function, is_definition)
    for attribute in attributes:
        functions.add_attribute(unit, function, attribute)
    if given.subroutine_types is not None:
        subroutines.declare_implementation(unit, function, given.subroutine_types, given.number("index"))
    if is_definition:
        return function
    if not cursor.accept(tk.SEMICOLON):
        cursor.fail("';' or '{'")
    return None


def _refuse_nested_function(unit: Unit, outer: FunctionSymbol, name: Token, start: int) -> NoReturn:
    error = unit.error("syntax", name.pos, f"'{name.text}' cannot be defined inside '{outer.name}'")
    if not unit.cursor.lacks_closing_brace():
        raise BadSyntax
    error.note(outer.pos, "a '}' is missing from this function")
    unit.cursor.skip_to(start)
    raise UnclosedFunction


def _parameters(unit: Unit) -> list[VariableSymbol]:
    cursor = unit.cursor
    opener = cursor.open(tk.LPAREN, "'('")
    parameters: list[VariableSymbol] = []
    while cursor.has_list_item(not parameters):
        parameters.append(_parameter(unit))
    cursor.close(tk.RPAREN, opener)
    return parameters


def _parameter(unit: Unit) -> VariableSymbol:
    cursor = unit.cursor
    given = qualifiers(unit)
    pos = cursor.token.pos
    if cursor.token.text == "struct" and unit.language.es:
        unit.error("syntax", pos, "in ESSL, a struct cannot be defined in a list of parameters")
    has_bare_array = cursor.peek(1).kind == tk.LBRACKET and cursor.peek(4).kind in (tk.COMMA, tk.RPAREN)
    type = array_suffixes(unit, type_name(unit)) if has_bare_array else type_specifier(unit)
    if cursor.token.kind != tk.IDENT:
        return functions.parameter(unit, given, type, "", pos)
    name = identifier(unit)
    unit.check_declarable(name)
    return functions.parameter(unit, given, array_suffixes(unit, type), name.text, name.pos)
