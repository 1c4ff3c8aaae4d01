"""Runs a program as WGSL on wgpu, binding its data by what the reflection says. Subgroups need Dawn instead."""

from tests.execution.routes import DIRECT
from tests.execution.vulkan_runner import make_job
from tools.oracles import Refused, naga, tint
from tools.oracles.jobs import Dispatch
from tools.webgpu_host import Host


def translate(source, stage, route=DIRECT, *, constants=None):
    """WGSL that Tint accepts. Y is negated, so that a picture is as it would be under Vulkan."""
    output = route.translate_fixing(source, stage, "wgsl", constants, flip_y=stage == "vert")
    if complaint := tint.check(output.code, pipeline=stage == "comp" and "override" in output.code):
        raise Refused(f"Tint: {complaint}")
    return output


def run(program, outputs):
    """Return the buffers by name and the picture. `outputs` holds what `translate` gave, by stage."""
    host = Host(
        make_job(program, dict.fromkeys(outputs)), program.buffers, columns_of(program.uniforms), program.textures
    )
    for stage, output in outputs.items():
        host.add_stage(stage, output)
    driver = naga if all(naga.has_features_of(output.code) for output in outputs.values()) else tint
    result = driver.run(host.job, program.constant_values)
    return program.buffers | {name: result.buffers[slot] for name, slot in host.block_slots.items()}, result.pixels


def compute(output, data):
    """Run one workgroup on the shader's only buffer, and return what that then holds."""
    (block,) = output.reflection.blocks.values()
    host = Host(Dispatch(stages={}), {block.source_name: data})
    host.add_stage("comp", output)
    return naga.run(host.job).buffers[host.block_slots[block.source_name]]


def columns_of(uniforms):
    columns = {}
    for name, value in uniforms.items():
        size = len(value.data) // value.type.columns
        columns[name] = [value.data[start : start + size] for start in range(0, len(value.data), size)]
    return columns
