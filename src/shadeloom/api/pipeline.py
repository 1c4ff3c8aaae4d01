"""The passes that options ask for, which run between any reader and any writer."""

from __future__ import annotations

from typing import TYPE_CHECKING

from shadeloom.api.formats import Target
from shadeloom.api.options import WriteOptions
from shadeloom.diagnostics import Report

if TYPE_CHECKING:
    from shadeloom.ir import Module


def apply_options(module: Module, report: Report, options: WriteOptions) -> None:
    """Each pass is imported only if it runs."""
    warn_of_unset_reads(module, report, options.warn_unset)
    if module.is_shadertoy:
        from shadeloom.passes.zero_variables import zero_variables

        zero_variables(module)
    if options.constants:
        from shadeloom.passes.specialize import set_constants

        set_constants(module, options.constants, report)
    if options.has_conventions:
        _apply_conventions(module, report, options)
    if module.language == "d3d9" and _allows_fast_math(module, options):
        from shadeloom.d3d9.lift.products import use_plain_products

        use_plain_products(module)
    if options.optimize:
        _optimize(module, report, options)


def apply_preset(module: Module, report: Report, target: Target) -> dict[str, int]:
    """Returns the counts of resources that SDL asks for."""
    from shadeloom.sdl import preset

    return preset.apply_preset(module, report, f"{target.name}:{target.version}" if target.version else target.name)


def count_instructions(module: Module) -> dict[str, int]:
    from shadeloom.passes.optimize import statistics

    return statistics.count_instructions(module)


def warn_of_unset_reads(module: Module, report: Report, mode: str) -> None:
    if mode != "never":
        from shadeloom.passes.optimize import unset

        unset.warn_of_unset_reads(module, report, mode)


def _apply_conventions(module: Module, report: Report, options: WriteOptions) -> None:
    from shadeloom.passes.conventions import apply_conventions

    apply_conventions(
        module,
        report,
        flip_y=options.flip_y,
        depth_range=options.depth_range,
        half_pixel=options.half_pixel,
        alpha_test=options.alpha_test,
        attribute_swizzles=options.attribute_swizzles,
    )


def _optimize(module: Module, report: Report, options: WriteOptions) -> None:
    from shadeloom.passes.optimize.pipeline import optimize

    report.finish()
    optimize(module, report, fast_math=_allows_fast_math(module, options), unroll=options.unroll)


def _allows_fast_math(module: Module, options: WriteOptions) -> bool:
    """Entry points may share functions, so all must allow it."""
    return bool(options.fast_math) and all(entry.stage in options.fast_math for entry in module.entry_points)
