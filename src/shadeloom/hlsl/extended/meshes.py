"""Mesh and amplification shaders.

Direct3D wants exactly one `SetMeshOutputCounts`, which comes before every write of an output, and its outputs are
parameters that cannot be read. Vulkan lets any function set the counts, in any branch. So the source's code runs on
copies in shared memory, and afterwards the whole group hands them over:

    run_invocation();
    GroupMemoryBarrierWithGroupSync();
    SetMeshOutputCounts(mesh_counts.x, mesh_counts.y);
    for (uint i = thread; i < mesh_counts.x; i += threads) vertices[i] = ...

Likewise an amplification shader has exactly one `DispatchMesh`, after the source's code has noted the counts.
"""

from __future__ import annotations

from typing import Final

from shadeloom.hlsl.atomics import GROUP_BARRIER
from shadeloom.hlsl.extended.flow import builder_for, counting, enclose_entry, invocation_count, only_if
from shadeloom.hlsl.heads import Heads
from shadeloom.hlsl.interface import StageHooks
from shadeloom.hlsl.models import Model
from shadeloom.hlsl.refusals import least_bytes
from shadeloom.ir import ops
from shadeloom.ir.builder import Builder
from shadeloom.ir.module import Inst, Module, Parameter, Stage, Variable
from shadeloom.ir.op import CONVERGENT, READS, WRITES
from shadeloom.ir.walk import instructions, reached_globals
from shadeloom.passes.resources.moves import IntoBlock, apply_moves
from shadeloom.passes.rewrite import rewrite
from shadeloom.passes.stage_io import Wrapped, builtin_variable, split_interface, wrap_entry_point
from shadeloom.passes.stage_io.bundles import Bundle, rehouse
from shadeloom.text.intrinsics import intrinsic
from shadeloom.types.constants import zero
from shadeloom.types.core import F32, U32, VOID, Field, Space, Struct, Type, Value, array, pointer, vector
from shadeloom.types.decorations import PER_PRIMITIVE, Decorations

_SET_COUNTS: Final = intrinsic("SetMeshOutputCounts({0}, {1})", WRITES | CONVERGENT)
_DISPATCH: Final = intrinsic("DispatchMesh({0}, {1}, {2}, {3})", READS | WRITES | CONVERGENT)

# By execution mode: HLSL's word, the built-in that has the indices, and how many a primitive has.
_TOPOLOGIES: Final = {
    "OutputLinesEXT": ("line", "PrimitiveLineIndicesEXT", 2),
    "OutputTrianglesEXT": ("triangle", "PrimitiveTriangleIndicesEXT", 3),
}
_OF_PRIMITIVES: Final = ("PrimitiveId", "Layer", "ViewportIndex", "CullPrimitiveEXT", "PrimitiveShadingRateKHR")
_MOST_OUTPUTS: Final = 256
_MOST_PAYLOAD_BYTES: Final = 16 << 10


def wrap_mesh_stage(module: Module, model: Model, heads: Heads) -> Wrapped:
    split_interface(module, model.report)
    if module.entry_points[0].stage is Stage.MESH:
        return _wrap_mesh(module, model, heads)
    _dispatch_once(module, model)
    return wrap_entry_point(module, model.report, StageHooks(module, model))


def _add_variable(module: Module, name: str, space: Space, type: Type) -> Variable:
    module.variables.append(Variable(name, space, type, Decorations(), module.entry_points[0].function.pos))
    return module.variables[-1]


def _take_payload(module: Module, model: Model, space: Space) -> Variable | None:
    """The shader's payload, if it has one, moved to `space`. HLSL's must be a struct."""
    declared = [variable for variable in module.variables if variable.space is Space.TASK_PAYLOAD]
    reached = reached_globals(module.entry_points[0].function)
    used = [variable for variable in declared if variable in reached] or declared[:1]
    module.variables = [variable for variable in module.variables if variable in used or variable not in declared]
    if not used:
        return None
    old = used[0]
    if len(used) > 1 or least_bytes(old.pointee, {}) > _MOST_PAYLOAD_BYTES:
        feature = f"several payloads, or one of over {_MOST_PAYLOAD_BYTES:,} bytes"
        model.refuse("unsupported-size", used[-1].pos, feature)
    model.report.finish()
    payload = Variable("task", space, Struct("Payload", [Field(old.name, old.pointee)]), Decorations(), old.pos)
    apply_moves(module, {old: IntoBlock(payload, 0)}, {old: [payload]})
    return payload


