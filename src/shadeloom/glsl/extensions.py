"""The GLSL and ESSL extensions that this compiler supports.

An extension is listed under the profile that offers it, and is predefined as a macro there. What it allows is stated
where the feature is checked.
"""

from typing import Final

_DESKTOP: Final = """
    ARB_ES3_1_compatibility ARB_ES3_2_compatibility ARB_arrays_of_arrays ARB_compatibility ARB_compute_shader
    ARB_conservative_depth ARB_cull_distance ARB_derivative_control ARB_draw_buffers ARB_draw_instanced
    ARB_enhanced_layouts ARB_explicit_attrib_location ARB_explicit_uniform_location ARB_fragment_coord_conventions
    ARB_fragment_layer_viewport ARB_gpu_shader5 ARB_gpu_shader_fp64 ARB_sample_shading ARB_separate_shader_objects
    ARB_shader_atomic_counter_ops ARB_shader_atomic_counters ARB_shader_bit_encoding ARB_shader_draw_parameters
    ARB_shader_group_vote ARB_shader_image_load_store ARB_shader_image_size ARB_shader_precision
    ARB_shader_stencil_export ARB_shader_storage_buffer_object ARB_shader_subroutine ARB_shader_texture_image_samples
    ARB_shader_texture_lod ARB_shader_viewport_layer_array ARB_shading_language_420pack ARB_shading_language_include
    ARB_shading_language_packing ARB_tessellation_shader ARB_texture_cube_map_array ARB_texture_gather
    ARB_texture_multisample ARB_texture_query_levels ARB_texture_query_lod ARB_texture_rectangle
    ARB_uniform_buffer_object ARB_vertex_attrib_64bit ARB_viewport_array EXT_texture_array 3DL_array_objects
"""
_ES: Final = """
    ANDROID_extension_pack_es31a EXT_clip_cull_distance EXT_draw_buffers EXT_frag_depth EXT_geometry_point_size
    EXT_geometry_shader EXT_gpu_shader5 EXT_primitive_bounding_box EXT_shader_implicit_conversions
    EXT_shader_io_blocks EXT_shader_texture_lod EXT_shadow_samplers EXT_tessellation_point_size
    EXT_tessellation_shader EXT_texture_buffer EXT_texture_cube_map_array KHR_blend_equation_advanced
    OES_EGL_image_external OES_EGL_image_external_essl3 OES_geometry_point_size OES_geometry_shader OES_gpu_shader5
    OES_primitive_bounding_box OES_sample_variables OES_shader_image_atomic OES_shader_io_blocks
    OES_shader_multisample_interpolation OES_standard_derivatives OES_tessellation_point_size OES_tessellation_shader
    OES_texture_3D OES_texture_buffer OES_texture_cube_map_array OES_texture_storage_multisample_2d_array
"""
_BOTH: Final = """
    EXT_control_flow_attributes EXT_device_group EXT_draw_instanced EXT_multiview EXT_nonuniform_qualifier
    EXT_samplerless_texture_functions EXT_scalar_block_layout EXT_shader_integer_mix
    EXT_shader_non_constant_global_initializers GOOGLE_cpp_style_line_directive GOOGLE_include_directive
"""

# These bring the keywords, built-ins and rules of `glsl.extended`, which only a source that names one has to load.
_EXTENDED_DESKTOP: Final = """
    ARB_fragment_shader_interlock ARB_gpu_shader_int64 ARB_post_depth_coverage ARB_shader_ballot ARB_shader_clock
    ARB_sparse_texture2 ARB_sparse_texture_clamp EXT_bfloat16 EXT_descriptor_heap EXT_float_e4m3 EXT_float_e5m2
    EXT_long_vector EXT_opacity_micromap EXT_opacity_micromap_ray_query_mode EXT_ray_cull_mask EXT_ray_tracing
    EXT_shader_image_load_formatted KHR_cooperative_matrix
"""
_EXTENDED_ES: Final = "EXT_blend_func_extended EXT_conservative_depth EXT_texture_query_lod"
_ARITHMETIC_TYPES: Final = ("int8", "int16", "int32", "int64", "float16", "float32", "float64")
_SUBGROUP_TYPES: Final = ("int8", "int16", "int64", "float16")
_SUBGROUP_KINDS: Final = ("vote", "arithmetic", "ballot", "shuffle", "shuffle_relative", "clustered", "quad", "rotate")
_EXTENDED_BOTH: Final = """
    EXT_buffer_reference EXT_buffer_reference2 EXT_buffer_reference_uvec2 EXT_control_flow_attributes2 EXT_debug_printf
    EXT_demote_to_helper_invocation EXT_expect_assume EXT_fragment_invocation_density EXT_fragment_shader_barycentric
    EXT_fragment_shading_rate EXT_function_control_attributes EXT_integer_dot_product EXT_maximal_reconvergence
    EXT_mesh_shader EXT_nontemporal_keyword EXT_null_initializer EXT_post_depth_coverage EXT_ray_flags_primitive_culling
    EXT_ray_query EXT_ray_tracing_position_fetch EXT_shader_16bit_storage EXT_shader_8bit_storage
    EXT_shader_atomic_float EXT_shader_atomic_float2 EXT_shader_atomic_int64 EXT_shader_explicit_arithmetic_types
    EXT_shader_image_int64 EXT_shader_quad_control EXT_shader_realtime_clock EXT_shader_tile_image
    EXT_shared_memory_block EXT_spec_constant_composites EXT_split_barrier EXT_subgroup_uniform_control_flow
    EXT_terminate_invocation EXT_texture_offset_non_const EXT_texture_shadow_lod KHR_compute_shader_derivatives
    KHR_memory_scope_semantics KHR_shader_subgroup_basic
"""
_FAMILIES: Final = [
    *[f"GL_EXT_shader_explicit_arithmetic_types_{type}" for type in _ARITHMETIC_TYPES],
    *[f"GL_EXT_shader_subgroup_extended_types_{type}" for type in _SUBGROUP_TYPES],
    *[f"GL_KHR_shader_subgroup_{kind}" for kind in _SUBGROUP_KINDS],
]


