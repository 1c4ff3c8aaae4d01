"""Prints statements in the manner of C. A target overrides the forms that it writes differently."""

from __future__ import annotations

from abc import abstractmethod
from typing import Final

from shadeloom.ir import ops
from shadeloom.ir.builder import pointee_of
from shadeloom.ir.module import Inst, Region
from shadeloom.text.expression_printer import ExpressionPrinter, swizzle
from shadeloom.text.inlining import is_inlined
from shadeloom.text.precedence import Expr, binary, prefix
from shadeloom.text.statements import BreakUnless, Declare, Do, If, Let, Loop, SetResult, Statement, Switch
from shadeloom.types.constants import Constant, constant
from shadeloom.types.core import Type, Value

INDENT: Final = "    "

_DEEPEST_INDENT: Final = 32  # blocks; without an end to it, the text would grow with the square of the nesting
_JUMPS: Final = {ops.BREAK: "break", ops.CONTINUE: "continue", ops.DISCARD: "discard"}
_COMPOUND_SYMBOLS: Final = frozenset("+ - * / % & | ^ << >>".split())
_OPPOSITES: Final = {ops.EQ: "!=", ops.NE: "==", ops.LT: ">=", ops.LE: ">", ops.GT: "<=", ops.GE: "<"}


def indented(lines: list[str]) -> list[str]:
    return [INDENT + line if line else line for line in lines]


