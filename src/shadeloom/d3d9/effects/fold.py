"""Folding a preshader into its shader, which then needs nothing but the effect's parameters.

The registers that the preshader fills become private variables, and the entry point first calls a function that sets
them. The parameters that it reads are a uniform block of their own, but for those that it borrows from the shader.

Before, on the host:
    rcp r0.x, c0.x
    mul c3.xy, r0.x, c1.xy
After:
    void preshader() { c3 = vec4(vec2(1.0 / ps_pre.size) * ps_pre.direction, 0.0, 0.0); }
"""

from __future__ import annotations

from collections.abc import Callable
from typing import Final

from shadeloom.d3d9 import registers as rg
from shadeloom.d3d9.effects import preshader as pre
from shadeloom.d3d9.effects.preshader import Instruction, Operand, Preshader
from shadeloom.d3d9.lift.bindings import BUMP_BLOCK, block_binding
from shadeloom.d3d9.lift.indexing import indexed_reader, shifted
from shadeloom.d3d9.lift.uniforms import UniformBlock
from shadeloom.d3d9.profiles import Profile
from shadeloom.ir import ops
from shadeloom.ir.builder import Builder
from shadeloom.ir.module import Function, Module, Region, Variable
from shadeloom.ir.op import Op
from shadeloom.types.constants import Constant, constant, int_constant, round_float, zero
from shadeloom.types.core import BOOL, F32, I32, VOID, Space, Struct, Value, array, vector
from shadeloom.types.decorations import Decorations

_VEC4: Final = vector(F32, 4)
_OUTPUT_TYPES: Final = {pre.FLOAT_OUTPUTS: _VEC4, pre.INT_OUTPUTS: vector(I32, 4), pre.BOOL_OUTPUTS: BOOL}
_ZERO_LANE: Final = (zero(F32), 0)

# One component of a scalar or vector.
_Lane = tuple[Value, int]


def _same(op: Op) -> Callable[..., Value]:
    return lambda b, *sources: b.emit(op, sources[0].type, list(sources))


def _choose(b: Builder, op: Op, left: Value, right: Value, if_true: Value, if_false: Value) -> Value:
    return b.emit(ops.SELECT, if_true.type, [b.compare(op, left, right), if_true, if_false])


_OPERATIONS: Final[dict[str, Callable[..., Value]]] = {
    "mov": lambda b, x: x,
    "neg": _same(ops.NEG),
    "rcp": lambda b, x: b.binary(ops.DIV, constant(x.type, 1), x),
    "frc": _same(ops.FRACT),
    "exp": _same(ops.EXP2),
    "log": lambda b, x: b.unary(
        ops.LOG2, _choose(b, ops.EQ, x, zero(x.type), constant(x.type, 1), b.unary(ops.ABS, x))
    ),
    "rsq": lambda b, x: b.unary(ops.INVERSE_SQRT, b.unary(ops.ABS, x)),
    "sin": _same(ops.SIN),
    "cos": _same(ops.COS),
    "asin": _same(ops.ASIN),
    "acos": _same(ops.ACOS),
    "atan": _same(ops.ATAN),
    "min": _same(ops.MIN),
    "max": _same(ops.MAX),
    "lt": lambda b, x, y: b.convert(b.compare(ops.LT, x, y), F32),
    "ge": lambda b, x, y: b.convert(b.compare(ops.GE, x, y), F32),
    "add": _same(ops.ADD),
    "mul": _same(ops.MUL),
    "atan2": _same(ops.ATAN2),
    "div": _same(ops.DIV),
    "cmp": lambda b, x, y, z: _choose(b, ops.GE, x, zero(x.type), y, z),
    pre.DOT: lambda b, x, y: b.binary(ops.MUL, x, y) if x.type.is_scalar else b.emit(ops.DOT, F32, [x, y]),
}


