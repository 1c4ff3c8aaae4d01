"""Samplers, and the instructions that use them.

In ps_1_x the destination's number names the sampler, and before ps_1_4 also the coordinates. Those profiles have no
`dcl`, since the texture that is bound decides how it is sampled. Their bump mapping reads render state, which becomes
a uniform block.
"""

from __future__ import annotations

from typing import Final, final

from shadeloom.d3d9 import constant_table as ctab
from shadeloom.d3d9 import opcodes as op
from shadeloom.d3d9 import registers as rg
from shadeloom.d3d9.constant_table import TableEntry
from shadeloom.d3d9.lift import bindings
from shadeloom.d3d9.lift.arithmetic import apply
from shadeloom.d3d9.lift.lanes import ONE, ZERO, Lane, clamp, compact, floats, gather, named, select, spread
from shadeloom.d3d9.lift.machine import XY, XYZ, Machine, W
from shadeloom.d3d9.rules import Survey
from shadeloom.d3d9.tokens import Instruction, Operand, sampler_shape
from shadeloom.ir import ops
from shadeloom.ir.builder import Builder
from shadeloom.ir.module import Module, Variable
from shadeloom.types.constants import int_constant
from shadeloom.types.core import F32, VOID, Field, Kind, Space, Struct, Value, matrix, vector
from shadeloom.types.layouts import Layouts, Rule
from shadeloom.types.opaque import Dim, Texture, texture

_VEC4: Final = vector(F32, 4)
_NAMED_DIMS: Final = {"2d": Dim.D2, "cube": Dim.CUBE, "3d": Dim.D3, "volume": Dim.D3}
_TABLE_DIMS: Final = {
    **dict.fromkeys([ctab.SAMPLER_1D, ctab.SAMPLER_2D], Dim.D2),
    **dict.fromkeys([ctab.SAMPLER_3D, ctab.TEXTURE_3D], Dim.D3),
    **dict.fromkeys([ctab.SAMPLER_CUBE, ctab.TEXTURE_CUBE], Dim.CUBE),
}
# The lanes of the source that are the coordinates.
_DEPENDENT_READS: Final = {op.TEXREG2AR: [3, 0], op.TEXREG2GB: [1, 2], op.TEXREG2RGB: [0, 1, 2]}
_BUMP_MEMBERS: Final = 3


