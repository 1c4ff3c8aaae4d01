"""Checks the shapes of inputs and outputs that passes and writers take apart.

Those are the arrays that have an element for each vertex, and the built-ins that are made of floats.
"""

from __future__ import annotations

from typing import Final

from shadeloom.ir.module import Stage, Variable
from shadeloom.ir.per_vertex import is_per_vertex
from shadeloom.types.core import F32, Array, Struct, Type, vector, without_arrays

_FLOAT_ARRAYS: Final = ("ClipDistance", "CullDistance", "TessLevelOuter", "TessLevelInner")
_TYPES: Final[dict[str, Type]] = {
    "Position": vector(F32, 4),
    "FragCoord": vector(F32, 4),
    "PointSize": F32,
    "FragDepth": F32,
}
_OF_A_VERTEX: Final = ("", "Position", "PointSize", "ClipDistance", "CullDistance")


def interface_problem(variable: Variable, stage: Stage) -> str:
    type = variable.pointee
    element = without_arrays(type)
    if isinstance(element, Struct):
        for field in element.fields:
            problem = _built_in_problem(field.decorations.builtin, field.type)
            if problem:
                return problem
    if is_per_vertex(variable, stage) and variable.decorations.builtin in _OF_A_VERTEX:
        if isinstance(type, Array):
            type = type.element
        elif not any(item.name == "PassthroughNV" for item in variable.decorations.foreign):
            return f"this {variable.space} must be an array, with an element for each vertex"
    return _built_in_problem(variable.decorations.builtin, type)


def _built_in_problem(builtin: str, type: Type) -> str:
    if not builtin:
        return ""
    if builtin in _FLOAT_ARRAYS:
        is_right = isinstance(type, Array) and type.element is F32
        return "" if is_right else f"the built-in {builtin} must be an array of float, not {type.name}"
    wanted = _TYPES.get(builtin, type)
    return "" if type is wanted else f"the built-in {builtin} must be {wanted.name}, not {type.name}"
