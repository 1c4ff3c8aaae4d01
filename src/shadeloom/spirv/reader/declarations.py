"""Reads a module from start to end: what it declares of itself, its types, constants and variables, and the rest."""

from __future__ import annotations

from typing import Final, final

from shadeloom._native import i64
from shadeloom.diagnostics import Report
from shadeloom.ir.module import Module, Variable
from shadeloom.ir.validate import validate
from shadeloom.spirv import grammar
from shadeloom.spirv.binary import FlatModule, Instruction
from shadeloom.spirv.grammar import enumerant
from shadeloom.spirv.numbering import SOURCE_LANGUAGES
from shadeloom.spirv.reader.annotations import Annotations
from shadeloom.spirv.reader.body import Body
from shadeloom.spirv.reader.constants import Constants
from shadeloom.spirv.reader.context import Context, is_debug_information
from shadeloom.spirv.reader.entry_points import read_entry_points
from shadeloom.spirv.reader.functions import read_functions
from shadeloom.spirv.reader.types import Types
from shadeloom.spirv.tables import enums, opcodes
from shadeloom.types.constants import ForeignConstant
from shadeloom.types.core import VOID, Space
from shadeloom.types.foreign import CAPABILITY, EXTENSION, MEMORY_MODEL, Foreign

_LANGUAGES: Final = {number: name for name, number in SOURCE_LANGUAGES.items()}


def read_spirv(flat: FlatModule, report: Report, env: str = "auto") -> Module:
    """The module with all its entry points. A named `env` holds it to the rules of that API."""
    module = _read_module(Context(flat, report))
    validate(module, report, trust_operands=True)
    if env != "auto":
        from shadeloom.spirv.reader.api_rules import check_api_rules

        check_api_rules(module, report, env)
    report.finish()
    return module


def _read_module(context: Context) -> Module:
    flat, module = context.flat, context.module
    module.spirv_version = flat.version >> 8 & 0xFF
    stray = flat.definitions.first_past(flat.bound)
    if stray is not None:
        context.pos = stray.pos
        context.fail(f"%{stray.result_id} is not below the module's bound of {flat.bound}")
    preamble = _Preamble(context)
    first_function = preamble.read()
    body = Body(Types(context, preamble.annotations, preamble.declarations), module)
    constants = Constants(body)
    has_heaps = "DescriptorHeapEXT" in context.capabilities
    for inst in preamble.declarations:
        context.pos = inst.pos
        context.check_capability(inst.row)
        if not (has_heaps and _set_aside(body, inst)):
            _declare(body, constants, inst)
    read_functions(body, first_function)
    read_entry_points(context, preamble.entries, constants.workgroup_size)
    if not module.entry_points and "Linkage" not in context.capabilities:
        context.pos = flat.pos
        context.fail("the module has no entry point")
    for inst in preamble.annotations.links:
        preamble.items.append(_link(context, inst))
    module.foreign = tuple(preamble.items)
    return module


