"""Prints expressions and statements as WGSL."""

from __future__ import annotations

from typing import Final, final

from shadeloom.ir import ops
from shadeloom.ir.module import Function, Inst, Parameter
from shadeloom.ir.op import CONVERGENT, READS
from shadeloom.ir.pointers import is_local_pointer, root_of
from shadeloom.ir.walk import instructions
from shadeloom.text.expression_printer import is_uniform
from shadeloom.text.inlining import is_inlined, logical_form, yielded
from shadeloom.text.literals import float_text, integer_text
from shadeloom.text.names import Names
from shadeloom.text.precedence import COMPARISON, Expr, call, number, prefix
from shadeloom.text.printer import INDENT, Printer, indented
from shadeloom.text.rules import Rules
from shadeloom.text.statements import Body, Declare, Loop, Statement, Switch
from shadeloom.types.constants import Constant, Number
from shadeloom.types.core import F16, Array, Kind, Pointer, Space, Struct, Type, Value, part_count
from shadeloom.types.opaque import SHADOW_SAMPLER, Texture
from shadeloom.wgsl.spellings import SPELLINGS, numeric_name, texture_name

_LONGEST_INLINE_CONSTANT: Final = 160


@final
class WgslRules(Rules):
    has_do_while = False
    has_continuing = True
    most_steps = 1

    def can_choose(self, inst: Inst) -> bool:
        """`select` evaluates both arms. Nothing traps in WGSL, but a call or a lookup may cost much."""
        arms = [each for region in inst.regions for each in instructions(region)]
        is_costly = any(each.op.effects & CONVERGENT or each.type.contains_opaque for each in arms)
        return inst.type.is_scalar_or_vector and not is_costly


