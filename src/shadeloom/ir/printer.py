"""Writes the text form of a module, which keeps everything but source positions.

Structs, aggregate constants and specialised values are declared once, before their first use. A module need not be
valid to be printed, so that a broken pass can be looked into.
"""

from __future__ import annotations

from typing import Final, final

from shadeloom.ir import ops
from shadeloom.ir.dependencies import Node, forward_pointee, unseen_dependencies
from shadeloom.ir.module import EntryPoint, Function, Inst, Module, Region, SpecOp, Variable
from shadeloom.ir.op import Op
from shadeloom.ir.signatures import Mismatch, result_type
from shadeloom.ir.text.spelling import (
    FLAG_WORDS,
    FORMAT_VERSION,
    OPS_WITH_OPTIONS,
    OPTION_WORDS,
    REGION_WORDS,
    bit_words,
    decoration_numbers,
    decoration_words,
    spell_numbers,
    spell_string,
    spell_word,
)
from shadeloom.ir.walk import instructions
from shadeloom.types.constants import Constant, ForeignConstant
from shadeloom.types.core import (
    VOID,
    Array,
    CooperativeMatrix,
    ForeignType,
    Matrix,
    Pointer,
    Reference,
    Struct,
    Type,
    Value,
)
from shadeloom.types.decorations import UNSET, Decorations
from shadeloom.types.foreign import Foreign, Items
from shadeloom.types.opaque import Texture

# Indentation stops growing here, so that the text stays in line with the module's size.
_DEEPEST_INDENT: Final = 32


def print_module(module: Module) -> str:
    return _Printer().print(module)


@final
class _Names:
    """Makes names that differ: `%x`, `%x.1`, and without a hint `%0`, `%1`."""

    def __init__(self, sigil: str) -> None:
        self.sigil = sigil
        self.counts: dict[str, int] = {}

    def make(self, hint: str) -> str:
        count = self.counts.get(hint, 0)
        self.counts[hint] = count + 1
        if not hint:
            return f"{self.sigil}{count}"
        return self.sigil + spell_word(hint) + (f".{count}" if count else "")


