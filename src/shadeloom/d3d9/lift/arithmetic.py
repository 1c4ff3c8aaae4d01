"""The instructions that calculate. Each gives a lane for each that it writes.

An operand whose lanes are all one is read as a scalar, and if every operand is, so is the result.
"""

from __future__ import annotations

from typing import Final

from shadeloom.d3d9 import opcodes as op
from shadeloom.d3d9 import registers as rg
from shadeloom.d3d9.lift.lanes import (
    ONE,
    ZERO,
    Lane,
    clamp,
    compact,
    floats,
    gather,
    is_saturated,
    named,
    select,
    spread,
)
from shadeloom.d3d9.lift.machine import XY, XYZ, Machine, W, X
from shadeloom.d3d9.tokens import Instruction, Operand
from shadeloom.ir import ops
from shadeloom.ir.builder import Builder
from shadeloom.ir.module import Inst
from shadeloom.ir.op import Op
from shadeloom.types.constants import Constant, round_float
from shadeloom.types.core import F32, I32, Value

# By the control field.
COMPARISONS: Final = {1: ops.GT, 2: ops.EQ, 3: ops.GE, 4: ops.LT, 5: ops.NE, 6: ops.LE}

_UNARY: Final = {op.FRC: ops.FRACT, op.SGN: ops.SIGN, op.ABS: ops.ABS, op.DSX: ops.DDX, op.DSY: ops.DDY}
_LARGEST_POWER: Final = round_float(127.9961, 32)  # of `lit`
# What to call a result.
_NAMES: Final = {
    **dict.fromkeys([op.ADD, op.MAD], "sum"),
    **dict.fromkeys([op.SLT, op.SGE, op.SETP], "holds"),
    **dict.fromkeys([op.CMP, op.CND], "chosen"),
    **dict.fromkeys([op.DP3, op.DP4, op.DP2ADD], "dotted"),
    **dict.fromkeys([op.EXP, op.EXPP, op.POW], "power"),
    **dict.fromkeys([op.LOG, op.LOGP], "logarithm"),
    **dict.fromkeys([op.DSX, op.DSY], "slope"),
    op.SUB: "difference",
    op.MUL: "product",
    op.MIN: "least",
    op.MAX: "greatest",
    op.LRP: "blend",
    op.FRC: "fraction",
    op.SGN: "signum",
    op.ABS: "magnitude",
    op.RCP: "reciprocal",
    op.RSQ: "inverse_root",
}


def calculate(machine: Machine, inst: Instruction) -> list[Lane]:
    number, family, mask = inst.opcode.number, inst.opcode.family, inst.written_mask
    places = rg.LANES_OF_MASK[mask]
    if family == op.VECTOR:
        lanes = _vector(machine, inst)
        return [lanes[place] for place in places]
    if number == op.MOV or number == op.MOVA:
        return _move(machine, inst, mask)
    if number == op.DP3 or number == op.DP4:
        return [_dot(machine, inst.sources[0], inst.sources[1], XYZ if number == op.DP3 else rg.ALL_LANES, 0)] * len(
            places
        )
    if number == op.MUL or number == op.MAD:
        moved = _product_as_move(machine, inst.sources, mask)
        if moved is not None:
            return moved
    value = _scalar(machine, inst) if family == op.SCALAR else _per_lane(machine, inst, mask)
    return spread(named(value, _NAMES[number]), len(places))


def apply(builder: Builder, operation: Op, a: Value, b: Value) -> Value:
    """Either operand may be a scalar."""
    size = max(a.type.components, b.type.components)
    return builder.binary(operation, builder.splat(a, size), builder.splat(b, size))


def _compare(builder: Builder, operation: Op, a: Value, b: Value) -> Value:
    size = max(a.type.components, b.type.components)
    return builder.compare(operation, builder.splat(a, size), builder.splat(b, size))


def _operand_of(value: Value, operation: Op) -> Value | None:
    return value.args[0] if isinstance(value, Inst) and value.op is operation else None


def _add(builder: Builder, a: Value, b: Value) -> Value:
    """Compilers spell a subtraction as the sum with a negative."""
    if isinstance(b, Constant) and all(number < 0.0 for number in b.numbers):
        return apply(builder, ops.SUB, a, builder.unary(ops.NEG, b))
    positive = _operand_of(b, ops.NEG)
    if positive is not None:
        return named(apply(builder, ops.SUB, a, positive), "difference")
    positive = _operand_of(a, ops.NEG)
    if positive is not None:
        return named(apply(builder, ops.SUB, b, positive), "difference")
    return apply(builder, ops.ADD, a, b)


