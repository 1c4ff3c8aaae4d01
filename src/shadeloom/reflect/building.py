"""Makes the records of a reflection from what a `Reflector` has noted."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any, Final

from shadeloom.ir.interface import Usage
from shadeloom.ir.module import SpecConstant, Variable, default_of
from shadeloom.reflect import records
from shadeloom.reflect.declared import Declarations, Declared, is_block, is_stage_variable, number_or_none
from shadeloom.reflect.defaults import initial_value, plain_value
from shadeloom.reflect.feedback import find_captures
from shadeloom.reflect.footprints import host_size
from shadeloom.reflect.notes import FieldNames, Notes, Slot
from shadeloom.reflect.records import EntryPoint, Item, Member, Members, Reflection
from shadeloom.types import decorations as flags
from shadeloom.types.core import Field, Kind, Space, Struct, Type, arrayed_like, flat_length, without_arrays
from shadeloom.types.decorations import READONLY, UNSET, WRITEONLY, Decorations
from shadeloom.types.opaque import SHADOW_SAMPLER, Texture
from shadeloom.types.public.convert import Converter, public_dim, public_scalar

_ACCESS: Final = {0: "read_write", READONLY: "read", WRITEONLY: "write", READONLY | WRITEONLY: "none"}
_NO_MEMBERS: Final = Members([])


def build_reflection(notes: Notes) -> Reflection:
    return _Builder(notes).build()


class _Builder:
    def __init__(self, notes: Notes) -> None:
        self._notes = notes
        self._declarations = Declarations(notes)
        self._types = Converter()
        self._nested: dict[tuple[Struct, Type | None, tuple[str, ...]], Members] = {}
        self._groups: dict[str, list[Item]] = {group: [] for group in records.GROUPS}
        self._textures: dict[tuple[Declared, str], records.Texture] = {}  # by origin, and name in the module
        self._samplers: dict[tuple[Declared, str], records.Sampler] = {}

    def build(self) -> Reflection:
        notes = self._notes
        for variable, name, slot in notes.variables:
            self._add(variable, name, slot, notes.field_names)
        for variable, name, field, semantic in notes.stage_members:
            self._add_stage_variable(
                variable.space, name, field, self._declarations.origin(variable).stages(), semantic
            )
        for (origin, name), texture in self._textures.items():
            texture.sampler = self._samplers.get((origin, f"{name}_sampler"))
        for constant, stages in self._declarations.constant_stages().items():
            self._add_constant(constant, stages)
        outputs = {output.source_name: output.name for output in self._groups["outputs"]}
        self._groups["feedback"] += find_captures(self._declarations.variables.values(), outputs, self._types)
        entry_points = [_entry_point(usage, notes.entry_name or usage.name) for usage in self._declarations.usages]
        return Reflection(entry_points, self._groups)

    def _add(self, variable: Variable, name: str, slot: Slot, names: FieldNames) -> None:
        origin = self._declarations.origin(variable)
        element = without_arrays(variable.pointee)
        if is_stage_variable(variable):
            self._add_stage_variables(variable, name, origin, names)
        elif is_block(variable):
            self._add_block(variable, _bound(variable, name, origin, slot), origin, names)
        elif variable.space is Space.LOOSE and (isinstance(element, Struct) or not element.contains_opaque):
            self._add_uniform(variable, name, origin)
        elif variable.space is Space.LOOSE or variable.space is Space.COUNTER:
            self._add_opaque(variable, _bound(variable, name, origin, slot), origin)

    def _add_constant(self, constant: SpecConstant, stages: tuple[str, ...]) -> None:
        record = records.Constant(
            name=self._notes.constant_names.get(constant, constant.name),
            source_name=constant.name,
            stages=stages,
            type=self._types.of(constant.type),
            id=number_or_none(constant.id),
            default=plain_value(constant.default),
        )
        self._groups["constants"].append(record)

    def _add_uniform(self, variable: Variable, name: str, origin: Declared) -> None:
        uniform = records.Uniform(
            name=name,
            source_name=origin.source_name,
            stages=origin.stages(),
            type=self._types.of(variable.pointee),
            location=number_or_none(variable.decorations.location),
            default=initial_value(origin.initializer, self._types),
            register=origin.decorations.register or None,
        )
        self._groups["uniforms"].append(uniform)
        self._add_subroutine(uniform, origin.decorations)

    def _add_subroutine(self, holder: Item, decorations: Decorations) -> None:
        if decorations.subroutines:
            same = {name: getattr(holder, name) for name in Item.attributes}
            self._groups["subroutines"].append(records.Subroutine(**same, functions=dict(decorations.subroutines)))

    def _add_opaque(self, variable: Variable, bound: dict[str, Any], origin: Declared) -> None:
        element = without_arrays(variable.pointee)
        bound["type"] = self._types.of(element)
        if isinstance(element, Texture):
            is_image = element.kind is Kind.IMAGE and not element.is_subpass
            texture = self._textures[origin, variable.name] = _texture(variable, element, bound, is_image)
            self._groups["images" if is_image else "textures"].append(texture)
        elif element.kind is Kind.SAMPLER:
            sampler = self._samplers[origin, variable.name] = records.Sampler(**bound, shadow=element is SHADOW_SAMPLER)
            self._groups["samplers"].append(sampler)
        elif element.kind is Kind.ATOMIC_UINT:
            self._groups["counters"].append(
                records.Counter(**bound, offset=number_or_none(variable.decorations.offset))
            )
        elif element.kind is Kind.ACCELERATION_STRUCTURE:
            self._groups["acceleration_structures"].append(records.Resource(**bound))

    def _add_stage_variables(self, variable: Variable, name: str, origin: Declared, names: FieldNames) -> None:
        """A block is reported member by member, as `instance.member` if it has an instance name."""
        source, block = origin.source_name, without_arrays(variable.pointee)
        if not isinstance(block, Struct) or not block.is_block:
            whole = Field(source, variable.pointee, None, variable.decorations)
            self._add_stage_variable(variable.space, name, whole, origin.stages())
            return
        location = variable.decorations.location
        for index, field in enumerate(block.fields):
            decorations = field.decorations.copy()
            decorations.flags |= variable.decorations.flags
            if decorations.location == UNSET:
                decorations.location = location
            location = UNSET if decorations.location == UNSET else decorations.location + field.type.locations
            member = names[block][index] if names else field.name
            full_name, source_name = (f"{name}.{member}", f"{source}.{field.name}") if source else (member, field.name)
            part = Field(source_name, arrayed_like(field.type, variable.pointee), None, decorations)
            self._add_stage_variable(variable.space, full_name, part, origin.stages(index))

    def _add_stage_variable(
        self, space: Space, name: str, source: Field, stages: tuple[str, ...], semantic: str = ""
    ) -> None:
        given = source.decorations
        if given.builtin:
            return
        interpolations = [word for word in (flags.FLAT, flags.NOPERSPECTIVE) if given.flags & word]
        record = records.StageVariable(
            name=name,
            source_name=source.name,
            stages=stages,
            type=self._types.of(source.type),
            location=number_or_none(given.location),
            component=number_or_none(given.component),
            index=number_or_none(given.index),
            interpolation=flags.FLAG_NAMES[interpolations[0]] if interpolations else "smooth",
            centroid=bool(given.flags & flags.CENTROID),
            sample=bool(given.flags & flags.SAMPLE),
            patch=bool(given.flags & flags.PATCH),
            semantic=semantic or given.semantic or None,
        )
        self._groups["inputs" if space is Space.INPUT else "outputs"].append(record)

    def _add_block(self, variable: Variable, bound: dict[str, Any], origin: Declared, names: FieldNames) -> None:
        final = without_arrays(variable.pointee)
        declared = origin.element if isinstance(origin.element, Struct) else final
        if not isinstance(declared, Struct):
            return
        members = self._members(declared, final if names else None, names, origin.stages)
        type = self._types.of(declared)
        block = records.Block(
            **bound,
            type=type,
            kind=str(variable.space),
            access=_block_access(variable, declared),
            size=host_size(type, is_uniform=variable.space is Space.UNIFORM),
            members=members,
        )
        self._groups["blocks"].append(block)
        for member, field in zip(members, declared.fields, strict=True):
            self._add_subroutine(member, field.decorations)

    def _members(
        self,
        declared: Struct,
        final: Type | None,
        names: FieldNames,
        stages_of: Callable[[int], tuple[str, ...]],
    ) -> Members:
        members: list[Member] = []
        for index, (field, twin) in enumerate(zip(declared.fields, _twins(declared, final), strict=True)):
            name, final_type, stages = field.name, None, stages_of(index)
            if twin is not None and isinstance(final, Struct):
                name, final_type = names[final][twin], without_arrays(final.fields[twin].type)
            member = Member(
                name=name,
                source_name=field.name,
                stages=stages,
                type=self._types.of(field.type),
                offset=field.offset or 0,
                members=self._nested_members(without_arrays(field.type), final_type, names, stages),
                default=initial_value(field.default, self._types),
                register=field.decorations.register or None,
            )
            members.append(member)
        return Members(members)

    def _nested_members(
        self, declared: Type, final: Type | None, names: FieldNames, stages: tuple[str, ...]
    ) -> Members:
        if not isinstance(declared, Struct):
            return _NO_MEMBERS
        key = (declared, final, stages)
        if key not in self._nested:
            self._nested[key] = self._members(declared, final, names, lambda index: stages)
        return self._nested[key]


def _twins(declared: Struct, final: Type | None) -> list[int | None]:
    """For each declared member, the index of the final one with its name; or with its offset, if it has no name."""
    if not isinstance(final, Struct):
        return [None] * len(declared.fields)
    unnamed = {field.offset: index for index, field in enumerate(final.fields) if not field.name}
    return [final.field_index(field.name) if field.name else unnamed.get(field.offset) for field in declared.fields]


def _bound(variable: Variable, name: str, origin: Declared, slot: Slot) -> dict[str, Any]:
    """The attributes that all resources have, but for their type."""
    return {
        "name": name,
        "source_name": origin.source_name,
        "stages": origin.stages(),
        "set": number_or_none(slot.set),
        "binding": number_or_none(slot.binding),
        "slot_kind": slot.kind,
        "count": flat_length(variable.pointee),
        "register": origin.decorations.register or None,
    }


def _block_access(variable: Variable, block: Struct) -> str:
    """What is said of every member is said of the block."""
    if variable.space is not Space.STORAGE:
        return "read"
    common = READONLY | WRITEONLY if block.fields else 0
    for field in block.fields:
        common &= field.decorations.flags
    return _ACCESS[common | variable.decorations.flags & (READONLY | WRITEONLY)]


def _texture(variable: Variable, type: Texture, bound: dict[str, Any], is_image: bool) -> records.Texture:
    return records.Texture(
        **bound,
        dim=public_dim(type),
        sample_type=str(public_scalar(type.result).kind),
        arrayed=type.arrayed,
        shadow=type.shadow,
        multisampled=type.multisampled,
        format=type.format or None,
        access=_ACCESS[variable.decorations.flags & (READONLY | WRITEONLY)] if is_image else "read",
        input_attachment_index=number_or_none(variable.decorations.input_attachment_index),
    )


def _entry_point(usage: Usage, name: str) -> EntryPoint:
    axes = usage.workgroup_size
    size = tuple(default.integer if (default := default_of(axis)) else 0 for axis in axes)
    ids = tuple(number_or_none(axis.id) if isinstance(axis, SpecConstant) else None for axis in axes)
    return EntryPoint(name=name, stage=str(usage.stage), workgroup_size=size or None, workgroup_size_ids=ids or None)
