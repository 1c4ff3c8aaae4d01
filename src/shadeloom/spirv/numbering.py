"""The numbers that SPIR-V gives to things that the IR names, for both the reader and the writer."""

from __future__ import annotations

from typing import Final

from shadeloom.ir.module import Stage
from shadeloom.spirv.tables import decorations, enums, opcodes
from shadeloom.types import decorations as flags
from shadeloom.types.core import BF16, E4M3, E5M2, Space, Type

STORAGE_CLASSES: Final = {
    Space.FUNCTION: enums.STORAGE_CLASS_FUNCTION,
    Space.PRIVATE: enums.STORAGE_CLASS_PRIVATE,
    Space.INPUT: enums.STORAGE_CLASS_INPUT,
    Space.OUTPUT: enums.STORAGE_CLASS_OUTPUT,
    Space.WORKGROUP: enums.STORAGE_CLASS_WORKGROUP,
    Space.UNIFORM: enums.STORAGE_CLASS_UNIFORM,
    Space.STORAGE: enums.STORAGE_CLASS_STORAGE_BUFFER,
    Space.PUSH_CONSTANT: enums.STORAGE_CLASS_PUSH_CONSTANT,
    Space.LOOSE: enums.STORAGE_CLASS_UNIFORM_CONSTANT,
    Space.COUNTER: enums.STORAGE_CLASS_ATOMIC_COUNTER,
    Space.TEXEL: enums.STORAGE_CLASS_IMAGE,
    Space.PHYSICAL: enums.STORAGE_CLASS_PHYSICAL_STORAGE_BUFFER,
    Space.TASK_PAYLOAD: enums.STORAGE_CLASS_TASK_PAYLOAD_WORKGROUP_EXT,
    Space.RAY_PAYLOAD: enums.STORAGE_CLASS_RAY_PAYLOAD_KHR,
    Space.INCOMING_RAY_PAYLOAD: enums.STORAGE_CLASS_INCOMING_RAY_PAYLOAD_KHR,
    Space.CALLABLE_DATA: enums.STORAGE_CLASS_CALLABLE_DATA_KHR,
    Space.INCOMING_CALLABLE_DATA: enums.STORAGE_CLASS_INCOMING_CALLABLE_DATA_KHR,
    Space.HIT_ATTRIBUTE: enums.STORAGE_CLASS_HIT_ATTRIBUTE_KHR,
    Space.SHADER_RECORD: enums.STORAGE_CLASS_SHADER_RECORD_BUFFER_KHR,
    Space.TILE_IMAGE: enums.STORAGE_CLASS_TILE_IMAGE_EXT,
}

EXECUTION_MODELS: Final = {
    Stage.VERT: enums.EXECUTION_MODEL_VERTEX,
    Stage.TESC: enums.EXECUTION_MODEL_TESSELLATION_CONTROL,
    Stage.TESE: enums.EXECUTION_MODEL_TESSELLATION_EVALUATION,
    Stage.GEOM: enums.EXECUTION_MODEL_GEOMETRY,
    Stage.FRAG: enums.EXECUTION_MODEL_FRAGMENT,
    Stage.COMP: enums.EXECUTION_MODEL_GL_COMPUTE,
    Stage.TASK: enums.EXECUTION_MODEL_TASK_EXT,
    Stage.MESH: enums.EXECUTION_MODEL_MESH_EXT,
    Stage.RGEN: enums.EXECUTION_MODEL_RAY_GENERATION_KHR,
    Stage.RINT: enums.EXECUTION_MODEL_INTERSECTION_KHR,
    Stage.RAHIT: enums.EXECUTION_MODEL_ANY_HIT_KHR,
    Stage.RCHIT: enums.EXECUTION_MODEL_CLOSEST_HIT_KHR,
    Stage.RMISS: enums.EXECUTION_MODEL_MISS_KHR,
    Stage.RCALL: enums.EXECUTION_MODEL_CALLABLE_KHR,
}

FLAG_DECORATIONS: Final = [
    (flags.RELAXED, decorations.RELAXED_PRECISION),
    (flags.FLAT, decorations.FLAT),
    (flags.NOPERSPECTIVE, decorations.NO_PERSPECTIVE),
    (flags.CENTROID, decorations.CENTROID),
    (flags.SAMPLE, decorations.SAMPLE),
    (flags.PATCH, decorations.PATCH),
    (flags.INVARIANT, decorations.INVARIANT),
    (flags.READONLY, decorations.NON_WRITABLE),
    (flags.WRITEONLY, decorations.NON_READABLE),
    (flags.COHERENT, decorations.COHERENT),
    (flags.VOLATILE, decorations.VOLATILE),
    (flags.RESTRICT, decorations.RESTRICT),
    (flags.PER_PRIMITIVE, decorations.PER_PRIMITIVE_EXT),
    (flags.UNINTERPOLATED, decorations.PER_VERTEX_KHR),
]

SOURCE_LANGUAGES: Final = {
    "glsl": enums.SOURCE_LANGUAGE_GLSL,
    "essl": enums.SOURCE_LANGUAGE_ESSL,
    "hlsl": enums.SOURCE_LANGUAGE_HLSL,
    "wgsl": enums.SOURCE_LANGUAGE_WGSL,
    "slang": enums.SOURCE_LANGUAGE_SLANG,
}


# The instructions that read texels, each with its twin that also says whether they are resident.
SPARSE_OPCODES: Final = {
    opcodes.IMAGE_SAMPLE_IMPLICIT_LOD: opcodes.IMAGE_SPARSE_SAMPLE_IMPLICIT_LOD,
    opcodes.IMAGE_SAMPLE_EXPLICIT_LOD: opcodes.IMAGE_SPARSE_SAMPLE_EXPLICIT_LOD,
    opcodes.IMAGE_SAMPLE_DREF_IMPLICIT_LOD: opcodes.IMAGE_SPARSE_SAMPLE_DREF_IMPLICIT_LOD,
    opcodes.IMAGE_SAMPLE_DREF_EXPLICIT_LOD: opcodes.IMAGE_SPARSE_SAMPLE_DREF_EXPLICIT_LOD,
    opcodes.IMAGE_FETCH: opcodes.IMAGE_SPARSE_FETCH,
    opcodes.IMAGE_GATHER: opcodes.IMAGE_SPARSE_GATHER,
    opcodes.IMAGE_DREF_GATHER: opcodes.IMAGE_SPARSE_DREF_GATHER,
    opcodes.IMAGE_READ: opcodes.IMAGE_SPARSE_READ,
}


# The numbers of the grammar's FPEncoding.
FLOAT_ENCODINGS: Final[dict[Type, int]] = {BF16: 0, E4M3: 4214, E5M2: 4215}
