"""Writes the ops on textures and images. Each function gives the result's id, or 0 if there is none.

An OpSampledImage may be used only in its own block, and cannot be copied. So `combine` writes nothing where it stands,
and is written anew just before each instruction that takes it.
"""

from __future__ import annotations

from typing import Final

from shadeloom.ir import ops
from shadeloom.ir.module import Inst, Variable, default_of
from shadeloom.ir.pointers import root_of
from shadeloom.spirv.numbering import SPARSE_OPCODES
from shadeloom.spirv.tables import capabilities, enums, opcodes
from shadeloom.spirv.writer.code import Code
from shadeloom.spirv.writer.descriptors import is_nonuniform, mark_nonuniform, require_indexing
from shadeloom.types.core import Kind, Value
from shadeloom.types.decorations import IN_HEAP, NONUNIFORM
from shadeloom.types.foreign import IMAGE_OPERANDS
from shadeloom.types.opaque import Texture

# By whether it is projective, whether it has a reference, and whether its level is explicit.
_SAMPLE_OPCODES: Final = [
    opcodes.IMAGE_SAMPLE_IMPLICIT_LOD,
    opcodes.IMAGE_SAMPLE_EXPLICIT_LOD,
    opcodes.IMAGE_SAMPLE_DREF_IMPLICIT_LOD,
    opcodes.IMAGE_SAMPLE_DREF_EXPLICIT_LOD,
    opcodes.IMAGE_SAMPLE_PROJ_IMPLICIT_LOD,
    opcodes.IMAGE_SAMPLE_PROJ_EXPLICIT_LOD,
    opcodes.IMAGE_SAMPLE_PROJ_DREF_IMPLICIT_LOD,
    opcodes.IMAGE_SAMPLE_PROJ_DREF_EXPLICIT_LOD,
]

# The IR orders its optional operands as SPIR-V does.
_IMAGE_OPERANDS: Final = [
    (ops.WITH_BIAS, enums.IMAGE_OPERANDS_BIAS),
    (ops.WITH_LOD, enums.IMAGE_OPERANDS_LOD),
    (ops.WITH_GRADIENTS, enums.IMAGE_OPERANDS_GRAD),
    (ops.WITH_OFFSETS, enums.IMAGE_OPERANDS_CONST_OFFSETS),
    (ops.WITH_SAMPLE, enums.IMAGE_OPERANDS_SAMPLE),
    (ops.WITH_MIN_LOD, enums.IMAGE_OPERANDS_MIN_LOD),
]


def write_image(code: Code, inst: Inst) -> int:
    op = inst.op
    if op is ops.SAMPLE:
        return _sample(code, inst)
    if op is ops.GATHER:
        opcode = opcodes.IMAGE_DREF_GATHER if inst.literals[0] & ops.WITH_REFERENCE else opcodes.IMAGE_GATHER
        return _read(code, inst, opcode, _operands(code, inst, sampled_image(code, inst.args[0]), 3))
    if op is ops.FETCH:
        return _read(code, inst, opcodes.IMAGE_FETCH, _operands(code, inst, _image(code, inst.args[0]), 2))
    if op is ops.IMAGE_LOAD:
        _allow_unknown_format(code, inst.args[0], capabilities.STORAGE_IMAGE_READ_WITHOUT_FORMAT)
        return _read(code, inst, opcodes.IMAGE_READ, _operands(code, inst, _image(code, inst.args[0]), 2))
    if op is ops.IMAGE_STORE:
        _allow_unknown_format(code, inst.args[0], capabilities.STORAGE_IMAGE_WRITE_WITHOUT_FORMAT)
        code.put(opcodes.IMAGE_WRITE, _operands(code, inst, _image(code, inst.args[0]), 3))
        return 0
    if op is ops.TEXTURE_OF:
        return _texture_of(code, inst)
    if op is ops.TEXEL_POINTER:
        if is_nonuniform(inst.args[0]):
            inst.flags |= NONUNIFORM
        root = root_of(inst.args[0])
        if isinstance(root, Variable) and root.decorations.flags & IN_HEAP:
            from shadeloom.spirv.extended.heaps import write_heap_texel_pointer

            return write_heap_texel_pointer(code, inst)
        return code.apply(opcodes.IMAGE_TEXEL_POINTER, inst.type, inst.args)
    return 0 if op is ops.COMBINE else _query(code, inst)


def combination_of(value: Value) -> Inst | None:
    """The `combine` that the value is, or is a copy of."""
    if value.type.kind is not Kind.SAMPLED_TEXTURE:
        return None
    while isinstance(value, Inst) and value.op is ops.COPY:
        value = value.args[0]
    return value if isinstance(value, Inst) and value.op is ops.COMBINE else None


def _texture_of(code: Code, inst: Inst) -> int:
    type = inst.args[0].type
    assert isinstance(type, Texture)
    opcode = opcodes.IMAGE if code.declarations.has_sampler(type) else opcodes.COPY_OBJECT
    return code.compute(opcode, inst.type, [sampled_image(code, inst.args[0])])


