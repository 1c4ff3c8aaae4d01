"""What a writer returns, and how it builds its reflection.

Passes pad blocks, turn them into raw words and split samplers off textures, but the host needs the members and
offsets that the source declared. So a `Reflector` notes the declarations early, and is told the final names late:

    prepare_resources(module, report, vulkan=True)
    reflector = Reflector(module)                      # before any pass changes a block's type or splits a resource
    ...                                                # the writer's passes, and then its names
    for variable in module.variables:                  # `add` ignores what the host does not see
        reflector.add(variable, names.of(variable), Slot(space, number, "t"), field_name=names.field)
    for member in wrapped.members:                     # the result of `passes.stage_io.wrap_entry_point`
        reflector.add_stage_member(member, names.field(member.struct, member.index))
    return Written(code, names.of(entry.function), reflector.finish(names.of))

A block's `name` is what the target's API knows it by: the block name in GLSL, and the variable's elsewhere. Without a
`Slot`, the numbers are the variable's own set and binding. A variable that a pass made in place of another is traced
to it by its `pos`, so keep that. Nothing changes an offset, so members are always those that were declared; each has
its new name if the final struct has a member of the same source name. Textures have the shape of the final variable,
since that is what the host must bind.
"""

from __future__ import annotations

from collections.abc import Callable, Mapping
from typing import TYPE_CHECKING, Any, Final, final

from shadeloom.ir.interface import Interface
from shadeloom.ir.module import Module, Variable
from shadeloom.reflect import records
from shadeloom.reflect.declared import (
    Declarations,
    Declared,
    initial_value,
    is_block,
    is_stage_variable,
    number_or_none,
    plain_value,
)
from shadeloom.reflect.feedback import find_captures
from shadeloom.reflect.records import Item, Member, Members, Reflection
from shadeloom.reflect.sizes import block_size
from shadeloom.types import decorations as flags
from shadeloom.types.core import Field, Kind, Space, Struct, Type, Value, arrayed_like, flat_length, without_arrays
from shadeloom.types.decorations import READONLY, UNSET, WRITEONLY, Decorations
from shadeloom.types.opaque import SHADOW_SAMPLER, Texture
from shadeloom.types.public.convert import Converter, public_dim, public_scalar

if TYPE_CHECKING:
    from shadeloom.passes import stage_io

FieldName = Callable[[Struct, int], str]

_ACCESS: Final = {0: "read_write", READONLY: "read", WRITEONLY: "write", READONLY | WRITEONLY: "none"}
_NO_MEMBERS: Final = Members([])


@final
class Written:
    """A text target's code, the name that the entry point has there, and its reflection."""

    def __init__(self, code: str, entry: str, reflection: Reflection) -> None:
        self.code = code
        self.entry = entry
        self.reflection = reflection


@final
class Slot:
    """Where the code binds a resource, as `records.Resource` explains. A number that it does not have is UNSET."""

    def __init__(self, set: int, binding: int, kind: str | None = None) -> None:
        self.set = set
        self.binding = binding
        self.kind = kind


