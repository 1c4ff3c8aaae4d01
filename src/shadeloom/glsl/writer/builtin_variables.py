"""Finds GLSL's name for each built-in variable, and gives the variable the type and the block that GLSL has for it.

The fixed-function variables, such as gl_Vertex, arrive as plain ones with those names. They become built-ins again
where the version has them, and otherwise stay plain.
"""

from __future__ import annotations

from typing import Final, final

from shadeloom.glsl.builtins.variables import BuiltinVariable, names_of_builtin, per_vertex_members, variables
from shadeloom.glsl.features import gate
from shadeloom.glsl.precision import HIGHP
from shadeloom.glsl.writer.target import Target
from shadeloom.ir import ops
from shadeloom.ir.builder import Builder, access_type, pointee_of
from shadeloom.ir.module import CLASSIC_STAGES, Inst, Module, Stage, Variable
from shadeloom.ir.walk import reached_globals
from shadeloom.passes.prune import prune
from shadeloom.passes.recast import Recasts
from shadeloom.passes.resources.locations import is_per_vertex
from shadeloom.passes.rewrite import rewrite
from shadeloom.passes.stage_io.wrap import builtin_variable
from shadeloom.types.core import I32, Array, Space, Value, arrayed_like, pointer, with_scalar, without_arrays
from shadeloom.types.decorations import RELAXED, UNSET

_BASE_INSTANCES: Final = gate("440")  # the first in which compilers agree on gl_BaseInstanceARB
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
    if target.stage in CLASSIC_STAGES:
        _count_instances(module, target)
    entry = module.entry_points[0]
    reached = reached_globals(entry.function)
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
            _retype(module, variable, row)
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
    if not any(target.has(row.gate) for row in rows):
        rows.sort(key=lambda row: not row.name.endswith("ARB"))  # an extension's own spelling is the surer one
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


def _retype(module: Module, variable: Variable, row: BuiltinVariable) -> None:
    """SPIR-V lets an integer built-in have either sign."""
    element, wanted = without_arrays(variable.pointee), without_arrays(row.type)
    if not element.is_integer or element.scalar is wanted.scalar:
        return
    variable.type = pointer(variable.space, arrayed_like(with_scalar(element, wanted.scalar), variable.pointee))
    recasts = Recasts(module)

    def access(builder: Builder, inst: Inst) -> None:
        inst.type = access_type(inst.args)

    def load(builder: Builder, inst: Inst) -> Value | None:
        if pointee_of(inst.args[0]).plain is inst.type:
            return None
        return recasts.recast(builder, builder.load(inst.args[0]), inst.type)

    def store(builder: Builder, inst: Inst) -> None:
        inst.args[1] = recasts.recast(builder, inst.args[1], pointee_of(inst.args[0]).plain)

    for function in list(module.functions):
        rewrite(function, {ops.ACCESS: access, ops.LOAD: load, ops.STORE: store})


def _is_load_of(value: Value, builtin: str) -> bool:
    address = value.args[0] if isinstance(value, Inst) and value.op is ops.LOAD else None
    return isinstance(address, Variable) and address.decorations.builtin == builtin


def _count_instances(module: Module, target: Target) -> None:
    """OpenGL counts instances from 0, and Vulkan from the draw's first instance."""
    foreign, op = ("InstanceId", ops.SUB) if target.vulkan else ("InstanceIndex", ops.ADD)
    if not any(variable.decorations.builtin == foreign for variable in module.variables):
        return
    adjusted: set[Value] = set()

    def cancel(builder: Builder, inst: Inst) -> Value | None:
        if target.vulkan or not (_is_load_of(inst.args[0], foreign) and _is_load_of(inst.args[1], "BaseInstance")):
            return None
        assert isinstance(inst.args[0], Inst)
        own = builder.load(inst.args[0].args[0])
        adjusted.add(own)
        return own

    def adjust(builder: Builder, inst: Inst) -> Value | None:
        if inst in adjusted or not _is_load_of(inst, foreign) or target.es:
            return None
        if not target.has(_BASE_INSTANCES):
            message = f"in {target.name}, the index of an instance leaves out the draw's first instance"
            target.warn("instance-base", inst.pos, message, "the target 'glsl:440' adds it")
            return None
        first = builtin_variable(module, Space.INPUT, "BaseInstance", I32)
        return builder.binary(op, builder.load(inst.args[0]), builder.convert(builder.load(first), inst.type))

    for rules in ({ops.SUB: cancel}, {ops.LOAD: adjust}):
        for function in module.functions:
            rewrite(function, dict(rules))
        prune(module)