def _sample(code: Code, inst: Inst) -> int:
    options = inst.literals[0]
    required = 3 if options & ops.WITH_REFERENCE else 2
    variant = (4 if options & ops.PROJECTIVE else 0) + (2 if options & ops.WITH_REFERENCE else 0)
    variant += 1 if options & (ops.WITH_LOD | ops.WITH_GRADIENTS) else 0
    operands = _operands(code, inst, sampled_image(code, inst.args[0]), required)
    return _read(code, inst, _SAMPLE_OPCODES[variant], operands)


def _read(code: Code, inst: Inst, opcode: int, operands: list[int]) -> int:
    if inst.literals[0] & ops.SPARSE:
        code.binary.require(capabilities.SPARSE_RESIDENCY)
        if opcode not in SPARSE_OPCODES:
            code.binary.refuse("SPIR-V has no sparse lookup that is projective")
        opcode = SPARSE_OPCODES.get(opcode, opcode)
    return code.compute(opcode, inst.type, operands)


def _query(code: Code, inst: Inst) -> int:
    code.binary.require(capabilities.IMAGE_QUERY)
    args = inst.args
    if inst.op is ops.QUERY_LOD:
        return code.compute(opcodes.IMAGE_QUERY_LOD, inst.type, [sampled_image(code, args[0]), code.id(args[1])])
    image = _image(code, args[0])
    if inst.op is ops.QUERY_LEVELS:
        return code.compute(opcodes.IMAGE_QUERY_LEVELS, inst.type, [image])
    if inst.op is ops.QUERY_SAMPLES:
        return code.compute(opcodes.IMAGE_QUERY_SAMPLES, inst.type, [image])
    if len(args) > 1:
        return code.compute(opcodes.IMAGE_QUERY_SIZE_LOD, inst.type, [image, code.id(args[1])])
    return code.compute(opcodes.IMAGE_QUERY_SIZE, inst.type, [image])


def _operands(code: Code, inst: Inst, image: int, required: int) -> list[int]:
    """The image and the other operands, with the mask of the optional ones after the first `required`."""
    args = inst.args
    operands = [image]
    for position in range(1, len(args)):
        if position == required:
            operands.append(_operand_mask(code, inst))
        operands.append(code.id(args[position]))
    more = code.declarations.optional_operands(inst.foreign, IMAGE_OPERANDS) if inst.foreign else None
    if more:
        if len(operands) > required:
            operands[required] |= more.pop(0)
        operands.extend(more)
    return operands


def _operand_mask(code: Code, inst: Inst) -> int:
    options = inst.literals[0]
    mask = 0
    for option, bit in _IMAGE_OPERANDS:
        if options & option:
            mask |= bit
    if options & ops.WITH_OFFSET:
        offset = inst.args[-2 if options & (ops.WITH_SAMPLE | ops.WITH_MIN_LOD) else -1]
        mask |= enums.IMAGE_OPERANDS_OFFSET if default_of(offset) is None else enums.IMAGE_OPERANDS_CONST_OFFSET
    if mask & enums.IMAGE_OPERANDS_OFFSET and inst.op is not ops.GATHER and code.binary.vulkan:
        message = "an offset that is not constant needs a device with the feature 'maintenance8'"
        warning = code.binary.report.warning("device-feature", inst.pos, message)
        warning.hint("spirv-val takes it only with --allow-offset-texture-operand")
    if mask & (enums.IMAGE_OPERANDS_OFFSET | enums.IMAGE_OPERANDS_CONST_OFFSETS):
        code.binary.require(capabilities.IMAGE_GATHER_EXTENDED)
    if options & ops.WITH_MIN_LOD:
        code.binary.require(capabilities.MIN_LOD)
    return mask


def _allow_unknown_format(code: Code, image: Value, capability: int) -> None:
    type = image.type
    assert isinstance(type, Texture)
    if not type.format and not type.is_subpass and not code.binary.as_declared:
        code.binary.require(capability)


def sampled_image(code: Code, value: Value) -> int:
    combination = combination_of(value)
    if combination is None:
        return code.id(value)
    result = code.apply(opcodes.SAMPLED_IMAGE, value.type, combination.args)
    _inherit_nonuniform(code, result, value)
    return result


def _image(code: Code, value: Value) -> int:
    """The image without its sampler."""
    type = value.type
    assert isinstance(type, Texture)
    combination = combination_of(value)
    if combination is not None:
        texture = combination.args[0]
        result = code.apply(opcodes.COPY_OBJECT, texture.type, [texture])
    elif code.declarations.has_sampler(type):
        result = code.compute_as(opcodes.IMAGE, code.declarations.image_type(type), [code.id(value)])
    else:
        return code.id(value)
    _inherit_nonuniform(code, result, value)
    return result


def _inherit_nonuniform(code: Code, derived: int, value: Value) -> None:
    if _varies(value):
        mark_nonuniform(code.binary, derived)
        require_indexing(code.binary, value.type, True)


def _varies(value: Value) -> bool:
    while isinstance(value, Inst) and value.op is ops.COPY and not is_nonuniform(value):
        value = value.args[0]
    if isinstance(value, Inst) and value.op is ops.COMBINE and (_varies(value.args[0]) or _varies(value.args[1])):
        return True
    return is_nonuniform(value)
