"""The words that GLSL keeps for itself, type names among them.

Where a word's gate is closed it is an ordinary identifier, unless that version has reserved it.
"""

from __future__ import annotations

from typing import Final, final

from shadeloom.glsl.features import Gate, gate
from shadeloom.types.core import ATOMIC_UINT, BOOL, ERROR, F32, F64, I32, U32, VOID, Kind, Type, matrix, vector
from shadeloom.types.opaque import SAMPLER, SHADOW_SAMPLER, Dim, texture

# Roles.
TYPE: Final = 0
QUALIFIER: Final = 1
STATEMENT: Final = 2
STRUCT: Final = 3
PRECISION: Final = 4
BOOLEAN: Final = 5
RESERVED: Final = 6

_NOWHERE: Final = "9999"
_EVERYWHERE: Final = ""
_IMAGES: Final = "420 ARB_shader_image_load_store"
_ES_TESSELLATION: Final = "320es EXT_tessellation_shader OES_tessellation_shader"
DOUBLES: Final = "400 ARB_gpu_shader_fp64@150 ARB_vertex_attrib_64bit@150"


@final
class Keyword:
    def __init__(self, role: int, gate: Gate, reserved: Gate, type: Type) -> None:
        self.role = role
        self.gate = gate
        self.reserved = reserved
        self.type = type


KEYWORDS: Final[dict[str, Keyword]] = {}

# What a keyword such as `coopmat` stands for, until the parameters in angle brackets have been read.
PARAMETERIZED: Final = Type(Kind.VOID, "a type with parameters")


def _words(role: int, words: str, available: str = _EVERYWHERE, reserved: str = _NOWHERE) -> None:
    keyword = Keyword(role, gate(available), gate(reserved), ERROR)
    for word in words.split():
        KEYWORDS[word] = keyword


def _type(type: Type, available: str = _EVERYWHERE, reserved: str = _NOWHERE, name: str = "") -> None:
    KEYWORDS[name or type.name] = Keyword(TYPE, gate(available), gate(reserved), type)


def _add_words() -> None:
    _words(STATEMENT, "if else for while do break continue return discard")
    _words(STATEMENT, "switch default case", "130 300es", _EVERYWHERE)
    _words(STRUCT, "struct")
    _words(PRECISION, "precision", "130 100es", "120")
    _words(BOOLEAN, "true false")
    _words(QUALIFIER, "const in out inout uniform")
    _words(QUALIFIER, "attribute varying", "110-410 compat 100es-100es", _EVERYWHERE)
    _words(QUALIFIER, "lowp mediump highp", "130 100es", "120")
    _words(QUALIFIER, "invariant", "120 100es")
    _words(QUALIFIER, "centroid", "120 300es")
    _words(QUALIFIER, "flat", "130 300es", "100es")
    _words(QUALIFIER, "smooth", "130 300es")
    _words(QUALIFIER, "noperspective", "130", "300es")
    _words(
        QUALIFIER,
        "layout",
        "140 300es ARB_shading_language_420pack ARB_explicit_attrib_location ARB_uniform_buffer_object "
        "ARB_fragment_coord_conventions ARB_separate_shader_objects ARB_conservative_depth",
    )
    _words(QUALIFIER, "patch", f"400 ARB_tessellation_shader {_ES_TESSELLATION}", "300es")
    _words(QUALIFIER, "sample", "400 320es ARB_gpu_shader5 OES_shader_multisample_interpolation", "300es")
    _words(QUALIFIER, "subroutine", "400 ARB_shader_subroutine opengl", "400 300es")
    _words(QUALIFIER, "precise", "400 320es ARB_gpu_shader5 EXT_gpu_shader5 OES_gpu_shader5", "310es")
    _words(QUALIFIER, "buffer", "430 310es ARB_shader_storage_buffer_object")
    _words(QUALIFIER, "shared", "430 310es ARB_compute_shader")
    memory = f"{_IMAGES} 310es ARB_shader_storage_buffer_object"
    _words(QUALIFIER, "coherent restrict readonly writeonly", memory, "300es")
    _words(QUALIFIER, "volatile", memory, _EVERYWHERE)
    _words(QUALIFIER, "nonuniformEXT", "EXT_nonuniform_qualifier")
    _words(
        RESERVED,
        "asm class union enum typedef template this goto inline noinline public static extern external interface "
        "long short half fixed unsigned input output hvec2 hvec3 hvec4 fvec2 fvec3 fvec4 sampler3DRect sizeof cast "
        "namespace using",
        _NOWHERE,
        _EVERYWHERE,
    )
    _words(RESERVED, "common partition active filter", _NOWHERE, "130 300es")
    _words(RESERVED, "superp", _NOWHERE, "130 100es")
    _words(RESERVED, "resource", _NOWHERE, "420 300es")
    _words(RESERVED, "packed", _NOWHERE, "110-130 100es-100es")


