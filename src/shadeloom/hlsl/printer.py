"""Prints functions.

HLSL has no expression that makes an array or a struct, only a list in braces after a declaration. Elsewhere a constant
one gets a `static const`, and any other a function that makes it. Those, and the structs themselves, are declared on
first use, which is an order that the compilers accept. Locals start as zeros, since both refuse some reads of what
they cannot prove to be set.
"""

from __future__ import annotations

from typing import Final, final

from shadeloom.hlsl.arithmetic import SPELLINGS
from shadeloom.hlsl.literals import cast, literal
from shadeloom.hlsl.packing import Member, Packing
from shadeloom.hlsl.specialized import restate
from shadeloom.hlsl.type_names import builtin_type_name
from shadeloom.ir import ops
from shadeloom.ir.module import DONT_UNROLL, Inst, SpecOp
from shadeloom.text.inlining import is_inlined, mark_as_inlined, yielded
from shadeloom.text.names import Names
from shadeloom.text.precedence import PREFIX, Expr, binary, call, choice
from shadeloom.text.printer import INDENT, Printer
from shadeloom.text.statements import Declare, Let, Loop, Statement
from shadeloom.types.constants import Constant, zero
from shadeloom.types.core import (
    HAS_RAY_QUERY,
    I32,
    Array,
    Pointer,
    Struct,
    Type,
    Value,
    part_count,
    part_type,
    without_arrays,
)
from shadeloom.types.decorations import PRECISE

_SPELLINGS: Final = SPELLINGS | {ops.QUANTIZE_HALF: "f16tof32(f32tof16({0}))"}  # that of specialisation constants


