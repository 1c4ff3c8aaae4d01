"""Sorts the resources of any shader into SDL's kinds, and gives each its slot, set and binding.

SDL binds single buffers and textures, and nothing else. So loose uniforms are gathered, push constants become a uniform
buffer, each element of an array becomes a resource, and samplers join their textures. Within a kind, slots go first to
what has a binding, in order of set and binding, and then to the rest in order of declaration. Unused resources keep
their slots, so that the host's numbers do not depend on what the code happens to read.
"""

from __future__ import annotations

from typing import Final

from shadeloom.diagnostics import NO_POS, Report
from shadeloom.ir import ops
from shadeloom.ir.builder import Builder, pointee_of
from shadeloom.ir.module import EntryPoint, Inst, Module, SpecConstant, Stage, Variable
from shadeloom.ir.op import WRITES
from shadeloom.ir.pointers import chain_of
from shadeloom.ir.walk import instructions
from shadeloom.passes.prune import prune
from shadeloom.passes.resource_arrays import is_resource_array, split_resource_arrays
from shadeloom.passes.resources import prepare_resources
from shadeloom.passes.resources.moves import apply_moves
from shadeloom.passes.resources.numbers import name_of
from shadeloom.passes.resources.parameters import bind_resource_parameters
from shadeloom.passes.substitute import Substitution
from shadeloom.sdl.instance_ids import lower_instance_ids
from shadeloom.sdl.interface import BYTECODE_LANGUAGE, LANGUAGE
from shadeloom.sdl.slots import STAGES, Slots, Use, assign_bindings, count, set_of
from shadeloom.sdl.textures import pair_samplers, retype_textures
from shadeloom.types.constants import Constant
from shadeloom.types.core import (
    HAS_FOREIGN,
    Array,
    Field,
    Kind,
    Matrix,
    Pointer,
    Space,
    Struct,
    Type,
    Value,
    flat_length,
    pointer,
    without_arrays,
)
from shadeloom.types.decorations import READONLY, UNSET, WRITEONLY
from shadeloom.types.layouts import Layouts, Rule
from shadeloom.types.opaque import Texture

_MOST_ELEMENTS: Final = 256  # of one array: far past SDL's limits, but it bounds the work of splitting
_MOST_PAIRS: Final = 1024
_RESOURCE_SPACES: Final = (Space.UNIFORM, Space.STORAGE, Space.PUSH_CONSTANT, Space.LOOSE, Space.COUNTER)
_ROW: Final = 16
# Until the slots are chosen, the source's sets are moved up, so that set 0 has just what the source did not bind.
_SET_SHIFT: Final = 1


def only_entry_point(module: Module, report: Report) -> EntryPoint:
    points = module.entry_points
    if len(points) != 1:
        error = report.error("no-entry-point", NO_POS, f"SDL takes one entry point at a time, not {len(points)}")
        for point in points:
            error.note(NO_POS, f"there is a {point.stage} entry point '{point.name}'")
        if points:
            error.hint("choose one by its name (entry, -e) or its stage (stage, -S)")
    elif points[0].stage not in STAGES:
        message = f"SDL has vertex, fragment and compute shaders, but no stage '{points[0].stage}'"
        report.unsupported("unsupported-stage", points[0].function.pos, message)
    report.finish()
    return points[0]


def is_in_sdl_sets(module: Module) -> bool:
    """Whether the source has put each resource in a set that SDL keeps for its kind."""
    stage = module.entry_points[0].stage
    for variable in module.variables:
        if variable.space in _RESOURCE_SPACES:
            if variable.space is Space.UNIFORM:
                uses = [Use.UNIFORM]
            else:
                uses = [Use.SAMPLED, Use.WRITE_BUFFER] if _can_be_written(variable) else [Use.SAMPLED]
            if variable.decorations.set not in [set_of(stage, use) for use in uses]:
                return False
    return True


def arrange_resources(module: Module, report: Report, *, samples_all: bool = False) -> Slots:
    """The module has one entry point. With `samples_all`, what would be a storage texture gets a sampler too."""
    entry = module.entry_points[0]
    if module.spec_constants:
        _Defaults().apply(module)
    prune(module)
    lower_instance_ids(module)
    follows_sdl = is_in_sdl_sets(module)
    if follows_sdl and module.language in (LANGUAGE, BYTECODE_LANGUAGE):
        return _stated_slots(module)
    stated_sets = follows_sdl and any(variable.decorations.set > 0 for variable in module.variables)
    _prepare(module, report)
    elements = _split_arrays(module, report)
    kind = Kind.SAMPLED_TEXTURE if samples_all else Kind.TEXTURE
    retype_textures(module, pair_samplers(module, report), kind, report)
    uses = _choose_uses(module, report, stated_sets)
    images = [each for each, use in uses.items() if use is Use.READ_TEXTURE and each.pointee.kind is Kind.IMAGE]
    retype_textures(module, images, kind, report)
    report.finish()
    if samples_all:
        uses |= dict.fromkeys(images, Use.SAMPLED)
    slots = _number(uses, elements)
    assign_bindings(entry.stage, slots)
    entry.resources = list(uses)
    _state_access(module, uses)
    return slots


