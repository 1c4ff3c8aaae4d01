"""Gives a module's resources and stage variables the form and the numbers that an API demands.

OpenGL's GLSL leaves numbers to the linker, and has uniforms that Vulkan lacks. Each pass here removes one such
difference. They run on every compile, so each looks at declarations first, and at code only if it has work to do.
"""

from shadeloom.passes.resources.prepare import prepare_resources

__all__ = ["prepare_resources"]
