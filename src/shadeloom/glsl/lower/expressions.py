"""Expressions as instructions. Operands and arguments are evaluated once, from left to right.

An assignment evaluates its target's indices, then its value, and only then reads the target, if it must.
"""

from __future__ import annotations

from typing import Final

from shadeloom.glsl.builtins.overload import IN, OUT, REFERENCE
from shadeloom.glsl.check.overloads import direction_of
from shadeloom.glsl.check.precisions import relaxed_flag
from shadeloom.glsl.lower.places import Place
from shadeloom.glsl.lower.state import FunctionLowering
from shadeloom.glsl.operations import emit_binary, emit_constructor
from shadeloom.glsl.precision import NO_PRECISION
from shadeloom.glsl.qualifiers import Storage
from shadeloom.glsl.tree import (
    Assign,
    Binary,
    BuiltinCall,
    Call,
    Chained,
    Conditional,
    Construct,
    Expr,
    Index,
    Literal,
    Logical,
    Member,
    Name,
    RuntimeLength,
    Selection,
    Sequence,
    Swizzle,
    Unary,
    variable_of,
)
from shadeloom.ir import ops
from shadeloom.ir.builder import Builder
from shadeloom.ir.module import Inst, Region
from shadeloom.types.constants import FALSE, TRUE, Constant, int_constant
from shadeloom.types.core import (
    BOOL,
    HAS_OPAQUE,
    HAS_RAY_QUERY,
    HAS_SPECIALIZED_LENGTH,
    I32,
    U32,
    VOID,
    Pointer,
    Reference,
    Space,
    Type,
    Value,
    pointer,
)
from shadeloom.types.decorations import COHERENT, MEMORY_MODEL_FLAGS, NONUNIFORM, VOLATILE

# How many operations may be evaluated needlessly to save a branch.
_SPECULATION_BUDGET: Final = 8

# Each argument that is lent is compared with all the others, so a call with more than this many lends none.
_MOST_LENT: Final = 32

_NOTHING: Final = Value(VOID)


def value_of(f: FunctionLowering, expr: Expr) -> Value:
    if isinstance(expr, Literal):
        return expr.value
    if isinstance(expr, Name):
        return _name(f, expr)
    if isinstance(expr, Binary) or isinstance(expr, Unary) or isinstance(expr, Logical):
        return _chain(f, expr)
    if isinstance(expr, Member) or isinstance(expr, Swizzle) or isinstance(expr, Index):
        return _selection(f, expr)
    if isinstance(expr, Assign):
        return _assign(f, expr)
    if isinstance(expr, BuiltinCall):
        return _builtin_call(f, expr)
    if isinstance(expr, Construct):
        args = [value_of(f, arg) for arg in expr.args]
        return emit_constructor(_at(f, expr), expr.type, args)
    if isinstance(expr, Call):
        return _call(f, expr)
    if isinstance(expr, Conditional):
        return _conditional(f, expr)
    if isinstance(expr, Sequence):
        for item in expr.items[:-1]:
            evaluate(f, item)
        return value_of(f, expr.items[-1])
    assert isinstance(expr, RuntimeLength)
    block = _place(f, expr.member.base).address(_at(f, expr))
    return f.b.convert(f.b.add(ops.ARRAY_LENGTH, U32, [block], (expr.member.index,)), I32)


def evaluate(f: FunctionLowering, expr: Expr) -> None:
    """For its effects alone. It need not have a value, as `blocks[i++];` has not."""
    if isinstance(expr, Selection):
        evaluate(f, expr.base)
        if isinstance(expr, Index):
            evaluate(f, expr.index)
    elif not isinstance(expr, Name):
        value_of(f, expr)
    elif expr.reference is not None:
        evaluate(f, expr.reference)


def _at(f: FunctionLowering, expr: Expr) -> Builder:
    """The builder, set to make the instructions of this very node."""
    b = f.b
    b.pos = expr.pos
    b.flags = relaxed_flag(expr.precision)
    return b


def _name(f: FunctionLowering, name: Name) -> Value:
    lowered = name.symbol.lowered
    assert lowered is not None
    if not isinstance(lowered.type, Pointer):
        return lowered
    b = _at(f, name)
    value = b.load(lowered)
    value.flags = b.flags
    return value


def _chain(f: FunctionLowering, last: Chained) -> Value:
    """A chain may be of any length, so it is walked in a loop."""
    first = last.first
    if not isinstance(first, Chained):
        return _link(f, last, value_of(f, first))
    links = [last]
    while isinstance(first, Chained):
        links.append(first)
        first = first.first
    value = value_of(f, first)
    while links:
        value = _link(f, links.pop(), value)
    return value


