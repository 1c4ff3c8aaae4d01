"""Statements, and the unit as a whole. A block in braces adds its statements to the list around it."""

from __future__ import annotations

from typing import Final

from shadeloom.diagnostics.limits import MAX_ELSE_IF_ARMS
from shadeloom.glsl import keywords
from shadeloom.glsl.check import control_flow, functions, variables
from shadeloom.glsl.check.control_flow import SwitchLabels
from shadeloom.glsl.check.conversions import condition, constant_integer
from shadeloom.glsl.check.names import use_name
from shadeloom.glsl.cursor import BadSyntax, UnclosedFunction
from shadeloom.glsl.features import gate
from shadeloom.glsl.parse.declarations import declaration, starts_declaration, type_specifier
from shadeloom.glsl.parse.expressions import expression, identifier, initializer, parenthesized
from shadeloom.glsl.parse.qualifiers import qualifiers
from shadeloom.glsl.parse.recovery import recover, skip_stranded
from shadeloom.glsl.symbols import FunctionSymbol
from shadeloom.glsl.tree import Arm, Evaluate, Expr, If, Loop, Stmt, Switch
from shadeloom.glsl.unit import Body, Unit
from shadeloom.ir.module import DONT_FLATTEN, DONT_UNROLL, FLATTEN, UNROLL
from shadeloom.preprocess import tokens as tk

_STRAY_SEMICOLONS: Final = gate("460 drivers")
_ATTRIBUTES: Final = gate("EXT_control_flow_attributes")
_LOOP_HINTS: Final = {"unroll": UNROLL, "dont_unroll": DONT_UNROLL, "loop": DONT_UNROLL}
_BRANCH_HINTS: Final = {"flatten": FLATTEN, "dont_flatten": DONT_FLATTEN, "branch": DONT_FLATTEN}
_DEPENDENCY_HINTS: Final = ("dependency_infinite", "dependency_length")
_ITERATION_HINTS: Final = ("min_iterations", "max_iterations", "iteration_multiple", "peel_count", "partial_count")
_ITERATION_ATTRIBUTES: Final = gate("EXT_control_flow_attributes2")


def translation_unit(unit: Unit) -> None:
    cursor = unit.cursor
    while cursor.token.kind != tk.EOF:
        start, errors = cursor.index, unit.report.error_count
        if cursor.token.kind == tk.SEMICOLON:
            _stray_semicolon(unit)
            continue
        try:
            function = declaration(unit, [])
            if function is not None:
                _function_body(unit, function)
        except BadSyntax:
            recover(unit, start)
            if unit.report.error_count > errors:
                skip_stranded(unit)
        except UnclosedFunction:
            pass
        unit.body = None
        _unwind(unit, 0, 0)


def _stray_semicolon(unit: Unit) -> None:
    pos = unit.cursor.advance().pos
    if not unit.report.error_count:  # else it may be the end of a declaration that was skipped
        unit.language.require(_STRAY_SEMICOLONS, pos, "a ';' that ends no declaration")


def _unwind(unit: Unit, scope_level: int, statements: int) -> None:
    """Leave what a failed statement had entered."""
    while unit.scopes.level > scope_level:
        unit.pop_scope()
    cursor = unit.cursor
    cursor.brackets = cursor.operators = 0
    cursor.statements = statements


def _function_body(unit: Unit, function: FunctionSymbol) -> None:
    body = functions.enter_function(unit, function)
    function.body = []
    errors = unit.report.error_count
    _braces(unit, body, function.body)
    has_ended_early = _starts_control_statement(unit)  # a '{' is missing, which is reported next
    if unit.report.error_count == errors and not has_ended_early:
        control_flow.check_returns(unit, body)


def _braces(unit: Unit, body: Body, statements: list[Stmt]) -> None:
    cursor = unit.cursor
    opener = cursor.expect(tk.LBRACE, "'{'")
    while cursor.token.kind != tk.RBRACE and cursor.token.kind != tk.EOF:
        _guarded_statement(unit, body, statements)
    if not cursor.accept(tk.RBRACE):
        cursor.fail("'}'", opener)


