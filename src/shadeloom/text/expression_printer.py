"""Prints values as expressions. A target says how it spells types, constants and ops; the rest is the same in all."""

from __future__ import annotations

import math
from abc import ABC, abstractmethod
from typing import Final

from shadeloom.ir import ops
from shadeloom.ir.builder import pointee_of
from shadeloom.ir.module import Inst
from shadeloom.ir.op import Op
from shadeloom.text.inlining import is_inlined, logical_form, yielded
from shadeloom.text.intrinsics import is_intrinsic, template
from shadeloom.text.names import Names
from shadeloom.text.precedence import Expr, binary, call, choice, prefix
from shadeloom.types.constants import Constant, Number, int_constant
from shadeloom.types.core import Struct, Type, Value, part_type

COMPONENT_LETTERS: Final = "xyzw"

_PREFIXES: Final = {ops.NEG: "-", ops.NOT: "!", ops.BIT_NOT: "~"}
_ARITHMETIC: Final = {ops.ADD: "+", ops.SUB: "-", ops.MUL: "*", ops.DIV: "/", ops.REM: "%"}
OPERATORS: Final = {
    **_PREFIXES,
    **_ARITHMETIC,
    ops.SCALE: "*",
    ops.MATMUL: "*",
    ops.AND: "&&",
    ops.OR: "||",
    ops.BIT_AND: "&",
    ops.BIT_OR: "|",
    ops.BIT_XOR: "^",
    ops.SHL: "<<",
    ops.SHR: ">>",
    ops.EQ: "==",
    ops.NE: "!=",
    ops.LT: "<",
    ops.LE: "<=",
    ops.GT: ">",
    ops.GE: ">=",
}

# What `instruction` spells with no help from a target, apart from operators.
_CONSTRUCTORS: Final = (ops.CONSTRUCT, ops.SPLAT, ops.CONVERT)
_PARTS: Final = (ops.ACCESS, ops.EXTRACT, ops.EXTRACT_DYNAMIC, ops.SWIZZLE)
STRUCTURAL_OPS: Final = frozenset([ops.LOAD, ops.COPY, ops.CALL, ops.IF, *_PARTS, *_CONSTRUCTORS])


