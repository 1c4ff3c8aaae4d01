"""Prints a whole module: its structs, its constants, and its functions with the variables that they are handed."""

from __future__ import annotations

from typing import Final, final

from shadeloom.ir.builder import pointee_of
from shadeloom.ir.module import EntryPoint, Function, Parameter, SpecConstant, Stage, Variable, default_of
from shadeloom.msl.printer import TABLE_MEMBER, MslPrinter
from shadeloom.msl.refusals import STAGE_KEYWORDS
from shadeloom.msl.stages import Interface, perspective
from shadeloom.msl.usage import BUFFERS, Usage
from shadeloom.passes.stage_io.members import Member
from shadeloom.reflect.written import Slot
from shadeloom.text.printer import INDENT, indented
from shadeloom.text.statements import Body
from shadeloom.types.core import Array, Pointer, Space, Struct, Type, Value, without_arrays

_WIDTH: Final = 100  # past which each parameter gets a line


@final
class Bindings:
    """How the entry point gets its resources. `access` is for written images; `volatile` has buffers."""

    def __init__(
        self, slots: dict[Variable, Slot], tables: set[Variable], access: dict[Value, str], volatile: set[Value]
    ) -> None:
        self.slots = slots
        self.tables = tables
        self.access = access
        self.volatile = volatile