def _guarded_statement(unit: Unit, body: Body, statements: list[Stmt]) -> None:
    cursor = unit.cursor
    start, level, depth = cursor.index, unit.scopes.level, cursor.statements
    loops, switches, branches = body.loops, body.switches, body.branches
    try:
        _statement(unit, body, statements)
    except BadSyntax:
        recover(unit, start)
        _unwind(unit, level, depth)
        body.loops, body.switches, body.branches = loops, switches, branches


def _statement(unit: Unit, body: Body, statements: list[Stmt]) -> None:
    cursor = unit.cursor
    kind = cursor.token.kind
    if kind == tk.LBRACE:
        _scoped(unit, body, statements)
    elif kind == tk.LBRACKET and cursor.peek(1).kind == tk.LBRACKET:
        _control_statement(unit, body, statements, _attributes(unit))
    elif _starts_control_statement(unit):
        _control_statement(unit, body, statements, 0)
    else:
        _simple_statement(unit, statements)


def _starts_control_statement(unit: Unit) -> bool:
    keyword = unit.keyword()
    return keyword is not None and keyword.role == keywords.STATEMENT


def _simple_statement(unit: Unit, statements: list[Stmt]) -> None:
    if starts_declaration(unit):
        declaration(unit, statements)
    elif not unit.cursor.accept(tk.SEMICOLON):
        statements.append(Evaluate(expression(unit)))
        unit.cursor.end_statement()


def _nested(unit: Unit, body: Body, statements: list[Stmt]) -> None:
    """One statement, or many in braces, a level deeper but in the current scope."""
    cursor = unit.cursor
    cursor.enter_statement()
    if cursor.token.kind == tk.LBRACE:
        _braces(unit, body, statements)
    else:
        _statement(unit, body, statements)
    cursor.statements -= 1


def _scoped(unit: Unit, body: Body, statements: list[Stmt]) -> None:
    unit.scopes.push()
    _nested(unit, body, statements)
    unit.pop_scope()


def _attributes(unit: Unit) -> int:
    """`[[unroll]]` and the like, as the IR's hints."""
    cursor = unit.cursor
    unit.language.require(_ATTRIBUTES, cursor.token.pos, "an attribute in [[ ]]")
    cursor.advance()
    cursor.advance()
    hints = 0
    while True:
        name = cursor.expect(tk.IDENT, "an attribute")
        argument = parenthesized(unit) if cursor.token.kind == tk.LPAREN else None
        if argument is not None and name.text == "dependency_length":
            distance = constant_integer(unit, argument, "a dependency's length")
            if distance is not None and distance < 1:
                unit.error("out-of-range", argument.pos, "a dependency's length must be positive")
        hint = _LOOP_HINTS.get(name.text) or _BRANCH_HINTS.get(name.text)
        if name.text in _ITERATION_HINTS and argument is not None and unit.language.allows(_ITERATION_ATTRIBUTES):
            constant_integer(unit, argument, f"the value of '{name.text}'")
        elif hint is None and name.text not in _DEPENDENCY_HINTS:
            unit.report.warning("attribute", name.pos, f"the attribute '{name.text}' is unknown, and has no effect")
        hints = hints or hint or 0
        if not cursor.accept(tk.COMMA):
            break
    cursor.expect(tk.RBRACKET, "']]'")
    cursor.expect(tk.RBRACKET, "']]'")
    if cursor.token.text not in ("if", "switch", "for", "while", "do"):
        cursor.fail("a loop, 'if' or 'switch' after the attribute")
    return hints


def _control_statement(unit: Unit, body: Body, statements: list[Stmt], hints: int) -> None:
    cursor = unit.cursor
    token = cursor.token
    word = token.text
    if word == "if":
        statements.append(_if(unit, body, hints & (FLATTEN | DONT_FLATTEN)))
    elif word == "for" or word == "while" or word == "do":
        _loop(unit, body, statements, hints & (UNROLL | DONT_UNROLL))
    elif word == "switch":
        statements.append(_switch(unit, body, hints & (FLATTEN | DONT_FLATTEN)))
    elif word == "case" or word == "default":
        unit.error("control-flow", token.pos, f"'{word}' can only stand directly in the braces of a 'switch'")
        _label(unit)
    elif word == "else":
        cursor.complain("a statement")
        cursor.advance()
    elif word not in keywords.KEYWORDS:
        from shadeloom.glsl.extended.syntax import keyword_statement

        statements.append(keyword_statement(unit))
    else:
        cursor.advance()
        if word == "return":
            body.has_return = True  # Already now: a value that does not parse must not look like a missing return.
        value = expression(unit) if word == "return" and cursor.token.kind != tk.SEMICOLON else None
        statements.append(control_flow.jump(unit, body, token, value))
        cursor.end_statement()


