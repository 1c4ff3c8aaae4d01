"""Asks the target for what the lowered code still needs: types, operators and kinds of indexing."""

from __future__ import annotations

from typing import Final

from shadeloom.diagnostics import Report
from shadeloom.glsl.features import gate
from shadeloom.glsl.keywords import KEYWORDS
from shadeloom.glsl.writer.aggregates import is_const_expression
from shadeloom.glsl.writer.builtin_variables import Builtins
from shadeloom.glsl.writer.stage_variables import is_block
from shadeloom.glsl.writer.target import DESKTOP_ONLY, MODERN, Target
from shadeloom.ir import ops
from shadeloom.ir.builder import all_constant, pointee_of
from shadeloom.ir.dependencies import Node, unseen_dependencies
from shadeloom.ir.module import Inst, Module, SpecConstant, SpecOp, Stage, Variable
from shadeloom.ir.walk import instructions
from shadeloom.passes.search import OpSet, contents_of, find_ops
from shadeloom.text.expression_printer import indexed_type
from shadeloom.types.constants import Constant, ForeignConstant
from shadeloom.types.core import (
    BF16,
    BOOL,
    BUFFER_SPACES,
    E4M3,
    E5M2,
    F16,
    F32,
    HAS_FOREIGN,
    HAS_LONG_VECTOR,
    I8,
    I16,
    I32,
    I64,
    U8,
    U16,
    U64,
    UNSIZED,
    VOID,
    Array,
    CooperativeMatrix,
    Kind,
    Pointer,
    Space,
    Specialized,
    Struct,
    Type,
    Value,
    without_arrays,
)
from shadeloom.types.decorations import NONUNIFORM
from shadeloom.types.opaque import Texture

# Decorations that only inform or allow an optimisation.
_HINTS: Final = "Aliased AliasedPointer RestrictPointer Alignment Uniform CounterBuffer UserSemantic UserTypeGOOGLE"
# The types that come with a feature, whose extension has been asked for.
_FEATURE_KINDS: Final = (Kind.REFERENCE, Kind.ACCELERATION_STRUCTURE, Kind.RAY_QUERY, Kind.ATTACHMENT)
_SIZED_NUMBERS: Final[dict[Type, str]] = {
    I8: "EXT_shader_explicit_arithmetic_types_int8 vulkan",
    U8: "EXT_shader_explicit_arithmetic_types_int8 vulkan",
    I16: "EXT_shader_explicit_arithmetic_types_int16 vulkan",
    U16: "EXT_shader_explicit_arithmetic_types_int16 vulkan",
    F16: "EXT_shader_explicit_arithmetic_types_float16 vulkan",
    I64: "ARB_gpu_shader_int64@400",
    U64: "ARB_gpu_shader_int64@400",
    BF16: "EXT_bfloat16",
    E5M2: "EXT_float_e5m2",
    E4M3: "EXT_float_e4m3",
}
_BIT_OPERATORS: Final = OpSet([ops.BIT_NOT, ops.BIT_AND, ops.BIT_OR, ops.BIT_XOR, ops.SHL, ops.SHR])
_ARRAYS_OF_ARRAYS: Final = gate("430 310es ARB_arrays_of_arrays")
_DESCRIPTOR_INDEXING: Final = gate("EXT_nonuniform_qualifier vulkan")
_CHOSEN_RESOURCES: Final = gate("400 320es ARB_gpu_shader5 EXT_gpu_shader5")
_INTERPOLATIONS: Final = OpSet([ops.INTERPOLATE_AT_CENTROID, ops.INTERPOLATE_AT_SAMPLE, ops.INTERPOLATE_AT_OFFSET])


def refuse_foreign(module: Module, report: Report) -> None:
    """What only SPIR-V has."""
    found: list[tuple[int, str]] = []
    for variable in module.variables:
        if variable.pointee.contents & HAS_FOREIGN:
            found.append((variable.pos, f"a {variable.space} variable of type {variable.pointee.name}"))
        for item in variable.decorations.foreign:
            if item.name not in _HINTS.split():
                found.append((variable.pos, item.name))
    for function in module.functions:
        for inst in instructions(function.body):
            if inst.op is ops.FOREIGN or inst.op is ops.FOREIGN_END:
                found.append((inst.pos, inst.foreign[0].name))
            elif _is_foreign(inst) or any(_is_foreign(arg) for arg in inst.args):
                found.append((inst.pos, "a type or constant that only SPIR-V has"))
    for what, pos in {what: pos for pos, what in reversed(found)}.items():
        report.unsupported("glsl-feature", pos, f"{what} cannot be written as GLSL").hint("the target 'spirv' has it")


