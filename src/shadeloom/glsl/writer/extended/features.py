"""The extension that each feature takes. `Target` knows which of them OpenGL and OpenGL ES have."""

from __future__ import annotations

from typing import Final

from shadeloom.diagnostics import Report
from shadeloom.glsl.features import STAGE_NAMES, gate
from shadeloom.glsl.writer.target import Target, newest_target
from shadeloom.ir import features
from shadeloom.ir.module import CLASSIC_STAGES, RAY_STAGES, Module

# Any one of a feature's extensions brings some of it. Where there are several, each use asks for its own.
EXTENSIONS: Final = {
    features.SUBGROUPS: "KHR_shader_subgroup_basic",
    features.BUFFER_REFERENCES: "EXT_buffer_reference",
    features.MEMORY_MODEL: "KHR_memory_scope_semantics",
    features.FLOAT_ATOMICS: "EXT_shader_atomic_float",
    features.MESH_SHADING: "EXT_mesh_shader",
    features.ACCELERATION_STRUCTURES: "EXT_ray_query EXT_ray_tracing",
    features.RAY_TRACING: "EXT_ray_tracing",
    features.RAY_QUERIES: "EXT_ray_query",
    features.DEMOTION: "EXT_demote_to_helper_invocation",
    features.BARYCENTRICS: "EXT_fragment_shader_barycentric",
    features.INTERLOCK: "ARB_fragment_shader_interlock",
    features.SPARSE_TEXTURES: "ARB_sparse_texture2",
    features.LEVEL_CLAMPS: "ARB_sparse_texture_clamp",
    features.VARIABLE_OFFSETS: "EXT_texture_offset_non_const",
    features.CLOCKS: "ARB_shader_clock EXT_shader_realtime_clock",
    features.DEBUG_OUTPUT: "EXT_debug_printf",
    features.INTEGER_DOT_PRODUCTS: "EXT_integer_dot_product",
    features.COOPERATIVE_MATRICES: "KHR_cooperative_matrix",
    features.EXPECTATIONS: "EXT_expect_assume",
    features.SPLIT_BARRIERS: "EXT_split_barrier",
    features.TILE_IMAGES: "EXT_shader_tile_image",
    features.LONG_VECTORS: "EXT_long_vector",
    features.ENCODED_FLOATS: "EXT_bfloat16 EXT_float_e5m2 EXT_float_e4m3",
    features.DESCRIPTOR_HEAPS: "EXT_descriptor_heap",
    features.SHARED_BLOCKS: "EXT_shared_memory_block",
}


def features_of(dialect: str) -> list[str]:
    """Those that some version has. Hints can be left out, so every dialect takes them."""
    target = newest_target(dialect)
    return [each for each, names in EXTENSIONS.items() if each == features.EXPECTATIONS or target.offers(gate(names))]


def refuse_for_opengl(module: Module, report: Report, dialect: str, used: dict[str, int]) -> None:
    entry, offered = module.entry_points[0], features_of(dialect)
    lacking = {feature: pos for feature, pos in used.items() if feature not in offered}
    if entry.stage not in CLASSIC_STAGES:
        lacking = {f"{STAGE_NAMES[entry.stage]} shaders": entry.function.pos}
    language = "ESSL" if dialect == "essl" else "OpenGL's GLSL"
    for what, pos in lacking.items():
        report.unsupported("glsl-feature", pos, f"{language} cannot express {what}").hint("the target 'vkglsl' can")


def enable_features(target: Target, used: dict[str, int]) -> None:
    for feature, pos in used.items():
        names = EXTENSIONS[feature].split()
        if feature == features.ACCELERATION_STRUCTURES:
            names = [EXTENSIONS[features.RAY_TRACING if target.stage in RAY_STAGES else features.RAY_QUERIES]]
        if len(names) == 1 and (target.vulkan or feature != features.EXPECTATIONS):
            target.need(gate(names[0]), pos, f"the use of {feature}")
