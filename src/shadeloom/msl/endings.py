"""Ends functions as C++ needs: running off the end of one with a result is undefined there, and `discard_fragment`
only marks the fragment, so the code after it would go on running."""

from __future__ import annotations

from functools import partial
from typing import Final

from shadeloom.ir import ops
from shadeloom.ir.builder import Builder
from shadeloom.ir.module import Function, Inst, Region
from shadeloom.ir.op import WRITES
from shadeloom.passes.rewrite import rewrite
from shadeloom.passes.search import OpSet, holds_op
from shadeloom.text.intrinsics import intrinsic
from shadeloom.types.constants import zero
from shadeloom.types.core import VOID, Value

_DISCARD: Final = intrinsic("discard_fragment()", WRITES)
_DISCARDS: Final = OpSet([ops.DISCARD])


def end_function(function: Function) -> None:
    body = function.body
    if holds_op(body, _DISCARDS):
        rewrite(function, {ops.DISCARD: partial(_discard, function)})
    if body.insts and body.insts[-1].op is ops.UNREACHABLE:
        body.insts.pop()
    if function.type is not VOID and not _always_returns(body):
        _leave(Builder(body), function)


def _discard(function: Function, builder: Builder, inst: Inst) -> Value:
    builder.add(_DISCARD, VOID, [])
    return _leave(builder, function)


def _leave(builder: Builder, function: Function) -> Value:
    return builder.add(ops.RETURN, VOID, [] if function.type is VOID else [zero(function.type)])


def _always_returns(region: Region) -> bool:
    pending = [region]
    while pending:
        insts = pending.pop().insts
        if not insts or insts[-1].op not in (ops.RETURN, ops.IF):
            return False
        pending.extend(insts[-1].regions)
    return True
