"""The one device, with every feature on, and the lifetime of what a job makes on it."""

from contextlib import ExitStack
from functools import cache
from typing import Any

import vulkan as vk

# Those that bring commands. Lavapipe runs the shaders of the others without being told.
_EXTENSIONS = (
    "VK_EXT_mesh_shader",
    "VK_KHR_acceleration_structure",
    "VK_KHR_deferred_host_operations",
    "VK_KHR_ray_query",
    "VK_KHR_ray_tracing_pipeline",
)


@cache
def open_device() -> Any:
    application = vk.VkApplicationInfo(apiVersion=vk.VK_MAKE_VERSION(1, 3, 0))
    instance = vk.vkCreateInstance(vk.VkInstanceCreateInfo(pApplicationInfo=application), None)
    physical = next(
        candidate
        for candidate in vk.vkEnumeratePhysicalDevices(instance)
        if vk.vkGetPhysicalDeviceProperties(candidate).deviceType == vk.VK_PHYSICAL_DEVICE_TYPE_CPU
    )
    features_13 = vk.VkPhysicalDeviceVulkan13Features()
    features_12 = vk.VkPhysicalDeviceVulkan12Features(pNext=features_13)
    features_11 = vk.VkPhysicalDeviceVulkan11Features(pNext=features_12)
    features = vk.VkPhysicalDeviceFeatures2(pNext=features_11)
    vk.lib.vkGetPhysicalDeviceFeatures2(physical, vk.ffi.addressof(features))
    queue = vk.VkDeviceQueueCreateInfo(queueFamilyIndex=0, pQueuePriorities=[1.0])
    offered = {extension.extensionName for extension in vk.vkEnumerateDeviceExtensionProperties(physical, None)}
    extensions = [name for name in _EXTENSIONS if name in offered]
    description = vk.VkDeviceCreateInfo(pNext=features, pQueueCreateInfos=[queue], ppEnabledExtensionNames=extensions)
    return vk.vkCreateDevice(physical, description, None)


def extension_function(name: str) -> Any:
    return vk.vkGetDeviceProcAddr(open_device(), name)


def constant(prefix: str, name: str) -> int:
    return int(getattr(vk, f"VK_{prefix}_{name.upper()}"))


class Recording(ExitStack):
    """One command buffer, and the objects that must live until it has run."""

    def __init__(self) -> None:
        super().__init__()
        self.device = open_device()
        self._kept: list[object] = []
        pool = self.create("CommandPool", queueFamilyIndex=0)
        request = vk.VkCommandBufferAllocateInfo(commandPool=pool, commandBufferCount=1)
        self._command_buffers = vk.vkAllocateCommandBuffers(self.device, request)
        self.commands = self._command_buffers[0]
        vk.vkBeginCommandBuffer(self.commands, vk.VkCommandBufferBeginInfo())

    def create(self, kind: str, **fields: object) -> Any:
        """Make a `Vk<kind>` from the fields of its `Vk<kind>CreateInfo`."""
        handle = getattr(vk, f"vkCreate{kind}")(self.device, getattr(vk, f"Vk{kind}CreateInfo")(**fields), None)
        self.callback(getattr(vk, f"vkDestroy{kind}"), self.device, handle, None)
        return handle

    def keep(self, *objects: object) -> None:
        """Hold Python objects whose memory a Vulkan structure points into."""
        self._kept.extend(objects)

    def allocate(self, size: int) -> Any:
        """Lavapipe has one type of memory, and the host can see it."""
        memory = vk.vkAllocateMemory(self.device, vk.VkMemoryAllocateInfo(allocationSize=size, memoryTypeIndex=0), None)
        self.callback(vk.vkFreeMemory, self.device, memory, None)
        return memory

    def barrier(self) -> None:
        """Make everything after this wait for everything before it."""
        access = vk.VK_ACCESS_MEMORY_READ_BIT | vk.VK_ACCESS_MEMORY_WRITE_BIT
        memory = vk.VkMemoryBarrier(srcAccessMask=access, dstAccessMask=access)
        stages = vk.VK_PIPELINE_STAGE_ALL_COMMANDS_BIT
        vk.vkCmdPipelineBarrier(self.commands, stages, stages, 0, 1, [memory], 0, None, 0, None)

    def submit(self) -> None:
        vk.vkEndCommandBuffer(self.commands)
        queue = vk.vkGetDeviceQueue(self.device, 0, 0)
        vk.vkQueueSubmit(queue, 1, [vk.VkSubmitInfo(pCommandBuffers=[self.commands])], None)
        vk.vkQueueWaitIdle(queue)