def _drop_copy_to_itself(builder: Builder, inst: Inst) -> Value | None:
    """DXC's own SPIR-V copies the payload so, and DXC crashes on that in HLSL."""
    address, value = inst.args
    is_just_loaded = isinstance(value, Inst) and value.op is ops.LOAD and builder.region.insts[-1:] == [value]
    return inst if isinstance(value, Inst) and is_just_loaded and value.args[0] is address else None


def _dispatch_once(module: Module, model: Model) -> None:
    rewrite(module.entry_points[0].function, {ops.STORE: _drop_copy_to_itself})
    payload = _take_payload(module, model, Space.WORKGROUP)
    payload = payload or _add_variable(module, "task", Space.WORKGROUP, Struct("Payload", [Field("unused", U32)]))
    counts = _add_variable(module, "mesh_groups", Space.PRIVATE, vector(U32, 3))
    code = enclose_entry(module)

    def note_counts(builder: Builder, inst: Inst) -> Value:
        builder.store(counts, builder.emit(ops.CONSTRUCT, counts.pointee, inst.args[:3]))
        return builder.add(ops.RETURN, VOID, [])

    rewrite(code, {ops.EMIT_MESH_TASKS: note_counts})
    for function in module.functions:
        for inst in instructions(function.body):
            if inst.op is ops.EMIT_MESH_TASKS:
                model.refuse("unsupported-op", inst.pos, "starting mesh shaders outside the entry function")
    builder = builder_for(module.entry_points[0].function)
    builder.add(ops.CALL, VOID, [code])
    builder.add(_DISPATCH, VOID, [*[builder.load(builder.member(counts, axis)) for axis in range(3)], payload])


def _wrap_mesh(module: Module, model: Model, heads: Heads) -> Wrapped:
    entry = module.entry_points[0]
    most_vertices, most_primitives = _limits(module, model)
    topology, builtin, corners = next(_TOPOLOGIES[mode] for mode in entry.modes if mode in _TOPOLOGIES)
    heads.attributes.append(f'[outputtopology("{topology}")]')
    builtin_variable(module, Space.OUTPUT, "Position", array(vector(F32, 4), most_vertices))
    indices = builtin_variable(module, Space.OUTPUT, builtin, array(vector(U32, corners), most_primitives))
    outputs = [variable for variable in entry.interface if variable.space is Space.OUTPUT]
    hooks = StageHooks(module, model)
    per_vertex, per_primitive = _sorted_outputs([variable for variable in outputs if variable is not indices])
    vertices = Bundle("MeshVertex", per_vertex, True, module, hooks, model.report)
    primitives = Bundle("MeshPrimitive", per_primitive, True, module, hooks, model.report)

    payload = _take_payload(module, model, Space.TASK_PAYLOAD)
    builder, thread, (vertex_count, primitive_count) = _run_and_count(module)
    if payload is not None:
        _pass_payload(module, payload, heads)

    def output(name: str, element: Type, length: int, word: str) -> Parameter:
        form = f"out {word} {{type}} {{name}}[{{length}}]"
        return heads.add(entry.function, name, pointer(Space.OUTPUT, array(element, length)), form)

    assert vertices.struct is not None
    step = invocation_count(entry)
    out_vertices = output("out_vertices", vertices.struct, most_vertices, "vertices")
    out_indices = output("out_indices", vector(U32, corners), most_primitives, "indices")
    with counting(builder, vertex_count, thread, step) as index:
        builder.store(builder.access(out_vertices, [index]), vertices.pack(builder, [index]))
    with counting(builder, primitive_count, thread, step) as index:
        corner_list = builder.convert(builder.load(builder.access(indices, [index])), U32)
        builder.store(builder.access(out_indices, [index]), corner_list)
        if primitives.struct is not None:
            out_primitives = output("out_primitives", primitives.struct, most_primitives, "primitives")
            builder.store(builder.access(out_primitives, [index]), primitives.pack(builder, [index]))

    rehouse(module, {variable: variable.pointee for variable in outputs}, Space.WORKGROUP)
    wrapped = wrap_entry_point(module, model.report, hooks)
    wrapped.members += vertices.members + primitives.members
    return wrapped


