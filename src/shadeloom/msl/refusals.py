"""Refuses the stages, types and instructions that Metal has nothing like, before any pass has to deal with them."""

from __future__ import annotations

from functools import partial
from typing import Final

from shadeloom.diagnostics import Report
from shadeloom.ir import features, ops
from shadeloom.ir.builder import Builder
from shadeloom.ir.dependencies import Node, unseen_dependencies
from shadeloom.ir.feature_survey import refuse_features
from shadeloom.ir.module import EntryPoint, Inst, Module, SpecConstant, SpecOp, Stage, Variable
from shadeloom.ir.walk import instructions, reached_globals
from shadeloom.msl.versions import Version
from shadeloom.passes.rewrite import rewrite_ops
from shadeloom.passes.search import OpSet, contents_of, holds_op
from shadeloom.types.constants import ForeignConstant
from shadeloom.types.core import (
    F64,
    HAS_64_BITS,
    HAS_FOREIGN,
    HAS_OPAQUE,
    HAS_REFERENCE,
    HAS_SPECIALIZED_LENGTH,
    HAS_STRUCT,
    VOID,
    ForeignType,
    Reference,
    Space,
    Struct,
    Type,
    Value,
    without_arrays,
)
from shadeloom.types.decorations import Decorations
from shadeloom.types.opaque import Dim, Texture

STAGE_KEYWORDS: Final = {Stage.VERT: "vertex", Stage.FRAG: "fragment", Stage.COMP: "kernel"}
STAGES: Final = tuple(STAGE_KEYWORDS)
FEATURES: Final = (
    features.SUBGROUPS,
    features.BUFFER_REFERENCES,
    features.FLOAT_ATOMICS,
    features.DEMOTION,
    features.INTEGER_DOT_PRODUCTS,
    features.EXPECTATIONS,
)
REFUSED_OPS: Final = (ops.FOREIGN, ops.FOREIGN_END, ops.EMIT_VERTEX, ops.END_PRIMITIVE)

_WIDE: Final = HAS_64_BITS | HAS_REFERENCE
_DOUBTFUL: Final = _WIDE | HAS_FOREIGN | HAS_STRUCT | HAS_OPAQUE | HAS_SPECIALIZED_LENGTH  # Metal has all other types
_DEBUG_OUTPUT: Final = OpSet([ops.FOREIGN, ops.DEBUG_PRINTF])
_ONLY_SPIRV: Final = "the target 'spirv' has"
_MODES: Final = """OriginUpperLeft OriginLowerLeft PixelCenterInteger EarlyFragmentTests DepthReplacing DepthGreater
    DepthLess DepthUnchanged StencilRefReplacingEXT ContractionOff MaximallyReconvergesKHR""".split()
_SPACES: Final = frozenset("private input output workgroup uniform storage push_constant loose counter".split())
# Decorations that the IR does not model, and that change no value.
_HARMLESS: Final = """UserSemantic UserTypeGOOGLE HlslSemanticGOOGLE CounterBuffer HlslCounterBufferGOOGLE Aliased
    AliasedPointer RestrictPointer Uniform GLSLShared GLSLPacked""".split()


def refuse_stage(entry: EntryPoint, version: Version) -> None:
    pos = entry.function.pos
    if entry.stage not in STAGES:
        message = f"MSL is written for vertex, fragment and compute shaders, and this stage is '{entry.stage}'"
        version.report.unsupported("unsupported-stage", pos, message).hint("the target 'spirv' has every stage")
        return
    for mode in [*entry.modes, *[item.name for item in entry.foreign]]:
        if mode == "Xfb":
            version.report.warning("feedback-ignored", pos, "Metal has no transform feedback: nothing is captured")
        elif mode not in _MODES:
            version.refuse("unsupported-mode", pos, f"execution mode like {mode}", _ONLY_SPIRV)


def drop_debug_output(module: Module, version: Version) -> None:
    """SPIR-V's non-semantic instructions, such as debugPrintfEXT, may be left out by definition."""
    for function in module.functions:
        if holds_op(function.body, _DEBUG_OUTPUT):
            rewrite_ops(function, _DEBUG_OUTPUT, partial(_drop, version.report))


def _drop(report: Report, builder: Builder, inst: Inst) -> Value | None:
    what = _debug_output(inst)
    if what:
        report.warning("debug-dropped", inst.pos, f"this {what} is left out of the MSL")
    return inst if what else None


def _debug_output(inst: Inst) -> str:
    """What to call it; empty if it is something else."""
    if inst.op is ops.DEBUG_PRINTF:
        return "debugPrintfEXT"
    imported = inst.foreign[0].operands[0] if inst.foreign[0].name == "OpExtInst" else None
    name = imported.foreign[0].operands[0] if isinstance(imported, ForeignConstant) else None
    is_debug = inst.type is VOID and isinstance(name, str) and name.startswith("NonSemantic.")
    return f"instruction of {name}" if is_debug else ""


