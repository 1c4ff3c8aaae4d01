"""The stage variables and resources of one entry point, as SDL's language and its bytecode declare them.

Both name a resource by SDL's slot, and neither has a word for sets or bindings. Those follow once all are known.
"""

from __future__ import annotations

from typing import Final

from shadeloom.diagnostics import Report
from shadeloom.ir.module import EntryPoint, Function, Module, Stage, Variable
from shadeloom.sdl.slots import Use, assign_bindings
from shadeloom.types.core import BOOL, F32, HAS_BOOL, HAS_INTEGER, HAS_MATRIX, HAS_STRUCT, I32, U32, Space, Type, vector
from shadeloom.types.decorations import FLAT, NOPERSPECTIVE, READONLY, Decorations

# The languages whose modules have the slots that their authors chose.
LANGUAGE: Final = "sdl"
BYTECODE_LANGUAGE: Final = "sdlbc"

LARGEST_NUMBER: Final = 0xFFFF  # of a slot or a location
LONGEST_ARRAY: Final = (1 << 31) - 1
_MOST_ENTRY_POINTS: Final = 1024

BUILT_IN_TYPES: Final[dict[str, Type]] = {
    "Position": vector(F32, 4),
    "FragCoord": vector(F32, 4),
    "PointSize": F32,
    "VertexIndex": I32,
    "InstanceIndex": I32,
    "FrontFacing": BOOL,
    "FragDepth": F32,
    "PointCoord": vector(F32, 2),
}
_CONTENT_WORDS: Final = {HAS_BOOL: "a bool", HAS_STRUCT: "a struct", HAS_MATRIX: "a matrix"}
_SPACES: Final = {Use.SAMPLED: Space.LOOSE, Use.READ_BUFFER: Space.STORAGE, Use.UNIFORM: Space.UNIFORM}


class Interface:
    """Adds the variables to the module as they are declared, and the entry point on `finish`."""

    def __init__(self, module: Module, stage: Stage, report: Report) -> None:
        self.stage = stage
        self._module = module
        self._report = report
        self._stage_variables: list[Variable] = []
        self._slots: dict[Use, dict[Variable, int]] = {}

    def built_in(self, name: str, space: Space, builtin: str, type: Type, pos: int) -> Variable:
        for other in self._stage_variables:
            if other.decorations.builtin == builtin:
                self._report.error("interface", pos, f"'{name}' is the same built-in as '{other.name}'")
        return self._add_stage_variable(Variable(name, space, type, Decorations(0, builtin), pos))

    def located(self, name: str, space: Space, location: int, type: Type, pos: int, flags: int = 0) -> Variable:
        """Only what passes between the stages is interpolated, and integers never are."""
        if what := unfit_content(self.stage, space, type):
            self._report.error("interface", pos, f"an {space} of this stage cannot hold {what}")
        elif location + type.locations > LARGEST_NUMBER + 1:
            self._report.limit(pos, f"this {space} goes past the limit of {LARGEST_NUMBER:,} for a location")
        if type.contents & HAS_INTEGER:
            flags = flags & ~NOPERSPECTIVE | FLAT
        decorations = Decorations(flags if _is_varying(self.stage, space) else 0)
        decorations.location = location
        return self._add_stage_variable(Variable(name, space, type, decorations, pos))

    def resource(self, name: str, use: Use, slot: int, type: Type, pos: int) -> Variable:
        if slot > LARGEST_NUMBER:
            self._report.limit(pos, f"slot {slot} is past the limit of {LARGEST_NUMBER:,}")
        variable = Variable(name, _SPACES[use], type, Decorations(READONLY if use is Use.READ_BUFFER else 0), pos)
        self._slots.setdefault(use, {})[variable] = slot
        self._module.variables.append(variable)
        return variable

    def finish(self, name: str, function: Function) -> EntryPoint:
        if len(self._module.entry_points) == _MOST_ENTRY_POINTS:
            self._report.limit(function.pos, f"there are more than the limit of {_MOST_ENTRY_POINTS:,} entry points")
        for variable in overlapping(self._stage_variables):
            message = f"another {variable.space} has location {variable.decorations.location}"
            self._report.error("interface", variable.pos, message)
        assign_bindings(self.stage, self._slots)
        entry = EntryPoint(name, self.stage, function)
        entry.interface = self._stage_variables
        entry.resources = [variable for slots in self._slots.values() for variable in slots]
        if self.stage is Stage.FRAG:
            entry.modes["OriginUpperLeft"] = ()
        if any(variable.decorations.builtin == "FragDepth" for variable in entry.interface):
            entry.modes["DepthReplacing"] = ()
        self._module.entry_points.append(entry)
        return entry

    def _add_stage_variable(self, variable: Variable) -> Variable:
        self._stage_variables.append(variable)
        self._module.variables.append(variable)
        return variable


def _is_varying(stage: Stage, space: Space) -> bool:
    return (stage is Stage.VERT) == (space is Space.OUTPUT)


def unfit_content(stage: Stage, space: Space, type: Type) -> str:
    """What a variable with a location holds but may not, such as "a bool", if there is any."""
    refused = HAS_BOOL
    if not _is_varying(stage, space):
        refused |= HAS_STRUCT | (HAS_MATRIX if space is Space.OUTPUT else 0)
    return next((word for bit, word in _CONTENT_WORDS.items() if type.contents & refused & bit), "")


def has_type_of_built_in(builtin: str, type: Type) -> bool:
    """An index may have either sign."""
    return type is BUILT_IN_TYPES[builtin] or (type is U32 and BUILT_IN_TYPES[builtin] is I32)


def overlapping(stage_variables: list[Variable]) -> list[Variable]:
    """Those that start at a location which another has."""
    located = [variable for variable in stage_variables if not variable.decorations.builtin]
    found = []
    ends: dict[Space, int] = {}
    for variable in sorted(located, key=lambda variable: variable.decorations.location):
        location = variable.decorations.location
        if location < ends.get(variable.space, 0):
            found.append(variable)
        ends[variable.space] = location + variable.pointee.locations
    return found
