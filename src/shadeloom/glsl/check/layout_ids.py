"""Every name that `layout(...)` takes: its value's range, and where it applies."""

from __future__ import annotations

from typing import Final, final

from shadeloom.diagnostics import suggest
from shadeloom.glsl.features import Gate, gate
from shadeloom.glsl.qualifiers import Qualifiers, Setting
from shadeloom.glsl.unit import Unit
from shadeloom.preprocess.tokens import Token
from shadeloom.types.decorations import UNSET

# What qualifiers can be attached to.
VARIABLE: Final = "variable"
BLOCK: Final = "block"
MEMBER: Final = "member"
DEFAULT: Final = "default"  # nothing, as in `layout(triangles) in;`
FUNCTION: Final = "function"

LOCATION_COUNT: Final = 4096
_LARGEST: Final = 0x7FFFFFFF
_COMPUTE_DERIVATIVES: Final = "KHR_compute_shader_derivatives comp task mesh"


@final
class Use:
    """A name applies to any of `targets` that has any of `storages`, where the gate is open."""

    def __init__(self, storages: str, targets: str, available: str) -> None:
        self.storages = storages.split(" ")
        self.targets = targets.split()
        self.gate = gate(available)


@final
class LayoutId:
    """`high` is UNSET for a name that takes no value."""

    def __init__(self, group: str, low: int, high: int, uses: list[Use]) -> None:
        self.group = group
        self.low = low
        self.high = high
        self.uses = uses


_IDS: Final[dict[str, LayoutId]] = {}


def _valued(names: str, low: int, high: int, uses: list[Use]) -> None:
    for name in names.split():
        _IDS[name] = LayoutId(name, low, high, uses)


def _plain(names: str, group: str, uses: list[Use]) -> None:
    for name in names.split():
        _IDS[name] = LayoutId(group or name, 0, UNSET, uses)


def _add_interface_ids() -> None:
    attributes = "330 300es ARB_explicit_attrib_location ARB_separate_shader_objects"
    enhanced = "440 ARB_enhanced_layouts"
    feedback = f"{enhanced} vert tesc tese geom"
    locations = [
        Use("in", "variable", f"{attributes} vert"),
        Use("out", "variable", f"{attributes} frag"),
        Use("in out", "variable", "410 310es ARB_separate_shader_objects"),
        Use("in out", "block member", f"{enhanced} 310es"),
        Use("uniform", "variable", "430 310es ARB_explicit_uniform_location"),
        Use("rayPayloadEXT rayPayloadInEXT callableDataEXT callableDataInEXT tileImageEXT", "variable block", ""),
    ]
    _valued("location", 0, LOCATION_COUNT - 1, locations)
    _valued("component", 0, 3, [Use("in out", "variable member", enhanced)])
    subroutine_index = Use("subroutine", "function", "430 ARB_explicit_uniform_location")
    second_source = Use("out", "variable", "330 ARB_explicit_attrib_location EXT_blend_func_extended@300 frag")
    _valued("index", 0, 255, [second_source, subroutine_index])
    _valued("stream", 0, 3, [Use("out", "variable block member default", "400 ARB_gpu_shader5 geom")])
    _valued("xfb_buffer", 0, 3, [Use("out", "variable block member default", feedback)])
    _valued("xfb_stride", 0, 0xFFFF, [Use("out", "variable block member default", feedback)])
    _valued("xfb_offset", 0, 0xFFFF, [Use("out", "variable block member", feedback)])
    conventions = Use("in", "variable", "150 ARB_fragment_coord_conventions frag")
    _plain("origin_upper_left pixel_center_integer", "", [conventions])
    depth = Use("out", "variable", "420 ARB_conservative_depth EXT_conservative_depth@300 frag")
    _plain("depth_any depth_greater depth_less depth_unchanged", "depth", [depth])


