"""The two kinds of refusal, and the search for what WebGPU has no word for.

A code that starts with `webgpu-lacks-` names something that no WGSL can do. Any other is a limit of this writer.
"""

from __future__ import annotations

from typing import Final

from shadeloom.diagnostics import Report
from shadeloom.ir import features, ops
from shadeloom.ir.feature_survey import features_used
from shadeloom.ir.module import Inst, Module, Stage, Variable
from shadeloom.ir.op import Op
from shadeloom.ir.specialized_types import specialized_types
from shadeloom.ir.walk import instructions
from shadeloom.types.constants import Constant, ForeignConstant
from shadeloom.types.core import Array, Kind, Pointer, Space, Struct, Type, Value
from shadeloom.types.decorations import PRECISE
from shadeloom.types.foreign import LOOP_CONTROL, MEMORY_ACCESS, Items

STAGES: Final = (Stage.VERT, Stage.FRAG, Stage.COMP)
FEATURES: Final = (features.SUBGROUPS, features.DEMOTION, features.INTEGER_DOT_PRODUCTS, features.EXPECTATIONS)

_HINT: Final = "the target 'spirv' can express it"
_SPACES: Final = (
    *(Space.PRIVATE, Space.INPUT, Space.OUTPUT, Space.WORKGROUP),
    *(Space.UNIFORM, Space.STORAGE, Space.PUSH_CONSTANT, Space.LOOSE, Space.COUNTER),
)
# SPIR-V's hints and permissions, which a writer may ignore.
_HARMLESS_ITEMS: Final = (
    *(MEMORY_ACCESS, LOOP_CONTROL, "UserSemantic", "UserTypeGOOGLE", "NoSignedWrap", "NoUnsignedWrap"),
    *("FPFastMathMode", "Aliased", "Alignment", "Uniform", "UniformId"),
)

# The feature for the code, and the words for the message.
MISSING_OPS: Final[dict[Op, tuple[str, str]]] = {
    ops.QUERY_LOD: ("lod-query", "query of the level of detail"),
    ops.TEXEL_POINTER: ("image-atomics", "atomic operations on images"),
    ops.INTERPOLATE_AT_CENTROID: ("interpolation", "functions that interpolate an input"),
    ops.INTERPOLATE_AT_SAMPLE: ("interpolation", "functions that interpolate an input"),
    ops.INTERPOLATE_AT_OFFSET: ("interpolation", "functions that interpolate an input"),
    ops.EMIT_VERTEX: ("stage", "geometry shaders"),
    ops.END_PRIMITIVE: ("stage", "geometry shaders"),
    ops.IS_HELPER: ("built-in", "way to tell a helper invocation"),
    ops.QUAD_ALL: ("subgroups", "votes within a quad"),
    ops.QUAD_ANY: ("subgroups", "votes within a quad"),
}
_MISSING_FEATURES: Final = {
    features.BUFFER_REFERENCES: "pointers",
    features.ACCELERATION_STRUCTURES: "rays",
    features.RAY_QUERIES: "rays",
}
_VOTES: Final = (ops.VOTE_ANY, ops.VOTE_ALL, ops.VOTE_EQUAL)
FOREIGN_OPS: Final = (ops.FOREIGN, ops.FOREIGN_END)


def lacks(report: Report, feature: str, pos: int, what: str, hint: str = _HINT) -> None:
    report.unsupported("webgpu-lacks-" + feature, pos, f"WebGPU has no {what}").hint(hint)


def not_translated(report: Report, code: str, pos: int, what: str) -> None:
    report.unsupported(code, pos, f"this release cannot write {what} as WGSL").hint(_HINT)


def refuse_stage(module: Module, report: Report) -> None:
    entry = module.entry_points[0]
    if entry.stage not in STAGES:
        lacks(report, "stage", entry.function.pos, f"{entry.stage} stage")
        return
    used = {feature: pos for feature, pos in features_used(module).items() if feature not in FEATURES}
    for feature, pos in used.items():
        if feature in _MISSING_FEATURES:
            lacks(report, _MISSING_FEATURES[feature], pos, feature)
        else:
            not_translated(report, "unsupported-feature", pos, feature)
    if used:
        report.finish()


