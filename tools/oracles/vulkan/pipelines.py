"""Turns a job into a pipeline and runs it."""

import struct
from array import array
from typing import Any

import vulkan as vk

from tools.oracles.feature_jobs import Trace
from tools.oracles.jobs import Dispatch, Draw, Image, Job, Result
from tools.oracles.vulkan.buffers import make_buffer
from tools.oracles.vulkan.device import Recording, constant, extension_function
from tools.oracles.vulkan.rays import launch, ray_pipeline
from tools.oracles.vulkan.resources import GENERAL, Bindings, bind, level_region, make_image

_STAGES = {
    "vert": vk.VK_SHADER_STAGE_VERTEX_BIT,
    "tesc": vk.VK_SHADER_STAGE_TESSELLATION_CONTROL_BIT,
    "tese": vk.VK_SHADER_STAGE_TESSELLATION_EVALUATION_BIT,
    "geom": vk.VK_SHADER_STAGE_GEOMETRY_BIT,
    "frag": vk.VK_SHADER_STAGE_FRAGMENT_BIT,
    "comp": vk.VK_SHADER_STAGE_COMPUTE_BIT,
    "task": vk.VK_SHADER_STAGE_TASK_BIT_EXT,
    "mesh": vk.VK_SHADER_STAGE_MESH_BIT_EXT,
    "rgen": vk.VK_SHADER_STAGE_RAYGEN_BIT_KHR,
    "rahit": vk.VK_SHADER_STAGE_ANY_HIT_BIT_KHR,
    "rchit": vk.VK_SHADER_STAGE_CLOSEST_HIT_BIT_KHR,
    "rmiss": vk.VK_SHADER_STAGE_MISS_BIT_KHR,
    "rcall": vk.VK_SHADER_STAGE_CALLABLE_BIT_KHR,
}
_RGBA32F = vk.VK_FORMAT_R32G32B32A32_SFLOAT


def run(job: Dispatch | Draw) -> Result:
    with Recording() as recording:
        bindings = bind(recording, job)
        picture = b""
        if isinstance(job, Trace):
            _trace(recording, job, bindings)
        elif isinstance(job, Dispatch):
            _dispatch(recording, job, bindings)
        else:
            picture = _draw(recording, job, bindings)
        recording.barrier()
        recording.submit()
        buffers = {slot: bytes(mapped) for slot, mapped in bindings.contents.items()}
        return Result(buffers, list(array("f", bytes(picture))))


def _dispatch(recording: Recording, job: Dispatch, bindings: Bindings) -> None:
    stages = _stages(recording, job)
    description = vk.VkComputePipelineCreateInfo(stage=stages[0], layout=bindings.layout)
    pipeline = vk.vkCreateComputePipelines(recording.device, None, 1, [description], None)[0]
    _use(recording, job, bindings, pipeline, vk.VK_PIPELINE_BIND_POINT_COMPUTE)
    vk.vkCmdDispatch(recording.commands, *job.groups)


def _trace(recording: Recording, job: Trace, bindings: Bindings) -> None:
    pipeline = ray_pipeline(recording, dict(zip(job.stages, _stages(recording, job), strict=True)), bindings.layout)
    _use(recording, job, bindings, pipeline, vk.lib.VK_PIPELINE_BIND_POINT_RAY_TRACING_KHR)
    launch(recording, pipeline, list(job.stages), job.groups)


def _draw(recording: Recording, job: Draw, bindings: Bindings) -> Any:
    """Return the memory that will hold the picture."""
    width, height = job.size
    blank = Image([bytes(16 * width * height)], (width, height, 1))
    image, view = make_image(recording, blank, vk.VK_IMAGE_USAGE_COLOR_ATTACHMENT_BIT)
    render_pass = _render_pass(recording)
    framebuffer = recording.create(
        "Framebuffer", renderPass=render_pass, pAttachments=[view], width=width, height=height, layers=1
    )
    area = vk.VkRect2D(extent=vk.VkExtent2D(width, height))
    pipeline = _graphics_pipeline(recording, job, bindings, render_pass, area)
    _use(recording, job, bindings, pipeline, vk.VK_PIPELINE_BIND_POINT_GRAPHICS)
    for location, values in job.attributes.items():
        padded = [struct.pack("4f", *value, *(0, 0, 0, 1)[len(value) :]) for value in values]
        buffer, _ = make_buffer(recording, b"".join(padded))
        vk.vkCmdBindVertexBuffers(recording.commands, location, 1, [buffer], [0])
    begin = vk.VkRenderPassBeginInfo(renderPass=render_pass, framebuffer=framebuffer, renderArea=area)
    vk.vkCmdBeginRenderPass(recording.commands, begin, vk.VK_SUBPASS_CONTENTS_INLINE)
    if "mesh" in job.stages:
        extension_function("vkCmdDrawMeshTasksEXT")(recording.commands, 1, 1, 1)
    else:
        vk.vkCmdDraw(recording.commands, job.vertices, job.instances, 0, 0)
    vk.vkCmdEndRenderPass(recording.commands)
    recording.barrier()
    readback, picture = make_buffer(recording, blank.levels[0])
    vk.vkCmdCopyImageToBuffer(recording.commands, image, GENERAL, readback, 1, [level_region(blank, 0)])
    return picture


