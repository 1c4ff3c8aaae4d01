"""Choosing among the entry points of a source that can have several."""

from __future__ import annotations

from shadeloom.api.options import ReadOptions
from shadeloom.diagnostics import NO_POS, Report
from shadeloom.ir.module import Module


def choose_entry_point(module: Module, report: Report, options: ReadOptions) -> Module:
    """Keep only the entry point that `entry` and `stage` describe, or all of them if neither is given."""
    if options.entry is None and options.stage is None:
        return module
    report.finish()
    points = module.entry_points
    chosen = [point for point in points if options.entry in (None, point.name) and options.stage in (None, point.stage)]
    if len(chosen) != 1:
        wanted = " ".join(filter(None, [options.stage, "entry point", options.entry and f"'{options.entry}'"]))
        error = report.error("no-entry-point", NO_POS, f"there is {'more than one' if chosen else 'no'} {wanted}")
        for point in chosen or points:
            error.note(NO_POS, f"there is a {point.stage} entry point '{point.name}'")
        if chosen:
            error.hint("give both its name and its stage")
    elif len(points) > 1:
        import shadeloom.passes.select_entry

        shadeloom.passes.select_entry.keep_entry_point(module, chosen[0])
    return module