def _limits(module: Module, model: Model) -> tuple[int, int]:
    """The most vertices and primitives. Raises for a mesh that Direct3D lacks."""
    entry = module.entry_points[0]
    vertices, primitives = [entry.modes.get(mode, (0,))[0] for mode in ("OutputVertices", "OutputPrimitivesEXT")]
    if not any(mode in _TOPOLOGIES for mode in entry.modes):
        model.refuse("unsupported-op", entry.function.pos, "a mesh of points")
    if not 0 < vertices <= _MOST_OUTPUTS or not 0 < primitives <= _MOST_OUTPUTS:
        feature = f"a mesh with no vertices or primitives, or with over {_MOST_OUTPUTS}"
        model.refuse("unsupported-size", entry.function.pos, feature)
    for variable in entry.interface:
        if variable.initializer is not None:
            model.refuse("unsupported-type", variable.pos, "a mesh shader's output with an initial value")
    model.report.finish()
    return vertices, primitives


def _sorted_outputs(outputs: list[Variable]) -> tuple[list[Variable], list[Variable]]:
    """Those of vertices, and those of primitives."""
    for variable in outputs:
        if variable.decorations.builtin in _OF_PRIMITIVES:
            variable.decorations.flags |= PER_PRIMITIVE
    of_primitives = [variable for variable in outputs if variable.decorations.flags & PER_PRIMITIVE]
    return [variable for variable in outputs if variable not in of_primitives], of_primitives


def _run_and_count(module: Module) -> tuple[Builder, Value, list[Value]]:
    """Start the new entry function. Gives its builder, the thread's index, and the two counts."""
    counts = _add_variable(module, "mesh_counts", Space.WORKGROUP, vector(U32, 2))

    def note_counts(builder: Builder, inst: Inst) -> Value:
        builder.store(counts, builder.emit(ops.CONSTRUCT, counts.pointee, inst.args))
        return inst

    for function in module.functions:
        rewrite(function, {ops.SET_MESH_OUTPUTS: note_counts})
    code = enclose_entry(module)
    builder = builder_for(module.entry_points[0].function)
    thread = builder.convert(builder.load(builtin_variable(module, Space.INPUT, "LocalInvocationIndex", U32)), U32)
    with only_if(builder, builder.compare(ops.EQ, thread, zero(U32))):
        builder.store(counts, zero(counts.pointee))
    builder.add(GROUP_BARRIER, VOID, [])
    builder.add(ops.CALL, VOID, [code])
    builder.add(GROUP_BARRIER, VOID, [])
    both = builder.load(counts)
    both.name = "counts"
    builder.add(_SET_COUNTS, VOID, [builder.extract(both, index) for index in range(2)])
    return builder, thread, [builder.extract(both, index) for index in range(2)]


def _pass_payload(module: Module, payload: Variable, heads: Heads) -> None:
    """The entry function receives it, and each function that reads it, itself or through calls, is passed it."""
    main = module.entry_points[0].function
    takers = [function for function in module.functions if function is main or payload in reached_globals(function)]
    for function in takers:
        form = "in payload {type} {name}" if function is main else "{type} {name}"
        parameter = heads.add(function, payload.name, payload.type, form)
        rewrite(function, {}, {payload: parameter})
        for inst in instructions(function.body):
            if inst.op is ops.CALL and inst.args[0] in takers:
                inst.args.append(parameter)
    module.variables.remove(payload)
