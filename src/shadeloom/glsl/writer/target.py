"""The version being written: what it has, which extensions the shader takes, and what it still lacks.

Passes ask by the gates of `glsl.features`. Nothing is reported at once, since a higher version may yet be tried.
"""

from __future__ import annotations

from typing import Final, final

from shadeloom.diagnostics import Report
from shadeloom.glsl.extensions import EXTENDED_EXTENSIONS, supported_extensions
from shadeloom.glsl.features import NEVER, STAGE_NAMES, Gate, gate
from shadeloom.ir.module import EntryPoint, Function, Module, Stage
from shadeloom.types.core import VOID
from shadeloom.types.foreign import MEMORY_MODEL

DESKTOP_VERSIONS: Final = (110, 120, 130, 140, 150, 330, 400, 410, 420, 430, 440, 450, 460)
ES_VERSIONS: Final = (100, 300, 310, 320)

# Integers, `in` and `out`, `switch` and overloaded lookups all came at once.
MODERN: Final = gate("130 300es")
DESKTOP_ONLY: Final = gate("110")

_NOWHERE: Final = gate("9999")
_LAST_WITHOUT_PROFILES: Final = 140
_VULKAN_MEMORY_MODEL: Final = 3  # SPIR-V's number for it
_NEWEST: Final = 460  # many drivers stop short of it, so an extension serves better

# The versions that an extension is for, where that is not from GLSL 130 or from ESSL 310 on.
_EXTENSION_VERSIONS: Final = {
    f"GL_{name}": (first, last)
    for first, last, names in (
        (100, 100, "EXT_draw_buffers EXT_frag_depth EXT_shader_texture_lod EXT_shadow_samplers OES_texture_3D"),
        (100, 100, "OES_EGL_image_external OES_standard_derivatives"),
        (110, NEVER, "ARB_draw_instanced ARB_shader_texture_lod ARB_texture_rectangle EXT_texture_array"),
        (140, NEVER, "ARB_enhanced_layouts ARB_fragment_coord_conventions ARB_shader_stencil_export"),
        (150, NEVER, "ARB_gpu_shader5 ARB_shader_bit_encoding ARB_texture_multisample ARB_vertex_attrib_64bit"),
        (150, NEVER, "ARB_texture_query_lod"),
        (300, NEVER, "EXT_clip_cull_distance EXT_shader_integer_mix OES_EGL_image_external_essl3"),
        (300, NEVER, "NV_shader_noperspective_interpolation"),
        (400, NEVER, "ARB_derivative_control"),
        (420, NEVER, "ARB_shader_storage_buffer_object"),
        (410, NEVER, "ARB_shader_viewport_layer_array"),
        (420, NEVER, "ARB_compute_shader ARB_shader_atomic_counters ARB_shader_image_size"),
        (430, NEVER, "ARB_fragment_layer_viewport ARB_shader_group_vote ARB_shader_texture_image_samples"),
        (440, NEVER, "ARB_shader_draw_parameters"),
        (450, NEVER, "ARB_shader_atomic_counter_ops"),
        (400, NEVER, "ARB_shader_ballot ARB_shader_clock"),
        (420, NEVER, "ARB_fragment_shader_interlock ARB_post_depth_coverage"),
        (450, NEVER, "ARB_sparse_texture2 ARB_sparse_texture_clamp"),
        (460, NEVER, "EXT_ray_tracing EXT_ray_query EXT_ray_cull_mask EXT_ray_tracing_position_fetch"),
        (460, NEVER, "EXT_ray_flags_primitive_culling EXT_opacity_micromap"),
        (NEVER, NEVER, "EXT_draw_instanced"),
    )
    for name in names.split()
}
# Of the extensions that `glsl.extended` reads, OpenGL or OpenGL ES has only those that start so.
_OPENGL_EXTENSIONS: Final = (
    "GL_ARB_",
    "GL_KHR_shader_subgroup_",
    "GL_EXT_demote_to_helper_invocation",
    "GL_EXT_post_depth_coverage",
    "GL_EXT_shader_atomic_int64",
    "GL_EXT_shader_image_load_formatted",
    "GL_EXT_shader_realtime_clock",
    "GL_EXT_texture_shadow_lod",
)
# The reference compiler does not know these, so they are used only if the source did.
_DOUBTFUL_EXTENSIONS: Final = frozenset(
    [
        "GL_ARB_arrays_of_arrays",
        "GL_ARB_cull_distance",
        "GL_ARB_draw_instanced",
        "GL_ARB_texture_query_levels",
        "GL_EXT_clip_cull_distance",
    ]
)


