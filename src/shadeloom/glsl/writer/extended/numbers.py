"""Cooperative matrices, long vectors, and floats in other formats."""

from __future__ import annotations

from collections.abc import Callable
from typing import Final, final

from shadeloom.glsl.writer.calls import call_by_name
from shadeloom.glsl.writer.extended.references import cast_reference
from shadeloom.glsl.writer.extended.tables import constant_name, mask_name, overloads_of
from shadeloom.glsl.writer.target import Target
from shadeloom.ir import ops
from shadeloom.ir.builder import Builder, pointee_of
from shadeloom.ir.module import Inst
from shadeloom.ir.op import WRITES, Op
from shadeloom.ir.pointers import chain_of
from shadeloom.passes.rewrite import Rule
from shadeloom.text.intrinsics import intrinsic
from shadeloom.text.precedence import Expr
from shadeloom.types.constants import Constant
from shadeloom.types.core import (
    HAS_ENCODED_FLOAT,
    HAS_LONG_VECTOR,
    HAS_REFERENCE,
    I32,
    U8,
    U16,
    U32,
    VOID,
    Array,
    CooperativeMatrix,
    Kind,
    Type,
    Value,
    cooperative_matrix,
    with_scalar,
)

# On cooperative matrices GLSL has the usual operators and constructors.
_PLAIN_OPS: Final = {
    ops.COOPERATIVE_SPLAT: ops.SPLAT,
    ops.COOPERATIVE_CONVERT: ops.CONVERT,
    ops.COOPERATIVE_NEG: ops.NEG,
    ops.COOPERATIVE_ADD: ops.ADD,
    ops.COOPERATIVE_SUB: ops.SUB,
    ops.COOPERATIVE_MUL: ops.MUL,
    ops.COOPERATIVE_DIV: ops.DIV,
    ops.COOPERATIVE_SCALE: ops.SCALE,
}
_LENGTH: Final = intrinsic("uint({0:p}.length())")
_SATURATED: Final = "SaturatedToLargestFloat8NormalConversionEXT"


def matrix_name(type: CooperativeMatrix, expression: Callable[[Value], Expr]) -> str:
    families = ("gl_Scope", "", "", "gl_MatrixUse")
    sizes = [
        expression(size).text if isinstance(size, Value) else constant_name(family, size) if family else str(size)
        for family, size in zip(families, type.shape, strict=True)
    ]
    return f"coopmat<{type.element.name}, {', '.join(sizes)}>"


def _element(type: Type) -> Type:
    return type.element if isinstance(type, CooperativeMatrix) else type.scalar


def _made_of(type: Type, scalar: Type) -> Type:
    return cooperative_matrix(scalar, type.shape) if isinstance(type, CooperativeMatrix) else with_scalar(type, scalar)


def _as_plain_op(builder: Builder, inst: Inst) -> None:
    inst.op = _PLAIN_OPS[inst.op]


def _swizzle(builder: Builder, inst: Inst) -> Value | None:
    """A long vector's components have no letters."""
    if not (inst.type.contents | inst.args[0].type.contents) & HAS_LONG_VECTOR:
        return None
    return builder.add(ops.CONSTRUCT, inst.type, [builder.extract(inst.args[0], index) for index in inst.literals])


def _store_swizzle(builder: Builder, inst: Inst) -> Value | None:
    if not pointee_of(inst.args[0]).contents & HAS_LONG_VECTOR:
        return None
    for place, component in enumerate(inst.literals):
        builder.store(builder.member(inst.args[0], component), builder.extract(inst.args[1], place))
    return inst