def _add_resource_ids() -> None:
    bindings = "420 310es ARB_shading_language_420pack ARB_shader_atomic_counters ARB_shader_storage_buffer_object"
    _valued("binding", 0, _LARGEST, [Use("uniform buffer", "variable block", bindings)])
    _valued("set", 0, _LARGEST, [Use("uniform buffer", "variable block", "vulkan")])
    _valued("input_attachment_index", 0, _LARGEST, [Use("uniform", "variable", "vulkan frag")])
    _valued("constant_id", 0, _LARGEST, [Use("const", "variable", "")])
    _plain("push_constant", "", [Use("uniform", "block", "vulkan")])
    placing = ["440 ARB_enhanced_layouts", "vulkan"]
    counters = Use("uniform", "variable", "420 310es ARB_shader_atomic_counters")
    _valued("offset", 0, _LARGEST, [counters] + [Use("uniform buffer shared", "member", way) for way in placing])
    _valued("align", 1, _LARGEST, [Use("uniform buffer shared", "block member", way) for way in placing])
    _plain("std140 std430", "packing", [Use("uniform buffer shared", "block default", "")])
    _plain("shared packed", "packing", [Use("uniform buffer", "block default", "opengl")])
    _plain("scalar", "packing", [Use("uniform buffer shared", "block default", "EXT_scalar_block_layout")])
    _plain("row_major column_major", "majorness", [Use("uniform buffer shared", "block member default", "")])
    common_formats = (
        "rgba32f rgba16f r32f rgba8 rgba8_snorm rgba32i rgba16i rgba8i r32i rgba32ui rgba16ui rgba8ui r32ui"
    )
    desktop_formats = (
        "rg32f rg16f r11f_g11f_b10f r16f rgba16 rgb10_a2 rg16 rg8 r16 r8 rgba16_snorm rg16_snorm rg8_snorm r16_snorm "
        "r8_snorm rg32i rg16i rg8i r16i r8i rgb10_a2ui rg32ui rg16ui rg8ui r16ui r8ui"
    )
    _plain(common_formats, "format", [Use("uniform", "variable", "420 310es ARB_shader_image_load_store")])
    _plain(desktop_formats, "format", [Use("uniform", "variable", "420 ARB_shader_image_load_store")])


def _add_stage_ids() -> None:
    geometry_in = Use("in", "default", "geom")
    geometry_out = Use("out", "default", "geom")
    evaluation = Use("in", "default", "tese")
    compute = Use("in", "default", "430 310es ARB_compute_shader comp task mesh")
    mesh = Use("out", "default", "mesh")
    _plain("points", "primitive", [geometry_in, geometry_out, mesh])
    _plain("lines", "primitive", [geometry_in, mesh])
    _plain("lines_adjacency triangles_adjacency", "primitive", [geometry_in])
    _plain("line_strip triangle_strip", "primitive", [geometry_out])
    _plain("triangles", "primitive", [geometry_in, evaluation, mesh])
    _plain("quads isolines", "primitive", [evaluation])
    _plain("equal_spacing fractional_even_spacing fractional_odd_spacing", "spacing", [evaluation])
    _plain("cw ccw", "winding", [evaluation])
    _plain("point_mode", "", [evaluation])
    _valued("max_vertices", 0, 256, [geometry_out, mesh])
    _valued("max_primitives", 0, 256, [mesh])
    _valued("invocations", 1, 127, [Use("in", "default", "400 310es ARB_gpu_shader5 geom")])
    _valued("vertices", 1, 32, [Use("out", "default", "tesc")])
    _valued("local_size_x local_size_y", 1, 1024, [compute])
    _valued("local_size_z", 1, 64, [compute])
    _valued("local_size_x_id local_size_y_id local_size_z_id", 0, _LARGEST, [compute])
    _plain("early_fragment_tests", "", [Use("in", "default", "420 310es ARB_shader_image_load_store frag")])
    equations = (
        "multiply screen overlay darken lighten colordodge colorburn hardlight softlight difference exclusion hsl_hue "
        "hsl_saturation hsl_color hsl_luminosity all_equations"
    )
    blending = Use("out", "default", "320es KHR_blend_equation_advanced frag")
    _plain(" ".join(["blend_support_" + equation for equation in equations.split()]), "", [blending])


