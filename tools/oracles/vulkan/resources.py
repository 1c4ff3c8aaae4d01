"""Buffers, images and samplers, and the descriptor sets that bind them. Images stay in the general layout."""

from collections import Counter
from dataclasses import dataclass
from typing import Any

import vulkan as vk

from tools.oracles.feature_jobs import AddressedBuffer, Scene
from tools.oracles.jobs import Buffer, Image, Job, Resource, Sampler, Slot
from tools.oracles.vulkan.buffers import address_of, make_buffer
from tools.oracles.vulkan.device import Recording, constant
from tools.oracles.vulkan.rays import describe_scene

GENERAL = vk.VK_IMAGE_LAYOUT_GENERAL
_FORMATS = {
    "rgba32f": vk.VK_FORMAT_R32G32B32A32_SFLOAT,
    "rgba32i": vk.VK_FORMAT_R32G32B32A32_SINT,
    "rgba32ui": vk.VK_FORMAT_R32G32B32A32_UINT,
    "r32f": vk.VK_FORMAT_R32_SFLOAT,
    "r32i": vk.VK_FORMAT_R32_SINT,
    "r32ui": vk.VK_FORMAT_R32_UINT,
    "depth": vk.VK_FORMAT_D32_SFLOAT,
}


@dataclass
class Bindings:
    layout: Any
    sets: list[Any]
    contents: dict[Slot, Any]  # The mapped memory of each buffer.


def bind(recording: Recording, job: Job) -> Bindings:
    """Upload the job's resources and describe them."""
    set_count = max((slot.set for slot in job.resources), default=0) + 1
    layouts = [_set_layout(recording, job, number) for number in range(set_count)]
    counts = Counter(map(_descriptor_type, job.resources.values()))
    sizes = [vk.VkDescriptorPoolSize(type=kind, descriptorCount=count) for kind, count in counts.items()]
    pool = recording.create("DescriptorPool", maxSets=set_count, pPoolSizes=sizes or None)
    request = vk.VkDescriptorSetAllocateInfo(descriptorPool=pool, pSetLayouts=layouts)
    sets = list(vk.vkAllocateDescriptorSets(recording.device, request))
    contents = {}
    for slot, resource in job.resources.items():
        if isinstance(resource, Scene):
            description = describe_scene(recording)
        elif isinstance(resource, Buffer):
            buffer, contents[slot] = make_buffer(recording, resource.data)
            if isinstance(resource, AddressedBuffer):
                contents[slot][:8] = address_of(recording, buffer).to_bytes(8, "little")
            description = _describe_buffer(recording, resource, buffer)
        else:
            description = {"pImageInfo": [_describe_image(recording, resource)]}
        write = vk.VkWriteDescriptorSet(
            dstSet=sets[slot.set],
            dstBinding=slot.binding,
            dstArrayElement=slot.element,
            descriptorCount=1,
            descriptorType=_descriptor_type(resource),
            **description,
        )
        vk.vkUpdateDescriptorSets(recording.device, 1, [write], 0, None)
    pushed = vk.VkPushConstantRange(stageFlags=vk.VK_SHADER_STAGE_ALL, size=128)
    layout = recording.create("PipelineLayout", pSetLayouts=layouts, pPushConstantRanges=[pushed])
    return Bindings(layout, sets, contents)


