"""Control flow as HLSL needs it.

`discard` only marks a pixel as dead, and the code runs on. That is harmless unless it was the way out of a loop, so
there a `return` follows it. Both compilers also want each case to end, and a function with a result to end in `return`.
"""

from __future__ import annotations

from typing import Final

from shadeloom.ir import ops
from shadeloom.ir.builder import Builder
from shadeloom.ir.module import Function, Inst, Module, Region
from shadeloom.ir.op import WRITES
from shadeloom.passes.exits import lower_exits
from shadeloom.passes.search import OpSet, find_ops_in
from shadeloom.text.intrinsics import intrinsic
from shadeloom.types.constants import zero
from shadeloom.types.core import VOID, Value

DISCARD: Final = intrinsic("discard", WRITES)
_SWITCHES: Final = OpSet([ops.SWITCH])


def lower_endings(module: Module) -> None:
    """Call before the entry function is wrapped, which gives its `return`s their values."""
    for function in module.functions:
        _lower_region(function.body, function, False)
        for switch in find_ops_in(function.body, _SWITCHES):
            _simplify_switch(switch)
        if function.type is not VOID and not _always_returns(function.body):
            _add_return(function.body, function)


def make_exits_near(module: Module) -> None:
    """FXC refuses a `continue` within a switch, and DXC can crash on a `break` that nothing reaches."""
    lower_exits(module, continue_through_switch=False)
    for function in module.functions:
        _merge_exits(function.body)


def _merge_exits(region: Region) -> None:
    """Where both arms of an `if` leave, the second's exit moves to after it, in place of what cannot be reached."""
    for position, inst in enumerate(region.insts):
        for inner in inst.regions:
            _merge_exits(inner)
        if inst.op is ops.IF and all(arm.is_ended and arm.insts[-1].target is not None for arm in inst.regions):
            first, second = inst.regions[0].insts, inst.regions[1].insts
            if first[-1].op is second[-1].op and first[-1].target is second[-1].target:
                first.pop()
            region.insts[position + 1 :] = [second.pop()]
            return


def _lower_region(region: Region, function: Function, is_in_loop: bool) -> None:
    for inst in region.insts:
        for inner in inst.regions:
            _lower_region(inner, function, is_in_loop or inst.op is not ops.IF or inst.type is not VOID)
    last = region.insts[-1] if region.insts else None
    if last is not None and last.op is ops.DISCARD:
        last.op = DISCARD
        if is_in_loop:
            _add_return(region, function)
    elif last is not None and last.op is ops.UNREACHABLE:
        region.insts.pop()


def _add_return(region: Region, function: Function) -> None:
    result: list[Value] = [] if function.type is VOID else [zero(function.type)]
    Builder(region).add(ops.RETURN, VOID, result)


def _always_returns(region: Region) -> bool:
    """As far as a compiler is sure to see."""
    if not region.insts:
        return False
    last = region.insts[-1]
    return last.op is ops.RETURN or (last.op is ops.IF and all(_always_returns(arm) for arm in last.regions))


def _simplify_switch(switch: Inst) -> None:
    """FXC drops the code of a switch that has only a default, and refuses an empty one."""
    if not switch.regions or (len(switch.regions) == 1 and switch.regions[0].is_default):
        switch.op, switch.args = ops.BLOCK, []
        switch.regions = switch.regions or (Region(),)
