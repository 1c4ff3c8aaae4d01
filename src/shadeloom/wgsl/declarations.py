"""Prints a whole module: directives, overrides, constants, structs, variables and functions, in that order."""

from __future__ import annotations

from typing import Final, final

from shadeloom.ir import ops
from shadeloom.ir.dependencies import Node, unseen_dependencies
from shadeloom.ir.module import Function, Inst, Module, Parameter, SpecOp, Stage, Variable
from shadeloom.ir.walk import instructions
from shadeloom.passes.padding_forms import Padding
from shadeloom.passes.stage_io import Wrapped
from shadeloom.text.names import Names
from shadeloom.text.printer import INDENT, indented
from shadeloom.text.statements import Body
from shadeloom.types.constants import Constant, uint_constant
from shadeloom.types.core import VOID, Space, Struct, Type, Value
from shadeloom.types.decorations import READONLY
from shadeloom.types.opaque import Texture
from shadeloom.wgsl.flow import may_derive_in_branches
from shadeloom.wgsl.interface import blends_two_sources, builtin_attributes, directives_of, member_attributes
from shadeloom.wgsl.overrides import sizes
from shadeloom.wgsl.printer import WgslPrinter
from shadeloom.wgsl.spellings import texture_name

_WIDEST_SIGNATURE: Final = 100


