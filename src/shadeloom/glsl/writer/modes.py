"""Spells an entry point's execution modes as declarations, such as `layout(triangles) in;`."""

from __future__ import annotations

from typing import Final

from shadeloom.glsl.features import STAGE_NAMES, gate
from shadeloom.glsl.writer.target import DESKTOP_ONLY, Target
from shadeloom.ir.module import RAY_STAGES, WORKGROUP_STAGES, EntryPoint, Module, SpecConstant, Stage, default_of
from shadeloom.types.core import Value

# A mode whose operand is a constant, and the built-in constant that stands for that.
MICROMAP_MODE: Final = "OpacityMicromapIdKHR"
MICROMAP_SWITCH: Final = "gl_EnableOpacityMicromapEXT"

_STAGES: Final = {
    Stage.GEOM: gate("150 320es EXT_geometry_shader"),
    Stage.TESC: gate("400 320es ARB_tessellation_shader@150 EXT_tessellation_shader"),
    Stage.TESE: gate("400 320es ARB_tessellation_shader@150 EXT_tessellation_shader"),
    Stage.COMP: gate("430 310es ARB_compute_shader"),
    Stage.TASK: gate("EXT_mesh_shader"),
    Stage.MESH: gate("EXT_mesh_shader"),
    **dict.fromkeys(RAY_STAGES, gate("EXT_ray_tracing")),
}
_TESSELLATION: Final = {
    "Triangles": "triangles",
    "Quads": "quads",
    "Isolines": "isolines",
    "SpacingEqual": "equal_spacing",
    "SpacingFractionalEven": "fractional_even_spacing",
    "SpacingFractionalOdd": "fractional_odd_spacing",
    "VertexOrderCw": "cw",
    "VertexOrderCcw": "ccw",
    "PointMode": "point_mode",
}
_PRIMITIVES: Final = {
    "InputPoints": "points",
    "InputLines": "lines",
    "InputLinesAdjacency": "lines_adjacency",
    "Triangles": "triangles",
    "InputTrianglesAdjacency": "triangles_adjacency",
}
_STRIPS: Final = {"OutputPoints": "points", "OutputLineStrip": "line_strip", "OutputTriangleStrip": "triangle_strip"}
_MESHES: Final = {"OutputPoints": "points", "OutputLinesEXT": "lines", "OutputTrianglesEXT": "triangles"}
_DEPTHS: Final = {"DepthGreater": "depth_greater", "DepthLess": "depth_less", "DepthUnchanged": "depth_unchanged"}
_OTHER_MODES: Final = (
    "Invocations OutputVertices EarlyFragmentTests OriginUpperLeft OriginLowerLeft PixelCenterInteger DepthReplacing "
    "StencilRefReplacingEXT Xfb OutputPrimitivesEXT"
)
_PLAIN_MODES: Final = frozenset(_OTHER_MODES.split()).union(_TESSELLATION, _PRIMITIVES, _STRIPS, _MESHES, _DEPTHS)
_RAY_CAPABILITIES: Final = frozenset(["RayTraversalPrimitiveCullingKHR", "RayTracingOpacityMicromapEXT"])
_INVOCATIONS: Final = gate("400 310es ARB_gpu_shader5")
_EARLY_TESTS: Final = gate("420 310es ARB_shader_image_load_store@140")
_COORDINATE_CONVENTIONS: Final = gate("150 ARB_fragment_coord_conventions")
_CONSERVATIVE_DEPTH: Final = gate("420")


def macro_name(constant: SpecConstant) -> str:
    """What overrides a specialisation constant in OpenGL."""
    return f"SPEC_CONSTANT_{constant.id}"


def stage_layouts(module: Module, target: Target) -> list[str]:
    entry = module.entry_points[0]
    pos = entry.function.pos
    if entry.stage in _STAGES:
        target.need(_STAGES[entry.stage], pos, f"a {STAGE_NAMES[entry.stage]} shader")
    lines = _plain_layouts(module, target)
    if entry.foreign or not (
        _PLAIN_MODES.issuperset(entry.modes) and _RAY_CAPABILITIES.isdisjoint(target.source_needs)
    ):
        from shadeloom.glsl.writer.extended.stages import extended_layouts

        lines += extended_layouts(entry, [mode for mode in entry.modes if mode not in _PLAIN_MODES], target)
    return lines