class Printer(ExpressionPrinter):
    """Each method for a statement returns its lines, not yet indented."""

    _depth: int = 0

    @abstractmethod
    def declaration(self, inst: Inst, type: Type, initializer: Expr | None, is_mutable: bool) -> str:
        """The declaration of a local, without a semicolon. Its name is `self.names.of(inst)`."""

    def hints(self, inst: Inst) -> list[str]:
        """Lines to put before a loop, `if` or `switch`."""
        return []

    def block(self, statements: list[Statement]) -> list[str]:
        """Their lines, indented once. For the body of a function, its parameters must have been named."""
        lines: list[str] = []
        self._depth += 1
        scope = self.names.open_scope()
        for statement in statements:
            lines.extend(self.statement(statement))
        self.names.close_scope(scope)
        self._depth -= 1
        return self._indented(lines)

    def _indented(self, lines: list[str]) -> list[str]:
        return indented(lines) if self._depth < _DEEPEST_INDENT else lines

    def statement(self, statement: Statement) -> list[str]:
        inst = statement.inst
        if isinstance(statement, Do):
            text = self.effect(inst)
            return [f"{text};"] if text else []
        if isinstance(statement, Let):
            value = self.instruction(inst)
            self.names.declare(inst)
            return [f"{self.declaration(inst, inst.type, value, False)};"]
        if isinstance(statement, Declare):
            return [f"{self.declare(statement)};"]
        if isinstance(statement, SetResult):
            return [f"{self.names.of(inst)} = {self.expression(statement.value).text};"]
        if isinstance(statement, BreakUnless):
            return [f"if ({self.negated(inst.args[0])}) {{", f"{INDENT}break;", "}"]
        if isinstance(statement, If):
            return self.hints(inst) + self.branches(statement)
        if isinstance(statement, Switch):
            return self.hints(inst) + self.switch(statement)
        assert isinstance(statement, Loop)
        scope = self.names.open_scope()
        lines = self.hints(inst) + self.loop(statement)
        self.names.close_scope(scope)
        return lines

    def declare(self, statement: Declare) -> str:
        inst = statement.inst
        value = None if statement.initializer is None else self.expression(statement.initializer)
        self.names.declare(inst)
        return self.declaration(inst, pointee_of(inst) if inst.op is ops.VAR else inst.type, value, True)

    def effect(self, inst: Inst) -> str:
        """A `Do` without its semicolon; empty for nothing."""
        op, args = inst.op, inst.args
        if op is ops.STORE:
            return self.assignment(self.expression(args[0]), args[1])
        if op is ops.STORE_SWIZZLE:
            return self.assignment(swizzle(self.expression(args[0]), inst.literals), args[1])
        if op is ops.RETURN:
            return f"return {self.expression(args[0]).text}" if args else "return"
        if op is ops.UNREACHABLE:
            return ""
        return _JUMPS[op] if op in _JUMPS and op not in self.spellings else self.instruction(inst).text

    def assignment(self, target: Expr, value: Value) -> str:
        """`x = x + y` is written `x += y`, and for an integer and 1, `x++`."""
        if isinstance(value, Inst) and is_inlined(value) and len(value.args) == 2 and value.args[0].type is value.type:
            symbol = self.operator(value)
            if symbol is not None and symbol in _COMPOUND_SYMBOLS:
                left, right = self.binary_operands(value)
                if left.text != target.text:
                    return f"{target.text} = {binary(left, symbol, right).text}"
                step = value.args[1]
                if isinstance(step, Constant) and step.type.is_integer and step.numbers == [1] and symbol in "+-":
                    return f"{target.primary}{symbol}{symbol}"
                return f"{target.text} {symbol}= {right.text}"
        return f"{target.text} = {self.expression(value).text}"

    def negated(self, condition: Value) -> Expr:
        if isinstance(condition, Inst) and is_inlined(condition):
            if condition.op is ops.NOT:
                return self.expression(condition.args[0])
            # A NaN is neither less nor greater, so only equality of floats has an opposite.
            is_total = condition.op in (ops.EQ, ops.NE) or (condition.args and condition.args[0].type.is_integer)
            if condition.op in _OPPOSITES and is_total and self.operator(condition) is not None:
                left, right = self.operands(condition)
                return binary(left, _OPPOSITES[condition.op], right)
        return prefix("!", self.expression(condition))

    def branches(self, statement: If) -> list[str]:
        if not statement.then and statement.otherwise:
            return [f"if ({self.negated(statement.condition)}) {{", *self.block(statement.otherwise), "}"]
        lines = [f"if ({self.expression(statement.condition).text}) {{", *self.block(statement.then)]
        rest = statement.otherwise
        while len(rest) == 1 and isinstance(rest[0], If) and not self.hints(rest[0].inst):
            lines += [f"}} else if ({self.expression(rest[0].condition)}) {{", *self.block(rest[0].then)]
            rest = rest[0].otherwise
        if rest:
            lines += ["} else {", *self.block(rest)]
        return [*lines, "}"]

    def loop(self, loop: Loop) -> list[str]:
        if loop.last_condition is not None:
            return ["do {", *self.block(loop.body), f"}} while ({self.expression(loop.last_condition)});"]
        start = "" if loop.start is None else self.declare(loop.start)
        condition = "" if loop.condition is None else self.expression(loop.condition).text
        if not loop.steps:
            return [f"while ({condition or 'true'}) {{", *self.block(loop.body), "}"]
        steps = ", ".join([self.effect(step.inst) for step in loop.steps])
        return [f"for ({start};{' ' if condition else ''}{condition}; {steps}) {{", *self.block(loop.body), "}"]

    def switch(self, switch: Switch) -> list[str]:
        selector = switch.inst.args[0]
        lines: list[str] = []
        for region, statements in switch.cases:
            labels = [f"case {label}:" for label in self.labels(region, selector.type)]
            lines += [*labels, "default:"] if region.is_default else labels
            body = self.block(statements)
            is_open = region.insts[-1].op is ops.UNREACHABLE if region.is_ended else region is switch.cases[-1][0]
            if is_open:
                body.append(f"{INDENT}break;")
            if any(isinstance(statement, (Let, Declare)) for statement in statements):
                lines[-1] += " {"
                body.append("}")
            lines += body
        return [f"switch ({self.selector(selector)}) {{", *self._indented(lines), "}"]

    def selector(self, value: Value) -> Expr:
        return self.expression(value)

    def labels(self, region: Region, type: Type) -> list[Expr]:
        return [self.constant(constant(type, label)) for label in region.labels]
