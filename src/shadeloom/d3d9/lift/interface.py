"""Inputs and outputs: a `vec4` for each semantic, whatever its register and its mask.

Shaders read lanes that they did not declare, so all four are passed. In model 3 one register may hold several
semantics, whose lanes stay where they are.
"""

from __future__ import annotations

from typing import Final, final

from shadeloom.d3d9 import registers as rg
from shadeloom.d3d9.lift.bindings import VARYING_COUNT, VARYING_LOCATIONS
from shadeloom.d3d9.lift.lanes import (
    ZERO,
    Lane,
    clamp,
    compact,
    floats,
    gather,
    named,
    padded,
    select,
    spread,
)
from shadeloom.d3d9.lift.products import Products
from shadeloom.d3d9.rules import Survey
from shadeloom.d3d9.tokens import Instruction, Program, usage_of
from shadeloom.ir import ops
from shadeloom.ir.builder import Builder
from shadeloom.ir.module import EntryPoint, Variable
from shadeloom.types.core import BOOL, F32, Space, Type, vector
from shadeloom.types.decorations import CENTROID, UNSET, Decorations

_VEC4: Final = vector(F32, 4)
_ZEROS: Final = [ZERO] * 4
# What Direct3D 8 meant by each `v#` of a vertex shader, which had no `dcl`.
_OLD_ATTRIBUTES: Final = [
    *("POSITION0", "BLENDWEIGHT0", "BLENDINDICES0", "NORMAL0", "PSIZE0", "COLOR0", "COLOR1"),
    *[f"TEXCOORD{index}" for index in range(8)],
    "POSITION1",
]
_RASTERIZER_SEMANTICS: Final = ["POSITION0", "FOG0", "PSIZE0"]