@final
class ModulePrinter:
    def __init__(self, module: Module, names: Names, wrapped: Wrapped, padding: Padding) -> None:
        self._module = module
        self._entry = module.entry_points[0]
        self._names = names
        self._wrapped = wrapped
        self._is_dual_source = blends_two_sources(wrapped)
        self._padding = padding
        self._printer = WgslPrinter(names)
        self._members = {(member.struct, member.index): member for member in wrapped.members}

    def text(self, bodies: dict[Function, Body], directives: list[str]) -> str:
        """`directives` are those that passes asked for."""
        overrides = self._overrides()
        self._name_structs(bodies)
        variables = [self._variable(variable) for variable in self._module.variables]
        functions = [self._function(function, body) for function, body in bodies.items()]
        structs = self._structs()
        constants = self._printer.constants
        head = "\n".join(dict.fromkeys(self._directives(directives)))
        parts = [head, "\n".join(overrides), *structs, *constants, "\n".join(variables)]
        return "\n\n".join([part for part in parts + functions if part]) + "\n"

    def _name_structs(self, bodies: dict[Function, Body]) -> None:
        """Before any local can take a name that one of them wants. A block is printed as its plain twin."""
        for variable in self._module.variables:
            block = variable.pointee
            if isinstance(block, Struct) and isinstance(block.plain, Struct) and block.is_block:
                self._names.pin(block.plain, self._names.of(block))
        values: list[Value] = [*self._module.variables, *bodies]
        for function in bodies:
            values += function.parameters
            values += [value for inst in instructions(function.body) for value in (inst, *inst.args)]
        seen: set[Node] = set()
        for value in values:
            for node in unseen_dependencies(value.type, seen):
                if isinstance(node, Struct):
                    assert isinstance(node.plain, Struct)
                    self._names.of(node.plain)

    def _directives(self, asked: list[str]) -> list[str]:
        lines = directives_of(self._wrapped) + (["enable f16;"] if self._printer.uses_f16 else []) + asked
        if self._entry.stage is Stage.FRAG and may_derive_in_branches(self._module):
            lines.append("diagnostic(off, derivative_uniformity);")
        return lines

    def _overrides(self) -> list[str]:
        printer = self._printer
        lines = [
            f"@id({each.id}) override {self._names.of(each)}: {printer.type_name(each.type)}"
            f" = {printer.constant(each.default)};"
            for each in self._module.spec_constants
        ]
        seen: set[Node] = set()
        for node in [node for size in sizes(self._module) for node in unseen_dependencies(size, seen)]:
            if isinstance(node, SpecOp):
                inst = Inst(node.op, node.type, node.args.copy(), node.literals, self._entry.function.pos)
                if node.op in (ops.SHL, ops.SHR) and isinstance(inst.args[1], Constant):
                    inst.args[1] = uint_constant(inst.args[1].integer)
                lines.append(f"override {self._names.of(node)} = {printer.instruction(inst)};")
        return lines

    def _structs(self) -> list[str]:
        """Those that were printed, each after the ones that it holds."""
        seen: set[Node] = set()
        nodes = [node for struct in list(self._printer.structs) for node in unseen_dependencies(struct, seen)]
        return [self._struct(node) for node in nodes if isinstance(node, Struct) and node.plain is node]

    def _struct(self, struct: Struct) -> str:
        lines: list[str] = []
        for index, field in enumerate(struct.fields):
            text = f"{self._names.field(struct, index)}: {self._printer.type_name(field.type)},"
            if member := self._members.get((struct, index)):
                text = f"{member_attributes(member, self._entry.stage, self._is_dual_source)} {text}"
            elif size := self._padding.stated_size(field):
                text = f"@size({size}) {text}"
            lines.append(text)
        return "\n".join([f"struct {self._names.of(struct)} {{", *indented(lines or ["unused: u32,"]), "}"])

    def _variable(self, variable: Variable) -> str:
        decorations, space, type = variable.decorations, variable.space, variable.pointee
        name = self._names.of(variable)
        spelled = texture_name(type, decorations.flags) if isinstance(type, Texture) else self._printer.type_name(type)
        if space is Space.PRIVATE and variable.initializer is not None:
            return f"var<private> {name}: {spelled} = {self._printer.expression(variable.initializer)};"
        if space is Space.PRIVATE or space is Space.WORKGROUP:  # both start as zeros
            return f"var<{space}> {name}: {spelled};"
        keyword = "var<uniform>" if space is Space.UNIFORM else "var"
        if space is Space.STORAGE:
            keyword = f"var<storage, {'read' if decorations.flags & READONLY else 'read_write'}>"
        return f"@group({decorations.set}) @binding({decorations.binding}) {keyword} {name}: {spelled};"

    def _function(self, function: Function, body: Body) -> str:
        scope = self._names.open_scope()
        parameters = [self._parameter(parameter) for parameter in function.parameters]
        lines = self._printer.function_body(function, body)
        self._names.close_scope(scope)
        start, end = f"fn {self._names.of(function)}(", f"){self._result(function.type)} {{"
        head = [start + ", ".join(parameters) + end]
        if len(head[0]) > _WIDEST_SIGNATURE:
            head = [start, *[f"{INDENT}{parameter}," for parameter in parameters], end]
        if function is self._entry.function:
            head.insert(0, self._stage_attributes())
        return "\n".join([*head, *lines, "}"])

    def _parameter(self, parameter: Parameter) -> str:
        text = f"{self._names.declare(parameter)}: {self._printer.type_name(parameter.type)}"
        decorations = self._wrapped.parameters.get(parameter)
        return text if decorations is None else f"{builtin_attributes(Space.INPUT, decorations)} {text}"

    def _result(self, type: Type) -> str:
        return "" if type is VOID else f" -> {self._printer.type_name(type)}"

    def _stage_attributes(self) -> str:
        if self._entry.stage is not Stage.COMP:
            return "@vertex" if self._entry.stage is Stage.VERT else "@fragment"
        axes = self._entry.workgroup_size
        is_mixed = len({axis.type for axis in axes if not isinstance(axis, Constant)}) > 1
        texts: list[str] = []
        for axis in axes:
            text = str(axis.integer) if isinstance(axis, Constant) else self._names.of(axis)
            texts.append(f"u32({text})" if is_mixed else text)
        while len(texts) > 1 and texts[-1] == "1":
            texts.pop()
        return f"@compute @workgroup_size({', '.join(texts)})"
