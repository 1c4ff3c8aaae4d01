"""Keeps an optimised function's promotable variables in SSA values while it is written, with OpPhi where paths meet.

The IR has no phis, so it leaves in variables what a loop carries or what branches choose. Here a store only notes the
id of its value, and a load gives that id. Each branch notes what the variables hold that its construct writes, and
each label compares what has arrived. A loop's header comes before its back edge, so it gets a phi for all of them.
Phis are put into the code last, and only those that something reads.
"""

from __future__ import annotations

from typing import Final, final

from shadeloom.ir import ops
from shadeloom.ir.builder import pointee_of
from shadeloom.ir.module import Function, Inst
from shadeloom.ir.pointers import root_of
from shadeloom.passes.optimize.locals import Locals, is_plain_use, path_of
from shadeloom.passes.optimize.mentions import is_unprinted
from shadeloom.spirv.tables import decorations, opcodes
from shadeloom.spirv.writer.code import Code
from shadeloom.spirv.writer.descriptors import mark_nonuniform
from shadeloom.types.constants import zero
from shadeloom.types.core import Kind, Value
from shadeloom.types.decorations import NONUNIFORM, RELAXED

_UNSET: Final = 0  # in place of an id; it is read as zero


@final
class _Join:
    """A label. `arrivals` has, by the block that branches there, what each variable then holds."""

    def __init__(self, variables: list[Inst]) -> None:
        self.variables = variables
        self.arrivals: dict[int, list[int]] = {}


@final
class _Phi:
    """For the variable at `index` in its join. It belongs before the word at `place`."""

    def __init__(self, join: _Join, index: int, place: int) -> None:
        self.join = join
        self.index = index
        self.place = place
        self.is_read = False


@final
class Phis:
    def __init__(self, code: Code, function: Function) -> None:
        self._code = code
        self._locals = Locals(function)
        self._held: dict[Inst, int] = {}
        self._joins: dict[int, _Join] = {}
        self._phis: dict[int, _Phi] = {}  # by id, in the order of the code

    def absorb(self, inst: Inst) -> bool:
        """Whether this dealt with the instruction, so that it is not to be written."""
        if inst.regions:
            return is_unprinted(inst)
        variable = inst if inst.op is ops.VAR else root_of(inst.args[0]) if is_plain_use(inst) else None
        if not isinstance(variable, Inst) or variable not in self._locals.promotable:
            return False
        if inst.op is ops.LOAD:
            inst.mark = self._load(variable, inst)
        elif inst.op is ops.STORE or inst.op is ops.STORE_SWIZZLE:
            self._held[variable] = self._stored(variable, inst)
        return True

    def expect(self, owner: Inst, labels: list[int]) -> None:
        """These labels belong to an `if`, loop, switch or block."""
        for label in labels:
            self._joins[label] = _Join(self._locals.written.get(owner, []))

    def branch(self, block: int, label: int) -> None:
        join = self._joins.get(label)
        if join is not None:
            join.arrivals[block] = [self._held.get(variable, _UNSET) for variable in join.variables]

    def arrive(self, label: int, is_header: bool) -> None:
        """Called just after the label is written."""
        join = self._joins.get(label)
        if join is None:
            return
        for index, variable in enumerate(join.variables):
            ids = {held[index] for held in join.arrivals.values()}
            if is_header or len(ids) > 1:
                id = self._held[variable] = self._code.binary.new_id()
                self._phis[id] = _Phi(join, index, len(self._code.words))
            else:
                self._held[variable] = ids.pop() if ids else _UNSET

    def finish(self) -> None:
        """Put the phis that are read into the function's words."""
        pending = [phi for phi in self._phis.values() if phi.is_read]
        while pending:
            phi = pending.pop()
            for held in phi.join.arrivals.values():
                source = self._phis.get(held[phi.index])
                if source is not None and not source.is_read:
                    source.is_read = True
                    pending.append(source)
        code = self._code
        words = code.words
        code.words = []
        start = 0
        for id, phi in self._phis.items():
            if phi.is_read:
                code.words.extend(words[start : phi.place])
                start = phi.place
                self._write(id, phi)
        code.words.extend(words[start:])

    def _write(self, id: int, phi: _Phi) -> None:
        code = self._code
        variable = phi.join.variables[phi.index]
        operands = [code.declarations.type_id(pointee_of(variable)), id]
        for block, held in phi.join.arrivals.items():
            operands.append(held[phi.index] or code.id(zero(pointee_of(variable))))
            operands.append(block)
        code.put(opcodes.PHI, operands)
        code.binary.name(id, variable.name)
        self._relax(id, variable)

    def _relax(self, id: int, variable: Inst) -> int:
        if variable.flags & RELAXED and pointee_of(variable).kind is not Kind.BOOL:
            self._code.binary.decorate(id, decorations.RELAXED_PRECISION)
        return id

    def _read(self, variable: Inst, address: Value) -> int:
        """What the variable, or this part of it, holds."""
        code = self._code
        id = self._held.get(variable, _UNSET) or code.id(zero(pointee_of(variable)))
        if id in self._phis:
            self._phis[id].is_read = True
        if address is variable:
            return id
        part = code.compute(opcodes.COMPOSITE_EXTRACT, pointee_of(address), [id, *path_of(address)])
        return self._relax(part, variable)

    def _load(self, variable: Inst, load: Inst) -> int:
        id = self._read(variable, load.args[0])
        if load.flags & NONUNIFORM:
            id = self._code.compute(opcodes.COPY_OBJECT, load.type, [id])
            mark_nonuniform(self._code.binary, id)
        return id

    def _stored(self, variable: Inst, store: Inst) -> int:
        """What the variable holds after a store."""
        code = self._code
        address = store.args[0]
        id = code.id(store.args[1])
        if store.op is ops.STORE_SWIZZLE:
            type = pointee_of(address)
            operands = [self._read(variable, address), id, *range(type.rows)]
            for place, component in enumerate(store.literals):
                operands[2 + component] = type.rows + place
            id = self._relax(code.compute(opcodes.VECTOR_SHUFFLE, type, operands), variable)
        if address is variable:
            return id
        operands = [id, self._read(variable, variable), *path_of(address)]
        return self._relax(code.compute(opcodes.COMPOSITE_INSERT, pointee_of(variable), operands), variable)
