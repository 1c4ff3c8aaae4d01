"""Expressions, and the type names within them."""

from __future__ import annotations

from typing import Final, NoReturn

from shadeloom.glsl import keywords
from shadeloom.glsl.builtins.variables import struct_named
from shadeloom.glsl.check import arrays, calls, constructors, literals, names, operators, selections
from shadeloom.glsl.check.conversions import read
from shadeloom.glsl.cursor import BadSyntax
from shadeloom.glsl.features import gate
from shadeloom.glsl.keywords import Keyword
from shadeloom.glsl.symbols import FunctionName, TypeSymbol, VariableSymbol
from shadeloom.glsl.tree import Expr, InitializerList, Invalid, Literal, Unary
from shadeloom.glsl.unit import Unit
from shadeloom.ir import ops
from shadeloom.preprocess import tokens as tk
from shadeloom.preprocess.tokens import Token
from shadeloom.types.constants import FALSE, TRUE
from shadeloom.types.core import ERROR, Type
from shadeloom.types.decorations import NONUNIFORM

_INITIALIZER_LISTS: Final = gate("420 ARB_shading_language_420pack")
_AFTER_A_DECLARED_NAME: Final = (tk.SEMICOLON, tk.COMMA, tk.ASSIGN, tk.LBRACKET, tk.LPAREN, tk.RPAREN)

# Binary operators, from the loosest to the tightest.
_LEVELS: Final = [
    [tk.OR_OR],
    [tk.XOR_XOR],
    [tk.AND_AND],
    [tk.PIPE],
    [tk.CARET],
    [tk.AMP],
    [tk.EQ, tk.NE],
    [tk.LT, tk.GT, tk.LE, tk.GE],
    [tk.SHL, tk.SHR],
    [tk.PLUS, tk.MINUS],
    [tk.STAR, tk.SLASH, tk.PERCENT],
]


def _precedences() -> list[int]:
    """By the kind of token; 0 for what is no binary operator."""
    table = [0] * 64
    for level, kinds in enumerate(_LEVELS):
        for kind in kinds:
            table[kind] = level + 1
    return table


_PRECEDENCE: Final = _precedences()


def expression(unit: Unit) -> Expr:
    cursor = unit.cursor
    first = assignment(unit)
    if cursor.token.kind != tk.COMMA:
        return first
    pos = cursor.token.pos
    items = [first]
    while cursor.accept(tk.COMMA):
        items.append(assignment(unit))
    return operators.sequence(unit, pos, items)


def assignment(unit: Unit) -> Expr:
    cursor = unit.cursor
    target = conditional(unit)
    operator = cursor.token
    if operator.kind < tk.ASSIGN or operator.kind > tk.CARET_ASSIGN:
        return target
    cursor.advance()
    cursor.enter_operand()
    value = assignment(unit)
    cursor.operators -= 1
    return operators.assign(unit, operator, target, value)


def conditional(unit: Unit) -> Expr:
    cursor = unit.cursor
    test = _binary(unit, 1)
    if cursor.token.kind != tk.QUESTION:
        return test
    operator = cursor.advance()
    cursor.enter_operand()
    if_true = expression(unit)
    cursor.expect(tk.COLON, "':'")
    if_false = assignment(unit)
    cursor.operators -= 1
    return operators.conditional(unit, operator, test, if_true, if_false)


def type_parameter(unit: Unit) -> Expr:
    """An expression in angle brackets, which a comparison would end."""
    return _binary(unit, _PRECEDENCE[tk.GT] + 1)


def _binary(unit: Unit, loosest: int) -> Expr:
    cursor = unit.cursor
    left = _unary(unit)
    while _PRECEDENCE[cursor.token.kind] >= loosest:
        operator = cursor.advance()
        cursor.enter_operand()
        right = _binary(unit, _PRECEDENCE[operator.kind] + 1)
        cursor.operators -= 1
        left = operators.binary(unit, operator, left, right)
    return left


def _unary(unit: Unit) -> Expr:
    cursor = unit.cursor
    operator = cursor.token
    kind = operator.kind
    is_increment = kind == tk.INC or kind == tk.DEC
    if not (is_increment or kind == tk.MINUS or kind == tk.BANG or kind == tk.PLUS or kind == tk.TILDE):
        return _postfix(unit, _primary(unit))
    cursor.advance()
    cursor.enter_operand()
    operand = _unary(unit)
    cursor.operators -= 1
    if is_increment:
        return operators.increment(unit, operator, operand, False)
    return operators.unary(unit, operator, operand)


