"""Telling a shader's stage from its text, when neither the caller nor the file's name does."""

from __future__ import annotations

from typing import Final

from shadeloom.diagnostics import Report
from shadeloom.glsl.directives import Preprocessed
from shadeloom.ir.module import Stage

_PRAGMA_STAGES: Final = {
    "vertex": Stage.VERT,
    "tesscontrol": Stage.TESC,
    "tesseval": Stage.TESE,
    "geometry": Stage.GEOM,
    "fragment": Stage.FRAG,
    "compute": Stage.COMP,
    "task": Stage.TASK,
    "mesh": Stage.MESH,
    "raygen": Stage.RGEN,
    "intersect": Stage.RINT,
    "anyhit": Stage.RAHIT,
    "closest": Stage.RCHIT,
    "miss": Stage.RMISS,
    "callable": Stage.RCALL,
}

# Words that only one stage has any use for.
_TELLING_WORDS: Final = {
    Stage.VERT: "attribute gl_Vertex gl_VertexID gl_VertexIndex gl_InstanceID gl_InstanceIndex ftransform",
    Stage.TESC: "gl_out",
    Stage.TESE: "gl_TessCoord",
    Stage.GEOM: "EmitVertex EmitStreamVertex",
    Stage.FRAG: "discard gl_FragColor gl_FragData gl_FragCoord gl_FragDepth gl_FrontFacing gl_PointCoord",
    Stage.COMP: "local_size_x local_size_x_id gl_GlobalInvocationID gl_LocalInvocationID gl_WorkGroupID",
    Stage.TASK: "EmitMeshTasksEXT",
    Stage.MESH: "SetMeshOutputsEXT",
    Stage.RINT: "reportIntersectionEXT",
    Stage.RAHIT: "ignoreIntersectionEXT terminateRayEXT",
    Stage.RCALL: "callableDataInEXT",
}


def find_stage(source: Preprocessed, report: Report, start: int) -> Stage | None:
    """None after an error."""
    for pos, words in source.pragmas:
        if words and words[0] == "shader_stage":
            stage = _PRAGMA_STAGES.get(words[2]) if len(words) == 4 else None
            if stage is None:
                report.error("stage", pos, f"'shader_stage' takes one of {', '.join(_PRAGMA_STAGES)} in brackets")
            return stage
    stages = stages_shown(source)
    if len(stages) == 1:
        return stages[0]
    error = report.error("stage", start, "cannot tell which stage this shader is for")
    error.hint('pass the stage (`-S frag`, or stage="frag"), or name the file with an extension such as .frag')
    return None


def stages_shown(source: Preprocessed) -> list[Stage]:
    used = {token.text for token in source.tokens}
    stages = [stage for stage, telling in _TELLING_WORDS.items() if not used.isdisjoint(telling.split())]
    if Stage.COMP in stages and (Stage.TASK in stages or Stage.MESH in stages):  # which have workgroups too
        stages.remove(Stage.COMP)
    return [Stage.VERT] if not stages and "gl_Position" in used and "gl_in" not in used else stages