@final
class _Printer:
    def __init__(self) -> None:
        self.declarations: list[str] = []
        self.code: list[str] = []
        self.names: dict[Node, str] = {}
        self.declared: set[Node] = set()
        self.global_names = _Names("@")
        self.struct_names = _Names("$")

    def print(self, module: Module) -> str:
        for function in module.functions:
            self.names[function] = self.global_names.make(function.name)
        for spec in module.spec_constants:
            self.names[spec] = self.global_names.make(spec.name)
            self.declarations.append(f"spec {self.names[spec]} = {spell_numbers(spec.default)} [id={spec.id}]")
        for variable in module.variables:
            self._variable(variable)
        for item in module.foreign:
            self.declarations.append(f"foreign {self._item(item)}")
        for function in module.functions:
            self._function(function)
        for entry in module.entry_points:
            self._entry_point(entry)
        gap = [""] if self.declarations else []
        return "\n".join(_header(module) + gap + self.declarations + self.code) + "\n"

    def _declare(self, root: Node) -> None:
        nodes = unseen_dependencies(root, self.declared)
        for node in nodes:
            if isinstance(node, Struct):
                self._struct(node)
            elif isinstance(node, Reference):
                name = self.names[node] = self.struct_names.make(node.name)
                self.declarations.append(f"reference {name}" if forward_pointee(node) else self._reference(node))
            elif isinstance(node, ForeignType):
                name = self.names[node] = self.struct_names.make(node.name)
                self.declarations.append(
                    f"foreign {name}{'' if forward_pointee(node) else self._flags(0, node.foreign)}"
                )
            elif isinstance(node, ForeignConstant):
                name = self.names[node] = self.global_names.make("")
                self.declarations.append(f"foreign {name}: {self._type(node.type)}{self._flags(0, node.foreign)}")
            elif isinstance(node, SpecOp):
                self.names[node] = self.global_names.make(node.name)
                self.declarations.append("spec " + self._operation(node, node.op, node.args, node.literals))
            elif isinstance(node, Constant) and not node.numbers:
                name = self.names[node] = self.global_names.make("")
                items = ", ".join([self._value(item) for item in node.items])
                self.declarations.append(f"const {name}: {self._type(node.type)} = " + "{" + items + "}")
        for node in nodes:
            if isinstance(node, ForeignType) and forward_pointee(node):
                self.declarations.append(f"foreign {self.names[node]}{self._flags(0, node.foreign)}")
            elif isinstance(node, Reference) and forward_pointee(node):
                self.declarations.append(self._reference(node))

    def _reference(self, reference: Reference) -> str:
        numbers = {"alignment": reference.alignment, "stride": reference.stride}
        rest = "".join([f", {word}={number}" for word, number in numbers.items() if number])
        return f"reference {self.names[reference]} to {self._type(reference.pointee)}{rest}"

    def _struct(self, struct: Struct) -> None:
        name = self.names[struct] = self.struct_names.make(struct.name)
        plain = "" if struct.plain is struct else f" layout_of {self._type(struct.plain)}"
        self.declarations.append(
            f"{'block' if struct.is_block else 'struct'} {name}{plain}{self._flags(0, struct.foreign)}" + " {"
        )
        for field in struct.fields:
            offset = "" if field.offset is None else f" at {field.offset}"
            rest = self._decorations(field.decorations) + self._initializer(field.default)
            self.declarations.append(f"  {spell_word(field.name)}: {self._type(field.type)}{offset}{rest}")
        self.declarations.append("}")

    def _variable(self, variable: Variable) -> None:
        name = self.names[variable] = self.global_names.make(variable.name)
        type = self._type(variable.pointee)
        rest = self._decorations(variable.decorations) + self._initializer(variable.initializer)
        self.declarations.append(f"{variable.space} {name}: {type}{rest}")

    def _initializer(self, value: Value | None) -> str:
        return "" if value is None else f" = {self._value(value)}"

    def _type(self, type: Type) -> str:
        if isinstance(type, CooperativeMatrix):
            shape = [str(size) if isinstance(size, int) else self._value(size) for size in type.shape]
            return f"coopmat<{type.element.name}, {', '.join(shape)}>"
        if isinstance(type, Struct | Reference | ForeignType):
            self._declare(type)
            return self.names[type]
        if isinstance(type, Pointer):
            return f"ptr<{type.space}, {self._type(type.pointee)}>"
        if isinstance(type, Array):
            parts = [self._type(type.element)]
            if type.length:
                parts.append(str(type.length) if type.specialized is None else self._value(type.specialized))
            if type.stride:
                parts.append(f"stride={type.stride}")
            return f"array<{', '.join(parts)}>"
        if isinstance(type, Matrix) and (type.stride or type.row_major):
            return f"{type.name}<stride={type.stride}{', row_major' if type.row_major else ''}>"
        if isinstance(type, Texture) and type.format:
            return f"{type.name}<{spell_word(type.format)}>"
        return type.name

    def _value(self, value: Value) -> str:
        if isinstance(value, Constant) and value.numbers:
            return spell_numbers(value)
        if value not in self.names:
            self._declare(value)
        return self.names.get(value, "<undeclared>")

    def _values(self, values: list[Value]) -> str:
        return ", ".join([self._value(value) for value in values])

    def _function(self, function: Function) -> None:
        self._name_locals(function)
        parameters = [
            f"{self.names[p]}: {self._type(p.type)}{self._flags(p.flags, p.foreign)}" for p in function.parameters
        ]
        result = "" if function.type is VOID else f" -> {self._type(function.type)}"
        flags = self._flags(function.flags, function.foreign)
        self.code.append("")
        self.code.append(f"fn {self.names[function]}({', '.join(parameters)}){result}{flags}")
        self._region(function.body, "", 0)

    def _name_locals(self, function: Function) -> None:
        names = _Names("%")
        for parameter in function.parameters:
            self.names[parameter] = names.make(parameter.name)
        insts = instructions(function.body)
        targets = {inst.target for inst in insts}
        for inst in insts:
            if inst.type is not VOID or inst.name or inst in targets:
                self.names[inst] = names.make(inst.name)

    def _region(self, region: Region, word: str, depth: int) -> None:
        """It opens at the end of the last line."""
        self.code[-1] += f" {word} " + "{" if word else " {"
        for inst in region.insts:
            self._line(depth + 1, self._instruction(inst) + self._flags(inst.flags, inst.foreign))
            if inst.op is ops.SWITCH:
                self._cases(inst, depth + 1)
                continue
            for inner_word, inner in zip(REGION_WORDS.get(inst.op, []), inst.regions, strict=False):
                if inner.insts or inner_word == "" or inner_word == "body":
                    self._region(inner, inner_word, depth + 1)
        self._line(depth, "}")

    def _cases(self, switch: Inst, depth: int) -> None:
        self.code[-1] += " {"
        for region in switch.regions:
            labels = [str(label) for label in region.labels] + (["default"] if region.is_default else [])
            self._line(depth + 1, "case")
            self._region(region, ", ".join(labels), depth + 1)
        self._line(depth, "}")

    def _line(self, depth: int, text: str) -> None:
        self.code.append("  " * min(depth, _DEEPEST_INDENT) + text)

    def _instruction(self, inst: Inst) -> str:
        type = inst.type
        if inst.op is ops.VAR and isinstance(type, Pointer):
            return f"{self.names[inst]} = var {self._type(type.pointee)}"
        text = self._operation(inst, inst.op, inst.args, inst.literals)
        return text if inst.target is None else f"{text} {self._value(inst.target)}"

    def _operation(self, result: Value, op: Op, args: list[Value], literals: tuple[int, ...]) -> str:
        operands = [self._value(arg) for arg in args] + _literals(op, literals)
        text = f"{op.name} {', '.join(operands)}" if operands else op.name
        if result not in self.names:
            return text
        if _implied_type(op, args, literals) is result.type:
            return f"{self.names[result]} = {text}"
        return f"{self.names[result]}: {self._type(result.type)} = {text}"

    def _entry_point(self, entry: EntryPoint) -> None:
        lines: list[str] = []
        if entry.interface:
            lines.append(f"  interface {self._values(list(entry.interface))}")
        if entry.resources:
            lines.append(f"  resources {self._values(list(entry.resources))}")
        if entry.workgroup_size:
            lines.append(f"  workgroup_size {self._values(entry.workgroup_size)}")
        for mode, numbers in entry.modes.items():
            lines.append(f"  mode {spell_word(mode)} {', '.join([str(number) for number in numbers])}".rstrip())
        lines += [f"  foreign {self._item(item)}" for item in entry.foreign]
        head = f"entry {entry.stage} {spell_word(entry.name)} = {self._value(entry.function)}"
        self.code.extend(["", head + " {", *lines, "}"] if lines else ["", head])

    def _flags(self, flags: int, foreign: Items) -> str:
        return _brackets(bit_words(flags, FLAG_WORDS) + [self._item(item) for item in foreign])

    def _decorations(self, decorations: Decorations) -> str:
        words = [f"{word}={spell_word(text)}" for word, text in decoration_words(decorations).items() if text]
        words += [f"subroutine={spell_word(name)}({index})" for name, index in decorations.subroutines]
        words += [f"{word}={number}" for word, number in decoration_numbers(decorations).items() if number != UNSET]
        words += bit_words(decorations.flags, FLAG_WORDS)
        return _brackets(words + [self._item(item) for item in decorations.foreign])

    def _item(self, item: Foreign) -> str:
        return f"{spell_word(item.name)}({', '.join([self._item_operand(operand) for operand in item.operands])})"

    def _item_operand(self, operand: object) -> str:
        if isinstance(operand, Type):
            return f"type {self._type(operand)}"
        if isinstance(operand, Value):
            return self._value(operand)
        if isinstance(operand, str):
            return spell_string(operand)
        return "_" if operand is None else f"#{operand}"


def _header(module: Module) -> list[str]:
    lines = [f"shadeloom-ir {FORMAT_VERSION}"]
    if module.language or module.version != UNSET:
        version = "" if module.version == UNSET else f" {module.version} {module.profile}".rstrip()
        lines.append(f"source {spell_word(module.language)}{version}")
    if module.spirv_version != UNSET:
        lines.append(f"spirv {module.spirv_version}")
    if module.opengl_bindings:
        lines.append("opengl_bindings")
    return lines


def _implied_type(op: Op, args: list[Value], literals: tuple[int, ...]) -> Type | None:
    try:
        return result_type(op, args, literals, None)
    except Mismatch:
        return None


def _literals(op: Op, literals: tuple[int, ...]) -> list[str]:
    if op is ops.DEBUG_PRINTF:
        return ["#" + spell_string(bytes(literals).decode("utf-8", "replace"))]
    if op in OPS_WITH_OPTIONS and any(literals):
        return ["#" + "|".join(bit_words(literal, OPTION_WORDS)) for literal in literals]
    return [f"#{literal}" for literal in literals]


def _brackets(words: list[str]) -> str:
    return f" [{', '.join(words)}]" if words else ""
