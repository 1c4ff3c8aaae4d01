"""Leaves to run time what WGSL would refuse to work out early.

WGSL evaluates whatever is made of constants when the shader is created, and whatever is made of overrides when the
pipeline is. There a division by zero, an overflow or an index out of range is an error, even in code that never runs,
and an infinity cannot be written at all. At run time all of these are allowed, as they are in the other languages.

So a doubtful operand goes through a function that returns it. A `let` would not do: naga looks through one at indices
and shifts. Nor would a private variable, which Tint takes to differ between invocations.

Before:
    %q = div %x, 0
    store %limit, inf
After:
    %bits = call @run_time_uint, 0x7f800000u
    %inf: float = bitcast %bits
    %zero = call @run_time_int, 0
    %q = div %x, %zero
    store %limit, %inf

This must be the last pass that makes or folds arithmetic, and ops on overrides must have become instructions.
"""

from __future__ import annotations

import math
from typing import Final, final

from shadeloom.ir import ops
from shadeloom.ir.builder import Builder, pointee_of
from shadeloom.ir.module import Function, Inst, Module, Parameter, Region
from shadeloom.ir.op import Op
from shadeloom.types.constants import Constant, to_bits
from shadeloom.types.core import (
    F16,
    F32,
    HAS_FLOAT,
    U32,
    UNSIZED,
    VOID,
    Array,
    Space,
    Specialized,
    Struct,
    Type,
    Value,
    part_count,
    part_type,
    with_scalar,
)

# Taking a part is missing: naga cannot make a pipeline that takes one from a vector or array of overrides.
_NEVER_FAIL: Final = frozenset(
    [
        *(ops.COPY, ops.CONSTRUCT, ops.SPLAT, ops.SELECT, ops.SAME),
        *(ops.EQ, ops.NE, ops.LT, ops.LE, ops.GT, ops.GE, ops.NOT, ops.AND, ops.OR, ops.ANY, ops.ALL),
        *(ops.MIN, ops.MAX, ops.FLOOR, ops.CEIL, ops.TRUNC, ops.BIT_AND, ops.BIT_OR, ops.BIT_XOR),
    ]
)
# These cannot fail on an override. They can on literals, which have no size until they are used.
_SAFE_ON_OVERRIDES: Final = frozenset([ops.NEG, ops.ABS, ops.BIT_NOT, ops.CONVERT])
# These cannot fail on an override if they give an integer, as long as a second operand is in range.
_SAFE_ON_INTEGER_OVERRIDES: Final = frozenset(
    [ops.ADD, ops.SUB, ops.MUL, ops.DIV, ops.REM, ops.FLOOR_MOD, ops.SHR, ops.BITCAST]
)
_DIVISIONS: Final = frozenset([ops.DIV, ops.REM, ops.FLOOR_MOD])
_NO_BOUND: Final = 1 << 32
_MOST_LANES: Final = 128


def defer_hazards(module: Module) -> None:
    hazards = _Hazards(module)
    hazards.defer_initializers()
    for function in list(module.functions):
        hazards.defer_in(function)


