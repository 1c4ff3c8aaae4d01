"""Builds the one scene, and launches rays."""

import struct
from typing import Any

import vulkan as vk

from tools.oracles.vulkan.buffers import address_of, make_buffer
from tools.oracles.vulkan.device import Recording, constant, extension_function

_CORNERS = struct.pack("9f", 0, 0, 0, 1, 0, 0, 0, 1, 0)
_INSTANCES = [(2.0, 7, 1), (4.0, 9, 2)]  # z, custom index, mask
_HANDLE_BYTES = 32
_UNUSED = 0xFFFFFFFF
_KEEPS_POSITIONS = 0x800
# The groups of a pipeline, in the order in which a launch names their tables.
_GROUPS = ("rgen", "rmiss", "rchit", "rcall")


def describe_scene(recording: Recording) -> dict[str, Any]:
    triangles = vk.VkAccelerationStructureGeometryTrianglesDataKHR(
        vertexFormat=vk.VK_FORMAT_R32G32B32_SFLOAT,
        vertexData={"deviceAddress": _upload(recording, _CORNERS)},
        vertexStride=12,
        maxVertex=2,
        indexType=vk.lib.VK_INDEX_TYPE_NONE_KHR,  # The package's own constant is wrong.
    )
    _, bottom = _build(recording, "bottom", "triangles", triangles, 1)
    records = b"".join(
        struct.pack("12f2IQ", 1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1, z, index | mask << 24, 0, bottom)
        for z, index, mask in _INSTANCES
    )
    instances = vk.VkAccelerationStructureGeometryInstancesDataKHR(data={"deviceAddress": _upload(recording, records)})
    top, _ = _build(recording, "top", "instances", instances, len(_INSTANCES))
    write = vk.VkWriteDescriptorSetAccelerationStructureKHR(accelerationStructureCount=1, pAccelerationStructures=[top])
    recording.keep(write)
    return {"pNext": write}


def _upload(recording: Recording, data: bytes) -> int:
    return address_of(recording, make_buffer(recording, data)[0])


def _build(recording: Recording, level: str, kind: str, data: Any, count: int) -> tuple[Any, int]:
    """Return an acceleration structure and its address."""
    device = recording.device
    type = constant("ACCELERATION_STRUCTURE_TYPE", f"{level}_level_khr")
    geometry = vk.VkAccelerationStructureGeometryKHR(
        geometryType=constant("GEOMETRY_TYPE", f"{kind}_khr"), geometry={kind: data}
    )
    build = vk.VkAccelerationStructureBuildGeometryInfoKHR(
        type=type, flags=_KEEPS_POSITIONS, geometryCount=1, pGeometries=[geometry]
    )
    sizes = vk.VkAccelerationStructureBuildSizesInfoKHR()
    on_device = vk.VK_ACCELERATION_STRUCTURE_BUILD_TYPE_DEVICE_KHR
    extension_function("vkGetAccelerationStructureBuildSizesKHR")(device, on_device, build, [count], sizes)
    buffer, _ = make_buffer(recording, bytes(sizes.accelerationStructureSize))
    description = vk.VkAccelerationStructureCreateInfoKHR(
        buffer=buffer, size=sizes.accelerationStructureSize, type=type
    )
    structure = extension_function("vkCreateAccelerationStructureKHR")(device, description, None)
    recording.callback(extension_function("vkDestroyAccelerationStructureKHR"), device, structure, None)
    build.dstAccelerationStructure = structure
    build.scratchData.deviceAddress = _upload(recording, bytes(sizes.buildScratchSize + 4))
    extent = vk.ffi.new("VkAccelerationStructureBuildRangeInfoKHR*", {"primitiveCount": count})
    extents = vk.ffi.new("VkAccelerationStructureBuildRangeInfoKHR*[]", [extent])
    extension_function("vkCmdBuildAccelerationStructuresKHR")(recording.commands, 1, [build], extents)
    recording.barrier()
    recording.keep(geometry, build, extent, extents)
    return structure, address_of(recording, buffer)


def ray_pipeline(recording: Recording, stages: dict[str, Any], layout: Any) -> Any:
    """`stages` has the description of each by its name. An any-hit shader joins the closest-hit shader's group."""
    numbers = {name: number for number, name in enumerate(stages)}
    groups = [
        vk.VkRayTracingShaderGroupCreateInfoKHR(
            type=constant("RAY_TRACING_SHADER_GROUP_TYPE", "triangles_hit_group_khr" if is_hit else "general_khr"),
            generalShader=_UNUSED if is_hit else numbers[name],
            closestHitShader=numbers[name] if is_hit else _UNUSED,
            anyHitShader=numbers.get("rahit", _UNUSED) if is_hit else _UNUSED,
            intersectionShader=_UNUSED,
        )
        for name, is_hit in ((name, name == "rchit") for name in _GROUPS if name in stages)
    ]
    description = vk.VkRayTracingPipelineCreateInfoKHR(
        pStages=list(stages.values()), pGroups=groups, maxPipelineRayRecursionDepth=1, layout=layout
    )
    create = extension_function("vkCreateRayTracingPipelinesKHR")
    return create(recording.device, None, None, 1, [description], None)[0]


def launch(recording: Recording, pipeline: Any, stages: list[str], size: tuple[int, int, int]) -> None:
    present = [name for name in _GROUPS if name in stages]
    tables = []
    for name in _GROUPS:
        handle = bytearray(_HANDLE_BYTES)
        if name in present:
            extension_function("vkGetRayTracingShaderGroupHandlesKHR")(
                recording.device, pipeline, present.index(name), 1, _HANDLE_BYTES, vk.ffi.from_buffer(handle)
            )
        address = _upload(recording, bytes(handle))
        tables.append(vk.VkStridedDeviceAddressRegionKHR(deviceAddress=address, stride=len(handle), size=len(handle)))
    extension_function("vkCmdTraceRaysKHR")(recording.commands, *tables, *size)
