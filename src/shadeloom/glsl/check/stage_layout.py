"""Declarations of nothing but qualifiers, such as `layout(triangles) in;`, which set up the stage or give defaults."""

from __future__ import annotations

from typing import Final

from shadeloom.glsl.check.arrays import fit_to_vertices
from shadeloom.glsl.check.block_layout import check_packing
from shadeloom.glsl.check.feedback import declare_stride
from shadeloom.glsl.check.layout_ids import DEFAULT, check_layout
from shadeloom.glsl.precision import NO_PRECISION
from shadeloom.glsl.qualifiers import Qualifiers, Setting, Storage
from shadeloom.glsl.unit import Unit
from shadeloom.ir.module import WORKGROUP_STAGES, SpecConstant, Stage
from shadeloom.types.constants import uint_constant
from shadeloom.types.core import Value

_WITH_DEFAULTS: Final = (Storage.IN, Storage.OUT, Storage.UNIFORM, Storage.BUFFER)
_CHANGEABLE: Final = ("packing", "majorness", "stream", "xfb_buffer", "xfb_stride")

# What each stage must declare, with an example.
_REQUIRED: Final = {
    Stage.GEOM: [
        (Storage.IN, "primitive", "layout(triangles) in;"),
        (Storage.OUT, "primitive", "layout(triangle_strip) out;"),
        (Storage.OUT, "max_vertices", "layout(max_vertices = 3) out;"),
    ],
    Stage.TESC: [(Storage.OUT, "vertices", "layout(vertices = 3) out;")],
    Stage.TESE: [(Storage.IN, "primitive", "layout(triangles) in;")],
    Stage.MESH: [
        (Storage.OUT, "primitive", "layout(triangles) out;"),
        (Storage.OUT, "max_vertices", "layout(max_vertices = 3) out;"),
        (Storage.OUT, "max_primitives", "layout(max_primitives = 1) out;"),
    ],
}


def declare_defaults(unit: Unit, qualifiers: Qualifiers) -> None:
    storage = qualifiers.storage
    if unit.body is not None:
        unit.error("qualifier", qualifiers.pos, "qualifiers can stand alone only outside functions")
        return
    is_taken = storage is Storage.SHARED and unit.language.enabled("GL_EXT_shared_memory_block")
    if storage not in _WITH_DEFAULTS and not is_taken and qualifiers.setting("primitive_culling") is None:
        unit.error("qualifier", qualifiers.pos, "qualifiers that stand alone need 'in', 'out', 'uniform' or 'buffer'")
        return
    if qualifiers.flags or qualifiers.precision != NO_PRECISION or qualifiers.is_const:
        unit.error("qualifier", qualifiers.pos, "only layout qualifiers can be given as defaults")
    check_layout(unit, qualifiers, storage, DEFAULT)
    check_packing(unit, qualifiers)
    for setting in qualifiers.layout:
        if qualifiers.setting(setting.group) is setting or setting.group in ("derivatives", "interlock"):
            _apply(unit, storage, setting)
    if storage is Storage.OUT:
        declare_stride(unit, qualifiers, unit.default_number(Storage.OUT, "xfb_buffer"))


def _apply(unit: Unit, storage: Storage, setting: Setting) -> None:
    key = (storage, setting.group)
    earlier = unit.settings.get(key)
    if earlier is not None and setting.group not in _CHANGEABLE:
        if earlier.name != setting.name or earlier.value != setting.value:
            error = unit.error("layout", setting.pos, f"'{setting.name}' contradicts an earlier layout")
            error.note(earlier.pos, "set here")
        return
    unit.settings[key] = setting
    if setting.group.startswith("local_size") and unit.workgroup_size:
        unit.error("layout", setting.pos, "the workgroup size cannot change after gl_WorkGroupSize has been read")
    if setting.group in ("primitive", "vertices", "max_vertices", "max_primitives"):
        for symbol in unit.globals:
            if symbol.is_per_vertex and symbol.storage is storage:
                fit_to_vertices(unit, setting.pos, symbol)


def has_workgroup_size(unit: Unit) -> bool:
    return any(group.startswith("local_size") for _, group in unit.settings)


def workgroup_size(unit: Unit) -> list[Value]:
    """The three sizes, which are fixed from the first call on."""
    if not unit.workgroup_size:
        unit.workgroup_size = [_size_along(unit, axis) for axis in ("x", "y", "z")]
    return list(unit.workgroup_size)


def _size_along(unit: Unit, axis: str) -> Value:
    size = uint_constant(unit.default_number(Storage.IN, f"local_size_{axis}") or 1)
    id = unit.settings.get((Storage.IN, f"local_size_{axis}_id"))
    if id is None:
        return size
    specialized = SpecConstant("", id.value, size, id.pos)
    unit.spec_constants.append(specialized)
    return specialized


def check_complete(unit: Unit, pos: int) -> None:
    """Check, at the end of the unit, that the stage has been set up."""
    for storage, group, example in _REQUIRED.get(unit.stage, []):
        if (storage, group) not in unit.settings:
            unit.error("layout", pos, f"this stage needs a declaration such as `{example}`")
    if unit.stage in WORKGROUP_STAGES and not has_workgroup_size(unit):
        warning = unit.report.warning("layout", pos, "no workgroup size is declared, so it is 1")
        warning.hint("declare one, as in `layout(local_size_x = 64) in;`")
