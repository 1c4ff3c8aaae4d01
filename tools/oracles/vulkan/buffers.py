"""Buffers that the host can see and that shaders can reach by address."""

from typing import Any

import vulkan as vk

from tools.oracles.vulkan.device import Recording

_EVERY_BUFFER_USAGE = 0xFF | vk.lib.VK_BUFFER_USAGE_SHADER_DEVICE_ADDRESS_BIT


def make_buffer(recording: Recording, data: bytes) -> tuple[Any, Any]:
    """Return a buffer that holds `data`, and its mapped memory."""
    buffer = recording.create("Buffer", size=len(data), usage=_EVERY_BUFFER_USAGE)
    memory = recording.allocate(vk.vkGetBufferMemoryRequirements(recording.device, buffer).size)
    vk.vkBindBufferMemory(recording.device, buffer, memory, 0)
    mapped = vk.vkMapMemory(recording.device, memory, 0, len(data), 0)
    mapped[:] = data
    return buffer, mapped


def address_of(recording: Recording, buffer: Any) -> int:
    request = vk.VkBufferDeviceAddressInfo(buffer=buffer)
    return int(vk.lib.vkGetBufferDeviceAddress(recording.device, vk.ffi.addressof(request)))