@final
class Interface:
    """Fills the entry point's interface. Registers are given by their `registers.key`."""

    def __init__(
        self, program: Program, survey: Survey, entry: EntryPoint, prologue: Builder, products: Products
    ) -> None:
        self._profile = program.profile
        self._declarations = survey.declarations
        self._entry = entry
        self._prologue = prologue
        self._products = products
        self._inputs: dict[str, Variable] = {}
        self._varyings: list[Variable] = []
        for register, declarations in survey.declarations.items():
            if rg.kind_of(register) == rg.INPUT or rg.kind_of(register) == rg.TEXTURE:
                for declaration in declarations:
                    self._input(register, declaration)

    def declared(self, kind: int) -> list[int]:
        """The numbers of the registers that have a `dcl`."""
        return [rg.number_of(register) for register in self._declarations if rg.kind_of(register) == kind]

    def _semantic(self, register: int, declaration: Instruction | None) -> str:
        kind, number = rg.kind_of(register), rg.number_of(register)
        if declaration is not None and self._profile.has_usages(kind):
            usage, index = usage_of(declaration.words[0])
            return f"{usage.upper()}{index}"
        if kind == rg.RASTERIZER:
            return _RASTERIZER_SEMANTICS[number]
        if kind == rg.TEXTURE or kind == rg.OUTPUT:
            return f"TEXCOORD{number}"
        return _OLD_ATTRIBUTES[number] if kind == rg.INPUT and not self._profile.is_pixel else f"COLOR{number}"

    def _add(self, name: str, space: Space, type: Type, semantic: str, builtin: str) -> Variable:
        decorations = Decorations(0, builtin)
        decorations.semantic = semantic
        variable = Variable(name, space, type, decorations, self._prologue.pos)
        self._entry.interface.append(variable)
        return variable

    def _varying(self, space: Space, semantic: str) -> Variable:
        """Old GLSL matches the stages by name, so both sides have the same one."""
        variable = self._add(f"v_{semantic.lower()}", space, _VEC4, semantic, "")
        variable.decorations.location = VARYING_LOCATIONS.get(semantic, UNSET)
        self._varyings.append(variable)
        return variable

    # Inputs

    def _input(self, register: int, declaration: Instruction | None) -> Variable:
        semantic = self._semantic(register, declaration)
        variable = self._inputs.get(semantic)
        if variable is None:
            if self._profile.is_pixel:
                variable = self._varying(Space.INPUT, semantic)
            else:
                variable = self._add(f"a_{semantic.lower()}", Space.INPUT, _VEC4, semantic, "")
                variable.decorations.location = rg.number_of(register)
            self._inputs[semantic] = variable
        target = None if declaration is None else declaration.destination
        if target is not None and target.flags & rg.CENTROID and self._profile.is_pixel:
            variable.decorations.flags |= CENTROID
        return variable

    def lanes(self, register: int) -> list[Lane]:
        """Of an input. They are loaded in the prologue."""
        builder = self._prologue
        if rg.kind_of(register) == rg.FRAGMENT:
            return self._position() if rg.number_of(register) == 0 else self._face()
        declarations = self._declarations.get(register)
        if declarations is None:
            value = builder.load(self._input(register, None))
            is_color = self._profile.is_fixed_point and rg.kind_of(register) == rg.INPUT
            return spread(named(clamp(builder, value, 0.0, 1.0), "color") if is_color else value, 4)
        lanes = spread(builder.load(self._input(register, declarations[0])), 4)
        for declaration in declarations[1:]:
            other = builder.load(self._input(register, declaration))
            for lane in rg.LANES_OF_MASK[declaration.written_mask]:
                lanes[lane] = Lane(other, lane)
        return lanes

    def _position(self) -> list[Lane]:
        """Direct3D 9 has the centres of pixels at whole coordinates."""
        builder = self._prologue
        centre = builder.slice(builder.load(self._add("gl_FragCoord", Space.INPUT, _VEC4, "", "FragCoord")), 0, 2)
        return padded(named(builder.binary(ops.SUB, centre, floats(0.5, 2)), "pixel"), _ZEROS)

    def _face(self) -> list[Lane]:
        builder = self._prologue
        is_front = builder.load(self._add("gl_FrontFacing", Space.INPUT, BOOL, "", "FrontFacing"))
        return spread(named(select(builder, is_front, floats(1.0), floats(-1.0)), "face"), 4)

    # Outputs

    def store_outputs(self, builder: Builder, registers: dict[int, list[Lane]]) -> None:
        """End the shader, whose registers have these values."""
        if self._profile.is_pixel:
            self._store_pixel(builder, registers)
        else:
            outputs = self._vertex_outputs(builder, registers)
            position = self._add("gl_Position", Space.OUTPUT, _VEC4, "", "Position")
            builder.store(position, gather(builder, outputs.pop("POSITION0", _ZEROS)))
            for semantic, lanes in outputs.items():
                if semantic == "PSIZE0":
                    size = self._add("gl_PointSize", Space.OUTPUT, F32, "", "PointSize")
                    builder.store(size, compact(builder, lanes[:1]))
                else:
                    builder.store(self._varying(Space.OUTPUT, semantic), gather(builder, lanes))
        self._place_other_varyings()

    def _store_pixel(self, builder: Builder, registers: dict[int, list[Lane]]) -> None:
        for number in range(4):
            lanes = registers.get(rg.key(rg.COLOR, number))
            if number == 0 and self._profile.is_fixed_point:
                lanes = registers.get(rg.key(rg.TEMPORARY, 0), _ZEROS)
            if lanes is not None:
                color = self._add(f"out_color{number}", Space.OUTPUT, _VEC4, f"COLOR{number}", "")
                color.decorations.location = number
                builder.store(color, gather(builder, lanes))
        depth = registers.get(rg.key(rg.DEPTH, 0))
        if depth is not None:
            self._entry.modes["DepthReplacing"] = ()
            variable = self._add("gl_FragDepth", Space.OUTPUT, F32, "", "FragDepth")
            builder.store(variable, self._products.saturate(builder, compact(builder, depth[:1])))

    def _vertex_outputs(self, builder: Builder, registers: dict[int, list[Lane]]) -> dict[str, list[Lane]]:
        outputs: dict[str, list[Lane]] = {}
        for register, declarations in self._declarations.items():
            if rg.kind_of(register) == rg.OUTPUT:
                lanes = registers.get(register, _ZEROS)
                for declaration in declarations:
                    mask = declaration.written_mask if len(declarations) > 1 else rg.ALL_LANES
                    semantic = self._semantic(register, declaration)
                    outputs[semantic] = [lanes[lane] if mask >> lane & 1 else ZERO for lane in range(4)]
                    if semantic == "PSIZE0":
                        outputs[semantic] = lanes[rg.LANES_OF_MASK[declaration.written_mask][0] :]
        for register in sorted(registers) if self._profile.major < 3 else []:
            kind, lanes = rg.kind_of(register), registers[register]
            if kind == rg.VERTEX_COLOR:
                lanes = spread(self._products.saturate(builder, compact(builder, lanes)), 4)
            if rg.RASTERIZER <= kind <= rg.OUTPUT:
                outputs[self._semantic(register, None)] = lanes
        return outputs

    def _place_other_varyings(self) -> None:
        """Those with no fixed location take the highest that are free."""
        others = {each.decorations.semantic: each for each in self._varyings if each.decorations.location == UNSET}
        if others:
            taken = [each.decorations.location for each in self._varyings]
            choices = [*range(VARYING_COUNT - 1, -1, -1), *range(VARYING_COUNT, len(taken))]
            free = [location for location in choices if location not in taken]
            for position, semantic in enumerate(sorted(others)):
                others[semantic].decorations.location = free[position]
