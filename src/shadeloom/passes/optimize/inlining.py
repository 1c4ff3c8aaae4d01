"""Puts the bodies of functions where they are called.

First the sizes decide, callees before callers, which functions are inlined at all: those whose copies fit in a budget
that grows in line with the module. So a tree of calls that doubles at each level stops doubling. Then each function
that stays is filled in from the top down, so that nothing is copied twice.

Before:
    fn @f(%x: float) -> float { if %c { return 0.0 }; return %x }
    %r = call @f, %a
After:
    %result = var float
    %0 = block { if %c { store %result, 0.0; break %0 }; store %result, %a; break %0 }
    %r = load %result
"""

from __future__ import annotations

from typing import Final, final

from shadeloom.ir import ops
from shadeloom.ir.builder import Builder
from shadeloom.ir.clone import copy_region
from shadeloom.ir.module import Function, Inst, Module, Region
from shadeloom.ir.op import ENDS_REGION
from shadeloom.ir.walk import instructions
from shadeloom.passes.optimize.branches import DEEPEST_NESTING
from shadeloom.types.core import VOID, Value
from shadeloom.types.decorations import COHERENT, NONUNIFORM, PRECISE, RELAXED, VOLATILE
from shadeloom.types.foreign import FUNCTION_CONTROL

_GROWTH_FACTOR: Final = 2
_FREE_GROWTH: Final = 4000  # instructions
_DONT_INLINE: Final = 2  # a bit of SPIR-V's function control
_NEAR_ENDS: Final = (ops.WHILE, ops.YIELD, ops.BREAK, ops.CONTINUE, ops.RETURN)


@final
class _Profile:
    """What inlining needs to know of a function. `size`, `height` and `may_end` come to count its inlined callees."""

    def __init__(self, function: Function) -> None:
        self.function = function
        self.size = 0
        self.height = 0
        self.may_end = False  # the invocation, which nothing in a loop's test or continuing region may
        self.calls: list[tuple[Function, int, bool]] = []  # each with its depth, and whether it is in such a region
        self.call_count = 0
        self.is_called_in_head = False
        self._survey(function.body, 0, False)

    def _survey(self, region: Region, depth: int, is_in_head: bool) -> None:
        self.size += len(region.insts)
        self.height = max(self.height, depth)
        for inst in region.insts:
            if inst.op is ops.CALL:
                self.calls.append((_callee(inst), depth, is_in_head))
            elif inst.op.effects & ENDS_REGION and inst.op not in _NEAR_ENDS:
                self.may_end = True
            for index, inner in enumerate(inst.regions):
                self._survey(inner, depth + 1, is_in_head or (inst.op is ops.LOOP and index != 1))


def inline_calls(module: Module) -> None:
    """Functions that nothing calls any more are removed. A module with no entry point keeps them all."""
    roots = [entry.function for entry in module.entry_points] or module.functions
    profiles = _callees_first(roots)
    inlined = _choose(profiles, set(roots))
    inliner = _Inliner(inlined)
    module.functions = [each for each in module.functions if each in profiles and each not in inlined]
    if inlined:
        for function in module.functions:
            inliner.fill(function.body, function.body.insts)


def _callee(call: Inst) -> Function:
    callee = call.args[0]
    assert isinstance(callee, Function)
    return callee


def _callees_first(roots: list[Function]) -> dict[Function, _Profile]:
    """A chain of calls may be of any length, so the walk keeps its own stack."""
    seen: dict[Function, _Profile] = {}
    ordered: dict[Function, _Profile] = {}
    stack = roots.copy()
    while stack:
        function = stack[-1]
        if function in seen:
            ordered[stack.pop()] = seen[function]
        else:
            seen[function] = _Profile(function)
            stack.extend([callee for callee, _, _ in seen[function].calls if callee not in seen])
    for profile in ordered.values():
        for callee, _, is_in_head in profile.calls:
            ordered[callee].call_count += 1
            ordered[callee].is_called_in_head |= is_in_head
    return ordered


