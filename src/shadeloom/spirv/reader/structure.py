"""Emits the blocks of a function as nested regions, following the merge blocks that it declares.

A branch does one of three things. It goes to a block that only it leads to, whose code simply follows. It goes to where
running off the end of the region leads anyway, and needs nothing. Or it is an exit: each block that a construct around
it will emit later has an `_Exit`, which says how to get there. Where the IR has no instruction to leave, as for the
merge block of an `if` or the next case, a `block` is put around the code once it proves to be needed.

Any other branch would emit a block twice, and is an error. So every edge that is accepted goes where it went before.
"""

from __future__ import annotations

from typing import Final, NoReturn, final

from shadeloom.ir import ops
from shadeloom.ir.module import DONT_FLATTEN, DONT_UNROLL, FLATTEN, MAX_REGION_DEPTH, UNROLL, Inst, Region
from shadeloom.ir.op import Op
from shadeloom.spirv.binary import Instruction
from shadeloom.spirv.reader.blocks import Block
from shadeloom.spirv.reader.body import Body
from shadeloom.spirv.reader.instructions import begin, lift
from shadeloom.spirv.reader.loop_tests import find_test
from shadeloom.spirv.reader.phis import Phis
from shadeloom.spirv.tables import enums, opcodes
from shadeloom.types.constants import fit
from shadeloom.types.core import VOID, Value
from shadeloom.types.foreign import LOOP_CONTROL

# Rather than leave for where a region ends anyway, the rest of it goes into the other arm, but only this deep.
_TIDY_DEPTH: Final = 8
_UNROLL_BITS: Final = enums.LOOP_CONTROL_UNROLL | enums.LOOP_CONTROL_DONT_UNROLL


@final
class _Exit:
    """`op` on `target` leads to the block. With no `op`, only running off the end does.

    `level` counts the continuing regions around it, since no exit may leave one. `taken_to` is for the one exit that
    all cases of a switch share: it is the case that the current one falls into.
    """

    def __init__(self, op: Op | None, target: Inst | None, level: int) -> None:
        self.op = op
        self.target = target
        self.level = level
        self.taken_to: Block | None = None
        self.outer: _Exit | None = None  # of a construct further out that ends at the same block


