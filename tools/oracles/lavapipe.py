"""Runs SPIR-V on Mesa's software Vulkan driver.

The driver checks nothing and crashes on bad input, so modules are validated first and run in a child process.
"""

import os
import tempfile

from tools.oracles import Missing, Refused, prefix_of, spirv_val
from tools.oracles.driver import Driver
from tools.oracles.jobs import Buffer, Dispatch, Job, Result, Slot


def probe() -> None:
    spirv_val.probe()
    _DRIVER.child.call("tools.oracles.lavapipe:_open_device")


def run(job: Job) -> Result:
    """Run a `Dispatch` or a `Draw`. Raises `Refused` if a module is invalid or brings the driver down."""
    for stage, code in job.stages.items():
        if complaint := spirv_val.validate(code, "auto", scalar=True):
            raise Refused(f"{stage}: {complaint}")
    result: Result = _DRIVER.run("tools.oracles.vulkan.pipelines:run", job)
    return result


def compute(code: bytes, data: bytes) -> bytes:
    """Run one workgroup on a storage buffer at set 0, binding 0, and return what the buffer then holds."""
    slot = Slot(0, 0)
    return run(Dispatch(stages={"comp": code}, resources={slot: Buffer(data)})).buffers[slot]


def environment() -> dict[str, str]:
    """The variables that lead a process to this driver."""
    variables = {
        "MESA_SHADER_CACHE_DISABLE": "true",
        "XDG_RUNTIME_DIR": os.environ.get("XDG_RUNTIME_DIR", tempfile.gettempdir()),
    }
    for manifest in prefix_of("spirv-val").glob("share/vulkan/icd.d/lvp_icd.*json"):
        variables["VK_DRIVER_FILES"] = str(manifest)
    return variables


_DRIVER = Driver("lavapipe", environment)


def _open_device() -> None:
    try:
        from tools.oracles.vulkan.device import open_device

        open_device()
    except Exception as error:
        raise Missing(f"lavapipe does not start: {error!r}") from None