@final
class _Preamble:
    """Sorts what stands before the functions, and reads what needs no types."""

    def __init__(self, context: Context) -> None:
        self.context = context
        self.annotations = Annotations(context)
        self.declarations: list[Instruction] = []  # of types, constants and variables
        self.entries: list[Instruction] = []  # entry points and their modes
        self.items: list[Foreign] = []  # the capabilities, the extensions and the memory model
        self._models: list[Instruction] = []

    def read(self) -> i64:
        """Gives the index of the first OpFunction."""
        count: i64 = 0
        for inst in self.context.flat.instructions:
            opcode = inst.opcode
            if opcode == opcodes.FUNCTION:
                break
            count += 1
            self.context.pos = inst.pos
            if opcodes.TYPE_VOID <= opcode <= opcodes.SPEC_CONSTANT_OP or opcode == opcodes.VARIABLE:
                self.declarations.append(inst)
            elif opcode == opcodes.NAME or opcode == opcodes.MEMBER_NAME or inst.row.group == "Annotation":
                self.annotations.add(inst)
            else:
                self._take(inst)
        self._check_environment()
        return count

    def _take(self, inst: Instruction) -> None:
        context, opcode = self.context, inst.opcode
        if opcode == opcodes.CAPABILITY:
            self._capability(enumerant("Capability", inst.word(0)))
        elif opcode == opcodes.EXTENSION:
            self.items.append(Foreign(EXTENSION, [context.flat.string(inst, 0)]))
        elif opcode == opcodes.MEMORY_MODEL:
            self._models.append(inst)
        elif opcode == opcodes.ENTRY_POINT or opcode == opcodes.EXECUTION_MODE or opcode == opcodes.EXECUTION_MODE_ID:
            self.entries.append(inst)
        elif opcode == opcodes.STRING or opcode == opcodes.EXT_INST_IMPORT:
            inst.as_value = ForeignConstant(VOID, (Foreign(inst.row.name, [context.flat.string(inst, 1)]),))
        elif opcode == opcodes.SOURCE and inst.word(0) in _LANGUAGES:
            context.module.language = _LANGUAGES[inst.word(0)]
            context.module.version = inst.word(1)
        elif not (inst.row.group == "Debug" or is_debug_information(inst) or inst.set_name.startswith("NonSemantic.")):
            self.declarations.append(inst)

    def _capability(self, row: grammar.Row) -> None:
        self.context.declare_capability(row)
        if "Kernel" in self.context.capabilities:
            self.context.refuse("this is an OpenCL kernel, and only shaders can be compiled")
        if row.name != "Shader":
            self.items.append(Foreign(CAPABILITY, [row.name]))

    def _check_environment(self) -> None:
        context, models = self.context, self._models
        context.pos = models[-1].pos if models else context.flat.pos
        if len(models) != 1:
            context.fail("a module has exactly one OpMemoryModel")
        if "Shader" not in context.capabilities:
            context.fail("a shader must declare the capability Shader")
        model = models[0]
        if model.word(0) != enums.ADDRESSING_MODEL_LOGICAL or model.word(1) != enums.MEMORY_MODEL_GLSL450:
            self.items.append(context.item(MEMORY_MODEL, model, 0))


def _set_aside(body: Body, inst: Instruction) -> bool:
    from shadeloom.spirv.extended.lift_heaps import describes_heap

    if not describes_heap(body, inst):
        return False
    body.context.set_aside.add(inst.result_id)
    return True


def _declare(body: Body, constants: Constants, inst: Instruction) -> None:
    opcode, name = inst.opcode, inst.row.name
    if opcode == opcodes.VARIABLE:
        _variable(body, inst)
    elif opcode == opcodes.CONSTANT or opcode == opcodes.UNDEF:
        constants.read(inst)
    elif opcodes.TYPE_VOID <= opcode <= opcodes.TYPE_FORWARD_POINTER or name.startswith("OpType"):
        body.types.read(inst)
    elif name.startswith(("OpConstant", "OpSpecConstant")):
        constants.read(inst)
    elif inst.row.version == grammar.NO_VERSION:
        body.context.refuse(f"this release cannot read {name} outside a function")
    else:
        body.context.fail("this instruction must be in a function")


def _variable(body: Body, inst: Instruction) -> None:
    context = body.context
    type = body.types.address(inst.type_id)
    if inst.word(2) != context.known(inst.type_id).word(1):
        context.fail("a variable must have the storage class of its type")
    if type.pointee.contains_opaque and type.space is Space.PRIVATE:
        context.refuse("this release cannot keep an image or a sampler in a private variable")
    notes = body.annotations.of(inst)
    variable = Variable(inst.name, type.space, type.pointee, notes.decorations, inst.pos)
    if type.space is Space.COUNTER:
        variable.decorations.offset = notes.offset
    else:
        variable.decorations.xfb_offset = notes.offset
    if inst.size > 3:
        variable.initializer = context.value(inst.word(3))
    inst.as_value = variable
    context.module.variables.append(variable)


def _link(context: Context, inst: Instruction) -> Foreign:
    context.pos = inst.pos
    for id in (inst.word(0), inst.word(2)):
        if not isinstance(context.global_value(id), Variable):
            context.wrong_id(id, "a global variable")
    return Foreign(
        enumerant("Decoration", inst.word(1)).name, [context.value(inst.word(0)), context.value(inst.word(2))]
    )