@final
class Numbers:
    def __init__(self, target: Target) -> None:
        self._target = target

    def rules(self) -> dict[Op, Rule]:
        rules: dict[Op, Rule] = dict.fromkeys(_PLAIN_OPS, _as_plain_op)
        return rules | {
            ops.COOPERATIVE_LENGTH: lambda builder, inst: builder.add(_LENGTH, U32, inst.args),
            ops.COOPERATIVE_LOAD: self._transfer,
            ops.COOPERATIVE_STORE: self._transfer,
            ops.COOPERATIVE_MUL_ADD: self._multiply_add,
            ops.COOPERATIVE_BITCAST: lambda builder, inst: self._same_bits(builder, inst.args[0], inst.type),
            ops.COOPERATIVE_CONVERT: self._convert,
            ops.CONVERT: self._convert,
            ops.BITCAST: self._bitcast,
            ops.DOT: self._dot,
            ops.SWIZZLE: _swizzle,
            ops.STORE_SWIZZLE: _store_swizzle,
        }

    def _transfer(self, builder: Builder, inst: Inst) -> Value:
        """A load or a store. GLSL takes the array and the index apart, and a load sets its first argument."""
        root, indices = chain_of(inst.args[0])
        memory = builder.access(root, indices[:-1])
        if not indices or not isinstance(pointee_of(memory), Array):
            self._target.refuse(inst.pos, "a cooperative matrix in memory that is no array")
            return builder.add(ops.UNDEF, inst.type, [])
        layout, stride = inst.args[-2:]
        place = [memory, builder.convert(indices[-1], U32), builder.convert(stride, U32)]
        words = [constant_name("gl_CooperativeMatrixLayout", layout.integer)] if isinstance(layout, Constant) else []
        place += [] if words else [builder.convert(layout, I32)]
        effects = inst.op.effects | WRITES
        if inst.op is ops.COOPERATIVE_STORE:
            return call_by_name(builder, self._target, "coopMatStore", VOID, [inst.args[1], *place], effects, words)
        loaded = builder.var(inst.type, inst.name or "loaded")
        call_by_name(builder, self._target, "coopMatLoad", VOID, [loaded, *place], effects, words)
        return builder.load(loaded)

    def _multiply_add(self, builder: Builder, inst: Inst) -> Value:
        types = [*(arg.type for arg in inst.args), inst.type]
        signed = sum((_element(type).kind is Kind.INT) << bit for bit, type in enumerate(types))
        if signed & ~inst.literals[0] or inst.type is not types[2]:
            self._target.refuse(inst.pos, "a product that changes the type or the sign of a cooperative matrix")
        options = inst.literals[0] & ~signed
        words = [mask_name("gl_MatrixOperands", options)] if options else []
        return call_by_name(builder, self._target, "coopMatMulAdd", inst.type, inst.args, inst.op.effects, words)

    def _convert(self, builder: Builder, inst: Inst) -> Value | None:
        if not any(item.name == _SATURATED for item in inst.foreign):
            inst.op = ops.CONVERT
            return None
        narrow = builder.var(inst.type, inst.name or "saturated")
        call_by_name(builder, self._target, "saturatedConvertEXT", VOID, [narrow, inst.args[0]], WRITES)
        return builder.load(narrow)

    def _dot(self, builder: Builder, inst: Inst) -> Value | None:
        is_encoded = inst.type.contents & HAS_ENCODED_FLOAT
        return call_by_name(builder, self._target, "dot", inst.type, inst.args) if is_encoded else None

    def _bitcast(self, builder: Builder, inst: Inst) -> Value | None:
        """Floats in other formats go through unsigned integers, which the usual lowering then regroups."""
        value, type = inst.args[0], inst.type
        contents = value.type.contents | type.contents
        if contents & HAS_REFERENCE:
            return cast_reference(builder, self._target, value, type)
        if not contents & HAS_ENCODED_FLOAT:
            return None
        bits = self._same_bits(builder, value, _bits_of(value.type))
        if bits.type is not _bits_of(type):
            bits = builder.add(ops.BITCAST, _bits_of(type), [bits])
        return self._same_bits(builder, bits, type)

    def _same_bits(self, builder: Builder, value: Value, type: Type) -> Value:
        """Between types of one shape, whose elements have one width."""
        source, wanted = _element(value.type), _element(type)
        if source is wanted:
            return value
        if source.is_integer and wanted.is_integer:
            return builder.add(ops.CONVERT, type, [value])
        names = [each.name for each in overloads_of(ops.BITCAST) if each.params == [source] and each.result is wanted]
        if not names:
            self._target.refuse(builder.pos, f"taking the bits of '{value.type.name}' as '{type.name}'")
            return builder.add(ops.UNDEF, type, [])
        return call_by_name(builder, self._target, names[-1], type, [value])


def _bits_of(type: Type) -> Type:
    return _made_of(type, U8 if type.bit_size == 8 else U16) if type.contents & HAS_ENCODED_FLOAT else type
