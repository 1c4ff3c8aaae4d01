"""Looks up built-in variables and constants. The rows of a name are read when it is first asked for.

A row of `variable_table` reads

    name  in|out|uniform|const  type  words

An array's length may be the name of a constant. The words, in any order, are:

    FragCoord               SPIR-V's name for the variable
    8                       a constant's value, a number for each component
    lowp, mediump, highp    the precision under ESSL, if not mediump for a constant and highp for a variable
    flat, patch, volatile   those qualifiers, and `perprimitive`
    per_vertex              a member of gl_PerVertex or gl_PerFragment
    at:16                   the conventional location of an input or output that SPIR-V has no name for
    upto:gl_MaxLights       the greatest length of an unsized array
    +transposed             a note for `extended.variables`
"""

from __future__ import annotations

from typing import Final, final

from shadeloom.glsl.builtins.rows import PRECISIONS, Row, Table, numeric_type
from shadeloom.glsl.builtins.variable_table import PER_FRAGMENT, PER_VERTEX, STRUCTS, VARIABLES
from shadeloom.glsl.features import STAGE_NAMES, Gate, gate
from shadeloom.glsl.precision import HIGHP, MEDIUMP, NO_PRECISION
from shadeloom.ir.module import Stage
from shadeloom.types.constants import Constant, Number
from shadeloom.types.core import UNSIZED, Field, Kind, Space, Struct, Type, array
from shadeloom.types.decorations import FLAT, PATCH, PER_PRIMITIVE, UNSET, VOLATILE


@final
class BuiltinVariable:
    """Shared by all compiles, so it does not change once made. A constant is LOOSE, and has a `value`."""

    def __init__(self, name: str, type: Type, space: Space, gate: Gate) -> None:
        self.name = name
        self.type = type
        self.space = space
        self.gate = gate
        self.builtin = ""  # SPIR-V's name for it
        self.flags = 0  # of `types.decorations`
        self.precision = NO_PRECISION
        self.value: Constant | None = None
        self.max_length = 0  # of an unsized array, if it has a bound
        self.location = UNSET
        self.per_vertex = False
        self.notes: list[str] = []


_VARIABLE_TABLE: Final = Table(VARIABLES)
_STRUCT_TABLE: Final = Table(STRUCTS)
_VARIABLES: Final[dict[tuple[str, Stage], list[BuiltinVariable]]] = {}
_NAMES: Final[dict[str, list[str]]] = {}
_MEMBERS: Final[dict[tuple[Stage, Space], list[BuiltinVariable]]] = {}
_STRUCTS: Final[dict[str, tuple[Struct, Gate]]] = {}

_SPACES: Final = {"in": Space.INPUT, "out": Space.OUTPUT, "uniform": Space.LOOSE, "const": Space.LOOSE}
_FLAGS: Final = {"flat": FLAT, "patch": PATCH, "volatile": VOLATILE, "perprimitive": PER_PRIMITIVE}


def variables(name: str, stage: Stage) -> list[BuiltinVariable]:
    """Every variable of that name, this stage's first. The first whose gate is open is the one that a shader means."""
    found = _VARIABLES.get((name, stage))
    if found is not None:
        return found
    rows = _VARIABLE_TABLE.by_name().get(name)
    if rows is None:
        return []
    own = [read_variable(name, row) for row in rows if _is_for(row, stage)]
    others = [read_variable(name, row) for row in rows if not _is_for(row, stage)]
    return _VARIABLES.setdefault((name, stage), own + others)


def variable_names() -> list[str]:
    return list(_VARIABLE_TABLE.by_name())


def names_of_builtin(builtin: str) -> list[str]:
    """The names that GLSL has for one of SPIR-V's built-ins."""
    word = f" {builtin} "
    names = _NAMES.get(builtin)
    if names is None:
        table = _VARIABLE_TABLE.by_name()
        names = [name for name, rows in table.items() if any(word in row.text + " " for row in rows)]
        if names:
            _NAMES[builtin] = names
    return names.copy()


def per_vertex_members(stage: Stage, space: Space) -> list[BuiltinVariable]:
    """The members of the stage's gl_PerVertex or gl_PerFragment block in that space, in order; none if it has none."""
    found = _MEMBERS.get((stage, space))
    if found is not None:
        return found
    if stage is Stage.FRAG:
        names = PER_FRAGMENT if space is Space.INPUT else ""
    elif stage is Stage.VERT:
        names = PER_VERTEX if space is Space.OUTPUT else ""
    else:
        names = PER_VERTEX if stage is Stage.TESC or stage is Stage.TESE or stage is Stage.GEOM else ""
    return _MEMBERS.setdefault((stage, space), [_member(name, stage, space) for name in names.split()])


def struct_named(name: str) -> tuple[Struct, Gate] | None:
    """The type of some built-in uniforms, such as gl_FogParameters."""
    found = _STRUCTS.get(name)
    if found is not None:
        return found
    rows = _STRUCT_TABLE.by_name().get(name)
    if rows is None:
        return None
    fields: list[Field] = []
    for row in rows:
        words = row.text.split()
        for member in words[1:]:
            fields.append(Field(member, numeric_type(words[0])))
    return _STRUCTS.setdefault(name, (Struct(name, fields), gate(rows[0].gate)))


def _is_for(row: Row, stage: Stage) -> bool:
    stages = gate(row.gate).stages
    return not stages or stage in stages


def _member(name: str, stage: Stage, space: Space) -> BuiltinVariable:
    """A member is like the stage's own variable of that name, in its last and most general row.

    A tessellation control shader has no such variables, and its members are like those of the stage after it.
    """
    model = Stage.TESE if stage is Stage.TESC else stage
    rows = [row for row in _VARIABLE_TABLE.by_name()[name] if _is_for(row, model)]
    in_any_stage = " ".join([word for word in rows[-1].gate.split() if word not in STAGE_NAMES])
    member = read_variable(name, Row(rows[-1].text, in_any_stage))
    member.space = space
    return member


def read_variable(name: str, row: Row) -> BuiltinVariable:
    words = row.text.split()
    variable = BuiltinVariable(name, _type(words[1]), _SPACES[words[0]], gate(row.gate))
    if variable.type.kind is not Kind.BOOL:
        variable.precision = MEDIUMP if words[0] == "const" else HIGHP
    numbers: list[Number] = []
    for word in words[2:]:
        if word in PRECISIONS:
            variable.precision = PRECISIONS[word]
        elif word in _FLAGS:
            variable.flags |= _FLAGS[word]
        elif word == "per_vertex":
            variable.per_vertex = True
        elif word.startswith("at:"):
            variable.location = int(word.removeprefix("at:"))
        elif word.startswith("upto:"):
            variable.max_length = _length(word.removeprefix("upto:"))
        elif word.startswith("+"):
            variable.notes.append(word[1:])
        elif word[0].isupper():
            variable.builtin = word
        else:
            numbers.append(int(word, 0))
    if numbers:
        variable.value = Constant(variable.type, numbers)
    return variable


def _type(word: str) -> Type:
    base, bracket, length = word.removesuffix("]").partition("[")
    struct = struct_named(base) if base.startswith("gl_") else None
    element = struct[0] if struct is not None else numeric_type(base)
    if not bracket:
        return element
    return array(element, _length(length) if length else UNSIZED)


def _length(word: str) -> int:
    """A number, or the name of a constant."""
    if word.isdigit():
        return int(word)
    value = read_variable(word, _VARIABLE_TABLE.by_name()[word][0]).value
    assert value is not None
    return value.integer