def make_image(recording: Recording, spec: Image, usage: int) -> tuple[Any, Any]:
    """Return an image that holds `spec`'s texels, and a view of all of it."""
    image = recording.create(
        "Image",
        flags=vk.VK_IMAGE_CREATE_CUBE_COMPATIBLE_BIT if spec.shape.startswith("cube") else 0,
        imageType=constant("IMAGE_TYPE", spec.shape.removesuffix("_array").replace("cube", "2d")),
        format=_FORMATS[spec.format],
        extent=vk.VkExtent3D(*spec.size),
        mipLevels=len(spec.levels),
        arrayLayers=spec.layers,
        samples=spec.samples,
        usage=usage | vk.VK_IMAGE_USAGE_TRANSFER_SRC_BIT | vk.VK_IMAGE_USAGE_TRANSFER_DST_BIT,
    )
    memory = recording.allocate(vk.vkGetImageMemoryRequirements(recording.device, image).size)
    vk.vkBindImageMemory(recording.device, image, memory, 0)
    whole = vk.VkImageSubresourceRange(aspectMask=_aspect(spec), levelCount=len(spec.levels), layerCount=spec.layers)
    written = vk.VK_ACCESS_MEMORY_WRITE_BIT
    to_general = vk.VkImageMemoryBarrier(dstAccessMask=written, newLayout=GENERAL, image=image, subresourceRange=whole)
    stages = vk.VK_PIPELINE_STAGE_ALL_COMMANDS_BIT
    vk.vkCmdPipelineBarrier(recording.commands, stages, stages, 0, 0, None, 0, None, 1, [to_general])
    if spec.samples > 1:
        colour = vk.VkClearColorValue(uint32=list(memoryview(spec.levels[0][:16]).cast("I")))
        vk.vkCmdClearColorImage(recording.commands, image, GENERAL, colour, 1, [whole])
    else:
        for level, texels in enumerate(spec.levels):
            source, _ = make_buffer(recording, texels)
            vk.vkCmdCopyBufferToImage(recording.commands, source, image, GENERAL, 1, [level_region(spec, level)])
    shape = constant("IMAGE_VIEW_TYPE", spec.shape)
    view = recording.create(
        "ImageView", image=image, viewType=shape, format=_FORMATS[spec.format], subresourceRange=whole
    )
    return image, view


def level_region(spec: Image, level: int) -> Any:
    layers = vk.VkImageSubresourceLayers(aspectMask=_aspect(spec), mipLevel=level, layerCount=spec.layers)
    extent = vk.VkExtent3D(*(max(side >> level, 1) for side in spec.size))
    return vk.VkBufferImageCopy(imageSubresource=layers, imageExtent=extent)


def _aspect(spec: Image) -> int:
    return constant("IMAGE_ASPECT", "depth_bit" if spec.format == "depth" else "color_bit")


def _descriptor_type(resource: Resource) -> int:
    if isinstance(resource, Sampler):
        name = "sampler"
    elif isinstance(resource, Scene):
        name = "acceleration_structure_khr"
    elif isinstance(resource, Buffer):
        name = f"{resource.kind}_buffer"
    else:
        name = "combined_image_sampler" if resource.kind == "combined" else f"{resource.kind}_image"
    return constant("DESCRIPTOR_TYPE", name)


def _set_layout(recording: Recording, job: Job, number: int) -> Any:
    lengths = Counter(slot.binding for slot in job.resources if slot.set == number)
    bindings = [
        vk.VkDescriptorSetLayoutBinding(
            binding=binding,
            descriptorType=_descriptor_type(job.resources[Slot(number, binding)]),
            descriptorCount=length,
            stageFlags=vk.VK_SHADER_STAGE_ALL,
        )
        for binding, length in lengths.items()
    ]
    return recording.create("DescriptorSetLayout", pBindings=bindings or None)


def _describe_buffer(recording: Recording, spec: Buffer, buffer: Any) -> dict[str, Any]:
    if spec.kind.endswith("_texel"):
        view = recording.create("BufferView", buffer=buffer, format=_FORMATS[spec.format], range=len(spec.data))
        return {"pTexelBufferView": [view]}
    return {"pBufferInfo": [vk.VkDescriptorBufferInfo(buffer=buffer, range=len(spec.data))]}


def _describe_image(recording: Recording, spec: Image | Sampler) -> Any:
    if isinstance(spec, Sampler):
        return vk.VkDescriptorImageInfo(sampler=_make_sampler(recording, spec))
    _, view = make_image(recording, spec, constant("IMAGE_USAGE", f"{spec.kind.replace('combined', 'sampled')}_bit"))
    return vk.VkDescriptorImageInfo(sampler=_make_sampler(recording, spec.sampler), imageView=view, imageLayout=GENERAL)


def _make_sampler(recording: Recording, spec: Sampler) -> Any:
    between_texels = vk.VK_FILTER_LINEAR if spec.linear else vk.VK_FILTER_NEAREST
    return recording.create(
        "Sampler",
        magFilter=between_texels,
        minFilter=between_texels,
        compareEnable=spec.compare,
        compareOp=vk.VK_COMPARE_OP_LESS_OR_EQUAL,
        maxLod=1000.0,
    )