class _Defaults(Substitution):
    """SDL sets no specialisation constants."""

    def spec_constant(self, old: SpecConstant) -> Value:
        return old.default


def _stated_slots(module: Module) -> Slots:
    """SDL's own formats name the slots, and their readers have made bindings of them."""

    def in_space(space: Space, first: int) -> dict[Variable, int]:
        return {each: each.decorations.binding - first for each in module.variables if each.space is space}

    slots = {Use.SAMPLED: in_space(Space.LOOSE, 0), Use.UNIFORM: in_space(Space.UNIFORM, 0)}
    return slots | {Use.READ_BUFFER: in_space(Space.STORAGE, count(slots, Use.SAMPLED))}


def _can_be_written(variable: Variable) -> bool:
    return variable.space is Space.STORAGE or without_arrays(variable.pointee).kind is Kind.IMAGE


def _prepare(module: Module, report: Report) -> None:
    """Give the module the form that Vulkan demands, less push constants, and refuse what SDL cannot bind."""
    for variable in list(module.variables):
        decorations = variable.decorations
        if variable.space in _RESOURCE_SPACES:
            decorations.set = UNSET if decorations.binding == UNSET else max(decorations.set, 0) + _SET_SHIFT
            decorations.slot = decorations.sampler_slot = UNSET
        if variable.space is Space.PUSH_CONSTANT:
            _replace(module, variable, Space.UNIFORM, _uniform_block(variable, report))
    module.opengl_bindings = False
    prepare_resources(module, report, vulkan=True)
    for variable in module.variables:
        type = without_arrays(variable.pointee)
        if variable.space is Space.LOOSE and (
            type.kind is Kind.FOREIGN or (isinstance(type, Texture) and type.is_subpass)
        ):
            report.unsupported("unsupported-resource", variable.pos, f"SDL cannot bind {type.name}")
        elif is_resource_array(variable) and not 0 < flat_length(variable.pointee) <= _MOST_ELEMENTS:
            message = f"SDL binds each element of '{name_of(variable)}' apart, and has too few slots for them"
            report.unsupported("unsupported-limit", variable.pos, message)
    _refuse_many_pairs(module, report)
    report.finish()


def _refuse_many_pairs(module: Module, report: Report) -> None:
    """Each texture that may meet a sampler becomes a resource with it, and a case of a switch."""
    for function in module.functions:
        for inst in instructions(function.body):
            if inst.op is ops.COMBINE and _choices(inst.args[0]) * _choices(inst.args[1]) > _MOST_PAIRS:
                message = "SDL binds each pair of a texture and a sampler apart, and has too few slots for them"
                report.unsupported("unsupported-limit", inst.pos, message)


def _choices(handle: Value) -> int:
    """How many elements of an array it may be."""
    if not (isinstance(handle, Inst) and handle.op is ops.LOAD):
        return 1
    root, indices = chain_of(handle.args[0])
    return 1 if all(isinstance(index, Constant) for index in indices) else flat_length(pointee_of(root))


def _had_binding(variable: Variable) -> bool:
    return variable.decorations.set >= _SET_SHIFT and variable.decorations.binding != UNSET


def _source_set(variable: Variable) -> int:
    return variable.decorations.set - _SET_SHIFT


def _uniform_block(push_constants: Variable, report: Report) -> Type:
    """Push constants are std430, and a uniform buffer must be std140."""
    block = push_constants.pointee
    if block.contents & HAS_FOREIGN or _is_std140(block, set()):
        return block
    message = f"'{name_of(push_constants)}' becomes a uniform buffer, so its members move to their std140 offsets"
    report.warning("layout-changed", push_constants.pos, message).hint("the reflection has the new ones")
    moved = Layouts().of(block.plain, Rule.STD140).type
    assert isinstance(moved, Struct) and isinstance(block.plain, Struct)
    return Struct(moved.name, moved.fields, True, block.plain)  # From SPIR-V, the plain twin is no block.


def _is_std140(type: Type, seen: set[Type]) -> bool:
    """Beyond std430, it asks that arrays, matrices and structs start and end on whole rows."""
    if isinstance(type, Array):
        return type.stride % _ROW == 0 and _is_std140(type.element, seen)
    if not isinstance(type, Struct) or type in seen:
        return not isinstance(type, Matrix) or type.stride % _ROW == 0
    seen.add(type)
    follows_struct = False
    for field in sorted(type.fields, key=lambda field: field.offset or 0):
        starts_row = follows_struct or not field.type.is_scalar_or_vector
        if (starts_row and (field.offset or 0) % _ROW) or not _is_std140(field.type, seen):
            return False
        follows_struct = isinstance(field.type, Struct)
    return True


class _Replacement:
    def __init__(self, variable: Variable) -> None:
        self._variable = variable

    def address(self, builder: Builder, indices: list[Value]) -> Value:
        return builder.access(self._variable, indices)


