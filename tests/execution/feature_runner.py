"""Programs that use features, and how they run on lavapipe. `features/README.md` gives what they add to the format."""

from contextlib import closing
from dataclasses import replace

from tests.execution import vulkan_runner
from tests.execution.programs import BUFFER_WORDS, Program
from tests.support import spirv_interface
from tools.child import Child
from tools.oracles import lavapipe, spirv_val
from tools.oracles.driver import Driver
from tools.oracles.feature_jobs import AddressedBuffer, Scene, Trace
from tools.oracles.jobs import Buffer, Slot

# `Program` completes each stage of a draw in the same way, so these pass through it under the names of those.
_STAND_INS = {"task": "tesc", "mesh": "vert", "rgen": "vert", "rmiss": "tesc", "rchit": "tese", "rahit": "geom"} | {
    "rcall": "frag"
}

# Lavapipe compiles the shaders that build a scene on first use, which takes minutes on a busy machine.
_PATIENT = Driver("lavapipe", lavapipe.environment, seconds=300)


class FeatureProgram(Program):
    def __init__(self, case, *, hidden):
        sections = [replace(section, name=_STAND_INS.get(section.name, section.name)) for section in case.sections]
        super().__init__(replace(case, sections=sections), hidden=hidden)
        stages = [section.name for section in case.sections if section.name in (*_STAND_INS, "frag")]
        if stages not in ([], ["frag"]):
            self.sources = {stage: self.sources[_STAND_INS.get(stage, stage)] for stage in stages}


def run(program, modules):
    """Return the buffers by name and the picture. `modules` holds the SPIR-V by stage."""
    job = (
        Trace(stages=modules, groups=program.groups) if "rgen" in modules else vulkan_runner.make_job(program, modules)
    )
    slots = {}
    for variable in (variable for code in modules.values() for variable in spirv_interface.variables(code)):
        for element in range(variable.count):
            slot = Slot(variable.set, variable.binding, element)
            name = f"{variable.name}[{element}]" if variable.count > 1 else variable.name
            data = program.buffers.get(name, bytes(4 * BUFFER_WORDS))
            if variable.storage == "push_constant":
                job.push_constants = data[:128]
            elif variable.storage == "opaque":
                job.resources[slot] = Scene() if name == "scene" else program.textures[variable.name][element]
            elif variable.storage != "input":
                job.resources[slot] = (AddressedBuffer if name == "Memory" else Buffer)(data, variable.storage)
                slots[name] = slot
    if Scene() in job.resources.values():
        result = run_with_scene(job)
    else:
        result = _run_alone(job) if "mesh" in modules else lavapipe.run(job)
    buffers = {name: result.buffers[slot] for name, slot in slots.items()}
    if "Memory" in buffers:
        buffers["Memory"] = bytes(8) + buffers["Memory"][8:]
    return buffers, result.pixels


def run_with_scene(job):
    return _run_in(_PATIENT.child, job)


def _run_alone(job):
    """After other jobs in its process, lavapipe has culled a primitive that the same module keeps in a new one."""
    with closing(Child(lavapipe.environment(), seconds=300)) as child:
        return _run_in(child, job)


def _run_in(child, job):
    for code in job.stages.values():
        assert spirv_val.validate(code, "auto") is None
    return child.call("tools.oracles.vulkan.pipelines:run", job)
