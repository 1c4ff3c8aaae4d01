"""Divides a function into blocks, and finds the part that each plays, before anything is emitted.

Only blocks that can be reached count. Most that have several predecessors are declared: as a merge block, a continue
target or a case. SPIR-V also lets paths meet at an ordinary block, as when both arms of a selection branch to one block
before the merge. Such a *join* follows all else that its immediate dominator leads to.
"""

from __future__ import annotations

from typing import final

from shadeloom._native import i64
from shadeloom.spirv.binary import Instruction
from shadeloom.spirv.reader.context import Context, is_debug_information
from shadeloom.spirv.tables import opcodes


@final
class Block:
    """`end` is its terminator, and `header` the OpSelectionMerge or OpLoopMerge before that."""

    def __init__(self, label: Instruction) -> None:
        self.label = label
        self.end = label
        self.header: Instruction | None = None
        self.phis: list[Instruction] = []
        self.insts: list[Instruction] = []
        self.targets: list[Block] = []  # in the order of the terminator's operands
        self.predecessors: list[Block] = []  # each once
        self.merge: Block | None = None
        self.continue_target: Block | None = None  # only a loop's header has one
        self.joins: list[Block] = []  # in the order in which they can run
        self.is_declared = False
        self.is_reached = False
        self.is_emitted = False
        self.order: i64 = -1  # greater than that of each predecessor, back edges aside


@final
class Dominators:
    """The blocks of a function that can be reached, each after those that dominate it, and their tree.

    The lists go by `order`. An ancestor is a dominator further up, which makes a walk up the tree logarithmic.
    """

    def __init__(self, blocks: list[Block]) -> None:
        self.blocks = blocks
        self._parents = [0]
        self._ancestors = [0]
        self._depths = [0]

    def attach(self, block: Block) -> None:
        """Hang it in the tree, which has all earlier blocks."""
        ancestors, depths = self._ancestors, self._depths
        parent = -1
        ways_in = 0
        for predecessor in block.predecessors:
            if predecessor.order < block.order:
                parent = self._common(parent, predecessor.order) if ways_in else predecessor.order
                ways_in += 1
        far = ancestors[parent]
        is_even = depths[parent] - depths[far] == depths[far] - depths[ancestors[far]]
        self._parents.append(parent)
        ancestors.append(ancestors[far] if is_even else parent)
        depths.append(depths[parent] + 1)
        if ways_in > 1 and not block.is_declared:
            self.blocks[parent].joins.append(block)

    def dominates(self, first: int, second: int) -> bool:
        return self._up_to(second, self._depths[first]) == first

    def _up_to(self, order: int, depth: int) -> int:
        while self._depths[order] > depth:
            ancestor = self._ancestors[order]
            order = ancestor if self._depths[ancestor] >= depth else self._parents[order]
        return order

    def _common(self, first: int, second: int) -> int:
        first = self._up_to(first, self._depths[second])
        second = self._up_to(second, self._depths[first])
        while first != second:
            steps = self._parents if self._ancestors[first] == self._ancestors[second] else self._ancestors
            first, second = steps[first], steps[second]
        return first


def classify(context: Context, start: i64, stop: i64) -> Dominators:
    """Of the module's instructions from `start`, which should be a function's first label, to `stop`."""
    by_label = _divide(context, start, stop)
    blocks = _in_order(context, by_label, by_label[context.flat.instructions[start].result_id])
    for block in blocks:
        context.pos = block.end.pos
        for target in block.targets:
            if target is blocks[0] or (target.order <= block.order and not _is_loop_header(target)):
                context.fail(f"this branches back to %{target.label.result_id}, which is not the header of a loop")
            if not target.predecessors or target.predecessors[-1] is not block:
                target.predecessors.append(block)
        _declare(context, block, by_label)
    dominators = Dominators(blocks)
    for order in range(1, len(blocks)):
        dominators.attach(blocks[order])
    return dominators


def unlink(blocks: list[Block]) -> None:
    """Break their cycles, or all that they lead to would wait for the garbage collector."""
    for block in blocks:
        block.targets.clear()
        block.predecessors.clear()
        block.continue_target = None


