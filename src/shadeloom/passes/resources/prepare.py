"""The order in which the passes of this package run."""

from __future__ import annotations

from shadeloom.diagnostics import Report
from shadeloom.ir.module import Module
from shadeloom.passes.resources.bindings import assign_opengl_bindings, assign_vulkan_bindings, separate_bindings
from shadeloom.passes.resources.counters import assign_counter_offsets, lower_counters
from shadeloom.passes.resources.flatten import flatten_resource_arrays
from shadeloom.passes.resources.gather import gather_loose_uniforms
from shadeloom.passes.resources.locations import assign_stage_locations, assign_uniform_locations
from shadeloom.passes.resources.parameters import bind_resource_parameters
from shadeloom.passes.resources.pixel_center import lower_pixel_center
from shadeloom.passes.resources.rects import lower_rect_textures
from shadeloom.passes.resources.split import split_opaque_members


def prepare_resources(module: Module, report: Report, *, vulkan: bool) -> None:
    """Warnings go to `report`. Passing a limit raises."""
    bind_resource_parameters(module, report)
    assign_stage_locations(module, report, vulkan)
    if vulkan:
        split_opaque_members(module, report)
        flatten_resource_arrays(module, report)
        gather_loose_uniforms(module, report)
        assign_counter_offsets(module, report)
        separate_bindings(module, report)
        lower_counters(module)
        lower_rect_textures(module)
        lower_pixel_center(module)
        assign_vulkan_bindings(module, report)
    else:
        assign_counter_offsets(module, report)
        assign_uniform_locations(module, report)
        assign_opengl_bindings(module, report)
