"""Decides which values are printed where they are used, and which get a name.

Printing a value later than the IR computes it is right only if nothing in between changes what it reads. The walk goes
backwards, so that for each instruction it already knows in which statements its users end up, and where memory next
changes. Memory is told apart by local variable, and else only by space: FUNCTION stands for all pointer parameters.

Most targets leave the order of operands open. So something with effects is inlined only if nothing else in its
statement could notice, and never into an operand that `&&` or `?:` might skip.
"""

from __future__ import annotations

from typing import Final, final

from shadeloom._native import i64
from shadeloom.ir import ops
from shadeloom.ir.module import Inst, Region
from shadeloom.ir.op import CONVERGENT, ENDS_REGION, READS, WRITES
from shadeloom.ir.pointers import is_store
from shadeloom.passes.optimize.mentions import is_unprinted
from shadeloom.text.rules import Rules
from shadeloom.text.survey import NEVER, READ_ONLY_SPACES, Facts, local_variable
from shadeloom.types.constants import Constant
from shadeloom.types.core import BOOL, VOID, Pointer, Space, Value

_DEEPEST: Final = 24
_DEEPEST_NAMED: Final = 3  # a value that has a name keeps it, rather than be buried in an expression
_MOST_COPIES: Final = 64
_INLINED: Final = -1  # as an instruction's mark
_LAZY_OPS: Final = (ops.AND, ops.OR, ops.SELECT)


def is_inlined(value: Value) -> bool:
    """Whether a value of an arranged function is printed where it is used."""
    return isinstance(value, Inst) and value.mark == _INLINED


def mark_as_inlined(inst: Inst) -> None:
    inst.mark = _INLINED


def place_values(code: list[Facts], rules: Rules, with_effects: set[Value]) -> None:
    """Completes the `survey` of a function."""
    placer = _Placer(code, rules, with_effects)
    for facts in reversed(code):
        placer.visit(facts)


