"""Finds what no shader model has, and asks for the model that each type and op needs."""

from __future__ import annotations

from typing import Final

from shadeloom.hlsl.models import Model
from shadeloom.hlsl.semantics import REGISTERS, signature
from shadeloom.ir import features, ops
from shadeloom.ir.feature_survey import features_used, refuse_features
from shadeloom.ir.module import WORKGROUP_STAGES, EntryPoint, Inst, Module, Stage, Variable, default_of
from shadeloom.ir.specialized_types import specialized_types
from shadeloom.ir.walk import instructions
from shadeloom.passes.resources.numbers import name_of
from shadeloom.passes.search import OpSet, contents_of, has_op
from shadeloom.passes.stage_io.wrap import Wrapped
from shadeloom.reflect.sizes import block_size
from shadeloom.types.constants import Constant, ForeignConstant
from shadeloom.types.core import (
    HAS_64_BITS,
    HAS_FOREIGN,
    HAS_NARROW,
    HAS_OPAQUE,
    HAS_RAY_QUERY,
    Array,
    Kind,
    Pointer,
    Space,
    Struct,
    Type,
    Value,
    flat_length,
    without_arrays,
)
from shadeloom.types.foreign import LOOP_CONTROL, MEMORY_ACCESS, Items
from shadeloom.types.opaque import Dim, Texture

STAGE_PROFILES: Final = {
    Stage.VERT: "vs",
    Stage.TESC: "hs",
    Stage.TESE: "ds",
    Stage.GEOM: "gs",
    Stage.FRAG: "ps",
    Stage.COMP: "cs",
    Stage.TASK: "as",
    Stage.MESH: "ms",
}
STAGES: Final = tuple(STAGE_PROFILES)
FEATURES: Final = (
    *(features.SUBGROUPS, features.MEMORY_MODEL, features.FLOAT_ATOMICS, features.MESH_SHADING),
    *(features.ACCELERATION_STRUCTURES, features.RAY_QUERIES, features.DEMOTION, features.BARYCENTRICS),
    *(features.INTEGER_DOT_PRODUCTS, features.EXPECTATIONS),
)
FOREIGN_OPS: Final = (ops.FOREIGN, ops.FOREIGN_END)

_SPACES: Final = (
    *(Space.PRIVATE, Space.INPUT, Space.OUTPUT, Space.WORKGROUP, Space.UNIFORM),
    *(Space.STORAGE, Space.PUSH_CONSTANT, Space.LOOSE, Space.COUNTER, Space.TASK_PAYLOAD),
)
# SPIR-V's hints and permissions, which may be ignored.
_HINTS: Final = [
    *(MEMORY_ACCESS, LOOP_CONTROL, "UserSemantic", "UserTypeGOOGLE", "NoSignedWrap", "NoUnsignedWrap"),
    *("FPFastMathMode", "Aliased", "Alignment", "Uniform", "UniformId"),
]
_LACKING_MODES: Final = ("PostDepthCoverage", "QuadDerivativesKHR", "RequireFullQuadsKHR")
_LANE_MASKS: Final = ("SubgroupEqMask", "SubgroupGeMask", "SubgroupGtMask", "SubgroupLeMask", "SubgroupLtMask")
_VULKAN_MEMORY_MODEL: Final = 3
_EXITS: Final = OpSet([ops.BREAK, ops.CONTINUE, ops.RETURN, ops.DISCARD, ops.UNREACHABLE, ops.EMIT_MESH_TASKS])
_VOTES: Final = (ops.VOTE_ANY, ops.VOTE_ALL, ops.VOTE_EQUAL)
_EMITS: Final = OpSet([ops.EMIT_VERTEX])

# Direct3D's limits.
_MOST_THREADS: Final = 1024
_MOST_THREADS_IN_Z: Final = 64
_MOST_MESH_THREADS: Final = 128
_MOST_SHARED_BYTES: Final = 32 << 10
_MOST_MESH_SHARED_BYTES: Final = 28 << 10
_MOST_CONSTANT_BYTES: Final = 64 << 10
_RENDER_TARGETS: Final = 8
_MOST_EMITTED_NUMBERS: Final = 1024
_MOST_DISTANCES: Final = 8

# A type without any of these is in every model.
_DEMANDING: Final = HAS_NARROW | HAS_64_BITS | HAS_OPAQUE | HAS_RAY_QUERY