def is_terminator(opcode: i64) -> bool:
    if opcode <= opcodes.UNREACHABLE:
        return opcode >= opcodes.BRANCH  # and between them switch, kill and the returns
    return opcode in (
        opcodes.TERMINATE_INVOCATION,
        opcodes.ABORT_KHR,
        opcodes.IGNORE_INTERSECTION_KHR,
        opcodes.TERMINATE_RAY_KHR,
        opcodes.EMIT_MESH_TASKS_EXT,
    )


def _divide(context: Context, start: i64, stop: i64) -> dict[int, Block]:
    insts = context.flat.instructions
    blocks: dict[int, Block] = {}
    block: Block | None = None
    for index in range(start, stop):
        inst = insts[index]
        if is_debug_information(inst):
            continue
        opcode = inst.opcode
        context.pos = inst.pos
        if (block is None) != (opcode == opcodes.LABEL):
            context.fail("each block starts with OpLabel, and ends with one branch or other terminator")
        if block is None:
            block = blocks[inst.result_id] = Block(inst)
        elif is_terminator(opcode):
            block.end = inst
            block = None
        elif block.header is not None:
            context.fail("a merge instruction must come just before the branch that ends its block")
        elif opcode == opcodes.SELECTION_MERGE or opcode == opcodes.LOOP_MERGE:
            block.header = inst
        elif opcode != opcodes.PHI:
            block.insts.append(inst)
        elif block.insts:
            context.fail("OpPhi must come first in its block")
        else:
            block.phis.append(inst)
    if block is not None:
        context.fail("the function ends in the middle of a block")
    return blocks


def _find(context: Context, blocks: dict[int, Block], label: int) -> Block:
    block = blocks.get(label)
    if block is None:
        context.wrong_id(label, "a block")
    return block


def _find_targets(context: Context, by_label: dict[int, Block], block: Block) -> None:
    end = block.end
    context.pos = end.pos
    if end.opcode == opcodes.BRANCH:
        block.targets.append(_find(context, by_label, end.word(0)))
    elif end.opcode == opcodes.BRANCH_CONDITIONAL:
        block.targets.append(_find(context, by_label, end.word(1)))
        block.targets.append(_find(context, by_label, end.word(2)))
    elif end.opcode == opcodes.SWITCH:
        step = 2 if end.number_type is None else end.number_type.word_count + 1
        for label in end.words[1::step]:
            block.targets.append(_find(context, by_label, label))


def _in_order(context: Context, by_label: dict[int, Block], first: Block) -> list[Block]:
    """The reverse of the order in which a depth-first walk leaves them."""
    left: list[Block] = []
    stack: list[Block | None] = [first]  # None stands over a block that is to be left
    while stack:
        block = stack.pop()
        if block is None:
            block = stack.pop()
            assert block is not None
            left.append(block)
        elif not block.is_reached:
            block.is_reached = True
            _find_targets(context, by_label, block)
            stack.append(block)
            stack.append(None)
            stack.extend(block.targets)
    left.reverse()
    for order, block in enumerate(left):
        block.order = order
    return left


def _is_loop_header(block: Block) -> bool:
    return block.header is not None and block.header.opcode == opcodes.LOOP_MERGE


def _declare(context: Context, block: Block, by_label: dict[int, Block]) -> None:
    header, opcode = block.header, block.end.opcode
    if opcode == opcodes.SWITCH:
        if header is None or _is_loop_header(block):
            context.fail("OpSwitch must follow OpSelectionMerge")
        for target in block.targets:
            target.is_declared = True
    if header is None:
        return
    context.pos = header.pos
    if not block.targets or (opcode == opcodes.BRANCH and not _is_loop_header(block)):
        context.fail(f"this cannot come before {block.end.row.name}")
    merge = block.merge = _find(context, by_label, header.word(0))
    merge.is_declared = True
    if _is_loop_header(block):
        target = block.continue_target = _find(context, by_label, header.word(1))
        target.is_declared = target.is_declared or target is not block
    if merge is block or merge is block.continue_target:
        context.fail("a merge block cannot be the header or the continue target too")