def _postfix(unit: Unit, expr: Expr) -> Expr:
    cursor = unit.cursor
    outer_operators = cursor.operators
    while True:
        token = cursor.token
        if token.kind == tk.DOT:
            cursor.advance()
            expr = _selection(unit, expr, cursor.expect(tk.IDENT, "the name of a member"))
        elif token.kind == tk.LBRACKET:
            cursor.open(tk.LBRACKET, "'['")
            index = expression(unit)
            cursor.close(tk.RBRACKET, token)
            expr = selections.index(unit, token.pos, expr, index)
        elif token.kind == tk.INC or token.kind == tk.DEC:
            expr = operators.increment(unit, cursor.advance(), expr, True)
        elif token.kind == tk.LPAREN:
            expr = calls.call_subroutine(unit, expr, expr.pos, _arguments(unit))
        else:
            cursor.operators = outer_operators
            return expr
        cursor.enter_operand()  # each step nests the tree one deeper


def _selection(unit: Unit, base: Expr, name: Token) -> Expr:
    if unit.cursor.token.kind != tk.LPAREN:
        return selections.field(unit, base, name)
    args = _arguments(unit)
    if base.type is ERROR:
        return base
    if name.text != "length" or args:
        return unit.invalid("no-member", name.pos, "the only method is .length(), which takes no arguments")
    return selections.length(unit, base, name)


def _arguments(unit: Unit) -> list[Expr]:
    cursor = unit.cursor
    opener = cursor.open(tk.LPAREN, "'('")
    args: list[Expr] = []
    while cursor.has_list_item(not args):
        args.append(assignment(unit))
    cursor.close(tk.RPAREN, opener)
    return args


def _primary(unit: Unit) -> Expr:
    cursor = unit.cursor
    token = cursor.token
    if token.kind == tk.NUMBER:
        return literals.number(unit, cursor.advance())
    if token.kind == tk.LPAREN:
        return parenthesized(unit)
    if token.kind != tk.IDENT:
        cursor.fail("an expression")
    keyword = unit.keyword()
    if keyword is not None:
        return _keyword_expression(unit, keyword)
    symbol = unit.scopes.visible.get(token.text)
    if isinstance(symbol, TypeSymbol) or (symbol is None and starts_type(unit)):
        return _constructor(unit)
    cursor.advance()
    if cursor.token.kind == tk.LPAREN:
        is_function = symbol is None or isinstance(symbol, FunctionName)
        if cursor.peek(1).kind == tk.STRING and token.text == "debugPrintfEXT":
            from shadeloom.glsl.extended.syntax import debug_printf

            return debug_printf(unit, token)
        if is_function or (unit.has_separate_function_names and isinstance(symbol, VariableSymbol)):
            return calls.call(unit, token, _arguments(unit))
    return names.use_name(unit, token)


def parenthesized(unit: Unit) -> Expr:
    opener = unit.cursor.open(tk.LPAREN, "'('")
    inner = expression(unit)
    unit.cursor.close(tk.RPAREN, opener)
    return inner


def _keyword_expression(unit: Unit, keyword: Keyword) -> Expr:
    cursor = unit.cursor
    token = cursor.token
    if keyword.role == keywords.TYPE:
        return _constructor(unit)
    if keyword.role == keywords.BOOLEAN:
        return Literal(TRUE if cursor.advance().text == "true" else FALSE, token.pos)
    if token.text != "nonuniformEXT":
        refuse_keyword(unit, keyword, "an expression")
    cursor.advance()
    unit.flags_used |= NONUNIFORM
    operand = read(unit, parenthesized(unit))
    return operand if isinstance(operand, Literal | Invalid) else Unary(ops.COPY, operand.type, token.pos, operand)


def _constructor(unit: Unit) -> Expr:
    pos = unit.cursor.token.pos
    type = array_suffixes(unit, type_name(unit))
    return constructors.construct(unit, type, pos, _arguments(unit))