def _is_foreign(value: Value) -> bool:
    return isinstance(value, ForeignConstant) or contents_of(value.type) & HAS_FOREIGN != 0


def check_features(module: Module, target: Target, builtins: Builtins) -> None:
    seen: set[Node] = set()
    for constant in module.spec_constants:
        _check_needs(constant, constant.pos, seen, target)
    for variable in module.variables:
        type = variable.pointee
        _check_needs(without_arrays(type) if variable in builtins.names else type, variable.pos, seen, target)
        if variable.space is Space.WORKGROUP:
            target.need(gate("comp task mesh"), variable.pos, "shared memory")
        is_resource = variable.space in BUFFER_SPACES or variable.space is Space.LOOSE
        if isinstance(type, Array) and type.length == UNSIZED and is_resource:
            target.need(_DESCRIPTOR_INDEXING, variable.pos, "an array of resources without a size")
        if isinstance(type, Array) and isinstance(type.element, Array) and is_block(variable):
            target.need(DESKTOP_ONLY, variable.pos, "an array of arrays of blocks")
    for function in module.functions:
        _check_needs(function.type, function.pos, seen, target)
        for parameter in function.parameters:
            _check_needs(parameter.type, function.pos, seen, target)
        for inst in instructions(function.body):
            _check_instruction(inst, seen, target)


def _check_instruction(inst: Inst, seen: set[Node], target: Target) -> None:
    if inst.op is ops.ACCESS:
        _check_index(inst, target)
        _check_chosen_texture(inst, target)
    elif inst.op in _BIT_OPERATORS:
        target.need(MODERN, inst.pos, "an operator on bits")
    elif inst.op is ops.COMBINE and inst.flags & NONUNIFORM:
        target.need(_DESCRIPTOR_INDEXING, inst.pos, "'nonuniformEXT'")
    if inst.op is not ops.ACCESS:
        _check_needs(inst.type, inst.pos, seen, target)
    for arg in inst.args:
        if isinstance(arg, Specialized):
            _check_needs(arg, inst.pos, seen, target)
        elif isinstance(arg, Constant) and inst.op is not ops.ACCESS:
            _check_needs(arg.type if arg.numbers else arg, inst.pos, seen, target)


def chooses_resource(access: Inst) -> bool:
    """Whether its first index picks one of an array of textures, images, samplers or blocks."""
    whole = pointee_of(access.args[0])
    assert isinstance(access.type, Pointer)
    is_buffers = isinstance(access.args[0], Variable) and access.type.space in BUFFER_SPACES
    return isinstance(whole, Array) and (whole.contains_opaque or is_buffers)


def is_nonuniform(access: Inst) -> bool:
    index = access.args[1]
    flags = access.flags | (index.flags if isinstance(index, Inst) else 0)
    return flags & NONUNIFORM != 0 and not isinstance(index, Constant) and chooses_resource(access)


def _check_index(access: Inst, target: Target) -> None:
    base, pos = access.args[0], access.pos
    assert isinstance(base.type, Pointer)
    space, whole = base.type.space, base.type.pointee
    if isinstance(access.args[1], (Constant, Specialized)):
        return
    is_color = isinstance(base, Variable) and space is Space.OUTPUT and not base.decorations.builtin
    if is_color and target.stage is Stage.FRAG:
        target.need(DESKTOP_ONLY, pos, "indexing a colour output by a variable")
    if is_nonuniform(access):
        target.need(_DESCRIPTOR_INDEXING, pos, "'nonuniformEXT'")
    elif chooses_resource(access) and space is not Space.COUNTER and target.has(MODERN):
        element = without_arrays(whole)
        if space is Space.STORAGE or element.kind is Kind.IMAGE:
            target.need(DESKTOP_ONLY, pos, "choosing a storage block or an image by a variable")
        elif space is Space.UNIFORM:
            target.need(_CHOSEN_RESOURCES, pos, "choosing a uniform block by a variable")


