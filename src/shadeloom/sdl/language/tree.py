"""The syntax tree. Nothing in it is checked yet."""

from __future__ import annotations

from dataclasses import dataclass

from shadeloom.preprocess.tokens import Token


@dataclass(slots=True)
class Expr:
    pos: int


@dataclass(slots=True)
class Literal(Expr):
    """The signs and brackets around a number are part of it."""

    value: bool | int | float


@dataclass(slots=True)
class Name(Expr):
    text: str


@dataclass(slots=True)
class Call(Expr):
    """Of a function, or of a type, which `lengths` make an array."""

    name: Token
    lengths: list[Expr]
    arguments: list[Expr]


@dataclass(slots=True)
class Index(Expr):
    whole: Expr
    index: Expr


@dataclass(slots=True)
class Member(Expr):
    whole: Expr
    name: str


@dataclass(slots=True)
class Unary(Expr):
    operator: str
    operand: Expr


@dataclass(slots=True)
class Chain(Expr):
    """Binary operators, which apply from left to right. It is flat, so that its length costs no stack."""

    first: Expr
    rest: list[tuple[Token, Expr]]


@dataclass(slots=True)
class Choice(Expr):
    condition: Expr
    if_true: Expr
    if_false: Expr


@dataclass(slots=True)
class Attribute:
    pos: int
    name: str
    argument: int | None


@dataclass(slots=True)
class Declaration:
    name: Token
    type: Token
    lengths: list[Expr]
    attribute: Attribute | None


@dataclass(slots=True)
class Stmt:
    pos: int


@dataclass(slots=True)
class Block(Stmt):
    statements: list[Stmt]


@dataclass(slots=True)
class Var(Stmt):
    declaration: Declaration
    initializer: Expr | None


@dataclass(slots=True)
class Assign(Stmt):
    targets: list[Expr]
    value: Expr


@dataclass(slots=True)
class Update(Stmt):
    """`target OP= value`, or without a value `++` or `--`."""

    target: Expr
    operator: str
    value: Expr | None


@dataclass(slots=True)
class Evaluate(Stmt):
    call: Call


@dataclass(slots=True)
class Jump(Stmt):
    keyword: str
    value: Expr | None


@dataclass(slots=True)
class If(Stmt):
    arms: list[tuple[Expr, Block]]
    otherwise: Block | None


@dataclass(slots=True)
class Loop(Stmt):
    body: Block
    condition: Expr | None
    start: Stmt | None = None
    step: Stmt | None = None
    tests_first: bool = True


@dataclass(slots=True)
class StructDefinition:
    name: Token
    fields: list[Declaration]


@dataclass(slots=True)
class FunctionDefinition:
    name: Token
    attribute: Attribute | None
    result: Token
    parameters: list[Declaration]
    body: Block


Definition = StructDefinition | FunctionDefinition
