"""All that a reflection is built from, and nothing of the code.

Few compiles ask for their reflection, and importing the records takes longer than translating a small shader.
"""

from __future__ import annotations

from typing import final

from shadeloom.ir.interface import Interface
from shadeloom.ir.module import SpecConstant, Variable
from shadeloom.types.core import Field, Struct

FieldNames = dict[Struct, list[str]]


@final
class Slot:
    """Where the code binds a resource, as `records.Resource` explains. A number that it does not have is UNSET."""

    def __init__(self, set: int, binding: int, kind: str | None = None) -> None:
        self.set = set
        self.binding = binding
        self.kind = kind


@final
class Snapshot:
    """A variable as it was, before a writer's passes changed it."""

    def __init__(self, variable: Variable) -> None:
        self.variable = variable
        self.name = variable.name
        self.pos = variable.pos
        self.space = variable.space
        self.type = variable.declared or variable.pointee
        self.decorations = variable.decorations.copy()
        self.initializer = variable.initializer


@final
class Notes:
    """The names are those in the code. Where there are none, those of the module hold."""

    def __init__(self, interface: Interface) -> None:
        self.interface = interface
        self.snapshots = [Snapshot(variable) for variable in interface.variables]
        self.variables: list[tuple[Variable, str, Slot]] = []
        # For each input or output that is no longer a variable: the one that it was, its name, itself and its semantic.
        self.stage_members: list[tuple[Variable, str, Field, str]] = []
        self.field_names: FieldNames = {}
        self.constant_names: dict[SpecConstant, str] = {}
        self.entry_name = ""
