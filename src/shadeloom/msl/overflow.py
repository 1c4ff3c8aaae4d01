"""Makes integers wrap, as they do in the IR.

In C++ a signed overflow is undefined, and a compiler may drop the code that tests for one. So signed arithmetic is done
on unsigned numbers, unless `ranges` shows that it cannot overflow. C++ also computes with 8 and 16-bit scalars as
ints, so their results are cut back to size.

Before:
    %r = add (mul %a, %b), 1
After:
    %r: int = convert (add (mul (convert %a), (convert %b)), 1u)
"""

from __future__ import annotations

from typing import Final, final

from shadeloom.ir import ops
from shadeloom.ir.builder import Builder
from shadeloom.ir.module import Function, Inst
from shadeloom.ir.op import Op
from shadeloom.msl.arithmetic import unsigned
from shadeloom.msl.ranges import cannot_overflow
from shadeloom.passes.rewrite import Rule, rewrite
from shadeloom.passes.search import OpSet, find_ops_in
from shadeloom.types.constants import Constant
from shadeloom.types.core import I32, U32, Kind, Type, Value, with_scalar

_CAN_OVERFLOW: Final = (ops.NEG, ops.ADD, ops.SUB, ops.MUL, ops.SHL)
_PROMOTED: Final = (ops.DIV, ops.REM, ops.SHR, ops.BIT_NOT, ops.BIT_AND, ops.BIT_OR, ops.BIT_XOR)
_ARITHMETIC: Final = OpSet(_CAN_OVERFLOW + _PROMOTED)


def wrap_integers(function: Function) -> None:
    types = {inst.type for inst in find_ops_in(function.body, _ARITHMETIC)}
    if not any(type.kind is Kind.INT or (type.is_integer and type.bit_size < 32) for type in types):
        return
    wrapping = _Wrapping(cannot_overflow(function))
    rules: dict[Op, Rule] = dict.fromkeys(_CAN_OVERFLOW + _PROMOTED, wrapping.lower)
    rewrite(function, rules | {ops.CONVERT: wrapping.skip_round_trip, ops.BITCAST: wrapping.skip_round_trip})


@final
class _Wrapping:
    def __init__(self, safe: set[Inst]) -> None:
        self._safe = safe
        self._unconverted: dict[Value, Value] = {}

    def lower(self, builder: Builder, inst: Inst) -> Value | None:
        scalar = self._scalar_for(inst)
        if scalar is None:
            return None
        args = [self._operand(builder, arg, scalar) for arg in inst.args]
        if inst.op is ops.SHL and inst.type.is_scalar:
            args[1] = inst.args[1]
        computed = builder.add(inst.op, with_scalar(inst.type, scalar), args)
        result = builder.add(ops.CONVERT, inst.type, [computed])
        result.name = inst.name
        if scalar.bit_size == inst.type.bit_size:
            self._unconverted[result] = computed
        return result

    def skip_round_trip(self, builder: Builder, inst: Inst) -> Value | None:
        known = self._unconverted.get(inst.args[0])
        return known if known is not None and known.type is inst.type else None

    def _scalar_for(self, inst: Inst) -> Type | None:
        """What to compute with, if not with the instruction's own type."""
        type = inst.type
        if type.is_integer and type.is_scalar and type.bit_size < 32:
            return U32 if inst.op in _CAN_OVERFLOW else I32
        if type.kind is Kind.INT and inst.op in _CAN_OVERFLOW and inst not in self._safe:
            return unsigned(type.scalar)
        return None

    def _operand(self, builder: Builder, value: Value, scalar: Type) -> Value:
        if isinstance(value, Constant):
            return builder.convert(value, scalar)
        known = self._unconverted.get(value)
        if known is not None and known.type.scalar is scalar:
            return known
        if isinstance(value, Inst) and value.op is ops.SPLAT:
            return builder.add(
                ops.SPLAT, with_scalar(value.type, scalar), [self._operand(builder, value.args[0], scalar)]
            )
        return builder.add(ops.CONVERT, with_scalar(value.type, scalar), [value])