def _render_pass(recording: Recording) -> Any:
    attachment = vk.VkAttachmentDescription(format=_RGBA32F, samples=1, initialLayout=GENERAL, finalLayout=GENERAL)
    subpass = vk.VkSubpassDescription(pColorAttachments=[vk.VkAttachmentReference(attachment=0, layout=GENERAL)])
    return recording.create("RenderPass", pAttachments=[attachment], pSubpasses=[subpass])


def _graphics_pipeline(recording: Recording, job: Draw, bindings: Bindings, render_pass: Any, area: Any) -> Any:
    streams = [vk.VkVertexInputBindingDescription(binding=location, stride=16) for location in job.attributes]
    attributes = [
        vk.VkVertexInputAttributeDescription(location=location, binding=location, format=_RGBA32F)
        for location in job.attributes
    ]
    topology = constant("PRIMITIVE_TOPOLOGY", "patch_list" if "tese" in job.stages else job.topology)
    viewport = vk.VkViewport(width=job.size[0], height=job.size[1], maxDepth=1.0)
    no_blending = vk.VkPipelineColorBlendAttachmentState(colorWriteMask=0xF)
    stages = _stages(recording, job)
    description = vk.VkGraphicsPipelineCreateInfo(
        pStages=stages,
        pVertexInputState=vk.VkPipelineVertexInputStateCreateInfo(
            pVertexBindingDescriptions=streams or None, pVertexAttributeDescriptions=attributes or None
        ),
        pInputAssemblyState=vk.VkPipelineInputAssemblyStateCreateInfo(topology=topology),
        pTessellationState=vk.VkPipelineTessellationStateCreateInfo(patchControlPoints=job.vertices),
        pViewportState=vk.VkPipelineViewportStateCreateInfo(pViewports=[viewport], pScissors=[area]),
        pRasterizationState=vk.VkPipelineRasterizationStateCreateInfo(
            frontFace=vk.VK_FRONT_FACE_CLOCKWISE, lineWidth=1.0
        ),
        pMultisampleState=vk.VkPipelineMultisampleStateCreateInfo(rasterizationSamples=1),
        pColorBlendState=vk.VkPipelineColorBlendStateCreateInfo(pAttachments=[no_blending]),
        layout=bindings.layout,
        renderPass=render_pass,
    )
    return vk.vkCreateGraphicsPipelines(recording.device, None, 1, [description], None)[0]


def _stages(recording: Recording, job: Job) -> list[Any]:
    entries, data = [], b""
    for number, value in job.constants.items():
        entries.append(vk.VkSpecializationMapEntry(constantID=number, offset=len(data), size=len(value)))
        data += value
    constants = vk.VkSpecializationInfo(pMapEntries=entries or None, dataSize=len(data), pData=vk.ffi.from_buffer(data))
    stages = [
        vk.VkPipelineShaderStageCreateInfo(
            stage=_STAGES[stage],
            module=recording.create("ShaderModule", codeSize=len(code), pCode=code),
            pName="main",
            pSpecializationInfo=constants,
        )
        for stage, code in job.stages.items()
    ]
    recording.keep(data, constants, stages)
    return stages


def _use(recording: Recording, job: Job, bindings: Bindings, pipeline: Any, bind_point: int) -> None:
    recording.callback(vk.vkDestroyPipeline, recording.device, pipeline, None)
    commands, layout, sets = recording.commands, bindings.layout, bindings.sets
    recording.barrier()
    vk.vkCmdBindPipeline(commands, bind_point, pipeline)
    vk.vkCmdBindDescriptorSets(commands, bind_point, layout, 0, len(sets), sets, 0, None)
    if job.push_constants:
        pushed = vk.ffi.from_buffer(job.push_constants)
        vk.vkCmdPushConstants(commands, layout, vk.VK_SHADER_STAGE_ALL, 0, len(job.push_constants), pushed)
