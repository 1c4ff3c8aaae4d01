"""Gathers plain uniforms into one std140 block, since Vulkan has none outside a block.

The block takes the place of the first of them. An initial value becomes its member's `default`.
`split_opaque_members` must have run.

Before:
    loose @time: float = 1.0
    loose @tint: vec3
    %t = load @tint
After:
    block $gl_DefaultUniformBlock.1 layout_of $gl_DefaultUniformBlock {
      time: float at 0 = 1.0
      tint: vec3 at 16
    }
    uniform @0: $gl_DefaultUniformBlock.1
    %p = access @0, 1
    %t = load %p
"""

from __future__ import annotations

from typing import Final

from shadeloom.diagnostics import Report
from shadeloom.ir.module import Module, Variable
from shadeloom.passes.resources.moves import IntoBlock, Move, apply_moves
from shadeloom.passes.resources.numbers import NUMBER_LIMIT
from shadeloom.types.core import HAS_FOREIGN, Field, Space, Struct
from shadeloom.types.decorations import RELAXED, Decorations
from shadeloom.types.layouts import Layouts, Rule

DEFAULT_BLOCK_NAME: Final = "gl_DefaultUniformBlock"


def gather_loose_uniforms(module: Module, report: Report) -> None:
    uniforms = plain_uniforms(module)
    if not uniforms:
        return
    for uniform in uniforms:
        if uniform.pointee.contents & HAS_FOREIGN:
            report.unsupported("unsupported-type", uniform.pos, f"a uniform block cannot hold {uniform.pointee.name}")
            report.finish()
    first = uniforms[0]
    layout = Layouts().of(Struct(DEFAULT_BLOCK_NAME, [_member(uniform) for uniform in uniforms], True), Rule.STD140)
    if layout.size >= NUMBER_LIMIT:
        report.limit(first.pos, "the uniforms outside blocks take more than the limit of 4 GiB for one block")
    block = Variable("", Space.UNIFORM, layout.type, Decorations(), first.pos)
    moves: dict[Variable, Move] = {uniform: IntoBlock(block, index) for index, uniform in enumerate(uniforms)}
    apply_moves(module, moves, {first: [block]})
    _warn_of_initial_values([uniform for uniform in uniforms if uniform.initializer is not None], report)


def plain_uniforms(module: Module) -> list[Variable]:
    return [each for each in module.variables if each.space is Space.LOOSE and not each.pointee.contains_opaque]


def _member(uniform: Variable) -> Field:
    decorations = Decorations(uniform.decorations.flags & RELAXED)
    decorations.register = uniform.decorations.register
    decorations.subroutines = uniform.decorations.subroutines
    return Field(uniform.name, uniform.pointee, None, decorations, uniform.initializer)


def _warn_of_initial_values(uniforms: list[Variable], report: Report) -> None:
    if not uniforms:
        return
    more = f" and {len(uniforms) - 1} more" if len(uniforms) > 1 else ""
    message = f"this target has no initial values for uniforms, so the host must upload '{uniforms[0].name}'{more}"
    warning = report.warning("uniform-initializer", uniforms[0].pos, message)
    warning.hint(f"uniforms outside a block are now members of '{DEFAULT_BLOCK_NAME}'")
