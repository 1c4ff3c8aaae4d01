"""Shares the loads of memory that is not promoted, for as long as nothing can have changed it.

Each piece of memory has a version, which a store renews. All storage buffers are one piece, since any two may be bound
to the same bytes. Whatever else has effects renews everything: a call, an atomic, a barrier or a foreign instruction.
So does the start of a loop. What other invocations may write meanwhile is loaded every time.

Before:
    %a = load %p
    %b = load %p
    store %q, %b
    %c = load %p
After, if both point into storage buffers:
    %a = load %p
    store %q, %a
    %c = load %p
"""

from __future__ import annotations

from typing import Final, final

from shadeloom.ir import ops
from shadeloom.ir.builder import access_type, pointee_of
from shadeloom.ir.module import RAY_STAGES, Inst, Module, Stage, Variable
from shadeloom.ir.pointers import root_of
from shadeloom.passes.optimize.values import TIMELESS, Values
from shadeloom.types.constants import Constant, int_constant
from shadeloom.types.core import HAS_STRUCT, VOID, Space, Struct, Type, Value, without_arrays
from shadeloom.types.decorations import COHERENT, NONUNIFORM, VOLATILE

_FIXED_SPACES: Final = (Space.INPUT, Space.UNIFORM, Space.PUSH_CONSTANT, Space.LOOSE)
_SHARED_OUTPUT_STAGES: Final = (Stage.TESC, Stage.MESH, Stage.TASK)
_ALL_BUFFERS: Final = Value(VOID)
_UNTRACKED: Final = -1


@final
class Globals:
    """Sorts a module's variables. Those in none of the sets may change at any moment."""

    def __init__(self, module: Module) -> None:
        self.fixed: set[Value] = set()  # never change
        self.own: set[Value] = set()  # only this invocation writes them, and by no other name
        self.buffers: set[Value] = set()  # others' writes need not be seen before a barrier
        self.volatile: set[Value] = set()  # even reading them is an effect
        self._member_flags: dict[Type, int] = {}
        stages = [entry.stage for entry in module.entry_points]
        for variable in module.variables:
            self._sort(variable, stages)

    def _sort(self, variable: Variable, stages: list[Stage]) -> None:
        space = variable.space
        builtin = variable.decorations.builtin
        flags = variable.decorations.flags | self._flags_within(variable.pointee)
        if flags & VOLATILE:
            self.volatile.add(variable)
        elif space in _FIXED_SPACES:
            # Tracing a ray can move an invocation to another subgroup, and a hit shortens the ray.
            may_move = [stage for stage in stages if stage in RAY_STAGES]
            if builtin != "HelperInvocation" and not (builtin and may_move):
                self.fixed.add(variable)
        elif space is Space.STORAGE and not flags & COHERENT:
            self.buffers.add(variable)
        elif space is Space.PRIVATE:
            self.own.add(variable)
        elif space is Space.OUTPUT and not [stage for stage in stages if stage in _SHARED_OUTPUT_STAGES]:
            self.own.add(variable)

    def _flags_within(self, type: Type) -> int:
        struct = without_arrays(type)
        if not isinstance(struct, Struct):
            return 0
        if struct not in self._member_flags:
            flags = 0
            for field in struct.fields:
                flags |= field.decorations.flags | self._flags_within(field.type)
            self._member_flags[struct] = flags
        return self._member_flags[struct]


@final
class Memory:
    """The versions at the point that the walk has reached. `contained` are the local variables that have one."""

    def __init__(self, values: Values, globals: Globals, contained: set[Value]) -> None:
        self.clock = TIMELESS + 1  # moves with every effect, and wherever paths part or meet
        self._values = values
        self._globals = globals
        self._contained = contained
        self._oldest = self.clock
        self._versions: dict[Value, int] = {}
        self._stored: list[Value] = []  # where a load would give what an open region has stored

    def enter(self) -> int:
        """Start a region. Gives what `leave` takes."""
        self.clock += 1
        return len(self._stored)

    def leave(self, start: int) -> None:
        """What was stored in a region is not known after it, since other paths lead there too."""
        self.clock += 1
        while len(self._stored) > start:
            self._versions[self._stored.pop()] = self.clock

    def renew_all(self) -> None:
        self.clock += 1
        self._oldest = self.clock

    def load(self, inst: Inst) -> Value:
        address = inst.args[0]
        version = self._version(root_of(address))
        if version == _UNTRACKED:
            return self._values.keep(inst)
        if version == TIMELESS and isinstance(address, Inst) and address.op is ops.ACCESS:
            whole, index = address.args[0], address.args[1]
            type = pointee_of(whole)
            # One load serves all the components of an input.
            if (
                type.is_vector
                and type.bit_size == 32
                and isinstance(index, Constant)
                and 0 <= index.integer < type.rows
            ):
                loaded = self._values.share(self._values.new(ops.LOAD, type, [whole]), version)
                return self._values.extract(loaded, (index.integer,))
        return self._values.share(inst, version)

    def store(self, inst: Inst) -> None:
        address = inst.args[0]
        root = root_of(address)
        self._values.keep(inst)
        self.clock += 1
        if root in self._contained or root in self._globals.own:
            self._versions[root] = self.clock
            if inst.op is ops.STORE:
                self._stored.append(root)
                self._values.remember(
                    self._values.new(ops.LOAD, inst.args[1].type, [address]), self.clock, inst.args[1]
                )
        elif isinstance(root, Variable):
            self._versions[_ALL_BUFFERS if root.space is Space.STORAGE else root] = self.clock
        else:
            self.renew_all()

    def load_member(self, extract: Inst) -> Value | None:
        """Load only the member that is wanted of a struct in a buffer, if that still holds what was loaded."""
        values = self._values
        whole = extract.args[0]
        if not whole.type.contents & HAS_STRUCT or not isinstance(whole, Inst) or whole.op is not ops.LOAD:
            return None
        address = whole.args[0]
        if whole.foreign or pointee_of(address) is whole.type:
            return None
        if values.find(whole, self._version(root_of(address))) is not whole:
            return None
        args = [address]
        args.extend([values.constant(int_constant(index)) for index in extract.literals])
        access = values.new(ops.ACCESS, access_type(args), args)
        access.flags = address.flags & NONUNIFORM if isinstance(address, Inst) else 0
        return self.load(values.new(ops.LOAD, extract.type, [values.reduce(access)]))

    def _version(self, root: Value) -> int:
        if root in self._globals.fixed:
            return TIMELESS
        if root in self._globals.buffers:
            root = _ALL_BUFFERS
        elif root not in self._contained and root not in self._globals.own:
            return _UNTRACKED
        return max(self._oldest, self._versions.get(root, self._oldest))
