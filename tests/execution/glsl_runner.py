"""Runs a program as GLSL or GLSL ES on llvmpipe, or as Vulkan's GLSL through glslang on lavapipe."""

import tempfile
from dataclasses import replace
from pathlib import Path

from tests.execution import vulkan_runner
from tools.oracles import llvmpipe, shaderc
from tools.oracles.jobs import GlProgram, GlUniform, Image, Sampler

_SUFFIXES = {"uint": "u", "double": "lf"}


def to_spirv(code, stage, env="vulkan1.1"):
    """What glslang makes of Vulkan's GLSL."""
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, f"shader.{stage}")
        path.write_text(code, encoding="utf-8")
        return shaderc.Compilation(path, stage, env, {}, []).run()


def run(program, outputs, target):
    """Return the buffers by name and the picture. `outputs` holds the `Output` of each stage."""
    if target == "vkglsl":
        return vulkan_runner.run(program, {stage: to_spirv(output.code, stage) for stage, output in outputs.items()})
    job = GlProgram(
        stages={stage: _with_constants(output.code, program.constants) for stage, output in outputs.items()},
        buffers=dict(program.buffers),
        groups=program.groups,
        **program.draw_settings,
    )
    for name, value in program.uniforms.items():
        job.uniforms[name] = GlUniform(value.type.kind, value.type.rows, value.type.columns, value.data)
    for name, elements in program.textures.items():
        if not isinstance(elements[0], Sampler):
            job.textures |= _by_element(name, elements)
    for output in outputs.values():
        _add_pairs(job, program, output.reflection)
    buffers, pixels = llvmpipe.run(job)
    return program.buffers | buffers, pixels


def _with_constants(code, constants):
    version, rest = code.split("\n", 1)
    lines = [f"#define SPEC_CONSTANT_{number} {_literal(value)}" for number, value in constants.items()]
    return "\n".join([version, *lines, rest])


def _literal(value):
    (number,) = value.components
    return str(bool(number)).lower() if value.type.kind == "bool" else f"{number}{_SUFFIXES.get(value.type.kind, '')}"


def _by_element(name, elements):
    return {f"{name}[{index}]" if len(elements) > 1 else name: element for index, element in enumerate(elements)}


def _add_pairs(job, program, reflection):
    """A texture that was paired with a sampler is bound with that sampler."""
    for texture in reflection.textures.values():
        elements = program.textures.get(texture.source_name, [])
        samplers = [found[0] for name, found in program.textures.items() if texture.name.endswith(f"_{name}")]
        if samplers and isinstance(samplers[0], Sampler):
            elements = [replace(each, sampler=samplers[0]) for each in elements if isinstance(each, Image)]
        job.textures |= _by_element(texture.name, elements)
