"""Turns phis into variables.

Each predecessor stores its value before it branches, and the phi is a load at the top of its block. All loads are done
before any of the next stores, so phis that swap their values need no care. Nor does it matter which way the branch
then goes: a variable is read only just after an edge that has set it.
"""

from __future__ import annotations

from typing import final

from shadeloom.ir import ops
from shadeloom.ir.builder import pointee_of
from shadeloom.ir.module import Inst
from shadeloom.spirv.binary import Instruction
from shadeloom.spirv.reader.blocks import Block
from shadeloom.spirv.reader.body import Body
from shadeloom.spirv.reader.instructions import begin, define
from shadeloom.types.core import VOID, Space, pointer


@final
class Phis:
    """Declares the variables when it is made. A phi with one way in needs none."""

    def __init__(self, body: Body, blocks: list[Block]) -> None:
        self.body = body
        self._variables: dict[Instruction, Inst] = {}
        self._only_values: dict[Instruction, int] = {}
        self._outgoing: dict[Block, list[tuple[Instruction, int]]] = {}
        for block in blocks:
            if block.phis:
                predecessors = {each.label.result_id: each for each in block.predecessors}
                for phi in block.phis:
                    self._declare(phi, predecessors)

    def _declare(self, phi: Instruction, predecessors: dict[int, Block]) -> None:
        body = self.body
        begin(body, phi)
        words = phi.words
        incoming = {words[index + 1]: words[index] for index in range(2, len(words), 2)}
        if not predecessors or any(label not in incoming for label in predecessors):
            body.context.fail("a phi needs a value from each block that branches to its own")
        if len(predecessors) == 1:
            self._only_values[phi] = incoming[next(iter(predecessors))]
            return
        type = body.result_type(phi)
        if type.contains_opaque:
            body.context.refuse("this release cannot choose between images or samplers")
        variable = body.emit_or_fail(ops.VAR, pointer(Space.FUNCTION, type), [])
        assert isinstance(variable, Inst)
        variable.name = phi.name or "phi"
        self._variables[phi] = variable
        for label, predecessor in predecessors.items():
            self._outgoing.setdefault(predecessor, []).append((phi, incoming[label]))

    def enter(self, block: Block) -> None:
        body = self.body
        for phi in block.phis:
            foreign = begin(body, phi)
            variable = self._variables.get(phi)
            if variable is None:
                define(body, phi, body.any_value(self._only_values[phi]), foreign)
            else:
                loaded = body.add(ops.LOAD, pointee_of(variable), [variable])
                define(body, phi, loaded, foreign)
                loaded.name = ""

    def leave(self, block: Block) -> None:
        body = self.body
        outgoing = self._outgoing.get(block) if self._outgoing else None
        if outgoing is not None:
            for phi, id in outgoing:
                body.context.pos = body.builder.pos = phi.pos
                body.builder.flags = 0
                if id not in body.context.undefined:
                    body.emit_or_fail(ops.STORE, VOID, [self._variables[phi], body.value(id)])