def refuse_unsupported(module: Module, model: Model) -> list[str]:
    """Raises if the module has anything that the passes must not meet. Gives the `ir.features` that it uses."""
    entry = module.entry_points[0]
    if entry.stage not in STAGES:
        message = f"the target 'hlsl' does not write '{entry.stage}' shaders"
        model.report.unsupported("unsupported-stage", entry.function.pos, message).hint("the target 'spirv' does")
        model.report.finish()
    used = list(features_used(module))
    if any(feature not in FEATURES for feature in used):
        refuse_features(module, model.report, "HLSL", FEATURES)
    if any(variable.decorations.builtin in _LANE_MASKS for variable in entry.interface):
        used.append(features.SUBGROUPS)
    if any(item.name == "MemoryModel" and item.operands[1] == _VULKAN_MEMORY_MODEL for item in module.foreign):
        used.append(features.MEMORY_MODEL)
    _check_items(entry.foreign, entry.function.pos, model)
    for mode in entry.modes:
        if mode in _LACKING_MODES:
            model.refuse("unsupported-op", entry.function.pos, f"the execution mode {mode}")
    for variable in module.variables:
        _check_variable(variable, model)
    for function in module.functions:
        for inst in instructions(function.body):
            _check_instruction(inst, model)
    if entry.stage is Stage.GEOM and not has_op(module, _EMITS):
        model.refuse("unsupported-op", entry.function.pos, "a geometry shader that emits nothing")
    if entry.stage in WORKGROUP_STAGES:
        _check_workgroup(entry, model)
        check_shared_memory(module, model)
    if entry.stage is Stage.TESC:
        from shadeloom.hlsl.extended.tessellation import refuse_unrepeatable

        refuse_unrepeatable(module, model)
    model.report.finish()
    return used


def _check_items(items: Items, pos: int, model: Model) -> None:
    for item in items:
        if item.name not in _HINTS:
            message = f"the target 'hlsl' does not translate {item.name}"
            model.report.unsupported("unsupported-op", pos, message).hint("the target 'spirv' keeps it")


def _check_variable(variable: Variable, model: Model) -> None:
    block = without_arrays(variable.pointee)
    _check_items(variable.decorations.foreign, variable.pos, model)
    for field in block.fields if isinstance(block, Struct) else []:
        _check_items(field.decorations.foreign, variable.pos, model)
    if variable.space not in _SPACES:
        model.refuse("unsupported-type", variable.pos, f"{variable.space.replace('_', ' ')} variables")
    elif block.contents & HAS_FOREIGN:
        model.refuse("unsupported-type", variable.pos, f"the type of '{name_of(variable)}'")
    elif variable.space is Space.WORKGROUP and variable.initializer is not None:
        model.refuse("unsupported-type", variable.pos, "a shared variable with an initial value")
    elif variable.space is Space.WORKGROUP and isinstance(block, Struct) and block.is_block:
        model.refuse("unsupported-type", variable.pos, "shared blocks, which overlap")
    elif variable.space is Space.UNIFORM and isinstance(block, Struct):
        if block_size(block, is_uniform=True) > _MOST_CONSTANT_BYTES:
            model.refuse("unsupported-size", variable.pos, f"a uniform block of over {_MOST_CONSTANT_BYTES:,} bytes")


def _check_instruction(inst: Inst, model: Model) -> None:
    _check_items(inst.foreign, inst.pos, model)
    if inst.op in FOREIGN_OPS:
        return
    if _is_foreign(inst) or any(_is_foreign(arg) for arg in inst.args):
        model.refuse("unsupported-type", inst.pos, "the type of this value")
    elif inst.op is ops.LOOP and _is_endless(inst):
        model.refuse("unsupported-op", inst.pos, "a loop that nothing leaves")
    elif inst.op in _VOTES:
        model.require(60, inst.pos, "a vote among invocations")
    elif (inst.op is ops.EMIT_VERTEX or inst.op is ops.END_PRIMITIVE) and inst.args:
        stream = default_of(inst.args[0])
        if stream is None or stream.integer:
            message = "the target 'hlsl' writes only stream 0"
            model.report.unsupported("unsupported-op", inst.pos, message).hint("the target 'glsl' writes all")


def _is_foreign(value: Value) -> bool:
    return isinstance(value, ForeignConstant) or value.type.contents & HAS_FOREIGN != 0


def _is_endless(loop: Inst) -> bool:
    for region in loop.regions:
        test = region.insts[-1] if region.insts else None
        if test is not None and test.op is ops.WHILE:
            if not isinstance(test.args[0], Constant) or not test.args[0].integer:
                return False
    inside = [inst for region in loop.regions for inst in instructions(region)]
    owners = {inst for inst in inside if inst.regions}
    for inst in inside:
        stays = inst.target in owners or (inst.op is ops.CONTINUE and inst.target is loop)
        if inst.op in _EXITS and not stays:
            return False
    return True


def _check_workgroup(entry: EntryPoint, model: Model) -> None:
    x, y, z = [size.integer for size in map(default_of, entry.workgroup_size) if size is not None]
    for mode in entry.modes:
        if mode.startswith("DerivativeGroup"):
            model.require(66, entry.function.pos, "taking derivatives in a workgroup")
            if "Linear" in mode and y * z > 1:
                feature = "linear groups for derivatives in a workgroup of several rows"
                model.refuse("unsupported-op", entry.function.pos, feature)
    if entry.stage is not Stage.COMP:
        model.require(65, entry.function.pos, f"a {entry.stage} shader")
        if x * y * z > _MOST_MESH_THREADS:
            feature = f"a {entry.stage} shader of over {_MOST_MESH_THREADS} invocations"
            model.refuse("unsupported-size", entry.function.pos, feature)
    elif x * y * z > _MOST_THREADS or z > _MOST_THREADS_IN_Z:
        feature = f"a workgroup of over {_MOST_THREADS:,} invocations, or over {_MOST_THREADS_IN_Z} in z"
        model.refuse("unsupported-size", entry.function.pos, feature)


