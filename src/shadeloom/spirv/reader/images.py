"""Lifts the instructions on images.

SPIR-V is looser than the IR: a coordinate may have components to spare, a texel may lack some, and an integer may be of
either signedness. Those are put right here. Anything else that the IR's op does not take, such as a rare operand or
16-bit coordinates, makes the instruction a foreign one.
"""

from __future__ import annotations

from typing import Final

from shadeloom.ir import ops
from shadeloom.ir.builder import is_constant
from shadeloom.ir.module import Inst
from shadeloom.ir.op import Op
from shadeloom.ir.signatures import Mismatch
from shadeloom.spirv.binary import Instruction
from shadeloom.spirv.numbering import SPARSE_OPCODES
from shadeloom.spirv.reader.body import Body
from shadeloom.spirv.tables import enums, opcodes
from shadeloom.types.constants import zero
from shadeloom.types.core import I32, VOID, Kind, Space, Type, Value, pointer, vector
from shadeloom.types.decorations import NONUNIFORM
from shadeloom.types.opaque import COMPARABLE_DIMS, Texture

_REFERENCE: Final = ops.WITH_REFERENCE

# Each with its op, and the options that the opcode itself implies.
TEXEL_OPCODES: Final[dict[int, tuple[Op, int]]] = {
    opcodes.IMAGE_SAMPLE_IMPLICIT_LOD: (ops.SAMPLE, 0),
    opcodes.IMAGE_SAMPLE_EXPLICIT_LOD: (ops.SAMPLE, 0),
    opcodes.IMAGE_SAMPLE_DREF_IMPLICIT_LOD: (ops.SAMPLE, _REFERENCE),
    opcodes.IMAGE_SAMPLE_DREF_EXPLICIT_LOD: (ops.SAMPLE, _REFERENCE),
    opcodes.IMAGE_SAMPLE_PROJ_IMPLICIT_LOD: (ops.SAMPLE, ops.PROJECTIVE),
    opcodes.IMAGE_SAMPLE_PROJ_EXPLICIT_LOD: (ops.SAMPLE, ops.PROJECTIVE),
    opcodes.IMAGE_SAMPLE_PROJ_DREF_IMPLICIT_LOD: (ops.SAMPLE, ops.PROJECTIVE | _REFERENCE),
    opcodes.IMAGE_SAMPLE_PROJ_DREF_EXPLICIT_LOD: (ops.SAMPLE, ops.PROJECTIVE | _REFERENCE),
    opcodes.IMAGE_GATHER: (ops.GATHER, ops.WITH_COMPONENT),
    opcodes.IMAGE_DREF_GATHER: (ops.GATHER, _REFERENCE),
    opcodes.IMAGE_FETCH: (ops.FETCH, 0),
    opcodes.IMAGE_READ: (ops.IMAGE_LOAD, 0),
    opcodes.IMAGE_WRITE: (ops.IMAGE_STORE, 0),
}
TEXEL_OPCODES.update(
    {
        sparse: (TEXEL_OPCODES[plain][0], TEXEL_OPCODES[plain][1] | ops.SPARSE)
        for plain, sparse in SPARSE_OPCODES.items()
    }
)
QUERIES: Final = {
    opcodes.IMAGE_QUERY_SIZE: ops.QUERY_SIZE,
    opcodes.IMAGE_QUERY_SIZE_LOD: ops.QUERY_SIZE,
    opcodes.IMAGE_QUERY_LEVELS: ops.QUERY_LEVELS,
    opcodes.IMAGE_QUERY_SAMPLES: ops.QUERY_SAMPLES,
    opcodes.IMAGE_QUERY_LOD: ops.QUERY_LOD,
}
_OPTIONS: Final = [
    (enums.IMAGE_OPERANDS_BIAS, ops.WITH_BIAS),
    (enums.IMAGE_OPERANDS_LOD, ops.WITH_LOD),
    (enums.IMAGE_OPERANDS_GRAD, ops.WITH_GRADIENTS),
    (enums.IMAGE_OPERANDS_CONST_OFFSET | enums.IMAGE_OPERANDS_OFFSET, ops.WITH_OFFSET),
    (enums.IMAGE_OPERANDS_CONST_OFFSETS, ops.WITH_OFFSETS),
    (enums.IMAGE_OPERANDS_SAMPLE, ops.WITH_SAMPLE),
    (enums.IMAGE_OPERANDS_MIN_LOD, ops.WITH_MIN_LOD),
]


def lift_sampled_image(body: Body, inst: Instruction) -> Value | None:
    return _leave_unplaced(body, inst, ops.COMBINE, body.result_type(inst), body.values_from(inst, 2))


def lift_image(body: Body, inst: Instruction) -> Value | None:
    value = body.value(inst.word(2))
    type = value.type
    if not isinstance(type, Texture):
        raise Mismatch(f"it takes a sampled image, not {type.name}")
    if body.builder.flags & NONUNIFORM:
        value = body.emit(ops.COPY, type, [value])
    return _leave_unplaced(body, inst, ops.TEXTURE_OF, type.without_sampler(), [value])


