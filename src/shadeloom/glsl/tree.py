"""The typed tree. Names are resolved, conversions are explicit, and constant expressions are already values."""

from __future__ import annotations

from typing import final

from shadeloom.glsl.builtins.overload import Overload
from shadeloom.glsl.precision import NO_PRECISION
from shadeloom.glsl.symbols import FunctionSymbol, VariableSymbol
from shadeloom.ir.op import Op
from shadeloom.types.core import BOOL, ERROR, Type, Value


class Expr:
    def __init__(self, type: Type, pos: int, precision: int) -> None:
        self.type = type
        self.pos = pos
        self.precision = precision


@final
class Invalid(Expr):
    """Stands for something that has been reported."""

    def __init__(self, pos: int) -> None:
        super().__init__(ERROR, pos, NO_PRECISION)


@final
class Literal(Expr):
    """A constant expression, specialised or not. `symbol` is the constant that it was named by, or is a part of."""

    def __init__(self, value: Value, pos: int, precision: int = NO_PRECISION) -> None:
        super().__init__(value.type, pos, precision)
        self.value = value
        self.symbol: VariableSymbol | None = None


@final
class Name(Expr):
    """A variable; or the block that `reference` leads to, for which `symbol` then only stands in."""

    def __init__(self, symbol: VariableSymbol, pos: int, reference: Expr | None = None) -> None:
        super().__init__(symbol.type, pos, symbol.precision)
        self.symbol = symbol
        self.reference = reference


class Selection(Expr):
    """A part of `base`."""

    def __init__(self, type: Type, pos: int, precision: int, base: Expr) -> None:
        super().__init__(type, pos, precision)
        self.base = base


@final
class Index(Selection):
    def __init__(self, type: Type, pos: int, base: Expr, index: Expr) -> None:
        super().__init__(type, pos, base.precision, base)
        self.index = index


@final
class Member(Selection):
    def __init__(self, type: Type, pos: int, precision: int, base: Expr, index: int) -> None:
        super().__init__(type, pos, precision, base)
        self.index = index


@final
class Swizzle(Selection):
    def __init__(self, type: Type, pos: int, base: Expr, components: tuple[int, ...]) -> None:
        super().__init__(type, pos, base.precision, base)
        self.components = components


class Chained(Expr):
    """An operation that evaluates `first` before all else. These chain to any length, as in `a + b + ...`."""

    def __init__(self, type: Type, pos: int, precision: int, first: Expr) -> None:
        super().__init__(type, pos, precision)
        self.first = first


@final
class Unary(Chained):
    """One op of the IR: a negation, a conversion, or the `copy` that `nonuniformEXT` makes."""

    def __init__(self, op: Op, type: Type, pos: int, operand: Expr) -> None:
        super().__init__(type, pos, operand.precision, operand)
        self.op = op


@final
class Binary(Chained):
    """An operator that evaluates both operands. `operations.emit_binary` says what `op` means for their shapes."""

    def __init__(self, op: Op, type: Type, pos: int, precision: int, left: Expr, right: Expr) -> None:
        super().__init__(type, pos, precision, left)
        self.op = op
        self.second = right


@final
class Logical(Chained):
    """`&&` or `||`."""

    def __init__(self, op: Op, pos: int, left: Expr, right: Expr) -> None:
        super().__init__(BOOL, pos, NO_PRECISION, left)
        self.op = op
        self.second = right


@final
class Conditional(Expr):
    def __init__(self, pos: int, condition: Expr, if_true: Expr, if_false: Expr) -> None:
        super().__init__(if_true.type, pos, max(if_true.precision, if_false.precision))
        self.condition = condition
        self.if_true = if_true
        self.if_false = if_false


@final
class Assign(Expr):
    """`target = value`, or with an op `target op= value`. It gives the new value, or the old one for `x++`."""

    def __init__(self, pos: int, target: Expr, op: Op | None, value: Expr, gives_old: bool = False) -> None:
        super().__init__(target.type, pos, target.precision)
        self.target = target
        self.op = op
        self.value = value
        self.gives_old = gives_old