@final
class Structurer:
    """In each method, `end` is the exit that running off the end of the current region takes."""

    def __init__(self, body: Body, blocks: list[Block]) -> None:
        self.body = body
        self.builder = body.builder
        self.context = body.context
        self.phis = Phis(body, blocks)
        self.exits: dict[Block, _Exit] = {}
        self.depth = 0
        self.continuing: list[tuple[Block, Region]] = []  # each with its loop's header

    def sequence(self, first: Block, end: _Exit | None) -> None:
        """Emit a block that is no exit from here, and all that follows it in the current region."""
        self._nest(1)
        block: Block | None = first
        while block is not None:
            if block.is_emitted:
                self._unstructured(block)
            block.is_emitted = True
            block = self._step(self._loop(block) if block.continue_target else self._block(block, end), end)
        self.depth -= 1

    def _nest(self, levels: int) -> None:
        self.depth += levels
        if self.depth > MAX_REGION_DEPTH + 1:
            self.context.report.limit(
                self.context.pos, f"control flow nests deeper than the limit of {MAX_REGION_DEPTH}"
            )

    def _unstructured(self, target: Block) -> NoReturn:
        self.context.fail(f"the control flow that leads to %{target.label.result_id} is not structured")

    def _step(self, target: Block | None, end: _Exit | None) -> Block | None:
        """Take the exit to the block if there is one. Else give the block, which is to be emitted here."""
        exit = None if target is None else self.exits.get(target)
        if target is None or exit is None:
            return target
        if exit.level != len(self.continuing) or (exit.taken_to is not None and exit.taken_to is not target):
            self._unstructured(target)
        exit.taken_to = target
        if exit is not end:
            if exit.op is None:
                self._unstructured(target)
            if exit.target is None:
                exit.target = Inst(ops.BLOCK, VOID, [], (), self.builder.pos)
            self.builder.exit(exit.op, exit.target)
        return None

    def _go(self, target: Block | None, end: _Exit | None) -> None:
        block = self._step(target, end)
        if block is not None:
            self.sequence(block, end)

    def _fill(self, region: Region, target: Block, end: _Exit | None) -> None:
        outside = self.builder.region
        self.builder.region = region
        self._go(target, end)
        self.builder.region = outside

    def _open(self, block: Block, op: Op | None, target: Inst | None) -> _Exit:
        exit = _Exit(op, target, len(self.continuing))
        exit.outer = self.exits.get(block)
        self.exits[block] = exit
        return exit

    def _close(self, block: Block | None) -> None:
        if block is not None:
            outer = self.exits.pop(block).outer
            if outer is not None:
                self.exits[block] = outer

    def _wrap(self, exit: _Exit, start: int) -> None:
        """If something has left by this exit, put its `block` around the region's instructions from `start` on."""
        if exit.target is not None:
            insts = self.builder.region.insts
            inner = Region()
            inner.insts = insts[start:]
            exit.target.regions = (inner,)
            del insts[start:]
            insts.append(exit.target)

    def _block(self, block: Block, end: _Exit | None) -> Block | None:
        """Emit the block and any selection that it heads. Gives where control goes next, if it goes on."""
        body = self.body
        body.enter(block)
        if block.continue_target is None:
            self.phis.enter(block)
        for inst in block.insts:
            lift(body, inst)
        self.phis.leave(block)
        begin(body, block.end)
        if block.end.opcode == opcodes.SWITCH:
            return self._switch(block)
        merge = None if block.continue_target else _reached_merge(block)
        if merge is None and not block.joins:
            return self._terminator(block, end)
        return self._followed_by(block, block.joins if merge is None else [*block.joins, merge])

    def _followed_by(self, block: Block, followers: list[Block]) -> Block:
        """Emit the terminator, and then each follower but the last, which this gives."""
        self._nest(len(followers) - 1)
        start = len(self.builder.region.insts)
        exits = [self._open(follower, ops.BREAK, None) for follower in followers]
        self._go(self._terminator(block, exits[0]), exits[0])
        for index, follower in enumerate(followers):
            self._wrap(exits[index], start)
            self._close(follower)
            if index + 1 < len(followers):
                self.sequence(follower, exits[index + 1])
        self.depth -= len(followers) - 1
        return followers[-1]

    def _terminator(self, block: Block, end: _Exit | None) -> Block | None:
        opcode = block.end.opcode
        if opcode == opcodes.BRANCH:
            return block.targets[0]
        if opcode == opcodes.BRANCH_CONDITIONAL:
            return self._conditional(block, end)
        if self.continuing:
            self.context.fail("a continue construct must lead back to the header of its loop")
        if opcode == opcodes.RETURN or opcode == opcodes.RETURN_VALUE:
            self._return(block.end)
        elif opcode == opcodes.KILL or opcode == opcodes.TERMINATE_INVOCATION:
            self.builder.add(ops.DISCARD, VOID, [])
        elif opcode == opcodes.UNREACHABLE:
            self.builder.add(ops.UNREACHABLE, VOID, [])
        else:
            from shadeloom.spirv.extended.lift import lift_or_carry

            lift_or_carry(self.body, block.end, ops.FOREIGN_END)
        return None

    def _return(self, inst: Instruction) -> None:
        function = self.body.function
        assert function is not None
        args = self.body.values_from(inst, 0)
        given = args[0].type if args else VOID
        if given is not function.type:
            self.context.fail(f"this function returns {function.type.name}, not {given.name}")
        self.builder.add(ops.RETURN, VOID, args)

    def _conditional(self, block: Block, end: _Exit | None) -> Block | None:
        if_true, if_false = block.targets
        condition = self.body.value(block.end.word(0))
        if if_true is if_false:
            return if_true
        if self._is_loop_end(if_true, if_false):
            self.body.emit_or_fail(ops.WHILE, VOID, [condition])
            return None
        if self._is_loop_end(if_false, if_true):
            self.body.emit_or_fail(ops.WHILE, VOID, [self.body.emit_or_fail(ops.NOT, condition.type, [condition])])
            return None
        branch = self._control(ops.IF, condition, block)
        branch.regions = (Region(), Region())
        if block.merge is None or block.continue_target is not None:
            # Without a merge block, one way is an exit and the other goes on in this region.
            for index in (0, 1):
                exit = self.exits.get(block.targets[index])
                if exit is not None and (exit is not end or (self.depth > _TIDY_DEPTH and exit.op is not None)):
                    self._fill(branch.regions[index], block.targets[index], None)
                    return block.targets[1 - index]
        self._fill(branch.regions[0], if_true, end)
        self.context.pos = block.end.pos
        self._fill(branch.regions[1], if_false, end)
        return None

    def _is_loop_end(self, again: Block, done: Block) -> bool:
        if not self.continuing:
            return False
        header, region = self.continuing[-1]
        return again is header and done is header.merge and self.builder.region is region

    def _control(self, op: Op, operand: Value, block: Block) -> Inst:
        inst = self.body.emit_or_fail(op, VOID, [operand])
        assert isinstance(inst, Inst)
        header = block.header
        if header is not None and header.opcode == opcodes.SELECTION_MERGE:
            inst.flags = FLATTEN if header.word(1) & enums.SELECTION_CONTROL_FLATTEN else 0
            inst.flags |= DONT_FLATTEN if header.word(1) & enums.SELECTION_CONTROL_DONT_FLATTEN else 0
        return inst

    def _loop(self, header: Block) -> Block | None:
        builder = self.builder
        outside = builder.region
        loop = self._loop_instruction(header)
        merge = _reached_merge(header)
        target = header.continue_target
        assert target is not None
        if merge is not None:
            self._open(merge, ops.BREAK, loop)
        end = self._open(target, ops.CONTINUE, loop)
        builder.region = loop.regions[0]
        self.body.enter(header)
        self.phis.enter(header)
        builder.region = loop.regions[1]
        self._go(self._block(header, end), end)
        self._close(target)
        if target.is_reached and target is not header:
            builder.region = loop.regions[2]
            self.continuing.append((header, builder.region))
            self.sequence(target, self._open(header, None, None))
            self.continuing.pop()
            self._close(header)
        self._close(merge)
        builder.region = outside
        find_test(loop)
        return merge

    def _loop_instruction(self, header: Block) -> Inst:
        declaration = header.header
        assert declaration is not None
        begin(self.body, declaration)
        loop = self.builder.control(ops.LOOP, [], 3)
        control = declaration.word(2)
        loop.flags = UNROLL if control & enums.LOOP_CONTROL_UNROLL else 0
        loop.flags |= DONT_UNROLL if control & enums.LOOP_CONTROL_DONT_UNROLL else 0
        if control & ~_UNROLL_BITS:
            loop.foreign = (self.context.item(LOOP_CONTROL, declaration, 2),)
        return loop

    def _switch(self, header: Block) -> Block | None:
        if header.joins:
            self._unstructured(header.joins[0])
        outside = self.builder.region
        switch = self._control(ops.SWITCH, self.body.value(header.end.word(0)), header)
        merge = _reached_merge(header)
        regions = self._cases(header, switch.args[0], merge)
        if merge is not None:
            self._open(merge, ops.BREAK, switch)
        next_case = _Exit(ops.BREAK, None, len(self.continuing))
        for case in regions:
            self.exits.setdefault(case, next_case)
        falls: dict[Block, Block] = {}
        for case, region in regions.items():
            self.builder.region = region
            self.context.pos = header.end.pos
            self._case(case, next_case)
            if next_case.taken_to is not None:
                falls[case] = next_case.taken_to
        for case in regions:
            if self.exits[case] is next_case:
                del self.exits[case]
        self._close(merge)
        self.builder.region = outside
        self.context.pos = header.end.pos
        switch.regions = tuple([regions[case] for case in self._in_falling_order(list(regions), falls)])
        _simplify(switch)
        return merge

    def _cases(self, header: Block, selector: Value, merge: Block | None) -> dict[Block, Region]:
        """An empty region for each target, with its labels. The default comes last unless it is a case too."""
        words = header.end.words
        default = header.targets[0]
        width = 2 if selector.type.bit_size == 64 else 1
        labels: dict[Block, list[int]] = {}
        for index in range(1, len(header.targets)):
            at = index * (width + 1) + 1 - width
            bits = words[at] | words[at + 1] << 32 if width == 2 else words[at]
            labels.setdefault(header.targets[index], []).append(int(fit(bits, selector.type)))
        labels.setdefault(default, [])
        if default is merge:
            del labels[default]
        regions: dict[Block, Region] = {}
        for case, values in labels.items():
            region = regions[case] = Region()
            region.labels = tuple(values)
            region.is_default = case is default
        return regions

    def _case(self, case: Block, next_case: _Exit) -> None:
        next_case.target = None
        next_case.taken_to = None
        if self.exits[case] is not next_case:
            self._step(case, None)
            return
        del self.exits[case]
        self.sequence(case, next_case)
        self._wrap(next_case, 0)
        self.exits[case] = next_case

    def _in_falling_order(self, cases: list[Block], falls: dict[Block, Block]) -> list[Block]:
        fallen_into = set(falls.values())
        if len(fallen_into) < len(falls):
            self.context.fail("two cases of this switch fall into the same one")
        ordered: list[Block] = []
        for case in cases:
            if case not in fallen_into:
                ordered.append(case)
                while ordered[-1] in falls:
                    ordered.append(falls[ordered[-1]])
        if len(ordered) < len(cases):
            self.context.fail("the cases of this switch fall into each other in a circle")
        return ordered


def _reached_merge(header: Block) -> Block | None:
    merge = header.merge
    return merge if merge is not None and merge.is_reached else None


def _simplify(switch: Inst) -> None:
    """A switch with only a default is how SPIR-V spells a `block`."""
    if len(switch.regions) == 1 and switch.regions[0].is_default and not switch.regions[0].labels:
        switch.op = ops.BLOCK
        switch.args = []
        region = switch.regions[0]
        region.is_default = False
        if region.insts and region.insts[-1].target is switch:
            region.insts.pop()
