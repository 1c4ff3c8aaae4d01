"""What follows from a module's declarations: who uses each variable, its name, and what was made in its place."""

from __future__ import annotations

from collections.abc import Iterable
from typing import Final, final

from shadeloom.ir.dependencies import Node, unseen_dependencies
from shadeloom.ir.interface import WHOLE, Usage
from shadeloom.ir.module import SpecConstant, Stage, Variable
from shadeloom.reflect.notes import Notes, Snapshot
from shadeloom.types.core import Space, without_arrays
from shadeloom.types.decorations import UNSET

_BLOCK_SPACES: Final = (Space.UNIFORM, Space.STORAGE, Space.PUSH_CONSTANT, Space.SHADER_RECORD)
_STAGE_SPACES: Final = (Space.INPUT, Space.OUTPUT)
_PIPELINE: Final = ("vert", "tesc", "tese", "geom", "task", "mesh", "frag")
STAGE_ORDER: Final = (*_PIPELINE, *(str(stage) for stage in Stage if stage not in _PIPELINE))


def is_block(variable: Variable) -> bool:
    return variable.space in _BLOCK_SPACES


def is_stage_variable(variable: Variable) -> bool:
    return variable.space in _STAGE_SPACES


def number_or_none(value: int) -> int | None:
    return None if value == UNSET else value


def in_pipeline_order(stages: Iterable[str]) -> tuple[str, ...]:
    return tuple(sorted(set(map(str, stages)), key=STAGE_ORDER.index))


@final
class Declared:
    """A variable as it was. `users` has the stage of each entry point that uses it, and the members that this uses."""

    def __init__(self, snapshot: Snapshot, users: list[tuple[str, set[int]]]) -> None:
        self.name = snapshot.name
        self.source_name = snapshot.name
        self.space = snapshot.space
        self.type = snapshot.type
        self.element = without_arrays(snapshot.type)
        self.decorations = snapshot.decorations
        self.initializer = snapshot.initializer
        self._users = users

    def stages(self, member: int = WHOLE) -> tuple[str, ...]:
        """Those that use a member, or any part."""
        users = [str(stage) for stage, used in self._users if member == WHOLE or member in used or WHOLE in used]
        return in_pipeline_order(users) if len(users) > 1 else tuple(users)


@final
class Declarations:
    def __init__(self, notes: Notes) -> None:
        self.usages = notes.interface.usages
        self.spec_constants = notes.interface.spec_constants
        users: dict[Variable, list[tuple[str, set[int]]]] = {}
        for usage in self.usages:
            for variable, members in usage.members.items():
                users.setdefault(variable, []).append((usage.stage, members))
        self.variables: dict[Variable, Declared] = {}
        self._by_pos: dict[tuple[int, bool], list[Declared]] = {}
        self._by_name: dict[tuple[int, bool, str], Declared] = {}
        for snapshot in notes.snapshots:
            declared = self.variables[snapshot.variable] = Declared(snapshot, users.get(snapshot.variable, []))
            is_stage = snapshot.space in _STAGE_SPACES
            self._by_pos.setdefault((snapshot.pos, is_stage), []).append(declared)
            self._by_name.setdefault((snapshot.pos, is_stage, snapshot.name), declared)
        self._name_blocks()

    def _name_blocks(self) -> None:
        """A block goes by its type's name, unless that says nothing: SPIR-V can give several blocks one type."""
        by_name: dict[str, list[Declared]] = {}
        for declared in self.variables.values():
            if declared.space in _BLOCK_SPACES:
                by_name.setdefault(declared.element.name, []).append(declared)
        for name, blocks in by_name.items():
            for block in blocks:
                if not block.name or (name and len(blocks) == 1):
                    block.source_name = name

    def origin(self, variable: Variable) -> Declared:
        """What a variable was made in place of, which is what was declared at its position.

        Of several there, it is the one whose name the new name starts with. A part of a stage variable keeps its own
        name and type, and a variable that is wholly new counts as used.
        """
        declared = self.variables.get(variable)
        if declared is not None:
            return declared
        here = self._by_pos.get((variable.pos, is_stage_variable(variable)), [])
        found = here[0] if len(here) == 1 else self._named_like(variable) if here else None
        if found is not None and not is_stage_variable(variable):
            return found
        stages = found.stages() if found else [usage.stage for usage in self.usages]
        return Declared(Snapshot(variable), [(stage, {WHOLE}) for stage in stages])

    def _named_like(self, variable: Variable) -> Declared | None:
        for length in range(len(variable.name), 0, -1):
            found = self._by_name.get((variable.pos, is_stage_variable(variable), variable.name[:length]))
            if found is not None:
                return found
        return None

    def constant_stages(self) -> dict[SpecConstant, tuple[str, ...]]:
        """Code uses a constant through expressions, array lengths and the workgroup size too."""
        needs = [(usage.stage, _needs(usage)) for usage in self.usages] if self.spec_constants else []
        return {
            constant: in_pipeline_order(stage for stage, nodes in needs if constant in nodes)
            for constant in self.spec_constants
        }


def _needs(usage: Usage) -> set[Node]:
    initializers = [variable.initializer for variable in usage.members if variable.initializer is not None]
    seen: set[Node] = set()
    for root in (*usage.specialized, *usage.workgroup_size, *initializers):
        unseen_dependencies(root, seen)
    return seen
