"""What the heads of a shader's functions say beyond their types. Only tessellation and mesh stages have any."""

from __future__ import annotations

from typing import final

from shadeloom.ir.module import Function, Parameter
from shadeloom.types.core import Type, Value


@final
class Heads:
    def __init__(self) -> None:
        self.attributes: list[str] = []  # of the entry function
        self.macros: dict[str, str] = {}  # that the host may define, each with its default
        self.names: dict[Value, str] = {}  # that attributes and macros rely on
        self.forms: dict[Parameter, str] = {}

    def add(self, function: Function, name: str, type: Type, form: str) -> Parameter:
        """Append a parameter. `form` declares it by its `{name}` and `{type}`, or an array's element and `{length}`."""
        parameter = Parameter(name, type)
        function.parameters.append(parameter)
        self.forms[parameter] = form
        return parameter
