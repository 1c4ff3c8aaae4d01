"""The words that extensions add. Each is an ordinary identifier until its extension is enabled."""

from __future__ import annotations

from typing import Final

from shadeloom.glsl.extensions import arithmetic_extensions
from shadeloom.glsl.features import gate
from shadeloom.glsl.keywords import KEYWORDS, PARAMETERIZED, QUALIFIER, STATEMENT, TYPE, Keyword
from shadeloom.types.core import (
    ACCELERATION_STRUCTURE,
    ENCODED_FLOATS,
    ERROR,
    F16,
    F32,
    F64,
    I8,
    I16,
    I32,
    I64,
    RAY_QUERY,
    U8,
    U16,
    U32,
    U64,
    Kind,
    Type,
    matrix,
    vector,
)
from shadeloom.types.opaque import ATTACHMENTS, Texture, texture

ALL_KEYWORDS: Final = dict(KEYWORDS)

_NOWHERE: Final = gate("9999")
_RAYS: Final = "EXT_ray_tracing@460 vulkan"
_STORED_16: Final = "EXT_shader_16bit_storage"

# Each with the name of its scalar, the prefix of its vectors, and the other extensions that have it.
_NUMBERS: Final = (
    (I8, "int8", "i8", "EXT_shader_8bit_storage"),
    (U8, "uint8", "u8", "EXT_shader_8bit_storage"),
    (I16, "int16", "i16", _STORED_16),
    (U16, "uint16", "u16", _STORED_16),
    (I32, "int32", "i32", ""),
    (U32, "uint32", "u32", ""),
    (I64, "int64", "i64", "ARB_gpu_shader_int64@400"),
    (U64, "uint64", "u64", "ARB_gpu_shader_int64@400"),
    (F16, "float16", "f16", _STORED_16),
    (F32, "float32", "f32", ""),
    (F64, "float64", "f64", ""),
)


def _words(role: int, words: str, available: str, type: Type = ERROR) -> None:
    for word in words.split():
        ALL_KEYWORDS[word] = Keyword(role, gate(available), _NOWHERE, type)


def _add_vectors(scalar: Type, name: str, prefix: str, available: str) -> None:
    _words(TYPE, name, available, scalar)
    for size in (2, 3, 4):
        _words(TYPE, f"{prefix}vec{size}", available, vector(scalar, size))


def _add_numbers() -> None:
    for scalar, name, prefix, others in _NUMBERS:
        arithmetic = arithmetic_extensions(name.removeprefix("u"))
        _add_vectors(scalar, f"{name}_t", prefix, f"{arithmetic} {others}")
        for columns in (2, 3, 4) if scalar.kind is Kind.FLOAT else ():
            _words(TYPE, f"{prefix}mat{columns}", arithmetic, matrix(scalar, columns, columns))
            for rows in (2, 3, 4):
                _words(TYPE, f"{prefix}mat{columns}x{rows}", arithmetic, matrix(scalar, columns, rows))
    for scalar, extension in zip(ENCODED_FLOATS, ("EXT_bfloat16", "EXT_float_e5m2", "EXT_float_e4m3"), strict=True):
        _add_vectors(scalar, scalar.name, scalar.prefix, f"{extension} vulkan")


def _add_other_types() -> None:
    _words(TYPE, "coopmat", "KHR_cooperative_matrix vulkan", PARAMETERIZED)
    _words(TYPE, "vector", "EXT_long_vector vulkan", PARAMETERIZED)
    _words(TYPE, ACCELERATION_STRUCTURE.name, f"EXT_ray_query {_RAYS}", ACCELERATION_STRUCTURE)
    _words(TYPE, RAY_QUERY.name, "EXT_ray_query vulkan", RAY_QUERY)
    for attachment in ATTACHMENTS:
        _words(TYPE, attachment.name, "EXT_shader_tile_image vulkan", attachment)
    for keyword in KEYWORDS.values():
        image = keyword.type
        if isinstance(image, Texture) and image.kind is Kind.IMAGE and image.result.is_integer and not image.is_subpass:
            wide = texture(Kind.IMAGE, image.dim, I64 if image.result is I32 else U64, image.arrayed)
            _words(TYPE, wide.name, "EXT_shader_image_int64", wide)


def _add_words() -> None:
    scoped = "devicecoherent queuefamilycoherent workgroupcoherent subgroupcoherent nonprivate"
    _words(QUALIFIER, scoped, "KHR_memory_scope_semantics")
    _words(QUALIFIER, "shadercallcoherent", _RAYS)
    _words(QUALIFIER, "nontemporal", "EXT_nontemporal_keyword")
    _words(QUALIFIER, "perprimitiveEXT", "EXT_mesh_shader vulkan mesh frag")
    _words(QUALIFIER, "pervertexEXT", "EXT_fragment_shader_barycentric frag")
    _words(QUALIFIER, "taskPayloadSharedEXT", "EXT_mesh_shader task mesh")
    _words(QUALIFIER, "tileImageEXT", "EXT_shader_tile_image vulkan frag")
    _words(QUALIFIER, "rayPayloadEXT", f"{_RAYS} rgen rchit rahit rmiss")
    _words(QUALIFIER, "rayPayloadInEXT", f"{_RAYS} rchit rahit rmiss")
    _words(QUALIFIER, "hitAttributeEXT", f"{_RAYS} rint rchit rahit")
    _words(QUALIFIER, "callableDataEXT", f"{_RAYS} rgen rchit rmiss rcall")
    _words(QUALIFIER, "callableDataInEXT", f"{_RAYS} rcall")
    _words(STATEMENT, "demote", "EXT_demote_to_helper_invocation frag")
    _words(STATEMENT, "terminateInvocation", "EXT_terminate_invocation frag")
    _words(STATEMENT, "ignoreIntersectionEXT terminateRayEXT", f"{_RAYS} rahit")
    _words(STATEMENT, "EmitMeshTasksEXT", "EXT_mesh_shader task")


_add_numbers()
_add_other_types()
_add_words()
