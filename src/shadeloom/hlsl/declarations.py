"""Prints a whole shader: its resources, the structs of its signatures, and the heads of its functions."""

from __future__ import annotations

from typing import Final, final

from shadeloom.hlsl.heads import Heads
from shadeloom.hlsl.interface import STREAM, input_primitive
from shadeloom.hlsl.models import Model
from shadeloom.hlsl.packing import matrix_order, offset_of, packoffset
from shadeloom.hlsl.printer import HlslPrinter
from shadeloom.hlsl.refusals import STAGE_PROFILES
from shadeloom.hlsl.registers import spell_register
from shadeloom.hlsl.semantics import located_semantic, qualifiers, semantic, signature
from shadeloom.ir import ops
from shadeloom.ir.module import WORKGROUP_STAGES, Function, Module, Parameter, SpecConstant, Stage, Variable
from shadeloom.passes.stage_io.members import Member
from shadeloom.passes.stage_io.uses import find_uses
from shadeloom.passes.stage_io.wrap import Wrapped
from shadeloom.reflect.written import Slot
from shadeloom.text.printer import indented
from shadeloom.text.statements import Body
from shadeloom.types.constants import Constant, zero
from shadeloom.types.core import HAS_RAY_QUERY, Array, Kind, Pointer, Space, Struct, Value, without_arrays
from shadeloom.types.decorations import COHERENT, PRECISE, UNSET, VOLATILE

_STREAMS: Final = {"OutputLineStrip": "LineStream", "OutputTriangleStrip": "TriangleStream"}