def _check_chosen_texture(access: Inst, target: Target) -> None:
    """Any index on the way to it counts, as in `materials[0].layers[i]`."""
    is_texture = pointee_of(access).kind in (Kind.SAMPLED_TEXTURE, Kind.TEXTURE, Kind.SAMPLER)
    if is_texture and not all_constant(access.args[1:]) and target.has(MODERN):
        target.need(_CHOSEN_RESOURCES, access.pos, "choosing a texture by a variable")


def check_interpolants(module: Module, target: Target) -> None:
    """ESSL interpolates only a whole variable, a block's member, or an element of those."""
    for inst in find_ops(module, _INTERPOLATIONS):
        _check_interpolant(inst, target)


def _check_interpolant(inst: Inst, target: Target) -> None:
    address = inst.args[0]
    while isinstance(address, Inst) and address.op is ops.ACCESS:
        type = pointee_of(address.args[0])
        for index in address.args[1:]:
            if type.is_vector or (isinstance(type, Struct) and not type.is_block):
                target.need(DESKTOP_ONLY, inst.pos, "interpolating a component or a struct's member")
            type = indexed_type(type, index)
        address = address.args[0]


def _check_needs(root: Node, pos: int, seen: set[Node], target: Target) -> None:
    if (isinstance(root, Type) and _is_in_every_version(root)) or root in seen:
        return
    for node in unseen_dependencies(root, seen):
        if isinstance(node, Type):
            _check_type(node, pos, target)
        elif isinstance(node, SpecConstant):
            _check_type(node.type, pos, target)
        elif isinstance(node, SpecOp) and not is_const_expression(node):
            target.refuse(pos, f"'{node.op.name}' in the length of an array")
        elif isinstance(node, SpecOp) and (node.op in _BIT_OPERATORS or node.op in (ops.REM, ops.FLOOR_MOD)):
            target.need(MODERN, pos, f"'{node.op.name}' on a specialisation constant")


def _is_in_every_version(type: Type) -> bool:
    if isinstance(type, Pointer):
        type = type.pointee
    if type.scalar is F32:
        return type.rows <= 4 and (type.columns == 1 or type.columns == type.rows)
    return type is VOID or (type.scalar in (I32, BOOL) and type.rows <= 4)


def _is_empty(type: Type) -> bool:
    return isinstance(type, Struct) and not type.fields


def _check_type(type: Type, pos: int, target: Target) -> None:
    if isinstance(type, Array):
        if isinstance(type.element, Array):
            target.need(_ARRAYS_OF_ARRAYS, pos, "an array of arrays")
    elif isinstance(type, Struct):
        if type.plain is not type and any(_is_empty(without_arrays(field.type)) for field in type.fields):
            target.refuse(pos, "a struct without members in a buffer")
    elif isinstance(type, CooperativeMatrix):
        target.take(gate("KHR_memory_scope_semantics"))  # which names its scope
        _check_type(type.element, pos, target)
    elif type.contents & HAS_LONG_VECTOR:
        _check_type(type.scalar, pos, target)
    elif isinstance(type, Texture) and type.result.bit_size == 64 and type.kind is Kind.IMAGE:
        target.need(gate("EXT_shader_image_int64"), pos, f"the type '{type.name}'")
        _check_type(type.result, pos, target)
    elif type.scalar in _SIZED_NUMBERS:
        target.need(gate(_SIZED_NUMBERS[type.scalar]), pos, f"the type '{type.scalar.name}'")
    elif type is not VOID and not isinstance(type, Pointer) and type.kind not in _FEATURE_KINDS:
        name = (
            type.name.removesuffix("Shadow") if isinstance(type, Texture) and type.kind is Kind.TEXTURE else type.name
        )
        if name in KEYWORDS:
            target.need(KEYWORDS[name].gate, pos, f"the type '{name}'")
        else:
            target.refuse(pos, f"the type '{name}'")
