"""Checks statements and builds their instructions, following which of them can be reached."""

from __future__ import annotations

from shadeloom.ir import ops
from shadeloom.ir.module import Region, Stage
from shadeloom.sdl.language import tree
from shadeloom.sdl.language.body import INVALID, Body, EnclosingLoop, Operand, literal
from shadeloom.sdl.language.calls import assignable
from shadeloom.sdl.language.datatypes import ERROR, VOID
from shadeloom.sdl.language.expressions import condition_of, evaluate, value_of
from shadeloom.sdl.language.operators import binary
from shadeloom.types import core
from shadeloom.types.constants import Constant, zero
from shadeloom.types.core import Value


def build_body(f: Body, resources: dict[str, Value]) -> None:
    """`resources` has a pointer for each parameter that stands for one."""
    signature = f.signature
    f.b.pos = signature.function.pos
    passed = iter(signature.function.parameters)
    for parameter in signature.parameters:
        name = parameter.declaration.name
        value = resources.get(name.text) if parameter.use else next(passed)
        if value is None or parameter.type is ERROR:
            f.declare(name, INVALID)
        elif parameter.use or parameter.type.is_texture:
            f.declare(name, Operand(parameter.type, value))
        else:
            copy = f.b.var(parameter.type.ir, name.text)
            f.b.store(copy, value)
            f.declare(name, Operand(parameter.type, copy))
    _block(f, signature.definition.body)
    if f.is_reachable and signature.result not in (VOID, ERROR):
        name = signature.definition.name
        f.error("missing-return", name.pos, f"'{name.text}' can end without returning {signature.result}")


def _block(f: Body, block: tree.Block) -> None:
    with f.scope():
        for statement in block.statements:
            _statement(f, statement)


def _statement(f: Body, statement: tree.Stmt) -> None:
    if f.b.region.is_ended:
        f.b.region = Region()  # what follows a jump is checked, and then dropped
    f.b.pos = statement.pos
    match statement:
        case tree.Block():
            _block(f, statement)
        case tree.Var():
            _var(f, statement)
        case tree.Assign():
            _assign(f, statement)
        case tree.Update():
            _update(f, statement)
        case tree.Evaluate():
            evaluate(f, statement.call)
        case tree.If():
            _if(f, statement)
        case tree.Loop():
            with f.scope():
                _loop(f, statement)
        case tree.Jump():
            _jump(f, statement)


def _var(f: Body, statement: tree.Var) -> None:
    declaration, initializer = statement.declaration, statement.initializer
    name = declaration.name
    type = f.declarations.data_type(declaration.type, declaration.lengths)
    value: Value | None = zero(type.ir)
    if initializer is not None:
        value = f.value_as(value_of(f, initializer), type, initializer.pos, f"the initial value of '{name.text}'")
    f.b.pos = statement.pos
    variable = f.b.var(type.ir, name.text)
    if value is not None:
        f.b.store(variable, value)
    f.declare(name, INVALID if type is ERROR else Operand(type, variable))


def _assign(f: Body, statement: tree.Assign) -> None:
    targets = [assignable(f, evaluate(f, target), target.pos) for target in statement.targets]
    operand = value_of(f, statement.value)
    for target in reversed(targets):
        _store(f, target, operand, statement.pos)


def _update(f: Body, statement: tree.Update) -> None:
    target = assignable(f, evaluate(f, statement.target), statement.target.pos)
    old = f.read(target)
    if statement.value is None and not old.type.is_numeric and old.type is not ERROR:
        f.error("type", statement.pos, f"'{statement.operator}' takes numbers, not {old.type}")
        return
    operand = literal(1) if statement.value is None else value_of(f, statement.value)
    _store(f, target, binary(f, statement.operator[:-1], old, operand, statement.pos), statement.pos)


def _store(f: Body, target: Operand, operand: Operand, pos: int) -> None:
    f.b.pos = pos
    value = f.value_as(operand, target.type, pos, "the value that is assigned")
    if value is not None:
        f.write(target, value)


def _if(f: Body, chain: tree.If) -> None:
    is_entered, goes_on = f.is_reachable, False
    with f.inside(f.b.region):
        for condition, block in chain.arms:
            branch = f.b.control(ops.IF, [condition_of(f, condition)], 2)
            with f.inside(branch.regions[0]):
                _block(f, block)
            goes_on, f.is_reachable = goes_on or f.is_reachable, is_entered
            f.descend(branch.regions[1])
        if chain.otherwise is not None:
            _block(f, chain.otherwise)
    f.is_reachable = goes_on or f.is_reachable


def _loop(f: Body, statement: tree.Loop) -> None:
    if statement.start is not None:
        _statement(f, statement.start)
    f.b.pos = statement.pos
    loop = EnclosingLoop(f.b.control(ops.LOOP, [], 3))
    test, body, continuing = loop.inst.regions
    if statement.tests_first:
        with f.inside(test):
            _test(f, statement, loop)
    f.loops.append(loop)
    with f.inside(body):
        _block(f, statement.body)
    f.loops.pop()
    f.is_reachable = f.is_reachable or loop.is_continued
    with f.inside(continuing):
        if statement.step is not None:
            _statement(f, statement.step)
        if not statement.tests_first:
            _test(f, statement, loop)
    f.is_reachable = loop.is_left


def _test(f: Body, statement: tree.Loop, loop: EnclosingLoop) -> None:
    if statement.condition is not None:
        condition = condition_of(f, statement.condition)
        if not (isinstance(condition, Constant) and condition.integer):
            f.b.add(ops.WHILE, core.VOID, [condition])
            loop.is_left = loop.is_left or f.is_reachable


def _jump(f: Body, jump: tree.Jump) -> None:
    if jump.keyword == "return":
        _return(f, jump)
    elif jump.keyword == "discard":
        if f.signature.stage is not Stage.FRAG:
            f.error("misplaced", jump.pos, "'discard' can only stand directly in a '@fragment' function")
        f.b.add(ops.DISCARD, core.VOID, [])
        f.discards = True
    elif not f.loops:
        f.error("misplaced", jump.pos, f"'{jump.keyword}' can only stand in a loop")
    elif jump.keyword == "break":
        f.loops[-1].is_left |= f.is_reachable
        f.b.exit(ops.BREAK, f.loops[-1].inst)
    else:
        f.loops[-1].is_continued |= f.is_reachable
        f.b.exit(ops.CONTINUE, f.loops[-1].inst)
    f.is_reachable = False


def _return(f: Body, jump: tree.Jump) -> None:
    result = f.signature.result
    value: Value | None = None
    if jump.value is None:
        if result not in (VOID, ERROR):
            f.error("return", jump.pos, f"this function must return {result}")
    elif result is VOID:
        f.error("return", jump.value.pos, "this function is 'void', so it returns no value")
    else:
        value = f.value_as(value_of(f, jump.value), result, jump.value.pos, "the value that is returned")
    f.b.pos = jump.pos
    f.b.add(ops.RETURN, core.VOID, [] if value is None else [value])