def check_shared_memory(module: Module, model: Model) -> None:
    is_mesh = module.entry_points[0].stage is Stage.MESH
    most = _MOST_MESH_SHARED_BYTES if is_mesh else _MOST_SHARED_BYTES
    total = 0
    for variable in module.variables:
        if variable.space is Space.WORKGROUP:
            total += least_bytes(variable.pointee, {})
            if total > most:
                feature = f"over {most:,} bytes of shared memory{' and mesh outputs' if is_mesh else ''}"
                model.refuse("unsupported-size", variable.pos, feature)
                return


def least_bytes(type: Type, known: dict[Struct, int]) -> int:
    element = without_arrays(type)
    if not isinstance(element, Struct):
        return flat_length(type) * element.components * max(element.bit_size // 8, 2)
    if element not in known:
        known[element] = sum([least_bytes(field.type, known) for field in element.fields])
    return flat_length(type) * known[element]


def require_types(module: Module, model: Model) -> None:
    """Of the lowered module, in which a raw buffer's unused members no longer count."""
    seen: set[Type] = set()
    for variable in module.variables:
        _require_type(variable.type, variable.pos, seen, model)
    for constant in module.spec_constants:
        _require_type(constant.type, constant.pos, seen, model)
    for function in module.functions:
        for inst in instructions(function.body):
            _require_type(inst.type, inst.pos, seen, model)
            for arg in inst.args:  # a function's parameters have the types of what it is passed
                _require_type(arg.type, inst.pos, seen, model)
    for type, pos in specialized_types(module).items():
        _require_type(type, pos, seen, model)


def _require_type(type: Type, pos: int, seen: set[Type], model: Model) -> None:
    """Each type is reported once, where it first appears."""
    if not contents_of(type) & _DEMANDING or type in seen:
        return
    seen.add(type)
    if isinstance(type, Struct):
        if type.contents & HAS_RAY_QUERY:
            model.refuse("unsupported-type", pos, "a ray query in a struct")
        for field in type.fields:
            _require_type(field.type, pos, seen, model)
    elif isinstance(type, Pointer):
        _require_type(type.pointee, pos, seen, model)
    elif isinstance(type, Array):
        _require_type(type.element, pos, seen, model)
    elif isinstance(type, Texture):
        _require_type(type.result, pos, seen, model)
        if type.kind is Kind.IMAGE and type.dim is Dim.MULTISAMPLE:
            model.require(67, pos, "a multisampled image")
    elif type.kind is Kind.RAY_QUERY or type.kind is Kind.ACCELERATION_STRUCTURE:
        model.require(65, pos, f"the type {type.name}")
    elif type.scalar is not type:
        _require_type(type.scalar, pos, seen, model)
    elif type.bit_size == 8:
        model.refuse("unsupported-type", pos, f"the type {type.name}")
    elif type.bit_size == 16:
        model.has_16_bit_types = True
        model.require(62, pos, f"the type {type.name}")
    elif type.bit_size == 64 and type.is_integer:
        model.require(60, pos, f"the type {type.name}")


def check_signatures(entry: EntryPoint, wrapped: Wrapped, model: Model) -> None:
    for members in wrapped.by_struct():
        side = members[0].space
        is_color = entry.stage is Stage.FRAG and side is Space.OUTPUT
        for member in members:
            pos = member.variable.pos
            if member.type.bit_size == 64:
                model.refuse("unsupported-type", pos, f"a 64-bit {side}")
            elif is_color and member.decorations.location >= _RENDER_TARGETS:
                model.refuse("unsupported-size", pos, f"more than {_RENDER_TARGETS} render targets")
        slots = signature(entry.stage, members)
        if len(slots) > REGISTERS:
            model.refuse("unsupported-size", entry.function.pos, f"more than {REGISTERS} vectors of {side}s")
        distances = [member for member in members if member.decorations.builtin.endswith("Distance")]
        if sum(member.type.rows for member in distances) > _MOST_DISTANCES:
            model.refuse("unsupported-size", entry.function.pos, f"more than {_MOST_DISTANCES} clip and cull distances")
        if entry.stage is Stage.GEOM and side is Space.OUTPUT:
            numbers = sum([4 if isinstance(slot, int) else slot.type.rows for slot in slots])
            if numbers * entry.modes.get("OutputVertices", (1,))[0] > _MOST_EMITTED_NUMBERS:
                feature = f"a geometry shader that may emit over {_MOST_EMITTED_NUMBERS:,} numbers"
                model.refuse("unsupported-size", entry.function.pos, feature)