@final
class Lack:
    """Something that the shader needs and the version lacks. `what` starts a sentence."""

    def __init__(self, gate: Gate, pos: int, what: str) -> None:
        self.gate = gate
        self.pos = pos
        self.what = what


@final
class Target:
    """With `is_open` no version was named, so a higher one is better than an extension that the source did without."""

    def __init__(self, module: Module, dialect: str, version: int, *, is_open: bool) -> None:
        self._module = module
        self.dialect = dialect
        self.es = dialect == "essl"
        self.vulkan = dialect == "vkglsl"
        self.version = version
        self.stage = module.entry_points[0].stage
        self.profile = module.profile if dialect == "glsl" and version > _LAST_WITHOUT_PROFILES else ""
        self.is_open = is_open
        # A source that is no newer than the target must itself have asked for each extension that its code needs.
        self.follows_source = module.language == dialect and module.version <= version
        self.source_needs = source_needs(module)
        self.has_memory_model = self.vulkan and has_memory_model(module)
        self.has_derivatives = module.entry_points[0].has_derivatives
        self.main_attributes: list[str] = []
        self.extensions: set[str] = set()
        self.functions: set[str] = set()  # the built-in ones that are called
        self.lacks: dict[tuple[Gate, str], Lack] = {}  # the first place of each
        self._warnings: list[tuple[str, int, str, str]] = []

    @property
    def name(self) -> str:
        return f"{'ESSL' if self.es else 'GLSL'} {self.version}{' for Vulkan' if self.vulkan else ''}"

    @property
    def compatibility(self) -> bool:
        return not self.es and (self.version <= _LAST_WITHOUT_PROFILES or self.profile != "")

    def has(self, gate: Gate) -> bool:
        """Without an extension."""
        if not self._suits(gate):
            return False
        if self.es:
            return gate.es_first <= self.version <= gate.es_last
        is_kept = self.version <= gate.desktop_last or (gate.compatibility and self.compatibility)
        return self.version >= gate.desktop_first and is_kept

    def offers(self, gate: Gate) -> bool:
        """Whether `need` would be met."""
        if self.has(gate):
            return True
        would_rise = self.is_open and not self.follows_source and self.version < self._first(gate) < _NEWEST
        return not would_rise and self._extension(gate) != ""

    def best(self, gates: list[Gate]) -> int:
        """The place of one that the version has, else that it offers, else that a higher version has, else 0."""
        places = [place for place, each in enumerate(gates) if self.has(each)]
        places = places or [place for place, each in enumerate(gates) if self.offers(each)]
        places = places or [place for place, each in enumerate(gates) if self._lowest_with(each)]
        return places[0] if places else 0

    def prefers(self, gate: Gate) -> bool:
        """Whether to use a feature that could be done without."""
        return self.has(gate) or (self.follows_source and self._extension(gate) != "")

    def take(self, gate: Gate) -> bool:
        """Use a feature if there is any way to."""
        if self.has(gate):
            return True
        extension = self._extension(gate)
        if extension:
            self.extensions.add(extension)
        return extension != ""

    def need(self, gate: Gate, pos: int, what: str) -> None:
        if not self.has(gate) and not (self.offers(gate) and self.take(gate)):
            self.lacks.setdefault((gate, what), Lack(gate, pos, what))

    def refuse(self, pos: int, what: str) -> None:
        """For what no version has."""
        self.need(_NOWHERE, pos, what)

    def warn(self, code: str, pos: int, message: str, hint: str) -> None:
        self._warnings.append((code, pos, message, hint))

    def higher_version(self) -> int:
        """The lowest that has all that this one lacks; 0 if there is none, or if nothing is lacking."""
        versions = [self._lowest_with(lack.gate) for lack in self.lacks.values()]
        return max(versions) if versions and all(versions) else 0

    def report(self, report: Report) -> None:
        for code, pos, message, hint in self._warnings:
            report.warning(code, pos, message).hint(hint)
        for lack in self.lacks.values():
            if self.is_open and self._lowest_with(lack.gate):
                continue
            where = ("ESSL" if self.es else "GLSL") if self.is_open and not self.vulkan else self.name
            if not self._suits_stage(lack.gate):
                where = f"{STAGE_NAMES[self.stage]} shaders"
            error = report.unsupported("glsl-feature", lack.pos, f"{lack.what} is not available in {where}")
            error.hint(f"the target '{self._better_target(lack.gate)}' has it")

    def _suits_stage(self, gate: Gate) -> bool:
        """What only derivatives keep to fragment shaders is open to any stage that has them."""
        return not gate.stages or self.stage in gate.stages or (self.has_derivatives and gate.stages == [Stage.FRAG])

    def _suits(self, gate: Gate) -> bool:
        return self._suits_stage(gate) and (not gate.dialect or (gate.dialect == "vulkan") == self.vulkan)

    def _first(self, gate: Gate) -> int:
        return gate.es_first if self.es else gate.desktop_first

    def _extension(self, gate: Gate) -> str:
        usable = [name for name, lowest in gate.extensions if self.version >= lowest and self._can_enable(name)]
        return usable[0] if usable and self._suits(gate) else ""

    def _can_enable(self, extension: str) -> bool:
        if extension in _DOUBTFUL_EXTENSIONS and not self.follows_source:
            return False
        if extension not in supported_extensions(self.es):
            if extension in supported_extensions(not self.es) or extension.startswith("GL_ARB" if self.es else "GL_NV"):
                return False
        if extension in EXTENDED_EXTENSIONS and not self.vulkan and not extension.startswith(_OPENGL_EXTENSIONS):
            return False
        if extension.startswith("GL_KHR_shader_subgroup_"):
            return self.version >= (310 if self.es else 430)
        first, last = _EXTENSION_VERSIONS.get(extension, (310 if self.es else 130, NEVER))
        return first <= self.version <= last

    def _as(self, dialect: str, version: int) -> Target:
        other = Target(self._module, dialect, version, is_open=self.is_open)
        other.profile = self.profile
        other.follows_source = self.follows_source and dialect == self.dialect
        return other

    def _lowest_with(self, gate: Gate) -> int:
        for version in ES_VERSIONS if self.es else DESKTOP_VERSIONS:
            if version > self.version and self._as(self.dialect, version).offers(gate):
                return version
        return 0

    def _better_target(self, gate: Gate) -> str:
        for start in (self, self._as("glsl", 0), self._as("essl", 0)):
            if version := start._lowest_with(gate):
                return f"{start.dialect}:{version}"
        return "vkglsl" if self._as("vkglsl", _NEWEST).offers(gate) else "spirv"


def source_needs(module: Module) -> set[str]:
    """The capabilities and extensions of SPIR-V that the source has, or would have."""
    return {each for item in module.foreign for each in item.operands if isinstance(each, str)}


def has_memory_model(module: Module) -> bool:
    """Whether it asks for Vulkan's."""
    return any(item.name == MEMORY_MODEL and item.operands[1] == _VULKAN_MEMORY_MODEL for item in module.foreign)


def newest_target(dialect: str) -> Target:
    """For asking what a dialect has at all."""
    module = Module()
    module.entry_points.append(EntryPoint("main", Stage.FRAG, Function("main", VOID, [])))
    return Target(module, dialect, ES_VERSIONS[-1] if dialect == "essl" else _NEWEST, is_open=False)
