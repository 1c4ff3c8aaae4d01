"""Finds which textures hold depths and which samplers compare, for targets whose types must say so.

In GLSL and SPIR-V only the lookup says that it compares. Here a texture that is ever compared becomes a shadow
texture, and a sampler is a shadow sampler exactly if it is used to compare; one that is never used stays as declared.
A function that is given both sorts through one parameter is copied for each resource. `split_samplers` must have run.

Before:
    loose @depths: texture2D
    loose @linear: sampler
    %lit = sample (combine (load @depths), (load @linear)), %uv, %z, #reference
After:
    loose @depths: texture2DShadow
    loose @linear: samplerShadow
"""

from __future__ import annotations

from shadeloom.diagnostics import Report
from shadeloom.ir import ops
from shadeloom.ir.builder import access_type, pointee_of
from shadeloom.ir.module import Function, Inst, Module
from shadeloom.ir.walk import instructions
from shadeloom.passes.resources.parameters import bind_resource_parameters
from shadeloom.passes.search import find_ops
from shadeloom.passes.split_samplers import FILTERING_OPS, compares
from shadeloom.types.core import Kind, Pointer, Space, Type, Value, arrayed_like, pointer, without_arrays
from shadeloom.types.opaque import SAMPLER, SHADOW_SAMPLER, Texture, texture


def infer_depth_textures(module: Module, report: Report) -> list[Inst]:
    """Returns the lookups that do not compare although their sampler does elsewhere, which a target may refuse."""
    lookups = find_ops(module, FILTERING_OPS)
    has_shadows = any(without_arrays(variable.pointee) is SHADOW_SAMPLER for variable in module.variables)
    if not has_shadows and not any(compares(inst) for inst in lookups):
        return []
    code = [inst for function in module.functions for inst in instructions(function.body)]
    callers = _callers(code)
    compared = _sources([inst for inst in lookups if compares(inst)], callers)
    plain_lookups = [inst for inst in lookups if inst.op is not ops.QUERY_LOD and not compares(inst)]
    filtered = _sources(plain_lookups, callers)
    for root in [*module.variables, *callers]:
        _retype_root(root, root in compared, root in filtered)
    for inst in code:
        retype_handle(inst)
        if inst.op is ops.COMBINE:
            plain = inst.args[0].type
            assert isinstance(plain, Texture)
            inst.type = plain.with_sampler(plain.shadow)
    if any(arg.type is not parameter.type for parameter, args in callers.items() for arg in args):
        bind_resource_parameters(module, report, is_handle_pointer)
        return infer_depth_textures(module, report)
    return [inst for inst in plain_lookups if _handles(inst)[1].type is SHADOW_SAMPLER]


def is_handle_pointer(type: Type) -> bool:
    return isinstance(type, Pointer) and type.pointee.contains_opaque


def origin_of_handle(handle: Value) -> Value:
    """The variable or parameter that a handle, or a pointer to one, comes from."""
    while isinstance(handle, Inst):
        handle = handle.args[0]
    return handle


def _handles(lookup: Inst) -> list[Value]:
    """Its texture and its sampler."""
    both = lookup.args[0]
    assert isinstance(both, Inst)
    return both.args


def _callers(code: list[Inst]) -> dict[Value, list[Value]]:
    """All that is passed to each parameter that points at handles."""
    callers: dict[Value, list[Value]] = {}
    for inst in code:
        callee = inst.args[0] if inst.op is ops.CALL else None
        if isinstance(callee, Function):
            for parameter, arg in zip(callee.parameters, inst.args[1:], strict=True):
                if is_handle_pointer(parameter.type):
                    callers.setdefault(parameter, []).append(arg)
    return callers


def _sources(lookups: list[Inst], callers: dict[Value, list[Value]]) -> set[Value]:
    """The variables and parameters whose handles reach these lookups."""
    found: set[Value] = set()
    pending = [handle for lookup in lookups for handle in _handles(lookup)]
    while pending:
        root = origin_of_handle(pending.pop())
        if root not in found:
            found.add(root)
            pending.extend(callers.get(root, []))
    return found


def _retype_root(root: Value, is_compared: bool, is_filtered: bool) -> None:
    whole = pointee_of(root)
    handle = without_arrays(whole)
    if isinstance(handle, Texture) and is_compared:
        handle = texture(handle.kind, handle.dim, handle.result, handle.arrayed, True, handle.format)
    elif handle.kind is Kind.SAMPLER and (is_compared or is_filtered):
        handle = SHADOW_SAMPLER if is_compared else SAMPLER
    else:
        return
    root.type = pointer(Space.LOOSE, arrayed_like(handle, whole))


def retype_handle(inst: Inst) -> None:
    """For each instruction in turn, after the types of opaque variables have changed."""
    if inst.op is ops.ACCESS and is_handle_pointer(inst.type):
        inst.type = access_type(inst.args)
    elif inst.op is ops.LOAD and inst.type.contains_opaque:
        inst.type = pointee_of(inst.args[0])
    elif inst.op is ops.COPY and inst.type.contains_opaque:
        inst.type = inst.args[0].type