def _replace(module: Module, variable: Variable, space: Space, block: Type) -> None:
    """Give a buffer another space or layout, and make every pointer into it anew."""
    variable.type = pointer(space, block)
    apply_moves(module, {variable: _Replacement(variable)}, {variable: [variable]})


def _split_arrays(module: Module, report: Report) -> dict[Variable, int]:
    """Returns the index of each element. All keep their array's binding."""
    if any(is_resource_array(each) or each.pointee.kind in (Kind.IMAGE, Kind.TEXTURE) for each in module.variables):
        bind_resource_parameters(
            module, report, lambda type: isinstance(type, Pointer) and type.pointee.contains_opaque
        )
    indices: dict[Variable, int] = {}
    for array, elements in split_resource_arrays(module).items():
        assert isinstance(array, Variable)
        for index, element in enumerate(elements):
            element.decorations.binding = array.decorations.binding
            indices[element] = index
    return indices


def _written_resources(module: Module) -> dict[Value, int]:
    """Each with the position of an instruction that writes it."""
    written: dict[Value, int] = {}
    for function in module.functions:
        for inst in instructions(function.body):
            if inst.op.effects & WRITES and inst.op is not ops.CALL:
                for value in inst.args:
                    while isinstance(value, Inst) and (isinstance(value.type, Pointer | Texture)) and value.args:
                        value = value.args[0]
                    written.setdefault(value, inst.pos)
    return written


def _is_declared_read_only(variable: Variable) -> bool:
    block = variable.pointee
    fields = block.fields if isinstance(block, Struct) else []
    return bool(
        variable.decorations.flags & READONLY or (fields and all(f.decorations.flags & READONLY for f in fields))
    )


def _choose_uses(module: Module, report: Report, stated_sets: bool) -> dict[Variable, Use]:
    """In a compute shader, what is not written is read-only if it says so: by its set, if the source uses SDL's."""
    stage = module.entry_points[0].stage
    written = _written_resources(module)
    stated_sets = stated_sets and all(
        _source_set(each) == 1 for each in module.variables if each in written and _can_be_written(each)
    )
    uses: dict[Variable, Use] = {}
    for variable in module.variables:
        if variable.space is Space.UNIFORM:
            uses[variable] = Use.UNIFORM
        elif _can_be_written(variable):
            if variable in written and stage is not Stage.COMP:
                message = f"in SDL only a compute shader can write storage, and this writes '{name_of(variable)}'"
                report.unsupported("unsupported-resource", written[variable], message)
            is_read_only = _source_set(variable) == 0 if stated_sets else _is_declared_read_only(variable)
            is_writable = variable in written or (stage is Stage.COMP and not is_read_only)
            if variable.space is Space.STORAGE:
                uses[variable] = Use.WRITE_BUFFER if is_writable else Use.READ_BUFFER
            else:
                uses[variable] = Use.WRITE_TEXTURE if is_writable else Use.READ_TEXTURE
        elif variable.space is Space.LOOSE:
            uses[variable] = Use.SAMPLED if variable.pointee.kind is Kind.SAMPLED_TEXTURE else Use.READ_TEXTURE
    return uses


def _number(uses: dict[Variable, Use], elements: dict[Variable, int]) -> Slots:
    """Storage blocks that share a binding are views of one buffer. They keep one slot, which is writable if any is."""

    bound = {each: (each.decorations.set, each.decorations.binding) for each in uses if _had_binding(each)}
    views: dict[object, list[Variable]] = {}
    for variable in sorted(bound, key=bound.__getitem__):
        is_buffer = variable.space is Space.STORAGE
        views.setdefault((bound[variable], elements.get(variable, 0)) if is_buffer else variable, []).append(variable)
    views |= {variable: [variable] for variable in uses if variable not in bound}
    slots: dict[Use, dict[Variable, int]] = {}
    for group in views.values():
        use = Use.WRITE_BUFFER if any(uses[each] is Use.WRITE_BUFFER for each in group) else uses[group[0]]
        uses.update(dict.fromkeys(group, use))
        own = slots.setdefault(use, {})
        own |= dict.fromkeys(group, next(reversed(own.values()), -1) + 1)
    return slots


def _state_access(module: Module, uses: dict[Variable, Use]) -> None:
    """Make each declaration say what its slot is, since Direct3D chooses the class of register by that."""
    for variable, use in uses.items():
        decorations, block = variable.decorations, variable.pointee
        if use is Use.READ_BUFFER:
            decorations.flags = decorations.flags & ~WRITEONLY | READONLY
        elif use in (Use.WRITE_BUFFER, Use.WRITE_TEXTURE) and _is_declared_read_only(variable):
            decorations.flags &= ~READONLY
            if isinstance(block, Struct):
                _replace(module, variable, Space.STORAGE, _without_read_only(block))


def _without_read_only(block: Struct) -> Struct:
    fields = [Field(field.name, field.type, field.offset, field.decorations.copy()) for field in block.fields]
    for field in fields:
        field.decorations.flags &= ~READONLY
    plain = block.plain
    return Struct(block.name, fields, True, plain if isinstance(plain, Struct) and plain is not block else None)