def _is_same(a: Operand, b: Operand) -> bool:
    is_same_register = a.kind == b.kind and a.number == b.number and a.index is None and b.index is None
    return is_same_register and a.swizzle == b.swizzle and a.modifier == b.modifier


def _move(machine: Machine, inst: Instruction, mask: int) -> list[Lane]:
    assert inst.destination is not None
    if inst.destination.kind != rg.ADDRESS or machine.profile.is_pixel:
        return machine.read_lanes(inst.sources[0], mask)
    builder, value = machine.builder, machine.read(inst.sources[0], mask)
    if machine.profile.major == 1:
        value = builder.unary(ops.FLOOR, value)
    else:  # the conversion truncates, so a half goes away from zero
        value = builder.binary(ops.ADD, value, apply(builder, ops.MUL, builder.unary(ops.SIGN, value), floats(0.5)))
    return spread(named(builder.convert(value, I32), "index"), len(rg.LANES_OF_MASK[mask]))


def _product_as_move(machine: Machine, sources: list[Operand], mask: int) -> list[Lane] | None:
    """Compilers make `(p.xyz, 1)` as `p.xyzx * (1, 1, 1, 0) + (0, 0, 0, 1)`, which only picks lanes."""
    if sources[1].kind != rg.FLOAT or any(source.modifier != 0 for source in sources):
        return None
    factors = machine.pick(sources[1], mask)
    if any(factor.number != 0.0 and factor.number != 1.0 for factor in factors):
        return None
    values = machine.pick(sources[0], mask)
    addends = machine.pick(sources[2], mask) if len(sources) == 3 else [ZERO] * len(values)
    lanes: list[Lane] = []
    for position, factor in enumerate(factors):
        if factor.number == 1.0 and addends[position].number != 0.0:
            return None
        lanes.append(values[position] if factor.number == 1.0 else addends[position])
    return lanes


def _per_lane(machine: Machine, inst: Instruction, mask: int) -> Value:
    builder, number, sources = machine.builder, inst.opcode.number, inst.sources
    a = machine.read(sources[0], mask)
    if number in _UNARY:
        return builder.unary(_UNARY[number], a)
    b = a if _is_same(sources[0], sources[1]) else machine.read(sources[1], mask)
    if number == op.MUL:
        return machine.products.multiply(builder, a, b)
    if number == op.ADD:
        return _add(builder, a, b)
    if number == op.SUB or number == op.MIN or number == op.MAX:
        return apply(builder, ops.SUB if number == op.SUB else ops.MIN if number == op.MIN else ops.MAX, a, b)
    if number == op.SLT or number == op.SGE:
        return builder.convert(_compare(builder, ops.LT if number == op.SLT else ops.GE, a, b), F32)
    if number == op.SETP:
        return _compare(builder, COMPARISONS[inst.control], a, b)
    c = machine.read(sources[2], mask)
    if number == op.MAD:
        return _add(builder, machine.products.multiply(builder, a, b), c)
    if number == op.LRP:
        size = max(a.type.components, b.type.components, c.type.components)
        return machine.products.mix(builder, builder.splat(c, size), builder.splat(b, size), builder.splat(a, size))
    if number == op.CND:
        return select(builder, _compare(builder, ops.GT, a, floats(0.5)), b, c)
    positive = _operand_of(a, ops.NEG)
    if positive is not None:
        return select(builder, _compare(builder, ops.LE, positive, floats(0.0)), b, c)
    return select(builder, _compare(builder, ops.GE, a, floats(0.0)), b, c)


def _magnitude(builder: Builder, value: Value) -> Value:
    if isinstance(value, Inst):
        is_square = (value.op is ops.DOT or value.op is ops.MUL) and value.args[0] is value.args[1]
        if is_square or value.op is ops.ABS or is_saturated(value):
            return value
    return builder.unary(ops.ABS, value)


def _scalar(machine: Machine, inst: Instruction) -> Value:
    builder, number, sources = machine.builder, inst.opcode.number, inst.sources
    if number == op.DP2ADD:
        product = compact(builder, [_dot(machine, sources[0], sources[1], XY, 0)])
        addend = machine.read(sources[2], W)
        return product if isinstance(addend, Constant) and addend.numbers[0] == 0.0 else _add(builder, product, addend)
    a = machine.read(sources[0], W)
    if number == op.RCP:
        square = _operand_of(a, ops.INVERSE_SQRT)
        if square is not None:
            return named(builder.unary(ops.SQRT, square), "root")
        return builder.binary(ops.DIV, floats(1.0), a)
    if number == op.EXP or number == op.EXPP:
        return builder.unary(ops.EXP2, a)
    if number == op.POW:
        return machine.products.power(builder, _magnitude(builder, a), machine.read(sources[1], W))
    return builder.unary(ops.INVERSE_SQRT if number == op.RSQ else ops.LOG2, _magnitude(builder, a))