def refuse_missing_features(module: Module, report: Report) -> set[str]:
    """Dead code must be gone. Gives the features of the ops in use."""
    used: set[str] = set()
    seen: set[Type] = set()
    entry = module.entry_points[0]
    _check_items(entry.foreign, entry.function.pos, report)
    for constant in module.spec_constants:
        _check_type(constant.type, constant.pos, seen, report)
    for variable in module.variables:
        _check_variable(variable, report)
        _check_type(variable.pointee, variable.pos, seen, report)
    for function in module.functions:
        for value in [function, *function.parameters]:
            _check_type(value.type, function.pos, seen, report)
        for inst in instructions(function.body):
            _check_instruction(inst, report)
            feature = features.SUBGROUPS if inst.op in _VOTES else inst.op.feature
            if feature:
                used.add(feature)
                if feature == features.SUBGROUPS and entry.stage is Stage.VERT:
                    lacks(report, "subgroups", inst.pos, "subgroup operations in vertex shaders")
            for value in [inst, *inst.args]:
                _check_type(value.type, inst.pos, seen, report)
    for type, pos in specialized_types(module).items():
        _check_type(type, pos, seen, report)
    return used


def _check_variable(variable: Variable, report: Report) -> None:
    type, start, pos = variable.pointee, variable.initializer, variable.pos
    _check_items(variable.decorations.foreign, pos, report)
    if variable.space not in _SPACES:
        lacks(report, "address-space", pos, f"{variable.space.replace('_', ' ')} variables")
    elif variable.space is Space.WORKGROUP and isinstance(type, Struct) and type.is_block:
        lacks(report, "address-space", pos, "shared blocks, which overlap")
    elif variable.space is Space.WORKGROUP and start is not None and not _is_zero(start):
        not_translated(report, "unsupported-initializer", pos, "shared memory that does not start as zeros")


def warn_of_precise(module: Module, report: Report) -> None:
    """Once, at the first operation that asks for it."""
    code = [inst for function in module.functions for inst in instructions(function.body)]
    first = next((inst for inst in code if inst.flags & PRECISE), None)
    if first is not None:
        report.warning("precise-dropped", first.pos, "WGSL cannot keep arithmetic from being fused or reordered")


def _check_items(items: Items, pos: int, report: Report) -> None:
    for item in items:
        if item.name not in _HARMLESS_ITEMS:
            not_translated(report, "unsupported-decoration", pos, item.name)


def _is_zero(value: Value) -> bool:
    return isinstance(value, Constant) and not any(value.numbers) and not value.items


def _check_instruction(inst: Inst, report: Report) -> None:
    if inst.op in MISSING_OPS:
        feature, what = MISSING_OPS[inst.op]
        lacks(report, feature, inst.pos, what)
    elif inst.op in FOREIGN_OPS:
        not_translated(report, "unsupported-op", inst.pos, f"the instruction {inst.foreign[0].name}")
    elif any(isinstance(arg, ForeignConstant) for arg in inst.args):
        not_translated(report, "unsupported-op", inst.pos, "this constant")
    else:
        _check_items(inst.foreign, inst.pos, report)


def _check_type(root: Type, pos: int, seen: set[Type], report: Report) -> None:
    """Each type is reported once, where it first appears."""
    pending = [root]
    while pending:
        type = pending.pop()
        if type in seen:
            continue
        seen.add(type)
        if isinstance(type, Pointer):
            pending.append(type.pointee)
        elif isinstance(type, Array):
            pending.append(type.element)
        elif isinstance(type, Struct):
            for field in type.fields:
                _check_items(field.decorations.foreign, pos, report)
                pending.append(field.type)
        elif type.scalar is not type:
            pending.append(type.scalar)
        elif type.kind is Kind.FOREIGN or type.bit_size == 64 or (type.is_integer and type.bit_size != 32):
            lacks(report, "type", pos, f"type like {type.name}")
