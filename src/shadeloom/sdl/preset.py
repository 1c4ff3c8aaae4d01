"""The preset "sdl3": makes a module one that SDL3's GPU API loads as it is, or says why it cannot be."""

from __future__ import annotations

from typing import Final

from shadeloom.diagnostics import NO_POS, Report
from shadeloom.ir import ops
from shadeloom.ir.module import EntryPoint, Module, Stage, Variable, default_of
from shadeloom.ir.walk import instructions, reached_globals
from shadeloom.passes.resources.locations import claimed_locations
from shadeloom.passes.resources.numbers import name_of
from shadeloom.passes.specialize_overlaps import Extents
from shadeloom.sdl.resources import arrange_resources, only_entry_point
from shadeloom.sdl.slots import Slots, Use, count, pin_slots, second_views, set_of
from shadeloom.types.core import Space, without_arrays
from shadeloom.types.opaque import Dim, Texture

_TARGETS: Final = ("spirv", "spvasm", "vkglsl", "hlsl", "msl", "sdlbc", "ir")
_LIMITS: Final = {
    Use.SAMPLED: (16, "sampled textures"),
    Use.READ_TEXTURE: (8, "read-only storage textures"),
    Use.READ_BUFFER: (8, "read-only storage buffers"),
    Use.WRITE_TEXTURE: (8, "read-write storage textures"),
    Use.WRITE_BUFFER: (8, "read-write storage buffers"),
    Use.UNIFORM: (4, "uniform buffers"),
}
_LOCATION_LIMITS: Final = {
    (Stage.VERT, Space.INPUT): (16, "vertex attributes"),
    (Stage.FRAG, Space.OUTPUT): (8, "colour targets"),
}
_VULKAN_UNIFORM_BYTES: Final = 4096
_METAL_ENTRY: Final = "main0"  # what SDL looks for unless it is told a name
_MISSING_DIMS: Final = {Dim.D1: "one-dimensional textures", Dim.BUFFER: "texel buffers"}
# The HLSL writer reads these from a constant buffer of its own, which SDL would not fill.
_FROM_THE_HOST: Final = ("NumWorkgroups", "BaseVertex", "BaseInstance", "DrawIndex")


def apply_preset(module: Module, report: Report, target: str) -> dict[str, int]:
    """`target` may have a version. Returns the numbers for SDL's create-info struct, by the names of its fields."""
    name = target.partition(":")[0]
    if name not in _TARGETS or target == "hlsl:5.0":
        error = report.unsupported("unsupported-option", NO_POS, f"the preset 'sdl3' is not for the target '{target}'")
        error.hint("SDL takes SPIR-V, MSL, and compiled HLSL of shader model 5.1 or later")
    entry = only_entry_point(module, report)
    slots = arrange_resources(module, report, samples_all=name == "sdlbc")
    _check_slots(slots, report)
    _check_locations(entry, report)
    if entry.stage is Stage.VERT:
        _check_aliases(entry, report)
    _check_uniform_sizes(slots, report, is_vulkan=name not in ("hlsl", "msl"))
    if name == "hlsl":
        _prepare_direct3d(entry, report)
    elif name == "msl":
        _prepare_metal(module, slots, report)
    report.finish()
    if name in ("hlsl", "msl"):
        pin_slots(slots, metal=name == "msl")
    return {
        key if key.startswith("threadcount") else f"num_{key}": value for key, value in counts(entry, slots).items()
    }


def counts(entry: EntryPoint, slots: Slots) -> dict[str, int]:
    """In the order of SDL's structs. Only a compute shader tells read-only storage from the rest."""
    uses = [use for use in Use if set_of(entry.stage, use) is not None]
    if entry.stage is not Stage.COMP:
        return {use.value.removeprefix("readonly_"): count(slots, use) for use in uses}
    sizes = [default_of(size) for size in entry.workgroup_size]
    threads = {f"threadcount_{axis}": size.integer for axis, size in zip("xyz", sizes, strict=True) if size is not None}
    return {use.value: count(slots, use) for use in uses} | threads