def _add_extended_ids() -> None:
    references = [Use("buffer", "block", "EXT_buffer_reference vulkan")]
    _plain("buffer_reference", "", references)
    _valued("buffer_reference_align", 1, _LARGEST, references)
    _plain("shaderrecordext", "", [Use("buffer", "block", "EXT_ray_tracing rgen rint rahit rchit rmiss rcall")])
    heaps = [Use("uniform buffer", "variable block", "EXT_descriptor_heap vulkan")]
    _plain("descriptor_heap", "", heaps)
    _valued("descriptor_stride", 1, _LARGEST, heaps)
    _plain("r64i r64ui", "format", [Use("uniform", "variable", "EXT_shader_image_int64")])
    _plain("primitive_culling", "", [Use("", "default", "EXT_ray_flags_primitive_culling")])
    for names, group, available in (
        ("post_depth_coverage", "", "ARB_post_depth_coverage EXT_post_depth_coverage frag"),
        ("pixel_interlock_ordered pixel_interlock_unordered", "interlock", "ARB_fragment_shader_interlock frag"),
        ("sample_interlock_ordered sample_interlock_unordered", "interlock", "ARB_fragment_shader_interlock frag"),
        ("quad_derivatives full_quads", "", "EXT_shader_quad_control frag"),
        ("derivative_group_quadskhr derivative_group_linearkhr", "derivatives", _COMPUTE_DERIVATIVES),
        ("non_coherent_color_attachment_readext", "", "EXT_shader_tile_image frag"),
        ("non_coherent_depth_attachment_readext", "", "EXT_shader_tile_image frag"),
        ("non_coherent_stencil_attachment_readext", "", "EXT_shader_tile_image frag"),
    ):
        _plain(names, group, [Use("in", "default", available)])


_add_interface_ids()
_add_resource_ids()
_add_stage_ids()
_add_extended_ids()


def setting_of(unit: Unit, token: Token, has_value: bool, value: int | None) -> Setting | None:
    """One item of a layout, where `value` is None if it is absent or wrong. None after an error."""
    keeps_case = unit.language.es and not token.text.endswith(("EXT", "KHR"))
    name = token.text if keeps_case else token.text.lower()
    found = _IDS.get(name)
    if found is None:
        error = unit.error("layout", token.pos, f"unknown layout qualifier '{token.text}'")
        guess = suggest(name, _IDS)
        if guess is not None:
            error.hint(f"did you mean '{guess}'?")
        return None
    if has_value != (found.high != UNSET):
        problem = "takes no value" if has_value else f"needs a value, as in '{name} = {found.low}'"
        unit.error("layout", token.pos, f"'{name}' {problem}")
        return None
    if value is None:
        return None if has_value else Setting(name, found.group, UNSET, token.pos)
    if not found.low <= value <= found.high:
        bounds = f"at least {found.low}" if value < found.low else f"at most {found.high}"
        unit.error("out-of-range", token.pos, f"'{name}' must be {bounds}, but is {value}")
        return None
    return Setting(name, found.group, value, token.pos)


def check_layout(unit: Unit, qualifiers: Qualifiers, storage: str, target: str) -> None:
    """Report the settings that do not apply to such a declaration, and drop them."""
    if qualifiers.layout:
        kept = [setting for setting in qualifiers.layout if _applies(unit, setting, storage, target)]
        qualifiers.layout_is_doubtful = qualifiers.layout_is_doubtful or len(kept) < len(qualifiers.layout)
        qualifiers.layout = kept


def _applies(unit: Unit, setting: Setting, storage: str, target: str) -> bool:
    language = unit.language
    uses = _IDS[setting.name].uses
    nearest: Gate | None = None
    for use in uses:
        if storage in use.storages and target in use.targets:
            if language.allows_quietly(use.gate):
                return True
            if nearest is None or language.allows(use.gate) or not language.has_stage(nearest):
                nearest = use.gate
    if nearest is not None:
        return language.require(nearest, setting.pos, f"'{setting.name}' on {_describe(storage, target)}")
    error = unit.error("layout", setting.pos, f"'{setting.name}' does not apply to {_describe(storage, target)}")
    if uses[0].targets == [DEFAULT]:
        error.hint(f"it stands alone, as in `layout({setting.name}) {uses[0].storages[0]};`")
    return False


def _describe(storage: str, target: str) -> str:
    if target == DEFAULT:
        return f"`layout(...) {storage};`"
    if not storage:
        return f"a plain {target}"
    noun = "block member" if target == MEMBER else target
    return f"{'an' if storage[0] in 'io' else 'a'} '{storage}' {noun}"


def forbid(unit: Unit, qualifiers: Qualifiers, groups: tuple[str, ...], where: str) -> None:
    """Report any setting of these groups as being only for `where`."""
    for setting in qualifiers.layout:
        if setting.group in groups:
            unit.error("layout", setting.pos, f"'{setting.name}' applies only to {where}")
