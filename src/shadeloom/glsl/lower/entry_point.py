"""The execution modes that a unit's layouts and built-ins stand for."""

from __future__ import annotations

from typing import Final

from shadeloom.glsl.check.stage_layout import workgroup_size
from shadeloom.glsl.qualifiers import Storage
from shadeloom.glsl.unit import Unit
from shadeloom.ir.module import WORKGROUP_STAGES, EntryPoint, Stage
from shadeloom.types.core import Space
from shadeloom.types.decorations import UNSET

_INPUT_MODES: Final = {
    "points": "InputPoints",
    "lines": "InputLines",
    "lines_adjacency": "InputLinesAdjacency",
    "triangles": "Triangles",
    "triangles_adjacency": "InputTrianglesAdjacency",
    "quads": "Quads",
    "isolines": "Isolines",
    "equal_spacing": "SpacingEqual",
    "fractional_even_spacing": "SpacingFractionalEven",
    "fractional_odd_spacing": "SpacingFractionalOdd",
    "cw": "VertexOrderCw",
    "ccw": "VertexOrderCcw",
    "point_mode": "PointMode",
    "invocations": "Invocations",
    "early_fragment_tests": "EarlyFragmentTests",
    "origin_upper_left": "OriginUpperLeft",
    "pixel_center_integer": "PixelCenterInteger",
    "post_depth_coverage": "PostDepthCoverage",
    "pixel_interlock_ordered": "PixelInterlockOrderedEXT",
    "pixel_interlock_unordered": "PixelInterlockUnorderedEXT",
    "sample_interlock_ordered": "SampleInterlockOrderedEXT",
    "sample_interlock_unordered": "SampleInterlockUnorderedEXT",
    "quad_derivatives": "QuadDerivativesKHR",
    "full_quads": "RequireFullQuadsKHR",
    "derivative_group_quadskhr": "DerivativeGroupQuadsKHR",
    "derivative_group_linearkhr": "DerivativeGroupLinearKHR",
    "non_coherent_color_attachment_readext": "NonCoherentColorAttachmentReadEXT",
    "non_coherent_depth_attachment_readext": "NonCoherentDepthAttachmentReadEXT",
    "non_coherent_stencil_attachment_readext": "NonCoherentStencilAttachmentReadEXT",
}
_OUTPUT_MODES: Final = {
    "points": "OutputPoints",
    "lines": "OutputLinesEXT",
    "triangles": "OutputTrianglesEXT",
    "max_primitives": "OutputPrimitivesEXT",
    "line_strip": "OutputLineStrip",
    "triangle_strip": "OutputTriangleStrip",
    "max_vertices": "OutputVertices",
    "vertices": "OutputVertices",
    "depth_greater": "DepthGreater",
    "depth_less": "DepthLess",
    "depth_unchanged": "DepthUnchanged",
}

# Outputs whose use is a mode.
_REPLACING_MODES: Final = {"FragDepth": "DepthReplacing", "FragStencilRefEXT": "StencilRefReplacingEXT"}


def set_modes(unit: Unit, entry: EntryPoint) -> None:
    modes = entry.modes
    for (storage, _), setting in unit.settings.items():
        mode = (_INPUT_MODES if storage is Storage.IN else _OUTPUT_MODES).get(setting.name)
        if mode is not None:
            modes[mode] = () if setting.value == UNSET else (setting.value,)
    if unit.stage in WORKGROUP_STAGES:
        entry.workgroup_size = workgroup_size(unit)
    elif unit.stage is Stage.GEOM:
        modes.setdefault("Invocations", (1,))
    elif unit.stage is Stage.TESE:
        _default_mode(unit, entry, "spacing", "SpacingEqual")
        _default_mode(unit, entry, "winding", "VertexOrderCcw")
    elif unit.stage is Stage.FRAG:
        _default_mode(
            unit, entry, "origin_upper_left", "OriginUpperLeft" if unit.language.used_vulkan else "OriginLowerLeft"
        )
        if unit.interlocks:
            _default_mode(unit, entry, "interlock", "PixelInterlockOrderedEXT")
        if "PostDepthCoverage" in modes:
            modes["EarlyFragmentTests"] = ()
        for builtin, mode in _REPLACING_MODES.items():
            output = unit.builtins.get((Space.OUTPUT, builtin))
            if output is not None and output.is_used:
                modes[mode] = ()
    for variable in entry.interface:
        if variable.decorations.xfb_buffer != UNSET:
            modes["Xfb"] = ()


def _default_mode(unit: Unit, entry: EntryPoint, group: str, mode: str) -> None:
    if (Storage.IN, group) not in unit.settings:
        entry.modes[mode] = ()
