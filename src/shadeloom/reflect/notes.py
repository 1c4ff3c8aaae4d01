"""All that a reflection is built from, and nothing of the code.

Few compiles ask for their reflection, and importing the records takes longer than translating a small shader.
"""

from __future__ import annotations

from typing import final

from shadeloom.ir.module import SpecConstant, Variable
from shadeloom.reflect.declared import Declarations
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
class Notes:
    """The names are those in the code. Where there are none, those of the module hold."""

    def __init__(self, declarations: Declarations) -> None:
        self.declarations = declarations
        self.variables: list[tuple[Variable, str, Slot]] = []
        # For each input or output that is no longer a variable: the one that it was, its name, itself and its semantic.
        self.stage_members: list[tuple[Variable, str, Field, str]] = []
        self.field_names: FieldNames = {}
        self.constant_names: dict[SpecConstant, str] = {}
        self.entry_name = ""
