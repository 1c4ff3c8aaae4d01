"""Translates rows to a text target, and has an independent compiler judge the result. This runs in child processes."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass

import shadeloom
from tools.conformance import checks, glsl, hlsl, msl, wgsl
from tools.corpus import Row
from tools.oracles import Refused, glslang, spirv_cross

Shaders = Sequence[tuple[str, str]]  # The code and the stage of each.


@dataclass(frozen=True)
class Judge:
    """`stages` are those that the target has. `complaints` gives None for each shader that is accepted."""

    stages: str
    probe: Callable[[], None]
    complaints: Callable[[Shaders], list[str | None]]


_CLASSIC = "vert tesc tese geom frag comp"
_WITH_MESHES = f"{_CLASSIC} task mesh"
_EVERY_STAGE = f"{_WITH_MESHES} rgen rint rahit rchit rmiss rcall"
JUDGES = {
    "glsl": Judge(_CLASSIC, glsl.probe, lambda shaders: glsl.complaints(shaders, vulkan=False)),
    "essl": Judge(_CLASSIC, glsl.probe, lambda shaders: glsl.complaints(shaders, vulkan=False)),
    "vkglsl": Judge(_EVERY_STAGE, glsl.probe, lambda shaders: glsl.complaints(shaders, vulkan=True)),
    "hlsl": Judge(_WITH_MESHES, hlsl.probe, lambda shaders: hlsl.complaints([code for code, _ in shaders])),
    "msl": Judge("vert frag comp", msl.probe, lambda shaders: msl.complaints([code for code, _ in shaders])),
    "wgsl": Judge("vert frag comp", wgsl.probe, lambda shaders: wgsl.complaints([code for code, _ in shaders])),
}


@dataclass(frozen=True)
class Verdict:
    """What became of one row. At most one of these is set, and none if the judge accepted the code."""

    refusal: str = ""  # Our reason for not translating it.
    complaint: str = ""  # The judge's.
    crash: str = ""


def judge_of(target: str) -> Judge:
    return JUDGES[target.partition(":")[0]]


def translate(rows: Sequence[Row], target: str) -> list[Verdict]:
    results = [_translated(row, target) for row in rows]
    shaders = [(code, row.stage) for code, row in zip(results, rows, strict=True) if isinstance(code, str)]
    complaints = iter(judge_of(target).complaints(shaders) if shaders else [])
    return [Verdict(complaint=next(complaints) or "") if isinstance(result, str) else result for result in results]


def _translated(row: Row, target: str) -> str | Verdict:
    try:
        code = shadeloom.compile(row.path, target, **row.options).code
    except shadeloom.Error as error:
        first = error.diagnostics[0]
        return Verdict(refusal=f"{first.code}: {first.message}")
    except Exception as error:
        return Verdict(crash=checks.crash_of(error).message)
    assert isinstance(code, str)
    return code


def reason_of(refusal: str) -> str:
    """A refusal without the place in a binary module that it starts with."""
    return re.sub(r"word \d+ \(\w+\): ", "", refusal)


def peer_translates(row: Row) -> list[str]:
    """The targets that SPIRV-Cross writes for a row. For GLSL it is given glslang's module, if there is a valid one."""
    if row.language == "spirv":
        return list(row.peer)
    if not row.spirv:
        return []
    flags = [f"-I{folder}" for folder in (row.path.parent, *row.include_dirs)]
    flags += [f"-D{name}={value}" for name, value in row.defines.items()]
    flags.append("-P#extension GL_GOOGLE_include_directive : enable\n")
    try:
        code = glslang.compile(row.path.read_text("utf-8-sig", "replace"), row.stage, row.env, flags=flags)
    except Refused:
        return []
    return [target for target in spirv_cross.FLAGS if spirv_cross.translates(code, target)]