def _link(f: FunctionLowering, link: Chained, first: Value) -> Value:
    if isinstance(link, Binary):
        second = value_of(f, link.second)
        return emit_binary(_at(f, link), link.op, link.type, first, second)
    if isinstance(link, Logical):
        return _logical(f, link, first)
    assert isinstance(link, Unary)
    if link.op is not ops.COPY:
        return _at(f, link).emit(link.op, link.type, [first])
    if isinstance(first, Inst) and first.type.contains_opaque:
        first.flags |= NONUNIFORM
        return first
    copy = _at(f, link).add(ops.COPY, first.type, [first])
    copy.flags = NONUNIFORM
    return copy


def _logical(f: FunctionLowering, expr: Logical, left: Value) -> Value:
    if _budget_after(expr.second, _SPECULATION_BUDGET) >= 0:
        right = value_of(f, expr.second)
        return _at(f, expr).emit(expr.op, BOOL, [left, right])
    branch = _at(f, expr).control(ops.IF, [left], 2, BOOL)
    is_and = expr.op is ops.AND
    _yield_in(f, branch.regions[0 if is_and else 1], expr.second)
    _yield_in(f, branch.regions[1 if is_and else 0], Literal(FALSE if is_and else TRUE, expr.pos))
    return branch


def _conditional(f: FunctionLowering, expr: Conditional) -> Value:
    condition = value_of(f, expr.condition)
    budget = _budget_after(expr.if_false, _budget_after(expr.if_true, _SPECULATION_BUDGET))
    if expr.type.is_scalar_or_vector and budget >= 0:
        args = [condition, value_of(f, expr.if_true), value_of(f, expr.if_false)]
        return _at(f, expr).emit(ops.SELECT, expr.type, args)
    branch = _at(f, expr).control(ops.IF, [condition], 2, expr.type)
    _yield_in(f, branch.regions[0], expr.if_true)
    _yield_in(f, branch.regions[1], expr.if_false)
    return branch


def _yield_in(f: FunctionLowering, region: Region, expr: Expr) -> None:
    outer = f.enter(region)
    value = value_of(f, expr)
    if expr.type is not VOID:
        f.b.add(ops.YIELD, VOID, [value])
    f.leave(outer)


def _budget_after(expr: Expr, budget: int) -> int:
    """What is left after paying for an expression. Negative if it costs more, has effects, or might go wrong."""
    if budget < 0 or isinstance(expr, Literal):
        return budget
    if isinstance(expr, Name):
        storage = expr.symbol.storage
        return budget if storage is not Storage.BUFFER and storage is not Storage.SHARED else -1
    if isinstance(expr, Member) or isinstance(expr, Swizzle):
        return _budget_after(expr.base, budget - 1)
    if isinstance(expr, Unary):
        return _budget_after(expr.first, budget - 1)
    if isinstance(expr, Binary) or isinstance(expr, Logical):
        if expr.type.is_integer and (expr.op is ops.DIV or expr.op is ops.REM):
            return -1
        return _budget_after(expr.second, _budget_after(expr.first, budget - 1))
    return -1


def _has_place(expr: Expr) -> bool:
    """Whether an expression is, or is a part of, something in memory."""
    while isinstance(expr, Selection):
        if isinstance(expr, Swizzle) and expr.base.type.is_scalar:
            return False
        expr = expr.base
    if isinstance(expr, Name):
        lowered = expr.symbol.lowered
        return expr.reference is not None if lowered is None else isinstance(lowered.type, Pointer)
    return isinstance(expr, Literal) and not expr.type.is_scalar_or_vector


def _place(f: FunctionLowering, expr: Expr) -> Place:
    if isinstance(expr, Name):
        if expr.reference is not None:
            return Place(_dereference(f, expr.reference))
        assert expr.symbol.lowered is not None
        return Place(expr.symbol.lowered)
    if isinstance(expr, Literal):
        return Place(f.whole.table(expr))
    if isinstance(expr, Unary):  # `nonuniformEXT` around something opaque
        return _place(f, expr.first)
    assert isinstance(expr, Selection)
    place = _place(f, expr.base)
    if isinstance(expr, Member):
        place.indices.append(int_constant(expr.index))
    elif isinstance(expr, Index):
        place.index(f.b, value_of(f, expr.index))
    elif isinstance(expr, Swizzle) and not expr.base.type.is_scalar:
        place.swizzle(expr.components)
    return place


def _dereference(f: FunctionLowering, expr: Expr) -> Value:
    """A variable that holds a reference may ask for coherence in what is reached through it."""
    reference = value_of(f, expr)
    assert isinstance(reference.type, Reference)
    address = _at(f, expr).add(ops.DEREF, pointer(Space.PHYSICAL, reference.type.pointee), [reference])
    if isinstance(expr, Name):
        address.flags = expr.symbol.flags & (COHERENT | VOLATILE | MEMORY_MODEL_FLAGS)
    return address