@final
class WgslPrinter(Printer):
    """What it has printed may need `structs` and `constants` declared, and `f16` enabled."""

    def __init__(self, names: Names) -> None:
        super().__init__(names, SPELLINGS)
        self.structs: dict[Struct, None] = {}
        self.constants: list[str] = []
        self.uses_f16 = False
        self._changed: set[Value] = set()
        self._composites: dict[Constant, Expr] = {}

    # Types and constants.

    def type_name(self, type: Type) -> str:
        if isinstance(type, Pointer):
            pointee = self.type_name(type.pointee)
            return f"ptr<function, {pointee}>" if type.space is Space.FUNCTION else pointee
        type = type.plain
        if isinstance(type, Struct):
            self.structs[type] = None
            return self.names.of(type)
        if isinstance(type, Array):
            length = type.length if type.specialized is None else self.names.of(type.specialized)
            return f"array<{self.type_name(type.element)}{f', {length}' if length else ''}>"
        if isinstance(type, Texture):
            return texture_name(type, 0)
        if type.kind is Kind.SAMPLER:
            return "sampler_comparison" if type is SHADOW_SAMPLER else "sampler"
        self.uses_f16 = self.uses_f16 or type.scalar is F16
        return numeric_name(type)

    def constant(self, value: Constant) -> Expr:
        type = value.type
        if type.is_scalar:
            return self._literal(value.numbers[0], type)
        if type.is_vector:
            numbers = value.numbers[:1] if is_uniform(value) else value.numbers
            return call(self.type_name(type), [self._literal(each, type.scalar) for each in numbers])
        if type.is_matrix or value.is_null:
            columns = [self.constant(value.part(index)) for index in range(type.columns)]
            return call(self.type_name(type), columns)
        if value not in self._composites:
            self._composites[value] = self._composite(value)
        return self._composites[value]

    def _composite(self, value: Constant) -> Expr:
        """A long one is declared once and named."""
        type = self.type_name(value.type)
        items = [self.constant(value.part(index)) for index in range(part_count(value.type))]
        whole = call(type, items)
        if len(whole.text) <= _LONGEST_INLINE_CONSTANT:
            return whole
        name = self.names.fresh("TABLE")
        self.constants.append("\n".join([f"const {name} = {type}(", *[f"{INDENT}{item}," for item in items], ");"]))
        return Expr(name)

    def _literal(self, value: Number, type: Type) -> Expr:
        """Without a suffix, a number becomes an i32 or an f32 wherever nothing else decides."""
        if type.kind is Kind.BOOL:
            return Expr("true" if value else "false")
        if isinstance(value, int):
            return number(integer_text(value) + ("u" if type.kind is Kind.UINT else ""))
        self.uses_f16 = self.uses_f16 or type is F16
        return number(float_text(value, type.bit_size) + ("h" if type is F16 else ""))

    # Expressions.

    def named(self, value: Value) -> Expr:
        name = super().named(value)
        return prefix("*", name) if isinstance(value, Parameter) and is_local_pointer(value) else name

    def member(self, base: Expr, struct: Struct, index: int) -> Expr:
        assert isinstance(struct.plain, Struct)
        return super().member(base, struct.plain, index)

    def argument(self, value: Value) -> Expr:
        if not is_local_pointer(value):
            return self.expression(value)
        return Expr(self.names.of(value)) if isinstance(value, Parameter) else prefix("&", self.expression(value))

    def operands(self, inst: Inst) -> list[Expr]:
        factor = inst.args[2] if inst.op is ops.MIX else None
        if isinstance(factor, Inst) and factor.op is ops.SPLAT and is_inlined(factor):
            return _unambiguous([self.expression(arg) for arg in (*inst.args[:2], factor.args[0])])
        if inst.op is ops.SELECT:  # its operands are printed last first
            return _unambiguous(super().operands(inst)[::-1])[::-1]
        return _unambiguous(super().operands(inst))

    def operator(self, inst: Inst) -> str | None:
        if inst.type.is_vector and (inst.op is ops.AND or inst.op is ops.OR):
            return "&" if inst.op is ops.AND else "|"
        return super().operator(inst)

    def instruction(self, inst: Inst) -> Expr:
        if inst.op is ops.CALL:
            return call(self.names.of(inst.args[0]), _unambiguous([self.argument(arg) for arg in inst.args[1:]]))
        if inst.op is ops.IF and not logical_form(inst):
            if_true, if_false = yielded(inst, 0), yielded(inst, 1)
            return call("select", _unambiguous([self.expression(each) for each in (if_false, if_true, inst.args[0])]))
        return super().instruction(inst)

    # Statements.

    def function_body(self, function: Function, body: Body) -> list[str]:
        self._changed = _changed_variables(function)
        return self.block(body)

    def declare(self, statement: Declare) -> str:
        """A number or vector that never changes is a `let`. Not so a constant: naga would check its uses early."""
        inst, value = statement.inst, statement.initializer
        if value is None or inst in self._changed or not value.type.is_scalar_or_vector or not self._is_late(value):
            return super().declare(statement)
        return "let" + super().declare(statement).removeprefix("var")

    def _is_late(self, value: Value) -> bool:
        """Whether it surely is not known until the shader runs."""
        if not isinstance(value, Inst):
            return isinstance(value, Parameter)
        if value.op.effects & (READS | CONVERGENT) and value.op is not ops.IF:
            return True
        return any(self._is_late(arg) for arg in value.args if is_inlined(arg) or not isinstance(arg, Inst))

    def declaration(self, inst: Inst, type: Type, initializer: Expr | None, is_mutable: bool) -> str:
        start = f"{'var' if is_mutable else 'let'} {self.names.of(inst)}"
        return f"{start}: {self.type_name(type)}" if initializer is None else f"{start} = {initializer.text}"

    def loop(self, loop: Loop) -> list[str]:
        if loop.condition is not None or loop.steps:
            return super().loop(loop)
        scope = self.names.open_scope()
        lines = self._lines(loop.body)
        continuing = self._lines(loop.continuing)
        if loop.last_condition is not None:
            continuing.append(f"break if {self.negated(loop.last_condition)};")
        self.names.close_scope(scope)
        if continuing:
            lines += ["continuing {", *indented(continuing), "}"]
        return ["loop {", *indented(lines), "}"]

    def _lines(self, statements: list[Statement]) -> list[str]:
        return [line for statement in statements for line in self.statement(statement)]

    def switch(self, switch: Switch) -> list[str]:
        selector = switch.inst.args[0]
        lines: list[str] = []
        for region, statements in switch.cases:
            labels = [label.text for label in self.labels(region, selector.type)]
            head = "case " + ", ".join([*labels, "default"] if region.is_default else labels) if labels else "default"
            ends_in_break = statements and statements[-1].inst.op is ops.BREAK
            lines += [f"{head}: {{", *self.block(statements[:-1] if ends_in_break else statements), "}"]
        if not any(region.is_default for region, _ in switch.cases):
            lines.append("default: {}")
        return [f"switch ({self.expression(selector)}) {{", *indented(lines), "}"]


def _changed_variables(function: Function) -> set[Value]:
    """Those that are passed on, stored in part, or stored more than once."""
    stored: set[Value] = set()
    changed: set[Value] = set()
    for inst in instructions(function.body):
        if inst.op is ops.STORE and inst.args[0] not in stored and root_of(inst.args[0]) is inst.args[0]:
            stored.add(inst.args[0])
        elif inst.op is not ops.LOAD and inst.op is not ops.ACCESS:
            changed.update([root_of(arg) for arg in inst.args if is_local_pointer(arg)])
    return changed


def _unambiguous(arguments: list[Expr]) -> list[Expr]:
    """In `f(a < b, c > d)` WGSL sees the template `a<b, c>`, so the first comparison takes brackets."""
    last = max([index for index, each in enumerate(arguments) if " >" in each.text], default=0)
    return [
        Expr(f"({each})") if index < last and each.level <= COMPARISON and " < " in each.text else each
        for index, each in enumerate(arguments)
    ]
