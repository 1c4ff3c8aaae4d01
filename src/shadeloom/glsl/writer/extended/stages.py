"""Built-ins, execution modes and interfaces that extensions add."""

from __future__ import annotations

from itertools import count
from typing import Final

from shadeloom.glsl.builtins.variables import BuiltinVariable
from shadeloom.glsl.features import gate
from shadeloom.glsl.precision import MEDIUMP
from shadeloom.glsl.writer.extended.tables import builtin_row
from shadeloom.glsl.writer.modes import MICROMAP_MODE, MICROMAP_SWITCH
from shadeloom.glsl.writer.target import Target
from shadeloom.ir import ops
from shadeloom.ir.builder import Builder
from shadeloom.ir.module import EntryPoint, Function, Inst, Module, Region, SpecConstant, Variable
from shadeloom.ir.walk import instructions
from shadeloom.types.constants import Constant
from shadeloom.types.core import BOOL, VOID, Space
from shadeloom.types.decorations import CENTROID, RELAXED, SAMPLE, UNSET
from shadeloom.types.foreign import Foreign

_INTERLOCK: Final = "ARB_fragment_shader_interlock"
_DERIVATIVES: Final = "KHR_compute_shader_derivatives"
_TILES: Final = "EXT_shader_tile_image"
# Each mode with its word in `layout(...) in;`, or its attribute of `main`, and its extensions.
_LAYOUTS: Final = {
    "PostDepthCoverage": ("post_depth_coverage", "ARB_post_depth_coverage EXT_post_depth_coverage"),
    "PixelInterlockOrderedEXT": ("pixel_interlock_ordered", _INTERLOCK),
    "PixelInterlockUnorderedEXT": ("pixel_interlock_unordered", _INTERLOCK),
    "SampleInterlockOrderedEXT": ("sample_interlock_ordered", _INTERLOCK),
    "SampleInterlockUnorderedEXT": ("sample_interlock_unordered", _INTERLOCK),
    "QuadDerivativesKHR": ("quad_derivatives", "EXT_shader_quad_control"),
    "RequireFullQuadsKHR": ("full_quads", "EXT_shader_quad_control"),
    "DerivativeGroupQuadsKHR": ("derivative_group_quadsKHR", _DERIVATIVES),
    "DerivativeGroupLinearKHR": ("derivative_group_linearKHR", _DERIVATIVES),
    "NonCoherentColorAttachmentReadEXT": ("non_coherent_color_attachment_readEXT", _TILES),
    "NonCoherentDepthAttachmentReadEXT": ("non_coherent_depth_attachment_readEXT", _TILES),
    "NonCoherentStencilAttachmentReadEXT": ("non_coherent_stencil_attachment_readEXT", _TILES),
}
_ATTRIBUTES: Final = {
    "SubgroupUniformControlFlowKHR": ("subgroup_uniform_control_flow", "EXT_subgroup_uniform_control_flow"),
    "MaximallyReconvergesKHR": ("maximally_reconverges", "EXT_maximal_reconvergence"),
}
# GLSL has no words for these, so they are given by SPIR-V's numbers for the mode and for its capability.
_FLOAT_CONTROLS: Final = {
    "DenormPreserve": (4459, 4464),
    "DenormFlushToZero": (4460, 4465),
    "SignedZeroInfNanPreserve": (4461, 4466),
    "RoundingModeRTE": (4462, 4467),
    "RoundingModeRTZ": (4463, 4468),
}
# The spaces whose variables a call names by a location. Each pair counts its locations together.
_PAYLOADS: Final = (
    (Space.RAY_PAYLOAD, Space.INCOMING_RAY_PAYLOAD),
    (Space.CALLABLE_DATA, Space.INCOMING_CALLABLE_DATA),
)
_INTERLOCK_OPS: Final = [ops.BEGIN_INTERLOCK, ops.END_INTERLOCK]


def extended_builtin(variable: Variable, target: Target) -> BuiltinVariable | None:
    decorations = variable.decorations
    row = builtin_row(decorations.builtin, target.stage, variable.space)
    if row is None:
        return None
    if decorations.flags & (CENTROID | SAMPLE) and row.type.is_vector and not row.type.is_integer:
        target.refuse(variable.pos, f"'{row.name}' at the centroid or at a sample")
    if row.precision == MEDIUMP:
        decorations.flags |= RELAXED  # so that arithmetic on it is widened
    return row


