"""Gives each texture and image a shape that WGSL has, and fits coordinates and sizes to it.

    source                                          WGSL
    1D, if arrayed, compared or used with levels    2D, one texel high
    cube image, or an array of them                 2D array with six layers to a cube
    subpass input                                   2D texture, read at the fragment's position
    external                                        2D

No parameter may point at any of these.
"""

from __future__ import annotations

from typing import Final, final

from shadeloom.diagnostics import Report
from shadeloom.ir import ops
from shadeloom.ir.builder import Builder
from shadeloom.ir.module import Inst, Module, Variable
from shadeloom.ir.op import Op
from shadeloom.ir.walk import instructions
from shadeloom.passes.depth_textures import origin_of_handle
from shadeloom.passes.projection import divide_projective
from shadeloom.passes.rewrite import Rule, rewrite
from shadeloom.passes.stage_io import builtin_variable
from shadeloom.types.constants import constant, int_constant
from shadeloom.types.core import F32, I32, Kind, Pointer, Space, Type, Value, pointer, vector, without_arrays
from shadeloom.types.opaque import Dim, Texture, texture
from shadeloom.wgsl.lookups import Options, is_zero

_NOT_FOR_1D: Final = ops.WITH_BIAS | ops.WITH_GRADIENTS | ops.WITH_OFFSET
_FACES: Final = 6


def may_be_reshaped(type: Type) -> bool:
    """Whether it points at something whose type in WGSL depends on the variable: so does an image's access mode."""
    element = without_arrays(type.pointee) if isinstance(type, Pointer) else type
    return isinstance(element, Texture) and (element.kind is Kind.IMAGE or element.dim in (Dim.D1, Dim.EXTERNAL))


def reshape_textures(module: Module, report: Report) -> None:
    code = [inst for function in module.functions for inst in instructions(function.body)]
    beyond_1d = {origin_of_handle(inst) for inst in code if _is_beyond_1d(inst)}
    old: dict[Value, Texture] = {}
    for variable in module.variables:
        type = variable.pointee
        if isinstance(type, Texture) and (new := _reshaped(type, variable in beyond_1d)) is not type:
            old[variable] = type
            variable.type = pointer(Space.LOOSE, new)
            message = f"WebGPU has no such {type.name}, so '{variable.name}' must be bound as a {new.name}"
            report.warning("texture-shape", variable.pos, message)
    if old:
        rules = _Reshaper(module, old).rules()
        for function in module.functions:
            rewrite(function, rules)


def _is_beyond_1d(inst: Inst) -> bool:
    """Whether it is a lookup that WGSL's 1D textures cannot serve: they have one level, and take few options."""
    if inst.op is ops.SAMPLE or inst.op is ops.FETCH:
        if inst.op is ops.SAMPLE and inst.literals[0] & _NOT_FOR_1D:
            return True
        return not all(is_zero(level) for level in Options(inst).values(ops.WITH_LOD))
    if inst.op is ops.QUERY_SIZE:
        return not all(is_zero(level) for level in inst.args[1:])
    return inst.op is ops.QUERY_LEVELS


def _reshaped(type: Texture, needs_2d: bool) -> Texture:
    if type.is_subpass:
        return texture(Kind.TEXTURE, Dim.MULTISAMPLE if type.multisampled else Dim.D2, type.result)
    if type.dim is Dim.CUBE and type.kind is Kind.IMAGE:
        return texture(Kind.IMAGE, Dim.D2, type.result, True, False, type.format)
    if type.dim is Dim.EXTERNAL or (type.dim is Dim.D1 and (type.arrayed or type.shadow or needs_2d)):
        return texture(type.kind, Dim.D2, type.result, type.arrayed, type.shadow, type.format)
    return type


@final
class _Reshaper:
    def __init__(self, module: Module, old: dict[Value, Texture]) -> None:
        self.module = module
        self.old = old

    def rules(self) -> dict[Op, Rule]:
        rules: dict[Op, Rule] = dict.fromkeys((ops.LOAD, ops.COPY, ops.COMBINE), self._retype)
        rules |= dict.fromkeys((ops.SAMPLE, ops.FETCH, ops.IMAGE_LOAD, ops.IMAGE_STORE), self._lookup)
        rules[ops.QUERY_SIZE] = self._size
        return rules

    def _retype(self, builder: Builder, inst: Inst) -> Value | None:
        root = origin_of_handle(inst) if isinstance(inst.type, Texture) else None
        if isinstance(root, Variable) and root in self.old:
            new = root.pointee
            assert isinstance(new, Texture)
            inst.type = new.with_sampler(new.shadow) if inst.op is ops.COMBINE else new
        return None

    def _lookup(self, builder: Builder, inst: Inst) -> Value | None:
        old = self.old.get(origin_of_handle(inst))
        if old is not None and old.is_subpass:
            center = builder.load(builtin_variable(self.module, Space.INPUT, "FragCoord", vector(F32, 4)))
            inst.op = ops.FETCH
            inst.args[1] = builder.convert(builder.slice(center, 0, 2), I32)
        elif old is not None and old.dim is Dim.D1:
            divide_projective(builder, inst)
            inst.args[1] = _with_row(builder, inst.args[1], 0.5 if inst.op is ops.SAMPLE else 0)
            for position in Options(inst).positions(ops.WITH_GRADIENTS | ops.WITH_OFFSET):
                inst.args[position] = _with_row(builder, inst.args[position], 0)
        return None

    def _size(self, builder: Builder, inst: Inst) -> Value | None:
        old = self.old.get(origin_of_handle(inst))
        new = inst.args[0].type
        if old is None or old.dim is Dim.EXTERNAL:
            return None
        assert isinstance(new, Texture)
        size = builder.add(ops.QUERY_SIZE, vector(I32, new.size_count), inst.args)
        if old.dim is Dim.D1:
            return builder.swizzle(size, (0, 2) if old.arrayed else (0,))
        if not old.arrayed:
            return builder.slice(size, 0, 2)
        cubes = builder.binary(ops.DIV, builder.extract(size, 2), int_constant(_FACES))
        return builder.emit(ops.CONSTRUCT, inst.type, [builder.slice(size, 0, 2), cubes])


def _with_row(builder: Builder, value: Value, row: float) -> Value:
    """The value with `row` as its second component."""
    scalar = value.type.scalar
    parts = [builder.slice(value, 0, 1), constant(scalar, row)]
    if value.type.is_vector:
        parts.append(builder.extract(value, 1))
    return builder.emit(ops.CONSTRUCT, vector(scalar, len(parts)), parts)