@final
class Textures:
    def __init__(
        self, machine: Machine, survey: Survey, table: list[TableEntry], sampler_types: dict[int, str], module: Module
    ) -> None:
        self._machine = machine
        self._builder = machine.builder
        self._table = [entry for entry in table if entry.kind == rg.SAMPLER]
        self._sampler_types = sampler_types
        self._module = module
        self._samplers: dict[int, Variable] = {}
        self._rows: list[Lane] = []  # the results of a matrix product so far
        self._eye: list[Lane] = []  # and the w of each row's coordinates
        self._bump_stages = sorted(survey.bump_stages)
        self._bump_block: Variable | None = None
        for number in sorted(machine.interface.declared(rg.SAMPLER)):
            declaration = survey.declarations[rg.key(rg.SAMPLER, number)][0]
            shape = rg.SAMPLER_SHAPES.get(sampler_shape(declaration.words[0]))
            self._declare(number, None if shape is None else _NAMED_DIMS[shape], Dim.D2, declaration.pos)

    def _declare(self, number: int, dim: Dim | None, usual: Dim, pos: int) -> Variable:
        """Without a `dim`, the caller's choice counts, then the constant table, and then what is usual."""
        is_pixel = self._machine.profile.is_pixel
        name = f"{'ps' if is_pixel else 'vs'}_s{number}"
        for entry in self._table:
            if entry.first <= number < entry.first + entry.count:
                is_single = entry.count == 1 and entry.type.elements == 1
                name = entry.name if is_single else f"{entry.name}_{number - entry.first}"
                usual = _TABLE_DIMS.get(entry.type.base, usual)
        if dim is None:
            dim = _NAMED_DIMS[self._sampler_types[number]] if number in self._sampler_types else usual
        decorations = bindings.sampler_decorations(is_pixel, number)
        variable = Variable(name, Space.LOOSE, texture(Kind.SAMPLED_TEXTURE, dim, F32), decorations, pos)
        self._samplers[number] = variable
        self._module.variables.append(variable)
        return variable

    def run(self, inst: Instruction) -> list[Lane]:
        """A lane for each that the instruction writes, which may be none."""
        target, level = inst.destination, self._machine.profile.level
        assert target is not None
        if inst.opcode.number == op.TEXKILL:
            self._kill(inst, target)
            return []
        if level >= 20:
            lanes = self._load(inst)
        else:
            lanes = self._run_1_4(inst, target.number) if level == 14 else self._run_1_1(inst, target.number)
        return [lanes[place] for place in rg.LANES_OF_MASK[inst.written_mask]]

    def _kill(self, inst: Instruction, target: Operand) -> None:
        machine, builder = self._machine, self._builder
        register = rg.key(target.kind, target.number)
        mask = XYZ if machine.profile.is_fixed_point else target.mask
        tested = machine.initial(register)[:3] if machine.profile.level < 14 else machine.pick(target, mask)
        value = compact(builder, tested)
        is_below = builder.compare(ops.LT, value, floats(0.0, value.type.components))
        if inst.predicate is not None:
            is_below = apply(builder, ops.AND, is_below, machine.read(inst.predicate, mask))
        if is_below.type.components > 1:
            is_below = builder.emit(ops.ANY, is_below.type.scalar, [is_below])
        inner = Builder(builder.control(ops.IF, [is_below], 2).regions[0])
        inner.pos = builder.pos
        inner.add(ops.DISCARD, VOID, [])

    def _sample(self, sampler: Variable, coordinate: Value, kind: int, operands: list[Value]) -> list[Lane]:
        args: list[Value] = [self._builder.load(sampler), coordinate]
        return spread(named(self._builder.add(ops.SAMPLE, _VEC4, args + operands, (kind,)), "texel"), 4)

    def _load(self, inst: Instruction) -> list[Lane]:
        machine, sources, number = self._machine, inst.sources, inst.opcode.number
        sampler = self._samplers[sources[1].number]
        mask = XY if _axes(sampler) == 2 else XYZ
        coordinate = machine.read_vector(sources[0], mask)
        kind = 0
        operands: list[Value] = []
        if number == op.TEXLDD:
            kind, operands = ops.WITH_GRADIENTS, [machine.read_vector(source, mask) for source in sources[2:]]
        elif number == op.TEXLDL or inst.control == op.BIASED:
            kind, operands = ops.WITH_LOD if number == op.TEXLDL else ops.WITH_BIAS, [machine.read(sources[0], W)]
        elif inst.control == op.PROJECTED:
            coordinate = apply(self._builder, ops.DIV, coordinate, machine.read(sources[0], W))
        texel = self._sample(sampler, coordinate, kind, operands)
        return [texel[sources[1].swizzle >> 2 * lane & 3] for lane in range(4)]

    # ps_1_x

    def _sample_stage(self, stage: int, coordinate: list[Lane], usual: Dim = Dim.D2) -> list[Lane]:
        sampler = self._samplers.get(stage) or self._declare(stage, None, usual, self._builder.pos)
        lanes = [*coordinate, ZERO, ZERO][: _axes(sampler)]
        return self._sample(sampler, gather(self._builder, lanes), 0, [])

    def _run_1_4(self, inst: Instruction, stage: int) -> list[Lane]:
        machine, builder, number = self._machine, self._builder, inst.opcode.number
        if number == op.TEXDEPTH:
            held = machine.held(rg.key(rg.TEMPORARY, stage))
            return self._set_depth(held[0], held[1])
        source = inst.sources[0]
        if number == op.BEM:
            return self._bump(stage, machine.read_vector(source, XY), machine.read_vector(inst.sources[1], XY))
        if source.modifier == rg.DIVIDE_Z or source.modifier == rg.DIVIDE_W:
            lanes = machine.pick(source, rg.ALL_LANES)
            divisor = compact(builder, [lanes[2 if source.modifier == rg.DIVIDE_Z else 3]])
            lanes = (
                spread(named(apply(builder, ops.DIV, gather(builder, lanes[:2]), divisor), "projected"), 2) + lanes[2:]
            )
        else:
            lanes = machine.read_lanes(source, rg.ALL_LANES)
        return lanes if number == op.TEXCOORD else self._sample_stage(stage, lanes)

    def _run_1_1(self, inst: Instruction, stage: int) -> list[Lane]:
        machine, builder, number = self._machine, self._builder, inst.opcode.number
        if number in _DEPENDENT_READS:
            lanes = machine.read_lanes(inst.sources[0], rg.ALL_LANES)
            return self._sample_stage(stage, [lanes[place] for place in _DEPENDENT_READS[number]])
        coordinate = machine.initial(rg.key(rg.TEXTURE, stage))
        if number == op.TEX:
            return self._sample_stage(stage, coordinate)
        if number == op.TEXCOORD:
            return [*spread(named(clamp(builder, gather(builder, coordinate[:3]), 0.0, 1.0), "coordinate"), 3), ONE]
        if number == op.TEXBEM or number == op.TEXBEML:
            return self._sample_bumped(inst, stage, coordinate)
        operands = [gather(builder, coordinate[:3]), machine.read_vector(inst.sources[0], XYZ)]
        product = Lane(named(builder.emit(ops.DOT, F32, operands), "dotted"), 0)
        if number == op.TEXDP3:
            return [product] * 4
        if number == op.TEXDP3TEX:
            return self._sample_stage(stage, [product])
        self._rows.append(product)
        self._eye.append(coordinate[3])
        return [] if number == op.TEXM3X2PAD or number == op.TEXM3X3PAD else self._finish_matrix(inst, stage)

    def _finish_matrix(self, inst: Instruction, stage: int) -> list[Lane]:
        builder, number, rows, eye = self._builder, inst.opcode.number, self._rows, self._eye
        self._rows, self._eye = [], []
        if number == op.TEXM3X2DEPTH:
            return self._set_depth(rows[0], rows[1])
        if number == op.TEXM3X3:
            return [*rows, ONE]
        if number == op.TEXM3X3SPEC:
            eye = self._machine.read_lanes(inst.sources[1], XYZ)
        if number == op.TEXM3X3SPEC or number == op.TEXM3X3VSPEC:
            rows = spread(
                _reflect(builder, named(gather(builder, rows), "normal"), named(gather(builder, eye), "eye")), 3
            )
        return self._sample_stage(stage, rows, Dim.D2 if number == op.TEXM3X2TEX else Dim.CUBE)

    def _set_depth(self, z: Lane, w: Lane) -> list[Lane]:
        builder = self._builder
        divisor = compact(builder, [w])
        quotient = builder.binary(ops.DIV, compact(builder, [z]), divisor)
        depth = select(builder, builder.compare(ops.EQ, divisor, floats(0.0)), floats(1.0), quotient)
        self._machine.registers[rg.key(rg.DEPTH, 0)] = spread(named(depth, "depth"), 4)
        return []

    def _sample_bumped(self, inst: Instruction, stage: int, coordinate: list[Lane]) -> list[Lane]:
        machine, builder = self._machine, self._builder
        moved = self._bump(stage, gather(builder, coordinate[:2]), machine.read_vector(inst.sources[0], XY))
        texel = self._sample_stage(stage, [*moved, coordinate[2]])
        if inst.opcode.number == op.TEXBEM:
            return texel
        scaled = builder.binary(ops.MUL, machine.read(inst.sources[0], XYZ - XY), self._bump_state(stage, 1))
        luminance = builder.binary(ops.ADD, scaled, self._bump_state(stage, 2))
        return spread(named(builder.emit(ops.SCALE, _VEC4, [texel[0].value, luminance]), "lit_texel"), 4)

    def _bump(self, stage: int, coordinate: Value, offset: Value) -> list[Lane]:
        builder = self._builder
        turned = builder.add(ops.MATMUL, offset.type, [self._bump_state(stage, 0), offset])
        return spread(named(builder.binary(ops.ADD, coordinate, turned), "bumped"), 2)

    def _bump_state(self, stage: int, member: int) -> Value:
        """A stage's matrix, scale or offset. Column i of the matrix is (Mi0, Mi1)."""
        if self._bump_block is None:
            fields: list[Field] = []
            for each in self._bump_stages:
                fields.append(Field(f"matrix{each}", matrix(F32, 2, 2)))
                fields += [Field(f"luminance_scale{each}", F32), Field(f"luminance_offset{each}", F32)]
            type = Layouts().of(Struct("BumpState", fields, True), Rule.STD140).type
            decorations = bindings.block_decorations(bindings.block_binding(True, bindings.BUMP_BLOCK))
            self._bump_block = Variable("bump", Space.UNIFORM, type, decorations, self._builder.pos)
            self._module.variables.append(self._bump_block)
        index = int_constant(self._bump_stages.index(stage) * _BUMP_MEMBERS + member)
        return self._builder.load(self._builder.access(self._bump_block, [index]))


def _axes(sampler: Variable) -> int:
    type = sampler.pointee
    assert isinstance(type, Texture)
    return type.axes


def _reflect(builder: Builder, normal: Value, eye: Value) -> Value:
    """The normal need not have a length of 1."""
    ratio = builder.binary(
        ops.DIV, builder.emit(ops.DOT, F32, [normal, eye]), builder.emit(ops.DOT, F32, [normal, normal])
    )
    twice = builder.emit(ops.SCALE, normal.type, [normal, builder.binary(ops.MUL, floats(2.0), ratio)])
    return named(builder.binary(ops.SUB, twice, eye), "reflected")
