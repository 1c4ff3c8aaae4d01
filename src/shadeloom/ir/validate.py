"""Checks that a module keeps the IR's rules, so that passes and writers can take them for granted.

What depends on the target is left to its writer: which built-ins, modes and image formats exist, and which layouts
and numbers its API takes.
"""

from __future__ import annotations

from shadeloom.diagnostics import NO_POS, Report
from shadeloom.ir import ops
from shadeloom.ir.dependencies import named_by
from shadeloom.ir.module import Function, Inst, Module, Variable
from shadeloom.ir.signatures.operands import is_data
from shadeloom.ir.validate_entries import check_entry_point, is_stage_bound, is_stage_op
from shadeloom.ir.validate_flow import FlowChecker
from shadeloom.ir.validate_types import TypeChecker
from shadeloom.ir.validate_variables import check_variables
from shadeloom.types.core import VOID, Pointer, Space, Type, Value


def validate(module: Module, report: Report, *, trust_operands: bool = False) -> None:
    """Report each broken rule. The module is only read.

    `trust_operands` is for a reader that has checked each instruction against its op's signature, keeps every operand
    in sight, and makes no number that does not fit its type.
    """
    types = TypeChecker(module, report, trust_operands)
    for constant in module.spec_constants:
        types.check(constant, constant.pos)
    check_variables(module, types, report)
    globals: set[Value] = set(module.variables)
    globals.update(module.functions)
    if len(globals) < len(module.variables) + len(module.functions):
        report.error("ir-invalid", NO_POS, "a variable or function is in the module twice")
    code: dict[Function, list[Inst]] = {}
    for function in module.functions:
        _check_signature(function, types, report)
        code[function] = _check_body(FlowChecker(function, globals, report, trust_operands), types, report)
    _check_recursion(code, report)
    for node in named_by(module.foreign):
        if not (isinstance(node, Variable) and node in globals):
            report.error("ir-invalid", NO_POS, "a foreign item of the module can name only its variables")
    declared: set[tuple[str, str]] = set()
    for entry in module.entry_points:
        if (entry.stage, entry.name) in declared:
            report.error("ir-invalid", entry.function.pos, f"two {entry.stage} entry points are named '{entry.name}'")
        declared.add((entry.stage, entry.name))
        for size in entry.workgroup_size:
            types.check_operand(size, entry.function.pos)
        types.check_items(entry.foreign, entry.function.pos)
        check_entry_point(entry, code, globals, report)


def _check_signature(function: Function, types: TypeChecker, report: Report) -> None:
    types.check_items(function.foreign, function.pos)
    types.check_type(function.type, function.pos)
    if function.type is not VOID and not is_data(function.type):
        report.error("ir-invalid", function.pos, f"a function cannot return {function.type.name}")
    for parameter in function.parameters:
        types.check_type(parameter.type, function.pos)
        types.check_items(parameter.foreign, function.pos)
        if not _can_be_passed(parameter.type):
            report.error("ir-invalid", function.pos, f"a parameter cannot be {parameter.type.name}")


def _check_body(flow: FlowChecker, types: TypeChecker, report: Report) -> list[Inst]:
    """Returns its calls and whatever else an entry point must suit, less those with wrong operands."""
    flow.check()
    notable: list[Inst] = []
    for inst in flow.insts:
        types.check_type(inst.type, inst.pos)
        if inst.op is ops.FOREIGN or inst.op is ops.FOREIGN_END:
            types.check_items(inst.foreign, inst.pos, len(inst.args))
            if not inst.foreign:
                report.error("ir-invalid", inst.pos, f"'{inst.op.name}' needs an item that names its instruction")
        elif inst.foreign:
            types.check_items(inst.foreign, inst.pos)
        is_notable = inst.op is ops.CALL or is_stage_op(inst.op)
        for arg in inst.args:
            if isinstance(arg, Variable):
                is_notable = is_notable or is_stage_bound(arg)
            elif not isinstance(arg, Inst):
                types.check_operand(arg, inst.pos)
        if is_notable:
            notable.append(inst)
    return notable


def _can_be_passed(type: Type) -> bool:
    if not isinstance(type, Pointer):
        return is_data(type)
    if type.space is Space.FUNCTION:
        return is_data(type.pointee)
    return type.space in (Space.LOOSE, Space.COUNTER, Space.TILE_IMAGE) and type.pointee.contains_opaque


def _check_recursion(code: dict[Function, list[Inst]], report: Report) -> None:
    """A depth-first walk of the calls, with its own stack, since a chain of them may be any length."""
    unfollowed = {function: [inst for inst in insts if inst.op is ops.CALL] for function, insts in code.items()}
    for root in code:
        if not unfollowed[root]:
            continue
        path = [root]
        on_path = {root}
        while path:
            calls = unfollowed[path[-1]]
            if not calls:
                on_path.remove(path.pop())
                continue
            call = calls.pop()
            callee = call.args[0]
            assert isinstance(callee, Function)
            if callee in on_path:
                report.error("ir-invalid", call.pos, f"this call of '{callee.name}' is recursive")
            elif callee in code:
                path.append(callee)
                on_path.add(callee)
