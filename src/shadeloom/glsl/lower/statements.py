"""Statements as instructions. What follows a jump in the same list can never run, and is left out."""

from __future__ import annotations

from shadeloom.glsl.check.arrays import settled_type
from shadeloom.glsl.lower.expressions import evaluate, value_of
from shadeloom.glsl.lower.state import FunctionLowering
from shadeloom.glsl.symbols import VariableSymbol
from shadeloom.glsl.tree import Declare, Evaluate, If, Jump, Loop, Stmt, Switch
from shadeloom.ir import ops
from shadeloom.ir.module import Region
from shadeloom.types.constants import Constant, constant, int_constant
from shadeloom.types.core import I32, VOID, Value


def lower_statements(f: FunctionLowering, statements: list[Stmt], are_hoisted: bool = False) -> None:
    """With `are_hoisted`, the variables that these very statements declare have been made already."""
    for statement in statements:
        f.b.pos = statement.pos
        if isinstance(statement, Evaluate):
            evaluate(f, statement.expr)
        elif isinstance(statement, Declare):
            _declare(f, statement, are_hoisted)
        elif isinstance(statement, If):
            _if(f, statement)
        elif isinstance(statement, Loop):
            _loop(f, statement)
        elif isinstance(statement, Switch):
            _switch(f, statement)
        else:
            assert isinstance(statement, Jump)
            _jump(f, statement)
            return


def make_local(f: FunctionLowering, symbol: VariableSymbol) -> Value:
    variable = f.b.var(settled_type(symbol), symbol.name)
    variable.flags = symbol.flags
    symbol.lowered = variable
    return variable


def _declare(f: FunctionLowering, statement: Declare, is_hoisted: bool) -> None:
    value = None if statement.initializer is None else value_of(f, statement.initializer)
    f.b.pos = statement.pos
    variable = statement.symbol.lowered if is_hoisted else make_local(f, statement.symbol)
    if value is not None and variable is not None:
        f.b.store(variable, value)


def _lower_in(f: FunctionLowering, region: Region, statements: list[Stmt], are_hoisted: bool = False) -> None:
    outer = f.enter(region)
    lower_statements(f, statements, are_hoisted)
    f.leave(outer)


def _if(f: FunctionLowering, chain: If) -> None:
    region, depth = f.b.region, f.depth
    for arm in chain.arms:
        condition = value_of(f, arm.condition)
        f.b.pos = arm.pos
        branch = f.b.control(ops.IF, [condition], 2)
        branch.flags = arm.hints
        _lower_in(f, branch.regions[0], arm.body)
        f.enter(branch.regions[1])
    lower_statements(f, chain.otherwise)
    f.b.region, f.depth = region, depth


def _loop(f: FunctionLowering, loop: Loop) -> None:
    inst = f.b.control(ops.LOOP, [], 3)
    inst.flags = loop.hints
    outer_targets = f.break_target, f.continue_target
    f.break_target = f.continue_target = inst
    outer = f.enter(inst.regions[0])
    if loop.tests_first:
        lower_statements(f, loop.before_test)
        _test(f, loop)
    f.b.region = inst.regions[1]
    lower_statements(f, loop.body)
    f.b.region = inst.regions[2]
    if loop.step is not None:
        evaluate(f, loop.step)
    if not loop.tests_first:
        _test(f, loop)
    f.leave(outer)
    f.break_target, f.continue_target = outer_targets


def _test(f: FunctionLowering, loop: Loop) -> None:
    if loop.condition is not None:
        condition = value_of(f, loop.condition)
        if not (isinstance(condition, Constant) and condition.integer):
            f.b.add(ops.WHILE, VOID, [condition])


def _switch(f: FunctionLowering, switch: Switch) -> None:
    selector = value_of(f, switch.selector)
    if not switch.cases:
        return
    f.b.pos = switch.pos
    for case in switch.cases:  # a variable that one case declares is seen by those after it
        for statement in case.body:
            if isinstance(statement, Declare):
                make_local(f, statement.symbol)
    is_numbered = any(case.specialized_labels for case in switch.cases)
    inst = f.b.control(ops.SWITCH, [_case_number(f, switch, selector) if is_numbered else selector], len(switch.cases))
    inst.flags = switch.hints
    outer_target = f.break_target
    f.break_target = inst
    for number, case in enumerate(switch.cases):
        region = inst.regions[number]
        region.labels = (number,) if is_numbered else tuple(case.labels)
        region.is_default = case.is_default
        _lower_in(f, region, case.body, True)
    f.break_target = outer_target


def _case_number(f: FunctionLowering, switch: Switch, selector: Value) -> Value:
    """Which case a selector picks, or -1. The IR's labels are plain numbers, and these are not known yet."""
    b = f.b
    b.flags = 0
    picked: Value = int_constant(-1)
    for number, case in enumerate(switch.cases):
        labels: list[Value] = [constant(selector.type, label) for label in case.labels]
        for label in labels + case.specialized_labels:
            picked = b.emit(ops.SELECT, I32, [b.compare(ops.EQ, selector, label), int_constant(number), picked])
    return picked


def _jump(f: FunctionLowering, jump: Jump) -> None:
    args = [value_of(f, arg) for arg in jump.args]
    f.b.pos = jump.pos
    inst = f.b.add(jump.op, VOID, args)
    if jump.op is ops.BREAK:
        inst.target = f.break_target
    elif jump.op is ops.CONTINUE:
        inst.target = f.continue_target