@final
class Sequence(Expr):
    """The comma operator."""

    def __init__(self, pos: int, items: list[Expr]) -> None:
        super().__init__(items[-1].type, pos, items[-1].precision)
        self.items = items


@final
class Construct(Expr):
    def __init__(self, type: Type, pos: int, precision: int, args: list[Expr]) -> None:
        super().__init__(type, pos, precision)
        self.args = args


@final
class InitializerList(Expr):
    """`{a, b}` until it is given a type, when it becomes a `Construct`."""

    def __init__(self, pos: int, items: list[Expr]) -> None:
        super().__init__(ERROR, pos, NO_PRECISION)
        self.items = items


@final
class Call(Expr):
    """Arguments that go in are converted already. Those that come out keep their own types."""

    def __init__(self, function: FunctionSymbol, pos: int, args: list[Expr]) -> None:
        super().__init__(function.result, pos, function.precision)
        self.function = function
        self.args = args


@final
class BuiltinCall(Expr):
    def __init__(self, overload: Overload, pos: int, precision: int, args: list[Expr]) -> None:
        super().__init__(overload.result, pos, precision)
        self.overload = overload
        self.args = args


@final
class RuntimeLength(Expr):
    """`.length()` of the last member of a buffer block."""

    def __init__(self, type: Type, pos: int, precision: int, member: Member) -> None:
        super().__init__(type, pos, precision)
        self.member = member


def root_of(expr: Expr) -> Expr:
    """What a chain of selections starts from."""
    while isinstance(expr, Selection):
        expr = expr.base
    return expr


def variable_of(expr: Expr) -> VariableSymbol | None:
    """The variable that an expression is, or is a part of."""
    root = root_of(expr)
    return root.symbol if isinstance(root, Name) else None


class Stmt:
    def __init__(self, pos: int) -> None:
        self.pos = pos


@final
class Evaluate(Stmt):
    def __init__(self, expr: Expr) -> None:
        super().__init__(expr.pos)
        self.expr = expr


@final
class Declare(Stmt):
    def __init__(self, symbol: VariableSymbol, initializer: Expr | None) -> None:
        super().__init__(symbol.pos)
        self.symbol = symbol
        self.initializer = initializer


@final
class Arm:
    """`hints` here and below are those of `ir.module`."""

    def __init__(self, pos: int, condition: Expr, body: list[Stmt], hints: int) -> None:
        self.pos = pos
        self.condition = condition
        self.body = body
        self.hints = hints


@final
class If(Stmt):
    """A whole `else if` chain."""

    def __init__(self, pos: int) -> None:
        super().__init__(pos)
        self.arms: list[Arm] = []
        self.otherwise: list[Stmt] = []


@final
class Loop(Stmt):
    """Any loop. `before_test` has the declaration of a condition such as `bool more = next()`."""

    def __init__(self, pos: int, hints: int, tests_first: bool) -> None:
        super().__init__(pos)
        self.hints = hints
        self.tests_first = tests_first
        self.before_test: list[Stmt] = []
        self.condition: Expr | None = None
        self.body: list[Stmt] = []
        self.step: Expr | None = None


@final
class Case:
    def __init__(self) -> None:
        self.labels: list[int] = []
        self.specialized_labels: list[Value] = []
        self.is_default = False
        self.body: list[Stmt] = []


@final
class Switch(Stmt):
    def __init__(self, pos: int, selector: Expr, hints: int) -> None:
        super().__init__(pos)
        self.selector = selector
        self.hints = hints
        self.cases: list[Case] = []


@final
class Jump(Stmt):
    """`break`, `return` or another statement that ends a region, by the IR's op. `args` are its operands."""

    def __init__(self, pos: int, op: Op, value: Expr | None = None) -> None:
        super().__init__(pos)
        self.op = op
        self.args = [] if value is None else [value]