def _selection(f: FunctionLowering, expr: Selection) -> Value:
    if _has_place(expr) or expr.type.contains_opaque:
        place = _place(f, expr)
        return place.load(_at(f, expr))
    whole = value_of(f, expr.base)
    if isinstance(expr, Member):
        return _at(f, expr).extract(whole, expr.index)
    if isinstance(expr, Swizzle):
        return _at(f, expr).swizzle(whole, expr.components)
    assert isinstance(expr, Index)
    index = value_of(f, expr.index)
    b = _at(f, expr)
    if whole.type.is_vector:
        return b.emit(ops.EXTRACT_DYNAMIC, expr.type, [whole, index])
    if (
        isinstance(index, Constant)
        and isinstance(expr.index, Literal)
        and not whole.type.contents & HAS_SPECIALIZED_LENGTH
    ):
        return b.extract(whole, index.integer)
    copy = b.var(whole.type)
    b.store(copy, whole)
    return b.load(b.access(copy, [index]))


def _assign(f: FunctionLowering, expr: Assign) -> Value:
    place = _place(f, expr.target)
    value = value_of(f, expr.value)
    b = _at(f, expr)
    if expr.op is None:
        place.store(b, value)
        return value
    old = place.load(b)
    b.flags = relaxed_flag(max(expr.precision, expr.value.precision))
    new = emit_binary(b, expr.op, expr.type, old, value)
    place.store(b, new)
    return old if expr.gives_old else new


class _Outputs:
    """The temporaries of a call's `out` and `inout` arguments, each to be copied to its place afterwards."""

    def __init__(self) -> None:
        self.copies: list[tuple[Inst, Place, Type]] = []

    def temporary(self, f: FunctionLowering, arg: Expr, type: Type, direction: int) -> Value:
        place = _place(f, arg)
        b = _at(f, arg)
        temporary = b.var(type)
        if direction != OUT:
            b.store(temporary, place.load(b))
        self.copies.append((temporary, place, arg.type))
        return temporary

    def copy_back(self, b: Builder) -> None:
        b.flags = 0
        for temporary, place, type in self.copies:
            value: Value = b.load(temporary)
            place.store(b, b.convert(value, type.scalar) if type.components else value)


def _builtin_call(f: FunctionLowering, call: BuiltinCall) -> Value:
    overload = call.overload
    outputs: _Outputs | None = None
    args: list[Value] = []
    for position, arg in enumerate(call.args):
        direction = overload.directions[position]
        if direction == IN:
            args.append(value_of(f, arg))
        elif direction == REFERENCE:
            args.append(_place(f, arg).address(_at(f, arg)))
        else:
            outputs = outputs or _Outputs()
            args.append(outputs.temporary(f, arg, overload.params[position], direction))
    b = _at(f, call)
    if overload.precision != NO_PRECISION:  # that is the result's, and the work may need more
        b.flags = 0
    result = overload.emit(b, args, f.stage)
    if outputs is not None:
        outputs.copy_back(b)
    return _NOTHING if result is None else result


def _call(f: FunctionLowering, call: Call) -> Value:
    outputs = _Outputs()
    args: list[Value] = []
    for position, parameter in enumerate(call.function.parameters):
        arg = call.args[position]
        direction = direction_of(parameter)
        if arg.type.contents & (HAS_OPAQUE | HAS_RAY_QUERY) or (direction != IN and _can_lend(call, position)):
            args.append(_place(f, arg).address(_at(f, arg)))
        elif direction == IN:
            args.append(value_of(f, arg))
        else:
            args.append(outputs.temporary(f, arg, parameter.type, direction))
    b = _at(f, call)
    result = b.add(ops.CALL, call.type, [f.whole.function(call.function, args), *args])
    result.flags = b.flags
    outputs.copy_back(b)
    return result


def _can_lend(call: Call, position: int) -> bool:
    """Whether passing a variable itself does the same as copying it in and out: nothing else can touch it."""
    arg = call.args[position]
    if not isinstance(arg, Name) or arg.type is not call.function.types[position] or len(call.args) > _MOST_LENT:
        return False
    lowered = arg.symbol.lowered
    if lowered is None or not isinstance(lowered.type, Pointer) or lowered.type.space is not Space.FUNCTION:
        return False
    for other, parameter in enumerate(call.function.parameters):
        if other > position and _budget_after(call.args[other], _SPECULATION_BUDGET) < 0:
            return False
        if other != position and direction_of(parameter) != IN and variable_of(call.args[other]) is arg.symbol:
            return False
    return True
