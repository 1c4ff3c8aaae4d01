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
from typing import TYPE_CHECKING, final

from shadeloom.ir.interface import Interface
from shadeloom.ir.module import Module, Variable
from shadeloom.reflect.notes import Notes
from shadeloom.reflect.notes import Slot as Slot
from shadeloom.types.core import Field, Struct, Type, Value, without_arrays
from shadeloom.types.decorations import UNSET

if TYPE_CHECKING:
    from shadeloom.passes import stage_io
    from shadeloom.reflect.declared import Declarations
    from shadeloom.reflect.records import Reflection

FieldName = Callable[[Struct, int], str]


@final
class Written:
    """A text target's code, the name that the entry point has there, and the notes for its reflection."""

    def __init__(self, code: str, entry: str, notes: Notes) -> None:
        self.code = code
        self.entry = entry
        self.notes = notes

    @property
    def reflection(self) -> Reflection:
        """It is built anew each time."""
        return reflect_module(self.notes)


@final
class Reflector:
    def __init__(self, module: Module | Interface, dropped: Mapping[Variable, Value | None] | None = None) -> None:
        """`dropped` has the initial values that a pass may have taken off uniforms, since the target has none."""
        self._module = module
        self._notes = Notes(module if isinstance(module, Interface) else Interface(module))
        self._declarations: Declarations | None = None
        if dropped:
            for snapshot in self._notes.snapshots:
                snapshot.initializer = snapshot.initializer or dropped.get(snapshot.variable)

    def source_name(self, variable: Variable) -> str:
        if self._declarations is None:
            from shadeloom.reflect import declared

            self._declarations = declared.Declarations(self._notes)
        return self._declarations.origin(variable).source_name

    def add(
        self, variable: Variable, name: str, slot: Slot | None = None, *, field_name: FieldName | None = None
    ) -> None:
        """Report a variable of the final module. `field_name` gives the name in the code of a struct's member."""
        slot = slot or Slot(variable.decorations.set, variable.decorations.binding)
        self._notes.variables.append((variable, name, slot))
        if field_name:
            self._name_fields(variable.pointee, field_name)

    def add_stage_member(self, member: stage_io.Member, name: str, semantic: str = "") -> None:
        """Report an input or output that is no longer a variable. A built-in is ignored."""
        field = Field(member.source_name, member.type, None, member.decorations)
        self._notes.stage_members.append((member.variable, name, field, semantic))

    def finish(self, name_of: Callable[[Value], str] | None = None) -> Notes:
        """`name_of` gives the names in the code of constants and of the entry function, if they may have changed."""
        notes = self._notes
        if name_of and isinstance(self._module, Module):
            notes.constant_names = {constant: name_of(constant) for constant in notes.interface.spec_constants}
            notes.entry_name = name_of(self._module.entry_points[0].function)
        return notes

    def _name_fields(self, type: Type, field_name: FieldName) -> None:
        struct = without_arrays(type)
        if isinstance(struct, Struct) and struct not in self._notes.field_names:
            self._notes.field_names[struct] = [field_name(struct, index) for index in range(len(struct.fields))]
            for field in struct.fields:
                self._name_fields(field.type, field_name)


def reflect_module(module: Module | Interface | Notes) -> Reflection:
    """As a writer noted it; or else of the module as it stands, with the names that it has."""
    from shadeloom.reflect.building import build_reflection

    if isinstance(module, Notes):
        return build_reflection(module)
    reflector = Reflector(module)
    for variable in module.variables:
        decorations = variable.decorations
        has_default_set = decorations.set == UNSET and decorations.binding != UNSET
        slot = Slot(0 if has_default_set else decorations.set, decorations.binding)
        reflector.add(variable, reflector.source_name(variable), slot)
    return build_reflection(reflector.finish())
