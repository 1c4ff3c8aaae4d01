"""GLSL's operators and constructors as IR, given operands that have been checked.

The builder folds, so the checker runs this same code to evaluate a constant expression.
"""

from __future__ import annotations

from shadeloom.ir import ops
from shadeloom.ir.builder import Builder
from shadeloom.ir.op import Op
from shadeloom.types.constants import constant
from shadeloom.types.core import BOOL, U64, Kind, Matrix, Specialized, Type, Value
from shadeloom.types.opaque import Texture


def emit_binary(b: Builder, op: Op, type: Type, left: Value, right: Value) -> Value:
    """EQ and NE compare whole values. MUL is linear algebra's. A scalar operand stands for every component."""
    if op is ops.EQ or op is ops.NE:
        return _compare_whole(b, op, left, right)
    if left.type.components == 1 and right.type.components == 1:
        return b.emit(op, type, [left, right])
    if not type.components:
        subject, other = (left, right) if left.type is type else (right, left)
        return (
            _offset_reference(b, op, subject, other)
            if type.kind is Kind.REFERENCE
            else b.emit(op, type, [subject, other])
        )
    if op is ops.MUL and type.kind is Kind.FLOAT:
        if right.type.components == 1:
            return b.emit(ops.SCALE, type, [left, right])
        if left.type.components == 1:
            return b.emit(ops.SCALE, type, [right, left])
        if left.type.is_matrix or right.type.is_matrix:
            return b.emit(ops.MATMUL, type, [left, right])
    return b.emit(op, type, [_spread(b, left, type), _spread(b, right, type)])


def _offset_reference(b: Builder, op: Op, reference: Value, byte_count: Value) -> Value:
    address = b.binary(op, b.emit(ops.BITCAST, U64, [reference]), byte_count)
    return b.emit(ops.BITCAST, reference.type, [address])


def _compare_whole(b: Builder, op: Op, left: Value, right: Value) -> Value:
    if left.type.is_scalar:
        return b.emit(op, BOOL, [left, right])
    if left.type.is_vector:
        each = b.compare(op, left, right)
        if not isinstance(each, Specialized):
            return b.emit(ops.ALL if op is ops.EQ else ops.ANY, BOOL, [each])
        whole = b.extract(each, 0)  # `all` and `any` would not stay specialisation constants
        for index in range(1, each.type.rows):
            whole = b.binary(ops.AND if op is ops.EQ else ops.OR, whole, b.extract(each, index))
        return whole
    same = b.emit(ops.SAME, BOOL, [left, right])
    return same if op is ops.EQ else b.unary(ops.NOT, same)


def _spread(b: Builder, value: Value, shape: Type) -> Value:
    if value.type.components != 1:
        return value
    column = b.splat(value, shape.rows)
    return b.emit(ops.CONSTRUCT, shape, [column] * shape.columns) if shape.is_matrix else column


def emit_constructor(b: Builder, type: Type, args: list[Value]) -> Value:
    first = args[0]
    if isinstance(type, Texture):
        return b.emit(ops.COMBINE, type, args)
    if not type.components:
        return b.emit(ops.CONSTRUCT, type, args)
    if not isinstance(type, Matrix):
        if len(args) == 1 and first.type.components == 1:
            return b.splat(b.convert(first, type.scalar), type.rows)
        return _Components(b, args).take(type)
    if len(args) == 1 and first.type.is_matrix:
        return _resize_matrix(b, type, first)
    if len(args) == 1 and first.type.is_scalar:
        diagonal = b.convert(first, type.scalar)
        columns = [_pad_column(b, type, index, [], diagonal) for index in range(type.columns)]
    else:
        components = _Components(b, args)
        columns = [components.take(type.column) for _ in range(type.columns)]
    return b.emit(ops.CONSTRUCT, type, columns)


def _resize_matrix(b: Builder, type: Matrix, source: Value) -> Value:
    """What the source lacks comes from the identity matrix."""
    if source.type.columns == type.columns and source.type.rows == type.rows:
        return b.convert(source, type.scalar)
    one = constant(type.scalar, 1)
    columns: list[Value] = []
    for index in range(type.columns):
        top: list[Value] = []
        if index < source.type.columns:
            kept = b.slice(b.extract(source, index), 0, min(type.rows, source.type.rows))
            top.append(b.convert(kept, type.scalar))
        columns.append(_pad_column(b, type, index, top, one))
    return b.emit(ops.CONSTRUCT, type, columns)


def _pad_column(b: Builder, type: Matrix, index: int, top: list[Value], diagonal: Value) -> Value:
    """Fill a column, below the vector that `top` may hold, with zeros and its share of the diagonal."""
    filled = top[0].type.rows if top else 0
    if filled == type.rows:
        return top[0]
    zero = constant(type.scalar, 0)
    rest = [diagonal if row == index else zero for row in range(filled, type.rows)]
    return b.emit(ops.CONSTRUCT, type.column, top + rest)


class _Components:
    """The components of a constructor's arguments, handed out in order and in as few pieces as possible."""

    def __init__(self, b: Builder, args: list[Value]) -> None:
        self.b = b
        self.args = args
        self.next_arg = 0
        self.used = 0  # components of that argument

    def take(self, type: Type) -> Value:
        """The next scalar or vector."""
        b = self.b
        pieces: list[Value] = []
        wanted = type.rows
        while wanted:
            arg = self.args[self.next_arg]
            rows = arg.type.rows
            column = b.extract(arg, self.used // rows) if arg.type.is_matrix else arg
            start = self.used % rows
            count = min(wanted, rows - start)
            pieces.append(b.convert(b.slice(column, start, count), type.scalar))
            wanted -= count
            self.used += count
            if self.used == arg.type.components:
                self.next_arg += 1
                self.used = 0
        return pieces[0] if len(pieces) == 1 else b.emit(ops.CONSTRUCT, type, pieces)
