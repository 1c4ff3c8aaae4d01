"""Sorts modules into the stages of one pipeline, and merges those of one stage."""

from __future__ import annotations

from typing import Final

from shadeloom.diagnostics import NO_POS, Report
from shadeloom.ir.module import Module, Stage
from shadeloom.passes.link.compare import shader_name
from shadeloom.passes.link.merge import merge_libraries

_PIPELINES: Final = (
    (Stage.VERT, Stage.TESC, Stage.TESE, Stage.GEOM, Stage.FRAG),
    (Stage.TASK, Stage.MESH, Stage.FRAG),
    (Stage.COMP,),
    (Stage.RGEN, Stage.RINT, Stage.RAHIT, Stage.RCHIT, Stage.RMISS, Stage.RCALL),
)
# The stage that each cannot do without.
_NEEDS: Final = {Stage.TESC: Stage.TESE, Stage.TESE: Stage.VERT, Stage.GEOM: Stage.VERT, Stage.TASK: Stage.MESH}
_PLACING_VERTICES: Final = (Stage.VERT, Stage.TESE, Stage.GEOM, Stage.MESH)


def stage_of(module: Module) -> Stage:
    return module.stage or module.entry_points[0].stage


def is_glsl(module: Module) -> bool:
    return module.language in ("glsl", "essl") and module.spirv_version < 0


def last_vertex_stage(modules: list[Module]) -> Module | None:
    """The one whose vertices are captured and rasterised."""
    return next((module for module in reversed(modules) if stage_of(module) in _PLACING_VERTICES), None)


def arrange_stages(modules: list[Module], separable: bool, header: str | None, report: Report) -> list[Module]:
    """One module with one entry point for each stage, in pipeline order. Raises if there can be no such list."""
    _check_versions([module for module in modules if is_glsl(module)], report)
    by_stage: dict[Stage, list[Module]] = {}
    for module in modules:
        by_stage.setdefault(stage_of(module), []).append(module)
    pipeline = _pipeline(by_stage, report)
    for stage, needed in _NEEDS.items():
        if stage in by_stage and needed not in by_stage and not separable:
            message = f"{shader_name(stage)} needs {shader_name(needed)}, which the program lacks"
            report.error("link-stages", _place(by_stage[stage][0]), message).hint("only a separable program can do so")
    merged = {stage: _one_module(parts, stage, header, report) for stage, parts in by_stage.items()}
    whole = [each for stage in pipeline if (each := merged.get(stage)) is not None]
    if len(whole) < len(by_stage):
        report.finish()
    return whole


def _place(module: Module) -> int:
    named = [*[entry.function for entry in module.entry_points], *module.functions]
    return next((function.pos for function in named if function.pos != NO_POS), NO_POS)


def _pipeline(by_stage: dict[Stage, list[Module]], report: Report) -> tuple[Stage, ...]:
    pipeline = max(_PIPELINES, key=lambda stages: len(set(stages) & set(by_stage)))
    fitting = next(stage for stage in by_stage if stage in pipeline)
    for stage, modules in by_stage.items():
        if stage not in pipeline:
            message = f"{shader_name(stage)} cannot be in one program with {shader_name(fitting)}"
            error = report.error("link-stages", _place(modules[0]), message)
            error.note(_place(by_stage[fitting][0]), f"{shader_name(fitting)} is here")
    return pipeline


def _check_versions(modules: list[Module], report: Report) -> None:
    """Versions of desktop GLSL can be mixed. ESSL links only with the same version."""
    for module in modules[1:]:
        first = modules[0]
        names = [f"{each.language.upper()} {each.version}" for each in (first, module)]
        if "essl" in (first.language, module.language) and names[0] != names[1]:
            error = report.error("link-version", _place(module), f"{names[1]} cannot be linked with {names[0]}")
            error.note(_place(first), f"this file is {names[0]}")


def _one_module(parts: list[Module], stage: Stage, header: str | None, report: Report) -> Module | None:
    """None after an error."""
    mains = [module for module in parts if module.entry_points]
    for extra in mains[1:]:
        error = report.error("link-main", _place(extra), f"{shader_name(stage)} has a second entry point")
        error.note(_place(mains[0]), "the first is here")
    if not mains:
        report.error("link-main", _place(parts[0]), f"no file of {shader_name(stage)} has a `void main()`")
    if len(mains) != 1:
        return None
    if mains[0].stage is not None:
        return merge_libraries(parts, mains[0], header, report)
    if len(parts) > 1:
        report.error("link-stages", _place(mains[0]), "only GLSL files can be joined into one stage")
        return None
    return mains[0]