@final
class _Placer:
    def __init__(self, code: list[Facts], rules: Rules, with_effects: set[Value]) -> None:
        self._code = code
        self._rules = rules
        self._with_effects = with_effects
        # The number of the first such instruction after the one being placed.
        self._next_writes: dict[Space, int] = {}
        self._next_wild_write: i64 = NEVER  # that may change any global
        self._next_event: i64 = NEVER  # a write or an exit
        self._next_touch: i64 = NEVER  # one of those, or a read of what can change

    def visit(self, facts: Facts) -> None:
        inst = facts.inst
        facts.next_event = self._next_event
        if facts.is_used:
            facts.is_inlined = inst.op is not ops.VAR and (_has_no_name(inst) or self._can_move(facts))
            facts.is_statement = not facts.is_inlined
        elif inst.regions or inst.op.effects & ENDS_REGION or self._has_effects(inst):
            facts.is_statement = not is_unprinted(inst)
        if facts.is_statement:
            facts.at = facts.number
            facts.copies = 1
            facts.depth = 0
            facts.is_lazy = False
        if facts.is_statement or facts.is_inlined:
            self._use_operands(facts)
        if inst.op.effects and not inst.regions:
            self._note_effects(inst, facts.number)

    def _use_operands(self, user: Facts) -> None:
        inst = user.inst
        copies = user.copies * 2 if self._rules.repeats_operands(inst) else user.copies
        for arg in inst.args:
            if not isinstance(arg, Inst):
                continue
            operand = self._code[arg.mark]
            operand.is_used = True
            operand.at = max(operand.at, user.at)
            operand.copies = min(operand.copies + copies, NEVER)
            operand.depth = max(operand.depth, user.depth + 1)
            operand.is_lazy = operand.is_lazy or user.is_lazy or inst.op in _LAZY_OPS
            if user.region is not operand.region:
                operand.at = max(operand.at, _end_of_loops_between(operand, user))
                operand.copies += 1  # it may run more or less often, which is as bad as twice
            if inst.op is not ops.ACCESS and isinstance(arg.type, Pointer):
                self._use_variable(arg, user.number)

    def _use_variable(self, address: Value, number: i64) -> None:
        variable = local_variable(address)
        if variable is not None:
            facts = self._code[variable.mark]
            facts.second_use = facts.first_use
            facts.first_use = number
            if facts.last_use == NEVER:
                facts.last_use = number

    def _has_effects(self, inst: Inst) -> bool:
        """Of an instruction without regions."""
        if inst.op is ops.CALL:
            return inst.args[0] in self._with_effects
        return inst.op.effects & WRITES != 0

    def _note_effects(self, inst: Inst, number: i64) -> None:
        if self._has_effects(inst):
            if not is_store(inst):
                self._next_wild_write = number
            for arg in inst.args:
                if isinstance(arg.type, Pointer) and arg.type.space not in READ_ONLY_SPACES:
                    self._note_write(arg, number)
        elif not inst.op.effects & ENDS_REGION or inst.op is ops.YIELD:
            if inst.op.effects & READS and not (inst.op is ops.LOAD and _space_of(inst.args[0]) in READ_ONLY_SPACES):
                self._next_touch = number
            return
        self._next_event = number
        self._next_touch = number

    def _note_write(self, address: Value, number: i64) -> None:
        variable = local_variable(address)
        if variable is None:
            self._next_writes[_space_of(address)] = number
        else:
            self._code[variable.mark].next_write = number

    def _next_write(self, address: Value) -> i64:
        variable = local_variable(address)
        if variable is not None:
            return self._code[variable.mark].next_write
        space = _space_of(address)
        if space in READ_ONLY_SPACES:
            return NEVER
        next_write: i64 = self._next_writes.get(space, NEVER)
        return min(next_write, self._next_wild_write)

    def _can_move(self, facts: Facts) -> bool:
        inst = facts.inst
        if facts.depth > _DEEPEST or self._rules.must_name(inst):
            return False
        if inst.name and inst.op is not ops.LOAD and not inst.regions and facts.depth > _DEEPEST_NAMED:
            return False
        if facts.copies > 1 and (facts.copies > _MOST_COPIES or not _is_cheap(inst)):
            return False
        if inst.op is ops.LOAD:
            return self._next_write(inst.args[0]) >= facts.at
        if inst.regions:
            return self._is_choice(inst) and self._code[facts.end].next_event >= facts.at
        if self._has_effects(inst):
            return not facts.is_lazy and self._next_touch >= facts.at
        if inst.op.effects & CONVERGENT and facts.is_lazy:
            return False
        return not inst.op.effects & (READS | CONVERGENT) or self._next_event >= facts.at

    def _is_choice(self, inst: Inst) -> bool:
        """Whether an `if` with a result can be one expression."""
        if inst.op is not ops.IF or not all(self._only_yields(region) for region in inst.regions):
            return False
        return bool(logical_form(inst)) or self._rules.can_choose(inst)

    def _only_yields(self, region: Region) -> bool:
        if not region.insts or region.insts[-1].op is not ops.YIELD:
            return False
        for inst in region.insts[:-1]:
            if self._code[inst.mark].is_statement or (not inst.regions and self._has_effects(inst)):
                return False
        return True


def _space_of(address: Value) -> Space:
    assert isinstance(address.type, Pointer)
    space = address.type.space
    return Space.STORAGE if space is Space.PHYSICAL else space  # an address may lead into a bound buffer


def _end_of_loops_between(operand: Facts, user: Facts) -> i64:
    """A user in a loop that its operand is outside of sees the writes of that whole loop."""
    end: i64 = 0
    loop = user.loop
    while loop is not None and loop.number > operand.number:
        end = loop.end + 1
        loop = loop.loop
    return end


def yielded(choice: Inst, arm: int) -> Value:
    """What one arm of an `if` with a result ends by giving."""
    return choice.regions[arm].insts[-1].args[0]


def logical_form(choice: Inst) -> str:
    """`&&` or `||` if that is what an `if` amounts to, whose arms both yield; else the empty string."""
    if choice.type is not BOOL:
        return ""
    if_true, if_false = yielded(choice, 0), yielded(choice, 1)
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
    while isinstance(address, Inst) and address.op is ops.ACCESS:
        if not all(isinstance(index, Constant) for index in address.args[1:]):
            return False
        address = address.args[0]
    if not isinstance(address.type, Pointer):
        return False
    return address.type.space in (Space.FUNCTION, Space.PRIVATE) or address.type.space in READ_ONLY_SPACES
