"""Makes an ordinary instruction of each op on specialisation constants, which the later passes lower like any other.

Metal folds it when the host sets its function constants.
"""

from __future__ import annotations

from shadeloom.ir.builder import Builder
from shadeloom.ir.module import Module, Region, SpecOp
from shadeloom.passes.search import unusual_constants
from shadeloom.types.core import Value


def expand_spec_ops(module: Module) -> None:
    """Each is computed just before its first use in a region, so a division stays behind the test that guards it."""
    if any(isinstance(value, SpecOp) for value, _ in unusual_constants(module)):
        for function in module.functions:
            _expand_in(function.body, {})


def _expand_in(region: Region, known: dict[Value, Value]) -> None:
    count = len(known)
    builder = Builder(region)
    insts, region.insts = region.insts, []
    for inst in insts:
        builder.pos = inst.pos
        inst.args = [_expanded(builder, arg, known) if isinstance(arg, SpecOp) else arg for arg in inst.args]
        for inner in inst.regions:
            _expand_in(inner, known)
        region.insts.append(inst)
    while len(known) > count:
        known.popitem()


def _expanded(builder: Builder, root: SpecOp, known: dict[Value, Value]) -> Value:
    pending = [root]
    while pending:
        value = pending[-1]
        missing = [arg for arg in value.args if isinstance(arg, SpecOp) and arg not in known]
        if missing:
            pending.extend(reversed(missing))
        elif pending.pop() not in known:
            inst = builder.add(value.op, value.type, [known.get(arg, arg) for arg in value.args], value.literals)
            inst.name = value.name
            known[value] = inst
    return known[root]