def extended_layouts(entry: EntryPoint, modes: list[str], target: Target) -> list[str]:
    """The declarations for `modes`, which no version has without an extension, and for the entry point's items."""
    pos = entry.function.pos
    lines = [line for mode in modes for line in _mode_layouts(mode, pos, target)]
    return lines + [_foreign_mode(item, pos, target) for item in entry.foreign] + _ray_layouts(target, pos)


def _foreign_mode(item: Foreign, pos: int, target: Target) -> str:
    operand = item.operands[0] if item.operands else None
    if item.name in _FLOAT_CONTROLS:
        target.need(gate("EXT_spirv_intrinsics vulkan"), pos, f"the execution mode {item.name}")
        mode, capability = _FLOAT_CONTROLS[item.name]
        needs = f'extensions = ["SPV_KHR_float_controls"], capabilities = [{capability}]'
        return f"spirv_execution_mode({needs}, {mode}, {operand});  // {item.name}"
    if item.name == MICROMAP_MODE:
        target.need(gate("EXT_opacity_micromap_ray_query_mode"), pos, f"'{MICROMAP_SWITCH}'")
        if isinstance(operand, Constant) and operand.type is BOOL:
            return f"const bool {MICROMAP_SWITCH} = {'true' if operand.integer else 'false'};"
        if isinstance(operand, SpecConstant) and operand.type is BOOL and not operand.default.integer:
            return f"layout(constant_id = {operand.id}) {MICROMAP_SWITCH};"
    target.refuse(pos, f"the execution mode {item.name}")
    return ""


def _mode_layouts(mode: str, pos: int, target: Target) -> list[str]:
    if mode not in _LAYOUTS and mode not in _ATTRIBUTES:
        target.refuse(pos, f"the execution mode {mode}")
        return []
    word, extensions = _LAYOUTS.get(mode) or _ATTRIBUTES[mode]
    target.need(gate(extensions), pos, f"'{word}'")
    if mode in _ATTRIBUTES:
        target.main_attributes.append(word)
        return []
    return [f"layout({word}) in;"]


def _ray_layouts(target: Target, pos: int) -> list[str]:
    """Some flags of a ray need a capability. They are plain numbers by now, so the shader must ask in another way."""
    if "RayTracingOpacityMicromapEXT" in target.source_needs:
        target.need(gate("EXT_opacity_micromap"), pos, "an opacity micromap")
    if "RayTraversalPrimitiveCullingKHR" not in target.source_needs:
        return []
    target.need(gate("EXT_ray_flags_primitive_culling"), pos, "'primitive_culling'")
    return ["layout(primitive_culling);"]


def locate_payloads(module: Module) -> None:
    """In SPIR-V their locations mean nothing, and so may be missing or equal."""
    for spaces in _PAYLOADS:
        payloads = [variable for variable in module.variables if variable.space in spaces]
        owners = {variable.decorations.location: variable for variable in reversed(payloads)}
        free = (location for location in count() if location not in owners)
        for variable in payloads:
            decorations = variable.decorations
            if decorations.location == UNSET or owners[decorations.location] is not variable:
                decorations.location = next(free)


def widen_interlock(module: Module) -> None:
    """GLSL begins and ends an interlock only in `main`, outside control flow. Any other grows to the whole shader.

    Before:
        fn @main() { ...  if %covered { begin_interlock  ...  end_interlock } }
    After:
        fn @main() { begin_interlock  call @interlocked  end_interlock }
    """
    entry = module.entry_points[0]
    code = [inst for function in module.functions for inst in instructions(function.body)]
    marks = [inst for inst in code if inst.op in _INTERLOCK_OPS]
    if not marks or _is_plain_interlock(entry, marks):
        return
    main, inner = entry.function, Function("interlocked", VOID, [], entry.function.pos)
    for region in [function.body for function in module.functions] + [each for inst in code for each in inst.regions]:
        region.insts = [inst for inst in region.insts if inst.op not in _INTERLOCK_OPS]
    inner.body, main.body = main.body, Region()
    module.functions.append(inner)
    builder = Builder(main.body)
    builder.pos = marks[0].pos
    builder.add(ops.BEGIN_INTERLOCK, VOID, [])
    builder.add(ops.CALL, VOID, [inner])
    builder.add(ops.END_INTERLOCK, VOID, [])


def _is_plain_interlock(entry: EntryPoint, marks: list[Inst]) -> bool:
    body = entry.function.body
    if [mark.op for mark in marks] != _INTERLOCK_OPS or not all(mark in body.insts for mark in marks):
        return False
    code = instructions(body)
    return not any(inst.op is ops.RETURN for inst in code[: code.index(marks[1])])
