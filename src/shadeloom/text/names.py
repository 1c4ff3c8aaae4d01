"""The one place where names are chosen.

A name stays as the source had it unless the target reserves it, it is no identifier, or something else has it. What
the host sees chooses first. No local hides another name, so an expression means the same wherever it is printed.
"""

from __future__ import annotations

import re
from collections.abc import Callable
from typing import Final, final

from shadeloom.ir.module import Function, Inst, Module, Parameter, SpecConstant, SpecOp, Variable
from shadeloom.types.core import Space, Struct, Type, Value, without_arrays

Named = Value | Struct

_NO_IDENTIFIER: Final = re.compile(r"[^A-Za-z0-9]+")
_LONGEST: Final = 200
_HIDDEN_SPACES: Final = (Space.PRIVATE, Space.WORKGROUP)


@final
class Names:
    """`is_reserved` tells the target's keywords, and the library names that a declaration must not hide."""

    def __init__(self, module: Module, is_reserved: Callable[[str], bool]) -> None:
        self._module = module
        self._is_reserved = is_reserved
        self._given: dict[Named, str] = {}
        self._fields: dict[Struct, list[str]] = {}
        self._taken: set[str] = set()
        self._locals: list[str] = []
        self._next_suffix: dict[str, int] = {}

    def pin(self, thing: Named, name: str) -> None:
        """Give a name exactly, such as a built-in's, whether or not it is reserved."""
        self._given[thing] = name
        self._taken.add(name)

    def avoid(self, name: str) -> None:
        """Keep anything that is not named yet from taking a name."""
        self._taken.add(name)

    def hoist_fields(self, struct: Struct) -> None:
        """Make the members of a block global names, as they are where it has no instance. Call before `assign`."""
        if struct not in self._fields:
            self._fields[struct] = [self.fresh(field.name or "member") for field in struct.fields]

    def assign(self) -> None:
        """Name all that is global and not named yet, so that no local takes a name that one of them wants."""
        module = self._module
        for variable in module.variables:
            if variable.space not in _HIDDEN_SPACES and variable.name:
                self.of(variable)
        for variable in module.variables:
            block = without_arrays(variable.pointee)
            if isinstance(block, Struct) and block.is_block:
                self.of(block)
        for entry in module.entry_points:
            self.of(entry.function)
        for constant in module.spec_constants:
            self.of(constant)
        for variable in module.variables:
            self.of(variable)
        for function in module.functions:
            self.of(function)

    def of(self, thing: Named) -> str:
        """The name of a value or struct. One that has none yet gets a global one."""
        name = self._given.get(thing)
        if name is None:
            name = self._given[thing] = self.fresh(_hint(thing))
        return name

    def field(self, struct: Struct, index: int) -> str:
        names = self._fields.get(struct)
        if names is None:
            taken: set[str] = set()
            suffixes: dict[str, int] = {}
            names = [self._claim(field.name or "member", taken, suffixes) for field in struct.fields]
            self._fields[struct] = names
        return names[index]

    def fresh(self, hint: str) -> str:
        """A new global name."""
        return self._claim(hint, self._taken, self._next_suffix)

    def declare(self, local: Inst | Parameter) -> str:
        """Name a local or parameter until the current scope ends."""
        name = self._given[local] = self.fresh(_hint(local))
        self._locals.append(name)
        return name

    def open_scope(self) -> int:
        """Gives what `close_scope` takes."""
        return len(self._locals)

    def close_scope(self, outer: int) -> None:
        while len(self._locals) > outer:
            self._taken.discard(self._locals.pop())
        if not outer:
            self._next_suffix.clear()

    def _claim(self, hint: str, taken: set[str], next_suffix: dict[str, int]) -> str:
        name = identifier(hint)
        if name in taken or self._is_reserved(name):
            stem = name.rstrip("_")
            if self._is_reserved(f"{stem}_1"):  # all names that start so are reserved
                stem = f"my_{stem.lstrip('_')}"
            name = stem if stem != name else f"{stem}_"
            if hint in taken or not stem:
                name = f"{stem}_{next_suffix.setdefault(stem, 1)}"
            while name in taken or self._is_reserved(name):
                next_suffix[stem] = next_suffix.get(stem, 0) + 1
                name = f"{stem}_{next_suffix[stem]}"
        taken.add(name)
        return name


def identifier(text: str) -> str:
    """The nearest to a text that every target takes: ASCII, with no `__`, and no `gl_` or digit at the start."""
    name = text if len(text) <= _LONGEST else text[:_LONGEST]
    if not (name.isascii() and name.isidentifier()) or "__" in name:
        name = _NO_IDENTIFIER.sub("_", name)
        name = f"_{name}" if name[:1].isdigit() else name
    if name.startswith("gl_"):
        return "gl" + name[3:]
    return "unnamed" if name == "_" or not name else name


def _hint(thing: Named) -> str:
    if isinstance(thing, Inst):
        return thing.name or "tmp"
    if isinstance(thing, Variable):
        return thing.name or _instance_hint(without_arrays(thing.pointee))
    if isinstance(thing, Struct):
        return thing.name or "Anonymous"
    if isinstance(thing, Function):
        return thing.name.partition("(")[0] or "helper"  # glslang puts the parameters' types after a bracket
    if isinstance(thing, Parameter):
        return thing.name or "arg"
    return (thing.name if isinstance(thing, (SpecConstant, SpecOp)) else "") or "tmp"


def _instance_hint(block: Type) -> str:
    if not isinstance(block, Struct) or not block.name:
        return "data"
    return "uniforms" if block.name.startswith("gl_Default") else block.name[0].lower() + block.name[1:]
