"""Tries versions until one serves."""

from __future__ import annotations

from typing import Final

from shadeloom.diagnostics import Report
from shadeloom.glsl.writer.lowering import lower, prepare
from shadeloom.glsl.writer.shader import print_shader
from shadeloom.glsl.writer.target import DESKTOP_VERSIONS, Target, source_needs
from shadeloom.ir.clone import clone
from shadeloom.ir.module import CLASSIC_STAGES, Module, Stage
from shadeloom.reflect.written import Written

_LOWEST: Final = {"glsl": 330, "essl": 300, "vkglsl": 450}
_LOWEST_FOR_COMPUTE: Final = {"glsl": 430, "essl": 310, "vkglsl": 450}


def write_glsl(module: Module, report: Report, *, dialect: str, version: str | None) -> Written:
    """`dialect` is "glsl", "essl" or "vkglsl". The module has one entry point."""
    number = int(version) if version else _first_version(module, dialect)
    used = prepare(module, report, dialect)
    is_open = not version and (dialect != "vkglsl" or _may_need_rays(module, used))
    while True:
        target = Target(module, dialect, number, is_open=is_open)
        shader = lower(clone(module) if is_open else module, report, target, used)
        number = target.higher_version() if is_open else 0
        if not number:
            target.report(report)
            report.finish()
            return print_shader(shader, target)


def _first_version(module: Module, dialect: str) -> int:
    if dialect == module.language == "glsl" and module.version in DESKTOP_VERSIONS:
        return module.version
    return (_LOWEST_FOR_COMPUTE if module.entry_points[0].stage is Stage.COMP else _LOWEST)[dialect]


def _may_need_rays(module: Module, used: dict[str, int]) -> bool:
    """Of all that Vulkan's GLSL has, only rays need more than its lowest version."""
    entry = module.entry_points[0]
    is_classic = not used and entry.stage in CLASSIC_STAGES and not entry.foreign
    return not is_classic or any(need.startswith("Ray") for need in source_needs(module))
