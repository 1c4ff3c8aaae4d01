"""Reads a module from start to end: what it declares of itself, its types, constants and variables, and the rest."""

from __future__ import annotations

from typing import Final

from shadeloom.diagnostics import Report
from shadeloom.ir.module import Module, Variable
from shadeloom.spirv import grammar
from shadeloom.spirv.binary import FlatModule, Instruction, string_at
from shadeloom.spirv.numbering import SOURCE_LANGUAGES
from shadeloom.spirv.reader.annotations import Annotations
from shadeloom.spirv.reader.body import Body
from shadeloom.spirv.reader.constants import Constants
from shadeloom.spirv.reader.context import Context, enumerant, enumerant_name, is_debug_information
from shadeloom.spirv.reader.entry_points import read_entry_points
from shadeloom.spirv.reader.functions import read_functions
from shadeloom.spirv.reader.types import Types
from shadeloom.spirv.tables import enums, opcodes
from shadeloom.types.constants import ForeignConstant
from shadeloom.types.core import VOID, Space
from shadeloom.types.foreign import CAPABILITY, EXTENSION, MEMORY_MODEL, Foreign

_LANGUAGES: Final = {number: name for name, number in SOURCE_LANGUAGES.items()}
_ENTRY_OPCODES: Final = (opcodes.ENTRY_POINT, opcodes.EXECUTION_MODE, opcodes.EXECUTION_MODE_ID)
_ENVIRONMENT_OPCODES: Final = (opcodes.CAPABILITY, opcodes.EXTENSION, opcodes.MEMORY_MODEL)


def read_module(flat: FlatModule, report: Report) -> Module:
    context = Context(flat, report)
    context.module.spirv_version = flat.version >> 8 & 0xFF
    first_function = _index_definitions(context)
    preamble = flat.instructions[:first_function]
    items = _read_environment(context, [inst for inst in preamble if inst.opcode in _ENVIRONMENT_OPCODES])
    annotations = Annotations(context)
    declarations = _read_annotations(annotations, preamble)
    body = Body(Types(context, annotations, declarations), context.module)
    constants = Constants(body)
    for inst in declarations:
        _declare(body, constants, inst)
    read_functions(body, flat.instructions[first_function:])
    read_entry_points(context, [inst for inst in preamble if inst.opcode in _ENTRY_OPCODES], constants.workgroup_size)
    if not context.module.entry_points and "Linkage" not in context.capabilities:
        context.pos = flat.pos
        context.fail("the module has no entry point")
    context.module.foreign = tuple(items + [_link(context, inst) for inst in annotations.links])
    return context.module


def _index_definitions(context: Context) -> int:
    """Gives the index of the first OpFunction."""
    insts = context.flat.instructions
    first_function = len(insts)
    for index, inst in enumerate(insts):
        if inst.result_id:
            if inst.result_id >= context.flat.bound:
                context.pos = inst.pos
                context.fail(f"%{inst.result_id} is not below the module's bound of {context.flat.bound}")
            context.definitions[inst.result_id] = inst
            if inst.opcode == opcodes.FUNCTION and index < first_function:
                first_function = index
    return first_function


def _read_environment(context: Context, insts: list[Instruction]) -> list[Foreign]:
    """The capabilities, the extensions and the memory model, as the module's foreign items."""
    items: list[Foreign] = []
    models: list[Instruction] = []
    for inst in insts:
        context.pos = inst.pos
        if inst.opcode == opcodes.MEMORY_MODEL:
            models.append(inst)
        elif inst.opcode == opcodes.EXTENSION:
            items.append(Foreign(EXTENSION, [string_at(inst.words, 0)]))
        else:
            row = enumerant("Capability", inst.words[0])
            context.declare_capability(row)
            if "Kernel" in context.capabilities:
                context.refuse("this is an OpenCL kernel, and only shaders can be compiled")
            if row.name != "Shader":
                items.append(Foreign(CAPABILITY, [row.name]))
    context.pos = models[-1].pos if models else context.flat.pos
    if len(models) != 1:
        context.fail("a module has exactly one OpMemoryModel")
    if "Shader" not in context.capabilities:
        context.fail("a shader must declare the capability Shader")
    if models[0].words != [enums.ADDRESSING_MODEL_LOGICAL, enums.MEMORY_MODEL_GLSL450]:
        items.append(context.item(MEMORY_MODEL, models[0], 0))
    return items


def _read_annotations(annotations: Annotations, preamble: list[Instruction]) -> list[Instruction]:
    """Gives the instructions that declare types, constants and variables."""
    context = annotations.context
    declarations: list[Instruction] = []
    for inst in preamble:
        opcode, group = inst.opcode, inst.row.group
        context.pos = inst.pos
        if group == "Annotation" or opcode == opcodes.NAME or opcode == opcodes.MEMBER_NAME:
            annotations.add(inst)
        elif opcode == opcodes.STRING or opcode == opcodes.EXT_INST_IMPORT:
            item = Foreign(inst.row.name, [string_at(inst.words, 1)])
            context.values[inst.result_id] = ForeignConstant(VOID, (item,))
        elif opcode == opcodes.SOURCE and inst.words[0] in _LANGUAGES:
            context.module.language = _LANGUAGES[inst.words[0]]
            context.module.version = inst.words[1]
        elif group == "Debug" or is_debug_information(inst) or inst.set_name.startswith("NonSemantic."):
            continue
        elif opcode not in _ENVIRONMENT_OPCODES and opcode not in _ENTRY_OPCODES:
            declarations.append(inst)
    return declarations


def _declare(body: Body, constants: Constants, inst: Instruction) -> None:
    context = body.context
    context.pos = inst.pos
    name = inst.row.name
    context.check_capability(inst.row)
    if "DescriptorHeapEXT" in context.capabilities:
        from shadeloom.spirv.extended.lift_heaps import describes_heap

        if describes_heap(body, inst):
            context.set_aside.add(inst.result_id)
            return
    if inst.opcode == opcodes.VARIABLE:
        _variable(body, inst)
    elif name.startswith("OpType"):
        body.types.read(inst)
    elif name.startswith(("OpConstant", "OpSpecConstant")) or inst.opcode == opcodes.UNDEF:
        constants.read(inst)
    elif inst.row.version == grammar.NO_VERSION:
        context.refuse(f"this release cannot read {name} outside a function")
    else:
        context.fail("this instruction must be in a function")


def _variable(body: Body, inst: Instruction) -> None:
    context, id = body.context, inst.result_id
    type = body.types.address(inst.type_id)
    if inst.words[2] != context.definitions[inst.type_id].words[1]:
        context.fail("a variable must have the storage class of its type")
    if type.pointee.contains_opaque and type.space is Space.PRIVATE:
        context.refuse("this release cannot keep an image or a sampler in a private variable")
    notes = body.annotations.of(id)
    variable = Variable(body.annotations.name(id), type.space, type.pointee, notes.decorations, inst.pos)
    if type.space is Space.COUNTER:
        variable.decorations.offset = notes.offset
    else:
        variable.decorations.xfb_offset = notes.offset
    if len(inst.words) > 3:
        variable.initializer = context.value(inst.words[3])
    context.values[id] = variable
    context.module.variables.append(variable)


def _link(context: Context, inst: Instruction) -> Foreign:
    context.pos = inst.pos
    for id in (inst.words[0], inst.words[2]):
        if not isinstance(context.values.get(id), Variable):
            context.wrong_id(id, "a global variable")
    return Foreign(
        enumerant_name("Decoration", inst.words[1]), [context.value(inst.words[0]), context.value(inst.words[2])]
    )