def refuse_contents(module: Module, version: Version) -> set[str]:
    """Only what the entry point reaches counts, and its outputs: nothing else is written. Gives the features in use."""
    refuse_features(module, version.report, "MSL", FEATURES)
    used: set[str] = set()
    reached = reached_globals(module.entry_points[0].function)
    seen: set[Node] = set()
    for variable in module.variables:
        if variable in reached or variable.space is Space.OUTPUT:
            _check_variable(variable, version)
            _check_types(variable.type, variable.pos, seen, version)
            if isinstance(variable.initializer, SpecOp):
                _check_types(variable.initializer, variable.pos, seen, version)
            if variable.decorations.builtin.startswith("Subgroup"):
                used.add(features.SUBGROUPS)
        if variable.pointee.contents & HAS_REFERENCE:
            used.add(features.BUFFER_REFERENCES)
    for function in module.functions:
        _check_types(function.type, function.pos, seen, version)
        for parameter in function.parameters:
            _check_types(parameter.type, function.pos, seen, version)
        for inst in instructions(function.body):
            if inst.op in REFUSED_OPS:
                name = inst.foreign[0].name if inst.foreign else inst.op.name
                version.refuse("unsupported-op", inst.pos, f"instruction like {name} here", _ONLY_SPIRV)
            elif inst.op.feature:
                used.add(inst.op.feature)
                _check_feature(inst, module.entry_points[0].stage, version)
            _check_types(inst.type, inst.pos, seen, version)
            for arg in inst.args:
                _check_types(arg if isinstance(arg, (ForeignConstant, SpecOp)) else arg.type, inst.pos, seen, version)
    if any(isinstance(node, Reference) for node in seen):
        used.add(features.BUFFER_REFERENCES)
    return used


def _check_feature(inst: Inst, stage: Stage, version: Version) -> None:
    if inst.op.feature == features.SUBGROUPS and stage is Stage.VERT:
        version.refuse("unsupported-op", inst.pos, "subgroup operations in vertex shaders")
    elif inst.op.feature == features.DEMOTION:
        version.need("2.3", inst.pos, "helper invocations that a shader makes or asks for")


def _check_variable(variable: Variable, version: Version) -> None:
    type, pos = variable.pointee, variable.pos
    if variable.space not in _SPACES:
        version.refuse("unsupported-type", pos, f"{variable.space} space", _ONLY_SPIRV)
    elif variable.space is Space.WORKGROUP and without_arrays(type).plain is not without_arrays(type):
        version.refuse("unsupported-type", pos, "threadgroup blocks that share their memory", _ONLY_SPIRV)
    elif variable.space is Space.WORKGROUP and type.contains_matrix:
        version.need("3.0", pos, "matrices in threadgroup memory")
    elif variable.space in (Space.UNIFORM, Space.STORAGE, Space.PUSH_CONSTANT) and type.contents & _WIDE:
        version.need("2.3", pos, "64-bit numbers in buffers")
    _check_decorations(variable.decorations, pos, version)


def _check_decorations(decorations: Decorations, pos: int, version: Version) -> None:
    for item in decorations.foreign:
        if item.name not in _HARMLESS:
            version.refuse("unsupported-type", pos, f"decoration like {item.name}", _ONLY_SPIRV)


def _check_types(root: Node, pos: int, seen: set[Node], version: Version) -> None:
    if (isinstance(root, Type) and not contents_of(root) & _DOUBTFUL) or root in seen:
        return
    for node in unseen_dependencies(root, seen):
        if isinstance(node, (ForeignType, ForeignConstant)):
            what = node.name if isinstance(node, ForeignType) else node.foreign[0].name
            version.refuse("unsupported-type", pos, f"counterpart of {what} here", _ONLY_SPIRV)
        elif isinstance(node, SpecConstant):
            _check_types(node.type, pos, seen, version)
        elif isinstance(node, Struct):
            for field in node.fields:
                _check_decorations(field.decorations, pos, version)
        elif isinstance(node, Texture):
            _check_texture(node, pos, version)
        elif isinstance(node, Type) and node.scalar is F64:
            version.refuse("unsupported-type", pos, "64-bit floats", "the targets 'glsl', 'hlsl' and 'spirv' have")
        elif isinstance(node, Type) and node.bit_size == 64:
            version.need("2.2", pos, "64-bit integers")


def _check_texture(texture: Texture, pos: int, version: Version) -> None:
    if texture.result.bit_size not in (16, 32):
        version.refuse("unsupported-type", pos, f"textures of {texture.result.name}", _ONLY_SPIRV)
    elif texture.dim is Dim.BUFFER:
        version.need("2.1", pos, "buffer textures")
    elif texture.multisampled and texture.arrayed:
        version.need("2.1", pos, "multisampled array textures")
