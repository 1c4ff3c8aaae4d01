"""Finds GLSL's name for each built-in variable, and gives the variable the type and the block that GLSL has for it.

The fixed-function variables, such as gl_Vertex, arrive as plain ones with those names. They become built-ins again
where the version has them, and otherwise stay plain.
"""

from __future__ import annotations

from typing import Final, final

from shadeloom.glsl.builtins.variables import BuiltinVariable, names_of_builtin, per_vertex_members, variables
from shadeloom.glsl.features import gate
from shadeloom.glsl.precision import HIGHP
from shadeloom.glsl.writer.builtin_values import change_sign, count_instances
from shadeloom.glsl.writer.target import Target
from shadeloom.ir.module import CLASSIC_STAGES, Module, Stage, Variable
from shadeloom.ir.walk import reached_globals
from shadeloom.passes.resources.locations import is_per_vertex
from shadeloom.types.core import Array, Space, without_arrays
from shadeloom.types.decorations import RELAXED, UNSET

_VIEWS: Final = gate("vulkan")
_OPENGL_TWINS: Final = {"VertexIndex": "VertexId", "InstanceIndex": "InstanceId"}
_VULKAN_TWINS: Final = {"VertexId": "VertexIndex", "InstanceId": "InstanceIndex"}
_COLOR_OUTPUTS: Final = ("gl_FragColor", "gl_FragData")
# A fragment shader reads these under other names than the stage before it writes them.
_WRITTEN_AS: Final = {"gl_Color": "gl_FrontColor", "gl_SecondaryColor": "gl_FrontSecondaryColor"}


@final
class Builtins:
    """`names` has all that GLSL declares. Each of `per_vertex` is an array for a member of another, such as gl_in."""

    def __init__(self) -> None:
        self.names: dict[Variable, str] = {}
        self.per_vertex: dict[Variable, str] = {}


def lower_builtins(module: Module, target: Target) -> Builtins:
    foreign = "InstanceId" if target.vulkan else "InstanceIndex"
    if target.stage in CLASSIC_STAGES and any(each.decorations.builtin == foreign for each in module.variables):
        count_instances(module, target, foreign)
    entry = module.entry_points[0]
    has_builtins = any(variable.decorations.builtin for variable in module.variables)
    reached = reached_globals(entry.function) if has_builtins else set()
    builtins = Builtins()
    unused: set[Variable] = set()
    for variable in module.variables:
        decorations = variable.decorations
        if decorations.builtin and variable not in reached and decorations.xfb_offset == UNSET:
            unused.add(variable)
        elif row := _row(variable, module, target):
            is_element = variable.pointee.depth < row.type.depth  # some compilers make the sample mask a scalar
            array, _, name = row.name.rpartition(".")
            builtins.names[variable] = f"{name}[0]" if is_element else name
            decorations.location = UNSET
            if not (target.es or row.notes) or row.precision == HIGHP:
                decorations.flags &= ~RELAXED
            if variable.pointee.depth > row.type.depth:
                builtins.per_vertex[variable] = array or ("gl_in" if variable.space is Space.INPUT else "gl_out")
            element, wanted = without_arrays(variable.pointee), without_arrays(row.type)
            if element.is_integer and element.scalar is not wanted.scalar:
                change_sign(module, variable, wanted.scalar)
    if unused:
        module.variables = [variable for variable in module.variables if variable not in unused]
        entry.interface = [variable for variable in entry.interface if variable not in unused]
    return builtins


def _row(variable: Variable, module: Module, target: Target) -> BuiltinVariable | None:
    builtin = variable.decorations.builtin
    if not builtin:
        return _fixed_function_row(variable, module, target) if variable.name.startswith("gl_") else None
    if target.stage is Stage.VERT:
        builtin = (_VULKAN_TWINS if target.vulkan else _OPENGL_TWINS).get(builtin, builtin)
    rows = _rows(variable, names_of_builtin(builtin), target)
    if not rows or target.stage not in CLASSIC_STAGES:
        from shadeloom.glsl.writer.extended.stages import extended_builtin

        extended = extended_builtin(variable, target)
        rows = rows if extended is None else [extended]
    if not rows:
        target.refuse(variable.pos, f"the built-in {variable.space} '{builtin}'")
        return None
    if not any(target.has(row.gate) for row in rows):  # then an extension's own spelling is the surer one
        rows = [row for row in rows if row.name.endswith("ARB")] + rows
    row = rows[target.best([row.gate for row in rows])]
    target.need(row.gate, variable.pos, f"'{row.name}'")
    if builtin in ("ViewIndex", "DeviceIndex"):
        target.need(_VIEWS, variable.pos, f"'{row.name}'")
    return row


def _rows(variable: Variable, names: list[str], target: Target) -> list[BuiltinVariable]:
    if isinstance(variable.pointee, Array) and is_per_vertex(variable, target.stage):
        members = [row for row in per_vertex_members(target.stage, variable.space) if row.name in names]
        if members:
            return members
    rows = [row for name in names for row in variables(name, target.stage) if row.space is variable.space]
    return [row for row in rows if not row.gate.stages or target.stage in row.gate.stages]


def _fixed_function_row(variable: Variable, module: Module, target: Target) -> BuiltinVariable | None:
    if module.language not in ("glsl", "essl"):
        return None
    rows = _rows(variable, [variable.name], target)
    if variable.name in _COLOR_OUTPUTS and not (target.compatibility or target.version == 100):
        return None
    keeps_version = target.is_open and target.follows_source and not target.es
    if keeps_version and not target.compatibility and any(row.gate.compatibility for row in rows):
        target.profile = "compatibility"  # the source did without saying so, as drivers allow
    for row in rows:
        if not target.vulkan and target.offers(row.gate) and target.take(row.gate):
            return row
    if target.stage is Stage.FRAG:
        variable.name = _WRITTEN_AS.get(variable.name, variable.name)
    if not target.vulkan and variable.name not in _COLOR_OUTPUTS:
        variable.decorations.location = UNSET
    return None
