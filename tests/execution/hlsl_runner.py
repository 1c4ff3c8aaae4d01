"""Runs a program's HLSL on lavapipe, as DXC compiles it to SPIR-V with Direct3D's layouts.

Data is bound where the reflection says: DXC is told to give each of its registers one of Vulkan's bindings, and refuses
any other register. Each stage has a set of its own, since registers are chosen for each stage apart.
"""

import dataclasses
import struct

from tests.execution import feature_runner
from tests.execution.programs import BUFFER_WORDS
from tests.execution.vulkan_runner import letters_and_digits, make_job
from tests.support import spirv_interface
from tools.conformance import hlsl
from tools.oracles import Refused, dxc, lavapipe
from tools.oracles.feature_jobs import Scene
from tools.oracles.jobs import Buffer, Image, Slot

_SUFFIXES = {"uint": "u", "float": "f", "double": "L"}

# Intrinsics that DXC has in DXIL but not in SPIR-V, each with its overloads. `#` is the size of a vector.
_BYTES = "uint4(24, 16, 8, 0)"
_STAND_INS = {
    "asuint16": [
        "uint16_t# {}(float16_t# x) { return uint16_t#(f32tof16(float#(x))); }",
        "uint16_t# {}(int16_t# x) { return uint16_t#(x); }",
    ],
    "asint16": [
        "int16_t# {}(float16_t# x) { return int16_t#(f32tof16(float#(x))); }",
        "int16_t# {}(uint16_t# x) { return int16_t#(x); }",
    ],
    "asfloat16": [
        "float16_t# {}(uint16_t# x) { return float16_t#(f16tof32(uint#(x))); }",
        "float16_t# {}(int16_t# x) { return float16_t#(f16tof32(uint#(x))); }",
    ],
    "dot4add_i8packed": [
        f"int {{}}(uint a, uint b, int c) {{ return dot(asint(a << {_BYTES}) >> 24, asint(b << {_BYTES}) >> 24) + c; }}"
    ],
    "dot4add_u8packed": [
        f"uint {{}}(uint a, uint b, uint c) {{ return dot(a >> {_BYTES} & 255, b >> {_BYTES} & 255) + c; }}"
    ],
}


def compute(output, data):
    """Run one workgroup on the shader's only buffer, and return what that then holds."""
    return lavapipe.compute(_to_spirv(output, _bindings(output.reflection), 0, {}), data)


def run(program, outputs):
    """Return the buffers by name and the picture. `outputs` holds the `Output` of each stage."""
    job = make_job(program, dict.fromkeys(outputs))
    buffer_slots = {}
    for set, (stage, output) in enumerate(outputs.items()):
        bindings = _bindings(output.reflection)
        code = job.stages[stage] = _to_spirv(output, bindings, set, _macros(program))
        for resource in _resources(output.reflection):
            for element in range(resource.count):
                slot = Slot(set, bindings[_register(resource)], element)
                if resource in output.reflection.acceleration_structures.values():
                    job.resources[slot] = Scene()
                elif resource not in output.reflection.blocks.values():
                    job.resources[slot] = _texture(program, resource, element)
                elif slot not in job.resources:
                    name = f"{resource.source_name}[{element}]" if resource.count > 1 else resource.source_name
                    kind = "uniform" if resource.slot_kind == "b" else "storage"
                    job.resources[slot] = Buffer(_contents(program, name, code, slot), kind)
                    buffer_slots.setdefault(name, []).append(slot)
    result = feature_runner.run_with_scene(job) if Scene() in job.resources.values() else lavapipe.run(job)
    buffers = {
        name: _merged(job.resources[slots[0]].data, [result.buffers[slot] for slot in slots])
        for name, slots in buffer_slots.items()
    }
    return buffers, result.pixels


def _resources(reflection):
    kinds = (
        reflection.blocks,
        reflection.textures,
        reflection.images,
        reflection.samplers,
        reflection.acceleration_structures,
    )
    return [resource for kind in kinds for resource in kind.values()]


def _register(resource):
    return f"{resource.slot_kind}{resource.binding}", str(resource.set or 0)


def _bindings(reflection):
    registers = dict.fromkeys(map(_register, _resources(reflection)))
    return {register: binding for binding, register in enumerate(registers)}


def _to_spirv(output, bindings, set, macros):
    """Raises `Refused` unless the code is also valid for Direct3D."""
    header, body = output.code.split("\n", 1)
    code = "\n".join([header, *[f"#define {name} {value}" for name, value in macros.items()], body])
    if complaint := hlsl.complaint(code):
        raise Refused(complaint)
    stage, model, _ = hlsl.profile(code)
    flags = ["-HV", "2021"]
    for register, binding in bindings.items():
        flags += ["-fvk-bind-register", *register, str(binding), str(set)]
    return dxc.to_spirv(_with_stand_ins(code), stage, model, flags)


def _with_stand_ins(code):
    for name, forms in _STAND_INS.items():
        if f"{name}(" in code:
            overloads = dict.fromkeys(form.replace("#", size) for form in forms for size in ("", "2", "3", "4"))
            code = "\n".join([*overloads, ""]).replace("{}", f"my_{name}") + code.replace(f"{name}(", f"my_{name}(")
    return code


def _macros(program):
    constants = {f"SPEC_CONSTANT_{id}": _literal(value) for id, value in program.constants.items()}
    return constants | {"PATCH_VERTICES": program.draw.get("vertices", 3)}


def _literal(value):
    (number,) = value.components
    return f"{number!r}{_SUFFIXES.get(value.type.kind, '')}"


def _contents(program, name, code, slot):
    if name == "DispatchValues":
        return struct.pack("4I", *program.groups, 0)
    data = bytearray(program.buffers.get(name, bytes(4 * BUFFER_WORDS)))
    for variable in spirv_interface.variables(code):
        if variable.binding == slot.binding:
            variable.fill(program.uniforms, data)
    return bytes(data)


def _texture(program, resource, element):
    textures = {letters_and_digits(name): elements for name, elements in program.textures.items()}
    made = textures[letters_and_digits(resource.source_name)][element]
    if isinstance(made, Image) and made.kind == "combined":
        return made.sampler if resource.slot_kind == "s" else dataclasses.replace(made, kind="sampled")
    return made


def _merged(before, copies):
    """Each stage has its own copy of a buffer. This has what any of them wrote."""
    columns = zip(before, *copies, strict=True)
    return bytes(next((byte for byte in after if byte != old), old) for old, *after in columns)
