"""The grammar that extensions add: types with parameters, strings, statements, and attributes on functions."""

from __future__ import annotations

import re
from typing import Final

from shadeloom.glsl.check.constructors import has_invalid
from shadeloom.glsl.check.conversions import constant_integer, convert, read
from shadeloom.glsl.extended.calls import call_of_op
from shadeloom.glsl.features import gate
from shadeloom.glsl.parse.expressions import assignment, parenthesized, type_name, type_parameter
from shadeloom.glsl.tree import Evaluate, Expr, Invalid, Jump, Literal, Stmt
from shadeloom.glsl.unit import Unit
from shadeloom.ir import ops
from shadeloom.preprocess import tokens as tk
from shadeloom.preprocess.tokens import Token
from shadeloom.types.core import (
    BOOL,
    ERROR,
    I32,
    LONGEST_VECTOR,
    U32,
    VOID,
    Specialized,
    Type,
    cooperative_matrix,
    vector,
)

_DEBUG_PRINTF: Final = gate("EXT_debug_printf")
_ESCAPE: Final = re.compile(r"\\(x[0-9a-fA-F]{1,2}|[0-7]{1,3}|.)")
_ESCAPED: Final = dict(zip("abfnrtv", "\a\b\f\n\r\t\v", strict=True))
_ATTRIBUTES: Final = {
    "inline": gate("EXT_function_control_attributes"),
    "noinline": gate("EXT_function_control_attributes"),
    "subgroup_uniform_control_flow": gate("EXT_subgroup_uniform_control_flow"),
    "maximally_reconverges": gate("EXT_maximal_reconvergence"),
}
_ENDINGS: Final = {
    "terminateInvocation": ops.DISCARD,
    "ignoreIntersectionEXT": ops.IGNORE_INTERSECTION,
    "terminateRayEXT": ops.TERMINATE_RAY,
    "EmitMeshTasksEXT": ops.EMIT_MESH_TASKS,
}
_MATRIX_PARAMETERS: Final = (  # each with its least and greatest value
    ("the scope", ops.SCOPE_DEVICE, ops.SCOPE_QUEUE_FAMILY),
    ("the number of rows", 1, 0x7FFFFFFF),
    ("the number of columns", 1, 0x7FFFFFFF),
    ("the use", 0, 2),
)


def parameterized_type(unit: Unit, keyword: Token) -> Type:
    """What follows `coopmat` or `vector`."""
    cursor = unit.cursor
    opener = cursor.open(tk.LT, f"'<' and the parameters of '{keyword.text}'")
    pos = cursor.token.pos
    element = type_name(unit)
    sizes: list[Expr] = []
    while cursor.accept(tk.COMMA):
        sizes.append(type_parameter(unit))
    cursor.expect(tk.GT, "'>'")
    cursor.brackets -= 1
    is_matrix = keyword.text == "coopmat"
    if element is ERROR or has_invalid(sizes):
        return ERROR
    if not element.is_scalar or (is_matrix and element is BOOL):
        return unit.invalid("type-mismatch", pos, f"a '{keyword.text}' cannot be made of '{element.name}'").type
    if len(sizes) != (len(_MATRIX_PARAMETERS) if is_matrix else 1):
        wanted = "a scope, a number of rows, a number of columns and a use" if is_matrix else "a length"
        return unit.invalid("syntax", opener.pos, f"after its type, '{keyword.text}' takes {wanted}").type
    return _matrix_type(unit, element, sizes) if is_matrix else _vector_type(unit, element, sizes[0])


def _matrix_type(unit: Unit, element: Type, sizes: list[Expr]) -> Type:
    shape = [_size(unit, size, *rule) for size, rule in zip(sizes, _MATRIX_PARAMETERS, strict=True)]
    known = tuple(size for size in shape if size is not None)
    unit.uses_memory_model = True
    return cooperative_matrix(element, known) if len(known) == len(shape) else ERROR


