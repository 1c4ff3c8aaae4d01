"""Checks entry points, and that all the code they reach suits their stage."""

from __future__ import annotations

from typing import Final

from shadeloom.diagnostics import Report
from shadeloom.ir import ops
from shadeloom.ir.builder import all_constant
from shadeloom.ir.module import WORKGROUP_STAGES, EntryPoint, Function, Inst, Stage, Variable, default_of
from shadeloom.ir.op import BY_NAME, Op
from shadeloom.ir.validate_interface import interface_problem
from shadeloom.types.core import VOID, Space, Value

_FRAGMENT_OPS: Final = frozenset(
    [ops.DISCARD, ops.INTERPOLATE_AT_CENTROID, ops.INTERPOLATE_AT_SAMPLE, ops.INTERPOLATE_AT_OFFSET]
)
_DERIVATIVE_OPS: Final = frozenset(
    [
        *(ops.QUERY_LOD, ops.DDX, ops.DDY, ops.FWIDTH),
        *(ops.DDX_FINE, ops.DDY_FINE, ops.FWIDTH_FINE, ops.DDX_COARSE, ops.DDY_COARSE, ops.FWIDTH_COARSE),
    ]
)

_STAGE_OF_OP: Final = {
    **dict.fromkeys([ops.DEMOTE, ops.IS_HELPER, ops.BEGIN_INTERLOCK, ops.END_INTERLOCK], Stage.FRAG),
    **dict.fromkeys([ops.TILE_COLOR, ops.TILE_DEPTH, ops.TILE_STENCIL], Stage.FRAG),
    **dict.fromkeys([ops.IGNORE_INTERSECTION, ops.TERMINATE_RAY], Stage.RAHIT),
    ops.REPORT_INTERSECTION: Stage.RINT,
    ops.SET_MESH_OUTPUTS: Stage.MESH,
    ops.EMIT_MESH_TASKS: Stage.TASK,
}
_SHARING_STAGES: Final = (*WORKGROUP_STAGES, Stage.TESC)  # SPIR-V lets the invocations of a patch share too
_STAGE_OPS: Final = {*_FRAGMENT_OPS, *_DERIVATIVE_OPS, *_STAGE_OF_OP, ops.SAMPLE, ops.EMIT_VERTEX, ops.END_PRIMITIVE}
_IS_STAGE_OP: Final = [op in _STAGE_OPS for op in BY_NAME.values()]  # by number


def is_stage_op(op: Op) -> bool:
    """Whether some entry point cannot use it."""
    return _IS_STAGE_OP[op.number]


def is_stage_bound(variable: Variable) -> bool:
    """Whether some entry point cannot name it."""
    space = variable.space
    return space is Space.INPUT or space is Space.OUTPUT or space is Space.WORKGROUP


def check_entry_point(entry: EntryPoint, code: dict[Function, list[Inst]], globals: set[Value], report: Report) -> None:
    """`code` has the calls of each function in the module, and the instructions that concern the stage."""
    interface = set(entry.interface)
    problem = _declaration_problem(entry, interface, globals)
    if problem:
        report.error("ir-invalid", entry.function.pos, f"the entry point '{entry.name}' {problem}")
        return
    for variable in entry.interface:
        problem = interface_problem(variable, entry.stage)
        if problem:
            report.error("ir-invalid", variable.pos, problem)
    reached = {entry.function}
    pending = [entry.function]
    while pending:
        for inst in code[pending.pop()]:
            problem = _op_problem(inst, entry) or _variable_problem(inst, entry, interface)
            if problem:
                report.error("ir-invalid", inst.pos, problem)
            callee = inst.args[0] if inst.op is ops.CALL else None
            if isinstance(callee, Function) and callee in code and callee not in reached:
                reached.add(callee)
                pending.append(callee)


def _declaration_problem(entry: EntryPoint, interface: set[Variable], globals: set[Value]) -> str:
    if entry.function not in globals or not globals.issuperset(entry.interface + entry.resources):
        return "names something that is not in the module"
    if entry.function.parameters or entry.function.type is not VOID:
        return "cannot have parameters or a result"
    if len(interface) < len(entry.interface) or not all(_is_stage_variable(each) for each in entry.interface):
        return "must list only inputs and outputs in its interface, each once"
    if entry.stage is Stage.FRAG and ("OriginUpperLeft" in entry.modes) == ("OriginLowerLeft" in entry.modes):
        return "needs one of the modes OriginUpperLeft and OriginLowerLeft"
    if entry.stage not in WORKGROUP_STAGES:
        return "has no workgroups in this stage" if entry.workgroup_size else ""
    if (
        len(entry.workgroup_size) != 3
        or not all(_is_size(size) for size in entry.workgroup_size)
        or "LocalSize" in entry.modes
    ):
        return "needs a workgroup size of three positive 32-bit constants, and no mode for it"
    return ""


def _is_stage_variable(variable: Variable) -> bool:
    return variable.space is Space.INPUT or variable.space is Space.OUTPUT


def _is_size(value: Value) -> bool:
    type = value.type
    if not (all_constant([value]) and type.is_scalar and type.is_integer and type.bit_size == 32):
        return False
    default = default_of(value)
    return default is not None and default.integer > 0


def _op_problem(inst: Inst, entry: EntryPoint) -> str:
    op = inst.op
    if not is_stage_op(op):
        return ""
    if op in _FRAGMENT_OPS and entry.stage is not Stage.FRAG:
        return f"'{op.name}' is only for fragment shaders"
    if (op in _DERIVATIVE_OPS or op is ops.SAMPLE) and not entry.has_derivatives:
        if op is not ops.SAMPLE:
            return f"'{op.name}' is only for fragment shaders"
        if not inst.literals[0] & (ops.WITH_LOD | ops.WITH_GRADIENTS):
            return "outside a fragment shader, 'sample' needs a level or gradients"
    if op.feature and _STAGE_OF_OP.get(op, entry.stage) is not entry.stage:
        return f"'{op.name}' is only for the stage '{_STAGE_OF_OP[op]}'"
    if entry.stage is not Stage.GEOM and (op is ops.EMIT_VERTEX or op is ops.END_PRIMITIVE):
        return f"'{op.name}' is only for geometry shaders"
    return ""


def _variable_problem(inst: Inst, entry: EntryPoint, interface: set[Variable]) -> str:
    for arg in inst.args:
        if isinstance(arg, Variable):
            if _is_stage_variable(arg) and arg not in interface:
                return f"'{arg.name}' is not in the interface of the entry point '{entry.name}'"
            if arg.space is Space.WORKGROUP and entry.stage not in _SHARING_STAGES:
                return f"a {entry.stage} shader has no workgroup variables"
    return ""