def _check_slots(slots: Slots, report: Report) -> None:
    for use, own in slots.items():
        limit, what = _LIMITS[use]
        surplus = next((variable for variable, slot in own.items() if slot >= limit), None)
        if surplus is not None:
            message = f"this shader needs {count(slots, use)} slots for {what}, and SDL's limit is {limit}"
            report.unsupported("unsupported-limit", surplus.pos, message)
        elif len(set(own.values())) < count(slots, use):
            message = f"the slots of the {what} have gaps, and SDL needs something bound in each"
            report.warning("slot-gap", max(own, key=own.__getitem__).pos, message)
        for variable in own:
            type = variable.pointee
            if isinstance(type, Texture) and type.dim in _MISSING_DIMS:
                report.unsupported("unsupported-resource", variable.pos, f"SDL has no {_MISSING_DIMS[type.dim]}")


def _check_locations(entry: EntryPoint, report: Report) -> None:
    for variable in entry.interface:
        if (entry.stage, variable.space) in _LOCATION_LIMITS and not variable.decorations.builtin:
            limit, what = _LOCATION_LIMITS[entry.stage, variable.space]
            end = max((first + length for first, length in claimed_locations(variable, entry.stage, True)), default=0)
            if end > limit:
                message = f"'{name_of(variable)}' reaches location {end - 1}, and SDL's limit is {limit} {what}"
                report.unsupported("unsupported-limit", variable.pos, message)


def _check_aliases(entry: EntryPoint, report: Report) -> None:
    """Only OpenGL lets two attributes share a component of a location."""
    limit = _LOCATION_LIMITS[Stage.VERT, Space.INPUT][0]
    taken: set[tuple[int, int]] = set()
    for variable in [each for each in entry.interface if each.space is Space.INPUT]:
        claimed = {
            (location, component)
            for first, length in claimed_locations(variable, entry.stage, True)
            for location in range(first, min(first + length, limit))
            for component in _components(variable, location - first)
        }
        if claimed & taken:
            message = f"'{name_of(variable)}' shares location {min(claimed & taken)[0]}, which SDL does not allow"
            report.unsupported("unsupported-layout", variable.pos, message)
        taken |= claimed


def _components(attribute: Variable, index: int) -> range:
    """Those that it takes of its location with this index. A long vector of doubles takes two locations."""
    element, start = without_arrays(attribute.pointee), max(attribute.decorations.component, 0)
    width = element.rows * (2 if element.bit_size == 64 else 1)
    if width > 4:
        width = width - 4 if index % 2 else 4
    return range(start, start + width)


def _check_uniform_sizes(slots: Slots, report: Report, *, is_vulkan: bool) -> None:
    extents = Extents()
    for variable in slots.get(Use.UNIFORM, {}):
        size = extents.of(variable.pointee)
        if size > _VULKAN_UNIFORM_BYTES:
            limit = f"on Vulkan SDL's limit for a uniform buffer is {_VULKAN_UNIFORM_BYTES}"
            message = f"'{name_of(variable)}' takes {size} bytes, and {limit}"
            say = report.unsupported if is_vulkan else report.warning
            say("unsupported-limit", variable.pos, message).hint("put large data in a read-only storage buffer")


def _prepare_direct3d(entry: EntryPoint, report: Report) -> None:
    reached = reached_globals(entry.function)
    for variable in entry.interface:
        variable.decorations.semantic = ""  # SDL knows attribute n only as TEXCOORDn
        if variable.decorations.builtin in _FROM_THE_HOST and variable in reached:
            message = f"Direct3D has no {variable.decorations.builtin}, and SDL does not supply it"
            report.unsupported("unsupported-builtin", variable.pos, message).hint("pass the value in a uniform")


def _prepare_metal(module: Module, slots: Slots, report: Report) -> None:
    for function in module.functions:
        for inst in instructions(function.body):
            if inst.op is ops.ARRAY_LENGTH:
                message = "Metal does not know the length of a buffer, and SDL does not supply it"
                report.unsupported("unsupported-op", inst.pos, message).hint("pass the length in a uniform")
    for variable in second_views(slots):
        message = f"'{name_of(variable)}' shares its binding with another block, and in Metal each needs its own index"
        report.unsupported("unsupported-resource", variable.pos, message)
    entry = module.entry_points[0]
    if entry.name == "main":
        entry.name = entry.function.name = _METAL_ENTRY