@final
class Reflector:
    def __init__(self, module: Module | Interface, dropped: Mapping[Variable, Value | None] | None = None) -> None:
        """`dropped` has the initial values that a pass may have taken off uniforms, since the target has none."""
        self._module = module
        self._dropped = dropped or {}
        self._declarations = Declarations(module if isinstance(module, Interface) else Interface(module))
        self._types = Converter()
        self._nested: dict[tuple[Struct, Type | None, tuple[str, ...]], Members] = {}
        self._groups: dict[str, list[Item]] = {group: [] for group in records.GROUPS}
        self._textures: dict[tuple[Declared, str], records.Texture] = {}  # by origin, and name in the module
        self._samplers: dict[tuple[Declared, str], records.Sampler] = {}

    def source_name(self, variable: Variable) -> str:
        return self._declarations.origin(variable).source_name

    def add(
        self, variable: Variable, name: str, slot: Slot | None = None, *, field_name: FieldName | None = None
    ) -> None:
        """Report a variable of the final module. `field_name` gives the name in the code of a struct's member."""
        origin = self._declarations.origin(variable)
        element = without_arrays(variable.pointee)
        if is_stage_variable(variable):
            self._add_stage_variables(variable, name, origin, field_name)
        elif is_block(variable):
            self._add_block(variable, _bound(variable, name, origin, slot), origin, field_name)
        elif variable.space is Space.LOOSE and (isinstance(element, Struct) or not element.contains_opaque):
            self._add_uniform(variable, name, origin)
        elif variable.space is Space.LOOSE or variable.space is Space.COUNTER:
            self._add_opaque(variable, _bound(variable, name, origin, slot), origin)

    def add_stage_member(self, member: stage_io.Member, name: str, semantic: str = "") -> None:
        """Report an input or output that is no longer a variable. A built-in is ignored."""
        stages = self._declarations.origin(member.variable).stages()
        field = Field(member.source_name, member.type, None, member.decorations)
        self._add_stage_variable(member.space, name, field, stages, semantic)

    def finish(self, name_of: Callable[[Value], str] | None = None) -> Reflection:
        """`name_of` gives the names in the code of constants and of the entry function, if they may have changed."""
        for (origin, name), texture in self._textures.items():
            texture.sampler = self._samplers.get((origin, f"{name}_sampler"))
        for constant, stages in self._declarations.constant_stages().items():
            record = records.Constant(
                name=name_of(constant) if name_of else constant.name,
                source_name=constant.name,
                stages=stages,
                type=self._types.of(constant.type),
                id=number_or_none(constant.id),
                default=plain_value(constant.default),
            )
            self._groups["constants"].append(record)
        outputs = {output.source_name: output.name for output in self._groups["outputs"]}
        self._groups["feedback"] += find_captures(self._declarations.variables.values(), outputs, self._types)
        entry_points = self._declarations.entry_points()
        if name_of and isinstance(self._module, Module):
            entry_points[0].name = name_of(self._module.entry_points[0].function)
        return Reflection(entry_points, self._groups)

    def _add_uniform(self, variable: Variable, name: str, origin: Declared) -> None:
        uniform = records.Uniform(
            name=name,
            source_name=origin.source_name,
            stages=origin.stages(),
            type=self._types.of(variable.pointee),
            location=number_or_none(variable.decorations.location),
            default=initial_value(origin.initializer or self._dropped.get(variable), self._types),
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

    def _add_stage_variables(
        self, variable: Variable, name: str, origin: Declared, field_name: FieldName | None
    ) -> None:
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
            member = field_name(block, index) if field_name else field.name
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

    def _add_block(
        self, variable: Variable, bound: dict[str, Any], origin: Declared, field_name: FieldName | None
    ) -> None:
        final = without_arrays(variable.pointee)
        declared = origin.element if isinstance(origin.element, Struct) else final
        if not isinstance(declared, Struct):
            return
        members = self._members(declared, final if field_name else None, field_name, origin.stages)
        type = self._types.of(declared)
        block = records.Block(
            **bound,
            type=type,
            kind=str(variable.space),
            access=_block_access(variable, declared),
            size=block_size(type, is_uniform=variable.space is Space.UNIFORM),
            members=members,
        )
        self._groups["blocks"].append(block)
        for member, field in zip(members, declared.fields, strict=True):
            self._add_subroutine(member, field.decorations)

    def _members(
        self,
        declared: Struct,
        final: Type | None,
        field_name: FieldName | None,
        stages_of: Callable[[int], tuple[str, ...]],
    ) -> Members:
        members: list[Member] = []
        for index, (field, twin) in enumerate(zip(declared.fields, _twins(declared, final), strict=True)):
            name, final_type, stages = field.name, None, stages_of(index)
            if twin is not None and field_name and isinstance(final, Struct):
                name, final_type = field_name(final, twin), without_arrays(final.fields[twin].type)
            member = Member(
                name=name,
                source_name=field.name,
                stages=stages,
                type=self._types.of(field.type),
                offset=field.offset or 0,
                members=self._nested_members(without_arrays(field.type), final_type, field_name, stages),
                default=initial_value(field.default, self._types),
                register=field.decorations.register or None,
            )
            members.append(member)
        return Members(members)

    def _nested_members(
        self, declared: Type, final: Type | None, field_name: FieldName | None, stages: tuple[str, ...]
    ) -> Members:
        if not isinstance(declared, Struct):
            return _NO_MEMBERS
        key = (declared, final, stages)
        if key not in self._nested:
            self._nested[key] = self._members(declared, final, field_name, lambda index: stages)
        return self._nested[key]


def reflect_module(module: Module | Interface) -> Reflection:
    """Of a module as it stands, with the names that it has."""
    reflector = Reflector(module)
    for variable in module.variables:
        decorations = variable.decorations
        has_default_set = decorations.set == UNSET and decorations.binding != UNSET
        slot = Slot(0 if has_default_set else decorations.set, decorations.binding)
        reflector.add(variable, reflector.source_name(variable), slot)
    return reflector.finish()


def _twins(declared: Struct, final: Type | None) -> list[int | None]:
    """For each declared member, the index of the final one with its name; or with its offset, if it has no name."""
    if not isinstance(final, Struct):
        return [None] * len(declared.fields)
    unnamed = {field.offset: index for index, field in enumerate(final.fields) if not field.name}
    return [final.field_index(field.name) if field.name else unnamed.get(field.offset) for field in declared.fields]


def _bound(variable: Variable, name: str, origin: Declared, slot: Slot | None) -> dict[str, Any]:
    """The attributes that all resources have, but for their type."""
    slot = slot or Slot(variable.decorations.set, variable.decorations.binding)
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