def _if(unit: Unit, body: Body, hints: int) -> If:
    cursor = unit.cursor
    chain = If(cursor.token.pos)
    body.branches += 1
    while True:
        pos = cursor.advance().pos
        if len(chain.arms) == MAX_ELSE_IF_ARMS:
            unit.report.limit(pos, f"this 'else if' chain has more arms than the limit of {MAX_ELSE_IF_ARMS}")
        arm = Arm(pos, condition(unit, parenthesized(unit)), [], 0 if chain.arms else hints)
        chain.arms.append(arm)
        _scoped(unit, body, arm.body)
        if cursor.token.text != "else":
            break
        cursor.advance()
        if cursor.token.text != "if":
            _scoped(unit, body, chain.otherwise)
            break
    body.branches -= 1
    return chain


def _loop(unit: Unit, body: Body, statements: list[Stmt], hints: int) -> None:
    """The body of a `for` or `while` shares the scope of its head."""
    cursor = unit.cursor
    token = cursor.advance()
    loop = Loop(token.pos, hints, token.text != "do")
    body.loops += 1
    unit.scopes.push()
    if loop.tests_first:
        _loop_head(unit, loop, statements, token.text == "for")
    _nested(unit, body, loop.body)
    unit.pop_scope()
    body.loops -= 1
    if not loop.tests_first:
        if cursor.token.text != "while":
            cursor.fail("'while'")
        cursor.advance()
        loop.condition = condition(unit, parenthesized(unit))
        cursor.end_statement()
    statements.append(loop)


def _loop_head(unit: Unit, loop: Loop, statements: list[Stmt], is_for: bool) -> None:
    cursor = unit.cursor
    opener = cursor.expect(tk.LPAREN, "'('")
    if is_for:
        _simple_statement(unit, statements)
        if cursor.token.kind != tk.SEMICOLON:
            loop.condition = _loop_condition(unit, loop)
        cursor.expect(tk.SEMICOLON, "';'")
        if cursor.token.kind != tk.RPAREN:
            loop.step = expression(unit)
    else:
        loop.condition = _loop_condition(unit, loop)
    if not cursor.accept(tk.RPAREN):
        cursor.fail("')'", opener)


def _loop_condition(unit: Unit, loop: Loop) -> Expr:
    if not starts_declaration(unit):
        return condition(unit, expression(unit))
    given = qualifiers(unit)
    variables.check_storage(unit, given)
    type = type_specifier(unit)
    name = identifier(unit)
    unit.cursor.expect(tk.ASSIGN, "'='")
    statement = variables.declare_variable(unit, given, type, name, initializer(unit))
    if statement is not None:
        loop.before_test.append(statement)
    return condition(unit, use_name(unit, name))


def _switch(unit: Unit, body: Body, hints: int) -> Switch:
    cursor = unit.cursor
    token = cursor.advance()
    unit.language.require(keywords.KEYWORDS["switch"].gate, token.pos, "'switch'")
    labels = SwitchLabels(unit, token.pos, parenthesized(unit), hints)
    opener = cursor.expect(tk.LBRACE, "'{'")
    cursor.enter_statement()
    unit.scopes.push()
    body.switches += 1
    while cursor.token.kind != tk.RBRACE and cursor.token.kind != tk.EOF:
        pos = cursor.token.pos
        if cursor.token.text == "case" or cursor.token.text == "default":
            labels.add(pos, _label(unit))
        else:
            _guarded_statement(unit, body, labels.statements_at(pos))
    if not cursor.accept(tk.RBRACE):
        cursor.fail("'}'", opener)
    body.switches -= 1
    unit.pop_scope()
    cursor.statements -= 1
    return labels.finish()


def _label(unit: Unit) -> Expr | None:
    """The value of a `case`, or None for `default`."""
    cursor = unit.cursor
    value = expression(unit) if cursor.advance().text == "case" else None
    cursor.expect(tk.COLON, "':'")
    return value
