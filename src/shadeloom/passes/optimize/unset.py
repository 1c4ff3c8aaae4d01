"""Warns of reads of local variables that nothing has set.

One walk keeps two sets of bits: the parts that some path to here has set, and those that every path has. A variable has
a bit for each of its components, columns, elements or members, or one for all if they are many. To set a piece of a
part counts as setting the part. A store at an unknown index, or a call that takes the variable, counts as setting all.
"""

from __future__ import annotations

from typing import Final, final

from shadeloom.diagnostics import Report
from shadeloom.ir import ops
from shadeloom.ir.builder import pointee_of
from shadeloom.ir.module import Inst, Module, Region
from shadeloom.ir.pointers import chain_of, is_local_pointer
from shadeloom.ir.walk import instructions
from shadeloom.types.constants import Constant
from shadeloom.types.core import Value, part_count

_MOST_PARTS: Final = 16
_MOST_BITS: Final = 4096  # in one function; later variables are not followed

State = tuple[int, int]  # set on some path, and set on every path
_UNREACHED: Final[State] = (0, -1)


def warn_of_unset_reads(module: Module, report: Report, mode: str) -> None:
    """With "default", only where no path sets any of what is read. With "always", also where some path may not."""
    if mode != "never":
        for function in module.functions:
            walk = _Walk(report, mode == "always", instructions(function.body))
            if walk.bits:
                walk.survey(function.body)
                walk.region(function.body, (0, 0))


def _join(first: State, second: State) -> State:
    return first[0] | second[0], first[1] & second[1]


@final
class _Walk:
    def __init__(self, report: Report, warns_of_possible: bool, insts: list[Inst]) -> None:
        self.report = report
        self.warns_of_possible = warns_of_possible
        self.bits: dict[Value, tuple[int, int]] = {}  # each variable's first bit, and how many it has
        self.loop_writes: dict[Inst, int] = {}
        self.arrivals: dict[tuple[Inst, bool], State] = {}  # by target, and whether by `continue`
        self.passed: set[Value] = set()  # loads that only fill an `inout` argument, which the callee may never read
        self.swizzles: dict[Value, tuple[int, ...]] = {}  # the components that are wanted of a loaded vector
        self.warned: set[Value] = set()
        used = 0
        for index in range(len(insts) - 1):
            inst, following = insts[index], insts[index + 1]
            if inst.op is ops.VAR and inst.name and used < _MOST_BITS:
                if following.op is not ops.STORE or following.args[0] is not inst:
                    count = part_count(pointee_of(inst))
                    self.bits[inst] = (used, count if 0 < count <= _MOST_PARTS else 1)
                    used += self.bits[inst][1]
            elif following.op is ops.STORE and _is_temporary(following.args[0]):
                self.passed.add(following.args[1])
            elif following.op is ops.SWIZZLE and following.args[0] is inst:
                self.swizzles[inst] = following.literals

    def survey(self, region: Region) -> int:
        """Gives the bits that it may set."""
        written = 0
        for inst in region.insts:
            within = self._written_by(inst)
            for inner in inst.regions:
                within |= self.survey(inner)
            if inst.op is ops.LOOP:
                self.loop_writes[inst] = within
            written |= within
        return written

    def region(self, region: Region, state: State) -> State:
        """Gives the state of what runs off its end, or yields."""
        for inst in region.insts:
            if inst.regions:
                state = self._control(inst, state)
            elif inst.op is ops.VAR:
                others = ~self._bits_of(inst, ())
                state = (state[0] & others, state[1] & others if state != _UNREACHED else state[1])
            elif inst.op is ops.LOAD:
                self._check(inst, state)
            elif inst.target is not None:
                key = (inst.target, inst.op is ops.CONTINUE)
                self.arrivals[key] = _join(self.arrivals.get(key, _UNREACHED), state)
            else:
                written = self._written_by(inst)
                state = (state[0] | written, state[1] | written)
        runs_on = not region.is_ended or region.insts[-1].op is ops.YIELD or region.insts[-1].op is ops.WHILE
        return state if runs_on else _UNREACHED

    def _control(self, inst: Inst, before: State) -> State:
        regions = inst.regions
        if inst.op is ops.IF:
            return _join(self.region(regions[0], before), self.region(regions[1], before))
        after = _UNREACHED
        if inst.op is ops.LOOP:
            tested = self.region(regions[0], (before[0] | self.loop_writes[inst], before[1]))
            state = self.region(regions[1], tested)
            state = self.region(regions[2], _join(state, self.arrivals.get((inst, True), _UNREACHED)))
            after = _join(tested if regions[0].is_ended else after, state if regions[2].is_ended else after)
        else:
            for region in regions:
                after = self.region(region, _join(before, after))
            if inst.op is ops.SWITCH and not [region for region in regions if region.is_default]:
                after = _join(before, after)
        return _join(after, self.arrivals.get((inst, False), _UNREACHED))

    def _written_by(self, inst: Inst) -> int:
        written = 0
        if inst.op is not ops.LOAD and inst.op is not ops.ACCESS:
            for arg in inst.args:
                if is_local_pointer(arg):
                    written |= self._bits_of(arg, inst.literals if inst.op is ops.STORE_SWIZZLE else ())
        return written

    def _bits_of(self, address: Value, components: tuple[int, ...]) -> int:
        root, indices = chain_of(address)
        first, count = self.bits.get(root, (0, 0))
        if indices:
            index = indices[0]
            components = (index.integer,) if isinstance(index, Constant) and 0 <= index.integer < count else ()
        if count <= 1 or not components:
            return ((1 << count) - 1) << first
        return sum([1 << (first + component) for component in set(components)])

    def _check(self, load: Inst, state: State) -> None:
        read = self._bits_of(load.args[0], self.swizzles.get(load, ()))
        variable = chain_of(load.args[0])[0]
        if not read & ~state[1] or variable in self.warned or not isinstance(variable, Inst):
            return
        if not read & state[0] and load not in self.passed:
            message = f"'{variable.name}' is read before it is set"
        elif self.warns_of_possible:
            message = f"'{variable.name}' may be read before it is set"
        else:
            return
        self.warned.add(variable)
        self.report.warning("unset-variable", load.pos, message).note(variable.pos, "declared here, with no value")


def _is_temporary(address: Value) -> bool:
    return isinstance(address, Inst) and address.op is ops.VAR and not address.name