@final
class HlslPrinter(Printer):
    """`supporting` collects the declarations that the printed code needs before it, each as its lines."""

    def __init__(self, names: Names, packing: Packing) -> None:
        super().__init__(names, _SPELLINGS)
        self.supporting: list[list[str]] = []
        self.declared: set[Type] = set()
        self.packing = packing
        self._aliases: dict[Type, str] = {}
        self._makers: dict[Type, str] = {}
        self._constants: dict[Value | tuple[Type, str], str] = {}

    # Types.

    def type_name(self, type: Type) -> str:
        """An array's is a `typedef`."""
        type = type.plain
        if isinstance(type, Struct):
            if type not in self.declared:
                self.declared.add(type)
                self.supporting.append(self._struct(type))
            return self.names.of(type)
        if isinstance(type, Array):
            if type not in self._aliases:
                name = self._aliases[type] = self.names.fresh(self.type_name(without_arrays(type)) + "_array")
                self.supporting.append([f"typedef {self.declarator(type, name)};"])
            return self._aliases[type]
        return builtin_type_name(type)

    def declarator(self, type: Type, name: str) -> str:
        return f"{self.type_name(without_arrays(type))} {name}{self.lengths(type)}"

    def lengths(self, type: Type) -> str:
        if not isinstance(type, Array):
            return ""
        length = str(type.length or "") if type.specialized is None else self.expression(type.specialized).text
        return f"[{length}]{self.lengths(type.element)}"

    def _members(self, struct: Struct) -> list[Member]:
        return self.packing.members.get(struct) or [Member("", []) for _ in struct.fields]

    def _struct(self, struct: Struct) -> list[str]:
        names = [self.names.field(struct, index) for index in range(len(struct.fields))]
        stem = "padding"
        while any(name.startswith(stem) for name in names):
            stem = "x" + stem
        lines: list[str] = []
        for index, member in enumerate(self._members(struct)):
            for padding in member.padding:
                lines.append(f"{INDENT}{self.declarator(padding, f'{stem}{len(lines)}')};")
            declared = self.declarator(struct.fields[index].type, names[index])
            lines.append(f"{INDENT}{member.order} {declared};" if member.order else f"{INDENT}{declared};")
        return [f"struct {self.names.of(struct)} {{", *lines, "};"]

    # Values.

    def constant(self, value: Constant) -> Expr:
        if value.type.components:
            return literal(value)
        if value.is_null:
            return Expr(self._zeros(value.type), PREFIX)
        key = (value.type, self.initializer(value))
        if key not in self._constants:
            self._constants[key] = self._static_const(value.type, self.names.fresh("constants"), key[1])
        return Expr(self._constants[key])

    def member(self, base: Expr, struct: Struct, index: int) -> Expr:
        if struct in self.packing.loose:
            return Expr(self.names.field(struct, index))
        return super().member(base, struct, index)

    def named(self, value: Value) -> Expr:
        if not isinstance(value, SpecOp):
            return super().named(value)
        if value not in self._constants:
            self._declare_specialized(value)
        return Expr(self._constants[value])

    def _declare_specialized(self, root: SpecOp) -> None:
        """Operands first. A chain of them can be of any length, so this does not recurse along it."""
        pending = [root]
        while pending:
            value = pending[-1]
            missing = [arg for arg in value.args if isinstance(arg, SpecOp) and arg not in self._constants]
            pending.extend(missing)
            if not missing and pending.pop() not in self._constants:
                restated = restate(value)
                if restated is value:
                    restated = Inst(value.op, value.type, value.args, value.literals, -1)
                    mark_as_inlined(restated)
                self._constants[value] = self._static_const(
                    value.type, self.names.of(value), self.initializer(restated)
                )

    def _static_const(self, type: Type, name: str, initializer: str) -> str:
        self.supporting.append([f"static const {self.declarator(type, name)} = {initializer};"])
        return name

    def _zeros(self, type: Type) -> str:
        return f"({self.type_name(without_arrays(type))}{self.lengths(type)})0"

    def initializer(self, value: Value) -> str:
        """What follows the `=` of a declaration."""
        if not value.type.components:
            if isinstance(value, Constant) and not value.is_null:
                return self._list(value.type, [self.initializer(item) for item in value.items])
            if isinstance(value, Inst) and value.op is ops.CONSTRUCT and is_inlined(value):
                return self._list(value.type, [self.initializer(arg) for arg in value.args])
        return self.expression(value).text

    def _list(self, type: Type, parts: list[str]) -> str:
        if isinstance(type, Struct):
            pairs = zip(self._members(type), parts, strict=True)
            parts = [text for member, part in pairs for text in (*map(self._zeros, member.padding), part)]
        return f"{{ {', '.join(parts)} }}"

    def _maker(self, type: Type) -> str:
        """The function that makes an array or a struct of its parts."""
        if type not in self._makers:
            result = self.type_name(type)
            self._makers[type] = self.names.fresh(f"make_{result}")
            hints = [field.name or "member" for field in type.fields] if isinstance(type, Struct) else []
            scope = self.names.open_scope()
            parts = [self._local(hint) for hint in hints or ["item"] * part_count(type)]
            whole = self._local("result")
            self.names.close_scope(scope)
            parameters = [self.declarator(part_type(type, index), part) for index, part in enumerate(parts)]
            head = f"{result} {self._makers[type]}({', '.join(parameters)}) {{"
            body = [f"{result} {whole} = {self._list(type, parts)};", f"return {whole};"]
            self.supporting.append([head, *[INDENT + line for line in body], "}"])
        return self._makers[type]

    def _local(self, hint: str) -> str:
        local = Inst(ops.VAR, I32, [], (), -1)
        local.name = hint
        return self.names.declare(local)

    def operator(self, inst: Inst) -> str | None:
        return None if _is_on_bool_vectors(inst) else super().operator(inst)

    def binary_operands(self, inst: Inst) -> tuple[Expr, Expr]:
        left, right = super().binary_operands(inst)
        return self._typed(inst.args[0]) if inst.op is ops.SHL or inst.op is ops.SHR else left, right

    def instruction(self, inst: Inst) -> Expr:
        op, args = inst.op, inst.args
        if op is ops.SPLAT:
            return cast(self.type_name(inst.type), self.expression(args[0]))
        if op is ops.CONSTRUCT and not inst.type.components:
            return call(self._maker(inst.type), self.operands(inst))
        if _is_on_bool_vectors(inst):
            left, right = self.operands(inst)
            return call(self.type_name(inst.type), [binary(left, "&" if op is ops.AND else "|", right)])
        if op is ops.SELECT or (op is ops.IF and inst.type is I32):
            arms = args[1:] if op is ops.SELECT else [yielded(inst, 0), yielded(inst, 1)]
            first = self._typed(arms[0]) if isinstance(arms[1], Constant) else self.expression(arms[0])
            return choice(self.expression(args[0]), first, self.expression(arms[1]))
        return super().instruction(inst)

    def _typed(self, value: Value) -> Expr:
        """An int literal has no width until it meets a typed operand. DXC shifts one, or chooses one, in 64 bits."""
        text = self.expression(value)
        return call("int", [text]) if isinstance(value, Constant) and value.type is I32 else text

    # Statements.

    def selector(self, value: Value) -> Expr:
        return self._typed(value)

    def statement(self, statement: Statement) -> list[str]:
        inst = statement.inst
        if isinstance(statement, Let) and inst.op is ops.CONSTRUCT and not inst.type.components:
            parts = self._list(inst.type, [self.initializer(arg) for arg in inst.args])
            return [f"{self.declarator(inst.type, self.names.declare(inst))} = {parts};"]
        if isinstance(statement, Loop):  # before HLSL 2021, a counter lives on after its loop
            return self.hints(inst) + self.loop(statement)
        return super().statement(statement)

    def declare(self, statement: Declare) -> str:
        inst = statement.inst
        type = inst.type.pointee if isinstance(inst.type, Pointer) else inst.type
        if type.contents & HAS_RAY_QUERY:
            return self.declarator(type, self.names.declare(inst))
        if statement.initializer is not None:
            value = self.initializer(statement.initializer)
        else:
            value = self.expression(zero(type.scalar if type.components else type)).text
        self.names.declare(inst)
        return self.declaration(inst, type, Expr(value), True)

    def declaration(self, inst: Inst, type: Type, initializer: Expr | None, is_mutable: bool) -> str:
        assert initializer is not None
        qualifier = "precise " if inst.flags & PRECISE else ""
        return f"{qualifier}{self.declarator(type, self.names.of(inst))} = {initializer.text}"

    def hints(self, inst: Inst) -> list[str]:
        """The IR's other hints are dropped: where a compiler cannot obey its attribute, it fails."""
        return ["[loop]"] if inst.op is ops.LOOP and inst.flags & DONT_UNROLL else []


def _is_on_bool_vectors(inst: Inst) -> bool:
    return (inst.op is ops.AND or inst.op is ops.OR) and inst.type.is_vector