class ExpressionPrinter(ABC):
    """`spellings` gives an op a function's name, or a template as `intrinsics` describes."""

    def __init__(self, names: Names, spellings: dict[Op, str]) -> None:
        self.names = names
        self.spellings = spellings

    @abstractmethod
    def type_name(self, type: Type) -> str: ...

    @abstractmethod
    def constant(self, value: Constant) -> Expr: ...

    def operator(self, inst: Inst) -> str | None:
        """The operator for this instruction. A target says None where the usual one means something else."""
        return None if inst.op in self.spellings else OPERATORS.get(inst.op)

    def named(self, value: Value) -> Expr:
        """A value with a name. For a pointer, this is what it points to."""
        return Expr(self.names.of(value))

    def argument(self, value: Value) -> Expr:
        """A value as it is passed to a function of the module."""
        return self.expression(value)

    def member(self, base: Expr, struct: Struct, index: int) -> Expr:
        return Expr(f"{base.primary}.{self.names.field(struct, index)}")

    def expression(self, value: Value) -> Expr:
        """Any value. For a pointer, this is what it points to."""
        if isinstance(value, Inst) and is_inlined(value):
            return self.instruction(value)
        return self.constant(value) if isinstance(value, Constant) else self.named(value)

    def operands(self, inst: Inst) -> list[Expr]:
        return [self.expression(arg) for arg in inst.args]

    def instruction(self, inst: Inst) -> Expr:
        """What an instruction computes. A target overrides this for the ops that no table can spell."""
        if inst.op is ops.LOAD:
            return self.expression(inst.args[0])
        if inst.op in _PARTS:
            return self._part_of(inst)
        symbol = self.operator(inst)
        if symbol is not None:
            if len(inst.args) == 1:
                return prefix(symbol, self.expression(inst.args[0]))
            left, right = self.binary_operands(inst)
            return binary(left, symbol, right)
        spelling = inst.op.name if is_intrinsic(inst.op) else self.spellings.get(inst.op)
        if spelling is None:
            return self._structural(inst)
        if not is_intrinsic(inst.op) and "{" not in spelling:
            return call(spelling, self.operands(inst))
        form = template(spelling)
        type = self.type_name(inst.type) if form.names_type else ""
        return form.fill(self.operands(inst), inst.literals, type)

    def binary_operands(self, inst: Inst) -> tuple[Expr, Expr]:
        """Arithmetic takes a scalar for a vector that holds it in every component: `v + 1.0`."""
        left, right = inst.args[0], inst.args[1]
        if inst.type.is_vector and inst.op in _ARITHMETIC:
            scalar = self._scalar_of(right)
            left, right = (left, scalar) if scalar is not None else (self._scalar_of(left) or left, right)
        return self.expression(left), self.expression(right)

    def _scalar_of(self, vector: Value) -> Value | None:
        if isinstance(vector, Constant):
            return vector.part(0) if is_uniform(vector) else None
        return vector.args[0] if isinstance(vector, Inst) and vector.op is ops.SPLAT and is_inlined(vector) else None

    def _part_of(self, inst: Inst) -> Expr:
        whole = inst.args[0]
        base = self.expression(whole)
        if inst.op is ops.SWIZZLE:
            return swizzle(base, inst.literals)
        if inst.op is ops.EXTRACT:
            return self.path(base, whole.type, [int_constant(index) for index in inst.literals])
        return self.path(base, pointee_of(whole) if inst.op is ops.ACCESS else whole.type, inst.args[1:])

    def _structural(self, inst: Inst) -> Expr:
        op, args = inst.op, inst.args
        if op is ops.COPY:
            return self.expression(args[0])
        if op is ops.CALL:
            return call(self.names.of(args[0]), [self.argument(arg) for arg in args[1:]])
        if op is ops.IF:
            return self._choice(inst)
        if op not in _CONSTRUCTORS:
            raise AssertionError(f"this target neither spells, lowers nor refuses '{op.name}'")
        return call(self.type_name(inst.type), self.operands(inst))

    def path(self, base: Expr, type: Type, indices: list[Value]) -> Expr:
        """A part of `base`, which has that type, at any depth."""
        for index in indices:
            base = self.part(base, type, index)
            type = indexed_type(type, index)
        return base

    def part(self, base: Expr, type: Type, index: Value) -> Expr:
        number = index.integer if isinstance(index, Constant) else -1
        if isinstance(type, Struct):
            return self.member(base, type, number)
        if type.is_vector and 0 <= number < type.rows <= len(COMPONENT_LETTERS):
            return Expr(f"{base.primary}.{COMPONENT_LETTERS[number]}")
        return Expr(f"{base.primary}[{str(number) if number >= 0 else self.expression(index).text}]")

    def _choice(self, inst: Inst) -> Expr:
        condition = self.expression(inst.args[0])
        if_true, if_false = yielded(inst, 0), yielded(inst, 1)
        symbol = logical_form(inst)
        if symbol:
            return binary(condition, symbol, self.expression(if_true if symbol == "&&" else if_false))
        return choice(condition, self.expression(if_true), self.expression(if_false))


def swizzle(base: Expr, components: tuple[int, ...]) -> Expr:
    return Expr(f"{base.primary}.{''.join([COMPONENT_LETTERS[component] for component in components])}")


def is_uniform(value: Constant) -> bool:
    """Whether all components are the same, down to the sign of a zero."""
    return len(value.numbers) > 0 and all(_is_same(number, value.numbers[0]) for number in value.numbers)


def _is_same(one: Number, other: Number) -> bool:
    if not isinstance(one, float) or not isinstance(other, float):
        return one == other
    if one == other:
        return math.copysign(1.0, one) == math.copysign(1.0, other)
    return math.isnan(one) and math.isnan(other)


def indexed_type(whole: Type, index: Value) -> Type:
    """What one index of an `access` leads to."""
    return part_type(whole, index.integer if isinstance(whole, Struct) and isinstance(index, Constant) else 0)
