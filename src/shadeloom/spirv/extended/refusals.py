"""What GLSL's extensions allow, and Vulkan's SPIR-V has no way to say. Each is refused where the source has it."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Final

from shadeloom.ir import features, ops
from shadeloom.ir.dependencies import Node, unseen_dependencies
from shadeloom.ir.module import RAY_STAGES, WORKGROUP_STAGES, EntryPoint, Inst, Module, Stage, Variable
from shadeloom.ir.walk import reached_globals
from shadeloom.spirv.writer.binary import Binary
from shadeloom.types.core import (
    BUFFER_SPACES,
    HAS_COOPERATIVE_MATRIX,
    HAS_LONG_VECTOR,
    HAS_NARROW,
    HAS_REFERENCE,
    HAS_UNSIZED,
    Array,
    CooperativeMatrix,
    Pointer,
    Space,
    Type,
)

_INTERPOLATIONS: Final = (ops.INTERPOLATE_AT_CENTROID, ops.INTERPOLATE_AT_SAMPLE, ops.INTERPOLATE_AT_OFFSET)
_LONG_VECTOR_SPACES: Final = BUFFER_SPACES | {Space.PRIVATE, Space.WORKGROUP}
_SINGLE_VARIABLES: Final = {
    Space.INCOMING_RAY_PAYLOAD: "incoming payload",
    Space.INCOMING_CALLABLE_DATA: "variable of incoming callable data",
    Space.HIT_ATTRIBUTE: "hit attribute",
}

_Problems = Iterator[tuple[int, str]]  # each with its position


def refuse_the_inexpressible(binary: Binary, module: Module, code: list[Inst], used: dict[str, int]) -> None:
    """`used` has the module's features."""
    problems = [*_of_interpolation(code), *_of_shared_blocks(module)]
    for variable in module.variables if binary.vulkan else []:
        problems += _of_variable(variable)
    for entry in module.entry_points:
        if entry.stage in RAY_STAGES:
            problems += _of_ray_stage(module, entry)
    if features.COOPERATIVE_MATRICES in used:
        problems += _of_cooperative_matrices(module, code)
    for pos, message in problems:
        binary.pos = pos
        binary.refuse(message)


def _of_interpolation(code: list[Inst]) -> _Problems:
    for inst in code:
        if inst.type.contents & HAS_NARROW and inst.op in _INTERPOLATIONS:
            yield inst.pos, "SPIR-V can interpolate at a chosen place only inputs of 32-bit floats"


def _of_shared_blocks(module: Module) -> _Problems:
    blocks = [each for each in module.variables if each.space is Space.WORKGROUP and _has_layout(each.pointee)]
    arrays = [block for block in blocks if isinstance(block.pointee, Array)]
    if 0 < len(arrays) < len(blocks):
        yield arrays[0].pos, "SPIR-V cannot have an array of shared blocks beside a shared block that is none"


def _has_layout(type: Type) -> bool:
    return type.plain is not type


def _of_variable(variable: Variable) -> _Problems:
    space, contents = variable.space, variable.pointee.contents
    if contents & HAS_REFERENCE and space in (Space.INPUT, Space.OUTPUT):
        yield variable.pos, "in Vulkan, an input or output cannot hold a reference: pass it as a uvec2"
    if contents & HAS_LONG_VECTOR and space not in _LONG_VECTOR_SPACES:
        yield variable.pos, "in Vulkan, only buffers and plain or shared variables can hold long vectors"
    if contents & HAS_UNSIZED and space is Space.SHADER_RECORD:
        yield variable.pos, "in Vulkan, each array of a shader record needs a size"


def _of_ray_stage(module: Module, entry: EntryPoint) -> _Problems:
    reached = reached_globals(entry.function)
    spaces: set[Space] = set()
    for variable in [each for each in module.variables if each in reached]:
        if variable.space in _SINGLE_VARIABLES and variable.space in spaces:
            yield variable.pos, f"in Vulkan, a shader can use only one {_SINGLE_VARIABLES[variable.space]}"
        if variable.space is Space.RAY_PAYLOAD and entry.stage is Stage.RAHIT:
            yield variable.pos, "in Vulkan, an any-hit shader can use only the incoming payload"
        spaces.add(variable.space)


def _of_cooperative_matrices(module: Module, code: list[Inst]) -> _Problems:
    has_workgroups = all(entry.stage in WORKGROUP_STAGES for entry in module.entry_points)
    values: list[Variable | Inst] = [*module.variables, *code]
    typed = [(each.type, each.pos) for each in values if _has_matrix(each.type)]
    seen: set[Node] = set()
    for type, pos in typed:
        for node in unseen_dependencies(type, seen):
            scope = node.shape[0] if isinstance(node, CooperativeMatrix) else None
            if scope == ops.SCOPE_WORKGROUP and not has_workgroups:
                yield pos, "this stage has no workgroup to share a cooperative matrix"
            elif isinstance(scope, int) and scope not in (ops.SCOPE_WORKGROUP, ops.SCOPE_SUBGROUP):
                yield pos, "in Vulkan, the scope of a cooperative matrix is a workgroup or a subgroup"


def _has_matrix(type: Type) -> bool:
    return (type.pointee if isinstance(type, Pointer) else type).contents & HAS_COOPERATIVE_MATRIX != 0
