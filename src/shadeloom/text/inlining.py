"""Decides which values are printed where they are used, and which get a name.

Printing a value later than the IR computes it is right only if nothing in between changes what it reads. The walk goes
backwards, so that for each instruction it already knows in which statements its users end up.

Most targets leave the order of operands open. So something with effects is inlined only if nothing else in its
statement could notice, and never into an operand that `&&` or `?:` might skip.
"""

from __future__ import annotations

from typing import Final, final

from shadeloom.ir import ops
from shadeloom.ir.module import Inst, Region
from shadeloom.ir.op import CONVERGENT, ENDS_REGION, READS
from shadeloom.passes.optimize.mentions import is_unprinted
from shadeloom.text.rules import Rules
from shadeloom.text.survey import READ_ONLY_SPACES, Survey, memory_of
from shadeloom.types.constants import Constant
from shadeloom.types.core import BOOL, VOID, Pointer, Space, Value

_DEEPEST: Final = 24
_DEEPEST_NAMED: Final = 3  # a value that has a name keeps it, rather than be buried in an expression
_MOST_COPIES: Final = 64
_LAZY_OPS: Final = (ops.AND, ops.OR, ops.SELECT)
_UNSHARED_SPACES: Final = (Space.FUNCTION, Space.PRIVATE, *READ_ONLY_SPACES)


@final
class _Site:
    """Where an instruction is printed: by which statement at the latest, how often, and how deep within it."""

    def __init__(self, at: int, copies: int = 1, depth: int = 0, is_lazy: bool = False) -> None:
        self.at = at
        self.copies = copies
        self.depth = depth
        self.is_lazy = is_lazy


@final
class Inlining:
    """An instruction is `inlined`, or a statement, or neither, if nothing needs it."""

    def __init__(self, survey: Survey, rules: Rules) -> None:
        self.inlined: set[Value] = set()
        self._survey = survey
        self._rules = rules
        self._sites: dict[Inst, _Site] = {}
        for inst in reversed(survey.insts):
            self._place(inst)

    def is_live(self, inst: Inst) -> bool:
        return inst in self._sites

    def is_statement(self, inst: Inst) -> bool:
        return inst in self._sites and inst not in self.inlined

    def live_users(self, value: Value) -> list[Inst]:
        return [user for user in self._survey.users.get(value, []) if user in self._sites]

    def _place(self, inst: Inst) -> None:
        survey = self._survey
        users = self.live_users(inst)
        if not users:
            is_needed = inst.regions or inst.op.effects & ENDS_REGION or survey.has_effects(inst)
            if is_needed and not is_unprinted(inst):
                self._sites[inst] = _Site(survey.order[inst])
            return
        site = self._site_among(inst, users)
        if inst.op is not ops.VAR and (_has_no_name(inst) or self._can_move(inst, site)):
            self.inlined.add(inst)
        else:
            site = _Site(survey.order[inst])
        self._sites[inst] = site

    def _site_among(self, inst: Inst, users: list[Inst]) -> _Site:
        site = _Site(0, 0)
        region = self._survey.region[inst]
        for user in users:
            theirs = self._sites[user]
            site.at = max(site.at, theirs.at)
            site.copies += theirs.copies * (2 if self._rules.repeats_operands(user) else 1)
            site.depth = max(site.depth, theirs.depth + 1)
            site.is_lazy = site.is_lazy or theirs.is_lazy or user.op in _LAZY_OPS
            if self._survey.region[user] is not region:
                site.at = max(site.at, self._end_of_loops_between(inst, user))
                site.copies += 1  # it may run more or less often, which is as bad as twice
        return site

    def _end_of_loops_between(self, inst: Inst, user: Inst) -> int:
        """A user in a loop that the instruction is outside of sees the writes of that whole loop."""
        survey = self._survey
        end = 0
        loop = survey.loop_around.get(user)
        while loop is not None and survey.order[loop] > survey.order[inst]:
            end = survey.end[loop] + 1
            loop = survey.loop_around.get(loop)
        return end

    def _can_move(self, inst: Inst, site: _Site) -> bool:
        survey = self._survey
        if site.depth > _DEEPEST or self._rules.must_name(inst):
            return False
        if inst.name and inst.op is not ops.LOAD and not inst.regions and site.depth > _DEEPEST_NAMED:
            return False
        if site.copies > 1 and (site.copies > _MOST_COPIES or not _is_cheap(inst)):
            return False
        here = survey.end[inst]
        if inst.op is ops.LOAD:
            return not survey.is_written(memory_of(inst.args[0]), here, site.at)
        if inst.regions:
            return self._is_choice(inst) and not survey.has_event(here, site.at)
        if survey.has_effects(inst):
            return not site.is_lazy and not survey.is_touched(here, site.at)
        if inst.op.effects & CONVERGENT and site.is_lazy:
            return False
        return not (inst.op.effects & (READS | CONVERGENT) and survey.has_event(here, site.at))

    def _is_choice(self, inst: Inst) -> bool:
        """Whether an `if` with a result can be one expression."""
        if inst.op is not ops.IF or not all(self._only_yields(region) for region in inst.regions):
            return False
        return bool(logical_form(inst)) or self._rules.can_choose(inst)

    def _only_yields(self, region: Region) -> bool:
        if not region.insts or region.insts[-1].op is not ops.YIELD:
            return False
        for inst in region.insts[:-1]:
            if self.is_statement(inst) or (not inst.regions and self._survey.has_effects(inst)):
                return False
        return True


def logical_form(choice: Inst) -> str:
    """`&&` or `||` if that is what an `if` amounts to, whose arms both yield; else the empty string."""
    if choice.type is not BOOL:
        return ""
    if_true, if_false = (region.insts[-1].args[0] for region in choice.regions)
    if isinstance(if_false, Constant) and not if_false.integer:
        return "&&"
    return "||" if isinstance(if_true, Constant) and if_true.integer else ""


def _has_no_name(inst: Inst) -> bool:
    """No target has local variables for pointers, textures or samplers."""
    return inst.type is not VOID and (isinstance(inst.type, Pointer) or inst.type.contains_opaque)


def _is_cheap(inst: Inst) -> bool:
    """Whether printing it again costs nothing, and reads better than a name."""
    if inst.op is not ops.LOAD:
        return inst.op is ops.COPY and not inst.name
    address = inst.args[0]
    assert isinstance(address.type, Pointer)
    while isinstance(address, Inst) and address.op is ops.ACCESS:
        if not all(isinstance(index, Constant) for index in address.args[1:]):
            return False
        address = address.args[0]
    return isinstance(address.type, Pointer) and address.type.space in _UNSHARED_SPACES
