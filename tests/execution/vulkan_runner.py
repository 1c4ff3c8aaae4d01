"""Runs a program's SPIR-V on lavapipe, binding its data by the names in the modules."""

import re

from tests.execution.programs import BUFFER_WORDS
from tests.support import spirv_interface
from tools.oracles import lavapipe
from tools.oracles.jobs import Buffer, Dispatch, Draw, Slot

_PUSH_CONSTANT_BYTES = 128


def run(program, modules):
    """Return the buffers by name and the picture. `modules` holds the SPIR-V by stage."""
    job = make_job(program, modules)
    textures = {letters_and_digits(name): elements for name, elements in program.textures.items()}
    buffer_slots = {}
    for variable in (variable for code in modules.values() for variable in spirv_interface.variables(code)):
        for element in range(variable.count):
            slot = Slot(variable.set, variable.binding, element)
            if variable.storage == "push_constant":
                job.push_constants = program.buffers[variable.name][:_PUSH_CONSTANT_BYTES]
            elif variable.storage == "opaque":
                job.resources[slot] = textures[letters_and_digits(variable.name)][element]
            elif variable.storage != "input":
                name = f"{variable.name}[{element}]" if variable.count > 1 else variable.name
                data = bytearray(program.buffers.get(name, bytes(4 * BUFFER_WORDS)))
                variable.fill(program.uniforms, data)
                job.resources[slot] = Buffer(bytes(data), variable.storage)
                buffer_slots[name] = slot
    result = lavapipe.run(job)
    return {name: result.buffers[slot] for name, slot in buffer_slots.items()}, result.pixels


def make_job(program, modules):
    constants = {number: value.data for number, value in program.constants.items()}
    if "comp" in modules:
        return Dispatch(stages=modules, constants=constants, groups=program.groups)
    return Draw(stages=modules, constants=constants, **program.draw_settings)


def letters_and_digits(name):
    """A sampler taken out of a struct may be named `material.albedo` or `material_albedo`."""
    return re.sub(r"[\W_]", "", name)
