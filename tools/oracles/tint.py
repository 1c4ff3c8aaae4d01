"""Tint, the WGSL compiler of Chrome, from npm's `webgpu`. One Node process checks, and another runs.

The package is looked for in `.oracles/node_modules`, and then in the folders of `NODE_PATH`.
"""

import atexit
import base64
import json
import os
import select
import subprocess
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import Any, TextIO

from tools.child import ROOT
from tools.oracles import Missing, Refused, find_program, lavapipe
from tools.oracles.jobs import Buffer, Dispatch, Result, Slot

_SECONDS = 60


def probe() -> None:
    if complaint := check("fn nothing() {}"):
        raise Missing(f"Tint does not start: {complaint}")


def check(code: str, *, pipeline: bool = False) -> str | None:
    """Return Tint's first complaint about a shader, or None if it is valid.

    With `pipeline`, a compute pipeline is made too, which is when expressions of overrides are evaluated.
    """
    try:
        complaint: str | None = _ask("null", {"code": code, "pipeline": pipeline})
    except Refused as failure:
        return str(failure)
    return complaint


def run(job: Dispatch, overrides: dict[int, float]) -> Result:
    """Run WGSL on lavapipe, through Dawn. Its resources must be buffers."""
    code = job.stages["comp"].decode()
    buffers = [
        {
            "set": slot.set,
            "binding": slot.binding,
            "type": _binding_type(code, slot),
            "data": base64.b64encode(buffer.data).decode(),
        }
        for slot, buffer in job.resources.items()
        if isinstance(buffer, Buffer)
    ]
    constants = {number: float(value) for number, value in overrides.items() if f"@id({number})" in code}
    answer = _ask("vulkan", {"code": code, "buffers": buffers, "constants": constants, "groups": job.groups})
    if answer["complaint"]:
        raise Refused(f"Dawn: {answer['complaint']}")
    return Result(dict(zip(job.resources, map(base64.b64decode, answer["buffers"]), strict=True)), [])


def _binding_type(code: str, slot: Slot) -> str:
    declared = code.partition(f"@group({slot.set}) @binding({slot.binding}) var<")[2].partition(">")[0]
    return {"uniform": "uniform", "storage, read": "read-only-storage"}.get(declared, "storage")


def _ask(backend: str, request: dict[str, Any]) -> Any:
    process, answers = _node(backend)
    assert process.stdin
    with suppress(BrokenPipeError):
        print(json.dumps(request), file=process.stdin, flush=True)
        if select.select([answers], [], [], _SECONDS)[0] and (answer := answers.readline()):
            return json.loads(answer)
    _end(process, answers)
    _node.cache_clear()
    raise Refused("Tint crashed or gave no answer")


@cache
def _node(backend: str) -> "tuple[subprocess.Popen[str], TextIO]":
    """The answers have a pipe of their own, since Dawn prints warnings on standard output."""
    command = [find_program("node"), Path(__file__).with_suffix(".mjs"), _package()]
    reading, writing = os.pipe()
    environment = os.environ | (lavapipe.environment() if backend == "vulkan" else {})
    process = subprocess.Popen(
        [*command, str(writing), backend],
        env=environment,
        stdin=subprocess.PIPE,
        stdout=subprocess.DEVNULL,
        pass_fds=[writing],
        text=True,
    )
    os.close(writing)
    answers = os.fdopen(reading, encoding="utf-8")
    atexit.register(_end, process, answers)
    return process, answers


def _end(process: "subprocess.Popen[str]", answers: TextIO) -> None:
    with suppress(BrokenPipeError), process, answers:
        process.kill()


def _package() -> Path:
    folders = [str(ROOT / ".oracles" / "node_modules"), *os.environ.get("NODE_PATH", "").split(os.pathsep)]
    for folder in filter(None, folders):
        if (found := Path(folder, "webgpu", "index.js")).is_file():
            return found
    raise Missing("npm's webgpu is neither in .oracles/node_modules nor on NODE_PATH")
