"""Declares the types that belong to features, with their capabilities."""

from __future__ import annotations

from typing import Final

from shadeloom.spirv.numbering import FLOAT_ENCODINGS
from shadeloom.spirv.tables import capabilities, enums, opcodes
from shadeloom.spirv.writer.binary import Binary
from shadeloom.spirv.writer.types import Types
from shadeloom.types.constants import uint_constant
from shadeloom.types.core import ACCELERATION_STRUCTURE, BF16, RAY_QUERY, CooperativeMatrix, Type
from shadeloom.types.decorations import UNSET
from shadeloom.types.opaque import ATTACHMENTS

_FIRST_WITH_ADDRESSES: Final = 5


def declare_extended_type(types: Types, type: Type) -> int:
    binary = types.binary
    if isinstance(type, CooperativeMatrix):
        return _cooperative_matrix(types, type)
    if type in FLOAT_ENCODINGS:
        _require(binary, capabilities.B_FLOAT16_TYPE_KHR if type is BF16 else capabilities.FLOAT8EXT)
        return types.unique_type(opcodes.TYPE_FLOAT, [type.bit_size, FLOAT_ENCODINGS[type]])
    if type is RAY_QUERY:
        _require(binary, capabilities.RAY_QUERY_KHR)
        return types.unique_type(opcodes.TYPE_RAY_QUERY_KHR, [])
    if type is ACCELERATION_STRUCTURE:
        if not binary.has(capabilities.RAY_TRACING_KHR):
            _require(binary, capabilities.RAY_QUERY_KHR)
        return types.unique_type(opcodes.TYPE_ACCELERATION_STRUCTURE_KHR, [])
    _require(binary, capabilities.TILE_IMAGE_COLOR_READ_ACCESS_EXT)
    scalar = types.type_id(ATTACHMENTS[type])
    return types.unique_type(opcodes.TYPE_IMAGE, [scalar, enums.DIM_TILE_IMAGE_DATA_EXT, 0, 0, 0, 2, 0])


def allow_addresses(binary: Binary) -> None:
    if binary.source_version == UNSET:
        if not binary.vulkan:
            binary.refuse("OpenGL has no buffer references")
        binary.declare(capabilities.PHYSICAL_STORAGE_BUFFER_ADDRESSES)
        binary.memory_model[0] = enums.ADDRESSING_MODEL_PHYSICAL_STORAGE_BUFFER64
    if binary.version < _FIRST_WITH_ADDRESSES and not binary.as_declared:
        binary.extend("SPV_KHR_physical_storage_buffer")


def _cooperative_matrix(types: Types, type: CooperativeMatrix) -> int:
    binary = types.binary
    _require(binary, capabilities.COOPERATIVE_MATRIX_KHR)
    if type.element is BF16:
        _require(binary, capabilities.B_FLOAT16_COOPERATIVE_MATRIX_KHR)
    elif type.element in FLOAT_ENCODINGS:
        _require(binary, capabilities.FLOAT8_COOPERATIVE_MATRIX_EXT)
    shape = [types.value_id(uint_constant(size) if isinstance(size, int) else size) for size in type.shape]
    return types.unique_type(opcodes.TYPE_COOPERATIVE_MATRIX_KHR, [types.type_id(type.element), *shape])


def _require(binary: Binary, capability: int) -> None:
    if binary.source_version == UNSET:
        binary.require(capability)
