"""From tokens to the tree, by recursive descent.

A syntax error is reported, and parsing goes on after that statement or definition. No tree with one is checked.
"""

from __future__ import annotations

import re
from collections.abc import Callable
from typing import Final, NoReturn, TypeVar

from shadeloom.diagnostics import Report
from shadeloom.diagnostics.limits import MAX_ELSE_IF_ARMS, MAX_NESTING
from shadeloom.preprocess import tokens as tk
from shadeloom.preprocess.tokens import Token
from shadeloom.sdl.language import tree
from shadeloom.sdl.language.tree import Expr, Stmt

_Item = TypeVar("_Item")

_JUMPS: Final = ("break", "continue", "discard", "return")
_KEYWORDS: Final = frozenset(
    [*_JUMPS, "function", "var", "struct", "void", "if", "else", "while", "do", "for", "true", "false"]
)
_LEVELS: Final = ("||", "&&", "|", "^", "&", "== !=", "< <= > >=", "<< >>", "+ -", "* / %")
_PRECEDENCE: Final = {operator: level for level, row in enumerate(_LEVELS, 1) for operator in row.split()}
_UPDATES: Final = frozenset(["+=", "-=", "*=", "/=", "%=", "<<=", ">>=", "&=", "|=", "^="])
_STEPS: Final = ("++", "--")

_INTEGERS: Final = (
    (re.compile(r"0[xX]0*([0-9a-fA-F]{1,16})"), 16),
    (re.compile(r"0+?([0-7]{1,22})"), 8),
    (re.compile(r"(0|[1-9][0-9]{0,19})"), 10),
)
_FLOAT: Final = re.compile(r"([0-9]+\.[0-9]*|\.[0-9]+)([eE][-+]?[0-9]+)?|[0-9]+[eE][-+]?[0-9]+")


class _BadSyntax(Exception):
    """An error has been reported, and the parser must find its footing again."""


def parse(tokens: list[Token], report: Report) -> list[tree.Definition]:
    return _Parser(tokens, report).file()


