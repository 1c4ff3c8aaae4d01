"""Built-in variables: their numbers, and what a module must declare to use them.

The grammar lists the capabilities that allow each one. Which of them is meant can depend on the stage, and only
Vulkan's specification says how.
"""

from __future__ import annotations

from shadeloom.ir.module import Stage
from shadeloom.spirv.tables import capabilities, rows
from shadeloom.spirv.tables.search import find_row
from shadeloom.spirv.writer.binary import Binary
from shadeloom.spirv.writer.items import find_named
from shadeloom.types.decorations import UNSET


def declare_built_in(binary: Binary, name: str, stage: Stage) -> int:
    """The number of a built-in that is a variable of its own, or of a block member that is accessed."""
    if binary.source_version != UNSET:
        return _declared_built_in(binary, name)
    if name == "PointSize":
        if stage is Stage.GEOM:
            binary.require(capabilities.GEOMETRY_POINT_SIZE)
        elif stage is Stage.TESC or stage is Stage.TESE:
            binary.require(capabilities.TESSELLATION_POINT_SIZE)
    elif name == "Layer" or name == "ViewportIndex":
        if stage is not Stage.GEOM and stage is not Stage.FRAG and stage is not Stage.MESH:
            _allow_before_geometry(binary, name)
    elif name == "VertexId" or name == "VertexIndex":
        name = "VertexIndex" if binary.vulkan else "VertexId"
    elif stage is Stage.VERT and name == ("InstanceId" if binary.vulkan else "InstanceIndex"):
        binary.refuse(f"{'Vulkan' if binary.vulkan else 'OpenGL'} has no built-in {name}")
    return binary.enumerant(rows.BUILT_INS, name, "built-in")


def member_built_in(binary: Binary, name: str) -> int:
    """The number of a block's member. All of `gl_PerVertex` may be declared without any capability."""
    if binary.source_version != UNSET:
        return _declared_built_in(binary, name)
    if name == "ClipDistance" or name == "CullDistance":
        return int(find_row(rows.BUILT_INS, name)[1])
    return binary.enumerant(rows.BUILT_INS, name, "built-in")


def _declared_built_in(binary: Binary, name: str) -> int:
    """A SPIR-V source has declared the capabilities, and may use any built-in of the grammar."""
    row = find_named(binary, "BuiltIn", name)
    return 0 if row is None else row.number


def _allow_before_geometry(binary: Binary, name: str) -> None:
    if binary.version < 5:
        binary.require(capabilities.SHADER_VIEWPORT_INDEX_LAYER_EXT)
    else:
        binary.require(capabilities.SHADER_LAYER if name == "Layer" else capabilities.SHADER_VIEWPORT_INDEX)
