"""Makes control flow pass WGSL's analysis of where it can go.

WGSL's `discard` does not end the invocation: it goes on as a helper, with its writes dropped. So one in a loop is
followed by a `return`, lest the loop run for ever, and so is any in a shader with subgroup operations, lest it take
part in them. A loop must have a way out, and a function with a result must not seem to run off its end.

Before:
    fn @f() -> float {
      loop body { discard }
    }
After:
    fn @f() -> float {
      loop body { demote; return 0.0 }
      return 0.0
    }
"""

from __future__ import annotations

from typing import Final

from shadeloom.ir import ops
from shadeloom.ir.builder import Builder
from shadeloom.ir.module import Function, Inst, Module, Region
from shadeloom.ir.op import CONVERGENT, WRITES
from shadeloom.ir.walk import instructions
from shadeloom.text.intrinsics import intrinsic
from shadeloom.types.constants import FALSE, zero
from shadeloom.types.core import VOID

_DEMOTE: Final = intrinsic("discard", WRITES)


def settle_flow(module: Module, has_subgroups: bool) -> None:
    for function in module.functions:
        _settle(function.body, function, has_subgroups)
        if function.type is not VOID and not _returns(function.body):
            _add_return(function.body, function)


def _settle(region: Region, function: Function, must_return: bool) -> None:
    for inst in region.insts:
        for inner in inst.regions:
            _settle(inner, function, must_return or inst.op is ops.LOOP)
        if inst.op is ops.LOOP:
            _give_way_out(inst)
        elif inst.op is ops.DEMOTE:
            inst.op = _DEMOTE
    last = region.insts[-1] if region.insts else None
    if last is not None and last.op is ops.UNREACHABLE:
        region.insts.pop()
        _add_return(region, function)
    elif last is not None and last.op is ops.DISCARD:
        last.op = _DEMOTE
        if must_return:
            _add_return(region, function)


def _add_return(region: Region, function: Function) -> None:
    Builder(region).add(ops.RETURN, VOID, [] if function.type is VOID else [zero(function.type)])


def _returns(region: Region) -> bool:
    """Whether both compilers see that it ends in a `return`. naga does not look into loops."""
    if not region.insts:
        return False
    last = region.insts[-1]
    if last.op is ops.IF:
        return _returns(last.regions[0]) and _returns(last.regions[1])
    return last.op is ops.RETURN


def _give_way_out(loop: Inst) -> None:
    """An endless loop gets a test that never fails."""
    test, body, continuing = loop.regions
    if not test.is_ended and not continuing.is_ended and not _can_leave(body, loop, set()):
        builder = Builder(Region())
        Builder(builder.control(ops.IF, [FALSE], 2).regions[0]).exit(ops.BREAK, loop)
        body.insts[:0] = builder.region.insts


def _can_leave(region: Region, loop: Inst, inner: set[Inst]) -> bool:
    """`inner` gathers the loops, switches and blocks inside the loop."""
    for inst in region.insts:
        inner.add(inst)
        if inst.op is ops.RETURN or (inst.target is not None and inst.target not in inner):
            return inst.op is not ops.CONTINUE or inst.target is not loop
        if any(_can_leave(each, loop, inner) for each in inst.regions):
            return True
    return False


def may_derive_in_branches(module: Module) -> bool:
    """Whether a fragment shader may take derivatives where WGSL cannot prove that the whole quad is present."""
    code = [inst for function in module.functions for inst in instructions(function.body)]
    derives = any(inst.op.effects & CONVERGENT and inst.op is not ops.CALL for inst in code)
    return derives and any(inst.regions for inst in code)