class Folding:
    """Make one before the shader is lifted, which takes `outputs` by `registers.key`. Then call `add_to`."""

    def __init__(self, preshader: Preshader, profile: Profile, pos: int) -> None:
        self._preshader = preshader
        self._function = Function("preshader", VOID, [], pos)
        self._b = Builder(self._function.body)
        self._b.pos = pos
        self._inputs = _input_block(preshader, profile)
        self._input_reader: Function | None = None
        self._literal_table: Variable | None = None
        self._lanes: dict[tuple[int, int], _Lane] = {
            (pre.LITERALS, offset): (constant(F32, number), 0) for offset, number in enumerate(preshader.literals)
        }
        self._borrowed: dict[int, tuple[UniformBlock, int]] = {}
        self.outputs: dict[int, Variable] = {}
        for table, number in preshader.outputs:
            kind = pre.OUTPUT_KINDS[table]
            name, type = f"{rg.PREFIXES[kind]}{number}", _OUTPUT_TYPES[table]
            self.outputs[rg.key(kind, number)] = Variable(name, Space.PRIVATE, type, Decorations(), pos)

    def borrow(self, block: UniformBlock, registers: dict[int, int]) -> None:
        """Read some input registers from other registers of the shader's own block."""
        self._borrowed = {own: (block, other) for own, other in registers.items()}

    def add_to(self, module: Module) -> None:
        for instruction in self._preshader.instructions:
            self._run(instruction)
        for table, number in self._preshader.outputs:
            self._store_output(table, number)
        tables = [self._inputs and self._inputs.variable, self._literal_table]
        module.variables += [*filter(None, tables), *self.outputs.values()]
        module.functions += filter(None, [self._input_reader, self._function])
        call = Builder(Region()).add(ops.CALL, VOID, [self._function])
        module.entry_points[0].function.body.insts.insert(0, call)

    def _run(self, instruction: Instruction) -> None:
        b, name = self._b, instruction.name
        width = max(source.width for source in instruction.sources)
        sources = [b.splat(self._read(source), width) for source in instruction.sources]
        if name == pre.DOT_OF_SINGLES:
            lanes, half = [(source, 0) for source in sources], len(sources) // 2
            name, sources = pre.DOT, [self._gather(lanes[:half]), self._gather(lanes[half:])]
        result, target = _OPERATIONS[name](b, *sources), instruction.destination
        for lane in range(target.width):
            self._lanes[target.table, target.offset + lane] = result, lane

    def _store_output(self, table: int, number: int) -> None:
        kind, type = pre.OUTPUT_KINDS[table], _OUTPUT_TYPES[table]
        value = self._read(Operand(table, 4 * number, type.components))
        if kind == rg.INTEGER:
            value = self._b.unary(ops.ROUND_EVEN, value)
        self._b.store(self.outputs[rg.key(kind, number)], self._b.convert(value, type.scalar))

    def _home(self, number: int) -> tuple[UniformBlock | None, int]:
        """The block that has an input register, and its number there."""
        return self._borrowed.get(number) or (self._inputs, number)

    def _read(self, operand: Operand) -> Value:
        offsets = range(operand.offset, operand.offset + operand.width)
        if operand.index is None and operand.table != pre.INPUTS:
            return self._gather([self._lanes.get((operand.table, offset), _ZERO_LANE) for offset in offsets])
        first, lane = divmod(operand.offset, 4)
        block, register = self._home(first)
        if operand.index is None and operand.width == 1 and block:
            return block.read_lane(self._b, register, lane)
        registers = {number: self._register(operand, number) for number in range(first, offsets[-1] // 4 + 1)}
        return self._gather([(registers[offset // 4], offset % 4) for offset in offsets])

    def _gather(self, lanes: list[_Lane]) -> Value:
        """A scalar or vector of these components, with one swizzle for each run that comes from one value."""
        runs: list[tuple[Value, list[int]]] = []
        for value, lane in lanes:
            if not runs or runs[-1][0] is not value:
                runs.append((value, []))
            runs[-1][1].append(lane)
        parts = [
            value if picked == list(range(value.type.components)) else self._b.swizzle(value, tuple(picked))
            for value, picked in runs
        ]
        return parts[0] if len(parts) == 1 else self._b.emit(ops.CONSTRUCT, vector(F32, len(lanes)), parts)

    def _register(self, operand: Operand, number: int) -> Value:
        """An input register, or the input or four literals that an index leads to. What does not exist is 0."""
        b = self._b
        if operand.index is None:
            block, register = self._home(number)
            return block.read(b, register) if block else zero(_VEC4)
        bounds = [constant(F32, -pre.MAX_REGISTERS), constant(F32, pre.MAX_REGISTERS)]
        steps = b.emit(ops.CLAMP, F32, [b.unary(ops.ROUND_EVEN, self._read(operand.index)), *bounds])
        index = shifted(b, b.convert(steps, I32), number)
        if operand.table == pre.LITERALS:
            return self._indexed_literals(index)
        if self._inputs is None:
            return zero(_VEC4)
        self._input_reader = self._input_reader or indexed_reader("preshader_input", self._inputs, {}, {})
        return b.add(ops.CALL, _VEC4, [self._input_reader, index])

    def _indexed_literals(self, index: Value) -> Value:
        """The table has a row of zeros at each end, to which a wild index is clamped."""
        b, literals = self._b, self._preshader.literals
        rows = -(-len(literals) // 4) + 2
        if self._literal_table is None:
            numbers = [0.0] * 4 + [round_float(number, 32) for number in literals] + [0.0] * 7
            items = [Constant(_VEC4, [*numbers[4 * row : 4 * row + 4]]) for row in range(rows)]
            self._literal_table = Variable("preshader_literals", Space.PRIVATE, array(_VEC4, rows), Decorations())
            self._literal_table.initializer = Constant(self._literal_table.pointee, [], items)
        row = b.emit(ops.CLAMP, I32, [shifted(b, index, 1), zero(I32), int_constant(rows - 1)])
        return b.load(b.access(self._literal_table, [row]))


def _input_block(preshader: Preshader, profile: Profile) -> UniformBlock | None:
    """It has the last binding of its stage, or the one after where the bump-map state of ps_1_x may need that."""
    names = ("PixelPreshader", "ps_pre") if profile.is_pixel else ("VertexPreshader", "vs_pre")
    binding = block_binding(profile.is_pixel, BUMP_BLOCK + (profile.is_pixel and profile.major == 1))
    block = UniformBlock(rg.FLOAT, preshader.inputs, *names, binding)
    if not block.members:
        return None
    members = block.variable.pointee
    assert isinstance(members, Struct)
    for member in members.fields:
        member.decorations.register = ""  # They are not the shader's registers, which is what reflection reports.
    return block