def _choose(profiles: dict[Function, _Profile], roots: set[Function]) -> set[Function]:
    budget = _FREE_GROWTH + _GROWTH_FACTOR * sum([profile.size for profile in profiles.values()])
    inlined: set[Function] = set()
    deepest_calls: dict[Function, int] = {}
    for profile in profiles.values():
        for callee, depth, _ in profile.calls:
            deepest_calls[callee] = max(depth, deepest_calls.get(callee, 0))
    for function, profile in profiles.items():
        for callee, depth, _ in profile.calls:
            if callee in inlined:
                profile.size += profiles[callee].size
                profile.height = max(profile.height, depth + 1 + profiles[callee].height)
                profile.may_end |= profiles[callee].may_end
        if function in roots or not _allows_inlining(function) or (profile.may_end and profile.is_called_in_head):
            continue
        growth = profile.size * (profile.call_count - 1)
        if growth <= budget and deepest_calls[function] + profile.height < DEEPEST_NESTING:
            budget -= growth
            inlined.add(function)
    return inlined


def _allows_inlining(function: Function) -> bool:
    for item in function.foreign:
        control = item.operands[0] if item.name == FUNCTION_CONTROL else None
        if not isinstance(control, int) or control & _DONT_INLINE:
            return False
    for parameter in function.parameters:
        if parameter.foreign or parameter.flags & (COHERENT | VOLATILE):
            return False
    return not function.is_prototype


@final
class _Inliner:
    def __init__(self, inlined: set[Function]) -> None:
        self.inlined = inlined
        self.results: dict[Value, Value] = {}
        for function in inlined:
            _return_once(function)

    def fill(self, region: Region, insts: list[Inst]) -> None:
        region.insts = []
        self._append(region, insts)

    def _append(self, region: Region, insts: list[Inst]) -> None:
        for inst in insts:
            inst.args = [self.results.get(arg, arg) for arg in inst.args]
            if inst.op is ops.CALL and _callee(inst) in self.inlined:
                self._expand(region, inst)
            else:
                region.insts.append(inst)
                for inner in inst.regions:
                    self.fill(inner, inner.insts)

    def _expand(self, region: Region, call: Inst) -> None:
        callee = _callee(call)
        copies: dict[Value, Value] = {}
        for index, parameter in enumerate(callee.parameters):
            copies[parameter] = _flagged(region, call.args[index + 1], parameter.flags, call.pos)
        body = Region()
        copy_region(callee.body, body, copies)
        self._append(region, body.insts)
        returned = region.insts.pop()
        if returned.args:
            result = self.results[call] = _flagged(region, returned.args[0], call.flags, call.pos)
            if isinstance(result, Inst) and not result.name:
                result.name = call.name


def _flagged(region: Region, value: Value, flags: int, pos: int) -> Value:
    """The value, or a copy if it has to be `nonuniform`."""
    if not flags & NONUNIFORM or not value.type.components:
        return value
    copy = Inst(ops.COPY, value.type, [value], (), pos)
    copy.flags = NONUNIFORM
    region.insts.append(copy)
    return copy


def _return_once(function: Function) -> None:
    """Afterwards its last instruction is a `return`, and there is no other."""
    body = function.body
    returns = [inst for inst in instructions(body) if inst.op is ops.RETURN]
    if returns and returns[0] is body.insts[-1]:
        return
    function.body = Region()
    builder = Builder(function.body)
    builder.pos = function.pos
    result: Inst | None = None
    if function.type is not VOID:
        result = builder.var(function.type, "result")
        result.flags = function.flags & (RELAXED | PRECISE)
    block = builder.control(ops.BLOCK, [], 0)
    block.regions = (body,)
    _returns_as_breaks(body, block, result)
    builder.add(ops.RETURN, VOID, [] if result is None else [builder.load(result)])


def _returns_as_breaks(region: Region, block: Inst, result: Inst | None) -> None:
    for inst in region.insts:
        for inner in inst.regions:
            _returns_as_breaks(inner, block, result)
    if region.insts and region.insts[-1].op is ops.RETURN:
        returned = region.insts.pop()
        builder = Builder(region)
        builder.pos = returned.pos
        if result is not None:
            builder.store(result, returned.args[0])
        builder.exit(ops.BREAK, block)