def _plain_layouts(module: Module, target: Target) -> list[str]:
    entry = module.entry_points[0]
    pos = entry.function.pos
    if entry.stage is Stage.FRAG:
        return _fragment_layouts(module, target)
    if entry.stage is Stage.GEOM:
        return _geometry_layouts(entry, target)
    if entry.stage in WORKGROUP_STAGES:
        sizes = [_local_size(axis, size, pos, target) for axis, size in zip("xyz", entry.workgroup_size, strict=True)]
        return [_layout([word for words in sizes for word in words], "in"), *_mesh_layouts(entry)]
    return _tessellation_layouts(entry, target) if entry.stage in (Stage.TESC, Stage.TESE) else []


def _mesh_layouts(entry: EntryPoint) -> list[str]:
    if entry.stage is not Stage.MESH:
        return []
    vertices, primitives = (entry.modes.get(mode, (0,))[0] for mode in ("OutputVertices", "OutputPrimitivesEXT"))
    return [_layout([*_words(entry, _MESHES), f"max_vertices = {vertices}", f"max_primitives = {primitives}"], "out")]


def _layout(words: list[str], rest: str) -> str:
    return f"layout({', '.join(words)}) {rest};"


def _words(entry: EntryPoint, spellings: dict[str, str]) -> list[str]:
    return [word for mode, word in spellings.items() if mode in entry.modes]


def _local_size(axis: str, size: Value, pos: int, target: Target) -> list[str]:
    default = default_of(size)
    assert default is not None
    fixed = f"local_size_{axis} = {default.integer}"
    if isinstance(size, SpecConstant) and size.id >= 0:
        if target.vulkan:
            return [fixed, f"local_size_{axis}_id = {size.id}"]
        return [f"local_size_{axis} = {macro_name(size)}"]
    if size is not default:
        target.refuse(pos, "a workgroup size that is computed from specialisation constants")
    return [fixed] if axis == "x" or default.integer != 1 else []


def _geometry_layouts(entry: EntryPoint, target: Target) -> list[str]:
    inputs = _words(entry, _PRIMITIVES)
    invocations = entry.modes.get("Invocations", (1,))[0]
    if invocations > 1:
        target.need(_INVOCATIONS, entry.function.pos, "a geometry shader with several invocations")
        inputs.append(f"invocations = {invocations}")
    count = entry.modes.get("OutputVertices", (0,))[0]
    return [_layout(inputs, "in"), _layout([*_words(entry, _STRIPS), f"max_vertices = {count}"], "out")]


def _tessellation_layouts(entry: EntryPoint, target: Target) -> list[str]:
    """SPIR-V lets either stage state any of these. GLSL does not."""
    words, pos = _words(entry, _TESSELLATION), entry.function.pos
    if entry.stage is Stage.TESE:
        if not {"triangles", "quads", "isolines"} & set(words):
            target.refuse(pos, "a tessellation evaluation shader that does not state its primitive")
        return [_layout(words, "in")]
    if words:
        hint = f"the evaluation shader must have `{_layout(words, 'in')}`"
        target.warn("tessellation-mode", pos, "in GLSL, a tessellation control shader cannot set up tessellation", hint)
    if "OutputVertices" not in entry.modes:
        target.refuse(pos, "a tessellation control shader that does not state its number of vertices")
    return [_layout([f"vertices = {count}"], "out") for count in entry.modes.get("OutputVertices", ())]


def _fragment_layouts(module: Module, target: Target) -> list[str]:
    """Both APIs count rows from y = -1 by default, though Vulkan calls that the upper edge."""
    entry = module.entry_points[0]
    pos = entry.function.pos
    used = {variable.decorations.builtin for variable in entry.interface}
    lines: list[str] = []
    if "EarlyFragmentTests" in entry.modes:
        target.need(_EARLY_TESTS, pos, "'early_fragment_tests'")
        if "FragDepth" in used:
            target.need(DESKTOP_ONLY, pos, "writing gl_FragDepth after 'early_fragment_tests'")
        lines.append(_layout(["early_fragment_tests"], "in"))
    conventions = ["pixel_center_integer"] if "PixelCenterInteger" in entry.modes else []
    if module.opengl_bindings and not target.vulkan and "OriginUpperLeft" in entry.modes:
        conventions.append("origin_upper_left")
    if conventions and "FragCoord" in used:
        target.need(_COORDINATE_CONVENTIONS, pos, f"'{conventions[0]}'")
        lines.append(_layout(conventions, "in vec4 gl_FragCoord"))
    promises = _words(entry, _DEPTHS)  # these only allow an optimisation
    if promises and "FragDepth" in used and target.has(_CONSERVATIVE_DEPTH):
        lines.append(_layout(promises, "out float gl_FragDepth"))
    return lines
