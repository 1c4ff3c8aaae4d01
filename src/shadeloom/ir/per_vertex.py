"""Which inputs and outputs have an element for each vertex, or in a mesh shader for each primitive."""

from __future__ import annotations

from shadeloom.ir.module import Stage, Variable
from shadeloom.types.core import Space, Struct, without_arrays
from shadeloom.types.decorations import PATCH, UNINTERPOLATED


def is_per_vertex(variable: Variable, stage: Stage) -> bool:
    if variable.space is not Space.INPUT:
        has_several = stage is Stage.TESC or stage is Stage.MESH
    elif stage is Stage.FRAG:
        has_several = variable.decorations.flags & UNINTERPOLATED != 0
    else:
        has_several = stage is Stage.TESC or stage is Stage.TESE or stage is Stage.GEOM
    return has_several and not _is_per_patch(variable)


def _is_per_patch(variable: Variable) -> bool:
    block = without_arrays(variable.pointee)
    if isinstance(block, Struct) and any(field.decorations.flags & PATCH for field in block.fields):
        return True
    return variable.decorations.flags & PATCH != 0
