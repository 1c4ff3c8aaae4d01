"""Checks the shapes of inputs and outputs that passes and writers take apart.

Those are the arrays that have an element for each vertex, and the built-ins that they convert or compute with.
"""

from __future__ import annotations

from typing import Final

from shadeloom.ir.module import Stage, Variable
from shadeloom.ir.per_vertex import is_per_vertex
from shadeloom.types.core import Array, Space, Struct, Type, without_arrays

_BUILT_INS: Final = {
    "bool": "FrontFacing HelperInvocation",
    "float": "PointSize FragDepth",
    "vec2": "PointCoord SamplePosition",
    "vec3": "BaryCoordKHR BaryCoordNoPerspKHR",
    "vec4": "Position FragCoord",
    "an array of float": "ClipDistance CullDistance TessLevelOuter TessLevelInner",
    "an integer": "VertexId VertexIndex InstanceId InstanceIndex BaseVertex BaseInstance DrawIndex PatchVertices "
    "InvocationId SampleId ViewIndex DeviceIndex ShadingRateKHR FragStencilRefEXT LocalInvocationIndex "
    "NumSubgroups SubgroupId SubgroupSize SubgroupLocalInvocationId PrimitiveId Layer ViewportIndex SampleMask",
    "a vector of 3 integers": "GlobalInvocationId LocalInvocationId WorkgroupId NumWorkgroups "
    "LaunchIdKHR LaunchSizeKHR",
}
_SHAPES: Final = {name: shape for shape, names in _BUILT_INS.items() for name in names.split()}
_MAY_BE_ARRAYS: Final = ("PrimitiveId", "Layer", "ViewportIndex", "SampleMask")
_OF_A_VERTEX: Final = ("", "Position", "PointSize", "ClipDistance", "CullDistance")


def interface_problem(variable: Variable, stage: Stage) -> str:
    if variable.space is Space.OUTPUT and variable.decorations.builtin.startswith("Subgroup"):
        return f"the built-in {variable.decorations.builtin} must be an input"
    type = variable.pointee
    element = without_arrays(type)
    if isinstance(element, Struct):
        for field in element.fields:
            problem = _built_in_problem(field.decorations.builtin, field.type)
            if problem:
                return problem
            if field.decorations.builtin and type is not element and not is_per_vertex(variable, stage):
                return "a block of built-ins can only be an array if it has an element for each vertex"
    if _has_each_vertex(variable, stage):
        if isinstance(type, Array):
            type = type.element
        elif not any(item.name == "PassthroughNV" for item in variable.decorations.foreign):
            return f"this {variable.space} must be an array, with an element for each vertex"
    return _built_in_problem(variable.decorations.builtin, type)


def _has_each_vertex(variable: Variable, stage: Stage) -> bool:
    """Among inputs, the built-ins that are not a vertex's own stay single."""
    builtin = variable.decorations.builtin
    if stage is Stage.TESC and variable.space is Space.OUTPUT:
        return is_per_vertex(variable, stage) and not builtin.startswith("TessLevel")
    return is_per_vertex(variable, stage) and builtin in _OF_A_VERTEX


def _built_in_problem(builtin: str, type: Type) -> str:
    if not builtin:
        return ""
    if isinstance(without_arrays(type), Struct) or (builtin.startswith("Subgroup") and not type.is_scalar_or_vector):
        return f"the built-in {builtin} cannot be {type.name}"
    wanted = _SHAPES.get(builtin, "")
    if wanted and wanted != _shape_of(without_arrays(type) if builtin in _MAY_BE_ARRAYS else type):
        return f"the built-in {builtin} must be {wanted}, not {type.name}"
    return ""


def _shape_of(type: Type) -> str:
    if isinstance(type, Array):
        return f"an array of {type.element.name}"
    if type.is_integer:
        return "an integer" if type.is_scalar else f"a vector of {type.rows} integers"
    return type.name