@final
class Shader:
    def __init__(self, module: Module, model: Model, wrapped: Wrapped, heads: Heads, printer: HlslPrinter) -> None:
        self.module = module
        self.model = model
        self.wrapped = wrapped
        self.heads = heads
        self.printer = printer
        self.names = printer.names
        self.entry = module.entry_points[0]
        self.parts: list[list[str]] = []

    def print(self, slots: dict[Variable, Slot], bodies: dict[Function, Body]) -> str:
        for macro, default in self.heads.macros.items():
            self._add(_default_macro(macro, default))
        for constant in self.module.spec_constants:
            self._add(self._spec_constant(constant))
        for variable in self.module.variables:
            if variable in slots:
                self._add(self._resource(variable, slots[variable]))
        others = [variable for variable in self.module.variables if variable not in slots]
        for variable, uses in find_uses(self.module, others).items():
            self._add([self._global(variable, any(use.inst.op is not ops.LOAD for use in uses))])
        for members in self.wrapped.by_struct():
            self._add(self._signature(members))
        for function, body in bodies.items():
            scope = self.names.open_scope()
            self._add([*self._head(function), *self.printer.block(body), "}"])
            self.names.close_scope(scope)
        return self._header() + _joined(self.parts)

    def _add(self, lines: list[str]) -> None:
        self.parts.extend(self.printer.supporting)
        self.parts.append(lines)
        self.printer.supporting.clear()

    def _header(self) -> str:
        profile = f"{STAGE_PROFILES[self.entry.stage]}_{self.model.number // 10}_{self.model.number % 10}"
        flags = ", with -enable-16bit-types" if self.model.has_16_bit_types else ""
        return f"// Profile {profile}, entry point {self.names.of(self.entry.function)}{flags}\n"

    def _spec_constant(self, constant: SpecConstant) -> list[str]:
        declared = f"static const {self.printer.declarator(constant.type, self.names.of(constant))}"
        default = self.printer.constant(constant.default)
        if constant.id == UNSET:
            return [f"{declared} = {default};"]
        macro = f"SPEC_CONSTANT_{constant.id}"
        return [*_default_macro(macro, default.text), f"{declared} = {macro};"]

    def _resource(self, variable: Variable, slot: Slot) -> list[str]:
        name, type = self.names.of(variable), variable.pointee
        element = without_arrays(type)
        if slot.kind != "b":
            is_writable = slot.kind == "u"
            buffer = "RWByteAddressBuffer" if is_writable else "ByteAddressBuffer"
            spelled = buffer if variable.space is Space.STORAGE else self.printer.type_name(element)
            spelled = _coherence(variable.decorations.flags if is_writable else 0) + spelled
        elif isinstance(type, Struct) and type in self.printer.packing.loose:
            return [f"cbuffer {name} : {spell_register(slot)} {{", *indented(self._loose_members(type)), "};"]
        elif self.model.has_spaces:
            spelled = f"ConstantBuffer<{self.printer.type_name(element)}>"
        else:
            member = self.printer.declarator(type, name)
            return [f"cbuffer {name} : {spell_register(slot)} {{", *indented([f"{member};"]), "};"]
        return [f"{spelled} {name}{self.printer.lengths(type)} : {spell_register(slot)};"]

    def _loose_members(self, block: Struct) -> list[str]:
        lines: list[str] = []
        for index, field in sorted(enumerate(block.fields), key=lambda pair: offset_of(pair[1])):
            declared = self.printer.declarator(field.type, self.names.field(block, index))
            lines.append(f"{matrix_order(field.type)} {declared} : {packoffset(offset_of(field))};".lstrip())
        return lines

    def _global(self, variable: Variable, is_written: bool) -> str:
        declared = self.printer.declarator(variable.pointee, self.names.of(variable))
        if variable.space is Space.WORKGROUP:
            return f"groupshared {declared};"
        qualifier = "precise " if variable.decorations.flags & PRECISE else ""
        value = variable.initializer
        if value is None and isinstance(variable.pointee, Struct):
            value = zero(variable.pointee)  # without one, copying it can send DXC into an endless loop
        if value is None:
            return f"static {qualifier}{declared};"
        return f"static {qualifier if is_written else 'const '}{declared} = {self.printer.initializer(value)};"

    def _signature(self, members: list[Member]) -> list[str]:
        stage, struct = self.entry.stage, members[0].struct
        names = [self.names.field(struct, index) for index in range(len(members))]
        taken = [member.decorations.location for member in self.wrapped.members] if stage is Stage.MESH else []
        lines: list[str] = []
        for member in signature(stage, members):
            if isinstance(member, int):
                if member in taken:  # by the primitives, which share the semantics of the vertices
                    continue
                name = f"unused{member}"
                while name in names:
                    name += "_"
                lines.append(f"float4 {name} : {located_semantic(members[0].decorations)}{member};")
            else:
                declared = qualifiers(stage, member) + self.printer.declarator(member.type, names[member.index])
                lines.append(f"{declared} : {semantic(stage, member.space, member.decorations, member.part)};")
        self.printer.declared.add(struct)
        return [f"struct {self.names.of(struct)} {{", *indented(lines), "};"]

    def _head(self, function: Function) -> list[str]:
        parameters = ", ".join([self._parameter(parameter) for parameter in function.parameters])
        head = f"{self.printer.type_name(function.type)} {self.names.of(function)}({parameters}) {{"
        return [*self.heads.attributes, *self._attributes(), head] if function is self.entry.function else [head]

    def _attributes(self) -> list[str]:
        modes = self.entry.modes
        if self.entry.stage in WORKGROUP_STAGES:
            return [f"[numthreads({', '.join([self._count(size) for size in self.entry.workgroup_size])})]"]
        if self.entry.stage is Stage.GEOM:
            invocations = modes.get("Invocations", (1,))[0]
            lines = [f"[maxvertexcount({max(modes.get('OutputVertices', (1,))[0], 1)})]"]
            return [*lines, f"[instance({invocations})]"] if invocations > 1 else lines
        return ["[earlydepthstencil]"] if "EarlyFragmentTests" in modes else []

    def _count(self, size: Value) -> str:
        return str(size.integer if isinstance(size, Constant) else self.printer.expression(size))

    def _parameter(self, parameter: Parameter) -> str:
        name, type = self.names.declare(parameter), parameter.type
        if parameter in self.heads.forms:
            whole = type.pointee if isinstance(type, Pointer) else type
            element, length = self.printer.type_name(without_arrays(whole)), self.printer.lengths(whole).strip("[]")
            return self.heads.forms[parameter].format(type=element, length=length, name=name)
        if type is STREAM:
            assert self.wrapped.output_struct is not None
            stream = next((_STREAMS[mode] for mode in self.entry.modes if mode in _STREAMS), "PointStream")
            return f"inout {stream}<{self.names.of(self.wrapped.output_struct)}> {name}"
        if isinstance(type, Pointer):
            is_image = without_arrays(type.pointee).kind is Kind.IMAGE
            is_variable = type.space is Space.FUNCTION or type.pointee.contents & HAS_RAY_QUERY != 0
            direction = "inout " if is_variable else _coherence(parameter.flags if is_image else 0)
            return direction + self.printer.declarator(type.pointee, name)
        declared = self.printer.declarator(type, name)
        if parameter in self.wrapped.parameters:
            return f"{declared} : {semantic(self.entry.stage, Space.INPUT, self.wrapped.parameters[parameter])}"
        is_primitive = parameter is self.wrapped.input and isinstance(type, Array)
        return f"{input_primitive(self.entry)[0]} {declared}" if is_primitive else declared


def _default_macro(macro: str, default: str) -> list[str]:
    return [f"#ifndef {macro}", f"#define {macro} {default}", "#endif"]


def _coherence(flags: int) -> str:
    return "globallycoherent " if flags & (COHERENT | VOLATILE) else ""


def _joined(parts: list[list[str]]) -> str:
    """With a blank line between declarations, unless both are one line long."""
    lines: list[str] = []
    was_short = False
    for part in parts:
        if not (was_short and len(part) == 1):
            lines.append("")
        lines.extend(part)
        was_short = len(part) == 1
    return "\n".join(lines) + "\n"
