"""Writes GLSL, GLSL ES and Vulkan's GLSL.

Passes bring a module down to what one version has, and note in a `Target` what they cannot. If no version was named,
the lowest is tried first, and what it lacks tells which to try next. Only the version that serves is printed.
"""

from shadeloom.glsl.writer.versions import write_glsl

__all__ = ["write_glsl"]