def _named(text: str) -> frozenset[str]:
    return frozenset(["GL_" + name for name in text.split()])


_IN_BOTH: Final = _named(_BOTH + _EXTENDED_BOTH).union(_FAMILIES)
DESKTOP_EXTENSIONS: Final = _named(_DESKTOP + _EXTENDED_DESKTOP) | _IN_BOTH
ES_EXTENSIONS: Final = _named(_ES + _EXTENDED_ES) | _IN_BOTH
EXTENDED_EXTENSIONS: Final = _named(_EXTENDED_DESKTOP + _EXTENDED_ES + _EXTENDED_BOTH).union(_FAMILIES)

_IMPLIED: Final = {
    "GL_ANDROID_extension_pack_es31a": """
        GL_KHR_blend_equation_advanced GL_OES_sample_variables GL_OES_shader_image_atomic
        GL_OES_shader_multisample_interpolation GL_OES_texture_storage_multisample_2d_array GL_EXT_geometry_shader
        GL_EXT_gpu_shader5 GL_EXT_primitive_bounding_box GL_EXT_shader_io_blocks GL_EXT_tessellation_shader
        GL_EXT_texture_buffer GL_EXT_texture_cube_map_array
    """,
    "GL_ARB_shading_language_include": "GL_GOOGLE_cpp_style_line_directive",
    "GL_EXT_geometry_shader": "GL_EXT_shader_io_blocks",
    "GL_EXT_buffer_reference2": "GL_EXT_buffer_reference",
    "GL_EXT_buffer_reference_uvec2": "GL_EXT_buffer_reference",
    "GL_EXT_control_flow_attributes2": "GL_EXT_control_flow_attributes",
    "GL_EXT_shader_atomic_float2": "GL_EXT_shader_atomic_float",
    "GL_KHR_cooperative_matrix": "GL_KHR_memory_scope_semantics",
    "GL_EXT_tessellation_shader": "GL_EXT_shader_io_blocks",
    "GL_GOOGLE_include_directive": "GL_GOOGLE_cpp_style_line_directive",
    "GL_OES_geometry_shader": "GL_OES_shader_io_blocks",
    "GL_OES_tessellation_shader": "GL_OES_shader_io_blocks",
}

_AUTHORS: Final = (
    "3DL AMD AMDX ANDROID ANGLE APPLE ARB ARM ATI EXT GOOGLE HUAWEI IMG INTEL KHR MESA NV NVX OES OVR QCOM WEBGL"
)


def arithmetic_extensions(type: str = "") -> str:
    """The words of a gate that opens with arithmetic on a type such as "int16", or else on any."""
    stem = "EXT_shader_explicit_arithmetic_types"
    return " ".join([f"{stem}_{each}" for each in _ARITHMETIC_TYPES if type in ("", each)] + [stem])


def supported_extensions(es: bool) -> frozenset[str]:
    return ES_EXTENSIONS if es else DESKTOP_EXTENSIONS


def implied_extensions(name: str) -> list[str]:
    """The extensions that an `#extension` line for this one sets too."""
    if name.startswith("GL_KHR_shader_subgroup_") and not name.endswith("basic"):
        return ["GL_KHR_shader_subgroup_basic"]
    if name.startswith("GL_EXT_shader_subgroup_extended_types_"):
        return [name.replace("subgroup_extended", "explicit_arithmetic")]
    return _IMPLIED.get(name, "").split()


def looks_registered(name: str) -> bool:
    """Whether the name has the form of one in Khronos's registry: `GL_`, a known author's tag, and a subject."""
    parts = name.split("_", 2)
    return len(parts) == 3 and parts[0] == "GL" and parts[1] in _AUTHORS.split()