@final
class _Hazards:
    def __init__(self, module: Module) -> None:
        self._module = module
        self._identities: dict[Type, Function] = {}
        self._early: set[Value] = set()  # instructions that WGSL evaluates before the shader runs
        self._unspellable: dict[Value, bool] = {}
        # Constants that cannot be written as such are computed once, at the top of each function that uses them.
        self._prologue = Builder(Region())
        self._computed: dict[Value, Value] = {}

    def defer_initializers(self) -> None:
        """The entry point stores what a declaration cannot hold."""
        builder = Builder(Region())
        for variable in self._module.variables:
            initializer = variable.initializer
            if variable.space is Space.PRIVATE and initializer is not None and self._is_unspellable(initializer):
                builder.pos = variable.pos
                builder.store(variable, initializer)
                variable.initializer = None
        self._module.entry_points[0].function.body.insts[:0] = builder.region.insts

    def defer_in(self, function: Function) -> None:
        self._prologue = Builder(Region())
        self._prologue.pos = function.pos
        self._computed = {}
        self._visit(function.body)
        function.body.insts[:0] = self._prologue.region.insts

    def _visit(self, region: Region) -> None:
        builder = Builder(region)
        insts = region.insts
        region.insts = []
        for inst in insts:
            builder.pos = inst.pos
            inst.args = [self._spelled(arg) for arg in inst.args]
            self._append(builder, inst)
            for inner in inst.regions:
                self._visit(inner)

    def _append(self, builder: Builder, inst: Inst) -> None:
        """Add the instruction, after the calls that hide its doubtful operands."""
        args = inst.args
        for position in self._doubtful(inst.op, inst.type, args):
            args[position] = self._deferred(builder, args[position])
        # An `if` that gives a value may be printed as an expression.
        if (inst.op.effects == 0 or inst.op is ops.IF) and inst.op is not ops.VAR and self._are_early(args):
            self._early.add(inst)
        builder.region.insts.append(inst)

    def _is_early(self, value: Value) -> bool:
        return isinstance(value, Constant) or isinstance(value, Specialized) or value in self._early

    def _are_early(self, values: list[Value]) -> bool:
        return all(self._is_early(value) for value in values)

    def _doubtful(self, op: Op, type: Type, args: list[Value]) -> list[int]:
        """The positions of the operands to hide."""
        if op is ops.ACCESS:
            return self._doubtful_indices(args)
        if op is ops.BITFIELD_EXTRACT or op is ops.BITFIELD_INSERT:
            return self._doubtful_field(args, type.bit_size)
        position = self._out_of_range(op, type, args)
        if position:
            return [position] if self._is_early(args[position]) else []
        if op.effects == 0 and args and self._are_early(args) and _may_fail(op, type, args):
            return [0]
        return []

    def _doubtful_indices(self, args: list[Value]) -> list[int]:
        positions: list[int] = []
        whole = pointee_of(args[0])
        for position in range(1, len(args)):
            index = args[position]
            if isinstance(whole, Struct):
                assert isinstance(index, Constant)
                whole = part_type(whole, index.integer)
                continue
            if self._is_early(index) and not _is_within(index, 0, _sure_count(whole) - 1):
                positions.append(position)
            whole = part_type(whole, 0)
        return positions

    def _out_of_range(self, op: Op, type: Type, args: list[Value]) -> int:
        """The position of an operand that WGSL checks whatever the first is, and that is not known to pass; or 0."""
        last = len(args) - 1
        if op in _DIVISIONS and type.is_integer:
            passes = _is_safe_divisor(args[1], self._is_early(args[0]))
        elif op is ops.SHL or op is ops.SHR:
            passes = _is_within(args[1], 0, type.bit_size - 1)
        elif op is ops.EXTRACT_DYNAMIC or op is ops.INSERT_DYNAMIC:
            passes = _is_within(args[last], 0, args[0].type.rows - 1)
        elif op is ops.SUBGROUP_SHUFFLE:
            passes = _is_within(args[1], 0, _MOST_LANES - 1)
        elif op is ops.LDEXP:
            passes = _is_within(args[1], -_NO_BOUND, 16 if type.scalar is F16 else 128)
        elif op is ops.CLAMP or op is ops.NUMBER_CLAMP:
            passes = not self._are_early(args[1:]) or _are_ordered(args[1], args[2], True)
        elif op is ops.SMOOTHSTEP:
            last = 1
            passes = not self._are_early(args[:2]) or _are_ordered(args[0], args[1], False)
        else:
            passes = True
        return 0 if passes else last

    def _doubtful_field(self, args: list[Value], bit_size: int) -> list[int]:
        """The last two operands are the offset and the count, which must fit in the integer together."""
        offset, count = args[-2], args[-1]
        room = bit_size - offset.integer if isinstance(offset, Constant) else bit_size
        if _is_within(offset, 0, bit_size) and (_is_within(count, 0, room) or not self._is_early(count)):
            return []
        if not self._is_early(offset) and _is_within(count, 0, room):
            return []
        return [position for position in (len(args) - 2, len(args) - 1) if self._is_early(args[position])]

    def _deferred(self, builder: Builder, value: Value) -> Value:
        type = value.type
        identity = self._identities.get(type)
        if identity is None:
            parameter = Parameter("value", type)
            identity = Function(f"run_time_{type.name}" if type.components else "run_time", type, [parameter])
            Builder(identity.body).add(ops.RETURN, VOID, [parameter])
            self._identities[type] = identity
            self._module.functions.append(identity)
        return builder.add(ops.CALL, type, [identity, value])

    def _is_unspellable(self, value: Value) -> bool:
        """Whether it is a constant that holds an infinity or a NaN."""
        if not isinstance(value, Constant) or not value.type.contents & HAS_FLOAT:
            return False
        if value not in self._unspellable:
            is_finite = all(math.isfinite(number) for number in value.numbers)
            self._unspellable[value] = not is_finite or any(self._is_unspellable(item) for item in value.items)
        return self._unspellable[value]

    def _spelled(self, value: Value) -> Value:
        """The operand itself, or the instruction that computes it."""
        if not isinstance(value, Constant) or not self._is_unspellable(value):
            return value
        if value not in self._computed:
            self._computed[value] = self._compute(value)
        return self._computed[value]

    def _compute(self, value: Constant) -> Value:
        builder, type = self._prologue, value.type
        if not type.is_scalar_or_vector:
            return builder.add(ops.CONSTRUCT, type, [self._spelled(value.part(i)) for i in range(part_count(type))])
        bits = Constant(with_scalar(type, U32), [to_bits(number, F32) for number in value.numbers])
        floats = builder.add(ops.BITCAST, with_scalar(type, F32), [self._deferred(builder, bits)])
        return builder.convert(floats, type.scalar)


def _may_fail(op: Op, type: Type, args: list[Value]) -> bool:
    """Whether evaluating the op early may be an error, given that its operands are in range."""
    if op in _NEVER_FAIL:
        return False
    if type.scalar is F16 or all(isinstance(arg, Constant) for arg in args):
        return True
    return not (op in _SAFE_ON_OVERRIDES or (op in _SAFE_ON_INTEGER_OVERRIDES and type.is_integer))


def _is_safe_divisor(divisor: Value, has_early_dividend: bool) -> bool:
    """The lowest integer overflows when it is divided by -1."""
    if not isinstance(divisor, Constant):
        return False
    return 0 not in divisor.numbers and not (has_early_dividend and -1 in divisor.numbers)


def _is_within(value: Value, lowest: int, highest: int) -> bool:
    return isinstance(value, Constant) and all(lowest <= number <= highest for number in value.numbers)


def _are_ordered(low: Value, high: Value, may_be_equal: bool) -> bool:
    if not isinstance(low, Constant) or not isinstance(high, Constant):
        return False
    return all(a < b or (may_be_equal and a == b) for a, b in zip(low.numbers, high.numbers, strict=True))


def _sure_count(whole: Type) -> int:
    """How many indices WGSL takes, whatever is overridden."""
    if isinstance(whole, Array) and whole.specialized is not None:
        return 1
    return _NO_BOUND if isinstance(whole, Array) and whole.length == UNSIZED else part_count(whole)