@final
class Declarations:
    def __init__(
        self, entry: EntryPoint, printer: MslPrinter, usage: Usage, interface: Interface, bindings: Bindings
    ) -> None:
        self._entry = entry
        self._printer = printer
        self._names = printer.names
        self._types = printer.types
        self._usage = usage
        self._interface = interface
        self._bindings = bindings
        self._table_entries: dict[Value, Struct] = {}

    def text(self, bodies: dict[Function, Body], version: str) -> str:
        for variable in self._usage.needs[self._entry.function]:
            self._types.of(without_arrays(variable.pointee))
            if variable in self._bindings.tables:
                self._define_table_entry(variable)
        for members in self._interface.wrapped.by_struct():
            self._define_stage_struct(members)
        constants = [self._function_constants(), [self._constant(each) for each in self._usage.constants]]
        functions = [self._function(function, body) for function, body in bodies.items()]
        head = [f"// Metal Shading Language {version}", "#include <metal_stdlib>", "", "using namespace metal;"]
        paragraphs = [head, *self._types.definitions.values(), *constants, *functions]
        return "\n\n".join(["\n".join(lines) for lines in paragraphs if lines]) + "\n"

    def _define_table_entry(self, table: Variable) -> None:
        """Only a struct can hold a resource in a buffer."""
        type = self._handle_type(table, without_arrays(table.pointee))
        if table.space in BUFFERS:
            type = f"{self._space(table)} {type}*"
        entry = self._table_entries[table] = Struct(f"{self._names.of(table)}_Entry", [])
        self._types.define(entry, [f"{type} {TABLE_MEMBER};"])

    def _define_stage_struct(self, members: list[Member]) -> None:
        struct = members[0].struct
        lines: list[str] = []
        for member in members:
            type, length = self._types.of(member.type), ""
            is_interpolant = member.space is Space.INPUT and member.index in self._interface.interpolants
            if is_interpolant:
                type = f"interpolant<{type}, interpolation::{perspective(member.decorations.flags)}>"
            if member.decorations.builtin == "ClipDistance":
                length = f" [{sum(each.variable is member.variable for each in members)}]"
            attributes = self._interface.attributes(member.space, member.type, member.decorations, is_interpolant)
            if member.part == 0:
                lines.append(f"{type} {self._types.field(struct, member.index)} [[{attributes}]]{length};")
        self._types.define(struct, lines)

    def _function_constants(self) -> list[str]:
        """A function constant has no default, so a second constant chooses. Several can share an index."""
        lines: list[str] = []
        given: dict[int, str] = {}
        for constant in self._usage.spec_constants:
            name, type = self._names.of(constant), self._types.of(constant.type)
            if constant.id not in given:
                given[constant.id] = self._names.fresh(f"{name}_given")
                lines.append(f"constant {type} {given[constant.id]} [[function_constant({constant.id})]];")
            value, default = given[constant.id], self._printer.constant(constant.default)
            lines.append(f"constant {type} {name} = is_function_constant_defined({value}) ? {value} : {default};")
        return lines

    def _constant(self, variable: Variable) -> str:
        return f"constant {self._local(variable)}"

    def _local(self, variable: Variable) -> str:
        value = None if variable.initializer is None else self._printer.expression(variable.initializer)
        return self._printer.initialized(variable.pointee, self._names.of(variable), value) + ";"

    def _function(self, function: Function, body: Body) -> list[str]:
        head = f"{self._types.of(function.type)} {self._names.of(function)}"
        before: list[str] = []
        start: list[str] = []
        scope = self._names.open_scope()
        if function is self._entry.function:
            head = f"{STAGE_KEYWORDS[self._entry.stage]} {head}"
            before = self._before_entry()
            parameters = [self._stage_parameter(parameter) for parameter in function.parameters]
            for variable in self._usage.needs[function]:
                self._receive(variable, parameters, start)
        else:
            parameters = [self._parameter(each, self._names.declare(each)) for each in function.parameters]
            parameters += [self._parameter(each, self._names.of(each)) for each in self._usage.needs[function]]
        lines = indented(start) + self._printer.block(body)
        self._names.close_scope(scope)
        signature = f"{head}({', '.join(parameters)}) {{"
        if len(signature) > _WIDTH:
            signature = f"{head}(\n{INDENT}" + f",\n{INDENT}".join(parameters) + "\n) {"
        return [*before, signature, *lines, "}"]

    def _before_entry(self) -> list[str]:
        if self._entry.stage is Stage.COMP:
            return [f"// Threads per threadgroup: {', '.join(map(_describe_size, self._entry.workgroup_size))}"]
        return ["[[early_fragment_tests]]"] if "EarlyFragmentTests" in self._entry.modes else []

    def _stage_parameter(self, parameter: Parameter) -> str:
        decorations = self._interface.wrapped.parameters.get(parameter)
        attributes = self._interface.attributes(Space.INPUT, parameter.type, decorations) if decorations else "stage_in"
        return f"{self._types.of(parameter.type)} {self._names.declare(parameter)} [[{attributes}]]"

    def _receive(self, variable: Variable, parameters: list[str], start: list[str]) -> None:
        """Add a variable to the parameters of the entry point, or to its first lines."""
        name, type = self._names.of(variable), variable.pointee
        slot = self._bindings.slots.get(variable)
        if slot is None:
            start.append(("threadgroup " if variable.space is Space.WORKGROUP else "") + self._local(variable))
        elif variable in self._table_entries:
            parameters.append(f"{self._parameter(variable, name)} [[buffer({slot.binding})]]")
        elif variable.space is Space.LOOSE:
            parameters.append(f"{self._handle_type(variable, type)} {name} [[{slot.kind}({slot.binding})]]")
        elif isinstance(type, Array):
            pointer = f"{self._space(variable)} {self._types.of(type.element)}*"
            elements = [self._names.fresh(f"{name}_{index}") for index in range(type.length)]
            parameters += [f"{pointer} {each} [[buffer({slot.binding + i})]]" for i, each in enumerate(elements)]
            start.append(f"{pointer} {name}[] = {{{', '.join(elements)}}};")
        else:
            parameters.append(f"{self._parameter(variable, name)} [[buffer({slot.binding})]]")

    def _parameter(self, value: Value, name: str) -> str:
        if not isinstance(value.type, Pointer):
            return self._types.declarator(value.type, name)
        if value in self._table_entries:
            return f"const device {self._names.of(self._table_entries[value])}* {name}"
        type = pointee_of(value)
        if type.contains_opaque:
            handle = self._handle_type(value, type)
            return f"thread const {handle}& {name}" if isinstance(type, Array) else f"{handle} {name}"
        if value.type.space in BUFFERS and isinstance(type, Array):
            return f"{self._space(value)} {self._types.of(type.element)}* thread* {name}"
        return f"{self._space(value)} {self._types.declarator(type, name, '&')}"

    def _handle_type(self, value: Value, type: Type) -> str:
        return self._types.of(type, self._bindings.access.get(value, ""))

    def _space(self, value: Value) -> str:
        assert isinstance(value.type, Pointer)
        space = value.type.space
        if space is Space.STORAGE:
            volatile = "volatile " if value in self._bindings.volatile else ""
            return f"{'' if value in self._usage.written else 'const '}{volatile}device"
        return "constant" if space in BUFFERS else "threadgroup" if space is Space.WORKGROUP else "thread"


def _describe_size(size: Value) -> str:
    default = default_of(size)
    assert default is not None
    return (
        f"{default.integer} (or function constant {size.id})"
        if isinstance(size, SpecConstant)
        else str(default.integer)
    )