def _add_numbers() -> None:
    _type(VOID)
    for size in range(1, 5):
        for scalar in (BOOL, I32, F32):
            _type(vector(scalar, size))
        _type(vector(U32, size), "130 300es")
        _type(vector(F64, size), DOUBLES, _EVERYWHERE)
    for columns in range(2, 5):
        _type(matrix(F32, columns, columns))
        _type(matrix(F64, columns, columns), DOUBLES, "300es")
        for rows in range(2, 5):
            _type(matrix(F32, columns, rows), "120 300es", name=f"mat{columns}x{rows}")
            _type(matrix(F64, columns, rows), DOUBLES, "300es", f"dmat{columns}x{rows}")


def _add_textures(dim: Dim, arrayed: bool, floats: str, integers: str, shadow: str, es_images: str) -> None:
    """All types of one shape, given the gates of its samplers, and ESSL's gate for its images."""
    old = not arrayed and dim in (Dim.D1, Dim.D3, Dim.RECT)
    for result in (F32, I32, U32):
        reserved = _EVERYWHERE if old and result is F32 else "300es"
        _type(texture(Kind.SAMPLED_TEXTURE, dim, result, arrayed), floats if result is F32 else integers, reserved)
        _type(texture(Kind.TEXTURE, dim, result, arrayed), "vulkan")
        reserved = _NOWHERE if dim is Dim.MULTISAMPLE or (arrayed and dim is Dim.CUBE) else "130 300es"
        _type(texture(Kind.IMAGE, dim, result, arrayed), f"{_IMAGES} {es_images}", reserved)
    if shadow:
        reserved = "300es" if arrayed or dim is Dim.CUBE else _EVERYWHERE
        _type(texture(Kind.SAMPLED_TEXTURE, dim, F32, arrayed, True), shadow, reserved)


def _add_opaque_types() -> None:
    rect = "140 ARB_texture_rectangle"
    array_1d = "130 EXT_texture_array"
    array_2d = "130 300es EXT_texture_array"
    es_cube_array = "320es EXT_texture_cube_map_array OES_texture_cube_map_array"
    cube_array = f"400 ARB_texture_cube_map_array {es_cube_array}"
    es_buffer = "320es EXT_texture_buffer OES_texture_buffer"
    multisample = "150 310es ARB_texture_multisample"
    multisample_array = "150 320es ARB_texture_multisample OES_texture_storage_multisample_2d_array"
    _add_textures(Dim.D1, False, "110", "130", "110", "")
    _add_textures(Dim.D2, False, "110 100es", "130 300es", "110 300es EXT_shadow_samplers", "310es")
    _add_textures(Dim.D3, False, "110 300es OES_texture_3D", "130 300es", "", "310es")
    _add_textures(Dim.CUBE, False, "110 100es", "130 300es", "130 300es", "310es")
    _add_textures(Dim.RECT, False, rect, "140 ARB_texture_rectangle@130", rect, "")
    _add_textures(Dim.D1, True, array_1d, "130", array_1d, "")
    _add_textures(Dim.D2, True, array_2d, "130 300es", array_2d, "310es")
    _add_textures(Dim.CUBE, True, cube_array, cube_array, cube_array, es_cube_array)
    _add_textures(Dim.BUFFER, False, f"140 {es_buffer}", f"140 {es_buffer}", "", es_buffer)
    _add_textures(Dim.MULTISAMPLE, False, multisample, multisample, "", "")
    _add_textures(Dim.MULTISAMPLE, True, multisample_array, multisample_array, "", "")
    _type(texture(Kind.SAMPLED_TEXTURE, Dim.EXTERNAL, F32), "OES_EGL_image_external OES_EGL_image_external_essl3")
    for result in (F32, I32, U32):
        _type(texture(Kind.IMAGE, Dim.SUBPASS, result), "vulkan")
        _type(texture(Kind.IMAGE, Dim.SUBPASS_MULTISAMPLE, result), "vulkan")
    _type(SAMPLER, "vulkan")
    _type(SHADOW_SAMPLER, "vulkan")
    _type(ATOMIC_UINT, "420 310es ARB_shader_atomic_counters opengl", "420 300es")


_add_words()
_add_numbers()
_add_opaque_types()
