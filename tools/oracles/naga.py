"""naga, the WGSL compiler of Firefox, inside pip's `wgpu`, on lavapipe and in a child process.

It accepts much that Tint refuses, and refuses some of what Tint accepts, so a shader must pass both.
"""

from tools.child import ChildDied
from tools.oracles import Missing, lavapipe
from tools.oracles.driver import Driver
from tools.oracles.jobs import Job, Result

_DRIVER = Driver("wgpu", lavapipe.environment)


def probe() -> None:
    _DRIVER.child.call("tools.oracles.naga:_open_device")


def has_features_of(code: str) -> bool:
    """naga takes neither `enable subgroups` nor all the functions that it brings."""
    return "enable subgroups;" not in code


def check(code: str) -> str | None:
    """Return naga's complaint about a shader, or None if it is valid."""
    try:
        complaint: str | None = _DRIVER.child.call("tools.oracles.webgpu.device:check", code)
    except ChildDied as death:
        return f"wgpu died: {death}"
    return complaint


def run(job: Job, overrides: dict[int, float] | None = None) -> Result:
    """Run a `Dispatch` or a `Draw` whose stages are WGSL in UTF-8. Raises `Refused` if wgpu does not take it.

    WebGPU's Y points the other way from Vulkan's, so a draw gives what the job describes if the vertex stage negates Y.
    """
    result: Result = _DRIVER.run("tools.oracles.webgpu.pipelines:run", job, overrides or {})
    return result


def _open_device() -> None:
    try:
        from tools.oracles.webgpu.device import open_device

        open_device()
    except Exception as error:
        raise Missing(f"wgpu does not start on lavapipe: {error!r}") from None