def initializer(unit: Unit) -> Expr:
    cursor = unit.cursor
    if cursor.token.kind != tk.LBRACE:
        return assignment(unit)
    opener = cursor.open(tk.LBRACE, "'{'")
    if cursor.token.kind == tk.RBRACE and unit.language.enabled("GL_EXT_null_initializer"):
        cursor.close(tk.RBRACE, opener)
        return InitializerList(opener.pos, [])
    if cursor.brackets == 1:
        unit.language.require(_INITIALIZER_LISTS, opener.pos, "an initializer list")
    items = [initializer(unit)]
    while cursor.accept(tk.COMMA) and cursor.token.kind != tk.RBRACE:
        items.append(initializer(unit))
    cursor.close(tk.RBRACE, opener)
    return InitializerList(opener.pos, items)


def starts_type(unit: Unit) -> bool:
    """Whether the next token, which is no keyword, names a type."""
    name = unit.cursor.token.text
    symbol = unit.scopes.visible.get(name)
    if symbol is not None:
        return isinstance(symbol, TypeSymbol)
    return name.startswith("gl_") and struct_named(name) is not None


def type_name(unit: Unit) -> Type:
    """One word. An unknown one is reported, and read as ERROR."""
    cursor = unit.cursor
    token = cursor.token
    keyword = unit.keyword()
    if keyword is not None:
        if keyword.role != keywords.TYPE:
            refuse_keyword(unit, keyword, "a type")
        cursor.advance()
        if not unit.language.allows_quietly(keyword.gate):
            if not unit.language.require(keyword.gate, token.pos, f"the type '{token.text}'"):
                return ERROR
        if keyword.type is keywords.PARAMETERIZED:
            from shadeloom.glsl.extended.syntax import parameterized_type

            return parameterized_type(unit, token)
        return keyword.type
    cursor.expect(tk.IDENT, "a type")
    symbol = unit.scopes.visible.get(token.text)
    if isinstance(symbol, TypeSymbol):
        return symbol.type
    builtin = struct_named(token.text) if token.text.startswith("gl_") else None
    if builtin is not None:
        return builtin[0] if unit.language.require(builtin[1], token.pos, f"the type '{token.text}'") else ERROR
    if symbol is None:
        names.report_undeclared(unit, token, "type")
    else:
        unit.error("undeclared", token.pos, f"'{token.text}' is not a type").note(symbol.pos, "declared here")
    _give_up_unless_declaring(unit, token)
    return ERROR


def _give_up_unless_declaring(unit: Unit, word: Token) -> None:
    """After a word that is no type. Unless a declaration goes on, it was meant as a keyword or as the declared name."""
    cursor = unit.cursor
    if cursor.token.kind == tk.IDENT:
        if cursor.peek(1).kind not in _AFTER_A_DECLARED_NAME and not cursor.starts_line(1):
            raise BadSyntax
    elif cursor.token.kind != tk.LBRACKET:
        unit.doubtful_names.add(word.text)
        raise BadSyntax


def array_suffixes(unit: Unit, element: Type) -> Type:
    """Any number of `[size]`, of which the first is the outermost."""
    cursor = unit.cursor
    if cursor.token.kind != tk.LBRACKET:
        return element
    sizes: list[tuple[int, Expr | None]] = []
    while cursor.token.kind == tk.LBRACKET:
        opener = cursor.open(tk.LBRACKET, "'['")
        sizes.append((opener.pos, None if cursor.token.kind == tk.RBRACKET else conditional(unit)))
        cursor.close(tk.RBRACKET, opener)
    for pos, size in reversed(sizes):
        element = arrays.array_of(unit, pos, element, size)
    return element


def identifier(unit: Unit) -> Token:
    """The name that a declaration gives."""
    keyword = unit.keyword()
    if keyword is not None and not unit.is_contextual(keyword):
        refuse_keyword(unit, keyword, "a name")
    return unit.cursor.expect(tk.IDENT, "a name")


def refuse_keyword(unit: Unit, keyword: Keyword, expected: str) -> NoReturn:
    token = unit.cursor.token
    if token.text in unit.doubtful_names:
        raise BadSyntax
    if unit.language.tolerates(keyword.gate):
        unit.cursor.fail(expected)
    if keyword.role == keywords.RESERVED or expected == "a name":
        unit.error("reserved", token.pos, f"'{token.text}' is a reserved word in {unit.language.name}")
    else:
        unit.language.refuse(keyword.gate, token.pos, f"'{token.text}'")
    raise BadSyntax