def _vector_type(unit: Unit, element: Type, size: Expr) -> Type:
    length = _size(unit, size, "the length", 1, LONGEST_VECTOR)
    if isinstance(length, Specialized) or length == 1:
        what = "one component" if length == 1 else "a length that is a specialisation constant"
        unit.report.unsupported("unsupported-type", size.pos, f"this release cannot read a 'vector' with {what}")
        unit.report.finish()
    return vector(element, length) if isinstance(length, int) else ERROR


def _size(unit: Unit, expr: Expr, what: str, least: int, greatest: int) -> int | Specialized | None:
    """None after an error."""
    if isinstance(expr, Literal) and isinstance(expr.value, Specialized) and expr.type in (I32, U32):
        return expr.value
    number = constant_integer(unit, expr, what)
    if number is not None and not least <= number <= greatest:
        unit.error("out-of-range", expr.pos, f"{what} must be between {least} and {greatest}, but is {number}")
        return None
    return number


def debug_printf(unit: Unit, name: Token) -> Expr:
    """The arguments of `debugPrintfEXT`, the one place where GLSL has a string."""
    cursor = unit.cursor
    opener = cursor.open(tk.LPAREN, "'('")
    string = cursor.advance()
    if "x" in _ESCAPE.findall(string.text):
        unit.error("syntax", string.pos, "in a string, '\\x' needs a hexadecimal digit after it")
    format = _ESCAPE.sub(_unescape, string.text[1:-1]).partition("\0")[0]
    args: list[Expr] = []
    while cursor.accept(tk.COMMA):
        arg = read(unit, assignment(unit))
        if arg.type is not ERROR and not arg.type.components:
            arg = unit.invalid("type-mismatch", arg.pos, f"'{name.text}' cannot print '{arg.type.name}'")
        args.append(arg)
    cursor.close(tk.RPAREN, opener)
    if not unit.language.require(_DEBUG_PRINTF, name.pos, f"'{name.text}'") or has_invalid(args):
        return Invalid(name.pos)
    return call_of_op(name, ops.DEBUG_PRINTF, VOID, args, tuple(format.encode("utf-8", "replace")))


def _unescape(match: re.Match[str]) -> str:
    code = match[1]
    if code[0] in "01234567":
        return chr(int(code, 8))
    return chr(int(code[1:], 16)) if len(code) > 1 else _ESCAPED.get(code, code)


def keyword_statement(unit: Unit) -> Stmt:
    """`demote;`, or a statement that ends the invocation."""
    cursor = unit.cursor
    word = cursor.advance()
    if word.text == "demote":
        cursor.end_statement()
        return Evaluate(call_of_op(word, ops.DEMOTE, VOID, []))
    jump = Jump(word.pos, _ENDINGS[word.text])
    if jump.op is ops.DISCARD:
        unit.needs.setdefault("SPV_KHR_terminate_invocation", word.pos)
    elif jump.op is ops.EMIT_MESH_TASKS:
        opener = cursor.open(tk.LPAREN, "'('")
        for axis in "xyz":
            if jump.args:
                cursor.expect(tk.COMMA, "','")
            jump.args.append(convert(unit, assignment(unit), U32, f"the number of workgroups along {axis}"))
        cursor.close(tk.RPAREN, opener)
    cursor.end_statement()
    return jump


def function_attributes(unit: Unit) -> list[Token]:
    """The known names in `[[ ]]`."""
    cursor = unit.cursor
    cursor.advance()
    cursor.advance()
    names: list[Token] = []
    while not names or cursor.accept(tk.COMMA):
        names.append(cursor.expect(tk.IDENT, "an attribute"))
        if cursor.token.kind == tk.LPAREN:
            parenthesized(unit)  # no attribute of a function has a use for an argument
    cursor.expect(tk.RBRACKET, "']]'")
    cursor.expect(tk.RBRACKET, "']]'")
    for name in names:
        if name.text in _ATTRIBUTES:
            unit.language.require(_ATTRIBUTES[name.text], name.pos, f"the attribute '{name.text}'")
        else:
            unit.report.warning("attribute", name.pos, f"the attribute '{name.text}' has no effect on a function")
    return [name for name in names if name.text in _ATTRIBUTES]