class _Parser:
    def __init__(self, tokens: list[Token], report: Report) -> None:
        self._tokens = tokens
        self._report = report
        self._index = 0
        self._depth = 0

    @property
    def _next(self) -> Token:
        return self._tokens[self._index]

    def _advance(self) -> Token:
        token = self._next
        self._index += token.kind != tk.EOF
        return token

    def _accept(self, text: str) -> bool:
        is_there = self._next.text == text
        self._index += is_there
        return is_there

    def _expect(self, text: str) -> None:
        if not self._accept(text):
            self._expected(f"'{text}'")

    def _expected(self, what: str, hint: str = "") -> NoReturn:
        token = self._next
        if token.kind != tk.INVALID:
            found = "the end of the file" if token.kind == tk.EOF else f"'{token.text}'"
            error = self._report.error("syntax", token.pos, f"expected {what}, found {found}")
            if hint:
                error.hint(hint)
        raise _BadSyntax

    def _identifier(self, what: str) -> Token:
        if self._next.kind != tk.IDENT or self._next.text in _KEYWORDS:
            self._expected(what)
        return self._advance()

    def _deepen(self) -> None:
        self._depth += 1
        if self._depth > MAX_NESTING:
            self._report.limit(self._next.pos, f"this is nested deeper than the limit of {MAX_NESTING}")

    def _list(self, item: Callable[[], _Item]) -> list[_Item]:
        """What stands between commas, up to and with the closing bracket."""
        items = [] if self._next.text == ")" else [item()]
        while items and self._accept(","):
            items.append(item())
        self._expect(")")
        return items

    # Definitions

    def file(self) -> list[tree.Definition]:
        definitions: list[tree.Definition] = []
        while True:
            try:
                definitions.append(self._definition())
            except _BadSyntax:
                self._depth = 0
                while self._next.kind != tk.EOF and self._next.text not in ("function", "struct"):
                    self._advance()
            if self._next.kind == tk.EOF:
                return definitions

    def _definition(self) -> tree.Definition:
        if self._accept("struct"):
            return self._struct()
        if not self._accept("function"):
            self._expected("'function' or 'struct'", "there are no global variables" * (self._next.text == "var"))
        attribute = self._attribute()
        first = self._result_type()
        if self._next.text == "(" and first.text != "void":
            name, parameters = first, self._parameters()
            self._expect(":")
            result = self._result_type()
        else:
            result, name = first, self._identifier("the function's name")
            parameters = self._parameters()
        return tree.FunctionDefinition(name, attribute, result, parameters, self._block())

    def _struct(self) -> tree.StructDefinition:
        name = self._identifier("the struct's name")
        self._expect("{")
        fields: list[tree.Declaration] = []
        while not fields or not self._accept("}"):
            fields.append(self._declaration())
            self._expect(";")
        self._expect(";")
        return tree.StructDefinition(name, fields)

    def _result_type(self) -> Token:
        return self._advance() if self._next.text == "void" else self._identifier("a type or a name")

    def _parameters(self) -> list[tree.Declaration]:
        self._expect("(")
        if self._accept("void"):
            self._expect(")")
            return []
        return self._list(self._declaration)

    def _declaration(self) -> tree.Declaration:
        first = self._identifier("a declaration")
        if self._accept(":"):
            name, type = first, self._identifier("a type")
        else:
            type, name = first, self._identifier("a name or ':'")
        lengths: list[Expr] = []
        while self._accept("["):
            lengths.append(self._expression())
            self._expect("]")
        return tree.Declaration(name, type, lengths, self._attribute())

    def _attribute(self) -> tree.Attribute | None:
        pos = self._next.pos
        if not self._accept("@"):
            return None
        name = self._identifier("an attribute's name")
        if not self._accept("("):
            return tree.Attribute(pos, name.text, None)
        argument = _number(self._next.text)
        if not isinstance(argument, int):
            self._expected("an integer")
        self._advance()
        self._expect(")")
        return tree.Attribute(pos, name.text, argument)

    # Statements

    def _block(self) -> tree.Block:
        block = tree.Block(self._next.pos, [])
        self._expect("{")
        self._deepen()
        depth = self._depth
        while not self._accept("}"):
            if self._next.kind == tk.EOF or self._next.text == "function":
                self._expected("'}'")
            try:
                if not self._accept(";"):
                    block.statements.append(self._statement())
            except _BadSyntax:
                self._depth = depth
                self._skip_statement()
        self._depth -= 1
        return block

    def _skip_statement(self) -> None:
        braces = 0
        while braces or self._next.text != "}":
            if self._next.kind == tk.EOF or self._next.text == "function":
                raise _BadSyntax
            text = self._advance().text
            braces += (text == "{") - (text == "}")
            if not braces and text in (";", "}") and self._next.text != "else":
                return

    def _statement(self) -> Stmt:
        token = self._next
        if token.text == "{":
            return self._block()
        if self._accept("if"):
            return self._if(token.pos)
        if self._accept("for"):
            return self._for(token.pos)
        if self._accept("while"):
            condition = self._expression()
            return tree.Loop(token.pos, self._block(), condition)
        statement: Stmt
        if self._accept("do"):
            body = self._block()
            self._expect("while")
            statement = tree.Loop(token.pos, body, self._expression(), tests_first=False)
        elif token.text in _JUMPS:
            has_value = self._advance().text == "return" and self._next.text != ";"
            statement = tree.Jump(token.pos, token.text, self._expression() if has_value else None)
        else:
            statement = self._var() if token.text == "var" else self._change(may_call=True)
        self._expect(";")
        return statement

    def _if(self, pos: int) -> tree.If:
        arms = [(self._expression(), self._block())]
        while self._accept("else"):
            if not self._accept("if"):
                return tree.If(pos, arms, self._block())
            if len(arms) == MAX_ELSE_IF_ARMS:
                self._report.limit(self._next.pos, f"this 'if' has more than the limit of {MAX_ELSE_IF_ARMS:,} arms")
            arms.append((self._expression(), self._block()))
        return tree.If(pos, arms, None)

    def _for(self, pos: int) -> tree.Loop:
        is_bracketed = self._brackets_head() and self._accept("(")
        start: Stmt | None = None
        if self._next.text != ";":
            start = self._var() if self._next.text == "var" else self._change(may_call=False)
        self._expect(";")
        condition = None if self._next.text == ";" else self._expression()
        self._expect(";")
        step = None if self._next.text == (")" if is_bracketed else "{") else self._change(may_call=True)
        if is_bracketed:
            self._expect(")")
        return tree.Loop(pos, self._block(), condition, start, step)

    def _brackets_head(self) -> bool:
        """Whether a bracket here goes round all of a `for` head, rather than round its first operand."""
        depth = 0
        for index in range(self._index, len(self._tokens)):
            text = self._tokens[index].text
            depth += (text == "(") - (text == ")")
            if depth <= 0 or text == ";":
                break
        return depth > 0

    def _var(self) -> tree.Var:
        pos = self._advance().pos
        declaration = self._declaration()
        return tree.Var(pos, declaration, self._expression() if self._accept("=") else None)

    def _change(self, *, may_call: bool) -> Stmt:
        if self._next.text in _STEPS:
            operator = self._advance()
            return tree.Update(operator.pos, self._expression(), operator.text, None)
        first = self._expression()
        operator = self._next
        if operator.text in _STEPS:
            return tree.Update(self._advance().pos, first, operator.text, None)
        if operator.text in _UPDATES:
            return tree.Update(self._advance().pos, first, operator.text, self._expression())
        operands = [first]
        while self._accept("="):
            operands.append(self._expression())
        if len(operands) > 1:
            return tree.Assign(operator.pos, operands[:-1], operands[-1])
        if not (may_call and isinstance(first, tree.Call)):
            is_declaration = isinstance(first, tree.Name) and operator.kind == tk.IDENT
            self._expected("an assignment", "a variable is declared with 'var'" * is_declaration)
        return tree.Evaluate(first.pos, first)

    # Expressions

    def _expression(self) -> Expr:
        self._deepen()
        result = self._binary(1)
        if self._next.text == "?":
            pos = self._advance().pos
            if_true = self._expression()
            self._expect(":")
            result = tree.Choice(pos, result, if_true, self._expression())
        self._depth -= 1
        return result

    def _binary(self, lowest: int) -> Expr:
        first = self._unary()
        rest: list[tuple[Token, Expr]] = []
        while _PRECEDENCE.get(self._next.text, 0) >= lowest:
            operator = self._advance()
            rest.append((operator, self._binary(_PRECEDENCE[operator.text] + 1)))
        return tree.Chain(first.pos, first, rest) if rest else first

    def _unary(self) -> Expr:
        if self._next.text not in ("+", "-", "~", "!"):
            return self._postfix()
        operator = self._advance()
        self._deepen()
        operand = self._unary()
        self._depth -= 1
        if operator.text in "+-" and isinstance(operand, tree.Literal) and not isinstance(operand.value, bool):
            return tree.Literal(operator.pos, -operand.value if operator.text == "-" else operand.value)
        return tree.Unary(operator.pos, operator.text, operand)

    def _postfix(self) -> Expr:
        depth = self._depth
        result = self._primary()
        while self._next.text in ("[", "."):
            token = self._advance()
            if token.text == "[":
                result = tree.Index(token.pos, result, self._expression())
                self._expect("]")
            else:
                name = self._identifier("a field or a swizzle")
                result = tree.Member(name.pos, result, name.text)
            self._deepen()
        self._depth = depth
        return result

    def _primary(self) -> Expr:
        token = self._next
        if token.kind == tk.NUMBER:
            return tree.Literal(token.pos, self._literal())
        if token.text in ("true", "false"):
            return tree.Literal(token.pos, self._advance().text == "true")
        if self._accept("("):
            inner = self._expression()
            self._expect(")")
            return inner
        return self._name_or_call(self._identifier("an expression"))

    def _name_or_call(self, name: Token) -> Expr:
        """Only what follows the last bracket tells `a[2]` from the array constructor `int[2](...)`."""
        brackets: list[tuple[int, Expr]] = []
        while self._next.text == "[":
            brackets.append((self._advance().pos, self._expression()))
            self._expect("]")
            self._deepen()
        if self._accept("("):
            return tree.Call(name.pos, name, [length for _, length in brackets], self._list(self._expression))
        result: Expr = tree.Name(name.pos, name.text)
        for pos, index in brackets:
            result = tree.Index(pos, result, index)
        return result

    def _literal(self) -> int | float:
        token = self._advance()
        number = _number(token.text)
        if number is None:
            error = self._report.error("number", token.pos, f"'{token.text}' is not a valid number")
            if _number(token.text[:-1]) is not None and token.text[-1].isalpha():
                error.hint("numbers take no suffix: a literal takes the type of what it meets")
            raise _BadSyntax
        return number


def _number(text: str) -> int | float | None:
    for pattern, base in _INTEGERS:
        if match := pattern.fullmatch(text):
            return int(match[1], base)
    return float(text) if _FLOAT.fullmatch(text) else None
