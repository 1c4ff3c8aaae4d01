"""Finds a way to declare each block so that every member keeps its offset.

The ways, from the plainest: a layout rule as it is; a rule and explicit offsets; padding; an array of raw words.
"""

from __future__ import annotations

from typing import Final, final

from shadeloom.diagnostics import Report
from shadeloom.glsl.features import gate
from shadeloom.glsl.writer.stage_variables import is_block
from shadeloom.glsl.writer.target import Target
from shadeloom.ir import ops
from shadeloom.ir.builder import Builder, pointee_of
from shadeloom.ir.module import Inst, Module, Variable
from shadeloom.passes.by_parts import rules_by_parts
from shadeloom.passes.resources.moves import Move, apply_moves
from shadeloom.passes.rewrite import rewrite
from shadeloom.passes.search import OpSet, find_ops
from shadeloom.types.core import Array, Matrix, Space, Struct, Type, Value, without_arrays
from shadeloom.types.layouts import Layouts, Rule, round_up

_OFFSETS: Final = gate("440")
_SCALAR_LAYOUT: Final = gate("EXT_scalar_block_layout vulkan")
_MOVES: Final = OpSet([ops.LOAD, ops.STORE])
_BLOCKS: Final = {
    Space.UNIFORM: gate("140 300es ARB_uniform_buffer_object"),
    Space.PUSH_CONSTANT: gate(""),
    Space.STORAGE: gate("430 310es ARB_shader_storage_buffer_object"),
    Space.SHADER_RECORD: gate("EXT_ray_tracing"),
    Space.WORKGROUP: gate("EXT_shared_memory_block"),
}


@final
class BlockLayout:
    """The members that are `row_major`, and those that state their `offsets`, are given by index."""

    def __init__(self, rule: Rule) -> None:
        self.rule = rule
        self.row_major: set[int] = set()
        self.offsets: set[int] = set()


def load_blocks_by_members(module: Module) -> None:
    """Afterwards nothing loads or stores all of a block at once."""
    if any(_is_whole_block(inst.args[0]) for inst in find_ops(module, _MOVES)):
        for function in module.functions:
            rewrite(function, rules_by_parts(_is_whole_block))


def _is_whole_block(address: Value) -> bool:
    """Whether it points at a block that is not just a value."""
    block = pointee_of(address)
    root = address.args[0] if isinstance(address, Inst) and address.op is ops.ACCESS else address
    return (
        isinstance(block, Struct) and block.is_block and isinstance(root, Variable) and root.space is not Space.PRIVATE
    )


def lay_out_blocks(
    module: Module, report: Report, target: Target, referenced: list[Variable]
) -> dict[Variable, BlockLayout]:
    """`referenced` stand for the blocks behind references. Those, and shared ones, are not padded or made raw."""
    if not target.vulkan:
        _push_constants_as_uniforms(module)
    blocks = [variable for variable in module.variables if variable.space in _BLOCKS and is_block(variable)]
    if not blocks and not referenced:
        return {}
    for block in blocks:
        if not target.has(_BLOCKS[block.space]):
            target.need(_BLOCKS[block.space], block.pos, f"a {block.space} block")
    matcher = _Matcher(target)
    layouts = {block: matcher.layout(block) for block in blocks + referenced}
    awkward = [block for block in blocks if block.space is not Space.WORKGROUP and layouts[block] is None]
    if awkward:
        from shadeloom.passes.buffer_bools import store_bools_as_uints
        from shadeloom.passes.padding import pad_buffers
        from shadeloom.passes.padding_forms import STD140, STD430
        from shadeloom.passes.raw_buffers import Words, lower_raw_buffers

        store_bools_as_uints(module)
        pad_buffers(module, {block: STD140 if block.space is Space.UNIFORM else STD430 for block in awkward})
        lower_raw_buffers(module, [block for block in awkward if matcher.layout(block) is None], Words(report))
        layouts = {block: matcher.layout(block) for block in blocks + referenced}
    for block, layout in layouts.items():
        if layout is None and block.space in (Space.WORKGROUP, Space.PHYSICAL):
            target.refuse(block.pos, f"the layout of '{block.pointee.name or block.name}'")
    return {block: layout for block, layout in layouts.items() if layout is not None}


def _push_constants_as_uniforms(module: Module) -> None:
    for old in [variable for variable in module.variables if variable.space is Space.PUSH_CONSTANT]:
        new = Variable(old.name, Space.UNIFORM, old.pointee, old.decorations, old.pos)
        apply_moves(module, {old: _Replaced(new)}, {old: [new]})


@final
class _Replaced(Move):
    def __init__(self, variable: Variable) -> None:
        self._variable = variable

    def address(self, builder: Builder, indices: list[Value]) -> Value:
        return builder.access(self._variable, indices)


@final
class _Matcher:
    def __init__(self, target: Target) -> None:
        self._target = target
        self._layouts = Layouts()
        self._compared: dict[tuple[Type, Type], bool] = {}

    def layout(self, variable: Variable) -> BlockLayout | None:
        block = without_arrays(variable.pointee)
        assert isinstance(block, Struct)
        usual = [Rule.STD140] if variable.space is Space.UNIFORM else [Rule.STD430, Rule.STD140]
        layout = self._plainest(block, usual)
        if layout is None and self._target.vulkan:
            layout = self._plainest(block, [Rule.STD430, Rule.SCALAR])
            if layout is not None:
                self._target.take(_SCALAR_LAYOUT)
        return layout

    def _plainest(self, block: Struct, rules: list[Rule]) -> BlockLayout | None:
        """The first of those that state the fewest offsets."""
        best: BlockLayout | None = None
        for rule in rules:
            layout = self._under(block, rule) if best is None or best.offsets else None
            if layout is not None and (best is None or len(layout.offsets) < len(best.offsets)):
                best = layout
        return best

    def _under(self, block: Struct, rule: Rule) -> BlockLayout | None:
        layout = BlockLayout(rule)
        end = 0
        for index, field in enumerate(block.fields):
            member = self._layouts.of(field.type.plain, rule)
            if not self._is_same(field.type, member.type):
                member = self._layouts.of(field.type.plain, rule, row_major=True)
                layout.row_major.add(index)
            offset = field.offset or 0
            if not self._is_same(field.type, member.type) or offset < end or offset % member.alignment:
                return None
            if offset != round_up(end, member.alignment):
                layout.offsets.add(index)
            end = offset + member.size
        return layout if not layout.offsets or self._target.has(_OFFSETS) else None

    def _is_same(self, one: Type, other: Type) -> bool:
        """Of two layouts of one type."""
        if isinstance(one, Array) and isinstance(other, Array):
            return one.stride == other.stride and self._is_same(one.element, other.element)
        if not isinstance(one, Struct) or not isinstance(other, Struct):
            return one is other or not isinstance(one, Matrix)
        if (one, other) not in self._compared:
            pairs = zip(one.fields, other.fields, strict=True)
            self._compared[one, other] = all(a.offset == b.offset and self._is_same(a.type, b.type) for a, b in pairs)
        return self._compared[one, other]
