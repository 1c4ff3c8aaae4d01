"""Writes GLSL, GLSL ES and Vulkan's GLSL.

Passes bring a module down to what one version has, and note in a `Target` what they cannot. If no version was named,
the lowest is tried first, and what it lacks tells which to try next. Only the version that serves is printed.
"""

from __future__ import annotations

from typing import Final

from shadeloom.diagnostics import Report
from shadeloom.glsl.writer.lowering import lower, prepare
from shadeloom.glsl.writer.shader import print_shader
from shadeloom.glsl.writer.target import DESKTOP_VERSIONS, Target
from shadeloom.ir.clone import clone
from shadeloom.ir.module import Module, Stage
from shadeloom.reflect.written import Written

_LOWEST: Final = {"glsl": 330, "essl": 300, "vkglsl": 450}
_LOWEST_FOR_COMPUTE: Final = {"glsl": 430, "essl": 310, "vkglsl": 450}


def write_glsl(module: Module, report: Report, *, dialect: str, version: str | None) -> Written:
    """`dialect` is "glsl", "essl" or "vkglsl". The module has one entry point."""
    number = int(version) if version else _first_version(module, dialect)
    used = prepare(module, report, dialect)
    while True:
        target = Target(module, dialect, number, is_open=not version)
        shader = lower(module if version else clone(module), report, target, used)
        number = 0 if version else target.higher_version()
        if not number:
            target.report(report)
            report.finish()
            return print_shader(shader, target)


def _first_version(module: Module, dialect: str) -> int:
    if dialect == module.language == "glsl" and module.version in DESKTOP_VERSIONS:
        return module.version
    return (_LOWEST_FOR_COMPUTE if module.entry_points[0].stage is Stage.COMP else _LOWEST)[dialect]
