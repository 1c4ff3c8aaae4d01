"""What a compile returns."""

from __future__ import annotations

from typing import TYPE_CHECKING

from shadeloom.api.interpreter import COMPILE_SETTINGS
from shadeloom.diagnostics import Diagnostic

if TYPE_CHECKING:
    from shadeloom.ir import Module
    from shadeloom.ir.interface import Interface
    from shadeloom.reflect.notes import Notes
    from shadeloom.reflect.records import Reflection

    Described = Reflection | Module | Interface | Notes


class Output:
    """The result of a compile.

    Attributes:
        code: A str, or bytes for a binary target.
        entry: The entry point's name in that code.
        warnings: The warnings from reading the source and from writing the code.
        statistics: The number of instructions of each kind, if `statistics=True` asked for that.
        sdl_counts: With the preset "sdl3", the numbers that SDL's create-info structs need, by their fields' names.
    """

    def __init__(self, code: str | bytes, entry: str, warnings: list[Diagnostic], described: Described) -> None:
        self.code = code
        self.entry = entry
        self.warnings = warnings
        self.statistics: dict[str, int] | None = None
        self.sdl_counts: dict[str, int] | None = None
        self._described = described

    @property
    def reflection(self) -> Reflection:
        """The names, bindings and offsets as they are in that code."""
        self._described = reflection_of(self._described)
        return self._described

    def __reduce__(self) -> tuple[type[Output], tuple[object, ...], dict[str, object]]:
        rest: dict[str, object] = {"statistics": self.statistics, "sdl_counts": self.sdl_counts}
        return Output, (self.code, self.entry, self.warnings, self.reflection), rest

    def __repr__(self) -> str:
        unit = "characters" if isinstance(self.code, str) else "bytes"
        return f"<Output entry={self.entry!r}, {len(self.code)} {unit}, {len(self.warnings)} warnings>"


def reflection_of(described: Described) -> Reflection:
    """A module is reflected when someone first asks, since few compiles need it."""
    from shadeloom.reflect import records, written

    if isinstance(described, records.Reflection):
        return described
    with COMPILE_SETTINGS:
        return written.reflect_module(described)
