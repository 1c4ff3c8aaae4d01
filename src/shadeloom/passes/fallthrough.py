"""Ends every case of a switch, for targets in which none may run on into the next.

A case that runs on into a short one gets a copy of it. Copying a long run of cases would take quadratic space, so
such a run becomes one case, in which each part is guarded by whether the selector entered at it or before.

Before:
    %s = switch %x {
      case 1 { A }
      case 2 { B; break %s }
    }
After, if B is short:
    %s = switch %x {
      case 1 { A; B; break %s }
      case 2 { B; break %s }
    }
After, if it is long:
    %s = switch %x {
      case 1, 2 { if (eq %x, 1) { A }; B; break %s }
    }
"""

from __future__ import annotations

from typing import Final

from shadeloom.ir import ops
from shadeloom.ir.builder import Builder
from shadeloom.ir.clone import copy_region
from shadeloom.ir.module import Inst, Module, Region
from shadeloom.ir.walk import instructions
from shadeloom.passes.search import OpSet, find_ops
from shadeloom.types.constants import constant
from shadeloom.types.core import Value

# The most instructions that one case may gain as copies.
_LONGEST_COPY: Final = 24
_SWITCHES: Final = OpSet([ops.SWITCH])


def lower_fallthrough(module: Module) -> None:
    """Afterwards the last instruction of each case is one that ends its region."""
    for switch in reversed(find_ops(module, _SWITCHES)):  # inner ones first
        switch.regions = tuple([case for run in _runs(switch) for case in _separate(run, switch)])


def _runs(switch: Inst) -> list[list[Region]]:
    """The cases, grouped so that all but the last of a group run on. The last is ended here."""
    runs: list[list[Region]] = [[]]
    for case in switch.regions:
        run = runs[-1]
        if run and not run[-1].insts:
            empty = run.pop()
            case.labels = empty.labels + case.labels
            case.is_default = case.is_default or empty.is_default
        run.append(case)
        if case is switch.regions[-1] or not _reaches_end(case):
            if not case.is_ended:
                _builder(case, switch).exit(ops.BREAK, switch)
            runs.append([])
    return runs[:-1]


def _reaches_end(region: Region) -> bool:
    if region.is_ended:
        return False
    if not region.insts or region.insts[-1].op is not ops.IF:
        return True
    then, otherwise = region.insts[-1].regions
    return _reaches_end(then) or _reaches_end(otherwise)


def _separate(run: list[Region], switch: Inst) -> list[Region]:
    if sum([len(instructions(case)) for case in run[1:]]) > _LONGEST_COPY:
        return [_guarded(run, switch)]
    for index in range(len(run) - 2, -1, -1):
        following = run[index + 1]
        targets: dict[Value, Value] = {each.target: each.target for each in instructions(following) if each.target}
        copy = Region()
        copy_region(following, copy, targets)
        run[index].insts.extend(copy.insts)
    return run


def _guarded(run: list[Region], switch: Inst) -> Region:
    merged = Region()
    merged.labels = tuple([label for case in run for label in case.labels])
    merged.is_default = any(case.is_default for case in run)
    builder = _builder(merged, switch)
    selector = switch.args[0]
    entered: Value | None = None
    for index, case in enumerate(run[:-1]):
        if case.is_default:
            later = tuple([label for other in run[index + 1 :] for label in other.labels])
            entered = builder.unary(ops.NOT, _matches(builder, selector, later, None))
        else:
            entered = _matches(builder, selector, case.labels, entered)
        builder.control(ops.IF, [entered], 2).regions[0].insts = case.insts
    merged.insts.extend(run[-1].insts)
    return merged


def _matches(builder: Builder, selector: Value, labels: tuple[int, ...], already: Value | None) -> Value:
    """Whether `already` holds, or the selector is one of the labels."""
    result = already
    for label in labels:
        equal = builder.compare(ops.EQ, selector, constant(selector.type, label))
        result = equal if result is None else builder.binary(ops.OR, result, equal)
    assert result is not None
    return result


def _builder(region: Region, switch: Inst) -> Builder:
    builder = Builder(region)
    builder.pos = switch.pos
    return builder
