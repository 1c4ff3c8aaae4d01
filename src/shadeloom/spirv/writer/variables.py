"""Writes the global variables, with those of their decorations that their space and the API allow."""

from __future__ import annotations

from typing import Final

from shadeloom.ir.module import Module, Stage, Variable
from shadeloom.spirv.tables import capabilities, decorations, enums, opcodes
from shadeloom.spirv.writer.annotations import (
    INTERPOLATION_FLAGS,
    STAGE_FLAGS,
    WHOLE,
    annotate_flags,
    annotate_number,
    annotate_stage_numbers,
    memory_flags_of,
)
from shadeloom.spirv.writer.binary import Binary
from shadeloom.spirv.writer.built_ins import declare_built_in
from shadeloom.spirv.writer.declarations import Declarations
from shadeloom.spirv.writer.source import Lines
from shadeloom.types.constants import Constant
from shadeloom.types.core import (
    BUFFER_SPACES,
    HAS_64_BITS,
    HAS_INTEGER,
    UNSIZED,
    Array,
    Kind,
    Space,
    Struct,
    without_arrays,
)
from shadeloom.types.decorations import FLAT, IN_HEAP, MEMORY_FLAGS, NONUNIFORM, NOPERSPECTIVE, PATCH, RELAXED, UNSET
from shadeloom.types.opaque import Texture

_MAX_GLOBALS: Final = 65_535


def write_variables(declarations: Declarations, module: Module, lines: Lines | None) -> None:
    binary = declarations.binary
    binary.check_limit(len(module.variables), _MAX_GLOBALS, "global variables")
    stages: dict[Variable, Stage] = {}
    for entry in module.entry_points:
        for variable in entry.interface:
            stages[variable] = entry.stage
    for variable in module.variables:
        binary.pos = variable.pos
        if variable.decorations.flags & IN_HEAP:
            from shadeloom.spirv.extended.heaps import declare_heap

            variable.mark = declare_heap(declarations, variable)
            continue
        _declare(declarations, variable, lines)
        _decorate_block(declarations, variable)
        declarations.annotate_items(variable.mark, WHOLE, variable.decorations.foreign)
        space = variable.space
        if space is Space.INPUT or space is Space.OUTPUT:
            _decorate_stage_variable(binary, variable, stages.get(variable, Stage.VERT))
        elif space is Space.PRIVATE or space is Space.WORKGROUP:
            annotate_flags(binary, variable.mark, WHOLE, variable.decorations.flags & RELAXED)
        else:
            _decorate_resource(binary, variable)


def _declare(declarations: Declarations, variable: Variable, lines: Lines | None) -> None:
    binary = declarations.binary
    variable.mark = binary.new_id()
    operands = [declarations.type_id(variable.type), variable.mark, declarations.storage_class(variable.space)]
    start = variable.initializer
    if variable.space is Space.WORKGROUP and isinstance(start, Constant) and not any(start.numbers) and not start.items:
        operands.append(declarations.null_id(start.type))  # Vulkan takes no other spelling of zero there
    elif start is not None:
        operands.append(declarations.value_id(start))
    if lines is not None:
        lines.put(binary.globals, variable.pos)
    binary.put(binary.globals, opcodes.VARIABLE, operands)
    if lines is not None:
        lines.end(binary.globals)
    binary.name(variable.mark, variable.name)


def _decorate_block(declarations: Declarations, variable: Variable) -> None:
    """Without the storage class for it, only the decoration tells a storage buffer apart."""
    space = variable.space
    block = without_arrays(variable.pointee)
    if not isinstance(block, Struct):
        return
    if space in BUFFER_SPACES or (block.is_block and space is not Space.PRIVATE):
        is_old_storage = space is Space.STORAGE and declarations.storage_class(space) == enums.STORAGE_CLASS_UNIFORM
        declarations.decorate_block(block, decorations.BUFFER_BLOCK if is_old_storage else decorations.BLOCK)


def _decorate_stage_variable(binary: Binary, variable: Variable, stage: Stage) -> None:
    given = variable.decorations
    id = variable.mark
    if given.builtin:
        binary.annotate(id, WHOLE, decorations.BUILT_IN, declare_built_in(binary, given.builtin, stage))
    elif binary.as_declared or not _members_have_locations(variable):
        annotate_number(binary, id, WHOLE, decorations.LOCATION, given.location)
    annotate_stage_numbers(binary, id, WHOLE, given)
    annotate_flags(binary, id, WHOLE, _stage_flags(binary, variable, stage))


def _members_have_locations(variable: Variable) -> bool:
    """Then the variable must have none."""
    block = without_arrays(variable.pointee)
    if not isinstance(block, Struct):
        return False
    for field in block.fields:
        if field.decorations.location == UNSET:
            return False
    return True


def _stage_flags(binary: Binary, variable: Variable, stage: Stage) -> int:
    given = variable.decorations
    if binary.source_version != UNSET:
        return given.flags & ~NONUNIFORM
    flags = given.flags & (STAGE_FLAGS | RELAXED)
    is_input = variable.space is Space.INPUT
    if given.builtin == "TessLevelOuter" or given.builtin == "TessLevelInner":
        flags |= PATCH
    if stage is (Stage.VERT if is_input else Stage.FRAG):
        return flags & ~INTERPOLATION_FLAGS
    type = without_arrays(variable.pointee)
    if binary.vulkan and is_input and stage is Stage.FRAG and not isinstance(type, Struct):
        if type.contents & (HAS_INTEGER | HAS_64_BITS):
            return flags & ~NOPERSPECTIVE | FLAT
    return flags


def _decorate_resource(binary: Binary, variable: Variable) -> None:
    given = variable.decorations
    id = variable.mark
    space = variable.space
    if binary.opengl:
        _check_for_opengl(binary, variable)
    if space not in BUFFER_SPACES:
        annotate_number(binary, id, WHOLE, decorations.LOCATION, given.location)
    if space is not Space.PUSH_CONSTANT:
        annotate_number(binary, id, WHOLE, decorations.DESCRIPTOR_SET, given.set)
        annotate_number(binary, id, WHOLE, decorations.BINDING, given.binding)
    if space is Space.COUNTER:
        binary.annotate(id, WHOLE, decorations.OFFSET, max(given.offset, 0))
    annotate_number(binary, id, WHOLE, decorations.INPUT_ATTACHMENT_INDEX, given.input_attachment_index)
    allowed = RELAXED | (MEMORY_FLAGS if binary.as_declared else memory_flags_of(variable.type))
    annotate_flags(binary, id, WHOLE, given.flags & allowed)
    type = variable.pointee
    if isinstance(type, Array) and type.length == UNSIZED and not binary.as_declared:
        binary.require(capabilities.RUNTIME_DESCRIPTOR_ARRAY)


def _check_for_opengl(binary: Binary, variable: Variable) -> None:
    type = without_arrays(variable.pointee)
    if variable.space is Space.PUSH_CONSTANT:
        binary.refuse("OpenGL has no push constants")
    elif isinstance(type, Texture) and type.is_subpass:
        binary.refuse("OpenGL has no subpass inputs")
    elif type.kind is Kind.TEXTURE or type.kind is Kind.SAMPLER:
        binary.refuse("OpenGL has no separate textures and samplers")
    elif variable.decorations.set > 0:
        binary.refuse("OpenGL has no descriptor sets")
