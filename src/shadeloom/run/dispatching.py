"""Runs a compute shader, with as many whole workgroups in a tile as fit."""

from __future__ import annotations

import math
import operator
from functools import partial
from typing import Any, Final

import numpy as np

from shadeloom.diagnostics import Report
from shadeloom.ir.module import Module, Stage, default_of
from shadeloom.run.faults import BadArgument
from shadeloom.run.lanes import Dense, Lane, at_lane, varies
from shadeloom.run.launch import Launch, Settings, entry_point
from shadeloom.run.subgroups import subgroup_built_ins

_MOST_GROUPS: Final = (1 << 32) - 1
_MOST_INVOCATIONS: Final = 1 << 16  # in a workgroup


def dispatch(module: Module, report: Report, groups: Any, settings: Settings) -> None:
    entry, counts = entry_point(module, Stage.COMP, report, "dispatch"), _group_counts(groups)
    sizes = [known.integer for size in entry.workgroup_size if (known := default_of(size)) is not None]
    cohort, total = math.prod(sizes), math.prod(counts)
    if cohort > _MOST_INVOCATIONS:
        report.limit(entry.function.pos, f"a workgroup is past the limit of {_MOST_INVOCATIONS:,} invocations")
    has_squares = "DerivativeGroupQuadsKHR" in entry.modes
    has_quads = has_squares or "DerivativeGroupLinearKHR" in entry.modes
    if (has_quads and cohort % 4) or (has_squares and (sizes[0] % 2 or sizes[1] % 2)):
        report.stop("cannot-run", entry.function.pos, "derivatives need a workgroup that is made of whole quads")
    launch = Launch(module, [entry.function], report, settings.checked, cohort)
    bindings = launch.bind(settings)
    bindings.finish(needs_every_block=True)
    order = _lane_order(sizes, has_squares)
    per_tile = max(launch.tile_lanes // cohort, 1)
    for first in range(0, total, per_tile):
        numbers = np.arange(first, min(first + per_tile, total))
        built_ins = _built_ins(numbers, counts, sizes, order)
        if launch.has_subgroup_inputs:
            built_ins |= subgroup_built_ins(np.tile(np.arange(cohort), len(numbers)), cohort)
        machine = launch.start(bindings, len(numbers) * cohort, launch.built_in_inputs(built_ins), cohort)
        machine.has_quads = has_quads
        launch.run(machine, partial(_describe, built_ins["GlobalInvocationId"]))


def _group_counts(groups: Any) -> list[int]:
    try:
        counts = [operator.index(count) for count in (groups if np.ndim(groups) else [groups])]
    except (TypeError, ValueError):
        counts = []
    if not 1 <= len(counts) <= 3 or not all(0 <= count <= _MOST_GROUPS for count in counts):
        raise BadArgument(f"groups must be one to three counts of workgroups, not {groups!r}")
    return [*counts, 1, 1][:3]


def _coordinates(numbers: Dense, sizes: list[int]) -> list[Lane]:
    """X runs fastest. Along an axis of one, all lanes agree."""
    return [numbers // math.prod(sizes[:axis]) % size if size > 1 else np.intp(0) for axis, size in enumerate(sizes)]


def _lane_order(sizes: list[int], is_in_squares: bool) -> Dense:
    """The local index of each lane of a workgroup. Derivatives need the four of a quad in a row."""
    indices = np.arange(math.prod(sizes))
    return indices.reshape(-1, 2, sizes[0] // 2, 2).transpose(0, 2, 1, 3).ravel() if is_in_squares else indices


def _built_ins(groups: Dense, counts: list[int], sizes: list[int], order: Dense) -> dict[str, list[Lane]]:
    cohort = len(order)
    index = np.tile(order, len(groups))
    group = [id.repeat(cohort) if varies(id) else id for id in _coordinates(groups, counts)]
    local = [np.tile(id, len(groups)) if varies(id) else id for id in _coordinates(order, sizes)]
    return {
        "NumWorkgroups": list(counts),
        "WorkgroupSize": list(sizes),
        "WorkgroupId": group,
        "LocalInvocationId": local,
        "LocalInvocationIndex": [index],
        "GlobalInvocationId": [outer * size + inner for outer, size, inner in zip(group, sizes, local, strict=True)],
    }


def _describe(ids: list[Lane], lane: int) -> str:
    return f", in invocation ({', '.join(str(at_lane(id, lane)) for id in ids)})"