def _dot(machine: Machine, a: Operand, b: Operand, mask: int, row: int) -> Lane:
    """`row` is added to the register of `b`."""
    lane = _transformed(machine, a, b, mask, row)
    if lane is None and row == 0:
        lane = _transformed(machine, b, a, mask, 0)
    if lane is not None:
        return lane
    left = machine.read_vector(a, mask)
    right = left if row == 0 and _is_same(a, b) else machine.read_vector(b, mask, row)
    return Lane(named(machine.products.dot(machine.builder, left, right), "dotted"), 0)


def _transformed(machine: Machine, a: Operand, b: Operand, mask: int, row: int) -> Lane | None:
    """The dot product with a whole column of a matrix, as a lane of one product that the other columns share."""
    if b.kind != rg.FLOAT or b.index is not None or b.swizzle != rg.IN_ORDER or a.modifier != 0 or b.modifier != 0:
        return None
    register = rg.key(rg.FLOAT, b.number + row)
    machine.initial(register)
    column = machine.constants.columns.get(register)
    if column is None or column.matrix.type.rows != len(rg.LANES_OF_MASK[mask]):
        return None
    lanes = machine.pick(a, mask)
    key = (column.matrix, lanes[0], lanes[1], lanes[-2], lanes[-1])
    product = machine.transforms.get(key)
    if product is None:
        product = machine.products.transform(machine.builder, gather(machine.builder, lanes), column.matrix)
        machine.transforms[key] = named(product, "transformed")
    return Lane(product, column.index)


def _vector(machine: Machine, inst: Instruction) -> list[Lane]:
    """The lanes of the result from x on, whether or not they are written."""
    builder, number, sources = machine.builder, inst.opcode.number, inst.sources
    source = sources[0]
    if op.M4X4 <= number <= op.M3X2:
        width, rows = op.matrix_shape(number)
        return [_dot(machine, source, sources[1], (1 << width) - 1, row) for row in range(rows)]
    if number == op.NRM:
        return _normalize(machine, source, inst.written_mask)
    if number == op.CRS:
        product = builder.binary(ops.CROSS, machine.read_vector(source, XYZ), machine.read_vector(sources[1], XYZ))
        return spread(named(product, "crossed"), 3)
    if number == op.LIT:
        return _lighting(machine, source)
    if number == op.DST:
        a, b = machine.read_lanes(source, rg.ALL_LANES), machine.read_lanes(sources[1], rg.ALL_LANES)
        product = machine.products.multiply(builder, compact(builder, a[1:2]), compact(builder, b[1:2]))
        return [ONE, Lane(named(product, "product"), 0), a[2], b[3]]
    value = machine.read(source, W)
    if number == op.SINCOS:
        return [
            Lane(named(builder.unary(ops.COS, value), "cosine"), 0),
            Lane(named(builder.unary(ops.SIN, value), "sine"), 0),
        ]
    whole = builder.unary(ops.EXP2, builder.unary(ops.FLOOR, value))  # the `expp` of vs_1_1
    return [Lane(whole, 0), Lane(builder.unary(ops.FRACT, value), 0), Lane(builder.unary(ops.EXP2, value), 0), ONE]


def _normalize(machine: Machine, source: Operand, mask: int) -> list[Lane]:
    builder, products = machine.builder, machine.products
    direction = machine.read_vector(source, XYZ)
    if not mask & W:
        return spread(named(products.normalize(builder, direction), "direction"), 3)
    factor = builder.unary(ops.INVERSE_SQRT, products.dot(builder, direction, direction))
    return spread(named(products.multiply(builder, machine.read_vector(source, rg.ALL_LANES), factor), "direction"), 4)


def _lighting(machine: Machine, source: Operand) -> list[Lane]:
    builder, zero = machine.builder, floats(0.0)
    facing, highlight = machine.read(source, X), machine.read(source, X << 1)
    exponent = clamp(builder, machine.read(source, W), -_LARGEST_POWER, _LARGEST_POWER)
    is_lit = builder.binary(ops.AND, builder.compare(ops.GT, facing, zero), builder.compare(ops.GT, highlight, zero))
    specular = select(builder, is_lit, builder.binary(ops.POW, highlight, exponent), zero)
    diffuse = builder.binary(ops.MAX, facing, zero)
    return [ONE, Lane(named(diffuse, "diffuse"), 0), Lane(named(specular, "specular"), 0), ONE]