def _leave_unplaced(body: Body, inst: Instruction, op: Op, type: Type, args: list[Value]) -> Value | None:
    body.check(op, type, args, ())
    unplaced = body.unplaced[inst.result_id] = Inst(op, type, args, (), inst.pos)
    unplaced.flags = body.builder.flags
    return None


def _image(body: Body, id: int, is_compared: bool) -> Value:
    """The IR's ops take a texture with its sampler too. One that is compared becomes a shadow sampler if it can."""
    unplaced = body.yet_to_place(id)
    if unplaced is None:
        return body.value(id)
    if unplaced.op is ops.TEXTURE_OF:
        return unplaced.args[0]
    type = unplaced.type
    assert isinstance(type, Texture)
    can_compare = type.result.kind is Kind.FLOAT and type.dim in COMPARABLE_DIMS
    return body.place(unplaced, type.with_sampler(True) if is_compared and can_compare else type)


def _texture_of(value: Value) -> Texture:
    type = value.type
    if not isinstance(type, Texture):
        raise Mismatch(f"it takes an image, not {type.name}")
    return type


def _leading(body: Body, value: Value, count: int) -> Value:
    if not value.type.is_numeric or value.type.is_matrix or value.type.rows < count:
        raise Mismatch(f"it needs {count} components where {value.type.name} stands")
    return body.builder.slice(value, 0, count)


def lift_texel(body: Body, inst: Instruction) -> Value | None:
    op, options = TEXEL_OPCODES[inst.opcode]
    words = inst.words[2:] if inst.result_id else inst.words
    image = _image(body, words[0], options & _REFERENCE != 0)
    texture = _texture_of(image)
    count = texture.coordinate_count + (1 if options & ops.PROJECTIVE else 0)
    args = [image, _leading(body, body.value(words[1]), count)]
    mask_at = 3 if options & (_REFERENCE | ops.WITH_COMPONENT) or op is ops.IMAGE_STORE else 2
    if mask_at == 3:
        third = body.value(words[2])
        args.append(_whole_texel(body, third) if op is ops.IMAGE_STORE else _signed(body, third))
    args += [_signed(body, body.value(id)) for id in words[mask_at + 1 :]]
    mask = words[mask_at] if len(words) > mask_at else 0
    mask &= ~(enums.IMAGE_OPERANDS_SIGN_EXTEND if texture.result.kind is Kind.INT else enums.IMAGE_OPERANDS_ZERO_EXTEND)
    if mask & enums.IMAGE_OPERANDS_OFFSET and op is not ops.GATHER:
        options |= 0 if is_constant(args[-1]) else ops.VARIABLE_OFFSET
    for bits, option in _OPTIONS:
        if mask & bits:
            options |= option
            mask &= ~bits
    declared = body.result_type(inst) if inst.result_id else VOID
    type = vector(declared.scalar, 4) if op is ops.IMAGE_LOAD and declared.is_scalar_or_vector else declared
    if mask or not _fits(body, op, type, args, (options,)):
        return body.carry(inst)
    result = body.add(op, type, args, (options,))
    return result if type is declared else _leading(body, result, declared.rows)


def _fits(body: Body, op: Op, type: Type, args: list[Value], literals: tuple[int, ...]) -> bool:
    try:
        body.check(op, type, args, literals)
    except Mismatch:
        return False
    return True


def _signed(body: Body, value: Value) -> Value:
    return body.cast_to_kind(value, Kind.INT) if value.type.kind is Kind.UINT else value


def _whole_texel(body: Body, texel: Value) -> Value:
    """The image's format has no place for the components that this adds."""
    type = texel.type
    if not type.is_scalar_or_vector or type.rows == 4:
        return texel
    return body.builder.emit(ops.CONSTRUCT, vector(type.scalar, 4), [texel, zero(vector(type.scalar, 4 - type.rows))])


def lift_query(body: Body, inst: Instruction) -> Value | None:
    op = QUERIES[inst.opcode]
    declared = body.result_type(inst)
    args = [_image(body, inst.word(2), False)]
    texture = _texture_of(args[0])
    if inst.size > 3:
        args.append(_signed(body, _leading(body, body.value(inst.word(3)), texture.axes if op is ops.QUERY_LOD else 1)))
    type = vector(I32, declared.rows) if declared.is_integer and declared.bit_size == 32 else declared
    return body.cast(body.add(op, type, args), declared) if _fits(body, op, type, args, ()) else body.carry(inst)


def lift_texel_pointer(body: Body, inst: Instruction) -> Value | None:
    args = [body.address(inst.word(2)), *body.values_from(inst, 3)]
    return body.emit(ops.TEXEL_POINTER, pointer(Space.TEXEL, body.types.address(inst.type_id).pointee), args)
